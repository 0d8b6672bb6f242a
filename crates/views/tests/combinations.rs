//! Random runs whose every stack is known, seen through random combinations of event, parts, folding, hiding, focus,
//! grouping, swapping and redaction. Each figure on the screen is held against the stacks.

mod support;

use profscope_model::profile::{Profile, merge};
use profscope_protocol::*;
use profscope_views::Session;
use profscope_views::export::diff::{Request, Style};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use support::*;

const FUNCTIONS: usize = 6;
const THREADS: usize = 3;
const EVENTS: [&str; 2] = ["A", "B"];

/// One activation of a function: the stack from function 0 down to it, and its self cost by event.
#[derive(Debug, Clone)]
struct Call {
    stack: Vec<usize>,
    costs: [i64; 2],
}

/// The calls of each thread.
#[derive(Clone)]
struct Run(Vec<Vec<Call>>);

impl std::fmt::Debug for Run {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let thread = |calls: &Vec<Call>| {
            calls
                .iter()
                .map(|call| format!("{:?}{:?} ", call.stack, call.costs))
                .collect()
        };
        f.write_str(
            &self
                .0
                .iter()
                .map(thread)
                .collect::<Vec<String>>()
                .join("| "),
        )
    }
}

/// How a profiler writes a run down.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Form {
    CallGraph,
    /// As Callgrind does: a function that is already on the stack gets `'2`.
    Levels,
    Stacks,
}

#[derive(Debug, Clone)]
struct Choices {
    form: Form,
    event: usize,
    threads: Option<Vec<u32>>,
    joins_names: bool,
    hidden: Vec<usize>,
    focus: Option<usize>,
}

fn any_thread() -> impl Strategy<Value = Vec<Call>> {
    let call = (
        any::<prop::sample::Index>(),
        1..FUNCTIONS,
        [1i64..1000, 1i64..1000],
    );
    prop::collection::vec(call, 2..10).prop_map(|drawn| {
        let mut calls = vec![Call {
            stack: vec![0],
            costs: [1, 2],
        }];
        for (caller, callee, costs) in drawn {
            let stack = [&caller.get(&calls).stack[..], &[callee]].concat();
            if calls.iter().all(|call| call.stack != stack) {
                calls.push(Call { stack, costs });
            }
        }
        calls
    })
}

fn any_run() -> impl Strategy<Value = Run> {
    prop::collection::vec(any_thread(), THREADS).prop_map(Run)
}

fn any_choices() -> impl Strategy<Value = Choices> {
    let form = prop::sample::select(vec![Form::CallGraph, Form::Levels, Form::Stacks]);
    let threads = prop::option::of(prop::sample::subsequence(vec![0, 1, 2], 1..THREADS));
    let hidden = prop::collection::vec(0..FUNCTIONS, 0..3);
    (
        form,
        0..2usize,
        threads,
        any::<bool>(),
        hidden,
        prop::option::of(0..FUNCTIONS),
    )
        .prop_map(|(form, event, threads, joins_names, mut hidden, focus)| {
            // The page ends a focus when its function is hidden.
            hidden.retain(|&function| Some(function) != focus);
            Choices {
                form,
                event: if form == Form::Stacks { 0 } else { event },
                threads,
                joins_names,
                hidden,
                focus,
            }
        })
}

/// Functions 0 and 3 are of one class, and so on, though each of another instance of its template.
fn name(function: usize) -> String {
    format!("Class{}<T{function}>::f{function}", function % 3)
}

fn names(stack: &[usize], with_levels: bool) -> Vec<String> {
    let level = |at: usize| {
        if with_levels && stack[..at].contains(&stack[at]) {
            "'2"
        } else {
            ""
        }
    };
    (0..stack.len())
        .map(|at| name(stack[at]) + level(at))
        .collect()
}

impl Run {
    /// Each thread is a file, and the files are added up.
    fn profile(&self, form: Form) -> Profile {
        let file = |(number, calls): (usize, &Vec<Call>)| {
            let text = if form == Form::Stacks {
                folded(calls)
            } else {
                callgrind(calls, form == Form::Levels)
            };
            (format!("thread-{number}"), read(text))
        };
        merge(self.0.iter().enumerate().map(file).collect()).unwrap()
    }

