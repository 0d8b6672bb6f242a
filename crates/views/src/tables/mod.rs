//! Every table is a [`Sheet`]: rows by number, and columns that compute a [`Value`] when asked. So only the rows on
//! screen are ever formatted, and sorting, paging and export are written once.

mod code;
mod extras;
mod fields;
mod functions;
mod neighbours;
mod tree;
mod value;

pub(crate) use code::costliest::costliest_files;
pub(crate) use code::run_lines::RunLines;
pub(crate) use value::{Spelling, Value};

use crate::figures::Scale;
use crate::labels::Labels;
use crate::scene::Scene;
use profscope_core::order::sort_ranked;
use profscope_core::profile::FunctionId;
use profscope_protocol::{Column, Group, Row, Sort, Table, TableKind, TableQuery};
use std::rc::Rc;

const MOST_ROWS_AT_ONCE: u32 = 10_000;

pub(crate) struct Field<'a> {
    pub column: Column,
    pub scale: Scale,
    pub value: Box<dyn Fn(u32) -> Value + 'a>,
}

#[derive(Default)]
pub(crate) struct Sheet<'a> {
    /// What the fields and `row` are called with, in the sheet's own order.
    pub keys: Vec<u32>,
    pub fields: Vec<Field<'a>>,
    /// All of a row but its cells.
    pub row: Option<Box<dyn Fn(u32) -> Row + 'a>>,
    /// `None` keeps the order of the keys.
    pub sort: Option<Sort>,
    /// Of rows that tie, the one with the largest of these comes first.
    pub tie_break: Option<Box<dyn Fn(u32) -> Value + 'a>>,
    /// Which keys the filter leaves. Others are still sorted, so that typing in the filter never sorts again.
    pub is_listed: Option<Box<dyn Fn(u32) -> bool + 'a>>,
    /// The keys are in their final order already.
    pub is_sorted: bool,
    pub found: Option<u32>,
    pub within: Option<Group>,
    /// These three are as in [`Table`].
    pub opened: Vec<Vec<u32>>,
    pub start_up_frames: usize,
    pub code_width: usize,
    pub note: String,
}

impl<'a> Sheet<'a> {
    pub fn new(scene: &'a Scene<'a>, query: &TableQuery) -> Self {
        let of_function =
            |id, make: &dyn Fn(_) -> Self| scene.function(id).map_or_else(Self::default, make);
        let sort = query.sort.as_ref();
        let mut sheet = match &query.kind {
            TableKind::Functions {
                grouping: Some(grouping),
                within: None,
                ..
            } => functions::groups(scene, *grouping, query.find),
            TableKind::Functions {
                grouping,
                within,
                extras,
            } => functions::functions(scene, grouping.zip(*within), extras, query.find),
            TableKind::Callers(id) => of_function(*id, &|id| neighbours::sheet(scene, id, true)),
            TableKind::Callees(id) => of_function(*id, &|id| neighbours::sheet(scene, id, false)),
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
                        by_address: false,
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
                        by_address: true,
                        extras,
                        wanted: None,
                        sort,
                    },
                )
            }),
            TableKind::CostliestLines => code::costliest::sheet(scene),
        };
        let is_known = |sort: &Sort| {
            sheet
                .fields
                .iter()
                .any(|field| field.column.key == sort.column)
        };
        sheet.sort = query.sort.clone().filter(is_known).or(sheet.sort);
        sheet
    }

    pub fn with_note(note: &str) -> Self {
        Self {
            note: note.into(),
            ..Self::default()
        }
    }

    pub fn row(&self, key: u32) -> Row {
        self.row.as_ref().map_or_else(Row::default, |row| row(key))
    }

    /// By row, then by field: the values of these rows, and the labels of the functions among them.
    pub fn values(&self, scene: &Scene, keys: &[u32]) -> (Vec<Vec<Value>>, Labels) {
        let values: Vec<Vec<_>> = keys
            .iter()
            .map(|&key| self.fields.iter().map(|field| (field.value)(key)).collect())
            .collect();
        let functions = values.iter().flatten().filter_map(Value::function);
        // A list that is narrowed down takes the place of the leaders on the screen.
        let is_narrowed = self.is_listed.is_some() || self.within.is_some();
        let labels = if is_narrowed {
            Labels::new(scene.data, scene.lens, functions)
        } else {
            scene.labels(functions)
        };
        (values, labels)
    }

    pub fn order(&self, scene: &Scene, kind: &TableKind) -> Rc<Vec<u32>> {
        let lists_all_functions = matches!(kind, TableKind::Functions { grouping: None, .. });
        let sorted = |sort: &Sort| {
            if lists_all_functions && sort.column == "name" {
                return by_name(scene, sort.descending);
            }
            let field = self
                .fields
                .iter()
                .find(|field| field.column.key == sort.column);
            let keys = self.tie_break.as_ref().map_or_else(
                || self.keys.clone(),
                |by| value::sorted(scene, &self.keys, by, true),
            );
            match field {
                Some(field) => value::sorted(scene, &keys, &field.value, sort.descending),
                None => keys,
            }
        };
        let order = match (self.sort.as_ref().filter(|_| !self.is_sorted), kind) {
            (None, _) => Rc::new(self.keys.clone()),
            // Scrolling asks for the same order again and again.
            (Some(sort), TableKind::Functions { .. }) => scene
                .projection
                .derived
                .order
                .get((kind.clone(), sort.clone(), scene.lens.shares), || {
                    sorted(sort)
                }),
            (Some(sort), _) => Rc::new(sorted(sort)),
        };
        self.is_listed.as_ref().map_or(order.clone(), |is_listed| {
            Rc::new(
                order
                    .iter()
                    .copied()
                    .filter(|&key| is_listed(key))
                    .collect(),
            )
        })
    }
}

fn by_name(scene: &Scene, descending: bool) -> Vec<u32> {
    let ranks = scene.shared_caches.name_ranks(scene.data);
    let rank = |id: FunctionId| i64::from(ranks[id.index()]) * if descending { -1 } else { 1 };
    let mut ranked: Vec<_> = scene.functions().map(|id| (rank(id), id.0)).collect();
    sort_ranked(&mut ranked);
    ranked.into_iter().map(|(_, id)| id).collect()
}

#[inline(never)]
pub(crate) fn table(scene: &Scene, query: &TableQuery) -> Table {
    let sheet = Sheet::new(scene, query);
    let order = sheet.order(scene, &query.kind);
    let first_row = query.first_row.min(order.len() as u32);
    let keys = &order[first_row as usize..];
    let keys = &keys[..keys.len().min(query.rows.min(MOST_ROWS_AT_ONCE) as usize)];
    let (values, labels) = sheet.values(scene, keys);
    let row = |(&key, values): (&u32, Vec<Value>)| {
        let cells = sheet
            .fields
            .iter()
            .zip(values)
            .map(|(field, value)| value.cell(scene, field, &labels))
            .collect();
        Row {
            cells,
            ..sheet.row(key)
        }
    };
    Table {
        columns: sheet
            .fields
            .iter()
            .map(|field| field.column.clone())
            .collect(),
        sort: sheet.sort.clone(),
        row_count: order.len() as u32,
        first_row,
        rows: keys.iter().zip(values).map(row).collect(),
        found: sheet
            .found
            .and_then(|found| order.iter().position(|&key| key == found))
            .map(|row| row as u32),
        within: sheet.within.clone(),
        opened: sheet.opened.clone(),
        start_up_frames: sheet.start_up_frames as u32,
        code_width: sheet.code_width as u32,
        note: sheet.note.clone(),
    }
}
