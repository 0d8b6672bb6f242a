//! What a function or a call will cost in the next run, going by the runs before.

/// The weight of the latest run in the mean.
const PACE: f64 = 0.2;
/// One slow run may move the mean only as far as a run of this many times the mean would.
const MOST_TRUSTED: f64 = 3.0;

/// The course of one figure. Only basic arithmetic is used, which gives the same floats on every machine.
#[derive(Clone, Copy, Default)]
pub(super) struct Forecast {
    last: i64,
    /// The calls that `last` is the cost of. It is 0 before the first run.
    calls: i64,
    mean_per_call: f64,
    /// The last run cost as much per call as the one before, as counts of instructions often do.
    is_steady: bool,
}

impl Forecast {
    pub fn last(&self) -> i64 {
        self.last
    }

    pub fn predict(&self, calls: i64) -> i64 {
        let calls = calls.max(1);
        match self.is_steady {
            true if calls == self.calls => self.last,
            true => (self.last as f64 / self.calls as f64 * calls as f64) as i64,
            false => (self.mean_per_call * calls as f64) as i64,
        }
    }

    pub fn learn(&mut self, value: i64, calls: i64) {
        let calls = calls.max(1);
        let per_call = value as f64 / calls as f64;
        self.is_steady = self.calls == 0 || per_call == self.last as f64 / self.calls as f64;
        let limit = MOST_TRUSTED * self.mean_per_call.abs() + 1.0;
        self.mean_per_call = match self.is_steady {
            true => per_call,
            false => {
                self.mean_per_call + PACE * (per_call - self.mean_per_call).clamp(-limit, limit)
            }
        };
        (self.last, self.calls) = (value, calls);
    }
}
