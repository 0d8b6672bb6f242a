//! Where a series steps to another level, and why. The figures only suggest places. A step counts if the comparison of
//! the runs around it, as `diff` would make it, bears it out.

use super::costs::CostKind;
use super::finding::{Kind, SeriesFinding};
use super::history::History;
use crate::base::numbers::percent;
use crate::compare::compare;
use crate::compare::comparison::Comparison;
use crate::figures::change::Change;
use crate::figures::explanation::is_partial;
use crate::figures::scene::Scene;
use crate::figures::sentence::Draft;
use crate::selection::transforms::Amount;
use crate::texts::findings::{Item, causes};
use crate::texts::verdict::{change_of_total, opening};
use profscope_analysis::series::{self, median};
use profscope_analysis::{NetChange, Reason, Verdict};
use profscope_model::profile::Unit;
use profscope_protocol::{RunChoice, RunSpan};

const MOST_PLACES_COMPARED: usize = 8;
const MOST_UNCLEAR: usize = 2;
const MOST_FUNCTIONS_TRIED: usize = 50;
const MOST_CAUSES_OF_STEP: usize = 2;
const LEAST_REST: f64 = 0.02;
const MOST_OF_CHANGE: f64 = 0.7;
/// Times are compared by the medians of up to this many runs on each side. Counts need only the two neighbours.
const MOST_RUNS_A_SIDE: usize = 5;

pub(super) struct Step {
    /// The place of the first run at the new level.
    pub place: usize,
    pub runs: RunChoice,
    /// It is slower or faster, or else unclear: the total moved, and nothing shows that the program did it.
    pub verdict: Verdict,
    /// Such as "Slower from b.out on: the total grew by 21.0%, 170 M → 206 M."
    pub sentence: String,
    /// Such as "Step at b: +21.0%".
    pub mark: String,
    pub findings: Vec<SeriesFinding>,
    size: f64,
}

/// The least change of a series that matters, as a share of its total.
pub(super) fn least_change(scene: &Scene) -> f64 {
    match scene.scale.unit {
        _ if scene.is_timed() => 0.05,
        Unit::Bytes => 0.05,
        _ => 0.01,
    }
}

/// The largest first.
pub(super) fn steps(history: &History, sound: &[usize]) -> Vec<Step> {
    let places = suggested_places(history, sound);
    let mut steps = Vec::<Step>::new();
    for &at in &places {
        // On a machine that is this unsteady, the smaller steps that follow prove nothing.
        if steps
            .iter()
            .filter(|step| step.verdict == Verdict::Unclear)
            .count()
            < MOST_UNCLEAR
        {
            steps.extend(step(history, sound, at, &places));
        }
    }
    steps.sort_by(|a, b| {
        (a.verdict == Verdict::Unclear)
            .cmp(&(b.verdict == Verdict::Unclear))
            .then(b.size.total_cmp(&a.size))
    });
    steps
}

/// Indices into `sound`. One function's step may be clear where the total is too noisy to show it.
fn suggested_places(history: &History, sound: &[usize]) -> Vec<usize> {
    let of_sound = |costs: Vec<i64>| Vec::from_iter(sound.iter().map(|&place| costs[place] as f64));
    let (totals, share, is_timed) = (
        of_sound(history.totals()),
        least_change(history.scene),
        history.scene.is_timed(),
    );
    let least = share * median(&totals).abs();
    let with_idle = of_sound(
        history
            .runs()
            .map(|run| run.total.saturating_add(run.idle))
            .collect(),
    );
    let of_functions = [CostKind::WithLibraries, CostKind::SelfCost]
        .into_iter()
        .flat_map(|cost| {
            let large = history
                .large_functions(cost, share)
                .into_iter()
                .take(MOST_FUNCTIONS_TRIED);
            large.map(move |id| of_sound(history.costs_of(id, cost)))
        });
    let largest_first = |figures: &mut dyn Iterator<Item = Vec<f64>>| {
        let mut steps: Vec<_> = figures
            .flat_map(|values| series::steps(&values, least, is_timed))
            .collect();
        steps.sort_by(|a, b| b.amount.abs().total_cmp(&a.amount.abs()));
        steps
    };
    let mut places = Vec::<usize>::new();
    for step in [
        largest_first(&mut [totals, with_idle].into_iter()),
        largest_first(&mut { of_functions }),
    ]
    .concat()
    {
        // Noise may move a step of time by one run.
        if places
            .iter()
            .all(|&known| known.abs_diff(step.place) > usize::from(is_timed))
        {
            places.push(step.place);
        }
    }
    places.truncate(MOST_PLACES_COMPARED);
    places
}

/// The runs on either side of `sound[at]`, up to the next step and without a run that is not sound.
fn runs_around(history: &History, sound: &[usize], at: usize, others: &[usize]) -> RunChoice {
    let most = if history.scene.is_timed() {
        MOST_RUNS_A_SIDE
    } else {
        1
    };
    let joins_previous =
        |&index: &usize| !others.contains(&index) && sound[index] == sound[index - 1] + 1;
    let earlier = (1..at)
        .rev()
        .take(most - 1)
        .take_while(joins_previous)
        .count();
    let later = (at + 1..sound.len())
        .take(most - 1)
        .take_while(joins_previous)
        .count();
    let span =
        |first: usize, last: usize| RunSpan::between(sound[first] as u32, sound[last] as u32);
    RunChoice::comparing(span(at - 1 - earlier, at - 1), span(at, at + later))
}

