//! A comparison of repeated runs, or of two commands, in the page. The verdict, the causes and the table of functions have the figures of
//! `diff`. All else shows the median run of each side, since medians make up no call graph.

use super::comparison::Comparison;
use super::{compare, repeats, trial, words};
use crate::base::memo::MemoKey;
use crate::base::numbers::Scale;
use crate::figures::medians::{FunctionMedians, Medians};
use crate::figures::scene::{Scene, Subject};
use crate::selection::operands::Side;
use crate::texts::overview::notices_about_sums;
use profscope_protocol::{Findings, Head, Lens, Overview, Repeats};

pub(crate) struct Repeated {
    comparison: Comparison,
    medians: Medians,
}

#[derive(PartialEq)]
struct RepeatedKey;

impl MemoKey for RepeatedKey {
    type Value = Repeated;
}

/// Gives `work` the scene of all runs, unfolded. `None` unless repeated runs or commands are compared by their costs, and each has
/// what the lens chooses.
pub(crate) fn with_all_runs<T>(
    scene: &Scene,
    work: impl FnOnce(&Scene, &Repeated) -> T,
) -> Option<T> {
    if !repeats::are_in(scene) && trial::trials(scene).is_none() || scene.lens.shares {
        return None;
    }
    let lens = Lens {
        repeats: Repeats::AddedUp,
        ..scene.lens.clone().unfolded()
    };
    let subject = Subject {
        data: scene.data,
        memos: scene.session_memos,
    };
    subject.with_scene(&lens, scene.matches, scene.series, |scene| {
        repeats::lacking(scene).is_none().then(|| {
            work(
                scene,
                &scene
                    .projection
                    .memos
                    .get(RepeatedKey, || Repeated::new(scene)),
            )
        })
    })
}

impl Repeated {
    fn new(scene: &Scene) -> Self {
        let comparison = compare(scene);
        let medians = comparison.functions.iter().map(|changed| {
            let medians = FunctionMedians {
                self_cost: changed.self_cost.change,
                inclusive: changed.inclusive.change,
                calls: changed.calls,
                spread: changed
                    .self_cost
                    .scatter
                    .as_ref()
                    .map(|scatter| scatter.margins.of_chance),
            };
            (changed.id, medians)
        });
        Self {
            medians: medians.collect(),
            comparison,
        }
    }

    /// The scene of all runs, with each function's medians for its figures.
    pub fn with_medians<T>(&self, scene: &Scene, work: impl FnOnce(&Scene) -> T) -> T {
        if self.comparison.run_counts.is_none() {
            return work(scene);
        }
        let scale = Scale {
            total: self.comparison.total.change.after.unwrap_or(0),
            ..scene.scale
        };
        work(&Scene {
            medians: Some(&self.medians),
            scale,
            ..*scene
        })
    }

    pub fn findings(&self, scene: &Scene) -> Findings {
        let grounds = words::grounds(scene, &self.comparison);
        Findings {
            head: grounds.map(|rest| Head {
                lead: String::new(),
                rest,
            }),
            list: words::causes(scene, &self.comparison),
            packages: Vec::new(),
        }
    }

    /// `of_median_runs` is the scene that the pictures show, and `overview` is its own.
    pub fn overview(&self, scene: &Scene, of_median_runs: &Scene, overview: Overview) -> Overview {
        let [before, after] = [Side::Before, Side::After].map(|side| {
            let operand = of_median_runs.projection.operands.get(side);
            let profile = operand.profile(scene.data);
            let run = operand
                .runs(scene.data)
                .first()
                .map(|run| &profile.runs[run.index()].name);
            run.filter(|_| profile.has_repeated_runs())
                .map(|name| profscope_model::names::base_name(name))
        });
        let runs = Vec::from_iter(before.into_iter().chain(after)).join(" and ");
        let is_folded = of_median_runs.lens.own_code.is_folded;
        let what = if is_folded {
            "The panes"
        } else {
            "Pictures, calls and groups"
        };
        let notices = match self.comparison.run_counts {
            Some(_) => [
                vec![format!("{what} are of the median runs, {runs}.")],
                notices_about_sums(scene),
            ]
            .concat(),
            None => overview.notices.clone(),
        };
        let blamed = self
            .comparison
            .explained()
            .and_then(|explained| explained.blamed().first().copied());
        Overview {
            verdict: Some(words::verdict(scene, &self.comparison)),
            hottest: blamed.map(|id| scene.key(id)).or(overview.hottest),
            notices,
            ..overview
        }
    }
}
