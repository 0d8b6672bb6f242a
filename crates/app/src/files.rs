//! The user's files, as far as the workspace knows them.

use std::any::Any;
use std::rc::Rc;

/// What is known about a file without reading it. Clones are equal; two handles that were made apart are not.
#[derive(Debug, Clone)]
pub struct FileHandle {
    pub name: String,
    /// The name, unless [`DroppedFile::into_handle`] has put its folders before it.
    pub path: String,
    pub size: u64,
    /// In milliseconds since 1970.
    pub last_modified: i64,
    /// The browser's `File`, which is freed with the last handle. Only `dom::browser_file` looks inside.
    pub opaque: Rc<dyn Any>,
}

impl FileHandle {
    pub fn is_from_folder(&self) -> bool {
        self.path.contains('/')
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

/// A file that was dropped, pasted or picked.
#[derive(Debug, Clone, PartialEq)]
pub struct DroppedFile {
    pub file: FileHandle,
    /// Inside the dropped folder, with that folder's name; else just the file's name.
    pub path: String,
}

impl DroppedFile {
    pub fn into_handle(self) -> FileHandle {
        FileHandle {
            path: self.path,
            ..self.file
        }
    }

    pub fn is_in_folder(&self) -> bool {
        self.path.contains('/')
    }
}
