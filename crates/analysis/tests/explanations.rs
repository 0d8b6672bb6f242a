//! The causes of a change, against random runs and the edits that were made to them.

mod runs;
#[path = "../../readers/tests/support/mod.rs"]
mod support;

use profscope_analysis::*;
use profscope_model::profile::{FunctionId, Place};
use runs::*;
use support::*;

/// The number of a renamed function, which no random run has.
const RENAMED: usize = FUNCTIONS;

#[derive(Debug, Clone, Copy)]
enum Form {
    Stacks,
    Calls,
}

/// The run's graph, in which a function's id is the number in its name.
fn graph(run: &Run, form: Form) -> Graph {
    let line = |(stack, cost): &(Vec<usize>, i64)| {
        let names: Vec<_> = stack
            .iter()
            .map(|function| format!("f{function}"))
            .collect();
        format!("{} {cost}\n", names.join(";"))
    };
    let profile = match form {
        Form::Stacks => read(run.0.iter().map(line).collect::<String>()),
        Form::Calls => run.callgrind(false),
    };
    let ids: Vec<_> = profile
        .function_ids()
        .map(|id| FunctionId(number(&profile, id) as u32))
        .collect();
    graph_of(&profile).renumbered(&ids, RENAMED + 1)
}

fn explain(before: &Graph, after: &Graph, is_own: &[bool]) -> Explanation {
    let graphs = Both { before, after };
    let runs = Runs {
        idle: Both::default(),
        are_totals_measured: false,
        graphs,
        totals: graphs.map(|graph| graph.total),
        sample_costs: Both::default(),
        quantity: Quantity::Count,
        is_own,
        may_be_new: &|_| true,
    };
    runs.explain()
}

const ALL_OWN: &[bool] = &[true; RENAMED + 1];

fn for_each_run(check: impl Fn(u64, &Run, Form)) {
    for seed in 0..400 {
        let run = Run::random(seed, seed % 2 == 0);
        for form in [Form::Stacks, Form::Calls]
            .into_iter()
            .filter(|_| run.0.len() > 3)
        {
            check(seed, &run, form);
        }
    }
}

#[test]
fn the_causes_and_the_lesser_changes_add_up_to_the_change() {
    for_each_run(|seed, run, form| {
        let (other, mut random) = (Run::random(seed + 1000, seed % 3 == 0), Random(seed));
        let is_own: Vec<_> = (0..=RENAMED).map(|_| random.below(3) > 0).collect();
        if other.0.len() > 3 {
            let explanation = explain(&graph(run, form), &graph(&other, form), &is_own);
            let sum =
                |changes: &[NetChange]| changes.iter().map(|change| change.amount).sum::<i64>();
            assert_eq!(
                sum(&explanation.causes) + explanation.rest,
                other.total() - run.total()
            );
            assert_eq!(
                sum(&explanation.lesser),
                explanation.rest,
                "seed {seed}, {form:?}"
            );
        }
    });
}

#[test]
fn a_run_is_the_same_as_itself() {
    for_each_run(|_, run, form| {
        let explanation = explain(&graph(run, form), &graph(run, form), ALL_OWN);
        assert_eq!(explanation.verdict, Verdict::Same);
        assert!(
            explanation.causes.is_empty()
                && explanation.lesser.is_empty()
                && explanation.moves.is_empty()
        );
    });
}

#[test]
fn renaming_any_function_is_no_cause() {
    for_each_run(|seed, run, form| {
        for old in 0..FUNCTIONS {
            let rename = |stack: &Vec<usize>| {
                stack
                    .iter()
                    .map(|&each| if each == old { RENAMED } else { each })
                    .collect()
            };
            let renamed = Run(run
                .0
                .iter()
                .map(|(stack, cost)| (rename(stack), *cost))
                .collect());
            let explanation = explain(&graph(run, form), &graph(&renamed, form), ALL_OWN);
            assert_eq!(
                (explanation.verdict, explanation.causes),
                (Verdict::Same, Vec::new()),
                "seed {seed}, {form:?}, f{old}"
            );
        }
    });
}

#[test]
fn inlining_any_leaf_is_no_cause() {
    for_each_run(|seed, run, form| {
        let calls_others = |function| {
            run.0
                .iter()
                .any(|(stack, _)| stack[..stack.len() - 1].contains(&function))
        };
        for leaf in (1..FUNCTIONS).filter(|&function| !calls_others(function)) {
            let kept = run.0.iter().filter(|(stack, _)| !stack.contains(&leaf));
            let with_leaf = |(stack, cost): &(Vec<usize>, i64)| {
                (
                    stack.clone(),
                    cost + run.cost_where(|inner| inner == [&stack[..], &[leaf]].concat()),
                )
            };
            let inlined = Run(kept.map(with_leaf).collect());
            if inlined.0.len() > 3 {
                let [before, after] = [run, &inlined].map(|run| graph(run, form));
                for explanation in [
                    explain(&before, &after, ALL_OWN),
                    explain(&after, &before, ALL_OWN),
                ] {
                    assert_eq!(explanation.causes, [], "seed {seed}, {form:?}, f{leaf}");
                }
            }
        }
    });
}

