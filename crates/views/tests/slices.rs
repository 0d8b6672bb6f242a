//! Choosing samples by time, thread and label, and comparing them with others.

mod support;

use profscope_model::profile::merge;
use profscope_protocol::*;
use profscope_views::Session;
use profscope_views::export::diff::{Request, Style};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::Value;
use std::collections::BTreeMap;
use support::*;

/// `serve` runs for 600 ms in two workers. For the 300 ms between, only `keeper` does anything, and for 100 ms.
fn stalling() -> String {
    [
        perf_run("worker 7/8", 0..300, "main;serve"),
        perf_run("keeper 7/7", 300..400, "main;save;compress"),
        perf_run("worker 7/9", 600..900, "main;serve"),
    ]
    .concat()
}

fn json(session: &mut Session, lens: &Lens) -> Value {
    serde_json::from_slice(&session.export(lens, &Export::Json, None).unwrap().bytes).unwrap()
}

fn total(session: &mut Session, lens: &Lens, event: &str) -> i64 {
    json(session, lens)["totals"][event].as_i64().unwrap()
}

/// Times may have up to nine decimals, and these must add up exactly too.
fn billionths(cost: &serde_json::Value) -> i128 {
    match cost.as_i64() {
        Some(whole) => i128::from(whole) * 1_000_000_000,
        None => (cost.as_f64().unwrap() * 1e9).round() as i128,
    }
}

/// Every cost that is not 0, in billionths: the totals, and each function's own and inclusive one, in every event.
fn costs(session: &mut Session, lens: &Lens) -> BTreeMap<String, i128> {
    let (profile, mut costs) = (json(session, lens), BTreeMap::new());
    let functions = profile["functions"].as_array().unwrap().iter();
    let figures = functions.flat_map(|each| {
        ["self", "inclusive"].map(|key| (format!("{} {key}", each["name"]), &each[key]))
    });
    for (name, by_event) in figures.chain([("total".into(), &profile["totals"])]) {
        for (event, cost) in by_event
            .as_object()
            .into_iter()
            .flatten()
            .filter(|(_, cost)| billionths(cost) != 0)
        {
            *costs.entry(format!("{name} {event}")).or_default() += billionths(cost);
        }
    }
    costs
}

fn against_rest(lens: Lens) -> Lens {
    Lens {
        against: Some(Against::Rest),
        shares: true,
        ..lens
    }
}

fn of_threads(session: &Session, names: &[&str]) -> Slice {
    let parts = names
        .iter()
        .flat_map(|name| session.parts_of_thread(name).unwrap());
    Slice {
        parts: Some(parts.collect()),
        ..Slice::default()
    }
}

/// Samples and switches of three threads, one of which changes its name. Some files have no callers.
fn any_recording() -> impl Strategy<Value = String> {
    let who = prop::sample::select(vec!["app 1", "app 2", "pool 2", "pool 3"]);
    let what = prop_oneof![3 => "main(;[a-c]){1,4}", 1 => "IN|OUT|OUT preempt"];
    (
        prop::collection::vec((0u32..30, who, what), 1..60),
        any::<bool>(),
    )
        .prop_map(|(records, is_flat)| {
            let (mut time, mut text) = (0, String::new());
            for (gap, who, what) in [(0, "app 1", "main;a".into()), (1, "app 1", "main;b".into())]
                .into_iter()
                .chain(records)
            {
                time += gap;
                text += &match what.rsplit_once(';') {
                    Some((_, leaf)) if is_flat => perf_sample(who, time, leaf)
                        .replace(":\n\t", ": ")
                        .replace("\n\n", "\n"),
                    Some(_) => perf_sample(who, time, &what),
                    None => perf_switch(who, time, &what),
                };
            }
            text
        })
}

