//! What is to be laid out.

#[derive(Debug, Default, Clone, Copy, PartialEq)]
pub(crate) struct Size {
    pub width: f32,
    pub height: f32,
}

/// An edge between two different boxes, given by their indices.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Connection {
    pub from: usize,
    pub to: usize,
    pub label_width: f32,
}

#[derive(PartialEq, Clone)]
pub(crate) struct LayoutRequest {
    /// The most important first.
    pub boxes: Vec<Size>,
    pub edges: Vec<Connection>,
    /// The pane that the graph should suit.
    pub room: Size,
}
