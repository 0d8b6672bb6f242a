//! Which kind of file a profile came from, and what that kind is called.

use super::{Fact, Profile};
use serde::{Deserialize, Serialize};
use std::borrow::Cow;

/// A file format. It is only for naming the file's kind: what can be shown of a profile follows from its
/// [`Capabilities`](super::Capabilities).
///
/// Each reader makes its format with [`Format::new`]. Only the formats that the model must recognise are listed here.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Format {
    name: Cow<'static, str>,
    title: Cow<'static, str>,
}

impl Format {
    pub const CALLGRIND: Self = Self::new("callgrind", "Callgrind");

    /// `name` is for programs, and may never change: the command line's JSON holds it. `title` is for people.
    pub const fn new(name: &'static str, title: &'static str) -> Self {
        Self {
            name: Cow::Borrowed(name),
            title: Cow::Borrowed(title),
        }
    }

    pub fn name(&self) -> &str {
        &self.name
    }
}

impl Profile {
    /// What people call this kind of file. Several tools write Callgrind's format, and their users know it by the
    /// tool's name.
    pub fn format_title(&self) -> &str {
        match self.creator().filter(|_| self.format == Format::CALLGRIND) {
            Some(Fact::CACHEGRIND) => Fact::CACHEGRIND,
            Some(creator) if creator.starts_with("xdebug") => "Xdebug",
            _ => &self.format.title,
        }
    }
}
