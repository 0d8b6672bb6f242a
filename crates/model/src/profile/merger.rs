//! Adds up the files that a user gave, where some may be bad.

use super::merge::Sum;
use super::merge::successive::{Latest, Named};
use super::{Profile, WarningKind};
use crate::{Error, Result};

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
    latest: Latest,
    sum: Sum,
    names: Vec<String>,
    left_out: Vec<LeftOut>,
}

impl Merger {
    /// Adds the result of reading one file. If the sum exceeds a limit, only [`Self::finish`] reports that.
    pub fn add(&mut self, name: String, read: Result<Profile>) {
        match read {
            Ok(profile) => {
                for ready in self.latest.take_in(Named { name, profile }) {
                    self.add_to_sum(ready);
                }
            }
            Err(error) => self.left_out.push(LeftOut { name, error }),
        }
    }

    fn add_to_sum(&mut self, Named { name, profile }: Named) {
        match self.sum.add(name.clone(), profile) {
            Ok(()) => self.names.push(name),
            Err(error) => self.left_out.push(LeftOut { name, error }),
        }
    }

    /// Fails only if no file is good, or their sum passes a limit.
    pub fn finish(mut self) -> Result<Merged> {
        for held in self.latest.take_all() {
            self.add_to_sum(held);
        }
        let Self {
            latest,
            sum,
            names,
            left_out,
            ..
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
            let message = "Not all of the profiles that were given could be added, so the sum lacks their costs.";
            profile.notes.warn(WarningKind::Incomplete, None, message);
        }
        if latest.has_dropped {
            let message = "Some of these files look like successive profiles of one process, since each holds all that \
                the earlier ones do. So only the latest counts. To see what grew, compare two of them.";
            profile.notes.warn(WarningKind::Caution, None, message);
        }
        Ok(Merged {
            profile,
            names,
            left_out,
        })
    }
}
