//! The findings and the costliest functions or groups, for a terminal or a program.

mod json;
mod next;
mod request;

pub(crate) use next::next_steps;
pub use next::{NextStep, NextSteps};
pub use request::{Recording, Request};

use super::document::{Block, Document, Emphasis, Printout, Span};
use super::function::Style;
use super::text::{self, Page};
use crate::figures::scene::Scene;
use crate::tables::SortedSheet;
use crate::texts::findings::findings;
use crate::texts::own_summary::own_summary;
use profscope_protocol::{Findings, TableKind};

pub(crate) fn write(scene: &Scene, request: &Request) -> Printout {
    let kind = match request.table.kind {
        TableKind::Functions {
            grouping: Some(_), ..
        } => "groups",
        _ => "functions",
    };
    let page = Page::new(
        SortedSheet::new(scene, &request.table),
        kind,
        request.table.rows as usize,
    );
    match request.style {
        Style::Text => Printout::Document(document(scene, &page, &request.next)),
        Style::Json => Printout::Verbatim(json::write(scene, &page, request)),
    }
}

fn document(scene: &Scene, page: &Page, next: &[String]) -> Document {
    let mut document = Document::default();
    document.add_lines([text::total(scene)]);
    let Findings {
        head,
        list,
        packages,
    } = findings(scene);
    document.add_lines(head.iter().map(|head| Span::plain(&head.text())));
    document.add_lines(super::findings::lines(&list));

    let own = own_summary(scene);
    let shares = Vec::from_iter(
        packages
            .iter()
            .map(|package| format!("{} {}", package.name, package.percent)),
    );
    let about_packages = [
        (own.has_both || !own.rules.is_empty()).then(|| format!("Own code: {}.", own.text)),
        (!shares.is_empty()).then(|| format!("By package: {}.", shares.join(", "))),
    ];
    document.add_lines(
        about_packages
            .iter()
            .flatten()
            .map(|sentence| Span::plain(sentence)),
    );
    document.0.push(text::table(scene, page));

    if !next.is_empty() {
        let commands = next
            .iter()
            .map(|command| Span::plain(&format!("  {command}")));
        document.0.push(Block::Commands(
            [Span::new("Next:", Emphasis::Strong)]
                .into_iter()
                .chain(commands)
                .collect(),
        ));
    }
    document
}