    /// The stacks of the chosen threads with their costs, as recorded.
    fn stacks(&self, choices: &Choices) -> Vec<(Vec<String>, i64)> {
        let is_chosen = |thread: usize| {
            choices
                .threads
                .as_ref()
                .is_none_or(|chosen| chosen.contains(&(thread as u32)))
        };
        let calls = (0..THREADS)
            .filter(|&thread| is_chosen(thread))
            .flat_map(|thread| &self.0[thread]);
        let with_levels = choices.form == Form::Levels && !choices.joins_names;
        calls
            .map(|call| (names(&call.stack, with_levels), call.costs[choices.event]))
            .collect()
    }

    /// The same after focusing and hiding. A function that the run lacks is neither.
    fn shown_stacks(&self, choices: &Choices, session: &Session) -> Vec<(Vec<String>, i64)> {
        let mut stacks = self.stacks(choices);
        for (stack, _) in &mut stacks {
            if let Some(focus) = choices
                .focus
                .filter(|&focus| id_of(session, focus).is_some())
            {
                stack.drain(
                    ..stack
                        .iter()
                        .position(|frame| *frame == name(focus))
                        .unwrap_or(stack.len()),
                );
            }
            stack.retain(|frame| choices.hidden.iter().all(|&hidden| *frame != name(hidden)));
        }
        stacks
    }
}

fn folded(calls: &[Call]) -> String {
    calls
        .iter()
        .map(|call| {
            format!(
                "{} {}\n",
                names(&call.stack, false).join(";"),
                call.costs[0]
            )
        })
        .collect()
}

fn callgrind(calls: &[Call], with_levels: bool) -> String {
    let mut text = format!(
        "creator: {}\nevents: A B\nfl=a.cc\n",
        if with_levels { "callgrind-3" } else { "other" }
    );
    let sums = |is_counted: &dyn Fn(&Call) -> bool| {
        [0, 1].map(|event| {
            calls
                .iter()
                .filter(|call| is_counted(call))
                .map(|call| call.costs[event])
                .sum::<i64>()
        })
    };
    for call in calls {
        let (stack, [a, b]) = (names(&call.stack, with_levels), call.costs);
        text += &format!("fn={}\n{} {a} {b}\n", stack[stack.len() - 1], stack.len());
        if let [.., caller, callee] = &stack[..] {
            let [a, b] = sums(&|inner| inner.stack.starts_with(&call.stack));
            text += &format!("fn={caller}\ncfn={callee}\ncalls=1 1\n1 {a} {b}\n");
        }
    }
    let [a, b] = sums(&|_| true);
    text + &format!("totals: {a} {b}\n")
}

fn id_of(session: &Session, function: usize) -> Option<Key> {
    let Ok(Focus::Function(id)) = session.focus_named(&name(function), false) else {
        return None;
    };
    Some(id)
}

fn lens(choices: &Choices, session: &Session) -> Lens {
    Lens {
        event: (choices.form != Form::Stacks).then(|| EVENTS[choices.event].into()),
        slice: Slice {
            parts: choices.threads.clone(),
            ..Slice::default()
        },
        hidden: choices
            .hidden
            .iter()
            .filter_map(|&function| id_of(session, function))
            .map(Hidden::Function)
            .collect(),
        focus: choices
            .focus
            .and_then(|function| id_of(session, function))
            .map(Focus::Function),
        joins_names: choices.joins_names,
        full_names: true,
        ..Lens::default()
    }
}

fn cost_where(stacks: &[(Vec<String>, i64)], is_counted: impl Fn(&[String]) -> bool) -> i64 {
    stacks
        .iter()
        .filter(|(stack, _)| is_counted(stack))
        .map(|(_, cost)| cost)
        .sum()
}

fn leading_number(text: &str) -> i64 {
    text.split(' ')
        .next()
        .unwrap()
        .replace(',', "")
        .parse()
        .unwrap_or_else(|_| panic!("no figure in `{text}`"))
}

fn cell<'a>(table: &Table, row: &'a Row, key: &str) -> Option<&'a Cell> {
    table
        .columns
        .iter()
        .position(|column| column.key == key)
        .map(|column| &row.cells[column])
}

/// A figure without a mark is the true one, and a lower bound is no more.
#[track_caller]
fn assert_honest(cell: &Cell, truth: i64, what: &str) {
    match cell.text.chars().next() {
        Some('≈') => {}
        Some('≥') => assert!(
            leading_number(&cell.exact) <= truth,
            "{what}: {} but {truth} is true",
            cell.exact
        ),
        _ => assert_eq!(leading_number(&cell.exact), truth, "{what}"),
    }
}

