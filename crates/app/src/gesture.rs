//! What the pointer, the wheel and the keys ask of a picture that can be moved.

pub type Point = (f32, f32);

/// In pixels.
const KEY_STEP: f32 = 60.0;
const KEY_ZOOM: f32 = 1.25;

pub fn distance(a: Point, b: Point) -> f32 {
    (a.0 - b.0).hypot(a.1 - b.1)
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Motion {
    Pan(Point),
    /// What is under `pivot` stays there.
    Zoom {
        factor: f32,
        pivot: Point,
    },
}

impl Motion {
    /// A pinch on a touchpad comes as small turns with Ctrl held.
    pub fn of_wheel(turn: f64, is_pinch: bool, pivot: Point) -> Self {
        let turn = turn as f32 * if is_pinch { 5.0 } else { 1.0 };
        let factor = (-turn.clamp(-150.0, 150.0) / 500.0).exp();
        Self::Zoom { factor, pivot }
    }

    pub fn of_key(key: &str, pivot: Point) -> Option<Self> {
        Some(match key {
            "ArrowLeft" => Self::Pan((KEY_STEP, 0.0)),
            "ArrowRight" => Self::Pan((-KEY_STEP, 0.0)),
            "ArrowUp" => Self::Pan((0.0, KEY_STEP)),
            "ArrowDown" => Self::Pan((0.0, -KEY_STEP)),
            "+" | "=" => Self::Zoom {
                factor: KEY_ZOOM,
                pivot,
            },
            "-" => Self::Zoom {
                factor: 1.0 / KEY_ZOOM,
                pivot,
            },
            _ => return None,
        })
    }
}

/// The pointers that are down: one drags, two pinch.
#[derive(Default)]
pub struct Gesture {
    pointers: Vec<(i32, Point)>,
    travelled: f32,
}

impl Gesture {
    pub fn press(&mut self, pointer: i32, at: Point) {
        self.release(pointer);
        if self.pointers.is_empty() {
            self.travelled = 0.0;
        }
        self.pointers.push((pointer, at));
    }

    pub fn release(&mut self, pointer: i32) {
        self.pointers.retain(|each| each.0 != pointer);
    }

    /// Whether the last press has become more than a click.
    pub fn is_drag(&self) -> bool {
        self.travelled > 4.0
    }

    /// `None` if that pointer is not down.
    pub fn drag(&mut self, pointer: i32, to: Point) -> Option<Motion> {
        let from = std::mem::replace(
            &mut self.pointers.iter_mut().find(|each| each.0 == pointer)?.1,
            to,
        );
        self.travelled += distance(from, to);
        Some(match self.pointers.iter().find(|each| each.0 != pointer) {
            Some(&(_, pivot)) => Motion::Zoom {
                factor: distance(to, pivot).max(1.0) / distance(from, pivot).max(1.0),
                pivot,
            },
            None => Motion::Pan((to.0 - from.0, to.1 - from.1)),
        })
    }
}
