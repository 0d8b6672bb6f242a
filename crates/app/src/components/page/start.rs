//! The screen before any profile is open.

use super::languages::Languages;
use crate::command::{Command, Dispatch};
use crate::components::basics::controls::{button, handler, span, when};
use crate::dom::pasted_file;
use crate::host;
use web_sys::HtmlTextAreaElement;
use yew::prelude::*;

pub fn screen(dispatch: &Dispatch) -> Html {
    // A paste is caught for the whole window; this serves touch keyboards, which insert the text instead.
    let oninput = handler(dispatch, |event: InputEvent| {
        let text = event.target_unchecked_into::<HtmlTextAreaElement>().value();
        if !is_inserted_at_once(&event) {
            return None;
        }
        pasted_file(&text).map(Command::OpenPasted)
    });
    html! {
        <div class="start">
            <h2>{ "See where your program spends its time" }</h2>
            <p class="lead">{ "Profscope reads profiler output in your browser. Nothing leaves your machine." }</p>
            <div class="drop-zone">
                <strong>{ "Drop profiles or a folder anywhere" }</strong>
                { span("hint", "The format is told from the content. Files may be compressed, or in a zip or tar file.") }
                { button("Choose files").class("primary").sends(dispatch, Command::PickProfiles) }
                <textarea rows="1" aria-label="Paste a profile" placeholder="or paste a profile here"
                    spellcheck="false" {oninput} />
            </div>
            <Languages dispatch={dispatch.clone()} />
            { when(host::hosted(), || html! {
                <p class="hint">
                    { "For a machine with no network, " }
                    <a href="profscope.html" download="profscope.html">{ "download Profscope as one file" }</a>{ "." }
                </p>
            }) }
        </div>
    }
}

/// Typing comes a letter at a time, or from a touch keyboard as a word that is still being composed.
fn is_inserted_at_once(event: &InputEvent) -> bool {
    match event.data() {
        Some(text) if event.is_composing() => text.trim().contains(char::is_whitespace),
        Some(text) => text.chars().count() > 1,
        // Browsers leave `data` out for text of several lines, and for a drop.
        None => {
            !event.input_type().starts_with("delete") && event.input_type() != "insertLineBreak"
        }
    }
}
