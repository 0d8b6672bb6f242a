//! Corners of the callgrind format, each in a file small enough to add up by eye.

mod support;

use profscope_analysis::{Accuracy, Measure, Selection, default_measure, place_costs};
use profscope_model::profile::{Profile, Unit};
use support::*;

/// `|` stands for a line end.
fn lines(text: &str) -> String {
    text.replace('|', "\n") + "\n"
}

fn profile(text: &str) -> Profile {
    read(lines(text))
}

fn self_costs_by_line(profile: &Profile) -> Vec<(u32, i64)> {
    let places = place_costs(
        Selection::new(
            profile,
            &profile.default_parts(),
            &Measure::of_event(profile, 0),
        ),
        None,
        |_| true,
        false,
    );
    places
        .iter()
        .filter(|found| found.self_cost != 0)
        .map(|found| (found.place.line, found.self_cost))
        .collect()
}

fn files_of<'a>(profile: &'a Profile, name: &str) -> Vec<&'a str> {
    let named = profile
        .function_ids()
        .filter(|&id| profile.name(id) == name);
    named
        .map(|id| profile.path(profile.function(id).file).unwrap_or(""))
        .collect()
}

#[test]
fn numbers_in_all_their_spellings() {
    let profile = profile(
        "events: A B|fn=f|1 0x10 .|2 010|3|4 -3 18446744073709551614|fn=g|1 9007199254740993|fn=f|1 1 7",
    );
    assert_eq!(Costs::of(&profile, "A").self_cost("f"), 16 + 10 - 3 + 1);
    assert_eq!(Costs::of(&profile, "B").self_cost("f"), 7 - 2);
    assert_eq!(Costs::of(&profile, "A").self_cost("g"), (1 << 53) + 1);
}

#[test]
fn each_position_column_has_its_own_base_across_functions() {
    let profile = profile(
        "positions: instr bb line|events: A|fn=f|0x10 0x10 7 1|+2 * +1 2|fn=g|+2 +4 -3 4|0x40 * * 8",
    );
    assert_eq!(self_costs_by_line(&profile), [(5, 12), (7, 1), (8, 2)]);
    let places = place_costs(
        Selection::new(&profile, &[0], &Measure::of_event(&profile, 0)),
        None,
        |_| true,
        true,
    );
    assert_eq!(
        places
            .iter()
            .map(|found| found.place.address)
            .collect::<Vec<_>>(),
        [0x10, 0x12, 0x14, 0x40]
    );
}

#[test]
fn a_call_site_moves_the_position_except_in_callgrinds_own_files() {
    let body = "events: A|fn=f|12 1|cfn=g|calls=1 +50|+2 9|+2 4";
    assert_eq!(self_costs_by_line(&profile(body)), [(12, 1), (16, 4)]);
    assert_eq!(
        self_costs_by_line(&profile(&format!("creator: callgrind-3|{body}"))),
        [(12, 1), (14, 4)]
    );
}

#[test]
fn a_call_with_count_zero_is_no_self_cost() {
    let profile = profile("events: A|fn=f|1 5|cfn=g|calls=0 1|1 90|fn=g|1 90");
    let costs = Costs::of(&profile, "A");
    assert_eq!(
        (
            costs.self_cost("f"),
            costs.inclusive("f"),
            costs.graph.total,
            costs.node("g").calls
        ),
        (5, 95, 95, None)
    );
}

#[test]
fn ids_have_three_tables_and_any_key_defines_them() {
    let profile = profile(
        "events: A|ob=(1) lib|fl=(1) a.c|fn=(1) (below main)|jfi=(2) b.c|jfn=(0) a = b: c|jump=1 4|1|1 1|fl=(2)|fn=(0)|1 2|\
         fn=(5) (1)'(0)|1 4|fn=(6) only declared|fn=(anonymous namespace)::f()|1 8|fn=(9)|1 16",
    );
    let costs = Costs::of(&profile, "A");
    let names = [
        "(below main)",
        "a = b: c",
        "(below main)'a = b: c",
        "(anonymous namespace)::f()",
        "??? (9)",
    ];
    assert_eq!(
        (
            names.map(|name| costs.self_cost(name)),
            profile.functions.len()
        ),
        ([1, 2, 4, 8, 16], 5)
    );
    assert_eq!(files_of(&profile, "a = b: c"), ["b.c"]);
    assert!(warns(&profile, "never defined"));
}

#[test]
fn inlined_cost_stays_with_its_function_and_a_callee_takes_the_current_file() {
    let profile = profile(
        "creator: callgrind-3|events: A|fl=a.c|fn=f|1 1|fi=a.h|1 2|cfi=b.c|cfn=g|calls=1 1|1 0|calls=1 1|1 0|fn=h|1 4",
    );
    assert_eq!(Costs::of(&profile, "A").self_cost("f"), 3);
    assert_eq!(
        (files_of(&profile, "g"), files_of(&profile, "h")),
        (vec!["b.c", "a.h"], vec!["a.c"])
    );
}

