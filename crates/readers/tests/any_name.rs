//! Formats are told by their structure. Whatever a function or a thread is called, its file reads back.

mod support;
mod traces_of_dotnet;

use profscope_readers::open;
use serde_json::json;
use support::*;

/// Words that mean something in some format, or to the code that undoes copying. None is longer than a thread's name.
const SHORT_NAMES: [&str; 33] = [
    "ph",
    "selfSize",
    "traceEvents",
    "samples",
    "nodes",
    "head",
    "events: Ir",
    "fn=main",
    "summary: 5",
    "snapshot=1",
    "mem_heap_B=1",
    "> quote",
    ">>=",
    ">",
    "#1",
    "1.5: x",
    "HTTP 1.1: (a)",
    "beef",
    "dead beef",
    "12 34 x",
    "[1]",
    "x [003] y",
    "ilen: 3",
    "4K",
    "a => b",
    "BZh9",
    "GIF8",
    "%PDF",
    "decoder_WEBP",
    "<profile>",
    "Flat profile:",
    "samples % name",
    "(below main)",
];
const LONG_NAMES: [&str; 5] = [
    r#"{"nodes":[],"head":1}"#,
    "Profiling through timer interrupt",
    "Each sample counts as 0.01 seconds.",
    "samples % symbol name",
    "RegExp:a ([b]) 2.5: c",
];

/// Each file has the functions `name` and `leaf`, and a total of 6 in its first event.
fn files(name: &str) -> Vec<(&'static str, String)> {
    let node = |id: u32, name: &str, children: &[u32]| json!({"id": id, "callFrame": {"functionName": name}, "children": children});
    let nodes = [
        node(1, "(root)", &[2]),
        node(2, name, &[3]),
        node(3, "leaf", &[]),
    ];
    let chain = format!(
        "a 1 1.000000:          1 e: \n\t{:>16} leaf+0x1 (/a)\n\t{:>16} {name}+0x2 (/a)\n\n",
        10, 20
    );
    let flat = |name| {
        format!(
            "{:>16} 1 1.000000:          1 e:  {:>16} {name}+0x2 (/a)\n",
            "a", 20
        )
    };
    let heap = format!(
        "snapshot=0\ntime=0\nmem_heap_B=6\nmem_heap_extra_B=0\nmem_stacks_B=0\nheap_tree=peak\n\
         n1: 6 malloc\n n1: 6 0x1: leaf (a.c:1)\n  n0: 6 0x2: {name} (a.c:2)\n"
    );
    let speedscope = json!({
        "$schema": "https://www.speedscope.app/file-format-schema.json",
        "shared": {"frames": [{"name": name}, {"name": "leaf"}]},
        "profiles": [{"type": "sampled", "name": name, "unit": "none", "samples": [[0, 1], [0]], "weights": [4, 2]}],
    });
    let span =
        |name, length| json!({"name": name, "ph": "X", "ts": 0, "dur": length, "pid": 1, "tid": 1});
    let allocation = |name, size, children| json!({"callFrame": {"functionName": name}, "selfSize": size, "children": children});
    let heap_root = allocation(
        "(root)",
        0,
        json!([allocation(
            name,
            2,
            json!([allocation("leaf", 4, json!([]))])
        )]),
    );
    let stackprof = json!({
        "mode": "cpu",
        "frames": {"1": {"name": name, "total_samples": 6}, "2": {"name": "leaf", "total_samples": 4}},
        "raw": [2, 1, 2, 4, 1, 1, 2],
    });
    let frame = |name| format!("{name}\0a.py\x001");
    let records = json!([[[frame(name), frame("leaf")], 4e-9], [[frame(name)], 2e-9]]);
    let trace = json!({"timestamp": 1, "stackFrames": [{"name": "leaf"}, {"name": name}]});
    let safari = json!({"sampleStackTraces": vec![trace; 6], "sampleDurations": vec![1; 6]});
    let escaped = quick_xml::escape::escape(name);
    let row = format!(
        r#"<row><backtrace><frame name="leaf"/><frame name="{escaped}"/></backtrace></row>"#
    );
    let rows = row.repeat(6);
    vec![
        (
            "xctrace",
            format!(
                "<trace-query-result><node><schema name=\"time-profile\"/>\n{rows}\n</node></trace-query-result>"
            ),
        ),
        (
            "instruments-copy",
            format!(
                "Weight\tSelf Weight\tSymbol Name\n6 cycles 100%\t2 cycles\t{name}\n4 cycles 66%\t4 cycles\t leaf\n"
            ),
        ),
        ("stackprof", stackprof.to_string()),
        (
            "pyinstrument",
            json!({"frame_records": records}).to_string(),
        ),
        ("safari", json!({"recording": safari}).to_string()),
        ("speedscope", speedscope.to_string()),
        (
            "chrome-trace",
            json!([span(name, 0.006), span("leaf", 0.004)]).to_string(),
        ),
        ("heapprofile", json!({"head": heap_root}).to_string()),
        (
            "folded",
            format!("{name};leaf 2\n{name};leaf 3\nleaf;leaf 1\n"),
        ),
        (
            "callgrind",
            format!("events: Ir\nfn=(1) {name}\n1 2\nfn=(2) leaf\n1 4\n"),
        ),
        (
            "cpuprofile",
            json!({"nodes": nodes, "samples": [3, 3, 3, 3, 2, 2]}).to_string(),
        ),
        ("perf-script", chain.repeat(6)),
        ("perf-script", (flat(name) + &flat("leaf")).repeat(3)),
        ("massif", heap),
    ]
}

