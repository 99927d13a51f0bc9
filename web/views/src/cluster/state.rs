//! The paste and what the worker made of it. It outlives the view, so that a visit to the sandbox loses nothing, and
//! it is never stored: a paste may hold passwords. Only what was understood goes into the address.

use std::cell::RefCell;

use gloo_timers::callback::Timeout;
use isrlab_protocol::cluster::{self, Answer, Audit, Choice, Query};
use isrlab_protocol::{Reply, Request};
use yew::prelude::*;

use crate::given::{Earlier, Pasted};
use crate::page::{Page, SANDBOX};
use crate::worker::Worker;

/// How long typing must pause before the text is read.
const QUIET_MS: u32 = 250;

thread_local! {
    static STATE: RefCell<State> = RefCell::default();
}

/// All that the reader has given.
#[derive(Clone, Default)]
pub struct Input {
    pub pasted: Pasted,
    /// The cluster that the address held. It counts only while there is no paste.
    pub linked: Option<AttrValue>,
    pub choices: Vec<Choice>,
    pub waivers: AttrValue,
    pub query: Query,
    /// The ids of the sections that are unfolded.
    pub unfolded: Vec<&'static str>,
    /// What the address holds for this input.
    document: Option<AttrValue>,
}

#[derive(Default)]
pub struct State {
    pub input: Input,
    earlier: Earlier<Input>,
    pub answer: Option<Answer>,
    /// Counts the answers.
    pub revision: u32,
    /// Why the worker has stopped.
    pub failure: Option<String>,
    /// The paste changed after the reader had said who is down, or that it is complete.
    pub dropped_ticks: bool,
    /// While it is shown.
    pub view: Option<View>,
    worker: Option<Worker>,
    unanswered: usize,
    typing: Option<Timeout>,
    /// The worker does not have the present paste.
    is_unread: bool,
}

#[derive(Clone)]
pub struct View {
    pub redraw: UseForceUpdateHandle,
    pub page: Page,
}

pub fn with<T>(act: impl FnOnce(&mut State) -> T) -> T {
    STATE.with_borrow_mut(act)
}

/// Changes the state, and then redraws it.
pub fn change(act: impl FnOnce(&mut State)) {
    let view = with(|state| {
        act(state);
        state.view.clone()
    });
    view.inspect(|view| view.redraw.force_update());
}

/// A listener that changes the state.
pub fn on<E: 'static>(act: impl Fn(&mut State) + 'static) -> Callback<E> {
    Callback::from(move |_| change(&act))
}

impl Input {
    pub fn is_empty(&self) -> bool {
        self.pasted.is_empty() && self.linked.is_none()
    }
}

impl State {
    pub fn audit(&self) -> Option<&Audit> {
        self.answer.as_ref()?.audit.as_ref().ok()
    }

    pub fn is_busy(&self) -> bool {
        self.unanswered > 0 || self.typing.is_some()
    }

    /// Follows the address, which a link, a reload or Back may have given another document.
    pub fn arrive(&mut self, document: Option<AttrValue>) {
        if let Some(document) = document.filter(|document| Some(document) != self.input.document.as_ref()) {
            self.remember();
            let linked =
                || Input { linked: Some(document.clone()), document: Some(document.clone()), ..Input::default() };
            self.input = self.earlier.recall(&document).unwrap_or_else(linked);
            self.forget_answer();
            self.send_audit();
        } else {
            self.publish();
        }
    }

    pub fn leave(&mut self) {
        self.remember();
        self.view = None;
    }

    fn remember(&mut self) {
        self.earlier.remember(self.input.document.as_ref(), &self.input);
    }

    /// Changes the text or the files, and reads them once typing has paused.
    pub fn edit_paste(&mut self, edit: impl FnOnce(&mut Input)) {
        edit(&mut self.input);
        // These are about one listing at one moment, and must not outlast it.
        let count = self.input.choices.len();
        self.input.choices.retain(|choice| !choice.key.starts_with("down.") && choice.key != "complete");
        self.dropped_ticks |= self.input.choices.len() < count;
        self.is_unread = true;
        self.audit_soon();
    }

