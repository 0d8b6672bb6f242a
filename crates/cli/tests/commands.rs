mod support;

use serde_json::Value;
use std::io::Write;
use std::process::Command;
use support::*;

#[test]
fn top_sorts_limits_hides_and_groups() {
    let top = |options: &[&str]| top(&[&["-"], options].concat(), BEFORE);
    assert!(top(&["--limit", "1"]).ends_with(
        "80 80.0% 80 80.0% 4 20 libc.so.6 work … and 1 more function; --limit 0 lists all"
    ));
    assert!(
        top(&["--event", "Dr", "--sort", "inclusive"])
            .contains("Function 1 10.0% 10 100% 0 – app main")
    );
    assert!(top(&["--hide", "libc"]).ends_with("Function 100 100% 100 100% 0 – app main"));
    assert!(
        top(&["--group", "object", "--filter", "^w", "--regex"])
            .ends_with("Object 1 80 80.0% 80 80.0% 4 libc.so.6")
    );
}

const CRATES: &str =
    "app::main;rayon::run;rayon_core::steal 100\napp::main;rayon::run;app::Grid<u8>::fill 900\n";

#[test]
fn top_prints_findings_and_knows_packages() {
    let top = |options: &[&str]| top(&[&["-"], options].concat(), CRATES);
    assert!(
        top(&[])
            .contains("90.0% Grid::fill spends it in its own code. It is called from rayon::run.")
    );
    assert!(
        top(&["--full-names", "--limit", "1"])
            .ends_with("app::Grid<u8>::fill … and 3 more functions; --limit 0 lists all")
    );
    assert!(top(&["--group", "package"]).ends_with(
        "2 900 90.0% 1,000 100% app 1 100 10.0% 100 10.0% rayon_core 1 0 0% 1,000 100% rayon"
    ));
    for hidden in ["rayon", "rayon*"] {
        assert!(
            top(&["--hide", hidden])
                .ends_with("900 90.0% 900 90.0% Grid::fill 100 10.0% 1,000 100% app::main")
        );
    }
    assert!(top(&["--focus", "fill"]).ends_with("Function 900 90.0% 900 90.0% Grid::fill"));
}

#[test]
fn answers_have_recursion_levels_joined_and_conversions_keep_them_as_written() {
    let levels = |inner: u32| {
        format!(
            "creator: callgrind-3\nevents: Ir\nfn=f\n1 10\ncfn=f'2\ncalls=1 1\n1 {inner}\nfn=f'2\n1 {inner}\ntotals: {}\n",
            10 + inner
        )
    };
    let before = file("levels", &levels(20));
    let diff = |options: &[&str]| run(&[&["diff", &before, "-"], options].concat(), &levels(25)).1;
    assert!(diff(&[]).contains("30 35 +5") && !diff(&[]).contains("f'2"));
    assert!(
        diff(&["--no-fold"]).contains("f'2")
            && diff(&["--format", "json", "--no-fold"]).contains("\"name\":\"f'2\"")
    );
    assert!(!diff(&["--format", "json"]).contains("f'2"));
    assert!(
        run(&["export", &before, "--to", "csv"], "")
            .1
            .contains("f'2,20")
    );
    let (code, _, error) = run(&["top", &before, "--hide", "f'2"], "");
    assert!(code == 2 && error.contains("--no-fold"), "{error}");
    assert!(top(&[&before, "--no-fold", "--hide", "f'2"], "").ends_with("30 100% 30 100% 0 – f"));
}

#[test]
fn bad_input_and_bad_options_exit_with_2() {
    let cases: [(&[&str], &str, &str); 8] = [
        (
            &["top", "-"],
            "Dear all,\n",
            "not the output of a known profiler",
        ),
        (&["top", "-"], "events: Ir\nfn=a\n1 2x\n", "Line 3"),
        (&["top", "no-such-file"], "", "no-such-file"),
        (&["top", "-", "--event", "Bogus"], BEFORE, "Ir, Dr"),
        (
            &["top", "-", "--filter", "(", "--regex"],
            BEFORE,
            "regular expression",
        ),
        (
            &["top", "-", "--hide", "nothing*"],
            BEFORE,
            "`nothing*` to hide",
        ),
        (
            &["top", "-", "--focus", "f"],
            "events: Ir\nfn=a::f\n1 2\nfn=b::f\n1 2\n",
            "a::f; b::f",
        ),
        (
            &["top", "-", "--sort", "iterations"],
            BEFORE,
            "no `iterations` column",
        ),
    ];
    for (arguments, input, message) in cases {
        let (code, output, errors) = run(arguments, input);
        assert!(
            code == 2 && output.is_empty() && errors.contains(message),
            "{arguments:?}: {errors}"
        );
    }
}

