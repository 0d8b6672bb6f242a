//! Pictures as SVG shapes. The page and the exported file both write [`Shape::element`], styled by `picture.css`.

use crate::{Colouring, Key, ShortName};
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Geometry {
    Rect {
        x: f32,
        y: f32,
        width: f32,
        height: f32,
        radius: f32,
    },
    Path {
        outline: String,
        stroke_width: f32,
    },
    Text {
        x: f32,
        y: f32,
        text: String,
    },
    Name {
        x: f32,
        y: f32,
        label: ShortName,
    },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Shape {
    pub class: String,
    pub geometry: Geometry,
}

/// An SVG element. It has either a text or spans.
pub struct Element<'a> {
    pub tag: &'static str,
    pub attributes: Vec<(&'static str, String)>,
    pub text: &'a str,
    /// The class and the text of each `<tspan>`.
    pub spans: Vec<(&'static str, &'a str)>,
}

impl Shape {
    pub fn element(&self) -> Element<'_> {
        let mut spans = Vec::new();
        let (tag, mut attributes, text) = match &self.geometry {
            Geometry::Rect {
                x,
                y,
                width,
                height,
                radius,
            } => {
                let sizes = [
                    ("x", x),
                    ("y", y),
                    ("width", width),
                    ("height", height),
                    ("rx", radius),
                ];
                (
                    "rect",
                    sizes
                        .iter()
                        .map(|(name, value)| (*name, number(value)))
                        .collect(),
                    "",
                )
            }
            Geometry::Path {
                outline,
                stroke_width,
            } => (
                "path",
                vec![
                    ("d", outline.clone()),
                    ("stroke-width", number(stroke_width)),
                ],
                "",
            ),
            Geometry::Text { x, y, text } => (
                "text",
                vec![("x", number(x)), ("y", number(y))],
                text.as_str(),
            ),
            Geometry::Name { x, y, label } => {
                spans.extend(label.parts());
                ("text", vec![("x", number(x)), ("y", number(y))], "")
            }
        };
        attributes.push(("class", self.class.clone()));
        Element {
            tag,
            attributes,
            text,
            spans,
        }
    }
}

/// Writes a number rounded to a tenth. It uses integers, which are many times quicker to format than floats.
fn number(value: &f32) -> String {
    let tenths = (value.abs() * 10.0).round() as u32;
    let mut text = (tenths / 10).to_string();
    if !tenths.is_multiple_of(10) {
        text.extend(['.', char::from(b'0' + (tenths % 10) as u8)]);
    }
    if *value < 0.0 && tenths > 0 {
        format!("-{text}")
    } else {
        text
    }
}

/// Where a click leads, besides the selection.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Target {
    /// The path to zoom to.
    Path(Vec<Key>),
    /// A snapshot to show. Dots may overlap, so the one meant is the one whose centre is nearest to the pointer.
    Snapshot { part: u32, centre: (f32, f32) },
    /// The functions that an edge of the call graph stands for.
    Chain(Vec<Key>),
    /// A folded library call to open.
    Library(Key),
}

/// The smallest scale for the call graph. Its names are 13 px high, and this keeps them at least 11 px on the screen.
pub const SMALLEST_GRAPH_SCALE: f32 = 0.87;

/// Shapes that belong together: one `<g>`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Item {
    pub class: String,
    /// A name and then figures, one to a line. May be empty.
    pub tooltip: String,
    pub function: Option<Key>,
    pub target: Option<Target>,
    pub shapes: Vec<Shape>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Breadcrumb {
    pub label: ShortName,
    pub full_name: String,
}

/// A picture for the page to draw in an `<svg>` with the class `picture`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Picture {
    /// A graph has its natural size. A chart has the width asked for and the height it needs; others fill the room.
    pub width: f32,
    pub height: f32,
    pub items: Vec<Item>,
    /// Where to look if a call graph does not fit: the centre of the selected function, or else of the top edge.
    pub interest: (f32, f32),
    /// Says what is shown and what is left out or, if there are no items, why there is no picture and how to record
    /// one.
    pub caption: String,
    pub is_estimate: bool,
    /// Each step of the zoom.
    pub breadcrumbs: Vec<Breadcrumb>,
    /// The colouring in force, where there is a choice.
    pub colouring: Option<Colouring>,
    /// Whether More and Fewer would change the graph.
    pub can_grow: bool,
    pub can_shrink: bool,
}

#[cfg(test)]
mod tests {
    #[test]
    fn numbers_are_rounded_to_a_tenth() {
        let numbers =
            [0.0, -0.04, 12.0, 12.26, 9.96, -3.5, 4000.14].map(|value| super::number(&value));
        assert_eq!(numbers, ["0", "0", "12", "12.3", "10", "-3.5", "4000.1"]);
    }
}
