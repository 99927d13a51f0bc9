//! Kafka's metrics under their real names, on the timeline's clock.

use isrlab_analysis::operate::{ALERTS, Alert, prometheus_rules};
use isrlab_analysis::{Run, words};
use isrlab_engine::{Metric, SECOND, Time};
use web_sys::Element;
use yew::prelude::*;

use super::{Props, button, text, use_moment};

const WIDTH: Time = 1000;
const HEIGHT: u64 = 100;

/// What a metric counts, and what it misses.
fn meaning(metric: Metric) -> &'static str {
    match metric {
        Metric::UnderReplicatedPartitions => {
            "ISR smaller than the assignment. Only leaders report, so an offline partition is not counted."
        }
        Metric::UnderMinIsrPartitionCount => "ISR below min.insync.replicas. An offline partition is not counted.",
        Metric::AtMinIsrPartitionCount => "One more loss, and acks=all is refused.",
        Metric::OfflinePartitionsCount => "No leader. A dead leader is not counted until it is fenced.",
        Metric::IsrShrinksPerSec => {
            "Its Count, a total since each broker's start. Shrinks by fencing or shutdown are missed."
        }
        Metric::IsrExpandsPerSec => "Its Count, a total since each broker's start.",
        Metric::UncleanLeaderElectionsPerSec => "Its Count. The last known leader's return is one too.",
        Metric::ElectionFromEligibleLeaderReplicasPerSec => "Its Count: leaders taken from the ELR.",
        Metric::FailedIsrUpdatesPerSec => "Its Count: proposals that were refused.",
        Metric::FailedProduceRequestsPerSec => "Its Count. Timeouts are missed.",
        Metric::ReassigningPartitions => "Partitions with a move under way. A healthy move is not under-replicated.",
        Metric::ReassignmentBytesInPerSec => "Its Count: the bytes that new replicas have received.",
        Metric::ReassignmentBytesOutPerSec => "Its Count: the bytes that leaders have sent to new replicas.",
        Metric::MaxLag => "Records behind the high watermark, as followers see it. It freezes on one that is cut off.",
    }
}

fn x(run: &Run, at: Time) -> Time {
    at * WIDTH / run.end().max(1)
}

/// A metric's steps as a path, and its highest value.
fn curve(run: &Run, metric: Metric) -> (AttrValue, u64) {
    let top = run.scrapes.iter().map(|(_, metrics)| metrics[metric]).max().unwrap_or(0);
    let (mut path, mut last) = (format!("M0 {HEIGHT}"), HEIGHT);
    for (at, metrics) in &run.scrapes {
        let y = HEIGHT - metrics[metric] * HEIGHT / top.max(1);
        if std::mem::replace(&mut last, y) != y {
            path += &format!("H{}V{y}", x(run, *at));
        }
    }
    (format!("{path}H{WIDTH}V{HEIGHT}").into(), top)
}

#[component]
pub fn Metrics(props: &Props) -> Html {
    let Props { lab, focus } = props;
    let cursor = use_moment(props);
    let (now, scraped, run) = (cursor.borrow().sim().now(), cursor.borrow().sim().metrics(), &focus.run);
    let curves = use_memo(focus.clone(), |focus| Metric::ALL.map(|metric| curve(&focus.run, metric)));
    let rules = use_memo(focus.clone(), |focus| AttrValue::from(prometheus_rules(&focus.run)));
    let player = lab.player.clone();
    let onclick = Callback::from(move |event: MouseEvent| {
        let width = event.target_unchecked_into::<Element>().client_width().max(1);
        player.seek(player.end() * Time::from(event.offset_x()) / Time::from(width));
    });
    let exists = |(metric, _): &(Metric, _)| metric.exists_in(run.spec().version);
    let chart = |(metric, (path, top)): (Metric, &(AttrValue, u64))| {
        html! {
            <div class={if *top > 0 { "metric warn" } else { "metric plain" }} data-metric={metric.name()} title={meaning(metric)}>
                <span class="mono">{ metric.name() }</span><b>{ words::number(scraped[metric]) }</b>
                if *top > 0 {
                    <div class="spark" onclick={&onclick}>
                        <svg viewBox="0 0 1000 100" preserveAspectRatio="none" role="img" aria-label={format!("From 0 to {top} in this run")}>
                            <path d={path} /><path class="now" d={format!("M{} -10V110", x(run, now))} />
                        </svg>
                    </div>
                    { text("muted", format!("Peak {}. {}", words::number(*top), meaning(metric))) }
                }
            </div>
        }
    };
    html! {
        <div class="tab metrics">
            { for ALERTS.iter().enumerate().filter_map(|(index, it)| alert(run, it, now, index == 0)) }
            <Rules rules={(*rules).clone()} />
            { Metric::ALL.into_iter().zip(curves.iter()).filter(exists).map(chart).collect::<Html>() }
        </div>
    }
}

/// An alert that is never even pending is left out, unless it is the usual one.
fn alert(run: &Run, alert: &Alert, now: Time, is_usual: bool) -> Option<Html> {
    let stretches = alert.stretches(run);
    let (class, state) = match stretches.iter().find(|(from, to)| (*from..*to).contains(&now)) {
        Some((from, _)) if now - from >= alert.after => {
            ("note bad alert", format!("firing since {}", run.clock(from + alert.after)))
        }
        Some((from, _)) => ("note warn alert", format!("pending since {}", run.clock(*from))),
        None => ("note plain alert", "quiet".into()),
    };
    let wait = if alert.after > 0 { format!(" for {} min", alert.after / (60 * SECOND)) } else { String::new() };
    (is_usual || !stretches.is_empty()).then(|| {
        html! {
            <div {class}>
                <b>{ format!("Alert: {state}") }</b>
                { text("", format!("{} above 0{wait}. {}", alert.metric.name(), alert.outlook(run))) }
            </div>
        }
    })
}

#[derive(Properties, PartialEq)]
struct RulesProps {
    rules: AttrValue,
}

#[component]
fn Rules(RulesProps { rules }: &RulesProps) -> Html {
    let file = rules.clone();
    let save =
        Callback::from(move |_| crate::browser::download("kafka.rules.yml", "application/yaml", file.as_bytes()));
    html! {
        <details class="rules">
            <summary>{ "The alerts as Prometheus rules" }</summary>
            <pre class="mono" role="group" aria-label="Prometheus rules" tabindex="0">{ rules }</pre>
            { button("btn small", "Save the rule file", save) }
        </details>
    }
}
