//! Where in the machine code each frame was executing.
//!
//! A reader keeps each address as its file states it, in a [`RecordedAddress`]. The pass that names addresses, in the
//! `binaries` crate, makes a second profile in which every location is an [instruction](Location::Instruction). Views
//! get only that one, so the recorded profile can be named again whenever other files come.

use super::{InlinedCode, Object, ObjectId};
use serde::{Deserialize, Serialize};

/// A frame's [`Location`], and whether the frame was inlined into its parent. A profile has millions of frames, so both
/// are packed into four bytes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct FrameCode(u32);

impl FrameCode {
    pub const UNKNOWN: Self = Self(0);

    pub(super) fn of_location(index: usize) -> Self {
        Self((index as u32 + 1) * 2)
    }

    /// The index into [`Addresses::locations`], or `None` if the location is unknown.
    pub fn location(self) -> Option<usize> {
        (self.0 as usize / 2).checked_sub(1)
    }

    /// The same location, for a frame whose function was inlined into that of its parent.
    pub fn inlined(self) -> Self {
        Self(self.0 | u32::from(self != Self::UNKNOWN))
    }

    pub fn is_inlined(self) -> bool {
        self.0 % 2 == 1
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Location {
    Recorded(RecordedAddress),
    /// The address that objdump shows, in the object of the frame's function. For a caller, it may be that of any byte
    /// of the call.
    Instruction(u64),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct RecordedAddress {
    /// `None` where the file does not say which object the address is in.
    pub object: Option<ObjectId>,
    pub address: Address,
    pub role: Role,
    pub stated: Stated,
    /// Where the profiler's own tools put the cost of code that was inlined here. This is the default until the user
    /// chooses otherwise.
    pub usual_inlining: InlinedCode,
}

/// The ways in which profilers say where in an object some code lies.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Address {
    /// The distance from the start of the file.
    FileOffset(u64),
    /// The distance from where the object was loaded: from ELF's first segment, Mach-O's `__TEXT` or PE's image base.
    FromBase(u64),
    /// Where the code lay in memory. A list of symbols names code by this.
    Loaded(u64),
    /// What `perf script` printed. By perf's version, that is an offset in the file or where the code lay in memory.
    Printed(u64),
    /// The distance from the symbol that the frame's function is called after. Static functions may share a name, and
    /// the place of the address within its page tells them apart.
    InSymbol { offset: u64, within_page: u16 },
}

impl Address {
    /// However a file is loaded, its code keeps its place within a page of this size.
    pub const PAGE_BYTES: u64 = 4096;
}

/// What a profile implies about the instruction at an address.
#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub enum Role {
    /// An instruction starts here.
    #[default]
    Executing,
    /// This is one byte before a return address, and so the last of a call.
    Calling,
    /// Either `Executing` or `Calling`: the file does not say which.
    Innermost,
    /// The byte before this one is part of a call. For a caller, `perf script` prints either the return address or
    /// the last byte of the call.
    AfterCall,
    /// A call instruction starts here, or the jump of a tail call.
    CallSite,
}

/// How much the profile itself says about the code at an address. A binary adds only the rest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Stated {
    /// The name of the frame's function is only a placeholder.
    Nothing,
    Name,
    /// The name, the line, and any functions that were inlined there.
    Lines,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Addresses {
    /// Empty once the addresses are named.
    pub objects: Vec<Object>,
    pub locations: Vec<Location>,
    /// The profile's [sites](super::Sites) have the addresses that objdump shows, and a function without a symbol is
    /// called by its address. Valgrind writes them so.
    pub are_in_sites: bool,
    /// The reader used binaries to unwind the stacks, so the file has to be read again when the binaries change.
    pub stacks_depend_on_binaries: bool,
    /// What to tell the user as long as no companion has been matched.
    pub warning_if_unmatched: Option<String>,
}

impl Addresses {
    pub fn recorded(&self, code: FrameCode) -> Option<RecordedAddress> {
        match self.locations[code.location()?] {
            Location::Recorded(address) => Some(address),
            Location::Instruction(_) => None,
        }
    }

    /// The address that objdump shows. 0 is unknown.
    pub fn instruction(&self, code: FrameCode) -> u64 {
        match code.location().map(|index| self.locations[index]) {
            Some(Location::Instruction(address)) => address,
            _ => 0,
        }
    }
}
