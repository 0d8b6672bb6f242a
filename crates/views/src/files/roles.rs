//! What a function is to a program, as far as its name and its package show.

use profscope_model::names::{self, Overhead, PackageKind, ParsedName};
use serde::{Deserialize, Serialize};

/// The functions that start a process or a thread. They are known by name, since a profile may not give their library.
const STARTERS: [&str; 7] = [
    "_start",
    "start_thread",
    "thread_start",
    "_pthread_start",
    "clone3",
    "__clone",
    "__clone3",
];
pub(super) const IDLE: &str = "(idle)";
const SCRIPT_ENDINGS: [&str; 7] = [".py", ".rb", ".php", ".js", ".mjs", ".cjs", ".ts"];

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Role {
    /// Code that the program's authors wrote or chose.
    Program,
    /// The program's `main`.
    Main,
    /// The runtime, and what starts a process or a thread.
    Support,
    /// Code that is known only by its address or its object.
    Nameless,
    /// A frame that is no function, such as V8's `(program)`.
    Placeholder,
    /// V8's `(idle)`, which stands for doing nothing.
    Idle,
    Overhead(Overhead),
}

/// How far a function answers for its own cost.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Independence {
    #[default]
    Whole,
    /// A method that the language calls for an operator, such as `__len__`. Its callers decide how often it runs.
    Special,
    /// A piece of its caller's code, such as a list comprehension.
    PartOfCaller,
}

impl Role {
    pub fn is_program(self) -> bool {
        matches!(self, Self::Program | Self::Main)
    }

    /// Nobody can edit what has no name, or is no function.
    pub fn can_be_own(self) -> bool {
        !matches!(self, Self::Nameless | Self::Placeholder | Self::Idle)
    }
}

pub(super) fn independence(name: &ParsedName) -> Independence {
    if name.is_part_of_caller() {
        Independence::PartOfCaller
    } else if name.is_special_method() {
        Independence::Special
    } else {
        Independence::Whole
    }
}

pub(super) fn role(name: &ParsedName, file: &str, kind: PackageKind) -> Role {
    let own = name.own.name;
    let is_in_script = || {
        [name.file, file]
            .iter()
            .any(|file| SCRIPT_ENDINGS.iter().any(|ending| file.ends_with(ending)))
    };
    if kind == PackageKind::Kernel {
        return Role::Overhead(Overhead::Kernel);
    }
    let mut qualified: String = name
        .scopes
        .iter()
        .flat_map(|scope| [scope.name, scope.separator])
        .collect();
    qualified += own;
    // A script may call its own function `free`.
    if let Some(overhead) = Overhead::of(&qualified).filter(|_| !is_in_script()) {
        return Role::Overhead(overhead);
    }
    if own == IDLE {
        return Role::Idle;
    }
    if ["(program)", "(root)"].contains(&own) {
        return Role::Placeholder;
    }
    // `_fini` is a few instructions that run once. It is the last symbol of a stripped library, so a profiler that goes
    // by the nearest symbol gives it the cost of code that has none.
    let is_nameless = own == "_fini"
        || names::is_address(own)
        || own.starts_with(['(', '[', '?']) && !name.is_anonymous();
    let is_starter = name.scopes.is_empty()
        && name.file.is_empty()
        && (STARTERS.contains(&own) || own.starts_with("__libc_start"));
    if is_nameless {
        Role::Nameless
    } else if kind == PackageKind::Runtime || is_starter {
        Role::Support
    } else if ["main", "Main", "_main", "{main}"].contains(&own) && name.closure.is_empty() {
        Role::Main
    } else {
        Role::Program
    }
}
