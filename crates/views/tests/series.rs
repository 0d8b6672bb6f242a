//! Many runs of one program: what is found in them, and how chosen runs are shown.

mod support;

use profscope_model::profile::{Gathering, Merger, Profile, RunOrder as Order, merge_as_series};
use profscope_protocol::*;
use profscope_views::Session;
use profscope_views::export::diff::{Request, Style};
use serde_json::Value;
use support::*;

/// A Callgrind file in which `main` calls each function once. The build lies in the folder `build`.
fn run_in(build: &str, functions: &[(&str, i64)]) -> String {
    let calls = functions
        .iter()
        .map(|(name, cost)| format!("cfn={name}\ncalls=1 1\n2 {cost}\n"));
    let bodies = functions
        .iter()
        .map(|(name, cost)| format!("fn={name}\n7 {cost}\n"));
    format!(
        "events: Ir\nob=/{build}/app\nfl=/{build}/app.c\nfn=main\n1 10\n{}",
        calls.chain(bodies).collect::<String>()
    )
}

fn run(functions: &[(&str, i64)]) -> String {
    run_in("work", functions)
}

fn gathered(gathering: Gathering, files: impl IntoIterator<Item = (String, Profile)>) -> Profile {
    let mut merger = Merger::new(gathering);
    for (name, profile) in files {
        merger.add(name, Ok(profile));
    }
    merger.finish().unwrap().profile
}

fn series_of(profiles: impl IntoIterator<Item = Profile>) -> Profile {
    gathered(
        Gathering::Series(Some(Order::Given)),
        (1..).map(|number| format!("{number}.out")).zip(profiles),
    )
}

fn series(texts: impl IntoIterator<Item = String>) -> Session {
    Session::new(series_of(texts.into_iter().map(read)))
}

fn showing(shown: &str, baseline: &str) -> Lens {
    let runs = RunSpan::parse(shown).map(|shown| RunChoice {
        shown,
        baseline: RunSpan::parse(baseline),
    });
    Lens {
        series: SeriesView {
            runs,
            ..SeriesView::default()
        },
        ..Lens::default()
    }
}

fn trend(session: &Session, lens: &Lens, redact: Option<Redact>) -> Value {
    serde_json::from_str(
        &session
            .trend(lens, Style::Json, usize::MAX, redact)
            .unwrap()
            .to_string(),
    )
    .unwrap()
}

/// Each finding as its kind, its function, its cost, and the first run that it is about.
fn found(session: &Session, lens: &Lens) -> Vec<String> {
    let text = |finding: &Value| {
        format!(
            "{} {} {} at {}",
            finding["kind"],
            finding["function"]["name"],
            finding["cost"],
            finding["after"]["first"]
        )
        .replace('"', "")
    };
    trend(session, lens, None)["findings"]
        .as_array()
        .unwrap()
        .iter()
        .map(text)
        .collect()
}

fn bars(session: &mut Session, lens: &Lens, selected: Option<Key>) -> RunBars {
    match session.answer(lens, &Question::RunBars(BarsQuery { selected })) {
        Answer::RunBars(bars) => bars,
        other => panic!("{other:?}"),
    }
}

/// `check` is called `verify` from run 3 on, `total` costs 300 more from run 5 on, and each run has a folder of its own.
fn history() -> Session {
    series((1..=7).map(|number| {
        let (check, total) = (
            if number < 3 { "check" } else { "verify" },
            if number < 5 { 100 } else { 400 },
        );
        run_in(
            &format!("build-{number}"),
            &[(check, 500), ("total", total), ("draw", 390)],
        )
    }))
}

#[test]
fn the_step_is_named_past_a_rename_and_across_folders() {
    let mut session = history();
    assert_eq!(found(&session, &Lens::default()), ["step total 300 at 5"]);
    assert_eq!(
        session.suggested_runs(&Lens::default(), &drop),
        showing("5", "4").series.runs
    );
    let all = table(&mut session, &Lens::default(), all_rows(functions()));
    assert_eq!(
        cells(&all, &["name", "self"]),
        [
            "draw 2,730",
            "verify 2,500",
            "total 1,600",
            "check 1,000",
            "main 70"
        ]
    );
    let last = table(&mut session, &showing("7", ""), all_rows(functions()));
    let column = last
        .columns
        .iter()
        .position(|column| column.key == "trend")
        .unwrap();
    let lines: Vec<_> = last
        .rows
        .iter()
        .map(|row| &row.cells[column].markup)
        .collect();
    assert_eq!(
        lines[..2],
        [
            &Markup::Trend(vec![100; 7]),
            &Markup::Trend(vec![25, 25, 25, 25, 100, 100, 100])
        ]
    );
}

