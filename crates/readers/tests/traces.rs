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
