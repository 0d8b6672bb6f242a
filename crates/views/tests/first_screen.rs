//! The findings, the call graph and the call tree that a profile opens on.

mod support;

use profscope_protocol::*;
use profscope_views::Session;
use std::fmt::Write;
use support::*;

/// 1,000 samples. `load` reaches `scan` through three functions that do nothing else.
const STACKS: &str = "_start;__libc_start_main;main;load;open;read;parse;scan 450\n\
    _start;__libc_start_main;main;load;open;read;parse;scan;malloc 150\n\
    _start;__libc_start_main;main;save;write 300\n\
    _start;__libc_start_main;main;save;write;memcpy 100\n";

/// The same run as a call graph, in which each function is called twice.
fn calls() -> String {
    let mut text = String::from("events: Ir\n");
    let chain = ["_start", "__libc_start_main", "main"]
        .map(|name| (name, 1000))
        .into_iter();
    let load = ["load", "open", "read", "parse", "scan"]
        .map(|name| (name, 600))
        .into_iter()
        .chain([("malloc", 150)]);
    for path in [
        chain.chain(load).collect(),
        vec![("main", 0), ("save", 400), ("write", 400), ("memcpy", 100)],
    ] {
        for call in path.windows(2) {
            write!(
                text,
                "fn={}\ncfn={}\ncalls=2 1\n1 {}\n",
                call[0].0, call[1].0, call[1].1
            )
            .unwrap();
        }
    }
    text + "fn=scan\n1 450\nfn=malloc\n1 150\nfn=write\n1 300\nfn=memcpy\n1 100\n"
}

fn findings(text: &str) -> Vec<String> {
    findings_of(open(text))
}

fn findings_of(mut session: Session) -> Vec<String> {
    finding_texts(&mut session, &Lens::default())
}

#[test]
fn findings_give_each_own_function_its_library_calls() {
    let write =
        "40.0% write spends it in its own code (30.0%) and memcpy (10.0%). It is called from save.";
    let scan = "60.0% scan spends it in its own code (45.0%) and malloc (15.0%).";
    assert_eq!(
        findings(STACKS),
        [&format!("{scan} It is called from parse."), write]
    );
    assert_eq!(
        findings(&calls())[0],
        format!("{scan} It runs twice, called from parse.")
    );
}

#[test]
fn where_nothing_stands_out_the_findings_say_where_the_run_divides() {
    let phase = |name: &str, count| {
        String::from_iter((0..count).map(|step| format!("main;{name};{name}{step} 50\n")))
    };
    assert_eq!(
        findings(&(phase("load", 12) + &phase("save", 8)))[0],
        "No function stands out. The run divides into load 60.0% and save 40.0%."
    );
}

#[test]
fn findings_leave_out_what_is_not_so() {
    assert_eq!(
        findings("main;work 990\nmain;work;malloc 10\n"),
        ["100% work spends it in its own code. It is called from main."]
    );
    assert!(findings("events: Ir\nfn=only\n1 5\n").is_empty());
    assert!(findings_of(compare(STACKS, STACKS)).is_empty());
}

#[test]
fn a_caller_is_named_only_if_it_asks_for_the_cost_of_the_finding() {
    // Under `b` it has more inclusive cost, but none of its own.
    let below: String = (0..9)
        .map(|leaf| format!("main;b;hot;leaf{leaf} 100\n"))
        .collect();
    let found = findings(&format!("main;a;hot 150\n{below}"));
    assert_eq!(
        found[0],
        "14.3% hot spends it in its own code. It is called from a."
    );
}

#[test]
fn a_scripts_own_function_is_no_allocator() {
    assert_eq!(
        findings("main (app.py:1);free (pool.py:3) 10\n"),
        ["100% free spends it in its own code, at pool.py:3. It is called from main."]
    );
}

#[test]
fn a_run_does_not_divide_into_functions_that_overlap() {
    // `hit` has 70% and `shade` 55%, since one runs within the other too.
    let spread = |way: &str, name: &str, count| {
        String::from_iter((0..count).map(|step| format!("{way};{name}{step} 50\n")))
    };
    let text = spread("main;hit", "h", 9)
        + &spread("main;shade", "s", 6)
        + &spread("main;shade;hit", "h", 5);
    assert!(!findings(&text).concat().contains("shade 55.0%"));
}

#[test]
fn an_overhead_that_is_shared_out_is_marked() {
    // `grow` is the library's, and serves both callers.
    let text = "events: Ir\nfn=a\n1 100\ncfn=std::grow\ncalls=1 1\n1 300\nfn=b\n1 500\ncfn=std::grow\ncalls=1 1\n1 100\n\
        fn=std::grow\n1 200\ncfn=malloc\ncalls=1 1\n1 200\nfn=malloc\n1 200\n";
    assert_eq!(
        findings(text)[2],
        "20.0% Allocation in malloc. It comes from a (≈15.0%) and b (≈5.0%)."
    );
}

