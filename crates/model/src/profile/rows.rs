use hashbrown::HashMap;
use serde::{Deserialize, Serialize};

/// A sparse table of integers, keyed by the id of a function, edge or frame.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Rows {
    ids: Vec<u32>,
    /// The values, by column and then by row. A column may be missing, or shorter or longer than `ids`. Missing and
    /// surplus values are all 0.
    columns: Vec<Vec<i64>>,
}

impl Rows {
    /// Fills `values` with the first columns of a row.
    pub fn copy_row(&self, row: usize, values: &mut [i64]) {
        for (column, value) in values.iter_mut().enumerate() {
            *value = self.get(row, column);
        }
    }

    pub fn ids(&self) -> &[u32] {
        &self.ids
    }

    pub fn is_empty(&self) -> bool {
        self.ids.is_empty()
    }

    pub fn get(&self, row: usize, column: usize) -> i64 {
        self.values(column).get(row).copied().unwrap_or(0)
    }

    /// Ids with their values. Rows that hold 0 may be left out.
    pub fn column(&self, column: usize) -> impl Iterator<Item = (usize, i64)> {
        self.ids
            .iter()
            .zip(self.values(column))
            .map(|(&id, &value)| (id as usize, value))
    }

    /// The sum of a column. It wraps on overflow, which cannot happen for self costs: `Builder::finish` checks those.
    pub fn sum(&self, column: usize) -> i64 {
        self.values(column)
            .iter()
            .fold(0, |sum, &value| value.wrapping_add(sum))
    }

    /// The values of a column, by row. The slice may be shorter than `ids`, or have surplus zeros at its end.
    pub fn values(&self, column: usize) -> &[i64] {
        self.columns.get(column).map_or(&[], Vec::as_slice)
    }

    /// The same rows under other ids, which must be distinct.
    pub(super) fn renumbered(&self, mut new_id: impl FnMut(u32) -> u32) -> Self {
        let column = |values: &Vec<i64>| values[..values.len().min(self.ids.len())].to_vec();
        Self {
            ids: self.ids.iter().map(|&id| new_id(id)).collect(),
            columns: self.columns.iter().map(column).collect(),
        }
    }

    /// About how much memory it takes.
    pub(super) fn bytes(&self) -> usize {
        let values: usize = self.columns.iter().map(Vec::len).sum();
        size_of_val(&self.ids[..]) + values * size_of::<i64>()
    }

    pub(super) fn shrink_to_fit(&mut self) {
        self.ids.shrink_to_fit();
        self.columns.iter_mut().for_each(Vec::shrink_to_fit);
    }

    /// Removes a column. The index of each later column goes down by one.
    pub(super) fn remove_column(&mut self, column: usize) {
        if column < self.columns.len() {
            self.columns.remove(column);
        }
    }

    /// Whether any column from this one on holds something other than 0.
    pub(super) fn has_values_from(&self, column: usize) -> bool {
        self.columns
            .iter()
            .skip(column)
            .flatten()
            .any(|&value| value != 0)
    }

    /// The sum of the absolute values in a column. No sum of some of its rows can exceed this.
    pub(super) fn magnitude(&self, column: usize) -> u128 {
        self.values(column)
            .iter()
            .map(|value| u128::from(value.unsigned_abs()))
            .sum()
    }

    /// Fills `column` with a value for each id.
    pub(super) fn set_column(&mut self, column: usize, value_of: impl FnMut(u32) -> i64) {
        self.columns
            .resize_with(self.columns.len().max(column + 1), Vec::new);
        self.columns[column] = self.ids.iter().copied().map(value_of).collect();
    }

    /// Fills `column` with the sums of others. Gives `None` on overflow.
    pub(super) fn set_to_sum(&mut self, column: usize, terms: &[usize]) -> Option<()> {
        let sum = |row| {
            terms
                .iter()
                .try_fold(0i64, |sum, &term| sum.checked_add(self.get(row, term)))
        };
        let sums = (0..self.ids.len()).map(sum).collect::<Option<_>>()?;
        self.columns
            .resize_with(self.columns.len().max(column + 1), Vec::new);
        self.columns[column] = sums;
        Some(())
    }
}

/// Adds `cost` to `sum`, and tells whether the result fits. Unlike `checked_add` it has no branch.
#[inline(always)]
pub fn add_cost(sum: &mut i64, cost: i64) -> bool {
    let old = std::mem::replace(sum, sum.wrapping_add(cost));
    (old ^ *sum) & (cost ^ *sum) >= 0
}

/// [`add_cost`] for each cost and the sum in the same place.
#[inline(always)]
pub fn add_each_cost(sums: &mut [i64], costs: &[i64]) -> bool {
    let mut fits = true;
    for (sum, &cost) in sums.iter_mut().zip(costs) {
        fits &= add_cost(sum, cost);
    }
    fits
}

/// Cuts the zeros off the end of `costs`. The builder treats missing costs as 0, and needs less memory for them.
pub fn without_trailing_zeros(costs: &[i64]) -> &[i64] {
    let last_cost = costs.iter().rposition(|&cost| cost != 0);
    &costs[..last_cost.map_or(0, |last| last + 1)]
}

const MOST_SPARE_ROWS: usize = 63;

/// Makes room for `row` and some more.
#[inline(never)]
fn grow(column: &mut Vec<i64>, row: usize) {
    column.resize(row + 1 + row.min(MOST_SPARE_ROWS), 0);
}

/// Finds an id's row. It is needed only while a profile is built.
#[derive(Default)]
pub(super) struct RowIndex {
    rows: HashMap<u32, u32>,
    /// The last id that was looked up, and its row. Most lines of a file add to the same row as the line before.
    last: Option<(u32, u32)>,
}

impl RowIndex {
    /// Adds `values` to the row of `id`, from `first_column` on. Gives `None` on overflow.
    pub fn add(
        &mut self,
        rows: &mut Rows,
        id: u32,
        first_column: usize,
        values: &[i64],
    ) -> Option<()> {
        let row = match self.last {
            Some((last, row)) if last == id => row,
            _ => self.find(rows, id),
        } as usize;
        if rows.columns.len() < first_column + values.len() {
            rows.columns
                .resize_with(first_column + values.len(), Vec::new);
        }
        let mut fits = true;
        // A column that has only ever had zeros stays empty, which saves its memory. Any other is added to even if the
        // value is 0, since a branch on the value could not be predicted.
        for (column, &value) in rows.columns[first_column..].iter_mut().zip(values) {
            if column.len() <= row && !column.is_empty() | (value != 0) {
                grow(column, row);
            }
            if let Some(sum) = column.get_mut(row) {
                fits &= add_cost(sum, value);
            }
        }
        fits.then_some(())
    }

    fn find(&mut self, rows: &mut Rows, id: u32) -> u32 {
        // While ids arrive as 0, 1, 2, … each is its own row, and no map is needed.
        let row = if rows.ids.get(id as usize) == Some(&id) {
            id
        } else if id as usize == rows.ids.len() && self.rows.is_empty() {
            rows.ids.push(id);
            id
        } else {
            *self.rows.entry(id).or_insert_with(|| {
                rows.ids.push(id);
                rows.ids.len() as u32 - 1
            })
        };
        self.last = Some((id, row));
        row
    }
}
