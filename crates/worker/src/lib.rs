//! Holds one open profile and answers the page's requests, in the order in which they came.
//!
//! This crate depends on no reader. Each wasm module that uses it supplies its own [`Readers`].

use js_sys::{Array, Date, Promise, Uint8Array};
use profscope_model::profile::{Fate, Profile};
use profscope_model::{Error, Result};
use profscope_protocol::{
    Envelope, Failure, Inspection, LeftOut, Lens, Opened, Opening, PANIC_MARK, Request, Response,
    UnusedCompanion, decode, encode,
};
use profscope_views::Session;
use serde::{Deserialize, Serialize};
use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::rc::Rc;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{DedicatedWorkerGlobalScope, File, MessageEvent};

/// The worker counts as idle after this long without a request. The questions for one screen come closer together.
const MS_UNTIL_IDLE: i32 = 50;
const MS_BETWEEN_PROGRESS: f64 = 150.0;
/// About this share of the time that a series takes to open goes to reading, and the rest to looking at each run.
const READING_OF_SERIES: f32 = 0.8;

#[derive(Serialize, Deserialize)]
struct AsIs(#[serde(with = "serde_wasm_bindgen::preserve")] JsValue);

struct Job {
    id: u32,
    request: Request,
    payload: JsValue,
}

/// One profile, made of the files that the user gave.
pub struct ReadProfile {
    pub profile: Rc<Profile>,
    /// The profile as recorded, before its addresses were named.
    pub recorded: Rc<Profile>,
    /// The names of the files that the profile is the sum of.
    pub names: Vec<String>,
    pub left_out: Vec<LeftOut>,
}

/// How a module reads files. See [`Request::Inspect`] and [`Request::OpenFiles`].
pub trait Readers: 'static {
    fn inspect(
        &self,
        files: &[File],
        paths: &[String],
    ) -> impl Future<Output = Result<Vec<Inspection>>>;

    /// `on_progress` hears what share of the files has been read, from 0 to 1.
    fn open(
        &self,
        files: &[File],
        opening: &Opening,
        on_progress: &dyn Fn(f32),
    ) -> impl Future<Output = Result<ReadProfile>>;
}

struct Worker<R> {
    readers: R,
    waiting: RefCell<VecDeque<Job>>,
    is_busy: Cell<bool>,
    /// Counts requests, to tell whether the page has asked anything during a pause.
    jobs_begun: Cell<u32>,
    session: Cell<Option<Session>>,
}

/// Takes over the worker's messages.
pub fn serve(readers: impl Readers) {
    // The exception reaches the page as the worker's error event.
    std::panic::set_hook(Box::new(|panic| {
        wasm_bindgen::throw_str(&format!("{PANIC_MARK}{panic}"))
    }));
    let worker = Rc::new(Worker {
        readers,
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

impl<R: Readers> Worker<R> {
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
            match handle(&self.readers, &mut session, id, request, payload).await {
                Ok((response, payload)) => {
                    post(id, &response, &payload);
                    // The page needs a while to handle this response, so use that time to prepare for its questions.
                    if let (Response::Opened(_), Some(session)) = (response, &session) {
                        session.prepare();
                    }
                }
                Err(error) => post(
                    id,
                    &Response::Failed(Failure::invalid(error.to_string())),
                    &[],
                ),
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

/// Yields to the event loop for `ms` milliseconds, so that the page's messages can arrive.
async fn pause(ms: i32) {
    let mut wake_later =
        |wake, _| drop(scope().set_timeout_with_callback_and_timeout_and_arguments_0(&wake, ms));
    JsFuture::from(Promise::new(&mut wake_later)).await.ok();
}

async fn handle(
    readers: &impl Readers,
    session: &mut Option<Session>,
    id: u32,
    request: Request,
    payload: JsValue,
) -> Result<(Response, Vec<u8>)> {
    let response = match (request, session) {
        (Request::Inspect(paths), _) => {
            Response::Inspections(readers.inspect(&files(payload), &paths).await?)
        }
        (Request::OpenFiles(opening), session) => {
            let told_at = Cell::new(Date::now());
            let tell = |share| {
                if Date::now() - told_at.get() >= MS_BETWEEN_PROGRESS {
                    told_at.set(Date::now());
                    post(id, &Response::Progress(share), &[]);
                }
            };
            let of_reading = if opening.may_be_series {
                READING_OF_SERIES
            } else {
                1.0
            };
            let on_progress = |share| tell(of_reading * share);
            let read = readers
                .open(&files(payload), &opening, &on_progress)
                .await?;
            let unused = unused_companions(&read.profile, &opening);
            let mut new = Session::of_named(read.profile, read.recorded);
            if let Some(old) = session {
                new.keep_baseline_of(old)?;
            }
            let session = session.insert(new);
            Response::Opened(Opened {
                info: session.info(),
                suggested_runs: session.suggested_runs(&Lens::default(), &|share| {
                    tell(of_reading + share * (1.0 - of_reading))
                }),
                names: read.names,
                left_out: read.left_out,
                unused,
            })
        }
        (Request::OpenReport, session) => Response::Opened(Opened {
            info: session
                .insert(Session::from_report(&bytes(payload))?)
                .info(),
            suggested_runs: None,
            names: Vec::new(),
            left_out: Vec::new(),
            unused: Vec::new(),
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

fn unused_companions(profile: &Profile, opening: &Opening) -> Vec<UnusedCompanion> {
    let paths = &opening.paths[opening.profile_count()..];
    let unused = |path: &String| {
        let refusal = match profile.notes.companions.fate_of(path) {
            Fate::Used => return None,
            Fate::NotNeeded => None,
            Fate::Refused(reason) => Some(reason.into()),
        };
        let path = path.clone();
        Some(UnusedCompanion { path, refusal })
    };
    let taken = paths
        .iter()
        .filter(|_| profile.capabilities.takes_companions);
    taken.filter_map(unused).collect()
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
        wasm_bytes: Some(memory_bytes()),
    };
    let envelope = serde_wasm_bindgen::to_value(&envelope).unwrap_throw();
    scope()
        .post_message_with_transfer(&envelope, &transferred)
        .unwrap_throw();
}

fn memory_bytes() -> f64 {
    let memory: js_sys::WebAssembly::Memory = wasm_bindgen::memory().unchecked_into();
    let buffer = memory.buffer();
    // The typed getter gives a `u32`, which cannot hold the 4 GiB that the memory may reach.
    let length = js_sys::Reflect::get(&buffer, &"byteLength".into());
    length
        .ok()
        .and_then(|length| length.as_f64())
        .unwrap_or(0.0)
}

fn files(array: JsValue) -> Vec<File> {
    let array = array.unchecked_into::<Array>();
    array.iter().map(JsCast::unchecked_into).collect()
}

fn bytes(array: JsValue) -> Vec<u8> {
    array.unchecked_into::<Uint8Array>().to_vec()
}

fn scope() -> DedicatedWorkerGlobalScope {
    js_sys::global().unchecked_into()
}
