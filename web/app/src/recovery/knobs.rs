//! The choices that every run of the table shares.

use isrlab_recovery::{KNOBS, Knob, Knobs};
use web_sys::HtmlSelectElement;
use yew::prelude::*;

use crate::lab::Lab;
use crate::place::Place;

/// Those of the address, and the pairs in it that are no choice.
pub fn read(place: &Place) -> (Knobs, Vec<String>) {
    let (mut knobs, mut unknown) = (Knobs::default(), Vec::new());
    for (id, value) in KNOBS.iter().filter_map(|knob| Some((knob.id, place.param(knob.id)?))) {
        match knobs.with(id, value) {
            Some(turned) => knobs = turned,
            None => unknown.push(format!("{id}={value}")),
        }
    }
    (knobs, unknown)
}

pub fn card(lab: &Lab, knobs: Knobs) -> Html {
    let control = |knob: &'static Knob| {
        let (lab, chosen) = (lab.clone(), knob.choices.iter().position(|it| it.0 == knobs.value(knob.id)));
        let onchoose = move |index: usize| lab.set_param(knob.id, (index != knob.usual).then(|| knob.choices[index].0));
        let options: Vec<_> = knob.choices.iter().map(|choice| choice.1).collect();
        html! { <Choice label={knob.label} {options} chosen={chosen.unwrap_or(knob.usual)} {onchoose} /> }
    };
    html! {
        <section class="card stack recovery-knobs" aria-label="Your system">
            <h2 class="card-title">{ "Your system" }</h2>
            <div class="knobs">{ KNOBS.iter().map(control).collect::<Html>() }</div>
            <p class="muted">
                { "Each design has one partition with three replicas, min.insync.replicas=2 and acks=all, on Kafka 4.4. " }
                <b>{ "Kafka has no backup tool, so backups here are a generic model" }</b>
                { ", and no product's figures. For anything else, watch a run and edit its scenario." }
            </p>
        </section>
    }
}

#[derive(Properties, PartialEq)]
pub struct ChoiceProps {
    pub label: &'static str,
    pub options: Vec<&'static str>,
    pub chosen: usize,
    pub onchoose: Callback<usize>,
}

#[component]
pub fn Choice(ChoiceProps { label, options, chosen, onchoose }: &ChoiceProps) -> Html {
    // Once the reader has used a list, it no longer follows its options' attributes.
    let list = use_node_ref();
    use_effect_with((list.clone(), *chosen), |(list, chosen)| {
        list.cast::<HtmlSelectElement>().inspect(|list| list.set_selected_index(*chosen as i32));
    });
    let onchange = onchoose
        .reform(|event: Event| event.target_unchecked_into::<HtmlSelectElement>().selected_index().max(0) as usize);
    html! {
        <label class="choice">
            <span>{ *label }</span>
            <select ref={list} class="btn" aria-label={*label} {onchange}>
                for option in options {
                    <option>{ *option }</option>
                }
            </select>
        </label>
    }
}
