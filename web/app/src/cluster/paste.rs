//! The paste box with its files, and the account of what was read from them.

use js_sys::{Array, JsString, Object};
use wasm_bindgen::prelude::*;
use web_sys::{File, HtmlTextAreaElement};
use yew::prelude::*;

use super::desk::{self, Desk};
use crate::browser;
use crate::worker::Json;

/// Characters. A browser takes seconds to lay out megabytes in a box, so a longer paste is kept as a file.
const MOST_IN_BOX: u32 = 100_000;
const BOX: &str = "cluster-text";
const EXAMPLE: &str = include_str!("example.txt");

// The text stays a JavaScript string, since it may be tens of megabytes that the page never reads.
#[wasm_bindgen]
extern "C" {
    type Transfer;
    #[wasm_bindgen(method, js_name = getData)]
    fn data(this: &Transfer, format: &str) -> JsString;
}

pub fn paste(desk: &Desk) -> Html {
    let file = |(index, file): (usize, &File)| {
        let remove = desk::on(move |desk| {
            desk.files.remove(index);
            desk.read();
        });
        html! {
            <li>
                <span class="mono">{ file.name() }</span>
                <span class="muted">{ format!("{} kB", (file.size() as u32).div_ceil(1_000)) }</span>
                <button type="button" class="btn quiet small" aria-label={format!("Remove {}", file.name())} onclick={remove}>
                    <isrlab_ui::Icon name="close" />
                </button>
            </li>
        }
    };
    let choose = |event: Event| {
        let input = Json(event.into()).get("target");
        attach(&input.get("files"));
        input.0.unchecked_into::<web_sys::HtmlInputElement>().set_value("");
    };
    let example = desk::on(|desk| {
        desk.text = EXAMPLE.into();
        desk.read();
    });
    html! {
        <section class="card stack" aria-label="Your paste">
            <textarea id={BOX} class="mono" rows="12" wrap="off" spellcheck="false" autocomplete="off" autocapitalize="off"
                aria-label="Listings and configuration" placeholder="Paste here, or drop files" value={desk.text.clone()}
                oninput={take_input} onpaste={take_paste} />
            <ul class="cluster-files">{ desk.files.iter().enumerate().map(file).collect::<Html>() }</ul>
            <div class="row">
                <label class="btn">{ "Add files" }<input type="file" class="sr-only" multiple=true onchange={choose} /></label>
                if desk.is_empty() {
                    <button type="button" class="btn" onclick={example}>{ "Try an example" }</button>
                } else {
                    <button type="button" class="btn" onclick={desk::on(Desk::clear)}>{ "Clear" }</button>
                }
                <span class="muted" role="status">{ if desk.is_busy() { "Reading…" } else { "" } }</span>
            </div>
        </section>
    }
}

fn take_input(event: InputEvent) {
    let text: JsString = Json(event.into()).get("target").get("value").0.unchecked_into();
    if text.length() > MOST_IN_BOX {
        desk::with(|desk| desk.text = AttrValue::default());
        keep_as_file(&text);
    } else {
        desk::change(&|desk| desk.type_in(String::from(&text).into()));
    }
}

fn take_paste(event: Event) {
    let clipboard = Json(event.clone().into()).get("clipboardData");
    let text = clipboard.0.unchecked_ref::<Transfer>().data("text/plain");
    if text.length() > MOST_IN_BOX {
        event.prevent_default();
        keep_as_file(&text);
    } else if text.length() == 0 {
        attach(&clipboard.get("files"));
    }
}

pub fn allow_drop(event: DragEvent) {
    event.prevent_default();
}

pub fn take_drop(event: DragEvent) {
    let files = Json(event.clone().into()).get("dataTransfer").get("files");
    if files.has("length") {
        event.prevent_default();
        attach(&files);
    }
}

fn keep_as_file(text: &JsString) {
    let name = format!("long paste {}", desk::with(|desk| desk.files.len()) + 1);
    if let Ok(file) = File::new_with_str_sequence(&Array::of1(text), &name) {
        attach(&Json(Array::of1(&file).into()));
    }
}

/// Adds the files of a `FileList` or an array.
fn attach(files: &Json) {
    let files = Array::from(files.0.unchecked_ref::<Object>());
    desk::change(&|desk| {
        desk.files.extend(files.iter().map(JsCast::unchecked_into));
        desk.read();
    });
}

/// What was understood, what was doubtful and what was ignored.
pub fn reading(read: &Json) -> Html {
    let shape = |shape: &Json| html! { <li class="badge good">{ shape.text("0") }{ " · " }{ shape.text("1") }</li> };
    let settings = |owner: &Json| {
        let pairs = owner.each("pairs", &|pair| html! { <span>{ pair.string() }{ " " }</span> });
        html! { <p class="cluster-settings"><b>{ owner.text("whose") }{ " " }</b><span class="mono">{ pairs }</span></p> }
    };
    let warning = |warning: &Json| html! { <li>{ place(warning) }{ ": " }{ warning.text("text") }</li> };
    let (warnings, ignored) = (read.get("warnings"), read.get("ignored"));
    let has_warnings = !warnings.list("items").is_empty();
    html! {
        if has_warnings || !read.list("shapes").is_empty() {
            <section class="card stack" aria-label="What was read">
                <h2 class="card-title">{ "What was read" }</h2>
                <ul class="row cluster-shapes">{ read.each("shapes", &shape) }</ul>
                { read.each("settings", &settings) }
                if has_warnings {
                    <ul class="note warn cluster-warnings" tabindex="0" aria-label="Warnings">
                        { warnings.each("items", &warning) }
                        if warnings.has("more") {
                            <li>{ warnings.text("more") }</li>
                        }
                    </ul>
                }
                if read.has("ignoredCount") {
                    <details>
                        <summary>{ "Ignored: " }{ read.text("ignoredCount") }</summary>
                        <div class="row">{ ignored.each("items", &place) }<span class="muted">{ ignored.text("more") }</span></div>
                    </details>
                }
            </section>
        }
    }
}

/// Names some lines; if they are in the box, it selects them.
fn place(place: &Json) -> Html {
    if !place.has("inBox") {
        return html! { <b>{ place.text("label") }</b> };
    }
    let (first, last) = (place.get("first").whole(), place.get("last").whole());
    let onclick = move |_| {
        let Some(area) = browser::document().get_element_by_id(BOX) else { return };
        let area: HtmlTextAreaElement = area.unchecked_into();
        let text = area.value();
        let lines = || text.split_inclusive('\n');
        let after = |count: u32| lines().take(count as usize).map(|line| line.encode_utf16().count() as u32).sum();
        let _ = area.focus().and_then(|()| area.set_selection_range(after(first - 1), after(last)));
        area.set_scroll_top(area.scroll_height() / lines().count().max(1) as i32 * (first as i32 - 3));
    };
    html! { <button type="button" class="link" {onclick}>{ place.text("label") }</button> }
}
