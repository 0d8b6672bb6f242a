//! From a profile and a lens to the graphs that are shown, in two stages that are each remembered.
//!
//! First, the choice of event, samples and order gives the operands, and with joining their whole graphs. Second, focus
//! and hiding turn those into the graphs that are shown.
//!
//! The rest of a lens, such as its filter, changes only which figures are listed and how they are worded.

use crate::base::memo::{MemoKey, Memos};
use crate::files::data::Data;
use crate::selection::choice::{Choice, Chosen, Misfit};
use crate::selection::operands::{Operand, Operands, Origin};
use crate::selection::transforms::{Transformed, Transforms, Unshown};
use profscope_analysis::{Graph, Paths, Recursion, Selection, Topology, representative};
use profscope_model::profile::{Evidence, FrameId, FunctionId};
use profscope_protocol::{Key, Lens, Repeats};
use std::cell::OnceCell;
use std::rc::Rc;

/// The graphs of one lens, with what was costly to derive from them.
pub(crate) struct Projection {
    pub operands: Operands<Operand>,
    pub misfit: Misfit,
    /// Both graphs use the same function ids.
    pub graphs: Operands<Rc<Graph>>,
    /// The cost of the `after` operand that no shown function has.
    pub unshown: Unshown,
    /// The cost of one sample, where costs were sampled.
    pub sample_costs: Operands<Option<f64>>,
    /// The functions that are present in either graph.
    pub functions: Vec<FunctionId>,
    /// Results derived from these graphs. They are dropped with the projection, when the lens gives other numbers.
    pub memos: Memos,
}

/// The part of a lens that changes numbers.
#[derive(PartialEq)]
struct ProjectionKey {
    choice: Choice,
    transforms: Transforms,
}

/// The projection with folded libraries is kept by the one without, from which the findings are always made.
#[derive(PartialEq)]
struct FoldedKey {
    opened: Vec<Key>,
}

impl MemoKey for FoldedKey {
    type Value = Projection;
}

impl MemoKey for ProjectionKey {
    type Value = Projection;
}

/// A comparison of repeated runs needs two projections by turns, so each has a place of its own.
#[derive(PartialEq)]
struct AddedUpKey(ProjectionKey);

impl MemoKey for AddedUpKey {
    type Value = Projection;
}

/// The graphs before any focus or hiding.
#[derive(PartialEq)]
struct WholeGraphsKey {
    choice: Choice,
    joins_names: bool,
}

impl MemoKey for WholeGraphsKey {
    type Value = Operands<Rc<Graph>>;
}

/// The key has no measure, because who calls whom in the profile is the same for every measure.
#[derive(PartialEq)]
struct TopologyKey {
    parts: Vec<usize>,
    joins_names: bool,
}

impl MemoKey for TopologyKey {
    type Value = OnceCell<Rc<Topology>>;
}

/// The key has no measure or slice, because a file has the same set of stacks for all of them.
#[derive(PartialEq)]
struct PathsKey {
    is_of_baseline: bool,
    joins_names: bool,
    left_out: Vec<FrameId>,
}

impl MemoKey for PathsKey {
    type Value = Paths;
    const KEPT: usize = 2;
}

impl Projection {
    pub fn of(data: &Data, lens: &Lens, memos: &Memos) -> Rc<Self> {
        let key = ProjectionKey {
            choice: Choice::of(lens),
            transforms: Transforms::of(lens).without_folding(),
        };
        let make = || Self::new(data, &lens.clone().unfolded(), memos);
        let unfolded = match lens.repeats {
            Repeats::MedianRun => memos.get(key, make),
            Repeats::AddedUp => memos.get(AddedUpKey(key), make),
        };
        if !lens.own_code.is_folded {
            return unfolded;
        }
        let key = FoldedKey {
            opened: lens.own_code.opened.clone(),
        };
        unfolded.memos.get(key, || Self::new(data, lens, memos))
    }

