//! Which callers of a hidden function are joined to which of its callees.
//!
//! Joining each to each can come to more than memory holds. Then only the costliest callers are joined to all callees.
//! The others are laid side by side, each as wide as its cost, with the callees below them, and those that overlap are
//! joined:
//!
//! ```text
//! callers   | a     | b   | c | d |
//! callees   | x         | y       |        a → x, b → x, b → y, c → y, d → y
//! ```
//!
//! The file does not say who called whom through the hidden function, so this fits it as well as joining each to each
//! does: every callee still receives what it did before, and but for rounding every caller passes on what it did.

use super::flow::apportion;
use std::cmp::Reverse;
use std::collections::VecDeque;

/// A bridge is a call that joins a caller of a hidden function to one of its callees. Each hidden function may make
/// this many bridges for each of its callers and callees without drawing on the [`Budget`].
const FREE_JOINS: usize = 2;
/// All hidden functions together may make this many further bridges, plus `SPARE_BRIDGES_PER_CALL` for each call.
const SPARE_BRIDGES: usize = 600_000;
const SPARE_BRIDGES_PER_CALL: usize = 2;

/// Limits the number of bridges that one pass of hiding makes.
pub(super) struct Budget {
    spare_bridges: usize,
    pub is_exceeded: bool,
}

impl Budget {
    pub fn for_calls(count: usize) -> Self {
        Self {
            spare_bridges: SPARE_BRIDGES + SPARE_BRIDGES_PER_CALL * count,
            is_exceeded: false,
        }
    }

    /// How many callers may be joined to all callees. An eighth of what is left stays for the other hidden functions.
    fn take(&mut self, callers: usize, callees: usize) -> usize {
        let free = FREE_JOINS * (callers + callees);
        let joined = callers.min((free + self.spare_bridges / 8 * 7) / callees.max(1));
        self.spare_bridges -= (joined * callees).saturating_sub(free);
        self.is_exceeded |= joined < callers;
        joined
    }
}

/// One of the callers, by its number among them, and its weight or a part of that.
#[derive(Clone, Copy)]
struct Caller {
    number: usize,
    weight: i64,
}

/// Divides the calls of one hidden function among its callers, callee by callee.
pub(super) struct Divider {
    /// The numbers of the callers that are joined to every callee.
    joined_to_all: Vec<usize>,
    /// The weights of the callers in `joined_to_all`, followed by the total weight of the other callers, if any.
    weights: Vec<i64>,
    callee_count: usize,
    /// The other callers, each with the weight that no callee has taken yet.
    others: VecDeque<Caller>,
    /// By callee: how much of the weight of the others it takes.
    widths: std::vec::IntoIter<i64>,
    /// The callers from `others` that overlap the current callee, each with the width of the overlap.
    overlapping: Vec<Caller>,
}

impl Divider {
    /// Takes the costs of the calls to the hidden function, and of those that it makes.
    pub fn new(callers: &[i64], callees: &[i64], budget: &mut Budget) -> Self {
        let mut numbers: Vec<_> = (0..callers.len()).collect();
        let joined = budget.take(callers.len(), callees.len());
        if joined < callers.len() {
            numbers.sort_by_key(|&number| Reverse(callers[number]));
        }
        let has_costs = joined == callers.len() || callers.iter().any(|&cost| cost != 0);
        let weight_of = |number: usize| if has_costs { callers[number] } else { 1 };
        let others: VecDeque<_> = numbers
            .drain(joined..)
            .map(|number| Caller {
                number,
                weight: weight_of(number),
            })
            .collect();
        let of_others = others
            .iter()
            .map(|other| other.weight)
            .reduce(i64::saturating_add);
        let widths: Vec<_> =
            of_others.map_or_else(Vec::new, |whole| apportion(whole, callees).collect());
        Self {
            weights: numbers
                .iter()
                .copied()
                .map(weight_of)
                .chain(of_others)
                .collect(),
            joined_to_all: numbers,
            callee_count: callees.len(),
            others,
            widths: widths.into_iter(),
            overlapping: Vec::new(),
        }
    }

