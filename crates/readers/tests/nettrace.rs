//! .NET's traces. The expected values are the runtime's own counts, which the recorded program printed, or follow from the
//! events that a test writes.

mod support;
mod traces_of_dotnet;

use profscope_model::ErrorKind;
use profscope_model::profile::{Coverage, MarkerKind, Profile};
use support::*;
use traces_of_dotnet::{EXTERNAL, MANAGED, Trace, UNLISTED};

const MILLISECOND: i64 = 1_000_000;

fn mill(mode: &str) -> Profile {
    read(fixture(&format!("nettrace/{mode}.nettrace.gz")))
}

fn said(mode: &str, key: &str) -> i64 {
    let text = String::from_utf8(fixture(&format!("nettrace/src/{mode}.said.txt"))).unwrap();
    let value = text.lines().find_map(|line| line.strip_prefix(key));
    value.unwrap().trim().parse().unwrap()
}

#[track_caller]
fn assert_near(found: i64, expected: i64, percent: i64) {
    assert!(
        (found - expected).abs() * 100 <= expected * percent,
        "{found} for {expected}"
    );
}

#[test]
fn contentions_are_those_that_the_runtime_counted() {
    let profile = mill("lock");
    let counts = Costs::of(&profile, "contentions");
    assert_eq!(
        counts.inclusive("Valley.Milling.Mill.Book()"),
        said("lock", "contentions")
    );
    // Three clerks hold the lock for 30 times 10 ms each, and the fourth thread only joins them.
    let running = Costs::of(&profile, "run_time");
    assert_near(
        running.inclusive("Valley.Milling.Mill.Turn(int32)"),
        900 * MILLISECOND,
        5,
    );
    assert_eq!(
        running
            .node("Valley.Milling.Mill.Clerks()")
            .inclusive
            .unwrap_or(0)
            / (20 * MILLISECOND),
        0
    );
}

#[test]
fn allocations_and_collections_are_those_that_the_runtime_counted() {
    let profile = mill("garbage");
    let bytes = Costs::of(&profile, "allocated_bytes");
    assert_near(bytes.graph.total, said("garbage", "bytes"), 1);
    // A sack takes 32 bytes, and its flour 224.
    assert_near(
        bytes.inclusive("Valley.Milling.Mill.FillSacks()"),
        1_500_000 * 256,
        1,
    );
    assert_near(
        Costs::of(&profile, "gc_pause").graph.total,
        said("garbage", "pause_nanoseconds"),
        1,
    );
    let backdrop = &profile.timeline.as_ref().unwrap().backdrops[0];
    let row = &backdrop.marker_rows[0];
    assert_eq!(
        (row.kind, row.markers.len() as i64, backdrop.coverage),
        (
            MarkerKind::Collection,
            said("garbage", "collections"),
            Coverage::Whole
        )
    );
}

#[test]
fn the_suspensions_of_the_sampler_are_no_pauses() {
    assert!(
        mill("async")
            .events
            .iter()
            .all(|event| event.name != "gc_pause")
    );
}

#[test]
fn a_sample_lasts_from_the_previous_one_in_either_layout_and_pointer_size() {
    for (pointer_bytes, has_long_headers) in [(8, false), (4, false), (4, true)] {
        let mut trace = Trace::new(pointer_bytes, has_long_headers);
        for (millisecond, method) in [(1, "Saw"), (2, "Saw"), (7, "Plane")] {
            trace.sample(5, millisecond, &["Main", method], MANAGED);
        }
        let profile = read(trace.finish());
        let costs = Costs::of(&profile, "nanoseconds");
        assert_eq!(
            ["Shop.Saw()", "Shop.Plane()"].map(|name| costs.self_cost(name)),
            [MILLISECOND, 5 * MILLISECOND]
        );
        assert_eq!(profile.notes.warnings, []);
    }
}

#[test]
fn the_time_for_which_a_thread_was_not_sampled_goes_to_none_of_its_stacks() {
    let mut trace = Trace::new(8, false);
    for millisecond in 1..=100 {
        trace.sample(5, millisecond, &["Main"], MANAGED);
        if [1, 2, 99, 100].contains(&millisecond) {
            trace.sample(6, millisecond, &["Finalize"], MANAGED);
        }
    }
    let profile = read(trace.finish());
    let costs = Costs::of(&profile, "nanoseconds");
    assert_eq!(costs.self_cost("Shop.Finalize()"), 2 * MILLISECOND);
    assert_eq!(costs.self_cost("Shop.Main()"), 99 * MILLISECOND);
}

