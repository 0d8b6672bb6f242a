//! The units that files name in words. The spellings are those that pprof knows.

use profscope_model::profile::Unit;

/// One of a file's units is `factor` times `unit`.
#[derive(Clone, Copy)]
pub(super) struct Multiple {
    pub unit: Unit,
    pub factor: i64,
}

const HOUR: i64 = 3600;

/// In the singular and in lower case. Both the micro sign and the Greek letter are in use.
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
pub(super) fn parse(word: &str) -> Option<Multiple> {
    let word = word.to_lowercase();
    let singular = word.strip_suffix('s').unwrap_or(&word);
    let is_meant = |spelling: &&str| *spelling == word || *spelling == singular;
    let &(_, unit, factor) = SPELLINGS
        .iter()
        .find(|(spellings, ..)| spellings.iter().any(is_meant))?;
    Some(Multiple { unit, factor })
}

/// Times further from 0 than this, 73 years, are cut to it, so that no difference of two overflows.
const FARTHEST_NANOSECONDS: i64 = 1 << 61;

/// So many units of `unit` nanoseconds. The fraction is scaled apart, since a time since 1970 has no digits to spare.
pub(super) fn nanoseconds(amount: f64, unit: i64) -> i64 {
    let fraction = (amount.fract() * unit as f64).round() as i64;
    let nanoseconds = (amount as i64)
        .saturating_mul(unit)
        .saturating_add(fraction);
    nanoseconds.clamp(-FARTHEST_NANOSECONDS, FARTHEST_NANOSECONDS)
}
