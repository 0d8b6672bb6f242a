//! Chrome's traces, and the JSON of the Firefox Profiler.

mod support;

use profscope_model::ErrorKind;
use serde_json::{Value, json};
use std::io::Read;
use support::*;

fn span(name: &str, start: u32, length: u32) -> Value {
    json!({"ph": "X", "pid": 1, "tid": 1, "name": name, "ts": start, "dur": length})
}

#[test]
fn spans_nest_in_any_order_and_either_form() {
    let edge = |phase: &str, name: &str, at: u32| json!({"ph": phase, "pid": 1, "tid": 1, "name": name, "ts": at});
    let whole = json!([
        span("parse", 10, 30),
        span("parse", 50, 20),
        span("main", 0, 100)
    ])
    .to_string();
    let mixed = json!({"traceEvents": [edge("B", "main", 0), span("parse", 10, 30), edge("B", "parse", 50), edge("E", "parse", 70), edge("E", "main", 100)]});
    for text in [whole.trim_end_matches(']'), &whole, &mixed.to_string()] {
        let profile = read(text);
        let costs = Costs::of(&profile, "microseconds");
        assert_eq!(
            [costs.self_cost("main"), costs.self_cost("parse")],
            [50_000, 50_000],
            "{text}"
        );
        assert_eq!(costs.node("parse").calls, Some(2));
    }
}

#[test]
fn each_of_viztracer_s_spans_is_a_call() {
    let profile = read(fixture("chrome_trace/viztracer.json"));
    let costs = Costs::of(&profile, "microseconds");
    let calls = |name: &str| {
        costs
            .node(
                names(&profile)
                    .into_iter()
                    .find(|found| found.starts_with(name))
                    .unwrap(),
            )
            .calls
    };
    assert_eq!(
        [calls("is_prime ("), calls("leaves (")],
        [Some(6), Some(1 + 2 + 4)]
    );
}

#[test]
fn all_of_firefox_s_layouts_read_alike() {
    for name in ["by-thread", "shared", "raw"] {
        let profile = read(fixture(&format!("firefox/{name}.json")));
        let costs = Costs::of(&profile, "samples");
        let figures = ["main", "layout", "measure"]
            .map(|name| (costs.self_cost(name), costs.inclusive(name)));
        assert_eq!(figures, [(1, 6), (1, 4), (4, 4)], "{name}");
    }
}

#[test]
fn of_spans_with_the_same_times_the_parent_comes_where_the_file_has_other_parents() {
    let mut spans = [
        span("main", 0, 100),
        span("optimise", 10, 90),
        span("pass", 10, 90),
    ];
    for _ in 0..2 {
        let profile = read(json!(spans).to_string());
        let costs = Costs::of(&profile, "microseconds");
        assert_eq!(
            [costs.self_cost("optimise"), costs.self_cost("pass")],
            [0, 90_000]
        );
        spans.reverse();
    }
}

/// From words such as `B main 0` and `E - 10`, where `-` is no name.
fn marks(text: &str) -> profscope_model::profile::Profile {
    let mark = |words: &str| {
        let [phase, name, time] = words.split(' ').collect::<Vec<_>>()[..] else {
            panic!("{words}")
        };
        json!({"ph": phase, "pid": 1, "tid": 1, "name": name.trim_matches('-'), "ts": time.parse::<u32>().unwrap()})
    };
    read(json!(text.split(", ").map(mark).collect::<Vec<_>>()).to_string())
}

#[test]
fn an_end_closes_only_its_own_span() {
    for (text, self_costs, warning) in [
        ("B a 0, E b 4, B b 4, E a 20", [20, 0], None),
        (
            "B a 0, B b 3, E b 15, E a 20, E c 7",
            [8, 12],
            Some("without having begun"),
        ),
        ("B b 6, E - 30, B a 1, E - 6", [5, 24], None),
        ("B a 0, B b 2, E done 9, E a 10", [3, 7], None),
        (
            "B a 0, B b 2, E a 9, E b 10",
            [2, 8],
            Some("overlap without nesting"),
        ),
    ] {
        let profile = marks(text);
        let costs = Costs::of(&profile, "microseconds");
        assert_eq!(
            ["a", "b"].map(|name| costs.self_cost(name) / 1000),
            self_costs,
            "{text}"
        );
        assert!(
            warning.map_or(profile.notes.warnings.is_empty(), |phrase| warns(
                &profile, phrase
            )),
            "{text}"
        );
    }
}

