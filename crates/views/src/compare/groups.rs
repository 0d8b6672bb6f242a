//! How the packages, objects, files or classes differ between the sides. With repeated runs, each has its own medians,
//! since those of its functions do not add up.

use super::comparison::{Changed, Judged};
use super::repeats;
use crate::figures::change::{Change, Figure};
use crate::figures::groups::Groups;
use crate::figures::scene::Scene;
use profscope_analysis::{GroupCost, group_costs};

/// Every group that has a function which passes the filter. Only such functions count.
pub(crate) fn changed_groups(scene: &Scene, groups: &Groups) -> Vec<Changed<u32>> {
    let sums = groups.costs_of_matches(scene);
    let of_runs = repeats::are_in(scene).then(|| {
        // The functions that fail the filter go into one extra group.
        let group_of = |id| {
            if scene.matches.passes(id) {
                groups.of(id)
            } else {
                groups.count as u32
            }
        };
        let group_of = Vec::from_iter(scene.data.ids().map(group_of));
        let of_run = |run| {
            group_costs(
                &scene.graph_maker().shown(&run),
                &group_of,
                groups.count + 1,
            )
        };
        scene
            .projection
            .operands
            .map(|side, _| Vec::from_iter(repeats::runs(scene, side).into_iter().map(of_run)))
    });
    let judged = |group: usize, figure: fn(&GroupCost) -> Figure| {
        let of_members = |costs: &Vec<GroupCost>| {
            Some(&costs[group])
                .filter(|cost| cost.members > 0)
                .map(figure)
        };
        let change = scene.change_of(sums.map(|_, costs| of_members(costs)).into());
        match of_runs.as_ref().filter(|_| change.difference().is_some()) {
            None => Judged {
                change,
                scatter: None,
                is_noise: scene.is_noise(change),
            },
            Some(sides) => {
                let in_run = |costs| {
                    of_members(costs)
                        .and_then(|figure| figure.value)
                        .unwrap_or(0)
                };
                let medians =
                    repeats::judged(&sides.map(|_, runs| runs.iter().map(in_run).collect()));
                Judged {
                    change: Change {
                        accuracy: change.accuracy,
                        ..medians.change
                    },
                    ..medians
                }
            }
        }
    };
    let changed = |group: usize| Changed {
        id: group as u32,
        self_cost: judged(group, |cost| {
            Figure::new(cost.self_cost, cost.self_accuracy)
        }),
        inclusive: judged(group, |cost| Figure::new(cost.inclusive, cost.accuracy)),
        calls: judged(group, |cost| Figure::new(cost.calls, cost.calls_accuracy)).change,
    };
    (0..groups.count)
        .filter(|&group| sums.iter().any(|(_, costs)| costs[group].members > 0))
        .map(changed)
        .collect()
}
