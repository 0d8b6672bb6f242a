//! The figures of the recorded files are those of pyinstrument's own trees, `pruned.json` and `whole.json`.

mod support;

use profscope_model::ErrorKind;
use profscope_model::profile::Profile;
use serde_json::{Value, json};
use support::*;

/// pyinstrument rounds each call to whole microseconds, and a function has up to six calls.
const ROUNDING_NANOSECONDS: i64 = 3000;

#[track_caller]
fn assert_about(nanoseconds: i64, microseconds: i64) {
    let distance = (nanoseconds - microseconds * 1000).abs();
    assert!(distance <= ROUNDING_NANOSECONDS, "{nanoseconds} ns");
}

fn whole_tree() -> String {
    String::from_utf8(fixture("pyinstrument/whole.json")).unwrap()
}

fn session(records: Value) -> String {
    json!({"frame_records": records}).to_string()
}

fn tree(root: &str) -> String {
    format!(r#"{{"start_time": 0, "cpu_time": 0, "root_frame": {root}}}"#)
}

fn figures(profile: &Profile) -> Vec<(String, i64)> {
    stacks(profile, 0).into_iter().collect()
}

#[test]
fn all_three_forms_of_one_run_agree() {
    for file in ["mill.pyisession", "whole.json", "pruned.json"] {
        let profile = read(fixture(&format!("pyinstrument/{file}")));
        let costs = Costs::of(&profile, "seconds");
        assert_about(costs.inclusive("work"), 89_583);
        assert_eq!(costs.self_cost("work"), 0);
        assert_about(costs.self_cost("Stone.grind"), 42_406 + 16_984);
        assert_about(costs.inclusive("sift"), 16_984);
        assert_about(costs.self_cost("sleep"), 30_192);
        assert_eq!(profile.command(), Some("mill.py"));
        assert_eq!(profile.events[0].samples, Some(8));
        assert!(!names(&profile).contains(&"[self]"));
        assert_eq!(warns(&profile, "leaves small"), file == "pruned.json");
    }
}

#[test]
fn a_session_has_its_thread_its_lines_and_its_times() {
    let profile = read(fixture("pyinstrument/mill.pyisession"));
    assert_eq!(profile.threads[0].name, "MainThread");
    let lines = Costs::of(&profile, "seconds").lines("work");
    assert_eq!(lines.len(), 3);
    for (found, stated) in lines.iter().zip([(18, 42_406), (19, 16_984), (20, 30_192)]) {
        assert_eq!(found.0, stated.0);
        assert_about(found.1, stated.1);
    }
    let times = read(session(json!([[["f"], 0.25], [["g"], 0.5], [["f"], 1]])));
    assert_eq!(sample_times(&times, 0), [0, 250_000_000, 750_000_000]);
}

#[test]
fn a_report_s_tree_gives_the_lines_that_it_can_place() {
    let call = |name: &str, time: f64, attributes: Value, children: Value| json!({"identifier": name, "time": time, "attributes": attributes, "children": children});
    let own_time = call("[self]", 3.0, json!({}), json!([]));
    let attributes = json!({"cOak": 1.0, "cElm": 2.0, "l6": 1.0, "l7": 2.0});
    let grow = call("grow\0a.py\x005", 3.0, attributes, json!([own_time]));
    let main = call("main\0a.py\x001", 3.0, json!({"l2": 3.0}), json!([grow]));
    let profile = read(json!({"frame_tree": main}).to_string());
    let costs = Costs::of(&profile, "seconds");
    assert_eq!(costs.lines("main"), [(2, 3_000_000_000)]);
    assert_eq!(
        costs.lines("Elm.grow"),
        [(6, 1_000_000_000), (7, 2_000_000_000)]
    );
}

#[test]
fn a_report_reads_as_the_tree_within_it() {
    let (data, script) = (
        whole_tree(),
        "let styles = [\n{\"a\": 1}];\n".repeat(10_000),
    );
    for assignment in ["const sessionData", "window.profileSession"] {
        let page = format!(
            "<!DOCTYPE html>\n<html><script>{script}</script><script>\n{assignment} = {data};\n</script></html>"
        );
        assert!(read(&page) == read(&data));
        assert!(
            refusal(&page[..page.len() - 100])
                .message
                .contains("cut off")
        );
    }
}

#[test]
fn an_await_counts_for_the_function_that_awaits() {
    let stack = ["fetch\0a.py\x001\x01l2", "[await]\0<await>\x000"];
    let profile = read(session(json!([[stack, 0.5]])));
    assert_eq!(figures(&profile), [("Thread;fetch ".into(), 500_000_000)]);
}

#[test]
fn combined_sessions_keep_their_threads_apart() {
    let [one, two] = ["One\0<thread>\x001", "Two\0<thread>\x002"];
    let records = json!([[[one, "f"], 1], [[two, "f"], 2], [[one, "f"], 4]]);
    assert_eq!(
        figures(&read(session(records))),
        [
            ("One;f ".into(), 5_000_000_000),
            ("Two;f ".into(), 2_000_000_000)
        ]
    );
}

#[test]
fn a_tree_may_be_deep_but_not_past_the_limit() {
    let nested = |depth| {
        let open = r#"{"function":"f","time":1,"children":["#;
        tree(&(open.repeat(depth) + &"]}".repeat(depth)))
    };
    let profile = read(nested(30_000));
    assert_eq!(profile.frames.len(), 30_000);
    assert_eq!(profile.parts[0].total(0), 1_000_000_000);
    let error = refusal(nested(1_000_002));
    assert!(error.kind == ErrorKind::PastLimit && error.message.contains("frames deep"));
}

#[test]
fn damage_is_named() {
    for (text, phrase) in [
        (session(json!([[["f"], -1]])), "negative"),
        (session(json!([[["f"], 1, 2]])), "more than a stack"),
        (session(json!([[["f"], "1"]])), "wrong kind"),
        (session(json!([])), "no measurements"),
        (tree("null"), "no measurements"),
        (tree(r#"{"function": "f"}"#), "no time"),
        (
            tree(r#"{"time": 1, "children": [{"time": 1.001}]}"#),
            "less time",
        ),
    ] {
        let error = refusal(text);
        assert!(error.message.contains(phrase), "{phrase}: {error}");
    }
}
