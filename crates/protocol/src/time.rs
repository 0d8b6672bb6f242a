//! Time as users read and write it: in seconds since the first sample. It is held in whole nanoseconds, so a range
//! means the same samples in a link, in a field and on the command line.

use serde::{Deserialize, Serialize};
use std::fmt;

const DECIMALS: usize = 9;
const SECOND: i64 = 1_000_000_000;

/// In nanoseconds since the first sample. `from` is inside, and `to` is not.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct TimeRange {
    pub from: i64,
    pub to: i64,
}

/// A mark on an axis of time.
#[derive(Debug, Clone, PartialEq)]
pub struct Tick {
    /// From 0 at the start of the axis to 1 at its end.
    pub at: f64,
    pub text: String,
}

impl TimeRange {
    /// `START` and `END` stand for the ends of a range that is open on that side.
    pub const START: i64 = i64::MIN;
    pub const END: i64 = i64::MAX;

    /// From `FROM,TO`. An end that is left out is open. `None` unless the range has a length.
    pub fn parse(text: &str) -> Option<Self> {
        let (from, to) = text.split_once(',')?;
        Self::parse_ends(from, to)
    }

    pub fn parse_ends(from: &str, to: &str) -> Option<Self> {
        let end = |text: &str, open| match text.trim() {
            "" => Some(open),
            text => nanoseconds(text),
        };
        let (from, to) = (end(from, Self::START)?, end(to, Self::END)?);
        (from < to).then_some(Self { from, to })
    }

    /// The two ends as text, in the form that [`TimeRange::parse_ends`] reads.
    pub fn ends(self) -> [String; 2] {
        [self.from, self.to].map(|time| match time {
            Self::START | Self::END => String::new(),
            _ => seconds(time),
        })
    }

    /// The length in nanoseconds, but at least 1, so that it is safe to divide by.
    pub fn length(self) -> f64 {
        self.to.saturating_sub(self.from).max(1) as f64
    }

    /// The part of this range that lies within `other`. The result may be empty.
    pub fn within(self, other: Self) -> Self {
        let inside = |time: i64| time.min(other.to).max(other.from);
        Self {
            from: inside(self.from),
            to: inside(self.to),
        }
    }

    /// Where `time` lies in the range: 0 at the start and 1 at the end.
    pub fn fraction_at(self, time: i64) -> f64 {
        time.saturating_sub(self.from) as f64 / self.length()
    }

    pub fn time_at(self, fraction: f64) -> i64 {
        self.from.saturating_add((fraction * self.length()) as i64)
    }

    /// The shortest round step (1, 2 or 5 times a power of ten) that divides the range into at most `count` steps.
    pub fn round_step(self, count: f64) -> i64 {
        let powers = std::iter::successors(Some(1i64), |power| power.checked_mul(10));
        let mut steps =
            powers.flat_map(|power| [1, 2, 5].map(|factor| power.saturating_mul(factor)));
        steps
            .find(|&step| step as f64 * count >= self.length())
            .unwrap_or(i64::MAX)
    }

    /// The marks for an axis that is so many pixels wide. A text stands to the right of its mark, so a last mark that
    /// leaves no room for its text is left out.
    pub fn ticks(self, width: f64) -> Vec<Tick> {
        const LEAST_PIXELS_APART: f64 = 84.0;
        const PIXELS_PER_CHARACTER: f64 = 8.0;
        let has_room =
            |tick: &Tick| tick.text.len() as f64 * PIXELS_PER_CHARACTER <= (1.0 - tick.at) * width;
        let step = self.round_step((width / LEAST_PIXELS_APART).max(1.0));
        let first = self
            .from
            .saturating_add(self.from.saturating_neg().rem_euclid(step));
        std::iter::successors(Some(first), |time| time.checked_add(step))
            .take_while(|&time| time < self.to)
            .map(|time| Tick {
                at: self.fraction_at(time),
                text: seconds(time) + " s",
            })
            .filter(has_room)
            .collect()
    }
}

impl fmt::Display for TimeRange {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let end = |time| match time {
            Self::START => "the start".into(),
            Self::END => "the end".into(),
            _ => seconds(time) + " s",
        };
        write!(out, "{} to {}", end(self.from), end(self.to))
    }
}

/// Writes nanoseconds as exact seconds without trailing zeros: 1,500,000,000 becomes `1.5`.
pub fn seconds(nanoseconds: i64) -> String {
    let sign = if nanoseconds < 0 { "-" } else { "" };
    let (whole, fraction) = ((nanoseconds / SECOND).abs(), (nanoseconds % SECOND).abs());
    let text = format!("{sign}{whole}.{fraction:0DECIMALS$}");
    text.trim_end_matches('0').trim_end_matches('.').into()
}

/// Parses seconds, which may be followed by `s`. It avoids floats, whose rounding could move a range's end past a
/// sample that lies exactly on it.
fn nanoseconds(seconds: &str) -> Option<i64> {
    let number = seconds.trim_end_matches('s').trim_end();
    let (sign, digits) = number
        .strip_prefix('-')
        .map_or((1, number), |digits| (-1, digits));
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let all = format!("{whole}{fraction}");
    if all.is_empty() || fraction.len() > DECIMALS || !all.bytes().all(|byte| byte.is_ascii_digit())
    {
        return None;
    }
    let scale = 10i64.pow((DECIMALS - fraction.len()) as u32);
    all.parse::<i64>().ok()?.checked_mul(sign * scale)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_range_is_read_to_the_nanosecond_and_written_alike() {
        for (text, from, to) in [
            ("2.127,3.04", 2_127_000_000, 3_040_000_000),
            ("-0.5,0.000000001", -500_000_000, 1),
            (",10", TimeRange::START, 10 * SECOND),
            ("0,", 0, TimeRange::END),
        ] {
            let range = TimeRange { from, to };
            assert_eq!(TimeRange::parse(text), Some(range));
            assert_eq!(range.ends().join(","), text);
        }
        assert_eq!(TimeRange::parse(" .5 s, 1.s"), TimeRange::parse("0.5,1"));
    }

    #[test]
    fn what_is_no_range_is_refused() {
        for text in [
            "",
            "1",
            "2,1",
            "1,1",
            "1,2,3",
            "a,2",
            "1ms,2",
            ".,2",
            "1,1e3",
            "0,0.1234567891",
            "0,99999999999",
        ] {
            assert_eq!(TimeRange::parse(text), None, "{text}");
        }
    }

    #[test]
    fn ticks_are_at_round_times() {
        let ticks = TimeRange::parse("-0.25,1.75").unwrap().ticks(400.0);
        let texts: Vec<_> = ticks.iter().map(|tick| &*tick.text).collect();
        assert_eq!(texts, ["0 s", "0.5 s", "1 s", "1.5 s"]);
        assert_eq!(ticks[1].at, 0.375);
    }

    #[test]
    fn a_tick_whose_text_would_be_cut_is_left_out() {
        let ticks = TimeRange::parse("0,2.05").unwrap().ticks(400.0);
        assert_eq!(ticks.last().unwrap().text, "1.5 s");
    }
}
