//! The paste and what the worker made of it. It outlives the view, so that a visit to the sandbox loses nothing, and
//! it is never stored: a paste may hold passwords.

use std::cell::RefCell;

use gloo_timers::callback::Timeout;
use js_sys::Array;
use wasm_bindgen::JsValue;
use web_sys::File;
use yew::prelude::*;

use crate::registry::SANDBOX;
use crate::worker::{Json, Worker};

/// How long typing must pause before the text is read.
const QUIET_MS: u32 = 250;

thread_local! {
    static DESK: RefCell<Desk> = RefCell::default();
}

#[derive(Default)]
pub struct Desk {
    pub text: AttrValue,
    /// Dropped files, and pastes too long for the box.
    pub files: Vec<File>,
    /// Keys and values as `--assume` takes them.
    choices: Vec<(String, String)>,
    /// The ids of the brokers to lose together.
    pub picked: Vec<u32>,
    pub answer: Json,
    pub outage: Json,
    pub failure: Option<String>,
    /// While it is shown.
    pub view: Option<View>,
    worker: Option<Worker>,
    unanswered: usize,
    typing: Option<Timeout>,
}

#[derive(Clone)]
pub struct View {
    pub redraw: Callback<()>,
    /// Opens a scenario in the view with this id.
    pub open: Callback<(String, &'static str)>,
}

pub fn with<T>(act: impl FnOnce(&mut Desk) -> T) -> T {
    DESK.with_borrow_mut(act)
}

/// Changes the desk, and then redraws it.
pub fn change(act: &dyn Fn(&mut Desk)) {
    let view = with(|desk| {
        act(desk);
        desk.view.clone()
    });
    view.inspect(|view| view.redraw.emit(()));
}

/// A listener that changes the desk.
pub fn on<E: 'static>(act: impl Fn(&mut Desk) + 'static) -> Callback<E> {
    Callback::from(move |_| change(&act))
}

impl Desk {
    pub fn is_empty(&self) -> bool {
        self.files.is_empty() && self.text.trim().is_empty()
    }

    pub fn is_busy(&self) -> bool {
        self.unanswered > 0 || self.typing.is_some()
    }

    pub fn has_choices(&self) -> bool {
        !self.choices.is_empty()
    }

    pub fn choice(&self, key: &str) -> Option<String> {
        self.choices.iter().find(|choice| choice.0 == key).map(|choice| choice.1.clone())
    }

    pub fn type_in(&mut self, text: AttrValue) {
        self.text = text;
        self.typing = Some(Timeout::new(QUIET_MS, || change(&Desk::read)));
    }

    pub fn clear(&mut self) {
        *self = Self { view: self.view.take(), ..Self::default() };
    }

    pub fn choose(&mut self, choices: Vec<(String, String)>) {
        self.choices.retain(|old| choices.iter().all(|new| new.0 != old.0));
        self.choices.extend(choices);
        self.audit(Vec::new());
    }

    pub fn forget_choices(&mut self) {
        self.choices.clear();
        self.audit(Vec::new());
    }

    pub fn pick(&mut self, ids: &[u32], on: bool) {
        self.picked.retain(|id| !ids.contains(id));
        self.picked.extend(ids.iter().filter(|_| on));
        self.ask("pick", &[("picked", self.picked_ids())]);
    }

    /// Has the worker write the scenario with this key, to `open`, `open-hunt` or `save`.
    pub fn fetch(&mut self, purpose: &str, key: &str) {
        self.ask(purpose, &[("key", key.into())]);
    }

    /// Reads the text and the files afresh.
    pub fn read(&mut self) {
        if self.is_empty() {
            return self.clear();
        }
        (self.typing, self.failure) = (None, None);
        if self.worker.is_none() {
            match Worker::start(Callback::from(receive)) {
                Ok(worker) => self.worker = Some(worker),
                Err(error) => self.failure = Some(error.into()),
            }
        }
        self.audit(vec![("text", self.text.as_str().into()), ("files", self.files.iter().collect::<Array>().into())]);
    }

    fn audit(&mut self, mut fields: Vec<(&str, JsValue)>) {
        let choices: String = self.choices.iter().map(|(key, value)| format!("{key}={value}\n")).collect();
        fields.extend([("choices", choices.into()), ("picked", self.picked_ids())]);
        self.ask("audit", &fields);
    }

    fn picked_ids(&self) -> JsValue {
        self.picked.iter().map(|&id| JsValue::from(id)).collect::<Array>().into()
    }

    fn ask(&mut self, kind: &str, fields: &[(&str, JsValue)]) {
        if let Some(worker) = &self.worker {
            worker.ask(kind, fields);
            self.unanswered += 1;
        }
    }
}

fn receive((kind, value): (String, Json)) {
    change(&|desk| {
        desk.unanswered = desk.unanswered.saturating_sub(1);
        match kind.as_str() {
            "audit" => (desk.answer, desk.outage) = (value.clone(), value.get("outage")),
            "pick" => desk.outage = value.get("outage"),
            "failed" => {
                (desk.failure, desk.answer) = (Some(value.string()), Json::default());
                (desk.worker, desk.unanswered) = (None, 0);
            }
            _ => {}
        }
    });
    match (kind.as_str(), value.0.as_string(), with(|desk| desk.view.clone())) {
        ("open", Some(scenario), Some(view)) => view.open.emit((scenario, SANDBOX)),
        ("open-hunt", Some(scenario), Some(view)) => view.open.emit((scenario, "hunt")),
        ("save", Some(scenario), _) => crate::browser::download("my-cluster.isr", "text/plain", scenario.as_bytes()),
        _ => {}
    }
}
