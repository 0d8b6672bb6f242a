//! A profile as bytes, for another worker or for a saved report. Both hold the very viewer that wrote the bytes, so
//! the layout has no version and may change freely.

use super::Profile;
use crate::{Error, Result};

impl Profile {
    pub fn to_snapshot(&self) -> Vec<u8> {
        postcard::to_allocvec(self).expect("every field of a profile has a known length")
    }

    pub fn from_snapshot(bytes: &[u8]) -> Result<Self> {
        postcard::from_bytes(bytes)
            .map_err(|_| Error::new("The profile in this report is damaged. Save the report again."))
    }

    /// All but the costs by line and instruction, which are most of the bytes and of no use to a baseline.
    pub fn without_sites(&mut self) {
        for part in &mut self.parts {
            part.sites = super::Sites::default();
        }
    }
}
