//! The time stamps of samples, and whether they can be trusted.

use super::words::decimal;
use profscope_model::profile::Builder;

const DECIMALS_OF_NANOSECONDS: usize = 9;
/// perf prints samples in order. Recordings that were pasted together go back once each, but the stamps of
/// `--deltatime` do so about every other time. The stamps are not trusted if more than one in this many goes backwards.
const MOST_STEPS_BACK: u64 = 8;
const NO_CLOCK: &str = "The time stamps often go backwards, as those of `perf script --deltatime` do, so there is no timeline.";
const NO_TIME_OFF_CPU: &str = "perf added up some of the time off the CPU without noting when it passed. \
                               The timeline has that part at its end.";
/// perf stamps the summed `--off-cpu` samples with fake times from this value on, so that they sort last.
const FIRST_TIME_OF_SUMS: u64 = u64::MAX << 32;
const NANOSECONDS_PER_SECOND: u64 = 1_000_000_000;

/// When a sample was taken.
#[derive(Clone, Copy)]
pub(super) enum Stamp {
    /// In nanoseconds.
    At(i64),
    /// The sample is a sum over the whole recording, which perf wrote when it ended.
    AtEnd,
}

impl Stamp {
    /// From `SECONDS.FRACTION`.
    pub fn parse(text: &[u8]) -> Option<Self> {
        nanoseconds(text).map(Self::At).or_else(|| {
            let seconds = decimal(text.split(|&byte| byte == b'.').next()?)?;
            (seconds as u64 >= FIRST_TIME_OF_SUMS / NANOSECONDS_PER_SECOND).then_some(Self::AtEnd)
        })
    }

    pub fn of_record(nanoseconds: u64) -> Option<Self> {
        if nanoseconds >= FIRST_TIME_OF_SUMS {
            return Some(Self::AtEnd);
        }
        as_printed(nanoseconds).map(Self::At)
    }
}

/// Truncates a time to the microsecond, as `perf script` prints it, so that waits are as long as in its text.
pub(super) fn as_printed(nanoseconds: u64) -> Option<i64> {
    i64::try_from(nanoseconds / 1000 * 1000).ok()
}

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
    has_sums: bool,
}

impl Clock {
    /// Gives the sample's place on the timeline.
    pub fn note(&mut self, stamp: Stamp) -> i64 {
        let Stamp::At(time) = stamp else {
            self.has_sums = true;
            return self.last;
        };
        self.samples += 1;
        self.steps_back += u64::from(time < self.last);
        self.last = time;
        time
    }

    /// Whether some samples are sums whose time is unknown.
    pub fn has_sums(&self) -> bool {
        self.has_sums
    }

    pub fn is_erratic(&self) -> bool {
        self.steps_back > 1 && self.steps_back * MOST_STEPS_BACK > self.samples
    }

    pub fn finish(&self, out: &mut Builder) {
        if self.is_erratic() {
            out.give_up_time();
            out.warn_file(NO_CLOCK);
        } else if self.has_sums && self.samples > 1 {
            out.warn_file(NO_TIME_OFF_CPU);
        }
    }
}
