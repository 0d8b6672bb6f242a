//! What a file does not know is never shown as a fact.

mod support;

use profscope_analysis::{Accuracy, Graph, Measure, Selection};
use profscope_model::profile::{
    Builder, Capabilities, Event, Evidence, Format, Part, Profile, Rows, Unit,
};
use profscope_protocol::*;
use profscope_views::Session;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use support::*;

/// Xdebug rounds each line, and gprof each time.
const MOST_PERCENT: f64 = 103.0;
/// Each of a sentence's figures is rounded to a tenth.
const MOST_PERCENT_IN_SENTENCE: f64 = 100.2;

fn sentences(session: &mut Session, lens: &Lens) -> Vec<String> {
    finding_texts(session, lens)
}

fn percentages(text: &str) -> Vec<f64> {
    let figure = |word: &str| {
        let digits = word.trim_end_matches([',', '.', ';']).strip_suffix('%')?;
        digits.trim_start_matches(['≈', '≥', '<']).parse().ok()
    };
    text.split_whitespace().filter_map(figure).collect()
}

/// Gives how many sentences it has checked.
fn check_shares(profile: Profile, name: &str) -> usize {
    // What frees memory has a cost below 0, which lets the rest exceed the total.
    let event = profscope_analysis::default_measure(&profile);
    let has_negative = |rows: &Rows| rows.values(event).iter().any(|&cost| cost < 0);
    let frees = |part: &Part| has_negative(&part.self_cost) || has_negative(&part.stacks);
    if profile.parts.iter().any(frees) {
        return 0;
    }
    let (mut session, lens) = (Session::new(profile), Lens::default());
    let rows = table(&mut session, &lens, all_rows(functions())).rows;
    for cell in rows.iter().flat_map(|row| &row.cells) {
        let shares = percentages(&cell.aside);
        assert!(
            shares.iter().all(|&share| share <= MOST_PERCENT),
            "{name}: {shares:?}"
        );
    }
    let sentences = sentences(&mut session, &lens);
    for finding in finding_list(&mut session, &lens) {
        // The shares within a sentence are parts of the finding's figure, or of the whole run.
        let whole = percentages(&finding.figure)
            .first()
            .copied()
            .unwrap_or(100.0);
        for sentence in finding.text().split(". ") {
            let parts = percentages(&sentence.replace(['(', ')'], ""));
            assert!(
                whole <= MOST_PERCENT
                    && parts.iter().sum::<f64>() <= whole + MOST_PERCENT_IN_SENTENCE - 100.0
                    && !parts.contains(&0.0),
                "{name}: {} {sentence}",
                finding.figure
            );
        }
    }
    sentences.len()
}

#[test]
fn no_share_exceeds_the_whole_in_any_fixture_whole_or_cut() {
    const CUTS: usize = 7;
    let (mut in_whole, mut in_cut) = (0, 0);
    for (path, profile) in fixtures() {
        in_whole += check_shares(profile, &path.display().to_string());
        let bytes = std::fs::read(&path).unwrap();
        for end in (1..CUTS).map(|cut| bytes.len() * cut / CUTS) {
            if let Ok(cut) = profscope_readers::open::read(&bytes[..end], Default::default()) {
                in_cut += check_shares(cut, &format!("{} cut at {end}", path.display()));
            }
        }
    }
    assert!(in_whole > 100 && in_cut > 100, "{in_whole} {in_cut}");
}

/// The inclusive cost of each function, as the table has it.
fn inclusive_costs(stacks: &[(Vec<String>, u32)]) -> Vec<String> {
    let line = |(stack, cost): &(Vec<String>, u32)| format!("{} {cost}\n", stack.join(";"));
    let text: String = stacks.iter().map(line).collect();
    rows(&text, &Lens::default(), functions(), &["name", "inclusive"])
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(25), failure_persistence: None, ..Config::with_cases(200) })]

    /// The stacks are those of a program of six functions that call each other, below `main`.
    #[test]
    fn a_limit_on_the_depth_leaves_no_wrong_inclusive_cost_unmarked(
        calls in prop::collection::vec((prop::collection::vec(0..6, 1..60), 10..50u32), 1..12),
        limit in 20..40usize,
    ) {
        let stack = |calls: &Vec<i32>| {
            let names = calls.iter().map(|number| format!("f{number}"));
            Vec::from_iter(["main".to_owned()].into_iter().chain(names))
        };
        let whole: Vec<_> = calls.iter().map(|(calls, cost)| (stack(calls), *cost)).collect();
        let cut = |(stack, cost): &(Vec<String>, u32)| (stack[stack.len().saturating_sub(limit)..].to_vec(), *cost);
        let right = inclusive_costs(&whole);
        prop_assert!(right.iter().all(|row| !row.contains('≥')));
        for row in inclusive_costs(&Vec::from_iter(whole.iter().map(cut))) {
            prop_assert!(row.contains('≥') || right.contains(&row), "{} is not in {:?}", row, right);
        }
    }
}

