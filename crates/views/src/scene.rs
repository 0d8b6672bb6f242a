//! A profile seen through a lens: what every table and picture is made from.

use crate::change::Change;
use crate::data::Data;
use crate::figures::Scale;
use crate::filter::Matches;
use crate::groups::Groups;
use crate::memo::Memo;
use profscope_core::analysis::{Accuracy, Graph, Link, Measure, Node, Shape, context_representatives};
use profscope_core::names;
use profscope_core::order::{Order, text_order};
use profscope_core::profile::{FunctionId, FunctionKind, Profile, Unit};
use profscope_protocol::{Badge, Grouping, Hidden, Lens, Sort, TableKind};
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
    pub groups: Memo<Grouping, Groups, 3>,
    /// Self costs by function of other measures, by their terms.
    pub other_costs: Memo<Vec<(usize, i64)>, Vec<Option<i64>>, 16>,
    /// By table, sort, and whether shares are compared.
    pub order: Memo<(TableKind, Sort, bool), Vec<u32>>,
    pub layout: Memo<crate::pictures::LayoutRequest, crate::pictures::Layout, 4>,
}

/// What is costly to find and the same for every measure.
#[derive(Default)]
pub(crate) struct Groundwork {
    /// By function: the one that it folds into. For the profile, and for its baseline.
    representatives: [OnceCell<Vec<FunctionId>>; 2],
    /// By parts.
    shape: Memo<Vec<usize>, OnceCell<Rc<Shape>>>,
    name_order: OnceCell<Vec<u32>>,
}

impl Groundwork {
    pub fn has_name_order(&self) -> bool {
        self.name_order.get().is_some()
    }

    /// All functions, from A to Z.
    pub fn name_order(&self, data: &Data) -> &[u32] {
        self.name_order.get_or_init(|| {
            let names: Vec<_> = data.ids().map(|id| data.full_name(id, false)).collect();
            text_order(&names, false).map(|id| id as u32).collect()
        })
    }

    fn representative(&self, id: FunctionId, lens: &Lens) -> FunctionId {
        let all = self.representatives[0].get().filter(|_| lens.fold);
        all.and_then(|all| all.get(id.index()).copied()).unwrap_or(id)
    }
}

impl View {
    /// The lens without what leaves the graphs as they are.
    pub fn key(lens: &Lens) -> Lens {
        Lens { filter: String::new(), regex: false, shares: false, full_names: false, ..lens.clone() }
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
            let mut graph = Graph::new(&baseline.profile, &baseline.profile.default_parts(), &theirs);
            if lens.fold && baseline.profile.traits.context_suffixes {
                graph = folded(&graph, &baseline.profile, &groundwork.representatives[1]);
            }
            // The two runs may each have chosen another level of a function to stand for it.
            let mut ids = baseline.ids.clone();
            if let Some((ours, theirs)) =
                groundwork.representatives[0].get().zip(groundwork.representatives[1].get()).filter(|_| lens.fold)
            {
                align_representatives(&mut ids, ours, theirs);
            }
            narrowed(data, lens, groundwork, graph.renumbered(&ids, data.function_count()))
        });
        if let Some(before) = before.as_mut().filter(|_| lens.swapped) {
            std::mem::swap(&mut graph, before);
            sample_costs.reverse();
        }
        let (groups, other_costs, order, layout) = Default::default();
        Self { measure, parts, graph, before, sample_costs, groups, other_costs, order, layout }
    }
}

/// Swaps shared ids so that each representative of the baseline has the id of the profile's.
fn align_representatives(ids: &mut [FunctionId], ours: &[FunctionId], theirs: &[FunctionId]) {
    let mut holders: hashbrown::HashMap<_, _> = ids.iter().copied().zip(0usize..).collect();
    let wanted: Vec<_> =
        ids.iter().zip(theirs).filter_map(|(id, theirs)| Some((theirs.index(), *ours.get(id.index())?))).collect();
    for (representative, id) in wanted {
        let old = std::mem::replace(&mut ids[representative], id);
        holders.remove(&old);
        if let Some(holder) = holders.insert(id, representative) {
            ids[holder] = old;
            holders.insert(old, holder);
        }
    }
}

fn folded(graph: &Graph, profile: &Profile, representatives: &OnceCell<Vec<FunctionId>>) -> Graph {
    graph.folded(representatives.get_or_init(|| context_representatives(profile)), |id| {
        names::is_recursion_level(profile.name(id))
    })
}

