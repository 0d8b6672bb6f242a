//! The callers or the callees of one function.

use super::fields::{FigureKind, by, figure, text};
use super::{Sheet, Value};
use crate::scene::Scene;
use profscope_core::analysis::Link;
use profscope_core::profile::{Evidence, FunctionId};
use profscope_protocol::{Badge, ColumnKind, Row};
use std::rc::Rc;

pub(super) fn sheet<'a>(scene: &'a Scene<'a>, id: FunctionId, callers: bool) -> Sheet<'a> {
    if scene.graphs().all(|graph| graph.evidence == Evidence::Flat) {
        return Sheet::with_note("This file records no calls.");
    }
    let found = Rc::new(scene.neighbours(id, callers));
    let has = |figure: fn(&Link) -> Option<i64>| {
        scene
            .graphs()
            .any(|graph| graph.links.iter().any(|link| figure(link).is_some()))
    };
    let title = if callers { "Callers" } else { "Callees" };
    let rows = found.clone();
    let meaning = if callers {
        "The functions that call it"
    } else {
        "The functions that it calls"
    };
    let mut fields = vec![text(
        ("name", title, meaning),
        ColumnKind::Name,
        move |row| Value::Function(rows[row as usize].0),
    )];
    if has(|link| link.cost) {
        let rows = found.clone();
        let cost = move |row: u32| scene.link_cost_change(&rows[row as usize].1);
        fields.extend(figure(
            scene,
            ("cost", "Cost", "The inclusive cost of these calls"),
            FigureKind::Inclusive,
            cost,
        ));
    }
    if has(|link| link.calls) {
        let rows = found.clone();
        let calls = move |row: u32| scene.link_calls_change(&rows[row as usize].1);
        fields.extend(figure(
            scene,
            ("calls", "Calls", "How many calls"),
            FigureKind::Calls,
            calls,
        ));
    }
    let sort = by(if has(|link| link.cost) && scene.graph.total != 0 {
        "cost"
    } else {
        "calls"
    })
    .filter(|_| fields.len() > 1);
    let keys = (0..found.len() as u32).collect();
    let note = if found.is_empty() {
        format!("No {}.", title.to_lowercase())
    } else {
        String::new()
    };
    let row = move |row: u32| {
        let (other, links) = &found[row as usize];
        let badge = |text: &str, meaning: &str| Badge {
            text: text.into(),
            meaning: meaning.into(),
        };
        let mut badges = Vec::new();
        badges.extend((*other == id).then(|| badge("↻", "It calls itself")));
        badges.extend(
            scene
                .is_loop(*other)
                .then(|| badge("loop", "A loop, not a function")),
        );
        badges.extend(
            links
                .values()
                .any(|link| link.bridged)
                .then(|| badge("indirect", "Through hidden functions")),
        );
        Row {
            function: Some(other.0),
            badges,
            ..Row::default()
        }
    };
    Sheet {
        keys,
        fields,
        row: Some(Box::new(row)),
        sort,
        note,
        ..Sheet::default()
    }
}
