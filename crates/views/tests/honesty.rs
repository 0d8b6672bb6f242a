//! Small cases, done by arithmetic, in which a figure could pass for that of something else.

mod support;

use profscope_model::profile::merge;
use profscope_protocol::*;
use profscope_views::Session;
use profscope_views::compare::Limits;
use profscope_views::export::diff::{Request, Style};
use serde_json::{Value, json};
use support::*;

fn merged(files: &[(&str, &str)]) -> Session {
    Session::new(
        merge(
            files
                .iter()
                .map(|(name, text)| (name.to_string(), read(text)))
                .collect(),
        )
        .unwrap(),
    )
}

fn grouped(grouping: Grouping, within: Option<Within>) -> TableKind {
    TableKind::Functions {
        grouping: Some(grouping),
        within,
        extras: Vec::new(),
    }
}

fn with_parts(parts: &[u32]) -> Lens {
    sliced(Slice {
        parts: Some(parts.into()),
        ..Slice::default()
    })
}

fn details(session: &mut Session, lens: &Lens, name: &str) -> Details {
    let question = Question::Details(id(session, name));
    let Answer::Details(details) = session.answer(lens, &question) else {
        panic!("not details")
    };
    details
}

/// Threads with their ids and costs, as perf writes them.
fn threads(threads: &[(&str, u32, u32)]) -> String {
    let sample = |(name, id, cost): &(&str, u32, u32)| {
        format!("{name} {id} 1.000000: {cost} cycles:\n\t10 work+0x1 (/bin/app)\n\n")
    };
    threads.iter().map(sample).collect()
}

#[test]
fn threads_are_found_in_the_baseline_though_their_ids_differ() {
    let before = threads(&[("render", 7002, 500), ("audio", 7001, 30)]);
    let mut session = compare(
        before,
        threads(&[
            ("audio", 9101, 33),
            ("render", 9102, 400),
            ("fetch", 9103, 7),
        ]),
    );
    let mut seen = |parts: &[u32]| {
        let overview = overview(&mut session, &with_parts(parts));
        (
            overview.verdict.unwrap().to_string(),
            overview.parts.unwrap(),
            overview.notices.join(" "),
        )
    };
    let (verdict, chip, _) = seen(&[0]);
    assert!(
        verdict.contains("30 → 33") && chip == "audio 9101",
        "{verdict} {chip}"
    );
    let (verdict, _, notices) = seen(&[0, 2]);
    assert!(
        verdict.contains("30 → 40") && notices.contains("the earlier run lacks 1"),
        "{verdict} {notices}"
    );
    let (verdict, chip, notices) = seen(&[2]);
    assert!(
        verdict.contains("530 → 440") && chip == "Not applied: fetch 9103",
        "{verdict} {chip}"
    );
    assert!(
        notices.contains("Nothing in the earlier run corresponds to fetch 9103"),
        "{notices}"
    );
}

#[test]
fn a_heap_compared_with_itself_is_unchanged_at_every_snapshot() {
    let heap = include_str!("../../../tests/fixtures/massif/thumbs.out");
    let mut session = compare(heap, heap);
    let parts = session.info().parts;
    for part in 0..parts.len() as u32 {
        let overview = overview(&mut session, &with_parts(&[part]));
        assert!(
            overview.verdict.unwrap().to_string().contains("unchanged"),
            "snapshot {part}"
        );
        assert_eq!(overview.parts.as_ref(), Some(&parts[part as usize].label));
    }
    assert!(
        parts.iter().filter(|part| part.lacks_stacks).count()
            >= heap.matches("heap_tree=empty").count()
    );
    assert!(parts.iter().any(|part| !part.lacks_stacks));
}

#[test]
fn an_event_that_a_file_lacks_is_unknown_for_it() {
    let files = [
        ("with", "events: Ir Dr\nfn=both\n1 10 4\nfn=first\n1 10 3\n"),
        ("without", "events: Ir\nfn=both\n1 10\nfn=second\n1 10\n"),
    ];
    let mut session = merged(&files);
    let mut self_cost = |lens: Lens| {
        cells(
            &table(&mut session, &lens, all_rows(functions())),
            &["name", "self"],
        )
    };
    assert_eq!(
        self_cost(Lens {
            event: Some("Dr".into()),
            ..Lens::default()
        }),
        ["both ≥4", "first 3", "second –"]
    );
    assert_eq!(
        self_cost(Lens {
            event: Some("Dr".into()),
            ..with_parts(&[0])
        }),
        ["both 4", "first 3"]
    );
    assert_eq!(
        self_cost(Lens::default()),
        ["both 20", "first 10", "second 10"]
    );
    assert!(
        session.info().warnings[0]
            .text
            .contains("Not every file records Dr")
    );
    let exported: Value =
        serde_json::from_str(&exported(&mut session, Export::Json, None)).unwrap();
    assert_eq!(
        exported["functions"][2]["self"],
        json!({"Ir": 10, "Dr": null})
    );
}

