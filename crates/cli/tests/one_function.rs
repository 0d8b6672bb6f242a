//! `calls` and `annotate`.

mod support;

use serde_json::json;
use support::*;

const PROGRAM: &str = "positions: instr line\nevents: Ir\n\
    fl=/ci/app/src/main.c\nfn=main\n0x10 2 5\ncfi=/ci/app/src/a.c\ncfn=io::Reader::parse(int)\ncalls=3 0x20 1\n0x14 3 60\n0x18 3 1\n\
    cfi=/ci/app/src/b.c\ncfn=parse_all\ncalls=1 0x40 1\n0x1c 4 34\n\
    fl=/ci/app/src/a.c\nfn=io::Reader::parse(int)\n0x20 1 90\n\
    fl=/ci/app/src/b.c\nfn=parse_all\n0x40 1 2\ncfi=/ci/app/src/a.c\ncfn=io::Reader::parse(int)\ncalls=7 0x20 1\n0x44 1 30\n\
    cfn=json::parse()\ncalls=1 0x50 2\n0x48 1 2\nfn=json::parse()\n0x50 2 2\n";
const MAIN: &str = "int main() {\n\tint n = 3;\n\tparse(n);\n\tparse_all();\n}\n";

#[test]
fn calls_lists_callers_and_callees_with_their_costs() {
    let text = run(&["calls", "-", "Reader::parse"], PROGRAM).1;
    assert!(
        text.ends_with("Callers 60 60.0% 3 main.c main 30 30.0% 7 b.c parse_all No callees."),
        "{text}"
    );
    let path = file("calls.out", PROGRAM);
    let found = json(&["calls", &path, "parse_all", "--format", "json"]);
    let place = |file: &str| format!("/ci/app/src/{file}");
    assert_eq!(
        found,
        json!({
            "event": "Ir", "unit": "count", "total": 100, "warnings": [], "left_out": [],
            "function": {"name": "parse_all", "label": "parse_all", "file": place("b.c"), "object": null, "self": 2, "inclusive": 34, "calls": 1},
            "callers": [{"name": "main", "label": "main", "file": place("main.c"), "object": null, "inclusive": 34, "calls": 1}],
            "callees": [
                {"name": "io::Reader::parse(int)", "label": "Reader::parse", "file": place("a.c"), "object": null, "inclusive": 30, "calls": 7},
                {"name": "json::parse()", "label": "json::parse", "file": place("b.c"), "object": null, "inclusive": 2, "calls": 1},
            ],
        })
    );
}

#[test]
fn an_ambiguous_name_lists_candidates_that_can_be_chosen() {
    let (code, _, errors) = run(&["calls", "-", "parse"], PROGRAM);
    let lines: Vec<_> = errors
        .lines()
        .map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "))
        .collect();
    assert_eq!(
        (code, &lines[1..]),
        (
            2,
            &[
                "#1 90.0% Reader::parse a.c".to_owned(),
                "#2 2.0% json::parse b.c".into()
            ][..]
        )
    );
    assert!(
        run(&["calls", "-", "parse#2"], PROGRAM)
            .1
            .contains("json::parse /ci/app/src/b.c Self: 2 ")
    );
    assert_eq!(run(&["calls", "-", "parse#3"], PROGRAM).0, 2);
    assert!(run(&["calls", "-", "ALL"], PROGRAM).2.contains("parse_all"));
}

#[test]
fn every_name_that_top_prints_can_be_asked_for() {
    for example in ["cpp.callgrind.gz", "node.cpuprofile.gz", "python.folded.gz"] {
        let path = fixture(&format!("../../www/examples/{example}"));
        let table = printed(&mut tool(&["top", &path, "--limit", "8"]));
        let mut lines = table.lines().skip_while(|line| !line.ends_with("Function"));
        let start = lines.next().unwrap().chars().count() - "Function".len();
        for name in lines
            .take(8)
            .map(|row| row.chars().skip(start).collect::<String>())
        {
            let (code, _, errors) = run(&["calls", &path, &name], "");
            assert!(code == 0 || errors.contains("#1"), "{name}: {errors}");
        }
    }
}

#[test]
fn annotate_shows_the_source_of_a_folder_that_was_named() {
    let (path, project) = (
        file("annotate.out", PROGRAM),
        folder("annotate-project", &[("src/main.c", MAIN)]),
    );
    let (_, without, errors) = run(&["annotate", &path, "main"], "");
    assert!(
        !without.contains("int n") && without.contains("2 5 5.0%") && errors.contains("--source"),
        "{without}"
    );
    let text = run(&["annotate", &path, "main", "--source", &project], "").1;
    assert!(
        text.contains("2 5 5.0% int n = 3; 3 1 1.0% parse(n); 60 60.0% 3 → Reader::parse"),
        "{text}"
    );
    assert!(
        printed(tool(&["annotate", &path, "main"]).current_dir(&project)).contains("int n = 3;")
    );
    let redacted = run(
        &[
            "annotate", &path, "main", "--source", &project, "--redact", "names",
        ],
        "",
    )
    .1;
    assert!(
        redacted.contains("60.0%") && !redacted.contains("parse") && !redacted.contains("int n"),
        "{redacted}"
    );

    let found = json(&[
        "annotate",
        &path,
        "main",
        "--source",
        &project,
        "--instructions",
        "--format",
        "json",
    ]);
    let brief = |line: &serde_json::Value| {
        json!([
            line["address"],
            line["line"],
            line["self"],
            line["source"],
            line["callees"][0]["inclusive"]
        ])
    };
    assert_eq!(
        found["lines"]
            .as_array()
            .unwrap()
            .iter()
            .map(brief)
            .collect::<Vec<_>>(),
        [
            json!(["0x10", 2, 5, "\tint n = 3;", null]),
            json!(["0x14", 3, 0, "\tparse(n);", 60]),
            json!(["0x18", 3, 1, "\tparse(n);", null]),
            json!(["0x1c", 4, 0, "\tparse_all();", 34]),
        ]
    );
}

#[test]
fn annotate_says_what_is_missing() {
    let (code, _, errors) = run(&["annotate", "-", "work"], "main;work 5\n");
    assert!(code == 2 && errors.contains("no costs by line"), "{errors}");
    let short = folder("annotate-short", &[("src/main.c", "another file\n")]);
    let (_, text, errors) = run(&["annotate", "-", "main", "--source", &short], PROGRAM);
    assert!(
        !text.contains("another") && errors.contains("ends before a line"),
        "{errors}"
    );
}
