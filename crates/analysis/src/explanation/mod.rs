//! Why one run costs more or less than another: a few causes, and a rest, that add up to the change.
//!
//! First, a renamed function gets its later name in both runs. Any other function that only one run has is treated as
//! if it were inlined into its caller, which also nets out the renames that were missed. The functions that are left to
//! answer for a change are called kept: they are own code, and both runs have them. `by_calls` and `by_stacks` divide
//! the change among them.

mod account;
mod by_calls;
mod by_stacks;
mod lifting;
mod lone;
mod moves;
mod renames;
mod significance;
mod unclaimed;

pub use moves::Move;
pub use renames::Renames;
pub use significance::Verdict;

use crate::{Accuracy, Graph};
use account::Account;
use profscope_model::profile::FunctionId;
use significance::Significance;

/// More causes than this are left in the rest.
const MOST_CAUSES: usize = 5;
/// So is one that is smaller than the largest by more than this factor.
const LARGEST_TO_SMALLEST: u64 = 25;
/// Where the total time is the same, a cause without a changed count must have this share of it.
const LEAST_IN_SAME_RUN: f64 = 0.1;

/// A value for each of the two runs.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Both<T> {
    pub before: T,
    pub after: T,
}

impl<T> Both<T> {
    pub fn map<U>(self, mut make: impl FnMut(T) -> U) -> Both<U> {
        Both {
            before: make(self.before),
            after: make(self.after),
        }
    }

    fn zip<U>(self, other: Both<U>) -> Both<(T, U)> {
        Both {
            before: (self.before, other.before),
            after: (self.after, other.after),
        }
    }

    pub fn as_ref(&self) -> Both<&T> {
        Both {
            before: &self.before,
            after: &self.after,
        }
    }

    fn as_mut(&mut self) -> Both<&mut T> {
        Both {
            before: &mut self.before,
            after: &mut self.after,
        }
    }

    /// The value of the run that has more, given how much something grew.
    pub fn larger(self, growth: i64) -> T {
        if growth > 0 { self.after } else { self.before }
    }
}

impl Both<i64> {
    pub fn growth(self) -> i64 {
        self.after.saturating_sub(self.before)
    }

    fn max(self) -> i64 {
        self.before.max(self.after)
    }

    fn plus(self, more: Self) -> Self {
        self.zip(more).map(|(sum, more)| sum.saturating_add(more))
    }

    fn minus(self, less: Self) -> Self {
        self.zip(less).map(|(sum, less)| sum.saturating_sub(less))
    }
}

/// What the costs of a comparison are, as far as that decides which changes matter.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Quantity {
    /// It depends on how fast the machine happened to be.
    Time,
    /// Instructions, cache misses or the like, which two equal runs have about equally.
    Count,
    Bytes,
}

/// The two runs of a comparison. Both graphs use the same function ids.
#[derive(Clone, Copy)]
pub struct Runs<'a> {
    pub graphs: Both<&'a Graph>,
    /// The costs whose change is to be explained.
    pub totals: Both<i64>,
    /// The part of the totals in which the program did nothing, and which the graphs lack.
    pub idle: Both<i64>,
    /// The totals were read off a clock, so sampling cannot move them, although it moves their parts.
    pub are_totals_measured: bool,
    /// The cost of one sample, or 0 where costs were not sampled.
    pub sample_costs: Both<f64>,
    pub quantity: Quantity,
    /// By function: whether it may answer for a change.
    pub is_own: &'a [bool],
    /// Whether a function that only one run has is really new or gone, and worth naming as such.
    pub may_be_new: &'a dyn Fn(FunctionId) -> bool,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Reason {
    /// The function makes more or fewer calls of `callee`, directly or through libraries.
    Calls {
        callee: FunctionId,
        counts: Both<i64>,
    },
    /// The function costs more or less, mostly within this callee or else in its own code.
    Cost { within: Option<FunctionId> },
    /// The function's cost in `callee` changed, and that of the callee's other callers did not.
    OnlyCaller { callee: FunctionId },
    /// All that the function calls changed by about the same factor.
    Even,
    /// Only one run has the function. The other has `counterpart` in its place, if that is known.
    OneRun {
        caller: Option<FunctionId>,
        counterpart: Option<FunctionId>,
    },
    /// The cost runs beneath no own function.
    Outside,
    /// The program does nothing for more or less time.
    Idle,
}

