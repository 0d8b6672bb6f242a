//! The figures of a sum are those of its files, added up.

mod runs;
#[path = "../../readers/tests/support/mod.rs"]
mod support;

use profscope_model::profile::merge;
use runs::*;
use std::collections::BTreeMap;
use support::*;

#[test]
fn merging_adds_up_in_any_order() {
    for seed in 0..60 {
        let runs = [0, 1, 2].map(|run| Run::random(3 * seed + run, false));
        let runs = runs
            .iter()
            .filter(|run| run.0.len() > 1)
            .collect::<Vec<_>>();
        let mut truth = BTreeMap::new();
        for (stack, self_cost) in runs.iter().flat_map(|run| &run.0) {
            stack
                .iter()
                .for_each(|function| truth.entry(*function).or_insert((0, 0)).1 += self_cost);
            truth.entry(stack[stack.len() - 1]).or_default().0 += self_cost;
        }
        for form in [|run: &Run| run.callgrind(false), Run::folded] {
            let mut files: Vec<_> = runs.iter().map(|run| (String::new(), form(run))).collect();
            for _ in 0..3 {
                files.rotate_left(1);
                let merged = merge(files.clone()).unwrap();
                let graph = graph_of(&merged);
                let costs = |id| {
                    (
                        number(&merged, id),
                        (
                            graph.node(id).self_cost.unwrap(),
                            graph.node(id).inclusive.unwrap(),
                        ),
                    )
                };
                let found: BTreeMap<_, _> = graph
                    .present()
                    .map(costs)
                    .filter(|row| row.1.1 != 0)
                    .collect();
                assert_eq!(
                    (&found, merged.parts.len()),
                    (&truth, runs.len()),
                    "seed {seed}"
                );
            }
        }
    }
}

#[test]
fn merging_matches_events_by_unit_and_refuses_strangers() {
    let file = |event: &str| (String::new(), read(format!("events: {event}\nfn=f\n1 3\n")));
    for order in [["Time", "Time_(10ns)"], ["Time_(10ns)", "Time"]] {
        assert_eq!(
            Costs::of(&merge(order.map(file).into()).unwrap(), "Time_(10ns)").self_cost("f"),
            303
        );
    }
    assert!(
        merge(vec![file("Ir"), file("Time")])
            .unwrap_err()
            .message
            .contains("no event in common")
    );
}
