//! A thread's markers, of which collections, long tasks and the spans that a program has named are kept.

use crate::common::json::Stream;
use crate::common::scalar::Scalar;
use hashbrown::HashMap;
use profscope_model::Result;
use profscope_model::profile::MarkerKind;
use serde_json::Value;

/// The values of the column `phase`. An instant is 0.
const INTERVAL: f64 = 1.0;
const START: f64 = 2.0;
const END: f64 = 3.0;

/// One row of the table. Times are in milliseconds.
#[derive(Clone, Default)]
struct Row {
    start: Option<f64>,
    end: Option<f64>,
    phase: Option<f64>,
    /// `None` for a marker that is not kept.
    kind: Option<MarkerKind>,
    /// A text, or the index of one among the strings.
    name: Scalar,
}

impl Row {
    fn set(&mut self, column: &str, cell: &Value) {
        match column {
            "startTime" => self.start = cell.as_f64(),
            "endTime" => self.end = cell.as_f64(),
            "phase" => self.phase = cell.as_f64(),
            "data" => {
                let kind_of_payload = cell["type"].as_str().unwrap_or_default();
                self.kind = match kind_of_payload {
                    // A major collection runs in slices, and the program goes on between them.
                    "GCMinor" | "GCSlice" => Some(MarkerKind::Collection),
                    "MainThreadLongTask" => Some(MarkerKind::LongTask),
                    // samply writes the spans of a program's marker file as `SimpleMarker`.
                    "UserTiming" | "SimpleMarker" => Some(MarkerKind::Span),
                    _ => None,
                };
                self.name = match (self.kind, &cell["name"]) {
                    (None, _) => Scalar::Absent,
                    (Some(MarkerKind::Span), Value::String(name)) => Scalar::Text(name.clone()),
                    (Some(MarkerKind::Span), index) => {
                        index.as_f64().map_or(Scalar::Absent, Scalar::Number)
                    }
                    _ => Scalar::Text(kind_of_payload.into()),
                };
            }
            _ => {}
        }
    }
}

pub(super) struct FileMarker {
    pub kind: MarkerKind,
    pub name: Scalar,
    pub start: f64,
    pub end: f64,
}

/// Reads the table in either form: a list for each column, or a `schema` and then rows of `data`.
pub(super) fn read(stream: &mut Stream) -> Result<Vec<FileMarker>> {
    let (mut rows, mut schema) = (Vec::<Row>::new(), HashMap::<String, usize>::new());
    stream.each_member(|stream, key| match key {
        "schema" => stream.each_member(|stream, column| {
            schema.insert(column.into(), stream.value()?);
            Ok(())
        }),
        "data" | "startTime" | "endTime" | "phase" => {
            let mut number = 0;
            stream.each_element(|stream| {
                let cell: Value = stream.value()?;
                rows.resize_with(rows.len().max(number + 1), Row::default);
                if cell.is_array() {
                    schema
                        .iter()
                        .for_each(|(column, &place)| rows[number].set(column, &cell[place]));
                } else {
                    rows[number].set(key, &cell);
                }
                number += 1;
                Ok(())
            })
        }
        _ => stream.skip(),
    })?;
    Ok(paired(rows))
}

/// A marker is one row, or a row for its start and a later one for its end.
fn paired(rows: Vec<Row>) -> Vec<FileMarker> {
    let mut open = HashMap::<String, Vec<f64>>::new();
    let marker = |row: Row| {
        let kind = row.kind?;
        let start = match row.phase? {
            INTERVAL => row.start?,
            START => {
                open.entry(row.name.text()).or_default().push(row.start?);
                return None;
            }
            END => open.get_mut(&row.name.text())?.pop()?,
            _ => return None,
        };
        Some(FileMarker {
            kind,
            name: row.name,
            start,
            end: row.end?,
        })
    };
    rows.into_iter().filter_map(marker).collect()
}
