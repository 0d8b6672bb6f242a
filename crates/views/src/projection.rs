//! From a profile and a lens to the graphs that are shown, in two stages that are each remembered.
//!
//! 1. The choice of event, parts and order gives the runs, and with folding their whole graphs.
//! 2. Focus and hiding turn those into the graphs that are shown.
//!
//! The rest of a lens, such as its filter, changes only which figures are listed and how they are worded.

use crate::change::Figure;
use crate::data::Data;
use crate::groups::Groups;
use crate::memo::Memo;
use crate::outline::Outline;
use crate::pictures::{Drawing, DrawingKey};
use crate::runs::{Choice, Chosen, PartMatch, Run, RunFile, Runs};
use crate::transforms::{Transformed, Transforms, Unshown};
use profscope_core::analysis::{Graph, LineCost, Selection, Topology};
use profscope_core::order::text_order;
use profscope_core::profile::FunctionId;
use profscope_protocol::{Findings, Grouping, Lens, Sort, TableKind};
use std::cell::OnceCell;
use std::rc::Rc;

/// The graphs of one lens, with what was costly to derive from them.
pub(crate) struct Projection {
    pub runs: Runs<Run>,
    pub part_match: PartMatch,
    /// Both have the same function ids.
    pub graphs: Runs<Rc<Graph>>,
    /// Of the later run.
    pub unshown: Unshown,
    /// The cost of one sample, where costs were sampled.
    pub sample_costs: Runs<Option<f64>>,
    /// Those that are present in either run.
    pub functions: Vec<FunctionId>,
    pub derived: Derived,
}

/// The part of a lens that changes numbers.
#[derive(PartialEq)]
pub(crate) struct ProjectionKey {
    choice: Choice,
    transforms: Transforms,
}

impl ProjectionKey {
    pub fn of(lens: &Lens) -> Self {
        Self {
            choice: Choice::of(lens),
            transforms: Transforms::of(lens),
        }
    }
}

/// The `bool` of a key is whether shares are compared; for the findings, whether names are full.
#[derive(Default)]
pub(crate) struct Derived {
    pub groups: Memo<Grouping, Groups, 3>,
    /// Self costs by function of other measures, by their terms.
    pub other_costs: Memo<Vec<(usize, i64)>, Vec<Figure>, 16>,
    pub order: Memo<(TableKind, Sort, bool), Vec<u32>>,
    pub leaders: Memo<bool, Vec<FunctionId>>,
    pub outline: Memo<bool, Outline>,
    pub drawing: Memo<DrawingKey, Drawing, 4>,
    pub findings: Memo<bool, Findings>,
    pub line_costs: OnceCell<Vec<LineCost>>,
}

/// What is costly to find and the same for many lenses.
#[derive(Default)]
pub(crate) struct SharedCaches {
    /// Before any focus or hiding. The `bool` is whether they are folded.
    whole_graphs: Memo<(Choice, bool), Runs<Rc<Graph>>>,
    /// By parts, and whether they are folded.
    topology: Memo<(Vec<usize>, bool), OnceCell<Rc<Topology>>>,
    name_ranks: OnceCell<Vec<u32>>,
}

impl SharedCaches {
    pub fn has_name_ranks(&self) -> bool {
        self.name_ranks.get().is_some()
    }

    /// By function: its place from A to Z, as it is shown. Functions that fold into one share a place.
    pub fn name_ranks(&self, data: &Data) -> &[u32] {
        self.name_ranks.get_or_init(|| {
            let (index, mut ranks) = (data.name_index(), vec![0; data.function_count()]);
            let ids: Vec<_> = data
                .ids()
                .filter(|&id| data.representative(id) == id)
                .collect();
            let names: Vec<_> = ids.iter().map(|&id| index.shown(id).into()).collect();
            text_order(&names, false)
                .zip(0..)
                .for_each(|(at, rank)| ranks[ids[at].index()] = rank);
            data.ids()
                .map(|id| ranks[data.representative(id).index()])
                .collect()
        })
    }
}

impl Projection {
    pub fn new(data: &Data, lens: &Lens, shared_caches: &SharedCaches) -> Self {
        let choice = Choice::of(lens);
        let Chosen { runs, part_match } = choice.resolve(data);
        let maker = GraphMaker {
            data,
            lens,
            shared_caches,
        };
        let whole = shared_caches
            .whole_graphs
            .get((choice, lens.fold), || runs.map(|_, run| maker.whole(run)));
        let shown = runs.map(|side, run| maker.transformed(run, whole.get(side).clone()));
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
            sample_costs: runs.map(|_, run| run.sample_cost(data)),
            graphs,
            runs,
            part_match,
            derived: Derived::default(),
        }
    }
}

/// Makes a run's graphs, with the function ids that both runs share.
pub(crate) struct GraphMaker<'a> {
    pub data: &'a Data,
    pub lens: &'a Lens,
    pub shared_caches: &'a SharedCaches,
}

impl GraphMaker<'_> {
    /// The graph as the lens shows it.
    pub fn shown(&self, run: &Run) -> Rc<Graph> {
        self.transformed(run, self.whole(run)).graph
    }

    fn whole(&self, run: &Run) -> Rc<Graph> {
        self.whole_of(run, run.selection(self.data))
    }

    /// `selection` is that of the run, or some of its parts.
    fn whole_of(&self, run: &Run, selection: Selection) -> Rc<Graph> {
        let (data, fold) = (self.data, self.lens.fold);
        let folding = run.folding(data, fold);
        let topology = match run.file {
            RunFile::Profile => self
                .shared_caches
                .topology
                .get((selection.parts.to_vec(), folding.is_some()), OnceCell::new),
            RunFile::Baseline => Rc::default(),
        };
        let graph = Graph::with_folding(selection, folding, &topology);
        if run.file == RunFile::Profile && graph.nodes.len() == data.function_count() {
            return Rc::new(graph);
        }
        let ids: Vec<_> = selection
            .profile
            .function_ids()
            .map(|id| run.shared_id(data, id, fold))
            .collect();
        Rc::new(graph.renumbered(&ids, data.function_count()))
    }

    fn transformed(&self, run: &Run, whole: Rc<Graph>) -> Transformed {
        let (transforms, selection) = (Transforms::of(self.lens), run.selection(self.data));
        let mut transformed = transforms.apply(self.data, whole);
        if !selection.is_all_recorded() {
            let of_some_parts =
                |some: Selection| transforms.apply(self.data, self.whole_of(run, some)).graph;
            Rc::make_mut(&mut transformed.graph).mark_unrecorded(selection, of_some_parts);
        }
        transformed
    }
}
