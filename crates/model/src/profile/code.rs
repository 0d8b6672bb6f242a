//! The machine code that costs lie in, as far as the user gave the executables.

use super::PathId;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Instruction {
    pub address: u64,
    /// As objdump writes it, with single spaces.
    pub text: String,
    /// Empty for a processor that has only one syntax.
    pub intel_text: String,
    /// The target address, if the instruction is a jump within its routine.
    pub jump: Option<u64>,
    /// The line that it was compiled from, which may be one of an inlined function. Line 0 is unknown.
    pub file: PathId,
    pub line: u32,
}

/// The instructions of one symbol, with all that was inlined into it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Routine {
    pub name: String,
    pub start: u64,
    pub end: u64,
    /// In the order of their addresses.
    pub instructions: Vec<Instruction>,
}

impl Routine {
    /// The index of the instruction that contains the byte at `address`.
    pub fn index_at(&self, address: u64) -> Option<usize> {
        let after = self
            .instructions
            .partition_point(|instruction| instruction.address <= address);
        after.checked_sub(1).filter(|_| address < self.end)
    }
}

/// Those routines of one executable or library that have a cost.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Disassembly {
    pub object: PathId,
    /// Identifies the build of the object. It is `None` if the profile holds two builds, in which one address means
    /// different code.
    pub build: Option<String>,
    /// In the order of their addresses.
    pub routines: Vec<Routine>,
}

impl Disassembly {
    pub fn routine_at(&self, address: u64) -> Option<&Routine> {
        let after = self
            .routines
            .partition_point(|routine| routine.start <= address);
        self.routines[..after]
            .last()
            .filter(|routine| address < routine.end)
    }

    /// The instruction that holds this byte.
    pub fn instruction_at(&self, address: u64) -> Option<&Instruction> {
        let routine = self.routine_at(address)?;
        routine.instructions.get(routine.index_at(address)?)
    }
}
