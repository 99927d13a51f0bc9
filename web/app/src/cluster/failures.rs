//! What the loss of each broker and rack would do, and of any set that the reader ticks.

use yew::prelude::*;

use super::desk::{self, Desk};
use crate::worker::Json;

const COLUMNS: [(&str, &str); 4] =
    [("Offline", "bad"), ("Refuse acks=all", "bad"), ("One copy", "warn"), ("New leader", "info")];

pub fn failures(desk: &Desk, audit: &Json) -> Html {
    let row = |failure: &Json| {
        let ids: Vec<u32> = failure.list("ids").iter().map(Json::whole).collect();
        let checked = ids.iter().all(|id| desk.picked.contains(id));
        let cell = |(count, (_, tone)): (&Json, (&str, &'static str))| {
            let count = count.string();
            html! { <td class={if count == "0" { "plain zero" } else { tone }}>{ count }</td> }
        };
        html! {
            <tr>
                <th scope="row">
                    <label>
                        <input type="checkbox" {checked} onchange={desk::on(move |desk| desk.pick(&ids, !checked))} />
                        { failure.text("label") }
                    </label>
                </th>
                { failure.list("counts").iter().zip(COLUMNS).map(cell).collect::<Html>() }
                <td><span class={classes!("badge", failure.text("tone"))}>{ failure.text("verdict") }</span></td>
            </tr>
        }
    };
    // Racks come first: there are few of them, and they would be out of sight below a hundred brokers.
    let rows =
        |brokers: bool| audit.list("failures").iter().filter(|it| it.has("id") == brokers).map(row).collect::<Html>();
    html! {
        <section class="card stack" aria-label="Failures">
            <div class="card-head">
                <h2 class="card-title">{ "If you lose…" }</h2>
                <span class="muted">{ "Partitions affected. Tick any set to see which, and to watch them." }</span>
            </div>
            <div class="cluster-table">
                <table class="table">
                    <thead>
                        <tr>
                            <th scope="col">{ "Lost" }</th>
                            for (name, _) in COLUMNS {
                                <th scope="col">{ name }</th>
                            }
                            <th scope="col">{ "Restart now?" }</th>
                        </tr>
                    </thead>
                    <tbody>{ rows(false) }{ rows(true) }</tbody>
                </table>
            </div>
            <div class="stack" aria-live="polite">{ outage(&desk.outage) }</div>
        </section>
    }
}

fn outage(outage: &Json) -> Html {
    let group = |group: &Json| {
        html! {
            <li class={group.text("tone")}>
                <div class="row"><h4>{ group.text("title") }</h4><span class="muted">{ group.text("extent") }</span></div>
                { super::openers(&group.get("partitions")) }
            </li>
        }
    };
    html! {
        if outage.has("title") {
            <div class="card-head"><h3>{ outage.text("title") }</h3><span class="muted">{ outage.text("note") }</span></div>
            <ul class="verdicts">{ outage.each("groups", &group) }</ul>
        }
    }
}
