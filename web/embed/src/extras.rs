//! Lessons and comparisons. Most figures are neither, so their code is a module that loads on demand.
//! The card of a message is in it too.

use std::cell::Cell;

use wasm_bindgen::prelude::*;
use wasm_split_helpers::{SplitLoaderError, wasm_split};
use yew::prelude::*;

use crate::comparison::Comparison;
use crate::figure::Props;
use crate::lesson::LessonFigure;

type Draw = fn(Props) -> Html;

thread_local! {
    static DRAW: Cell<Option<Draw>> = const { Cell::new(None) };
}

#[wasm_split(extras, fallible)]
fn module() -> Result<Draw, SplitLoaderError> {
    Ok(|props| match props.step {
        Some(_) => html! { <LessonFigure ..props /> },
        None => html! { <Comparison ..props /> },
    })
}

/// The element waits for this before it mounts a lesson or a comparison. Returns whether the module is there.
#[wasm_bindgen]
pub async fn load_extras() -> bool {
    module().await.map(|draw| DRAW.set(Some(draw))).is_ok()
}

pub fn draw(props: Props) -> Html {
    DRAW.get().expect("the element has loaded the extras")(props)
}
