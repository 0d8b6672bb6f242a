//! What the pointer, the wheel and the keys do in a chart.

use super::boxes::BoxId;
use super::{ChartCanvas, Props};
use crate::command::Command;
use crate::dom::{around, pointer_within};
use crate::gesture::{Motion, Point};
use crate::view_state::ViewChange;
use crate::viewport::Viewport;
use profscope_protocol::{CHART_ROW_HEIGHT, ChartKind, Spot, Standing, Stretch};
use wasm_bindgen::JsCast;
use web_sys::Element;
use yew::prelude::*;

pub const EVENTS: [&str; 11] = [
    "pointerdown",
    "pointermove",
    "pointerup",
    "pointercancel",
    "pointerleave",
    "click",
    "dblclick",
    "wheel",
    "keydown",
    "blur",
    // The style sheet gives the text colour a transition, so this event fires on every change of theme.
    "transitionend",
];
const KEYS: [&str; 12] = [
    "ArrowLeft",
    "ArrowRight",
    "ArrowUp",
    "ArrowDown",
    "+",
    "=",
    "-",
    "0",
    "Enter",
    "z",
    "n",
    "N",
];

/// Whether the chart handles this event, so that the browser and the page leave it alone. This must be decided in the
/// listener itself, while `prevent_default` still has an effect.
pub fn claim(event: &Event) -> bool {
    let is_taken = match event.dyn_ref::<KeyboardEvent>() {
        Some(key) => {
            !(key.ctrl_key() || key.meta_key() || key.alt_key()) && KEYS.contains(&&*key.key())
        }
        None => true,
    };
    if is_taken && matches!(&*event.type_(), "keydown" | "wheel") {
        event.prevent_default();
    }
    is_taken
}

impl ChartCanvas {
    /// `None` where the event leads to nothing.
    pub(super) fn handle(&mut self, props: &Props, event: &Event) -> Option<()> {
        let (canvas, pointer) = (
            self.canvas.cast::<Element>()?,
            event.unchecked_ref::<PointerEvent>(),
        );
        let at = || pointer_within(&canvas, pointer);
        match &*event.type_() {
            "pointerdown" if pointer.button() == 0 => {
                self.is_in_minimap = around(event, ".minimap").is_some();
                self.gesture.press(pointer.pointer_id(), at());
                self.follow_in_minimap(props, pointer)?;
            }
            "pointermove" => match self.gesture.drag(pointer.pointer_id(), at()) {
                Some(motion) if self.gesture.is_drag() => {
                    let _ = self
                        .frame
                        .cast::<Element>()?
                        .set_pointer_capture(pointer.pointer_id());
                    if self.follow_in_minimap(props, pointer).is_none() {
                        self.move_by(props, motion);
                    }
                }
                _ => self.point_at(self.box_at(at()), (pointer.client_x(), pointer.client_y())),
            },
            "pointerup" => self.gesture.release(pointer.pointer_id()),
            "pointercancel" | "pointerleave" => {
                self.gesture.release(pointer.pointer_id());
                self.stop_pointing();
            }
            "click" if !self.gesture.is_drag() && pointer.detail() <= 1 => {
                let id = self.box_at(at())?;
                self.click_made_step =
                    id.function(self.chart()?) != props.screen.view_state.selected;
                self.select(props, id)?;
            }
            "dblclick" => self.zoom_into(props, self.box_at(at())?, self.click_made_step)?,
            "wheel" => self.move_by(props, wheel_motion(event.unchecked_ref(), at())),
            "keydown" => self.press(props, event.unchecked_ref())?,
            "blur" => {
                self.cursor = None;
                self.look(props, self.viewport);
            }
            "transitionend" => self.paint_all(props),
            _ => {}
        }
        Some(())
    }

    fn move_by(&mut self, props: &Props, motion: Motion) {
        self.look(props, self.viewport.moved(motion, self.room()));
    }

    /// Centres the view on the pointer's position in the minimap. `None` unless the press began in the minimap.
    fn follow_in_minimap(&mut self, props: &Props, pointer: &PointerEvent) -> Option<()> {
        let minimap = self
            .minimap
            .cast::<Element>()
            .filter(|_| self.is_in_minimap)?;
        let (x, y) = pointer_within(&minimap, pointer);
        let shares = (
            x / minimap.client_width() as f32,
            y / minimap.client_height() as f32,
        );
        self.look(props, self.viewport.centred(shares, self.room()));
        Some(())
    }

