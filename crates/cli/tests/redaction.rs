//! With `--redact`, standard error gives away no more than standard output does.

mod support;

use support::*;

const RECORDING: &str = "\
secret_pool 71 1.000000: 10 cycles:\n\t10 secret_work+0x1 (/home/secret/one.so)\n\n\
secret_main 70 1.500000: 10 cycles:\n\t10 secret_work+0x1 (/home/secret/two.so)\n\n";

#[test]
fn a_name_that_does_not_fit_is_not_repeated_and_none_is_suggested() {
    let file = file("redacted-errors", RECORDING);
    for arguments in [
        &["top", &file, "--thread", "secret"][..],
        &["top", &file, "--label", "secret=1"],
        &["top", &file, "--hide", "secret_none"],
        &["top", &file, "--focus", "secret_work"],
        &["calls", &file, "secret_work"],
        &["annotate", &file, "secret"],
        &["diff", &file, &file, "--fail-named-above", "secret_work=1"],
    ] {
        let (code, _, errors) = run(arguments, "");
        assert!(code == 2 && errors.contains("secret"), "{errors}");
        for level in ["paths", "names"] {
            let (code, _, errors) = run(&[arguments, &["--redact", level]].concat(), "");
            assert!(code == 2 && !errors.contains("secret"), "{errors}");
        }
    }
}

#[test]
fn warnings_and_errors_give_no_path_away() {
    let cut = "events: Ir\nfn=main\n1 5\ncfn=wo";
    let runs = folder(
        "secret-runs",
        &[("1.out", cut), ("secret.md", "Read me.\n")],
    );
    let (run_file, missing) = (format!("{runs}/1.out"), format!("{runs}/2.out"));
    for arguments in [
        &["top", &run_file][..],
        &["top", &missing],
        &["diff", &runs, &run_file],
        &["export", &run_file, "--to", "csv", "-o", &run_file],
    ] {
        assert!(run(arguments, "").2.contains("secret-runs/"));
        for level in ["paths", "names"] {
            let errors = run(&[arguments, &["--redact", level]].concat(), "").2;
            let has_folder = errors.contains(env!("CARGO_TARGET_TMPDIR"));
            let has_name = level == "names" && errors.contains("secret");
            assert!(!errors.is_empty() && !has_folder && !has_name, "{errors}");
        }
    }
    let (_, _, errors) = run(&["top", "secret", "--redact", "names"], "");
    assert!(errors.starts_with("error: (file 1): "), "{errors}");
}