#[test]
fn the_summary_divides_no_run_whose_stacks_have_lost_their_callers() {
    let divides = |text: &str| {
        let mut session = open(text);
        assert!(session.info().warnings[0].text.contains("lower bounds"));
        let sentences = sentences(&mut session, &Lens::default());
        sentences.into_iter().find(|text| text.contains("divides"))
    };
    let deep = "down;".repeat(126);
    // The run is divided only where no function stands out, so each cost is spread over many.
    let spread = |way: &str, cost| {
        String::from_iter((0..cost).map(|step| format!("{way};f{}_{step} 10\n", way.len())))
    };
    assert_eq!(
        divides(&(spread("main;a;spin", 25) + &spread(&format!("{deep}spin"), 75))),
        None
    );
    assert_eq!(
        divides(&(spread("main;a;copy", 20) + &spread("main;b", 50) + &spread("copy", 30))),
        None
    );
    assert_eq!(
        divides(&(spread("main;a", 58) + &spread("main;bb", 40) + &format!("{deep}spin 20\n")))
            .unwrap(),
        "No function stands out. The run divides into a ≥58.0% and bb ≥40.0%."
    );
    // perf's limit shows even behind the name of the program, which stackcollapse-perf.pl puts first.
    let named = open(format!("app;main;a 25\napp;{deep}spin 75\n"));
    assert_eq!(named.info().warnings.len(), 1);
}

#[test]
fn cut_stacks_mark_the_calls_of_a_line_and_the_edges_that_pass_other_functions() {
    let mut profile = read(
        "main (a.py:1);load (a.py:5);read (a.py:7);copy (a.py:9) 60\nmain (a.py:2);save (a.py:3) 40\n",
    );
    profile.capabilities.has_cut_stacks = true;
    let functions = [0, 3].map(profscope_model::profile::FunctionId);
    let measure = Measure::of_event(&profile, 0);
    let graph = Graph::new(Selection::new(&profile, &[0], &measure));
    assert_eq!(graph.routes(&functions)[0].call.accuracy, Accuracy::AtLeast);

    let lens = Lens {
        joins_names: true,
        ..Lens::default()
    };
    let rows = table(
        &mut Session::new(profile),
        &lens,
        all_rows(lines(Key::of_number(0))),
    )
    .rows;
    let cells: Vec<_> = rows
        .iter()
        .flat_map(|row| &row.cells)
        .map(|cell| &*cell.text)
        .collect();
    assert!(
        cells.contains(&"≥60") && cells.contains(&"≥40"),
        "{cells:?}"
    );
}

#[test]
fn a_snapshot_without_stacks_is_compared_by_its_total_alone() {
    let sizes = |bytes| format!("mem_heap_B={bytes}\nmem_heap_extra_B=0\nmem_stacks_B=0");
    let mut session = open(format!(
        "desc: (none)\ncmd: ./a\ntime_unit: i\nsnapshot=0\ntime=0\n{}\nheap_tree=empty\nsnapshot=1\ntime=9\n{}\n\
         heap_tree=peak\nn1: 900 (heap allocation functions)\n n0: 900 0x1: grow (a.c:1)\n",
        sizes(850),
        sizes(900)
    ));
    let lens = Lens {
        against: Some(Against::Slice(Slice {
            parts: Some(vec![0]),
            ..Slice::default()
        })),
        ..Lens::default()
    };
    let verdict = overview(&mut session, &lens).verdict.unwrap().to_string();
    assert!(
        verdict.starts_with("Totals: 850 B → 900 B. Only the totals") && !verdict.contains("grow"),
        "{verdict}"
    );
    let rows = table(&mut session, &lens, all_rows(functions())).rows;
    let texts: Vec<_> = rows[0].cells.iter().map(|cell| &*cell.text).collect();
    assert!(
        texts.contains(&"–") && !texts.iter().any(|text| text.contains('+')),
        "{texts:?}"
    );
}

