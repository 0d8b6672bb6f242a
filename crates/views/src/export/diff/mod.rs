//! A comparison for a terminal, a pull request or a program.

mod json;
mod markdown;
mod prose;

use super::document::Printout;
use crate::compare::{Judgement, Limits, compare};
use crate::figures::scene::Scene;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Style {
    Text,
    Markdown,
    Json,
}

pub struct Request {
    pub style: Style,
    /// How many functions to list at most.
    pub rows: usize,
    pub limits: Limits,
}

impl Request {
    /// Without limits.
    pub fn new(style: Style, rows: usize) -> Self {
        Self {
            style,
            rows,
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
    let printout = match request.style {
        Style::Text => Printout::Document(prose::document(
            scene,
            &comparison,
            request.rows,
            &judgement,
        )),
        Style::Markdown => Printout::Verbatim(markdown::write(
            scene,
            &comparison,
            request.rows,
            &judgement,
        )),
        Style::Json => {
            Printout::Verbatim(json::write(scene, &comparison, request.rows, &judgement))
        }
    };
    Differences {
        printout,
        judgement,
    }
}
