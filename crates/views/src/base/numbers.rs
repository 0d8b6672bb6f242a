//! Numbers as people read them.

use profscope_analysis::Accuracy;
use profscope_model::profile::{Event, Unit};

pub(crate) const UNKNOWN: &str = "–";

/// What stored costs mean, and what is 100%.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct Scale {
    pub unit: Unit,
    pub decimals: u8,
    pub total: i64,
    /// Counts below this are written out in full.
    pub in_full_below: f64,
}

impl Scale {
    pub const CALLS: Self = Self {
        unit: Unit::Count,
        decimals: 0,
        total: 0,
        in_full_below: 1e9,
    };

    /// The scale for durations that are not costs, such as the length of a range.
    pub const NANOSECONDS: Self = Self {
        unit: Unit::NANOSECONDS,
        ..Self::CALLS
    };

    pub fn new(event: &Event, total: i64) -> Self {
        Self {
            unit: event.unit,
            decimals: event.decimals,
            total,
            in_full_below: if event.unit == Unit::Samples {
                1e7
            } else {
                1e5
            },
        }
    }

    /// The same scale for tight spaces: it abbreviates counts from 10,000 on.
    pub fn compact(&self) -> Self {
        self.rounding_from(1e4)
    }

    pub fn rounding_from(&self, count: f64) -> Self {
        Self {
            in_full_below: count,
            ..*self
        }
    }

    /// About three digits and a unit.
    pub fn short(&self, cost: f64) -> String {
        let value = cost.abs() / 10f64.powi(self.decimals.into());
        let text = match self.unit {
            Unit::Bytes => stepped(
                value,
                1024.0,
                &["B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"],
            ),
            Unit::Time(_) if value == 0.0 => "0".into(),
            Unit::Time(nanoseconds) => {
                stepped(value * nanoseconds as f64, 1000.0, &["ns", "µs", "ms", "s"])
            }
            _ if value < self.in_full_below => three_digits(value),
            _ => stepped(value, 1000.0, &["", "k", "M", "G", "T", "P", "E"]),
        };
        if cost < 0.0 {
            format!("−{text}")
        } else {
            text
        }
    }

    /// Every digit of a count or a size; a time in its handiest unit.
    pub fn in_full(&self, cost: i64) -> String {
        if matches!(self.unit, Unit::Time(_)) {
            self.short(cost as f64)
        } else {
            grouped(&decimal(cost, self.decimals))
        }
    }

    /// Every digit. A time is in the largest unit of which it has at least one.
    pub fn exact(&self, cost: i64) -> String {
        let number = || grouped(&decimal(cost, self.decimals));
        match self.unit {
            Unit::Count => number(),
            Unit::Percent => format!("{}%", number()),
            Unit::Samples => format!(
                "{} {}",
                number(),
                if number() == "1" { "sample" } else { "samples" }
            ),
            Unit::Bytes => format!("{} B", number()),
            Unit::Time(_) if cost == 0 => "0 s".into(),
            Unit::Time(nanoseconds) => {
                let digits = i128::from(cost) * i128::from(nanoseconds);
                let mut units = [("s", 9), ("ms", 6), ("µs", 3)].into_iter();
                let has_one = |&(_, places): &(&str, u8)| {
                    digits.abs().checked_ilog10() >= Some(u32::from(self.decimals + places))
                };
                let (unit, places) = units.find(has_one).unwrap_or(("ns", 0));
                format!(
                    "{} {unit}",
                    grouped(&decimal(digits, self.decimals + places))
                )
            }
        }
    }

    /// A count in full, and a time or a size to three digits.
    pub fn readable(&self, cost: i64) -> String {
        if matches!(self.unit, Unit::Time(_) | Unit::Bytes) {
            self.short(cost as f64)
        } else {
            self.exact(cost)
        }
    }

    /// `None` unless costs are times.
    pub fn nanoseconds(&self, cost: f64) -> Option<f64> {
        match self.unit {
            Unit::Time(nanoseconds) => {
                Some(cost * nanoseconds as f64 / 10f64.powi(self.decimals.into()))
            }
            _ => None,
        }
    }

    pub fn share(&self, cost: f64) -> f64 {
        if self.total == 0 {
            0.0
        } else {
            cost / (self.total as f64).abs()
        }
    }

    /// Empty where there is no total to be a share of.
    pub fn percent(&self, cost: i64) -> String {
        if self.total == 0 {
            String::new()
        } else {
            percent(self.share(cost as f64))
        }
    }

    /// A share with the mark of its accuracy, such as "≈17.2%".
    pub fn marked_percent(&self, cost: i64, accuracy: Accuracy) -> String {
        format!("{}{}", mark(accuracy), self.percent(cost))
    }

    /// The exact figure with its share, and what to know about it.
    pub fn explained(&self, cost: Option<i64>, accuracy: Accuracy) -> String {
        self.described(cost, accuracy, Self::exact)
    }

    /// Like [`Self::explained`], but with a [readable](Self::readable) figure.
    pub fn summarised(&self, cost: Option<i64>, accuracy: Accuracy) -> String {
        self.described(cost, accuracy, Self::readable)
    }

    fn described(
        &self,
        cost: Option<i64>,
        accuracy: Accuracy,
        figure: fn(&Self, i64) -> String,
    ) -> String {
        let Some(cost) = cost else {
            return "not in the file".into();
        };
        let share = if self.total == 0 {
            String::new()
        } else {
            format!(" ({:.2}%)", 100.0 * self.share(cost as f64))
        };
        let remark = match accuracy {
            Accuracy::Exact => "",
            Accuracy::AtLeast => ", at least: the file does not hold the whole figure",
            Accuracy::Estimate => ", an estimate",
            Accuracy::Nested => ", in which recursive calls are counted again at each level",
        };
        format!("{}{share}{remark}", figure(self, cost))
    }
}

