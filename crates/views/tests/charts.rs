//! The flame graph, the sandwich and the time order, as the page gets them.

mod support;

use profscope_protocol::*;
use support::*;

/// Each row as its boxes' names with their starts and ends, in hundredths of the width.
fn drawn(chart: &Chart) -> Vec<String> {
    let text = |each: &ChartBox| {
        let name = each.function.map_or("?", |function| {
            &chart.functions[function as usize].label.name
        });
        format!(
            "{name} {:.0}-{:.0}",
            each.stretch.start * 100.0,
            each.stretch.end * 100.0
        )
    };
    chart
        .rows
        .iter()
        .map(|row| row.iter().map(text).collect::<Vec<_>>().join(", "))
        .collect()
}

const RECURSIVE: &str =
    "main;join;work 50\nmain;join;split;join;work 30\nmain;join;split;join;split;join;work 20\n";

#[test]
fn collapsing_puts_the_work_of_every_level_in_one_box() {
    let mut session = open(RECURSIVE);
    let kept = chart(&mut session, &Lens::default(), flame_view(false));
    assert_eq!((kept.rows.len(), kept.has_recursion), (7, true));
    let collapsed = chart(
        &mut session,
        &Lens::default(),
        ChartView {
            collapses_recursion: true,
            ..flame_view(false)
        },
    );
    assert_eq!(
        drawn(&collapsed),
        ["main 0-100", "join 0-100", "work 0-100"]
    );
    assert!(collapsed.caption.contains("recursion collapsed"));
    assert!(!chart(&mut open("a;b 1\n"), &Lens::default(), flame_view(false)).has_recursion);
}

#[test]
fn a_sandwich_has_the_callers_above_and_the_callees_below_and_counts_recursion_once() {
    let mut session = open("main;a;f;x 60\nmain;b;f;f;y 30\nmain;b;f 10\nmain;other 900\n");
    let sandwich = view(ChartKind::Sandwich(Some(id(&session, "f"))));
    let found = chart(&mut session, &Lens::default(), sandwich);
    assert_eq!(
        drawn(&found),
        [
            "main 0-60, main 60-100",
            "a 0-60, b 60-100",
            "f 0-100",
            "x 0-60, f 60-90",
            "y 60-90"
        ]
    );
    assert_eq!(found.first_row, 2);

    let mut session = open(SMALL);
    let sandwich = view(ChartKind::Sandwich(Some(id(&session, "malloc"))));
    let found = chart(&mut session, &Lens::default(), sandwich);
    assert_eq!(
        drawn(&found)[1..],
        ["parse 0-75, draw 75-100", "malloc 0-100"]
    );
    assert!(found.is_estimate);
}

#[test]
fn collapsing_takes_nothing_from_the_function_in_the_middle_of_a_sandwich() {
    let mut session = open(RECURSIVE);
    let sandwich = view(ChartKind::Sandwich(Some(id(&session, "split"))));
    let found = chart(
        &mut session,
        &Lens::default(),
        ChartView {
            collapses_recursion: true,
            ..sandwich
        },
    );
    assert_eq!(
        drawn(&found),
        [
            "main 0-100",
            "join 0-100",
            "split 0-100",
            "join 0-100",
            "work 0-100"
        ]
    );
}

/// `main` calls 20,000 functions that cost 1 each.
fn wide() -> String {
    (0..20_000)
        .map(|number| format!("main;f{number} 1\n"))
        .collect()
}

#[test]
fn zooming_in_lays_out_boxes_that_were_too_narrow() {
    let mut session = open(wide());
    assert_eq!(
        drawn(&chart(&mut session, &Lens::default(), flame_view(false)))[1],
        "? 0-100"
    );
    // A fortieth of the width and its two neighbours hold 1,500 functions, with one box for all the rest on each side.
    let detail = Stretch {
        start: 0.500_01,
        end: 0.525_01,
    };
    let zoomed = chart(
        &mut session,
        &Lens::default(),
        ChartView {
            detail,
            ..flame_view(false)
        },
    );
    assert_eq!(zoomed.rows[1].len(), 1501 + 2);
}

#[test]
fn the_selection_and_the_matches_are_found_however_narrow_they_are() {
    let mut session = open(wide());
    let query = ChartQuery {
        selected: Some(id(&session, "f15000")),
        ..chart_query(flame_view(false))
    };
    let found = asked_chart(&mut session, &filtered("f1999"), query);
    let Spot { row, stretch } = found.selection.unwrap();
    assert_eq!((row, (stretch.start * 20_000.0).round()), (1, 15_000.0));
    // These are f1999, and f19990 to f19999.
    let matches = found.matches.unwrap();
    assert_eq!(
        (matches.spots.len(), &*matches.share),
        (11, "0.1% of the total")
    );
}

#[test]
fn the_matched_share_counts_each_sample_once() {
    let found = chart(
        &mut open(format!("{RECURSIVE}main;idle 100\n")),
        &filtered("split"),
        flame_view(false),
    );
    let matches = found.matches.unwrap();
    assert_eq!(
        (matches.spots.len(), &*matches.share),
        (1, "25.0% of the total")
    );
}

