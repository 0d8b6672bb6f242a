//! Lays out a chart of any kind.

use super::layout::{Layout, Resolution};
use super::{flame, time_order};
use crate::figures::forest::direction;
use crate::figures::scene::Scene;
use profscope_analysis::Recursion;
use profscope_protocol::{ChartKind, ChartView};

pub(super) fn recursion(view: &ChartView) -> Recursion {
    if view.collapses_recursion {
        Recursion::Collapsed
    } else {
        Recursion::Kept
    }
}

pub(super) fn lay_out(scene: &Scene, view: &ChartView, width: f32) -> Layout {
    let (resolution, recursion) = (Resolution::new(view, width), recursion(view));
    match &view.kind {
        ChartKind::Flame { bottom_up, zoom } => flame::flame(
            scene,
            direction(*bottom_up),
            recursion,
            &scene.path(zoom),
            resolution,
        ),
        ChartKind::Sandwich(function) => {
            let function = function.map_or_else(|| scene.hottest(), |id| scene.function(id));
            flame::sandwich(scene, function, recursion, resolution)
        }
        ChartKind::TimeOrder { part } => {
            time_order::time_order(scene, *part, recursion, resolution)
        }
    }
}
