//! Who is behind a cost: for a set of functions, such as an allocator's, the nearest callers that can answer for it.

use super::flow::Flow;
use super::{Accuracy, Graph, StackTree};
use profscope_model::profile::FunctionId;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Cause {
    pub function: FunctionId,
    /// The cost that the set of functions incurs on behalf of this caller.
    pub cost: i64,
    pub accuracy: Accuracy,
}

impl Graph {
    /// Charges the cost of the functions that satisfy `is_member` to their nearest callers that satisfy `answers`, and
    /// returns those callers, costliest first. Any other caller passes its charge on to its own callers.
    pub fn causes(
        &self,
        is_member: &dyn Fn(FunctionId) -> bool,
        answers: &dyn Fn(FunctionId) -> bool,
    ) -> Vec<Cause> {
        let mut causes = self.blank_causes();
        match &self.stacks {
            Some(stacks) => charge_stacks(stacks, is_member, answers, &mut causes),
            None => self.charge_callers(is_member, answers, &mut causes),
        }
        ranked(causes, |id| answers(id) && !is_member(id))
    }

    fn blank_causes(&self) -> Vec<Cause> {
        let blank = |id| Cause {
            function: FunctionId(id),
            cost: 0,
            accuracy: self
                .stacks
                .as_ref()
                .map_or(Accuracy::Exact, StackTree::inclusive_accuracy),
        };
        (0..self.nodes.len() as u32).map(blank).collect()
    }

    fn charge_callers(
        &self,
        is_member: &dyn Fn(FunctionId) -> bool,
        answers: &dyn Fn(FunctionId) -> bool,
        causes: &mut [Cause],
    ) {
        let mut charge = |id: FunctionId, cost: i64, accuracy: Accuracy| {
            let cause = &mut causes[id.index()];
            cause.cost = cause.cost.saturating_add(cost);
            cause.accuracy = cause.accuracy.max(accuracy);
            *cause
        };
        let flow = Flow::of(self);
        let members = || self.present().filter(|&id| is_member(id));
        // What a member calls may call a member again, and that cost is counted already.
        let may_be_within = self.reached(members(), |id| self.callees(id).map(|call| call.callee));
        let shares_within = std::cell::LazyCell::new(|| flow.shares_within(is_member));
        for call in members()
            .flat_map(|id| self.callers(id))
            .filter(|call| !is_member(call.caller))
        {
            let call = self.counted_once(call);
            let cost = call.cost.unwrap_or(0);
            if may_be_within[call.caller.index()] {
                let share_outside = 1.0 - shares_within[call.caller.index()].unwrap_or(0.0);
                charge(
                    call.caller,
                    (cost as f64 * share_outside) as i64,
                    Accuracy::Estimate,
                );
            } else {
                charge(call.caller, cost, call.accuracy);
            }
        }
        let passes_up = |id| !answers(id) && !is_member(id);
        let mut shared_out = Vec::new();
        for &id in flow.order.iter().rev() {
            let owed = charge(id, 0, Accuracy::Exact);
            if owed.cost == 0 && owed.accuracy == Accuracy::Exact || !passes_up(id) {
                continue;
            }
            let mut callers = self.callers(id).filter(|call| call.caller != id);
            match (callers.next(), callers.next()) {
                (Some(only), None)
                    if owed.accuracy == Accuracy::Exact && self.node(id).cycle.is_none() =>
                {
                    charge(only.caller, owed.cost, Accuracy::Exact);
                }
                _ => {
                    let whole: f64 = flow.callers(id).map(|(_, cost)| cost as f64).sum();
                    for (call, cost) in flow.callers(id).filter(|&(_, cost)| cost > 0) {
                        charge(
                            call.caller,
                            (owed.cost as f64 * cost as f64 / whole) as i64,
                            Accuracy::Estimate,
                        );
                    }
                    shared_out.push(id);
                }
            }
        }
        // Cost that was divided among callers may really belong to any caller above, even by way of a call that the
        // flow has dropped. So all of those callers get only an estimate.
        let is_unsure = self.reached(shared_out, |id| {
            self.callers(id)
                .map(|call| call.caller)
                .filter(move |_| passes_up(id))
        });
        for (cause, _) in causes
            .iter_mut()
            .zip(is_unsure)
            .filter(|(_, is_unsure)| *is_unsure)
        {
            cause.accuracy = Accuracy::Estimate;
        }
        for cause in causes
            .iter_mut()
            .filter(|cause| cause.cost > 0 && cause.accuracy != Accuracy::Exact)
        {
            cause.cost = cause.cost.min(self.likely_inclusive(cause.function));
        }
    }
}

fn ranked(mut causes: Vec<Cause>, is_wanted: impl Fn(FunctionId) -> bool) -> Vec<Cause> {
    causes.retain(|cause| cause.cost > 0 && is_wanted(cause.function));
    causes.sort_by_key(|cause| std::cmp::Reverse(cause.cost));
    causes
}

fn charge_stacks(
    stacks: &StackTree,
    is_member: &dyn Fn(FunctionId) -> bool,
    answers: &dyn Fn(FunctionId) -> bool,
    causes: &mut [Cause],
) {
    #[derive(Clone, Copy)]
    enum Context {
        /// No member is on the stack so far. Holds the nearest function that satisfies `answers`, if there is one.
        Outside(Option<FunctionId>),
        WithinMember,
    }
    let mut contexts = Vec::with_capacity(stacks.nodes.len());
    for node in &stacks.nodes {
        let context = match node
            .parent()
            .map_or(Context::Outside(None), |parent| contexts[parent as usize])
        {
            Context::Outside(cause) if is_member(node.function) => {
                if let Some(cause) = cause.map(|id| &mut causes[id.index()]) {
                    cause.cost = cause.cost.saturating_add(node.total);
                }
                Context::WithinMember
            }
            Context::Outside(_) if answers(node.function) => Context::Outside(Some(node.function)),
            received => received,
        };
        contexts.push(context);
    }
}