#[test]
fn a_bar_has_the_total_of_its_run_and_the_part_of_the_selected_function() {
    let mut session = history();
    let total = id(&session, "total");
    let bars = bars(&mut session, &showing("2", ""), Some(total)).bars;
    assert_eq!(
        (bars[0].height, bars[0].part),
        (1000.0 / 1300.0, 100.0 / 1300.0)
    );
    assert_eq!(
        (&*bars[6].label, &*bars[6].description),
        ("7", "7.out: 1,300, of which 400 in total")
    );
}

#[test]
fn hiding_and_focus_hold_for_every_run() {
    let session = history();
    let hidden = Lens {
        hidden: vec![Hidden::Function(id(&session, "total"))],
        ..Lens::default()
    };
    assert_eq!(found(&session, &hidden), ["step main 300 at 5"]);
    let focused = Lens {
        focus: Some(Focus::Function(id(&session, "draw"))),
        ..Lens::default()
    };
    assert_eq!(found(&session, &focused), [""; 0]);
}

#[test]
fn a_drift_is_named_beside_a_step() {
    let cost = |number: i64| {
        run(&[
            ("grow", 1000 + 8 * number),
            ("jump", if number < 10 { 1000 } else { 2000 }),
        ])
    };
    assert_eq!(
        found(&series((0..20).map(cost)), &Lens::default()),
        ["step jump 1000 at 11", "drift grow 144 at 20"]
    );
}

#[test]
fn a_slower_machine_is_no_finding_and_a_slower_function_is() {
    let stacks = |work: i64, other: i64, number: i64| {
        format!(
            "main;work {}\nmain;other {}\n",
            work + number % 3 * 7,
            other - number % 2 * 9
        )
    };
    let machine = series((0..12).map(|number| {
        if number < 6 {
            stacks(3000, 1000, number)
        } else {
            stacks(4500, 1500, number)
        }
    }));
    assert_eq!(found(&machine, &Lens::default()), [""; 0]);
    assert!(
        trend(&machine, &Lens::default(), None)["summary"]
            .as_str()
            .unwrap()
            .contains("machine's speed may have changed")
    );
    let program =
        series((0..12).map(|number| stacks(if number < 6 { 3000 } else { 4500 }, 1000, number)));
    assert!(
        matches!(&found(&program, &Lens::default())[..], [only] if only.starts_with("step work 1") && only.ends_with("at 7"))
    );
}

#[test]
fn the_slowest_request_is_set_against_a_usual_one() {
    let request = |number: i64| {
        run(&[
            ("render", 1000 + number % 4 * 50),
            ("query", if number == 6 { 3000 } else { 200 }),
        ])
    };
    assert_eq!(
        found(&series((0..12).map(request)), &Lens::default()),
        ["outlier query 2800 at 7"]
    );
}

#[test]
fn only_what_grows_faster_than_the_input_is_named() {
    let sizes = [4, 1, 2];
    let session =
        series(sizes.map(|size| run(&[("scan", 1000 * size), ("pairs", 100 * size * size)])));
    let mut lens = Lens::default();
    lens.series.sizes = sizes.map(|size| size as f64).into();
    assert_eq!(found(&session, &lens), ["superlinear pairs 1500 at 1"]);
    assert!(
        trend(&session, &lens, None)["findings"][0]["text"]
            .as_str()
            .unwrap()
            .contains("n^2.0: 100, 400, 1,600")
    );
}

