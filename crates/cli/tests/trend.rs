//! `trend`, and reading many files on several threads.

mod support;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use support::*;

fn run_of(cost: u32) -> String {
    format!("events: Ir\nfn=main\n1 100\ncfn=work\ncalls=1 1\n2 {cost}\nfn=work\n3 {cost}\n")
}

/// A new folder with a file for each text, and the paths of the files.
fn files(name: &str, texts: &[String]) -> (String, Vec<String>) {
    let names: Vec<_> = (1..=texts.len())
        .map(|number| format!("run-{number}.out"))
        .collect();
    let root = folder(
        name,
        &Vec::from_iter(
            names
                .iter()
                .zip(texts)
                .map(|(name, text)| (&**name, &**text)),
        ),
    );
    let paths = names.iter().map(|name| format!("{root}/{name}")).collect();
    (root, paths)
}

fn with<'a>(start: &[&'a str], paths: &'a [String]) -> Vec<&'a str> {
    start
        .iter()
        .copied()
        .chain(paths.iter().map(String::as_str))
        .collect()
}

#[test]
fn files_keep_the_order_given_and_a_folder_has_that_of_its_names() {
    let (root, mut paths) = files(
        "trend-order",
        &Vec::from_iter((1..=12).map(|number| run_of(if number < 10 { 100 } else { 300 }))),
    );
    let (code, text, _) = run(&["trend", &root], "");
    assert!(
        code == 0 && text.contains("Slower from run-10.out on: the total grew by 100%, 200 → 400."),
        "{text}"
    );
    paths.reverse();
    let trend = json(&with(&["trend", "--format", "json"], &paths));
    assert_eq!(
        (
            &trend["findings"][0]["cost"],
            &trend["findings"][0]["after"]["first"]
        ),
        (&(-200).into(), &4.into())
    );
    assert_eq!(
        (&trend["runs"][0]["name"], &trend["runs"][0]["total"]),
        (&paths[0].as_str().into(), &400.into())
    );
    paths.sort();
    assert!(
        run(&with(&["trend"], &paths), "")
            .2
            .contains("--order name")
    );
}

#[test]
fn markdown_keeps_names_as_text() {
    let texts = [100, 100, 300, 300].map(|cost| run_of(cost).replace("work", "<b>@all|x"));
    let (_, text, _) = run(
        &[
            "trend",
            &files("trend-markdown", &texts).0,
            "--format",
            "markdown",
        ],
        "",
    );
    assert!(
        text.contains("- **+200** From run-3.out on,")
            && !text.contains("<b>")
            && !text.contains("@all"),
        "{text}"
    );
}

#[test]
fn what_makes_no_trend_is_refused_with_its_cause() {
    let (root, paths) = files("trend-refused", &[run_of(1), run_of(2), run_of(4)]);
    for (arguments, cause) in [
        (vec!["trend", &paths[0]], "only one"),
        (
            vec!["trend", &root, "--sizes", "1,2"],
            "3 runs, but --sizes has 2",
        ),
        (
            vec!["trend", &root, "--sizes", "2,2,2"],
            "All sizes are equal",
        ),
        (vec!["trend", &root, "--sizes", "0,1,2"], "above 0"),
        (vec!["trend", &root, "--order", "recorded"], "no such times"),
        (vec!["trend", &root, "--thread", "main"], "whole runs"),
    ] {
        let (code, _, error) = run(&arguments, "");
        assert!(code == 2 && error.contains(cause), "{arguments:?}: {error}");
    }
}

#[test]
fn one_damaged_file_among_a_thousand_is_named_and_the_rest_open() {
    let mut texts = vec![run_of(7); 1000];
    texts[616] = "events: Ir\nfn=main\n1 99999999999999999999999\n".into();
    let (root, paths) = files("trend-thousand", &texts);
    for (arguments, expected) in [
        (with(&["top"], &paths), "106,893 in all"),
        (vec!["trend", &root], "999 runs"),
    ] {
        let (code, text, error) = run(&arguments, "");
        assert!(code == 0 && text.contains(expected), "{text}");
        assert!(
            error.contains("run-617.out was left out")
                && error.matches("was left out").count() == 1,
            "{error}"
        );
    }
}

/// Folded stacks over a few names, or a text that is none.
fn any_file() -> impl Strategy<Value = String> {
    let stack = (
        prop::collection::vec(
            prop::sample::select(vec!["main", "parse", "draw", "sort", "hash"]),
            1..5,
        ),
        1..1000u32,
    );
    let stacks = prop::collection::vec(
        stack.prop_map(|(names, count)| format!("main;{} {count}\n", names.join(";"))),
        2..400,
    );
    prop_oneof![9 => stacks.prop_map(|lines| lines.concat()), 1 => Just("events: Ir\nfn=main\n".to_owned())]
}

proptest! {
    #![proptest_config(Config { cases: 12, rng_seed: RngSeed::Fixed(29), failure_persistence: None, ..Config::default() })]

    #[test]
    fn one_thread_and_many_give_the_same_bytes(texts in prop::collection::vec(any_file(), 3..40), threads in 2..9u32) {
        let (_, paths) = files("trend-threads", &texts);
        for command in [&["export", "--to", "json"][..], &["export", "--to", "pprof"], &["trend"]] {
            let output = |threads: u32| tool(&with(command, &paths)).env("RAYON_NUM_THREADS", threads.to_string()).output().unwrap();
            let (one, many) = (output(1), output(threads));
            prop_assert!(one.status.success() && !one.stdout.is_empty());
            prop_assert_eq!(one, many);
        }
    }
}

#[test]
fn an_archive_keeps_the_dates_of_its_runs_and_a_stray_evicts_none() {
    let names = ["c0ffee1.out", "a11ce22.out", "b0b0b03.out", "0ddba11.out"];
    let texts = [100, 100, 300, 300].map(run_of);
    let root = folder(
        "trend-dates",
        &Vec::from_iter(names.into_iter().zip(texts.iter().map(String::as_str))),
    );
    for (hour, name) in (1..).zip(names) {
        let date =
            std::time::UNIX_EPOCH + std::time::Duration::from_secs(1_700_000_000 + 3600 * hour);
        std::fs::File::options()
            .write(true)
            .open(format!("{root}/{name}"))
            .unwrap()
            .set_modified(date)
            .unwrap();
    }
    std::fs::write(format!("{root}/0.folded"), "main;work 5\n").unwrap();
    let archive = format!("{root}.tar.gz");
    printed(std::process::Command::new("tar").args(["-czf", &archive, "-C", &root, "."]));
    let (_, text, errors) = run(&["trend", &archive], "");
    assert!(
        text.contains("4 runs, ordered by the dates of their files. Slower from b0b0b03.out on"),
        "{text}"
    );
    assert!(errors.contains("0.folded was left out"), "{errors}");
}