#[test]
fn a_span_is_in_the_file_of_its_arguments_or_its_name() {
    let mut spans = [
        span("load", 0, 1),
        span("load", 1, 1),
        span("run (c.py:3)", 2, 1),
    ];
    spans[0]["args"] = json!({"url": "a.js"});
    spans[1]["args"] = json!({"filename": "b.py", "line": 7});
    let profile = read(json!(spans).to_string());
    let files: Vec<_> = profile
        .functions
        .iter()
        .map(|function| profile.path(function.file))
        .collect();
    assert_eq!(files, ["a.js", "b.py", "c.py"].map(Some));
}

#[test]
fn firefox_s_raw_locations_name_functions_even_within_a_devtools_recording() {
    let locations = [
        "draw (a.js:3:9)",
        "draw (a.js:3:9)[2]",
        "draw (a.js:40)",
        "copy (in libz.so) + 4",
        "copy (in libz.so) + 8",
    ];
    let rows: Vec<_> = (0..locations.len()).map(|row| [row]).collect();
    let table = |column: &str| json!({"schema": {column: 0}, "data": rows});
    let thread = json!({"stringTable": locations, "frameTable": table("location"), "stackTable": table("frame"), "samples": table("stack")});
    let raw = json!({"meta": {"startTime": 1}, "threads": [thread]});
    for file in [raw.clone(), json!({"label": "run", "profile": raw})] {
        let profile = read(file.to_string());
        let found = profile.functions.iter().map(|function| {
            (
                profile.path(function.file),
                function.line,
                profile.path(function.object),
            )
        });
        assert_eq!(names(&profile), ["draw", "draw", "copy"]);
        assert_eq!(
            found.collect::<Vec<_>>(),
            [
                (Some("a.js"), 3, None),
                (Some("a.js"), 40, None),
                (None, 0, Some("libz.so"))
            ]
        );
    }
}

#[test]
fn times_in_different_units_can_be_added_up() {
    let runs = ["speedscope/py-spy.json", "chrome_trace/viztracer.json"]
        .map(|path| (path.to_owned(), read(fixture(path))));
    let sum = profscope_model::profile::merge(runs.into()).unwrap();
    let names = Vec::from_iter(sum.events.iter().map(|event| &*event.name));
    assert_eq!(
        (&names[..], sum.preferred_event),
        (&["seconds", "active"][..], None)
    );
}

fn with_category(mut event: Value, category: &str) -> Value {
    event["cat"] = category.into();
    event
}

#[test]
fn every_span_keeps_its_length_however_spans_overlap() {
    let mut random = Random(7);
    for _ in 0..200 {
        // Times are far enough apart that no overlap passes for rounding.
        let mut time = || 10 * random.below(20) as u32;
        let spans: Vec<_> = (0..8)
            .map(|number| (format!("f{number}"), time(), time() + 10))
            .collect();
        let events = spans
            .iter()
            .map(|(name, at, length)| span(name, *at, *length));
        let profile = read(events.collect::<Value>().to_string());
        let costs = Costs::of(&profile, "microseconds");
        for (name, _, length) in &spans {
            let node = costs.node(name);
            assert_eq!(
                (node.inclusive, node.calls),
                (Some(i64::from(*length) * 1000), Some(1))
            );
        }
        let is_busy = |time: &u32| {
            let mut all = spans.iter();
            all.any(|(_, at, length)| (*at..at + length).contains(time))
        };
        assert_eq!(
            costs.graph.total,
            (0..400).filter(is_busy).count() as i64 * 1000
        );
    }
}

#[test]
fn a_span_that_seems_to_begin_just_before_the_last_one_ends_follows_it() {
    let profile = read(json!([span("load", 0, 101), span("save", 100, 50)]).to_string());
    let costs = Costs::of(&profile, "microseconds");
    assert_eq!(
        [costs.inclusive("load"), costs.inclusive("save")],
        [100_000, 50_000]
    );
    assert_eq!(profile.notes.warnings, []);
}

