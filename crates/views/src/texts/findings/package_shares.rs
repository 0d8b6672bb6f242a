//! The bar that divides self cost by package.

use crate::figures::scene::Scene;
use profscope_analysis::Accuracy;
use profscope_protocol::{Hue, PackageShare};

const LEAST_PACKAGE: f64 = 0.01;
const MOST_PACKAGES: usize = 7;

/// Self cost by package. The small packages are summed into one last entry.
pub(super) fn package_shares(scene: &Scene) -> Vec<PackageShare> {
    let packages = scene.data.packages();
    let mut costs = vec![(0i64, Accuracy::Exact); packages.list().len()];
    for id in scene.functions() {
        let (node, (cost, accuracy)) = (scene.node(id), &mut costs[packages.of(id) as usize]);
        (*cost, *accuracy) = (
            cost.saturating_add(node.self_cost.unwrap_or(0)),
            node.self_accuracy.max(*accuracy),
        );
    }
    let mut ranked: Vec<_> = (0..)
        .zip(costs)
        .filter(|(_, (cost, _))| *cost > 0)
        .collect();
    ranked.sort_by_key(|(_, (cost, _))| std::cmp::Reverse(*cost));
    let whole: f64 = ranked.iter().map(|(_, (cost, _))| *cost as f64).sum();
    if scene.before.is_some() || ranked.len() < 2 || scene.graph.total <= 0 {
        return Vec::new();
    }
    let share =
        |group: Option<u32>, name: String, (cost, accuracy): (i64, Accuracy)| PackageShare {
            group: group.map(|number| scene.data.package_key(number)),
            name,
            percent: scene.scale.marked_percent(cost, accuracy),
            width: (cost as f64 / whole) as f32,
            hue: group
                .and_then(|group| packages.hue(group))
                .unwrap_or(Hue::Other),
        };
    let large = ranked
        .iter()
        .take(MOST_PACKAGES)
        .take_while(|(_, (cost, _))| *cost as f64 >= LEAST_PACKAGE * whole)
        .count();
    let (large, small) = ranked.split_at(if large + 1 == ranked.len() {
        ranked.len()
    } else {
        large
    });
    let rest = small
        .iter()
        .map(|(_, cost)| *cost)
        .reduce(|a, b| (a.0.saturating_add(b.0), a.1.max(b.1)));
    let large = large
        .iter()
        .map(|&(group, cost)| share(Some(group), packages.name(group).into(), cost));
    large
        .chain(rest.map(|cost| {
            share(
                None,
                format!("{} others", crate::base::numbers::count(small.len())),
                cost,
            )
        }))
        .collect()
}
