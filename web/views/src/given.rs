//! What a reader types, pastes, drops or chooses, for the views that take a paste with files.

use isrlab_protocol::Attachment;
use isrlab_protocol::cluster::Paste;
use isrlab_ui::Icon;
use js_sys::{Array, JsString};
use wasm_bindgen::prelude::*;
use web_sys::{ClipboardEvent, File, FileList, HtmlInputElement, HtmlTextAreaElement};
use yew::prelude::*;

/// Characters. A browser takes seconds to lay out megabytes in a box, so a longer paste is kept as a file.
const MOST_IN_BOX: u32 = 100_000;

// These texts stay JavaScript strings, since they may be tens of megabytes that only the worker reads.
#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(extends = web_sys::EventTarget)]
    type HasText;
    #[wasm_bindgen(method, js_name = getData)]
    fn data(this: &HasText, format: &str) -> JsString;
    #[wasm_bindgen(method, getter)]
    fn value(this: &HasText) -> JsString;
}

pub enum Given {
    /// All that is now in the box.
    Typed(AttrValue),
    Long {
        text: JsString,
        left_in_box: AttrValue,
    },
    Files(Vec<Attachment>),
}

/// The text in the box, and the files under it.
#[derive(Clone, Default)]
pub struct Pasted {
    pub text: AttrValue,
    /// Dropped files, and pastes too long for the box.
    pub files: Vec<Attachment>,
}

impl Pasted {
    pub fn is_empty(&self) -> bool {
        self.files.is_empty() && self.text.trim().is_empty()
    }

    pub fn add(&mut self, given: Given) {
        match given {
            Given::Typed(text) => self.text = text,
            Given::Long { text, left_in_box } => {
                let mut names = (1..).map(|number| format!("long paste {number}"));
                let name = names.find(|name| self.files.iter().all(|it| it.0.name() != *name)).unwrap_or_default();
                self.files.extend(File::new_with_str_sequence(&Array::of1(&text), &name).map(Attachment));
                self.text = left_in_box;
            }
            Given::Files(more) => self.files.extend(more),
        }
    }

    pub fn for_worker(&self) -> Paste {
        Paste { text: self.text.to_string(), files: self.files.clone() }
    }
}

/// What was given at other entries of the history, to which Back may lead, by the document in their address. An
/// address holds only what was understood, so the paste itself can come back from here alone.
#[derive(Default)]
pub struct Earlier<Input>(Vec<(AttrValue, Input)>);

impl<Input: Clone> Earlier<Input> {
    /// Without a document, no address leads back to it.
    pub fn remember(&mut self, document: Option<&AttrValue>, input: &Input) {
        self.0.retain(|(known, _)| Some(known) != document);
        self.0.extend(document.map(|document| (document.clone(), input.clone())));
    }

    pub fn recall(&self, document: &AttrValue) -> Option<Input> {
        self.0.iter().find(|(known, _)| known == document).map(|(_, input)| input.clone())
    }
}

pub fn typed(event: &InputEvent) -> Given {
    let text = event.target_unchecked_into::<HasText>().value();
    if text.length() > MOST_IN_BOX {
        Given::Long { text, left_in_box: "".into() }
    } else {
        Given::Typed(String::from(&text).into())
    }
}

/// Nothing for a short text, which goes into the box as if it were typed.
pub fn pasted(event: &Event) -> Option<Given> {
    let clipboard = event.unchecked_ref::<ClipboardEvent>().clipboard_data()?;
    let text = clipboard.unchecked_ref::<HasText>().data("text/plain");
    if text.length() <= MOST_IN_BOX {
        return attached(clipboard.files().filter(|_| text.length() == 0));
    }
    event.prevent_default();
    // It replaces what is selected, as a short paste does.
    let area: HtmlTextAreaElement = event.target_unchecked_into();
    let _ = area.set_range_text("");
    Some(Given::Long { text, left_in_box: area.value().into() })
}

pub fn allow_drop(event: DragEvent) {
    event.prevent_default();
}

pub fn dropped(event: &DragEvent) -> Option<Given> {
    attached(event.data_transfer()?.files()).inspect(|_| event.prevent_default())
}

pub fn chosen(event: &Event) -> Option<Given> {
    let chooser: HtmlInputElement = event.target_unchecked_into();
    attached(chooser.files()).inspect(|_| chooser.set_value(""))
}

fn attached(files: Option<FileList>) -> Option<Given> {
    let files = files.filter(|files| files.length() > 0)?;
    Some(Given::Files((0..files.length()).filter_map(|index| files.get(index)).map(Attachment).collect()))
}

/// A file in the list under the box.
pub fn file(Attachment(file): &Attachment, remove: Callback<MouseEvent>) -> Html {
    source(&file.name(), &format!("{} kB", (file.size() as u64).div_ceil(1_000)), remove)
}

pub fn source(name: &str, note: &str, remove: Callback<MouseEvent>) -> Html {
    html! {
        <li>
            <span><b>{ name }</b>{ " " }<span class="muted">{ note }</span></span>
            <button type="button" class="btn quiet small" aria-label={format!("Remove {name}")} onclick={remove}><Icon name="close" /></button>
        </li>
    }
}
