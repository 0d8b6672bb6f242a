//! Where the conclusions about a series stand among the findings of the page.

use super::conclusions::conclusions;
use super::history::with_history;
use crate::figures::scene::Scene;
use profscope_protocol::{Findings, Head, Key};

/// Puts what is found in the series before `findings`, which are those of the runs that are shown. It all comes first
/// where no runs are chosen. For the runs around a step, only a sentence says that this is the step.
pub(crate) fn with_findings_of_series(scene: &Scene, mut findings: Findings) -> Findings {
    let is_whole = scene.before.is_none() && scene.lens.slice == Default::default();
    with_history(scene, |history| {
        let found = conclusions(history);
        let rest = findings.head.as_ref().map(Head::text).unwrap_or_default();
        match scene
            .lens
            .series
            .runs
            .filter(|runs| runs.fits(history.order.len()))
        {
            None if is_whole => {
                let shown = match history.scene.data.profile.default_parts().first() {
                    Some(&part) if history.scene.data.profile.is_of_one_process() => {
                        let run = history.scene.data.profile.parts[part].run;
                        let place = history
                            .order
                            .iter()
                            .position(|&each| each == run)
                            .unwrap_or(0);
                        format!("The panes show the latest, {}.", history.names.names[place])
                    }
                    _ if !history.scene.data.profile.has_repeated_runs() => {
                        "The panes add up the latest of each process.".into()
                    }
                    _ => "The panes show the sum of all runs.".into(),
                };
                let sentences = found.sentences.iter().cloned().chain([shown]);
                findings.head = Some(Head {
                    lead: found.lead.clone(),
                    rest: sentences.collect::<Vec<_>>().join(" "),
                });
                findings.list.splice(
                    0..0,
                    found.findings.iter().map(|found| found.finding.clone()),
                );
            }
            Some(runs) if !scene.lens.swapped && found.steps.contains(&runs) => {
                let name = &history.names.names[runs.shown.first as usize];
                findings.head = Some(Head {
                    lead: format!("The series steps at {name}."),
                    rest,
                });
            }
            _ => {}
        }
    });
    findings
}

/// The function of the series' first finding, if the findings of the series are shown.
pub(crate) fn first_blamed(scene: &Scene) -> Option<Key> {
    let is_whole = scene.before.is_none()
        && scene.lens.series.runs.is_none()
        && scene.lens.slice == Default::default();
    let key = is_whole.then(|| {
        with_history(scene, |history| {
            conclusions(history).findings.first()?.finding.function
        })
    })???;
    scene
        .function(key)
        .filter(|&id| scene.is_present(id))
        .map(|_| key)
}
