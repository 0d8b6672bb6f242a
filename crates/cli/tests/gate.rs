//! `diff` as a gate: repeated runs, limits and the comment.

mod support;

use serde_json::json;
use support::*;

/// A folder with one run for each pair of the self costs of `parse` and `draw`.
fn runs(name: &str, costs: &[(u32, u32)]) -> String {
    let run = |(index, (parse, draw)): (usize, &(u32, u32))| {
        (
            format!("{index}.out"),
            format!("events: Ir\nfn=parse\n1 {parse}\nfn=draw\n1 {draw}\n"),
        )
    };
    let files: Vec<_> = costs.iter().enumerate().map(run).collect();
    folder(
        name,
        &files
            .iter()
            .map(|(path, text)| (&**path, &**text))
            .collect::<Vec<_>>(),
    )
}

#[test]
fn repeated_runs_are_compared_by_their_medians() {
    let before = runs("medians-before", &[(100, 900), (130, 900), (110, 900)]);
    let after = runs(
        "medians-after",
        &[(300, 890), (320, 910), (310, 930), (330, 950)],
    );
    let found = json(&["diff", &before, &after, "--format", "json"]);
    assert_eq!(found["runs"], json!({"before": 3, "after": 4}));
    let total = &found["total"];
    assert_eq!([&total["before"], &total["after"]], [1010, 1235]);
    assert_eq!(total["low"], json!({"before": 1000, "after": 1190}));
    assert_eq!(total["high"], json!({"before": 1030, "after": 1280}));
    let row = |at: usize| {
        let function = &found["functions"][at];
        json!([
            function["name"],
            function["self"]["difference"],
            function["self"]["beyond_spread"],
            function["note"]
        ])
    };
    assert_eq!(
        [row(0), row(1)],
        [
            json!(["parse", 205, true, null]),
            json!(["draw", 20, false, "noise"])
        ]
    );

    let (code, text, _) = diff(&before, &after, &["--fail-above", "22"]);
    assert_eq!(
        [code, diff(&before, &after, &["--fail-above", "23"]).0],
        [1, 0]
    );
    for part in [
        "grew by 22.3%, 1,010 → 1,235, beyond the spread of the runs. ≈+200 parse costs more. ",
        "Before: 3 runs from 1,000 to 1,030. After: 4 runs from 1,190 to 1,280.",
        // 3.36 × 1.2 × √(1/3 + 1/4) times the deviation of `parse`, which is √(967 / 5).
        "110 315 +205 43 ",
    ] {
        assert!(text.contains(part), "{part} in {text}");
    }
}

#[test]
fn scattered_runs_neither_pass_nor_fail_and_the_first_line_says_so() {
    let before = runs("spread-before", &[(100, 0), (200, 0), (150, 0)]);
    let limits = [
        ["--fail-above", "2"],
        ["--fail-function-above", "2"],
        ["--fail-named-above", "parse=2"],
    ];
    let within = runs("spread-within", &[(150, 0), (250, 0), (200, 0)]);
    let beyond = runs("spread-beyond", &[(450, 0), (550, 0), (500, 0)]);
    for limit in limits {
        for after in [&before, &within] {
            let (code, text, _) = diff(&before, after, &limit);
            assert!(
                code == 2 && text.starts_with("Not judged: The runs are too scattered"),
                "{text}"
            );
        }
        assert_eq!(diff(&before, &beyond, &limit).0, 1);
    }
    let (code, text, _) = diff(&before, &within, &[]);
    assert!(
        code == 0 && text.contains("within the spread of the runs. Before:"),
        "{text}"
    );
}

#[test]
fn an_outlier_neither_hides_a_growth_nor_makes_one() {
    let side = |name, costs: [u32; 5]| runs(name, &costs.map(|cost| (cost, 500)));
    let steady = side("steady", [500, 504, 496, 502, 498]);
    let one_slow = side("one-slow", [500, 504, 496, 502, 1100]);
    let slower = side("slower", [1000, 1004, 996, 1002, 998]);
    let limits = ["--fail-above", "2", "--fail-function-above", "2"];
    let (code, text, _) = diff(&one_slow, &slower, &limits);
    assert!(
        code == 1 && text.contains("Before: 4 runs from 996 to 1,004, and 1 outlier"),
        "{text}"
    );
    for (before, after) in [(&steady, &one_slow), (&one_slow, &steady)] {
        assert_eq!(diff(before, after, &limits).0, 0);
    }
}

