//! Each conversion is read back, and must keep the total and every self cost.

use profscope_analysis::{Graph, Measure, Selection, default_measure};
use profscope_model::profile::{Evidence, Profile, Unit};
use profscope_readers::open;
use profscope_views::export::{Converted, callgrind, folded, pprof};
use std::collections::BTreeMap;

type Convert = fn(Selection) -> Converted;

const CONVERSIONS: [(&str, Convert); 3] = [
    ("callgrind", callgrind::convert),
    ("folded", folded::convert),
    ("pprof", pprof::convert),
];

fn read(bytes: impl AsRef<[u8]>) -> Profile {
    open::read(bytes.as_ref(), Default::default()).unwrap()
}

fn convert(profile: &Profile, convert: Convert) -> Converted {
    let measure = Measure::of_event(profile, default_measure(profile));
    convert(Selection::new(profile, &profile.default_parts(), &measure))
}

fn graph(profile: &Profile, event: usize) -> Graph {
    Graph::new(Selection::new(
        profile,
        &profile.default_parts(),
        &Measure::of_event(profile, event),
    ))
}

/// Self or inclusive costs other than 0, by name without the place that tells namesakes apart.
fn costs(profile: &Profile, event: usize, inclusive: bool) -> BTreeMap<String, i64> {
    let (graph, mut costs) = (graph(profile, event), BTreeMap::new());
    for id in graph.present() {
        let cost = if inclusive {
            graph.node(id).inclusive
        } else {
            graph.node(id).self_cost
        };
        *costs
            .entry(profile.name(id).split(" @").next().unwrap().to_owned())
            .or_default() += cost.unwrap_or(0);
    }
    costs.retain(|name, cost| *cost != 0 && name != "(unassigned)");
    costs
}

#[test]
fn recordings_keep_their_costs() {
    let fixtures = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/fixtures");
    for name in [
        "perf/inlined-lines.txt",
        "perf/two-events.txt",
        "perf/flat.txt",
        "folded/rays.folded",
        "pprof/heap.pb.gz",
        "cpuprofile/node.cpuprofile",
        "massif/thumbs.out",
        "loops/nested.txt",
        "opreport/callgraph.txt",
    ] {
        let profile = read(std::fs::read(fixtures.join(name)).unwrap());
        for (format, conversion) in CONVERSIONS {
            let copy = read(convert(&profile, conversion).bytes);
            assert_eq!(copy.notes.warnings, [], "{name} as {format}");
            let events = match format {
                "folded" => vec![(default_measure(&profile), 0)],
                _ => (0..profile.events.len()).zip(0..).collect(),
            };
            for (event, copied) in events {
                assert_eq!(
                    graph(&copy, copied).total,
                    graph(&profile, event).total,
                    "{name} as {format}"
                );
                assert_eq!(
                    costs(&copy, copied, false),
                    costs(&profile, event, false),
                    "{name} as {format}"
                );
                if format != "callgrind" && profile.capabilities.evidence == Evidence::Stacks {
                    assert_eq!(
                        costs(&copy, copied, true),
                        costs(&profile, event, true),
                        "{name} as {format}"
                    );
                }
            }
        }
    }
}

#[test]
fn in_callgrind_the_calls_to_a_function_add_up_to_its_inclusive_cost() {
    let converted = convert(
        &read("main;a;b;a;b;c 1\nmain;a;a;c 2\nmain;b;a 4\n"),
        callgrind::convert,
    );
    let copy = read(&converted.bytes);
    let graph = graph(&copy, 0);
    for (name, inclusive) in [("a", 7), ("b", 5), ("c", 3)] {
        let id = copy
            .function_ids()
            .find(|&id| copy.name(id) == name)
            .unwrap();
        assert_eq!(
            graph
                .callers(id)
                .map(|link| link.cost.unwrap())
                .sum::<i64>(),
            inclusive,
            "{name}"
        );
    }
    assert!(converted.note.unwrap().contains("Recursive"));
    assert!(
        String::from_utf8(converted.bytes)
            .unwrap()
            .contains("desc: Note: Recursive")
    );
}

/// `leaf` costs 30 under `a` and 10 under `main`, and calls itself.
const CALLS: &str = "events: Ir\nfl=x.c\nfn=main\n1 5\ncfn=a\ncalls=2 0\n2 32\ncfn=leaf\ncalls=1 0\n3 10\n\
                     fn=a\n7 2\ncfn=leaf\ncalls=3 0\n8 30\nfn=leaf\n11 25\n12 15\ncfn=leaf\ncalls=9 0\n12 22\n";

#[test]
fn calls_become_stacks_that_say_they_are_estimates() {
    let converted = convert(&read(CALLS), folded::convert);
    assert_eq!(
        String::from_utf8(converted.bytes).unwrap(),
        "main 5\nmain;a 2\nmain;a;leaf 30\nmain;leaf 10\n"
    );
    assert!(converted.note.unwrap().contains("estimates"));
    let copy = read(convert(&read(CALLS), pprof::convert).bytes);
    assert_eq!(
        costs(&copy, 0, true),
        BTreeMap::from([("main".into(), 47), ("a".into(), 32), ("leaf".into(), 40)])
    );
    assert!(
        copy.notes
            .facts
            .iter()
            .any(|fact| fact.value.contains("estimates"))
    );
}

