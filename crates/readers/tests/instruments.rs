//! Instruments' XML and its Deep Copy. The fixtures are written, and the expected values are the sums of their rows.

mod copies;
mod support;

use copies::{assert_reads_alike, line_of, text, without_lines};
use profscope_model::ErrorKind;
use regex::Regex;
use support::*;

const MILLISECOND: i64 = 1_000_000;
const XML: &str = "xctrace/bakery.xml";
const COPY: &str = "instruments_copy/threads.txt";

fn replaced(text: &str, pattern: &str, replacement: &str) -> String {
    let changed = Regex::new(pattern).unwrap().replace_all(text, replacement);
    assert_ne!(changed, text);
    changed.into()
}

#[test]
fn rows_add_up_by_thread_function_and_line() {
    let profile = read(text(XML));
    let parts = profile
        .parts
        .iter()
        .map(|part| (&*part.label, part.total(0)));
    assert_eq!(
        Vec::from_iter(parts),
        [
            ("Main Thread 10753", 6 * MILLISECOND),
            ("mixer 10754", 4 * MILLISECOND)
        ]
    );
    let (time, samples) = (
        Costs::of(&profile, "nanoseconds"),
        Costs::of(&profile, "samples"),
    );
    assert_eq!(time.inclusive("Oven.bake(loaves:)"), 5 * MILLISECOND);
    assert_eq!(
        (samples.self_cost("-[Mixer knead:]"), samples.graph.total),
        (2, 8)
    );
    let heat = time.id("Oven.heat.getter");
    let frame = profile
        .frames
        .iter()
        .find(|frame| frame.function == heat)
        .unwrap();
    assert_eq!(
        (profile.path(frame.file), frame.line),
        (Some("/Users/baker/R&D/Oven.swift"), 21)
    );
    assert!(profile.timeline.is_some() && profile.notes.warnings.is_empty());
}

#[test]
fn all_layouts_and_a_reformatted_file_read_alike() {
    let xml = text(XML);
    let of_xcode_26 = replaced(
        &xml,
        r#"<backtrace (?:ref="\d+"/>|id=.*</backtrace>)"#,
        r#"<tagged-backtrace>$0<uint64 id="900">0</uint64></tagged-backtrace>"#,
    );
    for copy in [
        of_xcode_26,
        xml.replace("backtrace", "tagged-backtrace"),
        xml.replace("><", ">\n  <"),
        xml.replace('\n', ""),
        replaced(&xml, r"<([a-z-]+)( ref=.\d+.)/>", "<$1 $2></$1>"),
        copies::wrapped(&xml, 72),
        xml.lines().map(|line| format!("> {line}\n")).collect(),
        format!("Ann <ann@example.org> wrote:\n{xml}Is 1 < 2?\n"),
    ] {
        assert_reads_alike(&xml, &copy);
    }
}

#[test]
fn cycles_are_an_event_and_a_table_without_weights_has_only_samples() {
    let events = |xml: String| Vec::from_iter(read(xml).events.into_iter().map(|event| event.name));
    assert_eq!(
        events(text(XML).replace("weight", "cycle-weight")),
        ["cycles", "samples"]
    );
    assert_eq!(
        events(text(XML).replace("weight", "pmc-events")),
        ["samples"]
    );
}

#[test]
fn an_export_without_named_frames_gets_the_right_command() {
    for xml in [
        "<?xml version=\"1.0\"?>\n<trace-toc>\n<run number=\"1\"/>\n</trace-toc>".into(),
        "<?xml version=\"1.0\"?>\n<trace-query-result/>\n".into(),
        text(XML).replace("time-profile", "time-sample"),
        text(XML).replace("frame", "text-address"),
    ] {
        let message = refusal(&xml).message;
        assert!(
            message.contains("xctrace export --input"),
            "{message}\n{xml}"
        );
    }
}

#[test]
fn a_lost_row_and_a_second_run_are_noticed() {
    let xml = text(XML);
    let error = refusal(without_lines(&xml, |line| line.contains("00:00.001")));
    assert!(error.message.contains("earlier element that is missing"));
    assert_eq!(error.line, line_of(&xml, "00:00.001"));

    let last_row = xml.lines().rfind(|line| line.starts_with("<row>")).unwrap();
    let profile = read(xml.replace("</node>", &format!("</node><node>{last_row}</node>")));
    assert!(warns(&profile, "second table"));
    assert_eq!(Costs::of(&profile, "samples").graph.total, 8);
}

