//! Divides a change where there are stacks but no counts of calls.
//!
//! The deepest function whose inclusive cost moved beyond chance claims its stacks. They are taken out of both runs,
//! and the search starts again, so no cost is claimed twice.

use super::account::{Account, Part};
use super::significance::Significance;
use super::unclaimed::Unclaimed;
use super::{Both, Division, Move, Reason, Runs};
use crate::StackTree;
use hashbrown::HashMap;
use profscope_model::profile::FunctionId;

const MOST_CLAIMS: usize = 10;
/// A function tells the machine's speed if it has this many samples in each run, and there must be this many.
const LEAST_SAMPLES_FOR_SPEED: f64 = 10.0;
const FEWEST_FOR_SPEED: usize = 8;
/// Beyond this factor, a speed is believed only if it explains everything.
const PLAUSIBLE_SLOWNESS: f64 = 1.5;
/// A function's common caller is looked for along calls that carry this share of it.
const DOMINANT: f64 = 0.8;
const LONGEST_CLIMB: usize = 30;

pub(super) fn divide(
    runs: &Runs,
    stacks: Both<&StackTree>,
    is_kept: &[bool],
) -> (Division, Significance) {
    let at_equal_speed =
        Significance::new(runs, is_kept.iter().filter(|&&is_kept| is_kept).count());
    let owned = stacks.map(|stacks| Unclaimed::new(stacks).claim_kept(is_kept));
    let is_measurable = |costs: &Both<i64>| {
        let is_enough = costs
            .zip(runs.sample_costs)
            .map(|(cost, sample)| cost as f64 > LEAST_SAMPLES_FOR_SPEED * sample);
        is_enough.before && is_enough.after
    };
    let costs = (0..is_kept.len()).map(|at| owned.as_ref().map(|costs| costs[at]));
    let significance = at_equal_speed.at_speed_of(costs.filter(is_measurable), FEWEST_FOR_SPEED);
    let run = |significance| {
        Search {
            runs,
            significance,
            unclaimed: stacks.map(Unclaimed::new),
            division: Division::default(),
            claims: 0,
        }
        .finish(is_kept)
    };
    let division = run(significance);
    if division.large.is_empty() || significance.slowness.ln().abs() < PLAUSIBLE_SLOWNESS.ln() {
        (division, significance)
    } else {
        (run(at_equal_speed), at_equal_speed)
    }
}

struct Search<'a> {
    runs: &'a Runs<'a>,
    significance: Significance,
    unclaimed: Both<Unclaimed<'a>>,
    division: Division,
    claims: usize,
}

