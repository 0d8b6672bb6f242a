//! Java Flight Recorder, against `jfr print`.

mod recordings;
mod support;

use profscope_analysis::{add_elapsed, can_add_elapsed, default_measure, match_functions};
use profscope_model::profile::{CounterKind, Coverage, Overloads, Profile, TimeRange, WaitRecord};
use recordings::Recording;
use support::*;

#[test]
fn samples_are_those_of_jfr_print() {
    let profile = read(fixture("jfr/ledger.jfr"));
    let costs = Costs::of(&profile, "samples");
    assert_eq!(
        (costs.graph.total, costs.self_cost("Ledger.checksum(int)")),
        (70, 28)
    );
    assert_eq!(
        (
            costs.self_cost("Ledger.lines(int)"),
            costs.inclusive("Ledger.lines(int)")
        ),
        (5, 41)
    );
    let auditor = profile
        .parts
        .iter()
        .find(|part| part.label.contains("auditor"));
    assert_eq!(auditor.unwrap().total(0), 28);
}

#[test]
fn allocations_are_the_sum_of_the_weights_after_each_thread_s_first() {
    let profile = read(fixture("jfr/ledger.jfr"));
    let costs = Costs::of(&profile, "allocated_bytes");
    assert_eq!(
        (costs.graph.total, costs.inclusive("Ledger.lines(int)")),
        (323_187_464, 323_187_440)
    );
}

#[test]
fn chunks_add_up() {
    let profile = read(fixture("jfr/ledger.jfr").repeat(2));
    assert_eq!(
        Costs::of(&profile, "samples").self_cost("Ledger.checksum(int)"),
        2 * 28
    );
}

#[test]
fn the_environment_appears_nowhere() {
    let file = fixture("jfr/ledger.jfr");
    let kept = read(&file).to_bytes();
    let holds = |bytes: &[u8], word: &str| memchr::memmem::find(bytes, word.as_bytes()).is_some();
    assert!(holds(&kept, "checksum"));
    for secret in ["LEDGER_PASSWORD", "opensesame"] {
        assert!(holds(&file, secret) && !holds(&kept, secret), "{secret}");
    }
}

const MILLISECOND: i64 = 1_000_000;

fn first_event(profile: &Profile) -> &str {
    &profile.events[default_measure(profile)].name
}

fn totals<const N: usize>(profile: &Profile, events: [&str; N]) -> [i64; N] {
    events.map(|event| Costs::of(profile, event).graph.total)
}

fn press() -> [Profile; 2] {
    ["jfr/press.jfr.gz", "jfr/src/press-20ms.jfr.gz"].map(|path| read(fixture(path)))
}

#[test]
fn a_sample_weighs_the_period_of_its_recording() {
    let [fine, coarse] = press();
    for (profile, samples, period) in [(&fine, 31, 10), (&coarse, 9, 20)] {
        assert_eq!(first_event(profile), "run_time");
        let cost = |event| Costs::of(profile, event).self_cost("Press.weigh(int)");
        assert_eq!(
            (cost("samples"), cost("run_time")),
            (samples, samples * period * MILLISECOND)
        );
    }
}

#[test]
fn native_work_has_the_time_that_the_program_measured_and_waits_have_none() {
    let [fine, coarse] = press();
    for (profile, measured, samples) in [(&fine, 3025, [37, 168]), (&coarse, 3014, [36, 166])] {
        assert_eq!(
            totals(profile, ["native_samples", "native_wait_samples"]),
            samples
        );
        let time = Costs::of(profile, "run_time");
        let error = time.inclusive("Press.pack(byte[])") / MILLISECOND - measured;
        assert!(error.abs() < measured / 10, "{error} ms");
        assert_eq!(time.inclusive("Press.listen()"), 0);
    }
}

#[test]
fn what_was_allocated_before_the_recording_is_left_out() {
    let [profile, _] = press();
    assert_eq!(
        totals(&profile, ["allocated_bytes"]),
        [4_603_515_360 - 4_211_886_208]
    );
}

#[test]
fn a_stack_that_the_jvm_has_cut_is_marked() {
    let [profile, _] = press();
    assert!(profile.capabilities.has_cut_stacks);
    assert!(!read(fixture("jfr/ledger.jfr")).capabilities.has_cut_stacks);
}

