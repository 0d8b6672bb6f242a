//! The hash that a linker gives a file, which tells one build from another. For Mach-O it is the UUID, and for PE
//! the GUID and age of the PDB.

use serde::{Deserialize, Serialize};
use std::fmt;

/// perf keeps at most this many bytes of a build id, and older versions pad a shorter id with zeros.
const PERF_BYTES: usize = 20;

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct BuildId(Vec<u8>);

impl BuildId {
    /// Profilers write zeros, or nothing, for a file that has no id.
    pub fn new(bytes: &[u8]) -> Option<Self> {
        bytes
            .iter()
            .any(|&byte| byte != 0)
            .then(|| Self(bytes.into()))
    }

    pub fn from_hex(text: &str) -> Option<Self> {
        let byte = |at| u8::from_str_radix(text.get(at..at + 2)?, 16).ok();
        let bytes: Option<Vec<_>> = (0..text.len()).step_by(2).map(byte).collect();
        Self::new(&bytes?)
    }

    /// From a GUID as a PE or PDB file stores it. Its first three fields are turned round, so that the id reads as
    /// Windows prints it.
    pub fn of_pdb(mut guid: [u8; 16], age: u32) -> Option<Self> {
        for field in [0..4, 4..6, 6..8] {
            guid[field].reverse();
        }
        Self::new(&[&guid[..], &age.to_be_bytes()].concat())
    }

    /// From Breakpad's id of a Mach-O or PE file: the 32 digits of its UUID or GUID, and then its age, which is 0 for
    /// Mach-O.
    pub fn from_breakpad(text: &str) -> Option<Self> {
        let (digits, age) = text.split_at_checked(32)?;
        let Self(mut bytes) = Self::from_hex(digits)?;
        match u32::from_str_radix(age, 16).ok()? {
            0 => {}
            age => bytes.extend(age.to_be_bytes()),
        }
        Some(Self(bytes))
    }

    pub fn matches(&self, other: &Self) -> bool {
        let byte = |id: &Self, at| id.0.get(at).copied().unwrap_or(0);
        (0..PERF_BYTES).all(|at| byte(self, at) == byte(other, at))
    }
}

impl fmt::Display for BuildId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.iter().try_for_each(|byte| write!(f, "{byte:02x}"))
    }
}
