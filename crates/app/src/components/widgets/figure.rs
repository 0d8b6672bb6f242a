//! What stands around a picture or a chart: the steps of its zoom, its caption and buttons, and its tooltip.

use crate::command::{Command, Dispatch};
use crate::components::basics::controls::{block, button, label, sender, span, when};
use crate::view_state::ViewChange;
use gloo::utils::document_element;
use profscope_protocol::{Breadcrumb, Colouring, Export, Key, PictureQuery, ShortName};
use web_sys::Element;
use yew::prelude::*;

/// A button for the whole, and one for each step of `zoom` that has a name.
pub fn breadcrumbs(dispatch: &Dispatch, zoom: &[Key], names: &[Breadcrumb]) -> Vec<Html> {
    let all = Breadcrumb {
        label: ShortName::plain("All"),
        full_name: "All".into(),
    };
    let step = |(depth, step): (usize, &Breadcrumb)| {
        let back = ViewChange::Zoom(zoom.iter().copied().take(depth).collect());
        let onclick = sender(dispatch, back.into());
        html! {
            <button type="button" class="quiet clipped" title={step.full_name.clone()} {onclick}>
                { label("", &step.label) }
            </button>
        }
    };
    [&all]
        .into_iter()
        .chain(names)
        .enumerate()
        .map(step)
        .collect()
}

/// `title` names the file.
pub fn saving(query: PictureQuery, title: &str) -> Command {
    let ending = format!("{}.svg", title.to_ascii_lowercase().replace(' ', "-"));
    Command::Save(Export::Svg(query), ending)
}

pub struct Footer<'a> {
    pub caption: &'a str,
    pub is_estimate: bool,
    /// The figure's own buttons, which come first.
    pub tools: Vec<Html>,
    pub colouring: Option<Colouring>,
    /// What the button "SVG" calls. `None` while there is nothing to save.
    pub save: Option<Callback<MouseEvent>>,
}

impl Footer<'_> {
    pub fn view(mut self, dispatch: &Dispatch) -> Html {
        if let Some(colouring) = self.colouring {
            let by_package = colouring == Colouring::Package;
            let other = if by_package {
                Colouring::SelfCost
            } else {
                Colouring::Package
            };
            let colours = button("").class("colours").label("Colour by package");
            self.tools.push(
                colours
                    .pressed(by_package)
                    .sends(dispatch, ViewChange::Colouring(other)),
            );
        }
        let save = button("SVG")
            .class("quiet")
            .title("Download this picture")
            .enabled(self.save.is_some());
        self.tools.push(save.calls(self.save.unwrap_or_default()));
        html! {
            <div class="picture-foot">
                <p class="caption" title={self.caption.to_string()}>
                    { when(self.is_estimate, || span("badge", "Estimate")) }
                    { self.caption }
                </p>
                { block("inline", self.tools) }
            </div>
        }
    }
}

/// Shows the text beside a point of the window; an empty text hides the tooltip. This bypasses Yew, which would compare
/// the whole figure on each move of the pointer.
pub fn show_tooltip(tooltip: &NodeRef, text: &str, (x, y): (i32, i32)) {
    let Some(tooltip) = tooltip.cast::<Element>() else {
        return;
    };
    // Set the text only if it differs, or a screen reader would read it out again.
    if tooltip.text_content().as_deref() != Some(text) {
        tooltip.set_text_content(Some(text));
    }
    if text.is_empty() {
        return;
    }
    let (page, height) = (document_element(), tooltip.client_height());
    let left = (x + 14)
        .min(page.client_width() - tooltip.client_width() - 8)
        .max(4);
    let fits_below = y + height + 24 < page.client_height();
    let top = y + if fits_below { 18 } else { -height - 12 };
    let _ = tooltip.set_attribute("style", &format!("translate:{left}px {top}px"));
}