#[test]
fn an_incomplete_run_is_no_step_and_spoils_no_other() {
    let whole = |cost| run(&[("work", cost)]) + &format!("totals: {}\n", cost + 10);
    let cut = "# callgrind format\ncreator: callgrind-3.19\nevents: Ir\nsummary: 1010\nob=/work/app\nfl=/work/app.c\nfn=main\n1 10\n".to_owned();
    assert!(read(&cut).notes.is_incomplete());
    let mut session = series([
        whole(1000),
        whole(1000),
        cut,
        whole(1000),
        whole(2000),
        whole(2000),
    ]);
    assert_eq!(found(&session, &Lens::default()), ["step work 1000 at 5"]);
    let warnings = |session: &mut Session, run| match session
        .answer(&showing(run, ""), &Question::ProfileInfo)
    {
        Answer::ProfileInfo(info) => info.warnings.len(),
        other => panic!("{other:?}"),
    };
    assert_eq!(
        (warnings(&mut session, "2"), warnings(&mut session, "3")),
        (0, 1)
    );
}

#[test]
fn a_chosen_run_has_the_figures_and_the_findings_of_its_file() {
    let mut count = 0;
    for (path, profile) in fixtures()
        .into_iter()
        .filter(|(_, profile)| !profile.capabilities.snapshots)
    {
        let mut merger = Merger::new(Gathering::Series(Some(Order::Given)));
        for name in ["a", "b", "c"] {
            merger.add(name.into(), Ok(profile.clone()));
        }
        let merged = merger.finish().unwrap().profile;
        // A table of shares cannot be added up, and loses them if it has amounts too.
        if merged.series.is_none() || merged.events.len() != profile.events.len() {
            continue;
        }
        let (mut series, mut alone) = (Session::new(merged), Session::new(profile));
        let figures = |session: &mut Session, lens: &Lens| {
            let csv = session
                .export(lens, &Export::Csv(all_rows(functions())), None)
                .unwrap()
                .bytes;
            let mut lines: Vec<_> = String::from_utf8(csv)
                .unwrap()
                .lines()
                .map(String::from)
                .collect();
            lines.sort();
            (
                lines,
                Vec::from_iter(
                    finding_list(session, lens)
                        .into_iter()
                        .map(|finding| finding.figure),
                ),
            )
        };
        assert_eq!(
            figures(&mut series, &showing("2", "")),
            figures(&mut alone, &Lens::default()),
            "{path:?}"
        );
        count += 1;
    }
    assert!(count > 30, "{count}");
}

#[test]
fn two_stretches_and_two_groups_have_the_figures_of_diff() {
    let costs = [100, 104, 90, 150, 160, 155, 151, 149];
    let files = |costs: &[i64]| {
        Vec::from_iter(
            costs
                .iter()
                .map(|&cost| (cost.to_string(), read(run(&[("work", cost), ("rest", 50)])))),
        )
    };
    let mut groups = Session::new(merge_as_series(files(&costs[3..])).unwrap());
    groups
        .set_baseline(Some(merge_as_series(files(&costs[..3])).unwrap()))
        .unwrap();
    let printed = groups
        .differences(&Lens::default(), &Request::new(Style::Text, 5), None)
        .printout
        .to_string();
    let stretches = Session::new(merge_as_series(files(&costs)).unwrap());
    for (mut session, lens) in [
        (groups, Lens::default()),
        (stretches, showing("4-8", "1-3")),
    ] {
        let verdict = overview(&mut session, &lens).verdict.unwrap().to_string();
        assert_eq!(
            verdict,
            "Slower. The median total grew by 31.9%, 160 → 211, beyond the spread of the runs."
        );
        assert!(printed.contains(&verdict), "{printed}");
        let rows = cells(
            &table(&mut session, &lens, all_rows(functions())),
            &["name", "self-both", "self"],
        );
        assert_eq!(rows[0], "work 100 → 151 +51");
        assert_eq!(finding_list(&mut session, &lens)[0].figure, "+51");
    }
}

