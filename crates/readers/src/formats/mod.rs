//! One module for each format. Each feeds the `Builder` and knows no other format, except where two are forms of
//! one profiler's output: `gmon` uses `gprof`, `opreport_xml` uses `opreport`, V8's other formats use `cpuprofile`,
//! callgrind_annotate's report uses `callgrind`, `flame_graph` uses `folded`, and `simpleperf` uses `perf`.
//!
//! To add a format, write a module with an [`Entry`], and give that a line in [`FORMATS`].

mod callgrind;
mod chrome_trace;
mod cpuprofile;
mod dhat;
mod firefox;
mod flame_graph;
mod folded;
mod gmon;
mod gprof;
mod heapprofile;
mod heaptrack;
mod jfr;
mod loops;
mod massif;
mod nettrace;
mod opreport;
mod opreport_xml;
mod pasted;
mod perf;
mod pprof;
mod pstats;
mod pyinstrument;
mod safari;
mod simpleperf;
mod speedscope;
mod stackprof;
mod xctrace;

pub(crate) use gmon::NEEDS_EXECUTABLE;

use crate::common::reader::{Entry, Head};

/// The first format whose probe accepts the input reads it, so the least distinctive formats come last.
const FORMATS: &[&Entry] = &[
    &perf::data::ENTRY,
    &jfr::ENTRY,
    &nettrace::ENTRY,
    &pstats::ENTRY,
    &simpleperf::ENTRY,
    &stackprof::ENTRY,
    &pprof::ENTRY,
    &callgrind::ENTRY,
    &pyinstrument::ENTRY,
    &safari::ENTRY,
    &speedscope::ENTRY,
    &firefox::ENTRY,
    &dhat::ENTRY,
    &chrome_trace::ENTRY,
    &heapprofile::ENTRY,
    &cpuprofile::ENTRY,
    &flame_graph::ENTRY,
    &opreport_xml::ENTRY,
    &xctrace::ENTRY,
    &heaptrack::ENTRY,
    &massif::ENTRY,
    &pasted::callgrind_annotate::ENTRY,
    &pasted::perf_report::ENTRY,
    &pasted::python_samples::ENTRY,
    &pasted::pstats_text::ENTRY,
    &pasted::pprof_top::ENTRY,
    &pasted::v8_ticks::ENTRY,
    &pasted::sample::ENTRY,
    &pasted::instruments::ENTRY,
    &loops::ENTRY,
    &gprof::ENTRY,
    &opreport::ENTRY,
    &perf::ENTRY,
    &pasted::stack_counts::ENTRY,
    &folded::ENTRY,
    &gmon::ENTRY,
];

/// The format of an input that starts with `head`.
pub(crate) fn detect(head: &Head) -> Option<&'static Entry> {
    FORMATS.iter().copied().find(|entry| (entry.probe)(head))
}

/// The names of all formats for a message, in alphabetical order.
pub(crate) fn listed_names() -> Vec<&'static str> {
    let listed = FORMATS.iter().flat_map(|entry| entry.listed_as);
    let mut names: Vec<_> = listed.copied().collect();
    names.sort_by_key(|name| name.trim_start_matches('.').to_ascii_lowercase());
    names
}
