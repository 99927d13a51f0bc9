//! The controls for Kafka's settings. Each reports a key and a value as `--set` takes them.

use isrlab_analysis::words;
use isrlab_engine::{MILLISECOND, ProducerSpec, Rate, SECOND, Time, Version};
use isrlab_scenario::{edit, names};
use isrlab_scene::Focus;
use web_sys::HtmlInputElement;
use yew::prelude::*;

use crate::Shared;

/// The keys that have a control.
pub const KEYS: [&str; 9] = [
    "replica.lag.time.max.ms",
    "unclean.leader.election.enable",
    "acks",
    "min.insync.replicas",
    "replication.factor",
    "rate",
    "kafka",
    "retries",
    "enable.idempotence",
];

const LAG_LIMITS_MS: [Time; 20] = [
    500, 1_000, 1_500, 2_000, 3_000, 4_000, 5_000, 6_000, 7_000, 8_000, 9_000, 10_000, 12_000, 15_000, 20_000, 25_000,
    30_000, 40_000, 50_000, 60_000,
];
/// In tenths of a record a second.
const RATES: [u64; 11] = [0, 2, 5, 10, 20, 30, 50, 100, 200, 500, 1_000];

type Change = Callback<(&'static str, String)>;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub focus: Shared<Focus>,
    /// Some of [`KEYS`], in the order wanted. Others are passed over, as are a producer's when there is none.
    pub keys: Vec<AttrValue>,
    /// Whether a change is made for the topic on the stage alone, as `edit::set_for_topic` does, or for every topic.
    #[prop_or_default]
    pub for_topic: bool,
    pub onchange: Change,
}

enum Control {
    /// The values in order, the place of the present one, and its name.
    Slider(Vec<String>, usize, String),
    Switch(bool),
    /// The values, and the present one.
    Choice(Vec<String>, String),
}

#[component]
pub fn Settings(Props { focus, keys, for_topic, onchange }: &Props) -> Html {
    let row = |wanted: &AttrValue| {
        let key = KEYS.into_iter().find(|key| *key == wanted.as_str())?;
        let (hint, control) = control(focus, key)?;
        let label = match key {
            "rate" => "write rate",
            "kafka" => "Kafka version",
            _ => key,
        };
        let input = match control {
            Control::Slider(values, index, name) => {
                let onchange = onchange.filter_reform({
                    let values = values.clone();
                    move |index: usize| Some((key, values.get(index)?.clone()))
                });
                html! { <Slider {label} {name} {index} last={values.len().saturating_sub(1)} waits={crate::is_large(focus.spec())} {onchange} /> }
            }
            Control::Switch(on) => switch(key, on, onchange),
            Control::Choice(values, present) => choice(key, label, values, &present, onchange),
        };
        Some(html! {
            <div class="setting" data-key={key} title={hint}>
                <span class="setting-hint">{ hint }</span><span class="setting-name">{ label }{ reach(focus, key, *for_topic) }</span>{ input }
            </div>
        })
    };
    html! { <div class="settings">{ keys.iter().filter_map(row).collect::<Html>() }</div> }
}

/// Whether [`Settings`] draws a control for `key`.
pub fn has_control(focus: &Focus, key: &str) -> bool {
    KEYS.contains(&key) && control(focus, key).is_some()
}

/// Says which topics a change applies to, where there is more than one.
fn reach(focus: &Focus, key: &str, for_topic: bool) -> Option<Html> {
    let (spec, topic) = (focus.spec(), focus.topic());
    let is_topics_own = for_topic && edit::keys_for_topic(spec, topic, key) != [key];
    let reach = if is_topics_own { &spec.topics[topic.index()].name } else { "every topic" };
    (spec.topics.len() > 1).then(|| html! { <span class="setting-reach">{ format!(" for {reach}") }</span> })
}

