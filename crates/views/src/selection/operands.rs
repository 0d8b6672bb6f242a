//! The operands: the two sides of a comparison, or the one profile that is shown, and what is measured of each.
//!
//! A swap exchanges whole [`Operand`]s, so a side's total, graph, lines and facts cannot come apart.

use crate::files::baseline::Baseline;
use crate::files::data::Data;
use crate::selection::cut::Cut;
use profscope_analysis::{Joining, Measure, Selection, representative};
use profscope_model::profile::{Excerpt, FunctionId, PathId, Profile, RunId, Unit};
use profscope_protocol::TimeRange;
use std::rc::Rc;

/// One value for each operand. A profile that is shown alone is `after`.
#[derive(Debug, Clone)]
pub(crate) struct Operands<T> {
    pub before: Option<T>,
    pub after: T,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Side {
    Before,
    After,
}

impl<T> Operands<T> {
    pub fn iter(&self) -> impl Iterator<Item = (Side, &T)> {
        self.before
            .iter()
            .map(|before| (Side::Before, before))
            .chain([(Side::After, &self.after)])
    }

    pub fn map<'a, U>(&'a self, mut make: impl FnMut(Side, &'a T) -> U) -> Operands<U> {
        Operands {
            before: self
                .before
                .as_ref()
                .map(|operand| make(Side::Before, operand)),
            after: make(Side::After, &self.after),
        }
    }

    /// A profile that is shown alone stands for both sides.
    pub fn get(&self, side: Side) -> &T {
        self.before
            .as_ref()
            .filter(|_| side == Side::Before)
            .unwrap_or(&self.after)
    }
}

impl Side {
    pub fn other(self) -> Self {
        match self {
            Self::Before => Self::After,
            Self::After => Self::Before,
        }
    }
}

/// A value that either operand may lack, such as a call.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Pair<T> {
    pub before: Option<T>,
    pub after: Option<T>,
}

impl<T> Pair<T> {
    pub const NEITHER: Self = Self {
        before: None,
        after: None,
    };

    pub fn get(&self, side: Side) -> Option<&T> {
        match side {
            Side::Before => self.before.as_ref(),
            Side::After => self.after.as_ref(),
        }
    }

    pub fn set(&mut self, side: Side, value: T) {
        match side {
            Side::Before => self.before = Some(value),
            Side::After => self.after = Some(value),
        }
    }

    pub fn values(&self) -> impl Iterator<Item = &T> {
        self.before.iter().chain(&self.after)
    }

    pub fn map<U>(&self, make: impl Fn(&T) -> U) -> Pair<U> {
        Pair {
            before: self.before.as_ref().map(&make),
            after: self.after.as_ref().map(&make),
        }
    }
}

impl<T> From<Operands<Option<T>>> for Pair<T> {
    fn from(operands: Operands<Option<T>>) -> Self {
        Self {
            before: operands.before.flatten(),
            after: operands.after,
        }
    }
}

/// Where an operand's samples come from. `Profile` is the `after` side unless the sides are swapped.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Origin {
    Profile,
    /// The other file of a comparison.
    Baseline,
    /// Other samples of the same profile, when it is compared with itself.
    OtherSamples,
}

/// One side of a comparison, or the only profile shown: a file, the samples chosen from it, and their measure.
#[derive(Debug, Clone)]
pub(crate) struct Operand {
    pub origin: Origin,
    pub parts: Vec<usize>,
    pub measure: Measure,
    /// Set if only some samples of the parts count. `cut` says which, and `excerpt` holds their summed costs.
    pub cut: Option<Cut>,
    pub excerpt: Option<Rc<Excerpt>>,
}

impl Operand {
    /// The stretches of `all` whose samples count.
    pub fn times_within(&self, all: TimeRange) -> Vec<TimeRange> {
        self.cut
            .as_ref()
            .map_or_else(|| vec![all], |cut| cut.times_within(all))
    }

    /// One operand for each run of the file, with those of its parts that this one has.
    pub fn by_run(&self, data: &Data) -> Vec<Self> {
        let profile = self.profile(data);
        let mut parts_by_run = vec![Vec::new(); profile.runs.len()];
        for &part in &self.parts {
            parts_by_run[profile.parts[part].run.index()].push(part);
        }
        parts_by_run
            .into_iter()
            .map(|parts| Self {
                parts,
                ..self.clone()
            })
            .collect()
    }

