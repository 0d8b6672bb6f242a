//! Elapsed time on simulated threads: how it is divided, and what the findings say of it.

mod support;

use profscope_protocol::*;
use profscope_views::Session;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use support::threads::Step::{self, *};
use support::threads::*;
use support::*;

/// The inclusive elapsed time of each function, in whole milliseconds.
fn milliseconds<const N: usize>(text: &str, names: [&str; N]) -> [i64; N] {
    let lens = Lens {
        event: Some("elapsed".into()),
        ..Lens::default()
    };
    let json: serde_json::Value =
        serde_json::from_slice(&open(text).export(&lens, &Export::Json, None).unwrap().bytes)
            .unwrap();
    names.map(|name| {
        let function = json["functions"]
            .as_array()
            .unwrap()
            .iter()
            .find(|function| function["name"] == name);
        (function.unwrap()["inclusive"]["elapsed"].as_f64().unwrap() / 1e6).round() as i64
    })
}

fn top(session: &Session, lens: &Lens) -> serde_json::Value {
    serde_json::from_str(&top_as_json(session, lens, None)).unwrap()
}

fn texts(text: String) -> Vec<String> {
    finding_texts(&mut open(text), &Lens::default())
}

/// One thread for a second, and then four for a second.
fn serial_then_parallel() -> Simulation {
    let main = [Run(1000, "main;load"), Wait(1000, "main", JOIN)];
    Simulation::default().thread("app", 0, &main).threads(
        4,
        "worker",
        1000,
        &[Run(1000, "work;crunch")],
    )
}

#[test]
fn a_serial_phase_has_its_share_of_the_time_and_not_of_the_samples() {
    for text in [
        serial_then_parallel().with_switches(),
        serial_then_parallel().without_switches(),
    ] {
        let [load, crunch] = milliseconds(&text, ["load", "crunch"]);
        assert!(
            load.abs_diff(1000) <= 1 && crunch.abs_diff(1000) <= 1,
            "{load} {crunch}"
        );
        let session = open(&text);
        assert_eq!(session.info().default_event, "elapsed");
        assert_eq!(
            top(&session, &Lens::default())["summary"],
            "2 s elapsed. On average 2.5 of 5 threads ran. Shares are estimates of that time."
        );
        let serial: Vec<_> = texts(text)
            .into_iter()
            .filter(|text| text.contains("serial"))
            .collect();
        assert_eq!(
            serial,
            [
                "≈50.0% load spends it in its own code. It is serial: it runs alone, on one thread of 5. It is called from main."
            ]
        );
    }
}

#[test]
fn one_thread_that_always_runs_opens_on_the_profiler_s_own_event() {
    let text = Simulation::default()
        .thread("app", 0, &[Run(300, "main;load"), Run(200, "main;save")])
        .without_switches();
    assert_eq!(open(text).info().default_event, "cpu-clock");
}

#[test]
fn a_conversion_has_elapsed_time_only_if_it_is_named() {
    let mut session = open(serial_then_parallel().without_switches());
    assert!(exported(&mut session, Export::Folded, None).contains("crunch 4000000000"));
    assert!(!exported(&mut session, Export::Json, None).contains("elapsed"));
}

#[test]
fn while_nothing_runs_the_sleep_that_ends_first_holds_the_run_up() {
    let simulation = Simulation::default()
        .thread(
            "app",
            0,
            &[
                Run(100, "main;load"),
                Wait(400, "main;retry", SLEEP),
                Run(500, "main;save"),
            ],
        )
        .thread(
            "timer",
            50,
            &[Wait(800, "expire", SLEEP), Run(100, "expire")],
        );
    // While `main` runs, the timer's sleep holds nothing up. They run together for 100 ms.
    assert_eq!(
        milliseconds(&simulation.with_switches(), ["retry", "expire"]),
        [400, 50]
    );
}

#[test]
fn a_thread_that_only_sleeps_is_blamed_only_if_it_is_waited_for() {
    let beats = [Wait(100, "beat", SLEEP); 10];
    let awaited = Simulation::default()
        .thread(
            "app",
            0,
            &[Run(10, "main"), Wait(1000, "main", JOIN), Run(10, "main")],
        )
        .thread("worker", 10, &beats);
    assert_eq!(milliseconds(&awaited.with_switches(), ["beat"]), [1000]);
    let jobs = [Run(20, "serve"), Wait(110, "serve", JOIN)].repeat(8);
    let beside_jobs = Simulation::default()
        .thread("app", 0, &jobs)
        .thread("heartbeat", 5, &beats);
    assert_eq!(milliseconds(&beside_jobs.with_switches(), ["beat"]), [0]);
}

