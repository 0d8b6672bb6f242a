//! A comparison for a terminal, a pull request or a program.

mod comparison;
mod gate;
mod json;
mod markdown;
mod prose;
mod repeats;
mod ruling;
mod spread;

pub use gate::{Judgement, Limits};
pub use repeats::Repeats;

use super::document::Printout;
use crate::figures::scene::Scene;
use comparison::Comparison;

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
    /// `None` where each side is one run.
    pub repeats: Option<Repeats>,
    pub limits: Limits,
}

impl Request {
    /// For one run a side, without limits.
    pub fn new(style: Style, rows: usize) -> Self {
        Self {
            style,
            rows,
            repeats: None,
            limits: Limits::default(),
        }
    }
}

pub struct Differences {
    pub printout: Printout,
    pub judgement: Judgement,
}

pub(crate) fn differences(scene: &Scene, request: &Request) -> Differences {
    let comparison = match &request.repeats {
        Some(repeats) => repeats.compare(scene),
        None => Comparison::of_single_runs(scene),
    };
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
