//! Holds one open profile and answers the page's requests, in the order in which they came.

mod open;
mod rehearsal;
mod source;

use gloo::timers::callback::Timeout;
use js_sys::{Array, Uint8Array, WebAssembly};
use profscope_core::profile::Profile;
use profscope_core::{Error, ErrorKind};
use profscope_protocol::{Envelope, Failure, FailureKind, Opened, PANIC_MARK, Request, Response, decode, encode};
use profscope_views::Session;
use serde::{Deserialize, Serialize};
use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::rc::Rc;
use wasm_bindgen::prelude::*;
use web_sys::{DedicatedWorkerGlobalScope, File, MessageEvent};

/// After this long without a request, the page has drawn the last answer.
const REST_MS: u32 = 100;

#[derive(Serialize, Deserialize)]
struct AsIs(#[serde(with = "serde_wasm_bindgen::preserve")] JsValue);

#[derive(Default)]
struct Worker {
    waiting: RefCell<VecDeque<Envelope<AsIs>>>,
    is_busy: Cell<bool>,
    session: Cell<Option<Session>>,
    rest: Cell<Option<Timeout>>,
}

fn main() {
    // The exception reaches the page as the worker's error event.
    std::panic::set_hook(Box::new(|panic| wasm_bindgen::throw_str(&format!("{PANIC_MARK}{panic}"))));
    let worker = Rc::new(Worker::default());
    let on_message = Closure::<dyn Fn(MessageEvent)>::new(move |event: MessageEvent| {
        worker.waiting.borrow_mut().push_back(serde_wasm_bindgen::from_value(event.data()).unwrap_throw());
        if !worker.is_busy.replace(true) {
            wasm_bindgen_futures::spawn_local(worker.clone().work());
        }
    });
    scope().set_onmessage(Some(on_message.into_js_value().unchecked_ref()));
}

impl Worker {
    async fn work(self: Rc<Self>) {
        let mut session = self.session.take();
        let next = || self.waiting.borrow_mut().pop_front();
        while let Some(Envelope { id, message, cargo, .. }) = next() {
            let request = decode(&bytes(message.0)).unwrap_throw();
            match handle(&mut session, id, request, cargo.0).await {
                Ok((response, cargo)) => {
                    post(id, &response, &cargo);
                    // The page is busy with the summary for a while before it asks its first question.
                    if let (Response::Opened(_), Some(session)) = (response, &session) {
                        session.prepare();
                    }
                }
                Err(error) => post(id, &Response::Failed(failure(&error)), &[]),
            }
        }
        self.session.set(session);
        self.is_busy.set(false);
        let worker = self.clone();
        self.rest.set(Some(Timeout::new(REST_MS, move || {
            worker.session.set(worker.session.take().inspect(Session::use_spare_time));
        })));
    }
}

async fn handle(
    session: &mut Option<Session>,
    id: u32,
    request: Request,
    cargo: JsValue,
) -> Result<(Response, Vec<u8>), Error> {
    let opened = |session: &Session, rejected| Response::Opened(Opened { summary: session.summary(), rejected });
    let response = match (request, session) {
        (Request::OpenFiles, session) => {
            *session = None;
            let files: Vec<File> = cargo.unchecked_into::<Array>().iter().map(JsCast::unchecked_into).collect();
            let report = move |share| post(id, &Response::Progress(share), &[]);
            let (profile, rejected) = source::reading(&files, async || open::open(&files, report).await).await?;
            opened(session.insert(Session::new(profile)), rejected)
        }
        (Request::OpenReport, session) => opened(session.insert(Session::from_report(&bytes(cargo))?), Vec::new()),
        (_, None) => return Err(Error::new("No profile is open.")),
        (Request::Ask(lens, question), Some(session)) => Response::Answer(session.answer(&lens, &question)),
        (Request::AsBaseline, Some(session)) => return Ok((Response::Bytes { note: None }, session.as_baseline())),
        (Request::SetBaseline, Some(session)) => {
            let baseline = cargo.is_object().then(|| Profile::from_snapshot(&bytes(cargo)));
            session.set_baseline(baseline.transpose()?)?;
            Response::Summary(session.summary())
        }
        (Request::AddSource(file, text), Some(session)) => {
            session.add_source(file, text);
            Response::Done
        }
        (Request::Export(lens, export, redact), Some(session)) => {
            let converted = session.export(&lens, &export, redact);
            return Ok((Response::Bytes { note: converted.note }, converted.bytes));
        }
    };
    Ok((response, Vec::new()))
}

fn failure(error: &Error) -> Failure {
    let kind = match error.kind {
        ErrorKind::Invalid | ErrorKind::PastLimit => FailureKind::Invalid,
        ErrorKind::NeedsExecutable => FailureKind::NeedsExecutable,
        ErrorKind::NeedsGmon => FailureKind::NeedsGmon,
    };
    Failure { message: error.to_string(), kind }
}

fn post(id: u32, response: &Response, cargo: &[u8]) {
    let (message, cargo) = (Uint8Array::from(&encode(response)[..]), Uint8Array::from(cargo));
    let transferred = Array::of2(&message.buffer(), &cargo.buffer());
    let memory = wasm_bindgen::memory().unchecked_into::<WebAssembly::Memory>().buffer();
    // As a number, because a full memory has 2^32 bytes.
    let wasm_bytes = js_sys::Reflect::get(&memory, &"byteLength".into()).ok().and_then(|bytes| bytes.as_f64());
    let envelope = Envelope { id, message: AsIs(message.into()), cargo: AsIs(cargo.into()), wasm_bytes };
    let envelope = serde_wasm_bindgen::to_value(&envelope).unwrap_throw();
    scope().post_message_with_transfer(&envelope, &transferred).unwrap_throw();
}

fn bytes(array: JsValue) -> Vec<u8> {
    array.unchecked_into::<Uint8Array>().to_vec()
}

fn scope() -> DedicatedWorkerGlobalScope {
    js_sys::global().unchecked_into()
}
