//! The units that files name in words, and their numbers as costs. The spellings are those that pprof knows.

use profscope_model::profile::{Builder, Unit};
use profscope_model::{Error, ErrorKind, Result, limits};

/// One of a file's units is `factor` times `unit`.
#[derive(Clone, Copy)]
pub(crate) struct Multiple {
    pub unit: Unit,
    pub factor: i64,
}

const HOUR: i64 = 3600;

/// The spellings of each unit, singular and in lower case. `µs` occurs with both the micro sign and the Greek mu.
const SPELLINGS: [(&[&str], Unit, i64); 15] = [
    (&["b", "byte"], Unit::Bytes, 1),
    (&["kb", "kib", "kbyte", "kilobyte"], Unit::Bytes, 1 << 10),
    (&["mb", "mib", "mbyte", "megabyte"], Unit::Bytes, 1 << 20),
    (&["gb", "gib", "gbyte", "gigabyte"], Unit::Bytes, 1 << 30),
    (&["tb", "tib", "tbyte", "terabyte"], Unit::Bytes, 1 << 40),
    (&["pb", "pib", "pbyte", "petabyte"], Unit::Bytes, 1 << 50),
    (&["ns", "nsec", "nanosecond"], Unit::NANOSECONDS, 1),
    (
        &["us", "\u{b5}s", "\u{3bc}s", "usec", "microsecond"],
        Unit::MICROSECONDS,
        1,
    ),
    (&["ms", "msec", "millisecond"], Unit::MILLISECONDS, 1),
    (&["s", "sec", "second"], Unit::SECONDS, 1),
    (&["min", "minute"], Unit::SECONDS, 60),
    (&["hr", "hour"], Unit::SECONDS, HOUR),
    (&["day"], Unit::SECONDS, 24 * HOUR),
    (&["wk", "week"], Unit::SECONDS, 7 * 24 * HOUR),
    (&["yr", "year"], Unit::SECONDS, 365 * 24 * HOUR),
];

/// A unit of time or memory, in any case, singular or plural.
pub(crate) fn parse(word: &str) -> Option<Multiple> {
    let word = word.to_lowercase();
    let singular = word.strip_suffix('s').unwrap_or(&word);
    let is_meant = |spelling: &&str| *spelling == word || *spelling == singular;
    let &(_, unit, factor) = SPELLINGS
        .iter()
        .find(|(spellings, ..)| spellings.iter().any(is_meant))?;
    Some(Multiple { unit, factor })
}

/// About 73 years. If all times are within this distance of 0, the difference of two cannot overflow.
const FARTHEST_NANOSECONDS: u64 = 1 << 61;
const MOST_DECIMALS: u8 = 9;

/// Returns `amount` times `factor`, as a cost. The fraction is scaled separately, because a time since 1970 already
/// uses all the precision of an `f64`.
pub(crate) fn scaled(amount: f64, factor: i64) -> Result<i64> {
    let fraction = (amount.fract() * factor as f64).round() as i64;
    let whole = (amount.abs() < i64::MAX as f64).then_some(amount as i64);
    whole
        .and_then(|whole| whole.checked_mul(factor)?.checked_add(fraction))
        .ok_or_else(limits::overflow)
}

/// Converts a time to nanoseconds. `unit` is the number of nanoseconds in one unit of `amount`.
pub(crate) fn moment(amount: f64, unit: i64) -> Result<i64> {
    let time = scaled(amount, unit).ok();
    time.filter(|time| time.unsigned_abs() <= FARTHEST_NANOSECONDS)
        .ok_or_else(|| {
            Error::of_kind(
                ErrorKind::PastLimit,
                "This input has a time of more than 73 years, which is Profscope's limit.",
            )
        })
}

/// Returns the fewest decimals that represent these weights exactly, or fewer if their total would overflow an `i64`.
pub(crate) fn decimals_for(weights: impl Iterator<Item = f64>, out: &mut Builder) -> u8 {
    let shifted = |number: f64, decimals: u8| number * 10f64.powi(decimals.into());
    let (mut wanted, mut total, mut has_vanishing) = (0, 0.0, false);
    for weight in weights {
        total += weight.abs();
        let is_whole = |number: f64| (number - number.round()).abs() <= number.abs() * f64::EPSILON;
        while wanted < MOST_DECIMALS && !is_whole(shifted(weight, wanted)) {
            wanted += 1;
        }
        has_vanishing |= weight != 0.0 && shifted(weight, MOST_DECIMALS).abs() < 1.0;
    }
    let fits = |&decimals: &u8| shifted(total, decimals) < i64::MAX as f64;
    let decimals = (0..=wanted).rev().find(fits).unwrap_or(0);
    if decimals < wanted || has_vanishing {
        out.warn_file(&format!("The weights are rounded to {decimals} decimals."));
    }
    decimals
}