    pub fn edit_waivers(&mut self, text: AttrValue) {
        self.input.waivers = text;
        self.audit_soon();
    }

    pub fn choose(&mut self, key: &str, value: String) {
        self.input.choices.push(Choice { key: key.to_owned(), value });
        self.dropped_ticks = false;
        self.send_audit();
    }

    pub fn forget_choices(&mut self) {
        self.input.choices.clear();
        self.send_audit();
    }

    pub fn edit_query(&mut self, edit: impl FnOnce(&mut Query)) {
        edit(&mut self.input.query);
        self.ask(cluster::Request::Show(self.input.query.clone()));
    }

    pub fn clear(&mut self) {
        // Waivers are a team's own words, and hold for its next listing too.
        self.input = Input { waivers: self.input.waivers.clone(), ..Input::default() };
        self.forget_answer();
        self.publish();
    }

    fn audit_soon(&mut self) {
        self.typing = Some(Timeout::new(QUIET_MS, || change(Self::send_audit)));
    }

    pub fn send_audit(&mut self) {
        if self.input.is_empty() {
            return self.clear();
        }
        (self.typing, self.failure) = (None, None);
        if self.worker.is_none() {
            match Worker::start(Callback::from(|reply| change(|state| state.receive(reply)))) {
                Ok(worker) => (self.worker, self.is_unread) = (Some(worker), true),
                Err(why) => return self.fail(why),
            }
        }
        let input = &self.input;
        let linked =
            input.linked.clone().filter(|_| input.pasted.is_empty()).map(|text| Pasted { text, files: Vec::new() });
        let paste = std::mem::take(&mut self.is_unread).then(|| linked.as_ref().unwrap_or(&input.pasted).for_worker());
        let (choices, waivers, query) = (input.choices.clone(), input.waivers.to_string(), input.query.clone());
        self.ask(cluster::Request::Audit { paste, choices, waivers, query });
    }

    pub fn ask(&mut self, request: cluster::Request) {
        match self.worker.as_ref().map(|worker| worker.ask(&Request::Cluster(request))) {
            Some(Ok(())) => self.unanswered += 1,
            Some(Err(why)) => self.fail(why),
            None => {}
        }
    }

    fn receive(&mut self, reply: Reply) {
        self.unanswered = self.unanswered.saturating_sub(1);
        match (reply, &self.view) {
            (Reply::Failed(why), _) => self.fail(why),
            (Reply::Cluster(cluster::Reply::Answer(answer)), _) => {
                self.input.choices.retain(|choice| answer.refused.iter().all(|(refused, _)| refused != choice));
                (self.answer, self.revision) = (Some(*answer), self.revision + 1);
                self.publish();
            }
            (Reply::Cluster(cluster::Reply::Open { scenario, partition }), Some(view)) => {
                view.page.open(SANDBOX, &scenario, partition.as_deref());
            }
            (Reply::Cluster(cluster::Reply::Save { name, mime, text }), Some(view)) => {
                view.page.download(&name, &mime, &text);
            }
            _ => {}
        }
    }

    /// Tells the page what its address should hold, and what Hunt should search.
    fn publish(&mut self) {
        let Some(View { page, .. }) = &self.view else { return };
        let summary = self.audit().map(|audit| &audit.summary);
        page.offer_to_hunt(summary.map(|summary| summary.to_hunt.as_str()));
        let linked = self.input.linked.clone().filter(|_| self.input.pasted.is_empty());
        self.input.document = summary.and_then(|summary| summary.link.clone()).map(AttrValue::from).or(linked);
        page.set_document(self.input.document.as_deref());
    }

    fn fail(&mut self, why: String) {
        self.forget_answer();
        self.failure = Some(why);
        self.publish();
    }

    /// Ends the worker too, so that no late answer to another paste arrives.
    fn forget_answer(&mut self) {
        let (input, earlier) = (std::mem::take(&mut self.input), std::mem::take(&mut self.earlier));
        *self = Self { input, earlier, view: self.view.take(), ..Self::default() };
    }
}
