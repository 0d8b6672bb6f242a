//! V8 gives the time of a function that it has inlined to the caller. The caller's samples then fall on lines of that
//! function, where the function has samples of its own from before it was inlined.

use super::item::Item;
use crate::figures::scene::{Scene, largest};
use crate::figures::sentence::Draft;
use profscope_analysis::{Spending, lines_of_spending};
use profscope_model::profile::FunctionId;

const MOST_CALLEES: usize = 16;

/// Names the inlined function in each item whose cost lies in its function's own code.
pub(super) fn name_inlined(scene: &Scene, items: &mut [Item]) {
    for item in items {
        let host = item.spending.filter(|spending| spending.callee.is_none());
        if let Some(inlined) = host.and_then(|host| inlined_callee(scene, host.function)) {
            item.add_evidence(
                Draft::from("Its costliest line is one of ")
                    .then(Draft::function(inlined))
                    .text(", which V8 has inlined"),
            );
        }
    }
}

fn inlined_callee(scene: &Scene, host: FunctionId) -> Option<FunctionId> {
    let (data, joins_names, side) = (scene.data, scene.lens.joins_names, scene.side_of(host));
    let (operand, graph) = (
        scene.projection.operands.get(side),
        scene.projection.graphs.get(side),
    );
    if !operand.profile(data).capabilities.has_builtins {
        return None;
    }
    // A closure may share a line with the function around it.
    let callees = graph
        .callees(host)
        .filter(|call| call.callee != host && !scene.is_anonymous(call.callee));
    let callees = largest(callees.map(|call| (call.cost, call.callee)), MOST_CALLEES);
    let own_code = |&id: &FunctionId| Spending {
        function: operand.id_in_file(data, id, joins_names),
        callee: None,
    };
    let wanted: Vec<_> = [host].iter().chain(&callees).map(own_code).collect();
    let lines = lines_of_spending(
        operand.selection(data),
        operand.joining(data, joins_names),
        &wanted,
    );
    let (of_host, of_callees) = lines.split_first()?;
    // In minified code, all functions are on one line.
    let costliest = of_host
        .first()
        .filter(|place| place.line != data.function(host).line)?;
    let mut found = callees
        .iter()
        .zip(of_callees)
        .filter(|(_, lines)| lines.contains(costliest));
    found.next().map(|(&id, _)| id)
}
