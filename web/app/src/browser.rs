//! The browser's services, with their failures made harmless.

use gloo_timers::callback::Timeout;
use js_sys::{Array, Uint8Array};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{JsFuture, spawn_local};
use web_sys::{
    Blob, BlobPropertyBag, Document, Event, File, HtmlDocument, HtmlElement, HtmlTextAreaElement, Storage, Url, Window,
};
use yew::Callback;

/// The state of the history entries that the page has written.
const OWN: &str = "isrlab";

pub fn window() -> Window {
    web_sys::window().expect("the page has a window")
}

pub fn document() -> Document {
    window().document().expect("the window has a document")
}

/// A parameter of the address's query.
pub fn query(name: &str) -> Option<String> {
    Url::new(&window().location().href().ok()?).ok()?.search_params().get(name)
}

/// Sets or removes a parameter of the query, in place.
pub fn set_query(name: &str, value: Option<&str>) {
    let Ok(url) = window().location().href().and_then(|address| Url::new(&address)) else { return };
    if query(name).as_deref() != value {
        match value {
            Some(value) => url.search_params().set(name, value),
            None => url.search_params().delete(name),
        }
        set_address(&url.href(), false);
    }
}

/// Changes the address without loading anything; with `push`, Back returns to the old one.
pub fn set_address(address: &str, push: bool) {
    let Ok(history) = window().history() else { return };
    let _ = history.replace_state_with_url(&OWN.into(), "", (!push).then_some(address));
    if push {
        let _ = history.push_state_with_url(&OWN.into(), "", Some(address));
    }
}

/// Whether a `popstate` event leads to an entry that [`set_address`] wrote.
pub fn is_own_entry(event: &Event) -> bool {
    js_sys::Reflect::get(event, &"state".into()).is_ok_and(|state| state == OWN)
}

/// Whether the page was reloaded or returned to, rather than newly opened.
pub fn was_revisited() -> bool {
    window().performance().is_some_and(|performance| performance.navigation().type_() != 0)
}

pub fn session() -> Option<Storage> {
    window().session_storage().ok()?
}

/// What [`store`] keeps under `key`. A key carries its format's version: `isrlab.1.NAME`.
pub fn stored(key: &str) -> Option<String> {
    window().local_storage().ok()??.get_item(key).ok()?
}

pub fn store(key: &str, value: &str) {
    if let Ok(Some(storage)) = window().local_storage() {
        let _ = storage.set_item(key, value);
    }
}

/// Leaves the scenario where the crash notice will show it.
pub fn keep_for_crash(text: &str) {
    if let Some(area) = document().get_element_by_id("crash-text") {
        area.unchecked_into::<HtmlTextAreaElement>().set_value(text);
    }
}

/// Copies `text`, and tells `done` whether that worked.
pub fn copy(text: String, done: Callback<bool>) {
    spawn_local(async move {
        // There is no clipboard object on a page served over plain HTTP.
        let clipboard = window().navigator().clipboard();
        let copied = !clipboard.is_undefined() && JsFuture::from(clipboard.write_text(&text)).await.is_ok();
        done.emit(copied || copy_by_selection(&text).unwrap_or(false));
    });
}

fn copy_by_selection(text: &str) -> Option<bool> {
    let area: HtmlTextAreaElement = document().create_element("textarea").ok()?.unchecked_into();
    area.set_class_name("sr-only");
    area.set_value(text);
    document().active_element()?.after_with_node_1(&area).ok()?;
    area.select();
    let copied = document().unchecked_into::<HtmlDocument>().exec_command("copy").ok();
    area.remove();
    copied
}

/// Offers `bytes` as a file.
pub fn download(name: &str, mime: &str, bytes: &[u8]) {
    let options = BlobPropertyBag::new();
    options.set_type(mime);
    let blob = Blob::new_with_u8_array_sequence_and_options(&Array::of1(&Uint8Array::from(bytes)), &options);
    let (Ok(url), Ok(anchor)) =
        (blob.and_then(|it| Url::create_object_url_with_blob(&it)), document().create_element("a"))
    else {
        return;
    };
    let _ = anchor.set_attribute("href", &url).and_then(|()| anchor.set_attribute("download", name));
    anchor.unchecked_into::<HtmlElement>().click();
    Timeout::new(1_000, move || drop(Url::revoke_object_url(&url))).forget();
}

/// Reads a file's bytes; `None` if it cannot be read.
pub fn read_file(file: File, done: Callback<Option<Vec<u8>>>) {
    spawn_local(async move {
        let buffer = JsFuture::from(file.array_buffer()).await.ok();
        done.emit(buffer.map(|buffer| Uint8Array::new(&buffer).to_vec()));
    });
}
