//! One function for a terminal or a program: its callers and callees, or its cost by line.

mod json;

pub use crate::tables::Bounds;

use super::document::{Block, Document, Emphasis, Printout, Span};
use super::left_out::LeftOut;
use super::text::{self, Page};
use crate::figures::operand_lines::Positions;
use crate::figures::scene::Scene;
use crate::tables::{SortedSheet, excerpt};
use crate::texts::details::details;
use profscope_model::Result;
use profscope_model::profile::FunctionId;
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
    /// Without bounds, all lines.
    Lines(Option<Bounds>),
    Instructions(Option<Bounds>),
}

/// Fails if the file has no lines or instructions for this function, and then says how to record them.
pub(crate) fn describe(
    scene: &Scene,
    id: FunctionId,
    breakdown: Breakdown,
    style: Style,
) -> Result<Printout> {
    match breakdown {
        Breakdown::Calls { limit } => Ok(calls(scene, id, limit as usize, style)),
        Breakdown::Lines(bounds) => code(scene, id, Positions::Lines, bounds, style),
        Breakdown::Instructions(bounds) => code(scene, id, Positions::Addresses, bounds, style),
    }
}

fn calls(scene: &Scene, id: FunctionId, limit: usize, style: Style) -> Printout {
    let page = |kind, name| {
        let query = TableQuery {
            kind,
            sort: None,
            first_row: 0,
            rows: 0,
            find: None,
        };
        Page::new(SortedSheet::new(scene, &query), name, limit)
    };
    let (callers, callees) = (
        page(TableKind::Callers(scene.key(id)), "callers"),
        page(TableKind::Callees(scene.key(id)), "callees"),
    );
    if style == Style::Json {
        return Printout::Verbatim(json::calls(scene, id, &callers, &callees));
    }
    let mut document = heading(scene, id);
    document.0.push(text::table(scene, &callers));
    // If the file records no calls, both tables would say just that.
    document
        .0
        .extend(scene.records_calls().then(|| text::table(scene, &callees)));
    Printout::Document(document)
}

fn code(
    scene: &Scene,
    id: FunctionId,
    positions: Positions,
    bounds: Option<Bounds>,
    style: Style,
) -> Result<Printout> {
    let excerpt = excerpt(scene, id, positions, bounds)?;
    let kind = if positions == Positions::Lines {
        "lines"
    } else {
        "instructions"
    };
    let mut page = Page::new(
        SortedSheet::of(scene, excerpt.sheet, None),
        kind,
        usize::MAX,
    );
    page.left_out
        .extend(LeftOut::by_limit(kind, excerpt.places_left_out));
    page.left_out
        .extend(LeftOut::by_limit("calls", excerpt.calls_left_out));
    if style == Style::Json {
        return Ok(Printout::Verbatim(json::lines(
            scene,
            id,
            positions,
            &excerpt.listed,
            &page.left_out,
        )));
    }
    let mut document = heading(scene, id);
    document.0.push(text::table(scene, &page));
    let note = Some(page.sheet.note()).filter(|note| scene.before.is_some() && !note.is_empty());
    document
        .0
        .extend(note.map(|note| Block::Lines(vec![Span::plain(&note)])));
    Ok(Printout::Document(document))
}

fn heading(scene: &Scene, id: FunctionId) -> Document {
    let details = details(scene, id);
    let mut heading = vec![Span::new(&details.label.to_string(), Emphasis::Strong)];
    heading.extend((!details.place.is_empty()).then(|| Span::new(&details.place, Emphasis::Quiet)));
    let figures = details.figures.iter();
    heading.extend(figures.map(|(title, figure)| Span::plain(&format!("{title}: {figure}"))));

    let mut document = Document::default();
    document.add_lines([text::total(scene)]);
    document.add_lines(heading);
    document
}