fn assert_ranges_add_up(session: &mut Session, mut bounds: Vec<i64>) {
    bounds.extend([TimeRange::START, TimeRange::END]);
    bounds.sort();
    let mut sums = BTreeMap::new();
    for ends in bounds.windows(2) {
        let range = Some(TimeRange {
            from: ends[0],
            to: ends[1],
        });
        for (name, cost) in costs(
            session,
            &sliced(Slice {
                range,
                ..Slice::default()
            }),
        ) {
            *sums.entry(name).or_default() += cost;
        }
    }
    assert_eq!(sums, costs(session, &Lens::default()));
}

proptest! {
    #![proptest_config(Config { cases: 64, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn ranges_that_cover_a_run_add_up_to_it(text in any_recording(), halves in prop::collection::vec(-5i64..1500, 1..6)) {
        // Half of the bounds fall on a whole millisecond, where samples are.
        assert_ranges_add_up(&mut open(text), halves.iter().map(|half| half * 500_000).collect());
    }
}

#[test]
fn ranges_add_up_in_every_recorded_file_that_has_time() {
    let mut checked = 0;
    for (_, profile) in fixtures() {
        let mut session = Session::new(profile);
        if let Some(time) = session.info().time {
            assert_ranges_add_up(
                &mut session,
                [0.1, 0.37, 0.8].map(|at| time.time_at(at)).into(),
            );
            checked += 1;
        }
    }
    assert!(checked > 3);
}

#[test]
fn a_range_holds_its_start_and_not_its_end() {
    let mut session = open(stalling());
    for (range, samples) in [
        ("0.3,0.4", 100),
        ("0.299,0.300000001", 2),
        (",0.001", 1),
        ("0.4,0.6", 0),
        ("0.899,", 1),
    ] {
        assert_eq!(
            total(&mut session, &during(range), "samples"),
            samples,
            "{range}"
        );
    }
}

#[test]
fn the_summary_and_the_findings_follow_the_range() {
    let (mut session, lens) = (open(stalling()), during("0.3,0.6"));
    let Answer::ProfileInfo(info) = session.answer(&lens, &Question::ProfileInfo) else {
        panic!("not a summary")
    };
    assert!(
        info.events
            .iter()
            .any(|event| event.label.ends_with("100 ms of 700 ms"))
    );
    assert!(
        info.facts
            .contains(&("Totals are of".into(), "0.3 s to 0.6 s".into()))
    );
    let Answer::Findings(findings) = session.answer(&lens, &Question::Findings) else {
        panic!("not findings")
    };
    assert_eq!(
        findings.list[0].text(),
        "In this range only thread keeper runs, for 100 ms of 300 ms."
    );
    assert!(
        findings.list[2]
            .headline
            .to_string()
            .starts_with("compress spends it in its own code")
    );
}

#[test]
fn a_range_is_compared_with_the_rest_by_shares() {
    // The range has 100 of `serve` and 100 of `compress`; the rest has 500 of `serve`.
    let (mut session, lens) = (open(stalling()), against_rest(during("0.2,0.6")));
    let found = overview(&mut session, &lens);
    assert_eq!(
        found.sides.unwrap(),
        "Before: the rest of the run · After: 0.2 s to 0.6 s"
    );
    assert_eq!(
        found.verdict.unwrap().to_string(),
        "Totals: 500 ms → 200 ms. The shares differ most in serve −50.00 pp, compress +50.00 pp."
    );
    let swapped = overview(
        &mut session,
        &Lens {
            swapped: true,
            ..lens
        },
    )
    .verdict
    .unwrap();
    assert!(
        swapped
            .to_string()
            .contains("200 ms → 500 ms. The shares differ most in serve +50.00 pp")
    );
}

#[test]
fn a_difference_that_few_samples_may_give_by_chance_is_marked() {
    let text = [("a", 0..11), ("b", 11..30), ("a", 30..40)]
        .map(|(name, times)| perf_run("app 1", times, &format!("main;{name}")));
    let verdict = overview(&mut open(text.concat()), &against_rest(during(",0.02")))
        .verdict
        .unwrap();
    assert!(
        verdict
            .to_string()
            .ends_with("a +5.00 pp, b −5.00 pp, within sampling noise."),
        "{verdict}"
    );
}

