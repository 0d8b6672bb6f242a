//! Own code, the findings about one run, and the causes of a change, on profiles small enough for arithmetic.

mod support;

use profscope_protocol::*;
use profscope_views::Session;
use profscope_views::compare::Limits;
use profscope_views::export::diff::{Request, Style};
use profscope_views::export::document::Printout;
use support::*;

/// `enrich` has `apply` call `categorise` back, which compiles a pattern. The stacks are as py-spy writes them.
const JOB: &str = "main (/srv/job.py:3);enrich (/srv/job.py:8);apply (/venv/site-packages/frames/core.py:5) 50\n\
    main (/srv/job.py:3);enrich (/srv/job.py:8);apply (/venv/site-packages/frames/core.py:6);categorise (/srv/job.py:12) 40\n\
    main (/srv/job.py:3);enrich (/srv/job.py:8);apply (/venv/site-packages/frames/core.py:6);categorise (/srv/job.py:13);\
    search (re/__init__.py:176);_compile (re/__init__.py:294) 610\n\
    main (/srv/job.py:4);clean (/srv/lib/text.py:21) 300\n";

fn own_text(session: &mut Session, lens: &Lens) -> String {
    let Answer::Overview(overview) = session.answer(lens, &Question::Overview) else {
        panic!("no overview")
    };
    overview.own_code.text
}

fn folded() -> Lens {
    let mut lens = Lens::default();
    lens.own_code.is_folded = true;
    lens
}

fn with_rule(mut lens: Lens, path: &str, is_own: bool) -> Lens {
    lens.own_code.correct(OwnRule {
        code: Code::Path(path.into()),
        is_own,
    });
    lens
}

/// The names of the own functions.
fn own_functions(text: &str) -> Vec<String> {
    let mut names = rows(text, &folded(), functions(), &["name"]);
    names.sort();
    names
}

#[test]
fn the_first_finding_names_the_own_function_its_line_and_its_library_call() {
    let list = finding_list(&mut open(JOB), &Lens::default());
    let brief: Vec<_> = list
        .iter()
        .map(|finding| format!("{} {} {}", finding.figure, finding.headline, finding.place))
        .collect();
    assert_eq!(
        brief,
        [
            "65.0% categorise spends it in search (re) job.py:13",
            "30.0% clean spends it in its own code text.py:21",
            "5.0% enrich spends it in apply (frames) job.py:8"
        ]
    );
    assert!(list[0].advice.as_ref().is_some_and(
        |advice| advice.starts_with("If it compiles") && advice.ends_with("about 61%.")
    ));
    assert_eq!((&list[1].advice, &list[2].advice), (&None, &None));
}

#[test]
fn own_code_is_known_in_each_language() {
    assert_eq!(
        own_functions(JOB),
        ["categorise", "clean", "enrich", "main"]
    );
    let java = "com.acme.shop.Main.main;com.acme.cart.Cart.add;org.other.json.Parser.read;java.util.HashMap.put 9\ncom.acme.shop.Main.main 1\njava.lang.Thread.run 1\n";
    assert_eq!(own_functions(java), ["Cart.add", "Main.main"]);
    let go = "runtime.main;main.main;shop/cart.Add;encoding/json.Marshal 9\nruntime.main;main.main 1\nruntime.main 1\n";
    assert_eq!(own_functions(go), ["cart.Add", "main.main"]);
    let rust = "svc::main;svc::cart::add;other::read;core::ptr::drop_in_place 9\nsvc::main 1\nsvc::main;svc::cart::add 1\n";
    assert_eq!(own_functions(rust), ["cart::add", "svc::main"]);
    let cpp = "main;shop::total;doc::value<int>::copy;doc::value<int>::grow;std::sort;__memcpy_avx 9\nmain 1\nmain;shop::total 1\n";
    assert_eq!(own_functions(cpp), ["main", "shop::total"]);
}

#[test]
fn an_installed_program_is_own_code_if_nothing_else_is() {
    let text = "_run_code (runpy.py:1);check (/venv/site-packages/lint/a.py:2) 70\n\
        _run_code (runpy.py:1);check (/venv/site-packages/lint/a.py:3);load (/venv/site-packages/tree/b.py:4) 30\n\
        _run_code (runpy.py:1) 1\n";
    assert_eq!(own_text(&mut open(text), &Lens::default()), "lint");
}

