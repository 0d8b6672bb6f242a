//! The analyses against random runs whose whole call tree is known, and against small cases done by arithmetic.

mod runs;
#[path = "../../readers/tests/support/mod.rs"]
mod support;

use profscope_analysis::*;
use profscope_model::names::is_recursion_level;
use profscope_model::profile::Profile;
use runs::*;
use std::cell::Cell;
use support::*;

/// Random runs, each as a call graph, as one with recursion levels that are folded again, and as stacks.
fn for_each_form(check: impl Fn(&Run, &Profile, &Graph, &str)) {
    for seed in 0..1000 {
        let run = Run::random(seed, seed % 2 == 1);
        for (form, profile) in [
            ("edges", run.callgrind(false)),
            ("levels", run.callgrind(true)),
            ("stacks", run.folded()),
        ] {
            let graph = if form == "levels" {
                support::folded_graph(&profile)
            } else {
                graph_of(&profile)
            };
            check(
                &run,
                &profile,
                &graph,
                &format!("seed {seed}, {form}: {:?}", run.0),
            );
        }
    }
}

/// A figure keeps the promise of its accuracy.
#[track_caller]
fn assert_honest(figure: Option<i64>, accuracy: Accuracy, truth: i64, total: i64, case: &str) {
    let allowed = match accuracy {
        Accuracy::Exact => truth..=truth,
        Accuracy::AtLeast => 0..=truth,
        Accuracy::Estimate => 0..=total,
        Accuracy::Nested => truth..=i64::MAX,
    };
    assert!(
        allowed.contains(&figure.unwrap()),
        "{figure:?} is called {accuracy:?}, but {truth} is true; {case}"
    );
}

#[test]
fn inclusive_costs_are_as_accurate_as_they_claim_and_never_above_the_total() {
    for_each_form(|run, profile, graph, case| {
        assert_eq!(
            (graph.total, graph.unassigned()),
            (run.total(), 0),
            "{case}"
        );
        for id in graph.present() {
            let (node, truth) = (
                graph.node(id),
                run.cost_where(|stack| stack.contains(&number(profile, id))),
            );
            assert_honest(node.inclusive, node.accuracy, truth, graph.total, case);
            let is_knowable = graph.stacks.is_some()
                || node.cycle.is_none()
                || profile.names.iter().any(is_recursion_level);
            assert!(node.accuracy == Accuracy::Exact || !is_knowable, "{case}");
        }
    });
}

#[test]
fn groups_conserve_the_total_and_count_nothing_twice() {
    for_each_form(|run, profile, graph, case| {
        let group_of: Vec<_> = profile
            .function_ids()
            .map(|id| number(profile, id) as u32 % 3)
            .collect();
        let groups = group_costs(graph, &group_of, 3);
        assert_eq!(
            groups
                .iter()
                .filter_map(|group| group.self_cost)
                .sum::<i64>(),
            run.total(),
            "{case}"
        );
        for (index, group) in groups
            .iter()
            .enumerate()
            .filter(|(_, group)| group.members > 0 && graph.has_call_costs())
        {
            let truth = run.cost_where(|stack| stack.iter().any(|function| function % 3 == index));
            assert_honest(
                group.inclusive,
                group.accuracy,
                truth,
                graph.total,
                &format!("group {index}, {case}"),
            );
        }
    });
}

#[test]
fn hiding_conserves_the_total_and_charges_the_nearest_visible_caller() {
    for_each_form(|run, profile, graph, case| {
        let is_hidden = |function: usize| function % 2 == 1 || function == 4;
        let hidden = graph.hiding(|id| is_hidden(number(profile, id)));
        assert_eq!(
            (hidden.total, hidden.unassigned()),
            (run.total(), 0),
            "{case}"
        );
        for id in hidden.present() {
            let recipient = |stack: &[usize]| {
                stack
                    .iter()
                    .copied()
                    .rfind(|&function| !is_hidden(function))
            };
            let (node, truth) = (
                hidden.node(id),
                run.cost_where(|stack| recipient(stack) == Some(number(profile, id))),
            );
            assert_honest(
                node.self_cost,
                node.self_accuracy,
                truth,
                graph.total,
                &format!("{}, {case}", profile.name(id)),
            );
        }
    });
}

#[test]
fn focusing_keeps_what_runs_within_the_function() {
    let checked = Cell::new(0);
    for_each_form(|run, profile, graph, case| {
        let Some(focus) = graph.present().find(|&id| number(profile, id) == 2) else {
            return;
        };
        let focused = graph.focused(|id| id == focus);
        for id in focused.present() {
            checked.update(|count| count + 1);
            let (node, function) = (focused.node(id), number(profile, id));
            let self_cost =
                run.cost_where(|stack| stack.contains(&2) && stack.last() == Some(&function));
            let all = run.cost_where(|stack| {
                stack
                    .iter()
                    .skip_while(|&&outer| outer != 2)
                    .any(|&inner| inner == function)
            });
            let case = format!("f{function}, {case}");
            assert_honest(
                node.self_cost,
                node.self_accuracy,
                self_cost,
                graph.total,
                &case,
            );
            assert_honest(node.inclusive, node.accuracy, all, graph.total, &case);
        }
    });
    assert!(checked.get() > 100, "only {} were checked", checked.get());
}

