//! One module for each format. Each feeds the [`Builder`] and knows no other format, except where two are forms of
//! one profiler's output: `gmon` uses `gprof`, `opreport_xml` uses `opreport`, V8's other formats use `cpuprofile`,
//! callgrind_annotate's report uses `callgrind`, and `flame_graph` uses `folded`.
//!
//! To add a format, write a module with an [`Entry`], and give that a line in [`FORMATS`].

mod callgrind;
mod chrome_trace;
mod cpuprofile;
pub(crate) mod cut_stacks;
mod dhat;
mod fields;
mod firefox;
mod flame_graph;
mod folded;
mod gmon;
mod gprof;
mod heap;
mod heapprofile;
mod heaptrack;
mod jfr;
mod json;
mod loops;
mod massif;
mod opreport;
mod opreport_xml;
mod pasted;
mod perf;
mod pile;
mod pprof;
mod pstats;
mod roots;
mod scalar;
mod speedscope;
mod threads;
mod units;

pub(crate) use callgrind::locate_addresses;

use crate::input::Aids;
use profscope_model::Result;
use profscope_model::profile::{Builder, Format};
use std::io::BufRead;

/// A reader of a format that is made of lines. Mail quoting, gutters and no-break spaces are already gone;
/// lines that fit no shape are the reader's to [`Builder::skip`].
pub(crate) trait LineReader {
    /// One line, without its line end and trailing white space. It may not be UTF-8.
    fn line(&mut self, line: &[u8], out: &mut Builder) -> Result<()>;

    /// Whole lines, each with its `\n`.
    fn lines(&mut self, block: &[u8], out: &mut Builder) -> Result<()> {
        let mut start = 0;
        for end in memchr::memchr_iter(b'\n', block) {
            out.line += 1;
            self.line(block[start..end].trim_ascii_end(), out)?;
            start = end + 1;
        }
        Ok(())
    }

    fn finish(&mut self, out: &mut Builder) -> Result<()>;
}

/// The start of an input, by which its format is detected. Both forms may end anywhere, even within a line.
pub(crate) struct Head<'a> {
    pub bytes: &'a [u8],
    /// Cleaned up as a [`LineReader`] would get it; empty if the input is not text.
    pub text: &'a str,
}

#[derive(Clone, Copy)]
pub(crate) enum Reader {
    /// Gets the input a block of lines at a time, so the input is never held whole.
    Lines(fn() -> Box<dyn LineReader>),
    /// The same, for a format whose addresses its companions can explain.
    LinesWithAids(for<'a> fn(Aids<'a>) -> Box<dyn LineReader + 'a>),
    /// Takes the input as it likes, in one call.
    Whole(fn(&mut dyn BufRead, &mut Builder) -> Result<()>),
    WholeWithAids(fn(&mut dyn BufRead, Aids, &mut Builder) -> Result<()>),
    /// Takes all of the input, and then all of the executable that wrote it.
    WithExecutable(fn(&[u8], &[u8], &mut Builder) -> Result<()>),
}

/// All that the rest of the crate knows of a format.
pub(crate) struct Entry {
    pub format: &'static Format,
    /// How the message about an unknown file lists it. Empty for a second form of a format that is listed already.
    pub listed_as: &'static [&'static str],
    /// Whether an input that starts like this is in the format. [`Formats::detect`] asks each probe in turn.
    pub probe: fn(&Head) -> bool,
    pub reader: Reader,
}

/// The first of the browser's WebAssembly modules that holds a reader.
#[derive(Clone, Copy)]
enum Module {
    /// `worker.wasm`, which every visit loads.
    Worker,
    /// `readers.wasm`, which is loaded when a file needs it, and has every reader.
    Readers,
}

/// The first whose probe agrees reads the input, so the least distinctive formats come last.
const FORMATS: &[(&Entry, Module)] = &[
    (&perf::data::ENTRY, Module::Readers),
    (&jfr::ENTRY, Module::Readers),
    (&pstats::ENTRY, Module::Readers),
    (&pprof::ENTRY, Module::Readers),
    (&callgrind::ENTRY, Module::Worker),
    (&speedscope::ENTRY, Module::Readers),
    (&firefox::ENTRY, Module::Readers),
    (&dhat::ENTRY, Module::Readers),
    (&chrome_trace::ENTRY, Module::Readers),
    (&heapprofile::ENTRY, Module::Readers),
    (&cpuprofile::ENTRY, Module::Readers),
    (&flame_graph::ENTRY, Module::Readers),
    (&opreport_xml::ENTRY, Module::Readers),
    (&heaptrack::ENTRY, Module::Readers),
    (&massif::ENTRY, Module::Readers),
    (&pasted::callgrind_annotate::ENTRY, Module::Readers),
    (&pasted::perf_report::ENTRY, Module::Readers),
    (&pasted::python_samples::ENTRY, Module::Readers),
    (&pasted::pstats_text::ENTRY, Module::Readers),
    (&pasted::pprof_top::ENTRY, Module::Readers),
    (&pasted::v8_ticks::ENTRY, Module::Readers),
    (&pasted::sample::ENTRY, Module::Readers),
    (&loops::ENTRY, Module::Readers),
    (&gprof::ENTRY, Module::Readers),
    (&opreport::ENTRY, Module::Readers),
    (&perf::ENTRY, Module::Readers),
    (&pasted::stack_counts::ENTRY, Module::Readers),
    (&folded::ENTRY, Module::Readers),
    (&gmon::ENTRY, Module::Readers),
];

/// What a program keeps of an [`Entry`].
#[derive(Clone, Copy)]
pub(crate) struct Known {
    pub format: &'static Format,
    listed_as: &'static [&'static str],
    probe: fn(&Head) -> bool,
    /// `None` if it is in another module.
    pub reader: Option<Reader>,
}

/// All formats, with the readers that one program has.
///
/// Each set is worked out by the compiler. A program therefore never mentions a reader that its set lacks, and the
/// linker leaves that reader out. `tools/check-site.js` checks that it does.
pub(crate) struct Formats([Known; FORMATS.len()]);

impl Formats {
    pub const ALL: Self = Self::of(Module::Readers);
    pub const OF_WORKER_MODULE: Self = Self::of(Module::Worker);

    const fn of(wanted: Module) -> Self {
        let mut known = [Self::known(0, wanted); FORMATS.len()];
        // A `const fn` cannot use iterators.
        let mut index = 1;
        while index < known.len() {
            known[index] = Self::known(index, wanted);
            index += 1;
        }
        Self(known)
    }

    const fn known(index: usize, wanted: Module) -> Known {
        let (entry, module) = FORMATS[index];
        Known {
            format: entry.format,
            listed_as: entry.listed_as,
            probe: entry.probe,
            reader: match (wanted, module) {
                (Module::Worker, Module::Readers) => None,
                _ => Some(entry.reader),
            },
        }
    }

    /// The format of an input that starts with `head`.
    pub(crate) fn detect(&self, head: &Head) -> Option<&Known> {
        self.0.iter().find(|known| (known.probe)(head))
    }

    /// The names of all formats for a message, in alphabetical order.
    pub(crate) fn listed_names(&self) -> Vec<&'static str> {
        let listed = self.0.iter().flat_map(|known| known.listed_as);
        let mut names: Vec<_> = listed.copied().collect();
        names.sort_by_key(|name| name.trim_start_matches('.').to_ascii_lowercase());
        names
    }
}
