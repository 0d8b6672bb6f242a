//! The tables. Each is a struct that implements [`Sheet`]; this module picks the one that is asked for, and pages it.

mod code;
mod columns;
mod extras;
mod functions;
mod groups;
mod neighbours;
mod sheet;
mod tree;
mod value;

pub(crate) use code::costliest::costliest_files;
pub use code::excerpt::Bounds;
pub(crate) use code::excerpt::{Listed, excerpt, has_lines};
pub(crate) use columns::{ColumnId, Field, Form};
pub(crate) use tree::hottest_path;
pub(crate) use value::{Spelling, Value};

use crate::figures::operand_lines::Positions;
use crate::figures::scene::{Neighbour, Scene};
use crate::files::short_names::ShortNames;
use crate::selection::wording::costless_choice;
use profscope_model::profile::FunctionId;
use profscope_protocol::{Key, Row, Sort, Table, TableKind, TableQuery};
use sheet::{Empty, Sheet, Sorting};
use std::rc::Rc;

const MOST_ROWS_AT_ONCE: u32 = 10_000;

/// A sheet with its rows in the order that was asked for.
pub(crate) struct SortedSheet<'a> {
    sheet: Box<dyn Sheet + 'a>,
    sorting: Option<Sorting>,
    pub fields: Vec<Field>,
    pub row_ids: Rc<Vec<u32>>,
}

impl<'a> SortedSheet<'a> {
    pub fn new(scene: &'a Scene<'a>, query: &TableQuery) -> Self {
        Self::of(scene, sheet(scene, query), query.sort.as_ref())
    }

    pub fn of(scene: &Scene, sheet: Box<dyn Sheet + 'a>, sort: Option<&Sort>) -> Self {
        let sorting = Sorting::of(&*sheet, sort);
        Self {
            fields: sheet.fields(),
            row_ids: sheet.order(scene, sorting.as_ref()),
            sheet,
            sorting,
        }
    }

    pub fn row(&self, row_id: u32) -> Row {
        self.sheet.row(row_id)
    }

    pub fn sorted_by(&self) -> Option<ColumnId> {
        self.sorting.as_ref().map(|sorting| sorting.field.id)
    }

    /// Why there are no rows, or what to know about them. May be empty.
    pub fn note(&self) -> String {
        self.sheet.surroundings().note
    }

    pub fn value(&self, row_id: u32, field: &Field) -> Value {
        field.pick(self.sheet.value(row_id, field.id))
    }

    /// The values of these rows, by row and then by field, and the short names of the functions among them.
    pub fn values(&self, scene: &Scene, row_ids: &[u32]) -> (Vec<Vec<Value>>, ShortNames) {
        let values: Vec<Vec<_>> = row_ids
            .iter()
            .map(|&row_id| {
                self.fields
                    .iter()
                    .map(|field| self.value(row_id, field))
                    .collect()
            })
            .collect();
        let functions = values.iter().flatten().filter_map(Value::function);
        let labels = if self.sheet.is_narrowed() && !scene.lens.unique_names {
            ShortNames::new(scene.data, scene.lens, functions)
        } else {
            scene.short_names(functions)
        };
        (values, labels)
    }
}

fn sheet<'a>(scene: &'a Scene<'a>, query: &TableQuery) -> Box<dyn Sheet + 'a> {
    // A link may name a function that the profile does not have.
    let of_function =
        |key: Key, make: &dyn Fn(FunctionId) -> Box<dyn Sheet + 'a>| match scene.function(key) {
            Some(function) => make(function),
            None => Box::new(Empty("")),
        };
    let sort = query.sort.as_ref();
    match &query.kind {
        TableKind::Functions {
            grouping: Some(grouping),
            within: None,
            ..
        } => Box::new(groups::GroupSheet::new(scene, *grouping, query.find)),
        TableKind::Functions {
            grouping,
            within,
            extras,
        } => Box::new(functions::FunctionSheet::new(
            scene,
            grouping.zip(*within),
            extras,
            query.find,
            sort,
        )),
        TableKind::Callers(id) => {
            of_function(*id, &|id| neighbours::sheet(scene, id, Neighbour::Caller))
        }
        TableKind::Callees(id) => {
            of_function(*id, &|id| neighbours::sheet(scene, id, Neighbour::Callee))
        }
        TableKind::Tree {
            bottom_up,
            open,
            with_start_up,
        } => {
            let request = tree::Request {
                bottom_up: *bottom_up,
                open: open.as_deref(),
                with_start_up: *with_start_up,
            };
            tree::sheet(scene, &request, query)
        }
        TableKind::Lines {
            function,
            extras,
            wanted,
        } => of_function(*function, &|function| {
            code::sheet(
                scene,
                &code::Request {
                    function,
                    positions: Positions::Lines,
                    extras,
                    wanted: *wanted,
                    sort,
                },
            )
        }),
        TableKind::Instructions { function, extras } => of_function(*function, &|function| {
            code::sheet(
                scene,
                &code::Request {
                    function,
                    positions: Positions::Addresses,
                    extras,
                    wanted: None,
                    sort,
                },
            )
        }),
        TableKind::CostliestLines => code::costliest::sheet(scene),
    }
}

pub(crate) fn table(scene: &Scene, query: &TableQuery) -> Table {
    let sorted = SortedSheet::new(scene, query);
    let first_row = query.first_row.min(sorted.row_ids.len() as u32);
    let row_ids = &sorted.row_ids[first_row as usize..];
    let row_ids = &row_ids[..row_ids
        .len()
        .min(query.rows.min(MOST_ROWS_AT_ONCE) as usize)];
    let (values, labels) = sorted.values(scene, row_ids);
    let row = |(&row_id, values): (&u32, Vec<Value>)| {
        let cell = |(field, value): (&Field, Value)| {
            value.cell(scene, field.column.kind, &field.scale, &labels)
        };
        let row = sorted.row(row_id);
        let function = row.function.and_then(|key| scene.function(key));
        Row {
            cells: sorted.fields.iter().zip(values).map(cell).collect(),
            standing: function.map(|id| scene.standing(id)).unwrap_or_default(),
            ..row
        }
    };
    let surroundings = sorted.sheet.surroundings();
    let found = surroundings
        .found
        .and_then(|found| sorted.row_ids.iter().position(|&row_id| row_id == found));
    let lists_functions = matches!(
        query.kind,
        TableKind::Functions { .. } | TableKind::Tree { .. }
    );
    let why_empty = (lists_functions && sorted.row_ids.is_empty())
        .then(|| costless_choice(scene.data, &scene.projection.operands));
    Table {
        columns: sorted
            .fields
            .iter()
            .map(|field| field.column.clone())
            .collect(),
        sort: sorted.sorting.as_ref().map(Sorting::as_sort),
        row_count: sorted.row_ids.len() as u32,
        first_row,
        rows: row_ids.iter().zip(values).map(row).collect(),
        found: found.map(|row| row as u32),
        within: surroundings.within,
        opened: surroundings.opened,
        start_up_frames: surroundings.start_up_frames as u32,
        code_width: surroundings.code_width as u32,
        note: why_empty.flatten().map_or(surroundings.note, String::from),
    }
}
