//! A comparison for a terminal, a pull request or a program.

mod json;
mod markdown;
mod prose;
mod rows;

pub use rows::{Listing, Order};

use super::document::Printout;
use crate::compare::{Judgement, Limits, compare};
use crate::figures::scene::Scene;
use rows::Rows;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Style {
    Text,
    Markdown,
    Json,
}

pub struct Request {
    pub style: Style,
    pub listing: Listing,
    pub limits: Limits,
}

impl Request {
    /// For the functions that changed most, without limits.
    pub fn new(style: Style, rows: usize) -> Self {
        Self {
            style,
            listing: Listing {
                grouping: None,
                order: Order::default(),
                limit: rows,
            },
            limits: Limits::default(),
        }
    }
}

pub struct Differences {
    pub printout: Printout,
    pub judgement: Judgement,
}

pub(crate) fn differences(scene: &Scene, request: &Request) -> Differences {
    let comparison = compare(scene);
    let judgement = request.limits.judge(scene, &comparison);
    let rows = Rows::new(scene, &comparison, request.listing);
    let printout = match request.style {
        Style::Text => Printout::Document(prose::document(scene, &comparison, &rows, &judgement)),
        Style::Markdown => {
            Printout::Verbatim(markdown::write(scene, &comparison, &rows, &judgement))
        }
        Style::Json => Printout::Verbatim(json::write(scene, &comparison, &rows, &judgement)),
    };
    Differences {
        printout,
        judgement,
    }
}
