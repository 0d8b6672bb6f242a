//! Short ways to make the shapes of a picture.

use profscope_protocol::{Geometry, Picture, Shape, ShortName};

/// The width and the height that a query asks for are clamped to these bounds, in pixels.
pub(super) const SMALLEST_SIDE: u32 = 120;
pub(super) const LARGEST_SIDE: u32 = 8000;

pub(super) fn without_picture(reason: &str) -> Picture {
    Picture {
        caption: reason.into(),
        ..Picture::default()
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(super) struct Area {
    pub x: f32,
    pub y: f32,
    pub width: f32,
    pub height: f32,
}

impl Area {
    pub fn shape(self, class: &str, radius: f32) -> Shape {
        let Self {
            x,
            y,
            width,
            height,
        } = self;
        Shape {
            class: class.into(),
            geometry: Geometry::Rect {
                x,
                y,
                width: width.max(0.4),
                height: height.max(0.4),
                radius,
            },
        }
    }
}

pub(super) fn text(class: &str, x: f32, y: f32, text: String) -> Shape {
    Shape {
        class: class.into(),
        geometry: Geometry::Text { x, y, text },
    }
}

pub(super) fn name(class: &str, x: f32, y: f32, label: ShortName) -> Shape {
    Shape {
        class: class.into(),
        geometry: Geometry::Name { x, y, label },
    }
}

pub(super) fn path(class: &str, outline: String, stroke_width: f32) -> Shape {
    Shape {
        class: class.into(),
        geometry: Geometry::Path {
            outline,
            stroke_width,
        },
    }
}
