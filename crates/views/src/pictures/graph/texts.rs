//! What is written in the boxes and on the edges of a call graph, and the room that it needs.

use super::edges::ShownEdge;
use crate::base::numbers::{Scale, mark};
use crate::figures::scene::Scene;
use crate::pictures::font::Font;
use crate::pictures::layout::{Point, Size};
use crate::pictures::style::{heat_in_graph, shows_origins};
use profscope_model::profile::FunctionId;
use profscope_protocol::{ShortName, Standing};

/// The font sizes must match those in `picture.css`.
const NAME_SIZE: f32 = 13.0;
const SMALL_SIZE: f32 = 11.5;
pub(super) const LINE_HEIGHT: f32 = 14.5;
const PADDING: Point = (9.0, 5.0);
const NARROWEST: f32 = 44.0;
const WIDEST_NAME: f32 = 400.0;
/// A box grows to this width for the sake of its scope.
const WIDEST_SCOPE: f32 = 230.0;

pub(super) struct NodeText {
    /// Small, above the name: its scope, or else its detail. May be empty.
    pub above: String,
    pub name: ShortName,
    /// May be empty.
    pub figures: String,
    pub size: Size,
}

impl NodeText {
    pub fn new(scene: &Scene, font: Font, id: FunctionId, label: &ShortName) -> Self {
        let mut name = ShortName {
            scope: String::new(),
            ..label.clone()
        };
        let mut above = label
            .scope
            .trim_end_matches([':', '.', '\\', '/', '#'])
            .trim_end_matches("->")
            .to_owned();
        // A detail that starts with a space is a place or a caller, which reads as well on a line of its own.
        if let Some((joined, apart)) = label
            .detail
            .split_once(' ')
            .filter(|(joined, _)| !joined.contains(['(', '<']))
        {
            above = [&*above, apart].join(" ").trim().into();
            name.detail = joined.into();
        }
        let mut name = font.fitted(name, NAME_SIZE, WIDEST_NAME);
        name.detail += if scene.is_marked_recursive(id) {
            " ↻"
        } else {
            ""
        };
        if scene.standing(id) == Standing::Folded {
            name.detail += " +";
        }
        let figures = node_figures(scene, id);
        let width = font
            .label_width(&name, NAME_SIZE)
            .max(font.width(&figures, SMALL_SIZE))
            .max(NARROWEST);
        let above = font.fitted_text(above, SMALL_SIZE, width.max(WIDEST_SCOPE));
        let lines = 1 + usize::from(!above.is_empty()) + usize::from(!figures.is_empty());
        let size = Size {
            width: width.max(font.width(&above, SMALL_SIZE)) + 2.0 * PADDING.0,
            height: lines as f32 * LINE_HEIGHT + 2.0 * PADDING.1,
        };
        Self {
            above,
            name,
            figures,
            size,
        }
    }
}

/// A function's inclusive and self cost in one line.
pub(crate) fn node_figures(scene: &Scene, id: FunctionId) -> String {
    let (node, scale) = (scene.node(id), &scene.scale);
    let share = |cost: Option<i64>, accuracy| cost.map(|cost| scale.marked_percent(cost, accuracy));
    match (
        share(node.inclusive, node.accuracy),
        share(node.self_cost, node.self_accuracy),
    ) {
        (None, None) => String::new(),
        _ if scene.before.is_some() => {
            let arising = heat_in_graph(scene, id);
            let state = scene
                .operand_state(id)
                .map_or_else(String::new, |state| format!("{}: ", state.word()));
            let [inclusive, self_cost] = [scene.inclusive_change(id), scene.self_change(id)]
                .map(|change| change.short(&scale.compact()));
            if shows_origins(scene) && arising.amount() != 0.0 {
                format!(
                    "{state}{inclusive} · net {}",
                    arising.short(&scale.compact())
                )
            } else {
                format!("{state}{inclusive} · self {self_cost}")
            }
        }
        _ if scale.total == 0 => node.calls.map_or_else(String::new, |calls| {
            format!("{}×", Scale::CALLS.short(calls as f64))
        }),
        // A self cost too small to show would only make the box wider.
        (Some(inclusive), Some(_))
            if scale.share(node.self_cost.unwrap_or(0) as f64).abs() < 0.0005 =>
        {
            inclusive
        }
        (Some(_), Some(self_cost)) if node.self_cost == node.inclusive => {
            format!("self {self_cost}")
        }
        (Some(inclusive), Some(self_cost)) => format!("{inclusive} · self {self_cost}"),
        (inclusive, self_cost) => inclusive.or(self_cost).unwrap_or_default(),
    }
}

/// Either line may be empty.
pub(crate) struct EdgeText {
    /// The edge's cost. For a chain, the number of calls that arrive follows it.
    pub first: String,
    /// The number of calls or, for a chain, its length, as in "via 3 calls".
    pub second: String,
}

impl EdgeText {
    pub fn new(scene: &Scene, edge: &ShownEdge) -> Self {
        let cost = scene.call_cost_change(&edge.calls);
        let calls = scene.call_count_change(&edge.calls);
        let cost_text = match cost.after {
            Some(_) if scene.before.is_some() => cost.short(&scene.scale.compact()),
            Some(after) if scene.scale.total != 0 => {
                scene.scale.marked_percent(after, cost.accuracy)
            }
            _ => String::new(),
        };
        let count =
            calls
                .after
                .filter(|_| scene.before.is_none())
                .map_or_else(String::new, |count| {
                    format!(
                        "{}{}×",
                        mark(calls.accuracy),
                        Scale::CALLS.compact().short(count as f64)
                    )
                });
        if edge.through.is_empty() {
            return Self {
                first: cost_text,
                second: count,
            };
        }
        let figures: Vec<_> = [cost_text, count]
            .into_iter()
            .filter(|text| !text.is_empty())
            .collect();
        Self {
            first: figures.join(" · "),
            second: format!("via {} calls", edge.through.len() + 1),
        }
    }

    pub fn lines(&self) -> impl Iterator<Item = &str> {
        [&*self.first, &self.second]
            .into_iter()
            .filter(|line| !line.is_empty())
    }

    pub(super) fn width(&self, font: Font) -> f32 {
        self.lines()
            .map(|line| font.width(line, SMALL_SIZE) + 4.0)
            .fold(0.0, f32::max)
    }
}
