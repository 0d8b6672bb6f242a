//! What `top` is asked to print.

use crate::export::function::Style;
use profscope_protocol::{TableKind, TableQuery};
use serde::Serialize;

pub struct Request {
    pub style: Style,
    pub table: TableQuery,
    /// The commands that are worth running next.
    pub next: Vec<String>,
    pub recording: Option<Recording>,
}

impl Request {
    /// For the first `rows` functions, and nothing beside them.
    pub fn new(style: Style, rows: u32) -> Self {
        let kind = TableKind::Functions {
            grouping: None,
            within: None,
            extras: Vec::new(),
        };
        Self {
            style,
            table: TableQuery {
                kind,
                sort: None,
                first_row: 0,
                rows,
                find: None,
            },
            next: Vec::new(),
            recording: None,
        }
    }
}

/// How `record` made the profile.
#[derive(Serialize)]
pub struct Recording {
    pub file: String,
    pub profiler: &'static str,
    /// That of the program.
    pub exit_code: i32,
}
