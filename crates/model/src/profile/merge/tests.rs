use super::*;

/// `main` costs `cost` in line 1, and calls `work` twice from line 2 for ten times that. 1 belongs to no function.
fn run(events: &[Event], cost: i64) -> Profile {
    let mut out = Builder::new(Format::CALLGRIND);
    for event in events {
        out.event(event.clone());
    }
    out.set_evidence(Evidence::Edges);
    let [main, work] = ["main", "work"].map(|name| out.function_named(name, "a.c", ""));
    let site = |line, kind| Site {
        function: main,
        place: Place {
            line,
            ..Place::default()
        },
        kind,
    };
    out.add_self_cost(main, &[cost]);
    out.add_site(&site(1, SiteKind::SelfCost), &[cost]);
    out.add_edge(main, work, 2, Some(&[10 * cost]));
    out.add_site(
        &site(
            2,
            SiteKind::Call {
                callee: work,
                calls: 2,
            },
        ),
        &[10 * cost],
    );
    out.add_self_cost(work, &[10 * cost]);
    out.set_unassigned(&[1]);
    out.finish().unwrap()
}

fn time(unit: Unit) -> Event {
    Event::new("Time", "Time", unit)
}

fn sum_without_room(runs: impl Iterator<Item = Profile>) -> Profile {
    let mut sum = Sum::with_room(0);
    for run in runs {
        sum.add("run".into(), run).unwrap();
    }
    sum.finish().unwrap()
}

#[test]
fn files_without_room_are_one_part_with_each_line_once() {
    let sum = sum_without_room((1..=150).map(|cost| run(&[time(Unit::MICROSECONDS)], cost)));
    assert_eq!(sum.parts.len(), 101);
    assert_eq!(
        (&*sum.part_title(99), sum.parts[99].total(0)),
        ("run (100)", 1101)
    );
    // 101 + 102 + … + 150 = 6,275.
    let pooled = &sum.parts[100];
    assert_eq!(
        (&*pooled.label, pooled.total(0)),
        ("50 more, added up", 11 * 6275 + 50)
    );
    assert_eq!(
        [pooled.edges.get(0, 0), pooled.edges.get(0, 1)],
        [100, 62_750]
    );
    let mut sites = Vec::new();
    pooled.sites.visit(
        |_| true,
        |site, costs| sites.push((site.place.line, site.kind, costs[0])),
    );
    let calls = SiteKind::Call {
        callee: FunctionId(1),
        calls: 100,
    };
    assert_eq!(sites, [(1, SiteKind::SelfCost, 6275), (2, calls, 62_750)]);
}

#[test]
fn a_late_file_may_bring_a_finer_scale_and_a_new_event() {
    let coarse = || run(&[time(Unit::MICROSECONDS)], 1);
    let fine = run(
        &[
            time(Unit::NANOSECONDS),
            Event::new("Memory", "Memory", Unit::Bytes),
        ],
        1,
    );
    let runs = std::iter::repeat_with(coarse)
        .take(110)
        .chain([fine, coarse()]);
    let sum = sum_without_room(runs);
    assert_eq!(sum.events[0].unit, Unit::NANOSECONDS);
    let parts: Vec<_> = sum.parts[99..]
        .iter()
        .map(|part| (part.total(0), &part.unrecorded[..]))
        .collect();
    assert_eq!(
        parts,
        [
            (12_000, &[1][..]),
            (120_000, &[1]),
            (12, &[]),
            (12_000, &[1])
        ]
    );
}

#[test]
fn an_event_that_comes_late_is_unrecorded_in_the_parts_before_it() {
    let events = [
        time(Unit::MICROSECONDS),
        Event::new("Memory", "Memory", Unit::Bytes),
    ];
    let with = |count: usize| run(&events[..count], 1);
    let sum = sum_without_room([1; 101].into_iter().chain([2, 1]).map(with));
    let parts: Vec<_> = sum.parts[99..]
        .iter()
        .map(|part| (part.total(0), &part.unrecorded[..]))
        .collect();
    assert_eq!(parts, [(12, &[1][..]), (24, &[1]), (12, &[])]);
}