/// The exit code, which must be the same in every format and with redaction, and the comment.
fn judged(before: &str, after: &str, limits: &[&str]) -> (i32, String) {
    let with = |more: &[&str]| diff(before, after, &[limits, more].concat());
    let (code, comment, _) = with(&["--format", "markdown"]);
    for more in [
        ["--format", "text"],
        ["--format", "json"],
        ["--redact", "names"],
    ] {
        assert_eq!(with(&more).0, code, "{more:?} {comment}");
    }
    (code, comment)
}

#[test]
fn the_levels_of_a_function_are_judged_together() {
    let run = |name, cost: u32| {
        let text = format!(
            "creator: callgrind-3.19.0\nevents: Ir\nfn=main\n1 800\nfn=f\n1 {cost}\nfn=f'2\n1 {cost}\ntotals: {}\n",
            800 + 2 * cost
        );
        file(name, &text)
    };
    let (before, after) = (run("levels-before", 100), run("levels-after", 115));
    let limit = ["--fail-function-above", "2"];
    assert_eq!(judged(&before, &after, &limit).0, 1);
    let apart = [&limit[..], &["--no-fold"]].concat();
    assert_eq!(judged(&before, &after, &apart).0, 0);
}

#[test]
fn no_limit_is_judged_on_a_lower_bound() {
    let run = |name, deep: u32| {
        let cut = "down;".repeat(40);
        file(name, &format!("main;shallow 9000\n{cut}spin {deep}\n"))
    };
    let (before, after) = (run("cut-before", 9000), run("cut-after", 27_000));
    let (code, comment) = judged(&before, &after, &["--fail-named-above", "main=5"]);
    assert!(
        code == 2 && comment.starts_with("**Not judged:** The cost of main is a lower bound"),
        "{comment}"
    );
    for format in ["callgrind", "pprof"] {
        let [before, after] = [&before, &after].map(|run| {
            let exported = format!("{run}.{format}");
            printed(&mut tool(&["export", run, "--to", format, "-o", &exported]));
            exported
        });
        let (code, comment) = judged(&before, &after, &["--fail-named-above", "main=5"]);
        assert!(code == 2 && comment.contains("stacks are cut"), "{comment}");
    }
    let (_, text, _) = diff(&before, &after, &["--focus", "main"]);
    assert!(text.contains("within the focus is not known"), "{text}");
    // The total and the self costs are whole, unless hiding moves them to callers.
    assert_eq!(judged(&before, &after, &["--fail-above", "5"]).0, 1);
    let any = ["--fail-function-above", "200"];
    assert_eq!(judged(&before, &after, &any).0, 0);
    let hiding = [&any[..], &["--hide", "spin"]].concat();
    assert_eq!(judged(&before, &after, &hiding).0, 2);
}

#[test]
fn functions_that_one_run_cannot_name_are_not_judged() {
    let run = |name, object: &str, function: &str, cost: u32| {
        let text = format!("events: Ir\nob={object}\nfn={function}\n1 {cost}\n");
        file(name, &text)
    };
    let nameless = run("nameless", "/old/mill", "0x0000000000001139", 900);
    let named = run("named", "/new/mill", "grind", 100);
    for limit in [
        ["--fail-named-above", "grind=5"],
        ["--fail-function-above", "5"],
    ] {
        let (code, comment) = judged(&nameless, &named, &limit);
        assert!(
            code == 2
                && comment.contains("The functions of mill have no names in the earlier run")
                && !comment.contains("Most of the change"),
            "{comment}"
        );
        assert_eq!(judged(&named, &nameless, &limit).0, 2);
    }
    assert_eq!(judged(&nameless, &named, &["--fail-above", "5"]).0, 0);
}