#[test]
fn a_short_range_may_lack_a_rare_function_by_chance() {
    // At a share of 4%, 20 samples have none of it 44 times in 100.
    let text = perf_run("app 1", 0..980, "main;usual") + &perf_run("app 1", 980..1020, "main;rare");
    let table = table(
        &mut open(text),
        &against_rest(during(",0.02")),
        all_rows(functions()),
    );
    let rare = &table.rows[cells(&table, &["name"])
        .iter()
        .position(|name| name == "rare")
        .unwrap()];
    assert_eq!(
        rare.badges
            .iter()
            .map(|badge| &*badge.text)
            .collect::<Vec<_>>(),
        ["noise"]
    );
}

#[test]
fn redaction_pairs_the_same_threads_whatever_their_order() {
    let before =
        perf_run("keeper 1", 0..40, "main;save") + &perf_run("worker 2", 40..45, "main;serve");
    let session = compare(before, stalling());
    let lens = Lens {
        event: Some("cpu-clock".into()),
        ..sliced(of_threads(&session, &["keeper"]))
    };
    for redact in [None, Some(Redact::Paths), Some(Redact::Names)] {
        let found = session.differences(&lens, &Request::new(Style::Json, 1), redact);
        let found: serde_json::Value = serde_json::from_str(&found.printout.to_string()).unwrap();
        assert_eq!(
            [&found["total"]["before"], &found["total"]["after"]],
            [40_000_000, 100_000_000]
        );
    }
}

#[test]
fn a_range_past_the_end_of_the_baseline_brings_a_notice() {
    let mut session = compare(perf_run("worker 1", 0..501, "main;serve"), stalling());
    let mut notices = |range| overview(&mut session, &during(range)).notices.concat();
    assert!(
        notices("0.1,0.8").contains("The range goes past the end of the earlier run, at 500 ms.")
    );
    assert!(!notices("0.1,0.5").contains("past the end"));

    let mut session = compare(stalling(), perf_run("worker 1", 0..501, "main;serve"));
    let notices = overview(&mut session, &during("0.1,0.8")).notices.concat();
    assert!(notices.contains("The range goes past the end of the later run, at 500 ms."));
}

#[test]
fn a_range_in_which_nothing_ran_says_so() {
    let text = perf_run("app 1", 0..100, "main;load") + &perf_run("app 1", 300..400, "main;save");
    let (mut session, lens) = (open(text), during("0.15,0.25"));
    const REASON: &str = "This range has no cost in this event.";
    assert_eq!(
        picture(&mut session, &lens, query(graph(0))).caption,
        REASON
    );
    assert_eq!(
        table(&mut session, &lens, all_rows(functions())).note,
        REASON
    );
    let Answer::ProfileInfo(info) = session.answer(&lens, &Question::ProfileInfo) else {
        panic!("not a summary")
    };
    assert!(!info.event(&lens).unwrap().has_cost);
    assert!(session.info().event(&lens).unwrap().has_cost);
}

