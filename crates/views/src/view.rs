//! From a profile and a lens to the graphs that are shown: folded, then focused, then with the hidden left out.

use crate::data::Data;
use crate::filter::Matches;
use crate::groups::Groups;
use crate::memo::Memo;
use crate::outline::Outline;
use crate::pictures::{Drawing, DrawingKey};
use profscope_core::analysis::{Graph, LineCost, Measure, Shape};
use profscope_core::order::{Order, text_order};
use profscope_core::profile::{FunctionId, Profile, Unit};
use profscope_protocol::{Findings, Focus, Grouping, Hidden, Lens, Pattern, Sort, TableKind};
use std::cell::OnceCell;
use std::rc::Rc;

/// The graphs of one lens, with what was costly to derive from them.
pub(crate) struct View {
    pub measure: Measure,
    pub parts: Vec<usize>,
    pub graph: Graph,
    /// In a comparison: the other run, with the same function ids.
    pub before: Option<Graph>,
    /// The cost of one sample in `graph` and in `before`, where costs were sampled.
    pub sample_costs: [Option<f64>; 2],
    /// Those that are present in either run.
    pub functions: Vec<FunctionId>,
    pub derived: Derived,
}

/// The `bool` of a key is whether shares are compared; for the findings, whether names are full.
#[derive(Default)]
pub(crate) struct Derived {
    pub groups: Memo<Grouping, Groups, 3>,
    /// Self costs by function of other measures, by their terms.
    pub other_costs: Memo<Vec<(usize, i64)>, Vec<Option<i64>>, 16>,
    pub order: Memo<(TableKind, Sort, bool), Vec<u32>>,
    pub leaders: Memo<bool, Vec<FunctionId>>,
    pub outline: Memo<bool, Outline>,
    pub drawing: Memo<DrawingKey, Drawing, 4>,
    pub findings: Memo<bool, Findings>,
    pub line_costs: OnceCell<Vec<LineCost>>,
}

/// What is costly to find and the same for every measure.
#[derive(Default)]
pub(crate) struct Groundwork {
    /// By parts, and whether they are folded.
    shape: Memo<(Vec<usize>, bool), OnceCell<Rc<Shape>>>,
    name_ranks: OnceCell<Vec<u32>>,
}

impl Groundwork {
    pub fn has_name_ranks(&self) -> bool {
        self.name_ranks.get().is_some()
    }

    /// By function: its place from A to Z, as it is shown. Functions that fold into one share a place.
    pub fn name_ranks(&self, data: &Data) -> &[u32] {
        self.name_ranks.get_or_init(|| {
            let (index, mut ranks) = (data.name_index(), vec![0; data.function_count()]);
            let ids: Vec<_> = data.ids().filter(|&id| data.representative(id) == id).collect();
            let names: Vec<_> = ids.iter().map(|&id| index.shown(id).into()).collect();
            text_order(&names, false).zip(0..).for_each(|(at, rank)| ranks[ids[at].index()] = rank);
            data.ids().map(|id| ranks[data.representative(id).index()]).collect()
        })
    }
}

impl View {
    /// The lens without what leaves the graphs as they are.
    pub fn key(lens: &Lens) -> Lens {
        Lens { filter: Pattern::default(), shares: false, full_names: false, ..lens.clone() }
    }

    pub fn new(data: &Data, lens: &Lens, groundwork: &Groundwork) -> Self {
        let (measure, theirs) = data.measure(lens.event.as_deref());
        let profile = &data.profile;
        let mut parts: Vec<_> =
            lens.parts.iter().flatten().map(|&part| part as usize).filter(|&part| part < profile.parts.len()).collect();
        parts.order_by(Ord::cmp);
        parts.dedup();
        parts.truncate(if profile.traits.snapshots { 1 } else { usize::MAX });
        let parts = if parts.is_empty() { profile.default_parts() } else { parts };
        let mut graph = graph_of(data, lens, groundwork, &parts, &measure);
        let mut sample_costs = [sample_cost(profile, &measure), None];
        let mut before = data.baseline.as_ref().zip(theirs).map(|(baseline, theirs)| {
            sample_costs[1] = sample_cost(&baseline.profile, &theirs);
            let (parts, folding) = (baseline.profile.default_parts(), baseline.folding.as_ref().filter(|_| lens.fold));
            let graph = Graph::with_folding(&baseline.profile, &parts, &theirs, folding, &OnceCell::new());
            let ids = if lens.fold { &baseline.folded_ids } else { &baseline.ids };
            narrowed(data, lens, graph.renumbered(ids, data.function_count()))
        });
        if let Some(before) = before.as_mut().filter(|_| lens.swapped) {
            std::mem::swap(&mut graph, before);
            sample_costs.reverse();
        }
        let is_present =
            |&id: &FunctionId| graph.node(id).present || before.as_ref().is_some_and(|before| before.node(id).present);
        let functions = data.ids().filter(is_present).collect();
        Self { measure, parts, graph, before, sample_costs, functions, derived: Derived::default() }
    }
}

