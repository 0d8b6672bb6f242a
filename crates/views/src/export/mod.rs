//! A profile in other formats. Names are as the file wrote them.

pub mod callgrind;
mod conversion;
pub mod folded;
pub mod json;
pub mod pprof;
mod stacks;

use profscope_core::analysis::Measure;
use profscope_core::profile::Profile;

/// What a conversion is given.
pub struct Subject<'a> {
    pub profile: &'a Profile,
    /// The parts to add up.
    pub parts: &'a [usize],
    /// For a format that holds one event; the others take all the profile's events.
    pub measure: &'a Measure,
}

pub struct Converted {
    pub bytes: Vec<u8>,
    /// A sentence for the user, if figures had to be estimated or left out.
    pub note: Option<String>,
}

/// A stored cost in the file's own unit, without rounding.
pub fn decimal(cost: i64, decimals: u8) -> String {
    let decimals = usize::from(decimals);
    let digits = format!("{:0>width$}", cost.unsigned_abs(), width = decimals + 1);
    let (whole, fraction) = digits.split_at(digits.len() - decimals);
    let fraction = fraction.trim_end_matches('0');
    format!("{}{whole}{}{fraction}", if cost < 0 { "-" } else { "" }, if fraction.is_empty() { "" } else { "." })
}
