//! The orders in which the runs of a series can stand.

use crate::profile::{Profile, Run, RunId};
use serde::{Deserialize, Serialize};

/// Files that were copied or unpacked together get times that are closer than this, and that say nothing.
const LEAST_GAP_MILLISECONDS: i64 = 1000;
/// Where the names have no order at all, any dates will do that lie too far apart for a copy of a small file.
const LEAST_GAP_OF_HASHES: i64 = 100;
/// Three hashes are in alphabetical order by chance once in six times.
const FEWEST_HASHES_SORTED: usize = 4;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum RunOrder {
    /// As the files were given.
    Given,
    /// By the time that each file states.
    Recorded,
    /// By the time at which each file was last changed.
    Modified,
    /// By name, with numbers read as numbers: `run-9` comes before `run-10`.
    Name,
}

impl RunOrder {
    fn time_of(self, run: &Run) -> Option<i64> {
        match self {
            Self::Recorded => run.recorded_at,
            Self::Modified => run.modified_at,
            Self::Given | Self::Name => None,
        }
    }
}

impl Profile {
    /// The runs that are kept apart. Those of equal times go by their names.
    pub fn runs_in(&self, order: RunOrder) -> Vec<RunId> {
        let pooled = self.pooled_runs();
        let mut ids: Vec<_> = (0..self.runs.len() as u32)
            .map(RunId)
            .filter(|id| !pooled.contains(id))
            .collect();
        if order != RunOrder::Given {
            let run = |id: &RunId| &self.runs[id.index()];
            ids.sort_by(|a, b| alphanumeric_sort::compare_str(&run(a).name, &run(b).name));
            ids.sort_by_key(|id| order.time_of(run(id)));
        }
        ids
    }

    /// The differences between the times of neighbours in this order. `None` unless every run has such a time.
    fn gaps_in(&self, order: RunOrder) -> Option<Vec<i64>> {
        let times = self
            .runs_in(order)
            .into_iter()
            .map(|id| order.time_of(&self.runs[id.index()]));
        let times: Vec<_> = times.collect::<Option<_>>()?;
        Some(
            times
                .windows(2)
                .map(|pair| pair[1].saturating_sub(pair[0]))
                .collect(),
        )
    }

    /// Whether the runs can be told apart by this order.
    pub fn has_order(&self, order: RunOrder) -> bool {
        match order {
            RunOrder::Given => self.series.is_some_and(|series| series.order == order),
            RunOrder::Name => true,
            RunOrder::Recorded | RunOrder::Modified => self
                .gaps_in(order)
                .is_some_and(|gaps| gaps.iter().any(|&gap| gap > 0)),
        }
    }

    /// The order of the files' own times, and else that of their names.
    pub(in crate::profile) fn usual_order(&self) -> RunOrder {
        let has_gaps = |order, least| {
            self.gaps_in(order)
                .is_some_and(|gaps| gaps.iter().all(|&gap| gap >= least))
        };
        if self.has_order(RunOrder::Recorded) {
            RunOrder::Recorded
        } else if has_gaps(RunOrder::Modified, LEAST_GAP_MILLISECONDS)
            || has_gaps(RunOrder::Modified, LEAST_GAP_OF_HASHES) && self.are_named_by_hashes()
        {
            RunOrder::Modified
        } else {
            RunOrder::Name
        }
    }

    /// Whether this order only sorts hashes, so that it says nothing about which run came first.
    pub fn is_arbitrary(&self, order: RunOrder) -> bool {
        let is_sorted = match order {
            RunOrder::Name => true,
            RunOrder::Given => {
                self.runs.len() >= FEWEST_HASHES_SORTED
                    && self.runs.is_sorted_by_key(|run| &run.name)
            }
            RunOrder::Recorded | RunOrder::Modified => false,
        };
        self.series
            .is_some_and(|series| series.hides_arbitrary_order)
            || is_sorted && self.are_named_by_hashes()
    }

    /// Whether the names differ only in their numbers, and give another order than this one.
    pub fn do_numbers_contradict(&self, order: RunOrder) -> bool {
        let by_name = self.runs_in(RunOrder::Name);
        let letters = |id: &RunId| {
            self.runs[id.index()]
                .name
                .replace(|c: char| c.is_ascii_digit(), "")
        };
        by_name.iter().all(|id| letters(id) == letters(&by_name[0]))
            && by_name != self.runs_in(order)
    }

    /// Whether the names differ first in a word such as `c63042f`. The names of commits have no order.
    fn are_named_by_hashes(&self) -> bool {
        let names: Vec<_> = self
            .runs_in(RunOrder::Name)
            .into_iter()
            .map(|id| &self.runs[id.index()].name)
            .collect();
        let words = |name: &'_ String| {
            Vec::from_iter(name.split(|c: char| !c.is_alphanumeric()).map(String::from))
        };
        let is_hash =
            |word: &String| word.len() >= 6 && word.chars().all(|c| c.is_ascii_hexdigit());
        let differing = names.windows(2).map(|pair| {
            words(pair[0])
                .into_iter()
                .zip(words(pair[1]))
                .find(|(a, b)| a != b)
        });
        let differing: Vec<_> = differing.flatten().flat_map(<[String; 2]>::from).collect();
        differing.iter().all(is_hash)
            && differing
                .iter()
                .any(|word| word.contains(char::is_alphabetic))
    }
}
