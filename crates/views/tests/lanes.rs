mod support;

use profscope_protocol::*;
use profscope_views::Session;
use support::*;

fn all_lanes() -> LanesQuery {
    LanesQuery {
        width: 400,
        zoom: None,
        first_row: 0,
        rows: 50,
        selected: None,
        toggled: Vec::new(),
    }
}

fn lanes(session: &mut Session, query: LanesQuery) -> Lanes {
    lanes_under(session, &Lens::default(), query)
}

fn swapped_lanes(session: &mut Session) -> Lanes {
    let lens = Lens {
        swapped: true,
        ..Lens::default()
    };
    lanes_under(session, &lens, all_lanes())
}

fn lanes_under(session: &mut Session, lens: &Lens, query: LanesQuery) -> Lanes {
    let Answer::Lanes(lanes) = session.answer(lens, &Question::Lanes(query)) else {
        panic!("not lanes")
    };
    lanes
}

fn listed(lanes: &Lanes) -> Vec<String> {
    let line = |lane: &Lane| {
        format!(
            "{}{}: {}",
            "  ".repeat(lane.depth.into()),
            lane.name,
            lane.cost
        )
    };
    lanes.rows.iter().map(line).collect()
}

/// The pixels from the left edge of the first bar of this class to the right edge of the last.
fn extent(lane: &Lane, class: &str) -> Option<(u32, u32)> {
    let Geometry::Path {
        outline,
        stroke_width,
    } = &lane
        .shapes
        .iter()
        .find(|shape| shape.class == class)?
        .geometry
    else {
        panic!("not a path")
    };
    let middles: Vec<u32> = outline
        .split('M')
        .skip(1)
        .map(|bar| bar.split(' ').next().unwrap().parse().unwrap())
        .collect();
    let half = *stroke_width as u32 / 2;
    Some((middles.first()? - half, middles.last()? + half))
}

#[test]
fn a_profile_without_times_parts_or_labels_has_no_lanes() {
    for text in [SMALL, "main;work 5\n"] {
        let info = open(text).info();
        assert_eq!((info.lane_count, info.time), (0, None));
    }
}

#[test]
fn threads_stand_under_their_process_by_their_last_name_and_idle_ones_are_folded() {
    let text = [
        perf_run("app 1/1", 0..200, "main"),
        perf_run("app 1/2", 200..201, "main"),
        perf_run("pool 1/2", 201..300, "main"),
        perf_run("db 5/5", 300..350, "main"),
        perf_run("cron 6/6", 350..351, "main"),
        perf_run("log 1/3", 351..352, "main"),
    ];
    let mut session = open(text.concat());
    let shown = [
        "app 1: 300 ms",
        "  app: 200 ms",
        "  pool: 100 ms",
        "db: 50 ms",
        "2 idle threads: 2 ms",
    ];
    assert_eq!(listed(&lanes(&mut session, all_lanes())), shown);
    assert_eq!(session.info().lane_count, 5);
    let toggled = lanes(
        &mut session,
        LanesQuery {
            toggled: vec![0, 1],
            ..all_lanes()
        },
    );
    assert_eq!(
        listed(&toggled),
        [
            "app 1: 300 ms",
            "db: 50 ms",
            "2 idle threads: 2 ms",
            "  log: 1 ms",
            "  cron: 1 ms"
        ]
    );
}

#[test]
fn a_pool_is_one_lane_and_only_those_of_its_threads_that_are_asked_for_are_drawn() {
    let many: String = (0..5000)
        .map(|id| perf_sample(&format!("pool {}", id + 10), id, "main"))
        .collect();
    let mut session = open(many + &perf_run("busy 1", 5000..5009, "main"));
    assert_eq!(
        listed(&lanes(&mut session, all_lanes())),
        ["busy: 9 ms", "pool (5,000): 5 s"]
    );
    let found = lanes(
        &mut session,
        LanesQuery {
            rows: 3,
            toggled: vec![0],
            ..all_lanes()
        },
    );
    assert_eq!((&*found.title, found.row_count), ("5,001 threads", 5002));
    assert_eq!(
        listed(&found),
        ["busy: 9 ms", "pool (5,000): 5 s", "  pool 10: 1 ms"]
    );
}

#[test]
fn activity_waits_and_the_selection_are_drawn_at_their_times() {
    // The run lasts 400 ms, so a millisecond is a pixel.
    let text = [
        perf_run("app 1", 0..100, "main;parse;read"),
        perf_switch("app 1", 100, "OUT"),
        perf_switch("app 1", 200, "IN"),
        perf_switch("app 1", 200, "OUT preempt"),
        perf_switch("app 1", 300, "IN"),
        perf_run("app 1", 300..401, "main;draw"),
    ];
    let mut session = open(text.concat());
    let selected = Some(id(&session, "parse"));
    let found = lanes(
        &mut session,
        LanesQuery {
            selected,
            ..all_lanes()
        },
    );
    for (class, from, to) in [
        ("lit", 0, 100),
        ("wait-blocked", 100, 200),
        ("wait-preempted", 200, 300),
    ] {
        let (left, right) = extent(&found.rows[0], class).unwrap();
        assert!(
            left.abs_diff(from) <= 4 && right.abs_diff(to) <= 4,
            "{class}: {left} to {right}"
        );
    }
    assert_eq!(extent(&found.rows[0], "hue0").unwrap().1, 400);
    let legend: Vec<_> = found.legend.iter().map(|entry| &*entry.name).collect();
    assert_eq!(legend, ["parse", "preempted", "blocked"]);
    let zoomed = lanes(
        &mut session,
        LanesQuery {
            zoom: TimeRange::parse("0.1,0.3"),
            ..all_lanes()
        },
    );
    assert_eq!(
        [
            extent(&zoomed.rows[0], "wait-preempted"),
            extent(&zoomed.rows[0], "hue0")
        ],
        [Some((200, 400)), None]
    );
}

