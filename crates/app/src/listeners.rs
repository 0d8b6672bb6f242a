//! What the whole window reacts to: drops, pastes, history and the keys that need no profile.

use crate::command::{Command, Dispatch, Panel};
use crate::dom::{
    address_fragment, around, find, focus, listed_files, listen, pasted_file, set_root_attribute,
};
use crate::{history, host};
use gloo::events::EventListener;
use gloo::utils::window;
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::spawn_local;
use web_sys::{ClipboardEvent, DragEvent, Event, KeyboardEvent, PopStateEvent};

/// The one-line text fields. Text that is pasted into them is not opened as a profile.
const LINE_FIELDS: &str = "input[type=search], input[type=text]";

type Handler = fn(&Event, &Dispatch) -> Option<Command>;

pub fn attach(dispatch: &Dispatch) -> Vec<EventListener> {
    let handlers: [(&str, Handler); 7] = [
        ("dragover", drag_over),
        ("dragleave", drag_leave),
        ("drop", dropped),
        ("paste", pasted),
        ("keydown", key_down),
        ("pointerdown", pointer_down),
        // Following a link within the page also comes as this event, even if the link is the present address.
        ("popstate", |event, _| {
            let state = event.unchecked_ref::<PopStateEvent>().state();
            Some(history::arrive(&state, address_fragment()))
        }),
    ];
    let attach = |(name, handler): (&'static str, Handler)| {
        let dispatch = dispatch.clone();
        listen(&window(), name, move |event| {
            if let Some(command) = handler(event, &dispatch) {
                dispatch.emit(command);
            }
        })
    };
    handlers.into_iter().map(attach).collect()
}

/// While the returned listener lives, the browser asks the user before leaving the page.
pub fn ask_before_leaving() -> EventListener {
    listen(&window(), "beforeunload", Event::prevent_default)
}

/// The key, unless it is being typed into a field or belongs to a shortcut of the browser.
pub fn shortcut(event: &Event) -> Option<String> {
    let event = event.dyn_ref::<KeyboardEvent>()?;
    let taken =
        event.ctrl_key() || event.meta_key() || event.alt_key() || event.default_prevented();
    (!taken && around(event, &format!("{LINE_FIELDS}, textarea, select, dialog")).is_none())
        .then(|| event.key())
}

fn key_down(event: &Event, _: &Dispatch) -> Option<Command> {
    if event.dyn_ref::<KeyboardEvent>()?.key() == "Escape" && find(".menu-items").is_some() {
        focus(".menu > [aria-expanded=true]");
        return Some(Command::Panel(None));
    }
    match shortcut(event)?.as_str() {
        "o" => Some(Command::PickProfiles),
        "?" => Some(Command::Panel(Some(Panel::Shortcuts))),
        _ => None,
    }
}

fn pointer_down(event: &Event, _: &Dispatch) -> Option<Command> {
    (find(".menu-items").is_some() && around(event, ".menu").is_none())
        .then_some(Command::Panel(None))
}

fn drag_over(event: &Event, _: &Dispatch) -> Option<Command> {
    if event
        .unchecked_ref::<DragEvent>()
        .data_transfer()?
        .types()
        .includes(&"Files".into(), 0)
    {
        event.prevent_default();
        set_root_attribute("data-dragging", Some(""));
    }
    None
}

fn drag_leave(_: &Event, _: &Dispatch) -> Option<Command> {
    set_root_attribute("data-dragging", None);
    None
}

/// Taking the files blocks the page for about half a second per thousand, because the browser looks each up on disk.
fn dropped(event: &Event, dispatch: &Dispatch) -> Option<Command> {
    set_root_attribute("data-dragging", None);
    let transfer = event.unchecked_ref::<DragEvent>().data_transfer()?;
    if transfer.files()?.length() == 0 {
        return None;
    }
    event.prevent_default();
    let (files, dispatch) = (host::dropped_files(&transfer), dispatch.clone());
    spawn_local(
        async move { dispatch.emit(files.await.map_or_else(Command::Fail, Command::Dropped)) },
    );
    None
}

fn pasted(event: &Event, _: &Dispatch) -> Option<Command> {
    let clipboard = event.unchecked_ref::<ClipboardEvent>().clipboard_data()?;
    let files = listed_files(clipboard.files());
    let command = if files.is_empty() {
        let text = clipboard.get_data("text/plain").ok()?;
        if text.is_empty() || around(event, LINE_FIELDS).is_some() {
            return None;
        }
        Command::OpenPasted(pasted_file(&text)?)
    } else {
        Command::Dropped(files)
    };
    event.prevent_default();
    Some(command)
}