#[test]
fn too_many_overlapping_spans_are_cut_and_make_the_profile_incomplete() {
    let spans = (0..200).map(|number| span("request", 10 * number, 5000));
    let profile = read(spans.collect::<Value>().to_string());
    assert!(warns(&profile, "Too many spans") && profile.notes.is_incomplete());
}

#[test]
fn kernels_that_overlap_on_a_gpu_do_not_call_each_other() {
    let kernels = [
        span("scan", 0, 60),
        span("scan", 50, 40),
        span("fill", 55, 5),
    ];
    let profile = read(json!(kernels.map(|each| with_category(each, "kernel"))).to_string());
    let costs = Costs::of(&profile, "microseconds");
    assert_eq!(
        [costs.self_cost("scan"), costs.self_cost("fill")],
        [100_000, 5000]
    );
    assert!(profile.frames.iter().all(|frame| frame.parent.is_none()));
}

#[test]
fn clang_s_headers_are_spans_but_other_asynchronous_events_are_not() {
    let edge = |phase: &str, category: &str, at: u32| json!({"ph": phase, "cat": category, "name": category, "id": 0, "pid": 1, "tid": 1, "ts": at});
    // An inner header comes first, and the declaration before an `#include` ends within it.
    let events = json!([
        span("Parse", 5, 10),
        edge("b", "Source", 20),
        edge("e", "Source", 40),
        edge("b", "Source", 10),
        edge("e", "Source", 70),
        edge("b", "fetch", 0),
        edge("e", "fetch", 500),
        span("Frontend", 0, 100),
    ]);
    let profile = read(events.to_string());
    let costs = Costs::of(&profile, "microseconds");
    let source = costs.node("Source");
    assert_eq!((source.inclusive, source.calls), (Some(60_000), Some(2)));
    assert_eq!(
        (costs.graph.total, costs.self_cost("Frontend")),
        (100_000, 35_000)
    );
}

#[test]
fn spans_that_were_made_from_samples_count_no_calls() {
    for category in ["py-spy", "sampleEvent"] {
        let edge = |phase: &str, at: u32| json!({"ph": phase, "cat": category, "name": "work", "pid": 1, "tid": 1, "ts": at});
        let profile = read(json!([edge("B", 0), edge("E", 9)]).to_string());
        let node = Costs::of(&profile, "microseconds").node("work");
        assert_eq!((node.self_cost, node.calls), (Some(9000), None));
    }
}

#[test]
fn a_clock_may_have_started_in_1601_but_a_span_may_not_last_a_century() {
    let text = |length: f64| {
        let at =
            |time: f64, name: &str| json!({"ph": "X", "name": name, "ts": time, "dur": length});
        json!([at(1.34e16, "first"), at(1.34e16 + 1000.0, "second")]).to_string()
    };
    let profile = read(text(500.0));
    assert_eq!(
        Costs::of(&profile, "microseconds").self_cost("first"),
        500_000
    );
    assert_eq!(refusal(text(4e15)).kind, ErrorKind::PastLimit);
}

/// The two events of a V8 profile of thread 1. Its samples are 10 µs apart.
fn v8_profile(id: u32, source: &str, start: u32, nodes: Value, samples: &[u32]) -> [Value; 2] {
    let event = |name: &str, data: Value| json!({"ph": "P", "name": name, "id": id, "pid": 1, "tid": 1, "ts": start, "args": {"data": data}});
    let chunk = json!({"cpuProfile": {"nodes": nodes, "samples": samples}, "timeDeltas": vec![10; samples.len()]});
    [
        event("Profile", json!({"startTime": start, "source": source})),
        event("ProfileChunk", chunk),
    ]
}

fn v8_nodes(name: &str) -> Value {
    json!([{"id": 1, "callFrame": {"functionName": "(root)"}}, {"id": 2, "parent": 1, "callFrame": {"functionName": name}}])
}