#[test]
fn overloads_stay_apart_and_match_whichever_of_them_were_sampled() {
    let [both, one] = press();
    let costs = Costs::of(&both, "samples");
    assert_eq!(costs.self_cost("Press.weigh(String)"), 11);
    let (before, after) = (
        costs.id("Press.weigh(int)"),
        Costs::of(&one, "samples").id("Press.weigh(int)"),
    );
    assert_eq!(match_functions(&both, &one)[before.index()], Some(after));
    assert_eq!(Overloads::of(&both).bare_name(&both, before), None);
    assert_eq!(
        Overloads::of(&one).bare_name(&one, after),
        Some("Press.weigh")
    );
}

#[test]
fn async_profiler_s_wall_samples_are_told_from_its_cpu_samples() {
    let mut recording = Recording::default();
    recording.setting("jdk.ActiveRecording", "event", "cpu");
    recording.setting("jdk.ExecutionSample", "interval", "0");
    recording.setting("jdk.ExecutionSample", "wall", "200000000");
    for (state, method, count) in [
        ("STATE_DEFAULT", "sum", 4),
        ("STATE_RUNNABLE", "sum", 1),
        ("STATE_SLEEPING", "nap", 9),
    ] {
        for _ in 0..count {
            recording.execution(method, state);
        }
    }
    let profile = read(recording.bytes());
    assert_eq!(
        totals(
            &profile,
            ["samples", "run_time", "wall_samples", "wall_time"]
        ),
        [4, 40 * MILLISECOND, 10, 2000 * MILLISECOND]
    );
    assert_eq!(first_event(&profile), "run_time");
}

#[test]
fn async_profiler_s_event_says_what_its_samples_are() {
    for (event, first) in [
        ("wall", "wall_time"),
        ("itimer", "run_time"),
        ("cache-misses", "samples"),
    ] {
        let mut recording = Recording::default();
        recording.setting("jdk.ActiveRecording", "event", event);
        recording.setting("jdk.ExecutionSample", "interval", "1000000");
        recording.execution("sum", "STATE_RUNNABLE");
        assert_eq!(first_event(&read(recording.bytes())), first);
    }
}

#[test]
fn a_batch_of_wall_samples_counts_for_all_and_lasts_as_long() {
    let mut recording = Recording::default();
    recording.setting("jdk.ActiveRecording", "event", "wall");
    recording.setting("jdk.ExecutionSample", "interval", "0");
    recording.batch("nap", 1000);
    let profile = read(recording.bytes());
    assert_eq!(
        totals(&profile, ["wall_samples", "wall_time"]),
        [1000, 50_000 * MILLISECOND]
    );
    let first_half = TimeRange {
        from: 0,
        to: 25_000 * MILLISECOND,
    };
    let mut samples = 0;
    profile
        .timeline
        .unwrap()
        .visit_part(0, first_half, |sample| samples += sample.count);
    assert_eq!(samples, 500);
}

#[test]
fn native_memory_leaks_where_its_last_allocation_is_not_freed() {
    let mut recording = Recording::default();
    recording.malloc("load", 0x10, 100);
    recording.free(0x10);
    recording.malloc("keep", 0x10, 30);
    let first_chunk = recording.bytes();
    let profile = read(&first_chunk);
    assert_eq!(
        totals(&profile, ["native_allocated_bytes", "native_leaked_bytes"]),
        [130, 30]
    );
    assert_eq!(
        Costs::of(&profile, "native_leaked_bytes").self_cost("Till.keep()"),
        30
    );

    let mut later = Recording::default();
    later.free(0x10);
    later.malloc("load", 0x20, 7);
    let profile = read([first_chunk, later.bytes()].concat());
    assert_eq!(
        totals(&profile, ["native_allocated_bytes", "native_leaked_bytes"]),
        [137, 7]
    );
}

#[test]
fn without_periods_native_work_is_counted_with_java_s() {
    let mut recording = Recording::default();
    recording.execution("sum", "STATE_RUNNABLE");
    for method in [
        "deflate",
        "readImage",
        "read0",
        "waitForEvents",
        "epollWait",
    ] {
        recording.native(method);
    }
    let profile = read(recording.bytes());
    assert_eq!(first_event(&profile), "work_samples");
    assert_eq!(
        totals(&profile, ["samples", "work_samples", "native_wait_samples"]),
        [1, 3, 3]
    );
}

