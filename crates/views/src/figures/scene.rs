//! A profile seen through a lens: what every table and picture is made from.

use crate::base::kinds::KindTerms;
use crate::base::memo::{MemoKey, Memos};
use crate::base::numbers::{Scale, clipped};
use crate::figures::change::{Change, Figure};
use crate::figures::medians::{FunctionMedians, Medians};
use crate::files::data::Data;
use crate::files::short_names::{ShortNames, UniqueNames, WrittenName};
use crate::selection::filter::Matches;
use crate::selection::operands::{Operand, Pair, Side};
use crate::selection::projection::{GraphMaker, IdleFrames, Projection};
use crate::selection::transforms::Amount;
use crate::selection::wording;
use profscope_analysis::{Accuracy, Call, Graph, Measure, Node, group_costs};
use profscope_model::profile::{Event, FunctionId, Unit};
use profscope_protocol::{Key, Lens, Mention, ShortName};
use std::borrow::Cow;
use std::rc::Rc;

/// With fewer samples, even a share of a tenth is uncertain by more than half of itself.
pub(crate) const FEW_SAMPLES: f64 = 100.0;

/// About as many functions as the table shows on the first screen.
const LEADERS: usize = 20;
const LONGEST_HOVER_CHARS: usize = 1000;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Neighbour {
    Caller,
    Callee,
}

/// A caller or a callee of some function, with the call between the two in each operand.
pub(crate) struct NeighbourCalls {
    pub function: FunctionId,
    pub calls: Pair<Call>,
}

/// The state of a function that only one operand of a comparison has.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum OperandState {
    New,
    Gone,
    /// The other operand's file lists only some functions, so it may just have left this one out.
    Unlisted,
}

impl OperandState {
    pub fn word(self) -> &'static str {
        match self {
            Self::New => "new",
            Self::Gone => "gone",
            Self::Unlisted => "unlisted",
        }
    }
}

#[derive(PartialEq)]
struct LeadersKey {
    shares: bool,
}

impl MemoKey for LeadersKey {
    type Value = Vec<FunctionId>;
}

#[derive(PartialEq)]
struct UniqueNamesKey {
    joins_names: bool,
}

impl MemoKey for UniqueNamesKey {
    type Value = UniqueNames;
}

#[derive(PartialEq)]
struct OtherCostsKey(Measure);

impl MemoKey for OtherCostsKey {
    type Value = Vec<Figure>;
    const KEPT: usize = 16;
}

pub(crate) struct Scene<'a> {
    pub data: &'a Data,
    pub lens: &'a Lens,
    pub projection: &'a Projection,
    /// The projection's `after` graph, which is the only one if nothing is compared.
    pub graph: &'a Graph,
    pub before: Option<&'a Graph>,
    pub scale: Scale,
    pub matches: &'a Matches,
    /// The session's memos, which outlast this lens.
    pub session_memos: &'a Memos,
    /// The series that the data is, or holds some runs of.
    pub series: Option<Series<'a>>,
    pub medians: Option<&'a Medians>,
}

/// What a scene is of, with what has been worked out for it.
#[derive(Clone, Copy)]
pub(crate) struct Subject<'a> {
    pub data: &'a Data,
    pub memos: &'a Memos,
}

/// A whole series, with the lens as it applies to all runs. Some runs may lack a function that the lens names.
#[derive(Clone, Copy)]
pub(crate) struct Series<'a> {
    pub subject: Subject<'a>,
    pub lens: &'a Lens,
}

impl Subject<'_> {
    /// Gives `work` the scene of a lens whose keys the data has.
    pub fn with_scene<T>(
        self,
        lens: &Lens,
        matches: &Matches,
        series: Option<Series>,
        work: impl FnOnce(&Scene) -> T,
    ) -> T {
        let projection = Projection::of(self.data, lens, self.memos);
        work(&Scene {
            data: self.data,
            lens,
            projection: &projection,
            graph: &projection.graphs.after,
            before: projection.graphs.before.as_deref(),
            scale: Scale::new(
                &projection.operands.after.measure.event,
                projection.graphs.after.total,
            ),
            matches,
            session_memos: self.memos,
            series,
            medians: None,
        })
    }
}

