//! `export` with `--hide`, `--focus` and `--fold`.

mod support;

use serde_json::Value;
use std::collections::BTreeMap;
use support::*;

const STACKS: &str = "main;run;steal 100\nmain;run;fill;memcpy 900\nmain;save;memcpy 50\nstart 7\n";

#[test]
fn stacks_are_exported_as_they_are_narrowed() {
    let folded = |options: &[&str]| {
        run(
            &[&["export", "-", "--to", "folded"], options].concat(),
            STACKS,
        )
        .1
    };
    assert_eq!(
        folded(&["--hide", "memcpy", "--hide", "run"]),
        "main;fill 900 main;save 50 main;steal 100 start 7"
    );
    assert_eq!(
        folded(&["--focus", "run"]),
        "run;fill;memcpy 900 run;steal 100"
    );
    assert!(folded(&["--hide", "start"]).starts_with("(unassigned) 7 main;"));
    let lines = "main (a.py:1);f (a.py:5) 1\nmain (a.py:2);f (a.py:6) 2\n";
    assert_eq!(
        run(&["export", "-", "--to", "folded", "--fold"], lines).1,
        "main (a.py);f (a.py) 3"
    );
}

fn self_costs(export: &Value, event: &str) -> BTreeMap<String, i64> {
    let mut costs = BTreeMap::new();
    for function in export["functions"].as_array().unwrap() {
        *costs
            .entry(function["name"].as_str().unwrap().into())
            .or_default() += function["self"][event].as_i64().unwrap();
    }
    costs
}

#[test]
fn every_format_gives_hidden_cost_to_the_caller_in_every_event() {
    let input = file("narrowed.out", BEFORE);
    let direct = json(&["export", &input, "--to", "json", "--hide", "libc"]);
    let read_back = ["callgrind", "pprof"].map(|format| {
        let path = file(&format!("narrowed.{format}"), "");
        printed(&mut tool(&[
            "export", &input, "--to", format, "--hide", "libc", "-o", &path,
        ]));
        json(&["export", &path, "--to", "json"])
    });
    for export in read_back.iter().chain([&direct]) {
        assert_eq!(
            ["Ir", "Dr"].map(|event| self_costs(export, event)),
            [100, 10].map(|cost| [("main".into(), cost)].into())
        );
    }
    assert!(
        run(&["export", &input, "--to", "csv", "--focus", "work"], "")
            .1
            .ends_with("exact work,,libc.so.6,80,80,4,20,")
    );
}

#[test]
fn hiding_keeps_the_total_of_every_kind_of_profile() {
    for name in [
        "callgrind/callers.callgrind",
        "callgrind/xdebug.out",
        "gprof/cycles.txt",
        "perf/chains.txt",
        "perf/flat.txt",
        "massif/thumbs.out",
        "pprof/heap.pb.gz",
        "opreport/callgraph.txt",
        "loops/nested.txt",
    ] {
        let input = fixture(name);
        let totals = |options: &[&str]| {
            let path = file("kept-total.out", "");
            printed(&mut tool(
                &[
                    &["export", &input, "--to", "callgrind", "-o", &path],
                    options,
                ]
                .concat(),
            ));
            json(&["export", &path, "--to", "json"])["totals"].clone()
        };
        assert_eq!(totals(&["--hide", "*e*", "--fold"]), totals(&[]), "{name}");
    }
}

#[test]
fn the_flame_graph_is_drawn_to_scale() {
    let svg = printed(&mut tool(&[
        "export",
        &file("flame.folded", "main;a 3\nmain;b 1\nmain;c 4\n"),
        "--to",
        "flame",
        "--hide",
        "c",
    ]));
    let widths: Vec<_> = svg
        .split("</title><rect ")
        .skip(1)
        .map(|rest| {
            rest.split("width=\"")
                .nth(1)
                .unwrap()
                .split('"')
                .next()
                .unwrap()
        })
        .collect();
    // Each is its share of 1,200 pixels, less one for the gap.
    assert_eq!(widths, ["1199", "449", "149"]);
    let (code, _, errors) = run(&["export", "-", "--to", "flame"], "events: Ir\nfn=a\n1 5\n");
    assert!(code == 2 && errors.contains("no flame graph"), "{errors}");
}