#[test]
fn focusing_on_several_functions_keeps_what_runs_within_any() {
    for_each_form(|run, profile, graph, case| {
        let is_focus = |function: &usize| [2, 3].contains(function);
        let focused = graph.focused(|id| is_focus(&number(profile, id)));
        for id in focused.present() {
            let (node, function) = (focused.node(id), number(profile, id));
            let self_cost = run
                .cost_where(|stack| stack.iter().any(is_focus) && stack.last() == Some(&function));
            assert_honest(
                node.self_cost,
                node.self_accuracy,
                self_cost,
                graph.total,
                &format!("f{function}, {case}"),
            );
        }
    });
}

/// Whether `callee` follows `caller` directly somewhere among these functions.
fn has_call(stack: impl Iterator<Item = usize> + Clone, caller: usize, callee: usize) -> bool {
    stack
        .clone()
        .zip(stack.skip(1))
        .any(|call| call == (caller, callee))
}

#[test]
fn a_call_is_shown_with_no_more_than_the_total_and_exact_only_if_it_is() {
    for_each_form(|run, profile, graph, case| {
        for call in graph
            .calls
            .iter()
            .filter(|call| call.caller != call.callee)
            .map(|call| graph.counted_once(call))
        {
            let truth = run.cost_where(|stack| {
                has_call(
                    stack.iter().copied(),
                    number(profile, call.caller),
                    number(profile, call.callee),
                )
            });
            assert_ne!(call.accuracy, Accuracy::Nested, "{case}");
            assert_honest(
                call.cost,
                call.accuracy,
                truth,
                graph.total,
                &format!("{call:?}, {case}"),
            );
        }
    });
}

#[test]
fn a_route_has_the_cost_that_passes_between_two_chosen_functions() {
    let exact_routes = std::cell::Cell::new(0);
    for_each_form(|run, profile, graph, case| {
        let is_chosen = |function: &usize| [0, 3, 5].contains(function);
        let chosen: Vec<_> = graph
            .present()
            .filter(|&id| is_chosen(&number(profile, id)))
            .collect();
        let routes = graph.routes(&chosen);
        for &id in chosen.iter().filter(|&&id| graph.node(id).cycle.is_none()) {
            let leaving = routes
                .iter()
                .filter(|route| route.call.caller == id)
                .filter_map(|route| route.call.cost);
            assert!(
                leaving.sum::<i64>() <= graph.node(id).inclusive.unwrap(),
                "{routes:?}, {case}"
            );
        }
        for route in routes {
            let (caller, callee) = (route.call.caller, route.call.callee);
            let truth = run.cost_where(|stack| {
                has_call(
                    stack.iter().copied().filter(is_chosen),
                    number(profile, caller),
                    number(profile, callee),
                )
            });
            assert_honest(
                route.call.cost,
                route.call.accuracy,
                truth,
                graph.total,
                &format!("{route:?}, {case}"),
            );
            let way = [&[caller], &route.through[..], &[callee]].concat();
            assert!(
                way.windows(2)
                    .all(|pair| graph.callees(pair[0]).any(|call| call.callee == pair[1])),
                "{route:?}, {case}"
            );
            assert!(
                route.through.iter().all(|id| !chosen.contains(id)),
                "{route:?}, {case}"
            );
            exact_routes.set(
                exact_routes.get()
                    + usize::from(graph.stacks.is_none() && route.call.accuracy == Accuracy::Exact),
            );
        }
    });
    assert!(exact_routes.get() > 100);
}

#[test]
fn cost_that_must_have_passed_through_a_cycle_is_not_lost_on_its_route() {
    // `a` and `b` call each other a hundred levels deep, and the innermost `b` calls `end`, which has all the cost.
    let profile = read(
        "events: Ir\nfn=main\ncfn=a\ncalls=1 1\n1 1000\nfn=a\ncfn=b\ncalls=100 1\n1 100000\n\
        fn=b\ncfn=a\ncalls=99 1\n1 99000\ncfn=end\ncalls=1 1\n1 1000\nfn=end\n1 1000\n",
    );
    let costs = Costs::of(&profile, "Ir");
    let call = costs.graph.routes(&[costs.id("main"), costs.id("end")])[0].call;
    assert_eq!((call.cost, call.accuracy), (Some(1000), Accuracy::Estimate));
}

#[test]
fn a_cause_has_what_a_set_costs_on_its_behalf() {
    for_each_form(|run, profile, graph, case| {
        let (is_member, answers) = (
            |function: usize| function == 4,
            |function: usize| function < 2,
        );
        for cause in graph.causes(&|id| is_member(number(profile, id)), &|id| {
            answers(number(profile, id))
        }) {
            let nearest = |stack: &[usize]| {
                stack[..stack.iter().position(|&function| is_member(function))?]
                    .iter()
                    .copied()
                    .rfind(|&function| answers(function))
            };
            let truth =
                run.cost_where(|stack| nearest(stack) == Some(number(profile, cause.function)));
            assert_honest(
                Some(cause.cost),
                cause.accuracy,
                truth,
                graph.total,
                &format!("{cause:?}, {case}"),
            );
        }
    });
}

#[test]
fn a_trees_roots_hold_the_total_and_no_children_more_than_their_parent() {
    for_each_form(|run, _, graph, case| {
        for direction in [Direction::TopDown, Direction::BottomUp] {
            let (tree, sum) = (Tree::new(graph, direction), |branches: &[Branch]| {
                branches.iter().map(|b| b.cost).sum::<i64>()
            });
            let mut waiting = tree.children(None);
            assert_eq!(sum(&waiting), run.total(), "{case}");
            while let Some(branch) = waiting.pop() {
                let children = tree.children(Some(&branch));
                assert!(sum(&children) <= branch.cost, "{case}");
                waiting.extend(children);
            }
        }
    });
}