#[test]
fn the_first_selection_is_the_programs_own() {
    let mut session = open("(garbage collector) 500\nmain;work 300\nmain;work;memcpy 400\n");
    assert_eq!(
        overview(&mut session, &Lens::default()).hottest,
        Some(id(&session, "work"))
    );
}

fn boxes(picture: &Picture) -> Vec<&str> {
    let nodes = picture.items.iter().filter(|item| item.function.is_some());
    let mut names: Vec<_> = nodes
        .map(|item| item.tooltip.lines().next().unwrap())
        .collect();
    names.sort_unstable();
    names
}

fn edges(picture: &Picture) -> impl Iterator<Item = &Item> {
    picture.items.iter().filter(|item| item.function.is_none())
}

/// The edge between two functions, and what is written on it.
fn edge<'a>(picture: &'a Picture, ends: &str) -> (&'a Item, String) {
    let item = edges(picture)
        .find(|item| item.tooltip.lines().next() == Some(ends))
        .unwrap();
    let texts = item
        .shapes
        .iter()
        .map(|shape| shape.element().text)
        .filter(|text| !text.is_empty());
    (item, texts.collect::<Vec<_>>().join(" / "))
}

#[test]
fn a_chain_is_one_edge_that_opens() {
    for (text, direct, chain) in [
        (STACKS.into(), "60.0%", "60.0% / via 4 calls"),
        (calls(), "60.0% / 2×", "60.0% · 2× / via 4 calls"),
    ] {
        let mut session = open(text);
        let plain = picture(&mut session, &Lens::default(), query(graph(0)));
        assert_eq!(
            boxes(&plain),
            ["load", "main", "malloc", "memcpy", "save", "scan", "write"]
        );
        assert_eq!(edge(&plain, "main → load").1, direct);
        let (item, written) = edge(&plain, "load → scan");
        assert_eq!(written, chain);
        let Some(Target::Chain(revealed)) = item.target.clone() else {
            panic!("not a chain")
        };
        let opened = picture(
            &mut session,
            &Lens::default(),
            query(PictureKind::Graph {
                detail: 0,
                around: false,
                revealed,
            }),
        );
        for ends in ["load → open", "open → read", "read → parse", "parse → scan"] {
            assert_eq!(edge(&opened, ends).1, direct);
        }
    }
}

/// Every function calls the next two, round a circle, and `main` enters it. Calls are counted again at each level.
fn giant_cycle(size: usize) -> String {
    let self_cost = |index: usize| if index % 50 == 7 { 5000 } else { 10 };
    let total: usize = (0..size).map(self_cost).sum();
    let mut text = format!("events: Ir\nfn=main\ncfn=f0\ncalls=1 1\n1 {total}\n");
    for index in 0..size {
        let (next, after) = ((index + 1) % size, (index + 2) % size);
        write!(
            text,
            "fn=f{index}\n1 {}\ncfn=f{next}\ncalls=9 1\n1 {}\ncfn=f{after}\ncalls=3 1\n1 {}\n",
            self_cost(index),
            30 * total,
            10 * total
        )
        .unwrap();
    }
    text
}

#[test]
fn a_graph_stays_connected_through_a_giant_cycle() {
    let drawn = picture(
        &mut open(giant_cycle(200)),
        &Lens::default(),
        query(graph(0)),
    );
    assert!(boxes(&drawn).contains(&"f7") && boxes(&drawn).len() > 3);
    let mut reached = vec!["main"];
    let calls: Vec<_> = edges(&drawn)
        .map(|item| {
            item.tooltip
                .lines()
                .next()
                .unwrap()
                .split_once(" → ")
                .unwrap()
        })
        .collect();
    while let Some((_, callee)) = calls
        .iter()
        .find(|(caller, callee)| reached.contains(caller) && !reached.contains(callee))
    {
        reached.push(callee);
    }
    reached.sort_unstable();
    assert_eq!(reached, boxes(&drawn));
    assert!(edges(&drawn).all(|item| item.tooltip.contains("\nCost: ")));
}

