//! Whether a comparison passes the limits that the user has set. A limit passes only if it was judged on figures that
//! are whole and comparable, so there is a third outcome beside passing and failing.

use super::comparison::{Comparison, Judged};
use super::net_costs::{NetCost, net_costs};
use super::ruling::{Limit, Ruling};
use super::trial;
use super::turns::Timing;
use crate::base::numbers::{clipped, count, percent};
use crate::figures::nameless::{self, NamelessObject};
use crate::figures::scene::{OperandState, Scene};
use crate::files::basis::Basis;
use crate::selection::operands::Side;
use crate::texts::clock;
use crate::texts::verdict::lacks_names;
use profscope_analysis::{Accuracy, Node, default_measure};
use profscope_model::profile::{Evidence, FunctionId, Unit};

const MOST_NAMED: usize = 10;
const LONGEST_NAME_CHARS: usize = 100;

/// The limits on growth, each in percent.
#[derive(Default)]
pub struct Limits {
    /// For the growth of the total.
    pub total: Option<f64>,
    /// For the net growth that any one function answers for, as a share of the earlier total. A function that costs next to
    /// nothing may double and still pass, and a new one can fail.
    pub any_function: Option<f64>,
    /// For the growth of one function's inclusive cost, as a share of what that was.
    pub named: Vec<(FunctionId, f64)>,
}

/// If both lists are empty, every limit was judged and kept.
#[derive(Debug, Default)]
pub struct Judgement {
    /// A sentence for each limit that is exceeded.
    pub breaches: Vec<String>,
    /// The reasons why a limit could not be judged.
    pub doubts: Vec<String>,
}

impl Judgement {
    /// Each breach and then each doubt, as a pair of its outcome ("Failed" or "Not judged") and its sentence.
    pub(crate) fn sentences(&self) -> impl Iterator<Item = (&'static str, &str)> {
        let failed = self.breaches.iter().map(|text| ("Failed", &**text));
        failed.chain(self.doubts.iter().map(|text| ("Not judged", &**text)))
    }
}

impl Limits {
    fn is_empty(&self) -> bool {
        self.total.is_none() && self.any_function.is_none() && self.named.is_empty()
    }

    pub(crate) fn judge(&self, scene: &Scene, comparison: &Comparison) -> Judgement {
        if self.is_empty() {
            return Judgement::default();
        }
        let mut gate = Gate {
            scene,
            comparison,
            nameless: &nameless::in_one_run(scene),
            judgement: Judgement::default(),
        };
        if let Some(failure) = trial::failure(scene) {
            gate.doubt(failure + " A limit cannot judge a command that fails.");
            return gate.judgement;
        }
        if let Some((percent, timing)) = self.total.zip(comparison.timing) {
            gate.judge_elapsed(percent, &timing);
        }
        let total = self.total.filter(|_| comparison.timing.is_none());
        if total.is_none() && self.any_function.is_none() && self.named.is_empty() {
            return gate.judgement;
        }
        if let Some(reason) = why_incomparable(scene, comparison) {
            gate.doubt(reason);
            return gate.judgement;
        }
        if let Some(percent) = total {
            gate.judge_total(percent);
        }
        if let Some(percent) = self.any_function {
            gate.judge_any_function(percent);
        }
        for &(id, percent) in &self.named {
            gate.judge_named(id, percent);
        }
        if let Some(last) = gate.judgement.breaches.last_mut()
            && comparison.run_counts.is_none()
            && scene.is_timed()
        {
            *last += " With one timed run a side, that may be noise.";
        }
        gate.judgement
    }
}

/// What keeps every limit from being judged.
fn why_incomparable(scene: &Scene, comparison: &Comparison) -> Option<&'static str> {
    // If the files' default events differ, the only event that they share may be the number of samples. The user did
    // not ask for that event, and it is comparable only if both runs were sampled alike.
    let is_last_resort = || {
        let mut operands = scene.projection.operands.iter();
        scene.lens.event.is_none()
            && operands.any(|(_, operand)| {
                let profile = operand.profile(scene.data);
                let unit = profile.events[default_measure(profile)].unit;
                ![Unit::Samples, Unit::Percent].contains(&unit)
            })
    };
    match scene.scale.unit {
        _ if scene.data.is_incomplete() => Some("A run is incomplete, so a limit cannot judge it."),
        _ if matches!(
            scene.basis(),
            Basis::Windows {
                is_doubtful: true,
                ..
            }
        ) =>
        {
            Some(
                "The recordings differ in length and may not hold whole runs, so a limit cannot judge them. Record windows \
             of one length. If each recording holds the same work, name the event to judge with --event.",
            )
        }
        _ if scene.basis() == (Basis::BusyMachine { is_doubtful: true }) => Some(
            "One run took much longer, and the files do not show why, so a limit cannot judge them. Record the waits too, or name the \
 event to judge with --event.",
        ),
        Unit::Percent => {
            Some("These figures are only shares of each run's total, so a limit cannot judge them.")
        }
        // An empty run is suspect only in a default event of samples or time. Bytes may well be 0, and so may a time
        // that the user asks for, such as that of waiting.
        Unit::Samples | Unit::Time(_) if comparison.has_empty_run && scene.lens.event.is_none() => {
            Some("A run has measured nothing, so a limit cannot judge it.")
        }
        Unit::Samples if is_last_resort() => Some(
            "The runs have only their numbers of samples in common, which a limit cannot judge. If both were sampled \
             alike, name that event with --event.",
        ),
        _ => None,
    }
}