    fn new(data: &Data, lens: &Lens, memos: &Memos) -> Self {
        let choice = Choice::of(lens);
        let Chosen { operands, misfit } = choice.resolve(data, memos);
        let maker = GraphMaker {
            data,
            lens,
            memos,
            idle_frames: IdleFrames::LeftOut,
        };
        let whole = memos.get(
            WholeGraphsKey {
                choice: choice.normalised_for(data),
                joins_names: lens.joins_names,
            },
            || operands.map(|_, operand| maker.whole(operand)),
        );
        let shown =
            operands.map(|side, operand| maker.transformed(operand, whole.get(side).clone()));
        let graphs = shown.map(|_, shown| shown.graph.clone());
        let is_present = |&id: &FunctionId| {
            graphs.after.node(id).present
                || graphs
                    .before
                    .as_ref()
                    .is_some_and(|before| before.node(id).present)
        };
        Self {
            functions: data.ids().filter(is_present).collect(),
            unshown: shown.after.unshown,
            sample_costs: operands.map(|_, operand| operand.sample_cost(data)),
            graphs,
            operands,
            misfit,
            memos: Memos::default(),
        }
    }
}

/// Makes an operand's graphs, with the function ids that both operands share.
pub(crate) struct GraphMaker<'a> {
    pub data: &'a Data,
    pub lens: &'a Lens,
    pub memos: &'a Memos,
    pub idle_frames: IdleFrames,
}

/// What becomes of V8's `(idle)`. A conversion keeps it, since it must have all that the file states.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum IdleFrames {
    LeftOut,
    Kept,
}

impl GraphMaker<'_> {
    /// The graph as the lens shows it.
    pub fn shown(&self, operand: &Operand) -> Rc<Graph> {
        self.shown_and_unshown(operand).graph
    }

    pub fn shown_and_unshown(&self, operand: &Operand) -> Transformed {
        self.transformed(operand, self.whole(operand))
    }

    fn whole(&self, operand: &Operand) -> Rc<Graph> {
        self.whole_of(operand, operand.selection(self.data))
    }

    /// The graph before focus and hiding. `selection` holds the operand's samples, or those of only some of its parts.
    fn whole_of(&self, operand: &Operand, selection: Selection) -> Rc<Graph> {
        let (data, joins_names) = (self.data, self.lens.joins_names);
        let joining = operand.joining(data, joins_names);
        let mut graph = if selection.profile.capabilities.evidence == Evidence::Stacks {
            let idle = if self.idle_frames == IdleFrames::LeftOut {
                operand.idle_frames(data)
            } else {
                Vec::new()
            };
            let key = PathsKey {
                left_out: idle.clone(),
                is_of_baseline: operand.origin == Origin::Baseline,
                joins_names: joining.is_some(),
            };
            let frames = &selection.profile.frames;
            let shown = frames.iter().zip(0..).map(|(frame, number)| {
                let is_idle = frame.parent.is_none() && idle.contains(&FrameId(number));
                (!is_idle).then(|| representative(joining, frame.function))
            });
            let paths = self.memos.get(key, || {
                Paths::of_shown_frames(frames, shown, Recursion::Kept)
            });
            let mut graph = Graph::of_stacks(selection, &paths);
            if !idle.is_empty() {
                graph.idle = selection.cost_of_leaves(&idle);
                graph.total -= graph.idle;
            }
            graph
        } else if operand.origin == Origin::Profile && operand.cut.is_none() {
            let key = TopologyKey {
                parts: selection.parts.to_vec(),
                joins_names: joining.is_some(),
            };
            Graph::with_joining(selection, joining, &self.memos.get(key, OnceCell::new))
        } else {
            Graph::with_joining(selection, joining, &OnceCell::new())
        };
        let idle = graph
            .idle
            .saturating_add(operand.time_beyond(data, graph.total));
        graph.idle = idle;
        if operand.origin != Origin::Baseline && graph.nodes.len() == data.function_count() {
            return Rc::new(graph);
        }
        let ids: Vec<_> = selection
            .profile
            .function_ids()
            .map(|id| operand.shared_id(data, id, joins_names))
            .collect();
        let mut renumbered = graph.renumbered(&ids, data.function_count());
        renumbered.idle = idle;
        Rc::new(renumbered)
    }

    fn transformed(&self, operand: &Operand, whole: Rc<Graph>) -> Transformed {
        let (transforms, selection) = (Transforms::of(self.lens), operand.selection(self.data));
        let idle = whole.idle;
        let mut transformed = transforms.apply(self.data, whole);
        if transformed.graph.idle != idle {
            Rc::make_mut(&mut transformed.graph).idle = idle;
        }
        if !selection.is_all_recorded() {
            let of_some_parts = |some: Selection| {
                transforms
                    .apply(self.data, self.whole_of(operand, some))
                    .graph
            };
            Rc::make_mut(&mut transformed.graph).mark_unrecorded(selection, of_some_parts);
        }
        transformed
    }
}
