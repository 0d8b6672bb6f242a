//! Whole stacks for the formats that need them, from whatever a profile holds.

use super::conversion::Remarks;
use profscope_analysis::{Branch, Direction, Graph, Measure, Selection, Tree};
use profscope_model::profile::{Evidence, Frame, FrameCode, FunctionId, PathId};
use std::cmp::Reverse;
use std::ops::ControlFlow;

/// A graph can have more paths than memory, so none is split off for less than one part in this many of the total.
const FINEST_SHARE: i64 = 50_000;
const DEEPEST_ESTIMATE: usize = 1000;
/// All estimated stacks of one event must fit in this.
const ROOM: Room = Room {
    frames: 8_000_000,
    bytes: 250_000_000,
};

#[derive(Clone, Copy)]
struct Room {
    frames: usize,
    bytes: usize,
}

/// How far self costs are followed out through their callers.
#[derive(Clone, Copy, PartialEq)]
struct Detail {
    /// A caller's share below this cost goes to the main caller, and gets no stack of its own.
    finest: i64,
    /// Only this many of the costliest functions are followed. The others get a stack of one frame.
    followed: usize,
}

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
/// `frame_bytes` tells how much of the output a frame of each function takes.
pub(super) fn visit(
    selection: Selection,
    measures: &[Measure],
    frame_bytes: &dyn Fn(FunctionId) -> usize,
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
        let estimator = Estimator::new(&graph);
        let detail = estimator.detail_that_fits(frame_bytes);
        if detail != estimator.full_detail() {
            remarks.add(
                "There would be too many stacks, so they are coarser, and the cheapest functions may stand without their callers.",
            );
        }
        estimator.visit(detail, &mut |stack, cost| {
            if stack.len() == DEEPEST_ESTIMATE {
                remarks.add("Stacks are cut to their innermost 1,000 calls.");
            }
            costs[index] = cost;
            visit(stack, &costs);
            ControlFlow::Continue(())
        });
    }
}

/// Follows each self cost out through the callers.
struct Estimator<'a> {
    graph: &'a Graph,
    tree: Tree<'a>,
    /// The functions that have a self cost, with that cost, the costliest first.
    self_costs: Vec<(FunctionId, i64)>,
    /// By function: the caller that the largest share of its cost comes from. `None` if a larger share has no caller.
    main_callers: Vec<Option<FunctionId>>,
}

impl<'a> Estimator<'a> {
    fn new(graph: &'a Graph) -> Self {
        let with_cost = |id| Some((id, graph.node(id).self_cost.filter(|&cost| cost != 0)?));
        let mut self_costs: Vec<_> = graph.present().filter_map(with_cost).collect();
        self_costs.sort_by_key(|&(_, cost)| Reverse(cost));
        let mut estimator = Self {
            graph,
            self_costs,
            tree: Tree::new(graph, Direction::BottomUp),
            main_callers: Vec::new(),
        };
        let main_caller = |function| {
            let callers = estimator.callers(FunctionId(function), i64::MAX);
            let uncalled = callers
                .iter()
                .fold(i64::MAX, |rest, caller| rest - caller.cost);
            callers
                .iter()
                .max_by_key(|caller| caller.cost)
                .filter(|caller| caller.cost >= uncalled)
                .map(|caller| caller.function)
        };
        estimator.main_callers = (0..graph.nodes.len() as u32).map(main_caller).collect();
        estimator
    }

    /// The callers of `function`, each with its share of `cost`.
    fn callers(&self, function: FunctionId, cost: i64) -> Vec<Branch> {
        let mut branch = Branch::default();
        (branch.function, branch.cost) = (function, cost);
        self.tree.children(Some(&branch))
    }

    fn full_detail(&self) -> Detail {
        Detail {
            finest: (self.graph.total / FINEST_SHARE).max(1),
            followed: self.self_costs.len(),
        }
    }

    /// Chooses a level of detail whose stacks fit in [`ROOM`]. If full detail does not fit, the functions that are
    /// split into several stacks may take half of the room. The rest goes to the others, the costliest first.
    fn detail_that_fits(&self, frame_bytes: &dyn Fn(FunctionId) -> usize) -> Detail {
        let fitting_count = |detail, room: Room| {
            let (mut frames, mut bytes) = (0, 0usize);
            self.visit(detail, &mut |stack, _| {
                frames += stack.len();
                for frame in stack {
                    bytes = bytes.saturating_add(frame_bytes(frame.function));
                }
                if frames <= room.frames && bytes <= room.bytes {
                    ControlFlow::Continue(())
                } else {
                    ControlFlow::Break(())
                }
            })
        };
        let mut detail = self.full_detail();
        if fitting_count(detail, ROOM) == detail.followed {
            return detail;
        }
        let half = Room {
            frames: ROOM.frames / 2,
            bytes: ROOM.bytes / 2,
        };
        let split_count = |finest| self.self_costs.partition_point(|&(_, cost)| cost >= finest);
        while detail.finest < i64::MAX && fitting_count(detail, half) < split_count(detail.finest) {
            detail.finest = detail.finest.saturating_mul(2);
        }
        Detail {
            followed: fitting_count(detail, ROOM),
            ..detail
        }
    }

    /// Visits stacks until `visit` breaks off. Returns the number of functions whose stacks were all visited.
    fn visit(
        &self,
        detail: Detail,
        visit: &mut dyn FnMut(&[Frame], i64) -> ControlFlow<()>,
    ) -> usize {
        let is_visited = |&(rank, &(function, cost)): &(usize, &(FunctionId, i64))| {
            let depth = if rank < detail.followed {
                DEEPEST_ESTIMATE
            } else {
                1
            };
            self.follow(function, cost, detail.finest, depth, visit)
                .is_continue()
        };
        self.self_costs
            .iter()
            .enumerate()
            .take_while(is_visited)
            .count()
    }

    /// Gives the stacks of one function's self cost, none of them deeper than `deepest`.
    fn follow(
        &self,
        function: FunctionId,
        self_cost: i64,
        finest: i64,
        deepest: usize,
        visit: &mut dyn FnMut(&[Frame], i64) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let (mut waiting, mut stack) = (vec![(function, self_cost, 0)], Vec::new());
        while let Some((function, cost, depth)) = waiting.pop() {
            stack.truncate(depth);
            stack.push(Frame {
                parent: None,
                function,
                file: PathId::UNKNOWN,
                line: 0,
                code: FrameCode::UNKNOWN,
            });
            let is_cut = stack.len() == deepest;
            let main = self.main_callers[function.index()].filter(|_| !is_cut);
            // The main caller takes what is too small for a stack of its own.
            let (mut to_main, mut ending) = (cost, 0);
            if cost >= finest && !is_cut {
                (to_main, ending) = (0, cost);
                for caller in self.callers(function, cost) {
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
                visit(&stack, ending)?;
            }
        }
        ControlFlow::Continue(())
    }
}
