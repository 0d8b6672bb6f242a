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

/// A DHAT file of one stack, whose frames are given from the innermost on.
fn dhat_of_stack(mode: &str, frames: &[&str]) -> String {
    let mut table = frames.to_vec();
    table.sort();
    table.dedup();
    let stack: Vec<_> = frames
        .iter()
        .map(|frame| table.binary_search(frame).unwrap())
        .collect();
    format!(
        r#"{{"dhatFileVersion":2,"mode":"{mode}","pps":[{{"tb":8,"tbk":1,"fs":{stack:?}}}],"ftbl":{table:?}}}"#
    )
}

#[test]
fn dhat_s_stacks_are_cut_where_the_deepest_do_not_reach_main() {
    let level = ["0x10: push (vector.h:3)", "0x10: grow (tree.c:7)"];
    let cut = read(dhat_of_stack("heap", &level.repeat(12)));
    assert!(cut.capabilities.has_cut_stacks && warns(&cut, "cut at 12 frames"));

    let to_main = [&level.repeat(11)[..], &["0x20: main (tree.c:20)"]].concat();
    for whole in [
        read(dhat_of_stack("heap", &to_main)),
        read(dhat_of_stack("rust-heap", &level)),
        read(fixture("dhat/thumbs.json")),
    ] {
        assert!(!whole.capabilities.has_cut_stacks);
    }
}

/// A heaptrack file of one allocation, below so many frames of `grow` and the one of `root`.
fn heaptrack_of_stack(command: &str, root: &str, depth: usize) -> String {
    let traces: String = (1..depth)
        .map(|parent| format!("t 2 {parent:x}\n"))
        .collect();
    format!(
        "v 10400 3\nX {command}\nI 1000 5e26b9\ns {:x} {root}\ns 4 grow\ni 10 0 1\ni 20 0 2\nt 1 0\n{traces}a 10 {depth:x}\n+ 0\n# strings: 2\n",
        root.len()
    )
}

#[test]
fn heaptrack_s_stacks_are_cut_at_its_limit() {
    for (root, depth, is_cut) in [
        ("walk", 62, true),
        ("_start", 62, false),
        ("walk", 20, false),
    ] {
        let profile = read(heaptrack_of_stack("./tree", root, depth));
        assert_eq!(
            profile.capabilities.has_cut_stacks, is_cut,
            "{root} {depth}"
        );
    }
}

#[test]
fn a_second_heaptrack_recording_is_left_out_even_if_the_first_is_cut_off() {
    let whole = heaptrack_of_stack("./tree", "main", 2);
    let profile = read(whole.replace("# strings: 2\n", "") + &whole);
    assert_eq!(Costs::of(&profile, "allocated_bytes").self_cost("grow"), 16);
    assert!(warns(&profile, "second recording"));
}

#[test]
fn heaptrack_s_command_may_have_lines_that_look_like_its_own() {
    let profile = read(heaptrack_of_stack(
        "python -c import os\nx = 1\n\ns = 2",
        "main",
        2,
    ));
    assert_eq!(Costs::of(&profile, "allocated_bytes").self_cost("grow"), 16);
}

#[test]
fn a_memory_report_s_stacks_are_cut_where_the_deepest_do_not_reach_main() {
    for (root, is_cut) in [("walk", true), ("main", false)] {
        let calls: String = (1..11)
            .map(|level| format!("cfn=level{level}\ncalls=0 1\n1 8\nfn=level{level}\n"))
            .collect();
        let profile = read(format!(
            "creator: xtree-1\nevents: curB\nfl=tree.c\nfn={root}\n{calls}1 8\ntotals: 8\n"
        ));
        assert_eq!(profile.capabilities.has_cut_stacks, is_cut, "{root}");
    }
}
