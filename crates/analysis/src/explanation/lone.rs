//! The functions that only one of two runs has.

use super::significance::Significance;
use super::{Both, Quantity, Runs};
use crate::Graph;
use profscope_model::profile::FunctionId;
use std::cmp::Reverse;

/// Of the functions that only one run has, this many of the costliest are examined.
const MOST_EXAMINED: usize = 200;

pub(super) fn cost(graph: &Graph, id: FunctionId) -> i64 {
    let node = graph.node(id);
    node.inclusive.or(node.self_cost).unwrap_or(0)
}

/// For each run, the costliest functions that the other lacks. Among samples, small ones come and go by chance.
pub(super) fn in_one_run(runs: &Runs, significance: &Significance) -> Both<Vec<FunctionId>> {
    let least_share = if runs.quantity == Quantity::Time {
        0.02
    } else {
        0.001
    };
    runs.graphs
        .zip(runs.sample_costs)
        .map(|(graph, sample_cost)| {
            let least = (least_share * significance.whole()).max(10.0 * sample_cost);
            let is_lone = |&id: &FunctionId| {
                !runs.is_in_both(id) && cost(graph, id) as f64 >= least && (runs.may_be_new)(id)
            };
            let mut lone: Vec<_> = graph.present().filter(is_lone).collect();
            lone.sort_by_key(|&id| Reverse(cost(graph, id)));
            lone.truncate(MOST_EXAMINED);
            lone
        })
}
