//! speedscope's JSON, as its several writers have it.

mod support;

use profscope_model::ErrorKind;
use serde_json::{Value, json};
use support::*;

const MILLISECOND: i64 = 1_000_000;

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
            profscope_readers::open::read(text.as_bytes(), Default::default()).is_err(),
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
fn a_frame_that_speedscope_never_closes_lasts_to_the_end() {
    let recording = json!({"unit": "none", "startValue": 0, "endValue": 30, "events": [{"type": "O", "at": 5, "frame": 0}]});
    let profile = read(
        json!({"shared": {"frames": [{"name": "main"}]}, "profiles": [recording]}).to_string(),
    );
    assert_eq!(Costs::of(&profile, "none").self_cost("main"), 25);
    assert!(profile.notes.is_incomplete());
}

/// Its frames are `a`, `b` and `c`.
fn file_of(mut recording: Value) -> String {
    recording["unit"] = "none".into();
    recording["startValue"] = 0.into();
    let frames = ["a", "b", "c"].map(|name| json!({"name": name}));
    json!({"shared": {"frames": frames}, "profiles": [recording]}).to_string()
}

/// From words such as `O a 0` and `C a 10`.
fn evented(text: &str) -> String {
    let event = |words: &str| {
        let [kind, name, time] = words.split(' ').collect::<Vec<_>>()[..] else {
            panic!("{words}")
        };
        json!({"type": kind, "frame": "abc".find(name), "at": time.parse::<u32>().unwrap()})
    };
    file_of(json!({"events": text.split(", ").map(event).collect::<Value>()}))
}

fn sampled(weights: Value) -> String {
    file_of(json!({"samples": [[0], [1]], "weights": weights}))
}

#[test]
fn events_of_one_moment_come_in_any_order_and_time_may_step_back_by_its_rounding() {
    for text in [
        "O a 0, O b 2, C b 5, O c 5, C c 9, C a 9",
        "O a 0, O b 2, C b 5, O c 5, C a 9, C c 9",
        "O a 0, O b 2, O c 5, C b 5, C c 9, C a 9",
        "O a 0, O b 2, C b 5, O c 4, C c 9, C a 9",
        "O a 0, C c 2, O c 2, O b 2, C b 5, O c 5, C c 9, C a 9",
    ] {
        let profile = read(evented(text));
        let costs = Costs::of(&profile, "none");
        let inclusive = ["a", "b", "c"].map(|name| costs.inclusive(name));
        assert_eq!(inclusive, [9, 3, 4], "{text}");
        assert_eq!(profile.notes.warnings, [], "{text}");
    }
}

#[test]
fn events_that_no_rounding_explains_are_not_passed_over() {
    let overlapping = read(evented("O a 0, O b 2, C a 5, C b 9"));
    assert_eq!(Costs::of(&overlapping, "none").inclusive("b"), 7);
    assert!(warns(&overlapping, "stays open"));
    for (text, cause) in [
        ("O a 0, C a 50, O b 20, C b 60", "order of time"),
        ("O a 0, C b 5, C a 9", "not open"),
    ] {
        assert!(refusal(evented(text)).message.contains(cause), "{text}");
    }
}

#[test]
fn weights_without_samples_are_left_over_but_samples_need_weights() {
    for (weights, is_doubtful) in [(json!([3, 3, 3]), false), (json!([3, 3, 8]), true)] {
        let profile = read(sampled(weights));
        assert_eq!(Costs::of(&profile, "none").graph.total, 6);
        assert_eq!(warns(&profile, "more weights"), is_doubtful);
    }
    assert!(refusal(sampled(json!([3]))).message.contains("fewer"));
}

#[test]
fn a_weight_keeps_its_value_or_is_refused() {
    for (weights, decimals, costs) in [
        (json!([7e15, 0.25]), 2, [7 * 10i64.pow(17), 25]),
        (json!([4e18, 1]), 0, [4 * 10i64.pow(18), 1]),
        (json!([2e-8, 0.1]), 8, [2, 10i64.pow(7)]),
    ] {
        let profile = read(sampled(weights));
        let found = ["a", "b"].map(|name| Costs::of(&profile, "none").self_cost(name));
        assert_eq!((profile.events[0].decimals, found), (decimals, costs));
        assert_eq!(profile.notes.warnings, []);
    }
    assert!(warns(&read(sampled(json!([4e17, 0.125]))), "rounded to 1"));
    for text in [
        sampled(json!([1e19, 1])),
        sampled(json!([1e10, 1])).replace("none", "seconds"),
    ] {
        assert_eq!(refusal(text).kind, ErrorKind::PastLimit);
    }
}