#[test]
fn any_function_name_reads_back() {
    let mut misread = Vec::new();
    for name in SHORT_NAMES.into_iter().chain(LONG_NAMES) {
        for (format, text) in files(name) {
            let reads_back = open::read(text.as_bytes(), Default::default()).is_ok_and(|profile| {
                let found = names(&profile);
                // A .heapprofile always says that its bytes are estimates. The stack that starts at `leaf` looks cut.
                let has_warning = format == "heapprofile" || profile.capabilities.has_cut_stacks;
                let has_no_new_warning = profile.notes.warnings.len() == usize::from(has_warning);
                let is_whole = profile.parts[0].total(0) == 6 && has_no_new_warning;
                profile.format.name() == format
                    && is_whole
                    && found.len() == 2
                    && found.contains(&name)
            });
            if !reads_back {
                misread.push(format!("{name} in {format:?}"));
            }
        }
    }
    assert!(misread.is_empty(), "{misread:#?}");
}

#[test]
fn any_method_name_of_dotnet_reads_back() {
    for name in SHORT_NAMES.into_iter().chain(LONG_NAMES) {
        let (method, mut trace) = (
            format!("Shop.{name}é"),
            traces_of_dotnet::Trace::new(8, false),
        );
        trace.sample(1, 1, &[&method], traces_of_dotnet::MANAGED);
        assert_eq!(names(&read(trace.finish())), [method + "()"]);
    }
}

#[test]
fn a_magic_word_at_its_offset_within_a_name_is_text() {
    let profile = read(format!("{};mustard 1\n", "x".repeat(255)));
    assert_eq!(names(&profile)[1], "mustard");
}

#[test]
fn names_that_together_look_like_a_header_are_still_names() {
    assert_eq!(
        read("events:loop;poll 2\nfn=main;run 3\nfn=main;wait 1\n")
            .format
            .name(),
        "folded"
    );
    assert_eq!(
        read("events: 1 1.0: 5 e:\n\t10 f (/a)\n\nfn=x 2 2.0: 5 e:\n\t10 f (/a)\n\n")
            .format
            .name(),
        "perf-script"
    );
    assert_eq!(
        read("events: Ir 2\nfn=main\n1 5 7\n").format.name(),
        "callgrind"
    );
}

#[test]
fn any_thread_name_reads_back() {
    let mut misread = Vec::new();
    for name in SHORT_NAMES
        .into_iter()
        .chain(["# job", "pool 123", "1234", "|1", "a: b"])
    {
        for time in ["  9.000001:", ""] {
            let frame = |name| format!("{:>16} {name}+0x1 (/a)\n", 401000);
            let chain = format!(
                "{name}  4711{time} cycles: \n\t{}\t{}\n",
                frame("leaf"),
                frame("main")
            );
            let flat = format!("{name:>16}  4711{time} cycles:  {}", frame("leaf"));
            for sample in [chain, flat] {
                let reads_back = open::read(sample.repeat(4).as_bytes(), Default::default())
                    .is_ok_and(|profile| {
                        let parts: Vec<_> = profile
                            .parts
                            .iter()
                            .map(|part| (part.label.clone(), part.total(1)))
                            .collect();
                        parts == [(format!("{name} 4711"), 4)] && profile.notes.warnings.is_empty()
                    });
                if !reads_back {
                    misread.push(sample);
                }
            }
        }
    }
    assert!(misread.is_empty(), "{misread:#?}");
}

#[test]
fn any_path_of_a_perf_object_reads_back() {
    for path in [
        "/a (copy)/b",
        "/a (b/c",
        "/a)/b",
        "/a b/c (deleted)",
        "[vdso]",
    ] {
        let frame = format!("{:>16} f(int)+0x1 ({path})", 401000);
        for sample in [
            format!("a 1 1.0: 5 e:\n\t{frame}\n\n"),
            format!("a 1 1.0: 5 e:  {frame} 4K\n"),
        ] {
            let profile = read(&sample);
            assert_eq!(
                (names(&profile), profile.path(profile.functions[0].object)),
                (vec!["f(int)"], Some(path))
            );
        }
    }
}