#[test]
fn a_function_that_is_gone_or_has_few_samples_does_not_pass() {
    let before = file("few-before", "main;work 10\nmain;rest 900\n");
    let limit = ["--fail-named-above", "work=5"];
    for (after, phrase) in [
        ("main;work 16\nmain;rest 900\n", "too few samples"),
        ("main;toil 90\nmain;rest 900\n", "renamed or inlined"),
    ] {
        let (code, comment) = judged(&before, &file("few-after", after), &limit);
        assert!(code == 2 && comment.contains(phrase), "{comment}");
    }
    assert_eq!(judged(&before, &before, &limit).0, 0);
}

#[test]
fn samples_of_different_events_are_judged_only_on_demand() {
    let run = |event: &str| {
        let text = format!("app 7 1.000000: 1000 {event}:\n\t10 work+0x1 (/bin/app)\n\n");
        file(&format!("sampled-{event}"), &text)
    };
    let (before, after) = (run("cycles"), file("sampled-folded", "main;work 1\n"));
    let limit = ["--fail-above", "5"];
    assert_eq!(judged(&before, &after, &limit).0, 2);
    let on_demand = [&limit[..], &["--event", "samples"]].concat();
    assert_eq!(judged(&before, &after, &on_demand).0, 0);
}

#[test]
fn a_folder_is_compared_with_one_file_and_a_missing_function_counts_as_nothing() {
    let run_with = |more: &str| format!("main;a 500\n{more}");
    let before = folder(
        "absent",
        &[
            ("1", &run_with("main;b 900\n")),
            ("2", &run_with("")),
            ("3", &run_with("")),
        ],
    );
    let found = json(&[
        "diff",
        &before,
        &file("absent-after", &run_with("main;b 7\n")),
        "--format",
        "json",
    ]);
    assert_eq!(found["runs"], json!({"before": 3, "after": 1}));
    assert_eq!(
        [
            &found["functions"][0]["self"]["before"],
            &found["functions"][0]["self"]["after"]
        ],
        [0, 7]
    );
}

#[test]
fn each_run_is_narrowed_by_itself() {
    let recording = |id: u32, cost: u32| {
        format!(
            "app {id} 10.000: 1000 cycles:\n\t1 idle (app)\n\t2 main (app)\n\n\
             pool 9{id} 10.500: {cost} cycles:\n\t3 memcpy (libc.so)\n\t4 work (app)\n\n\
             pool 9{id} 12.000: 5000 cycles:\n\t4 work (app)\n\n"
        )
    };
    let before = folder(
        "narrow-before",
        &[
            ("1", &recording(101, 10)),
            ("2", &recording(102, 20)),
            ("3", &recording(103, 90)),
        ],
    );
    let after = folder(
        "narrow-after",
        &[("1", &recording(104, 300)), ("2", &recording(105, 320))],
    );
    let options = [
        "--thread", "pool", "--time", ",1", "--hide", "libc", "--format", "json",
    ];
    let found = json(&[&["diff", &before, &after][..], &options].concat());
    let work = &found["functions"][0];
    assert_eq!(
        json!([work["name"], work["self"]["before"], work["self"]["after"]]),
        json!(["work", 20, 310])
    );
    let (code, _, errors) = diff(&before, &after, &["--thread", "9104"]);
    assert!(code == 2 && errors.contains("threads"), "{errors}");
}

#[test]
fn a_function_can_fail_while_the_total_stays() {
    let (before, after) = (
        runs("shift-before", &[(100, 900)]),
        runs("shift-after", &[(150, 850)]),
    );
    let code = |options: &[&str]| diff(&before, &after, options).0;
    assert_eq!(
        ["5", "4.9"].map(|limit| code(&["--fail-function-above", limit])),
        [0, 1]
    );
    assert_eq!(
        ["parse=50", "parse=49", "draw=0", "typo=1"]
            .map(|limit| code(&["--fail-named-above", limit])),
        [0, 1, 0, 2]
    );
    assert_eq!(
        code(&[
            "--fail-above",
            "0",
            "--fail-function-above",
            "1",
            "--filter",
            "draw"
        ]),
        0
    );
    let comment = diff(
        &before,
        &after,
        &["--fail-function-above", "1", "--format", "markdown"],
    )
    .1;
    assert!(
        comment
            .starts_with("**Failed:** The net change of parse, +50, is more than 1% of the total.")
    );
}

