//! The controls that share the window among the panes: the dividers, and each pane's button to fill it.

use super::controls::{button, handler};
use super::screen_state::CurrentProfile;
use crate::command::{Command, Dispatch};
use crate::pane::Pane;
use crate::settings::PaneLayout;
use web_sys::Element;
use yew::prelude::*;

const KEY_STEP: u8 = 2;

pub fn maximise_button(current: &CurrentProfile, pane: Pane) -> Html {
    let is_maximised = current.pane_layout.maximised == Some(pane);
    let name = match pane {
        Pane::Functions | Pane::Findings => "the table",
        Pane::Details => "the details",
        Pane::Picture | Pane::Lanes | Pane::Page => "this view",
    };
    let label = if is_maximised {
        "Show all panes".into()
    } else {
        format!("Maximise {name}")
    };
    let pane_layout = PaneLayout {
        maximised: (!is_maximised).then_some(pane),
        ..current.pane_layout
    };
    let class = if is_maximised {
        "quiet maximise restore"
    } else {
        "quiet maximise"
    };
    button("")
        .class(class)
        .label(&label)
        .title(&format!("{label} (m)"))
        .sends(&current.dispatch, Command::PaneLayout(pane_layout))
}

#[derive(Clone, Copy, PartialEq)]
pub enum Divider {
    /// Between the tables and the views.
    TablesWidth,
    /// Between the function table and the details.
    DetailsHeight,
}

impl Divider {
    /// The size that the divider controls, in percent.
    pub fn size(self, pane_layout: PaneLayout) -> u8 {
        match self {
            Self::TablesWidth => pane_layout.tables_width.unwrap_or(46),
            Self::DetailsHeight => pane_layout.details_height.unwrap_or(33),
        }
    }

    pub fn resized(self, pane_layout: PaneLayout, size: Option<u8>) -> PaneLayout {
        let size =
            size.map(|size| size.clamp(*PaneLayout::SIZES.start(), *PaneLayout::SIZES.end()));
        match self {
            Self::TablesWidth => PaneLayout {
                tables_width: size,
                ..pane_layout
            },
            Self::DetailsHeight => PaneLayout {
                details_height: size,
                ..pane_layout
            },
        }
    }

    /// The size that puts the divider under the pointer. The divider's parent is the grid of all panes.
    fn size_at(self, divider: &Element, pointer: &PointerEvent) -> Option<u8> {
        let panes = divider.parent_element()?.get_bounding_client_rect();
        let share = match self {
            Self::TablesWidth => (f64::from(pointer.client_x()) - panes.left()) / panes.width(),
            Self::DetailsHeight => {
                (panes.bottom() - f64::from(pointer.client_y())) / panes.height()
            }
        };
        Some((share * 100.0).round() as u8)
    }
}

/// Draws a divider. Dragging and the arrow keys move it, and a double click restores the default size.
pub fn divider(dispatch: &Dispatch, pane_layout: PaneLayout, edge: Divider) -> Html {
    let (class, label, orientation, [less, more]) = match edge {
        Divider::TablesWidth => (
            "divider upright",
            "Width of the tables",
            "vertical",
            ["ArrowLeft", "ArrowRight"],
        ),
        Divider::DetailsHeight => (
            "divider level",
            "Height of the details",
            "horizontal",
            ["ArrowDown", "ArrowUp"],
        ),
    };
    let size = edge.size(pane_layout);
    let resize = move |size| Command::PaneLayout(edge.resized(pane_layout, size));
    let onpointerdown = Callback::from(|event: PointerEvent| {
        let _ = event
            .target_unchecked_into::<Element>()
            .set_pointer_capture(event.pointer_id());
    });
    let onpointermove = handler(dispatch, move |event: PointerEvent| {
        let divider = Some(event.target_unchecked_into::<Element>())
            .filter(|divider| divider.has_pointer_capture(event.pointer_id()))?;
        edge.size_at(&divider, &event)
            .filter(|&new| new != size)
            .map(|new| resize(Some(new)))
    });
    let onkeydown = handler(dispatch, move |event: KeyboardEvent| {
        let key = event.key();
        let new = if key == less {
            size - KEY_STEP
        } else {
            (key == more).then_some(size + KEY_STEP)?
        };
        event.prevent_default();
        Some(resize(Some(new)))
    });
    html! {
        <div {class} role="separator" tabindex="0" aria-label={label} aria-orientation={orientation}
            aria-valuenow={size.to_string()} aria-valuemin={PaneLayout::SIZES.start().to_string()}
            aria-valuemax={PaneLayout::SIZES.end().to_string()} {onpointerdown} {onpointermove} {onkeydown}
            ondblclick={dispatch.reform(move |_| resize(None))} />
    }
}
