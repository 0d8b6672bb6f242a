//! What a script relies on: facts, trees, bounded output, and names that can be passed back.

mod support;

use serde_json::{Value, json};
use support::*;

const STACKS: &str =
    "main;load;parse 50\nmain;load 10\nmain;draw;parse 25\nmain;draw 14\nmain;log 1\n";

fn examples() -> [String; 5] {
    [
        "cpp.callgrind.gz",
        "rust.perf.gz",
        "java.jfr.gz",
        "node.cpuprofile.gz",
        "python.folded.gz",
    ]
    .map(|name| fixture(&format!("../../www/examples/{name}")))
}

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

fn ask(arguments: &[&str]) -> Value {
    json(&[&[arguments[0], "--format=json"], &arguments[1..]].concat())
}

#[test]
fn info_gives_the_duration_and_the_events_and_threads_that_options_take() {
    let sample = |thread: &str, time: &str| {
        format!("{thread} {time}: 1000000 cpu-clock:\n\t1 work+0x1 (/app)\n\n")
    };
    let path = file(
        "info.txt",
        &[
            sample("app 7", "1.000"),
            sample("pool 8", "1.500"),
            sample("pool 8", "3.000"),
        ]
        .concat(),
    );
    let info = ask(&["info", &path, "--event=samples"]);
    assert!(
        (info["duration"].as_f64().unwrap() - 2.0).abs() < 0.002,
        "{info}"
    );
    assert_eq!(
        info["threads"],
        json!([{"name": "pool", "id": 8, "label": "pool 8", "total": 2}, {"name": "app", "id": 7, "label": "app 7", "total": 1}])
    );
    for thread in list(&info["threads"]) {
        let top = ask(&[
            "top",
            &path,
            "--event=samples",
            "--thread",
            thread["label"].as_str().unwrap(),
        ]);
        assert_eq!(top["total"], thread["total"]);
    }
    for event in list(&info["events"]) {
        assert_eq!(
            ask(&["top", &path, "--event", event["name"].as_str().unwrap()])["total"],
            event["total"]
        );
    }
}

#[test]
fn a_tree_has_the_costliest_paths_that_fit_its_budget() {
    let path = file("tree.folded", STACKS);
    let rows = |options: &[&str]| {
        let tree = ask(&[&["tree", &path], options].concat());
        let row = |row: &Value| {
            format!(
                "{}{} {}",
                " ".repeat(row["depth"].as_u64().unwrap() as usize),
                row["label"].as_str().unwrap(),
                row["cost"]
            )
        };
        (
            Vec::from_iter(list(&tree["rows"]).iter().map(row)),
            tree["left_out"][0]["count"].as_u64(),
        )
    };
    assert_eq!(
        rows(&[]).0,
        [
            "main 100",
            " load 60",
            "  parse 50",
            " draw 39",
            "  parse 25",
            " log 1"
        ]
    );
    let (three, left_out) = rows(&["--limit=3"]);
    assert!(three == ["main 100", " load 60", "  parse 50"] && left_out.is_some());
    assert_eq!(rows(&["draw"]).0, ["draw 39", " parse 25"]);
    assert_eq!(
        rows(&["parse", "--bottom-up"]).0,
        ["parse 75", " load 50", "  main 50", " draw 25", "  main 25"]
    );
}

#[test]
fn a_tree_says_that_a_file_has_no_stacks_only_if_that_is_so() {
    let text = |path: &str, event| printed(&mut tool(&["tree", path, "--event", event]));
    assert!(text(&examples()[0], "Ir").contains("no stacks"));
    let of_perf = text(&examples()[1], "elapsed");
    assert!(of_perf.contains('≈') && !of_perf.contains("no stacks"));
}

