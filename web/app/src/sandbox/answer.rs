//! What the run costs the topic on the stage: its recovery point, its recovery time, and the reads that went wrong.

use isrlab_engine::TopicIx;
use isrlab_recovery::Answer;
use isrlab_scenario::Detail;
use isrlab_ui::{Focus, Shared, tone_class};
use yew::prelude::*;

use super::CLOSE_UP;
use crate::dialog::{Dialog, below};
use crate::lab::use_lab;

const STYLE: &str = include_str!("../../styles/answer.css");

pub fn findings(answer: &Answer) -> Html {
    html! {
        <>
            <style>{ STYLE }</style>
            <dl class="findings-of-run">
                for finding in answer.findings() {
                    <div class={tone_class(finding.tone)} data-finding={finding.id}>
                        <dt>{ finding.name }</dt>
                        <dd>{ finding.sentence }</dd>
                    </div>
                }
            </dl>
        </>
    }
}

#[derive(Properties, PartialEq)]
pub struct Props {
    pub focus: Shared<Focus>,
}

/// The topic on the stage, or its original. For one that no application uses, the first that one does.
fn subject(focus: &Focus) -> TopicIx {
    let own = focus.source_topic();
    let used = focus.run.application_topics();
    if used.contains(&own) { own } else { used.first().copied().unwrap_or(own) }
}

fn title(focus: &Focus) -> String {
    format!("Recovery of {}", focus.spec().topics[subject(focus).index()].name)
}

#[component]
fn Findings(Props { focus }: &Props) -> Html {
    findings(&use_memo(focus.clone(), |focus| Answer::of(&focus.run, subject(focus))))
}

/// For a run that is about recovery.
#[component]
pub fn Card(Props { focus }: &Props) -> Html {
    let lab = use_lab();
    let is_close = lab.state.place.param(CLOSE_UP).is_some();
    let side = |label: &'static str, close: bool| {
        let onclick = lab.on(move |lab| lab.set_param(CLOSE_UP, close.then_some("1")));
        html! { <button type="button" aria-pressed={(close == is_close).to_string()} {onclick}>{ label }</button> }
    };
    let has_choice = focus.shows_sites(super::detail(&lab, focus).unwrap_or(focus.detail_at(0))) || is_close;
    html! {
        <section class="card answer-card" aria-label="Recovery">
            if has_choice && focus.shows_sites(Detail::EVERYTHING) {
                <div class="segmented" role="group" aria-label="On the stage">{ side("Every copy", false) }{ side("Replicas up close", true) }</div>
            }
            <h2 class="card-title">{ title(focus) }<span class="muted">{ " by the end" }</span></h2>
            <Findings {focus} />
            if !focus.spec().recovery.backups.is_empty() {
                <p class="muted">{ "Kafka has no backup tool; this one is a generic model." }</p>
            }
        </section>
    }
}

/// For any other run, where it takes no room until it is asked for.
#[component]
pub fn Link(Props { focus }: &Props) -> Html {
    let at = use_state_eq(|| None);
    let (opener, closer) = (at.setter(), at.setter());
    html! {
        <>
            <button type="button" class="link" aria-haspopup="dialog" onclick={move |event| opener.set(Some(below(&event)))}>
                { "Cost" }
            </button>
            if at.is_some() {
                <Dialog title={title(focus)} at={*at} onclose={move |()| closer.set(None)}><Findings {focus} /></Dialog>
            }
        </>
    }
}
