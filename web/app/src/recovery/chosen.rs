//! The chosen cell: what happens and when, what that costs, and the run as something to watch or to keep as a test.

use isrlab_analysis::words;
use isrlab_engine::{SECOND, Time};
use isrlab_recovery::Cell;
use yew::prelude::*;

use crate::browser;
use crate::lab::Lab;
use crate::sandbox::findings;
use crate::state::{Change, Playhead};

/// Watching begins this long before what it is to show.
const RUN_UP: Time = 3 * SECOND;

pub fn card(lab: &Lab, cell: &Cell) -> Html {
    let (drill, text) = (&cell.drill, AttrValue::from(cell.text()));
    let watch = |at: Time| {
        let text = text.clone();
        lab.on::<MouseEvent>(move |lab| {
            lab.open(text.as_str(), Some(at - RUN_UP));
            lab.dispatch(Change::Cue(Some(Playhead { at: at - RUN_UP, playing: true })));
        })
    };
    let (name, file) = (format!("{}-{}.isr", drill.design.id(), drill.disaster.id()), text.clone());
    let command = format!("isrlab check {name}");
    let save = move |_| browser::download(&name, "text/plain", file.as_bytes());
    html! {
        <section class="card stack recovery-run" aria-label="The chosen run">
            <div>
                <div class="row">
                    <h2>{ drill.title() }</h2>
                    <button type="button" class="btn primary" onclick={watch(drill.strikes)}>{ "Watch" }</button>
                </div>
                <p class="muted">{ drill.design.about() }</p>
            </div>
            <ol class="moments">
                for moment in &drill.moments {
                    <li>
                        <button type="button" class="link" title="Watch from here" onclick={watch(moment.at)}>{ words::clock(moment.at) }</button>
                        <span>{ &moment.what }</span>
                    </li>
                }
            </ol>
            if let Some((answer, lines)) = cell.answer.zip(cell.expect_lines()) {
                { findings(&answer) }
                <details>
                    <summary>{ "Make it a test in CI" }</summary>
                    <div class="stack">
                        <p>{ "The scenario ends in these lines. Set them to your targets, and " }<code>{ command }</code>{ " fails when the plan misses one." }</p>
                        <textarea class="mono" rows="6" readonly=true aria-label="Expect lines" value={lines} />
                        <p><button type="button" class="btn" onclick={save}>{ "Save the scenario" }</button></p>
                    </div>
                </details>
            } else {
                <p class="muted" role="status">{ "Running…" }</p>
            }
        </section>
    }
}
