mod copies;
mod support;

use copies::*;
use profscope_model::profile::{Evidence, Profile};
use support::*;

const CYCLES: &str = "CPU_CLK_UNHALTED";
const LAYOUTS: [&str; 5] = ["symbols", "callgraph", "summary", "details", "per-cpu"];

fn report(layout: &str) -> String {
    text(&format!("opreport/{layout}.txt"))
}

fn sites(profile: &Profile, part: usize) -> Vec<(&str, u32, u64, i64)> {
    let mut sites = Vec::new();
    profile.parts[part].sites.visit(
        |_| true,
        |site, costs| {
            sites.push((
                profile.path(site.place.file).unwrap_or(""),
                site.place.line,
                site.place.address,
                costs[0],
            ))
        },
    );
    sites
}

#[test]
fn symbols_that_look_alike_stay_apart() {
    let profile = read(fixture("opreport/one-line.txt"));
    let cycles = Costs::of(&profile, CYCLES);
    assert_eq!(
        (profile.functions.len(), profile.parts[0].total(0)),
        (15, 200_000)
    );
    assert_eq!(self_costs(&cycles, "grow"), [600, 2500]);
    assert_eq!(self_costs(&cycles, "(no symbols)"), [47, 1500]);
    assert_eq!(
        cycles.self_cost("Trie<char, 256>::find(char const*, unsigned long) const"),
        9000
    );
    assert_eq!(
        profile.path(profile.function(cycles.id("_int_malloc")).object),
        Some("libc-2.31.so")
    );
    assert_eq!(
        (profile.capabilities.evidence, profile.notes.warnings.len()),
        (Evidence::Flat, 0)
    );
}

#[test]
fn every_layout_survives_copying() {
    for clean in LAYOUTS.map(report) {
        assert_eq!(read(&clean).notes.warnings, []);
        assert_reads_alike(&clean, &collapsed(&clean));
        assert_reads_alike(&clean, &on_one_line(&clean));
        assert_reads_alike(&clean, &clean.replace('\t', "    "));
        assert_reads_alike(&clean, &clean.replace('\n', "\n\n"));
        assert_reads_alike(
            &clean,
            &format!("1\n2\n```\n{clean}```\nIs 12 3.5000 too much?\n"),
        );
        for width in 50..=80 {
            assert_reads_alike(&clean, &wrapped(&clean, width));
            assert_reads_alike(&clean, &wrapped(&on_one_line(&clean), width));
        }
        let without_dashes = without_lines(&clean, |line| line.contains("-----"));
        assert_reads_alike(&clean, &without_dashes);
        assert_reads_alike(&clean, &collapsed(&without_dashes));
    }
}

#[test]
fn every_layout_is_found_without_its_headings() {
    for clean in LAYOUTS.map(report) {
        let is_heading = |line: &str| {
            line.starts_with(char::is_alphabetic) || line.contains('|') || line.contains("---")
        };
        let (whole, bare) = (read(&clean), read(without_lines(&clean, is_heading)));
        let names = |profile: &Profile| {
            profile
                .function_ids()
                .map(|id| profile.name(id).to_owned())
                .collect::<Vec<_>>()
        };
        assert_eq!(
            (names(&whole), whole.parts[0].total(0)),
            (names(&bare), bare.parts[0].total(0))
        );
        assert!(warns(&bare, "no heading"));
    }
}

#[test]
fn a_call_graph_counts_each_sample_and_edge_once() {
    let profile = read(report("callgraph"));
    let cycles = Costs::of(&profile, CYCLES);
    assert_eq!(
        (
            profile.functions.len(),
            profile.edges.len(),
            profile.parts[0].total(0)
        ),
        (4, 5, 1000)
    );
    assert_eq!(
        (
            cycles.self_cost("eval"),
            cycles.inclusive("eval"),
            cycles.inclusive("main")
        ),
        (500, 950, 1000)
    );
    assert_eq!(
        (
            cycles.call("eval", "apply").cost,
            cycles.call("eval", "apply").count
        ),
        (Some(400), None)
    );

    let thresholded = without_lines(&report("callgraph"), |line| {
        line.contains("main [self]") || line.contains("apply [self]")
    });
    assert_reads_alike(&report("callgraph"), &thresholded);
    assert_reads_alike(&report("callgraph"), &on_one_line(&thresholded));
}

