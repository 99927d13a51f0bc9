//! What a newcomer sees beside the stage: what this is, where to start, and two settings to try.

use isrlab_analysis::words;
use isrlab_ui::{Focus, Shared};
use yew::prelude::*;

use crate::lab::Lab;

/// index.html has the same words, for while the page loads.
pub fn introduction(lab: &Lab) -> Html {
    html! {
        <section class="card introduction" aria-label="About">
            <p>{ "Watch Kafka copy each record to several servers, and see what happens when they fail." }</p>
            <button type="button" class="btn primary" onclick={lab.on(crate::lessons::start_course)}>{ "Start here" }</button>
        </section>
    }
}

pub fn try_it(lab: &Lab, focus: &Shared<Focus>) -> Html {
    html! {
        <section class="card try-card" aria-label="Try it">
            <h2 class="card-title">{ "Try it" }</h2>
            { super::side::controls(lab, focus, 2) }
            { outcome(focus) }
        </section>
    }
}

/// How the run ends, so that a setting's effect shows wherever the playhead is.
fn outcome(focus: &Focus) -> Html {
    let end = focus.run.counts_at(focus.run.end());
    let line = |count: u64, noun, fate, none: &'static str| match count {
        0 => html! { <b class="good">{ none }</b> },
        _ => html! { <b class="bad">{ format!("{} {fate}", words::count(count, noun)) }</b> },
    };
    html! {
        <p class="ending" role="status">
            <span class="muted">{ "By the end of this run" }</span>
            { line(end.rejected, "write", "rejected", "No write rejected") }
            { line(end.lost, "acknowledged record", "lost", "Nothing lost") }
        </p>
    }
}
