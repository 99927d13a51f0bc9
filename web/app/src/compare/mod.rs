//! One fault script under two configurations, on one clock. Side A is the sandbox's scenario; side B overrides some of it.

mod key_list;
mod plots;
mod side_b;
mod sweep;

use isrlab_analysis::comparison;
use isrlab_engine::PartitionIx;
use isrlab_scenario::{Override, Scenario, names, parse_with};
use isrlab_ui::{
    Caption, CopyableTable, Focus, Outcomes, Shared, Stage, Timeline, Transport, quoting, use_focus, use_run,
};
use yew::prelude::*;

pub use side_b::{as_words, settings as side_b};

use crate::lab::{Lab, use_lab};
use crate::place::PARTITION;
use crate::registry::SANDBOX;
use crate::sandbox::computing;
use crate::state::Change;
use crate::tabs::{button, text};

pub const PARAMS: &[&str] = &[PARTITION, side_b::UNSUGGESTED, sweep::KEY, sweep::VALUES];

#[component]
pub fn Compare() -> Html {
    let lab = use_lab();
    if let Some(error) = lab.state.errors.first() {
        let to_text = lab.on(|lab| {
            lab.show(SANDBOX);
            lab.dispatch(Change::Tab(Some("scenario")));
        });
        return html! {
            <div class="notice card" role="alert">
                <h1>{ "Neither side can run" }</h1>
                <p>{ quoting(&format!("Line {} of the scenario: {}.", error.line, error.message)) }</p>
                <p>{ button("btn primary", "Show the text", to_text) }</p>
            </div>
        };
    }
    match (&lab.focus, lab.progress) {
        (Some(a), None) => html! { <Sides key={lab.state.entry} {a} /> },
        (None, None) if !lab.is_cancelled => {
            text("notice muted", "The scenario has no topic, so there is nothing to compare.")
        }
        _ => computing("notice muted", lab.progress, lab.is_cancelled, &lab.cancel),
    }
}

#[derive(Properties, PartialEq)]
struct Props {
    a: Shared<Focus>,
}

#[component]
fn Sides(Props { a }: &Props) -> Html {
    let lab = use_lab();
    let settings: Vec<Override> = side_b(&lab.state).iter().map(|(key, value)| Override::new(key, value)).collect();
    let parsed = use_memo((a.clone(), settings.clone()), |(a, settings)| parse_side(&lab.state.text, settings, a));
    // The controls stay as they were while a choice among them is refused.
    let last_good = use_mut_ref(|| None);
    if let Ok(side) = &*parsed {
        last_good.replace(Some(side.clone()));
    }
    let (scenario, partition) = last_good.borrow().clone().unzip();
    let computed = use_run(scenario);
    let last_b = use_focus(computed.run, partition.unwrap_or_default());
    let b = last_b.clone().filter(|_| parsed.is_ok() && computed.progress.is_none());

    let ([in_a, in_b], warnings) = match &*parsed {
        Ok((b, _)) => (comparison::differences(a.spec(), &b.spec, &settings), &b.warnings[..]),
        Err(_) => Default::default(),
    };
    let is_same = parsed.is_ok() && in_b.is_empty();
    let side_b = match (&*parsed, &b) {
        (Err(problem), _) => {
            html! { <p class="note bad" role="alert">{ quoting(&format!("Side B cannot run: {problem}.")) }</p> }
        }
        (_, Some(b)) => playing(&lab, b),
        (_, None) => computing("note info", computed.progress, computed.is_cancelled, &computed.cancel),
    };
    // Those of the text itself are the sandbox's to show.
    let warnings = warnings.iter().filter(|warning| warning.line == 0);
    let about_a = if in_a.is_empty() { "as in the sandbox".into() } else { in_a.join(", ") };
    let about_b = if is_same { "the same as A".into() } else { in_b.join(", ") };
    let legend = (!in_b.is_empty()).then(|| format!("A: {about_a}. B: {about_b}."));
    let title = a.run.scenario.title.clone().unwrap_or("The same faults, twice".into());
    html! {
        <div class="compare">
            <div class="row compare-head">
                <h1>{ title }</h1>
                { button("link", "Change A or its faults in the sandbox", lab.on(|lab| lab.show(SANDBOX))) }
            </div>
            <div class="compare-controls">
                <section class="card compare-table" aria-label="Outcomes">
                    <CopyableTable {legend}><Outcomes a={Some(a.clone())} {b} /></CopyableTable>
                </section>
                <section class="card stack compare-settings" aria-label="Settings of side B">
                    <side_b::Controls focus={last_b.unwrap_or(a.clone())} />
                    { for warnings.map(|warning| html! { <p class="note warn sentence">{ quoting(&format!("{warning}.")) }</p> }) }
                </section>
            </div>
            <div class="compare-runs">
                <div class="card compare-clock"><Transport player={&lab.player} /></div>
                { side("A", about_a, playing(&lab, a)) }
                { side("B", about_b, side_b) }
            </div>
            <sweep::SweepCard {a} b={parsed.as_ref().as_ref().ok().map(|(b, _)| b.clone())} {settings} />
        </div>
    }
}

/// Side B, and its partition of the same name as A's.
fn parse_side(text: &str, settings: &[Override], a: &Focus) -> Result<(Shared<Scenario>, PartitionIx), String> {
    let b = parse_with(text, settings).map_err(|errors| errors.first().map(ToString::to_string).unwrap_or_default())?;
    let partition = names::find_partition(&b.spec, Some(&names::partition(a.spec(), a.partition)))?;
    Ok((Shared::new(b), partition))
}

fn side(name: &'static str, about: String, content: Html) -> Html {
    html! {
        <section class="card compare-side" aria-label={format!("Side {name}")}>
            <h2 class="card-title"><span class={format!("side-mark side-{name}")}>{ name }</span><span class="mono">{ about }</span></h2>
            { content }
        </section>
    }
}

fn playing(lab: &Lab, focus: &Shared<Focus>) -> Html {
    html! {
        <>
            <Stage {focus} player={&lab.player} fill=true />
            <Caption {focus} player={&lab.player} />
            <Timeline {focus} player={&lab.player} />
        </>
    }
}