/// The names and the line are llvm-symbolizer's for 0x420, from `mac-arm64.tsv`.
#[test]
fn a_dsym_with_the_right_uuid_names_the_addresses_of_an_export() {
    let dsym = fixture("firefox/src/mill/mac/mill.dSYM/Contents/Resources/DWARF/mill");
    let named = |uuid: &str| {
        let xml = format!(
            r#"<trace-query-result><node><schema name="time-profile"/><row><backtrace><frame name="0x104000421" addr="0x104000421">
            <binary UUID="{uuid}" load-addr="0x104000000" path="/srv/mill/mill"/></frame></backtrace></row></node></trace-query-result>"#
        );
        let profile = read_with(xml, vec![companion("mill", dsym.clone())], None);
        Vec::from_iter(
            profile
                .frames
                .iter()
                .map(|frame| format!("{}:{}", profile.name(frame.function), frame.line)),
        )
    };
    assert_eq!(
        named("4C4C4428-5555-3144-A143-CC4C33A7CE86"),
        [
            "mill::Stone::grind:12",
            "mill::Stone::turn:11",
            "mill::crack:6"
        ]
    );
    assert_eq!(
        named("4C4C4428-5555-3144-A143-CC4C33A7CE87"),
        ["0x104000421:0"]
    );
}

#[test]
fn a_tag_that_never_ends_is_refused() {
    let endless = format!(
        "<trace-query-result>\n<frame name=\"{}",
        "word\n".repeat(20_000)
    );
    assert_eq!(refusal(endless).kind, ErrorKind::PastLimit);
}

#[test]
fn a_copy_has_its_threads_and_its_self_weights() {
    let profile = read(text(COPY));
    let parts = profile
        .parts
        .iter()
        .map(|part| (&*part.label, part.total(0)));
    assert_eq!(
        Vec::from_iter(parts),
        [
            ("Main Thread 10753", 2100 * MILLISECOND),
            ("mixer 10754", 400 * MILLISECOND)
        ]
    );
    let costs = Costs::of(&profile, "milliseconds");
    assert_eq!(costs.inclusive("Oven.bake(loaves:)"), 2000 * MILLISECOND);
    assert_eq!(costs.self_cost("objc_msgSend"), MILLISECOND / 2);
    assert_eq!(
        (profile.functions.len(), profile.notes.warnings.len()),
        (7, 0)
    );
    assert_reads_alike(&text(COPY), &replaced(&text(COPY), r"(\d)\.(\d)", "$1,$2"));
    assert_reads_alike(
        &text(COPY),
        &without_lines(&text(COPY), |line| line.starts_with("Weight")),
    );
}

#[test]
fn a_copy_of_allocations_has_what_its_children_leave() {
    let profile = read(text("instruments_copy/allocations.txt"));
    let own =
        |event| ["main", "trayOf(size:)"].map(|name| Costs::of(&profile, event).self_cost(name));
    assert_eq!(
        (own("bytes"), own("allocations")),
        ([512 << 10, 2 << 20], [2, 8])
    );
}

#[test]
fn a_copy_with_a_lost_line_keeps_its_total_and_says_so() {
    let profile = read(without_lines(&text(COPY), |line| line.contains("heat")));
    assert!(profile.notes.is_incomplete());
    assert_eq!(
        Costs::of(&profile, "milliseconds").graph.total,
        2500 * MILLISECOND
    );
}

#[test]
fn an_inverted_tree_and_one_without_tabs_or_with_other_columns_are_refused() {
    for heading in [
        "Weight\t# Samples\t\tSymbol Name",
        "Weight\tSelf Weight\tSymbol Name\tLibrary",
    ] {
        let copy = replaced(&text(COPY), "^Weight.*", heading);
        assert!(refusal(copy).message.contains("unusual columns"));
    }
    let inverted = "Weight\tSelf Weight\t\tSymbol Name\n9.00 ms  100%\t9.00 ms\t \theat\n9.00 ms  100%\t0 s\t \t main\n";
    let error = refusal(inverted);
    assert!(error.message.contains("Invert Call Tree") && error.line == Some(3));
    assert!(
        refusal(text(COPY).replace('\t', "    "))
            .message
            .contains("lost its tabs")
    );
}