impl Search<'_> {
    fn finish(mut self, is_kept: &[bool]) -> Division {
        let runs = self.runs;
        self.claim_among(is_kept);
        let left = self
            .unclaimed
            .as_mut()
            .map(|unclaimed| unclaimed.claim_kept(is_kept));
        let ids = || (0..is_kept.len() as u32).map(FunctionId);
        let with_costs = ids().map(|id| (id, left.as_ref().map(|costs| costs[id.index()])));
        let changed = with_costs.filter(|(_, costs)| costs.growth() != 0);
        self.division
            .small
            .extend(changed.map(|(id, costs)| Account::of_own_code(id, costs)));

        // What is left runs beneath no kept function, as a garbage collector or a library's own thread does.
        let is_root = |id| {
            let callers = runs
                .graphs
                .map(|graph| graph.callers(id).any(|call| call.caller != id));
            !callers.before && !callers.after
        };
        let is_candidate: Vec<_> = ids()
            .map(|id| runs.is_in_both(id) || is_root(id) && (runs.may_be_new)(id))
            .collect();
        self.claim_among(&is_candidate);
        let costs = self.unclaimed.as_ref().map(|unclaimed| {
            unclaimed
                .self_costs
                .iter()
                .copied()
                .fold(0, i64::saturating_add)
        });
        self.division.small.push(Account::outside(costs));
        self.division
    }

    fn claim_among(&mut self, is_candidate: &[bool]) {
        while self.claims < MOST_CLAIMS {
            let presences = self
                .unclaimed
                .as_ref()
                .map(|unclaimed| unclaimed.presences(is_candidate.len()));
            let costs = |id: FunctionId| presences.as_ref().map(|all| all[id.index()].cost);
            let depth = |id: FunctionId| {
                let Both { before, after } = presences.as_ref().map(|all| all[id.index()]);
                (before.moment + after.moment) / (before.cost as f64 + after.cost as f64)
            };
            let ids = (0..is_candidate.len() as u32).map(FunctionId);
            let has_moved: Vec<_> = ids
                .clone()
                .map(|id| is_candidate[id.index()] && self.significance.is_beyond_chance(costs(id)))
                .collect();
            // A function is no source of change if all that moved in it lies within callees that moved too. Depth alone
            // cannot tell, since a helper may be called at any depth.
            let apart = self
                .unclaimed
                .clone()
                .map(|mut unclaimed| unclaimed.claim_kept(&has_moved));
            let is_source = |id: FunctionId| {
                let growth = self
                    .significance
                    .growth(apart.as_ref().map(|costs| costs[id.index()]));
                growth / self.significance.growth(costs(id)) > 0.25
            };
            let moved = ids.filter(|id| has_moved[id.index()]);
            let Some(deepest) = moved.max_by(|&a, &b| {
                is_source(a)
                    .cmp(&is_source(b))
                    .then(depth(a).total_cmp(&depth(b)))
            }) else {
                return;
            };
            self.claims += 1;
            let id = self.common_caller(deepest, is_candidate, &costs);
            let mut left = self.unclaimed.clone();
            let claims = left
                .as_mut()
                .map(|unclaimed| unclaimed.claim(id, is_candidate));
            let by_callee = side_by_side(claims.as_ref().map(|claim| &claim.by_callee));
            let by_caller = side_by_side(claims.as_ref().map(|claim| &claim.by_caller));
            let accuracies = self
                .unclaimed
                .as_ref()
                .map(|unclaimed| unclaimed.stacks.inclusive_accuracy());
            let mut account = Account {
                function: Some(id),
                costs: costs(id),
                accuracy: accuracies.before.max(accuracies.after).of_difference(),
                parts: by_callee
                    .iter()
                    .map(|&(callee, costs)| Part {
                        callee,
                        amount: costs.growth(),
                        recount: None,
                    })
                    .collect(),
                reason: match id {
                    _ if !self.runs.is_own[id.index()] => Some(Reason::Outside),
                    _ => (id != deepest).then_some(Reason::Even),
                },
            };
            if let Some(callee) =
                self.moved_callee(&by_callee, account.amount(), is_candidate, &costs)
            {
                for unclaimed in [&mut self.unclaimed.before, &mut self.unclaimed.after] {
                    unclaimed.claim(callee, is_candidate);
                }
                self.division.moves.push(Move::CalledElsewhere(callee));
                self.file(Account::of_own_code(callee, costs(callee)));
                continue;
            }
            self.unclaimed = left;
            let only_caller = self
                .only_changed_caller(&by_caller, account.costs)
                .map(|caller| (caller, Reason::OnlyCaller { callee: id }));
            let remaining_caller = || {
                Some((
                    self.caller_of_unchanged(id, &by_caller, account.amount())?,
                    Reason::Cost { within: Some(id) },
                ))
            };
            if let Some((caller, reason)) = only_caller.or_else(remaining_caller) {
                account.parts = vec![Part {
                    callee: Some(id),
                    amount: account.amount(),
                    recount: None,
                }];
                (account.function, account.reason) = (Some(caller), Some(reason));
            }
            self.add(account);
        }
    }

    /// Callees that grow together are one cause. This gives the highest caller of `id` whose other costs moved by about
    /// the same factor, or else `id`.
    fn common_caller(
        &self,
        id: FunctionId,
        is_candidate: &[bool],
        costs: &dyn Fn(FunctionId) -> Both<i64>,
    ) -> FunctionId {
        let significance = &self.significance;
        let factor = |costs: Both<i64>| {
            (costs.after as f64 / (significance.slowness * costs.before as f64)).ln()
        };
        let graph = self.runs.graphs.larger(costs(id).growth());
        let (mut common, mut reached) = (id, id);
        for _ in 0..LONGEST_CLIMB {
            let Some(caller) =
                graph.dominant_caller(reached, DOMINANT, &|id| is_candidate[id.index()])
            else {
                break;
            };
            let (within, others) = (costs(common), costs(caller).minus(costs(common)));
            let only_passes_on = others.max() < costs(caller).max() / 10;
            let moves_along = significance.growth(others).abs()
                > 2.0 * significance.deviation(others)
                && (factor(others) / factor(within) - 1.0).abs() < 0.3;
            if !only_passes_on && !moves_along {
                break;
            }
            (common, reached) = (if only_passes_on { common } else { caller }, caller);
        }
        common
    }

    /// A callee that has much of a function's change, as it came or went, while its own cost stayed. Another caller has it
    /// in the other run.
    fn moved_callee(
        &self,
        by_callee: &[(Option<FunctionId>, Both<i64>)],
        amount: i64,
        is_candidate: &[bool],
        costs: &dyn Fn(FunctionId) -> Both<i64>,
    ) -> Option<FunctionId> {
        let mut large = by_callee.iter().filter(|(_, part)| {
            part.growth() as f64 / amount as f64 > 0.4
                && part.before.min(part.after) < part.max() / 20
        });
        large.find_map(|&(callee, part)| {
            let callee = callee.filter(|id| is_candidate[id.index()])?;
            let has_stayed =
                self.significance.growth(costs(callee)).abs() < (part.growth() as f64).abs() / 3.0;
            (has_stayed && self.significance.are_alike(costs(callee))).then_some(callee)
        })
    }

    /// The one caller that has all of a function's change, if the others have enough of its cost to show that the
    /// function itself is as it was.
    fn only_changed_caller(
        &self,
        by_caller: &[(Option<FunctionId>, Both<i64>)],
        costs: Both<i64>,
    ) -> Option<FunctionId> {
        let growth = self.significance.growth(costs);
        let share = |part: Both<i64>| self.significance.growth(part) / growth;
        let &(caller, part) = by_caller
            .iter()
            .max_by(|a, b| share(a.1).total_cmp(&share(b.1)))?;
        let others = costs.minus(part);
        // Had the function itself changed, the others' cost would have moved by the same factor.
        let expected = others.before as f64 * growth / costs.before as f64;
        let is_telling = expected.abs() > 2.0 * self.significance.deviation(others)
            && others.before as f64 > 0.15 * costs.before.min(costs.after) as f64;
        let have_stayed = self.significance.are_alike(others)
            && (self.significance.growth(others) / expected).abs() < 0.25;
        caller.filter(|_| is_telling && have_stayed)
    }

    /// A function that costs the same as before seems to have moved once another of its callers has claimed a part of it.
    /// This gives the caller that has the remaining change.
    fn caller_of_unchanged(
        &self,
        id: FunctionId,
        by_caller: &[(Option<FunctionId>, Both<i64>)],
        amount: i64,
    ) -> Option<FunctionId> {
        let nodes = self.runs.graphs.map(|graph| graph.node(id));
        let has_stayed = |costs: Both<Option<i64>>| {
            self.significance
                .growth(costs.map(Option::unwrap_or_default))
                .abs()
                < (amount as f64).abs() / 4.0
        };
        let is_unchanged = has_stayed(nodes.map(|node| node.inclusive))
            && has_stayed(nodes.map(|node| node.self_cost));
        let mut callers = by_caller.iter().filter(|_| is_unchanged);
        callers
            .find(|(_, costs)| costs.growth() as f64 / amount as f64 > 0.75)?
            .0
    }

    /// Adds an account, unless its cost only moved between the function and a callee that was claimed before.
    fn add(&mut self, account: Account) {
        let host = account.function;
        // Inlining moves cost into the host's own code or its library calls, and not into another own function.
        let is_of_other_function = account
            .main_part()
            .and_then(|part| part.callee)
            .is_some_and(|callee| {
                self.runs.is_own[callee.index()] && !self.runs.is_in_both(callee)
            });
        let cancels = |earlier: &Account| {
            let sum = account.costs.plus(earlier.costs);
            let least = earlier
                .amount()
                .unsigned_abs()
                .min(account.amount().unsigned_abs()) as f64;
            let is_called = |callee| {
                let mut callers = self
                    .runs
                    .graphs
                    .before
                    .callers(callee)
                    .chain(self.runs.graphs.after.callers(callee));
                callers.any(|call| Some(call.caller) == host)
            };
            !is_of_other_function
                && earlier.amount().signum() != account.amount().signum()
                && self.significance.growth(sum).abs()
                    < (2.0 * self.significance.deviation(sum)).clamp(0.02 * least, 0.5 * least)
                && earlier.function.is_some_and(is_called)
        };
        let Some(at) = self.division.large.iter().position(cancels) else {
            return self.division.large.push(account);
        };
        let callee = self.division.large.remove(at);
        let Some((function, host)) = callee.function.zip(host) else {
            return;
        };
        self.division.moves.push(if callee.amount() < 0 {
            Move::Inlined { function, host }
        } else {
            Move::Split { function, host }
        });
        self.file(Account {
            accuracy: account.accuracy,
            ..Account::of_own_code(host, account.costs.plus(callee.costs))
        });
    }

    /// Files what is left of an account after a move was taken out of it.
    fn file(&mut self, netted: Account) {
        if self.significance.is_beyond_chance(netted.costs) {
            self.division.large.push(netted);
        } else {
            self.division.small.push(netted);
        }
    }
}

/// The costs of both runs for each function that either has, in the order of the ids.
fn side_by_side(
    costs: Both<&HashMap<Option<FunctionId>, i64>>,
) -> Vec<(Option<FunctionId>, Both<i64>)> {
    let mut ids: Vec<_> = costs
        .before
        .keys()
        .chain(costs.after.keys())
        .copied()
        .collect();
    ids.sort();
    ids.dedup();
    ids.into_iter()
        .map(|id| (id, costs.map(|costs| costs.get(&id).copied().unwrap_or(0))))
        .collect()
}
