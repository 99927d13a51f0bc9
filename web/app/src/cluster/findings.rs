//! The findings, worst first, each with the topics that it can be played on.

use yew::prelude::*;

use crate::worker::Json;

pub fn findings(audit: &Json) -> Html {
    let finding = |finding: &Json| {
        html! {
            <li class={finding.text("tone")}>
                <div class="row">
                    <h3>{ finding.text("title") }</h3>
                    <span class="badge">{ finding.text("stake") }</span>
                    <span class="muted">{ finding.text("extent") }</span>
                </div>
                <p>{ finding.text("risk") }<br /><span class="muted"><b>{ "Fix: " }</b>{ finding.text("fix") }</span></p>
                { super::openers(&finding.get("topics")) }
            </li>
        }
    };
    let hint = match audit.list("findings").is_empty() {
        true => {
            "None: replicas, min ISR, racks, unclean election and acks were checked, as far as the paste shows them."
        }
        false => "Worst first. Choose a topic to watch it happen.",
    };
    html! {
        <section class="card stack" aria-label="Findings">
            <div class="card-head"><h2 class="card-title">{ "Findings" }</h2><span class="muted">{ hint }</span></div>
            <ol class="verdicts">{ audit.each("findings", &finding) }</ol>
        </section>
    }
}