fn header_total(session: &mut Session, lens: &Lens, event: usize) -> i64 {
    let Answer::ProfileInfo(info) = session.answer(lens, &Question::ProfileInfo) else {
        panic!("not a summary")
    };
    let first_total = info.facts.len() - info.events.len();
    let total = leading_number(&info.facts[first_total + event].1);
    assert_eq!(
        leading_number(info.events[event].label.rsplit(' ').next().unwrap()),
        total
    );
    total
}

fn by_class() -> TableKind {
    TableKind::Functions {
        grouping: Some(Grouping::Scope),
        within: None,
        extras: Vec::new(),
    }
}

/// The rows of an exported table without their names, in any order.
fn figures(
    session: &mut Session,
    lens: &Lens,
    kind: TableKind,
    redact: Option<Redact>,
) -> Vec<String> {
    let text = String::from_utf8(
        session
            .export(lens, &Export::Csv(all_rows(kind)), redact)
            .unwrap()
            .bytes,
    )
    .unwrap();
    let is_figure =
        |cell: &&str| !cell.contains(['<', ':', '.']) && !cell.starts_with(['s', 'f', 'C']);
    let mut rows: Vec<_> = text
        .lines()
        .map(|row| {
            row.split(',')
                .filter(is_figure)
                .collect::<Vec<_>>()
                .join(" ")
        })
        .collect();
    rows.sort();
    rows
}