#[test]
fn a_thread_outside_managed_code_runs_unless_its_method_is_known_to_wait() {
    let mut trace = Trace::new(8, false);
    for millisecond in 0..=3 {
        trace.sample(5, millisecond, &["Main", "CallNative"], EXTERNAL);
        trace.sample(
            6,
            millisecond,
            &["Nap", "System.Threading.Thread.Sleep"],
            EXTERNAL,
        );
    }
    let profile = read(trace.finish());
    let totals = ["run_time", "nanoseconds"].map(|event| Costs::of(&profile, event).graph.total);
    assert_eq!(totals, [3 * MILLISECOND, 6 * MILLISECOND]);
}

#[test]
fn a_stub_without_a_name_waits_if_its_caller_does() {
    let mut trace = Trace::new(8, false);
    trace.repeat(
        5,
        0,
        &["System.Net.Sockets.SocketAsyncEngine.EventLoop", UNLISTED],
        EXTERNAL,
        4,
    );
    trace.repeat(6, 4, &["Main", UNLISTED], EXTERNAL, 3);
    assert_eq!(
        Costs::of(&read(trace.finish()), "run_time").graph.total,
        2 * MILLISECOND
    );
}

#[test]
fn a_wait_for_a_lock_that_never_ends_is_no_work() {
    let mut trace = Trace::new(8, false);
    trace.start_contention(5, 0, &["Pay"]);
    trace.repeat(5, 1, &["Pay"], EXTERNAL, 10);
    trace.sample(6, 11, &["Main"], MANAGED);
    let mut profile = read(trace.finish());
    profscope_analysis::add_elapsed(&mut profile);
    assert_eq!(Costs::of(&profile, "run_time").graph.total, 0);
    assert_near(
        Costs::of(&profile, "elapsed").self_cost("Shop.Pay()"),
        11 * MILLISECOND,
        10,
    );
}

#[test]
fn the_overloads_of_an_async_method_are_matched_in_their_order() {
    let build = |positions: [u32; 2]| {
        let mut trace = Trace::new(8, false);
        for position in positions {
            trace.sample(
                5,
                1,
                &[&format!("Cart+<Pay>d__{position}.MoveNext")],
                MANAGED,
            );
        }
        read(trace.finish())
    };
    let partners = profscope_analysis::match_functions(&build([1, 2]), &build([5, 4]));
    assert_eq!(
        Vec::from_iter(partners.iter().map(|id| id.map(|id| id.0))),
        [Some(1), Some(0)]
    );
}

#[test]
fn a_long_trace_keeps_its_totals_and_its_elapsed_time() {
    let mut trace = Trace::new(8, false);
    trace.repeat(
        5,
        0,
        &["Nap", "System.Threading.Thread.Sleep"],
        EXTERNAL,
        1_000_000,
    );
    trace.repeat(5, 1_000_000, &["Saw"], MANAGED, 1000);
    let mut profile = read(trace.finish());
    assert!(warns(&profile, "32 samples of one wait"));
    profscope_analysis::add_elapsed(&mut profile);
    let nap = |event| Costs::of(&profile, event).inclusive("Shop.Nap()");
    assert_eq!(
        (nap("samples"), nap("nanoseconds")),
        (1_000_000, 999_999 * MILLISECOND)
    );
    assert_near(nap("elapsed"), 1_000_000 * MILLISECOND, 1);
    assert_near(
        Costs::of(&profile, "elapsed").inclusive("Shop.Saw()"),
        1000 * MILLISECOND,
        2,
    );
}

#[test]
fn dropped_events_cut_stacks_and_missing_names_are_told() {
    let mut trace = Trace::new(8, false);
    trace.sample(5, 1, &["Main"], MANAGED);
    trace.drop_events(41);
    trace.sample(5, 2, &["Main"; 100], MANAGED);
    let without_names = read(trace.clone().without_rundown());
    assert!(warns(&without_names, "methods have no names"));
    let profile = read(trace.finish());
    assert!(warns(&profile, "dropped 41 of its events") && profile.notes.is_incomplete());
    assert!(profile.capabilities.has_cut_stacks);
}

#[test]
fn version_6_is_refused_by_name_and_so_is_a_block_past_the_limit() {
    assert!(
        refusal(b"Nettrace\0\0\0\0\x06\0\0\0\0\0\0\0")
            .message
            .contains("version 6")
    );
    assert_eq!(
        refusal(Trace::new(8, false).with_block_of(2 << 30)).kind,
        ErrorKind::PastLimit
    );
}

#[test]
fn a_second_trace_in_the_file_is_not_dropped_in_silence() {
    let one = unpacked_fixture("nettrace/lock.nettrace.gz");
    assert!(read([&one[..], &one].concat()).notes.is_incomplete());
}