/// Each of `callers` functions of `app` calls `hub`, which calls `leaves` functions of `lib` once for it, at 10 each.
fn hub(callers: usize, leaves: usize) -> String {
    let mut text = String::from("events: Ir\nob=app\n");
    text.extend((0..callers).map(|caller| {
        format!(
            "fn=caller{caller}\ncob=hub\ncfn=hub\ncalls=1 1\n1 {}\n",
            10 * leaves
        )
    }));
    text += "ob=hub\nfn=hub\n";
    text.extend((0..leaves).map(|leaf| {
        format!(
            "cob=lib\ncfn=leaf{leaf}\ncalls={callers} 1\n1 {}\n",
            10 * callers
        )
    }));
    text += "ob=lib\n";
    text.extend((0..leaves).map(|leaf| format!("fn=leaf{leaf}\n1 {}\n", 10 * callers)));
    text
}

fn objects_without_hub(text: &str) -> (Vec<String>, Vec<String>) {
    let mut session = open(text);
    let lens = Lens {
        hidden: vec![Hidden::Function(id(&session, "hub"))],
        ..Lens::default()
    };
    let objects = table(
        &mut session,
        &lens,
        all_rows(grouped(Grouping::Object, None)),
    );
    (
        cells(&objects, &["name", "inclusive", "calls"]),
        session.notices(&lens, None),
    )
}

#[test]
fn hiding_keeps_all_calls_of_a_function_with_many_callees() {
    assert_eq!(
        objects_without_hub(&hub(1, 300)),
        (
            vec!["lib 3,000 300".into(), "app 3,000 –".into()],
            Vec::new()
        )
    );
    assert_eq!(
        objects_without_hub(&hub(2, 300)).0,
        ["lib 6,000 ≈600", "app ≈6,000 –"]
    );
}

#[test]
fn hiding_keeps_the_sums_and_says_so_where_calls_are_too_many_to_join() {
    let (objects, notices) = objects_without_hub(&hub(1000, 1200));
    assert_eq!(objects, ["lib 12 M ≈1,200,000", "app ≈12 M –"]);
    assert!(notices[0].contains("which is a guess"), "{notices:?}");
}

#[test]
fn an_open_cycle_stays_open_when_another_becomes_the_costliest() {
    let cycle = |name: &str, costs: &str| {
        format!(
            "fn={name}1\n1 {costs}\ncfn={name}2\ncalls=1 1\n1 {costs}\nfn={name}2\n1 {costs}\ncfn={name}1\ncalls=1 1\n1 0 0\n"
        )
    };
    let mut session = open(format!(
        "events: Ir Dr\n{}{}",
        cycle("cpu", "90 1"),
        cycle("memory", "1 90")
    ));
    let from_row = table(
        &mut session,
        &Lens::default(),
        all_rows(grouped(Grouping::Cycle, None)),
    )
    .rows[0]
        .group
        .clone();
    for within in [
        details(&mut session, &Lens::default(), "cpu2").cycle,
        from_row.map(|group| group.key),
    ] {
        let lens = Lens {
            event: Some("Dr".into()),
            ..Lens::default()
        };
        let mut members = cells(
            &table(
                &mut session,
                &lens,
                all_rows(grouped(Grouping::Cycle, within)),
            ),
            &["name"],
        );
        members.sort();
        assert_eq!(members, ["cpu1", "cpu2"]);
    }
}

#[test]
fn a_source_file_knows_its_namesakes_and_whether_its_text_is_too_short() {
    let mut session = open(
        "events: Ir\nfl=/p/a/util.c\nfn=f\n2 5\nfl=/p/b/util.c\nfn=g\n9 5\nfl=/p/main.c\nfn=h\n1 5\n",
    );
    let mut file_of_g = |lines: Option<usize>| {
        let file = details(&mut session, &Lens::default(), "g").source_files[0].id;
        session.set_source(file, lines.map(|count| "line\n".repeat(count)));
        details(&mut session, &Lens::default(), "g")
            .source_files
            .remove(0)
    };
    assert_eq!(file_of_g(None).namesakes, ["/p/a/util.c"]);
    assert_eq!(
        [Some(3), Some(9), None].map(|lines| file_of_g(lines).is_too_short),
        [true, false, false]
    );
    let Answer::Files(all) = session.answer(&Lens::default(), &Question::SourceFiles) else {
        panic!("not files")
    };
    assert_eq!(
        all.iter().map(|file| &*file.path).collect::<Vec<_>>(),
        ["/p/a/util.c", "/p/b/util.c", "/p/main.c"]
    );
}

