mod support;

use profscope_model::profile::Unit;
use support::{Costs, fixture, names, read, refusal, warns};

fn thumbs() -> String {
    String::from_utf8(fixture("massif/thumbs.out")).unwrap()
}

#[test]
fn snapshots_agree_with_ms_print() {
    let profile = read(thumbs());
    assert_eq!(
        (profile.format.name(), &profile.notes.warnings[..]),
        ("massif", &[][..])
    );
    let report = String::from_utf8(fixture("massif/src/thumbs.ms_print"))
        .unwrap()
        .replace(',', "");
    let figures = |line: &str| {
        line.split_whitespace()
            .map(|word| word.parse().ok())
            .collect::<Option<Vec<i64>>>()
    };
    let rows: Vec<_> = report
        .lines()
        .filter_map(figures)
        .filter(|row| row.len() == 6)
        .collect();
    assert_eq!(rows.len(), profile.parts.len());
    for (row, part) in rows.iter().zip(&profile.parts) {
        assert_eq!(
            [
                part.time.unwrap(),
                part.total(0),
                part.total(1),
                part.total(2)
            ],
            [row[1], row[3], row[4], row[5]]
        );
    }
    assert!(report.contains("6 (peak)") && profile.default_parts() == [6]);
}

#[test]
fn the_peak_agrees_with_ms_print_with_or_without_indentation() {
    for text in [
        thumbs(),
        thumbs()
            .lines()
            .map(|line| line.trim().to_owned() + "\n")
            .collect(),
    ] {
        let profile = read(text);
        let heap = Costs::of(&profile, "heap");
        assert_eq!(
            (
                heap.graph.total,
                heap.graph.unassigned(),
                heap.self_cost("new_pixels")
            ),
            (934_240, 0, 842_145)
        );
        assert_eq!(heap.inclusive("decode"), 794_793 + 47_961);
        assert_eq!(heap.call("shrink", "new_picture").cost, Some(47_352));
        assert_eq!(
            (heap.self_cost("split"), heap.inclusive("split")),
            (43_680, 43_680)
        );
        assert_eq!(heap.self_cost("(below threshold)"), 454);
    }
}

const SMALL: &str = "time_unit: ms\nsnapshot=0\ntime=5\nmem_heap_B=30\nmem_heap_extra_B=8\nmem_stacks_B=0\nheap_tree=detailed\n\
    n2: 30 (heap allocation functions) malloc\n n1: 20 0x1: a::f(int (*)()) (a b.cc:7)\n  n0: 20 0x2: main (in /bin/a)\n n0: 10 0x3: ???\n\
    snapshot=1\ntime=9\nmem_heap_B=99\nmem_heap_extra_B=8\nmem_stacks_B=0\nheap_tree=empty\n";

#[test]
fn reads_places_and_prefers_a_tree_where_there_is_no_peak() {
    let profile = read(SMALL);
    let heap = Costs::of(&profile, "heap");
    assert_eq!(
        (profile.default_parts(), heap.self_cost("???")),
        (vec![0], 10)
    );
    assert_eq!(
        profile.path(profile.function(heap.id("a::f(int (*)())")).file),
        Some("a b.cc")
    );
    assert_eq!(
        profile.path(profile.function(heap.id("main")).object),
        Some("/bin/a")
    );
    assert_eq!(
        profile
            .frames
            .iter()
            .map(|frame| frame.line)
            .collect::<Vec<_>>(),
        [0, 7, 0]
    );
    assert_eq!(profile.clock.as_ref().unwrap().unit, Unit::MILLISECONDS);
}

#[test]
fn a_cut_file_keeps_its_totals() {
    for end in ["ain (in", "n0: 10", "ap_B=99"] {
        let profile = read(&SMALL[..SMALL.find(end).unwrap()]);
        let heap = Costs::of(&profile, "heap");
        assert!(warns(&profile, "cut off"), "{end}");
        assert_eq!(
            (
                profile.parts.len(),
                heap.graph.total,
                heap.self_cost("a::f(int (*)())")
            ),
            (1, 30, 20)
        );
    }
}

#[test]
fn damage_is_reported_with_its_line() {
    assert_eq!(refusal(SMALL.replace("n0: 20", "n0: 21")).line, Some(10));
    assert_eq!(refusal(SMALL.replace("B=30", "B=3O")).line, Some(4));
    assert_eq!(refusal(SMALL.replace("n2: 30", "n1: 30")).line, Some(11));
    assert_eq!(
        read(SMALL.replace(" n0: 10 0x3: ???\n", "")).notes.warnings[0].line,
        Some(11)
    );
}