#[test]
fn a_line_tells_namesakes_apart_unless_it_is_the_one_that_was_running() {
    let frames = [(4, 1), (9, 1), (9, 30)].map(
        |(line, column)| json!({"name": "run", "file": "jobs.py", "line": line, "col": column}),
    );
    let recording =
        json!({"unit": "none", "startValue": 0, "samples": [[0], [1], [2]], "weights": [1, 1, 1]});
    for (exporter, count) in [("pyinstrument", 3), ("py-spy@0.4", 1), ("memray@1.2", 1)] {
        let file =
            json!({"exporter": exporter, "shared": {"frames": frames}, "profiles": [recording]});
        assert_eq!(read(file.to_string()).functions.len(), count, "{exporter}");
    }
}

#[test]
fn a_file_that_speedscope_saved_again_keeps_the_lines_of_a_function_together() {
    let frame = |line| serde_json::json!({"name": "main", "file": "job.py", "line": line});
    let file = serde_json::json!({
        "exporter": "speedscope@1.22.2",
        "shared": {"frames": [frame(43), frame(44)]},
        "profiles": [{"type": "sampled", "unit": "none", "startValue": 0, "samples": [[0], [1]], "weights": [1, 1]}],
    });
    assert_eq!(names(&read(file.to_string())), ["main"]);
}

/// A file of py-spy. Each thread is a list of stacks, each with its number of samples of one millisecond.
fn of_py_spy(threads: &[&[(&[usize], usize)]]) -> profscope_model::profile::Profile {
    let frames = [
        ("<module>", "app.py"),
        ("work", "app.py"),
        ("Condition.wait", "/usr/lib/python3.11/threading.py"),
        ("_worker", "concurrent/futures/thread.py"),
        ("wait", "my_threading.py"),
    ];
    let profile = |stacks: &&[(&[usize], usize)]| {
        let samples = Vec::from_iter(stacks.iter().flat_map(|&(stack, count)| vec![stack; count]));
        json!({"type": "sampled", "name": "", "unit": "seconds", "startValue": 0, "weights": vec![0.001; samples.len()], "samples": samples})
    };
    let file = json!({
        "exporter": "py-spy@0.4.4",
        "shared": {"frames": frames.map(|(name, file)| json!({"name": name, "file": file, "line": 1}))},
        "profiles": Vec::from_iter(threads.iter().map(profile)),
    });
    read(file.to_string())
}

#[test]
fn py_spys_active_time_leaves_out_an_idle_pool_and_the_thread_that_waits_for_it() {
    let profile = of_py_spy(&[
        &[(&[0, 2], 90), (&[0, 4], 10)],
        &[(&[3, 1], 90)],
        &[(&[3], 90)],
    ]);
    assert_eq!(
        profile.events[profile.preferred_event.unwrap()].name,
        "active"
    );
    let costs = |event| {
        ["work", "wait", "Condition.wait", "_worker"]
            .map(|name| Costs::of(&profile, event).self_cost(name) / MILLISECOND)
    };
    assert_eq!(costs("seconds"), [90, 10, 90, 90]);
    assert_eq!(costs("active"), [90, 10, 0, 0]);

    let runs =
        [profile, read(fixture("speedscope/pyinstrument.json"))].map(|run| (String::new(), run));
    assert_eq!(
        profscope_model::profile::merge(runs.into())
            .unwrap()
            .preferred_event,
        None
    );
}

#[test]
fn py_spys_main_thread_keeps_its_wait_if_no_other_thread_works() {
    let profile = of_py_spy(&[&[(&[0, 2], 100)], &[(&[3], 80), (&[3, 1], 10)]]);
    let active = Costs::of(&profile, "active");
    assert_eq!(
        ["Condition.wait", "work", "_worker"].map(|name| active.self_cost(name) / MILLISECOND),
        [100, 10, 0]
    );
    assert_eq!(of_py_spy(&[&[(&[0, 2], 100)]]).preferred_event, None);
}

#[test]
fn the_module_of_a_renamed_python_file_follows_its_functions() {
    let script = |file: &str, function: &str| {
        let frames = ["<module>", function].map(|name| json!({"name": name, "file": file}));
        let recording = json!({"type": "sampled", "name": "", "unit": "seconds", "startValue": 0, "weights": [1], "samples": [[0, 1]]});
        read(json!({"shared": {"frames": frames}, "profiles": [recording]}).to_string())
    };
    let matched = |after| {
        profscope_analysis::match_functions(&script("/app/old.py", "work"), &after)
            .iter()
            .flatten()
            .count()
    };
    assert_eq!(matched(script("/app/new.py", "work")), 2);
    assert_eq!(matched(script("/app/new.py", "other")), 0);
}

#[test]
fn py_spys_active_time_leaves_out_a_heartbeat_but_no_thread_that_is_waited_for() {
    let of_second_thread = |main: &[usize]| {
        let profile = of_py_spy(&[&[(main, 100)], &[(&[3, 4], 95), (&[3, 1], 3)]]);
        Costs::of(&profile, "active").self_cost("wait") / MILLISECOND
    };
    assert_eq!(of_second_thread(&[0, 1]), 0);
    assert_eq!(of_second_thread(&[0, 2]), 95);
}
