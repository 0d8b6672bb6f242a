//! The figures of `gallery.trace` follow from `tests/fixtures/simpleperf/src/write.py`.

mod support;

use profscope_analysis::{add_elapsed, can_add_elapsed};
use profscope_model::ErrorKind;
use profscope_model::profile::{Profile, Redaction, Redactor};
use prost::encoding::{bytes, int64};
use support::*;

const MILLISECOND: i64 = 1_000_000;
const DRAW: &str = "com.example.gallery.Album.draw";
const THREAD: i64 = 7;

fn gallery() -> Profile {
    read(fixture("simpleperf/gallery.trace"))
}

fn numbers(fields: &[(u32, i64)]) -> Vec<u8> {
    let mut message = Vec::new();
    for (tag, number) in fields {
        int64::encode(*tag, number, &mut message);
    }
    message
}

fn nested(tag: u32, content: impl Into<Vec<u8>>) -> Vec<u8> {
    let mut message = Vec::new();
    bytes::encode(tag, &content.into(), &mut message);
    message
}

/// A sample of 5 ns of the first event, in `symbol` as called by symbol 0.
fn sample(time: i64, thread: i64, symbol: i64) -> Vec<u8> {
    let [leaf, root] = [symbol, 0].map(|symbol| nested(3, numbers(&[(3, symbol)])));
    nested(
        1,
        [numbers(&[(1, time), (2, thread), (4, 5)]), leaf, root].concat(),
    )
}

fn switch_off(time: i64) -> Vec<u8> {
    nested(6, numbers(&[(2, time), (3, THREAD)]))
}

fn switch_on(time: i64) -> Vec<u8> {
    nested(6, numbers(&[(1, 1), (2, time), (3, THREAD)]))
}

/// A file of `cpu-clock`, whose symbols are `main` and `leaf`. It ends in `records`.
fn file(records: &[Vec<u8>]) -> Vec<u8> {
    let tables = [
        nested(5, nested(1, "cpu-clock")),
        nested(
            3,
            [nested(2, "/a.so"), nested(3, "main"), nested(3, "leaf")].concat(),
        ),
    ];
    let mut file = b"SIMPLEPERF\x01\0".to_vec();
    for record in tables.iter().chain(records).chain([&Vec::new()]) {
        file.extend((record.len() as u32).to_le_bytes());
        file.extend(record);
    }
    file
}

#[test]
fn waits_are_no_cpu_time() {
    let profile = gallery();
    let events = ["samples", "cpu-clock", "sched:sched_switch", "off-cpu"];
    let costs = events.map(|event| Costs::of(&profile, event));
    assert_eq!(
        costs.each_ref().map(|costs| costs.graph.total),
        [101, 100 * MILLISECOND, 1, 100 * MILLISECOND]
    );
    assert_eq!(
        costs.each_ref().map(|costs| costs.inclusive("nanosleep")),
        [1, 0, 1, 100 * MILLISECOND]
    );
    assert_eq!(costs[3].self_cost("nanosleep"), 100 * MILLISECOND);
    assert_eq!(profile.preferred_event, Some(1));
    assert!(!profile.events[3].has_estimated_stacks);
    assert_eq!(profile.notes.warnings, []);
}

#[test]
fn overloads_are_one_function_and_unnamed_code_has_its_object() {
    let profile = gallery();
    let costs = Costs::of(&profile, "cpu-clock");
    assert_eq!(costs.self_cost(DRAW), 60 * MILLISECOND);
    let unnamed = profile.function(costs.id("[unknown]"));
    assert_eq!(profile.path(unnamed.object), Some("[kernel.kallsyms]"));
}

#[test]
fn threads_have_their_names_and_times() {
    let profile = gallery();
    let parts: Vec<_> = profile
        .parts
        .iter()
        .map(|part| (&*part.label, part.total(0)))
        .collect();
    assert_eq!(
        parts,
        [("com.example.gallery 4100", 61), ("Thumbnails 4107", 40)]
    );
    assert_eq!(profile.processes.len(), 1);
    let of_worker: Vec<_> = (160..200).map(|time| time * MILLISECOND).collect();
    assert_eq!(sample_times(&profile, 1), of_worker);
}

