//! The files of `lessons/`, which are fetched when they are first needed.

use js_sys::{JSON, Reflect};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{JsFuture, spawn_local};
use web_sys::Response;
use yew::prelude::*;

/// An entry of `course.txt`, `myths.txt` or `glossary.txt`: a line `= A | B | C`, and the text below it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Entry {
    pub fields: [AttrValue; 3],
    pub text: AttrValue,
}

pub fn entries(file: &str) -> Vec<Entry> {
    let entry = |block: &str| {
        let (head, text) = block.split_once('\n').unwrap_or((block, ""));
        let mut fields = head.split('|').map(own);
        Entry { fields: [(); 3].map(|()| fields.next().unwrap_or_default()), text: own(text) }
    };
    file.split("\n= ").skip(1).map(entry).collect()
}

fn own(text: &str) -> AttrValue {
    text.trim_ascii().to_owned().into()
}

pub struct Catalog {
    /// The id and the part of each lesson, in order.
    pub course: Vec<Entry>,
    /// The id and the recordings of each myth.
    pub myths: Vec<Entry>,
    files: JsValue,
}

impl Catalog {
    pub fn read(json: &str) -> Option<Self> {
        let files = JSON::parse(json).ok()?;
        let list = |name| Some(entries(&file(&files, name)?));
        Some(Self { course: list("course.txt")?, myths: list("myths.txt")?, files })
    }

    /// The scenario called `ID` or `myths/ID`.
    pub fn scenario(&self, name: &str) -> Option<String> {
        file(&self.files, &format!("{name}.isr"))
    }

    pub fn title(&self, name: &str) -> String {
        let text = self.scenario(name).unwrap_or_default();
        text.lines().find_map(|line| line.strip_prefix("title ")).unwrap_or(name).to_owned()
    }

    /// The names of the list that `name` is on, in order; none if it is on no list.
    pub fn siblings(&self, name: &str) -> Vec<String> {
        let (list, folder) = if name.starts_with(MYTHS) { (&self.myths, MYTHS) } else { (&self.course, "") };
        let names: Vec<String> = list.iter().map(|entry| format!("{folder}{}", entry.fields[0])).collect();
        if names.iter().any(|known| known == name) { names } else { Vec::new() }
    }
}

/// What the name of a myth's scenario begins with.
pub const MYTHS: &str = "myths/";

fn file(files: &JsValue, name: &str) -> Option<String> {
    Reflect::get(files, &name.into()).ok()?.as_string()
}

/// Fetches one of the page's own files; `None` if that fails.
pub fn fetch(path: &'static str, done: Callback<Option<String>>) {
    let get = async move {
        let response = JsFuture::from(crate::browser::window().fetch_with_str(path)).await.ok()?;
        let response = Some(response.unchecked_into::<Response>()).filter(Response::ok)?;
        JsFuture::from(response.text().ok()?).await.ok()?.as_string()
    };
    spawn_local(async move { done.emit(get.await) });
}
