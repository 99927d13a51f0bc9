//! The scenario's `ask` lines: playing pauses at each, and the reader may answer or play on.

use isrlab_engine::Time;
use isrlab_scenario::{Note, NoteKind};
use isrlab_ui::Focus;
use yew::prelude::*;

/// The line of a question, and the answer that was picked.
pub type Answer = (u32, usize);

/// The first question at or after `now`.
pub fn upcoming(focus: &Focus, now: Time) -> Option<&Note> {
    focus.run.notes().find(|note| note.at >= now && matches!(note.kind, NoteKind::Ask { .. }))
}

/// Every question, with all but the one on line `open` unseen: they hold the room that they will need.
pub fn questions(focus: &Focus, open: Option<u32>, given: Option<Answer>, onanswer: &Callback<Answer>) -> Html {
    let panel = |note: &Note| {
        let (NoteKind::Ask { question, answers, right }, line) = (&note.kind, note.line) else { return None };
        let picked = given.filter(|given| given.0 == line).map(|given| given.1);
        let button = |(index, text): (usize, &String)| {
            let class = match picked {
                Some(_) if index == *right => "btn answer right good",
                Some(picked) if index == picked => "btn answer wrong bad",
                _ => "btn answer",
            };
            let onanswer = onanswer.clone();
            let onclick = move |_| onanswer.emit((line, picked.unwrap_or(index)));
            html! { <button type="button" {class} {onclick}>{ text }</button> }
        };
        let status = match picked {
            None => "Predict, or play on.",
            Some(picked) if picked == *right => "Right. Play on to see it.",
            Some(_) => "Not quite. Play on to see why.",
        };
        Some(html! {
            <div class={if open == Some(line) { "question info open" } else { "question info" }}>
                <p class="caption-headline">{ question }</p>
                <div class="row">{ answers.iter().enumerate().map(button).collect::<Html>() }</div>
                <p class="caption-detail" role="status">{ status }</p>
            </div>
        })
    };
    focus.run.notes().filter_map(panel).collect()
}