#[test]
fn labels_are_listed_under_their_keys_with_their_costs() {
    let mut session = open(labelled(&[
        (1, "tenant=a route=x"),
        (20, "tenant=b route=x"),
        (300, "tenant=a"),
        (4000, ""),
    ]));
    assert_eq!(
        listed(&lanes(&mut session, all_lanes())),
        [
            "tenant: 321",
            "  a: 301",
            "  b: 20",
            "  (none): 4,000",
            "route: 21",
            "  x: 21",
            "  (none): 4,300"
        ]
    );
}

#[test]
fn a_thread_that_always_runs_fills_its_lane_however_long_its_samples_are() {
    let sample = |time: u32, length: u32| {
        perf_sample("app 1", time, "main").replace("1000000 cpu", &format!("{length}000000 cpu"))
    };
    let text = [
        perf_run("app 1", 0..100, "main"),
        sample(100, 200),
        perf_run("app 1", 300..401, "main"),
    ];
    let found = lanes(&mut open(text.concat()), all_lanes());
    let Geometry::Path { outline, .. } = &found.rows[0].shapes[0].geometry else {
        panic!("not a path")
    };
    assert_eq!(
        outline.matches(&format!("v{}", LANE_HEIGHT - 3)).count(),
        100
    );
}

#[test]
fn runs_that_were_added_up_are_counted_and_make_no_other_look_idle() {
    let run = |cost: u32| (format!("run{cost}"), read(format!("main;work {cost}\n")));
    let mut sum = profscope_model::profile::merge([2, 3, 2500].map(run).into()).unwrap();
    sum.parts[2].kind = profscope_model::profile::PartKind::Pool { members: 1000 };
    let lanes = lanes(&mut Session::new(sum), all_lanes());
    assert_eq!(lanes.title, "1,002 runs");
    assert_eq!(listed(&lanes), ["run2: 2", "run3: 3", "run2500: 2,500"]);
}

#[test]
fn a_comparison_has_the_lanes_of_both_runs_which_choose_the_same_threads() {
    let before = [
        perf_run("gone 1", 0..10, "main;load"),
        perf_run("pool 2", 10..30, "main;serve"),
        perf_run("keeper 3", 30..100, "main;save"),
    ];
    let after = [
        perf_run("keeper 11", 0..5, "main;save"),
        perf_run("pool 12", 5..10, "main;serve"),
        perf_run("pool 13", 10..20, "main;serve"),
    ];
    let mut session = compare(before.concat(), after.concat());
    let of_before = ["  gone: 10 ms", "  pool: 20 ms", "  keeper: 70 ms"];
    assert_eq!(listed(&lanes(&mut session, all_lanes()))[1..4], of_before);
    let swapped = swapped_lanes(&mut session);
    assert_eq!(listed(&swapped)[..2], ["Before: 20 ms", "  keeper: 5 ms"]);
    assert_eq!(listed(&swapped)[5..], of_before);
    // Both runs are on the axis of the longer one, where the shorter ends after 20 of 99 ms.
    let alone = lanes(&mut open(before.concat()), all_lanes());
    assert_eq!(swapped.rows[7].shapes, alone.rows[2].shapes);
    assert!(extent(&swapped.rows[0], "hue0").unwrap().1.abs_diff(80) <= 10);
    let contents: Vec<_> = swapped
        .rows
        .into_iter()
        .skip(5)
        .map(|lane| lane.content)
        .collect();
    assert_eq!(
        contents,
        [
            LaneContent::Unmatched,
            LaneContent::Parts(vec![1, 2]),
            LaneContent::Parts(vec![0])
        ]
    );
}

#[test]
fn after_a_swap_a_label_has_the_cost_of_the_baseline_and_the_id_of_the_profile() {
    let mut session = compare(
        labelled(&[(1, "tenant=gone"), (20, "tenant=new"), (300, "tenant=a")]),
        labelled(&[(4000, "tenant=a")]),
    );
    let own = lanes(&mut session, all_lanes()).rows.remove(1);
    let swapped = swapped_lanes(&mut session);
    let lane = |name| swapped.rows.iter().find(|lane| lane.name == name).unwrap();
    assert_eq!(
        (&*lane("a").cost, &lane("a").content),
        ("300", &own.content)
    );
    assert_eq!(lane("gone").content, LaneContent::Unmatched);
}

#[test]
fn a_flight_recording_has_rows_for_its_pauses_and_counters_and_shows_who_is_locked_out() {
    let path = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../../tests/fixtures/jfr/depot.jfr.gz"
    );
    let found = lanes(&mut open(std::fs::read(path).unwrap()), all_lanes());
    assert_eq!(listed(&found)[..2], ["GC pauses: 116 ms", "Heap: 46.9 MiB"]);
    let LaneContent::Markers { longest } = found.rows[0].content else {
        panic!("no markers")
    };
    assert!(
        found.rows[0]
            .markers
            .iter()
            .any(|marker| marker.range == longest)
    );
    let pool = found
        .rows
        .iter()
        .find(|lane| lane.name == "pool-1-thread-* (4)")
        .unwrap();
    assert!(extent(pool, "wait-lock").is_some() && extent(pool, "wait-blocked").is_some());
}
