//! Explains a profile's addresses by its companions: executables, libraries, debug files, lists of symbols and source
//! maps. Nothing here touches a file system, and no code is ever run.
//!
//! [`name_addresses`] is the pass from a recorded profile to one with names, lines and disassembly. Readers use only
//! the [`Unwinder`], since a copied stack can be unwound only while its sample is at hand.

mod binary;
mod companions;
mod debug_info;
mod debug_map;
mod decode;
mod finder;
mod fit;
mod formats;
mod image;
mod kind;
mod lines;
mod matching;
mod msvc_names;
mod naming;
mod parsing;
mod pdb;
mod ranges;
mod source;
mod source_maps;
mod symbol_lists;
mod symbols;
mod unwind;
mod unwinder;

pub use companions::{Companion, Companions, Misfit, Options};
pub use finder::{Finder, Sought, Trail, build_id_in_notes};
pub use kind::Kind;
pub use naming::{Named, name_addresses};
pub use source::Source;
pub use unwind::{Caller, Registers, StackCopy, UnwindRule};
pub use unwinder::{Unwinder, WayOut};
