//! All that is found in a series, and the sentences that sum it up.

use super::finding::SeriesFinding;
use super::growth::Course;
use super::history::History;
use super::outliers::outliers;
use super::steps::steps;
use crate::base::memo::MemoKey;
use crate::base::numbers::{count, counted};
use crate::files::chosen_runs::order_of;
use profscope_analysis::Verdict;
use profscope_analysis::series::{can_drift, median};
use profscope_model::profile::{RunOrder, Unit};
use profscope_protocol::{RunChoice, RunMark, SeriesView};
use std::rc::Rc;

const MOST_UNSOUND_NAMED: usize = 3;
const MOST_STEPS_EXPLAINED: usize = 3;

#[derive(Default)]
pub(crate) struct Conclusions {
    /// Such as "20 runs, in the order of their names."
    pub lead: String,
    pub sentences: Vec<String>,
    /// The most important first.
    pub findings: Vec<SeriesFinding>,
    pub marks: Vec<RunMark>,
    /// The runs around each step, the largest first.
    pub steps: Vec<RunChoice>,
}

#[derive(PartialEq)]
struct ConclusionsKey {
    view: SeriesView,
    full_names: bool,
}

impl MemoKey for ConclusionsKey {
    type Value = Conclusions;
}

pub(crate) fn conclusions(history: &History) -> Rc<Conclusions> {
    let lens = history.scene.lens;
    let key = ConclusionsKey {
        view: lens.series.clone(),
        full_names: lens.full_names,
    };
    history
        .scene
        .projection
        .memos
        .get(key, || Conclusions::new(history))
}

impl Conclusions {
    fn new(history: &History) -> Self {
        let (scene, sound) = (history.scene, history.sound_places());
        let (profile, sizes) = (&scene.data.profile, &scene.lens.series.sizes);
        let mut found = Self {
            lead: lead(history),
            ..Self::default()
        };
        let has_sizes =
            sizes.len() == history.order.len() && sizes.iter().any(|size| *size != sizes[0]);
        let order = order_of(profile, &scene.lens.series).unwrap_or(RunOrder::Given);
        if sound.len() < if has_sizes { 2 } else { 3 } {
            found
                .sentences
                .push("That is too few to show a trend.".into());
        } else if scene.scale.unit == Unit::Percent {
            found
                .sentences
                .push("These figures are only shares, which show no trend.".into());
        } else if has_sizes {
            found.look_at_sizes(history, &sound, sizes);
        } else if profile.is_arbitrary(order) {
            found.sentences.push("The names are hashes, so this is not the order in which the runs were made, and it shows no trend. Order the runs by date, or put a number before each name.".into());
        } else if !profile.has_repeated_runs() && scene.event().counts_since_start {
            found.sentences.push(
                "This event counts from the start of the process, so it can only grow.".into(),
            );
        } else if !profile.has_repeated_runs() {
            found.look_for_leaks(history, &sound);
        } else {
            found.look_for_changes(history, &sound);
        }
        if order == RunOrder::Modified && profile.do_numbers_contradict(order) {
            found.sentences.push(
                "The numbers in their names give another order, so check that this one is right."
                    .into(),
            );
        }
        found.sentences.extend(left_out(history, &sound));
        let largest = found
            .findings
            .iter()
            .map(SeriesFinding::size)
            .max()
            .unwrap_or(0)
            .max(1);
        for found in &mut found.findings {
            found.finding.bar = found.size() as f32 / largest as f32;
        }
        found
    }

    fn look_at_sizes(&mut self, history: &History, sound: &[usize], sizes: &[f64]) {
        self.add_growth(
            "Faster than the input",
            Course::new(history, sound).superlinear(sizes),
        );
        let (totals, mut by_size) = (history.totals(), sound.to_vec());
        by_size.sort_by(|&a, &b| sizes[a].total_cmp(&sizes[b]));
        let falls = by_size.windows(2).any(|pair| {
            sizes[pair[0]] < sizes[pair[1]]
                && (totals[pair[1]] as f64) < 0.8 * totals[pair[0]] as f64
        });
        if falls {
            self.sentences.push("A larger input costs clearly less than a smaller one, so check that the sizes are in the order of the runs.".into());
        }
        self.sum_up(
            history,
            sound,
            "Between these sizes, nothing large grows clearly faster than the input.",
        );
    }

    /// A server may have been restarted, so this looks at the snapshots of each process by themselves.
    fn look_for_leaks(&mut self, history: &History, sound: &[usize]) {
        let run = |place: usize| &history.scene.data.profile.runs[history.order[place].index()];
        let mut places = sound.to_vec();
        places.sort_by_key(|&place| run(place).process);
        // A young process can pass for the start of an old one, but not if it comes after that one's last snapshot.
        let goes_on = |&a: &usize, &b: &usize| {
            run(a).process == run(b).process
                && (run(a).is_superseded || history.scene.lens.series.is_reversed)
        };
        let mut processes: Vec<_> = places.chunk_by(goes_on).collect();
        processes.sort_by_key(|places| std::cmp::Reverse(places.len()));
        let leaking = processes
            .iter()
            .map(|places| (places, Course::new(history, places).leaks()))
            .find(|(_, leaks)| !leaks.is_empty());
        if processes.len() > 1 {
            let name = |place: usize| &history.names.names[place];
            let outcome = match &leaking {
                Some((places, _)) => format!(
                    "The findings are of the one from {} to {}.",
                    name(places[0]),
                    name(places[places.len() - 1])
                ),
                None if processes[0].len() < 3 => "None has enough of them to show a trend.".into(),
                None => "Nothing keeps growing within any of them.".into(),
            };
            self.sentences.push(format!(
                "They are snapshots of several processes. {outcome}"
            ));
        }
        self.add_growth(
            "Keeps growing",
            leaking.map(|(_, leaks)| leaks).unwrap_or_default(),
        );
        self.sum_up(history, sound, "Nothing keeps growing.");
    }

