//! Adds up the files that a user gave, where some may be bad.

use super::merge::Sum;
use super::merge::successive::{Latest, Named, mark_superseded};
use super::series::Shapes;
use super::{Kinship, Profile, RunOrder, Series, WarningKind};
use crate::{Error, Result};

pub(super) const SOME_LEFT_OUT: &str =
    "Not all of the profiles that were given could be added, so the sum lacks their costs.";
pub(super) const ONLY_LATEST: &str = "Some of these files look like successive profiles of one process, since each holds all that \
                                      the earlier ones do. So only the latest counts. To see what grew, compare two of them.";

/// What several files are to become.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Gathering {
    #[default]
    Sum,
    /// A series, if the files turn out to be whole runs of one program, and else a sum.
    SeriesIfAlike,
    /// A series in which every run stays apart, however much memory that takes. Files of different formats, and threads or
    /// dumps of one run, are still a sum. Without an order, that of the files' times or names is taken.
    Series(Option<RunOrder>),
}

/// A file that is no part of the sum, and why.
pub struct LeftOut {
    pub name: String,
    pub error: Error,
}

pub struct Merged {
    pub profile: Profile,
    /// The files that it is the sum of.
    pub names: Vec<String>,
    pub left_out: Vec<LeftOut>,
}

/// Adds up the first readable file and every later one that can be added to it. It lists the others as left out.
#[derive(Default)]
pub struct Merger {
    gathering: Gathering,
    shapes: Shapes,
    latest: Latest,
    sum: Sum,
    names: Vec<String>,
    left_out: Vec<LeftOut>,
}

impl Merger {
    pub fn new(gathering: Gathering) -> Self {
        let sum = match gathering {
            Gathering::Sum => Sum::default(),
            Gathering::Series(_) => Sum::with_room(usize::MAX).describing_runs(),
            Gathering::SeriesIfAlike => Sum::default().describing_runs(),
        };
        Self {
            gathering,
            sum,
            ..Self::default()
        }
    }
    /// Adds the result of reading one file. If the sum exceeds a limit, only [`Self::finish`] reports that.
    pub fn add(&mut self, name: String, read: Result<Profile>) {
        match read {
            Ok(profile) if self.gathering != Gathering::Sum => {
                self.add_to_sum(Named { name, profile })
            }
            Ok(profile) => {
                for ready in self.latest.take_in(Named { name, profile }) {
                    self.add_to_sum(ready);
                }
            }
            Err(error) => self.left_out.push(LeftOut { name, error }),
        }
    }

    fn add_to_sum(&mut self, Named { name, profile }: Named) {
        let shape = Shapes::of(&profile);
        match self.sum.add(name.clone(), profile) {
            Ok(()) => {
                self.shapes.add(shape);
                self.names.push(name)
            }
            Err(error) => self.left_out.push(LeftOut { name, error }),
        }
    }

    /// Fails only if no file is good, or their sum passes a limit.
    pub fn finish(mut self) -> Result<Merged> {
        for held in self.latest.take_all() {
            self.add_to_sum(held);
        }
        let Self {
            gathering,
            shapes,
            latest,
            sum,
            names,
            left_out,
        } = self;
        match &left_out[..] {
            [only] if names.is_empty() => return Err(only.error.clone()),
            [LeftOut { name, error }, ..] if names.is_empty() => {
                let count = left_out.len();
                let message =
                    format!("None of these {count} files could be opened. {name}: {error}");
                return Err(Error::of_kind(error.kind, message));
            }
            _ => {}
        }
        let mut profile = sum.finish()?;
        if !left_out.is_empty() {
            profile
                .notes
                .warn(WarningKind::Incomplete, None, SOME_LEFT_OUT);
        }
        let mut counts_only_latest = latest.has_dropped;
        if gathering != Gathering::Sum && names.len() > 1 {
            let has_superseded = mark_superseded(&mut profile);
            if shapes.are_whole_runs() {
                let (order, kinship) = match gathering {
                    Gathering::Series(order) => (order, Kinship::Stated),
                    _ => (None, Kinship::Presumed),
                };
                profile.series = Some(Series {
                    order: order.unwrap_or_else(|| profile.usual_order()),
                    kinship,
                    hides_arbitrary_order: false,
                });
            }
            // A series of snapshots says by itself which ones it shows.
            counts_only_latest = has_superseded && profile.series.is_none();
        }
        if counts_only_latest {
            profile.notes.warn(WarningKind::Caution, None, ONLY_LATEST);
        }
        Ok(Merged {
            profile,
            names,
            left_out,
        })
    }
}