#[test]
fn of_two_profilers_that_ran_at_once_only_the_trace_s_own_is_read() {
    let events = [
        v8_profile(1, "SelfProfiling", 0, v8_nodes("repeated"), &[2; 9]),
        v8_profile(2, "Internal", 5, v8_nodes("draw"), &[2; 4]),
        v8_profile(3, "Inspector", 500, v8_nodes("later"), &[2; 3]),
    ];
    let profile = read(json!(events.concat()).to_string());
    assert_eq!(names(&profile), ["draw", "later"]);
    assert_eq!(Costs::of(&profile, "samples").graph.total, 7);
}

#[test]
fn a_v8_profile_that_lacks_nodes_costs_the_trace_no_more_than_those() {
    let whole = v8_profile(1, "Internal", 0, v8_nodes("draw"), &[2; 4]);
    let orphan = json!([{"id": 8, "parent": 7, "callFrame": {"functionName": "orphan"}}]);
    for (nodes, total, is_cut) in [
        (json!([]), 4, false),
        (json!("unreadable"), 4, false),
        (orphan, 6, true),
    ] {
        let damaged = v8_profile(2, "Internal", 900, nodes, &[8, 9]);
        let profile = read(json!([whole.clone(), damaged].concat()).to_string());
        let costs = Costs::of(&profile, "samples");
        assert_eq!((costs.self_cost("draw"), costs.graph.total), (4, total));
        assert_eq!(profile.capabilities.has_cut_stacks, is_cut);
        assert!(profile.notes.is_incomplete());
    }
}

#[test]
fn the_events_may_follow_megabytes_of_metadata() {
    let metadata = json!({"sourceMaps": vec!["x".repeat(1 << 20); 9]});
    let events = json!([span("draw", 0, 5)]);
    let text = |key: &str| format!(r#"{{"metadata": {metadata}, "{key}": {events}}}"#);
    assert_eq!(names(&read(text("traceEvents"))), ["draw"]);
    assert!(refusal(text("rows")).message.contains("no Chrome trace"));
}

#[test]
fn strings_that_pytorch_did_not_escape_are_read() {
    let trace = |name: &[u8]| {
        let start = br#"{"traceName": "D:\runs\a.json", "traceEvents": [{"ph": "X", "ts": 0, "dur": 5, "args": {"from": "C:\lib"}, "name": ""#;
        let end = br#""}, {"ph": "X", "ts": 5, "dur": 1, "name": "a\\b"}]}"#;
        [&start[..], name, end].concat()
    };
    let path = r"C:\Users\nina\net.py(3): step";
    for (written, name) in [(path.as_bytes(), path), (b"op\xfe\x01", "op\u{fffd}\u{1}")] {
        let profile = read(trace(written));
        assert_eq!(names(&profile), [name, r"a\b"]);
        assert!(warns(&profile, "not escaped") && !profile.notes.is_incomplete());
    }
    let wrapped = refusal(trace(b"torn\nname"));
    assert!(wrapped.message.contains("column"), "{wrapped}");
}

#[test]
fn one_value_is_refused_as_soon_as_it_passes_its_limit() {
    let start = br#"{"traceEvents": [], "note": ""#;
    let mut text = std::io::repeat(b'x').take(300 << 20);
    let error =
        profscope_readers::open::read(start.chain(&mut text), Default::default()).unwrap_err();
    assert!(error.message.contains("256 MiB"), "{error}");
    assert!(text.limit() > 40 << 20);
}

#[test]
fn firefox_s_weights_keep_their_fractions() {
    let table = |column: &str| json!({"schema": {column: 0}, "data": [[0]]});
    let samples = json!({"schema": {"stack": 0, "weight": 1}, "data": [[0, 0.25], [0, 1.5]]});
    let thread = json!({"stringTable": ["draw"], "frameTable": table("location"), "stackTable": table("frame"), "samples": samples});
    let profile = read(json!({"meta": {"startTime": 1}, "threads": [thread]}).to_string());
    let cost = Costs::of(&profile, "samples").self_cost("draw");
    assert_eq!((cost, profile.events[0].decimals), (175, 2));
}

#[test]
fn an_annotation_on_a_gpu_has_its_kernels_and_the_time_between_them() {
    let profile = read(fixture("chrome_trace/gpu.json"));
    let totals: Vec<_> = profile
        .parts
        .iter()
        .map(|part| part.total(0) / 1000)
        .collect();
    assert_eq!(totals, [4000, 3000 + 2000 + 100 + 500]);
}