    fn look_for_changes(&mut self, history: &History, sound: &[usize]) {
        let (scene, course) = (history.scene, Course::new(history, sound));
        if scene.scale.unit == Unit::Bytes {
            self.add_growth("Keeps growing", course.leaks());
        }
        let has_leaks = !self.findings.is_empty();
        let places = self.add_steps(history, sound);
        if !has_leaks {
            self.add_growth("Drift", course.drifts(&places));
        }
        match course.drift_of_total(&places) {
            Some(drift) => {
                let way = if drift.to > drift.from { "up" } else { "down" };
                self.sentences.push(format!(
                    "The total drifts {way} {}.",
                    course.described(drift, &places)
                ));
            }
            None if has_leaks => {}
            None => {
                for outlier in outliers(history, sound, &places) {
                    self.marks.push(RunMark {
                        text: outlier.mark,
                        runs: Some(outlier.runs),
                    });
                    self.findings.push(outlier.finding);
                }
            }
        }
        self.sum_up(
            history,
            sound,
            match can_drift(sound.len(), scene.is_timed()) {
                true => "No step or drift stands out.",
                false => "No step stands out, and these runs are too few to show a drift.",
            },
        );
    }

    /// Gives the places of all steps.
    fn add_steps(&mut self, history: &History, sound: &[usize]) -> Vec<usize> {
        let steps = steps(history, sound);
        let places = steps.iter().map(|step| step.place).collect();
        let (unclear, mut clear): (Vec<_>, Vec<_>) = steps
            .into_iter()
            .partition(|step| step.verdict == Verdict::Unclear);
        let smaller = clear.split_off(clear.len().min(MOST_STEPS_EXPLAINED));
        for step in clear {
            self.sentences.push(step.sentence);
            self.marks.push(RunMark {
                text: step.mark,
                runs: Some(step.runs),
            });
            self.steps.push(step.runs);
            self.findings.extend(step.findings);
        }
        if !smaller.is_empty() {
            let names =
                Vec::from_iter(smaller.iter().map(|step| &*history.names.names[step.place]));
            self.sentences
                .push(format!("It also steps at {}.", names.join(", ")));
        }
        // A machine whose speed changes does so again and again, and one such sentence is enough.
        self.sentences
            .extend(unclear.into_iter().next().map(|step| step.sentence));
        places
    }

    fn add_growth(&mut self, mark: &str, findings: Vec<SeriesFinding>) {
        self.marks.extend(findings.first().map(|_| RunMark {
            text: mark.into(),
            runs: None,
        }));
        self.findings.extend(findings);
    }

    /// Says between which figures the totals lie, unless a sentence has told of them, and `otherwise` if nothing was found.
    fn sum_up(&mut self, history: &History, sound: &[usize], otherwise: &str) {
        if !self.sentences.is_empty() {
            return;
        }
        let totals = history.totals();
        let totals: Vec<_> = sound.iter().map(|&place| totals[place] as f64).collect();
        let figures = [
            totals.iter().copied().fold(f64::MAX, f64::min),
            totals.iter().copied().fold(f64::MIN, f64::max),
            median(&totals),
        ];
        let [low, high, middle] = figures.map(|total| history.scene.scale.compact().short(total));
        self.sentences.push(if low == high {
            format!("Each total is {low}.")
        } else {
            format!("The totals lie between {low} and {high}, with a median of {middle}.")
        });
        self.sentences
            .extend(self.findings.is_empty().then(|| otherwise.into()));
    }
}

fn lead(history: &History) -> String {
    let (profile, view) = (&history.scene.data.profile, &history.scene.lens.series);
    let runs = match profile.is_of_one_process() {
        true => format!(
            "{} of one process",
            counted(history.order.len(), "snapshot")
        ),
        false => counted(history.order.len(), "run"),
    };
    let order = match order_of(profile, view).unwrap_or(RunOrder::Given) {
        RunOrder::Given => "as given",
        RunOrder::Recorded => "by the time of recording",
        RunOrder::Modified => "by the dates of their files",
        RunOrder::Name => "by name",
    };
    format!(
        "{runs}, ordered {order}{}.",
        if view.is_reversed { " in reverse" } else { "" }
    )
}

/// A sentence for each kind of run that the findings do not rest on.
fn left_out(history: &History, sound: &[usize]) -> Vec<String> {
    let unsound = (0..history.order.len()).filter(|place| sound.binary_search(place).is_err());
    let mut names: Vec<_> = unsound
        .map(|place| history.names.names[place].clone())
        .collect();
    if names.len() > MOST_UNSOUND_NAMED {
        let more = names.split_off(MOST_UNSOUND_NAMED).len();
        names.push(format!("{} more", count(more)));
    }
    let pooled = history.scene.data.profile.pooled_count();
    let sentences = [
        (!names.is_empty()).then(|| format!("The findings leave out what is incomplete or lacks this event: {}.", names.join(", "))),
        (pooled > 0).then(|| format!("Another {} count only in the sum, since the page has no room to keep them apart. `profscope trend` has no such limit.", counted(pooled, "file"))),
    ];
    sentences.into_iter().flatten().collect()
}