struct Gate<'a> {
    scene: &'a Scene<'a>,
    comparison: &'a Comparison,
    nameless: &'a [NamelessObject],
    judgement: Judgement,
}

impl Gate<'_> {
    fn doubt(&mut self, reason: impl Into<String>) {
        let reason = reason.into();
        if !self.judgement.doubts.contains(&reason) {
            self.judgement.doubts.push(reason);
        }
    }

    fn name(&self, id: FunctionId) -> String {
        clipped(&self.scene.name(id), LONGEST_NAME_CHARS)
    }

    /// With one run a side the limit holds as it is given, whatever the noise of sampling.
    fn judge_total(&mut self, percent: f64) {
        let Comparison {
            total,
            largest_total,
            ..
        } = self.comparison;
        let limit = Limit {
            percent,
            of: largest_total.before.unwrap_or(0),
        };
        let name = clock::name_of_total(self.scene);
        match limit.rule(largest_total.amount(), total.margins()) {
            Ruling::Within => {}
            Ruling::Above => self.judgement.breaches.push(breach_of_total(name, percent)),
            Ruling::Open => self.doubt(too_uncertain(&format!("the {name}"), total, limit)),
        }
    }

    fn judge_elapsed(&mut self, percent: f64, timing: &Timing) {
        match timing.rule(percent) {
            Ruling::Within => {}
            Ruling::Above => self.judgement.breaches.push(breach_of_total("elapsed time", percent)),
            Ruling::Open => self.doubt(format!(
                "The runs are too scattered to judge a limit of {percent}% on the elapsed time. Raise --budget, or the limit."
            )),
        }
    }

    fn judge_any_function(&mut self, percent: f64) {
        let (scene, comparison) = (self.scene, self.comparison);
        let limit = Limit {
            percent,
            of: comparison.total.change.before.unwrap_or(0),
        };
        for object in self.nameless {
            if limit.is_exceeded_by(object.later_self_cost as f64) {
                self.doubt(lacks_names(scene, object));
            }
        }
        let unlisted = comparison.unassigned.after.unwrap_or(0);
        if scene.lacks_functions(Side::Before)
            || scene.omits_functions(Side::After) && limit.is_exceeded_by(unlisted as f64)
        {
            self.doubt("A run does not list all its functions, so one may have grown unseen.");
        }
        if !scene.graph.present().any(|id| scene.matches.passes(id)) {
            return self.doubt(
                "The later run has none of the chosen functions, which may have been renamed or inlined, so their limit \
                 cannot be judged.",
            );
        }
        let is_comparable = |id| self.nameless_object_of(id).is_none();
        let mut chosen = scene
            .functions()
            .filter(|&id| scene.matches.passes(id) && is_comparable(id));
        if chosen.any(|id| self.is_bound(id, |node| node.self_accuracy)) {
            return self.doubt(self.only_bounds("The self costs here are lower bounds"));
        }
        let mut costs = net_costs(scene, comparison);
        costs.retain(|net| net.function.is_none_or(is_comparable));
        let ruled = |ruling| {
            Vec::from_iter(
                costs
                    .iter()
                    .filter(|net| self.rule(net.function, &net.cost, limit) == ruling),
            )
        };
        let (grown, open) = (ruled(Ruling::Above), ruled(Ruling::Open));
        for NetCost { function, cost } in grown.iter().take(MOST_NAMED) {
            let (subject, growth) = (self.subject(*function), cost.change.short(&scene.scale));
            self.judgement.breaches.push(format!(
                "The net change of {subject}, {growth}, is more than {percent}% of the total."
            ));
        }
        if grown.len() > MOST_NAMED {
            let more = count(grown.len() - MOST_NAMED);
            self.judgement
                .breaches
                .push(format!("So is that of {more} more."));
        }
        if let Some(first) = open.first() {
            self.doubt(self.why_open(first.function, &first.cost, limit));
        }
    }

    fn subject(&self, function: Option<FunctionId>) -> String {
        function.map_or_else(
            || "the code beneath no own function".into(),
            |id| self.name(id),
        )
    }

    fn judge_named(&mut self, id: FunctionId, percent: f64) {
        let (scene, name) = (self.scene, self.name(id));
        if let Some(object) = self.nameless_object_of(id) {
            return self.doubt(lacks_names(scene, object));
        }
        if !scene.graph.node(id).present {
            return self.doubt(format!(
                "The later run has no {name}, which may have been renamed or inlined, so its limit cannot be judged."
            ));
        }
        let is_flat = scene.graphs().all(|graph| graph.evidence == Evidence::Flat);
        let mut functions = self.comparison.functions.iter();
        let cost = functions
            .find(|function| function.id == id)
            .map(|function| {
                if is_flat {
                    &function.self_cost
                } else {
                    &function.inclusive
                }
            })
            .filter(|cost| cost.change.difference().is_some());
        let Some(cost) = cost.filter(|_| scene.operand_state(id) != Some(OperandState::Unlisted))
        else {
            return self.doubt(format!(
                "The cost of {name} is not known in both runs, so its limit cannot be judged."
            ));
        };
        if scene.has_cut_stacks() || self.is_bound(id, |node| node.accuracy) {
            return self.doubt(self.only_bounds(&format!("The cost of {name} is a lower bound")));
        }
        let limit = Limit {
            percent,
            of: cost.change.before.unwrap_or(0),
        };
        match self.rule(Some(id), cost, limit) {
            Ruling::Within => {}
            Ruling::Above => self.judgement.breaches.push(format!(
                "The cost of {name} grew by more than {percent}%, {}.",
                cost.change.both(&scene.scale)
            )),
            Ruling::Open => self.doubt(self.why_open(Some(id), cost, limit)),
        }
    }

    fn rule(&self, id: Option<FunctionId>, cost: &Judged, limit: Limit) -> Ruling {
        let growth = cost.change.amount();
        match limit.rule(growth, cost.margins()) {
            Ruling::Above if cost.is_noise => Ruling::Open,
            Ruling::Above if !limit.is_exceeded_by(growth - self.earlier_cost_unseen(id)) => {
                Ruling::Open
            }
            ruling => ruling,
        }
    }

    /// The most that a function can have cost in an earlier run whose report does not list it.
    fn earlier_cost_unseen(&self, id: Option<FunctionId>) -> f64 {
        let is_unlisted = id.is_some_and(|id| {
            self.scene.operand_state(id) == Some(OperandState::Unlisted)
                && self.scene.graph.node(id).present
        });
        let unlisted = self.comparison.unassigned.before.filter(|_| is_unlisted);
        unlisted.unwrap_or(0).max(0) as f64
    }

    fn why_open(&self, id: Option<FunctionId>, cost: &Judged, limit: Limit) -> String {
        let name = self.subject(id);
        if self.earlier_cost_unseen(id) > 0.0 {
            format!("The earlier run does not list {name}, so its growth is unknown.")
        } else {
            too_uncertain(&name, cost, limit)
        }
    }

    fn nameless_object_of(&self, id: FunctionId) -> Option<&NamelessObject> {
        nameless::object_of(self.scene, self.nameless, id)
    }

    /// Whether a figure of the function is only a lower bound in either run.
    fn is_bound(&self, id: FunctionId, accuracy: fn(&Node) -> Accuracy) -> bool {
        let mut nodes = self.scene.graphs().map(|graph| graph.node(id));
        nodes.any(|node| node.present && accuracy(node) == Accuracy::AtLeast)
    }

    fn only_bounds(&self, start: &str) -> String {
        let cause = if self.scene.has_cut_stacks() {
            ", since some stacks are cut"
        } else {
            ""
        };
        format!("{start}{cause}. A limit cannot judge that.")
    }
}

fn breach_of_total(name: &str, percent: f64) -> String {
    if percent < 0.0 {
        format!("The {name} did not fall by {}%.", -percent)
    } else {
        format!("The {name} grew by more than {percent}%.")
    }
}

fn too_uncertain(subject: &str, cost: &Judged, limit: Limit) -> String {
    let given = limit.percent;
    let Some(scatter) = &cost.scatter else {
        return format!(
            "There are too few samples to judge a limit of {given}% on {subject}: it is exceeded, but within sampling \
             noise. Record longer runs, or several."
        );
    };
    let by_chance = Some(scatter.margins.of_chance / (limit.of as f64).abs())
        .filter(|share| share.is_finite())
        .map(|share| format!(": chance alone can make {}", percent(share)));
    format!(
        "The runs are too scattered to judge a limit of {given}% on {subject}{}. Record more runs, or raise the limit.",
        by_chance.unwrap_or_default()
    )
}
