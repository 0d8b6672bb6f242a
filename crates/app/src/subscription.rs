//! A component's standing question to the worker. One is in flight at a time, and stale answers are dropped.

use crate::status::{Busy, Pane};
use crate::worker_client::{FailureKind, WorkerClient};
use profscope_protocol::{Answer, Lens, Question};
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
pub struct Request {
    pub question_context: QuestionContext,
    pub question: Question,
}

pub struct Reply {
    pub request: Request,
    pub answer: Answer,
}

struct State {
    pane: Pane,
    on_reply: Callback<()>,
    wanted: Option<Request>,
    reply: Option<Rc<Reply>>,
    in_flight: bool,
    busy: Option<Busy>,
}

impl State {
    fn is_fresh(&self) -> bool {
        self.reply
            .as_ref()
            .is_some_and(|reply| Some(&reply.request) == self.wanted.as_ref())
    }
}

pub struct Subscription(Rc<RefCell<State>>);

type Unsent = Vec<(Pane, Weak<RefCell<State>>)>;
thread_local!(static UNSENT: RefCell<Unsent> = RefCell::default());

impl Subscription {
    pub fn new(pane: Pane, on_reply: Callback<()>) -> Self {
        let busy = Some(Busy::new(pane));
        Self(Rc::new(RefCell::new(State {
            pane,
            on_reply,
            wanted: None,
            reply: None,
            in_flight: false,
            busy,
        })))
    }

    /// Without a question it waits, as for a size or a selection that is not yet known.
    pub fn ask(&self, question_context: &QuestionContext, question: Option<Question>) {
        let mut state = self.0.borrow_mut();
        let wanted = question.map(|question| {
            let mut question_context = question_context.clone();
            if !question.heeds_filter() {
                question_context.lens.filter = Default::default();
            }
            Request {
                question_context,
                question,
            }
        });
        if state.wanted != wanted || wanted.is_none() {
            question_context
                .worker
                .keep_to_filter(&question_context.lens.filter);
            state.wanted = wanted;
            state.busy = Some(Busy::new(state.pane));
            enqueue(state.pane, Rc::downgrade(&self.0));
        }
    }

    /// There is nothing to ask, and nothing to wait for.
    pub fn rest(&self) {
        let mut state = self.0.borrow_mut();
        (state.wanted, state.reply, state.busy) = (None, None, None);
    }

    /// The last answer, which stays on screen until the next one comes.
    pub fn reply(&self) -> Option<Rc<Reply>> {
        self.0.borrow().reply.clone()
    }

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

/// Sending waits until all components have rendered, so that it can go pane by pane.
fn enqueue(pane: Pane, state: Weak<RefCell<State>>) {
    UNSENT.with_borrow_mut(|unsent| {
        let place = unsent.partition_point(|other| other.0 as u8 <= pane as u8);
        unsent.insert(place, (pane, state));
    });
    spawn_local(async { UNSENT.take().into_iter().for_each(|(_, state)| send(state)) });
}

fn send(weak: Weak<RefCell<State>>) {
    let Some(shared) = weak.upgrade() else { return };
    let mut state = shared.borrow_mut();
    let Some(request) = state
        .wanted
        .clone()
        .filter(|_| !state.in_flight && !state.is_fresh())
    else {
        return;
    };
    state.in_flight = true;
    spawn_local(async move {
        let answer = request
            .question_context
            .worker
            .ask(
                request.question_context.lens.clone(),
                request.question.clone(),
            )
            .await;
        let Some(shared) = weak.upgrade() else { return };
        let mut state = shared.borrow_mut();
        state.in_flight = false;
        // The user may have typed on and then come back to the filter of a question that was withdrawn.
        let is_withdrawn = answer
            .as_ref()
            .is_err_and(|failure| failure.kind == FailureKind::Withdrawn);
        if is_withdrawn || state.wanted.as_ref() != Some(&request) {
            return enqueue(state.pane, weak);
        }
        // Else a question fails only with its worker, and the workspace hears of that by itself.
        let Ok(answer) = answer else { return };
        state.reply = Some(Rc::new(Reply { request, answer }));
        let on_reply = state.on_reply.clone();
        drop(state);
        on_reply.emit(());
    });
}