#[test]
fn calls_keep_their_counts_and_lines_in_callgrind() {
    let converted = convert(&read(CALLS), callgrind::convert);
    assert_eq!(converted.note, None);
    let text = String::from_utf8(converted.bytes).unwrap();
    for lines in [
        "\n11 25\n12 15\n",
        "\ncalls=9 0\n12 22\n",
        "\ncalls=2 0\n2 32\n",
        "\ntotals: 47\n",
    ] {
        assert!(text.contains(lines), "{lines} in {text}");
    }
}

#[test]
fn a_graph_of_very_many_paths_gives_few_stacks() {
    let mut text = String::from("events: Ir\n");
    for (level, side) in (0..60).flat_map(|level| [(level, 'l'), (level, 'r')]) {
        text += &format!("fn={side}{level}\n");
        for callee in ['l', 'r'] {
            text += &format!("cfn={callee}{}\ncalls=1 0\n0 {}\n", level + 1, 1i64 << 40);
        }
    }
    text += &format!("fn=l60\n0 {0}\nfn=r60\n0 {0}\n", 1i64 << 41);
    let stacks = String::from_utf8(convert(&read(text), folded::convert).bytes).unwrap();
    assert!(
        stacks.lines().count() <= 50_000
            && stacks.lines().all(|line| line.matches(';').count() == 60)
    );
    assert_eq!(
        stacks
            .lines()
            .map(|line| line.split_once(' ').unwrap().1.parse::<i64>().unwrap())
            .sum::<i64>(),
        1 << 42
    );
}

#[test]
fn fractions_are_kept() {
    let profile = read("a;b 1.25\na;c 2\n");
    assert_eq!(
        convert(&profile, folded::convert).bytes,
        b"a;b 1.25\na;c 2\n"
    );
    for conversion in [callgrind::convert, pprof::convert] {
        let copy = read(convert(&profile, conversion).bytes);
        assert_eq!(
            (copy.events[0].name.as_str(), graph(&copy, 0).total),
            ("samples_(0.01)", 325)
        );
    }
}

#[test]
fn names_cannot_break_the_syntax() {
    let names = ["# a", "(1)", "(2) b", "c\nfn=d\r\n0 99", "e;f", "job 7"];
    let nodes = names.iter().zip(1..).map(|(name, id)| {
        let children = if id < names.len() { vec![id + 1] } else { Vec::new() };
        serde_json::json!({"id": id, "callFrame": {"functionName": name, "url": name}, "hitCount": id, "children": children})
    });
    let profile = read(serde_json::json!({"nodes": nodes.collect::<Vec<_>>()}).to_string());
    for (format, conversion) in CONVERSIONS {
        let copy = read(convert(&profile, conversion).bytes);
        let mut inclusive: Vec<_> = costs(&copy, 0, true).into_values().collect();
        inclusive.sort_unstable();
        assert_eq!(inclusive, [6, 11, 15, 18, 20, 21], "{format}");
    }
}

#[test]
fn fractional_seconds_become_nanoseconds_in_pprof() {
    let profile = read(include_bytes!("../../../tests/fixtures/gprof/cycles.txt"));
    let copy = read(convert(&profile, pprof::convert).bytes);
    let nanoseconds =
        graph(&profile, 0).total * 10i64.pow(9 - u32::from(profile.events[0].decimals));
    assert_eq!(
        (copy.events[0].unit, graph(&copy, 0).total),
        (Unit::NANOSECONDS, nanoseconds)
    );
}

#[test]
fn a_unit_survives_any_chain_of_conversions() {
    let seconds = |profile: &Profile| graph(profile, 0).total as u128 * profile.events[0].step();
    let xdebug = read("events: Time_(10ns)\nfn=work\n1 100000\n");
    assert_eq!(seconds(&xdebug), 1_000_000 * 10u128.pow(9));
    let gprof = read(include_bytes!("../../../tests/fixtures/gprof/cycles.txt"));
    let yappi = read("creator: yappi\nevents: Ticks\nfn=work\n1 70\n");
    let heap = read(include_bytes!("../../../tests/fixtures/massif/thumbs.out"));
    for original in [xdebug, gprof, yappi, heap] {
        let [to_callgrind, to_pprof]: [Convert; 2] = [callgrind::convert, pprof::convert];
        for chain in [
            [to_pprof, to_callgrind],
            [to_callgrind, to_pprof],
            [to_callgrind, to_callgrind],
        ] {
            let copy = chain.iter().fold(original.clone(), |profile, &step| {
                read(convert(&profile, step).bytes)
            });
            let kind = |profile: &Profile| std::mem::discriminant(&profile.events[0].unit);
            assert_eq!(
                (kind(&copy), seconds(&copy)),
                (kind(&original), seconds(&original)),
                "{:?}",
                original.events[0]
            );
        }
        assert!(
            convert(&original, folded::convert)
                .note
                .unwrap()
                .contains("no units")
        );
    }
}