#[test]
fn the_parts_of_two_sums_pair_whatever_their_files_are_called() {
    // The second file of each sum is chosen. The files cost 1, 20 and 300 before, and twice as much after.
    let totals = |header: &dyn Fn(u32) -> String, name: &dyn Fn(&str, u32) -> String| {
        let sum = |run: &str, factor: u32| {
            let file = |(number, cost): (u32, u32)| {
                let text = format!("{}events: Ir\nfn=f\n1 {}\n", header(number), cost * factor);
                (name(run, number), read(text))
            };
            profscope_model::profile::merge((1..).zip([1, 20, 300]).map(file).collect()).unwrap()
        };
        let mut session = Session::new(sum("after", 2));
        session.set_baseline(Some(sum("before", 1))).unwrap();
        let lens = sliced(Slice {
            parts: Some(vec![1]),
            ..Slice::default()
        });
        overview(&mut session, &lens).verdict.unwrap().to_string()
    };
    let thread = |number| format!("# callgrind format\npart: 1\nthread: {number}\n");
    let dump = |number| format!("# callgrind format\npart: {number}\n");
    for verdict in [
        totals(&thread, &|run, number| format!("{run}.out-0{number}")),
        totals(&dump, &|run, number| format!("{run}.out.{number}")),
        totals(&|_| String::new(), &|run, number| {
            format!("page{number}-{run}.out")
        }),
    ] {
        assert!(verdict.contains("20 → 40"), "{verdict}");
    }
}

#[test]
fn a_range_of_a_cpuprofile_says_why_it_has_no_lines() {
    let timed = fixtures()
        .into_iter()
        .filter(|(_, profile)| profile.format.name() == "cpuprofile" && profile.timeline.is_some());
    let mut session = timed
        .map(|(_, profile)| Session::new(profile))
        .find(|session| session.info().has_lines)
        .unwrap();
    let hottest = overview(&mut session, &during("0,")).hottest.unwrap();
    for kind in [lines(hottest), TableKind::CostliestLines] {
        assert!(
            table(&mut session, &during("0,"), all_rows(kind))
                .note
                .contains("Remove the range")
        );
    }
}

#[test]
fn one_range_or_thread_is_compared_with_another() {
    let mut session = open(stalling());
    let pairs = [
        (
            during("0,0.15").slice,
            during("0.3,0.35").slice,
            "150 ms → 50 ms",
        ),
        (
            of_threads(&session, &["9"]),
            of_threads(&session, &["keeper"]),
            "300 ms → 100 ms",
        ),
    ];
    for (before, after, totals) in pairs {
        let lens = Lens {
            against: Some(Against::Slice(before)),
            ..sliced(after)
        };
        let verdict = overview(&mut session, &lens).verdict.unwrap().to_string();
        assert!(verdict.contains(totals), "{verdict}");
    }
    let others = against_rest(sliced(of_threads(&session, &["keeper"])));
    assert_eq!(
        overview(&mut session, &others).sides.unwrap(),
        "Before: 2 of 3 threads · After: keeper 7"
    );
}

#[test]
fn each_file_of_a_sum_or_a_comparison_counts_from_its_own_first_sample() {
    let later = perf_run("worker 1", 5000..5400, "main;serve");
    let files = [
        ("a".to_owned(), read(stalling())),
        ("b".to_owned(), read(&later)),
    ];
    let mut sum = Session::new(merge(files.into()).unwrap());
    assert_eq!(total(&mut sum, &during("0.25,0.35"), "samples"), 200);
    let verdict = overview(&mut compare(&later, stalling()), &during("0.35,0.7"))
        .verdict
        .unwrap();
    assert!(verdict.to_string().contains("50 ms → 150 ms"), "{verdict}");
}

#[test]
fn a_baseline_without_time_leaves_the_range_unapplied_and_says_so() {
    let mut session = compare("main;serve 5\n", stalling());
    let found = overview(&mut session, &during("0.3,0.4"));
    assert!(found.verdict.unwrap().to_string().contains("5 → 700"));
    assert_eq!(
        found.notices[0],
        "There are no times in the earlier run, so 0.3 s to 0.4 s is not applied."
    );
}

#[test]
fn a_pool_is_found_in_a_baseline_by_its_name_whatever_its_size() {
    let before =
        perf_run("worker 100", 0..40, "main;serve") + &perf_run("other 101", 40..45, "main;serve");
    let mut session = compare(before, stalling());
    let lens = sliced(of_threads(&session, &["worker"]));
    assert!(
        overview(&mut session, &lens)
            .verdict
            .unwrap()
            .to_string()
            .contains("40 ms → 600 ms")
    );
}