    fn box_at(&self, (x, y): Point) -> Option<BoxId> {
        let y = Some(y - self.axis_height()).filter(|&y| y >= 0.0)?;
        let [start, end] = [x - 0.5, x + 0.5].map(|x| self.viewport.place_at(x, self.room()));
        let row = ((y + self.viewport.top) / CHART_ROW_HEIGHT) as u32;
        BoxId::at(
            self.chart()?,
            Spot {
                row,
                stretch: Stretch { start, end },
            },
        )
    }

    fn select(&mut self, props: &Props, id: BoxId) -> Option<()> {
        let function = id.function(self.chart()?)?;
        // The chosen box is already in view, however narrow, so the new selection must not move the chart.
        self.shown_selection = Some(function);
        let mut functions = self.chart()?.functions.iter();
        let is_folded =
            functions.any(|each| each.key == function && each.standing == Standing::Folded);
        props.screen.dispatch.emit(if is_folded {
            Command::VisitAnd(function, ViewChange::Unfold(function))
        } else {
            Command::Visit(function)
        });
        Some(())
    }

    /// In the flame graph the box becomes the top one, which is a step that Back undoes.
    fn zoom_into(&mut self, props: &Props, id: BoxId, has_made_step: bool) -> Option<()> {
        let chart = self.chart()?;
        match (&props.view.kind, id.path(chart)) {
            (ChartKind::Flame { zoom, .. }, Some(path)) => {
                let above = zoom
                    .iter()
                    .copied()
                    .take(chart.breadcrumbs.len().saturating_sub(1));
                let change = ViewChange::Zoom(above.chain(path).collect());
                let command = Command::of_double_click(change, has_made_step);
                props.screen.dispatch.emit(command);
            }
            _ => self.look(
                props,
                self.viewport
                    .with_stretch(id.spot(chart)?.stretch, self.room()),
            ),
        }
        Some(())
    }

    fn press(&mut self, props: &Props, event: &KeyboardEvent) -> Option<()> {
        let (key, chart, room) = (event.key(), self.chart()?, self.room());
        let at_cursor = self.cursor.and_then(|cursor| BoxId::at(chart, cursor));
        match &*key {
            "0" => self.fit(props),
            "n" => self.step_through_matches(props, 1)?,
            "N" => self.step_through_matches(props, -1)?,
            "Enter" => self.select(props, at_cursor?)?,
            "z" => self.zoom_into(props, at_cursor?, false)?,
            _ if key.starts_with("Arrow") && !event.shift_key() => {
                let first = Spot {
                    row: (self.viewport.top / CHART_ROW_HEIGHT).ceil() as u32,
                    stretch: self.viewport.stretch,
                };
                let next = at_cursor
                    .map_or_else(|| BoxId::at(chart, first), |id| id.neighbour(chart, &key));
                self.go_to(props, next?.spot(chart)?);
            }
            _ => {
                let x = self
                    .cursor
                    .map(|cursor| self.viewport.x_of(cursor.stretch.middle(), room) as f32);
                let x = x
                    .filter(|x| (0.0..room.width).contains(x))
                    .unwrap_or(room.width / 2.0);
                self.move_by(props, Motion::of_key(&key, (x, 0.0))?);
            }
        }
        Some(())
    }

    pub(super) fn fit(&mut self, props: &Props) {
        self.look(
            props,
            Viewport {
                stretch: Stretch::WHOLE,
                ..self.viewport
            },
        );
    }

    /// Goes to the next match if `step` is 1, or to the previous if it is -1. The list wraps around.
    pub(super) fn step_through_matches(&mut self, props: &Props, step: isize) -> Option<()> {
        let spots = &self.chart()?.matches.as_ref()?.spots;
        let from = self
            .match_number
            .map_or(-step.max(0), |number| number as isize);
        let number = (from + step).checked_rem_euclid(spots.len() as isize)? as usize;
        let spot = spots[number];
        self.match_number = Some(number);
        self.go_to(props, spot);
        Some(())
    }

    fn go_to(&mut self, props: &Props, spot: Spot) {
        self.cursor = Some(spot);
        self.look(props, self.viewport.showing(spot, self.room()));
        self.point_at_cursor();
    }
}

/// The wheel zooms. With Shift it pans up and down, and a sideways swipe on a touchpad pans sideways.
fn wheel_motion(wheel: &WheelEvent, at: Point) -> Motion {
    let (x, y) = (wheel.delta_x() as f32, wheel.delta_y() as f32);
    if wheel.shift_key() {
        // Most browsers report a turn with Shift as horizontal, so both deltas count.
        Motion::Pan((0.0, -x - y))
    } else if x.abs() > y.abs() {
        Motion::Pan((-x, 0.0))
    } else {
        Motion::of_wheel(y.into(), wheel.ctrl_key(), at)
    }
}
