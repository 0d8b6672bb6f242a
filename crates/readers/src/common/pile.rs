//! A long list whose length is not known ahead.

/// Grows in pieces. A `Vec` would double and move, and WebAssembly never gives back the memory that it leaves behind,
/// which comes to about four times the size of the list.
pub(crate) struct Pile<T> {
    full: Vec<Vec<T>>,
    last: Vec<T>,
}

const PIECE_LENGTH: usize = 1 << 14;

impl<T> Default for Pile<T> {
    fn default() -> Self {
        Self {
            full: Vec::new(),
            last: Vec::new(),
        }
    }
}

impl<T: Copy> Pile<T> {
    pub fn push(&mut self, item: T) {
        if self.last.len() == PIECE_LENGTH {
            self.full.push(std::mem::replace(
                &mut self.last,
                Vec::with_capacity(PIECE_LENGTH),
            ));
        }
        self.last.push(item);
    }

    pub fn is_empty(&self) -> bool {
        self.last.is_empty()
    }

    /// Joins the pieces into one `Vec`, with capacity for `spare` more items.
    pub fn into_vec(self, spare: usize) -> Vec<T> {
        let mut list = Vec::with_capacity(self.full.len() * PIECE_LENGTH + self.last.len() + spare);
        for piece in self.full.into_iter().chain([self.last]) {
            list.extend(piece);
        }
        list
    }
}

#[test]
fn a_pile_keeps_its_order_across_pieces() {
    let (mut pile, length) = (Pile::default(), 2 * PIECE_LENGTH + 3);
    (0..length).for_each(|number| pile.push(number));
    assert!(pile.into_vec(0).into_iter().eq(0..length));
}
