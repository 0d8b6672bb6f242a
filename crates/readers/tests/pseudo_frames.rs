//! Frames that are no code are no functions, whichever format has them.

mod support;

use profscope_model::profile::{Excerpt, Keep, Profile, Redaction, Redactor, TimeRange};
use serde_json::{Value, json};
use support::*;

/// Without the entries that keep the other functions' ids in place.
fn names(profile: &Profile) -> Vec<&str> {
    let mut names = support::names(profile);
    names.retain(|name| !name.is_empty());
    names
}

/// The label and the total of each part.
fn parts(profile: &Profile) -> Vec<(&str, i64)> {
    let parts = profile.parts.iter();
    parts.map(|part| (&*part.label, part.total(0))).collect()
}

/// Stacks as `outer;inner`, each of weight 10.
fn speedscope(unit: &str, stacks: &[&str]) -> String {
    let mut frames = Vec::new();
    let mut samples = Vec::new();
    for stack in stacks {
        let first = frames.len();
        frames.extend(stack.split(';').map(|name| json!({"name": name})));
        samples.push((first..frames.len()).collect::<Value>());
    }
    let recording = json!({"unit": unit, "startValue": 0, "samples": samples, "weights": vec![10; stacks.len()]});
    json!({"shared": {"frames": frames}, "profiles": [recording]}).to_string()
}

/// What stands before a stack, and the part that it becomes.
const HEADINGS: [(&str, &str); 17] = [
    ("thread (4711): secret", "secret 4711"),
    ("thread (4711): a; secret", "a; secret 4711"),
    ("thread (0x1267)", "Thread 4711"),
    (
        "process 4710:\"sh\";process 4711:\"/bin/py -k secret\"",
        "py 4711",
    ),
    (
        "process 4710:\"py -c a;secret\";thread (4711): io",
        "io 4711",
    ),
    (
        "process 4711:\"py -c import a\nlog_in('secret', 2\n)\"",
        "py 4711",
    ),
    (
        "Process64 till (4710) Args: -k secret;(Non-Activities);Threads;Thread (4711)",
        "Thread 4711",
    ),
    (
        "Process32 till (4710);Activities;Activity Get(/secret);Thread (4711) (io)",
        "io 4711",
    ),
    ("[secret tid=4711]", "secret 4711"),
    ("[tid=4711]", "Thread 4711"),
    ("secret-4710/4711", "secret 4711"),
    ("secret/2:1-?/4711", "secret/2:1 4711"),
    ("secret-4711", "secret 4711"),
    ("tid:4711", "Thread 4711"),
    ("P4710;T0:4711", "Thread 4711"),
    ("Thread_4711: secret", "secret 4711"),
    ("secret", "secret"),
];

#[test]
fn a_thread_or_a_process_becomes_a_part_and_redaction_removes_it() {
    for (heading, label) in HEADINGS {
        let mut profile = read(format!(
            "{heading};_start;main 3\n{heading};_start;exit 2\n"
        ));
        assert_eq!(names(&profile), ["_start", "main", "exit"], "{heading}");
        assert_eq!(parts(&profile), [(label, 5)]);
        Redactor::new(Redaction::Paths).redact(&mut profile);
        let all = format!("{profile:?}");
        assert!(!all.contains("secret") && !all.contains("471"), "{all}");
    }
}

#[test]
fn threads_are_told_apart_by_their_ids_and_keep_their_own_costs() {
    let profile = read(
        "thread (7);load 1\nthread (7): main;save 2\nthread (8): main;save 4\nthread (8): main 8\n 16\n",
    );
    assert_eq!(
        parts(&profile),
        [("main 7", 3), ("main 8", 12), ("Other samples", 16)]
    );
    let costs = Costs::of(&profile, "samples");
    assert_eq!((costs.self_cost("save"), costs.graph.unassigned()), (6, 24));
    let mixed = read("[io tid=7];java/lang/Thread.run;Till.add 5\ntill-8/9;main;add 2\n");
    assert_eq!(parts(&mixed), [("io 7", 5), ("till 9", 2)]);
}

#[test]
fn functions_that_only_resemble_such_frames_stay() {
    for stacks in [
        &["main;Thread (7);tid:7"][..],
        &["Threads;run", "thread (pool.py:3);run"],
        &["stage-1;run", "main;run"],
        &["clone;start_thread;run", "till;_start;main"],
        &["main;start;run"],
        &["Thread_1;run", "Process orders (2);run"],
        &["main;CPU_TIME;run"],
        &["main;operator new(unsigned long)"],
    ] {
        let mut written: Vec<_> = stacks.iter().flat_map(|stack| stack.split(';')).collect();
        let profile = read(speedscope("none", stacks));
        let mut found = names(&profile);
        for list in [&mut written, &mut found] {
            list.sort_unstable();
            list.dedup();
        }
        assert_eq!(found, written);
    }
}

