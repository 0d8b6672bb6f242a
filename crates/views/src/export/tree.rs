//! The hot paths for a terminal or a program. `docs/json.md` describes the fields, which are a public interface.

pub use crate::figures::hot_paths::Budget;

use super::conversion::unit_name;
use super::document::{Block, Content, Document, Printout, Span, TextColumn, TextTable};
use super::function::Style;
use super::json_writer::{self, NameJson, Number, WarningJson, accuracy_name};
use super::left_out::LeftOut;
use super::text;
use crate::base::numbers::{counted, mark};
use crate::figures::forest::{Forest, NO_CALL_COSTS, direction, graphs_below};
use crate::figures::hot_paths::{PathRow, hot_paths};
use crate::figures::scene::Scene;
use profscope_analysis::{Accuracy, Recursion};
use profscope_model::profile::FunctionId;
use profscope_model::{Error, Result};
use profscope_protocol::Priority;
use serde::Serialize;

pub struct Request {
    pub style: Style,
    /// Without a function, the tree starts at the roots or, bottom-up, at each function's self cost.
    pub from: Option<FunctionId>,
    pub bottom_up: bool,
    pub budget: Budget,
}

/// Fails if the file does not say what each call costs.
pub(crate) fn write(scene: &Scene, request: &Request) -> Result<Printout> {
    let below = request
        .from
        .filter(|_| !request.bottom_up)
        .map(|id| graphs_below(scene, id));
    // Collapsing would take callers from the function that the tree starts at.
    let recursion = if request.from.is_some() && request.bottom_up {
        Recursion::Kept
    } else {
        Recursion::Collapsed
    };
    let graphs = below.as_ref().unwrap_or(&scene.projection.graphs);
    let forest = Forest::of_graphs(scene, graphs, direction(request.bottom_up), recursion)
        .ok_or_else(|| Error::new(NO_CALL_COSTS))?;
    let paths = hot_paths(scene, &forest, request.from, request.budget);
    let option = "--limit 0 --min-percent 0";
    let left_out = LeftOut::by_limit("subtrees", paths.branches_left_out)
        .map(|left_out| LeftOut { option, ..left_out });
    Ok(match request.style {
        Style::Text => Printout::Document(document(scene, request, &paths.rows, left_out)),
        Style::Json => Printout::Verbatim(json(scene, request, &paths.rows, left_out)),
    })
}

fn document(
    scene: &Scene,
    request: &Request,
    rows: &[PathRow],
    left_out: Option<LeftOut>,
) -> Document {
    let column = |title: &str, content, priority, cell: &dyn Fn(&PathRow) -> String| TextColumn {
        content,
        priority,
        title: title.into(),
        cells: rows.iter().map(|row| Span::plain(&cell(row))).collect(),
    };
    let title = if request.bottom_up {
        "Function, with its callers below it"
    } else {
        "Function, with its callees below it"
    };
    let columns = vec![
        column("Cost", Content::Figures, Priority::Wanted, &|row| {
            format!(
                "{}{}",
                mark(row.node.accuracy()),
                scene.scale.in_full(row.node.cost())
            )
        }),
        column("%", Content::Figures, Priority::Essential, &|row| {
            scene
                .scale
                .marked_percent(row.node.cost(), row.node.accuracy())
        }),
        column(title, Content::WholeNames, Priority::Essential, &|row| {
            let skipped = match row.skipped {
                0 => String::new(),
                count => format!("  (through {})", counted(count, "library frame")),
            };
            format!(
                "{}{}{skipped}",
                " ".repeat(row.depth),
                scene.name(row.node.function)
            )
        }),
    ];
    let mut document = Document::default();
    document.add_lines([text::total(scene)]);
    document
        .0
        .push(Block::Table(TextTable::new(columns, left_out)));
    let has_estimates = rows
        .iter()
        .any(|row| row.node.accuracy() == Accuracy::Estimate);
    document.add_lines((has_estimates && scene.graph.stacks.is_none()).then(|| {
        Span::plain("This file has calls but no stacks, so the costs with ≈ are estimates.")
    }));
    document
}

#[derive(Serialize)]
struct TreeJson<'a> {
    event: &'a str,
    unit: String,
    total: Number,
    bottom_up: bool,
    rows: Vec<RowJson<'a>>,
    left_out: Vec<LeftOut>,
    warnings: Vec<WarningJson<'a>>,
}

#[derive(Serialize)]
struct RowJson<'a> {
    depth: usize,
    #[serde(flatten)]
    name: NameJson<'a>,
    cost: Number,
    #[serde(skip_serializing_if = "Option::is_none")]
    cost_is: Option<&'static str>,
    skipped: usize,
}

fn json(scene: &Scene, request: &Request, rows: &[PathRow], left_out: Option<LeftOut>) -> String {
    let event = scene.event();
    let row = |row: &PathRow| RowJson {
        depth: row.depth,
        name: NameJson::new(scene, row.node.function),
        cost: json_writer::cost(row.node.cost(), event.decimals),
        cost_is: accuracy_name(row.node.accuracy()),
        skipped: row.skipped,
    };
    json_writer::to_text(&TreeJson {
        event: &event.name,
        unit: unit_name(event.unit),
        total: json_writer::cost(scene.graph.total, event.decimals),
        bottom_up: request.bottom_up,
        rows: rows.iter().map(row).collect(),
        left_out: Vec::from_iter(left_out),
        warnings: WarningJson::all(scene),
    })
}