/// A stored cost in the file's own unit, without rounding.
pub(crate) fn decimal(cost: impl Into<i128>, decimals: u8) -> String {
    let (cost, decimals) = (cost.into(), usize::from(decimals));
    let digits = format!("{:0>width$}", cost.unsigned_abs(), width = decimals + 1);
    let (whole, fraction) = digits.split_at(digits.len() - decimals);
    let fraction = fraction.trim_end_matches('0');
    format!(
        "{}{whole}{}{fraction}",
        if cost < 0 { "-" } else { "" },
        if fraction.is_empty() { "" } else { "." }
    )
}

pub(crate) fn mark(accuracy: Accuracy) -> &'static str {
    match accuracy {
        Accuracy::Exact => "",
        Accuracy::AtLeast => "≥",
        Accuracy::Estimate | Accuracy::Nested => "≈",
    }
}

pub(crate) fn percent(share: f64) -> String {
    match share * 100.0 {
        0.0 => "0%".into(),
        value if value.abs() < 0.05 => "<0.1%".into(),
        value if value.abs() >= 99.95 => format!("{value:.0}%").replace('-', "−"),
        value => format!("{value:.1}%").replace('-', "−"),
    }
}

pub(crate) fn count(value: usize) -> String {
    grouped(&value.to_string())
}

/// "1 function", "2,000 functions".
pub(crate) fn counted(value: usize, noun: &str) -> String {
    format!(
        "{} {noun}{}",
        count(value),
        if value == 1 { "" } else { "s" }
    )
}

pub(crate) fn signed(text: String, value: f64) -> String {
    if value > 0.0 {
        format!("+{text}")
    } else {
        text
    }
}

pub(crate) fn three_digits(value: f64) -> String {
    let decimals = [99.95, 9.995, 0.9995]
        .iter()
        .position(|&from| value >= from)
        .unwrap_or(3);
    let text = format!("{value:.decimals$}");
    grouped(if decimals == 0 {
        &text
    } else {
        text.trim_end_matches('0').trim_end_matches('.')
    })
}

fn stepped(mut value: f64, step: f64, units: &[&str]) -> String {
    let mut unit = 0;
    while value >= step - 0.5 && unit + 1 < units.len() {
        (value, unit) = (value / step, unit + 1);
    }
    format!("{} {}", three_digits(value), units[unit])
}

fn grouped(number: &str) -> String {
    let (sign, digits) = number
        .strip_prefix('-')
        .map_or(("", number), |digits| ("−", digits));
    let (whole, fraction) = digits.split_at(digits.find('.').unwrap_or(digits.len()));
    let mut text = String::from(sign);
    for (index, digit) in whole.chars().enumerate() {
        text.push_str(if index > 0 && (whole.len() - index) % 3 == 0 {
            ","
        } else {
            ""
        });
        text.push(digit);
    }
    text + fraction
}

/// Shortens in the middle, where a long name says least; with very little room, at the end.
pub(crate) fn clipped(text: &str, most_chars: usize) -> String {
    let length = text.chars().count();
    if length <= most_chars {
        return text.into();
    }
    let tail = if most_chars < 14 {
        0
    } else {
        (most_chars - 1) * 2 / 5
    };
    let head = most_chars.saturating_sub(tail + 1);
    text.chars()
        .take(head)
        .chain(['…'])
        .chain(text.chars().skip(length - tail))
        .collect()
}

/// Makes a profile's text harmless in a terminal, an XML file or a line of text.
pub fn printable(text: &str) -> String {
    let is_harmful = |c: char| {
        c.is_control()
            || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
    };
    text.chars()
        .map(|c| {
            if c == '\t' {
                ' '
            } else if is_harmful(c) {
                '\u{fffd}'
            } else {
                c
            }
        })
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn costs_read_in_real_units() {
        let scale = |unit, decimals| {
            Scale::new(
                &Event {
                    unit,
                    decimals,
                    ..Event::default()
                },
                1000,
            )
        };
        assert_eq!(scale(Unit::Count, 0).short(20_219_807_002.0), "20.2 G");
        assert_eq!(scale(Unit::Count, 0).short(999_600.0), "1 M");
        assert_eq!(scale(Unit::Samples, 0).short(1_429_993.0), "1,429,993");
        assert_eq!(scale(Unit::Bytes, 0).short(-1536.0), "−1.5 KiB");
        assert_eq!(scale(Unit::Time(10), 0).short(123_456.0), "1.23 ms");
        assert_eq!(scale(Unit::SECONDS, 6).short(70_000.0), "70 ms");
        assert_eq!(scale(Unit::SECONDS, 6).exact(1_234_070_000), "1,234.07 s");
        assert_eq!(scale(Unit::Time(10), 0).exact(56_970_595), "569.70595 ms");
        assert_eq!(scale(Unit::SECONDS, 2).exact(-7), "−70 ms");
        assert_eq!(
            scale(Unit::Count, 0).exact((1 << 53) + 1),
            "9,007,199,254,740,993"
        );
    }

    #[test]
    fn a_small_share_is_not_shown_as_nothing() {
        assert_eq!(
            [0.0, 0.0004, 0.1762, 1.0].map(percent),
            ["0%", "<0.1%", "17.6%", "100%"]
        );
    }
}
