//! What the paste did not settle, each beside the control that changes it.

use yew::prelude::*;

use super::desk::{self, Desk};
use crate::worker::Json;

pub fn assumptions(desk: &Desk, audit: &Json) -> Html {
    let notes = |about: &str| -> Html {
        let all = audit.list("assumptions");
        all.iter()
            .filter(|it| it.text("about") == about)
            .map(|it| html! { <p class="muted">{ it.text("text") }</p> })
            .collect()
    };
    let item = |name: &'static str, about: &str, control: Html| {
        html! { <li><div class="choice"><b>{ name }</b>{ control }</div>{ notes(about) }</li> }
    };
    let pair = |text: &str| (text.to_owned(), text.to_owned());
    let hosts = desk.choice("controllers").and_then(|it| Some(it.strip_prefix("on:")?.to_owned()));
    let combined = hosts.is_some() || audit.has("combined");
    let hosts = hosts.unwrap_or_else(|| audit.text("voterHosts"));
    let on_brokers = format!("on:{hosts}");
    let voters = [("Apart".into(), "3".into()), ("On brokers".into(), on_brokers.clone())];
    let modes = [("KRaft".into(), "false".into()), ("ZooKeeper".into(), "true".into())];
    let min_isr_is_open = audit.list("assumptions").iter().any(|it| it.text("about") == "min-isr");
    let brokers: Vec<Json> = audit.list("failures").into_iter().filter(|it| it.has("id")).collect();
    let ids: Vec<String> = brokers.iter().map(|broker| broker.text("id")).collect();
    let in_turn = move |names: String| {
        let names = names.split(',').map(|name| name.trim().to_owned()).collect::<Vec<_>>();
        ids.iter().map(|id| format!("rack.{id}")).zip(names.into_iter().cycle()).collect()
    };
    html! {
        <section class="card stack cluster-assumed" aria-label="Assumptions">
            <div class="choice">
                <h2 class="card-title">{ "What was assumed" }</h2>
                if desk.has_choices() {
                    <button type="button" class="link" onclick={desk::on(Desk::forget_choices)}>{ "Undo my changes" }</button>
                }
            </div>
            if desk.answer.has("refused") {
                <p class="note bad" role="alert">{ desk.answer.text("refused") }</p>
            }
            <ul class="assumed">
                { item("Kafka", "version", segments("kafka", &["3.6", "3.9", "4.4"].map(pair), &audit.text("kafka"))) }
                { item("Really runs on", "zookeeper", segments("zookeeper", &modes, &audit.has("zookeeper").to_string())) }
                { item("Voters", "voters", html! {
                    <>
                        { segments("controllers", &voters, if combined { &on_brokers } else { "3" }) }
                        if combined {
                            { field("Brokers that are voters".into(), "1,2,3", Some(hosts), Box::new(|ids| vec![("controllers".into(), format!("on:{ids}"))])) }
                        }
                    </>
                }) }
                if min_isr_is_open {
                    { item("min.insync.replicas", "min-isr", segments(MIN_ISR, &["1", "2", "3"].map(pair), &desk.choice(MIN_ISR).unwrap_or_default())) }
                }
                { item("Racks, in turn", "racks", field("Racks, given to the brokers in turn".into(), "a, b, c", None, Box::new(in_turn))) }
                <li>
                    { notes("down") }
                    <details>
                        <summary>{ "Each broker's rack, and whether it is down" }</summary>
                        <div class="cluster-brokers">{ brokers.iter().map(|it| broker(desk, it)).collect::<Html>() }</div>
                    </details>
                </li>
                <li>{ notes("other") }</li>
            </ul>
        </section>
    }
}

const MIN_ISR: &str = "min.insync.replicas";

/// A button for each label and value.
fn segments(key: &'static str, options: &[(String, String)], present: &str) -> Html {
    let button = |(label, value): &(String, String)| {
        let choice = (key.to_owned(), value.clone());
        let onclick = desk::on(move |desk| desk.choose(vec![choice.clone()]));
        html! { <button type="button" aria-pressed={(value == present).to_string()} {onclick}>{ label }</button> }
    };
    html! { <div class="segmented" role="group" aria-label={key}>{ options.iter().map(button).collect::<Html>() }</div> }
}

type Choose = Box<dyn Fn(String) -> Vec<(String, String)>>;

/// A text that becomes choices when it is entered. `initial` is only its default, so that a redraw keeps what is typed.
fn field(label: String, placeholder: &'static str, initial: Option<String>, choose: Choose) -> Html {
    let onchange = move |event: Event| {
        let choices = choose(Json(event.into()).get("target").text("value"));
        desk::change(&|desk| desk.choose(choices.clone()));
    };
    let initial = initial.unwrap_or_default();
    html! {
        <input key={initial.clone()} class="field" type="text" aria-label={label} {placeholder} spellcheck="false"
            autocapitalize="off" ~defaultValue={initial} {onchange} />
    }
}

fn broker(desk: &Desk, broker: &Json) -> Html {
    let (id, down) = (broker.text("id"), broker.has("down"));
    let (rack_key, down_key) = (format!("rack.{id}"), format!("down.{id}"));
    let rack = desk.choice(&rack_key).unwrap_or_else(|| broker.text("rack"));
    let onchange = desk::on(move |desk| desk.choose(vec![(down_key.clone(), (!down).to_string())]));
    html! {
        <div>
            <span>{ broker.text("label") }</span>
            { field(format!("Rack of broker {id}"), "no rack", Some(rack), Box::new(move |rack| vec![(rack_key.clone(), rack)])) }
            <label><input type="checkbox" checked={down} aria-label={format!("Broker {id} is down")} {onchange} />{ "down" }</label>
        </div>
    }
}
