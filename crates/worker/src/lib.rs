//! Holds one open profile and answers the page's requests, in the order in which they came.
//!
//! It knows no reader. Each module that runs it says how files are opened.

use js_sys::{Array, Promise, Uint8Array};
use profscope_model::profile::{LeftOut, Merged, Profile};
use profscope_model::{Error, ErrorKind};
use profscope_protocol::{
    Envelope, Failure, FailureKind, Opened, Opening, PANIC_MARK, Rejected, Request, Response,
    decode, encode,
};
use profscope_views::Session;
use serde::{Deserialize, Serialize};
use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::pin::Pin;
use std::rc::Rc;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{DedicatedWorkerGlobalScope, File, MessageEvent};

/// The questions for one screen follow each other sooner than this.
const MS_UNTIL_IDLE: i32 = 50;

#[wasm_bindgen]
extern "C" {
    /// The memory of all the modules that this worker has run. See `www/js/worker.js`.
    #[wasm_bindgen(js_namespace = profscopeWorker, js_name = wasmBytes)]
    fn wasm_bytes() -> f64;
}

#[derive(Serialize, Deserialize)]
struct AsIs(#[serde(with = "serde_wasm_bindgen::preserve")] JsValue);

struct Job {
    id: u32,
    request: Request,
    payload: JsValue,
}

/// Hears what share of the files has been read, from 0 to 1.
pub type OnProgress = Box<dyn Fn(f32)>;

/// Makes one profile of the files that the user gave.
pub type OpenFiles =
    fn(Vec<File>, Opening, OnProgress) -> Pin<Box<dyn Future<Output = Result<Merged, Error>>>>;

struct Worker {
    open_files: OpenFiles,
    waiting: RefCell<VecDeque<Job>>,
    is_busy: Cell<bool>,
    /// Tells whether the page has asked anything during a pause.
    jobs_begun: Cell<u32>,
    session: Cell<Option<Session>>,
}

/// The exception reaches the page as the worker's error event.
pub fn throw_on_panic() {
    std::panic::set_hook(Box::new(|panic| {
        wasm_bindgen::throw_str(&format!("{PANIC_MARK}{panic}"))
    }));
}

/// Takes over the worker's messages.
pub fn serve(open_files: OpenFiles) {
    throw_on_panic();
    let worker = Rc::new(Worker {
        open_files,
        waiting: RefCell::default(),
        is_busy: Cell::new(false),
        jobs_begun: Cell::new(0),
        session: Cell::new(None),
    });
    let on_message = Closure::<dyn Fn(MessageEvent)>::new(move |event: MessageEvent| {
        let Envelope::<AsIs> {
            id,
            message,
            payload,
            ..
        } = serde_wasm_bindgen::from_value(event.data()).unwrap_throw();
        worker.waiting.borrow_mut().push_back(Job {
            id,
            request: decode(&bytes(message.0)).unwrap_throw(),
            payload: payload.0,
        });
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
        while let Some(Job {
            id,
            request,
            payload,
        }) = next()
        {
            self.jobs_begun.update(|count| count.wrapping_add(1));
            match handle(self.open_files, &mut session, id, request, payload).await {
                Ok((response, payload)) => {
                    post(id, &response, &payload);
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
        let jobs_begun = self.jobs_begun.get();
        pause(MS_UNTIL_IDLE).await;
        if self.jobs_begun.get() == jobs_begun
            && let Some(session) = self.session.take()
        {
            session.work_ahead();
            self.session.set(Some(session));
        }
    }
}

/// Lets the worker hear the page's messages.
async fn pause(ms: i32) {
    let mut wake_later =
        |wake, _| drop(scope().set_timeout_with_callback_and_timeout_and_arguments_0(&wake, ms));
    JsFuture::from(Promise::new(&mut wake_later)).await.ok();
}

async fn handle(
    open_files: OpenFiles,
    session: &mut Option<Session>,
    id: u32,
    request: Request,
    payload: JsValue,
) -> Result<(Response, Vec<u8>), Error> {
    let response = match (request, session) {
        (Request::OpenFiles(opening), session) => {
            let files: Vec<File> = payload
                .unchecked_into::<Array>()
                .iter()
                .map(JsCast::unchecked_into)
                .collect();
            let report = move |share| post(id, &Response::Progress(share), &[]);
            let Merged {
                profile,
                names,
                left_out,
            } = open_files(files, opening, Box::new(report)).await?;
            let rejected = |LeftOut { name, error }| Rejected {
                name,
                failure: failure(&error),
            };
            let old = session.take();
            let new = session.insert(Session::new(profile));
            Response::Opened(Opened {
                info: new.info(),
                names,
                rejected: left_out.into_iter().map(rejected).collect(),
                renumbering: old.map(|old| new.renumbering_from(&old)),
            })
        }
        (Request::OpenReport, session) => Response::Opened(Opened {
            info: session
                .insert(Session::from_report(&bytes(payload))?)
                .info(),
            names: Vec::new(),
            rejected: Vec::new(),
            renumbering: None,
        }),
        (_, None) => return Err(Error::new("No profile is open.")),
        (Request::Ask(lens, question), Some(session)) => {
            Response::Answer(session.answer(&lens, &question))
        }
        (Request::AsBaseline, Some(session)) => {
            return Ok((Response::Bytes { note: None }, session.as_baseline()));
        }
        (Request::SetBaseline, Some(session)) => {
            let baseline = payload
                .is_object()
                .then(|| Profile::from_bytes(&bytes(payload)));
            session.set_baseline(baseline.transpose()?)?;
            Response::ProfileInfo(session.info())
        }
        (Request::SetSource(file, text), Some(session)) => {
            session.set_source(file, text);
            Response::Done
        }
        (Request::Export(lens, export, redact), Some(session)) => {
            let converted = session.export(&lens, &export, redact)?;
            return Ok((
                Response::Bytes {
                    note: converted.note,
                },
                converted.bytes,
            ));
        }
    };
    Ok((response, Vec::new()))
}

fn failure(error: &Error) -> Failure {
    let kind = match error.kind {
        ErrorKind::Invalid
        | ErrorKind::PastLimit
        | ErrorKind::UnfitCompanion
        | ErrorKind::NeedsReadersModule => FailureKind::Invalid,
        ErrorKind::NeedsExecutable => FailureKind::NeedsExecutable,
        ErrorKind::NeedsProfile => FailureKind::NeedsProfile,
        ErrorKind::Archive => FailureKind::Archive,
        ErrorKind::OtherText => FailureKind::OtherText,
        ErrorKind::OtherFile => FailureKind::OtherFile,
    };
    Failure {
        message: error.to_string(),
        kind,
    }
}

fn post(id: u32, response: &Response, payload: &[u8]) {
    let (message, payload) = (
        Uint8Array::from(&encode(response)[..]),
        Uint8Array::from(payload),
    );
    let transferred = Array::of2(&message.buffer(), &payload.buffer());
    let envelope = Envelope {
        id,
        message: AsIs(message.into()),
        payload: AsIs(payload.into()),
        wasm_bytes: Some(wasm_bytes()),
    };
    let envelope = serde_wasm_bindgen::to_value(&envelope).unwrap_throw();
    scope()
        .post_message_with_transfer(&envelope, &transferred)
        .unwrap_throw();
}

fn bytes(array: JsValue) -> Vec<u8> {
    array.unchecked_into::<Uint8Array>().to_vec()
}

fn scope() -> DedicatedWorkerGlobalScope {
    js_sys::global().unchecked_into()
}
