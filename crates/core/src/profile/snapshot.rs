//! A profile as bytes, to be the baseline in another worker. Both workers run the same code, so the layout has no
//! version and may change freely.

use super::Profile;
use crate::{Error, Result};

impl Profile {
    /// It leaves out the costs by line and instruction, which are most of the bytes and of no use to a baseline.
    pub fn to_snapshot(&mut self) -> Vec<u8> {
        let sites: Vec<_> = self.parts.iter_mut().map(|part| std::mem::take(&mut part.sites)).collect();
        let bytes = postcard::to_allocvec(self).expect("every field of a profile has a known length");
        self.parts.iter_mut().zip(sites).for_each(|(part, sites)| part.sites = sites);
        bytes
    }

    pub fn from_snapshot(bytes: &[u8]) -> Result<Self> {
        postcard::from_bytes(bytes).map_err(|_| Error::new("The baseline did not arrive whole. Open it again."))
    }
}