/// The part of a change that one function answers for.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct NetChange {
    /// `None` for all the cost that runs beneath no own function.
    pub function: Option<FunctionId>,
    pub amount: i64,
    /// The costs that the amount is measured on, which say how much of it may be chance.
    pub costs: Both<i64>,
    pub accuracy: Accuracy,
    pub reason: Reason,
    /// The callee that has the largest part of the amount, and that part, if it is a fair one.
    pub largest_part: Option<(FunctionId, i64)>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Explanation {
    pub verdict: Verdict,
    /// The changes that matter. Those in the direction of the total come first, and then the largest.
    pub causes: Vec<NetChange>,
    /// The changes that are too small or too uncertain to be causes.
    pub lesser: Vec<NetChange>,
    /// The change of the total, less the causes.
    pub rest: i64,
    /// What only looks like a change.
    pub moves: Vec<Move>,
    /// The causes and the lesser changes know these functions by their later names.
    pub renames: Renames,
    /// How long the same work took in the later run, relative to the earlier. It is 1 where that is not known.
    pub slowness: f64,
}

/// What `by_calls` or `by_stacks` makes of a change.
#[derive(Default)]
struct Division {
    large: Vec<Account>,
    small: Vec<Account>,
    moves: Vec<Move>,
}

impl Runs<'_> {
    pub fn explain(&self) -> Explanation {
        let renames = renames::find(self);
        let renamed = renames.applied_to(self.graphs.before);
        let graphs = Both {
            before: renamed.as_ref().unwrap_or(self.graphs.before),
            ..self.graphs
        };
        Runs { graphs, ..*self }.explain_renamed(renames)
    }

    fn explain_renamed(&self, renames: Renames) -> Explanation {
        let is_in_both = |id| self.is_in_both(id);
        let ids = (0..self.is_own.len() as u32).map(FunctionId);
        // Without calls, no function can answer for another.
        let is_flat = !(self.graphs.before.has_call_costs() && self.graphs.after.has_call_costs());
        let is_kept: Vec<_> = ids
            .map(|id| is_in_both(id) && (is_flat || self.is_own[id.index()]))
            .collect();
        let stacks = self
            .graphs
            .map(|graph| graph.stacks.as_ref().filter(|_| !counts_calls(graph)));
        let (mut division, significance) = match (stacks.before, stacks.after) {
            (Some(before), Some(after)) => {
                by_stacks::divide(self, Both { before, after }, &is_kept)
            }
            _ => by_calls::divide(self, &is_kept, is_flat),
        };
        let idle = Account {
            reason: Some(Reason::Idle),
            ..Account::outside(self.idle)
        };
        if significance.is_beyond_chance(self.idle) {
            division.large.push(idle);
        } else {
            division.small.push(idle);
        }
        self.conclude(division, &significance, renames)
    }

    fn is_in_both(&self, id: FunctionId) -> bool {
        self.graphs.before.node(id).present && self.graphs.after.node(id).present
    }

    fn conclude(
        &self,
        mut division: Division,
        significance: &Significance,
        renames: Renames,
    ) -> Explanation {
        let lone = lone::in_one_run(self, significance);
        let growth = self.totals.growth();
        division
            .large
            .sort_by_key(|account| std::cmp::Reverse(account.amount().unsigned_abs()));
        let verdict = significance.verdict(
            division
                .large
                .iter()
                .map(|account| significance.adjusted(account))
                .sum(),
        );
        // In a run that takes the same time, one function in thousands may well move by chance.
        let is_fluke = |account: &mut Account| {
            verdict == Verdict::Same
                && self.quantity == Quantity::Time
                && !account.is_counted()
                && (account.amount() as f64).abs() < LEAST_IN_SAME_RUN * significance.whole()
        };
        division
            .small
            .extend(division.large.extract_if(.., is_fluke));
        let least = division.large.first().map_or(0, |largest| {
            largest.amount().unsigned_abs() / LARGEST_TO_SMALLEST
        });
        let worth_naming = division
            .large
            .iter()
            .take(MOST_CAUSES)
            .filter(|account| account.amount().unsigned_abs() >= least);
        let surplus = division.large.split_off(worth_naming.count());
        let named = |account: &Account| account.net_change(self, &lone);
        let mut causes: Vec<_> = division.large.iter().map(named).collect();
        causes.sort_by_key(|cause| cause.amount.signum() != growth.signum());
        let lesser: Vec<_> = surplus
            .iter()
            .chain(&division.small)
            .filter(|account| account.amount() != 0)
            .map(named)
            .collect();
        let mut moves = moves::listed(self, lone, &renames, &causes, &lesser);
        moves.extend(division.moves);
        Explanation {
            verdict,
            rest: causes
                .iter()
                .fold(growth, |rest, cause| rest.saturating_sub(cause.amount)),
            causes,
            lesser,
            moves,
            renames,
            slowness: significance.slowness,
        }
    }
}

fn counts_calls(graph: &Graph) -> bool {
    graph.calls.iter().any(|call| call.count > Some(0))
}
