//! The files that may explain a profile, and what the user wants made of them.

use crate::elf::Elf;
use crate::{Finder, Inode, Kind, Sought, Source};
use profscope_model::profile::InlinedCode;
use profscope_model::{Error, Result, limits};
use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

#[derive(Clone)]
pub struct Companion {
    /// With as many of its folders as are known.
    pub name: String,
    pub source: Rc<dyn Source>,
}

#[derive(Clone, Copy)]
pub struct Options {
    /// `None` is as the profile's own tools have it.
    pub inlined_code: Option<InlinedCode>,
    /// The costliest functions are disassembled until this many instructions are.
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
    pub opened: Result<Rc<Elf>>,
}

/// A file of an object's name whose code the profile's addresses did not fit.
struct Misfit {
    object: String,
    file: Rc<Elf>,
}

/// No file is looked at before a reader has a use for one. Any file may be among them, as in a build folder.
#[derive(Default)]
pub struct Companions {
    pub options: Options,
    files: Vec<Companion>,
    /// By file.
    kinds: OnceCell<Vec<Result<Option<Kind>>>>,
    executables: OnceCell<Vec<Executable>>,
    finder: Option<Box<dyn Finder>>,
    misfits: RefCell<Vec<Misfit>>,
    has_untried_namesake: Cell<bool>,
}

impl Companions {
    /// Where two files would do equally well, the later is taken.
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

    /// Whether the last reading took a file that turned out not to fit, while another of its name might. Only all of a
    /// profile's addresses show that, so the profile has to be read again, and then gets the other. Asking resets it.
    pub fn wants_another_reading(&self) -> bool {
        self.has_untried_namesake.take()
    }

    pub(crate) fn is_misfit(&self, object: &str, file: &Rc<Elf>) -> bool {
        let is_same = |known: &Misfit| known.object == object && Rc::ptr_eq(&known.file, file);
        self.misfits.borrow().iter().any(is_same)
    }

    /// `namesakes` are the given files that could be the object.
    pub(crate) fn set_aside(&self, object: &str, file: &Rc<Elf>, namesakes: &[Rc<Elf>]) {
        let is_given = namesakes.iter().any(|given| Rc::ptr_eq(given, file));
        if !is_given || self.is_misfit(object, file) {
            return;
        }
        self.misfits.borrow_mut().push(Misfit {
            object: object.into(),
            file: file.clone(),
        });
        let is_untried = |other: &Rc<Elf>| other.has_code() && !self.is_misfit(object, other);
        if namesakes.iter().any(is_untried) {
            self.has_untried_namesake.set(true);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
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

    /// With any file that cannot be read, as it may have been one.
    pub(crate) fn executables(&self) -> &[Executable] {
        let open = |(file, kind): (&Companion, &Result<Option<Kind>>)| {
            let opened = match kind.clone().transpose()? {
                Ok(Kind::Elf) => Elf::open(file.clone()),
                Ok(other) => Err(Error::new(other.refusal()?)),
                Err(error) => Err(error),
            };
            Some(Executable {
                name: file.name.clone(),
                opened,
            })
        };
        self.executables
            .get_or_init(|| self.with_kinds().filter_map(open).collect())
    }

    pub(crate) fn find(&self, sought: &Sought) -> Vec<Companion> {
        let finder = self.finder.as_ref();
        finder.map(|finder| finder.find(sought)).unwrap_or_default()
    }

    pub(crate) fn is_unchanged(&self, found: &Companion, inode: Inode) -> bool {
        let finder = self.finder.as_ref();
        finder.is_some_and(|finder| finder.is_unchanged(found, inode))
    }
}

/// How many parts at the end of two paths are the same.
pub(crate) fn shared_parts(one: &str, other: &str) -> usize {
    let [one, other] = [one, other].map(|path| path.rsplit(['/', '\\']));
    one.zip(other)
        .take_while(|(a, b)| a == b && !a.is_empty())
        .count()
}
