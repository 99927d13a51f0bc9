//! Both sides again for each of a range of values of one setting, computed in slices.

use std::cell::RefCell;

use isrlab_analysis::comparison::{MEASURES, MOST_VALUES, Measure, Sweep, SweepPlan, read_values};
use isrlab_analysis::words;
use isrlab_scenario::{Override, Scenario, edit, names, tunable};
use isrlab_ui::{Focus, Shared, is_large, use_slices};
use web_sys::HtmlInputElement;
use yew::prelude::*;

use super::key_list::KeyList;
use super::plots::{SIDES, plot};
use crate::lab::use_lab;
use crate::tabs::{button, table, text};

/// The parameter for the setting that is swept.
pub const KEY: &str = "sweep";
/// The parameter for the reader's own list of values.
pub const VALUES: &str = "values";
const USUAL_KEY: &str = "replica.lag.time.max.ms";

#[derive(Properties, PartialEq)]
pub struct Props {
    pub a: Shared<Focus>,
    /// `None` if it cannot run.
    pub b: Option<Shared<Scenario>>,
    /// Those of side B.
    pub settings: Vec<Override>,
}

#[component]
pub fn SweepCard(Props { a, b, settings }: &Props) -> Html {
    let lab = use_lab();
    let place = &lab.state.place;
    let is_listed =
        |key: &&str| tunable::keys(a.spec(), a.topic()).iter().any(|(_, keys)| keys.iter().any(|it| it == key));
    let key = place.param(KEY).filter(is_listed).unwrap_or(USUAL_KEY);
    let keys = edit::keys_for_topic(a.spec(), a.topic(), key);
    let shown = keys.first().cloned().unwrap_or_default();
    let (usual, typed) = (tunable::range(a.spec(), &shown), read_values(place.param(VALUES).unwrap_or_default()));
    let plan = SweepPlan {
        text: lab.state.text.as_str().into(),
        sides: [Vec::new()].into_iter().chain(b.as_ref().map(|_| settings.clone())).collect(),
        keys,
        values: if typed.is_empty() { &usual } else { &typed }.iter().take(MOST_VALUES).cloned().collect(),
        partition: names::partition(a.spec(), a.partition),
    };
    let job = use_memo(plan, |plan| RefCell::new(Sweep::new(plan.clone())));
    let (sweep, working) = (job.borrow(), job.clone());
    let chosen = use_state(|| None);
    let is_held = !sweep.is_done() && chosen.unwrap_or_else(|| is_large(a.spec()));
    let is_running = !sweep.is_done() && !is_held;
    use_slices(is_running.then(|| Box::new(move |work| working.borrow_mut().advance(work)) as _));

    let (keyed, listed) = (lab.clone(), lab.clone());
    let onkey = move |key: String| {
        keyed.set_param(VALUES, None);
        keyed.set_param(KEY, Some(&*key).filter(|&key| key != USUAL_KEY));
    };
    let onvalues = move |event: Event| {
        let values = read_values(&event.target_unchecked_into::<HtmlInputElement>().value()).join(",");
        listed.set_param(VALUES, Some(&*values).filter(|values| !values.is_empty()));
    };
    // Where each side's own value is among those swept.
    let own = [Some(a.spec()), b.as_ref().map(|b| &*b.spec)].map(|spec| {
        let own = tunable::values(spec?, &shown);
        sweep.plan().values.iter().position(|value| own == [value.as_str()])
    });
    let own = [own[0], own[1].filter(|_| own[1] != own[0])];
    html! {
        <section class="card stack sweep" aria-label="Across one setting" aria-busy={is_running.to_string()}>
            <div class="row">
                <h2 class="card-title">{ "Across" }</h2>
                <KeyList focus={a} label="Setting to sweep" chosen={key.to_owned()} onchange={onkey} />
                <Values key={key} values={typed.join(", ")} usual={usual.join(", ")} onchange={onvalues} />
                if sweep.plan().sides.len() > 1 {
                    <p><span class="key side-A">{ "A" }</span>{ " " }<span class="key side-B">{ "B" }</span></p>
                }
            </div>
            <div class="row">
                { text("muted", if is_held { runs_left(&sweep) } else { about(&sweep, b.is_some(), own) }) }
                if !sweep.is_done() {
                    { button("btn small", if is_held { "Run them" } else { "Stop" }, Callback::from(move |_| chosen.set(Some(!is_held)))) }
                }
            </div>
            { (typed.len() > MOST_VALUES).then(|| text("note warn", format!("Only the first {MOST_VALUES} values are run."))) }
            { refusals(&sweep) }
            <div class="plots">{ MEASURES.iter().map(|measure| plot(&sweep, measure, own)).collect::<Html>() }</div>
            <details>
                <summary>{ if sweep.plan().sides.len() > 1 { "As a table: A / B" } else { "As a table" } }</summary>
                <div class="scrolls" role="group" aria-label="Figures by value" tabindex="0">{ numbers(&sweep, key) }</div>
            </details>
        </section>
    }
}

