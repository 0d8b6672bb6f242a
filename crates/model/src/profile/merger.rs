//! Adds up the files that a user gave, where some may be bad.

use super::merge::Sum;
use super::merge::successive::{Latest, Named};
use super::{Profile, WarningKind};
use crate::{Error, ErrorKind, Result};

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

/// Takes the files that fit the first good one.
#[derive(Default)]
pub struct Merger {
    latest: Latest,
    sum: Sum,
    names: Vec<String>,
    takes_companions: bool,
    left_out: Vec<LeftOut>,
}

impl Merger {
    /// A limit that the sum passes shows only at the [end](Self::finish).
    pub fn add(&mut self, name: String, read: Result<Profile>) {
        match read {
            Ok(profile) => {
                self.takes_companions |= profile.capabilities.takes_companions;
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

    /// Whether any of the files that were read has a use for companions.
    pub fn takes_companions(&self) -> bool {
        self.takes_companions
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
        let lost_profile = left_out
            .iter()
            .find(|file| file.error.kind.is_about_a_profile());
        if let Some(LeftOut { name, error }) = lost_profile
            .or(left_out.first())
            .filter(|_| names.is_empty())
        {
            let message = format!(
                "None of these {} files could be opened. {name}: {error}",
                left_out.len()
            );
            return Err(if left_out.len() == 1 {
                error.clone()
            } else {
                // The page gives such files to the profile that is open, whatever else lies among them.
                let has_companion = left_out
                    .iter()
                    .any(|file| file.error.kind == ErrorKind::NeedsProfile);
                let is_for_gmon = error.kind == ErrorKind::NeedsExecutable;
                Error::of_kind(
                    if has_companion && !is_for_gmon {
                        ErrorKind::NeedsProfile
                    } else {
                        error.kind
                    },
                    message,
                )
            });
        }
        let mut profile = sum.finish()?;
        if lost_profile.is_some() {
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
