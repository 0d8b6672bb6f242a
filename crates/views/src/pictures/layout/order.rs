//! The order within each level, chosen for few crossings.

use super::slot::Slot;

const SWEEPS: usize = 16;
const SWAP_ROUNDS: usize = 4;
/// A graph with more slots is ordered from one start instead of `STARTS`, to stay quick.
const MOST_SLOTS_FOR_RESTARTS: usize = 600;
const STARTS: usize = 6;

struct Ordering<'a> {
    slots: &'a [Slot],
    levels: Vec<Vec<usize>>,
    /// By slot: its index within its level.
    index: Vec<usize>,
}

pub(super) fn levels(slots: &[Slot]) -> Vec<Vec<usize>> {
    let mut best = (usize::MAX, Vec::new());
    for start in 0..if slots.len() <= MOST_SLOTS_FOR_RESTARTS {
        STARTS
    } else {
        1
    } {
        let mut ordering = Ordering::depth_first(slots, start);
        for sweep in 0..SWEEPS {
            let crossings = ordering.crossings();
            if crossings < best.0 {
                best = (crossings, ordering.levels.clone());
            }
            if crossings == 0 {
                return best.1;
            }
            ordering.follow_neighbours(sweep % 2 == 0);
            ordering.swap_pairs(sweep % 4 >= 2);
        }
    }
    best.1
}

impl<'a> Ordering<'a> {
    /// A first order, by depth-first search, which already draws a tree without crossings. `turn` varies which child
    /// comes first.
    fn depth_first(slots: &'a [Slot], turn: usize) -> Self {
        let mut levels =
            vec![Vec::new(); slots.iter().map(|slot| slot.level + 1).max().unwrap_or(0)];
        let mut index = vec![usize::MAX; slots.len()];
        let mut waiting: Vec<_> = (0..slots.len())
            .rev()
            .filter(|&slot| slots[slot].above.is_empty())
            .collect();
        while let Some(slot) = waiting.pop() {
            if index[slot] == usize::MAX {
                let (level, below) = (&mut levels[slots[slot].level], &slots[slot].below);
                index[slot] = level.len();
                level.push(slot);
                waiting.extend(
                    below
                        .iter()
                        .rev()
                        .cycle()
                        .skip(turn * (1 + slot % 3))
                        .take(below.len()),
                );
            }
        }
        Self {
            slots,
            levels,
            index,
        }
    }

    fn crossings(&self) -> usize {
        let of_level = |level: &Vec<usize>| -> usize {
            (0..level.len())
                .flat_map(|right| (0..right).map(move |left| (level[left], level[right])))
                .map(|(left, right)| {
                    self.inversions(&self.slots[left].below, &self.slots[right].below)
                })
                .sum()
        };
        self.levels.iter().map(of_level).sum()
    }

    fn inversions(&self, left: &[usize], right: &[usize]) -> usize {
        left.iter()
            .map(|&a| {
                right
                    .iter()
                    .filter(|&&b| self.index[a] > self.index[b])
                    .count()
            })
            .sum()
    }

    /// Sorts each level by the mean position of its neighbours on the level before. A slot without any stays put.
    fn follow_neighbours(&mut self, downwards: bool) {
        for step in 0..self.levels.len() {
            let level = if downwards {
                step
            } else {
                self.levels.len() - 1 - step
            };
            let neighbours = |slot: usize| {
                if downwards {
                    &self.slots[slot].above
                } else {
                    &self.slots[slot].below
                }
            };
            let mean = |slot: usize| {
                1024 * neighbours(slot)
                    .iter()
                    .map(|&other| self.index[other])
                    .sum::<usize>()
                    / neighbours(slot).len()
            };
            let moving = || {
                self.levels[level]
                    .iter()
                    .enumerate()
                    .filter(|(_, slot)| !neighbours(**slot).is_empty())
            };
            let mut sorted: Vec<_> = moving()
                .map(|(index, &slot)| (mean(slot), index, slot))
                .collect();
            sorted.sort();
            let places: Vec<_> = moving().map(|(index, _)| index).collect();
            for (index, (.., slot)) in places.into_iter().zip(sorted) {
                (self.levels[level][index], self.index[slot]) = (slot, index);
            }
        }
    }

    /// Swaps neighbours where that removes crossings. With `on_ties` it also swaps where their number stays the same,
    /// which lets a crossing move to where it can be undone.
    fn swap_pairs(&mut self, on_ties: bool) {
        for level in (0..SWAP_ROUNDS)
            .flat_map(|_| 0..self.levels.len())
            .collect::<Vec<_>>()
        {
            for right in 1..self.levels[level].len() {
                let (a, b) = (self.levels[level][right - 1], self.levels[level][right]);
                let cost = |left: &Slot, right: &Slot| {
                    self.inversions(&left.above, &right.above)
                        + self.inversions(&left.below, &right.below)
                };
                let (now, swapped) = (
                    cost(&self.slots[a], &self.slots[b]),
                    cost(&self.slots[b], &self.slots[a]),
                );
                if swapped < now || on_ties && swapped == now && now > 0 {
                    self.levels[level].swap(right - 1, right);
                    self.index.swap(a, b);
                }
            }
        }
    }
}