fn graph_of(data: &Data, lens: &Lens, groundwork: &Groundwork, parts: &[usize], measure: &Measure) -> Graph {
    let shape = groundwork.shape.get(parts.to_vec(), OnceCell::new);
    let mut graph = Graph::sharing(&shape, &data.profile, parts, measure);
    if lens.fold && data.profile.traits.context_suffixes {
        graph = folded(&graph, &data.profile, &groundwork.representatives[0]);
    }
    if data.function_count() > graph.nodes.len() {
        graph = graph.renumbered(&data.profile.function_ids().collect::<Vec<_>>(), data.function_count());
    }
    narrowed(data, lens, groundwork, graph)
}

fn narrowed(data: &Data, lens: &Lens, groundwork: &Groundwork, mut graph: Graph) -> Graph {
    if let Some(focus) = lens.focus.and_then(|focus| data.known(focus)) {
        graph = graph.focused(groundwork.representative(focus, lens));
    }
    if lens.hidden.is_empty() {
        return graph;
    }
    let standing_for = |&hidden: &Hidden| match hidden {
        Hidden::Function(id) => Hidden::Function(groundwork.representative(FunctionId(id), lens).0),
        path => path,
    };
    let hidden: hashbrown::HashSet<_> = lens.hidden.iter().map(standing_for).collect();
    let is_hidden = |id: FunctionId| {
        let function = data.function(id);
        [Hidden::Function(id.0), Hidden::File(function.file.0), Hidden::Object(function.object.0)]
            .iter()
            .any(|way| hidden.contains(way))
    };
    let is_hidden: Vec<_> = data.ids().map(is_hidden).collect();
    graph.hiding(|id| is_hidden[id.index()])
}

fn sample_cost(profile: &Profile, measure: &Measure) -> Option<f64> {
    let event = &measure.event;
    let total: f64 = profile.parts.iter().map(|part| measure.total(part) as f64).sum();
    match event.samples {
        Some(samples) if samples > 0 => Some(total / samples as f64),
        _ => (event.unit == Unit::Samples && event.decimals == 0).then_some(1.0),
    }
}

pub(crate) struct Scene<'a> {
    pub data: &'a Data,
    pub lens: &'a Lens,
    pub view: &'a View,
    pub graph: &'a Graph,
    pub before: Option<&'a Graph>,
    pub scale: Scale,
    pub matches: &'a Matches,
    pub groundwork: &'a Groundwork,
}

