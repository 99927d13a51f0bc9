//! The box for logs, with its files and the example.

use isrlab_protocol::Attachment;
use js_sys::Array;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{File, Response};
use yew::prelude::*;

use super::state::{self, Input, Phase, State};
use crate::given::{self, Given};

/// Real logs, in views/example/.
const EXAMPLE: [&str; 4] = ["broker-1.log.gz", "broker-2.log.gz", "broker-3.log.gz", "controller.log.gz"];

pub fn paste(state: &State) -> Html {
    let input = &state.input;
    let file = |(index, file)| {
        given::file(file, state::on(move |state| state.edit_now(|it| _ = it.pasted.files.remove(index))))
    };
    let clear = state::on(|state| state.edit_now(|input| *input = Input::default()));
    let is_empty = input.pasted.is_empty() && input.document.is_none();
    let rows = if matches!(state.phase, Phase::Read(_)) { "2" } else { "12" };
    html! {
        <section class="card stack" aria-label="Your logs">
            <textarea id="incident-text" class="mono" {rows} wrap="off" spellcheck="false" autocomplete="off" autocapitalize="off"
                aria-label="Logs" placeholder="Paste logs here, or drop files" value={input.pasted.text.clone()}
                oninput={|event| take(Some(given::typed(&event)))} onpaste={|event| take(given::pasted(&event))} />
            <ul class="cluster-files">
                if !is_empty && input.pasted.is_empty() {
                    { given::source("The incident in this page's address", "logs replace it", clear.clone()) }
                }
                { input.pasted.files.iter().enumerate().map(file).collect::<Html>() }
            </ul>
            <div class="row">
                <label class="btn">
                    { "Add files" }
                    <input type="file" class="sr-only" multiple=true onchange={|event| take(given::chosen(&event))} />
                </label>
                if is_empty {
                    <button type="button" class="btn" onclick={|_| wasm_bindgen_futures::spawn_local(example())}>
                        { "Try an example" }
                    </button>
                } else {
                    <button type="button" class="btn" onclick={clear}>{ "Clear" }</button>
                }
            </div>
        </section>
    }
}

pub fn take_drop(event: DragEvent) {
    take(given::dropped(&event));
}

fn take(given: Option<Given>) {
    let Some(given) = given else { return };
    state::change(|state| match given {
        Given::Typed(text) => state.edit(|input| input.pasted.text = text),
        _ => state.edit_now(|input| input.pasted.add(given)),
    });
}

async fn example() {
    let mut files = Vec::new();
    for name in EXAMPLE {
        let Ok(file) = fetch(name).await else {
            let why = "The example could not be loaded. Check the connection, and try again.";
            return state::change(|state| state.stop(Phase::Refused(why.into())));
        };
        files.push(Attachment(file));
    }
    // The reader may have given their own meanwhile.
    if state::with(|state| state.input.pasted.is_empty()) {
        take(Some(Given::Files(files)));
    }
}

async fn fetch(name: &str) -> Result<File, JsValue> {
    let request = web_sys::window().ok_or(JsValue::NULL)?.fetch_with_str(&format!("views/example/{name}"));
    let response: Response = JsFuture::from(request).await?.unchecked_into();
    let body = if response.ok() { JsFuture::from(response.blob()?).await? } else { return Err(JsValue::NULL) };
    File::new_with_blob_sequence(&Array::of1(&body), name)
}
