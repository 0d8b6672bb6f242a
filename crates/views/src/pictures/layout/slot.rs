//! The slot: the unit that the layout orders and places.

/// A box, or an edge's passage through a level. In the list of slots, the boxes come first.
#[derive(Default, Clone)]
pub(super) struct Slot {
    pub level: usize,
    pub width: f32,
    pub is_box: bool,
    pub above: Vec<usize>,
    pub below: Vec<usize>,
}