    /// An upper bound on the number of bridges that this divider makes.
    pub fn most(&self) -> usize {
        self.weights.len() * self.callee_count + self.others.len()
    }

    /// Must be called before each callee's amounts are [divided](Self::divide).
    pub fn go_to_next_callee(&mut self) {
        self.overlapping.clear();
        let mut width = self.widths.next().unwrap_or(0);
        while let Some(&Caller { number, weight }) = self.others.front() {
            let overlap = weight.min(width);
            self.overlapping.push(Caller {
                number,
                weight: overlap,
            });
            self.others[0].weight -= overlap;
            width -= overlap;
            // The last caller is never removed, because rounding may leave an amount to a callee of width 0, and that
            // amount needs a caller too.
            let is_used_up = overlap == weight && self.others.len() > 1;
            if is_used_up {
                self.others.pop_front();
            }
            if width == 0 || !is_used_up {
                return;
            }
        }
    }

    /// The number of each caller that is joined to the current callee, with its share. The shares add up to `amount`.
    pub fn divide(&self, amount: i64) -> Vec<(usize, i64)> {
        let mut shares = apportion(amount, &self.weights);
        let mut divided: Vec<_> = self
            .joined_to_all
            .iter()
            .copied()
            .zip(&mut shares)
            .collect();
        if let Some(of_others) = shares.next() {
            let weights: Vec<_> = self.overlapping.iter().map(|other| other.weight).collect();
            let numbers = self.overlapping.iter().map(|other| other.number);
            divided.extend(numbers.zip(apportion(of_others, &weights)));
        }
        divided
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// By caller, then by callee.
    fn divided(callers: &[i64], callees: &[i64], budget: &mut Budget) -> Vec<Vec<i64>> {
        let mut table = vec![vec![0; callees.len()]; callers.len()];
        let mut bridges = Divider::new(callers, callees, budget);
        for (callee, &cost) in callees.iter().enumerate() {
            bridges.go_to_next_callee();
            for (caller, share) in bridges.divide(cost) {
                table[caller][callee] += share;
            }
        }
        table
    }

    #[test]
    fn within_the_budget_each_is_joined_to_each() {
        let mut budget = Budget::for_calls(0);
        assert_eq!(
            divided(&[30, 10], &[24, 16], &mut budget),
            [[18, 12], [6, 4]]
        );
        assert!(!budget.is_exceeded);
    }

    #[test]
    fn past_the_budget_few_are_joined_and_every_sum_stays() {
        // Both sides add up to 100 × 5,050, and every share is a whole number.
        let callers: Vec<i64> = (1..=100).map(|number| 100 * number).collect();
        let callees = [5050; 100];
        let mut budget = Budget {
            spare_bridges: 0,
            is_exceeded: false,
        };
        let table = divided(&callers, &callees, &mut budget);
        assert!(budget.is_exceeded);
        for (row, cost) in table.iter().zip(callers) {
            assert_eq!(row.iter().sum::<i64>(), cost);
        }
        for callee in 0..100 {
            assert_eq!(table.iter().map(|row| row[callee]).sum::<i64>(), 5050);
        }
        // 400 free joins serve the 4 costliest callers. The other 96 need fewer than one for each of them and each
        // callee.
        assert_eq!(table[99], [100; 100]);
        assert!(table.iter().flatten().filter(|&&share| share != 0).count() < 400 + 196);
    }

    #[test]
    fn calls_without_costs_are_divided_too() {
        let mut budget = Budget {
            spare_bridges: 0,
            is_exceeded: false,
        };
        let mut bridges = Divider::new(&[0; 50], &[0; 50], &mut budget);
        let mut is_joined = [false; 50];
        for _ in 0..50 {
            bridges.go_to_next_callee();
            let shares = bridges.divide(7);
            assert_eq!(shares.iter().map(|share| share.1).sum::<i64>(), 7);
            shares
                .iter()
                .for_each(|&(caller, _)| is_joined[caller] = true);
        }
        assert_eq!(is_joined, [true; 50]);
    }
}