#[test]
fn both_spellings_of_a_conditional_jump() {
    for jump in ["jcnd=3/10 +4", "jcnd=10 3 +4"] {
        let profile = profile(&format!("events: A|fn=f|5 1|{jump}|*|+1 2"));
        let jump = place_costs(
            Selection::new(&profile, &[0], &Measure::of_event(&profile, 0)),
            None,
            |_| true,
            false,
        )[0]
        .jumps[0];
        assert_eq!((jump.taken, jump.executed, jump.to_line), (3, 10, 9));
        assert_eq!(self_costs_by_line(&profile), [(5, 1), (6, 2)]);
    }
}

#[test]
fn a_callee_without_a_file_joins_the_only_function_that_fits() {
    let old = profile(
        "version: 0.9.6|events: Time|fl=b.php|fn=g|1 7|fl=a.php|fn={main}|summary: 9|1 2|cfn=g|calls=1 0 0|1 7",
    );
    assert_eq!(
        (files_of(&old, "g"), Costs::of(&old, "Time").node("g").calls),
        (vec!["b.php"], Some(1))
    );
    assert_eq!(old.events[0].unit, Unit::MICROSECONDS);
    let tree = profile("events: cpu(ms)|ob=app|fn=f|1 1|cfn=g [1/2]|calls=0 1|1 7|ob=lib|fn=g|1 7");
    assert_eq!(
        (
            Costs::of(&tree, "cpu(ms)").call("f", "g").cost,
            tree.functions.len()
        ),
        (Some(7), 2)
    );
}

#[test]
fn the_total_is_the_sum_of_self_costs_unless_the_file_is_cut_off() {
    let noted = profile("events: A|summary: 999|fn=f|1 5");
    assert_eq!(
        (noted.parts[0].total(0), noted.notes.warnings.len()),
        (5, 0)
    );
    let closed = profile("events: A|fn=f|1 5|totals: 8");
    assert_eq!(closed.parts[0].total(0), 5);
    assert!(warns(&closed, "total of 8"));
    assert!(warns(
        &profile("creator: callgrind-3|events: A|fn=f|1 5"),
        "cut off"
    ));
    let announced = profile("creator: callgrind-3|events: A|summary: 90|fn=f|1 5");
    assert_eq!(announced.parts[0].total(0), 90);
    let unannounced = profile("creator: callgrind-3|events: A|fn=f|1 5|cfn=g|calls=1 1|2 40");
    assert_eq!(unannounced.parts[0].total(0), 5 + 40);
}

#[test]
fn parts_unite_their_events_by_name_and_may_reuse_ids() {
    let profile = profile(
        "events: A B|fn=(1) f|1 1 2|fn=(2) g|1 4||==== NEW PROFILING FILE ====|version: 1|events: C A|fn=(1) h|1 8 16|fn=(2)|1 0 32",
    );
    let costs = Costs::of(&profile, "A");
    assert_eq!(
        (
            ["f", "g", "h"].map(|name| costs.self_cost(name)),
            profile.parts.len()
        ),
        ([1, 36, 16], 2)
    );
    assert_eq!(
        (
            Costs::of(&profile, "C").graph.total,
            profile.notes.skipped_lines
        ),
        (8, 0)
    );
}

#[test]
fn formulas_may_name_each_other_but_not_in_a_ring() {
    let profile = profile(
        "event: Y=2*X - B + Gone|event: P = Q|event: Q = P|events: A B|event: X = A + 10 B : Sum|fn=f|1 1 2",
    );
    assert_eq!(
        (
            Costs::of(&profile, "X").self_cost("f"),
            Costs::of(&profile, "Y").self_cost("f")
        ),
        (21, 40)
    );
    assert_eq!(profscope_analysis::measures(&profile).len(), 4);
}

#[test]
fn a_function_that_is_both_called_and_a_root_has_all_its_cost() {
    let profile = profile(
        "events: A|fn=main|1 1|cfn=clone|calls=1 1|1 3|fn=clone|1 5|cfn=work|calls=1 1|1 100|fn=work|1 100",
    );
    assert_eq!(Costs::of(&profile, "A").inclusive("clone"), 105);
}

#[test]
fn recursion_is_not_counted_again() {
    let direct = profile("events: A|fn=f|1 30|cfn=f|calls=2 1|1 30");
    assert_eq!(
        (
            Costs::of(&direct, "A").inclusive("f"),
            Costs::of(&direct, "A").node("f").calls
        ),
        (30, Some(2))
    );
    // main, a, b, a, b: each level costs 10.
    let mutual = profile(
        "events: A|fn=a|1 20|cfn=b|calls=2 1|1 40|fn=b|1 20|cfn=a|calls=1 1|1 20|fn=main|cfn=a|calls=1 1|1 40",
    );
    let costs = Costs::of(&mutual, "A");
    assert_eq!(
        (costs.graph.cycles[0].inclusive, costs.inclusive("a")),
        (40, 40)
    );
    assert_eq!(
        (costs.inclusive("b"), costs.node("b").accuracy),
        (20, Accuracy::AtLeast)
    );
}