#[test]
fn a_function_whose_own_code_got_dearer_is_the_only_cause() {
    for_each_run(|seed, run, form| {
        let dearer = *run.0[seed as usize % run.0.len()].0.last().unwrap();
        let is_of_it = |stack: &[usize]| stack.last() == Some(&dearer);
        let factor = 2 + run.total() / run.cost_where(is_of_it);
        let after = Run(run
            .0
            .iter()
            .map(|(stack, cost)| {
                (
                    stack.clone(),
                    cost * if is_of_it(stack) { factor } else { 1 },
                )
            })
            .collect());
        // With recursion and stacks alone, a function that the dearer one calls back is as deep as that.
        if seed % 2 == 1 || matches!(form, Form::Calls) {
            let explanation = explain(&graph(run, form), &graph(&after, form), ALL_OWN);
            let causes: Vec<_> = explanation
                .causes
                .iter()
                .map(|cause| (cause.function, cause.amount))
                .collect();
            assert_eq!(
                causes,
                [(Some(FunctionId(dearer as u32)), after.total() - run.total())],
                "seed {seed}, {form:?}"
            );
            assert_eq!(explanation.verdict, Verdict::Slower);
        }
    });
}

/// `f1` runs once and calls `f2`, each call of which costs 10 itself and makes 100 calls of `f3` at 2 each.
fn nested_loops(rows: i64) -> Graph {
    let profile = read(format!(
        "events: A\nfn=f0\n1 5\ncfn=f1\ncalls=1 1\n1 {}\nfn=f1\n1 7\ncfn=f2\ncalls={rows} 1\n1 {}\n\
         fn=f2\n1 {}\ncfn=f3\ncalls={} 1\n1 {}\nfn=f3\n1 {4}\n",
        7 + 210 * rows,
        210 * rows,
        10 * rows,
        100 * rows,
        200 * rows
    ));
    let ids: Vec<_> = profile
        .function_ids()
        .map(|id| FunctionId(number(&profile, id) as u32))
        .collect();
    graph_of(&profile).renumbered(&ids, RENAMED + 1)
}

#[test]
fn extra_calls_are_blamed_on_the_function_that_starts_them() {
    let explanation = explain(&nested_loops(20), &nested_loops(25), ALL_OWN);
    let [cause] = explanation.causes[..] else {
        panic!("{explanation:?}")
    };
    assert_eq!(
        (cause.function, cause.amount),
        (Some(FunctionId(1)), 5 * 210)
    );
    assert_eq!(
        cause.reason,
        Reason::Calls {
            callee: FunctionId(2),
            counts: Both {
                before: 20,
                after: 25
            }
        }
    );
}

fn of_stacks(stacks: &[(&[usize], i64)]) -> Graph {
    graph(
        &Run(stacks
            .iter()
            .map(|&(stack, cost)| (stack.to_vec(), cost))
            .collect()),
        Form::Stacks,
    )
}

#[test]
fn callees_that_grow_together_are_one_cause() {
    let run = |factor: i64| {
        of_stacks(&[
            (&[0, 1, 2], 300 * factor),
            (&[0, 1, 3], 200 * factor),
            (&[0, 1, 4], 100 * factor),
            (&[0, 5], 900),
        ])
    };
    let explanation = explain(&run(1), &run(2), ALL_OWN);
    let causes: Vec<_> = explanation
        .causes
        .iter()
        .map(|cause| (cause.function, cause.amount, cause.reason))
        .collect();
    assert_eq!(causes, [(Some(FunctionId(1)), 600, Reason::Even)]);
}

#[test]
fn a_helper_that_costs_more_for_only_one_caller_is_blamed_on_that_caller() {
    let run = |cost| {
        of_stacks(&[
            (&[0, 1, 3], cost),
            (&[0, 2, 3], 400),
            (&[0, 1], 50),
            (&[0, 2], 50),
        ])
    };
    let explanation = explain(&run(400), &run(900), ALL_OWN);
    let causes: Vec<_> = explanation
        .causes
        .iter()
        .map(|cause| (cause.function, cause.amount, cause.reason))
        .collect();
    assert_eq!(
        causes,
        [(
            Some(FunctionId(1)),
            500,
            Reason::OnlyCaller {
                callee: FunctionId(3)
            }
        )]
    );
}

