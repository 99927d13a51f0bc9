//! The table of how two runs end.

use isrlab_analysis::comparison::{MEASURES, Measure};
use isrlab_analysis::words;
use isrlab_scenario::names;
use isrlab_scene::{Focus, tone_class};
use yew::prelude::*;

use crate::Shared;

/// A side that is still being computed, or cannot run, is `None` and gets no figures.
#[derive(Properties, PartialEq)]
pub struct Props {
    pub a: Option<Shared<Focus>>,
    pub b: Option<Shared<Focus>>,
}

#[component]
pub fn Outcomes(Props { a, b }: &Props) -> Html {
    let score = |side: &Option<Shared<Focus>>| side.as_ref().map(|side| side.run.score(side.partition));
    let scores = [*use_memo(a.clone(), score), *use_memo(b.clone(), score)];
    let row = |measure: &Measure| {
        let [in_a, in_b] = scores.map(|score| score.map_or("–".into(), |score| measure.text(&score)));
        let (change, tone) = scores[0].zip(scores[1]).map_or(("–".into(), None), |(a, b)| measure.change(&a, &b));
        html! { <tr><th>{ measure.name }</th><td>{ in_a }</td><td>{ in_b }</td><td class={tone.map(tone_class)}>{ change }</td></tr> }
    };
    let acked = match scores.map(|score| score.map(|score| score.acked)) {
        [Some(a), Some(b)] if a == b => format!("Both acknowledge {}. ", words::count(a, "record")),
        [Some(a), Some(b)] => format!("A acknowledges {} and B {}. ", words::count(a, "record"), words::number(b)),
        _ => String::new(),
    };
    let scope = a.as_ref().filter(|a| a.spec().partitions.len() > 1).map(|a| {
        format!(
            " Time without writes is that of {}, and the rest of all partitions.",
            names::partition(a.spec(), a.partition)
        )
    });
    html! {
        <div class="outcomes">
            <table>
                <thead><tr><th>{ "By the end" }</th><th>{ "A" }</th><th>{ "B" }</th><th>{ "B − A" }</th></tr></thead>
                <tbody>{ MEASURES.iter().map(row).collect::<Html>() }</tbody>
            </table>
            <p class="muted">{ acked }{ "Lost means acknowledged, then gone." }{ scope }</p>
        </div>
    }
}