#[test]
fn one_timed_run_a_side_may_be_noise_and_equal_shares_blame_nothing() {
    let stacks = |name, costs: [u32; 4]| {
        let lines = costs
            .iter()
            .enumerate()
            .map(|(index, cost)| format!("main;f{index} {cost}\n"));
        file(name, &lines.collect::<String>())
    };
    let before = stacks("timed-before", [10_000; 4]);
    let (code, slower, _) = diff(
        &before,
        &stacks("timed-slower", [11_000; 4]),
        &["--fail-above", "5"],
    );
    assert!(
        code == 1 && slower.contains("may be noise") && slower.contains("All shares stayed"),
        "{slower}"
    );
    assert!(!slower.contains("Most of the change"));
    for (costs, outcome) in [
        (
            [14_000, 10_000, 10_000, 10_000],
            "Slower. The total grew by 10.0%, 40 k → 44 k. +4,000 f0 costs more.",
        ),
        (
            [13_000, 10_000, 10_000, 10_000],
            "Unclear. The total grew by 7.5%, 40 k → 43 k. +3,000 f0 costs more.",
        ),
        ([10_100, 10_000, 10_000, 10_000], "About the same."),
    ] {
        let text = diff(&before, &stacks("timed-culprit", costs), &[]).1;
        assert!(
            text.contains(outcome) && text.contains("may be noise"),
            "{text}"
        );
    }
    let counted = diff(
        &file("counted-before", BEFORE),
        &file("counted-after", AFTER),
        &[],
    )
    .1;
    assert!(!counted.contains("noise"), "{counted}");
}

#[test]
fn a_comment_stays_short_however_much_has_changed() {
    let many = |name, cost: u32| {
        let function = |index| format!("fn=f{index}_{}\n1 {}\n", "long_".repeat(60), cost + index);
        file(
            name,
            &format!(
                "events: Ir\n{}",
                (0..2000).map(function).collect::<String>()
            ),
        )
    };
    let (before, after) = (many("many-before", 1), many("many-after", 9));
    let comment = printed(&mut tool(&[
        "diff", &before, &after, "--format", "markdown", "--limit", "0",
    ]));
    let (open, folded) = comment.split_once("<details>").unwrap();
    let rows = |text: &str| text.lines().filter(|line| line.contains("| +8 |")).count();
    assert_eq!(rows(open), 10);
    assert!(comment.len() < 65_536 && comment.ends_with("lists all\n\n</details>\n"));
    assert!(folded.contains(&format!("<summary>{} more functions", rows(folded))));
    assert!(comment.lines().all(|line| line.chars().count() < 400));
}

#[test]
fn an_extra_run_is_not_taken_for_a_slower_machine() {
    let timed = |name, count: usize, work: u32| {
        let text = format!("main;work {work}\nmain;rest 9000\n");
        let names: Vec<_> = (0..count).map(|run| format!("{run}.folded")).collect();
        folder(
            name,
            &names
                .iter()
                .map(|name| (&**name, &*text))
                .collect::<Vec<_>>(),
        )
    };
    let (_, text, _) = diff(&timed("five", 5, 10_000), &timed("six", 6, 10_300), &[]);
    assert!(
        text.contains("work +300") && !text.contains("All shares"),
        "{text}"
    );
}

