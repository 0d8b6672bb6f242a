//! Lets the user pan and zoom a picture that may be larger than its pane, by pointer, wheel and keys.

use crate::camera::Camera;
use crate::dom::pointer_within;
use crate::gesture::{Gesture, Motion, Point};
use crate::positions::Framing;
use profscope_protocol::Picture;
use wasm_bindgen::JsCast;
use web_sys::{Element, Event, KeyboardEvent, PointerEvent, WheelEvent};

#[derive(Default)]
pub(super) struct PanZoom {
    pub camera: Camera,
    /// Whether the user has moved the camera since it was last set automatically.
    pub is_moved: bool,
    pub gesture: Gesture,
}

/// The sizes of a picture and of the pane that shows it.
#[derive(Clone, Copy)]
pub(super) struct Sizes {
    pub picture: Point,
    pub room: Point,
}

impl PanZoom {
    /// Whether the browser must leave the event to us, and not scroll the page with it.
    pub fn takes(event: &Event) -> bool {
        let is_motion =
            |key: &KeyboardEvent| Motion::of_key(&key.key(), Point::default()).is_some();
        event.type_() == "wheel" || event.dyn_ref().is_some_and(is_motion)
    }

    /// Sets the camera for a picture that has just arrived. It stays where it is if the picture has the same layout as
    /// the last one, and then moves only to bring a new selection into view.
    pub fn follow(
        &mut self,
        last: Option<&Framing>,
        new: &Framing,
        picture: &Picture,
        room: Point,
    ) {
        let pane = |framing: &Framing| (framing.query.width, framing.query.height);
        let has_same_layout = |last: &&Framing| {
            last.query.kind == new.query.kind && last.size == new.size && pane(last) == pane(new)
        };
        match last.filter(has_same_layout) {
            Some(last) if last.query.selected == new.query.selected => {}
            Some(_) => self.camera = self.camera.showing(picture.interest, new.size, room),
            None => {
                self.camera = Camera::opening(new.size, room, picture.interest);
                self.is_moved = false;
            }
        }
    }

    pub fn fit(&mut self, sizes: Sizes) {
        self.camera = Camera::fitting(sizes.picture, sizes.room);
        self.is_moved = true;
    }

    /// Follows an event on the canvas, and tells whether it moved the camera.
    pub fn handle(&mut self, event: &Event, canvas: &Element, sizes: Sizes) -> bool {
        let pointer = event.unchecked_ref::<PointerEvent>();
        let at = || pointer_within(canvas, pointer);
        let motion = match event.type_().as_str() {
            "pointerdown" if pointer.button() == 0 => {
                self.gesture.press(pointer.pointer_id(), at());
                None
            }
            "pointermove" => {
                let motion = self.gesture.drag(pointer.pointer_id(), at());
                motion.filter(|_| self.gesture.is_drag()).inspect(|_| {
                    let _ = canvas.set_pointer_capture(pointer.pointer_id());
                })
            }
            "pointerup" | "pointercancel" | "pointerleave" => {
                self.gesture.release(pointer.pointer_id());
                None
            }
            "wheel" => {
                let turn = event.unchecked_ref::<WheelEvent>().delta_y();
                Some(Motion::of_wheel(turn, pointer.ctrl_key(), at()))
            }
            "keydown" => {
                let key = event.unchecked_ref::<KeyboardEvent>().key();
                if key == "0" {
                    self.fit(sizes);
                    return true;
                }
                Motion::of_key(&key, (sizes.room.0 / 2.0, sizes.room.1 / 2.0))
            }
            _ => None,
        };
        let Some(motion) = motion else { return false };
        self.camera = self.camera.moved(motion);
        self.is_moved = true;
        true
    }
}
