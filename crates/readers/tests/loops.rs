mod copies;
mod support;

use copies::*;
use profscope_model::profile::FunctionKind;
use support::*;

const DOT: &str = "dot(double const*, double const*)";

#[test]
fn loops_have_the_printed_figures_and_functions_have_none() {
    let profile = read(fixture("loops/nested.txt"));
    let costs = Costs::of(&profile, "instructions");
    assert_eq!((profile.functions.len(), profile.edges.len()), (10, 9));
    assert_eq!(
        (profile.parts[0].total(0), profile.parts[0].unassigned[0]),
        (100_000, 1000)
    );
    let middle = costs.node("matrix.c:22");
    assert_eq!(
        (middle.self_cost, middle.inclusive, middle.calls),
        (Some(4800), Some(92_800), Some(20))
    );
    let id = costs.id("matrix.c:22");
    assert!(
        profile.parts[0]
            .iterations
            .column(0)
            .any(|row| row == (id.index(), 400))
    );
    let function = profile.function(id);
    assert_eq!(
        (function.kind, function.address),
        (FunctionKind::Loop, Some(0x401230))
    );
    assert_eq!(profile.path(function.file), Some("matrix.c"));
    assert_eq!(
        (
            costs.node(DOT).self_cost,
            costs.call("matrix.c:22", DOT).cost
        ),
        (None, None)
    );
    assert_eq!(self_costs(&costs, "fill.c:5"), [400, 5600]);
    assert_eq!(
        (profile.notes.warnings.len(), profile.notes.skipped.len()),
        (0, 0)
    );
}

#[test]
fn copies_read_alike() {
    let clean = text("loops/nested.txt");
    assert_reads_alike(&clean, &collapsed(&clean));
    assert_reads_alike(&clean, &wrapped(&clean, 52));
    assert_reads_alike(
        &clean,
        &format!("1\n2\nRunning time : 83.035000\n{clean}Thanks [1]\n"),
    );
    assert!(refusal(on_one_line(&clean)).message.contains("line breaks"));
}

#[test]
fn a_missing_total_follows_from_the_percentages() {
    let profile = read(without_lines(&text("loops/nested.txt"), |line| {
        line.starts_with("total")
    }));
    assert_eq!(profile.parts[0].total(0), 100_000);
    assert!(warns(&profile, "worked out"));
}

#[test]
fn cuts_and_damage_are_reported() {
    let clean = text("loops/nested.txt");
    let cut = read(&clean[..clean.find("iterations: 400").unwrap() + "iterations: 40".len()]);
    assert!(warns(&cut, "cut off") && warns(&cut, "incomplete"));
    assert_eq!(cut.parts[0].iterations.sum(0), 8000 + 20);

    for end in [
        clean.find("[6]\t").unwrap() - 30,
        clean.find("[6]\t").unwrap() + 9,
    ] {
        assert_eq!(read(&clean[..end]).notes.warnings.len(), 1);
    }

    let damaged = clean.replace("entries: 20", "entries: 2O");
    assert_eq!(
        read(&damaged).notes.warnings[0].line,
        line_of(&damaged, "2O")
    );

    let headless = read(without_lines(&clean, |line| {
        line.contains("multiply") && line.contains("[caller]")
    }));
    assert!(warns(&headless, "blocks are missing") && headless.edges.len() == 8);

    let twice = read(clean.repeat(2));
    assert!(warns(&twice, "Another report"));
    assert_eq!(twice.parts, read(clean).parts);
}

#[test]
fn the_example_is_clean() {
    let profile = example("loops.txt");
    assert_eq!(
        (profile.parts[0].total(0), profile.notes.warnings.len()),
        (41_862_310, 0)
    );
}
