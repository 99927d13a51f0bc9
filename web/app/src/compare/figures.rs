//! The figures by which two runs are compared, and their table.

use isrlab_analysis::{Score, words};
use isrlab_scenario::names;
use isrlab_ui::{Focus, Shared};
use yew::prelude::*;

use crate::tabs::text;

/// For each of them, less is better.
pub struct Figure {
    pub name: &'static str,
    pub read: fn(&Score) -> Option<i64>,
    pub show: fn(i64) -> String,
}

fn number(value: i64) -> String {
    words::number(value as u64)
}

pub const FIGURES: [Figure; 6] = [
    Figure { name: "Time without writes", read: |score| Some(score.without_writes), show: words::span },
    Figure { name: "Records lost", read: |score| Some(score.lost as i64), show: number },
    Figure { name: "Duplicates", read: |score| Some(score.duplicates as i64), show: number },
    Figure { name: "Records rejected", read: |score| Some(score.rejected as i64), show: number },
    Figure { name: "Ack latency, median", read: |score| score.median_latency, show: words::span },
    Figure { name: "Ack latency, p99", read: |score| score.p99_latency, show: words::span },
];

impl Figure {
    pub fn text(&self, score: &Score) -> String {
        (self.read)(score).map_or("no acks".into(), self.show)
    }
}

#[derive(Properties, PartialEq)]
pub struct Props {
    pub a: Shared<Focus>,
    pub b: Shared<Focus>,
}

#[component]
pub fn Table(Props { a, b }: &Props) -> Html {
    let scores = [a, b].map(|side| side.run.score(side.partition));
    let row = |figure: &Figure| {
        let [in_a, in_b] = scores.each_ref().map(|score| figure.text(score));
        let (tone, difference) = match (figure.read)(&scores[0]).zip((figure.read)(&scores[1])) {
            _ if in_a == in_b => ("plain", "same".into()),
            Some((a, b)) => {
                let (tone, sign) = if b > a { ("bad", '+') } else { ("good", '−') };
                // Under a fiftieth is not worth a colour.
                let is_slight = (a - b).abs() * 50 < a;
                (if is_slight { "plain" } else { tone }, format!("{sign}{}", (figure.show)((a - b).abs())))
            }
            None => ("plain", "–".into()),
        };
        html! { <tr><th>{ figure.name }</th><td>{ in_a }</td><td>{ in_b }</td><td class={tone}>{ difference }</td></tr> }
    };
    let scope = match a.spec().partitions.len() {
        1 => String::new(),
        _ => format!(" Time without writes is that of {}.", names::partition(a.spec(), a.partition)),
    };
    let acked = match scores.map(|score| score.acked) {
        [a, b] if a == b => format!("Both acknowledge {}.", words::count(a, "record")),
        [a, b] => format!("A acknowledges {} and B {}.", words::count(a, "record"), words::number(b)),
    };
    html! {
        <section class="card stack compare-table" aria-label="Outcomes">
            <table class="table">
                <thead><tr><th>{ "By the end" }</th><th>{ "A" }</th><th>{ "B" }</th><th>{ "B against A" }</th></tr></thead>
                <tbody>{ FIGURES.iter().map(row).collect::<Html>() }</tbody>
            </table>
            { text("muted", format!("{acked} Lost means acknowledged, then gone.{scope}")) }
        </section>
    }
}
