//! The findings about cost that no own function answers for.

use super::item::Item;
use crate::figures::hot_spots::{Outside, Outsider};
use crate::figures::scene::Scene;
use crate::figures::sentence::Draft;

/// A package's costliest function is named if it has this share of the package.
const LEAST_COSTLIEST: f64 = 0.2;

pub(super) fn outside(scene: &Scene, group: &Outside) -> Item {
    let (data, (costliest, cost)) = (scene.data, group.costliest);
    let (Outsider::Package(number) | Outsider::Nameless(number)) = group.outsider;
    let package =
        Some(&data.packages().list()[number as usize]).filter(|package| !package.is_remainder);
    let mut item = Item {
        amount: Some(group.amount),
        ..Item::default()
    };
    if let Outsider::Nameless(_) = group.outsider {
        item.headline = Draft::from("Code without symbols")
            .text(package.map_or_else(String::new, |package| format!(" in {}", package.name)));
        if data.raw_name(costliest) == "_fini" {
            item.add_evidence(
                Draft::from("The profiler lists it under the nearest symbol, ")
                    .then(Draft::function(costliest))
                    .text(", which is no slow function"),
            );
        }
        if !data.profile.capabilities.is_compiled_at_run_time {
            item.add_evidence(Draft::from(
                "It takes a build with symbols to name its functions",
            ));
        }
        return item;
    }
    let name = package.map_or("Library code", |package| &package.name);
    let is_alone = cost as f64 >= 0.95 * group.amount.cost as f64;
    item.headline = match package {
        Some(_) if is_alone => Draft::function(costliest).text(format!(" in {name}")),
        None if is_alone => Draft::function(costliest),
        Some(_) => Draft::from(format!("Code of {name}")),
        None => Draft::from(name),
    };
    if cost as f64 >= LEAST_COSTLIEST * group.amount.cost as f64 {
        item.function = Some(costliest);
        let share = scene.scale.marked_percent(cost, group.amount.accuracy);
        item.add_evidence(
            (!is_alone).then(|| Draft::function(costliest).text(format!(" has {share}"))),
        );
    }
    item.add_evidence(Draft::from(if !scene.graph.has_call_costs() {
        "The file does not say who calls it"
    } else if scene.lens.is_narrowed() {
        "No own function that is shown is above it"
    } else if scene.has_cut_stacks() {
        "No own function is on its stacks, which may be cut"
    } else {
        "No own function is above it"
    }));
    item
}
