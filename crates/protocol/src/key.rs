//! How the page names a function, a file, an object, a package or a class to the worker.

use serde::{Deserialize, Serialize};
use std::fmt;
use std::str::FromStr;

/// A digest of what something is called: for a function, of its name, its file and its object. It does not depend on
/// any table, so a view stays valid when a baseline or an executable adds to the tables.
///
/// A key may instead be a plain number in the file, as a link has it. The worker understands both forms, but answers
/// only with digests. So a link's numbers are [exchanged](crate::Question::ReadLink) before the page compares keys.
#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Key(u64);

impl Key {
    /// Sets the top bit, so that a digest is never mistaken for a number.
    pub fn of_digest(digest: u64) -> Self {
        Self(digest | 1 << 63)
    }

    pub fn of_number(number: u32) -> Self {
        Self(number.into())
    }

    /// `None` for a digest.
    pub fn number(self) -> Option<u32> {
        self.0.try_into().ok()
    }

    pub fn bits(self) -> u64 {
        self.0
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl FromStr for Key {
    type Err = std::num::ParseIntError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.parse().map(Self)
    }
}
