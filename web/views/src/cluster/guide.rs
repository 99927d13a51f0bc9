//! What can be pasted, and why what was pasted gave no cluster.

use yew::prelude::*;

use super::state::{self, State};
use crate::page::{INCIDENT, Page};

const SOURCES: [(&str, &str); 6] = [
    ("kafka-topics.sh --bootstrap-server HOST:9092 --describe", "Start here. Any Kafka version, with no filter."),
    ("kafka-metadata-quorum.sh describe --status", "Where the controller's voters run."),
    ("kcat -L, kafka-configs.sh --describe", "Which brokers are alive, and the settings of topics and brokers."),
    (
        "server.properties, compose.yml, values.yaml, main.tf",
        "Racks, voters and defaults. Strimzi and Confluent resources, Ansible inventories and commands that create topics are read too.",
    ),
    (
        "producer.properties, application.yml, settings.py",
        "Your producer's acks and retries, from Java, Spring, Python, JavaScript or librdkafka.",
    ),
    ("my-cluster.isr", "A cluster that was saved here, on its own."),
];

/// The way on, for a paste that has Kafka's logs in it.
pub fn to_incident(state: &State, page: &Page) -> Html {
    let (page, pasted) = (page.clone(), state.input.pasted.clone());
    let onclick = move |_| {
        crate::incident::hand_over(pasted.clone());
        page.show(INCIDENT);
    };
    html! {
        if state.answer.as_ref().is_some_and(|answer| answer.has_logs) {
            <div class="note info row" role="status">
                <p>{ "These are Kafka's logs. They can tell what happened, and be replayed." }</p>
                <button type="button" class="btn primary" {onclick}>{ "Open them as an incident" }</button>
            </div>
        }
    }
}

pub fn guide(state: &State) -> Html {
    let answer = state.answer.as_ref().filter(|answer| !answer.has_logs);
    let problem = state.failure.as_ref().or(answer.and_then(|answer| answer.audit.as_ref().err()));
    html! {
        <>
            if let Some(problem) = problem {
                <div class="note bad stack" role="alert">
                    <p>{ problem }</p>
                    if state.failure.is_some() {
                        <p><button type="button" class="btn small" onclick={state::on(State::send_audit)}>{ "Try again" }</button></p>
                    }
                </div>
            }
            <section class="card stack">
                <h2 class="card-title">{ "Paste any of these, alone or together" }</h2>
                <dl class="cluster-sources">
                    for (source, use_of_it) in SOURCES {
                        <div><dt class="mono">{ source }</dt><dd class="muted">{ use_of_it }</dd></div>
                    }
                </dl>
                <p class="muted">
                    { "Prompts and log lines do no harm. The paste is never stored. The page's address holds what was understood: \
                       topics, brokers, racks and settings that bear on replication, and never a password or a host." }
                </p>
            </section>
        </>
    }
}
