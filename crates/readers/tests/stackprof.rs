//! The figures of the recorded files are those that `stackprof --text` and `stackprof --method` print.

mod support;

use profscope_model::ErrorKind;
use profscope_model::profile::{Evidence, Profile};
use serde_json::{Value, json};
use support::*;

/// `main` calls `leaf` in two samples, and then runs by itself in one. `changes` replace or add keys.
fn written(changes: Value) -> String {
    let mut dump = json!({
        "mode": "wall",
        "samples": 3,
        "missed_samples": 0,
        "frames": {
            "8": {"name": "main", "file": "a.rb", "total_samples": 3, "samples": 1},
            "16": {"name": "leaf", "file": "a.rb", "total_samples": 2, "samples": 2},
        },
        "raw": [2, 8, 16, 2, 1, 8, 1],
    });
    for (key, value) in changes.as_object().unwrap() {
        dump[key] = value.clone();
    }
    dump.to_string()
}

/// A marshalled dump with this `metadata` and one frame of 3 samples, which has this `name`.
fn marshalled(metadata: &[u8], name: &[u8]) -> Vec<u8> {
    [
        b"\x04\x08{\x0a:\x09mode:\x08cpu:\x0dintervali\x06:\x0csamplesi\x08:\x0dmetadata",
        metadata,
        b":\x0bframes{\x06i\x06{\x08:\x09name",
        name,
        b";\x08i\x08:\x12total_samplesi\x08",
    ]
    .concat()
}

fn assert_costs(profile: &Profile, total: i64, rows: &[(&str, i64, i64)]) {
    let costs = Costs::of(profile, "samples");
    assert_eq!(costs.graph.total, total);
    for &(name, self_cost, inclusive) in rows {
        assert_eq!(
            (costs.self_cost(name), costs.inclusive(name)),
            (self_cost, inclusive),
            "{name}"
        );
    }
    assert_eq!(profile.notes.warnings, []);
}

#[test]
fn wall_mode_has_stacks_with_lines_and_times() {
    let profile = read(fixture("stackprof/wall.dump"));
    let rows = [
        ("Dough#knead", 101, 101),
        ("Dough#fold", 0, 25),
        ("Object#étiquettes", 5, 5),
        ("Kernel#sleep", 20, 20),
        ("(garbage collection)", 0, 6),
    ];
    assert_costs(&profile, 132, &rows);
    assert_eq!(
        Costs::of(&profile, "samples").lines("Object#bake"),
        [(20, 106), (21, 76), (22, 25), (23, 5), (25, 20)]
    );
    // The first of `raw_timestamp_deltas`, and the distance between the first and last of `raw_sample_timestamps`.
    assert_eq!(
        Costs::of(&profile, "microseconds").graph.total,
        1014 + 130_999
    );
    let times = sample_times(&profile, 0);
    assert_eq!((times.len(), times[131]), (132, 130_999_000));
}

#[test]
fn json_reads_as_marshal_does() {
    let profile = read(fixture("stackprof/cpu.json"));
    let rows = [("Dough#knead", 90, 90), ("Object#étiquettes", 4, 6)];
    assert_costs(&profile, 97, &rows);
    assert_eq!(
        Costs::of(&profile, "samples").lines("Dough#knead"),
        [(9, 90)]
    );
    // The gaps between samples of CPU time are no cost.
    assert_eq!(profile.events.len(), 1);
}

#[test]
fn the_allocations_between_samples_are_not_called_missed() {
    let profile = read(fixture("stackprof/object.dump"));
    assert_costs(&profile, 127, &[("Object#étiquettes", 127, 127)]);
    let missing_a_quarter = read(written(json!({"missed_samples": 1})));
    assert!(warns(&missing_a_quarter, "missed 25%"));
}

#[test]
fn without_raw_the_stated_sums_count() {
    let profile = read(fixture("stackprof/sums.dump"));
    let rows = [
        ("Dough#knead", 89, 89),
        ("Dough#fold", 0, 23),
        ("Object#bake", 0, 95),
    ];
    assert_costs(&profile, 98, &rows);
    assert_eq!(profile.capabilities.evidence, Evidence::Stated);
    let costs = Costs::of(&profile, "samples");
    assert_eq!(costs.call("Object#bake", "Dough#knead").cost, Some(66));
    assert_eq!(costs.lines("Dough#knead"), [(9, 89)]);
    // The dump says 69, which is three times the function's inclusive cost.
    let recursion = costs.call("Dough#fold", "Dough#fold");
    assert_eq!(costs.graph.counted_once(&recursion).cost, None);
}