#[test]
fn a_slow_consumer_is_no_heartbeat() {
    let producer = [Run(10, "produce"), Wait(90, "produce", JOIN)].repeat(10);
    let simulation = Simulation::default().thread("app", 0, &producer).thread(
        "consumer",
        0,
        &[Wait(100, "consume", SLEEP); 10],
    );
    assert_eq!(
        milliseconds(&simulation.with_switches(), ["consume"]),
        [900]
    );
}

#[test]
fn a_thread_that_is_late_for_want_of_a_cpu_is_no_straggler() {
    let simulation = Simulation::default()
        .thread("early", 0, &[Run(600, "work;crunch")])
        .thread(
            "late",
            0,
            &[
                Run(300, "work;crunch"),
                Preempted(300),
                Run(300, "work;crunch"),
            ],
        );
    let found = texts(simulation.with_switches());
    assert!(
        !found.is_empty() && !found.concat().contains("straggler"),
        "{found:?}"
    );
}

#[test]
fn the_waiters_of_a_lock_share_the_time_and_its_holder_is_blamed() {
    let holder = [Run(1, "work;audit"), Wait(99, "work;audit;flush", SLEEP)].repeat(5);
    let waiter = [Run(2, "work;find"), Wait(98, "work;find", LOCK)].repeat(5);
    let text = Simulation::default()
        .thread("writer", 0, &holder)
        .threads(3, "reader", 1, &waiter)
        .with_switches();
    let first = &texts(text)[0];
    for words in [
        "flush keeps find waiting for a lock",
        "that of the waiters: 15 waits, 1.47 s over all threads",
        "sleeps in flush, called from audit",
        "Wait outside the lock",
    ] {
        assert!(first.contains(words), "{first}");
    }
}

#[test]
fn a_straggler_has_its_range() {
    let simulation = Simulation::default()
        .threads(3, "worker", 0, &[Run(200, "work;crunch")])
        .thread("late", 0, &[Run(1001, "work;crunch")]);
    let found = finding_list(&mut open(simulation.without_switches()), &Lens::default());
    assert_eq!(found.len(), 2, "{}", found[0].text());
    assert!(
        found[1].text().starts_with("Thread late is a straggler"),
        "{}",
        found[1].text()
    );
    let range = found[1].range.unwrap();
    assert!(
        range.from.abs_diff(200_000_000) <= 1_000_000
            && range.to.abs_diff(1_000_000_000) <= 1_000_000,
        "{range}"
    );
}

#[test]
fn idle_time_is_stated_once_and_is_in_no_share() {
    let steps = [
        Run(100, "main;parse"),
        Wait(800, "main;listen", INPUT),
        Run(50, "main;reply"),
        Wait(50, "main;reply", READ),
    ];
    let mut session = open(
        Simulation::default()
            .thread("app", 0, &steps)
            .with_switches(),
    );
    let json = top(&session, &Lens::default());
    assert_eq!(
        json["summary"],
        "1 s elapsed. That includes 800 ms (80.0%) idle. Shares are estimates of the remaining time."
    );
    let found = finding_texts(&mut session, &Lens::default());
    // `reply` has 100 of the 200 ms, and half an interval of the sample after the wait.
    assert!(found[0].starts_with("≈50.2% reply"), "{found:?}");
    assert_eq!(
        found[1],
        "In its longest idle time, thread app waits for input in listen."
    );
    assert_eq!(
        finding_texts(&mut session, &during("0.2,0.5")),
        ["In its longest idle time, thread app waits for input in listen."]
    );
}

#[test]
fn v8_s_idle_time_is_in_no_share_but_in_a_conversion() {
    let mut session = open("(idle) 600\nmain;parse 300\nmain;draw 100\n");
    assert!(finding_texts(&mut session, &Lens::default())[0].starts_with("75.0% parse"));
    assert!(exported(&mut session, Export::Folded, None).contains("(idle) 600"));
    assert_eq!(
        top(&session, &Lens::default())["total"],
        serde_json::from_str::<serde_json::Value>(&top_as_json(
            &session,
            &Lens::default(),
            Some(Redact::Names)
        ))
        .unwrap()["total"]
    );
}

#[test]
fn samples_alone_show_a_stall_and_how_to_record_its_wait() {
    let steps = [
        Run(300, "main;load"),
        Wait(400, "main;load", SLEEP),
        Run(300, "main;save"),
    ];
    let found = texts(
        Simulation::default()
            .thread("app", 0, &steps)
            .without_switches(),
    );
    assert!(
        found[1].starts_with("400 ms The program stalls: no thread runs from 0.299 s to 0.7 s."),
        "{found:?}"
    );
    assert!(found[1].contains("--switch-events"));
}

