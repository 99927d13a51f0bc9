//! The paste box with its files.

use wasm_bindgen::prelude::*;
use web_sys::HtmlTextAreaElement;
use yew::prelude::*;

use super::state::{self, Input, State};
use crate::given::{self, Given};

const BOX: &str = "cluster-text";
const EXAMPLE: &str = include_str!("example.txt");

pub fn paste(state: &State) -> Html {
    let input = &state.input;
    let file = |(index, file)| {
        given::file(file, state::on(move |state| edit_now(state, |input| _ = input.pasted.files.remove(index))))
    };
    let example = state::on(|state| edit_now(state, |input| input.pasted.text = EXAMPLE.into()));
    html! {
        <section class="card stack" aria-label="Your paste">
            <textarea id={BOX} class="mono" rows="12" wrap="off" spellcheck="false" autocomplete="off" autocapitalize="off"
                aria-label="Listings and configuration" placeholder="Paste here, or drop files" value={input.pasted.text.clone()}
                oninput={|event| take(Some(given::typed(&event)))} onpaste={|event| take(given::pasted(&event))} />
            <ul class="cluster-files">
                if input.linked.is_some() && input.pasted.is_empty() {
                    { given::source("The cluster in this page's address", "a paste replaces it", state::on(State::clear)) }
                }
                { input.pasted.files.iter().enumerate().map(file).collect::<Html>() }
            </ul>
            <div class="row">
                <label class="btn">{ "Add files" }<input type="file" class="sr-only" multiple=true onchange={|event| take(given::chosen(&event))} /></label>
                if input.is_empty() {
                    <button type="button" class="btn" onclick={example}>{ "Try an example" }</button>
                } else {
                    <button type="button" class="btn" onclick={state::on(State::clear)}>{ "Clear" }</button>
                }
                <span class="muted" role="status">{ if state.is_busy() { "Reading…" } else { "" } }</span>
            </div>
        </section>
    }
}

fn edit_now(state: &mut State, edit: impl FnOnce(&mut Input)) {
    state.edit_paste(edit);
    state.send_audit();
}

pub fn take_drop(event: DragEvent) {
    take(given::dropped(&event));
}

fn take(given: Option<Given>) {
    let Some(given) = given else { return };
    state::change(|state| match given {
        Given::Typed(text) => state.edit_paste(|input| input.pasted.text = text),
        _ => edit_now(state, |input| input.pasted.add(given)),
    });
}

/// Selects these lines of the box, and brings them into sight.
pub fn select_lines(first: u32, last: u32) -> Option<()> {
    let area: HtmlTextAreaElement = web_sys::window()?.document()?.get_element_by_id(BOX)?.unchecked_into();
    let text = area.value();
    let lines = || text.split_inclusive('\n');
    let after = |count: u32| lines().take(count as usize).map(|line| line.encode_utf16().count() as u32).sum();
    area.focus().and_then(|()| area.set_selection_range(after(first - 1), after(last))).ok()?;
    area.set_scroll_top(area.scroll_height() / lines().count().max(1) as i32 * (first as i32 - 3));
    Some(())
}
