//! Whether a comparison passes the limits that the user has set.

use super::comparison::{Changed, Comparison};
use crate::base::numbers::{clipped, count};
use crate::figures::change::Change;
use crate::figures::scene::Scene;
use crate::texts::verdict::is_timed;
use profscope_model::profile::FunctionId;

const MOST_NAMED: usize = 10;
const LONGEST_NAME_CHARS: usize = 100;

/// Each is in percent.
#[derive(Default)]
pub struct Limits {
    /// For the growth of the total.
    pub total: Option<f64>,
    /// For the growth of any function's self cost, as a share of the earlier total. A function that costs next to
    /// nothing may double and still pass, and a new one can fail.
    pub any_function: Option<f64>,
    /// For the growth of one function's inclusive cost, as a share of what that was.
    pub named: Vec<(FunctionId, f64)>,
}

impl Limits {
    pub fn is_empty(&self) -> bool {
        self.total.is_none() && self.any_function.is_none() && self.named.is_empty()
    }

    /// A sentence for each limit that is passed.
    pub(super) fn breaches(&self, scene: &Scene, comparison: &Comparison) -> Vec<String> {
        let total = self.total.and_then(|limit| of_total(comparison, limit));
        let any_function = self
            .any_function
            .map(|limit| of_any_function(scene, comparison, limit));
        let named = self.named.iter().filter_map(|&(id, limit)| {
            of_named(
                scene,
                comparison
                    .functions
                    .iter()
                    .find(|function| function.id == id)?,
                limit,
            )
        });
        let mut breaches = Vec::from_iter(total);
        breaches.extend(any_function.into_iter().flatten().chain(named));
        if let Some(last) = breaches.last_mut()
            && comparison.run_counts.is_none()
            && is_timed(scene)
        {
            *last += " With one timed run a side, that may be noise.";
        }
        breaches
    }
}

fn exceeds(change: Change, percent: f64, of: Option<i64>) -> bool {
    change.amount() * 100.0 > percent * (of.unwrap_or(0) as f64).abs()
}

/// With one run a side the limit holds as it is given, whatever the noise of sampling.
fn of_total(comparison: &Comparison, limit: f64) -> Option<String> {
    let total = comparison.largest_total;
    let is_within_spread = comparison.run_counts.is_some() && comparison.total.is_noise;
    // A limit below 0 demands a fall, and one within the spread is none.
    let proven = if is_within_spread {
        Change {
            after: total.before,
            ..total
        }
    } else {
        total
    };
    exceeds(proven, limit, total.before).then(|| format!("The total grew by more than {limit}%."))
}

fn of_any_function(scene: &Scene, comparison: &Comparison, limit: f64) -> Vec<String> {
    let mut grown = comparison.listed(scene);
    grown.retain(|function| {
        !function.self_cost.is_noise
            && exceeds(
                function.self_cost.change,
                limit,
                comparison.total.change.before,
            )
    });
    let sentence = |function: &&Changed| {
        let (name, costs) = (
            name(scene, function),
            function.self_cost.change.both(&scene.scale),
        );
        format!("The self cost of {name} grew by more than {limit}% of the total, {costs}.")
    };
    let mut sentences: Vec<_> = grown.iter().take(MOST_NAMED).map(sentence).collect();
    if grown.len() > MOST_NAMED {
        sentences.push(format!(
            "So did that of {} more.",
            count(grown.len() - MOST_NAMED)
        ));
    }
    sentences
}

fn of_named(scene: &Scene, function: &Changed, limit: f64) -> Option<String> {
    let name = name(scene, function);
    // A flat profile has self costs only.
    let mut costs = [&function.inclusive, &function.self_cost].into_iter();
    let Some(cost) = costs.find(|cost| cost.change.difference().is_some()) else {
        return Some(format!(
            "The cost of {name} is unknown, so it cannot be shown to be within its limit."
        ));
    };
    let is_breach = !cost.is_noise && exceeds(cost.change, limit, cost.change.before);
    is_breach.then(|| {
        format!(
            "The cost of {name} grew by more than {limit}%, {}.",
            cost.change.both(&scene.scale)
        )
    })
}

fn name(scene: &Scene, function: &Changed) -> String {
    clipped(&scene.name(function.id), LONGEST_NAME_CHARS)
}
