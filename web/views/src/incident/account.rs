//! The findings, the replay, and the lines that they lead to.

use isrlab_protocol::incident::{Account, Item, Quotes, Request};
use isrlab_ui::Icon;
use yew::prelude::*;

use super::state;
use crate::page::{Page, SANDBOX};

pub fn findings(account: &Account) -> Html {
    let postmortem = state::on(|state| {
        let address = web_sys::window().and_then(|window| window.location().href().ok());
        state.ask(Request::Postmortem(address.unwrap_or_default()));
    });
    html! {
        <>
            <section class="card stack" aria-label="Findings">
                <h2 class="card-title">{ "What the logs show" }</h2>
                <ul class="verdicts">{ account.findings.iter().map(item).collect::<Html>() }</ul>
            </section>
            <section class="card stack incident-small" aria-label="Coverage">
                <h2 class="card-title">{ "What they cover" }</h2>
                <p>{ &account.summary }</p>
                if !account.warnings.is_empty() {
                    <div class="note warn">{ list(&account.warnings) }</div>
                }
            </section>
            <section class="card stack incident-small" aria-label="Hand it on">
                <h2 class="card-title">{ "Hand it on" }</h2>
                <p class="muted">{ "Keep the two files in one folder. Like the link, they hold no log line." }</p>
                <div class="row">
                    <button type="button" class="btn" onclick={postmortem}>{ "Save a postmortem draft" }</button>
                    <button type="button" class="btn" onclick={state::on(|state| state.ask(Request::Picture))}>
                        { "Save timeline.svg" }
                    </button>
                </div>
            </section>
        </>
    }
}

fn item(item: &Item) -> Html {
    let (title, events) = (item.text.clone(), item.events.clone());
    let quote = state::on(move |state| state.ask(Request::Quote(title.clone(), events.clone())));
    html! {
        <li class={classes!(item.tone.class(), format!("is-{}", item.badge))}>
            <p>
                <span class="badge">{ &item.badge }</span>{ " " }{ &item.text }{ " " }
                <span class="muted">{ &item.detail }</span>{ " " }
                if !item.events.is_empty() {
                    <button type="button" class="link" onclick={quote}>{ "Show the lines" }</button>
                }
            </p>
        </li>
    }
}

fn list(sentences: &[String]) -> Html {
    html! { <ul class="incident-list">for sentence in sentences { <li>{ sentence }</li> }</ul> }
}

pub fn replay(page: &Page, account: &Account) -> Html {
    let body = match &account.replay {
        Err(why) => html! { <p class="muted">{ why }</p> },
        Ok(replay) => {
            let open = |what_if: Option<(String, String)>| {
                let (page, scenario, partition) = (page.clone(), replay.scenario.clone(), replay.partition.clone());
                move |_| match &what_if {
                    Some((key, value)) => page.compare(&scenario, partition.as_deref(), key, value),
                    None => page.open(SANDBOX, &scenario, partition.as_deref()),
                }
            };
            html! {
                <>
                    <p class={classes!("note", if replay.is_unqualified { "good" } else { "warn" })}>{ &replay.verdict }</p>
                    <ul class="verdicts">{ replay.faults.iter().map(item).collect::<Html>() }</ul>
                    if !replay.differences.is_empty() {
                        <h3>{ "Where it differs" }</h3>
                        { list(&replay.differences) }
                    }
                    <div class="row">
                        <button type="button" class="btn primary" onclick={open(None)}>{ "Watch the replay" }</button>
                        <span class="muted">{ "What if:" }</span>
                        for (key, value) in &replay.what_ifs {
                            <button type="button" class="btn small mono" onclick={open(Some((key.clone(), value.clone())))}>
                                { format!("{key}={value}") }
                            </button>
                        }
                    </div>
                    <div class="muted">{ list(&replay.assumptions) }</div>
                </>
            }
        }
    };
    html! {
        <section class="card stack incident-small" aria-label="Replay">
            <h2 class="card-title">{ "What may have caused it" }</h2>
            { body }
        </section>
    }
}

pub fn quotes(quotes: &Quotes) -> Html {
    let is_linked = quotes.records.iter().any(|(_, source)| source.is_none());
    html! {
        <section class="card stack incident-quotes" aria-label="Lines" aria-live="polite">
            <div class="incident-head">
                <h2 class="card-title">{ &quotes.title }</h2>
                <button type="button" class="btn quiet small" aria-label="Close the lines" onclick={state::on(|state| state.quotes = None)}>
                    <Icon name="close" />
                </button>
            </div>
            <ol tabindex="0" aria-label="Log records">
                for (meaning, source) in &quotes.records {
                    <li>
                        <p>{ meaning }{ " " }<span class="muted">{ source.as_ref().map_or("", |(place, _)| place) }</span></p>
                        if let Some((_, text)) = source.as_ref().filter(|(_, text)| !text.is_empty()) {
                            <pre class="mono">{ text }</pre>
                        }
                    </li>
                }
            </ol>
            if is_linked {
                <p class="muted">{ "A link holds what the lines say, and not the lines." }</p>
            }
        </section>
    }
}