#[test]
fn neither_the_interpreter_nor_its_library_is_taken_for_the_installed_program() {
    let start = "<module> (<string>:1);<built-in method builtins.exec>";
    let main = "check (/usr/lib/python3.11/site-packages/lint/a.py:2)";
    let parse = "parse (/usr/lib/python3.11/email/parser.py:9)";
    let of_interpreter = format!("{start} 40\n{start};<lambda> (<string>:1) 25\n");
    let program = format!("{of_interpreter}{start};{main} 5\n{start};{main};{parse} 30\n");
    assert_eq!(own_text(&mut open(&program), &Lens::default()), "lint");
    let hook = "find_spec (/usr/lib/python3.11/site-packages/hook/a.py:2)";
    let module = format!("{of_interpreter}{start};{parse} 3500\n{start};{hook} 1\n");
    assert_eq!(own_text(&mut open(&module), &Lens::default()), "none");
}

#[test]
fn only_the_loader_of_importlib_is_said_to_load_modules() {
    let loads_modules = |callee: &str| {
        let mut session = open(format!("main (/srv/job.py:3);{callee} 500\n"));
        finding_texts(&mut session, &Lens::default())[0].contains("loading modules")
    };
    assert!(loads_modules(
        "import_module (/usr/lib/python3.11/importlib/__init__.py:126)"
    ));
    assert!(loads_modules(
        "exec_module (<frozen importlib._bootstrap_external>:940)"
    ));
    assert!(!loads_modules(
        "metadata (/usr/lib/python3.11/importlib/metadata/__init__.py:602)"
    ));
}

#[test]
fn folding_gives_each_own_function_its_library_calls_and_leaves_the_findings_alone() {
    assert_eq!(
        rows(JOB, &folded(), functions(), &["name", "self", "mostly-in"]),
        [
            "categorise 650 search",
            "clean 300",
            "enrich 50 apply",
            "main 0"
        ]
    );
    let mut session = open(JOB);
    assert_eq!(
        finding_texts(&mut session, &folded()),
        finding_texts(&mut session, &Lens::default())
    );
}

#[test]
fn a_folded_library_call_is_one_box_that_opens() {
    let (mut session, mut lens) = (open(JOB), folded());
    let mut boxes = |lens: &Lens| {
        let Answer::Picture(picture) = session.answer(lens, &Question::Picture(query(graph(3))))
        else {
            panic!("no picture")
        };
        Vec::from_iter(
            picture
                .items
                .into_iter()
                .filter(|item| item.class.contains("library")),
        )
    };
    let has_compile = |items: &[Item]| {
        items
            .iter()
            .any(|item| item.tooltip.starts_with("_compile"))
    };
    let closed = boxes(&lens);
    let targets: Vec<_> = closed
        .iter()
        .filter_map(|item| item.target.clone())
        .collect();
    let [Target::Library(search)] = targets[..] else {
        panic!("{closed:?}")
    };
    lens.own_code.opened.push(search);
    assert!(!has_compile(&closed) && has_compile(&boxes(&lens)));
}

#[test]
fn the_user_can_correct_own_code_by_path_even_under_redaction() {
    let mut session = open(JOB);
    let lens = with_rule(with_rule(Lens::default(), "srv/lib", false), "frames", true);
    let figures = |text: &str| {
        Vec::from_iter(
            text.match_indices("\"cost\":")
                .map(|(at, _)| text[at + 7..].split(',').next().unwrap().to_owned()),
        )
    };
    let texts = finding_texts(&mut session, &lens);
    assert!(
        texts[1].starts_with("30.0% main spends it in clean")
            && texts[2].starts_with("5.0% apply spends it in its own code"),
        "{texts:?}"
    );
    for redact in [Redact::Paths, Redact::Names] {
        let json = top_as_json(&session, &lens, Some(redact));
        assert_eq!(figures(&json), ["650", "300", "50"]);
        assert!(!json.contains("srv") && !json.contains("frames"), "{json}");
    }
}