pub(crate) fn graph_of(data: &Data, lens: &Lens, groundwork: &Groundwork, parts: &[usize], measure: &Measure) -> Graph {
    let folding = data.folding.as_ref().filter(|_| lens.fold);
    let shape = groundwork.shape.get((parts.to_vec(), folding.is_some()), OnceCell::new);
    let mut graph = Graph::with_folding(&data.profile, parts, measure, folding, &shape);
    if data.function_count() > graph.nodes.len() {
        graph = graph.renumbered(&data.profile.function_ids().collect::<Vec<_>>(), data.function_count());
    }
    narrowed(data, lens, graph)
}

/// The function that stands for an id from the page, if there is such a function.
pub(crate) fn shown_function(data: &Data, lens: &Lens, id: u32) -> Option<FunctionId> {
    data.known(id).map(|id| if lens.fold { data.representative(id) } else { id })
}

fn narrowed(data: &Data, lens: &Lens, mut graph: Graph) -> Graph {
    match lens.focus {
        Some(Focus::Function(id)) => {
            if let Some(focus) = shown_function(data, lens, id) {
                graph = graph.focused(|id| id == focus);
            }
        }
        Some(Focus::Package(number)) if (number as usize) < data.packages().list().len() => {
            graph = graph.focused(|id| data.packages().of(id) == number);
        }
        _ => {}
    }
    if lens.hidden.is_empty() {
        return graph;
    }
    let is_hidden = hidden_functions(data, lens);
    graph.hiding(|id| is_hidden[id.index()])
}

/// By function.
fn hidden_functions(data: &Data, lens: &Lens) -> Vec<bool> {
    let mut is_hidden = vec![false; data.function_count()];
    let mut hide = |id: u32| {
        if let Some(id) = shown_function(data, lens, id) {
            is_hidden[id.index()] = true;
        }
    };
    for hidden in &lens.hidden {
        match hidden {
            Hidden::Function(id) => hide(*id),
            Hidden::File(file) => data.ids().filter(|&id| data.function(id).file.0 == *file).for_each(|id| hide(id.0)),
            Hidden::Object(object) => {
                data.ids().filter(|&id| data.function(id).object.0 == *object).for_each(|id| hide(id.0))
            }
            Hidden::Package(number) => {
                data.ids().filter(|&id| data.packages().of(id) == *number).for_each(|id| hide(id.0))
            }
            Hidden::Matching(pattern) => matching(data, pattern, lens.fold).iter().for_each(|id| hide(id.0)),
            Hidden::List(number) => {
                let lists = data.hidden_lists.iter().filter(|list| list.number == *number);
                lists.flat_map(|list| &list.functions).for_each(|id| hide(id.0));
            }
        }
    }
    is_hidden
}

/// With `fold`, all levels and lines of each function that is found.
pub(crate) fn matching(data: &Data, pattern: &Pattern, fold: bool) -> Vec<FunctionId> {
    let matches = Matches::new(data, pattern, fold);
    data.ids().filter(|&id| matches.finds(if fold { data.representative(id) } else { id })).collect()
}

fn sample_cost(profile: &Profile, measure: &Measure) -> Option<f64> {
    let event = &measure.event;
    let total: f64 = profile.parts.iter().map(|part| measure.total(part) as f64).sum();
    match event.samples {
        Some(samples) if samples > 0 => Some(total / samples as f64),
        _ => (event.unit == Unit::Samples && event.decimals == 0).then_some(1.0),
    }
}
