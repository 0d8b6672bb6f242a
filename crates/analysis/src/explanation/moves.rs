//! What only looks like a change: a function that has another name, is inlined, or is called from elsewhere.

use super::{Both, NetChange, Reason, Renames, Runs};
use profscope_model::profile::FunctionId;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Move {
    /// A function of the later run takes the place of one of the earlier run.
    Renamed(Both<FunctionId>),
    /// What was the cost of `function` is now that of `host`.
    Inlined {
        function: FunctionId,
        host: FunctionId,
    },
    /// The reverse of `Inlined`.
    Split {
        function: FunctionId,
        host: FunctionId,
    },
    /// The function costs the same, but for other callers.
    CalledElsewhere(FunctionId),
}

/// The renames of own functions, and the own functions of one run whose cost their caller has in the other.
pub(super) fn listed(
    runs: &Runs,
    lone: Both<Vec<FunctionId>>,
    renames: &Renames,
    causes: &[NetChange],
    lesser: &[NetChange],
) -> Vec<Move> {
    let is_named = |id| {
        causes.iter().any(|cause| {
                cause.function == Some(id) || matches!(cause.reason, Reason::OneRun { counterpart, .. } if counterpart == Some(id))
            })
    };
    let answered_by = |host| {
        let is_of_host = |change: &&NetChange| {
            change.function == Some(host)
                || matches!(change.reason, Reason::OneRun { caller, .. } if caller == Some(host))
        };
        causes
            .iter()
            .chain(lesser)
            .filter(is_of_host)
            .fold(0u64, |sum, change| {
                sum.saturating_add(change.amount.unsigned_abs())
            })
    };
    let with_hosts = runs.graphs.zip(lone).map(|(graph, lone)| {
        let with_host = |function: FunctionId| {
            let call = graph.main_call_to(function)?;
            let is_move = runs.is_own[function.index()]
                && runs.is_own[call.caller.index()]
                && runs.is_in_both(call.caller)
                && !is_named(function)
                && answered_by(call.caller) < call.cost?.unsigned_abs() / 2;
            is_move.then_some((function, call.caller))
        };
        Vec::from_iter(lone.into_iter().filter_map(with_host))
    });
    // A host that has both lost and gained a callee may have seen a rename, so neither is claimed.
    let Both {
        before: lost,
        after: gained,
    } = &with_hosts;
    let is_clear = |&(_, host): &(FunctionId, FunctionId)| {
        ![lost, gained]
            .iter()
            .all(|calls| calls.iter().any(|call| call.1 == host))
    };
    let inlined = lost
        .iter()
        .copied()
        .filter(is_clear)
        .map(|(function, host)| Move::Inlined { function, host });
    let split = gained
        .iter()
        .copied()
        .filter(is_clear)
        .map(|(function, host)| Move::Split { function, host });
    let renamed = renames
        .0
        .iter()
        .filter(|names| runs.is_own[names.after.index()] && !is_named(names.after));
    renamed
        .copied()
        .map(Move::Renamed)
        .chain(inlined)
        .chain(split)
        .collect()
}