#[test]
fn a_report_with_redacted_names_divides_time_as_the_file_does() {
    let text = Simulation::default()
        .thread(
            "app",
            0,
            &[
                Run(100, "main;load"),
                Wait(300, "main;retry", SLEEP),
                Wait(100, "main", INPUT),
                Run(101, "main;save"),
            ],
        )
        .with_switches();
    let (session, report) = (
        open(text),
        Export::Report {
            with_source: false,
            with_disassembly: false,
        },
    );
    let saved = Session::from_report(
        &session
            .export(&Lens::default(), &report, Some(Redact::Names))
            .unwrap()
            .bytes,
    )
    .unwrap();
    let lens = during("0.05,0.45");
    for field in ["total", "idle", "summary"] {
        assert_eq!(top(&saved, &lens)[field], top(&session, &lens)[field]);
    }
    assert_eq!(top(&saved, &lens)["total"], 350_000_000);
}

fn step() -> impl Strategy<Value = Step> {
    let stack = || prop::sample::select(vec!["work;parse", "work;draw", "work;save"]);
    prop_oneof![
        3 => (1..40u32, stack()).prop_map(|(length, stack)| Run(length, stack)),
        2 => (1..40u32, stack(), prop::sample::select(vec![SLEEP, LOCK, JOIN, READ, INPUT])).prop_map(|(length, stack, frames)| Wait(length, stack, frames)),
    ]
}

/// Each thread starts and ends with some work. `main` waits for input meanwhile, until 300 ms, when all have finished.
fn program() -> impl Strategy<Value = Simulation> {
    let thread = (0..30u32, prop::collection::vec(step(), 1..6));
    prop::collection::vec(thread, 1..5).prop_map(|threads| {
        let main = Simulation::default().thread(
            "app",
            0,
            &[Run(2, "main"), Wait(298, "main", INPUT), Run(2, "main")],
        );
        threads.into_iter().fold(main, |all, (start, steps)| {
            all.thread(
                "worker",
                start,
                &[vec![Run(2, "work")], steps, vec![Run(2, "work")]].concat(),
            )
        })
    })
}

proptest! {
    #![proptest_config(Config { cases: 60, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn elapsed_time_adds_up_to_the_duration_of_any_range(simulation in program(), cuts in prop::collection::btree_set(1..301_000_000i64, 0..4), has_switches: bool) {
        let session = open(if has_switches { simulation.with_switches() } else { simulation.without_switches() });
        let ends: Vec<_> = [0].into_iter().chain(cuts).chain([301_000_001]).collect();
        let in_range = |range| {
            let json = top(&session, &Lens { event: Some("elapsed".into()), ..sliced(Slice { range, ..Slice::default() }) });
            let seconds = json["idle"].as_f64().unwrap() + json["unexplained"].as_f64().unwrap();
            (json["total"].as_i64().unwrap(), (seconds * 1e9).round() as i64)
        };
        let mut of_ranges = 0;
        for ends in ends.windows(2) {
            let (shared, in_lulls) = in_range(Some(TimeRange { from: ends[0], to: ends[1] }));
            // Each stretch of a thread is rounded to whole nanoseconds.
            prop_assert!((shared + in_lulls).abs_diff(ends[1] - ends[0]) <= 20, "{shared} + {in_lulls} in {ends:?}");
            of_ranges += shared;
        }
        prop_assert_eq!(of_ranges, in_range(None).0);
    }

    #[test]
    fn idle_threads_change_no_finding(simulation in program(), pool_size in 1..6usize, beat in 5..70u32) {
        let heartbeat = vec![Wait(beat, "beat", SLEEP); (300 / beat) as usize];
        let crowded = simulation.clone().threads(pool_size, "spare", 1, &[Wait(299, "take", JOIN)]).thread("heartbeat", 1, &heartbeat);
        let findings = |simulation: &Simulation| {
            let lens = Lens { event: Some("elapsed".into()), ..Lens::default() };
            // The remark on idle time lists who waits, so it alone may name the new threads.
            let mut found = finding_texts(&mut open(simulation.with_switches()), &lens);
            found.retain(|text| !text.starts_with("In its longest idle time"));
            found
        };
        let without = findings(&simulation);
        prop_assert!(!without.is_empty());
        prop_assert_eq!(findings(&crowded), without);
    }
}
