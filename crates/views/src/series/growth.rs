//! The functions whose cost grows little by little: over commits, over snapshots of a heap, or with the input.

use super::costs::CostKind;
use super::finding::{Kind, SeriesFinding};
use super::history::History;
use super::steps::least_change;
use crate::base::numbers::{counted, percent};
use crate::figures::scene::Scene;
use crate::figures::sentence::Draft;
use crate::selection::transforms::Amount;
use crate::texts::findings::wording::library_function;
use crate::texts::findings::{Item, locate};
use profscope_analysis::series::{self, Drift, median, without_steps};
use profscope_analysis::{Accuracy, Spending};
use profscope_model::profile::FunctionId;
use profscope_protocol::{RunChoice, RunSpan};

const MOST_NAMED: usize = 3;
const MOST_FUNCTIONS_TRIED: usize = 200;
const MOST_FIGURES_LISTED: usize = 6;
/// Of the last heap.
const LEAST_LEAK: f64 = 0.02;
/// Of the run with the largest input.
const LEAST_SUPERLINEAR: f64 = 0.05;
/// Fewer samples than this at the smallest size give no power that can be trusted.
const FEWEST_SAMPLES: f64 = 5.0;
/// How many standard deviations of the sampling a gain must exceed.
const DEVIATIONS: f64 = 3.0;

/// What is to be said of one function.
struct Growth {
    gain: f64,
    /// It follows the function's name.
    predicate: String,
    evidence: String,
    advice: Option<&'static str>,
}

/// A series as far as its sound runs go.
pub(super) struct Course<'a> {
    history: &'a History<'a>,
    places: &'a [usize],
    totals: Vec<f64>,
}

impl<'a> Course<'a> {
    pub fn new(history: &'a History<'a>, places: &'a [usize]) -> Self {
        let totals = history.totals();
        Self {
            history,
            places,
            totals: places.iter().map(|&place| totals[place] as f64).collect(),
        }
    }

    fn short(&self, cost: f64) -> String {
        self.history.scene.scale.compact().short(cost)
    }

    /// All figures of a short series, and the first and the last of a long one.
    fn listed(&self, values: &[f64]) -> String {
        let texts: Vec<_> = values.iter().map(|&value| self.short(value)).collect();
        match &texts[..] {
            [first, second, .., last] if texts.len() > MOST_FIGURES_LISTED => {
                format!("{first}, {second}, … {last}")
            }
            _ => texts.join(", "),
        }
    }

    fn sample_cost(&self) -> f64 {
        self.history
            .scene
            .projection
            .sample_costs
            .after
            .unwrap_or(0.0)
    }

    pub fn leaks(&self) -> Vec<SeriesFinding> {
        let is_one_process = !self.history.scene.data.profile.has_repeated_runs();
        // Three heaps of separate runs rise by chance once in six times.
        if self.places.len() < if is_one_process { 3 } else { 5 } {
            return Vec::new();
        }
        let least = LEAST_LEAK * self.totals[self.totals.len() - 1];
        self.named(Kind::Leak, LEAST_LEAK, self.places, |values| {
            let (first, last) = (values[0], values[values.len() - 1]);
            let chance = DEVIATIONS * (self.sample_cost() * (first + last)).abs().sqrt();
            series::keeps_growing(values, least.max(chance)).then(|| Growth {
                gain: last - first,
                predicate: "keeps growing".into(),
                evidence: format!("From first to last: {}", self.listed(values)),
                advice: is_one_process.then_some("The profile shows who allocates, not who retains. Look for what keeps these objects alive. A cache that is still filling looks the same."),
            })
        })
    }

    /// The drift of the total, apart from the steps at these places of the series.
    pub fn drift_of_total(&self, steps: &[usize]) -> Option<Drift> {
        self.drift(&self.totals, steps)
    }

