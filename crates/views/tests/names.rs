//! Short names, joined functions and packages, as the views show them.

mod support;

use profscope_protocol::*;
use profscope_views::Session;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use support::*;

/// A flat profile whose functions cost less and less. Each is "name", or "name @ file".
fn profile_of(functions: &[&str]) -> String {
    let entry = |(index, function): (usize, &&str)| {
        let (name, file) = function.split_once(" @ ").unwrap_or((function, "a.cpp"));
        format!("fl={file}\nfn={name}\n7 {}\n", 1000 - index)
    };
    "events: Ir\n".to_owned() + &functions.iter().enumerate().map(entry).collect::<String>()
}

fn shown(functions: &[&str]) -> Vec<String> {
    rows(
        &profile_of(functions),
        &Lens::default(),
        support::functions(),
        &["name"],
    )
}

#[test]
fn namesakes_get_the_least_that_tells_them_apart() {
    assert_eq!(
        shown(&[
            "void a::b::Lexer<int>::scan(char)",
            "a::b::Lexer<int>::get()"
        ]),
        ["Lexer::scan", "Lexer::get"]
    );
    assert_eq!(
        shown(&["x::json::Lexer::scan()", "x::toml::Lexer::scan()"]),
        ["json::Lexer::scan", "toml::Lexer::scan"]
    );
    assert_eq!(
        shown(&[
            "L<x::Doc, x::File, int>::scan()",
            "L<x::Doc, x::Text, int>::scan()"
        ]),
        ["L<…File…>::scan", "L<…Text…>::scan"]
    );
    assert_eq!(
        shown(&["add(int)", "add(double)", "add()"]),
        ["add(int)", "add(double)", "add()"]
    );
    assert_eq!(
        shown(&["V::at(int)", "V::at(int) const"]),
        ["V::at", "V::at const"]
    );
    assert_eq!(
        shown(&["ptr::drop<app::Row>", "ptr::drop<app::Cell>"]),
        ["ptr::drop<Row>", "ptr::drop<Cell>"]
    );
    assert_eq!(
        shown(&["<a::R as f::Debug>::fmt", "<a::R as f::Display>::fmt"]),
        ["R::fmt Debug", "R::fmt Display"]
    );
    assert_eq!(shown(&["scan", "scan.cold"]), ["scan", "scan.cold"]);
    assert_eq!(
        shown(&["init @ src/a.c", "init @ src/b.c"]),
        ["init a.c", "init b.c"]
    );
    assert_eq!(
        shown(&["init @ in/util.c", "init @ out/util.c"]),
        ["init in/util.c", "init out/util.c"]
    );
}

#[test]
fn an_anonymous_function_has_its_file_and_line() {
    assert_eq!(
        shown(&[
            "Cart->{closure:/srv/Cart.php:6-8}",
            "main::{lambda(int)#1}::operator()(int) const @ src/main.cpp"
        ]),
        ["Cart->{closure} Cart.php:6", "main::{lambda#1} main.cpp:7"]
    );
}

proptest! {
    #![proptest_config(Config { cases: 200, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn no_two_labels_read_alike_and_the_filter_finds_each(
        names in prop::collection::hash_set("([ab]::){0,3}(C(<[xy](, [xy])?>)?::)?f(<[xy]>)?(\\((int|a::x|b::x)?\\)( const)?)?( @ [ab]/[uv]\\.c)?", 2..12)
    ) {
        let mut names: Vec<_> = names.iter().map(String::as_str).collect();
        names.sort_unstable();
        let labels = shown(&names);
        let mut session = open(profile_of(&names));
        for (index, label) in labels.iter().enumerate() {
            prop_assert!(!labels[..index].contains(label), "{labels:?}");
            let found = cells(&table(&mut session, &filtered(label), all_rows(functions())), &["self"]);
            let cost = if index == 0 { "1,000".into() } else { (1000 - index).to_string() };
            prop_assert!(found.contains(&cost), "{label} of {labels:?}");
        }
    }
}

#[test]
fn the_filter_finds_short_names_full_names_and_paths_or_names_only() {
    let text = profile_of(&[
        "std::vector<int>::push_back(int)",
        "print(std::vector<int>)",
        "grow @ src/vector/grow.c",
    ]);
    let found = |filter: &str, is_regex, names_only| {
        let lens = Lens {
            filter: Pattern {
                text: filter.into(),
                is_regex,
                names_only,
            },
            ..Lens::default()
        };
        rows(&text, &lens, functions(), &["name"])
    };
    assert_eq!(found("vector::push", false, false), ["vector::push_back"]);
    assert_eq!(found("^push_back$", true, false), ["vector::push_back"]);
    assert_eq!(
        found("vector", false, false),
        ["vector::push_back", "print", "grow"]
    );
    assert_eq!(found("vector", false, true), ["vector::push_back"]);
}