proptest! {
    #![proptest_config(Config { cases: 300, rng_seed: RngSeed::Fixed(12), failure_persistence: None, ..Config::default() })]

    #[test]
    fn each_figure_is_true_or_marked_and_the_same_in_all_views(run in any_run(), choices in any_choices()) {
        let mut session = Session::new(run.profile(choices.form));
        let (lens, stacks) = (lens(&choices, &session), run.shown_stacks(&choices, &session));
        let total = cost_where(&stacks, |_| true);
        prop_assert_eq!(header_total(&mut session, &lens, choices.event), total);

        let listed = table(&mut session, &lens, all_rows(functions()));
        let tree = TableKind::Tree { bottom_up: false, open: Some(Vec::new()), with_start_up: true };
        let roots = table(&mut session, &lens, all_rows(tree));
        for row in &listed.rows {
            let (name, self_cost) = (&row.cells[0].text, cell(&listed, row, "self").unwrap());
            assert_honest(self_cost, cost_where(&stacks, |stack| stack.last() == Some(name)), name);
            let share = format!("({:.2}%)", 100.0 * (leading_number(&self_cost.exact) as f64 / total as f64));
            prop_assert!(self_cost.exact.contains(&share), "{} is not a share of {}", self_cost.exact, total);
            let inclusive = cell(&listed, row, "inclusive").unwrap();
            assert_honest(inclusive, cost_where(&stacks, |stack| stack.contains(name)), name);

            let question = Question::Details(row.function.unwrap());
            let Answer::Details(details) = session.answer(&lens, &question) else { panic!("not details") };
            prop_assert_eq!([&details.figures[0].1, &details.figures[1].1], [&self_cost.exact, &inclusive.exact]);
            if lens.focus == row.function.map(Focus::Function) && !roots.rows.is_empty() {
                prop_assert_eq!(roots.rows.iter().map(|root| root.function).collect::<Vec<_>>(), [row.function]);
                let root = cell(&roots, &roots.rows[0], "cost").unwrap();
                prop_assert_eq!(leading_number(&root.exact), leading_number(&inclusive.exact));
            }
        }
        for root in &roots.rows {
            let name = &root.cells[0].text;
            assert_honest(cell(&roots, root, "cost").unwrap(), cost_where(&stacks, |stack| stack.first() == Some(name)), name);
        }

        let classes = table(&mut session, &lens, all_rows(by_class()));
        for row in &classes.rows {
            let class = &row.cells[0].text;
            let is_member = |frame: &String| frame.starts_with(class.trim_end_matches("…>"));
            let self_cost = cost_where(&stacks, |stack| stack.last().is_some_and(is_member));
            assert_honest(cell(&classes, row, "self").unwrap(), self_cost, class);
            if let Some(inclusive) = cell(&classes, row, "inclusive") {
                assert_honest(inclusive, cost_where(&stacks, |stack| stack.iter().any(is_member)), class);
            }
        }
    }

    #[test]
    fn cost_that_is_not_shown_goes_by_its_own_name(run in any_run(), choices in any_choices()) {
        let session = Session::new(run.profile(choices.form));
        let unhidden = Choices { hidden: Vec::new(), ..choices.clone() };
        let outside = cost_where(&run.shown_stacks(&unhidden, &session), <[_]>::is_empty);
        let hidden = cost_where(&run.shown_stacks(&choices, &session), <[_]>::is_empty) - outside;
        let notices = session.notices(&lens(&choices, &session), None);
        for (place, truth) in [("outside the focus", outside), ("in hidden code", hidden)] {
            match notices.iter().find(|notice| notice.contains(place)) {
                Some(notice) if notice.starts_with("About") || notice.starts_with("Up to") => {}
                Some(notice) => prop_assert_eq!(leading_number(notice), truth, "{}", notice),
                // An estimate may come to 0, but nothing is estimated from stacks.
                None => prop_assert!(truth == 0 || choices.form != Form::Stacks, "{} is {}", truth, place),
            }
        }
    }

    #[test]
    fn a_profile_compared_with_itself_is_unchanged(run in any_run(), choices in any_choices(), swapped: bool, shares: bool) {
        let mut session = Session::new(run.profile(choices.form));
        session.set_baseline(Some(run.profile(choices.form))).unwrap();
        let lens = Lens { swapped, shares, ..lens(&choices, &session) };
        for redact in [None, Some(Redact::Paths), Some(Redact::Names)] {
            let text = session.differences(&lens, &Request::new(Style::Text, usize::MAX), redact).printout.to_string();
            prop_assert!(text.contains("The total is unchanged") && !text.contains("Δ"), "{}", text);
        }
        let classes = table(&mut session, &lens, all_rows(by_class()));
        prop_assert!(cells(&classes, &["self"]).iter().all(|difference| difference == "0"));
    }

    #[test]
    fn a_swap_exchanges_totals_figures_and_lines(runs in [any_run(), any_run()], choices in any_choices(), swapped: bool) {
        let mut session = Session::new(runs[1].profile(choices.form));
        session.set_baseline(Some(runs[0].profile(choices.form))).unwrap();
        let lens = Lens { swapped, ..lens(&choices, &session) };
        let [before, after] = if swapped { [&runs[1], &runs[0]] } else { [&runs[0], &runs[1]] };
        let stacks = [before, after].map(|run| run.shown_stacks(&choices, &session));
        prop_assert_eq!(header_total(&mut session, &lens, choices.event), cost_where(&stacks[1], |_| true));

        let listed = table(&mut session, &lens, all_rows(functions()));
        for row in &listed.rows {
            let (name, both) = (&row.cells[0].text, cell(&listed, row, "self-both").unwrap());
            let self_cost_in = |stacks: &[(Vec<String>, i64)]| cost_where(stacks, |stack| stack.last() == Some(name));
            if !both.text.starts_with('≈') {
                let shown: Vec<_> = both.exact.split(" → ").map(leading_number).collect();
                prop_assert_eq!(shown, stacks.each_ref().map(|stacks| self_cost_in(stacks)), "{}", name);
            }
            let lines = table(&mut session, &lens, all_rows(lines(row.function.unwrap())));
            let of_lines: Vec<_> = lines.rows.iter().filter_map(|line| cell(&lines, line, "self")).filter(|cell| !cell.text.is_empty()).collect();
            if choices.form != Form::Stacks {
                let recorded = if lines.note.contains("show the earlier run") { before } else { after }.stacks(&choices);
                prop_assert_eq!(of_lines.iter().map(|cell| leading_number(&cell.exact)).sum::<i64>(), self_cost_in(&recorded));
                let share = 100.0 * (leading_number(&of_lines[0].exact) as f64 / cost_where(&recorded, |_| true) as f64);
                prop_assert!(of_lines[0].exact.contains(&format!("({share:.2}%)")), "{}", of_lines[0].exact);
            }
        }
    }

    #[test]
    fn redaction_changes_no_figure(run in any_run(), choices in any_choices()) {
        let mut session = Session::new(run.profile(choices.form));
        let lens = lens(&choices, &session);
        for (kind, redact) in [functions(), by_class()].iter().flat_map(|kind| [(kind, Redact::Paths), (kind, Redact::Names)]) {
            let redacted = figures(&mut session, &lens, kind.clone(), Some(redact));
            prop_assert_eq!(redacted, figures(&mut session, &lens, kind.clone(), None));
        }
    }
}