    fn drift(&self, values: &[f64], steps: &[usize]) -> Option<Drift> {
        let least = 2.0 * least_change(self.history.scene) * median(&self.totals).abs();
        series::drift(
            &self.without_steps(values, steps),
            least,
            self.history.scene.is_timed(),
        )
    }

    fn without_steps(&self, values: &[f64], steps: &[usize]) -> Vec<f64> {
        without_steps(
            values,
            &Vec::from_iter(
                steps
                    .iter()
                    .filter_map(|place| self.places.binary_search(place).ok()),
            ),
        )
    }

    /// Such as "from 10 M to 12 M over 20 runs".
    pub fn described(&self, Drift { from, to }: Drift, steps: &[usize]) -> String {
        let runs = counted(self.places.len(), "run");
        match steps {
            [] => format!(
                "from {} to {} over {runs}",
                self.short(from),
                self.short(to)
            ),
            _ => format!(
                "by {} over {runs}, apart from the steps",
                self.short((to - from).abs())
            ),
        }
    }

    pub fn drifts(&self, steps: &[usize]) -> Vec<SeriesFinding> {
        let scene = self.history.scene;
        self.named(
            Kind::Drift,
            2.0 * least_change(scene),
            self.places,
            |values| {
                let drift = self.drift(values, steps)?;
                let gain = drift.to - drift.from;
                // A machine that slows down makes every time drift, but no share.
                let shares: Vec<_> = values
                    .iter()
                    .zip(&self.totals)
                    .map(|(value, total)| value / total.max(1.0))
                    .collect();
                let of_share = || series::drift(&self.without_steps(&shares, steps), 0.02, true);
                let is_own_doing = !scene.is_timed()
                    || of_share().is_some_and(|share| (share.to - share.from) * gain > 0.0);
                let (more, verb) = if gain > 0.0 {
                    ("more", "rises")
                } else {
                    ("less", "falls")
                };
                is_own_doing.then(|| Growth {
                    gain,
                    predicate: format!("costs {more} from run to run"),
                    evidence: format!(
                        "Its cost {verb} {}. That is {} of the first total",
                        self.described(drift, steps),
                        percent(gain.abs() / self.totals[0].max(1.0))
                    ),
                    advice: None,
                })
            },
        )
    }

    /// `sizes` are those of all runs of the series.
    pub fn superlinear(&self, sizes: &[f64]) -> Vec<SeriesFinding> {
        let mut by_size: Vec<_> = (0..self.places.len()).collect();
        by_size.sort_by(|&a, &b| sizes[self.places[a]].total_cmp(&sizes[self.places[b]]));
        let places: Vec<_> = by_size.iter().map(|&index| self.places[index]).collect();
        let (sizes, largest_total) = (
            Vec::from_iter(places.iter().map(|&place| sizes[place])),
            self.totals[by_size[by_size.len() - 1]],
        );
        self.named(Kind::Superlinear, LEAST_SUPERLINEAR, &places, |values| {
            let (first, last) = (values[0], values[values.len() - 1]);
            // A cost of a sample or two may be far below the true one, so the power is taken from what it may be at most.
            let at_most = |value: f64| value.max(FEWEST_SAMPLES * self.sample_cost()).min(last);
            let start = values
                .iter()
                .rposition(|&value| at_most(value) > value)
                .unwrap_or(0);
            let trusted: Vec<_> = values[start..]
                .iter()
                .map(|&value| at_most(value))
                .collect();
            let power = series::power_of_growth(&trusted, &sizes[start..])
                .filter(|_| last >= LEAST_SUPERLINEAR * largest_total)?;
            let about = if trusted[0] > values[start] {
                "at least"
            } else {
                "about"
            };
            Some(Growth {
                gain: last - first,
                predicate: "grows faster than the input".into(),
                evidence: format!(
                    "{} it grows {about} as n^{:.1}: {}",
                    power
                        .from_size
                        .map_or("Between these sizes".into(), |size| format!(
                            "From the size {size} on"
                        )),
                    power.exponent,
                    self.listed(values)
                ),
                advice: None,
            })
        })
    }