#[test]
fn advice_needs_repetition_and_a_large_share() {
    let advice = |calls: u32, rest: u32| {
        let text = format!(
            "events: Ir\nob=app\nfn=main\n1 {rest}\ncfn=check\ncalls=1 1\n2 510\nfn=check\n5 10\ncob=/lib/libc.so.6\ncfn=regcomp\ncalls={calls} 1\n6 500\n\
             ob=/lib/libc.so.6\nfn=regcomp\n1 500\n"
        );
        finding_texts(&mut open(text), &Lens::default())
            .into_iter()
            .find(|text| text.contains("could save"))
    };
    let given = advice(200, 490).unwrap();
    assert!(
        given.contains("1 call of check becomes 200 of regcomp") && given.ends_with("about 50%."),
        "{given}"
    );
    assert_eq!((advice(3, 490), advice(200, 9000)), (None, None));
}

#[test]
fn a_profiler_that_times_every_call_is_said_to_inflate_small_functions() {
    let is_said = |event: &str, calls: u32| {
        let text = format!(
            "events: {event}\nfn=main\n1 100000\ncfn=get\ncalls={calls} 1\n2 100000\nfn=get\n5 100000\n"
        );
        finding_texts(&mut open(text), &Lens::default())
            .iter()
            .any(|text| text.contains("inflates"))
    };
    // 100 ms in 200,000 calls are half a microsecond each.
    assert!(is_said("microseconds", 200_000));
    assert!(!is_said("microseconds", 20_000) && !is_said("Ir", 200_000));
}

/// `main` calls the function `check`, and `total`, which calls `copy` in a library.
fn shop(check: &str, copies: u32) -> String {
    let of_copies = 10 * copies;
    format!(
        "events: Ir\nob=app\nfl=shop.c\nfn=main\n1 100\ncfn={check}\ncalls=4 1\n2 4000\ncfn=total\ncalls=4 1\n3 {}\nfn={check}\n10 4000\n\
         fn=total\n20 900\ncob=/lib/libdoc.so\ncfi=doc.c\ncfn=copy\ncalls={copies} 1\n21 {of_copies}\nob=/lib/libdoc.so\nfl=doc.c\nfn=copy\n1 {of_copies}\n",
        900 + of_copies
    )
}

#[test]
fn a_comparison_names_the_caller_that_makes_more_calls_and_nets_out_a_rename() {
    let mut session = compare(shop("validate", 100), shop("check_syntax", 400));
    assert_eq!(
        finding_texts(&mut session, &Lens::default()),
        [
            "+3,000 total makes more calls of copy (libdoc), at shop.c:21. 100 calls become 400. This cause is 100% of the change.",
            "Only moved: check_syntax takes the place of validate."
        ]
    );
    let Answer::Picture(picture) =
        session.answer(&Lens::default(), &Question::Picture(query(graph(3))))
    else {
        panic!("no picture")
    };
    let coloured = picture
        .items
        .iter()
        .filter(|item| item.class.contains("worse") || item.class.contains("better"));
    assert_eq!(
        Vec::from_iter(coloured.map(|item| item.tooltip.lines().next().unwrap())),
        ["total"]
    );
}

#[test]
fn a_limit_on_any_function_judges_net_changes() {
    let breaches = |copies, lens: &Lens| {
        let request = Request {
            limits: Limits {
                any_function: Some(5.0),
                ..Limits::default()
            },
            ..Request::new(Style::Text, 5)
        };
        compare(shop("validate", 100), shop("check_syntax", copies))
            .differences(lens, &request, None)
            .judgement
            .breaches
    };
    assert_eq!(breaches(100, &Lens::default()), [""; 0]);
    assert_eq!(breaches(100, &filtered("check_syntax")), [""; 0]);
    assert_eq!(
        breaches(400, &Lens::default()),
        ["The net change of total, +3,000, is more than 5% of the total."]
    );
    assert_eq!(
        breaches(400, &filtered("copy")),
        ["The net change of copy, +3,000, is more than 5% of the total."]
    );
}