#[test]
fn a_gate_that_could_judge_the_wrong_thing_is_refused() {
    let good = "events: Ir\nfn=parse\n1 5\n";
    let with_log = folder(
        "with-log",
        &[("1.out", good), ("2.out", good), ("errors.log", "")],
    );
    assert_eq!(diff(&with_log, &with_log, &["--fail-above", "1"]).0, 0);

    let broken = folder("broken-run", &[("1.out", good), ("2.out", "\0\0\0")]);
    let thread = |number| format!("pid: 7\nthread: {number}\n{good}");
    let threads = folder("threads", &[("out-01", &thread(1)), ("out-02", &thread(2))]);
    for (after, options, phrase) in [
        (&broken, &[][..], "2.out"),
        (&threads, &[], "not repeated runs"),
        (
            &with_log,
            &["--fail-function-above", "1", "--filter", "pasre"],
            "passes the filter",
        ),
    ] {
        let (code, _, errors) = diff(&with_log, after, options);
        assert!(code == 2 && errors.contains(phrase), "{errors}");
    }
}

#[test]
fn a_run_that_measured_nothing_or_lacks_the_chosen_functions_does_not_pass() {
    let good = "main;old;copy 1000\n";
    let before = file("nothing-before", good);
    let with_empty = folder(
        "nothing-after",
        &[("1", good), ("2", good), ("3", "main;old 0\n")],
    );
    let (code, comment) = judged(&before, &with_empty, &["--fail-above", "2"]);
    assert!(
        code == 2 && comment.contains("measured nothing"),
        "{comment}"
    );

    let renamed = file("nothing-renamed", "main;new;copy 5000\n");
    for option in ["--focus", "--filter"] {
        let limit = [option, "old", "--fail-function-above", "2"];
        assert_eq!(judged(&before, &renamed, &limit).0, 2, "{option}");
    }
}

#[test]
fn a_nameless_entry_point_does_not_make_its_library_nameless() {
    let run = |name, work: u32| {
        let text = format!(
            "events: Ir\nob=ld.so\nfn=0x1ab70\n1 1\ncfn=relocate\ncalls=1 1\n1 900\ncob=app\ncfn=work\ncalls=1 1\n1 {work}\n\
             fn=relocate\n1 900\nob=app\nfn=work\n1 {work}\n"
        );
        file(name, &text)
    };
    let (before, after) = (run("entry-before", 90_000), run("entry-after", 100));
    let (code, comment) = judged(&before, &after, &["--fail-function-above", "0.5"]);
    assert!(code == 0 && !comment.contains("no names"), "{comment}");
}

#[test]
fn a_breach_comes_before_a_doubt_in_every_format() {
    let before = file("both-before", "main;a 1000\nmain;b 10\n");
    let after = file("both-after", "main;a 2000\nmain;b 14\n");
    let limits = ["--fail-named-above", "b=5", "--fail-named-above", "a=5"];
    let (code, text, _) = diff(&before, &after, &limits);
    assert!(
        code == 1 && text.starts_with("Failed: The cost of a"),
        "{text}"
    );
    let text = diff(
        &before,
        &after,
        &[&limits[..], &["--format", "json"]].concat(),
    )
    .1;
    let found: serde_json::Value = serde_json::from_str(&text).unwrap();
    let counts = ["failed", "not_judged"].map(|key| found[key].as_array().unwrap().len());
    assert_eq!(counts, [1, 1]);
}

#[test]
fn repeated_runs_fail_on_the_cause_even_if_it_is_spread_over_its_callees() {
    // `main` calls four functions, each call of which costs 10. Each function then grows by 7.5% of the total.
    let side = |name: &str, calls: u32| {
        let cost = 10 * calls;
        let each = |leaf| {
            format!("fn=main\ncfn=f{leaf}\ncalls={calls} 1\n1 {cost}\nfn=f{leaf}\n1 {cost}\n")
        };
        let text = format!(
            "events: Ir\nfn=main\n1 1\n{}",
            String::from_iter((0..4).map(each))
        );
        folder(
            name,
            &["1.out", "2.out", "3.out"].map(|path| (path, &*text)),
        )
    };
    let (code, _, errors) = diff(
        &side("spread-before", 100),
        &side("spread-after", 130),
        &["--fail-function-above", "10"],
    );
    assert_eq!(
        (code, errors.trim()),
        (
            1,
            "The net change of main, +1,200, is more than 10% of the total."
        )
    );
}
