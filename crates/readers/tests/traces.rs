//! The JSON of other viewers, speedscope, Chrome and the Firefox Profiler, and flame graphs.

mod support;

use serde_json::json;
use support::*;

const MILLISECOND: i64 = 1_000_000;

fn span(name: &str, start: u32, length: u32) -> serde_json::Value {
    json!({"ph": "X", "pid": 1, "tid": 1, "name": name, "ts": start, "dur": length})
}

#[test]
fn speedscope_gives_the_time_between_two_events_to_the_open_stack() {
    let event = |kind: &str, at: u32, frame: u32| json!({"type": kind, "at": at, "frame": frame});
    let events = [
        event("O", 0, 0),
        event("O", 2, 1),
        event("C", 7, 1),
        event("C", 10, 0),
    ];
    let file = json!({
        "$schema": "https://www.speedscope.app/file-format-schema.json",
        "profiles": [{"type": "evented", "name": "main", "unit": "milliseconds", "startValue": 0, "endValue": 10, "events": events}],
        "shared": {"frames": [{"name": "main"}, {"name": "parse"}]},
    });
    let profile = read(file.to_string());
    let costs = Costs::of(&profile, "milliseconds");
    assert_eq!(
        [costs.self_cost("main"), costs.inclusive("main")],
        [5 * MILLISECOND, 10 * MILLISECOND]
    );
}

#[test]
fn speedscope_reads_a_stack_however_it_is_spaced() {
    let file = |samples: &str| {
        format!(
            r#"{{"shared": {{"frames": [{{"name": "main"}}, {{"name": "parse"}}]}},
                "profiles": [{{"unit": "none", "startValue": 0, "samples": [{samples}], "weights": [1, 2, 4, 8]}}]}}"#
        )
    };
    let profile = read(file("[0,1], [0, 1], [ 0 ,\n 1 ], []"));
    let costs = Costs::of(&profile, "none");
    assert_eq!(
        (costs.self_cost("parse"), profile.parts[0].total(0)),
        (7, 15)
    );
    for damaged in ["[0 1]", "[0,,1]", "[0,-1]", "[0,4294967297]"] {
        let text = file(&format!("{damaged}, [0], [0], [0]"));
        assert!(
            profscope_readers::input::read(text.as_bytes(), None).is_err(),
            "{damaged}"
        );
    }
}

#[test]
fn py_spy_s_lines_are_one_function() {
    let profile = read(fixture("speedscope/py-spy.json"));
    let costs = Costs::of(&profile, "seconds");
    // py-spy reported 58 samples, of 10 ms each. The first has no stack.
    assert_eq!(
        [costs.graph.total, costs.inclusive("main")],
        [580 * MILLISECOND, 570 * MILLISECOND]
    );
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
fn a_flame_graph_has_the_costs_of_the_stacks_that_it_was_drawn_from() {
    let (picture, stacks) = (
        read(fixture("flame_graph/rays.svg")),
        read(fixture("folded/rays.folded")),
    );
    let (drawn, exact) = (
        Costs::of(&picture, "samples"),
        Costs::of(&stacks, "samples"),
    );
    assert_eq!(picture.functions.len(), stacks.functions.len());
    for name in names(&stacks) {
        assert_eq!(
            (drawn.self_cost(name), drawn.inclusive(name)),
            (exact.self_cost(name), exact.inclusive(name)),
            "{name}"
        );
    }
}

#[test]
fn py_spy_s_flame_graph_hangs_from_the_top() {
    let profile = read(fixture("flame_graph/py-spy.svg"));
    let costs = Costs::of(&profile, "samples");
    assert_eq!(
        [
            "main (primes.py:19)",
            "count_primes (primes.py:11)",
            "leaves (primes.py:15)"
        ]
        .map(|name| costs.inclusive(name)),
        [87, 48, 39]
    );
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
            [2, 7],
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
fn a_frame_that_speedscope_never_closes_lasts_to_the_end() {
    let recording = json!({"unit": "none", "startValue": 0, "endValue": 30, "events": [{"type": "O", "at": 5, "frame": 0}]});
    let profile = read(
        json!({"shared": {"frames": [{"name": "main"}]}, "profiles": [recording]}).to_string(),
    );
    assert_eq!(Costs::of(&profile, "none").self_cost("main"), 25);
    assert!(profile.notes.is_incomplete());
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
    assert_eq!(
        profscope_model::profile::merge(runs.into())
            .unwrap()
            .events
            .len(),
        1
    );
}