#[test]
fn a_comment_on_a_pull_request_leads_with_the_verdict_and_the_causes() {
    let session = compare(shop("validate", 100), shop("validate", 400));
    let Printout::Verbatim(text) = session
        .differences(&Lens::default(), &Request::new(Style::Markdown, 5), None)
        .printout
    else {
        panic!("no Markdown")
    };
    let paragraphs: Vec<_> = text.split("\n\n").collect();
    assert!(
        paragraphs[0].contains("Slower. The total grew by 50.0%")
            && paragraphs[1].starts_with("- **+3,000** total makes more calls"),
        "{text}"
    );
}

#[test]
fn a_driver_is_not_blamed_for_a_change_within_the_package_that_it_drives() {
    let run = |cost: u32| {
        let way = "main (/srv/bench.py:3);load (/venv/site-packages/pack/api.py:5)";
        format!(
            "{way};scan (/venv/site-packages/pack/scan.py:9) {cost}\n{way};build (/venv/site-packages/pack/tree.py:2) 500\nmain (/srv/bench.py:4) 10\n"
        )
    };
    let texts = finding_texts(&mut compare(run(400), run(1400)), &Lens::default());
    assert!(
        texts[0].starts_with("+1,000 scan costs more, at scan.py:9"),
        "{texts:?}"
    );
}

#[test]
fn the_source_shows_the_change_of_each_line() {
    let mut session = compare(shop("validate", 100), shop("validate", 400));
    let total = finding_list(&mut session, &Lens::default())[0]
        .function
        .unwrap();
    let listing = table(&mut session, &Lens::default(), all_rows(lines(total)));
    let changed: Vec<_> = cells(&listing, &["position", "change"])
        .into_iter()
        .filter(|row| row.contains('+'))
        .collect();
    assert_eq!(changed, ["21 +3,000"]);
}

#[test]
fn a_function_stays_itself_when_its_package_renames_its_file() {
    let run = |file: &str, cost: u32| {
        let function =
            |name, cost| format!("fl=/app/node_modules/pack/{file}\nfn={name}\n1 {cost}\n");
        format!(
            "events: Ir\n{}{}",
            function("parse", cost),
            function("match", 500)
        )
    };
    let mut session = compare(run("pack.js", 400), run("dist/index.js", 900));
    let listed = table(&mut session, &Lens::default(), all_rows(functions()));
    assert_eq!(
        cells(&listed, &["name", "self-both"]),
        ["parse 400 → 900", "match 500 → 500"]
    );
}

#[test]
fn a_function_that_v8_has_inlined_is_named_beside_its_host() {
    let run = |hot_line: u32| {
        let node = |id, name, line: u32, hits, ticks_at: u32, children| {
            format!(
                r#"{{"id":{id},"callFrame":{{"functionName":"{name}","scriptId":"1","url":"file:///app/a.js","lineNumber":{line},"columnNumber":0}},
                "hitCount":{hits},"children":[{children}],"positionTicks":[{{"line":{ticks_at},"ticks":{hits}}}]}}"#
            )
        };
        let root = r#"{"id":1,"callFrame":{"functionName":"(root)","scriptId":"0","url":"","lineNumber":-1,"columnNumber":-1},"children":[2]}"#;
        let nodes = [
            root.into(),
            node(2, "render", 10, 9, hot_line, "3"),
            node(3, "escape", 1, 1, 3, ""),
        ]
        .join(",");
        let deltas = ["1000"; 10].join(",");
        let text = format!(
            r#"{{"nodes":[{nodes}],"startTime":0,"endTime":11000,"samples":[3,2,2,2,2,2,2,2,2,2],"timeDeltas":[{deltas}]}}"#
        );
        finding_texts(&mut open(text), &Lens::default()).remove(0)
    };
    assert!(
        run(3).ends_with("Its costliest line is one of escape, which V8 has inlined."),
        "{}",
        run(3)
    );
    assert!(!run(12).contains("inlined"));
}

#[test]
fn every_fixture_is_the_same_as_itself() {
    for (path, profile) in fixtures() {
        let mut session = Session::new(profile.clone());
        session.set_baseline(Some(profile)).unwrap();
        let verdict = overview(&mut session, &Lens::default())
            .verdict
            .unwrap()
            .to_string();
        assert!(
            verdict.starts_with("About the same."),
            "{path:?}: {verdict}"
        );
        assert_eq!(finding_list(&mut session, &Lens::default()), [], "{path:?}");
    }
}
