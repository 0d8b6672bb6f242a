//! The runs of a series in their order, with their costs under one lens.

use super::costs::{CostKind, OrderedCosts, Renames, RunCosts};
use super::labels::RunNames;
use crate::base::memo::MemoKey;
use crate::figures::explanation;
use crate::figures::scene::{Scene, Subject};
use crate::files::chosen_runs::{ChosenRuns, RunIds, ordered_runs};
use crate::selection::filter::Matches;

use profscope_model::profile::{FunctionId, RunId};
use profscope_protocol::{Lens, Pattern, Repeats, RunChoice, RunSpan, SeriesView, Slice};
use std::ops::Deref;
use std::rc::Rc;

/// Renames are sought where a function with this share of the run ends and another starts, at so many places at most.
const LEAST_RENAMED: f64 = 0.005;
const MOST_PLACES_OF_RENAMES: usize = 12;

pub(crate) struct History<'a> {
    /// The scene of all runs together, unfolded.
    pub scene: &'a Scene<'a>,
    pub names: RunNames,
    costs: OrderedCosts,
}

impl Deref for History<'_> {
    type Target = OrderedCosts;

    fn deref(&self) -> &OrderedCosts {
        &self.costs
    }
}

#[derive(PartialEq)]
struct CostsKey;

impl MemoKey for CostsKey {
    type Value = Vec<RunCosts>;
}

#[derive(PartialEq)]
struct RenamesKey(Vec<RunId>);

impl MemoKey for RenamesKey {
    type Value = Renames;
}

/// Gives `work` the history of the scene's series. `None` if there is no series.
pub(crate) fn with_history<T>(scene: &Scene, work: impl FnOnce(&History) -> T) -> Option<T> {
    with_history_reporting(scene, &drop, work)
}

/// [`with_history`] for the first time, which takes a while. `on_progress` hears what share of the work is done.
pub(crate) fn with_history_reporting<T>(
    scene: &Scene,
    on_progress: &dyn Fn(f32),
    work: impl FnOnce(&History) -> T,
) -> Option<T> {
    let series = scene.series?;
    let lens = Lens {
        series: SeriesView {
            runs: None,
            ..series.lens.series.clone()
        },
        // This also keeps the projection apart from that of the panes, which may be of a slice.
        repeats: Repeats::AddedUp,
        slice: Slice::default(),
        against: None,
        filter: Pattern::default(),
        shares: false,
        swapped: false,
        ..series.lens.clone().unfolded()
    };
    let matches = Matches::new(series.subject.data, &lens.filter, lens.joins_names);
    Some(series.subject.with_scene(&lens, &matches, None, |scene| {
        work(&History::new(scene, on_progress))
    }))
}

impl<'a> History<'a> {
    fn new(scene: &'a Scene<'a>, on_progress: &dyn Fn(f32)) -> Self {
        let (memos, order) = (
            &scene.projection.memos,
            ordered_runs(&scene.data.profile, &scene.lens.series),
        );
        let mut history = Self {
            scene,
            names: RunNames::new(&scene.data.profile, &order),
            costs: OrderedCosts {
                order,
                costs: memos.get(CostsKey, || RunCosts::of_each_run(scene, on_progress)),
                renames: Rc::default(),
            },
        };
        history.costs.renames =
            memos.get(RenamesKey(history.order.clone()), || history.find_renames());
        history
    }

    /// Gives `work` the scene of some runs, with all their repetitions. Its functions have the keys of the series.
    pub fn with_runs<T>(&self, choice: RunChoice, work: impl FnOnce(&Scene) -> T) -> Option<T> {
        let chosen = ChosenRuns::new(self.scene.data, RunIds::new(&self.order, choice)?).ok()?;
        let (lens, subject) = (
            chosen.data.applicable(self.scene.lens),
            Subject {
                data: &chosen.data,
                memos: &chosen.memos,
            },
        );
        let matches = Matches::new(&chosen.data, &lens.filter, lens.joins_names);
        // Without its focus, the scene would answer another question.
        (lens.focus == self.scene.lens.focus)
            .then(|| subject.with_scene(&lens, &matches, None, work))
    }

    /// The function of the series that is this one of a scene of some runs.
    pub fn function_of(&self, scene: &Scene, id: FunctionId) -> Option<FunctionId> {
        self.scene.function(scene.key(id))
    }

    fn find_renames(&self) -> Renames {
        let mut renames = Renames::new();
        for place in self.places_of_renames() {
            let pair =
                RunChoice::comparing(RunSpan::one(place as u32 - 1), RunSpan::one(place as u32));
            let found = self.with_runs(pair, |scene| {
                let explained = explanation::of_scene(scene);
                let pairs = explained
                    .iter()
                    .flat_map(|explained| &explained.explanation.renames.0);
                Vec::from_iter(pairs.filter_map(|ids| {
                    self.function_of(scene, ids.before)
                        .zip(self.function_of(scene, ids.after))
                }))
            });
            // Two functions that one run has together are not one function.
            let are_apart = |&(old, new): &(FunctionId, FunctionId)| {
                self.runs()
                    .all(|run| run.of(old).is_none() || run.of(new).is_none())
            };
            for (old, new) in found.into_iter().flatten().filter(are_apart) {
                let mut ids = renames.get(&old).cloned().unwrap_or_else(|| vec![old]);
                ids.push(new);
                renames.extend(ids.iter().map(|&id| (id, ids.clone())));
            }
        }
        renames
    }

    /// The places at which a large function has ended for good and another starts, in their order.
    fn places_of_renames(&self) -> Vec<usize> {
        let largest_newcomers = |places: &mut dyn Iterator<Item = usize>| {
            let (mut is_seen, mut shares) = (
                vec![false; self.scene.data.function_count()],
                vec![0.0; self.order.len()],
            );
            for place in places {
                let run = self.run(place);
                let is_new = run
                    .functions
                    .iter()
                    .filter(|function| !std::mem::replace(&mut is_seen[function.id.index()], true));
                shares[place] = is_new
                    .map(|function| function.get(CostKind::Inclusive))
                    .max()
                    .unwrap_or(0) as f64
                    / run.total.max(1) as f64;
            }
            shares
        };
        let all = 0..self.order.len();
        let (starting, ending) = (
            largest_newcomers(&mut all.clone()),
            largest_newcomers(&mut all.clone().rev()),
        );
        let size = |place: usize| starting[place].min(ending[place - 1]);
        let mut places: Vec<_> = all
            .skip(1)
            .filter(|&place| size(place) >= LEAST_RENAMED)
            .collect();
        places.sort_by(|&a, &b| size(b).total_cmp(&size(a)));
        places.truncate(MOST_PLACES_OF_RENAMES);
        places.sort();
        places
    }
}
