//! What a function's shape says when it is pointed at.

use crate::base::numbers::clipped;
use crate::figures::change::Change;
use crate::figures::scene::Scene;
use profscope_model::profile::FunctionId;

const LONGEST_TOOLTIP_NAME: usize = 300;

pub(super) fn explained(scene: &Scene, change: Change) -> String {
    match scene.before {
        Some(_) => change.summarised(&scene.scale),
        None => scene.scale.summarised(change.after, change.accuracy),
    }
}

/// A whole name, its place and package, and then the given lines.
pub(super) fn tooltip(scene: &Scene, id: FunctionId, lines: &[String]) -> String {
    let name = clipped(
        &scene.data.full_name(id, scene.lens.joins_names),
        LONGEST_TOOLTIP_NAME,
    );
    let packages = scene.data.packages();
    let package = if packages.are_several() {
        packages.name(packages.of(id))
    } else {
        ""
    };
    let place: Vec<_> = [scene.data.place(id), package]
        .into_iter()
        .filter(|text| !text.is_empty())
        .collect();
    let lines = [name, place.join(" · ")]
        .into_iter()
        .chain(lines.iter().cloned());
    lines
        .filter(|line| !line.is_empty())
        .collect::<Vec<_>>()
        .join("\n")
}