#[derive(Properties, PartialEq)]
struct ValuesProps {
    values: AttrValue,
    usual: AttrValue,
    onchange: Callback<Event>,
}

/// The box for the values. It is filled by an effect, since a `value` would be put back while the reader types.
#[component]
fn Values(ValuesProps { values, usual, onchange }: &ValuesProps) -> Html {
    let node = use_node_ref();
    use_effect_with((node.clone(), values.clone()), |(node, values)| {
        node.cast::<HtmlInputElement>().inspect(|input| input.set_value(values));
    });
    html! { <input ref={node} class="field mono" aria-label="Values to sweep" placeholder={usual} spellcheck="false" autocapitalize="off" {onchange} /> }
}

fn runs_left(sweep: &Sweep) -> String {
    let (finished, all) = sweep.progress();
    format!("{} to go.", words::count(all - finished, "run"))
}

fn about(sweep: &Sweep, b_runs: bool, own: [Option<usize>; 2]) -> String {
    let (SweepPlan { sides, values, .. }, (finished, all)) = (sweep.plan(), sweep.progress());
    if finished < all {
        return format!("Running {} of {all}…", finished + 1);
    }
    let who = match (sides.len(), b_runs) {
        (1, true) => "A and B differ in nothing else, so one line serves both. It was run",
        (1, false) => "Side A was run",
        _ => "Each side was run",
    };
    let mark = |(side, own): (&str, Option<usize>)| Some(format!("{side}'s own, {}", values[own?]));
    let marks: Vec<String> = SIDES.into_iter().zip(own).filter_map(mark).collect();
    let marks =
        if marks.is_empty() { String::new() } else { format!(" An upright line marks {}.", marks.join(", and ")) };
    format!("{who} for {}, drawn at equal steps.{marks}", words::count(values.len(), "value"))
}

/// Tells of the first run that could not start, and how many more there are.
fn refusals(sweep: &Sweep) -> Option<Html> {
    let SweepPlan { sides, values, .. } = sweep.plan();
    let outcomes =
        (0..values.len()).flat_map(|value| (0..sides.len()).filter_map(move |side| sweep.outcome(value, side)));
    let mut refusals = outcomes.filter_map(|outcome| outcome.as_ref().err());
    let first = refusals.next()?;
    let message = format!("{} left out. The first: {first}.", words::count(1 + refusals.count(), "run"));
    Some(html! { <p class="note warn">{ isrlab_ui::quoting(&message) }</p> })
}

fn numbers(sweep: &Sweep, key: &str) -> Html {
    let SweepPlan { sides, values, .. } = sweep.plan();
    let row = |(index, value): (usize, &String)| {
        let figure = |measure: &Measure, side| match sweep.outcome(index, side) {
            Some(Ok(score)) => measure.text(score),
            _ => "–".into(),
        };
        let cell = |measure| (0..sides.len()).map(|side| figure(measure, side)).collect::<Vec<_>>().join(" / ");
        [value.clone()].into_iter().chain(MEASURES.iter().map(cell)).collect()
    };
    let columns: Vec<&str> = [key].into_iter().chain(MEASURES.iter().map(|measure| measure.name)).collect();
    table(&columns, &values.iter().enumerate().map(row).collect::<Vec<_>>())
}