impl Scene<'_> {
    pub fn medians_of(&self, id: FunctionId) -> Option<&FunctionMedians> {
        self.medians?.get(&id)
    }
    /// The short names of functions that are shown together. They are also told apart from the
    /// [leaders](Self::leaders), which are on the screen beside them, so that a function reads the same in every pane.
    pub fn short_names(&self, ids: impl IntoIterator<Item = FunctionId>) -> ShortNames {
        if self.lens.unique_names && !self.lens.full_names {
            return self.unique_names(ids);
        }
        ShortNames::new(
            self.data,
            self.lens,
            ids.into_iter().chain(self.leaders().iter().copied()),
        )
    }

    /// The short names that [`Lens::unique_names`] asks for, whatever this lens asks for.
    pub fn unique_names(&self, ids: impl IntoIterator<Item = FunctionId>) -> ShortNames {
        let joins_names = self.lens.joins_names;
        let find = || UniqueNames::new(self.data, self.data.name_index(), joins_names);
        let lens = Lens {
            joins_names,
            ..Lens::default()
        };
        self.session_memos
            .get(UniqueNamesKey { joins_names }, find)
            .of(self.data, &lens, ids)
    }

    /// The short name of a function that is shown by itself.
    pub fn name(&self, id: FunctionId) -> String {
        self.short_names([id]).of(id).to_string()
    }

    /// The demangled name, clipped to fit a tooltip.
    pub fn full_name(&self, id: FunctionId) -> String {
        clipped(
            &self.data.full_name(id, self.lens.joins_names),
            LONGEST_HOVER_CHARS,
        )
    }

    /// The name for an export: the file's own text, less what joining removed.
    pub fn written_name(&self, id: FunctionId) -> Cow<'_, str> {
        self.data.written_name(id, self.lens.joins_names)
    }

    pub fn mention(&self, id: FunctionId, labels: &ShortNames) -> Mention {
        Mention {
            function: self.key(id),
            label: labels.of(id).clone(),
            full_name: self.full_name(id),
        }
    }

    /// The functions with the most self cost, or in a comparison with the largest change in it, in falling order.
    pub fn leaders(&self) -> Rc<Vec<FunctionId>> {
        self.projection.memos.get(
            LeadersKey {
                shares: self.lens.shares,
            },
            || {
                let importance = |id| {
                    let self_cost = self.self_change(id);
                    (
                        self.before.map(|_| self_cost.amount().abs() as i64),
                        self_cost.after,
                        self.node(id).calls,
                    )
                };
                largest(self.functions().map(|id| (importance(id), id)), LEADERS)
            },
        )
    }

    /// Whether the figures depend on how fast the machine happened to be, unlike counts of instructions or bytes.
    pub fn is_timed(&self) -> bool {
        match self.scale.unit {
            Unit::Time(_) => true,
            Unit::Bytes | Unit::Percent => false,
            Unit::Count | Unit::Samples => self.projection.sample_costs.after.is_some(),
        }
    }

    /// The event that the figures measure. If the baseline calls it differently, the profile's name is used.
    pub fn event(&self) -> &Event {
        &self.projection.operands.of_profile().measure.event
    }

    /// The name of one side of a comparison, as it reads within a sentence.
    pub fn operand_name(&self, side: Side) -> String {
        wording::operand_name(self.data, &self.projection.operands, side)
    }

    /// The side of a comparison that the session's own profile and the lens's slice are on.
    pub fn own_side(&self) -> Side {
        if self.lens.swapped && self.before.is_some() {
            Side::Before
        } else {
            Side::After
        }
    }

    /// The `after` cost while any of `members` is on the stack. In a flat profile, the sum of their self costs.
    pub fn cost_of_set(&self, members: &[FunctionId]) -> Amount {
        let mut group_of = vec![0; self.graph.nodes.len()];
        for id in members {
            group_of[id.index()] = 1;
        }
        let group = group_costs(self.graph, &group_of, 2)[1];
        match group.inclusive {
            Some(cost) => Amount {
                cost,
                accuracy: group.accuracy,
            },
            None => Amount {
                cost: group.self_cost.unwrap_or(0),
                accuracy: group.self_accuracy,
            },
        }
    }

    /// The side to describe a function from: `After`, unless only `Before` has the function.
    pub fn side_of(&self, id: FunctionId) -> Side {
        if self.before.is_some_and(|before| before.node(id).present) && !self.graph.node(id).present
        {
            Side::Before
        } else {
            Side::After
        }
    }

    pub fn is_anonymous(&self, id: FunctionId) -> bool {
        WrittenName::joined(self.data, id).parsed().is_anonymous()
    }

    pub fn terms(&self, id: FunctionId) -> &'static KindTerms {
        KindTerms::of(self.data.function(id).kind)
    }

    pub fn terms_of_all(&self, ids: impl Iterator<Item = FunctionId>) -> &'static KindTerms {
        KindTerms::of_all(ids.map(|id| self.data.function(id).kind))
    }

    /// The function's file or object, to show beside its short name. Empty if the short name already includes it.
    pub fn place_beside(&self, id: FunctionId, label: &ShortName) -> &str {
        Some(self.data.place(id))
            .filter(|place| !label.detail.contains(place))
            .unwrap_or_default()
    }

    /// `None` if both operands have the function, or if there is no baseline: within one profile, no function is new or
    /// gone.
    pub fn operand_state(&self, id: FunctionId) -> Option<OperandState> {
        self.data.baseline.as_ref()?;
        match (self.before?.node(id).present, self.graph.node(id).present) {
            (true, true) => None,
            _ if self.omits_functions(self.side_of(id).other()) => Some(OperandState::Unlisted),
            _ if self.lens.focus.is_some() && self.has_cut_stacks() => None,
            (false, _) => Some(OperandState::New),
            (true, false) => Some(OperandState::Gone),
        }
    }

    /// Whether the file of `side` leaves out functions, as a report of only the costliest ones does.
    pub fn omits_functions(&self, side: Side) -> bool {
        let profile = self.projection.operands.get(side).profile(self.data);
        profile.capabilities.omits_functions || self.lacks_functions(side)
    }

    /// Whether neither file leaves out functions, so that one which a file lacks did not run.
    pub fn both_list_all(&self) -> bool {
        !self.omits_functions(Side::Before) && !self.omits_functions(Side::After)
    }

    /// Whether the stacks of either file lack outer frames.
    pub fn has_cut_stacks(&self) -> bool {
        let mut profiles = self.data.profiles();
        profiles.any(|profile| profile.capabilities.has_cut_stacks)
    }

    /// Whether only the total of `side` is known, as for a heap snapshot without stacks.
    pub fn lacks_functions(&self, side: Side) -> bool {
        let operand = self.projection.operands.get(side);
        let profile = operand.profile(self.data);
        let is_bare = |&part: &usize| profile.parts[part].stacks.is_empty();
        profile.capabilities.snapshots
            && self.projection.graphs.get(side).total != 0
            && operand.parts.iter().all(is_bare)
    }

    pub fn graphs(&self) -> impl Iterator<Item = &Graph> {
        [Some(self.graph), self.before].into_iter().flatten()
    }

    /// Whether either file says who calls whom.
    pub fn records_calls(&self) -> bool {
        self.data.profiles().any(|profile| profile.records_calls())
    }

    pub fn is_present(&self, id: FunctionId) -> bool {
        self.graph.node(id).present || self.before.is_some_and(|before| before.node(id).present)
    }

    /// The functions that are present in either operand.
    pub fn functions(&self) -> impl ExactSizeIterator<Item = FunctionId> {
        self.projection.functions.iter().copied()
    }

    /// The shown function for a key from the page. `None` if neither file has that function.
    pub fn function(&self, key: Key) -> Option<FunctionId> {
        self.data.function_with_key(key, self.lens.joins_names)
    }

    /// The functions of a path from the page, as far as the profile has them.
    pub fn path(&self, keys: &[Key]) -> Vec<FunctionId> {
        keys.iter().map_while(|&key| self.function(key)).collect()
    }

    pub fn key(&self, id: FunctionId) -> Key {
        self.data.keys().of_function(id)
    }

    pub fn keys(&self, ids: &[FunctionId]) -> Vec<Key> {
        ids.iter().map(|&id| self.key(id)).collect()
    }

    /// Whether the function gets the recursion badge. Recursion limits what a call graph can tell, but not what stacks
    /// can, so a profile with stacks never shows the badge.
    pub fn is_marked_recursive(&self, id: FunctionId) -> bool {
        let graph = self.projection.graphs.get(self.side_of(id));
        graph.stacks.is_none() && graph.may_run_within_itself(id)
    }

    /// A function's node in the `after` graph, or in the `before` graph if only that has the function.
    pub fn node(&self, id: FunctionId) -> &Node {
        self.projection.graphs.get(self.side_of(id)).node(id)
    }

    /// A figure of a function in both operands. An operand that lacks the function spent nothing on it.
    pub fn change(&self, id: FunctionId, figure: impl Fn(&Node) -> Figure) -> Change {
        let node = self.graph.node(id);
        if self.before.is_none() && node.present {
            let Figure {
                value: after,
                accuracy,
            } = figure(node);
            return Change {
                before: after.map(|_| 0),
                after,
                accuracy,
                totals: None,
            };
        }
        let side = |graph: &Graph| {
            Some(graph.node(id))
                .filter(|node| node.present)
                .map(&figure)
        };
        self.change_of(Pair {
            before: self.before.and_then(side),
            after: side(self.graph),
        })
    }

    pub fn self_change(&self, id: FunctionId) -> Change {
        match self.medians_of(id) {
            Some(medians) => medians.self_cost,
            None => self.change(id, |node| Figure::new(node.self_cost, node.self_accuracy)),
        }
    }

    pub fn inclusive_change(&self, id: FunctionId) -> Change {
        match self.medians_of(id) {
            Some(medians) => medians.inclusive,
            None => self.change(id, |node| Figure::new(node.inclusive, node.accuracy)),
        }
    }

    pub fn calls_change(&self, id: FunctionId) -> Change {
        match self.medians_of(id) {
            Some(medians) => medians.calls,
            None => self
                .change(id, |node| Figure::new(node.calls, node.calls_accuracy))
                .absolute(),
        }
    }

    pub fn change_of(&self, figures: Pair<Figure>) -> Change {
        let known = |side: Side| match (figures.get(side), figures.get(side.other())) {
            (Some(figure), _) => figure.value,
            (None, _) if self.before.is_some() && self.lacks_functions(side) => None,
            (None, other) => other.map_or(Some(0), |other| other.value.map(|_| 0)),
        };
        let totals = (
            self.before.map_or(0, |before| before.total),
            self.graph.total,
        );
        // A missing figure counts as 0, which is only an estimate in two cases: the file lists only its costliest
        // functions, or cut stacks make a function seem to be outside the focus.
        let may_be_missed =
            |side| self.omits_functions(side) || self.lens.focus.is_some() && self.has_cut_stacks();
        let is_unlisted =
            |side| figures.get(side).is_none() && self.before.is_some() && may_be_missed(side);
        let of_unlisted = [Side::Before, Side::After]
            .into_iter()
            .any(is_unlisted)
            .then_some(Accuracy::Estimate);
        Change {
            before: known(Side::Before),
            after: known(Side::After),
            accuracy: figures
                .values()
                .map(|figure| figure.accuracy)
                .chain(of_unlisted)
                .max()
                .unwrap_or_default(),
            totals: self.lens.shares.then_some(totals),
        }
    }

    /// The callers or the callees of `id` in either operand, in the order in which the graphs first name them.
    pub fn neighbours(&self, id: FunctionId, kind: Neighbour) -> Vec<NeighbourCalls> {
        let (mut found, mut index) = (Vec::new(), hashbrown::HashMap::new());
        for (side, graph) in self.projection.graphs.iter() {
            let ends: Vec<_> = match kind {
                Neighbour::Caller => graph.callers(id).map(|call| (call.caller, call)).collect(),
                Neighbour::Callee => graph.callees(id).map(|call| (call.callee, call)).collect(),
            };
            for (function, call) in ends {
                let at = *index.entry(function).or_insert_with(|| {
                    found.push(NeighbourCalls {
                        function,
                        calls: Pair::NEITHER,
                    });
                    found.len() - 1
                });
                found[at].calls.set(side, graph.counted_once(call));
            }
        }
        found
    }

    pub fn call_cost_change(&self, calls: &Pair<Call>) -> Change {
        self.change_of(calls.map(|call| Figure::new(call.cost, call.accuracy)))
    }

    pub fn call_count_change(&self, calls: &Pair<Call>) -> Change {
        self.change_of(calls.map(|call| Figure::new(call.count, call.calls_accuracy)))
            .absolute()
    }

    /// Makes the graphs of other operands, through the same lens.
    pub fn graph_maker(&self) -> GraphMaker<'_> {
        GraphMaker {
            data: self.data,
            lens: self.lens,
            memos: self.session_memos,
            idle_frames: IdleFrames::LeftOut,
        }
    }

    /// By function: the self cost of the `after` operand in another measure, through the same lens.
    pub fn other_costs(&self, measure: &Measure) -> Rc<Vec<Figure>> {
        self.projection
            .memos
            .get(OtherCostsKey(measure.clone()), || {
                let operand = Operand {
                    measure: measure.clone(),
                    ..self.projection.operands.after.clone()
                };
                let graph = self.graph_maker().shown(&operand);
                graph
                    .nodes
                    .iter()
                    .map(|node| {
                        Figure::new(node.self_cost.filter(|_| node.present), node.self_accuracy)
                    })
                    .collect()
            })
    }

    pub fn is_noise(&self, change: Change) -> bool {
        change.is_noise(&self.projection.sample_costs)
    }
}

/// The functions of the `count` largest keys, the largest first. Of equals, the earlier comes first.
pub(crate) fn largest<K: PartialOrd>(
    keyed: impl Iterator<Item = (K, FunctionId)>,
    count: usize,
) -> Vec<FunctionId> {
    let mut kept: Vec<(K, FunctionId)> = Vec::new();
    for entry in keyed {
        if kept.len() < count || kept.last().is_some_and(|last| entry.0 > last.0) {
            kept.insert(kept.partition_point(|other| other.0 >= entry.0), entry);
            kept.truncate(count);
        }
    }
    kept.into_iter().map(|(_, id)| id).collect()
}