#[test]
fn a_merged_dump_has_digests_for_ids() {
    let [main, leaf] = ["a1", "b2"].map(|digits| digits.repeat(32));
    let frames = json!({
        &main: {"name": "main", "total_samples": 5, "samples": 1, "edges": {&leaf: 4}},
        &leaf: {"name": "leaf", "total_samples": 4, "samples": 4},
    });
    let profile = read(written(json!({"frames": frames, "raw": null})));
    let call = Costs::of(&profile, "samples").call("main", "leaf");
    assert_eq!(call.cost, Some(4));
}

#[test]
fn metadata_is_not_kept() {
    for file in ["wall.dump", "cpu.json"] {
        let bytes = fixture(&format!("stackprof/{file}"));
        assert!(String::from_utf8_lossy(&bytes).contains("s3cret"));
        assert!(!format!("{:?}", read(bytes)).contains("s3cret"));
    }
}

#[test]
fn an_object_that_writes_itself_is_numbered_after_its_variables() {
    // The dump is object 0. The zone of the time is object 1, and the time is object 2.
    let time = b"Iu:\x09Time\x06x\x06:\x09zone\"\x08UTC";
    assert_eq!(names(&read(marshalled(time, b"@\x06"))), ["UTC"]);
}

#[test]
fn gaps_give_the_times_where_timestamps_are_absent_or_out_of_order() {
    for timestamps in [json!(null), json!([5000, 1, 9000])] {
        let profile = read(written(
            json!({"raw_timestamp_deltas": [10, 20, 40], "raw_sample_timestamps": timestamps}),
        ));
        assert_eq!(sample_times(&profile, 0), [0, 20_000, 60_000]);
        assert_eq!(Costs::of(&profile, "microseconds").self_cost("leaf"), 30);
    }
    let too_few = read(written(json!({"raw_timestamp_deltas": [10, 20]})));
    assert!(too_few.timeline.is_none() && warns(&too_few, "no timeline"));
}

#[test]
fn the_time_of_a_long_call_to_c_does_not_go_to_the_collector() {
    let dump = json!({
        "mode": "wall",
        "interval": 1000,
        "frames": {"1": {"name": "sort", "total_samples": 2}, "2": {"name": "(marking)", "total_samples": 1}},
        "raw": [1, 1, 1, 1, 2, 1, 1, 1, 1],
        "raw_timestamp_deltas": [1000, 300_000, 1000],
        "raw_sample_timestamps": [5000, 305_000, 505_000],
    });
    let profile = read(dump.to_string());
    let costs = Costs::of(&profile, "microseconds");
    assert_eq!(
        ["(marking)", "sort"].map(|name| costs.self_cost(name)),
        [1000, 500_000]
    );
}

#[test]
fn a_stack_at_stackprof_s_limit_is_cut() {
    for (depth, is_cut) in [(2047, false), (2048, true)] {
        let raw = [vec![depth], vec![8; depth], vec![3]].concat();
        let profile = read(written(json!({"raw": raw})));
        assert_eq!(profile.capabilities.has_cut_stacks, is_cut);
    }
}

#[test]
fn damage_is_named() {
    for (changes, phrase) in [
        (json!({"raw": [2, 8, 16]}), "lacks its count"),
        (json!({"raw": [-1, 8, 1]}), "lacks its count"),
        (json!({"raw": [1, 24, 3]}), "does not list"),
        (json!({"raw": [1, 8, 2.5]}), "no whole number"),
        (json!({"raw_lines": [1, 4, 3]}), "lines do not fit"),
        (json!({"samples": -3}), "negative"),
        (json!({"frames": {}, "raw": null}), "no measurements"),
    ] {
        let error = refusal(written(changes));
        assert!(error.message.contains(phrase), "{phrase}: {error}");
    }
    assert!(
        refusal(marshalled(b"0", b"@\x30"))
            .message
            .contains("damaged")
    );
    let lost_stack = read(written(json!({"raw": [2, 8, 16, 2]})));
    assert!(lost_stack.notes.is_incomplete());
    let two_dumps = fixture("stackprof/sums.dump").repeat(2);
    assert!(read(two_dumps).notes.is_incomplete());
}

#[test]
fn marshal_has_limits() {
    let nested = |depth| [&b"[\x06".repeat(depth)[..], b"0"].concat();
    assert_eq!(names(&read(marshalled(&nested(100), b"\"\x06f"))), ["f"]);
    let long_name = [&b"\"\x02\x01\x40"[..], &[b'f'; 0x4001]].concat();
    for (dump, phrase) in [
        (marshalled(&nested(100_000), b"0"), "100 deep"),
        (marshalled(b"0", &long_name), "16 KiB"),
    ] {
        let error = refusal(dump);
        assert!(error.kind == ErrorKind::PastLimit && error.message.contains(phrase));
    }
}
