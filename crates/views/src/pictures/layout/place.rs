//! The horizontal position of each slot: as near to its neighbours as the order of its level allows.

use super::slot::Slot;

const SWEEPS: usize = 120;
const BOX_GAP: f32 = 16.0;
const EDGE_GAP: f32 = 10.0;
/// Long edges pull harder, which keeps them straight.
const PULL_WITHIN_EDGE: f32 = 4.0;
const STRAIGHT_ENOUGH: f32 = 8.0;

pub(super) fn positions(slots: &[Slot], levels: &[Vec<usize>]) -> Vec<f32> {
    let mut xs = vec![0.0; slots.len()];
    for sweep in 0..SWEEPS {
        for step in 0..levels.len() {
            let level = &levels[if sweep % 2 == 0 {
                step
            } else {
                levels.len() - 1 - step
            }];
            let wishes: Vec<_> = level
                .iter()
                .map(|&slot| wish(slots, &xs, slot, sweep >= SWEEPS / 2))
                .collect();
            settle(slots, level, &wishes, &mut xs);
        }
    }
    xs
}

/// Where a slot would like to be, and how much. To `straighten` is to favour the neighbours that are nearly in line.
fn wish(slots: &[Slot], xs: &[f32], at: usize, straighten: bool) -> (f32, f32) {
    let slot = &slots[at];
    // A faint pull to the middle keeps unconnected pieces together.
    let (mut sum, mut weight) = (0.0, 0.002);
    for &other in slot.above.iter().chain(&slot.below) {
        let is_passing = slot.level.is_multiple_of(2) || slot.width == 0.0;
        let pull = if !slot.is_box && !slots[other].is_box && is_passing {
            PULL_WITHIN_EDGE
        } else {
            1.0
        };
        let distance = if straighten {
            (xs[other] - xs[at]).abs().max(STRAIGHT_ENOUGH) / STRAIGHT_ENOUGH
        } else {
            1.0
        };
        (sum, weight) = (
            sum + xs[other] * pull / distance.sqrt(),
            weight + pull / distance.sqrt(),
        );
    }
    (sum / weight, weight)
}

/// Isotonic regression: neighbours that would collide are pooled and move as one.
fn settle(slots: &[Slot], level: &[usize], wishes: &[(f32, f32)], xs: &mut [f32]) {
    let mut offsets = vec![0.0; level.len()];
    for index in 1..level.len() {
        let (left, right) = (&slots[level[index - 1]], &slots[level[index]]);
        let gap = if left.is_box || right.is_box {
            BOX_GAP
        } else {
            EDGE_GAP
        };
        offsets[index] = offsets[index - 1] + (left.width + right.width) / 2.0 + gap;
    }
    // Each pool's position less its offset, its weight and its size.
    let mut pools: Vec<(f32, f32, usize)> = Vec::new();
    for (&(x, weight), offset) in wishes.iter().zip(&offsets) {
        let mut pool = (x - offset, weight, 1);
        while let Some(left) = pools.pop_if(|left| left.0 > pool.0) {
            pool = (
                (left.0 * left.1 + pool.0 * pool.1) / (left.1 + pool.1),
                left.1 + pool.1,
                left.2 + pool.2,
            );
        }
        pools.push(pool);
    }
    let starts = pools
        .iter()
        .flat_map(|pool| std::iter::repeat_n(pool.0, pool.2));
    for ((&slot, offset), start) in level.iter().zip(offsets).zip(starts) {
        xs[slot] = start + offset;
    }
}
