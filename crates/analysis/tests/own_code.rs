//! Charging library calls to own functions, against random runs whose whole call tree is known.

mod runs;
#[path = "../../readers/tests/support/mod.rs"]
mod support;

use profscope_analysis::{Accuracy, Folding, Graph};
use profscope_model::profile::Profile;
use runs::*;
use support::Random;

/// `is_own` is by the number in a function's name.
fn for_each_run(check: impl Fn(&Run, &[bool], &Profile, &Graph, &[bool])) {
    for seed in 0..500 {
        let (run, mut random) = (Run::random(seed, seed % 2 == 0), Random(seed + 1));
        let is_own: Vec<_> = (0..FUNCTIONS).map(|_| random.below(2) == 0).collect();
        for profile in [run.folded(), run.callgrind(false)] {
            let by_id: Vec<_> = profile
                .function_ids()
                .map(|id| is_own[number(&profile, id)])
                .collect();
            check(&run, &is_own, &profile, &graph_of(&profile), &by_id);
        }
    }
}

#[test]
fn an_exact_charge_is_the_cost_of_the_stacks_that_leave_own_code_there() {
    for_each_run(|run, is_own, profile, graph, by_id| {
        let charges = graph.charges(by_id);
        for call in charges.all() {
            let pair = [call.caller, call.entry].map(|id| number(profile, id));
            let expected = run.cost_where(|stack| {
                let last_own = stack.iter().rposition(|&function| is_own[function]);
                last_own.is_some_and(|at| stack[at..].starts_with(&pair))
            });
            assert!(graph.stacks.is_none() || call.accuracy == Accuracy::Exact);
            assert!(
                call.accuracy != Accuracy::Exact || call.cost == expected,
                "{call:?} of {:?}",
                run.0
            );
        }
    });
}

#[test]
fn own_functions_and_the_cost_outside_them_add_up_to_the_total() {
    for_each_run(|run, is_own, _, graph, by_id| {
        let charges = graph.charges(by_id);
        let of_own: i64 = graph
            .present()
            .filter(|id| by_id[id.index()])
            .map(|id| charges.cost_of(graph, id))
            .sum();
        assert_eq!(of_own + charges.outside(), run.total());
        if graph.stacks.is_some() || is_own[0] {
            assert_eq!(
                charges.outside(),
                run.cost_where(|stack| stack.iter().all(|&function| !is_own[function])),
                "{:?}",
                run.0
            );
        }
    });
}

#[test]
fn folding_keeps_own_functions_as_they_are_and_loses_only_what_is_outside_them() {
    for_each_run(|_, _, _, graph, is_own| {
        let folded = graph.folded(Folding {
            is_own,
            opened: &[],
        });
        assert_eq!(folded.unassigned(), graph.charges(is_own).outside());
        for id in graph.present().filter(|id| is_own[id.index()]) {
            let [before, after] =
                [graph, &folded].map(|graph| (graph.node(id).self_cost, graph.node(id).inclusive));
            assert_eq!(before, after);
        }
        assert!(
            folded
                .calls
                .iter()
                .all(|call| is_own[call.caller.index()] || is_own[call.callee.index()])
        );
    });
}

#[test]
fn hiding_a_member_of_a_cycle_charges_nothing_twice() {
    for_each_run(|run, _, _, graph, is_own| {
        for hidden in graph.present() {
            let visible = graph.hiding(|id| id == hidden);
            let charges = visible.charges(is_own);
            let of_own: i64 = visible
                .present()
                .filter(|id| is_own[id.index()])
                .map(|id| charges.cost_of(&visible, id))
                .sum();
            // Hiding rounds each share by itself.
            assert!(
                of_own <= run.total() + FUNCTIONS as i64,
                "{hidden:?} of {:?}",
                run.0
            );
        }
    });
}