#[test]
fn a_cut_run_is_named_in_every_output_of_a_comparison() {
    let (whole, cut) = (
        format!("{SMALL}totals: 350\n"),
        &SMALL[..SMALL.find("cfn=draw").unwrap() + 3],
    );
    for (session, run, label) in [
        (compare(&whole, cut), "after", "After: "),
        (compare(cut, &whole), "before", "Before: "),
    ] {
        let differences = |style| {
            session.differences(
                &Lens::default(),
                &Request::new(style, 20),
                Some(Redact::Names),
            )
        };
        for style in [Style::Text, Style::Markdown] {
            let text = differences(style).printout.to_string();
            assert!(
                text.contains("run is incomplete")
                    && text.contains(label)
                    && text.contains("cut off"),
                "{text}"
            );
        }
        let warning =
            &serde_json::from_str::<Value>(&differences(Style::Json).printout.to_string()).unwrap()
                ["warnings"][0];
        assert_eq!(
            (&warning["run"], &warning["incomplete"]),
            (&run.into(), &true.into())
        );
        assert!(session.info().warnings[0].text.starts_with(label));
    }
    let text = compare(&whole, &whole)
        .differences(&Lens::default(), &Request::new(Style::Text, 20), None)
        .printout;
    assert!(!text.to_string().contains("incomplete"));
}

#[test]
fn estimates_are_marked_in_every_output_of_a_comparison() {
    // `shared` has two callers and a callee, so what each caller gets of its self cost is apportioned.
    let run = |second: u32| {
        format!(
            "events: Ir\nfn=first\ncfn=shared\ncalls=1 1\n1 40\nfn=second\ncfn=shared\ncalls=1 1\n1 {second}\n\
             fn=shared\n1 20\ncfn=leaf\ncalls=2 1\n1 {0}\nfn=leaf\n1 {0}\n",
            20 + second
        )
    };
    let session = compare(run(40), run(160));
    let lens = Lens {
        hidden: vec![Hidden::Function(id(&session, "shared"))],
        ..Lens::default()
    };
    let found: Value = serde_json::from_str(
        &session
            .differences(&lens, &Request::new(Style::Json, 20), None)
            .printout
            .to_string(),
    )
    .unwrap();
    let mark = |name: &str| {
        found["functions"]
            .as_array()
            .unwrap()
            .iter()
            .find(|row| row["name"] == name)
            .unwrap()["self_is"]
            .clone()
    };
    assert_eq!(
        [mark("second"), mark("leaf")],
        [json!("estimate"), Value::Null]
    );
    assert!(
        session
            .differences(&lens, &Request::new(Style::Markdown, 20), None)
            .printout
            .to_string()
            .contains("| ≈10 | ≈16 | ≈+6 |")
    );
}

#[test]
fn a_heap_is_judged_by_its_largest_snapshot_even_if_that_has_no_stacks() {
    let heap = |last: u32| {
        let sizes = |bytes| format!("mem_heap_B={bytes}\nmem_heap_extra_B=0\nmem_stacks_B=0");
        format!(
            "desc: (none)\ncmd: ./a\ntime_unit: i\nsnapshot=0\ntime=0\n{}\nheap_tree=peak\n\
             n1: 100 (heap allocation functions)\n n0: 100 0x1: grow (a.c:1)\nsnapshot=1\ntime=9\n{}\nheap_tree=empty\n",
            sizes(100),
            sizes(last)
        )
    };
    let with_limit = |percent| {
        let request = Request {
            limits: Limits {
                total: Some(percent),
                ..Limits::default()
            },
            ..Request::new(Style::Text, 20)
        };
        compare(heap(0), heap(900)).differences(&Lens::default(), &request, None)
    };
    assert_eq!(
        [799.9, 800.0].map(|percent| with_limit(percent).judgement.breaches.len()),
        [1, 0]
    );
    let text = with_limit(0.0).printout.to_string();
    assert!(
        text.contains("with or without stacks: 100 B → 900 B"),
        "{text}"
    );
}

#[test]
fn runs_whose_costs_do_not_fit_one_unit_are_not_compared() {
    let error = open("a;b 90000000000\na;c 1\n")
        .set_baseline(Some(read("a;b 0.000000001\na;c 1\n")))
        .unwrap_err();
    assert!(error.message.contains("overflow"));
}
