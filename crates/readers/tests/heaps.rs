//! DHAT, heaptrack and V8's heap profiles.

mod support;

use serde_json::Value;
use support::*;

#[test]
fn dhat_s_totals_are_those_that_it_printed() {
    let profile = read(fixture("dhat/thumbs.json"));
    for (event, total) in [
        ("allocations", 1388),
        ("allocated_bytes", 368_895),
        ("peak_bytes", 318_808),
        ("leaked_bytes", 43_704),
    ] {
        assert_eq!(Costs::of(&profile, event).graph.total, total, "{event}");
    }
}

#[test]
fn heaptrack_s_allocations_are_those_of_heaptrack_print() {
    let (log, printed) = (
        read(fixture("heaptrack/thumbs.txt")),
        read(fixture("heaptrack/src/allocations.folded")),
    );
    let (costs, expected) = (
        Costs::of(&log, "allocations"),
        Costs::of(&printed, "samples"),
    );
    assert_eq!(costs.graph.total, 1389);
    for name in [
        "main",
        "split",
        "decode",
        "shrink",
        "new_picture",
        "read_file",
    ] {
        assert_eq!(
            costs.inclusive(name),
            expected.inclusive(&format!("{name} (thumbs.c)")),
            "{name}"
        );
    }
    // It prints "391.51K" and "47.80K".
    let tens_of_bytes = |event| (Costs::of(&log, event).graph.total + 5) / 10;
    assert_eq!(
        (tens_of_bytes("peak_bytes"), tens_of_bytes("leaked_bytes")),
        (39_151, 4780)
    );
}

#[test]
fn a_heapprofile_s_total_is_the_sum_of_its_tree_and_an_estimate() {
    fn bytes(node: &Value) -> i64 {
        node["selfSize"].as_i64().unwrap()
            + node["children"]
                .as_array()
                .unwrap()
                .iter()
                .map(bytes)
                .sum::<i64>()
    }
    let file = fixture("heapprofile/sheet.heapprofile");
    let (profile, json): (_, Value) = (read(&file), serde_json::from_slice(&file).unwrap());
    assert_eq!(
        Costs::of(&profile, "bytes").graph.total,
        bytes(&json["head"])
    );
    assert!(warns(&profile, "estimates"));
}