const LEVELS: &str = "creator: callgrind-3\nevents: Ir\nfn=main\n1 1\ncfn=f\ncalls=1 1\n2 30\n\
    fn=f\n5 10\ncfn=f'2\ncalls=2 5\n6 20\nfn=f'2\n5 20\ntotals: 31\n";
const PYTHON: &str = "main (app/run.py:3);Cart.add (shop/cart.py:10) 30\nmain (app/run.py:3);Cart.add (shop/cart.py:11) 50\n\
    main (app/run.py:4);Cart.add (shop/cart.py:11);dumps (json/__init__.py:2) 20\n";

#[test]
fn recursion_levels_open_joined() {
    let keys = ["name", "self", "inclusive", "calls"];
    assert_eq!(
        rows(LEVELS, &Lens::default(), functions(), &keys),
        ["f 30 30 3", "main 1 31 0"]
    );
    assert_eq!(
        rows(
            LEVELS,
            &Lens {
                joins_names: false,
                ..Lens::default()
            },
            functions(),
            &keys
        )[..2],
        ["f'2 20 20 2", "f 10 30 1"]
    );
}

#[test]
fn a_frame_for_each_line_opens_as_one_function_with_lines() {
    let keys = ["name", "self", "inclusive"];
    assert_eq!(
        rows(PYTHON, &Lens::default(), functions(), &keys),
        ["Cart.add 80 100", "dumps 20 20", "main 0 100"]
    );
    assert_eq!(
        rows(
            PYTHON,
            &Lens {
                joins_names: false,
                ..Lens::default()
            },
            functions(),
            &keys
        )[0],
        "Cart.add:11 50 70"
    );
    let add = lines(id(&open(PYTHON), "Cart.add"));
    assert_eq!(
        rows(
            PYTHON,
            &Lens::default(),
            add,
            &["position", "self", "source", "in-calls"]
        ),
        ["cart.py", "10 30", "11 50", "→ dumps 20"]
    );
    let ruby =
        "<main> - /a/x.rb:9;Cart#add - /a/x.rb:2 3\n<main> - /a/x.rb:9;Cart#add - /a/x.rb:3 4\n";
    assert_eq!(
        rows(ruby, &Lens::default(), functions(), &keys),
        ["Cart#add 7 7", "<main> x.rb 0 7"]
    );
    assert!(
        exported(&mut open(PYTHON), Export::Folded, None).contains("Cart.add (shop/cart.py:11) 50")
    );
}

#[test]
fn a_function_whose_lines_have_all_moved_is_still_the_same_function() {
    let moved = "main (app/run.py:3);Cart.add (shop/cart.py:20) 90\nmain (app/run.py:4);Cart.add (shop/cart.py:22) 5\nmain (app/run.py:4);Cart.add (shop/cart.py:23) 5\n";
    let compared = table(
        &mut compare(PYTHON, moved),
        &Lens::default(),
        all_rows(functions()),
    );
    assert_eq!(
        cells(&compared, &["name", "self-both"]),
        ["dumps 20 → 0", "Cart.add 80 → 100", "main 0 → 0"]
    );
}

const CRATES: &str = "app::main;rayon::run;rayon_core::steal 100\napp::main;rayon::run;app::work 500\n\
    app::main;rayon::run;app::work;alloc::vec::Vec<T>::push 300\napp::main;alloc::vec::Vec<T>::push 100\n";

fn by_package() -> TableKind {
    TableKind::Functions {
        grouping: Some(Grouping::Package),
        within: None,
        extras: Vec::new(),
    }
}

#[test]
fn packages_group_hide_and_focus() {
    let keys = ["name", "self", "inclusive"];
    assert_eq!(
        rows(CRATES, &Lens::default(), by_package(), &keys),
        [
            "app 500 1,000",
            "std 400 400",
            "rayon_core 100 100",
            "rayon 0 900"
        ]
    );
    let session = open(CRATES);
    let hidden = Lens {
        hidden: session.named("rayon"),
        ..Lens::default()
    };
    assert_eq!(
        rows(CRATES, &hidden, functions(), &keys),
        [
            "app::work 500 800",
            "Vec::push 400 400",
            "app::main 100 1,000"
        ]
    );
    let focused = Lens {
        focus: Some(session.focus_named("rayon", true).unwrap()),
        ..Lens::default()
    };
    assert_eq!(
        rows(CRATES, &focused, by_package(), &["name", "self"]),
        ["app 500", "std 300", "rayon_core 100", "rayon 0"]
    );
    let by_pattern = Lens {
        hidden: session.named("*::push"),
        ..Lens::default()
    };
    assert_eq!(
        rows(CRATES, &by_pattern, functions(), &["name", "self"])[0],
        "app::work 800"
    );
}

