//! Recorded files against Valgrind's own reports. `callgrind_traps.rs` has the cases that arithmetic decides.

mod support;

use profscope_analysis::{Accuracy, Measure, Selection, place_costs};
use profscope_model::names::base_name;
use profscope_model::profile::{FunctionId, Profile, Unit, merge};
use std::collections::BTreeMap;
use support::*;

fn recorded(name: &str) -> Profile {
    read(fixture(&format!("callgrind/{name}")))
}

fn reference(name: &str) -> String {
    String::from_utf8(fixture(&format!("callgrind/src/{name}"))).unwrap()
}

/// The first `count` figures of a report's line, and the text after them.
fn figures(line: &str, count: usize) -> Option<(Vec<i64>, &str)> {
    let (mut figures, mut rest) = (Vec::new(), line);
    for _ in 0..count {
        let (figure, after) = rest.trim_start().split_once(' ')?;
        figures.push(if figure == "." {
            0
        } else {
            figure.replace(',', "").parse().ok()?
        });
        rest = after;
    }
    Some((figures, rest.trim()))
}

/// The rows of a report's function table: figures, file and function.
fn table(report: &str, events: usize) -> Vec<(Vec<i64>, &str, &str)> {
    let rows = report
        .lines()
        .skip_while(|line| !line.ends_with("file:function"))
        .skip(2);
    let rows = rows
        .take_while(|line| !line.is_empty())
        .map(|line| figures(line, events).unwrap());
    let split = |(figures, place)| {
        let (file, name) = str::split_once(place, ':').unwrap();
        (
            figures,
            file,
            name.trim_start_matches("internal:")
                .split(" [")
                .next()
                .unwrap(),
        )
    };
    rows.map(split).collect()
}

#[test]
fn self_costs_agree_with_the_annotators_for_every_event() {
    for (file, report) in [
        ("basic.callgrind", "basic.annotated"),
        ("instr.callgrind", "instr.annotated"),
        ("xdebug.out", "xdebug.annotated"),
        ("basic.cachegrind", "cachegrind.annotated"),
    ] {
        let (profile, report) = (recorded(file), reference(report));
        assert_eq!(
            (&profile.notes.warnings, profile.notes.skipped_lines),
            (&vec![], 0),
            "{file}"
        );
        let rows = table(&report, profile.events.len());
        for (index, event) in profile.events.iter().enumerate() {
            // By name, because the annotators make a row of each file that is inlined into a function.
            let mut expected = BTreeMap::new();
            rows.iter().for_each(|(figures, _, name)| {
                *expected.entry(*name).or_insert(0) += figures[index]
            });
            let (costs, mut found) = (Costs::of(&profile, &event.name), BTreeMap::new());
            for id in profile.function_ids() {
                *found.entry(profile.name(id)).or_insert(0) +=
                    costs.graph.node(id).self_cost.unwrap();
            }
            assert!(expected.len() > 20);
            expected.retain(|_, cost| *cost != 0);
            found.retain(|_, cost| *cost != 0);
            assert_eq!(found, expected, "{file}, {}", event.name);
        }
    }
}

#[test]
fn inclusive_costs_agree_with_callgrind_annotate_outside_recursion() {
    let (profile, report) = (recorded("basic.callgrind"), reference("basic.inclusive"));
    let (costs, rows) = (Costs::of(&profile, "Ir"), table(&report, 1));
    for name in [
        "main",
        "compile",
        "interpret",
        "execute",
        "table_store",
        "find",
        "fibonacci",
        "is_even",
        "table_free",
    ] {
        let expected = rows
            .iter()
            .filter(|row| row.2 == name)
            .map(|row| row.0[0])
            .max();
        assert_eq!(
            (costs.node(name).inclusive, costs.node(name).accuracy),
            (expected, Accuracy::Exact),
            "{name}"
        );
    }
    assert!(costs.inclusive("fibonacci'2") < costs.inclusive("fibonacci"));
}

#[test]
fn line_costs_agree_with_the_annotated_source() {
    let (profile, report) = (recorded("basic.callgrind"), reference("basic.annotated"));
    let places = place_costs(
        Selection::new(&profile, &[0], &Measure::of_event(&profile, 0)),
        None,
        |_| true,
        false,
    );
    for file in ["vm.c", "table.c", "vm.h"] {
        let listing = report
            .split(&format!("-- Auto-annotated source: {file}\n"))
            .nth(1)
            .unwrap();
        let (mut expected, mut recursive, mut number) = (BTreeMap::new(), Vec::new(), 0);
        for line in listing
            .lines()
            .skip(3)
            .take_while(|line| !line.starts_with("-----"))
        {
            if let Some(jump) = line.strip_prefix("-- line ") {
                number = jump.split(' ').next().unwrap().parse::<u32>().unwrap() - 1;
            } else if let Some((cost, text)) = figures(line, 1) {
                number += u32::from(!text.starts_with("=> "));
                let (self_cost, calls) = expected.entry(number).or_insert((0, 0));
                *(if text.starts_with("=> ") {
                    calls
                } else {
                    self_cost
                }) += cost[0];
                recursive.extend(text.contains("(n - 1)").then_some(number));
            }
        }
        expected.retain(|_, costs| *costs != (0, 0));
        let in_file = places
            .iter()
            .filter(|found| profile.path(found.place.file).map(base_name) == Some(file));
        let mut found: BTreeMap<_, _> = in_file
            .map(|at| {
                (
                    at.place.line,
                    (
                        at.self_cost,
                        at.calls.iter().map(|call| call.cost).sum::<i64>(),
                    ),
                )
            })
            .collect();
        // Where two levels of a function call from one line, the annotator prints the calls of only one.
        recursive
            .iter()
            .for_each(|line| found.get_mut(line).unwrap().1 = expected[line].1);
        assert!(expected.len() >= 3);
        assert_eq!(found, expected, "{file}");
    }
}

