//! The outline of an edge.

use crate::pictures::layout::Point;
use std::fmt::Write;

const BEND_RADIUS: f32 = 26.0;

/// A line with rounded bends that stops short of its end, and the head that completes it.
pub(super) fn arrow(points: &[Point], stroke_width: f32) -> (String, String) {
    let distance = |a: Point, b: Point| (b.0 - a.0).hypot(b.1 - a.1).max(0.001);
    let towards = |from: Point, to: Point, length: f32| {
        let share = length / distance(from, to);
        (
            from.0 + (to.0 - from.0) * share,
            from.1 + (to.1 - from.1) * share,
        )
    };
    let spelled = |point: Point| format!("{:.1} {:.1}", point.0, point.1);
    let [start, .., tip] = *points else {
        return Default::default();
    };
    let length = 6.0 + stroke_width;
    let mut points: Vec<_> = points.to_vec();
    points.pop();
    while points.len() > 1
        && points
            .last()
            .is_some_and(|&last| distance(last, tip) < length)
    {
        points.pop();
    }
    let base = towards(tip, points[points.len() - 1], length);
    points.push(base);
    let mut line = format!("M{}", spelled(start));
    for bend in points.windows(3) {
        let rounded = |other: Point| {
            spelled(towards(
                bend[1],
                other,
                BEND_RADIUS.min(distance(bend[1], other) / 2.0),
            ))
        };
        write!(
            line,
            "L{}Q{} {}",
            rounded(bend[0]),
            spelled(bend[1]),
            rounded(bend[2])
        )
        .ok();
    }
    let side = ((base.1 - tip.1) * 0.48, (tip.0 - base.0) * 0.48);
    let head = format!(
        "M{}L{}L{}Z",
        spelled(tip),
        spelled((base.0 + side.0, base.1 + side.1)),
        spelled((base.0 - side.0, base.1 - side.1))
    );
    (format!("{line}L{}", spelled(base)), head)
}