#[test]
fn runs_stand_in_the_order_of_their_times_and_else_of_their_names() {
    let labels = |files: [(&str, i64); 3], view: SeriesView| {
        let file = |(name, time): (&str, i64)| {
            let mut profile = read(run(&[("work", 5)]));
            profile.runs[0].modified_at = Some(time);
            (format!("{name}.out"), profile)
        };
        let mut session = Session::new(gathered(Gathering::SeriesIfAlike, files.map(file)));
        let lens = Lens {
            series: view,
            ..Lens::default()
        };
        Vec::from_iter(
            bars(&mut session, &lens, None)
                .bars
                .into_iter()
                .map(|bar| bar.label),
        )
        .join(" ")
    };
    let (usual, nightly) = (
        SeriesView::default,
        [("run-10", 60_000), ("run-9", 120_000), ("run-2", 0)],
    );
    assert_eq!(
        labels([("run-10", 1), ("run-9", 2), ("run-2", 3)], usual()),
        "2 9 10"
    );
    assert_eq!(
        labels(
            [("fdfb20a", 100), ("23baab7", 200), ("c63042e", 300)],
            usual()
        ),
        "fdfb20a 23baab7 c63042e"
    );
    assert_eq!(labels(nightly, usual()), "2 10 9");
    assert_eq!(
        labels(
            nightly,
            SeriesView {
                order: Some(RunOrder::Name),
                is_reversed: true,
                ..usual()
            }
        ),
        "10 9 2"
    );
}

#[test]
fn other_programs_and_the_threads_of_one_run_are_no_series() {
    let is_series = |texts: [String; 3]| {
        let files = ["a", "b", "c"]
            .map(String::from)
            .into_iter()
            .zip(texts.map(read));
        Session::new(gathered(Gathering::SeriesIfAlike, files))
            .info()
            .series
            .is_some()
    };
    assert!(is_series(
        [1, 2, 3].map(|cost| run(&[("work", 100 * cost)]))
    ));
    assert!(!is_series(
        ["grep", "sort", "tar"].map(|name| run(&[(name, 100)]))
    ));
    assert!(!is_series([1, 2, 3].map(|thread| format!(
        "thread: {thread}\n{}",
        run(&[("work", 100)])
    ))));
}

#[test]
fn a_report_holds_every_run_and_a_redacted_one_no_name() {
    let mut original = history();
    let report = Export::Report {
        with_source: false,
        with_disassembly: false,
    };
    let open = |redact| {
        Session::from_report(
            &original
                .export(&showing("5", "4"), &report, redact)
                .unwrap()
                .bytes,
        )
        .unwrap()
    };
    let (mut whole, redacted) = (open(None), open(Some(Redact::Names)));
    assert_eq!(
        trend(&whole, &Lens::default(), None),
        trend(&original, &Lens::default(), None)
    );
    let lines_of_total = all_rows(lines(id(&original, "total")));
    assert_eq!(
        table(&mut whole, &showing("2", ""), lines_of_total.clone()),
        table(&mut original, &showing("2", ""), lines_of_total)
    );
    for trend in [
        trend(&redacted, &Lens::default(), None),
        trend(&original, &Lens::default(), Some(Redact::Names)),
    ] {
        assert_eq!(
            (&trend["findings"][0]["cost"], &trend["runs"][4]["name"]),
            (&300.into(), &"Run 5".into())
        );
        assert!(
            ![".out", "build-", "app.c", "verify"]
                .iter()
                .any(|name| trend.to_string().contains(name)),
            "{trend}"
        );
    }
}

#[test]
fn a_report_gives_back_every_line_and_call_of_runs_that_are_not_alike() {
    let mut by_format = std::collections::BTreeMap::<_, Vec<_>>::new();
    for (_, profile) in fixtures() {
        by_format
            .entry(profile.format.name().to_owned())
            .or_default()
            .push(profile);
    }
    let mut count = 0;
    for (format, profiles) in by_format {
        let profile = series_of(profiles.iter().chain(&profiles).cloned());
        let (run_count, original) = (profile.runs.len(), Session::new(profile));
        let report = Export::Report {
            with_source: false,
            with_disassembly: false,
        };
        let saved = Session::from_report(
            &original
                .export(&Lens::default(), &report, None)
                .unwrap()
                .bytes,
        )
        .unwrap();
        for run in 1..=run_count {
            let lines = |session: &Session| {
                let bytes = session
                    .export(&showing(&run.to_string(), ""), &Export::Callgrind, None)
                    .unwrap()
                    .bytes;
                let mut lines =
                    Vec::from_iter(String::from_utf8(bytes).unwrap().lines().map(String::from));
                lines.sort();
                lines
            };
            assert!(lines(&saved) == lines(&original), "{format}, run {run}");
            count += 1;
        }
    }
    assert!(count > 60, "{count}");
}

