mod support;

use profscope_core::profile::{Format, Unit};
use support::{Costs, fixture, read, refusal, warns};

fn thumbs() -> String {
    String::from_utf8(fixture("massif/thumbs.out")).unwrap()
}

#[test]
fn snapshots_agree_with_ms_print() {
    let profile = read(thumbs());
    assert_eq!((profile.format, &profile.notes.warnings[..]), (Format::Massif, &[][..]));
    let report = String::from_utf8(fixture("massif/src/thumbs.ms_print")).unwrap().replace(',', "");
    let figures = |line: &str| line.split_whitespace().map(|word| word.parse().ok()).collect::<Option<Vec<i64>>>();
    let rows: Vec<_> = report.lines().filter_map(figures).filter(|row| row.len() == 6).collect();
    assert_eq!(rows.len(), profile.parts.len());
    for (row, part) in rows.iter().zip(&profile.parts) {
        assert_eq!([part.time.unwrap(), part.total(0), part.total(1), part.total(2)], [row[1], row[3], row[4], row[5]]);
    }
    assert!(report.contains("6 (peak)") && profile.default_parts() == [6]);
}

#[test]
fn the_peak_agrees_with_ms_print_with_or_without_indentation() {
    for text in [thumbs(), thumbs().lines().map(|line| line.trim().to_owned() + "\n").collect()] {
        let profile = read(text);
        let heap = Costs::of(&profile, "heap");
        assert_eq!((heap.graph.total, heap.graph.unassigned(), heap.own("new_pixels")), (934_240, 0, 842_145));
        assert_eq!(heap.inclusive("decode"), 794_793 + 47_961);
        assert_eq!(heap.link("shrink", "new_picture").cost, Some(47_352));
        assert_eq!((heap.own("split"), heap.inclusive("split")), (43_680, 43_680));
        assert_eq!(heap.own("(below threshold)"), 454);
    }
}

const SMALL: &str = "time_unit: ms\nsnapshot=0\ntime=5\nmem_heap_B=30\nmem_heap_extra_B=8\nmem_stacks_B=0\nheap_tree=detailed\n\
    n2: 30 (heap allocation functions) malloc\n n1: 20 0x1: a::f(int (*)()) (a b.cc:7)\n  n0: 20 0x2: main (in /bin/a)\n n0: 10 0x3: ???\n\
    snapshot=1\ntime=9\nmem_heap_B=99\nmem_heap_extra_B=8\nmem_stacks_B=0\nheap_tree=empty\n";

#[test]
fn reads_places_and_prefers_a_tree_where_there_is_no_peak() {
    let profile = read(SMALL);
    let heap = Costs::of(&profile, "heap");
    assert_eq!((profile.default_parts(), heap.own("???")), (vec![0], 10));
    assert_eq!(profile.path(profile.function(heap.id("a::f(int (*)())")).file), Some("a b.cc"));
    assert_eq!(profile.path(profile.function(heap.id("main")).object), Some("/bin/a"));
    assert_eq!(profile.frames.iter().map(|frame| frame.line).collect::<Vec<_>>(), [0, 7, 0]);
    assert_eq!(profile.clock.as_ref().unwrap().unit, Unit::MILLISECONDS);
}

#[test]
fn a_cut_file_keeps_its_totals() {
    for end in ["ain (in", "n0: 10", "ap_B=99"] {
        let profile = read(&SMALL[..SMALL.find(end).unwrap()]);
        let heap = Costs::of(&profile, "heap");
        assert!(warns(&profile, "cut off"), "{end}");
        assert_eq!((profile.parts.len(), heap.graph.total, heap.own("a::f(int (*)())")), (1, 30, 20));
    }
}

#[test]
fn damage_is_reported_with_its_line() {
    assert_eq!(refusal(SMALL.replace("n0: 20", "n0: 21")).line, Some(10));
    assert_eq!(refusal(SMALL.replace("B=30", "B=3O")).line, Some(4));
    assert_eq!(refusal(SMALL.replace("n2: 30", "n1: 30")).line, Some(11));
    assert_eq!(read(SMALL.replace(" n0: 10 0x3: ???\n", "")).notes.warnings[0].line, Some(11));
}

#[test]
fn an_xtree_report_is_not_taken_for_a_heap_over_time() {
    assert!(refusal(format!("desc: xtree.produce_report\n{SMALL}")).message.contains(".kcg"));
}
