//! Which part of a chart is in view. Zooming widens the boxes, and leaves the height of the rows as it is.

use crate::gesture::{Motion, Point};
use profscope_protocol::{CHART_ROW_HEIGHT, Spot, Stretch};

/// The shortest stretch that can fill the view, as a share of the whole width. Positions are still exact to a pixel at
/// this zoom.
const SHORTEST: f64 = 1e-10;
/// A box that is narrower than so many pixels is zoomed into when it is to be shown...
const LEGIBLE_WIDTH: f64 = 24.0;
/// ...until it has this share of the width.
const SHARE_WHEN_SHOWN: f64 = 0.2;

/// In pixels: the room for the rows, and the height of all of them.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Room {
    pub width: f32,
    pub height: f32,
    pub full_height: f32,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Viewport {
    pub stretch: Stretch,
    /// How many pixels of rows are above the view.
    pub top: f32,
}

impl Viewport {
    pub const START: Self = Self {
        stretch: Stretch::WHOLE,
        top: 0.0,
    };

    /// The viewport nearest to these values that stays within the chart.
    pub fn new(start: f64, length: f64, top: f32, room: Room) -> Self {
        let length = length.clamp(SHORTEST, 1.0);
        let start = start.min(1.0 - length).max(0.0);
        Self {
            stretch: Stretch {
                start,
                end: start + length,
            },
            top: top.min(room.full_height - room.height).max(0.0),
        }
    }

    pub fn with_top(self, top: f32, room: Room) -> Self {
        Self::new(self.stretch.start, self.stretch.length(), top, room)
    }

    pub fn with_stretch(self, stretch: Stretch, room: Room) -> Self {
        Self::new(stretch.start, stretch.length(), self.top, room)
    }

    pub fn moved(self, motion: Motion, room: Room) -> Self {
        let length = self.stretch.length();
        match motion {
            Motion::Pan((x, y)) => Self::new(self.place_at(-x, room), length, self.top - y, room),
            Motion::Zoom { factor, pivot } => {
                let length = (length / f64::from(factor)).max(SHORTEST);
                let start = self.place_at(pivot.0, room) - length * f64::from(pivot.0 / room.width);
                Self::new(start, length, self.top, room)
            }
        }
    }

    /// Puts a point of the minimap, given as shares of its sides, in the middle.
    pub fn centred(self, (x, y): Point, room: Room) -> Self {
        let length = self.stretch.length();
        Self::new(
            f64::from(x) - length / 2.0,
            length,
            y * room.full_height - room.height / 2.0,
            room,
        )
    }

    /// The place in the chart that is so many pixels from the left.
    pub fn place_at(self, x: f32, room: Room) -> f64 {
        self.stretch.start + self.stretch.length() * f64::from(x / room.width)
    }

    pub fn x_of(self, place: f64, room: Room) -> f64 {
        (place - self.stretch.start) / self.stretch.length() * f64::from(room.width)
    }

    pub fn y_of(self, row: u32) -> f32 {
        row as f32 * CHART_ROW_HEIGHT - self.top
    }

    fn shows_row(self, row: u32, room: Room) -> bool {
        (0.0..=room.height - CHART_ROW_HEIGHT).contains(&self.y_of(row))
    }

    /// Whether enough of the spot is in view to be seen.
    pub fn shows(self, spot: Spot, room: Room) -> bool {
        let [left, right] =
            [spot.stretch.start, spot.stretch.end].map(|place| self.x_of(place, room));
        self.shows_row(spot.row, room)
            && right.min(room.width.into()) - left.max(0.0) >= LEGIBLE_WIDTH / 2.0
    }

    /// Moves and zooms no more than it takes to show the spot.
    pub fn showing(self, spot: Spot, room: Room) -> Self {
        // The rows of a narrow spot are laid out only once it is in view.
        let full_height = room
            .full_height
            .max((spot.row + 1) as f32 * CHART_ROW_HEIGHT);
        let room = Room {
            full_height,
            ..room
        };
        let top = if self.shows_row(spot.row, room) {
            self.top
        } else {
            spot.row as f32 * CHART_ROW_HEIGHT - room.height / 2.0
        };
        let moved = self.with_top(top, room);
        if moved.shows(spot, room) {
            return moved;
        }
        let is_legible_at =
            |length: f64| spot.stretch.length() / length * f64::from(room.width) >= LEGIBLE_WIDTH;
        let length = match self.stretch.length() {
            length if is_legible_at(length) => length.max(spot.stretch.length()),
            _ => spot.stretch.length() / SHARE_WHEN_SHOWN,
        };
        Self::new(spot.stretch.middle() - length / 2.0, length, top, room)
    }

    /// The stretch that the worker should lay out in detail. It changes only when the zoom doubles or the view moves by
    /// its own width, and together with its neighbours it covers the view.
    pub fn detail(self) -> Stretch {
        let mut length = 1.0;
        while length / 2.0 >= self.stretch.length() {
            length /= 2.0;
        }
        let start = (self.stretch.middle() / length).floor() * length;
        Stretch {
            start,
            end: start + length,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const ROOM: Room = Room {
        width: 800.0,
        height: 200.0,
        full_height: 1000.0,
    };

    #[test]
    fn what_is_under_the_pointer_stays_there_and_the_chart_stays_in_view() {
        let zoom = |factor| Motion::Zoom {
            factor,
            pivot: (200.0, 0.0),
        };
        let near = Viewport::START.moved(zoom(4.0), ROOM);
        assert_eq!(
            near.stretch,
            Stretch {
                start: 0.1875,
                end: 0.4375
            }
        );
        assert_eq!(near.moved(zoom(0.01), ROOM), Viewport::START);
        let corner = near.moved(Motion::Pan((-1e6, -1e6)), ROOM);
        assert_eq!((corner.stretch.start, corner.top), (0.75, 800.0));
    }

    #[test]
    fn any_spot_can_be_shown_and_is_then_laid_out_in_detail() {
        let mut viewport = Viewport::START;
        for (row, start, length) in [
            (49, 0.5, 1e-7),
            (0, 0.0, 1.0),
            (20, 0.999, 0.001),
            (3, 0.25, 0.01),
        ] {
            let spot = Spot {
                row,
                stretch: Stretch {
                    start,
                    end: start + length,
                },
            };
            viewport = viewport.showing(spot, ROOM);
            assert!(viewport.shows(spot, ROOM), "{spot:?}");
            let (detail, view) = (viewport.detail(), viewport.stretch);
            assert!(
                detail.with_neighbours().start <= view.start
                    && view.end <= detail.with_neighbours().end
            );
            assert!(detail.length() < 2.0 * view.length());
        }
    }
}
