//! Well-known files that Profscope does not read, each with the way to one that it does.

#[derive(Clone, Copy)]
pub(super) enum Foreign {
    AsyncProfilerPage,
    Blackfire,
    Etl,
    FlameGraphPage,
    Ghc,
    GhcJson,
    GoTrace,
    Gperftools,
    HeapSnapshot,
    Instruments,
    LoopLog,
    Memray,
    MsPrint,
    Perfetto,
    PerfStat,
    PprofTraces,
    PyinstrumentPage,
    Rprof,
    V8Log,
    VTune,
    XdebugTrace,
}

/// The header of an ETL file holds the file's own name, which ends in `.etl`, within this many bytes.
const ETL_HEADER_BYTES: usize = 4096;
/// Fewer records than this may have the shape of Perfetto's packets by chance.
const FEWEST_PERFETTO_PACKETS: usize = 3;

const MEMRAY_MAGIC: &[u8] = b"memray\0";
/// Memray packs its captures with LZ4, which leaves the first bytes as they are, behind a short header.
const LZ4_MAGIC: &[u8] = b"\x04\x22\x4d\x18";
const LZ4_START_BYTES: usize = 64;

/// The bytes that a file starts with.
const MAGIC: [(&[u8], Foreign); 4] = [
    (b"\0\0\0\0\0\0\0\0\x03\0\0\0\0\0\0\0", Foreign::Gperftools),
    (b"\0\0\0\0\x03\0\0\0\0\0\0\0", Foreign::Gperftools),
    (b"go 1.", Foreign::GoTrace),
    (MEMRAY_MAGIC, Foreign::Memray),
];

/// A phrase near the start of a text.
const PHRASES: [(&str, Foreign); 16] = [
    ("BlackfireProbe", Foreign::Blackfire),
    ("0%-\\0%", Foreign::LoopLog),
    ("TRACE START", Foreign::XdebugTrace),
    ("ms_print arguments", Foreign::MsPrint),
    ("Performance counter stats for", Foreign::PerfStat),
    ("heap profile: ", Foreign::Gperftools),
    ("--- contention", Foreign::Gperftools),
    ("--- symbol\nbinary=", Foreign::Gperftools),
    ("sample.interval=", Foreign::Rprof),
    ("Time and Allocation Profiling Report", Foreign::Ghc),
    ("\"cost_centres\"", Foreign::GhcJson),
    (
        "-----------+-------------------------------------------------------",
        Foreign::PprofTraces,
    ),
    ("CPU Time:Effective Time", Foreign::VTune),
    ("vtune: ", Foreign::VTune),
    ("v8-version,", Foreign::V8Log),
    ("\"node_fields\"", Foreign::HeapSnapshot),
];

/// A phrase in lower case near the start of a web page that a profiler wrote.
const PHRASES_OF_PAGES: [(&str, Foreign); 5] = [
    ("pyinstrument", Foreign::PyinstrumentPage),
    ("async-profiler", Foreign::AsyncProfilerPage),
    ("flamegraph", Foreign::FlameGraphPage),
    ("flame graph", Foreign::FlameGraphPage),
    ("flame-graph", Foreign::FlameGraphPage),
];

impl Foreign {
    /// `page` is in lower case.
    pub(super) fn of_page(page: &str) -> Option<Self> {
        // A code host's page may mention any profiler. Its Open Graph tags (`og:`) tell it from a profiler's own page.
        let is_of_site = page.contains("\"og:");
        let mut phrases = PHRASES_OF_PAGES.iter().filter(|_| !is_of_site);
        phrases
            .find(|(phrase, _)| page.contains(phrase))
            .map(|&(_, foreign)| foreign)
    }

    pub(super) fn of_binary(head: &[u8]) -> Option<Self> {
        let contains = |part: &[u8], within: usize| {
            memchr::memmem::find(&head[..head.len().min(within)], part).is_some()
        };
        match MAGIC.iter().find(|(magic, _)| head.starts_with(magic)) {
            Some(&(_, foreign)) => Some(foreign),
            None if head.starts_with(b"bplist") && contains(b"com.apple.xray", usize::MAX) => {
                Some(Self::Instruments)
            }
            None if head.starts_with(LZ4_MAGIC) && contains(MEMRAY_MAGIC, LZ4_START_BYTES) => {
                Some(Self::Memray)
            }
            None if contains(b".\0e\0t\0l\0", ETL_HEADER_BYTES) => Some(Self::Etl),
            None => is_perfetto(head).then_some(Self::Perfetto),
        }
    }

