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