/// What a key does, in a few words, and its control.
fn control(focus: &Focus, key: &str) -> Option<(&'static str, Control)> {
    let spec = focus.spec();
    let partition = &spec.partitions[focus.partition.index()];
    let topic = spec.topic_config(partition.topic);
    let producer: Option<&ProducerSpec> = spec.producers.iter().find(|producer| producer.topic == partition.topic);
    let replicas = partition.replicas.len();
    let owned = |words: &[&str]| words.iter().map(|&word| word.to_owned()).collect();
    Some(match key {
        "replica.lag.time.max.ms" => {
            let (present, least) = (spec.cluster.replica_lag_time_max, spec.cluster.replica_fetch_wait_max);
            let limits = LAG_LIMITS_MS.into_iter().map(|limit| limit * MILLISECOND).filter(|&limit| limit >= least);
            let index = limits.clone().filter(|&limit| limit < present).count();
            let name = if present == 30 * SECOND { "30s (default)".to_owned() } else { names::time(present) };
            ("How long may a follower lag?", Control::Slider(limits.map(names::time).collect(), index, name))
        }
        "unclean.leader.election.enable" => {
            ("May an out-of-sync replica lead?", Control::Switch(topic.unclean_leader_election_enable))
        }
        "acks" => {
            let present = words::acks(producer?.config.acks);
            ("Who confirms a write", Control::Choice(owned(&["0", "1", "all"]), present.to_owned()))
        }
        "min.insync.replicas" => {
            ("Fewest in-sync copies", numbers(topic.min_insync_replicas as usize, replicas.clamp(3, 5)))
        }
        "replication.factor" => ("Copies of the log", numbers(replicas, 5)),
        "rate" => {
            let rates = RATES.into_iter().map(|tenths| Rate(Rate::per_second(tenths).0 / 10));
            let present = producer?.rate;
            let index = rates.clone().filter(|&rate| rate < present).count();
            ("Records a second", Control::Slider(rates.map(names::rate).collect(), index, names::rate(present)))
        }
        "kafka" => {
            let versions = [Version::V3_6, Version::V3_9, Version::V4_4].map(names::version);
            ("Whose rules apply", Control::Choice(owned(&versions), names::version(spec.version).to_owned()))
        }
        "retries" => {
            let present = producer?.config.retries.to_string();
            ("Tries after an error", Control::Choice(owned(&["0", "3", FOR_EVER]), present))
        }
        _ => ("Keeps a retry from being written twice", Control::Switch(producer?.config.enable_idempotence)),
    })
}

/// Kafka's default for `retries`.
const FOR_EVER: &str = "2147483647";

/// A choice from 1 to `most`, whose last value gives way to a larger present one.
fn numbers(present: usize, most: usize) -> Control {
    let values = (1..most).chain([present.max(most)]).map(|value| value.to_string());
    Control::Choice(values.collect(), present.to_string())
}

#[derive(Properties, PartialEq)]
struct SliderProps {
    label: &'static str,
    /// What the present value is called.
    name: String,
    index: usize,
    last: usize,
    /// Whether it reports only when it is let go. An edit takes a large run away, and this control with it.
    waits: bool,
    onchange: Callback<usize, Option<()>>,
}

#[component]
fn Slider(SliderProps { label, name, index, last, waits, onchange }: &SliderProps) -> Html {
    let node = use_node_ref();
    // Through the style object, which a content security policy allows where it forbids the attribute.
    use_effect_with((node.clone(), (index * 100 / last.max(&1)).min(100)), |(node, part)| {
        node.cast::<HtmlInputElement>().map(|input| input.style().set_property("--part", &part.to_string()));
    });
    let onchange = onchange.clone();
    let report = Callback::from(move |event: Event| {
        onchange.emit(event.target_unchecked_into::<HtmlInputElement>().value_as_number() as usize);
    });
    let (oninput, onchange) = if *waits { (None, Some(report)) } else { (Some(report.reform(InputEvent::into)), None) };
    html! {
        <>
            <b class="setting-value">{ name }</b>
            <input
                ref={node} type="range" aria-label={*label} aria-valuetext={name.clone()} min="0" max={last.to_string()}
                value={index.to_string()} {oninput} {onchange}
            />
        </>
    }
}

fn switch(key: &'static str, on: bool, onchange: &Change) -> Html {
    let onclick = onchange.reform(move |_| (key, (!on).to_string()));
    html! { <button type="button" class="switch" role="switch" aria-label={key} aria-checked={on.to_string()} {onclick} /> }
}

fn choice(key: &'static str, label: &'static str, values: Vec<String>, present: &str, onchange: &Change) -> Html {
    let button = |value: String| {
        let pressed = (value == present).to_string();
        let name = if value == FOR_EVER { "max".to_owned() } else { value.clone() };
        let onclick = onchange.reform(move |_| (key, value.clone()));
        html! { <button type="button" aria-pressed={pressed} {onclick}>{ name }</button> }
    };
    html! {
        <div class="segmented" role="group" aria-label={label}>{ values.into_iter().map(button).collect::<Html>() }</div>
    }
}
