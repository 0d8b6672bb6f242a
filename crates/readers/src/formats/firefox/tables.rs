//! The tables of a Firefox profile. A processed profile has a list for each column, and Firefox's raw form has a `schema`
//! and rows of `data`. Both are read into the same columns.

use super::markers::{self, FileMarker};
use crate::common::json::Stream;
use crate::common::scalar::Scalar;
use hashbrown::HashMap;
use profscope_model::Result;

/// The names of the columns that are read, whichever table they are in.
const COLUMNS: [&str; 21] = [
    "address",
    "lib",
    "stack",
    "time",
    "timeDeltas",
    "weight",
    "prefix",
    "prefixOffset",
    "frame",
    "func",
    "line",
    "lineNumber",
    "location",
    "name",
    "flags",
    "resource",
    "fileName",
    "source",
    "filename",
    "type",
    "count",
];
/// A row of the raw form has about ten cells.
const MOST_CELLS: usize = 32;

#[derive(Default)]
pub(super) struct Table {
    /// `null` is NaN.
    columns: HashMap<&'static str, Vec<f64>>,
    pub weight_type: String,
}

fn cell(stream: &mut Stream) -> Result<f64> {
    Ok(stream.value::<Scalar>()?.number().unwrap_or(f64::NAN))
}

impl Table {
    fn read(stream: &mut Stream) -> Result<Self> {
        let (mut table, mut schema) = (Self::default(), HashMap::<String, usize>::new());
        let mut by_place = Vec::<Vec<f64>>::new();
        stream.each_member(|stream, key| {
            match (key, COLUMNS.iter().find(|&&name| name == key)) {
                (_, Some(name)) => {
                    let column = table.columns.entry(name).or_default();
                    stream.each_element(|stream| cell(stream).map(|cell| column.push(cell)))
                }
                ("weightType", _) => stream
                    .value()
                    .map(|name: Scalar| table.weight_type = name.text()),
                ("schema", _) => stream.each_member(|stream, name| {
                    schema.insert(name.into(), stream.value()?);
                    Ok(())
                }),
                ("data", _) => {
                    let mut rows = 0;
                    stream.each_element(|stream| {
                        // A row leaves out the cells at its end that are null.
                        let cells: Vec<Scalar> = stream.value()?;
                        for (place, cell) in cells.iter().take(MOST_CELLS).enumerate() {
                            if let Some(number) = cell.number() {
                                by_place.resize_with(by_place.len().max(place + 1), Vec::new);
                                by_place[place].resize(rows, f64::NAN);
                                by_place[place].push(number);
                            }
                        }
                        rows += 1;
                        Ok(())
                    })
                }
                _ => stream.skip(),
            }
        })?;
        for name in COLUMNS {
            if let Some(column) = schema.get(name).and_then(|&place| by_place.get_mut(place)) {
                table.columns.insert(name, std::mem::take(column));
            }
        }
        Ok(table)
    }

    pub fn column(&self, name: &str) -> Column<'_> {
        Column(self.columns.get(name).map_or(&[], |column| column))
    }
}

#[derive(Clone, Copy)]
pub(super) struct Column<'a>(&'a [f64]);

impl Column<'_> {
    pub fn length(self) -> usize {
        self.0.len()
    }

    pub fn number(self, row: usize) -> Option<f64> {
        self.0.get(row).copied().filter(|number| !number.is_nan())
    }

    /// Both `null` and -1 mean none.
    pub fn index(self, row: usize) -> Option<usize> {
        self.number(row)
            .filter(|&index| index >= 0.0)
            .map(|index| index as usize)
    }
}

/// The tables of one thread, or the tables that all threads share. Later versions of the format share more of them.
#[derive(Default)]
pub(super) struct Tables {
    pub strings: Option<Vec<String>>,
    pub stacks: Option<Table>,
    pub frames: Table,
    pub functions: Table,
    pub resources: Table,
    pub sources: Table,
}

impl Tables {
    /// Reads the value of `key` if it is one of the tables, and skips it otherwise.
    pub fn read_member(&mut self, stream: &mut Stream, key: &str) -> Result<()> {
        match key {
            "stringArray" | "stringTable" => {
                let strings = self.strings.insert(Vec::new());
                stream.each_element(|stream| {
                    stream.value().map(|text: Scalar| strings.push(text.text()))
                })?;
            }
            "stackTable" => self.stacks = Some(Table::read(stream)?),
            "frameTable" => self.frames = Table::read(stream)?,
            "funcTable" => self.functions = Table::read(stream)?,
            "resourceTable" => self.resources = Table::read(stream)?,
            "sources" => self.sources = Table::read(stream)?,
            _ => stream.skip()?,
        }
        Ok(())
    }
}

#[derive(Default)]
pub(super) struct FileThread {
    pub name: String,
    pub id: Scalar,
    pub process_name: String,
    pub process_id: Scalar,
    pub samples: Table,
    pub markers: Vec<FileMarker>,
    pub tables: Tables,
}

impl FileThread {
    pub fn read(stream: &mut Stream) -> Result<Self> {
        let mut thread = Self::default();
        stream.each_member(|stream, key| match key {
            "name" => stream.value().map(|name: Scalar| thread.name = name.text()),
            "tid" => stream.value().map(|id| thread.id = id),
            "processName" => stream
                .value()
                .map(|name: Scalar| thread.process_name = name.text()),
            "pid" => stream.value().map(|id| thread.process_id = id),
            "samples" => Table::read(stream).map(|samples| thread.samples = samples),
            "markers" if stream.peek()? == Some(b'{') => {
                markers::read(stream).map(|markers| thread.markers = markers)
            }
            _ => thread.tables.read_member(stream, key),
        })?;
        Ok(thread)
    }
}

#[derive(Default)]
pub(super) struct FileCounter {
    pub name: String,
    /// Each count is the change since the previous row.
    pub samples: Table,
}

impl FileCounter {
    pub fn read(stream: &mut Stream) -> Result<Self> {
        let mut counter = Self::default();
        stream.each_member(|stream, key| match key {
            "name" => stream
                .value()
                .map(|name: Scalar| counter.name = name.text()),
            "samples" if stream.peek()? == Some(b'{') => {
                Table::read(stream).map(|samples| counter.samples = samples)
            }
            _ => stream.skip(),
        })?;
        Ok(counter)
    }
}