/// The runs of a series are not made in turns, so the machine may well be slower for some in a row. A time counts as the
/// program's doing only if calls changed, or if all else changed far less than the causes did.
pub(super) fn may_be_the_machine(scene: &Scene, comparison: &Comparison) -> bool {
    let Some(explained) = comparison.explained().filter(|_| scene.is_timed()) else {
        return scene.is_timed();
    };
    let (mut totals, all) = (explained.totals, &explained.explanation.causes);
    // Under a focus, all that lies outside it tells the machine's speed.
    if let Change {
        before: Some(before),
        after: Some(after),
        ..
    } = comparison.total.change
        && is_partial(scene)
    {
        (totals.before, totals.after) = (before, after);
    }
    let sign = explained.totals.growth().signum();
    let causes = || all.iter().filter(|cause| cause.amount.signum() == sign);
    let sum =
        |figure: fn(&NetChange) -> i64| causes().map(|cause| figure(cause) as f64).sum::<f64>();
    let (mut amount, mut base) = (sum(|cause| cause.amount), sum(|cause| cause.costs.before));
    if causes().any(|cause| matches!(cause.reason, Reason::Calls { .. })) {
        return false;
    }
    // A cause such as `main` leaves no rest to tell the machine's speed by. The functions that changed most then stand for it.
    if base >= (1.0 - LEAST_REST) * totals.before as f64 {
        let sign = sign as f64;
        let mut changes: Vec<_> = comparison
            .functions
            .iter()
            .map(|function| function.self_cost.change)
            .collect();
        changes.sort_by(|a, b| (sign * b.amount()).total_cmp(&(sign * a.amount())));
        (amount, base) = (0.0, 0.0);
        for change in changes {
            if amount / totals.growth() as f64 >= MOST_OF_CHANGE {
                break;
            }
            (amount, base) = (
                amount + change.amount(),
                base + change.before.unwrap_or(0) as f64,
            );
        }
    }
    let factor =
        |base: f64, growth: f64| ((base + growth).max(1.0) / base.max(1.0)).ln() * amount.signum();
    let rest = totals.before as f64 - base;
    causes().next().is_none()
        || rest <= 0.0
        || factor(rest, totals.growth() as f64 - amount) > factor(base, amount) / 3.0
}

fn step(history: &History, sound: &[usize], at: usize, others: &[usize]) -> Option<Step> {
    let (place, runs) = (sound[at], runs_around(history, sound, at, others));
    let (name, label) = (&history.names.names[place], &history.names.labels[place]);
    history.with_runs(runs, |scene| {
        let comparison = compare(scene);
        let total = match comparison.explained().filter(|_| is_partial(scene)) {
            Some(part) => Change { before: Some(part.totals.before), after: Some(part.totals.after), ..comparison.total.change },
            None => comparison.total.change,
        };
        let verdict = match comparison.verdict {
            Verdict::Slower | Verdict::Faster if may_be_the_machine(scene, &comparison) => Verdict::Unclear,
            verdict => verdict,
        };
        let ratio = total.ratio().unwrap_or(f64::INFINITY) - 1.0;
        let has_moved = matches!(verdict, Verdict::Slower | Verdict::Faster);
        if verdict == Verdict::Same || !has_moved && (comparison.total.is_noise || ratio.abs() < least_change(scene)) {
            return None;
        }
        let median = if comparison.run_counts.is_some() { "median " } else { "" };
        let change = format!("the {median}{}", change_of_total(scene, total));
        let mut items = comparison.explained().map(|explained| causes::causes(scene, explained)).unwrap_or_default();
        items.truncate(MOST_CAUSES_OF_STEP);
        if items.is_empty() {
            items.push(Item {
                amount: total.difference().map(|cost| Amount { cost, ..Amount::default() }),
                headline: change.clone().into(),
                evidence: "No one function accounts for that.".into(),
                ..Item::default()
            });
        }
        for item in &mut items {
            item.headline = Draft::from(format!("From {name} on, ")).then(std::mem::take(&mut item.headline).continuing());
        }
        items.retain(|_| has_moved);
        let sentence = match has_moved {
            true => format!("{} from {name} on: {change}.", opening(scene, verdict).trim_end_matches(['.', ' '])),
            false if scene.is_timed() => format!("From {name} on, {change}, but no function shows why. The machine's speed may have changed."),
            false => format!("From {name} on, {change}, but no function shows why."),
        };
        let by = if ratio.is_finite() { format!(": {}{}", if ratio > 0.0 { "+" } else { "−" }, percent(ratio.abs())) } else { String::new() };
        Some(Step {
            place,
            runs,
            verdict,
            sentence,
            mark: format!("Step at {label}{by}"),
            findings: SeriesFinding::of_items(history, scene, Kind::Step, runs, &items),
            size: total.amount().abs(),
        })
    })?
}
