//! The line to the Web Worker, which imports, audits and hunts so that the page neither waits nor carries that code.

use gloo_events::EventListener;
use js_sys::{Array, Object, Reflect};
use wasm_bindgen::prelude::*;
use yew::prelude::*;

const UNAVAILABLE: &str = "The part of isrlab that does this could not be loaded. Check the connection, and try again.";

/// A running worker. Dropping it ends it, whatever it is doing.
pub struct Worker {
    inner: web_sys::Worker,
    _listeners: [EventListener; 2],
}

impl Worker {
    /// `onreply` gets each reply's kind and value. After one of kind `failed`, the worker is of no more use.
    pub fn start(onreply: Callback<(String, Json)>) -> Result<Self, &'static str> {
        let inner = web_sys::Worker::new("worker/worker.js").map_err(|_| UNAVAILABLE)?;
        let onfailure = onreply.clone();
        let replied = EventListener::new(&inner, "message", move |event| {
            let reply = Json(event.into()).get("data");
            onreply.emit((reply.text("kind"), reply.get("value")));
        });
        let failed =
            EventListener::new(&inner, "error", move |_| onfailure.emit(("failed".into(), Json(UNAVAILABLE.into()))));
        Ok(Self { inner, _listeners: [replied, failed] })
    }

    pub fn ask(&self, kind: &str, fields: &[(&str, JsValue)]) {
        let request = Object::new();
        for (key, value) in fields.iter().chain(&[("kind", kind.into())]) {
            let _ = Reflect::set(&request, &(*key).into(), value);
        }
        let _ = self.inner.post_message(&request);
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.inner.terminate();
    }
}

/// A JavaScript value, read in place. Whatever is missing reads as empty.
#[derive(Clone, Default, PartialEq)]
pub struct Json(pub JsValue);

impl Json {
    pub fn get(&self, key: &str) -> Json {
        Json(if self.0.is_object() {
            Reflect::get(&self.0, &key.into()).unwrap_or_default()
        } else {
            JsValue::UNDEFINED
        })
    }

    pub fn string(&self) -> String {
        self.0.as_string().unwrap_or_default()
    }

    pub fn whole(&self) -> u32 {
        self.0.as_f64().unwrap_or_default() as u32
    }

    pub fn text(&self, key: &str) -> String {
        self.get(key).string()
    }

    /// Whether the field is true, or is there and not empty.
    pub fn has(&self, key: &str) -> bool {
        self.get(key).0.is_truthy()
    }

    pub fn list(&self, key: &str) -> Vec<Json> {
        self.get(key).0.dyn_ref::<Array>().map(|items| items.iter().map(Json).collect()).unwrap_or_default()
    }

    /// Each item of a list, drawn.
    pub fn each(&self, key: &str, draw: &dyn Fn(&Json) -> Html) -> Html {
        self.list(key).iter().map(draw).collect()
    }
}
