//! What the steps of the layout order and place.

/// A box, or an edge's passage through a level. The boxes come first.
#[derive(Default, Clone)]
pub(super) struct Slot {
    pub level: usize,
    pub width: f32,
    pub is_box: bool,
    pub above: Vec<usize>,
    pub below: Vec<usize>,
}