#[test]
fn equal_shares_are_called_that() {
    let run = |scale: u32| {
        format!(
            "events: Ir\nfn=a\n1 {}\nfn=b\n1 {}\n",
            7 * scale,
            11 * scale
        )
    };
    let lens = Lens {
        shares: true,
        ..Lens::default()
    };
    let verdict = overview(&mut compare(run(3), run(1)), &lens).verdict;
    assert!(verdict.unwrap().to_string().ends_with(" No share changed."));
}

#[test]
fn a_filter_leaves_a_group_the_figures_of_its_matches() {
    let by_object = TableKind::Functions {
        grouping: Some(Grouping::Object),
        within: None,
        extras: Vec::new(),
    };
    assert_eq!(
        rows(
            SMALL,
            &filtered("draw"),
            by_object,
            &["name", "self", "inclusive"]
        ),
        ["app 40 90"]
    );
}

/// As cProfile has it: `exec` runs the script, and also the module that `enrich` imports late.
fn script_with_late_import() -> Profile {
    let mut out = Builder::new(Format::new("pstats", "cProfile"));
    out.event(Event::new("ticks", "", Unit::Count));
    out.set_capabilities(Capabilities {
        evidence: Evidence::Stated,
        counts_calls: true,
        ..Capabilities::default()
    });
    // Each with its self cost, its inclusive cost and its callers, which call it once at that cost.
    let functions = [
        ("exec", 0, 1000, &[("enrich", 10)][..]),
        ("script", 0, 1000, &[("exec", 1000)]),
        ("module", 10, 10, &[("exec", 10)]),
        ("clean", 600, 600, &[("script", 600)]),
        ("enrich", 90, 400, &[("script", 400)]),
        ("parse", 200, 300, &[("enrich", 300), ("group", 150)]),
        ("group", 100, 250, &[("parse", 250)]),
    ];
    for (name, self_cost, inclusive, callers) in functions {
        let id = out.function_named(name, "", "");
        out.add_self_cost(id, &[self_cost]);
        out.state_inclusive(id, &[inclusive]);
        for &(caller, cost) in callers {
            let caller = out.function_named(caller, "", "");
            out.add_edge(caller, id, 1, Some(&[cost]));
        }
    }
    out.finish().unwrap()
}

#[test]
fn an_import_does_not_put_the_whole_script_within_a_function() {
    let mut session = Session::new(script_with_late_import());
    let lens = Lens {
        focus: Some(Focus::Function(id(&session, "enrich"))),
        ..Lens::default()
    };
    let focused = table(&mut session, &lens, all_rows(functions()));
    assert_eq!(
        cells(&focused, &["name", "self"])
            .join(", ")
            .replace('≈', ""),
        "parse 200, group 100, enrich 90, module 10, exec 0"
    );
    let whole = table(&mut session, &Lens::default(), all_rows(functions()));
    let names = cells(&whole, &["name"]);
    let is_marked = |row: &Row| row.badges.iter().any(|badge| badge.text == "↻");
    let marked = names
        .iter()
        .zip(&whole.rows)
        .filter(|(_, row)| is_marked(row));
    assert_eq!(Vec::from_iter(marked.map(|(name, _)| name)), ["parse"]);
}

#[test]
fn nameless_code_is_called_by_its_library() {
    let sample =
        "app 7 1.000000: 10 cycles:\n\t10 [unknown] (/lib/libz.so.1)\n\t20 main+0x1 (/srv/app)\n\n";
    let sentences = sentences(&mut open(sample), &Lens::default());
    assert!(
        sentences[0].contains("code without symbols (libz)"),
        "{sentences:?}"
    );
}

#[test]
fn an_anonymous_function_is_found_without_its_place() {
    let mut session = open("main (job.py:3);load.<listcomp> (job.py:9) 5\nmain (job.py:4) 1\n");
    let lens = Lens {
        joins_names: true,
        ..Lens::default()
    };
    let found = session.function_named(&lens, "load.<listcomp>").unwrap();
    let Ok(Focus::Function(key)) = session.focus_named("load.<listcomp>", true) else {
        panic!("no focus");
    };
    let [by_key, by_number] =
        [key, Key::of_number(found.0)].map(|key| session.answer(&lens, &Question::Details(key)));
    assert_eq!(by_key, by_number);
}
