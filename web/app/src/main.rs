//! The isrlab page: a shell, the views that it holds, and the navigation between their documents.

mod browser;
mod compare;
mod dialog;
mod embed;
mod hosted;
mod hunt;
mod lab;
mod lessons;
mod navigation;
mod place;
mod recovery;
mod registry;
mod sandbox;
mod scripted;
mod share;
mod shell;
mod state;
mod tabs;
mod undo;

fn main() {
    // The notice for people comes from boot.js, which outlives the wasm.
    yew::set_custom_panic_hook(Box::new(|panic| web_sys::console::error_1(&panic.to_string().into())));
    if let Some(root) = browser::document().get_element_by_id("app") {
        yew::Renderer::<shell::Shell>::with_root(root).render();
    }
}
