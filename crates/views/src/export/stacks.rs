//! Whole stacks for the formats that need them, from whatever a profile holds.

use super::conversion::Remarks;
use profscope_analysis::{Branch, Direction, Graph, Measure, Selection, Tree};
use profscope_model::profile::{Evidence, Frame, FrameCode, FunctionId, PathId};

/// A graph can have more paths than memory, so none is split off for less than one part in this many of the total.
const FINEST_SHARE: i64 = 50_000;
const DEEPEST_ESTIMATE: usize = 1000;

/// By frame, then by measure: the self costs in these parts. Empty where no stack ends.
pub(super) fn frame_costs(selection: Selection, measures: &[Measure]) -> Vec<Vec<i64>> {
    let mut costs = vec![Vec::<i64>::new(); selection.profile.frames.len()];
    for stacks in selection.chosen_parts().map(|part| &part.stacks) {
        for (row, &frame) in stacks.ids().iter().enumerate() {
            let sums = &mut costs[frame as usize];
            sums.resize(measures.len(), 0);
            for (sum, measure) in sums.iter_mut().zip(measures) {
                *sum = sum.saturating_add(measure.apply(|event| stacks.get(row, event)));
            }
        }
    }
    costs
}

/// Gives each stack, innermost frame first, with its cost by measure. Every function keeps its self cost exactly.
pub(super) fn visit(
    selection: Selection,
    measures: &[Measure],
    remarks: &mut Remarks,
    mut visit: impl FnMut(&[Frame], &[i64]),
) {
    let profile = selection.profile;
    if profile.capabilities.counts_calls && !profile.edges.is_empty() {
        remarks.add("Call counts are left out.");
    }
    if profile.capabilities.evidence == Evidence::Stacks {
        let mut stack = Vec::new();
        for (leaf, costs) in profile.frames.iter().zip(frame_costs(selection, measures)) {
            if !costs.is_empty() {
                stack.clear();
                stack.extend(std::iter::successors(Some(*leaf), |frame| {
                    Some(profile.frames[frame.parent?.index()])
                }));
                visit(&stack, &costs);
            }
        }
        return;
    }
    for (index, measure) in measures.iter().enumerate() {
        let graph = Graph::new(selection.measured_in(measure));
        let is_tree = graph
            .present()
            .all(|id| graph.callers(id).nth(1).is_none() && !graph.node(id).calls_itself);
        if graph.has_call_costs()
            && (!is_tree || !graph.cycles.is_empty() || profile.capabilities.estimates_edges)
        {
            remarks.add(
                "The profile holds calls, not stacks, so the stacks are estimates: \
                 each function's self cost is shared out among its callers, and recursion is left out.",
            );
        }
        let mut costs = vec![0; measures.len()];
        estimate(&graph, |stack, cost| {
            if stack.len() == DEEPEST_ESTIMATE {
                remarks.add("Stacks are cut to their innermost 1,000 calls.");
            }
            costs[index] = cost;
            visit(stack, &costs);
        });
    }
}

/// Follows each self cost out through the callers.
fn estimate(graph: &Graph, mut visit: impl FnMut(&[Frame], i64)) {
    let tree = Tree::new(graph, Direction::BottomUp);
    let callers = |function, cost| {
        let mut branch = Branch::default();
        (branch.function, branch.cost) = (function, cost);
        tree.children(Some(&branch))
    };
    let main_caller = |function| {
        let callers = callers(function, i64::MAX);
        let uncalled = callers
            .iter()
            .fold(i64::MAX, |rest, caller| rest - caller.cost);
        callers
            .iter()
            .max_by_key(|caller| caller.cost)
            .filter(|caller| caller.cost >= uncalled)
            .map(|caller| caller.function)
    };
    let main_callers: Vec<_> = (0..graph.nodes.len() as u32)
        .map(FunctionId)
        .map(main_caller)
        .collect();
    let finest = (graph.total / FINEST_SHARE).max(1);
    let self_costs = graph.present().filter_map(|id| {
        Some((
            id,
            graph
                .node(id)
                .self_cost
                .filter(|&self_cost| self_cost != 0)?,
            0,
        ))
    });
    let (mut waiting, mut stack): (Vec<_>, _) = (self_costs.collect(), Vec::new());
    while let Some((function, cost, depth)) = waiting.pop() {
        stack.truncate(depth);
        stack.push(Frame {
            parent: None,
            function,
            file: PathId::UNKNOWN,
            line: 0,
            code: FrameCode::UNKNOWN,
        });
        let main = main_callers[function.index()].filter(|_| stack.len() < DEEPEST_ESTIMATE);
        // The main caller takes what is too small for a stack of its own.
        let (mut to_main, mut ending) = (cost, 0);
        if cost >= finest && stack.len() < DEEPEST_ESTIMATE {
            (to_main, ending) = (0, cost);
            for caller in callers(function, cost) {
                ending -= caller.cost;
                match caller.cost < finest || Some(caller.function) == main {
                    true => to_main += caller.cost,
                    false => waiting.push((caller.function, caller.cost, depth + 1)),
                }
            }
        }
        match main {
            Some(main) if to_main != 0 => waiting.push((main, to_main, depth + 1)),
            _ => ending += to_main,
        }
        if ending != 0 {
            visit(&stack, ending);
        }
    }
}
