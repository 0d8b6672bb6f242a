//! Explains a profile's addresses by its companions: executables, libraries, debug files, lists of symbols and source
//! maps. A reader asks a [`Locator`] about each address. Nothing here touches a file system, and no code is ever run.

mod binary;
mod build_id;
mod companions;
mod decode;
mod elf;
mod finder;
mod fit;
mod kind;
mod lines;
mod linkage;
mod listing;
mod locator;
mod matching;
mod source;
mod source_maps;
mod symbol_lists;
mod symbols;
mod unwind;

pub use binary::Binary;
pub use build_id::BuildId;
pub use companions::{Companion, Companions, Options};
pub use elf::{Machine, build_id_in_notes};
pub use finder::{FileMapping, Finder, Host, Inode, Sought};
pub use fit::Role;
pub use kind::Kind;
pub use locator::{Locator, ObjectId, Spot};
pub use source::Source;
pub use source_maps::{Origin, SourceMaps};
pub use symbol_lists::{KernelImage, kernel_symbols, perf_map};
pub use symbols::SymbolTable;
pub use unwind::{Caller, Registers, StackCopy, UnwindRule};