#[test]
fn several_files_add_up_and_warnings_go_to_standard_error() {
    let (code, output, errors) = run(
        &["export", &file("merged", AFTER), "-", "--to", "json"],
        &format!("{BEFORE}totals: 999\n"),
    );
    assert_eq!(
        (
            code,
            &serde_json::from_str::<Value>(&output).unwrap()["totals"]["Ir"]
        ),
        (0, &210.into())
    );
    assert!(
        errors.contains("Line 12: The file states a total of 999"),
        "{errors}"
    );
}

#[test]
fn export_writes_to_a_file() {
    let path = file("exported.csv", "");
    assert_eq!(
        run(&["export", "-", "--to", "csv", "-o", &path], BEFORE),
        (0, String::new(), String::new())
    );
    assert!(
        std::fs::read_to_string(path)
            .unwrap()
            .contains("\nwork,,libc.so.6,80,80,4,20,\n")
    );
}

#[test]
fn diff_fails_only_above_the_given_growth() {
    let before = file("before", BEFORE);
    let diff = |options: &[&str]| run(&[&["diff", &before, "-"], options].concat(), AFTER);
    assert_eq!(
        [
            diff(&["--fail-above", "10"]).0,
            diff(&["--fail-above", "9.9"]).0
        ],
        [0, 1]
    );
    assert!(diff(&[]).1.contains("The total grew by 10.0%, 100 → 110."));
    assert!(
        diff(&["--format", "markdown"])
            .1
            .contains("| 80 | 90 | +10 | ×1.12 | +10 | 0 | | work libc.so.6 |")
    );
    assert_eq!(
        serde_json::from_str::<Value>(&diff(&["--format", "json"]).1).unwrap()["functions"][0]["self"]
            ["difference"],
        10
    );
}

#[test]
fn a_closed_pipe_is_no_fault() {
    let mut child = start(&["export", "-", "--to", "json"]);
    drop(child.stdout.take());
    assert_eq!(finish(child, BEFORE), (0, String::new(), String::new()));
}

#[test]
fn names_cannot_steer_a_terminal() {
    assert!(
        run(&["top", "-"], "events: Ir\nfn=a\x1b[2Jb\u{9b}\n1 5\n")
            .1
            .chars()
            .all(|c| !c.is_control())
    );
}

#[test]
fn the_gate_never_passes_a_run_that_is_cut_off() {
    let (whole, cut) = (
        file("gate-whole", BEFORE),
        file("gate-cut", &BEFORE[..BEFORE.rfind("fn=").unwrap() + 2]),
    );
    for (before, after) in [(&whole, &cut), (&cut, &whole), (&cut, &cut)] {
        for format in ["text", "markdown", "json"] {
            let (code, output, errors) = run(
                &[
                    "diff",
                    before,
                    after,
                    "--fail-above",
                    "9999",
                    "--format",
                    format,
                ],
                "",
            );
            assert!(
                code == 2 && output.contains("cut off") && errors.contains("cannot judge"),
                "{output} {errors}"
            );
        }
        assert_eq!(run(&["diff", before, after], "").0, 0);
    }
}

#[test]
fn a_bad_file_is_left_out_of_a_sum_that_then_says_so() {
    let (good, bad) = (
        file("sum-good", BEFORE),
        file("sum-bad", "events: Ir\nfn=a\n1 2x\n"),
    );
    let sum = |other: &str| {
        let (code, output, errors) = run(&["export", other, &good, "--to", "json"], "");
        let found: Value = serde_json::from_str(&output).unwrap();
        assert!(
            code == 0
                && found["totals"]["Ir"] == 100
                && errors.contains(&format!("{other} was left out")),
            "{errors}"
        );
        found["warnings"][0]["incomplete"] == true
    };
    assert!(sum(&bad) && !sum(&file("sum-empty", "")) && !sum(&file("sum-notes", "Dear all,\n")));
    assert_eq!(
        [
            run(&["top", &bad, &bad], "").0,
            run(&["top", &good, "mistyped"], "").0
        ],
        [2, 2]
    );
}

#[test]
#[cfg(unix)]
fn an_export_never_destroys_its_input() {
    let input = file("precious", BEFORE);
    let (hard, soft) = (format!("{input}.hard"), format!("{input}.soft"));
    std::fs::hard_link(&input, &hard).ok();
    std::os::unix::fs::symlink(&input, &soft).ok();
    for output in [
        &input,
        &hard,
        &soft,
        &input.replace("precious", "./precious"),
    ] {
        let (code, _, errors) = run(&["export", &input, "--to", "csv", "-o", output], "");
        assert!(code == 2 && errors.contains("also an input"), "{errors}");
    }
    let mut redirected = Command::new(env!("CARGO_BIN_EXE_profscope"));
    redirected
        .args(["export", "-", "--to", "csv", "-o", &input])
        .stdin(std::fs::File::open(&input).unwrap());
    assert_eq!(redirected.output().unwrap().status.code(), Some(2));
    assert_eq!(std::fs::read_to_string(&input).unwrap(), BEFORE);
}