#[test]
fn a_namespace_takes_in_its_free_functions() {
    let text = profile_of(&[
        "Eigen::solve(int)",
        "Eigen::Matrix<int>::resize(int)",
        "Shape::area()",
    ]);
    assert_eq!(
        rows(
            &text,
            &Lens::default(),
            by_package(),
            &["name", "functions"]
        ),
        ["Eigen 2", "program 1"]
    );
}

#[test]
fn a_redacted_report_keeps_its_joins_packages_and_hidden_patterns_but_none_of_their_names() {
    let pattern = Pattern {
        text: "dumps".into(),
        ..Pattern::default()
    };
    let mut lens = Lens {
        hidden: vec![Hidden::Matching(pattern)],
        ..Lens::default()
    };
    let report = open(PYTHON)
        .export(
            &lens,
            &Export::Report {
                with_source: false,
                with_disassembly: false,
            },
            Some(Redact::Names),
        )
        .unwrap()
        .bytes;
    let mut payload = Vec::new();
    let packed = &report[profscope_views::export::REPORT_SCHEMA.len()..];
    std::io::Read::read_to_end(&mut flate2::read::GzDecoder::new(packed), &mut payload).unwrap();
    for secret in ["shop", "Cart", "json", "dumps"] {
        assert!(
            !String::from_utf8_lossy(&payload).contains(secret),
            "{secret}"
        );
    }
    lens.replace_texts_by_lists();
    let mut session = Session::from_report(&report).unwrap();
    assert_eq!(
        cells(
            &table(&mut session, &lens, all_rows(functions())),
            &["self", "inclusive"]
        ),
        ["100 100", "0 100"]
    );
    assert_eq!(
        cells(
            &table(&mut session, &lens, all_rows(by_package())),
            &["name", "self"]
        ),
        ["package2 100", "package1 0"]
    );
}

#[test]
fn lambdas_of_one_file_stay_apart_and_joined_blocks_show_no_line() {
    let names = |text: &str| rows(text, &Lens::default(), functions(), &["name", "self"]);
    assert_eq!(
        names("run (app.py:1);<lambda> (app.py:5) 500\nrun (app.py:1);<lambda> (app.py:50) 100\n")
            [..2],
        ["<lambda> app.py:5 500", "<lambda> app.py:50 100"]
    );
    assert_eq!(
        names("<module> (tool:1);run (tool:5) 2\n<module> (tool:1);run (tool:6) 3\n"),
        ["run 5", "<module> tool 0"]
    );
    let blocks =
        "run - app.rb:1;block in run - app.rb:2 5\nrun - app.rb:1;block in run - app.rb:9 7\n";
    assert_eq!(names(blocks)[0], "run {block} app.rb 12");
}

#[test]
fn redacting_paths_hides_packages_that_only_a_folder_names() {
    let text = "run (secret/app.py:1);work (/a/site-packages/private/lib.py:3) 5\n\
        run (secret/app.py:1);work (hush/lib.py:3) 4\nrun (secret/app.py:1);visible::f 3\n";
    let report = open(text)
        .export(
            &Lens::default(),
            &Export::Report {
                with_source: false,
                with_disassembly: false,
            },
            Some(Redact::Paths),
        )
        .unwrap()
        .bytes;
    let mut session = Session::from_report(&report).unwrap();
    let names = |session: &mut Session, kind| -> Vec<String> {
        table(session, &Lens::default(), all_rows(kind))
            .rows
            .iter()
            .map(|row| row.cells[0].text.clone())
            .collect()
    };
    assert_eq!(
        names(&mut session, by_package()),
        ["package2", "package3", "visible", "package1"]
    );
    assert!(
        names(&mut session, functions())
            .iter()
            .all(|name| !name.contains("(2)"))
    );
}

#[test]
fn the_forms_of_a_compiled_function_go_by_their_tiers_and_are_of_the_program() {
    let text = ["*", "*", "*", "^", "^", "~"].map(|tier| {
        format!("node 1 1.000000: 5 cycles:\n\t10 JS:{tier}weave /srv/loom.js:1:15+0x1 (/tmp/perf-1.map)\n\n")
    });
    assert_eq!(
        rows(
            &text.concat(),
            &Lens::default(),
            support::functions(),
            &["name"]
        ),
        [
            "weave (optimised)",
            "weave (baseline)",
            "weave (interpreted)"
        ]
    );
    for object in ["/tmp/perf-1.map", "/srv/jitted-1-7.so"] {
        assert_eq!(
            profscope_model::names::Package::of_object(object).name,
            "program"
        );
    }
}