#[test]
fn a_first_allocation_counts_if_its_thread_started_in_the_recording() {
    let mut recording = Recording::default();
    recording.start_thread();
    recording.allocation(9000);
    recording.allocation(100);
    assert_eq!(
        totals(&read(recording.bytes()), ["allocated_bytes"]),
        [9100]
    );
}

#[test]
fn of_virtual_threads_only_a_carrier_s_first_allocation_is_left_out() {
    let mut recording = Recording::of_virtual_thread();
    for weight in [100, 4_000_000, 100, 300, 100, 100, 100, 200] {
        recording.allocation(weight);
    }
    assert_eq!(
        totals(&read(recording.bytes()), ["allocated_bytes"]),
        [1000]
    );
}

#[test]
fn waits_and_pauses_are_those_of_jfr_print() {
    let profile = read(fixture("jfr/depot.jfr.gz"));
    for (event, total, function, of_function) in [
        ("monitor_enter", 832_811_312, "Depot.pick()", 832_811_312),
        (
            "monitor_wait",
            366_612_211,
            "Depot.answer(ServerSocket)",
            100_089_269,
        ),
        (
            "parked",
            1_139_508_443,
            "Depot.main(String[])",
            1_056_259_855,
        ),
        ("sleep", 996_934_738, "Depot.restock()", 912_128_825),
        (
            "socket_io",
            100_964_866,
            "Depot.askCarrier(int)",
            100_964_866,
        ),
        ("file_io", 1_503_203, "Depot.writeReceipt()", 1_503_203),
        ("gc_pause", 116_206_986, "(garbage collector)", 116_206_986),
    ] {
        let costs = Costs::of(&profile, event);
        assert_eq!(
            (costs.graph.total, costs.inclusive(function)),
            (total, of_function),
            "{event}"
        );
    }
}

#[test]
fn collections_and_heap_sizes_are_those_of_jfr_print() {
    let profile = read(fixture("jfr/depot.jfr.gz"));
    let backdrop = &profile.timeline.as_ref().unwrap().backdrops[0];
    assert_eq!(
        (backdrop.coverage, backdrop.waits),
        (Coverage::Whole, WaitRecord::LongOnes)
    );
    let pauses = &backdrop.marker_rows[0].markers;
    assert_eq!(
        (
            pauses.len(),
            pauses.iter().map(|pause| pause.range.length()).sum()
        ),
        (89, 116_206_986)
    );
    let heap = backdrop
        .counters
        .iter()
        .find(|counter| counter.kind == CounterKind::Heap)
        .unwrap();
    let peak = heap
        .readings
        .iter()
        .map(|reading| reading.value)
        .fold(0.0, f64::max);
    assert_eq!((heap.readings.len(), peak), (179, 49_155_080.0));
}

#[test]
fn the_paths_and_hosts_of_waits_appear_nowhere() {
    let kept = read(fixture("jfr/depot.jfr.gz")).to_bytes();
    let holds = |word: &str| memchr::memmem::find(&kept, word.as_bytes()).is_some();
    assert!(holds("writeReceipt") && !holds("secret-receipt") && !holds("127.0.0.1"));
}

#[test]
fn recordings_that_were_joined_have_no_elapsed_time() {
    let recording = support::unpacked_fixture("jfr/depot.jfr.gz");
    assert!(!can_add_elapsed(&read(recording.repeat(2))));
    assert!(can_add_elapsed(&read(recording)));
}

#[test]
fn wall_samples_of_a_sleeping_thread_are_a_wait() {
    let mut recording = Recording::default();
    recording.setting("jdk.ActiveRecording", "event", "wall");
    recording.setting("jdk.ExecutionSample", "interval", "1000000");
    for (method, state, samples) in [
        ("add", "STATE_RUNNABLE", 20),
        ("fetch", "STATE_SLEEPING", 60),
        ("add", "STATE_RUNNABLE", 21),
    ] {
        for _ in 0..samples {
            recording.execution(method, state);
        }
    }
    let mut profile = read(recording.bytes());
    add_elapsed(&mut profile);
    assert_eq!(
        Costs::of(&profile, "elapsed").self_cost("Till.fetch()"),
        60 * MILLISECOND
    );
    assert_eq!(
        profile.timeline.unwrap().divisions[0].waiting,
        60 * MILLISECOND
    );
}
