//! Dialogs and menus, on the browser's modal `<dialog>`: it holds the focus, closes on Escape and gives the focus back.

use isrlab_scene::{Point, point};
use isrlab_ui::Icon;
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlDialogElement, HtmlElement};
use yew::prelude::*;

use crate::browser::document;

#[derive(Properties, PartialEq)]
pub struct DialogProps {
    pub title: AttrValue,
    /// Asked to stop rendering it.
    pub onclose: Callback<()>,
    /// Makes it a popover with its top left corner near this place in the window.
    #[prop_or_default]
    pub at: Option<Point>,
    pub children: Html,
}

/// Open for as long as it is rendered.
#[component]
pub fn Dialog(DialogProps { title, onclose, at, children }: &DialogProps) -> Html {
    let node = use_node_ref();
    use_effect_with((node.clone(), *at), |(node, at)| {
        let opener = document().active_element();
        if let Some(dialog) = node.cast::<HtmlDialogElement>() {
            let _ = dialog.show_modal();
            at.inspect(|&at| place(&dialog, at));
        }
        // Removing a dialog, unlike closing it, drops the focus.
        move || {
            wasm_bindgen_futures::spawn_local(async move {
                opener.inspect(focus);
            })
        }
    });
    let (backdrop, outside) = (node.clone(), onclose.clone());
    let onclick = move |event: MouseEvent| {
        if event.target_dyn_into::<Element>() == backdrop.cast() {
            outside.emit(());
        }
    };
    let close = || onclose.reform(|_: Event| ());
    html! {
        <dialog ref={node} class={if at.is_some() { "popover" } else { "modal" }} aria-label={title} {onclick} onclose={close()}>
            <div class="dialog-body">
                <h2>{ title }</h2>
                { children.clone() }
                <button type="button" class="btn quiet square dialog-close" aria-label="Close" onclick={onclose.reform(|_| ())}>
                    <Icon name="close" />
                </button>
            </div>
        </dialog>
    }
}

fn focus(element: &Element) {
    // An SVG element has the same method.
    let _ = element.unchecked_ref::<HtmlElement>().focus();
}

/// Puts a popover at `at`, or as near as keeps it in the window.
fn place(dialog: &HtmlDialogElement, at: Point) {
    let Some(page) = document().document_element() else { return };
    let x = at.x.min(page.client_width() - dialog.offset_width() - 8).max(8);
    let y = (at.y + 4).min(page.client_height() - dialog.offset_height() - 8).max(8);
    let _ = dialog.style().set_property("--x", &format!("{x}px"));
    let _ = dialog.style().set_property("--y", &format!("{y}px"));
}

/// Where a menu goes for the button that was clicked.
pub fn below(event: &MouseEvent) -> Point {
    let button = event.target_dyn_into::<Element>().and_then(|target| target.closest("button").ok()?);
    let area = button.map(|button| button.get_bounding_client_rect());
    area.map_or_else(Point::default, |area| point(area.left() as i32, area.bottom() as i32))
}

#[derive(Clone, PartialEq)]
pub struct Item {
    pub label: String,
    /// What choosing it will do; may be empty.
    pub hint: AttrValue,
    pub choose: Callback<()>,
}

impl Item {
    pub fn new(label: impl Into<String>, hint: impl Into<AttrValue>, choose: Callback<()>) -> Self {
        Self { label: label.into(), hint: hint.into(), choose }
    }
}

#[derive(Properties, PartialEq)]
pub struct MenuProps {
    pub title: AttrValue,
    pub at: Point,
    pub items: Vec<Item>,
    pub onclose: Callback<()>,
}

/// A popover of choices. It closes when one is made.
#[component]
pub fn Menu(MenuProps { title, at, items, onclose }: &MenuProps) -> Html {
    let button = |item: &Item| {
        let (choose, close) = (item.choose.clone(), onclose.clone());
        let onclick = move |_| {
            choose.emit(());
            close.emit(());
        };
        html! { <button type="button" {onclick}><b>{ &item.label }</b>{ " " }<span>{ &item.hint }</span></button> }
    };
    let onkeydown = |event: KeyboardEvent| {
        let Some(item) = event.target_dyn_into::<Element>() else { return };
        let next = match event.key().as_str() {
            "ArrowDown" => item.next_element_sibling(),
            "ArrowUp" => item.previous_element_sibling(),
            _ => return,
        };
        event.prevent_default();
        next.inspect(focus);
    };
    html! {
        <Dialog {title} at={Some(*at)} {onclose}>
            <div class="menu" {onkeydown}>{ items.iter().map(button).collect::<Html>() }</div>
        </Dialog>
    }
}