#[test]
fn text_and_json_have_the_same_rows_and_each_name_can_be_passed_back() {
    for path in examples() {
        for command in ["top", "tree"] {
            let (text, answer) = (
                printed(&mut tool(&[command, &path])),
                ask(&[command, &path]),
            );
            let table = text
                .lines()
                .skip_while(|line| !line.contains("  Function"))
                .skip(1);
            let table =
                Vec::from_iter(table.take_while(|line| !line.is_empty() && !line.starts_with('…')));
            assert_eq!(table.len(), list(&answer["rows"]).len(), "{text}");
            assert_eq!(
                text.contains("\n… and "),
                !list(&answer["left_out"]).is_empty()
            );
            for (line, row) in table.iter().zip(list(&answer["rows"])) {
                let label = row["label"].as_str().unwrap();
                assert!(line.contains(label), "{line} lacks {label}");
                let found = &ask(&["calls", "--", &path, label])["function"];
                assert_eq!(
                    (&found["name"], &found["file"]),
                    (&row["name"], &row["file"]),
                    "{label}"
                );
            }
        }
    }
}

#[test]
#[cfg(unix)]
fn the_commands_at_the_end_of_top_can_be_run_as_they_are() {
    let odd = file(
        "it's odd.folded",
        "main;-f $(echo x) 'y';leaf 1\nmain;-f $(echo x) 'y' 90\n",
    );
    for path in examples().into_iter().chain([odd]) {
        let top = ask(&["top", &path]);
        assert!((1..=2).contains(&list(&top["next"]).len()), "{path}");
        for command in list(&top["next"]) {
            let command = command.as_str().unwrap().replacen("profscope", "\"$0\"", 1);
            printed(std::process::Command::new("sh").args([
                "-c",
                &command,
                env!("CARGO_BIN_EXE_profscope"),
            ]));
        }
    }
}

#[test]
fn diff_sorts_and_groups_and_calls_takes_a_baseline() {
    let (before, after) = (
        file("sorted-before.out", BEFORE),
        file("sorted-after.out", AFTER),
    );
    let diff = |option: &str| ask(&["diff", &before, &after, option]);
    let names = |rows: &Value| {
        Vec::from_iter(
            list(rows)
                .iter()
                .map(|row| row["name"].as_str().unwrap().to_owned()),
        )
    };
    assert_eq!(names(&diff("--sort=self")["functions"]), ["work", "main"]);
    assert_eq!(names(&diff("--sort=name")["functions"]), ["main", "work"]);
    assert_eq!(
        diff("--limit=1")["left_out"],
        json!([{"of": "functions", "count": 1, "option": "--limit 0"}])
    );
    let groups = &diff("--group=object")["groups"];
    assert_eq!(
        (&groups[0]["name"], &groups[0]["self"]["difference"]),
        (&"libc.so.6".into(), &10.into())
    );

    let callee = &ask(&["calls", &after, "main", "--baseline", &before])["callees"][0];
    assert_eq!(
        (&callee["inclusive"], &callee["before"]["inclusive"]),
        (&90.into(), &80.into()),
        "{callee}"
    );
}

#[test]
fn annotate_lists_a_functions_own_lines_before_the_costliest_inlined_ones() {
    let inlined = String::from_iter((1..=50).map(|line| format!("{line} {}\n", 100 + line)));
    let path = file(
        "inlined.out",
        &format!("events: Ir\nfl=own.c\nfn=f\n7 1\n8 2\nfi=a.h\n{inlined}"),
    );
    let answer = ask(&["annotate", &path, "f"]);
    let lines = Vec::from_iter(
        list(&answer["lines"])
            .iter()
            .map(|line| line["line"].as_u64().unwrap()),
    );
    assert_eq!(lines, Vec::from_iter([7, 8].into_iter().chain(41..=50)));
    assert_eq!(answer["left_out"][0]["count"], 40);
    assert_eq!(
        list(&ask(&["annotate", &path, "f", "--limit=0"])["lines"]).len(),
        52
    );
}

#[test]
fn the_lines_of_a_function_that_is_gone_get_none_of_todays_source() {
    let profile = |functions: &[&str]| {
        String::from("events: Ir\nfl=a.c\n")
            + &String::from_iter(functions.iter().map(|name| format!("fn={name}\n1 5\n")))
    };
    let root = folder(
        "gone",
        &[
            ("a.c", "today\n"),
            ("old", &profile(&["kept", "gone"])),
            ("new", &profile(&["kept"])),
        ],
    );
    let text =
        |name| printed(tool(&["annotate", "new", name, "--baseline", "old"]).current_dir(&root));
    assert!(text("kept").contains("today") && !text("gone").contains("today"));
}
