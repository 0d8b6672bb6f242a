//! The change that one function answers for, by the call in which it arises, and the reason that this suggests.

use super::{Both, NetChange, Reason, Runs};
use crate::Accuracy;
use profscope_model::profile::FunctionId;

/// A callee is named as the place of a change if it has this share of it.
const LEAST_WITHIN: f64 = 0.4;
/// A new function that passes this share of its cost on to another new one is only the way to that one.
const PASSED_ON: f64 = 0.9;
const LONGEST_DESCENT: usize = 30;

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Part {
    /// `None` is the function's own code.
    pub callee: Option<FunctionId>,
    pub amount: i64,
    /// Set if most of the amount is due to a changed number of calls of this function.
    pub recount: Option<(FunctionId, Both<i64>)>,
}

#[derive(Debug, Clone, Default)]
pub(super) struct Account {
    /// `None` for all the cost that runs beneath no kept function.
    pub function: Option<FunctionId>,
    pub costs: Both<i64>,
    pub accuracy: Accuracy,
    /// Each callee occurs at most once.
    pub parts: Vec<Part>,
    /// Set where the reason does not follow from the parts.
    pub reason: Option<Reason>,
}

impl Account {
    pub fn of_own_code(function: FunctionId, costs: Both<i64>) -> Self {
        Self {
            function: Some(function),
            ..Self::outside(costs)
        }
    }

    /// The account of the cost that runs beneath no kept function.
    pub fn outside(costs: Both<i64>) -> Self {
        Self {
            costs,
            parts: vec![Part {
                amount: costs.growth(),
                ..Part::default()
            }],
            ..Self::default()
        }
    }

    pub fn amount(&self) -> i64 {
        self.parts
            .iter()
            .fold(0, |sum, part| part.amount.saturating_add(sum))
    }

    /// The part that contributes most to the amount.
    pub fn main_part(&self) -> Option<&Part> {
        let sign = self.amount().signum();
        self.parts
            .iter()
            .max_by_key(|part| (part.amount.saturating_mul(sign), part.callee))
    }

    /// Whether a changed number of calls bears the change out.
    pub fn is_counted(&self) -> bool {
        self.main_part().is_some_and(|part| part.recount.is_some())
    }

    pub fn net_change(&self, runs: &Runs, lone: &Both<Vec<FunctionId>>) -> NetChange {
        let amount = self.amount();
        let (function, reason) = match (
            self.in_one_run(runs)
                .or_else(|| self.called_back(runs, lone)),
            self.function,
        ) {
            (Some((function, reason)), _) => (Some(function), reason),
            (None, None) => (None, self.reason.unwrap_or(Reason::Outside)),
            (None, Some(id)) if !runs.is_in_both(id) && (runs.may_be_new)(id) => (
                Some(id),
                Reason::OneRun {
                    caller: None,
                    counterpart: None,
                },
            ),
            (None, function) => (
                function,
                self.reason.unwrap_or_else(|| self.reason_of_parts()),
            ),
        };
        let largest = self
            .main_part()
            .filter(|part| part.amount as f64 / amount as f64 >= LEAST_WITHIN / 2.0);
        let largest_part = largest.and_then(|part| Some((part.callee?, part.amount)));
        NetChange {
            function,
            amount,
            costs: self.costs,
            accuracy: self.accuracy,
            reason,
            largest_part,
        }
    }

    fn reason_of_parts(&self) -> Reason {
        let main = self.main_part().copied().unwrap_or_default();
        match main.recount {
            _ if (main.amount as f64 / self.amount() as f64) < LEAST_WITHIN => {
                Reason::Cost { within: None }
            }
            Some((callee, counts)) => Reason::Calls { callee, counts },
            None => Reason::Cost {
                within: main.callee,
            },
        }
    }

    /// An own function that only one run has, that a library calls for this account, and that has about its amount.
    /// `lone` are the costliest such functions of each run.
    fn called_back(
        &self,
        runs: &Runs,
        lone: &Both<Vec<FunctionId>>,
    ) -> Option<(FunctionId, Reason)> {
        let (amount, caller) = (self.amount(), self.function?);
        self.main_part()?
            .callee
            .filter(|entry| !runs.is_own[entry.index()])?;
        let graph = runs.graphs.larger(amount);
        let fits = |&&id: &&FunctionId| {
            let share = graph.node(id).inclusive.unwrap_or(0) as f64 / (amount as f64).abs();
            runs.is_own[id.index()]
                && (0.5..2.0).contains(&share)
                && graph.dominant_caller(id, 0.5, &|id| runs.is_own[id.index()]) == Some(caller)
        };
        let function = *lone.as_ref().larger(amount).iter().find(fits)?;
        Some((
            function,
            Reason::OneRun {
                caller: Some(caller),
                counterpart: None,
            },
        ))
    }

    /// The callee that only one run has, if the change is mostly its cost. One that costs far more than the change was
    /// rather split from its caller, unless the other run has a counterpart.
    fn in_one_run(&self, runs: &Runs) -> Option<(FunctionId, Reason)> {
        let amount = self.amount();
        let share = |part: &Part| part.amount as f64 / amount as f64;
        let is_lone = |id| !runs.is_in_both(id) && runs.is_own[id.index()] && (runs.may_be_new)(id);
        let lone = || {
            self.parts
                .iter()
                .filter(|part| part.callee.is_some_and(is_lone))
        };
        let main = lone().max_by(|a, b| share(a).total_cmp(&share(b)))?;
        let opposite = lone().min_by(|a, b| share(a).total_cmp(&share(b)));
        let counterpart = opposite.filter(|other| {
            -share(other) > share(main) / 5.0 && (share(main) + share(other) - 1.0).abs() < 0.5
        });
        if share(main) <= 0.5 || share(main) >= 2.0 && counterpart.is_none() {
            return None;
        }
        let (graph, mut function) = (runs.graphs.larger(amount), main.callee?);
        let least = PASSED_ON * graph.node(function).inclusive.unwrap_or(0) as f64;
        for _ in (0..LONGEST_DESCENT).take_while(|_| counterpart.is_none()) {
            let mut onward = graph
                .callees(function)
                .filter(|call| !graph.is_recursive(call));
            match onward.find(|call| is_lone(call.callee) && call.cost.unwrap_or(0) as f64 > least)
            {
                Some(call) => function = call.callee,
                None => break,
            }
        }
        let counterpart = counterpart.and_then(|part| part.callee);
        Some((
            function,
            Reason::OneRun {
                caller: self.function,
                counterpart,
            },
        ))
    }
}
