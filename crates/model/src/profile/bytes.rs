//! A profile as bytes, to be the baseline in another worker. Both workers run the same code, so the layout has no
//! version and may change freely.

use super::Profile;
use crate::{Error, Result};

impl Profile {
    pub fn to_bytes(&self) -> Vec<u8> {
        postcard::to_allocvec(self).expect("every field of a profile has a known length")
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        postcard::from_bytes(bytes)
            .map_err(|_| Error::new("The baseline did not arrive whole. Open it again."))
    }
}
