//! What a chart's boxes say and which colour they have, on the page and in a file alike.

use super::layout::{Content, Layout, Placed};
use crate::base::numbers::{Scale, counted};
use crate::figures::scene::Scene;
use crate::pictures::style::{colour_class, legend};
use crate::pictures::tooltip::{explained, tooltip};
use profscope_protocol::{ChartView, Colouring, seconds};

/// The class of `picture.css` that gives a box its colour.
pub(super) fn colour(scene: &Scene, colouring: Option<Colouring>, placed: &Placed) -> String {
    match placed.content {
        Content::Calls { .. } => "rest".into(),
        Content::Call(function, change) if scene.before.is_some() => {
            colour_class(scene, colouring, function, change)
        }
        Content::Call(function, _) | Content::Stay(function) | Content::Blur(function) => {
            colour_class(scene, colouring, function, scene.self_change(function))
        }
    }
}

/// The text before a box's name: in a comparison, the change and a space. A box of narrow calls gets their number.
pub(super) fn lead(scene: &Scene, placed: &Placed) -> String {
    match placed.content {
        Content::Call(_, change) if scene.before.is_some() && change.amount() != 0.0 => {
            change.short(&scene.scale.compact()) + " "
        }
        Content::Calls { count, .. } => format!("{} more", crate::base::numbers::count(count)),
        _ => String::new(),
    }
}

pub(super) fn tooltip_text(scene: &Scene, layout: &Layout, placed: &Placed) -> String {
    let (function, here) = match placed.content {
        Content::Call(function, change) => {
            (function, format!("Here: {}", explained(scene, change)))
        }
        Content::Stay(function) => (function, when(layout, placed)),
        Content::Calls { count, amount } => {
            let cost = scene.scale.summarised(Some(amount.cost), amount.accuracy);
            return format!("{} too small to draw\n{cost}", counted(count, "function"));
        }
        Content::Blur(_) => {
            return format!(
                "Calls too brief to draw apart\n{}\nZoom in to see them.",
                when(layout, placed)
            );
        }
    };
    let self_cost = format!(
        "Self, in all: {}",
        explained(scene, scene.self_change(function))
    );
    let inclusive = format!(
        "Inclusive, in all: {}",
        explained(scene, scene.inclusive_change(function))
    );
    tooltip(scene, function, &[here, self_cost, inclusive])
}

fn when(layout: &Layout, placed: &Placed) -> String {
    const MICROSECOND: i64 = 1000;
    let time = layout.time.unwrap_or_default();
    let start = time
        .time_at(placed.stretch.start)
        .saturating_add(MICROSECOND / 2)
        .div_euclid(MICROSECOND)
        * MICROSECOND;
    let length = Scale::NANOSECONDS.short(placed.stretch.length() * time.length());
    format!("From {} s, for about {length}", seconds(start))
}

pub(super) fn has_recursion(scene: &Scene) -> bool {
    scene.graphs().any(|graph| {
        graph
            .stacks
            .as_ref()
            .is_some_and(|stacks| stacks.has_recursion())
    })
}

pub(super) fn caption(
    scene: &Scene,
    view: &ChartView,
    layout: &Layout,
    colouring: Option<Colouring>,
) -> String {
    if layout.rows.is_empty() {
        return layout.caption.clone();
    }
    let remarks = [
        Some(&*layout.caption),
        (view.collapses_recursion && has_recursion(scene)).then_some("recursion collapsed"),
        layout.is_cut.then_some("the deepest rows are left out"),
        Some(legend(scene, colouring)),
    ];
    remarks
        .into_iter()
        .flatten()
        .collect::<Vec<_>>()
        .join(" · ")
}