#[test]
fn callees_that_a_threshold_thinned_end_without_dashes() {
    let thinned = without_lines(&report("callgraph"), |line| {
        line.contains(" 50 ") && line.contains("memcpy")
    });
    assert_reads_alike(
        &thinned,
        &without_lines(&thinned, |line| line.contains("-----")),
    );
}

#[test]
fn a_summary_counts_only_its_leaves() {
    let profile = read(report("summary"));
    assert_eq!(
        (
            profile.parts[0].total(0),
            profile.parts[0].total(1),
            profile.functions.len()
        ),
        (10_000, 400, 7)
    );
    assert_eq!(
        self_costs(&Costs::of(&profile, "LLC_MISSES"), "libc-2.31.so"),
        [60, 200]
    );

    let thresholded = without_lines(&report("summary"), |line| line.contains(" 500 "));
    assert_reads_alike(&thresholded, &on_one_line(&thresholded));
    let profile = read(thresholded);
    assert_eq!(
        (
            profile.parts[0].total(0),
            self_costs(&Costs::of(&profile, CYCLES), "vmlinux")
        ),
        (10_000, vec![390])
    );
    assert!(warns(&profile, "rows are missing"));
}

#[test]
fn details_break_a_symbol_down() {
    let profile = read(report("details"));
    assert_eq!(
        (
            Costs::of(&profile, "TIMER").self_cost("convolve"),
            profile.parts[0].total(0)
        ),
        (800, 1000)
    );
    let convolve = [
        ("fir.c", 12, 0x401210, 100),
        ("fir.c", 13, 0x401224, 500),
        ("simd.h", 4, 0x401230, 200),
    ];
    assert_eq!(sites(&profile, 0)[..3], convolve);
}

#[test]
fn cpus_are_parts_and_unit_masks_are_events() {
    let profile = read(report("per-cpu"));
    let parts: Vec<_> = profile
        .parts
        .iter()
        .map(|part| (part.label.as_str(), part.total(0)))
        .collect();
    assert_eq!(
        (parts, profile.events.len()),
        (vec![("CPU 0", 800), ("CPU 2", 200)], 1)
    );

    let second = format!(
        "Counted {CYCLES} events () with a unit mask of 0x01 (Bus (count 2) cycles) count 500"
    );
    let profile = read(report("per-cpu").replace("Samples on CPU 0\nSamples on CPU 2", &second));
    assert_eq!(
        Costs::of(&profile, &format!("{CYCLES}:0x01")).self_cost("tcp_ack"),
        180
    );
}

#[test]
fn running_sums_and_vanished_symbols_are_dropped() {
    let sums = read(
        "samples cum. samples % cum. % symbol name\n3 3 75.0000 75.0000 f\n1 4 25.0000 100.000 g\n",
    );
    let diff = read(
        "samples % diff % symbol name\n3 75.0000 -2.2e-01 f\n9 --- --- gone\n1 25.0000 +++ g\n",
    );
    let bare = read(
        "Profiling through timer interrupt\n3 75.0000 -2.2e-01 f\n9 --- --- gone\n1 25.0000 +++ g\n",
    );
    for profile in [sums, diff, bare] {
        assert_eq!((profile.functions.len(), profile.parts[0].total(0)), (2, 4));
    }
}

#[test]
fn padding_shows_a_space_in_an_image() {
    let profile = read(report("symbols").replace("libz.so.1.2.11", "Web Content.so"));
    assert_eq!(
        self_costs(&Costs::of(&profile, CYCLES), "(no symbols)"),
        [47, 1500]
    );
}

