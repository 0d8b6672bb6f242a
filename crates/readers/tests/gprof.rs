mod copies;
mod support;

use copies::*;
use profscope_model::profile::{Evidence, Unit};
use support::*;

const HUNDREDTH: i64 = 10_000;

#[test]
fn both_layouts_give_the_printed_numbers() {
    for path in ["gprof/cycles.txt", "gprof/bsd.txt"] {
        let profile = read(fixture(path));
        let time = Costs::of(&profile, "time");
        assert_eq!(
            (
                profile.parts[0].total(0),
                profile.events[0].samples.unwrap_or(28)
            ),
            (28 * HUNDREDTH, 28)
        );
        assert_eq!(
            profile.functions.len(),
            8,
            "neither a cycle nor <spontaneous> is a function"
        );
        assert_eq!(
            (time.self_cost("main"), time.inclusive("main")),
            (0, 28 * HUNDREDTH)
        );
        assert_eq!(
            (time.self_cost("ping"), time.inclusive("ping")),
            (3 * HUNDREDTH, 7 * HUNDREDTH)
        );
        assert_eq!(
            (time.node("countdown").calls, time.node("ping").calls),
            (Some(10), Some(6))
        );
        assert_eq!(
            (
                time.call("main", "pong").count,
                time.call("main", "pong").cost
            ),
            (Some(1), Some(5 * HUNDREDTH))
        );
        assert_eq!(
            (
                time.call("ping", "pong").count,
                time.call("ping", "pong").cost
            ),
            (Some(4), None)
        );
        assert_eq!(self_costs(&time, "helper"), [3 * HUNDREDTH, 6 * HUNDREDTH]);
        let helper = time.graph.callees(time.id("other")).next().unwrap().callee;
        assert_eq!(time.graph.node(helper).self_cost, Some(6 * HUNDREDTH));
        assert_eq!(
            (profile.notes.warnings.len(), profile.notes.skipped.len()),
            (0, 0),
            "{:?}",
            profile.notes
        );
    }
}

#[test]
fn a_flat_profile_has_calls_but_no_graph() {
    let profile = read(fixture("gprof/flat.txt"));
    assert_eq!(
        (profile.capabilities.evidence, profile.events[0].samples),
        (Evidence::Flat, Some(28))
    );
    assert_eq!(Costs::of(&profile, "time").node("leaf").calls, Some(10));
    let rows = without_lines(&text("gprof/flat.txt"), |line| {
        line.contains("seconds") || line.contains("self")
    });
    assert_eq!(read(rows).parts[0].total(0), 28 * HUNDREDTH);
}

#[test]
fn a_suppressed_entry_has_unknown_time() {
    let profile = read(fixture("gprof/hidden-entry.txt"));
    let leaf = Costs::of(&profile, "time").node("leaf");
    assert_eq!(
        (leaf.self_cost, leaf.calls, profile.parts[0].total(0)),
        (None, Some(10), 28 * HUNDREDTH)
    );
    assert_eq!(profile.notes.warnings, []);
}

#[test]
fn copies_and_translations_read_alike() {
    let clean = text("gmon/src/pie.txt");
    assert_reads_alike(&clean, &collapsed(&clean));
    assert_reads_alike(&clean, &wrapped(&clean, 56));
    assert_reads_alike(
        &clean,
        &without_lines(&clean, |line| line.starts_with("---")),
    );
    assert_reads_alike(
        &clean,
        &format!("12 comments (3)\n1\n2\n```\n{clean}```\nWhy does leaf take 0.06 seconds?\n"),
    );
    let translations = [
        ("Flat profile:", "Flaches Profil:"),
        ("Each sample counts as", "Jedes Muster zählt als"),
        (
            "granularity: each sample hit covers",
            "Granularität: jeder Treffer deckt",
        ),
        ("<cycle 1>", "<1. ciklus>"),
        ("cycle 1 as a whole", "Zyklus 1 als Ganzes"),
        ("spontaneous", "spontan"),
        ("0.0", "0,0"),
    ];
    assert_reads_alike(
        &clean,
        &translations
            .iter()
            .fold(clean.clone(), |text, (from, to)| text.replace(from, to)),
    );
}

#[test]
fn names_keep_their_brackets_when_wrapped() {
    let name =
        "bool std::operator< <int, 3>(std::array<int, 3> const&, int (&) [4], unsigned long) const";
    let clean = text("gprof/cycles.txt").replace("countdown", name);
    let profile = read(&clean);
    assert_eq!(Costs::of(&profile, "time").node(name).calls, Some(10));
    for width in [72, 76, 80] {
        assert_reads_alike(&clean, &wrapped(&clean, width));
    }
}

#[test]
fn a_flat_row_may_be_wrapped_within_a_template() {
    let clean = text("gprof/flat.txt").replace("leaf", "Vec<unsigned long>::size() const");
    assert_reads_alike(&clean, &clean.replace("unsigned ", "unsigned\n"));
}

#[test]
fn cycles_are_not_labelled_as_seconds() {
    let profile = read(
        "Flat profile:\n% cycles cycles calls /call /call name\n(K) (K) (K) (K)\n100.00 7.50 7.50 3 2.50 2.50 f\n",
    );
    assert_eq!(
        (profile.events[0].name.as_str(), profile.events[0].unit),
        ("cycles (K)", Unit::Count)
    );
}

#[test]
fn cuts_and_damage_are_reported() {
    let clean = text("gmon/src/pie.txt");
    for end in [
        "10.75      0.22",
        "\n[5] ",
        "5             pong <cycle 1> [8]\n---",
        "[9]     10.7",
    ] {
        assert!(
            warns(&read(&clean[..clean.find(end).unwrap()]), "cut off"),
            "{end}"
        );
    }
    for (row, damaged) in [
        ("0.13     0.06", "0.13     0.O6"),
        ("0.00      0.28", "O.00      0.28"),
        ("6/10          leaf", "6/1O          leaf"),
    ] {
        let text = clean.replace(row, damaged);
        assert_eq!(read(&text).notes.warnings[0].line, line_of(&text, damaged));
    }
    assert!(refusal(on_one_line(&clean)).message.contains("line breaks"));
}

#[test]
fn a_second_report_is_not_added() {
    for path in [
        "gprof/cycles.txt",
        "gprof/bsd.txt",
        "gprof/flat.txt",
        "gprof/hidden-entry.txt",
    ] {
        let (once, twice) = (read(fixture(path)), read(text(path).repeat(2)));
        assert!(
            warns(&twice, "Another report") && twice.notes.warnings.len() == 1,
            "{path}"
        );
        assert_eq!(once.parts, twice.parts);
    }
}

#[test]
fn other_tables_of_numbers_are_not_reports() {
    refusal("0.52 0.58 0.59 load\n0.61 0.60 0.59 load\n0.70 0.62 0.60 load\n");
    refusal("In a flat profile, each sample counts as 0.01 seconds [1].\n");
}

#[test]
fn the_example_is_clean() {
    let profile = example("gprof.txt");
    assert_eq!(
        (profile.parts[0].total(0), profile.notes.warnings.len()),
        (305 * HUNDREDTH, 0)
    );
}

#[test]
fn the_lookalike_from_vtune_is_named() {
    let report = "Index  % CPU Time:Total  CPU Time:Self  CPU Time:Children  Name  Index\n\
                  [1]    100.0             0.5            1.5                main  [1]\n\
                  \x20                     1.5            0.0                  mix [2]\n";
    for text in [report.into(), report.replace("  ", ";")] {
        assert!(refusal(text).message.contains("VTune"));
    }
}