#[test]
fn functions_that_only_their_lines_tell_apart_stay_apart() {
    let node = |id: u32, line: u32, hits: u32| serde_json::json!({"id": id, "callFrame": {"functionName": "draw", "url": "a.js", "lineNumber": line}, "hitCount": hits});
    let main =
        serde_json::json!({"id": 3, "callFrame": {"functionName": "main"}, "children": [1, 2]});
    let profile =
        read(serde_json::json!({"nodes": [main, node(1, 4, 7), node(2, 80, 21)]}).to_string());
    for (format, conversion) in CONVERSIONS {
        let converted = convert(&profile, conversion);
        let copy = read(converted.bytes);
        let self_cost = |line: &str| {
            let id = copy
                .function_ids()
                .find(|&id| copy.name(id).ends_with(line));
            graph(&copy, 0).node(id.expect(format)).self_cost
        };
        assert_eq!(
            [self_cost("@#1"), self_cost("@#2")],
            [Some(7), Some(21)],
            "{format}"
        );
        assert!(
            converted.note.unwrap().contains("cannot tell apart"),
            "{format}"
        );
    }
}

#[test]
fn what_a_format_cannot_hold_gets_a_note() {
    let loops = read(include_bytes!("../../../tests/fixtures/loops/nested.txt"));
    let cut = read(&CALLS[..CALLS.find("cfn=leaf").unwrap() + 3]);
    for (format, conversion) in CONVERSIONS {
        let note = convert(&loops, conversion).note.unwrap();
        assert!(
            note.contains("inclusive costs are left out") && note.contains("iterations"),
            "{format}: {note}"
        );
        assert!(
            convert(&cut, conversion)
                .note
                .unwrap()
                .contains("incomplete"),
            "{format}"
        );
        assert!(
            format == "folded" || read(convert(&cut, conversion).bytes).notes.is_incomplete(),
            "{format}"
        );
        let note = convert(&read(CALLS), conversion).note.unwrap_or_default();
        assert_eq!(
            note.contains("Call counts are left out"),
            format != "callgrind"
        );
    }
}

#[test]
fn no_cut_of_a_callgrind_export_passes_as_whole() {
    let bytes = convert(&read(CALLS), callgrind::convert).bytes;
    for end in 0..=String::from_utf8_lossy(&bytes).rfind("totals").unwrap() {
        assert!(
            open::read(&bytes[..end], Default::default())
                .map_or(true, |cut| cut.notes.is_incomplete()),
            "cut at {end}"
        );
    }
}

#[test]
fn folded_stacks_keep_odd_names_or_say_that_they_changed() {
    let converted = convert(&read(">>=;#work 3\n>>=;rest 1\n"), folded::convert);
    assert_eq!(
        (&*converted.bytes, converted.note),
        (&b">>=;#work 3\n>>=;rest 1\n"[..], None)
    );
    assert!(
        convert(&read("main;La/B;::run 3\nmain;b 1\n"), folded::convert)
            .note
            .unwrap()
            .contains("changed")
    );
}

/// A chain of 10 functions with names of 10,000 bytes leads to 2,600 short ones, which cost from 1 to 2,600.
#[test]
fn of_too_many_stacks_the_costliest_stay_whole() {
    let link = |level: usize| format!("{level}{}", "x".repeat(9_998));
    let mut text = String::from("events: Ir\n");
    for level in 0..9 {
        text += &format!(
            "fn={}\ncfn={}\ncalls=1 0\n1 {}\n",
            link(level),
            link(level + 1),
            2600 * 2601 / 2
        );
    }
    text += &format!("fn={}\n", link(9));
    text.extend((1..=2600).map(|cost| format!("cfn=f{cost:04}\ncalls=1 0\n1 {cost}\n")));
    text.extend((1..=2600).map(|cost| format!("fn=f{cost:04}\n1 {cost}\n")));
    let converted = convert(&read(text), folded::convert);
    assert!(converted.note.unwrap().contains("without their callers"));
    // With its semicolons a stack takes 100,006 bytes, so 250 MB hold 2,499 of them.
    let lines: Vec<_> = str::from_utf8(&converted.bytes).unwrap().lines().collect();
    let (whole, alone) = lines.split_at(2499);
    let chain = Vec::from_iter((0..10).map(link)).join(";");
    assert!(
        whole
            .iter()
            .zip(102..)
            .all(|(line, cost)| line.strip_prefix(&chain) == Some(&format!(";f{cost:04} {cost}")))
    );
    assert_eq!(
        alone,
        Vec::from_iter((1..=101).map(|cost| format!("f{cost:04} {cost}")))
    );
}