    pub(super) fn of_text(text: &str) -> Option<Self> {
        PHRASES
            .iter()
            .find(|(phrase, _)| text.contains(phrase))
            .map(|&(_, foreign)| foreign)
    }

    pub fn refusal(self) -> &'static str {
        match self {
            Self::AsyncProfilerPage => {
                "This is async-profiler's web page. Run `jfrconv -o collapsed FILE stacks.collapsed` and open its output, \
                 or record with `-o jfr`."
            }
            Self::Blackfire => "This is a Blackfire profile, which Profscope does not read.",
            Self::Etl => {
                "This is a Windows event trace (ETL). Run `samply import FILE --save-only` on Windows, and open its output."
            }
            Self::FlameGraphPage => {
                "This is a flame graph as a web page, which Profscope does not read. Have the profiler write folded stacks, \
                 as with Python's `--collapsed`, or an SVG."
            }
            Self::PyinstrumentPage => {
                "This is pyinstrument's web page, but its data is missing or of an unknown layout. Record with `-r pyisession`."
            }
            Self::Ghc => {
                "This is a GHC profile. Run `ghc-prof-flamegraph FILE`, and open the SVG that it writes."
            }
            Self::GhcJson => {
                "This is a GHC profile as JSON. Record one with `+RTS -p`, run `ghc-prof-flamegraph FILE`, and open its SVG."
            }
            Self::GoTrace => {
                "This is a Go execution trace. Run `go tool trace -pprof=sched FILE > sched.pb.gz`, or record a CPU profile."
            }
            Self::Gperftools => {
                "This is a raw gperftools profile. Run `pprof --proto PROGRAM FILE`, and open its output."
            }
            Self::HeapSnapshot => {
                "This is a heap snapshot, which has objects but no calls. Record with `node --heap-prof` instead."
            }
            Self::Instruments => {
                "This is a .trace of Apple's Instruments. Run `xctrace export --input FILE.trace \
                 --xpath '/trace-toc/run[@number=\"1\"]/data/table[@schema=\"time-profile\"]' > profile.xml`, and open profile.xml."
            }
            Self::LoopLog => {
                "This is the loop profiler's log.out, which has no names or counts. Open the text log that it printed."
            }
            Self::Memray => {
                "This is a Memray capture. Run `memray transform speedscope FILE`, and open its output."
            }
            Self::MsPrint => {
                "This is the output of ms_print. Open the massif.out file that it was made from."
            }
            Self::Perfetto => {
                "This is a Perfetto trace. Run `traceconv json FILE trace.json`, or `traceconv profile` for its samples, and open the output."
            }
            Self::PerfStat => {
                "This is the output of perf stat, which has totals but no functions. Run `perf record -g`, and then `perf script`."
            }
            Self::PprofTraces => {
                "This is the output of `pprof -traces`. Open the profile that it was made from, or save that with \
                 `go tool pprof -proto SOURCE > profile.pb.gz`."
            }
            Self::Rprof => {
                "This is from R's Rprof. In R, run `profile::write_pprof(profile::read_rprof(\"Rprof.out\"), \"r.pb.gz\")`, and open r.pb.gz."
            }
            Self::V8Log => {
                "This is V8's raw log. Run `node --prof-process FILE > ticks.txt`, and open ticks.txt."
            }
            Self::VTune => {
                "This is from Intel VTune, which Profscope does not read. Record with `perf record -g` or `samply record`."
            }
            Self::XdebugTrace => {
                "This is an Xdebug trace. Record a profile instead, with xdebug.mode=profile."
            }
        }
    }
}

/// A Perfetto trace has no magic bytes. It is a protobuf message that holds only packets, each in field 1.
fn is_perfetto(mut head: &[u8]) -> bool {
    (0..FEWEST_PERFETTO_PACKETS).all(|_| {
        let length = head
            .split_off_first()
            .filter(|&&tag| tag == 0x0a)
            .and_then(|_| prost::decode_length_delimiter(&mut head).ok());
        length.and_then(|length| head.split_off(..length)).is_some()
    })
}
