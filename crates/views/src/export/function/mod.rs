//! One function for a terminal or a program: its callers and callees, or its cost by line.

mod json;

use super::document::{Document, Emphasis, Printout, Span};
use super::text;
use crate::figures::operand_lines::Positions;
use crate::figures::scene::Scene;
use crate::tables::SortedSheet;
use crate::texts::details::details;
use profscope_model::profile::FunctionId;
use profscope_model::{Error, Result};
use profscope_protocol::{TableKind, TableQuery};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Style {
    Text,
    Json,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Breakdown {
    /// At most so many callers, and as many callees.
    Calls {
        limit: u32,
    },
    Lines,
    Instructions,
}

/// Fails if the file has no lines or instructions for this function, and then says how to record them.
pub(crate) fn describe(
    scene: &Scene,
    id: FunctionId,
    breakdown: Breakdown,
    style: Style,
) -> Result<Printout> {
    let query = |kind, rows| TableQuery {
        kind,
        sort: None,
        first_row: 0,
        rows,
        find: None,
    };
    let listing = |kind| {
        let query = query(kind, u32::MAX);
        let sheet = SortedSheet::new(scene, &query);
        if sheet.row_ids.is_empty() {
            return Err(Error::new(sheet.note()));
        }
        Ok(vec![query])
    };
    let (function, extras) = (scene.key(id), Vec::new());
    let tables = match breakdown {
        Breakdown::Calls { limit } => vec![
            query(TableKind::Callers(function), limit),
            query(TableKind::Callees(function), limit),
        ],
        Breakdown::Lines => listing(TableKind::Lines {
            function,
            extras,
            wanted: None,
        })?,
        Breakdown::Instructions => listing(TableKind::Instructions { function, extras })?,
    };
    Ok(match (style, breakdown) {
        (Style::Text, _) => Printout::Document(document(scene, id, &tables)),
        (Style::Json, Breakdown::Calls { limit }) => {
            Printout::Verbatim(json::calls(scene, id, limit as usize))
        }
        (Style::Json, Breakdown::Lines) => {
            Printout::Verbatim(json::lines(scene, id, Positions::Lines))
        }
        (Style::Json, Breakdown::Instructions) => {
            Printout::Verbatim(json::lines(scene, id, Positions::Addresses))
        }
    })
}

fn document(scene: &Scene, id: FunctionId, tables: &[TableQuery]) -> Document {
    let details = details(scene, id);
    let mut heading = vec![Span::new(&details.label.to_string(), Emphasis::Strong)];
    heading.extend((!details.place.is_empty()).then(|| Span::new(&details.place, Emphasis::Quiet)));
    let figures = details.figures.iter();
    heading.extend(figures.map(|(title, figure)| Span::plain(&format!("{title}: {figure}"))));

    let mut document = Document::default();
    document.add_lines([text::total(scene)]);
    document.add_lines(heading);
    document
        .0
        .extend(tables.iter().map(|query| text::table(scene, query)));
    // If the file records no calls, both tables would say just that, so one is dropped.
    if tables.len() > 1 && !scene.records_calls() {
        document.0.pop();
    }
    document
}
