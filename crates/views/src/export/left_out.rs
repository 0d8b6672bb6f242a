//! What an answer has no room for, and how to get it. Text and JSON say the same.

use crate::base::numbers::count;
use serde::Serialize;
use std::fmt;

#[derive(Debug, Clone, Copy, Serialize)]
pub(crate) struct LeftOut {
    /// What kind of rows they are, in the plural.
    pub of: &'static str,
    pub count: usize,
    /// The options that list them too.
    pub option: &'static str,
}

impl LeftOut {
    /// The rows that `--limit` leaves out, if any.
    pub fn by_limit(of: &'static str, count: usize) -> Option<Self> {
        (count > 0).then_some(Self {
            of,
            count,
            option: "--limit 0",
        })
    }
}

impl fmt::Display for LeftOut {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let of = self
            .of
            .strip_suffix('s')
            .filter(|_| self.count == 1)
            .unwrap_or(self.of);
        write!(
            out,
            "… and {} more {of}; {} lists all",
            count(self.count),
            self.option
        )
    }
}