#[test]
fn a_call_that_moves_to_another_caller_is_no_cause() {
    let run = |caller| {
        of_stacks(&[
            (&[0, caller, 3], 400),
            (&[0, 1], 50),
            (&[0, 2], 50),
            (&[0], 10),
        ])
    };
    let explanation = explain(&run(1), &run(2), ALL_OWN);
    assert_eq!(
        (explanation.causes, explanation.moves),
        (Vec::new(), vec![Move::CalledElsewhere(FunctionId(3))])
    );
}

#[test]
fn lines_are_paired_although_others_were_added_above_them() {
    let line = |line, self_cost, callees: &[u32]| PlaceCost {
        place: Place {
            line,
            ..Place::default()
        },
        self_cost,
        calls: callees
            .iter()
            .map(|&id| CallCost {
                callee: FunctionId(id),
                calls: 1,
                cost: 9,
            })
            .collect(),
        ..PlaceCost::default()
    };
    let before = [
        line(10, 5, &[1]),
        line(11, 700, &[]),
        line(12, 30, &[]),
        line(13, 5, &[2]),
    ];
    // The function has moved down by ten lines, and has a new line after its first.
    let after = [
        line(20, 5, &[1]),
        line(21, 5, &[3]),
        line(22, 700, &[]),
        line(23, 90, &[]),
        line(24, 5, &[2]),
    ];
    assert_eq!(
        match_lines(&before, &after),
        [Some(0), None, Some(1), Some(2), Some(3)]
    );
}

/// The run in which each stack is called this often, at a self cost of `price` a call.
fn of_calls(stacks: &[(&[usize], i64, i64)]) -> Graph {
    let mut text = String::from("events: A\n");
    for &(stack, calls, price) in stacks {
        let function = stack[stack.len() - 1];
        text += &format!("fn=f{function}\n1 {}\n", calls * price);
        if let [.., caller, _] = stack {
            let within = stacks.iter().filter(|other| other.0.starts_with(stack));
            let cost: i64 = within.map(|other| other.1 * other.2).sum();
            text += &format!("fn=f{caller}\ncfn=f{function}\ncalls={calls} 1\n1 {cost}\n");
        }
    }
    let profile = read(text);
    let ids: Vec<_> = profile
        .function_ids()
        .map(|id| FunctionId(number(&profile, id) as u32))
        .collect();
    graph_of(&profile).renumbered(&ids, RENAMED + 1)
}

fn blamed(explanation: &Explanation) -> Vec<(usize, i64)> {
    let brief = |cause: &NetChange| (cause.function.unwrap().index(), cause.amount);
    explanation.causes.iter().map(brief).collect()
}

#[test]
fn one_caller_that_makes_fewer_calls_does_not_hide_another_that_makes_more() {
    let run = |first, second| {
        of_calls(&[
            (&[0], 1, 9),
            (&[0, 1], 1, 9),
            (&[0, 2], 1, 9),
            (&[0, 1, 3], first, 10),
            (&[0, 2, 3], second, 10),
        ])
    };
    let mut causes = blamed(&explain(&run(100, 100), &run(190, 10), ALL_OWN));
    causes.sort();
    assert_eq!(causes, [(1, 900), (2, -900)]);
}

#[test]
fn a_rename_does_not_take_the_blame_for_a_change_beneath_it() {
    // `f1` becomes `f4`, and its callee `f2` becomes `f5`. The other callee, `f3`, keeps its name.
    let run = |stage, leaf, calls, price| {
        of_calls(&[
            (&[0], 1, 9),
            (&[0, stage], 20, 5),
            (&[0, stage, leaf], calls, price),
            (&[0, stage, 3], 20, 70),
        ])
    };
    let before = run(1, 2, 100, 10);
    let dearer = explain(&before, &run(4, 5, 100, 13), ALL_OWN);
    assert_eq!(blamed(&dearer), [(5, 300)]);
    assert_eq!(
        dearer.moves,
        [Move::Renamed(Both {
            before: FunctionId(1),
            after: FunctionId(4)
        })]
    );
    assert_eq!(
        blamed(&explain(&before, &run(4, 5, 200, 10), ALL_OWN)),
        [(4, 1000)]
    );
}

#[test]
fn a_helper_that_costs_the_same_is_not_blamed_for_a_shift_between_its_callers() {
    let run = |first, second| {
        of_stacks(&[
            (&[0, 1, 3], first),
            (&[0, 2, 3], second),
            (&[0, 1], 5),
            (&[0, 2], 5),
        ])
    };
    let mut causes = blamed(&explain(&run(100, 1900), &run(1900, 100), ALL_OWN));
    causes.sort();
    assert_eq!(causes, [(1, 1800), (2, -1800)]);
}
