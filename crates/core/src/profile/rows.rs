use hashbrown::HashMap;
use serde::{Deserialize, Serialize};

/// A sparse table of integers, keyed by the id of a function, edge or frame.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Rows {
    ids: Vec<u32>,
    /// A column may stop short, or be missing: the rest is 0.
    columns: Vec<Vec<i64>>,
}

impl Rows {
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
        self.ids.iter().zip(self.values(column)).map(|(&id, &value)| (id as usize, value))
    }

    pub fn sum(&self, column: usize) -> i64 {
        self.values(column).iter().fold(0, |sum, &value| value.saturating_add(sum))
    }

    fn values(&self, column: usize) -> &[i64] {
        self.columns.get(column).map_or(&[], Vec::as_slice)
    }

    pub(super) fn magnitude(&self, column: usize) -> u128 {
        self.values(column).iter().map(|value| u128::from(value.unsigned_abs())).sum()
    }

    /// Gives `None` on overflow.
    pub(super) fn multiply(&mut self, column: usize, factor: i64) -> Option<()> {
        for value in self.columns.get_mut(column).into_iter().flatten() {
            *value = value.checked_mul(factor)?;
        }
        Some(())
    }
}

/// Finds an id's row. It is needed only while a profile is built.
#[derive(Default)]
pub(super) struct RowIndex {
    rows: HashMap<u32, u32>,
    /// Most lines of a file add to the same row as the line before.
    last: Option<(u32, u32)>,
}

impl RowIndex {
    /// Adds `values` to the row of `id`, from `first_column` on. Gives `None` on overflow.
    #[inline]
    pub fn add(&mut self, rows: &mut Rows, id: u32, first_column: usize, values: &[i64]) -> Option<()> {
        let row = match self.last {
            Some((last, row)) if last == id => row,
            _ => self.find(rows, id),
        } as usize;
        if rows.columns.len() < first_column + values.len() {
            rows.columns.resize_with(first_column + values.len(), Vec::new);
        }
        for (column, &value) in rows.columns[first_column..].iter_mut().zip(values) {
            if value != 0 {
                if column.len() <= row {
                    column.resize(row + 1, 0);
                }
                column[row] = column[row].checked_add(value)?;
            }
        }
        Some(())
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
