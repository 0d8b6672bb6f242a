//! The one or two runs that are shown, and what of each is measured.
//!
//! The user's choice of event, parts and order is resolved here and nowhere else. A swap exchanges whole [`Run`]s, so a
//! run's total, graph, lines and facts cannot come apart.

use crate::files::baseline::Baseline;
use crate::files::data::Data;
use profscope_analysis::{Folding, Measure, Selection};
use profscope_model::profile::{FunctionId, PathId, Profile, Unit};
use profscope_protocol::Lens;

/// Something of each run. A profile that is shown alone is `after`.
#[derive(Debug, Clone)]
pub(crate) struct Runs<T> {
    pub before: Option<T>,
    pub after: T,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Side {
    Before,
    After,
}

impl<T> Runs<T> {
    pub fn iter(&self) -> impl Iterator<Item = (Side, &T)> {
        self.before
            .iter()
            .map(|before| (Side::Before, before))
            .chain([(Side::After, &self.after)])
    }

    pub fn map<'a, U>(&'a self, mut make: impl FnMut(Side, &'a T) -> U) -> Runs<U> {
        Runs {
            before: self.before.as_ref().map(|run| make(Side::Before, run)),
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

    /// As it reads within a sentence.
    pub fn run_name(self) -> &'static str {
        match self {
            Self::Before => "the earlier run",
            Self::After => "the later run",
        }
    }
}

/// Something that either run may lack, such as a call.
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

impl<T> From<Runs<Option<T>>> for Pair<T> {
    fn from(runs: Runs<Option<T>>) -> Self {
        Self {
            before: runs.before.flatten(),
            after: runs.after,
        }
    }
}

/// Which of a session's two files a run is. Unless they are swapped, the baseline is the earlier run.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum RunFile {
    Profile,
    Baseline,
}

/// What is measured of one run.
#[derive(Debug, Clone)]
pub(crate) struct Run {
    pub file: RunFile,
    pub parts: Vec<usize>,
    pub measure: Measure,
}

impl Run {
    /// `None` for the run of the profile itself.
    fn baseline<'a>(&self, data: &'a Data) -> Option<&'a Baseline> {
        data.baseline
            .as_ref()
            .filter(|_| self.file == RunFile::Baseline)
    }

    pub fn profile<'a>(&self, data: &'a Data) -> &'a Profile {
        self.baseline(data)
            .map_or(&data.profile, |baseline| &baseline.profile)
    }

    pub fn selection<'a>(&'a self, data: &'a Data) -> Selection<'a> {
        Selection::new(self.profile(data), &self.parts, &self.measure)
    }

    /// `None` unless `fold` is set and there is something to fold.
    pub fn folding<'a>(&self, data: &'a Data, fold: bool) -> Option<&'a Folding> {
        self.baseline(data)
            .map_or(&data.folding, |baseline| &baseline.folding)
            .as_ref()
            .filter(|_| fold)
    }

    /// The id by which the views know a function of this run's file. With `fold`, that must be a representative.
    pub fn shared_id(&self, data: &Data, id: FunctionId, fold: bool) -> FunctionId {
        self.baseline(data)
            .map_or(id, |baseline| baseline.shared_ids(fold)[id.index()])
    }

    pub fn unfolded_shared_id(&self, data: &Data, id: FunctionId) -> FunctionId {
        self.shared_id(data, id, false)
    }

    pub fn shared_path(&self, data: &Data, path: PathId) -> PathId {
        self.baseline(data)
            .map_or(path, |baseline| baseline.paths[path.index()])
    }

    /// The total; of a heap, the size of its largest snapshot, which may have no stacks to show.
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

/// The part of a lens that says what is measured.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Choice {
    pub event: Option<String>,
    /// Parts of the profile, whichever run that is.
    parts: Option<Vec<u32>>,
    swapped: bool,
}

/// How far the chosen parts of the profile were found in its baseline.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum PartMatch {
    /// Also where nothing is chosen, or nothing compared.
    All,
    /// So many were not. They count as having cost nothing in the baseline.
    Lacking(usize),
    /// There would be nothing to compare with, so the choice is not applied.
    None,
}

pub(crate) struct Chosen {
    pub runs: Runs<Run>,
    pub part_match: PartMatch,
}

impl Choice {
    pub fn of(lens: &Lens) -> Self {
        Self {
            event: lens.event.clone(),
            parts: lens.parts.clone(),
            swapped: lens.swapped,
        }
    }

    /// Parts and events that the profile does not have are ignored.
    pub fn resolve(&self, data: &Data) -> Chosen {
        let measures = data.measure(self.event.as_deref());
        let mut of_profile = Run {
            file: RunFile::Profile,
            parts: self.known_parts(&data.profile),
            measure: measures.profile,
        };
        let (Some(baseline), Some(measure)) = (&data.baseline, measures.baseline) else {
            return Chosen {
                runs: Runs {
                    before: None,
                    after: of_profile,
                },
                part_match: PartMatch::All,
            };
        };
        let mut of_baseline = Run {
            file: RunFile::Baseline,
            parts: baseline.profile.default_parts(),
            measure,
        };
        let mut part_match = PartMatch::All;
        if of_profile.parts != data.profile.default_parts() {
            let partners: Vec<_> = of_profile
                .parts
                .iter()
                .filter_map(|&part| baseline.partners_of_parts[part])
                .collect();
            if partners.is_empty() {
                (of_profile.parts, part_match) = (data.profile.default_parts(), PartMatch::None);
            } else {
                if partners.len() < of_profile.parts.len() {
                    part_match = PartMatch::Lacking(of_profile.parts.len() - partners.len());
                }
                of_baseline.parts = partners;
            }
        }
        let (before, after) = if self.swapped {
            (of_profile, of_baseline)
        } else {
            (of_baseline, of_profile)
        };
        Chosen {
            runs: Runs {
                before: Some(before),
                after,
            },
            part_match,
        }
    }

    /// In order, and never none.
    pub fn known_parts(&self, profile: &Profile) -> Vec<usize> {
        let chosen = self.parts.iter().flatten().map(|&part| part as usize);
        let mut parts: Vec<_> = chosen.filter(|&part| part < profile.parts.len()).collect();
        parts.sort();
        parts.dedup();
        if profile.capabilities.snapshots {
            parts.truncate(1);
        }
        if parts.is_empty() {
            profile.default_parts()
        } else {
            parts
        }
    }
}

impl Runs<Run> {
    /// The run of the session's own profile, which is the earlier one after a swap.
    pub fn of_profile(&self) -> &Run {
        self.before
            .as_ref()
            .filter(|before| before.file == RunFile::Profile)
            .unwrap_or(&self.after)
    }
}
