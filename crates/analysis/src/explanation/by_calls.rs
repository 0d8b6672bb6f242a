//! Divides a change where calls are counted, or where there are no stacks.
//!
//! Each kept function has its self cost and that of its calls to functions that are not kept. If it is called more
//! often, the extra calls at their old price are not its doing, and `lifting` passes that part to its callers.

use super::account::{Account, Part};
use super::lifting::{self, calls_from_others};
use super::significance::Significance;
use super::{Both, Division, Quantity, Runs};
use crate::flow::apportion;
use crate::{Accuracy, Charges, Graph};
use hashbrown::HashMap;
use profscope_model::profile::FunctionId;

/// The share of the total from which a change is a cause.
const LEAST_OF_TIME: f64 = 0.03;
const LEAST_OF_COUNT: f64 = 0.005;
/// A time that changed while no count did is a cause only if it changed by this share of itself.
const LEAST_WITHOUT_COUNTS: f64 = 1.0 / 3.0;
/// A function tells the machine's speed if it has this share of the total, and there must be this many.
const LEAST_FOR_SPEED: f64 = 0.0005;
const FEWEST_FOR_SPEED: usize = 5;
/// The calls that a function makes for each call of its own count as changed from this share on.
const LEAST_RECOUNT: f64 = 0.05;

pub(super) fn divide(runs: &Runs, is_kept: &[bool], is_flat: bool) -> (Division, Significance) {
    let kept = || runs.graphs.after.present().filter(|id| is_kept[id.index()]);
    let significance =
        Significance::new(runs, kept().count()).at_speed_of(equal_work(runs), FEWEST_FOR_SPEED);
    let charges = runs.graphs.map(|graph| {
        if is_flat {
            Charges::default()
        } else {
            graph.charges(is_kept)
        }
    });
    let (mut accounts, mut due_to_calls) = (Vec::new(), Vec::new());
    for id in kept() {
        let (account, passed_on) = account_of(runs, charges.as_ref(), id, is_flat);
        due_to_calls.extend((passed_on != 0).then_some((id, passed_on)));
        accounts.extend(
            (passed_on != 0 || account.parts.iter().any(|part| part.amount != 0))
                .then_some(account),
        );
    }
    let mut places: HashMap<_, _> = accounts
        .iter()
        .enumerate()
        .map(|(at, account)| (account.function, at))
        .collect();
    places.insert(None, accounts.len());
    accounts.push(Account::outside(charges.as_ref().map(Charges::outside)));
    for lifted in lifting::lift(runs, is_kept, &due_to_calls) {
        let at = *places.entry(lifted.function).or_insert_with(|| {
            accounts.extend(
                lifted
                    .function
                    .map(|id| account_of(runs, charges.as_ref(), id, is_flat).0),
            );
            accounts.len() - 1
        });
        receive(&mut accounts[at], lifted.part, lifted.accuracy);
    }
    if is_flat {
        let lone = runs
            .graphs
            .before
            .present()
            .chain(runs.graphs.after.present())
            .filter(|id| !is_kept[id.index()]);
        accounts.extend(
            lone.filter(|&id| (runs.may_be_new)(id))
                .map(|id| Account::of_own_code(id, self_costs(runs, id))),
        );
    }
    let (large, small) = accounts
        .into_iter()
        .partition(|account| is_large(runs, &significance, account));
    (
        Division {
            large,
            small,
            ..Division::default()
        },
        significance,
    )
}

fn self_costs(runs: &Runs, id: FunctionId) -> Both<i64> {
    runs.graphs.map(|graph| {
        Some(graph.node(id))
            .filter(|node| node.present)
            .and_then(|node| node.self_cost)
            .unwrap_or(0)
    })
}

/// The self costs of the functions that were called equally often in both runs.
fn equal_work(runs: &Runs) -> impl Iterator<Item = Both<i64>> {
    let is_called_alike = |&id: &FunctionId| {
        let calls = runs.graphs.map(|graph| graph.node(id).calls);
        runs.is_in_both(id) && calls.before == calls.after && calls.after > Some(0)
    };
    let is_measurable = |costs: &Both<i64>| {
        let sides = costs.zip(runs.totals).zip(runs.sample_costs);
        let is_enough = sides.map(|((cost, total), sample)| {
            cost as f64 > (LEAST_FOR_SPEED * total as f64).max(10.0 * sample)
        });
        is_enough.before && is_enough.after
    };
    runs.graphs
        .after
        .present()
        .filter(is_called_alike)
        .map(|id| self_costs(runs, id))
        .filter(is_measurable)
}

