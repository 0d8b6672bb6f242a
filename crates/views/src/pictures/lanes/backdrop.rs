//! The rows of markers and the lines of counters.

use crate::base::numbers::{Scale, clipped, count, counted, three_digits};
use crate::pictures::shapes::path;
use crate::selection::cut::in_protocol;
use profscope_model::profile::{Counter, CounterKind, Marker, MarkerRow, Unit};
use profscope_protocol::{LANE_HEIGHT, Lane, LaneContent, LaneMarker, TimeRange};
use std::fmt::Write;

/// In pixels. A narrower marker could not be seen or hit.
const NARROWEST_MARKER: u32 = 2;
const PIXELS_PER_CHARACTER: u32 = 7;
const TOP_OF_LINE: f64 = 3.0;
const BOTTOM_OF_LINE: f64 = LANE_HEIGHT as f64 - 3.0;

/// The time that the lanes show, and how many pixels wide they are.
#[derive(Clone, Copy)]
pub(super) struct Axis {
    pub time: TimeRange,
    pub width: u32,
}

impl Axis {
    fn x(self, time: i64) -> u32 {
        (self.time.fraction_at(time).clamp(0.0, 1.0) * f64::from(self.width)) as u32
    }
}

/// Markers that are drawn as one.
struct Cluster {
    x: u32,
    end: u32,
    longest: Marker,
    count: usize,
}

pub(super) fn marker_lane(row: &MarkerRow, axis: Axis, lane: Lane) -> Lane {
    let time = |nanoseconds: i64| Scale::NANOSECONDS.short(nanoseconds as f64);
    // Markers that cover the same pixels are one. A marker within a longer one stays apart, and is drawn on top of it.
    let (mut clusters, mut covered, mut end) = (Vec::<Cluster>::new(), 0i64, i64::MIN);
    let (mut longest, mut latest_at_start) = (row.markers[0], 0);
    for &marker in &row.markers {
        let length = marker.range.length();
        covered = covered.saturating_add(
            marker
                .range
                .to
                .saturating_sub(marker.range.from.max(end))
                .max(0),
        );
        end = end.max(marker.range.to);
        if length > longest.range.length() {
            longest = marker;
        }
        if marker.range.to <= axis.time.from || marker.range.from >= axis.time.to {
            continue;
        }
        let x = axis
            .x(marker.range.from)
            .min(axis.width.saturating_sub(NARROWEST_MARKER));
        let end = axis.x(marker.range.to).max(x + NARROWEST_MARKER);
        let is_near = clusters
            .last()
            .is_some_and(|last| x < last.x + NARROWEST_MARKER);
        latest_at_start = if is_near {
            latest_at_start
        } else {
            clusters.len()
        };
        // Of those that start together, a wide one and a narrow one can still be told apart.
        let is_alike = |cluster: &&mut Cluster| cluster.end.abs_diff(end) < 2 * NARROWEST_MARKER;
        let is_full = clusters.len() - latest_at_start >= 3;
        match clusters[latest_at_start..]
            .iter_mut()
            .find(|cluster| is_full || is_alike(cluster))
        {
            Some(cluster) => {
                (cluster.end, cluster.count) = (cluster.end.max(end), cluster.count + 1);
                if length > cluster.longest.range.length() {
                    cluster.longest = marker;
                }
            }
            None => clusters.push(Cluster {
                x,
                end,
                longest: marker,
                count: 1,
            }),
        }
    }
    clusters.sort_by_key(|cluster| std::cmp::Reverse(cluster.end - cluster.x));
    let drawn = |Cluster {
                     x,
                     end,
                     longest,
                     count: all,
                 }: Cluster| {
        let name = &row.names[longest.name as usize];
        let others = if all > 1 {
            format!("\nIt is the longest of {} here.", count(all))
        } else {
            String::new()
        };
        let room = ((end - x) / PIXELS_PER_CHARACTER).saturating_sub(1) as usize;
        LaneMarker {
            x,
            width: end - x,
            range: in_protocol(longest.range),
            label: if room >= 4 {
                clipped(name, room)
            } else {
                String::new()
            },
            description: format!("{name}: {}{others}", time(longest.range.length())),
        }
    };
    Lane {
        description: format!(
            "{}\n{}, {} in all. The longest takes {}.",
            lane.description,
            counted(row.markers.len(), "marker"),
            time(covered),
            time(longest.range.length())
        ),
        cost: time(covered),
        content: LaneContent::Markers {
            longest: in_protocol(longest.range),
        },
        markers: clusters.into_iter().map(drawn).collect(),
        ..lane
    }
}

/// A line from 0, or from a lower reading, at the bottom to the highest reading at the top.
pub(super) fn counter_lane(counter: &Counter, axis: Axis, lane: Lane) -> Lane {
    let values = || counter.readings.iter().map(|reading| reading.value);
    let (low, high) = (
        values().fold(0.0, f64::min),
        values().fold(f64::MIN, f64::max),
    );
    let y = |value: f64| {
        (BOTTOM_OF_LINE
            - (value - low) / (high - low).max(f64::MIN_POSITIVE) * (BOTTOM_OF_LINE - TOP_OF_LINE))
            .round()
    };
    // The readings just outside the axis are drawn at its ends, so that the line crosses all of it.
    let first = counter
        .readings
        .partition_point(|reading| reading.time < axis.time.from)
        .saturating_sub(1);
    let last = counter
        .readings
        .partition_point(|reading| reading.time <= axis.time.to)
        .min(counter.readings.len() - 1);
    let mut outline = String::new();
    for in_pixel in counter.readings[first..=last].chunk_by(|a, b| axis.x(a.time) == axis.x(b.time))
    {
        let (x, values) = (axis.x(in_pixel[0].time), || {
            in_pixel.iter().map(|reading| y(reading.value))
        });
        let mut heights = vec![
            y(in_pixel[0].value),
            values().fold(f64::MAX, f64::min),
            values().fold(0.0, f64::max),
            y(in_pixel[in_pixel.len() - 1].value),
        ];
        heights.dedup();
        for height in heights {
            let command = if outline.is_empty() { 'M' } else { 'L' };
            write!(outline, "{command}{x} {height}").ok();
        }
    }
    let peak = match counter.kind {
        CounterKind::Heap => Scale {
            unit: Unit::Bytes,
            ..Scale::CALLS
        }
        .short(high),
        CounterKind::CpuLoad => format!("{} CPUs", three_digits((high * 10.0).round() / 10.0)),
        _ => Scale::CALLS.compact().short(high),
    };
    Lane {
        description: format!("{}\nThe highest reading is {peak}.", lane.description),
        cost: peak,
        shapes: vec![path("counter", outline, 1.0)],
        ..lane
    }
}
