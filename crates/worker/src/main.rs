use wasm_bindgen::prelude::*;

fn main() {
    let scope: web_sys::DedicatedWorkerGlobalScope = js_sys::global().unchecked_into();
    let echo = scope.clone();
    let on_message = Closure::<dyn Fn(web_sys::MessageEvent)>::new(move |event: web_sys::MessageEvent| {
        echo.post_message(&event.data()).unwrap_throw();
    });
    scope.set_onmessage(Some(on_message.into_js_value().unchecked_ref()));
}
