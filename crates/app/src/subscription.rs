//! A component's standing question to the worker. One is in flight at a time, and stale answers are dropped.
//!
//! A component says what it wants whenever its properties or its state have changed, draws the last answer in `view`,
//! and calls [`Subscription::drawn`] from `rendered`. Its pane counts as busy until then.

use crate::pane::Pane;
use crate::question::TypedQuestion;
use crate::status::Busy;
use crate::worker_client::WorkerClient;
use profscope_protocol::{Lens, Pattern};
use std::cell::RefCell;
use std::rc::{Rc, Weak};
use wasm_bindgen_futures::spawn_local;
use yew::Callback;

/// All that an answer depends on, besides the question.
#[derive(Clone, PartialEq)]
pub struct QuestionContext {
    pub worker: WorkerClient,
    pub lens: Lens,
    /// Grows when the worker gets a baseline or a source file.
    pub revision: u32,
}

#[derive(Clone, PartialEq)]
pub struct Asked<Q> {
    pub context: QuestionContext,
    pub question: Q,
}

pub struct Reply<Q: TypedQuestion> {
    pub asked: Asked<Q>,
    pub answer: Q::Answer,
}

struct State<Q: TypedQuestion> {
    pane: Pane,
    on_reply: Callback<()>,
    wanted: Option<Asked<Q>>,
    reply: Option<Rc<Reply<Q>>>,
    in_flight: bool,
    busy: Option<Busy>,
}

impl<Q: TypedQuestion> State<Q> {
    fn is_fresh(&self) -> bool {
        self.reply
            .as_ref()
            .is_some_and(|reply| Some(&reply.asked) == self.wanted.as_ref())
    }
}

pub struct Subscription<Q: TypedQuestion>(Rc<RefCell<State<Q>>>);

impl<Q: TypedQuestion> Subscription<Q> {
    pub fn new(pane: Pane, on_reply: Callback<()>) -> Self {
        Self(Rc::new(RefCell::new(State {
            pane,
            on_reply,
            wanted: None,
            reply: None,
            in_flight: false,
            busy: Some(Busy::new(pane)),
        })))
    }

    /// Asking the same again costs nothing.
    pub fn ask(&self, context: &QuestionContext, question: Q) {
        let mut asked = Asked {
            context: context.clone(),
            question,
        };
        if !asked.question.untyped().heeds_filter() {
            asked.context.lens.filter = Pattern::default();
        }
        if self.0.borrow().wanted.as_ref() != Some(&asked) {
            self.want(Some(asked));
            let pane = self.0.borrow().pane;
            // These panes come first in any case, so the worker can start on them while the page still renders.
            if pane <= Pane::Details {
                send(Rc::downgrade(&self.0));
            } else {
                enqueue(pane, Rc::downgrade(&self.0));
            }
        }
    }

    /// Call this while the question depends on a size or a selection that is not yet known. The pane stays busy.
    pub fn wait(&self) {
        self.want(None);
    }

    fn want(&self, wanted: Option<Asked<Q>>) {
        let mut state = self.0.borrow_mut();
        state.wanted = wanted;
        state.busy = Some(Busy::new(state.pane));
    }

    /// Call this when there is nothing to ask. It drops the last answer, and the pane stops being busy.
    pub fn clear(&self) {
        let mut state = self.0.borrow_mut();
        state.wanted = None;
        state.reply = None;
        state.busy = None;
    }

    /// The last answer, which stays on screen until the next one comes.
    pub fn reply(&self) -> Option<Rc<Reply<Q>>> {
        self.0.borrow().reply.clone()
    }

    /// Whether the last answer is to the question that is wanted now.
    pub fn is_fresh(&self) -> bool {
        self.0.borrow().is_fresh()
    }

    /// To be called when the component has drawn.
    pub fn drawn(&self) {
        if self.is_fresh() {
            self.0.borrow_mut().busy = None;
        }
    }
}

struct Unsent {
    pane: Pane,
    send: Box<dyn FnOnce()>,
}

thread_local!(static UNSENT: RefCell<Vec<Unsent>> = RefCell::default());

/// Queues a question until all components have rendered, so that questions are sent in the order of [`Pane`].
fn enqueue<Q: TypedQuestion>(pane: Pane, state: Weak<RefCell<State<Q>>>) {
    let send = Box::new(move || send(state));
    UNSENT.with_borrow_mut(|queue| {
        let place = queue.partition_point(|other| other.pane <= pane);
        queue.insert(place, Unsent { pane, send });
    });
    spawn_local(send_all());
}

async fn send_all() {
    for unsent in UNSENT.take() {
        (unsent.send)();
    }
}

fn send<Q: TypedQuestion>(weak: Weak<RefCell<State<Q>>>) {
    let Some(shared) = weak.upgrade() else { return };
    let mut state = shared.borrow_mut();
    if state.in_flight || state.is_fresh() {
        return;
    }
    let Some(asked) = state.wanted.clone() else {
        return;
    };
    state.in_flight = true;
    let QuestionContext { worker, lens, .. } = &asked.context;
    let answer = worker.ask(lens.clone(), &asked.question);
    spawn_local(async move {
        let answer = answer.await;
        let Some(shared) = weak.upgrade() else { return };
        let mut state = shared.borrow_mut();
        state.in_flight = false;
        if state.wanted.as_ref() != Some(&asked) {
            return enqueue(state.pane, weak);
        }
        // A question fails only when its worker dies, and the workspace is told of that separately.
        let Ok(answer) = answer else { return };
        state.reply = Some(Rc::new(Reply { asked, answer }));
        let on_reply = state.on_reply.clone();
        // Release the borrow first, because the component may use its subscription within the callback.
        drop(state);
        on_reply.emit(());
    });
}
