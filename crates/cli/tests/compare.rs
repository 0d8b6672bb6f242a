//! `compare`, with real commands. The tests of its statistics are in `views/src/compare/turns.rs`.

#![cfg(target_os = "linux")]

mod support;

use support::programs::Bench;

const SLOW: &str = "ROUNDS=30000000 ./planted";
const QUICK: &str = "ROUNDS=1000000 ./planted";

#[test]
#[ignore = "needs Valgrind"]
fn the_clock_gives_the_verdict_and_the_profiles_give_the_cause() {
    let bench = Bench::with_c();
    let outcome = bench.run(&[
        "compare",
        SLOW,
        QUICK,
        "--with",
        "callgrind",
        "--format",
        "json",
    ]);
    let json = outcome.json();
    assert_eq!(
        (outcome.exit_code, &json["verdict"]),
        (0, &"faster".into()),
        "{json}"
    );
    assert_eq!(json["causes"][0]["function"]["name"], "planted");
    assert_eq!(json["same_output"], true);
    assert!(
        json["timing"]["high"].as_f64().unwrap() < 1.0
            && json["timing"]["turns"].as_u64() >= Some(5)
    );

    let gate = bench.run(&[
        "compare",
        QUICK,
        SLOW,
        "--with",
        "callgrind",
        "--fail-above",
        "10",
    ]);
    gate.assert_says("Slower. The elapsed time grew");
    assert_eq!(gate.exit_code, 1);
}

#[test]
#[ignore = "needs Valgrind"]
fn a_named_event_is_compared_in_place_of_the_clock() {
    let bench = Bench::with_c();
    let arguments = [
        "compare",
        QUICK,
        "ROUNDS=2000000 ./planted",
        "--with",
        "callgrind",
        "--event",
        "Ir",
        "--format",
        "json",
    ];
    let json = bench.run(&arguments).json();
    assert!(
        json["timing"].is_null() && json["verdict"] == "slower",
        "{json}"
    );
    let ratio = json["functions"][0]["self"]["ratio"].as_f64().unwrap();
    assert!((ratio - 2.0).abs() < 0.001, "{ratio}");
}

#[test]
#[ignore = "needs Valgrind"]
fn a_difference_of_output_or_exit_code_is_told_and_lines_that_always_vary_are_none() {
    let bench = Bench::new();
    bench.write_script(
        "print",
        r#"echo same; echo "process $$"; echo "$1"; exit "$2""#,
    );
    let compare = |after, more: &[&str]| {
        bench.run(
            &[
                &[
                    "compare",
                    "./print a 0",
                    after,
                    "--with",
                    "callgrind",
                    "--event",
                    "Ir",
                ],
                more,
            ]
            .concat(),
        )
    };
    compare("./print a 0", &[]).assert_says("Both commands print the same, but for 1 line");
    compare("./print b 0", &[]).assert_says("The outputs differ, first in line 3.");
    compare("./print a 7", &[]).assert_says("The exit codes differ: 0 before, and 7 after.");
    assert_eq!(compare("./print a 7", &["--fail-above", "50"]).exit_code, 2);
}

#[test]
fn what_needs_a_shell_is_refused_before_anything_runs() {
    let bench = Bench::new();
    let outcome = bench.run(&["compare", "touch ran", "true | true"]);
    outcome.assert_says("AFTER: The command has `|`, but no shell runs it.");
    assert_eq!((outcome.exit_code, bench.path("ran").exists()), (2, false));
}

#[test]
#[ignore = "needs Valgrind"]
fn the_processes_of_one_run_are_added_up() {
    let bench = Bench::with_c();
    bench.write_script(
        "repeat",
        "for round in $1; do ROUNDS=1000000 ./planted; done",
    );
    let options = [
        "--with",
        "callgrind",
        "--event",
        "Ir",
        "--format",
        "json",
        "--fail-above",
        "2",
    ];
    let outcome = bench.run(
        &[
            &["compare", "./repeat '1 2'", "./repeat '1 2 3 4'"][..],
            &options,
        ]
        .concat(),
    );
    let json = outcome.json();
    assert_eq!(
        (outcome.exit_code, &json["functions"][0]["self"]["ratio"]),
        (1, &2.into()),
        "{json}"
    );
}
