//! The runs that cost far more than the usual one, such as the slowest requests of a day, and how they differ from it.

use super::finding::{Kind, SeriesFinding};
use super::history::History;
use super::steps::may_be_the_machine;
use crate::compare::compare;
use crate::figures::sentence::Draft;
use crate::texts::findings::causes;
use profscope_analysis::Verdict;
use profscope_analysis::series::{median, standing_out};
use profscope_protocol::{RunChoice, RunSpan};

const MOST_NAMED: usize = 3;
const MOST_COMPARED: usize = 6;

pub(super) struct Outlier {
    pub runs: RunChoice,
    /// Such as "request-17: ×2.9".
    pub mark: String,
    pub finding: SeriesFinding,
}

/// The costliest first. Each run is set against those between the same two `steps`, which are places in the series.
pub(super) fn outliers(history: &History, sound: &[usize], steps: &[usize]) -> Vec<Outlier> {
    let (totals, mut pairs) = (history.totals(), Vec::new());
    for level in sound.chunk_by(|_, later| !steps.contains(later)) {
        let values: Vec<_> = level.iter().map(|&place| totals[place] as f64).collect();
        let middle = median(&values);
        let usual = level
            .iter()
            .min_by_key(|&&place| (totals[place] as f64 - middle).abs() as u64);
        let standing_out = standing_out(&values, history.scene.is_timed()).into_iter();
        pairs.extend(standing_out.filter_map(|index| Some((level[index], *usual?))));
    }
    pairs.sort_by_key(|&(place, _)| std::cmp::Reverse(totals[place]));
    let compared = pairs
        .into_iter()
        .take(MOST_COMPARED)
        .filter_map(|(place, usual)| outlier(history, place, usual));
    compared.take(MOST_NAMED).collect()
}

/// `None` unless a cause explains the difference. Without one, the machine may only have been busy.
fn outlier(history: &History, place: usize, usual: usize) -> Option<Outlier> {
    let runs = RunChoice::comparing(RunSpan::one(usual as u32), RunSpan::one(place as u32));
    let names = &history.names;
    history.with_runs(runs, |scene| {
        let comparison = compare(scene);
        let explained = comparison.explained().filter(|_| {
            comparison.verdict == Verdict::Slower && !may_be_the_machine(scene, &comparison)
        })?;
        let (mut item, total) = (
            causes::causes(scene, explained).into_iter().next()?,
            comparison.total.change,
        );
        let (ratio, short) = (total.ratio()?, |cost: i64| {
            scene.scale.compact().short(cost as f64)
        });
        item.headline =
            Draft::from(format!("In {}, ", names.names[place])).then(item.headline.continuing());
        let sizes = format!(
            "This run costs {}, {ratio:.1} times as much as a usual one: {} costs {}.",
            short(total.after?),
            names.names[usual],
            short(total.before?)
        );
        item.evidence = Draft::from(sizes + if item.evidence.is_empty() { "" } else { " " })
            .then(item.evidence);
        Some(Outlier {
            runs,
            mark: format!("Outlier {}: ×{ratio:.1}", names.labels[place]),
            finding: SeriesFinding::of_items(history, scene, Kind::Outlier, runs, &[item]).pop()?,
        })
    })?
}
