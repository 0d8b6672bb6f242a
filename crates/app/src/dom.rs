//! Small conveniences over the browser's own interfaces.

use crate::files::FileHandle;
use crate::gesture::Point;
use gloo::events::{EventListener, EventListenerOptions};
use gloo::utils::{document, document_element, window};
use js_sys::{Array, Reflect};
use std::rc::Rc;
use wasm_bindgen::prelude::*;
use web_sys::{
    Element, Event, EventTarget, File, FileList, HtmlElement, MouseEvent, ResizeObserver,
};
use yew::Callback;

pub fn find(selector: &str) -> Option<HtmlElement> {
    document()
        .query_selector(selector)
        .ok()?
        .map(JsCast::unchecked_into)
}

pub fn focus(selector: &str) {
    if let Some(element) = find(selector) {
        let _ = element.focus();
    }
}

pub fn set_root_attribute(name: &str, value: Option<&str>) {
    let root = document_element();
    // Writing an equal value would still make the browser work out styles again.
    if root.get_attribute(name).as_deref() != value {
        let _ = match value {
            Some(value) => root.set_attribute(name, value),
            None => root.remove_attribute(name),
        };
    }
}

/// The nearest element around the event's target that matches.
pub fn around(event: &Event, selector: &str) -> Option<Element> {
    event
        .target()?
        .dyn_into::<Element>()
        .ok()?
        .closest(selector)
        .ok()?
}

/// The number in an attribute of the nearest element that has it.
pub fn number_around(event: &Event, attribute: &str) -> Option<u32> {
    around(event, &format!("[{attribute}]"))?
        .get_attribute(attribute)?
        .parse()
        .ok()
}

/// In pixels from the element's top left corner.
pub fn pointer_within(element: &Element, event: &MouseEvent) -> Point {
    let frame = element.get_bounding_client_rect();
    (
        event.client_x() as f32 - frame.left() as f32,
        event.client_y() as f32 - frame.top() as f32,
    )
}

/// A listener that may prevent the default action.
pub fn listen(
    target: &EventTarget,
    name: &'static str,
    handle: impl FnMut(&Event) + 'static,
) -> EventListener {
    let handle: Box<dyn FnMut(&Event)> = Box::new(handle);
    EventListener::new_with_options(
        target,
        name,
        EventListenerOptions::enable_prevent_default(),
        handle,
    )
}

pub fn file_handle(file: File) -> FileHandle {
    FileHandle {
        name: file.name(),
        path: file.name(),
        size: file.size() as u64,
        last_modified: file.last_modified() as i64,
        is_from_embedder: false,
        opaque: Rc::new(file),
    }
}

pub fn browser_file(handle: &FileHandle) -> &File {
    handle
        .opaque
        .downcast_ref()
        .expect("in the browser every handle is made by `file_handle`")
}

pub fn pasted_file(text: &str) -> Option<FileHandle> {
    let file = File::new_with_str_sequence(&Array::of1(&text.into()), "Pasted text").ok()?;
    Some(file_handle(file))
}

/// The part of the page's address from `#` on.
pub fn address_fragment() -> String {
    window().location().hash().unwrap_or_default()
}

/// The page's address with another part from `#` on.
pub fn address_with(fragment: &str) -> String {
    let address = window().location().href().unwrap_or_default();
    let page = address.split('#').next().unwrap_or_default();
    format!("{page}{fragment}")
}

pub fn listed_files(list: Option<FileList>) -> Vec<FileHandle> {
    let Some(list) = list else { return Vec::new() };
    let files = (0..list.length()).filter_map(|index| list.get(index));
    files
        .map(|file| {
            let path = Reflect::get(&file, &"webkitRelativePath".into())
                .ok()
                .and_then(|path| path.as_string());
            FileHandle {
                path: path
                    .filter(|path| !path.is_empty())
                    .unwrap_or_else(|| file.name()),
                ..file_handle(file)
            }
        })
        .collect()
}

pub fn aria(state: bool) -> &'static str {
    if state { "true" } else { "false" }
}

/// Calls back in an element's first frame, and whenever it changes its size.
pub struct SizeWatch {
    observer: Option<ResizeObserver>,
    _handler: Closure<dyn Fn()>,
}

impl SizeWatch {
    pub fn new(element: &Element, on_resize: Callback<()>) -> Self {
        let handler = Closure::<dyn Fn()>::new(move || on_resize.emit(()));
        let observer = ResizeObserver::new(handler.as_ref().unchecked_ref()).ok();
        if let Some(observer) = &observer {
            observer.observe(element);
        }
        Self {
            observer,
            _handler: handler,
        }
    }
}

impl Drop for SizeWatch {
    fn drop(&mut self) {
        if let Some(observer) = &self.observer {
            observer.disconnect();
        }
    }
}
