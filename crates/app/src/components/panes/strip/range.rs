//! The axis of time above the lanes, and the range that is dragged on them.

use crate::command::Dispatch;
use crate::components::basics::controls::handler;
use crate::view_state::ViewChange;
use profscope_protocol::{TimeRange, seconds};
use yew::prelude::*;

/// An arrow key moves an end of the range by about 1/`KEY_STEPS` of the axis, and ten times as far with Shift.
const KEY_STEPS: f64 = 200.0;

/// The time that the lanes show, and how wide they are in pixels.
#[derive(Clone, Copy)]
pub struct Axis {
    pub time: TimeRange,
    pub width: f64,
}

#[derive(Clone, Copy, PartialEq)]
pub enum End {
    From,
    To,
}

/// What a drag does to the range.
#[derive(Clone, Copy)]
pub enum Drag {
    /// One end follows the pointer, and the other stays at this time.
    Stretching {
        anchor: i64,
    },
    Moving {
        range: TimeRange,
        grabbed_at: i64,
    },
}

impl Drag {
    /// `None` while the range has no length.
    pub fn range_at(self, time: i64, all: TimeRange) -> Option<TimeRange> {
        let range = match self {
            Self::Stretching { anchor } => TimeRange {
                from: anchor.min(time),
                to: anchor.max(time),
            },
            Self::Moving { range, grabbed_at } => {
                let shift = (time - grabbed_at)
                    .min(all.to - range.to)
                    .max(all.from - range.from);
                TimeRange {
                    from: range.from + shift,
                    to: range.to + shift,
                }
            }
        };
        Some(range).filter(|range| range.from < range.to)
    }
}

impl Axis {
    /// The time of one pixel, made round, so that a dragged range is easy to read and to type again.
    fn grain(self) -> i64 {
        self.time.round_step(self.width.max(1.0))
    }

    /// The range with its ends moved outwards to round times.
    pub fn rounded(self, range: TimeRange) -> TimeRange {
        let grain = self.grain();
        TimeRange {
            from: range.from.saturating_sub(range.from.rem_euclid(grain)),
            to: range
                .to
                .saturating_add(range.to.saturating_neg().rem_euclid(grain)),
        }
    }

    pub fn time_at(self, x: f32) -> i64 {
        let (time, all) = (
            self.time.time_at(f64::from(x) / self.width),
            self.rounded(self.time),
        );
        match time.saturating_add(self.grain() / 2) {
            _ if time >= self.time.to => all.to,
            time => (time - time.rem_euclid(self.grain())).max(all.from),
        }
    }

    fn percent_at(self, time: i64) -> f32 {
        self.time.fraction_at(time).clamp(0.0, 1.0) as f32 * 100.0
    }

    pub fn ticks(self) -> Html {
        let ticks = self.time.ticks(self.width).into_iter();
        ticks.map(|tick| html! { <span style={format!("left:{}%", tick.at as f32 * 100.0)}>{ tick.text }</span> }).collect()
    }

    /// A shaded stretch of all lanes.
    pub fn band(self, class: &'static str, range: TimeRange) -> Html {
        let style = format!(
            "left:{}%;right:{}%",
            self.percent_at(range.from),
            100.0 - self.percent_at(range.to)
        );
        html! { <div {class} {style}><div class="grip" /></div> }
    }

    /// `range` has no open end, and `all` is the most that it may become.
    pub fn handle(self, dispatch: &Dispatch, end: End, range: TimeRange, all: TimeRange) -> Html {
        let (class, label, time) = match end {
            End::From => ("handle from", "Start of the range", range.from),
            End::To => ("handle to", "End of the range", range.to),
        };
        let onkeydown = handler(dispatch, move |event: KeyboardEvent| {
            let step = self
                .time
                .round_step(KEY_STEPS)
                .saturating_mul(if event.shift_key() { 10 } else { 1 });
            let moved = match &*event.key() {
                "ArrowLeft" | "ArrowDown" => time.saturating_sub(step),
                "ArrowRight" | "ArrowUp" => time.saturating_add(step),
                "Home" => all.from,
                "End" => all.to,
                _ => return None,
            };
            // Alt with an arrow is the browser's Back or Forward.
            (!event.alt_key()).then(|| event.prevent_default())?;
            let range = match end {
                End::From => TimeRange {
                    from: moved,
                    ..range
                },
                End::To => TimeRange { to: moved, ..range },
            };
            Some(range.within(all))
                .filter(|range| range.from < range.to)
                .map(|range| ViewChange::NudgeRange(range).into())
        });
        html! {
            <div {class} style={format!("left:{}%", self.percent_at(time))} role="slider" tabindex="0" aria-label={label}
                aria-valuemin={seconds(all.from)} aria-valuemax={seconds(all.to)} aria-valuenow={seconds(time)} {onkeydown} />
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_drag_gives_round_times_and_reaches_every_sample() {
        let axis = Axis {
            time: TimeRange::parse("-0.0012,4.2013").unwrap(),
            width: 1000.0,
        };
        let times = [-50.0, 0.0, 500.0, 1000.0, 2000.0].map(|x| seconds(axis.time_at(x)));
        assert_eq!(times, ["-0.005", "0", "2.1", "4.205", "4.205"]);
    }

    #[test]
    fn a_range_that_is_moved_keeps_its_length_at_the_edge() {
        let range = |from, to| TimeRange { from, to };
        let drag = Drag::Moving {
            range: range(10, 30),
            grabbed_at: 20,
        };
        assert_eq!(drag.range_at(95, range(0, 100)), Some(range(80, 100)));
        assert_eq!(drag.range_at(0, range(0, 100)), Some(range(0, 20)));
    }
}