/// A function's account, and the amount that is left out of it because the function is called more or less often.
fn account_of(
    runs: &Runs,
    charges: Both<&Charges>,
    id: FunctionId,
    is_flat: bool,
) -> (Account, i64) {
    let sides = runs.graphs.zip(charges);
    let costs = sides.map(|(graph, charges)| charges.cost_of(graph, id));
    let accuracies = sides.map(|(graph, charges)| charges.accuracy_of(graph, id));
    let mut by_callee = vec![(None, self_costs(runs, id))];
    let mut places = HashMap::new();
    for call in charges.before.of(id) {
        places.insert(call.entry, by_callee.len());
        by_callee.push((
            Some(call.entry),
            Both {
                before: call.cost,
                after: 0,
            },
        ));
    }
    for call in charges.after.of(id) {
        match places.get(&call.entry) {
            Some(&at) => by_callee[at].1.after = call.cost,
            None => by_callee.push((
                Some(call.entry),
                Both {
                    before: 0,
                    after: call.cost,
                },
            )),
        }
    }
    let calls = runs.graphs.map(|graph| calls_from_others(graph, id));
    let at_old_price = match calls.before {
        1.. if !is_flat && calls.after > 0 => {
            (costs.before as f64 * calls.growth() as f64 / calls.before as f64).round() as i64
        }
        _ => 0,
    };
    let passed_on = at_old_price.clamp(costs.growth().min(0), costs.growth().max(0));
    let weights: Vec<_> = by_callee
        .iter()
        .map(|(_, costs)| costs.before.max(0))
        .collect();
    let parts = by_callee.iter().zip(apportion(passed_on, &weights)).map(
        |(&(callee, costs), passed_on)| Part {
            callee,
            amount: costs.growth().saturating_sub(passed_on),
            recount: None,
        },
    );
    // What is left of a change after an estimated part is an estimate too.
    let is_divided = passed_on != 0 && passed_on != costs.growth();
    let of_division = if is_divided {
        Accuracy::Estimate
    } else {
        Accuracy::Exact
    };
    let mut account = Account {
        function: Some(id),
        costs,
        accuracy: accuracies.before.max(accuracies.after).max(of_division),
        parts: parts.collect(),
        reason: None,
    };
    let main_callee = account.main_part().and_then(|part| part.callee);
    if let Some(part) = account
        .parts
        .iter_mut()
        .find(|part| part.callee == main_callee)
    {
        part.recount =
            main_callee.and_then(|callee| Some((callee, recount(runs.graphs, id, callee, calls)?)));
    }
    (account, passed_on)
}

/// How often `caller` calls `callee` in each run, if that changed by more than the caller's own `calls` explain.
fn recount(
    graphs: Both<&Graph>,
    caller: FunctionId,
    callee: FunctionId,
    calls: Both<i64>,
) -> Option<Both<i64>> {
    let counts = graphs.map(|graph| {
        graph
            .call(caller, callee)
            .map_or(Some(0), |call| call.count.filter(|&count| count > 0))
    });
    let counts = Both {
        before: counts.before?,
        after: counts.after?,
    };
    let rates = counts
        .zip(calls)
        .map(|(count, calls)| count as f64 / calls.max(1) as f64);
    let has_changed =
        (rates.after - rates.before).abs() > LEAST_RECOUNT * rates.before.max(rates.after);
    (has_changed && counts.growth() != 0).then_some(counts)
}

fn receive(account: &mut Account, lifted: Part, accuracy: Accuracy) {
    account.accuracy = account.accuracy.max(accuracy);
    match account
        .parts
        .iter_mut()
        .find(|part| part.callee == lifted.callee)
    {
        Some(part) => {
            if lifted.amount.unsigned_abs() > part.amount.unsigned_abs() {
                part.recount = lifted.recount;
            }
            part.amount = part.amount.saturating_add(lifted.amount);
        }
        None => account.parts.push(lifted),
    }
}

fn is_large(runs: &Runs, significance: &Significance, account: &Account) -> bool {
    let (amount, adjusted) = (account.amount() as f64, significance.adjusted(account));
    let is_timed = runs.quantity == Quantity::Time;
    let least = significance.whole()
        * if is_timed {
            LEAST_OF_TIME
        } else {
            LEAST_OF_COUNT
        };
    // The machine's speed is an estimate, so it may excuse a change but not make one.
    let size = amount.abs().min(adjusted.abs());
    amount * adjusted > 0.0
        && size > least.max(significance.chance(account.costs))
        && (!is_timed
            || account.is_counted()
            || size > LEAST_WITHOUT_COUNTS * significance.size(account.costs))
}
