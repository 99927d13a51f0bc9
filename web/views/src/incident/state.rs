//! The logs and what the worker made of them. They outlive the view, so that a visit to the replay loses nothing, and
//! they are never stored. Only what was understood goes into the address.

use std::cell::RefCell;

use gloo_timers::callback::Timeout;
use isrlab_protocol::incident::{self, Account, Frame, Picture, Quotes};
use isrlab_protocol::{Reply, Request};
use yew::prelude::*;

use crate::given::{Earlier, Pasted};
use crate::page::Page;
use crate::worker::Worker;

/// How long typing must pause before the text is read.
const QUIET_MS: u32 = 300;
pub const PARTITIONS_AT_A_TIME: usize = 4;

thread_local! {
    static STATE: RefCell<State> = RefCell::default();
}

/// All that the reader has given.
#[derive(Clone, Default)]
pub struct Input {
    pub pasted: Pasted,
    /// What the address holds for this input. With no text and no files, it is the input.
    pub document: Option<AttrValue>,
}

#[derive(Default)]
pub enum Phase {
    #[default]
    Idle,
    Reading {
        percent: u32,
        text: String,
    },
    Cancelled,
    /// The input holds no incident.
    Refused(String),
    /// The worker has stopped.
    Failed(String),
    Read(Box<Account>),
}

#[derive(Default)]
pub struct State {
    pub input: Input,
    pub phase: Phase,
    /// What of the timeline is shown, once there is one.
    pub frame: Option<Frame>,
    pub picture: Option<Picture>,
    /// The time of the mark that was picked last, on which zooming closes in.
    pub focus: Option<i64>,
    pub quotes: Option<Quotes>,
    earlier: Earlier<Input>,
    /// What My cluster has passed on, until this view is shown.
    handed: Option<Input>,
    view: Option<(Page, UseForceUpdateHandle)>,
    worker: Option<Worker>,
    typing: Option<Timeout>,
}

pub fn with<T>(act: impl FnOnce(&mut State) -> T) -> T {
    STATE.with_borrow_mut(act)
}

/// Changes the state, and then redraws it.
pub fn change(act: impl FnOnce(&mut State)) {
    with(act);
    with(|state| state.view.clone()).inspect(|(_, redraw)| redraw.force_update());
}

/// A listener that changes the state.
pub fn on<E: 'static>(act: impl Fn(&mut State) + 'static) -> Callback<E> {
    Callback::from(move |_| change(&act))
}

/// Makes these the logs that the view reads when it is next shown.
pub fn hand_over(pasted: Pasted) {
    with(|state| state.handed = Some(Input { pasted, document: None }));
}

impl State {
    /// Follows the address, which a link, a reload or Back may have given another document.
    pub fn arrive(&mut self, page: Page, redraw: UseForceUpdateHandle, document: Option<AttrValue>) {
        self.view = Some((page, redraw));
        let linked = document.filter(|document| Some(document) != self.input.document.as_ref()).map(|document| {
            self.earlier.recall(&document).unwrap_or(Input { document: Some(document), ..Input::default() })
        });
        if let Some(input) = self.handed.take().or(linked) {
            let left = std::mem::replace(&mut self.input, input);
            self.earlier.remember(left.document.as_ref(), &left);
            self.read();
        } else {
            self.publish();
        }
    }

    pub fn leave(&mut self) {
        self.view = None;
    }

    /// Changes the text or the files, and reads them once typing has paused.
    pub fn edit(&mut self, edit: impl FnOnce(&mut Input)) {
        edit(&mut self.input);
        self.typing = Some(Timeout::new(QUIET_MS, || change(|state| state.edit_now(|_| {}))));
    }

    pub fn edit_now(&mut self, edit: impl FnOnce(&mut Input)) {
        edit(&mut self.input);
        self.input.document = None;
        self.read();
    }

    pub fn read(&mut self) {
        let Input { pasted, document } = &self.input;
        let request = match document {
            _ if !pasted.is_empty() => incident::Request::Read(pasted.for_worker()),
            Some(document) => incident::Request::Open(document.to_string()),
            None => return self.stop(Phase::Idle),
        };
        self.stop(Phase::Reading { percent: 0, text: "Starting".into() });
        match Worker::start(Callback::from(|reply| change(|state| state.receive(reply)))) {
            Ok(worker) => self.worker = Some(worker),
            Err(why) => return self.stop(Phase::Failed(why)),
        }
        self.ask(request);
    }

    pub fn cancel(&mut self) {
        self.stop(Phase::Cancelled);
    }

    /// Ends the worker too, so that no late answer about other logs arrives.
    pub fn stop(&mut self, phase: Phase) {
        (self.worker, self.typing, self.phase) = (None, None, phase);
        (self.frame, self.picture, self.focus, self.quotes) = (None, None, None, None);
        self.publish();
    }

    pub fn ask(&mut self, request: incident::Request) {
        if let Some(Err(why)) = self.worker.as_ref().map(|worker| worker.ask(&Request::Incident(request))) {
            self.stop(Phase::Failed(why));
        }
    }

    pub fn reframe(&mut self, edit: impl FnOnce(&mut Frame)) {
        let Phase::Read(account) = &self.phase else { return };
        let first = Frame { width: 0, span: account.span_of_interest, partitions: PARTITIONS_AT_A_TIME };
        let mut frame = self.frame.unwrap_or(first);
        edit(&mut frame);
        if self.frame.replace(frame) != Some(frame) && frame.width > 0 {
            self.ask(incident::Request::Draw(frame));
        }
    }

    fn receive(&mut self, reply: Reply) {
        match reply {
            Reply::Failed(why) => self.stop(Phase::Failed(why)),
            Reply::Incident(incident::Reply::Progress { percent, text }) => {
                self.phase = Phase::Reading { percent, text }
            }
            Reply::Incident(incident::Reply::Refused(why)) => self.stop(Phase::Refused(why)),
            Reply::Incident(incident::Reply::Account(mut account)) => {
                let made = AttrValue::from(std::mem::take(&mut account.document));
                self.input.document.get_or_insert(made);
                self.phase = Phase::Read(account);
                self.publish();
            }
            Reply::Incident(incident::Reply::Picture(picture)) => self.picture = Some(picture),
            Reply::Incident(incident::Reply::Quotes(quotes)) => self.quotes = Some(quotes),
            Reply::Incident(incident::Reply::Save { name, mime, text }) => {
                self.view.iter().for_each(|(page, _)| page.download(&name, &mime, &text));
            }
            _ => {}
        }
    }

    fn publish(&self) {
        self.view.iter().for_each(|(page, _)| page.set_document(self.input.document.as_deref()));
    }
}