#[test]
#[cfg(unix)]
fn a_write_that_fails_leaves_the_old_output_whole() {
    let (input, output) = (
        file("to-export", BEFORE),
        file("old-export", "the old export"),
    );
    // With a limit of 0 on the size of files, and its signal ignored, the first write fails.
    let script = "trap '' XFSZ; ulimit -f 0; exec \"$0\" export \"$1\" --to json -o \"$2\"";
    let ended = Command::new("sh")
        .args([
            "-c",
            script,
            env!("CARGO_BIN_EXE_profscope"),
            &input,
            &output,
        ])
        .output()
        .unwrap();
    assert_eq!(
        (
            ended.status.code(),
            &*std::fs::read_to_string(output).unwrap()
        ),
        (Some(2), "the old export")
    );
}

#[test]
fn a_gmon_out_is_read_with_the_executable_that_fits_among_the_files() {
    let [gmon, fitting, other] = ["pie.gmon.out", "src/pie", "src/no-pie"].map(|name| {
        let root = env!("CARGO_MANIFEST_DIR");
        format!("{root}/../../tests/fixtures/gmon/{name}")
    });
    let with_option = top(&[&gmon, "--executable", &fitting], "");
    assert!(with_option.contains("countdown"));
    assert_eq!(top(&[&other, &gmon, &fitting], ""), with_option);

    let (code, _, error) = run(&["top", &gmon, &other], "");
    assert_eq!(code, 2);
    assert!(error.contains("not written by this executable"), "{error}");

    let (_, _, error) = run(&["top", &gmon, &other, "--redact", "names"], "");
    assert!(
        error.contains("cannot be read with") && !error.contains("no-pie"),
        "{error}"
    );

    let mut piped = start(&["top", "-", &fitting]);
    let bytes = std::fs::read(&gmon).unwrap();
    piped.stdin.as_mut().unwrap().write_all(&bytes).unwrap();
    assert_eq!(finish(piped, "").1, with_option);
}

const TIMED: &str = "app 7 10.000: 1 cycles:\n\t1 parse (app)\n\t2 main (app)\n\n\
                     pool 8 10.500: 20 cycles:\n\t3 work (app)\n\t2 main (app)\n\n\
                     pool 9 11.000: 300 cycles:\n\t3 work (app)\n\t2 main (app)\n\n";

#[test]
fn time_and_threads_choose_the_samples_of_every_command() {
    let path = file("timed.perf", TIMED);
    let folded = |options: &[&str]| {
        run(
            &[&["export", &path, "--to", "folded"], options].concat(),
            "",
        )
        .1
    };
    assert_eq!(folded(&["--time", "0.5,1"]), "main;work 20");
    assert_eq!(
        folded(&["--time", "-1,", "--thread", "pool"]),
        "main;work 320"
    );
    assert_eq!(
        folded(&["--thread", "9", "--thread", "app"]),
        "main;parse 1 main;work 300"
    );
    assert!(
        run(&["top", &path, "--time", ",1"], "")
            .1
            .contains("the start to 1 s: 21 in all")
    );
    assert!(
        run(&["diff", &path, &path, "--thread", "8"], "")
            .1
            .contains("unchanged at 20.")
    );
}

#[test]
fn samples_that_cannot_be_chosen_are_an_error_that_says_why() {
    let (timed, untimed) = (
        file("timed-errors.perf", TIMED),
        file("untimed.folded", "main;work 5\n"),
    );
    for (arguments, message) in [
        (&["top", &timed, "--time", "2,1"][..], "the earlier first"),
        (
            &["top", &timed, "--time", "10,11"],
            "This profile lasts from 0 s to 1.000000001 s",
        ),
        (
            &["top", &timed, "--thread", "poo"],
            "Choose one of: app 7, pool 8, pool 9.",
        ),
        (&["top", &timed, "--label", "a=b"], "has no labels"),
        (&["top", &timed, "--label", "a"], "a key, = and a value"),
        (&["top", &untimed, "--time", "0,1"], "does not say when"),
        (
            &["top", &untimed, "--thread", "1"],
            "does not tell threads apart",
        ),
        (
            &["diff", &untimed, &timed, "--time", "0,1"],
            "The baseline has no times",
        ),
        (
            &["diff", &untimed, &timed, "--thread", "app"],
            "The baseline has no such threads",
        ),
    ] {
        let (code, _, error) = run(arguments, "");
        assert!(
            code == 2 && error.contains(message),
            "{arguments:?}: {error}"
        );
    }
}
