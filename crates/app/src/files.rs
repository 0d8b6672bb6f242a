//! The user's files, as far as the workspace knows them.

use profscope_plan::{Arrival, Given};
use std::any::Any;
use std::rc::Rc;

/// What is known about a file without reading it. A handle equals its clones, but not another handle that was made for
/// the same file.
#[derive(Debug, Clone)]
pub struct FileHandle {
    pub name: String,
    /// The name, preceded by the folders or the archive that the file came in, as in `build/src/main.c`.
    pub path: String,
    pub size: u64,
    /// In milliseconds since 1970.
    pub last_modified: i64,
    /// Whether the page that embeds the viewer gave this file, and not the user.
    pub is_from_embedder: bool,
    /// The browser's `File`, which is freed with the last handle. Only `dom::browser_file` looks inside.
    pub opaque: Rc<dyn Any>,
}

/// A file that has been inspected.
pub type GivenFile = Given<FileHandle>;

impl FileHandle {
    pub fn is_from_folder(&self) -> bool {
        self.path.contains('/')
    }

    pub fn arrival(&self) -> Arrival {
        if self.is_from_folder() {
            Arrival::Enclosed
        } else {
            Arrival::Chosen
        }
    }

    /// Whether the two seem to be the same file, as far as can be told without reading them.
    pub fn seems_same(&self, other: &Self) -> bool {
        self.size == other.size && self.last_modified == other.last_modified
    }
}

impl PartialEq for FileHandle {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.opaque, &other.opaque)
    }
}
