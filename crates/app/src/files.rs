//! The user's files, as far as the workspace knows them.

use profscope_plan::{Arrival, Given};
use std::any::Any;
use std::rc::Rc;

/// What is known about a file without reading it. Clones are equal; two handles that were made apart are not.
#[derive(Debug, Clone)]
pub struct FileHandle {
    pub name: String,
    /// The name, after those of the folders or the archive that the file was dropped in.
    pub path: String,
    pub size: u64,
    /// In milliseconds since 1970.
    pub last_modified: i64,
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

    /// As far as can be told without reading either.
    pub fn seems_same(&self, other: &Self) -> bool {
        self.size == other.size && self.last_modified == other.last_modified
    }
}

impl PartialEq for FileHandle {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.opaque, &other.opaque)
    }
}
