//! Every table is a [`Sheet`]: rows by number, and a [`Value`] for a row and a column when asked. So only the rows on
//! screen are ever formatted, and sorting, paging and export are written once.

use super::columns::{ColumnId, Field};
use super::value::{self, Value};
use crate::figures::scene::Scene;
use profscope_protocol::{Group, Key, Row, Sort};
use std::rc::Rc;

pub(crate) trait Sheet {
    fn fields(&self) -> Vec<Field>;

    /// The id of each row, by which the other methods are asked. Their order is the sheet's unsorted order.
    fn keys(&self) -> Vec<u32>;

    /// The value of one cell. `column` is the id of one of the sheet's [fields](Self::fields).
    fn value(&self, row_id: u32, column: ColumnId) -> Value;

    /// All of a row but its cells.
    fn row(&self, row_id: u32) -> Row;

    fn surroundings(&self) -> Surroundings;

    /// The column that it is sorted by, from the largest down, until the user chooses one.
    fn usual_sort(&self) -> Option<ColumnId> {
        None
    }

    /// The ids of the rows to list, in order.
    fn order(&self, scene: &Scene, sorting: Option<&Sorting>) -> Rc<Vec<u32>> {
        Rc::new(match sorting {
            Some(sorting) => sorting.sorted(scene, self, &self.keys()),
            None => self.keys(),
        })
    }

    /// Whether the sheet lists only some functions. The leaders may then be off the screen, so short names need not be
    /// told apart from theirs.
    fn is_narrowed(&self) -> bool {
        false
    }
}

/// What a table has besides its rows. The fields are those of [`Table`](profscope_protocol::Table).
#[derive(Default)]
pub(crate) struct Surroundings {
    /// The id of the row to show.
    pub found: Option<u32>,
    pub within: Option<Group>,
    pub opened: Vec<Vec<Key>>,
    pub start_up_frames: usize,
    pub code_width: usize,
    pub note: String,
}

pub(crate) struct Sorting {
    pub field: Field,
    pub descending: bool,
}

impl Sorting {
    /// What the user asks for, if the sheet has that column, and else the sheet's usual order.
    pub fn of(sheet: &dyn Sheet, wanted: Option<&Sort>) -> Option<Self> {
        let fields = sheet.fields();
        let by = |key: &str, descending| {
            let field = fields.iter().find(|field| field.column.key == key)?.clone();
            Some(Self { field, descending })
        };
        wanted
            .and_then(|sort| by(&sort.column, sort.descending))
            .or_else(|| by(sheet.usual_sort()?.key(), true))
    }

    pub fn as_sort(&self) -> Sort {
        Sort {
            column: self.field.column.key.clone(),
            descending: self.descending,
        }
    }

    pub fn sorted(
        &self,
        scene: &Scene,
        sheet: &(impl Sheet + ?Sized),
        row_ids: &[u32],
    ) -> Vec<u32> {
        value::sorted(
            scene,
            row_ids,
            &|row_id| self.field.pick(sheet.value(row_id, self.field.id)),
            self.descending,
        )
    }
}

/// A table without rows, and why it has none.
pub(super) struct Empty(pub &'static str);

impl Sheet for Empty {
    fn fields(&self) -> Vec<Field> {
        Vec::new()
    }

    fn keys(&self) -> Vec<u32> {
        Vec::new()
    }

    fn value(&self, _: u32, _: ColumnId) -> Value {
        Value::Blank
    }

    fn row(&self, _: u32) -> Row {
        Row::default()
    }

    fn surroundings(&self) -> Surroundings {
        Surroundings {
            note: self.0.into(),
            ..Surroundings::default()
        }
    }
}
