//! The files that may explain a profile, and what the user wants made of them.

use crate::elf::Elf;
use crate::{BuildId, KernelImage, Kind, Source};
use profscope_model::profile::InlinedCode;
use profscope_model::{Error, Result, limits};
use std::cell::OnceCell;
use std::rc::Rc;

#[derive(Clone)]
pub struct Companion {
    /// With as many of its folders as are known.
    pub name: String,
    pub source: Rc<dyn Source>,
}

/// A file that a recording needs, for a [`Finder`].
pub enum Sought<'a> {
    Binary {
        path: &'a str,
        build_id: Option<&'a BuildId>,
    },
    /// The code that the kernel of this release puts into each process, which has no file.
    Vdso {
        release: &'a str,
        build_id: Option<&'a BuildId>,
    },
    /// That of the binary at `path`, which may name it in `link`.
    DebugFile {
        path: &'a str,
        build_id: Option<&'a BuildId>,
        link: Option<&'a str>,
    },
    /// The list does not say which kernel it is of, so the finder must make sure.
    KernelSymbols(&'a KernelImage),
    /// By process id.
    PerfMap(u32),
}

/// Looks for what a `perf.data` needs and the user did not give, and gives the files that might be it, the best first.
pub type Finder = fn(&Sought) -> Vec<Companion>;

#[derive(Clone, Copy)]
pub struct Options {
    /// `None` is as the profile's own tools have it.
    pub inlined_code: Option<InlinedCode>,
    /// The costliest functions are disassembled until this many instructions are.
    pub most_instructions: usize,
    pub finder: Option<Finder>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            inlined_code: None,
            most_instructions: limits::INSTRUCTIONS,
            finder: None,
        }
    }
}

/// An executable among the companions.
pub(crate) struct Executable {
    pub name: String,
    pub opened: Result<Rc<Elf>>,
}

/// No file is looked at before a reader has a use for one. Any file may be among them, as in a build folder.
#[derive(Default)]
pub struct Companions {
    pub options: Options,
    files: Vec<Companion>,
    /// By file.
    kinds: OnceCell<Vec<Result<Option<Kind>>>>,
    executables: OnceCell<Vec<Executable>>,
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
        self.options
            .finder
            .map(|find| find(sought))
            .unwrap_or_default()
    }
}

/// How many parts at the end of two paths are the same.
pub(crate) fn shared_parts(one: &str, other: &str) -> usize {
    let [one, other] = [one, other].map(|path| path.rsplit(['/', '\\']));
    one.zip(other)
        .take_while(|(a, b)| a == b && !a.is_empty())
        .count()
}
