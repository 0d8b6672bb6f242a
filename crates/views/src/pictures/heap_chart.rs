//! A heap's size over time. Snapshots that hold stacks can be chosen.

use super::shapes::{Area, path, text, without_picture};
use crate::base::numbers::Scale;
use crate::figures::scene::Scene;
use profscope_protocol::{Item, Picture, Target};

const SIDE: f32 = 12.0;
const TOP: f32 = 20.0;
const BOTTOM: f32 = 18.0;
const MOST_MARKERS: usize = 1000;

pub(super) fn draw(scene: &Scene, width: f32, height: f32) -> Picture {
    // The parts that can be chosen are the profile's, even when a swap has made it the `before` operand.
    let (profile, operand) = (&scene.data.profile, scene.projection.operands.of_profile());
    let Some(clock) = profile
        .clock
        .as_ref()
        .filter(|_| profile.capabilities.snapshots)
    else {
        return without_picture(
            "This profile has no snapshots over time. Record one with `valgrind --tool=massif`.",
        );
    };
    let (clock_scale, scale) = (Scale::new(clock, 0), Scale::new(&operand.measure.event, 0));
    let values: Vec<_> = profile
        .parts
        .iter()
        .map(|part| (part.time.unwrap_or(0), operand.measure.total(part)))
        .collect();
    let (end, peak) = values.iter().fold((1, 1), |(end, peak), &(time, size)| {
        (time.max(end), size.max(peak))
    });
    let floor = height - BOTTOM;
    let point = |(time, size): (i64, i64)| {
        (
            SIDE + (width - 2.0 * SIDE) * (time.max(0) as f32 / end as f32),
            floor - (floor - TOP) * (size.max(0) as f32 / peak as f32),
        )
    };
    let curve: String = values
        .iter()
        .map(|&value| point(value))
        .map(|(x, y)| format!("L{x:.1} {y:.1}"))
        .collect();
    let unit = if clock.long_name.is_empty() {
        &clock.name
    } else {
        &clock.long_name
    };
    let chart = vec![
        path("area", format!("M{SIDE} {floor}{curve}V{floor}Z"), 1.5),
        text(
            "axis",
            SIDE,
            12.0,
            format!("Peak {}", scale.short(peak as f64)),
        ),
        text("axis", SIDE, height - 4.0, "0".into()),
        text(
            "axis end",
            width - SIDE,
            height - 4.0,
            format!("{unit}: {}", clock_scale.short(end as f64)),
        ),
    ];
    let mut items = vec![Item {
        class: "chart".into(),
        shapes: chart,
        ..Item::default()
    }];
    let with_stacks = profile
        .parts
        .iter()
        .enumerate()
        .filter(|(_, part)| !part.stacks.is_empty());
    for (index, part) in with_stacks.take(MOST_MARKERS) {
        let (x, y) = point(values[index]);
        let shapes = vec![
            path("stem", format!("M{x:.1} {y:.1}V{floor}"), 1.0),
            Area {
                x: x - 4.0,
                y: y - 4.0,
                width: 8.0,
                height: 8.0,
            }
            .shape("dot", 4.0),
        ];
        items.push(Item {
            class: format!(
                "snapshot{}",
                if operand.parts.contains(&index) {
                    " selected"
                } else {
                    ""
                }
            ),
            tooltip: format!(
                "{}\n{}\n{unit}: {}",
                part.label,
                scale.exact(values[index].1),
                clock_scale.exact(values[index].0)
            ),
            function: None,
            target: Some(Target::Snapshot {
                part: index as u32,
                centre: (x, y),
            }),
            shapes,
        });
    }
    let of_run = scene
        .data
        .baseline
        .as_ref()
        .map(|_| format!(" in {}", scene.operand_name(scene.own_side())));
    let of_run = of_run.unwrap_or_default();
    let advice = if items.len() > 1 {
        " · choose a dot to see its stacks"
    } else {
        ""
    };
    Picture {
        width,
        height,
        items,
        caption: format!("Heap over time{of_run}{advice}"),
        ..Picture::default()
    }
}
