mod support;

use profscope_protocol::*;
use support::*;

#[test]
fn functions_open_by_self_cost() {
    let shown = rows(
        SMALL,
        &Lens::default(),
        functions(),
        &["name", "self", "inclusive", "calls", "per-call"],
    );
    assert_eq!(
        shown,
        [
            "malloc 200 200 40 5",
            "parse 100 250 1 250",
            "draw 40 90 2 45",
            "main 10 350 0 –"
        ]
    );
}

#[test]
fn a_column_sorts_both_ways_with_unknown_values_last() {
    let sorted = |column: &str, descending| {
        let query = TableQuery {
            sort: Some(Sort {
                column: column.into(),
                descending,
            }),
            ..all_rows(functions())
        };
        cells(&table(&mut open(SMALL), &Lens::default(), query), &["name"]).join(" ")
    };
    assert_eq!(sorted("name", false), "draw main malloc parse");
    assert_eq!(sorted("name", true), "parse malloc main draw");
    assert_eq!(sorted("per-call", false), "malloc draw parse main");
    assert_eq!(sorted("per-call", true), "parse draw malloc main");
}

#[test]
fn a_flat_profile_has_no_columns_for_calls() {
    let table = table(
        &mut open("events: Ir\nfn=a\n1 5\n"),
        &Lens::default(),
        all_rows(functions()),
    );
    assert_eq!(
        table
            .columns
            .iter()
            .map(|column| &*column.key)
            .collect::<Vec<_>>(),
        ["name", "self"]
    );
}

#[test]
fn a_bad_expression_is_a_message_and_not_an_empty_table() {
    let lens = |filter: &str| Lens {
        filter: Pattern {
            text: filter.into(),
            is_regex: true,
            names_only: false,
        },
        ..Lens::default()
    };
    assert_eq!(
        rows(SMALL, &lens("^MA.*n$"), functions(), &["name"]),
        ["main"]
    );
    assert_eq!(
        rows(SMALL, &lens("draw|libc"), functions(), &["name"]),
        ["malloc", "draw"]
    );
    assert_eq!(
        rows(SMALL, &lens(r"^d\w{1,40}"), functions(), &["name"]),
        ["draw"]
    );
    assert_eq!(rows(SMALL, &lens("(ma"), functions(), &["name"]).len(), 4);
    assert!(matches!(
        open(SMALL).answer(&lens("(ma"), &Question::FilterError),
        Answer::FilterError(Some(_))
    ));
}

#[test]
fn hiding_a_library_gives_its_cost_to_its_callers() {
    let lens = Lens {
        hidden: open(SMALL).named("libc"),
        ..Lens::default()
    };
    assert_eq!(
        rows(SMALL, &lens, functions(), &["name", "self", "inclusive"]),
        ["parse 250 250", "draw 90 90", "main 10 350"]
    );
}

#[test]
fn a_focus_keeps_the_total_and_says_what_lies_outside() {
    let lens = Lens {
        focus: Some(Focus::Function(id(&open(SMALL), "draw"))),
        ..Lens::default()
    };
    assert_eq!(
        rows(SMALL, &lens, functions(), &["name", "self", "calls"]),
        ["malloc 50 10", "draw 40 2"]
    );
    assert_eq!(
        overview(&mut open(SMALL), &lens).notices,
        ["260 (74.3%) is outside the focus."]
    );
}

#[test]
fn groups_add_up_and_open() {
    let kind = |within| TableKind::Functions {
        grouping: Some(Grouping::Object),
        within,
        extras: Vec::new(),
    };
    let groups = table(&mut open(SMALL), &Lens::default(), all_rows(kind(None)));
    assert_eq!(
        cells(&groups, &["name", "functions", "self", "inclusive"]),
        ["libc.so.6 1 200 200", "app 3 150 350"]
    );
    assert_eq!(
        rows(
            SMALL,
            &Lens::default(),
            kind(groups.rows[1].group.as_ref().map(|group| group.key)),
            &["name"]
        ),
        ["parse", "draw", "main"]
    );
}

#[test]
fn callers_have_their_own_costs_and_counts() {
    let kind = TableKind::Callers(id(&open(SMALL), "malloc"));
    assert_eq!(
        rows(SMALL, &Lens::default(), kind, &["name", "cost", "calls"]),
        ["parse 150 30", "draw 50 10"]
    );
}