    /// Tries each own function with its library calls. Only if none grows does it try the self cost of every function,
    /// since the growth may lie within a library. `judge` gets the costs at `places`.
    fn named(
        &self,
        kind: Kind,
        least_share: f64,
        places: &[usize],
        judge: impl Fn(&[f64]) -> Option<Growth>,
    ) -> Vec<SeriesFinding> {
        let history = self.history;
        for cost in [CostKind::WithLibraries, CostKind::SelfCost] {
            let judged = |id| {
                let costs = history.costs_of(id, cost);
                Some((
                    id,
                    judge(&Vec::from_iter(
                        places.iter().map(|&place| costs[place] as f64),
                    ))?,
                ))
            };
            let large = history
                .large_functions(cost, least_share)
                .into_iter()
                .take(MOST_FUNCTIONS_TRIED);
            let mut found: Vec<_> = large.filter_map(judged).collect();
            found.sort_by(|a, b| b.1.gain.abs().total_cmp(&a.1.gain.abs()));
            found.truncate(MOST_NAMED);
            if !found.is_empty() {
                let [first, last] =
                    [places[0], places[places.len() - 1]].map(|place| RunSpan::one(place as u32));
                let runs = RunChoice::comparing(first, last);
                let findings = history.with_runs(runs, |scene| {
                    let in_scene = |(id, growth): (FunctionId, Growth)| {
                        Some(item(
                            scene,
                            scene.function(history.scene.key(id))?,
                            cost,
                            kind,
                            growth,
                        ))
                    };
                    let mut items: Vec<_> = found.into_iter().filter_map(in_scene).collect();
                    locate(scene, &mut items);
                    SeriesFinding::of_items(history, scene, kind, runs, &items)
                });
                return findings.unwrap_or_default();
            }
        }
        Vec::new()
    }
}

/// `scene` compares the first run with the last.
fn item(scene: &Scene, id: FunctionId, cost: CostKind, kind: Kind, growth: Growth) -> Item {
    let charges = scene.charges();
    let earlier = |entry| {
        let calls = charges.before.iter().flat_map(|charges| charges.of(id));
        calls
            .filter(|call| call.entry == entry)
            .map(|call| call.cost)
            .sum::<i64>()
    };
    let calls = charges
        .after
        .of(id)
        .iter()
        .filter(|_| cost == CostKind::WithLibraries);
    let entry = calls
        .map(|call| (call.entry, call.cost.saturating_sub(earlier(call.entry))))
        .find(|&(_, gain)| gain as f64 / growth.gain > 0.5);
    let entry = entry.map(|(entry, _)| entry);
    let accuracy = match cost {
        _ if kind == Kind::Drift && scene.is_timed() => Accuracy::Estimate,
        CostKind::WithLibraries => charges.after.accuracy_of(scene.graph, id),
        _ => scene.node(id).self_accuracy,
    };
    let subject = match kind {
        Kind::Leak => Draft::from("What ")
            .then(Draft::function(id))
            .text(" allocates"),
        _ => Draft::function(id),
    };
    let mut item = Item {
        amount: Some(Amount {
            cost: growth.gain as i64,
            accuracy,
        }),
        function: Some(id),
        headline: subject.text(format!(" {}", growth.predicate)),
        advice: growth.advice.map(String::from),
        spending: Some(Spending {
            function: id,
            callee: entry,
        }),
        ..Item::default()
    };
    item.add_evidence(Draft::from(growth.evidence));
    item.add_evidence(entry.map(|entry| {
        Draft::from("Most of that is in ").then(library_function(scene, entry, None))
    }));
    let caller = scene
        .graph
        .dominant_caller(id, 0.8, &|caller| scene.is_own(caller))
        .filter(|_| !scene.is_own(id));
    item.add_evidence(
        caller.map(|caller| Draft::from("It runs under ").then(Draft::function(caller))),
    );
    item
}