#[test]
fn what_producers_mean_by_their_events() {
    let sampled = profile("events: Hits|fn=f|1 1|cfn=g|calls=7 1|1 7|fn=g|1 7");
    assert_eq!(Costs::of(&sampled, "Hits").node("g").calls, None);
    assert_eq!(
        default_measure(&profile(
            "creator: pprofile|events: hits microseconds usphit|fn=f|1 1 2 2"
        )),
        1
    );
    assert_eq!(
        default_measure(&profile(
            "creator: xtree-1|events: RB  PB|fn=f|1 0 8|totals: 0 8"
        )),
        1
    );
    let ruby = profile("events: wall_time|fl=a.rb|fn=f|1 1|cfl=|cfn=g|calls=1 1|1 2|fl=|fn=g|0 2");
    assert_eq!(files_of(&ruby, "g"), [""]);
}

#[test]
fn damage_is_refused_with_its_line() {
    for (text, line, phrase) in [
        ("events: A|fn=f|1 2 3", 3, "more costs"),
        ("events: A|fn=f|1 2|1 2.5", 4, "`2.5`"),
        ("events: A|fn=f|1 99999999999999999999", 3, "64 bits"),
        ("events: A|fn=f|cfn=g|calls=1 1|fn=g|1 1", 5, "cost line"),
        ("fn=f|1 1|events: A", 1, "before the `events:`"),
        (
            "events: A|fn=f|1 1|creator: xtree-1|events: A|fn=f|1 1",
            4,
            "memory report",
        ),
        (
            "creator: xtree-1|events: A|fn=f|1 1|creator: yappi",
            5,
            "memory report",
        ),
        ("positions: page|events: A|fn=f", 1, "positions:"),
    ] {
        let error = refusal(lines(text));
        assert!(
            error.line == Some(line) && error.message.contains(phrase),
            "{text}: {error}"
        );
    }
}

#[test]
fn a_stray_line_is_a_warning_however_usual_the_lines_after_it() {
    let profile = profile(&format!(
        "creator: callgrind-3|events: A|fn=f|1 1|page two|{}totals: 201",
        "+1 2|".repeat(100)
    ));
    assert_eq!(
        profile
            .notes
            .warnings
            .iter()
            .map(|warning| warning.line)
            .collect::<Vec<_>>(),
        [Some(5)]
    );
    assert_eq!(Costs::of(&profile, "A").self_cost("f"), 201);
}

#[test]
fn costs_of_every_size_come_back_by_line_from_a_long_function() {
    let cost = |line: u32| 3i64.pow(line % 30);
    let body: String = (1..=60_000)
        .map(|line| format!("+1 {} 0 7|", cost(line)))
        .collect();
    let profile = profile(&format!("creator: callgrind-3|events: A B C|fn=f|{body}"));
    assert_eq!(
        self_costs_by_line(&profile),
        (1..=60_000)
            .map(|line| (line, cost(line)))
            .collect::<Vec<_>>()
    );
    assert_eq!(Costs::of(&profile, "C").self_cost("f"), 7 * 60_000);
}

#[test]
fn system_time_has_the_unit_of_its_long_name() {
    let run = |unit: &str, cost: u32| {
        lines(&format!(
            "event: sysTime : sysTime (elapsed {unit})|events: Ir sysTime|fn=f|1 1 {cost}"
        ))
    };
    for (unit, cost, nanoseconds) in [("ms", 12, 12_000_000), ("us", 34, 34_000), ("ns", 56, 56)] {
        let profile = read(run(unit, cost));
        let Unit::Time(step) = profile.events[1].unit else {
            panic!("{unit} is no time")
        };
        assert_eq!(profile.parts[0].total(1) as u64 * step, nanoseconds);
    }
    assert_eq!(
        profile("events: Ir sysTime|fn=f|1 1 3").events[1].unit,
        Unit::MILLISECONDS
    );
    assert_eq!(
        profile("event: C : Call(s)|events: C|fn=f|1 1").events[0].unit,
        Unit::Count
    );
    assert!(
        refusal(run("ms", 1) + &run("ns", 1))
            .message
            .contains("different units")
    );
}

#[test]
fn a_file_without_a_closing_total_is_seen_to_be_cut_by_what_it_lacks() {
    let is_incomplete = |text: &str| read(text).notes.is_incomplete();
    let calls = "events: Ticks\nfn=main\n1 5\ncfn=work\ncalls=1 0\n1 90\n";
    assert!(is_incomplete(calls) && !is_incomplete(&format!("{calls}fn=work\n1 90\n")));
    // Cachegrind, whose files must end in a summary, writes neither of these.
    assert!(!is_incomplete(
        "cmd: ./a\nevents: Ir\nsummary: 11\nfn=a\n1 5\nfn=b\n1 6\n"
    ));
    assert!(!is_incomplete(
        "# callgrind format\ncmd: ./a\nevents: Ir\nfn=a\n1 5\n"
    ));
}
