//! What is said about the profiles of .NET, Swift and Ruby, whose programs have known faults.

mod support;

use profscope_protocol::*;
use profscope_views::Session;
use support::*;

fn session(path: &str) -> Session {
    open(std::fs::read(format!("{}/../../{path}", env!("CARGO_MANIFEST_DIR"))).unwrap())
}

fn findings(path: &str) -> String {
    finding_texts(&mut session(path), &Lens::default()).join("\n")
}

#[track_caller]
fn assert_says(path: &str, phrases: &[&str]) -> String {
    let said = findings(path);
    for phrase in phrases {
        assert!(said.contains(phrase), "{phrase}\n{said}");
    }
    said
}

#[test]
fn a_dotnet_lock_is_named_with_the_work_under_it() {
    let said = assert_says(
        "tests/fixtures/nettrace/lock.nettrace.gz",
        &[
            "Mill.Turn spends it in its own code",
            "Mill.Book waits for a lock",
            "runs in Mill.Turn",
        ],
    );
    // All three clerks do the same work, and the main thread only starts them.
    assert!(
        !said.contains("straggler") && !said.contains("PollGC"),
        "{said}"
    );
}

#[test]
fn dotnet_s_pauses_are_named_with_their_allocator_and_a_sleep_with_its_caller() {
    assert_says(
        "tests/fixtures/nettrace/garbage.nettrace.gz",
        &["It makes 30 pauses", "Mill.FillSacks allocates nearly all"],
    );
    assert_says(
        "tests/fixtures/nettrace/src/sleep.nettrace.gz",
        &["Mill.AwaitCart sleeps"],
    );
}

#[test]
fn a_function_that_allocates_much_is_named_even_without_long_pauses() {
    let lens = Lens {
        event: Some("run_time".into()),
        ..Lens::default()
    };
    let said = finding_texts(
        &mut session("tests/fixtures/nettrace/garbage.nettrace.gz"),
        &lens,
    );
    assert!(
        said[0].contains("Mill.FillSacks")
            && said[0].contains("It allocates nearly all of the bytes"),
        "{said:?}"
    );
}

#[test]
fn the_idle_threads_of_dotnet_s_pool_hide_no_work() {
    let said = findings("tests/fixtures/nettrace/async.nettrace.gz");
    assert!(
        said.lines().next().unwrap().contains("Mill.Turn") && !said.contains("waits"),
        "{said}"
    );
}

#[test]
fn swift_s_library_is_not_own_code_although_it_is_compiled_into_the_program() {
    assert_says(
        "www/examples/swift.perf.gz",
        &["Concordance.add spends it in Collection.firstIndex"],
    );
}

#[test]
fn ruby_s_built_ins_are_charged_to_their_callers() {
    assert_says(
        "www/examples/ruby.stackprof.gz",
        &["Catalogue#families spends it in Array#include?"],
    );
}
