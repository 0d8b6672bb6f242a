//! The time stamps of samples, and whether they can be trusted.

use super::words::decimal;
use profscope_model::profile::Builder;

const DECIMALS_OF_NANOSECONDS: usize = 9;
/// perf prints samples in order. Recordings that were pasted together go back once each, but the stamps of
/// `--deltatime` do so about every other time. More than one step back in this many is no clock.
const MOST_STEPS_BACK: u64 = 8;
const NO_CLOCK: &str = "The time stamps often go backwards, as those of `perf script --deltatime` do, so there is no timeline.";

/// From `SECONDS.FRACTION`.
pub(super) fn nanoseconds(stamp: &[u8]) -> Option<i64> {
    let point = stamp.iter().position(|&byte| byte == b'.')?;
    let fraction = &stamp[point + 1..];
    let fraction = &fraction[..fraction.len().min(DECIMALS_OF_NANOSECONDS)];
    let missing_decimals = (DECIMALS_OF_NANOSECONDS - fraction.len()) as u32;
    let seconds = u32::try_from(decimal(&stamp[..point])?).ok()?;
    Some(i64::from(seconds) * 1_000_000_000 + decimal(fraction)? * 10i64.pow(missing_decimals))
}

#[derive(Default)]
pub(super) struct Clock {
    last: i64,
    samples: u64,
    steps_back: u64,
}

impl Clock {
    pub fn note(&mut self, time: i64) {
        self.samples += 1;
        self.steps_back += u64::from(time < self.last);
        self.last = time;
    }

    pub fn is_erratic(&self) -> bool {
        self.steps_back > 1 && self.steps_back * MOST_STEPS_BACK > self.samples
    }

    pub fn finish(&self, out: &mut Builder) {
        if self.is_erratic() {
            out.give_up_time();
            out.warn_file(NO_CLOCK);
        }
    }
}