    /// The runs that have a median: those of [`Self::by_run`] that were kept apart. If the file's runs are no repetitions of
    /// each other, the operand is one run as it is.
    pub fn repeated_runs(&self, data: &Data) -> Vec<Self> {
        let profile = self.profile(data);
        if !profile.has_repeated_runs() {
            return vec![self.clone()];
        }
        let pooled = profile.pooled_runs();
        let runs = self.by_run(data).into_iter().zip(0..);
        runs.filter(|(_, number)| !pooled.contains(&RunId(*number)))
            .map(|(run, _)| run)
            .collect()
    }

    /// The one of the [repeated runs](Self::repeated_runs) whose total lies in the middle.
    pub fn median_run(self, data: &Data) -> Self {
        let mut runs = self.repeated_runs(data);
        runs.retain(|run| !run.parts.is_empty());
        runs.sort_by_cached_key(|run| run.selection(data).total());
        let middle = runs.len() / 2;
        runs.into_iter().nth(middle).unwrap_or(self)
    }

    /// `None` unless this operand's samples come from the baseline.
    fn baseline<'a>(&self, data: &'a Data) -> Option<&'a Baseline> {
        data.baseline
            .as_ref()
            .filter(|_| self.origin == Origin::Baseline)
    }

    pub fn profile<'a>(&self, data: &'a Data) -> &'a Profile {
        self.baseline(data)
            .map_or(&data.profile, |baseline| &baseline.profile)
    }

    pub fn selection<'a>(&'a self, data: &'a Data) -> Selection<'a> {
        Selection {
            excerpt: self.excerpt.as_deref(),
            ..Selection::new(self.profile(data), &self.parts, &self.measure)
        }
    }

    /// `None` unless `joins_names` is set and there is something to join.
    pub fn joining<'a>(&self, data: &'a Data, joins_names: bool) -> Option<&'a Joining> {
        self.baseline(data)
            .map_or(&data.joining, |baseline| &baseline.joining)
            .as_ref()
            .filter(|_| joins_names)
    }

    /// Translates a function id of this operand's file to the id that both operands share. With `joins_names`, `id`
    /// must be the representative of its joined function.
    pub fn shared_id(&self, data: &Data, id: FunctionId, joins_names: bool) -> FunctionId {
        self.baseline(data)
            .map_or(id, |baseline| baseline.shared_ids(joins_names)[id.index()])
    }

    /// The reverse of [`Self::shared_id`]. A function that this operand's file lacks gets an id that it does not use.
    pub fn id_in_file(&self, data: &Data, shared: FunctionId, joins_names: bool) -> FunctionId {
        let Some(baseline) = self.baseline(data) else {
            return shared;
        };
        let found = baseline
            .shared_ids(joins_names)
            .iter()
            .position(|&id| id == shared);
        found.map_or(FunctionId(u32::MAX), |at| {
            representative(self.joining(data, joins_names), FunctionId(at as u32))
        })
    }

    pub fn unjoined_shared_id(&self, data: &Data, id: FunctionId) -> FunctionId {
        self.shared_id(data, id, false)
    }

    pub fn shared_path(&self, data: &Data, path: PathId) -> PathId {
        self.baseline(data)
            .map_or(path, |baseline| baseline.paths[path.index()])
    }

    /// The operand's total. For a heap profile it is the size of the largest snapshot, even if that has no stacks.
    pub fn largest_total(&self, data: &Data) -> i64 {
        let profile = self.profile(data);
        let sizes = profile
            .parts
            .iter()
            .filter(|_| profile.capabilities.snapshots)
            .map(|part| self.measure.total(part));
        sizes.max().unwrap_or_else(|| self.selection(data).total())
    }

    /// The cost of one sample, where costs were sampled.
    pub fn sample_cost(&self, data: &Data) -> Option<f64> {
        let event = &self.measure.event;
        let total: f64 = self
            .profile(data)
            .parts
            .iter()
            .map(|part| self.measure.total(part) as f64)
            .sum();
        match event.samples {
            Some(samples) if samples > 0 => Some(total / samples as f64),
            _ => (event.unit == Unit::Samples && event.decimals == 0).then_some(1.0),
        }
    }
}

impl Operands<Operand> {
    /// Whether both operands are samples of the same profile.
    pub fn compare_within_profile(&self) -> bool {
        self.iter()
            .any(|(_, operand)| operand.origin == Origin::OtherSamples)
    }

    /// The operand whose origin is [`Origin::Profile`]. After a swap it is `before`.
    pub fn of_profile(&self) -> &Operand {
        self.before
            .as_ref()
            .filter(|before| before.origin == Origin::Profile)
            .unwrap_or(&self.after)
    }
}