#[test]
fn calls_within_a_cycle_have_costs_of_their_own() {
    // `eval` and `call` recurse into each other; so do `eval` and `import`, which is the smaller by far.
    let text = "creator: callgrind-3\nevents: Ir\nfn=main\ncfn=eval\ncalls=1 1\n1 1000\n\
        fn=eval\n1 100\ncfn=call\ncalls=1 1\n1 800\ncfn=import\ncalls=1 1\n1 100\n\
        fn=call\n1 10\ncfn=eval'2\ncalls=1 1\n1 790\nfn=import\n1 10\ncfn=eval'2\ncalls=1 1\n1 90\n\
        fn=eval'2\n1 860\ncfn=call'2\ncalls=5 1\n1 3000\ncfn=import'2\ncalls=1 1\n1 80\n\
        fn=call'2\n1 10\ncfn=eval'2\ncalls=5 1\n1 2990\nfn=import'2\n1 10\ncfn=eval'2\ncalls=1 1\n1 70\n";
    let callees = TableKind::Callees(id(&open(text), "eval"));
    // Each is called only by `eval`, so these calls are on the stack whenever its first level is.
    assert_eq!(
        rows(text, &Lens::default(), callees, &["name", "cost"]),
        ["call ≈800", "import ≈100"]
    );
}

#[test]
fn cost_is_followed_through_a_cycle_whose_calls_have_only_counts() {
    // The report charges 1.35 s of 3.05 s to `moving_average`, which `main` reaches only through a cycle of four.
    let mut session = open(include_str!("../../../www/examples/gprof.txt"));
    let drawn = picture(
        &mut session,
        &Lens::default(),
        PictureQuery {
            width: 690,
            height: 560,
            ..query(graph(0))
        },
    );
    let leads_there = |item: &&Item| {
        item.tooltip
            .lines()
            .next()
            .unwrap()
            .ends_with("→ moving_average")
    };
    let way_in = edges(&drawn)
        .find(leads_there)
        .expect("an edge to moving_average");
    assert!(
        way_in.tooltip.contains("1.35 s (44.26%), an estimate"),
        "{}",
        way_in.tooltip
    );
}

#[test]
fn recursion_is_marked_only_where_it_limits_the_figures() {
    let marks = |text: &str| {
        table(&mut open(text), &Lens::default(), all_rows(functions())).rows[0]
            .badges
            .len()
    };
    assert_eq!(marks("main;a;b;a 9\nmain;a;a 9\n"), 0);
    assert_eq!(
        marks(
            "events: Ir\nfn=a\n1 9\ncfn=b\ncalls=1 1\n1 5\ncfn=a\ncalls=1 1\n1 2\nfn=b\n1 1\ncfn=a\ncalls=1 1\n1 4\n"
        ),
        1
    );
}

#[test]
fn every_graph_fits_its_pane_at_a_size_that_can_be_read() {
    for (path, profile) in fixtures() {
        let mut session = Session::new(profile);
        for (width, height) in [(690, 560), (780, 750)] {
            let drawn = picture(
                &mut session,
                &Lens::default(),
                PictureQuery {
                    width,
                    height,
                    ..query(graph(0))
                },
            );
            let scale = (width as f32 / drawn.width).min(height as f32 / drawn.height);
            assert!(scale >= SMALLEST_GRAPH_SCALE, "{path:?}: {scale}");
        }
    }
}

fn tree(lens: &Lens, with_start_up: bool) -> Vec<String> {
    let kind = TableKind::Tree {
        bottom_up: false,
        open: None,
        with_start_up,
    };
    let table = table(&mut open(STACKS), lens, all_rows(kind));
    table
        .rows
        .iter()
        .map(|row| format!("{}{}", row.depth, row.cells[0].text))
        .collect()
}

#[test]
fn the_tree_opens_on_its_hot_path_below_the_start_up_frames() {
    assert_eq!(
        tree(&Lens::default(), false),
        [
            "0main", "1load", "2open", "3read", "4parse", "5scan", "6malloc", "1save"
        ]
    );
    assert_eq!(
        tree(&Lens::default(), true)[..3],
        ["0_start", "1__libc_start_main", "2main"]
    );
}

#[test]
fn the_flame_graph_opens_below_a_long_start_up() {
    let top = |text: &str| chart(&mut open(text), &Lens::default(), flame_view(false)).first_row;
    assert_eq!(top(STACKS), 0);
    // Twelve frames come before `main`. The last stays in view.
    let loader: String = (0..10)
        .map(|level| format!("std::rt::start{level};"))
        .collect();
    assert_eq!(
        top(&STACKS.replace(";main;", &format!(";{loader}main;"))),
        11
    );
}

#[test]
fn the_tree_opens_the_ways_to_what_the_filter_finds() {
    assert_eq!(
        tree(&filtered("write"), false),
        ["0main", "1save", "2write"]
    );
    assert!(tree(&filtered("nothing"), false).is_empty());
}