#[test]
fn missing_damaged_and_repeated_rows_are_reported() {
    let clean = report("symbols");
    assert!(warns(
        &read(&clean[..clean.find("15000").unwrap()]),
        "160000 of about 200000 samples"
    ));
    let damaged = clean.replace("4000  ", "4O00  ");
    let profile = read(&damaged);
    assert_eq!(
        (profile.notes.warnings[0].line, profile.parts[0].total(0)),
        (line_of(&damaged, "4O00"), 196_000)
    );
    assert_reads_alike(&damaged, &on_one_line(&damaged));
    assert!(warns(
        &read(format!(
            "WARNING: Lost samples detected! See operf.log\n{clean}"
        )),
        "lost samples"
    ));
    for clean in LAYOUTS.map(report) {
        let twice = read(clean.repeat(2));
        assert!(warns(&twice, "Another report"));
        assert_eq!(twice.parts, read(clean).parts);
    }
}

#[test]
fn a_report_longer_than_the_lookahead_is_whole() {
    let rows: String = (0..50_000)
        .map(|row| format!("2 0.0020 libc.so.6\nfunction_{row}(int,\nlong)\n"))
        .collect();
    let profile = read(format!(
        "samples % image name symbol name\n{rows}bad 1.0000 row\n"
    ));
    assert_eq!(
        (profile.functions.len(), profile.parts[0].total(0)),
        (50_000, 100_000)
    );
    assert_eq!(
        profile
            .notes
            .warnings
            .iter()
            .map(|warning| warning.line)
            .collect::<Vec<_>>(),
        [Some(150_002)]
    );
}

#[test]
fn other_tables_of_numbers_are_not_reports() {
    refusal("1 0.6931 loss\n2 0.5108 loss\n3 0.4055 loss\n4 0.3567 loss\n");
    refusal(
        "CPU: 12% busy\nCounted 5 events today.\nThe samples % symbol name heading comes next.\n",
    );
}

#[test]
fn xml_has_events_threads_and_details() {
    let profile = read(fixture("opreport_xml/threads.xml"));
    assert_eq!(
        Costs::of(&profile, CYCLES).self_cost("Queue<int>::pop(int&)"),
        80
    );
    assert_eq!(Costs::of(&profile, "LLC_MISSES").self_cost("memcpy"), 7);
    let parts: Vec<_> = profile
        .parts
        .iter()
        .map(|part| (part.label.as_str(), part.total(0)))
        .collect();
    assert_eq!(parts, [("Thread 40", 70), ("Thread 41", 30)]);
    assert_eq!(
        sites(&profile, 0),
        [("queue.h", 13, 0x401204, 10), ("queue.h", 15, 0x40121c, 40)]
    );
    assert_eq!(profile.notes.warnings, []);
}

#[test]
fn xml_callers_and_callees_are_not_self_samples() {
    let profile = read(fixture("opreport_xml/callgraph.xml"));
    let timer = Costs::of(&profile, "TIMER");
    assert_eq!(
        (
            timer.self_cost("main"),
            timer.inclusive("main"),
            profile.parts[0].total(0)
        ),
        (10, 100, 100)
    );
    assert_eq!(
        (profile.edges.len(), timer.call("main", "eval").cost),
        (1, Some(90))
    );
}

#[test]
fn cut_and_damaged_xml_is_reported() {
    let clean = text("opreport_xml/threads.xml");
    let cut = read(&clean[..clean.find("20</count>").unwrap() + 1]);
    assert!(warns(&cut, "cut off") && warns(&cut, "50 of about 107"));
    let damaged = clean.replace(">20<", ">2O<");
    assert_eq!(refusal(&damaged).line, line_of(&damaged, ">2O<"));
    assert!(warns(&read(clean.repeat(2)), "Another report"));
}

#[test]
fn the_example_is_clean() {
    let profile = example("opreport.txt");
    assert_eq!(
        (profile.functions.len(), profile.notes.warnings.len()),
        (40, 0)
    );
}
