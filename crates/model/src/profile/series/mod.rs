//! A series is a sum whose runs are of one program: one for each commit, request or size of input, or heap snapshots of
//! one process. All runs share the profile's tables, and each has its own parts.

mod order;
mod packing;
mod subset;

pub use order::RunOrder;
pub use packing::PackedSums;
pub use subset::{Identities, Subset};

use super::{Format, PartKind, Profile, RunId};
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Series {
    /// The order of the runs until the user chooses another.
    pub order: RunOrder,
    pub kinship: Kinship,
    /// The order was [arbitrary](Profile::is_arbitrary), which the redacted names no longer show.
    pub hides_arbitrary_order: bool,
}

/// How far it is settled that the runs are of one program. Only named functions can show that.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Kinship {
    /// The files only came together.
    Presumed,
    /// The user has said so.
    Stated,
}

/// What the files of a sum are, as far as that decides whether each is a run of its own.
#[derive(Default)]
pub(super) struct Shapes {
    formats: Vec<Format>,
    /// The labels of the files that hold one thread or one dump of Callgrind's.
    pieces: Vec<String>,
}

impl Shapes {
    pub fn of(file: &Profile) -> Self {
        let pieces = match &file.parts[..] {
            [part] if [PartKind::NumberedThread, PartKind::Dump].contains(&part.kind) => {
                vec![part.label.clone()]
            }
            _ => Vec::new(),
        };
        Self {
            formats: vec![file.format.clone()],
            pieces,
        }
    }

    /// Two different entries settle the matter, so no list grows beyond that.
    pub fn add(&mut self, more: Self) {
        fn add_distinct<T: PartialEq>(known: &mut Vec<T>, more: Vec<T>) {
            known.extend(more);
            known.dedup();
            known.truncate(2);
        }
        add_distinct(&mut self.formats, more.formats);
        add_distinct(&mut self.pieces, more.pieces);
    }

    pub fn are_whole_runs(&self) -> bool {
        self.formats.len() == 1 && self.pieces.len() <= 1
    }
}

impl Profile {
    /// Whether it is a series in which one run holds all the others again, as Go's heap profiles of one process do.
    pub fn is_of_one_process(&self) -> bool {
        self.series.is_some() && self.runs.iter().filter(|run| !run.is_superseded).count() == 1
    }

    /// Whether it is a series of runs that are independent of each other, so that they have a median and a spread.
    pub fn has_repeated_runs(&self) -> bool {
        self.series.is_some() && self.runs.iter().all(|run| !run.is_superseded)
    }

    /// The runs that stand for the files that a large sum had no room to keep apart.
    pub fn pooled_runs(&self) -> Vec<RunId> {
        let pools = self
            .parts
            .iter()
            .filter(|part| matches!(part.kind, PartKind::Pool { .. }));
        pools.map(|part| part.run).collect()
    }

    /// How many files are in those runs.
    pub fn pooled_count(&self) -> usize {
        let members = |kind| {
            if let PartKind::Pool { members } = kind {
                members as usize
            } else {
                0
            }
        };
        self.parts.iter().map(|part| members(part.kind)).sum()
    }
}