#[test]
fn shares_are_left_out_of_a_sum_and_alone_make_none() {
    let percent = Event::new("percent", "Share", Unit::Percent);
    let report = |samples| {
        let mut out = Builder::new(Format::CALLGRIND);
        out.event(percent.clone());
        out.event(Event::new("samples", "", Unit::Samples));
        let work = out.function_named("work", "", "");
        out.add_self_cost(work, &[100, samples]);
        (String::new(), out.finish().unwrap())
    };
    let sum = merge(vec![report(30), report(12)]).unwrap();
    assert_eq!(
        Vec::from_iter(sum.events.iter().map(|event| &*event.name)),
        ["samples"]
    );
    assert_eq!(sum.parts.iter().map(|part| part.total(0)).sum::<i64>(), 42);
    let alone = (String::new(), run(&[percent], 1));
    let error = merge(vec![alone.clone(), alone]).unwrap_err();
    assert!(error.message.contains("only shares"));
}

#[test]
fn of_successive_profiles_of_a_process_only_the_latest_is_added() {
    // How often `load` and `serve` have allocated so far, and how many bytes of each are live.
    let heap = |counts: [i64; 2], live: i64| {
        let mut out = Builder::new(Format::new("pprof", "pprof"));
        out.set_evidence(Evidence::Stacks);
        out.event(Event {
            counts_since_start: true,
            ..Event::new("alloc_objects", "", Unit::Count)
        });
        out.event(Event::new("inuse_space", "", Unit::Bytes));
        for (name, count) in ["load", "serve"].into_iter().zip(counts) {
            let function = out.function_named(name, "", "");
            let frame = out.frame_of(None, function);
            out.add_stack(frame, &[count, live]);
        }
        out.finish()
    };
    let mut merger = Merger::default();
    merger.add("second".into(), heap([8, 20], 200));
    merger.add("other process".into(), heap([9, 3], 7));
    merger.add("third".into(), heap([8, 31], 300));
    merger.add("first".into(), heap([8, 11], 100));
    let Merged { profile, names, .. } = merger.finish().unwrap();
    assert_eq!(names, ["other process", "third"]);
    assert_eq!(
        profile.parts.iter().map(|part| part.total(1)).sum::<i64>(),
        614
    );
    assert!(
        profile.notes.warnings[0]
            .message
            .contains("only the latest")
    );
}

#[test]
fn the_waits_of_several_processes_add_up_though_one_has_more() {
    let mut merger = Merger::default();
    for (count, delay) in [(5, 101), (5, 103), (6, 122)] {
        let mut out = Builder::new(Format::new("pprof", "pprof"));
        out.set_evidence(Evidence::Stacks);
        for (name, unit) in [("contentions", Unit::Count), ("delay", Unit::NANOSECONDS)] {
            out.event(Event {
                counts_since_start: true,
                ..Event::new(name, "", unit)
            });
        }
        let wait = out.function_named("wait", "", "");
        let frame = out.frame_of(None, wait);
        out.add_stack(frame, &[count, delay]);
        merger.add(delay.to_string(), out.finish());
    }
    assert_eq!(merger.finish().unwrap().names.len(), 3);
}

#[test]
fn sums_add_up_to_what_their_files_do_and_keep_their_runs() {
    let events = [time(Unit::Count)];
    let file = |(name, cost): (&str, i64)| (name.to_owned(), run(&events, cost));
    let files = [("a", 1), ("b", 2), ("a", 3), ("c", 4), ("d", 5)];
    let sum = |files: &[(&str, i64)]| merge(files.iter().copied().map(file).collect()).unwrap();
    let of_sums = vec![
        ("first".into(), sum(&files[..2])),
        ("second".into(), sum(&files[2..4])),
        file(files[4]),
    ];
    let of_sums = merge(of_sums).unwrap();
    assert_eq!(of_sums, sum(&files));
    let runs = of_sums
        .parts
        .iter()
        .map(|part| (&*of_sums.runs[part.run.index()].name, part.total(0)));
    let expected = [("a", 12), ("b", 23), ("a (2)", 34), ("c", 45), ("d", 56)];
    assert_eq!(runs.collect::<Vec<_>>(), expected);
}