#[test]
fn static_functions_stay_apart_and_calls_are_counted() {
    let profile = recorded("basic.callgrind");
    let costs = Costs::of(&profile, "Ir");
    let checks = profile
        .function_ids()
        .filter(|&id| profile.name(id) == "check");
    let calls = |id: FunctionId| {
        (
            base_name(profile.path(profile.function(id).file).unwrap()),
            costs.graph.node(id).calls,
        )
    };
    // Each of 400 statements pushes and pops 7 times, and uses the table twice; main loads once more.
    assert_eq!(
        checks.map(calls).collect::<BTreeMap<_, _>>(),
        [("table.c", Some(801)), ("vm.c", Some(5600))].into()
    );
    assert_eq!(costs.node("execute").calls, Some(8 * 400));
    assert!(costs.node("fibonacci'2").calls_itself);
    assert!(costs.node("is_odd'2").cycle.is_some());
    assert_eq!(costs.node("is_odd'2").cycle, costs.node("is_even'2").cycle);
}

#[test]
fn instructions_add_up_to_their_function_and_jumps_are_counted() {
    let profile = recorded("instr.callgrind");
    let costs = Costs::of(&profile, "Ir");
    let id = costs.id("interpret");
    let places = place_costs(
        Selection::new(&profile, &[0], &Measure::of_event(&profile, 0)),
        None,
        |other| other == id,
        true,
    );
    assert_eq!(
        places.iter().map(|place| place.self_cost).sum::<i64>(),
        costs.self_cost("interpret")
    );
    let mut jumps = places.iter().flat_map(|place| &place.jumps);
    assert!(jumps.any(|jump| (jump.taken, jump.executed) == (3200, 3201)));
    assert_eq!(Costs::of(&profile, "L1m").graph.total, 223 + 885 + 1081);
}

#[test]
fn folding_callers_and_levels_gives_the_plain_run() {
    let (separate, plain) = (recorded("callers.callgrind"), recorded("instr.callgrind"));
    let (graph, plain) = (support::folded_graph(&separate), Costs::of(&plain, "Ir"));
    for name in ["main", "execute", "push", "find", "fibonacci", "is_even"] {
        let named: Vec<_> = graph
            .present()
            .filter(|&id| separate.name(id).split('\'').next() == Some(name))
            .collect();
        assert_eq!(named.len(), 1, "{name}");
        assert_eq!(
            graph.node(named[0]).inclusive,
            Some(plain.inclusive(name)),
            "{name}"
        );
    }
}

#[test]
fn threads_add_up_alike_from_one_file_and_from_three() {
    let files = ["01", "02", "03"].map(|thread| {
        (
            thread.to_owned(),
            recorded(&format!("threads.callgrind-{thread}")),
        )
    });
    for profile in [
        merge(files.into()).unwrap(),
        recorded("threads-combined.callgrind"),
    ] {
        // The files' own `totals:` lines.
        assert_eq!(
            profile
                .parts
                .iter()
                .map(|part| part.total(0))
                .collect::<Vec<_>>(),
            [4953, 32155, 182624]
        );
        assert_eq!(
            Costs::of(&profile, "Ir").node("is_prime").calls,
            Some(498 + 1998 + 1)
        );
        assert_eq!(profile.notes.warnings, []);
    }
}

#[test]
fn a_memory_report_has_the_bytes_that_the_program_asked_for() {
    let profile = recorded("memory.kcg");
    let (live, all) = (Costs::of(&profile, "curB"), Costs::of(&profile, "totB"));
    assert_eq!(
        (live.inclusive("add_posting"), live.inclusive("cache_page")),
        (6000 * 24, 10 * 4096)
    );
    assert_eq!(live.graph.total, 6000 * 24 + 10 * 4096);
    // These two call each other.
    assert_eq!(all.inclusive("index_section"), 6000 * (24 + 32));
    assert_eq!(all.inclusive("index_body"), (6000 - 40 * 5) * (24 + 32));
    assert_eq!(
        (live.node("main").calls, profile.events[0].unit),
        (None, Unit::Bytes)
    );
}

#[test]
fn xdebug_has_its_unit_and_a_call_for_each_block() {
    let profile = recorded("xdebug.out");
    let costs = Costs::of(&profile, "Time_(10ns)");
    assert_eq!(profile.events[0].unit, Unit::Time(10));
    assert_eq!(
        (
            costs.node("Template->card").calls,
            costs.node("Template->menu").calls
        ),
        (Some(8), Some(15))
    );
}