fn summary(session: &Session, lens: &Lens, redact: Option<Redact>) -> String {
    trend(session, lens, redact)["summary"]
        .as_str()
        .unwrap()
        .into()
}

#[test]
fn hashes_in_alphabetical_order_show_no_trend_even_when_redacted() {
    let names = [
        "1a2b3c4", "2b3c4d5", "3c4d5e6", "a4d5e6f", "b5e6f70", "c6f7081",
    ];
    let file = |(place, name): (usize, &&str)| {
        (
            format!("{name}.out"),
            read(run(&[("work", if place < 3 { 100 } else { 200 })])),
        )
    };
    for order in [None, Some(Order::Given)] {
        let session = Session::new(gathered(
            Gathering::Series(order),
            names.iter().enumerate().map(file),
        ));
        for redact in [None, Some(Redact::Paths)] {
            assert!(summary(&session, &Lens::default(), redact).contains("shows no trend"));
            assert_eq!(
                trend(&session, &Lens::default(), redact)["findings"],
                Value::Array(Vec::new())
            );
        }
    }
}

#[test]
fn a_leak_is_found_in_any_event_and_before_a_restart() {
    let snapshot = |(start_up, requests): (i64, i64)| {
        let text = format!(
            "events: made live\nfn=load\n1 {start_up} 500\nfn=remember\n1 {} {requests}\n",
            2 * requests
        );
        let mut profile = read(
            open(text)
                .export(&Lens::default(), &Export::Pprof, None)
                .unwrap()
                .bytes,
        );
        profile.events[0].counts_since_start = true;
        profile.events[0].name = "made".into();
        profile
    };
    let session = Session::new(series_of(
        [
            (900, 100),
            (900, 200),
            (900, 300),
            (900, 400),
            (800, 50),
            (800, 60),
        ]
        .map(snapshot),
    ));
    let lens = Lens {
        event: Some("live".into()),
        ..Lens::default()
    };
    assert_eq!(found(&session, &lens), ["growth remember 300 at 4"]);
    assert!(
        summary(&session, &lens, None)
            .contains("several processes. The findings are of the one from 1.out to 4.out.")
    );
}

#[test]
fn a_step_within_the_focus_is_not_blamed_on_the_machine() {
    let stacks = |number: i64| {
        format!(
            "main;work {}\nmain;other 9000\n",
            if number < 6 { 3000 } else { 4500 } + number % 3 * 7
        )
    };
    let session = series((0..12).map(stacks));
    let lens = Lens {
        focus: Some(Focus::Function(id(&session, "work"))),
        ..Lens::default()
    };
    assert!(matches!(&found(&session, &lens)[..], [only] if only.starts_with("step work 1")));
    assert!(
        summary(&session, &lens, None).contains("3,007 → 4,507"),
        "{}",
        summary(&session, &lens, None)
    );
}

#[test]
fn sizes_in_the_wrong_order_get_no_all_clear() {
    let mut lens = Lens::default();
    lens.series.sizes = vec![1.0, 2.0, 4.0];
    let summary = summary(
        &series([1600, 400, 100].map(|cost| run(&[("pairs", cost)]))),
        &lens,
        None,
    );
    assert!(
        summary.contains("check that the sizes") && !summary.contains("nothing"),
        "{summary}"
    );
}

#[test]
fn programs_that_share_only_the_loader_are_no_series() {
    let file = |name: &str| {
        let text = format!(
            "creator: callgrind-3.19.0\ncmd: /bin/{name}\nevents: Ir\nob=/bin/{name}\nfn={name}\n1 100\nob=/lib/ld-linux.so.2\nfn=_dl_start\n1 900\n"
        );
        (name.to_owned(), read(text))
    };
    assert!(
        Session::new(gathered(
            Gathering::SeriesIfAlike,
            ["ls", "sort", "gzip"].map(file)
        ))
        .info()
        .series
        .is_none()
    );
}
