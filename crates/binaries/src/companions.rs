//! The files that may explain a profile, and what the user wants made of them.

use crate::binary::Binary;
use crate::formats::{self, Fault};
use crate::image::Image;
use crate::source::Part;
use crate::{Finder, Kind, Sought, Source, Trail};
use hashbrown::HashMap;
use profscope_model::profile::{BuildId, InlinedCode, Inode, Object, Recording};
use profscope_model::{Result, limits};
use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

#[derive(Clone)]
pub struct Companion {
    /// The file's name, with as many of its folders as are known.
    pub name: String,
    pub source: Rc<dyn Source>,
}

impl Companion {
    /// A file within this one, under the same name.
    pub(crate) fn part(&self, offset: u64, size: u64) -> Result<Self> {
        Ok(Self {
            name: self.name.clone(),
            source: Rc::new(Part::new(self.source.clone(), offset, size)?),
        })
    }
}

#[derive(Clone, Copy)]
pub struct Options {
    /// `None` follows the convention of the profiler's own tools.
    pub inlined_code: Option<InlinedCode>,
    /// Functions are disassembled, the costliest first, until this many instructions are reached.
    pub most_instructions: usize,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            inlined_code: None,
            most_instructions: limits::INSTRUCTIONS,
        }
    }
}

/// An executable among the companions.
pub(crate) struct Executable {
    pub name: String,
    /// A universal file has an image for each processor.
    pub opened: Result<Vec<Rc<Image>>>,
}

/// A file that has an object's name, but whose code the profile's addresses do not fit.
#[derive(Debug, Clone, PartialEq)]
pub struct Misfit {
    pub(crate) object: String,
    pub(crate) file: String,
}

/// Tells one binary from another.
#[derive(PartialEq, Eq, Hash)]
struct BinaryKey {
    main_file: String,
    debug_file: Option<String>,
    /// The slices of a universal file differ only in this.
    build_id: Option<BuildId>,
}

/// A profile's companions. They may include any file, as a build folder does, so none is read until a profile has a use
/// for companions.
#[derive(Default)]
pub struct Companions {
    pub options: Options,
    files: Vec<Companion>,
    /// The kind of each of `files`.
    kinds: OnceCell<Vec<Result<Option<Kind>>>>,
    executables: OnceCell<Vec<Executable>>,
    finder: Option<Box<dyn Finder>>,
    misfits: Vec<Misfit>,
    /// The loaded binaries. Loading is slow, so unwinding, naming and all the files of a sum share them.
    binaries: RefCell<HashMap<BinaryKey, Rc<Binary>>>,
}

impl Companions {
    /// No two files may have the same name. Where two would do equally well, the later is taken.
    pub fn new(files: Vec<Companion>, options: Options) -> Self {
        Self {
            options,
            files,
            ..Self::default()
        }
    }

    pub fn with_finder(self, finder: impl Finder + 'static) -> Self {
        Self {
            finder: Some(Box::new(finder)),
            ..self
        }
    }

    /// Marks these files as misfits, so that other files of the same names are preferred to them.
    pub fn set_aside(&mut self, misfits: Vec<Misfit>) {
        self.misfits.extend(misfits);
    }

    pub fn forget_misfits(&mut self) {
        self.misfits.clear();
    }

    pub(crate) fn is_misfit(&self, object: &str, image: &Image) -> bool {
        let is_same = |known: &Misfit| known.object == object && known.file == image.file.name;
        self.misfits.iter().any(is_same)
    }

    pub(crate) fn load(
        &self,
        main: &Rc<Image>,
        debug: Option<&Rc<Image>>,
    ) -> std::result::Result<Rc<Binary>, Fault> {
        let key = BinaryKey {
            main_file: main.file.name.clone(),
            debug_file: debug.map(|debug| debug.file.name.clone()),
            build_id: main.build_id.clone(),
        };
        if let Some(known) = self.binaries.borrow().get(&key) {
            return Ok(known.clone());
        }
        let binary = Rc::new(Binary::load(main.clone(), debug.cloned(), self)?);
        self.binaries.borrow_mut().insert(key, binary.clone());
        Ok(binary)
    }

    pub fn files(&self) -> &[Companion] {
        &self.files
    }

    fn with_kinds(&self) -> impl DoubleEndedIterator<Item = (&Companion, &Result<Option<Kind>>)> {
        let kind =
            |file: &Companion| Ok(Kind::of(&file.name, &file.source.head(Kind::HEAD_BYTES)?));
        self.files.iter().zip(
            self.kinds
                .get_or_init(|| self.files.iter().map(kind).collect()),
        )
    }

    pub(crate) fn of_kind(&self, wanted: Kind) -> impl DoubleEndedIterator<Item = &Companion> {
        self.with_kinds()
            .filter_map(move |(file, kind)| (*kind == Ok(Some(wanted))).then_some(file))
    }

    /// The first bytes of a universal file do not show whether it holds executables or object files.
    pub(crate) fn possible_object_files(&self) -> impl Iterator<Item = &Companion> {
        self.of_kind(Kind::ObjectFile)
            .chain(self.of_kind(Kind::MachO))
    }

    /// The executables among the files, and any file that cannot be read, since it may have been one.
    pub(crate) fn executables(&self) -> &[Executable] {
        let open = |(file, kind): (&Companion, &Result<Option<Kind>>)| {
            let opened = kind
                .clone()
                .transpose()?
                .and_then(|kind| formats::open(file, kind));
            Some(Executable {
                name: file.name.clone(),
                opened,
            })
        };
        self.executables
            .get_or_init(|| self.with_kinds().filter_map(open).collect())
    }

    pub(crate) fn find(&self, recording: &Recording, sought: &Sought) -> Vec<Companion> {
        let finder = self.finder.as_ref();
        finder
            .map(|finder| finder.find(recording, sought))
            .unwrap_or_default()
    }

    /// See [`Finder::hear_of`].
    pub fn tell_finder_of(&self, file: &str, objects: &[Object]) {
        if let Some(finder) = &self.finder {
            finder.hear_of(file, objects);
        }
    }

    pub(crate) fn follow(&self, build_id: Option<&BuildId>, trail: &Trail) -> Vec<Companion> {
        let finder = self.finder.as_ref();
        finder
            .zip(build_id)
            .map(|(finder, id)| finder.follow(id, trail))
            .unwrap_or_default()
    }

    pub(crate) fn is_unchanged(
        &self,
        recording: &Recording,
        found: &Companion,
        inode: Inode,
    ) -> bool {
        let finder = self.finder.as_ref();
        finder.is_some_and(|finder| finder.is_unchanged(recording, found, inode))
    }
}

/// How many parts at the end of two paths are the same.
pub(crate) fn shared_parts(one: &str, other: &str) -> usize {
    let [one, other] = [one, other].map(|path| path.rsplit(['/', '\\']));
    one.zip(other)
        .take_while(|(a, b)| a == b && !a.is_empty())
        .count()
}
