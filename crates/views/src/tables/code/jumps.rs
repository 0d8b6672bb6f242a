//! Jumps as arrows in the margin. Each runs down or up a lane of its own, and short ones keep nearest to the code.

use super::listing::Entry;
use crate::base::numbers::Scale;
use hashbrown::HashMap;
use profscope_analysis::JumpCount;
use profscope_model::profile::Place;
use profscope_protocol::{ArrowPiece, CODE_ROW_HEIGHT};
use std::ops::RangeInclusive;

/// With more arrows beside one row than this, none can be followed. Those taken most often are drawn.
const MOST_ABREAST: u8 = 5;
const MOST_ARROWS: usize = 300;
const LANE_WIDTH: u32 = 5;
const HEAD_ROOM: u32 = 9;
/// Heights within a row: arrows arrive at `ARRIVAL` and leave at `DEPARTURE`.
const ARRIVAL: u32 = 7;
const DEPARTURE: u32 = 13;

struct Arrow {
    from: usize,
    to: usize,
    /// How often it was taken, or else how costly the rows are that it spans.
    weight: i64,
    lane: u32,
}

impl Arrow {
    fn rows(&self) -> RangeInclusive<usize> {
        self.from.min(self.to)..=self.from.max(self.to)
    }
}

pub(super) struct JumpArrows {
    arrows: Vec<Arrow>,
    pub width: u32,
    by_address: bool,
}

impl JumpArrows {
    /// `None` if no jump is taken from one row to another.
    pub fn new(entries: &[Entry], by_address: bool) -> Option<Self> {
        let key = |place: Place| {
            if by_address {
                Place {
                    address: place.address,
                    ..Place::default()
                }
            } else {
                place
            }
        };
        let costs = || {
            entries
                .iter()
                .enumerate()
                .filter_map(|(row, entry)| Some((row, entry.cost()?)))
        };
        let rows: HashMap<_, _> = costs().map(|(row, cost)| (key(cost.place), row)).collect();
        let mut arrows = Vec::new();
        for (from, cost) in costs() {
            for jump in cost.jumps.iter().filter(|jump| jump.taken > 0) {
                let target = Place {
                    line: jump.to_line,
                    address: if by_address { jump.to_address } else { 0 },
                    ..cost.place
                };
                let to = rows.get(&key(target)).copied().filter(|&to| to != from);
                arrows.extend(to.map(|to| Arrow {
                    from,
                    to,
                    weight: jump.taken,
                    lane: 0,
                }));
            }
        }
        if arrows.is_empty() {
            arrows = uncounted(entries, |address| {
                rows.get(&Place {
                    address,
                    ..Place::default()
                })
                .copied()
            });
        }
        let arrows = in_lanes(weightiest(arrows, entries.len()));
        let lanes = arrows.iter().map(|arrow| arrow.lane + 1).max()?;
        Some(Self {
            arrows,
            width: HEAD_ROOM + lanes * LANE_WIDTH,
            by_address,
        })
    }

    pub fn pieces(&self, row: usize) -> Vec<ArrowPiece> {
        let piece = |arrow: &Arrow| {
            let (x, right) = (
                self.width - HEAD_ROOM - arrow.lane * LANE_WIDTH - 2,
                self.width - 1,
            );
            let edge_towards = |other: usize| if other < row { 0 } else { CODE_ROW_HEIGHT };
            let outline = if row == arrow.from {
                format!("M{right} {DEPARTURE}H{x}V{}", edge_towards(arrow.to))
            } else if row == arrow.to {
                format!(
                    "M{x} {}V{ARRIVAL}H{right}m-4 -3l4 3l-4 3",
                    edge_towards(arrow.from)
                )
            } else {
                format!("M{x} 0V{CODE_ROW_HEIGHT}")
            };
            ArrowPiece {
                outline,
                is_backward: arrow.to < arrow.from,
            }
        };
        self.arrows
            .iter()
            .filter(|arrow| arrow.rows().contains(&row))
            .map(piece)
            .collect()
    }

    /// All jumps that a row makes, whether they have an arrow or not.
    pub fn described(&self, entry: &Entry) -> String {
        let Some(cost) = entry.cost() else {
            return String::new();
        };
        let sentence = |jump: &JumpCount| {
            let target = if self.by_address {
                format!("{:#x}", jump.to_address)
            } else {
                format!("line {}", jump.to_line)
            };
            format!(
                "To {target}, taken {} of {}",
                Scale::CALLS.exact(jump.taken),
                Scale::CALLS.exact(jump.executed)
            )
        };
        let leaving = cost
            .jumps
            .iter()
            .filter(|jump| self.by_address || jump.to_line != cost.place.line);
        leaving.map(sentence).collect::<Vec<_>>().join("\n")
    }
}

/// A sampling profiler counts no jumps, but the disassembly has them. Those of the hottest loops weigh most.
fn uncounted(entries: &[Entry], row_of: impl Fn(u64) -> Option<usize>) -> Vec<Arrow> {
    let mut cost_before = vec![0i64];
    for entry in entries {
        let cost = entry.cost().map_or(0, |cost| cost.self_cost);
        cost_before.push(cost_before[cost_before.len() - 1].saturating_add(cost));
    }
    let arrow = |(from, entry): (usize, &Entry)| {
        let &Entry::Code {
            target: Some(target),
            ..
        } = entry
        else {
            return None;
        };
        let to = row_of(target).filter(|&to| to != from)?;
        let (first, last) = (from.min(to), from.max(to));
        let cost = cost_before[last + 1].saturating_sub(cost_before[first]);
        Some(Arrow {
            from,
            to,
            weight: cost.saturating_mul(1024) / (last + 1 - first) as i64,
            lane: 0,
        })
    };
    entries.iter().enumerate().filter_map(arrow).collect()
}

fn weightiest(mut arrows: Vec<Arrow>, row_count: usize) -> Vec<Arrow> {
    arrows.sort_by_key(|arrow| std::cmp::Reverse(arrow.weight));
    arrows.truncate(MOST_ARROWS);
    let mut abreast = vec![0; row_count];
    arrows.retain(|arrow| {
        let has_room = abreast[arrow.rows()]
            .iter()
            .all(|&count| count < MOST_ABREAST);
        for count in abreast[arrow.rows()].iter_mut() {
            *count += u8::from(has_room);
        }
        has_room
    });
    arrows
}

fn in_lanes(mut arrows: Vec<Arrow>) -> Vec<Arrow> {
    arrows.sort_by_key(|arrow| arrow.from.abs_diff(arrow.to));
    for index in 0..arrows.len() {
        let rows = arrows[index].rows();
        let beside = || {
            arrows[..index].iter().filter(|other| {
                other.rows().start() <= rows.end() && rows.start() <= other.rows().end()
            })
        };
        arrows[index].lane = (0..)
            .find(|&lane| beside().all(|other| other.lane != lane))
            .unwrap_or(0);
    }
    arrows
}
