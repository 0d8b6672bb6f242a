//! Pictures as SVG shapes. The page and the exported file both write [`Shape::element`], styled by `picture.css`.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Geometry {
    Rect { x: f32, y: f32, width: f32, height: f32, radius: f32 },
    Path { outline: String, stroke_width: f32 },
    Text { x: f32, y: f32, text: String },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Shape {
    pub class: String,
    pub geometry: Geometry,
}

impl Shape {
    /// Its tag, its attributes and its text.
    pub fn element(&self) -> (&'static str, Vec<(&'static str, String)>, &str) {
        let (tag, mut attributes, text) = match &self.geometry {
            Geometry::Rect { x, y, width, height, radius } => {
                let sizes = [("x", x), ("y", y), ("width", width), ("height", height), ("rx", radius)];
                ("rect", sizes.iter().map(|(name, value)| (*name, number(value))).collect(), "")
            }
            Geometry::Path { outline, stroke_width } => {
                ("path", vec![("d", outline.clone()), ("stroke-width", number(stroke_width))], "")
            }
            Geometry::Text { x, y, text } => ("text", vec![("x", number(x)), ("y", number(y))], text.as_str()),
        };
        attributes.push(("class", self.class.clone()));
        (tag, attributes, text)
    }
}

/// To a tenth. Whole numbers are many times quicker to write than fractions.
fn number(value: &f32) -> String {
    let tenths = (value.abs() * 10.0).round() as u32;
    let mut text = (tenths / 10).to_string();
    if !tenths.is_multiple_of(10) {
        text.extend(['.', char::from(b'0' + (tenths % 10) as u8)]);
    }
    if *value < 0.0 && tenths > 0 { format!("-{text}") } else { text }
}

/// Where a click leads, besides the selection.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Target {
    /// To zoom to.
    Path(Vec<u32>),
    /// A snapshot to show.
    Part(u32),
}

/// Shapes that belong together: one `<g>`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Item {
    pub class: String,
    /// A name and then figures, one to a line. May be empty.
    pub tooltip: String,
    pub function: Option<u32>,
    pub target: Option<Target>,
    pub shapes: Vec<Shape>,
}

/// Its `<svg>` has the class `picture`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Picture {
    /// A graph has its natural size. A flame graph has the width asked for and the height it needs; others fill the room.
    pub width: f32,
    pub height: f32,
    pub items: Vec<Item>,
    /// The centre of the selected function, or else of the top of the picture: where to look if not all fits.
    pub interest: (f32, f32),
    /// What is shown and what is left out. Without items, why there is no picture and how to record one.
    pub caption: String,
    pub is_estimate: bool,
    /// The name of each step of the zoom.
    pub breadcrumbs: Vec<String>,
    /// Whether More and Fewer would change the graph.
    pub can_grow: bool,
    pub can_shrink: bool,
}

#[cfg(test)]
mod tests {
    #[test]
    fn numbers_are_rounded_to_a_tenth() {
        let numbers = [0.0, -0.04, 12.0, 12.26, 9.96, -3.5, 4000.14].map(|value| super::number(&value));
        assert_eq!(numbers, ["0", "0", "12", "12.3", "10", "-3.5", "4000.1"]);
    }
}