#[test]
fn a_wait_is_cut_to_the_range_and_its_stack_is_an_estimate_unless_taken_at_the_switch() {
    let recording = |at_switch: &str| {
        [
            perf_sample("app 1", 0, "main;work"),
            at_switch.into(),
            perf_switch("app 1", 10, "OUT"),
            perf_switch("app 1", 110, "IN"),
            perf_sample("app 1", 111, "main;work"),
        ]
        .concat()
    };
    let lens = Lens {
        event: Some("blocked".into()),
        ..during("0.05,0.2")
    };
    assert_eq!(
        rows(&recording(""), &lens, functions(), &["name", "self"])[0],
        "work ≈60 ms"
    );
    let exact =
        perf_sample("app 1", 10, "main;sleep").replace("1000000 cpu-clock", "1 context-switches");
    assert_eq!(
        rows(&recording(&exact), &lens, functions(), &["name", "self"])[0],
        "sleep 60 ms"
    );
    // The samples at switches serve the waits, so the profile never opens on them.
    assert_eq!(open(recording(&exact)).info().default_event, "elapsed");
}

const LABELLED: [(i64, &str); 4] = [
    (1, "tenant=a route=x"),
    (20, "tenant=b route=x"),
    (300, "tenant=a"),
    (4000, ""),
];

#[test]
fn a_sample_needs_one_chosen_value_of_each_key_and_no_excluded_one() {
    let mut session = open(labelled(&LABELLED));
    for (chosen, excluded, samples) in [
        ("tenant=a", "", 301),
        ("tenant=a tenant=b", "", 321),
        ("tenant=a route=x", "", 1),
        ("tenant=", "", 4000),
        ("", "tenant=a", 4020),
        ("route=x", "tenant=b", 1),
        ("", "route=", 21),
    ] {
        let ids = |labels: &str| {
            let pairs = labels
                .split_whitespace()
                .map(|label| label.split_once('=').unwrap());
            pairs
                .map(|(key, value)| session.label(key, value).unwrap())
                .collect()
        };
        let labels = LabelChoice {
            chosen: ids(chosen),
            excluded: ids(excluded),
        };
        let lens = sliced(Slice {
            labels,
            ..Slice::default()
        });
        assert_eq!(
            total(&mut session, &lens, "samples"),
            samples,
            "{chosen} without {excluded}"
        );
        let verdict = overview(&mut session, &against_rest(lens))
            .verdict
            .unwrap()
            .to_string();
        assert!(
            verdict
                .replace(',', "")
                .starts_with(&format!("Totals: {} → {samples}.", 4321 - samples)),
            "{verdict}"
        );
    }
}

#[test]
fn redaction_leaves_no_name_of_a_thread_and_no_value_of_a_label() {
    let unpacked = |session: &mut Session, redact| {
        let report = session
            .export(
                &Lens::default(),
                &Export::Report {
                    with_source: false,
                    with_disassembly: false,
                },
                redact,
            )
            .unwrap()
            .bytes;
        let report = Session::from_report(&report).unwrap();
        String::from_utf8_lossy(&report.as_baseline()).into_owned()
    };
    let mut labels = open(labelled(&[(1, "tenant=acme")]));
    for (session, secret) in [(&mut open(stalling()), "keeper"), (&mut labels, "acme")] {
        assert!(unpacked(session, None).contains(secret));
        assert!(!unpacked(session, Some(Redact::Paths)).contains(secret));
    }
    assert!(!unpacked(&mut labels, Some(Redact::Names)).contains("tenant"));
}

#[test]
fn no_sum_is_suggested_of_profiles_that_count_from_the_start_of_their_process() {
    let mut profile = read(labelled(&[(1, "")]));
    assert!(Session::new(profile.clone()).info().family.is_some());
    profile.events[0].counts_since_start = true;
    assert_eq!(Session::new(profile).info().family, None);
}
