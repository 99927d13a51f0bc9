//! Line icons, 16 pixels square.

use yew::prelude::*;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub name: &'static str,
}

#[component]
pub fn Icon(&Props { name }: &Props) -> Html {
    let (filled, d) = match name {
        "play" => (true, "M4.5 3v10l8.5-5z"),
        "pause" => (true, "M4 3h2v10H4zM10 3h2v10h-2z"),
        "next" => (true, "M3.5 4v8l6-4zM12.5 4v8"),
        "previous" => (true, "M12.5 4v8l-6-4zM3.5 4v8"),
        "replay" => (false, "M2.5 2.5V6H6M2.8 6a5.5 5.5 0 1 1 0 4"),
        "undo" => (false, "M5.5 3l-3 3 3 3M2.5 6H10a3.5 3.5 0 0 1 0 7H7"),
        "redo" => (false, "M10.5 3l3 3-3 3M13.5 6H6a3.5 3.5 0 0 0 0 7h3"),
        "down" => (false, "M4 6l4 4 4-4"),
        "plus" => (false, "M8 3v10M3 8h10"),
        "close" => (false, "M4 4l8 8M12 4l-8 8"),
        "theme" => (false, "M13.5 9.5A6 6 0 1 1 6.5 2.5a5 5 0 0 0 7 7z"),
        _ => (false, ""),
    };
    html! { <svg class={if filled { "icon filled" } else { "icon" }} viewBox="0 0 16 16" aria-hidden="true"><path {d} /></svg> }
}
