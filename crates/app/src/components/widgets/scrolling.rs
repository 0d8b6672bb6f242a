//! The arithmetic of a table that draws only the rows in view.

/// As in `table.css`. The header always has this height, even in a table whose rows are shorter.
pub const ROW_HEIGHT: f64 = 24.0;
/// Browsers cap an element's height and round large offsets, so longer tables scroll faster than their scroll bar.
const TALLEST: f64 = 6_000_000.0;
/// Rows are asked for in steps of this many, with one step to spare on each side.
const STEP: u32 = 8;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Scroll {
    pub rows: u32,
    pub row_height: f64,
    /// The height that the header leaves; 0 until it is measured.
    pub room: f64,
    /// The largest `room` so far. Rows are requested to fill this height, so that a shrinking pane needs no new
    /// request.
    pub largest_room: f64,
    pub scroll_top: f64,
}

impl Scroll {
    pub fn new(row_height: f64) -> Self {
        Self {
            rows: 0,
            row_height,
            room: 0.0,
            largest_room: 0.0,
            scroll_top: 0.0,
        }
    }

    fn full_height(&self) -> f64 {
        f64::from(self.rows) * self.row_height
    }

    pub fn height(&self) -> f64 {
        self.full_height().min(TALLEST)
    }

    fn speed(&self) -> f64 {
        if self.full_height() > TALLEST {
            (self.full_height() - self.room) / (TALLEST - self.room)
        } else {
            1.0
        }
    }

    /// How much of the full height is above the view.
    fn top(&self) -> f64 {
        (self.scroll_top * self.speed())
            .min(self.full_height() - self.room)
            .max(0.0)
    }

    pub fn page(&self) -> u32 {
        (self.room / self.row_height) as u32
    }

    /// The first row to ask for, and how many.
    pub fn window(&self) -> (u32, u32) {
        let [top, bottom] = [0.0, self.room.max(self.largest_room)]
            .map(|edge| ((self.top() + edge) / self.row_height) as u32);
        let first = (top / STEP).saturating_sub(1) * STEP;
        // At the top, ask for fewer spare rows: every sort and filter starts there, and each row delays the answer.
        let end = if self.scroll_top == 0.0 {
            (bottom + 2).next_multiple_of(STEP / 2)
        } else {
            (bottom / STEP + 2) * STEP
        };
        (first, end - first)
    }

    /// Where a row is drawn.
    pub fn offset(&self, row: u32) -> f64 {
        let lag = if self.full_height() > TALLEST {
            self.top() - self.scroll_top
        } else {
            0.0
        };
        f64::from(row) * self.row_height - lag
    }

    /// The scroll position that shows a row: by the least move if it is near, else in the middle.
    pub fn showing(&self, row: u32) -> f64 {
        let (start, top) = (f64::from(row) * self.row_height, self.top());
        let nearest = top.max(start + self.row_height - self.room).min(start);
        if (nearest - top).abs() > 2.0 * self.row_height {
            self.centring(row)
        } else if nearest > top {
            (nearest / self.speed()).ceil()
        } else if nearest < top {
            (nearest / self.speed()).floor()
        } else {
            self.scroll_top
        }
    }

    pub fn centring(&self, row: u32) -> f64 {
        let top = f64::from(row.saturating_sub(self.page() / 2)) * self.row_height;
        (top / self.speed())
            .round()
            .min(self.height() - self.room)
            .max(0.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_row_can_be_shown_and_is_then_asked_for() {
        for rows in [3, 100, 230_770, 4_000_000] {
            let mut scroll = Scroll {
                rows,
                room: 500.0,
                ..Scroll::new(ROW_HEIGHT)
            };
            for row in [rows - 1, rows - 2, rows / 2, rows / 2 + 1, 0] {
                scroll.scroll_top = scroll.showing(row);
                let (first, count) = scroll.window();
                assert!((first..first + count).contains(&row));
                let below_header = scroll.offset(row) - scroll.scroll_top;
                assert!(
                    (-0.01..=500.01 - ROW_HEIGHT).contains(&below_header),
                    "row {row} of {rows}: {below_header}"
                );
                assert!(scroll.scroll_top <= (scroll.height() - scroll.room).max(0.0));
            }
        }
    }
}