#[test]
fn a_label_leaves_its_cost_and_its_time_to_its_caller() {
    for label in ["[self]", "[await]", "CPU_TIME", "UNMANAGED_CODE_TIME"] {
        let stacks = [
            &*format!("Thread (7);main;add;{label}"),
            &format!("Thread (8);main;{label}"),
            "Thread (7);main;add",
        ];
        let profile = read(speedscope("nanoseconds", &stacks));
        assert_eq!(names(&profile), ["main", "add"]);
        let costs = Costs::of(&profile, "nanoseconds");
        assert_eq!([costs.self_cost("main"), costs.self_cost("add")], [10, 20]);
        let range = TimeRange { from: 5, to: 18 };
        let excerpt = Excerpt::of_range(&profile, &[0, 1], range, Keep::Found);
        assert_eq!([0, 1].map(|part| excerpt.part(part).total(0)), [5, 8]);
    }
}

#[test]
fn in_a_heap_profile_the_allocator_s_cost_is_its_caller_s() {
    let heaptrack = "v 10400 3\nX ./till\nI 1000 100\ns 4 main\ns 5 _Znwm\ni 10 0 1\ni 20 0 2\nt 1 0\nt 2 1\na 40 2\n+ 0\n# strings: 2\n";
    let frames = [
        "[root]",
        "0x1: <dhat::Alloc as core::alloc::global::GlobalAlloc>::alloc (dhat/src/lib.rs:1:9)",
        "0x2: __rust_alloc (src/main.rs:2:1)",
        "0x3: alloc::raw_vec::finish_grow (alloc/src/raw_vec.rs:4:9)",
        "0x4: main (src/main.rs:7:5)",
    ];
    let points = json!([{"tb": 64, "tbk": 1, "fs": [1, 2, 3, 4]}]);
    let dhat = json!({"dhatFileVersion": 2, "mode": "rust-heap", "pps": points, "ftbl": frames});
    for text in [heaptrack, &dhat.to_string()] {
        let profile = read(text);
        assert_eq!(names(&profile), ["main"]);
        assert_eq!(Costs::of(&profile, "allocated_bytes").self_cost("main"), 64);
    }
}

#[test]
fn the_marker_of_a_recording_is_no_cost() {
    let span = |name: &str, thread: &str, length: u32| json!({"ph": "X", "pid": 1, "tid": thread, "name": name, "ts": 0, "dur": length});
    let spans = json!([
        span("PyTorch Profiler (0)", "PyTorch Profiler", 900),
        span("__cupti_profiler__ (-1)", "cupti", 800),
        span("aten::mm", "main", 7),
    ]);
    let profile = read(spans.to_string());
    assert_eq!(parts(&profile), [("main", 7000)]);
    let node = Costs::of(&profile, "microseconds").node("aten::mm");
    assert_eq!((names(&profile).len(), node.calls), (1, Some(1)));
}

#[test]
fn redaction_leaves_nothing_of_a_line_that_was_skipped() {
    let mut profile = read("Log in\nsecret 5\n\nmain;a 1\nmain;b 2\nmain;c 2\n");
    Redactor::new(Redaction::Paths).redact(&mut profile);
    assert!(!format!("{profile:?}").contains("secret"));
}

#[test]
fn a_program_s_own_numbers_make_no_thread_process_or_marker() {
    for (text, count) in [
        ("epoch-1;train 5\nepoch-2;train 5\n", 3),
        ("P1;solve 5\nP2;solve 5\n", 3),
        ("main;_clone;copy 10\n", 3),
        ("retry (-1) 5\nmain;work 5\n", 3),
    ] {
        let profile = read(text);
        assert_eq!(
            (names(&profile).len(), profile.parts[0].total(0)),
            (count, 10),
            "{text}"
        );
    }
    let span =
        json!([{"name": "GET /orders-2024/17", "ph": "X", "ts": 0, "dur": 9, "pid": 1, "tid": 1}]);
    assert_eq!(names(&read(span.to_string())), ["GET /orders-2024/17"]);
    let java = read("tenant-pool;java/lang/Thread.run;Till.add 5\n");
    assert_eq!(parts(&java), [("tenant-pool", 5)]);
}