#[test]
fn an_xtree_report_is_not_taken_for_a_heap_over_time() {
    assert!(
        refusal(format!("desc: xtree.produce_report\n{SMALL}"))
            .message
            .contains(".kcg")
    );
}

/// `labels` are the allocating places, which share the heap evenly.
fn snapshot(number: u32, heap: usize, stacks: u32, tree: &str, labels: &[&str]) -> String {
    let mut text = format!(
        "snapshot={number}\ntime={number}\nmem_heap_B={heap}\nmem_heap_extra_B=0\nmem_stacks_B={stacks}\nheap_tree={tree}\n"
    );
    if tree != "empty" {
        text += &format!(
            "n{}: {heap} (heap allocation functions) malloc\n",
            labels.len()
        );
        text.extend(
            labels
                .iter()
                .map(|label| format!(" n0: {} {label}\n", heap / labels.len())),
        );
    }
    text
}

#[test]
fn a_leak_opens_on_its_largest_tree_and_not_on_the_marked_peak() {
    let leak = ["0x1: leak (a.c:1)"];
    let start = snapshot(0, 500, 0, "detailed", &leak) + &snapshot(1, 500, 0, "peak", &leak);
    assert_eq!(read(&start).default_parts(), [1]);
    let grown = start + &snapshot(2, 80_000, 0, "detailed", &leak);
    let profile = read(grown.clone() + &snapshot(3, 80_500, 0, "empty", &[]));
    assert_eq!(
        (
            Costs::of(&profile, "heap").self_cost("leak"),
            &profile.notes.warnings[..]
        ),
        (80_000, &[][..])
    );
    let profile = read(grown + &snapshot(3, 160_000, 0, "empty", &[]));
    assert!(warns(&profile, "--detailed-freq=1") && !profile.notes.is_incomplete());
}

#[test]
fn stacks_alone_open_on_their_peak() {
    let text = snapshot(0, 0, 300, "detailed", &[])
        + &snapshot(1, 0, 900, "empty", &[])
        + &snapshot(2, 0, 40, "empty", &[]);
    let profile = read(text);
    let event = &profile.events[profscope_analysis::default_measure(&profile)];
    assert_eq!(
        (
            event.name.as_str(),
            Costs::of(&profile, "stacks").graph.total
        ),
        ("stacks", 900)
    );
}

#[test]
fn reads_the_times_and_places_of_heaptrack() {
    let snapshot = snapshot(
        0,
        60,
        0,
        "detailed",
        &["0x1: f(int) (/lib/a.so)", "0x2: g (???)"],
    );
    let profile = read(format!(
        "time_unit: s\n{}",
        snapshot.replace("time=0", "time=1.25")
    ));
    assert_eq!(
        (profile.parts[0].time, profile.clock.as_ref().unwrap().unit),
        (Some(1250), Unit::MILLISECONDS)
    );
    assert_eq!(
        (names(&profile), profile.path(profile.functions[0].object)),
        (vec!["f(int)", "g"], Some("/lib/a.so"))
    );
}

#[test]
fn lines_from_a_header_do_not_split_a_function_but_static_ones_stay_apart() {
    let labels = [
        "0x110: grow (vec.h:2)",
        "0x120: grow (a.c:3)",
        "0x900: grow (b.c:7)",
        "0x910: grow (vec.h:2)",
        "0x130: grow (map.h:5)",
    ];
    let profile = read(snapshot(0, 50, 0, "peak", &labels));
    let heap = Costs::of(&profile, "heap");
    let figures = |id| {
        (
            profile.path(profile.function(id).file).unwrap(),
            heap.graph.node(id).self_cost.unwrap(),
        )
    };
    assert_eq!(
        profile.function_ids().map(figures).collect::<Vec<_>>(),
        [("a.c", 30), ("b.c", 20)]
    );
    assert_eq!(profile.path(profile.frames[0].file), Some("vec.h"));
}

#[test]
fn names_and_paths_may_hold_brackets() {
    for name in [
        "f",
        "(below main)",
        "void (anonymous namespace)::f<void (int)>(int) const",
    ] {
        for path in ["/x (copy)/a (1).c", "/x (/a.c", "/x)/a.c", "/x (in y)/a.c"] {
            let labels = [
                format!("0x1: {name} ({path}:3)"),
                format!("0x2: {name} (in {path})"),
            ];
            let profile = read(snapshot(0, 2, 0, "peak", &[&labels[0], &labels[1]]));
            assert_eq!(names(&profile), [name, name]);
            assert_eq!(
                [profile.functions[0].file, profile.functions[1].object].map(|id| profile.path(id)),
                [Some(path); 2]
            );
        }
    }
}
