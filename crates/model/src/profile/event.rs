use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Unit {
    #[default]
    Count,
    Samples,
    Bytes,
    /// Shares of a total that the file does not state. They can be neither added up nor compared as amounts.
    Percent,
    /// One of the file's units lasts this many nanoseconds.
    Time(u64),
}

impl Unit {
    pub const NANOSECONDS: Self = Self::Time(1);
    pub const MICROSECONDS: Self = Self::Time(1_000);
    pub const MILLISECONDS: Self = Self::Time(1_000_000);
    pub const SECONDS: Self = Self::Time(1_000_000_000);
}

/// One thing that was measured.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Event {
    /// As the file writes it.
    pub name: String,
    /// A description to show to the user. It may be empty.
    pub long_name: String,
    pub unit: Unit,
    /// Costs are stored as integers: the file's number times ten to this power.
    pub decimals: u8,
    /// How many samples the total rests on, or `None` if costs were counted and not sampled. An event in
    /// [`Unit::Samples`] without decimals need not set this, because its total is the number of samples.
    pub samples: Option<u64>,
    /// The total was measured, but some of the stacks that it is shared among are guesses.
    pub has_estimated_stacks: bool,
    /// The file gives only self costs for this event, although it gives inclusive and call costs for its other events.
    pub has_self_costs_only: bool,
    /// The event counts from the start of the process, so a later profile of that process includes all of these costs.
    pub counts_since_start: bool,
    /// The costs are what was still allocated when the program ended.
    pub is_never_freed: bool,
    pub meaning: Meaning,
    /// The event is there because the profiler's settings ask for it, so a cost of 0 is usual.
    pub is_watched_for: bool,
}

/// What an event's costs are, where that changes how they are worded or compared.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Meaning {
    #[default]
    Plain,
    /// Time that threads waited, with the stacks of those that waited.
    Waiters,
    /// Time that threads waited for a lock, with the stacks of those that held it.
    Holders,
    /// Each instant divided among the threads that hold the run up. It is worked out, and not read from the file.
    Elapsed,
    /// The time of all threads in which they ran or were held up. It is worked out together with elapsed time.
    Busy,
    /// The samples of all threads, less those in which a thread waits for another.
    Active,
}

impl Meaning {
    /// Whether the costs are estimates that no file states.
    pub fn is_worked_out(self) -> bool {
        matches!(self, Self::Elapsed | Self::Busy)
    }
}

impl Event {
    pub fn new(name: &str, long_name: &str, unit: Unit) -> Self {
        Self {
            name: name.into(),
            long_name: long_name.into(),
            unit,
            ..Self::default()
        }
    }

    /// What a stored cost of 1 stands for, in billionths of a nanosecond, byte or count.
    pub fn step(&self) -> u128 {
        let per_unit = if let Unit::Time(nanoseconds) = self.unit {
            nanoseconds.max(1)
        } else {
            1
        };
        u128::from(per_unit) * 10u128.pow(9u32.saturating_sub(self.decimals.into()))
    }

    /// Whether two profiles mean the same by these events, whatever their scales.
    pub fn matches(&self, other: &Self) -> bool {
        let stem = |name: &str| {
            name.split('(')
                .next()
                .unwrap_or(name)
                .trim_end_matches('_')
                .to_lowercase()
        };
        let same_kind = std::mem::discriminant(&self.unit) == std::mem::discriminant(&other.unit);
        let has_scale = matches!(self.unit, Unit::Time(_) | Unit::Bytes);
        // Events with the long name "Time" are named after their units (`seconds`, `microseconds`), so their names
        // differ although they measure the same thing.
        let is_plain_time = |event: &Self| event.long_name == "Time";
        let is_rescaled =
            stem(&self.name) == stem(&other.name) || is_plain_time(self) && is_plain_time(other);
        same_kind && (self.name == other.name || has_scale && is_rescaled)
    }
}

/// An event that the file defines as a weighted sum of others.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Formula {
    pub name: String,
    pub long_name: String,
    pub terms: Vec<(i64, String)>,
}