#[test]
fn the_hottest_path_opens_in_the_tree() {
    let mut session = open(SMALL);
    let Answer::Path(path) = session.answer(
        &Lens::default(),
        &Question::HottestPath {
            bottom_up: false,
            from: vec![],
        },
    ) else {
        panic!()
    };
    let kind = TableKind::Tree {
        bottom_up: false,
        open: Some(
            (1..=path.len())
                .map(|depth| path[..depth].to_vec())
                .collect(),
        ),
        with_start_up: true,
    };
    let shown = rows(
        SMALL,
        &Lens::default(),
        kind,
        &["name", "cost", "of-parent", "self"],
    );
    assert_eq!(
        shown,
        [
            "main 350 100% 10",
            "parse 250 71.4% 100",
            "malloc 150 60.0% 150",
            "draw 90 25.7% 40"
        ]
    );
}

#[test]
fn under_a_filter_the_hottest_path_leads_through_a_match() {
    let mut session = open(SMALL);
    let path_of =
        |names: &[&str]| Answer::Path(names.iter().map(|name| id(&session, name)).collect());
    for (filter, bottom_up, expected) in [
        ("draw", false, path_of(&["main", "draw", "malloc"])),
        ("draw", true, path_of(&["draw", "main"])),
        ("nothing", false, path_of(&[])),
    ] {
        let question = Question::HottestPath {
            bottom_up,
            from: Vec::new(),
        };
        assert!(question.heeds_filter());
        assert_eq!(session.answer(&filtered(filter), &question), expected);
    }
}

#[test]
fn lines_show_without_source_and_with_it() {
    let (mut session, lens) = (open(SMALL), Lens::default());
    let kind = lines(id(&session, "parse"));
    let bare = table(&mut session, &lens, all_rows(kind.clone()));
    assert_eq!(
        cells(&bare, &["position", "self", "source", "in-calls"]),
        ["app.c", "10 30", "11", "→ malloc 150", "12 70"]
    );
    assert_eq!(bare.found, Some(4));
    let Answer::Details(details) = session.answer(&lens, &Question::Details(id(&session, "parse")))
    else {
        panic!()
    };
    session.set_source(
        details.source_files[0].id,
        Some((1..=13).map(|line| format!("text{line}\n")).collect()),
    );
    let shown = cells(
        &table(&mut session, &lens, all_rows(kind)),
        &["position", "source"],
    );
    assert_eq!(
        shown[4..],
        [
            "9 text9",
            "10 text10",
            "11 text11",
            "→ malloc",
            "12 text12",
            "13 text13"
        ]
    );
}

#[test]
fn other_events_and_miss_rates_stand_side_by_side() {
    let text = "events: Ir Dr Dw I1mr D1mr D1mw\nfn=a\n1 900 30 20 1 4 1\n";
    let kind = TableKind::Functions {
        grouping: None,
        within: None,
        extras: vec!["L1m".into(), "CEst".into(), "D1 miss rate".into()],
    };
    assert_eq!(
        rows(
            text,
            &Lens::default(),
            kind,
            &["extra-L1m", "extra-CEst", "extra-D1 miss rate"]
        ),
        ["6 960 10.0%"]
    );
}

#[test]
fn mangled_names_are_readable_but_exported_as_written() {
    let mut session = open("events: Ir\nfn=_ZN3geo3VecIiE4sizeEv\n1 5\n");
    assert_eq!(
        cells(
            &table(&mut session, &Lens::default(), all_rows(functions())),
            &["name"]
        ),
        ["Vec::size"]
    );
    assert!(
        exported(&mut session, Export::Csv(all_rows(functions())), None)
            .contains("_ZN3geo3VecIiE4sizeEv,5")
    );
}

#[test]
fn few_samples_are_called_out() {
    assert!(
        overview(&mut open("a;b 4\na;c 3\n"), &Lens::default()).notices[0]
            .starts_with("Only 7 samples")
    );
    assert!(
        overview(&mut open("a;b 400\na;c 300\n"), &Lens::default())
            .notices
            .is_empty()
    );
}

#[test]
fn a_group_that_the_profile_lacks_has_no_functions() {
    for grouping in [
        Grouping::Package,
        Grouping::Object,
        Grouping::File,
        Grouping::Scope,
    ] {
        let kind = TableKind::Functions {
            grouping: Some(grouping),
            within: Some(Within::Group(Key::of_number(99))),
            extras: Vec::new(),
        };
        assert_eq!(rows(SMALL, &Lens::default(), kind, &["name"]), [""; 0]);
    }
}
