//! Adds up the weights of each stack. Only their total tells how many decimals a 64-bit cost has room for.

use super::syntax::{MOST_DECIMALS, Weight};
use hashbrown::HashMap;
use profscope_model::profile::{Builder, Event, FrameId, Unit};
use profscope_model::{Result, limits};

const LARGEST_TOTAL: i128 = i64::MAX as i128 * 10i128.pow(MOST_DECIMALS as u32);

/// All sums are in the unit of [`Weight::finest`].
#[derive(Default)]
pub(super) struct Sums {
    /// In the order of the file. Samples without a stack have no leaf.
    stacks: Vec<(Option<FrameId>, i128)>,
    places: HashMap<Option<FrameId>, usize>,
    total: i128,
    /// The most decimals that any weight has.
    decimals: u8,
}

impl Sums {
    pub fn add(&mut self, leaf: Option<FrameId>, weight: Weight) -> Result<()> {
        self.total = self.total.saturating_add(weight.finest());
        if self.total > LARGEST_TOTAL {
            return Err(limits::overflow());
        }
        let place = *self.places.entry(leaf).or_insert_with(|| {
            self.stacks.push((leaf, 0));
            self.stacks.len() - 1
        });
        self.stacks[place].1 += weight.finest();
        self.decimals = self.decimals.max(weight.decimals);
        Ok(())
    }

    pub fn write(&self, out: &mut Builder) {
        let fits = |&decimals: &u8| {
            self.stacks
                .iter()
                .map(|&(_, sum)| rounded(sum, decimals))
                .sum::<i128>()
                <= i64::MAX.into()
        };
        let decimals = (0..=self.decimals).rev().find(fits).unwrap_or(0);
        if decimals < self.decimals {
            out.warn_file(&format!(
                "The total is so large that the weights are rounded to {decimals} decimals."
            ));
        }
        out.event(Event {
            decimals,
            ..Event::new("samples", "Samples", Unit::Samples)
        });
        for &(leaf, sum) in &self.stacks {
            // No one sum is more than the total, which fits.
            let cost = rounded(sum, decimals) as i64;
            out.add_to_leaf(leaf, &[cost]);
        }
    }
}

fn rounded(sum: i128, decimals: u8) -> i128 {
    let step = 10i128.pow((MOST_DECIMALS - decimals).into());
    (sum + step / 2) / step
}
