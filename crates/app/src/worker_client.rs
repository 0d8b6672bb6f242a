//! The page's end of one worker: each request is a future.

use crate::host;
use crate::question::TypedQuestion;
use gloo::events::{EventListener, EventListenerOptions};
use js_sys::{Array, Function, Promise, Reflect, Uint8Array};
use profscope_protocol::{
    Envelope, Export, Failure, FailureKind, Inspection, Lens, Opened, Opening, PANIC_MARK, Pattern,
    ProfileInfo, Redact, Request, Response, decode, encode,
};

use serde::{Deserialize, Serialize};
use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::rc::{Rc, Weak};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Event, File, MessageEvent, Worker};
use yew::Callback;

const OUT_OF_MEMORY: &str = "This profile most likely needs more memory than the browser gives it: the limit is 4 GiB, \
                             and less on a small device. The command-line tool has no such limit.";

pub enum ReadInput {
    /// The profiles, which are added up, and then their companions.
    Files(Vec<File>, Opening),
    Report(Uint8Array),
}

pub enum Notice {
    /// From 0 to 1.
    Progress(f32),
    Died(String),
}

/// Clones share the worker, which ends with the last of them.
#[derive(Clone)]
pub struct WorkerClient(Rc<Connection>);

#[derive(Serialize, Deserialize)]
struct AsIs(#[serde(with = "serde_wasm_bindgen::preserve")] JsValue);

/// A response and its payload, once they have come.
type Outcome = Rc<Cell<Option<(Response, JsValue)>>>;

struct Call {
    id: u32,
    wake: Function,
    outcome: Outcome,
}

struct Connection {
    worker: Worker,
    notify: Callback<Notice>,
    last_id: Cell<u32>,
    pending: RefCell<VecDeque<Call>>,
    /// Why the worker is gone, once it is.
    death: RefCell<Option<Failure>>,
    _listeners: [EventListener; 3],
}

impl PartialEq for WorkerClient {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

impl WorkerClient {
    pub fn start(notify: Callback<Notice>) -> Self {
        let worker = host::start_worker();
        Self(Rc::new_cyclic(|connection: &Weak<Connection>| {
            let listen = |name: &'static str, handle: fn(&Connection, &Event)| {
                let (connection, options) = (
                    connection.clone(),
                    EventListenerOptions::enable_prevent_default(),
                );
                EventListener::new_with_options(&worker, name, options, move |event| {
                    if let Some(connection) = connection
                        .upgrade()
                        .filter(|connection| connection.death.borrow().is_none())
                    {
                        handle(&connection, event);
                    }
                })
            };
            Connection {
                _listeners: [
                    listen("message", Connection::receive),
                    listen("error", Connection::die),
                    listen("modulemissing", Connection::lack_module),
                ],
                worker,
                notify,
                last_id: Cell::new(0),
                pending: RefCell::default(),
                death: RefCell::default(),
            }
        }))
    }

    /// Frees the worker's memory. Every pending and later call fails with [`FailureKind::Died`].
    pub fn end(&self) {
        self.0.end(FailureKind::Died, "The profile was closed.");
    }

    /// Asks what each file holds. As with [`WorkerClient::open`], the worker starts at once.
    pub fn inspect(
        &self,
        files: &[&File],
        paths: Vec<String>,
    ) -> impl Future<Output = Result<Vec<Inspection>, Failure>> + use<> {
        let files = files.iter().collect::<Array>();
        let call = self.call(Request::Inspect(paths), files.into());
        async move {
            match call.await? {
                (Response::Inspections(inspections), _) => Ok(inspections),
                _ => Err(unexpected()),
            }
        }
    }

    /// Sends the request at once, without waiting for the future to be polled. So the worker gets its files before the
    /// page draws, and drawing does not delay the reading.
    pub fn open(&self, input: ReadInput) -> impl Future<Output = Result<Opened, Failure>> + use<> {
        let (request, payload) = match input {
            ReadInput::Files(files, opening) => (
                Request::OpenFiles(opening),
                files.iter().collect::<Array>().into(),
            ),
            // A copy is sent, so that the report can be opened again.
            ReadInput::Report(bytes) => {
                (Request::OpenReport, bytes.slice(0, bytes.length()).into())
            }
        };
        let call = self.call(request, payload);
        async move {
            match call.await? {
                (Response::Opened(opened), _) => Ok(opened),
                _ => Err(unexpected()),
            }
        }
    }

    /// As with [`WorkerClient::open`], the request is sent at once.
    pub fn ask<Q: TypedQuestion>(
        &self,
        mut lens: Lens,
        question: &Q,
    ) -> impl Future<Output = Result<Q::Answer, Failure>> + use<Q> {
        let question = question.untyped();
        if !question.heeds_filter() {
            lens.filter = Pattern::default();
        }
        let call = self.call(Request::Ask(lens, question), JsValue::NULL);
        async move {
            match call.await? {
                (Response::Answer(answer), _) => Q::typed(answer).ok_or_else(unexpected),
                _ => Err(unexpected()),
            }
        }
    }

    pub async fn compare_with(
        &self,
        baseline: Option<&WorkerClient>,
    ) -> Result<ProfileInfo, Failure> {
        let mut bytes = JsValue::NULL;
        if let Some(baseline) = baseline {
            // If the baseline's worker died, report an ordinary failure, because this worker is still alive.
            let outcome = baseline.call(Request::AsBaseline, JsValue::NULL).await;
            bytes = outcome
                .map_err(|failure| Failure::invalid(failure.message))?
                .1;
        }
        match self.call(Request::SetBaseline, bytes).await? {
            (Response::ProfileInfo(info), _) => Ok(info),
            _ => Err(unexpected()),
        }
    }

    pub async fn set_source(&self, file: u32, text: Option<String>) -> Result<(), Failure> {
        self.call(Request::SetSource(file, text), JsValue::NULL)
            .await?;
        Ok(())
    }

    /// The bytes, and a note if figures had to be estimated or left out.
    pub async fn export(
        &self,
        lens: Lens,
        export: Export,
        redact: Option<Redact>,
    ) -> Result<(Uint8Array, Option<String>), Failure> {
        match self
            .call(Request::Export(lens, export, redact), JsValue::NULL)
            .await?
        {
            (Response::Bytes { note }, bytes) => Ok((bytes.unchecked_into(), note)),
            _ => Err(unexpected()),
        }
    }

    /// Sends the request now, and gives its response later.
    fn call(
        &self,
        request: Request,
        payload: JsValue,
    ) -> impl Future<Output = Result<(Response, JsValue), Failure>> + use<> {
        let connection = self.0.clone();
        let outcome = Rc::new(Cell::new(None));
        let answered = connection.send(request, payload, outcome.clone());
        async move {
            answered?.await.ok();
            connection.check_alive()?;
            match outcome.take().ok_or_else(unexpected)? {
                (Response::Failed(failure), _) => Err(failure),
                outcome => Ok(outcome),
            }
        }
    }
}

impl Connection {
    /// The future ends when `outcome` has been set, or the worker is gone.
    fn send(
        &self,
        request: Request,
        payload: JsValue,
        outcome: Outcome,
    ) -> Result<JsFuture, Failure> {
        self.check_alive()?;
        let id = self.last_id.get().wrapping_add(1);
        self.last_id.set(id);
        self.post(id, &request, payload)?;
        let mut wait = |wake, _| {
            self.pending.borrow_mut().push_back(Call {
                id,
                wake,
                outcome: outcome.clone(),
            })
        };
        Ok(JsFuture::from(Promise::new(&mut wait)))
    }

    /// Bytes in `payload` are transferred.
    fn post(&self, id: u32, request: &Request, payload: JsValue) -> Result<(), Failure> {
        let transferred: Array = payload
            .dyn_ref::<Uint8Array>()
            .map(Uint8Array::buffer)
            .iter()
            .collect();
        let message = AsIs(Uint8Array::from(&encode(request)[..]).into());
        let envelope = Envelope {
            id,
            message,
            payload: AsIs(payload),
            wasm_bytes: None,
        };
        let envelope = serde_wasm_bindgen::to_value(&envelope).map_err(|_| unexpected())?;
        self.worker
            .post_message_with_transfer(&envelope, &transferred)
            .map_err(|_| unexpected())
    }

    fn receive(&self, event: &Event) {
        let data = event.unchecked_ref::<MessageEvent>().data();
        let Ok(envelope) = serde_wasm_bindgen::from_value::<Envelope<AsIs>>(data) else {
            return;
        };
        if let Some(bytes) = envelope.wasm_bytes {
            gloo::utils::document_element()
                .set_attribute("data-wasm-bytes", &(bytes as u64).to_string())
                .ok();
        }
        let response = decode(&envelope.message.0.unchecked_into::<Uint8Array>().to_vec());
        if let Some(Response::Progress(share)) = response {
            return self.notify.emit(Notice::Progress(share));
        }
        let call = self
            .pending
            .borrow_mut()
            .pop_front_if(|call| call.id == envelope.id);
        if let Some(call) = call {
            call.outcome
                .set(response.map(|response| (response, envelope.payload.0)));
            call.wake.call0(&JsValue::NULL).ok();
        }
    }

    fn die(&self, event: &Event) {
        event.prevent_default();
        let error = Reflect::get(event, &"message".into())
            .ok()
            .and_then(|message| message.as_string());
        let cause = cause_of_death(&error.unwrap_or_default());
        self.end(FailureKind::Died, &cause);
        self.notify.emit(Notice::Died(cause));
    }

    /// Handles the event from `www/js/workers.js` that the module could not be loaded. The worker's first call fails.
    fn lack_module(&self, event: &Event) {
        let detail = Reflect::get(event, &"detail".into()).unwrap_or_default();
        self.end(
            FailureKind::ModuleMissing,
            &detail.as_string().unwrap_or_default(),
        );
    }

    fn end(&self, kind: FailureKind, cause: &str) {
        self.death.borrow_mut().get_or_insert_with(|| Failure {
            message: cause.into(),
            kind,
        });
        self.worker.terminate();
        for call in self.pending.take() {
            call.wake.call0(&JsValue::NULL).ok();
        }
    }

    fn check_alive(&self) -> Result<(), Failure> {
        self.death.borrow().clone().map_or(Ok(()), Err)
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.worker.terminate();
    }
}

/// Words a worker's error for the user. A failed allocation does not panic but hits wasm's `unreachable`, so that is
/// taken to mean out of memory.
fn cause_of_death(error: &str) -> String {
    // The first letters are left off, because browsers differ in whether these words begin with a capital.
    let signs = [
        "nreachable",
        "capacity overflow",
        "ut of memory",
        "llocation",
    ];
    if signs.iter().any(|sign| error.contains(sign)) && !error.contains("entered unreachable code")
    {
        return OUT_OF_MEMORY.into();
    }
    match error.split_once(PANIC_MARK) {
        Some((_, panic)) => {
            format!("Work on this profile stopped because of a bug in Profscope ({panic}).")
        }
        None if error.is_empty() => "The worker that reads profiles could not be started.".into(),
        None => format!("Work on this profile stopped ({error})."),
    }
}

fn unexpected() -> Failure {
    Failure::invalid("The page and its worker did not understand each other. Reload the page.")
}