impl Scene<'_> {
    pub fn name(&self, id: FunctionId) -> String {
        let name = self.data.full_name(id, self.lens.fold);
        if self.lens.full_names { name.into() } else { names::without_templates(&name).into() }
    }

    /// For an export: the file's own text, less what folding removed.
    pub fn written_name(&self, id: FunctionId) -> &str {
        let name = self.data.raw_name(id);
        if self.lens.fold && self.data.profile.traits.context_suffixes { names::without_context(name) } else { name }
    }

    pub fn is_loop(&self, id: FunctionId) -> bool {
        self.data.function(id).kind == FunctionKind::Loop
    }

    pub fn graphs(&self) -> impl Iterator<Item = &Graph> {
        [Some(self.graph), self.before].into_iter().flatten()
    }

    #[inline(always)]
    pub fn is_present(&self, id: FunctionId) -> bool {
        self.graph.node(id).present || self.before.is_some_and(|before| before.node(id).present)
    }

    /// Those of either run.
    pub fn functions(&self) -> impl Iterator<Item = FunctionId> {
        self.data.ids().filter(|&id| self.is_present(id))
    }

    /// The function that stands for `id` here.
    pub fn representative(&self, id: FunctionId) -> FunctionId {
        self.groundwork.representative(id, self.lens)
    }

    /// A function's node in the run that has it, the later one first.
    pub fn node(&self, id: FunctionId) -> &Node {
        self.before
            .map(|before| before.node(id))
            .filter(|_| !self.graph.node(id).present)
            .unwrap_or(self.graph.node(id))
    }

    /// A figure of a function in both runs. A run that lacks the function spent nothing on it.
    pub fn change(&self, id: FunctionId, figure: impl Fn(&Node) -> (Option<i64>, Accuracy)) -> Change {
        let node = self.graph.node(id);
        if self.before.is_none() && node.present {
            let (after, accuracy) = figure(node);
            return Change { before: after.map(|_| 0), after, accuracy, totals: None };
        }
        let side = |graph: &Graph| Some(graph.node(id)).filter(|node| node.present).map(&figure);
        self.change_of(self.before.and_then(side), side(self.graph))
    }

    pub fn own_change(&self, id: FunctionId) -> Change {
        self.change(id, |node| (node.own, node.own_accuracy))
    }

    pub fn inclusive_change(&self, id: FunctionId) -> Change {
        self.change(id, |node| (node.inclusive, node.accuracy))
    }

    pub fn change_of(&self, before: Option<(Option<i64>, Accuracy)>, after: Option<(Option<i64>, Accuracy)>) -> Change {
        let known = |side: Option<(Option<i64>, Accuracy)>, other: Option<(Option<i64>, Accuracy)>| match side {
            Some((value, _)) => value,
            None => other.map_or(Some(0), |(value, _)| value.map(|_| 0)),
        };
        let totals = (self.before.map_or(0, |before| before.total), self.graph.total);
        let accuracy = [before, after].into_iter().flatten().map(|side| side.1).max().unwrap_or_default();
        Change {
            before: known(before, after),
            after: known(after, before),
            accuracy,
            totals: self.lens.shares.then_some(totals),
        }
    }

    /// The calls to or from a function, each with its other end and its link in the earlier and the later run.
    pub fn neighbours(&self, id: FunctionId, callers: bool) -> Vec<(FunctionId, [Option<Link>; 2])> {
        let (mut found, mut index) = (Vec::new(), hashbrown::HashMap::new());
        for (side, graph) in [self.before, Some(self.graph)].into_iter().enumerate() {
            let Some(graph) = graph else { continue };
            let links: Vec<_> = if callers { graph.callers(id).collect() } else { graph.callees(id).collect() };
            for link in links {
                let other = if callers { link.caller } else { link.callee };
                let at = *index.entry(other).or_insert(found.len());
                found.resize(found.len().max(at + 1), (other, [None; 2]));
                found[at].1[side] = Some(shown_link(graph, link));
            }
        }
        found
    }

    pub fn link_change(&self, links: &[Option<Link>; 2], figure: impl Fn(&Link) -> Option<i64>) -> Change {
        let [before, after] = links.map(|link| link.map(|link| (figure(&link), link.accuracy)));
        self.change_of(before, after)
    }

    pub fn groups(&self, grouping: Grouping) -> Rc<Groups> {
        self.view.groups.get(grouping, || Groups::new(self, grouping))
    }

    /// Self costs by function of another measure of the profile, through the same lens.
    pub fn other_costs(&self, measure: &Measure) -> Rc<Vec<Option<i64>>> {
        self.view.other_costs.get(measure.terms.clone(), || {
            let graph = graph_of(self.data, self.lens, self.groundwork, &self.view.parts, measure);
            graph.nodes.iter().map(|node| node.own.filter(|_| node.present)).collect()
        })
    }

    pub fn badges(&self, id: FunctionId) -> Vec<Badge> {
        let node = self.node(id);
        let cycle = node.cycle.map(|cycle| format!("cycle {}", cycle + 1));
        let was_there = self.before.map(|before| before.node(id).present);
        let badges = [
            (was_there == Some(false), "new", "Only the later run has it"),
            (!self.graph.node(id).present && was_there == Some(true), "gone", "Only the earlier run has it"),
            (
                self.before.is_some() && self.is_noise(self.own_change(id)),
                "noise",
                "The change in self cost is within sampling noise",
            ),
            (self.is_loop(id), "loop", "A loop, not a function"),
            (node.calls_itself, "↻", "It calls itself"),
            (cycle.is_some(), cycle.as_deref().unwrap_or(""), "It and the other members of this cycle call each other"),
        ];
        badges
            .into_iter()
            .filter(|badge| badge.0)
            .map(|(_, text, meaning)| Badge { text: text.into(), meaning: meaning.into() })
            .collect()
    }

    pub fn is_noise(&self, change: Change) -> bool {
        let [after, before] = self.view.sample_costs;
        before.zip(after).is_some_and(|sample_costs| change.is_noise(sample_costs))
    }
}

/// The cost of recursive calls counts each level again, so it is never shown as more than the whole cycle has,
/// and not at all for a function that calls itself.
fn shown_link(graph: &Graph, link: &Link) -> Link {
    let cycle = graph.node(link.caller).cycle.map(|cycle| graph.cycles[cycle as usize].inclusive);
    match link.accuracy {
        _ if link.caller == link.callee && graph.stacks.is_none() => Link { cost: None, ..*link },
        Accuracy::Nested if link.cost > cycle => Link { cost: cycle, accuracy: Accuracy::Estimate, ..*link },
        _ => *link,
    }
}