#[test]
fn a_tooltip_gives_the_place_the_cost_of_the_box_and_the_self_cost() {
    let query = BoxQuery {
        chart: chart_query(flame_view(false)),
        row: 2,
        index: 0,
    };
    let Answer::Tooltip(text) = open(SMALL).answer(&Lens::default(), &Question::Tooltip(query))
    else {
        panic!("not a tooltip")
    };
    assert_eq!(
        text.lines().collect::<Vec<_>>(),
        [
            "malloc",
            "malloc.c · libc",
            "Here: 150 (42.86%)",
            "Self, in all: 200 (57.14%)",
            "Inclusive, in all: 200 (57.14%)"
        ]
    );
}

#[test]
fn where_shares_are_compared_a_short_range_is_as_wide_as_the_rest() {
    let mut session =
        open(perf_run("app 1", 0..10, "rare") + &perf_run("app 1", 10..1000, "usual"));
    let lens = Lens {
        against: Some(Against::Rest),
        shares: true,
        ..during(",0.01")
    };
    let found = chart(&mut session, &lens, flame_view(false));
    assert!(
        found.rows[0]
            .iter()
            .all(|each| (each.stretch.length() - 0.5).abs() < 1e-9)
    );
}

fn phases() -> String {
    [
        perf_run("app 1", 0..20, "main;parse"),
        perf_run("app 1", 20..50, "main;wrap;draw"),
        perf_run("helper 2", 50..60, "start;load"),
        perf_run("app 1", 80..101, "main;parse"),
    ]
    .concat()
}

#[test]
fn the_time_order_shows_one_thread_with_its_gaps() {
    let (mut session, order) = (open(phases()), view(ChartKind::TimeOrder { part: None }));
    let found = chart(&mut session, &Lens::default(), order.clone());
    assert_eq!(
        drawn(&found),
        [
            "main 0-50, main 80-100",
            "parse 0-20, wrap 20-50, parse 80-100",
            "draw 20-50"
        ]
    );
    let names: Vec<_> = found.threads.iter().map(|thread| &*thread.name).collect();
    assert_eq!(names, ["app 1 · 71 ms", "helper 2 · 10 ms"]);
    let helper = view(ChartKind::TimeOrder {
        part: Some(found.threads[1].part),
    });
    assert_eq!(
        drawn(&chart(&mut session, &Lens::default(), helper)),
        ["start 50-60", "load 50-60"]
    );

    let lens = Lens {
        hidden: vec![Hidden::Function(id(&session, "wrap"))],
        ..during("0.01,0.03")
    };
    assert_eq!(
        drawn(&chart(&mut session, &lens, order.clone())),
        ["main 0-100", "parse 0-50, draw 50-100"]
    );
    let lens = Lens {
        focus: Some(Focus::Function(id(&session, "wrap"))),
        ..Lens::default()
    };
    assert_eq!(
        drawn(&chart(&mut session, &lens, order.clone())),
        ["wrap 20-50", "draw 20-50"]
    );
    // That is 41 of the thread's 71 samples.
    let matches = chart(&mut session, &filtered("parse"), order)
        .matches
        .unwrap();
    assert_eq!(
        (matches.spots.len(), &*matches.share),
        (2, "57.7% of this thread")
    );
}

#[test]
fn calls_that_alternate_within_a_pixel_are_not_drawn_as_one() {
    let text: String = (0..10_000)
        .map(|time| perf_sample("app 1", time, ["main;a", "main;b"][time as usize % 2]))
        .collect();
    let (mut session, order) = (open(text), view(ChartKind::TimeOrder { part: None }));
    assert_eq!(
        drawn(&chart(&mut session, &Lens::default(), order.clone())),
        ["main 0-100", "? 0-100"]
    );
    let detail = Stretch {
        start: 0.5,
        end: 0.501,
    };
    let zoomed = chart(
        &mut session,
        &Lens::default(),
        ChartView { detail, ..order },
    );
    let in_view = zoomed.rows[1]
        .iter()
        .filter(|each| each.stretch.overlaps(detail));
    assert!(in_view.clone().count() >= 10 && in_view.clone().all(|each| each.function.is_some()));
}

#[test]
fn the_time_order_is_of_the_run_that_is_named_after() {
    let time_order = || view(ChartKind::TimeOrder { part: None });
    let swapped = |lens| Lens {
        swapped: true,
        ..lens
    };
    let before = perf_run("app 1", 0..250, "main;load") + &perf_run("app 1", 250..1000, "main;old");
    let mut session = compare(&before, perf_run("app 2", 0..500, "main;new"));
    let shown = chart(&mut session, &Lens::default(), time_order());
    assert_eq!(drawn(&shown), ["main 0-100", "new 0-100"]);
    let shown = chart(&mut session, &swapped(Lens::default()), time_order());
    assert_eq!(drawn(&shown), ["main 0-100", "load 0-25, old 25-100"]);
    assert!(shown.caption.starts_with("Of the later run"));

    let rest = swapped(Lens {
        against: Some(Against::Rest),
        ..during("0.5,0.75")
    });
    let shown = chart(&mut open(before), &rest, time_order());
    assert_eq!(drawn(&shown)[1], "load 0-25, old 25-50, old 75-100");
}
