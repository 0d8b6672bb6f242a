//! A batch is the set of files that the user gave last, such as one drop. Some of its messages and offers have to wait
//! until all its profiles are open.

use super::{OpenProfile, Topic, Workspace};
use crate::files::GivenFile;
use crate::text::counted;

const MOST_STRAYS_NAMED: usize = 6;

#[derive(Default)]
pub struct Batch {
    pub number: u32,
    /// Whether a file of the batch could not be opened. The user's next action clears this.
    pub failed: bool,
    /// Whether to offer to compare or merge the batch's profiles.
    pub offered: bool,
    /// Whether the files came in a folder. The user did not pick them one by one, so a file that is no profile is not
    /// an error.
    pub is_folder: bool,
    pub strays: Vec<Stray>,
}

/// A file that is no profile and does not look like one.
pub struct Stray {
    pub name: String,
    pub message: String,
}

impl Stray {
    pub fn new(file: &GivenFile) -> Self {
        Self {
            name: file.name.clone(),
            message: format!("{}: {}", file.name, file.inspection.refusal),
        }
    }
}

/// What can be done with the profiles that came together.
pub struct Offer {
    /// Offered where exactly two profiles came.
    pub pair: Option<Pair>,
    /// The ids of the profiles that can be merged: none, or at least two.
    pub family: Vec<u32>,
    /// Whether the files in `family` state that they profile the same program.
    pub is_one_program: bool,
}

/// Two profiles to compare.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Pair {
    pub before: u32,
    pub after: u32,
}

impl Workspace {
    pub(super) fn begin_batch(&mut self) {
        self.batch = Batch {
            number: self.batch.number + 1,
            ..Batch::default()
        };
        self.overlays.messages.clear();
        self.overlays.panel = None;
    }

    pub(super) fn batch_profiles(&self) -> impl Iterator<Item = &OpenProfile> {
        self.profiles
            .iter()
            .filter(|profile| profile.arrival.batch == self.batch.number)
    }

    pub(super) fn last_open_failed(&self) -> bool {
        self.batch.failed && self.batch_profiles().next().is_none()
    }

    pub fn offer(&self) -> Option<Offer> {
        if !self.batch.offered {
            return None;
        }
        let infos: Option<Vec<_>> = self
            .batch_profiles()
            .map(|profile| Some((profile.id, profile.info()?)))
            .collect();
        let infos = infos?;
        let members = |family: &str| {
            infos
                .iter()
                .filter(|(_, info)| info.family.as_deref() == Some(family))
                .collect::<Vec<_>>()
        };
        // Two series are two groups of repeated runs, which are there to be compared.
        let families = infos
            .iter()
            .filter(|(_, info)| info.series.is_none())
            .filter_map(|(_, info)| info.family.as_deref().map(members));
        let family = families
            .filter(|members| members.len() > 1)
            .max_by_key(Vec::len)
            .unwrap_or_default();
        let pair = if let [(before, _), (after, _)] = infos[..] {
            Some(Pair { before, after })
        } else {
            None
        };
        (pair.is_some() || !family.is_empty()).then(|| Offer {
            pair,
            is_one_program: family.iter().any(|(_, info)| info.names_program),
            family: family.iter().map(|(id, _)| *id).collect(),
        })
    }

    /// Hands out the batch's companions and reports its stray files. Call it only when no profile is loading.
    pub(super) fn settle_batch(&mut self) {
        self.settle_waiting_companions();
        self.report_strays();
    }

    /// Whether a profile has come with the last files, even one that cannot be opened yet.
    pub(super) fn batch_has_profile(&self) -> bool {
        self.batch_profiles().next().is_some() || self.waiting.has_profile_of(self.batch.number)
    }

    fn report_strays(&mut self) {
        let strays = std::mem::take(&mut self.batch.strays);
        let has_profile = self.batch_has_profile();
        // Files that merely lay beside the profiles get one message for all.
        let came_by_chance = self.batch.is_folder || (has_profile && strays.len() > 1);
        if !came_by_chance {
            for stray in strays {
                self.fail(Topic::Batch, stray.message);
            }
            return;
        }
        if strays.is_empty() {
            return;
        }
        let mut names: Vec<_> = strays
            .iter()
            .take(MOST_STRAYS_NAMED)
            .map(|stray| stray.name.as_str())
            .collect();
        if strays.len() > names.len() {
            names.push("…");
        }
        let names = names.join(", ");
        if has_profile {
            let count = counted(strays.len(), "file");
            self.tell(
                Topic::Batch,
                format!("Left out {count} without a profile: {names}"),
            );
        } else {
            self.fail(
                Topic::Batch,
                format!("No profile is among these files: {names}"),
            );
        }
    }
}
