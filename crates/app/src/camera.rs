//! Which part of the call graph is in view.

use crate::gesture::{Motion, Point};
use profscope_protocol::SMALLEST_GRAPH_SCALE;

const LARGEST_FIT: f32 = 1.15;

/// A point of the picture is drawn at `point * scale + shift`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Camera {
    scale: f32,
    shift: Point,
}

impl Default for Camera {
    fn default() -> Self {
        Self {
            scale: 1.0,
            shift: (0.0, 0.0),
        }
    }
}

impl Camera {
    pub fn fitting(size: Point, room: Point) -> Self {
        let scale = |size: f32, room: f32| room.max(1.0) / size.max(1.0);
        Self::looking_at(
            (0.0, 0.0),
            scale(size.0, room.0)
                .min(scale(size.1, room.1))
                .min(LARGEST_FIT),
            size,
            room,
        )
    }

    /// The first view of a graph: all of it if the names stay legible, and otherwise the part around `interest`.
    pub fn opening(size: Point, room: Point, interest: Point) -> Self {
        Self::looking_at(
            interest,
            Self::fitting(size, room).scale.max(SMALLEST_GRAPH_SCALE),
            size,
            room,
        )
    }

    /// Centres the point, as far as that leaves no empty margin. Along an axis on which the picture fits, it centres
    /// the picture instead.
    fn looking_at(point: Point, scale: f32, size: Point, room: Point) -> Self {
        let shift = |point: f32, size: f32, room: f32| match room - size * scale {
            spare if spare >= 0.0 => spare / 2.0,
            spare => (room / 2.0 - point * scale).max(spare).min(0.0),
        };
        Self {
            scale,
            shift: (
                shift(point.0, size.0, room.0),
                shift(point.1, size.1, room.1),
            ),
        }
    }

    /// Brings the point into view. The camera does not move if the point is well inside the view already.
    pub fn showing(self, point: Point, size: Point, room: Point) -> Self {
        let inside = |point: f32, shift: f32, room: f32, border: f32| {
            (border * self.scale..room - border * self.scale)
                .contains(&(point * self.scale + shift))
        };
        if inside(point.0, self.shift.0, room.0, 30.0)
            && inside(point.1, self.shift.1, room.1, 16.0)
        {
            self
        } else {
            Self::looking_at(point, self.scale, size, room)
        }
    }

    fn panned(self, by: Point) -> Self {
        Self {
            shift: (self.shift.0 + by.0, self.shift.1 + by.1),
            ..self
        }
    }

    /// What is under `pivot` stays there.
    fn zoomed(self, factor: f32, pivot: Point) -> Self {
        let scale = (self.scale * factor).clamp(0.02, 4.0);
        let shift = |shift: f32, pivot: f32| pivot - (pivot - shift) * scale / self.scale;
        Self {
            scale,
            shift: (shift(self.shift.0, pivot.0), shift(self.shift.1, pivot.1)),
        }
    }

    pub fn moved(self, motion: Motion) -> Self {
        match motion {
            Motion::Pan(by) => self.panned(by),
            Motion::Zoom { factor, pivot } => self.zoomed(factor, pivot),
        }
    }

    pub fn transform(self) -> String {
        format!(
            "translate({} {}) scale({})",
            self.shift.0, self.shift.1, self.scale
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gesture::Gesture;

    const ROOM: Point = (800.0, 600.0);

    #[test]
    fn a_small_graph_is_centred_and_not_blown_up() {
        let camera = Camera::opening((200.0, 100.0), ROOM, (0.0, 0.0));
        assert_eq!(
            camera,
            Camera {
                scale: 1.15,
                shift: (285.0, 242.5)
            }
        );
    }

    #[test]
    fn a_large_graph_opens_legibly_on_its_point_of_interest() {
        let camera = Camera::opening((10_000.0, 500.0), ROOM, (5000.0, 0.0));
        assert_eq!(
            camera,
            Camera {
                scale: 0.87,
                shift: (400.0 - 5000.0 * 0.87, (600.0 - 500.0 * 0.87) / 2.0)
            }
        );
    }

    #[test]
    fn spreading_two_fingers_zooms_about_the_still_one() {
        let mut gesture = Gesture::default();
        gesture.press(1, (100.0, 100.0));
        gesture.press(2, (200.0, 100.0));
        let camera = gesture
            .drag(2, (300.0, 100.0))
            .map(|motion| Camera::default().moved(motion));
        assert_eq!(
            camera,
            Some(Camera {
                scale: 2.0,
                shift: (-100.0, -100.0)
            })
        );
    }
}