#[test]
fn elapsed_time_includes_the_sleep() {
    let mut profile = gallery();
    add_elapsed(&mut profile);
    let elapsed = Costs::of(&profile, "elapsed");
    for (name, milliseconds) in [(DRAW, 60), ("nanosleep", 100), ("__start_thread", 40)] {
        // A sample stands for the time around it, so each end of a stretch is uncertain by one interval.
        let error = elapsed.inclusive(name) - milliseconds * MILLISECOND;
        assert!(error.abs() <= 2 * MILLISECOND, "{name}: {error}");
    }
}

#[test]
fn a_wait_without_a_sample_at_its_switch_has_an_estimated_stack() {
    let profile = read(file(&[
        sample(10, THREAD, 1),
        switch_off(20),
        switch_on(50),
        // The end of this wait is lost, so it has no length.
        switch_off(60),
        sample(90, THREAD, 1),
        switch_on(100),
    ]));
    assert_eq!(Costs::of(&profile, "off-cpu").self_cost("leaf"), 30);
    assert!(profile.events[2].has_estimated_stacks);
}

#[test]
fn a_recording_of_the_whole_system_has_no_elapsed_time() {
    for (second_thread, has_elapsed) in [(THREAD, true), (0, false)] {
        let profile = read(file(&[sample(10, THREAD, 1), sample(20, second_thread, 1)]));
        assert_eq!(can_add_elapsed(&profile), has_elapsed);
    }
}

#[test]
fn any_function_name_reads_back() {
    for name in [
        "events: Ir",
        "> quote",
        "{\"nodes\":[]}",
        "ustar",
        "SIMPLEPERF",
    ] {
        let object = nested(
            3,
            [nested(2, "/a.so"), nested(3, "main"), nested(3, name)].concat(),
        );
        assert_eq!(
            names(&read(file(&[sample(10, THREAD, 1), object]))),
            ["main", name]
        );
    }
}

#[test]
fn any_bytes_may_name_a_thread() {
    let thread = [numbers(&[(1, THREAD)]), nested(3, *b"caf\xc3")].concat();
    let profile = read(file(&[sample(10, THREAD, 1), nested(4, thread)]));
    assert_eq!(profile.parts[0].label, "caf\u{fffd} 7");
}

#[test]
fn redaction_removes_the_app_s_name() {
    let mut profile = gallery();
    Redactor::new(Redaction::Names).redact(&mut profile);
    assert!(!format!("{profile:?}").contains("gallery"));
}

#[test]
fn losses_and_damage_are_named() {
    let one = sample(10, THREAD, 1);
    let with_losses = read(file(&[one.clone(), nested(2, numbers(&[(2, 3)]))]));
    assert!(warns(&with_losses, "lost samples") && with_losses.notes.is_incomplete());
    let without_callers = nested(1, [numbers(&[(2, THREAD)]), nested(3, [])].concat());
    assert!(warns(&read(file(&[without_callers])), "--show-callchain"));
    let whole = file(&[one]);
    for (bytes, phrase) in [
        (whole[..whole.len() - 4].to_vec(), "cut off"),
        (file(&[sample(10, THREAD, 2)]), "symbol that is missing"),
        (file(&[nested(1, numbers(&[(5, 1)]))]), "damaged"),
        (file(&[]), "no measurements"),
        (b"SIMPLEPERF\x02\0\0\0\0\0".to_vec(), "version 1"),
    ] {
        let error = refusal(bytes);
        assert!(error.message.contains(phrase), "{phrase}: {error}");
    }
}

#[test]
fn a_record_has_a_limit() {
    let error = refusal(file(&[vec![0; (32 << 20) + 1]]));
    assert!(error.kind == ErrorKind::PastLimit && error.message.contains("32 MiB"));
}
