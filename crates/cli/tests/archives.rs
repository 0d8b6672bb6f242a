//! An archive stands for the files in it.

mod support;

use std::process::Command;
use support::*;

fn packed(name: &str, files: &[(&str, &str)]) -> String {
    let folder = folder(name, files);
    let archive = format!("{folder}.tar.gz");
    printed(Command::new("tar").args(["-czf", &archive, "-C", &folder, "."]));
    archive
}

#[test]
fn its_profiles_are_added_up_and_other_files_are_no_fault() {
    let archive = packed(
        "artifact",
        &[
            ("a/1.out", BEFORE),
            ("b/2.out", AFTER),
            ("build.log", "All went well.\n"),
        ],
    );
    let (code, output, errors) = run(&["export", &archive, "--to", "json"], "");
    let profile: serde_json::Value = serde_json::from_str(&output).unwrap();
    assert_eq!((code, &profile["totals"]["Ir"]), (0, &(100 + 110).into()));
    assert!(errors.contains("Left out 1 file"), "{errors}");
}

#[test]
fn a_profile_that_is_named_like_source_code_is_read() {
    let archive = packed("requests", &[("1.index.php", BEFORE), ("2.out", AFTER)]);
    let output = run(&["export", &archive, "--to", "json"], "").1;
    let profile: serde_json::Value = serde_json::from_str(&output).unwrap();
    assert_eq!(profile["totals"]["Ir"], 100 + 110);
}

#[test]
fn to_diff_it_is_a_folder_of_runs() {
    let before = packed(
        "packed-before",
        &[("1.out", BEFORE), ("2.out", BEFORE), ("3.out", BEFORE)],
    );
    let after = file("unpacked-after.out", AFTER);
    // The median rises by 10%. The sum of three runs would fall.
    assert_eq!(
        run(&["diff", &before, &after, "--fail-above", "5"], "").0,
        1
    );
}

#[test]
fn one_without_a_profile_is_an_error() {
    let archive = packed("only-logs", &[("build.log", "All went well.\n")]);
    assert_eq!(run(&["top", &archive], "").0, 2);
}
