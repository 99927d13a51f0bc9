//! How long the scenario's move takes, by arithmetic and so with no run, and the box that takes a reassignment plan.

use std::cell::RefCell;
use std::thread::LocalKey;

use isrlab_analysis::estimate::MoveEstimate;
use isrlab_analysis::words;
use isrlab_engine::{Action, MILLISECOND, Time, TopicKind};
use isrlab_scenario::{Scenario, edit, names, parse, parse_bandwidth, parse_time};
use isrlab_views::plan::{self, Reply, Request};
use web_sys::{Element, HtmlInputElement, HtmlTextAreaElement};
use yew::prelude::*;

use super::{button, heading, text};
use crate::lab::{Lab, use_lab};

thread_local! {
    // What is typed outlives its tab, so that a look at the scenario loses nothing.
    static PASTED: RefCell<AttrValue> = RefCell::default();
    static THROTTLE: RefCell<AttrValue> = RefCell::default();
    static WITHIN: RefCell<AttrValue> = RefCell::new("8h".into());
}

#[hook]
fn use_kept(kept: &'static LocalKey<RefCell<AttrValue>>) -> UseStateHandle<AttrValue> {
    let state = use_state(|| kept.with_borrow(Clone::clone));
    kept.set((*state).clone());
    state
}

#[component]
pub fn Moves() -> Html {
    let lab = use_lab();
    let (throttle, within) = (use_kept(&THROTTLE), use_kept(&WITHIN));
    let estimate = use_memo(lab.state.scenario.clone(), |scenario| MoveEstimate::of(&scenario.as_ref()?.spec));
    let own = estimate.as_ref().as_ref().and_then(|it| it.throttle);
    let rate = read_throttle(&throttle, own);
    let span = match within.replace(' ', "").replace("min", "m").as_str() {
        "" => Ok(None),
        typed => parse_time(typed)
            .filter(|&span| span > 0)
            .map(Some)
            .ok_or("Finish within: expected a time such as 90m or 8h."),
    };
    let answer = match (lab.state.scenario.as_ref().zip(estimate.as_ref().as_ref()), &rate, span) {
        (_, Err(problem), _) => text("note bad", problem.clone()),
        (_, _, Err(problem)) => text("note bad", problem),
        (Some((scenario, estimate)), &Ok(rate), Ok(span)) => answer(&lab, scenario, estimate, rate, span),
        (None, ..) => {
            text("note plain", "No line of this scenario adds a replica. Start a move from Operate, or paste a plan.")
        }
    };
    html! {
        <div class="tab moves">
            <div class="fields">
                { field("Throttle", own.map_or("none".into(), names::bandwidth), &throttle) }
                { field("Finish within", "any time".into(), &within) }
                <PartitionSize />
            </div>
            <div role="status">{ answer }</div>
            { heading("Play a reassignment plan") }
            <Plan throttle={rate.ok()} />
        </div>
    }
}

fn read_throttle(typed: &str, own: Option<u64>) -> Result<Option<u64>, String> {
    match typed.replace(' ', "").as_str() {
        "" => Ok(own),
        "none" | "off" => Ok(None),
        // As `--throttle` takes it.
        typed if typed.bytes().all(|it| it.is_ascii_digit()) => read_throttle(&format!("{typed}B/s"), own),
        typed => parse_bandwidth(typed).map(Some).map_err(|problem| format!("Throttle: {problem}.")),
    }
}

fn field(label: &'static str, placeholder: String, value: &UseStateHandle<AttrValue>) -> Html {
    let setter = value.setter();
    let oninput = move |event: InputEvent| setter.set(event.target_unchecked_into::<HtmlInputElement>().value().into());
    html! {
        <label>{ label }<input class="mono" value={(**value).clone()} {placeholder} spellcheck="false" autocapitalize="off" {oninput} /></label>
    }
}

/// Writes `size` on the line of the topic on the stage.
#[component]
fn PartitionSize() -> Html {
    let lab = use_lab();
    let problem = use_state(|| None::<String>);
    let Some(topic) = lab.focus.as_ref().map(|focus| focus.spec().topic_of(focus.partition)) else {
        return Html::default();
    };
    if topic.kind != TopicKind::Declared {
        return Html::default();
    }
    let (key, edited, say) = (format!("{}:size", topic.name), lab.clone(), problem.setter());
    let onchange = move |event: Event| {
        let input = event.target_unchecked_into::<HtmlInputElement>();
        let text = edit::set(&edited.state.text, &key, &input.value().replace(' ', ""));
        let error = parse(&text).err().and_then(|errors| errors.into_iter().next());
        if error.is_none() {
            input.set_value("");
            edited.edit(text);
        }
        say.set(error.map(|it| format!("Size: {}.", it.message)));
    };
    let placeholder = if topic.size == 0 { "nothing".into() } else { names::size(topic.size) };
    html! {
        <>
            <label class="wide">
                { format!("Each partition of {} holds", topic.name) }
                <input class="mono" {placeholder} spellcheck="false" autocapitalize="off" {onchange} />
            </label>
            if let Some(problem) = &*problem {
                <p class="note bad wide" role="alert">{ isrlab_ui::quoting(problem) }</p>
            }
        </>
    }
}

fn answer(lab: &Lab, scenario: &Scenario, estimate: &MoveEstimate, rate: Option<u64>, within: Option<Time>) -> Html {
    let spec = &scenario.spec;
    let is_move = |action: &Action| matches!(action, Action::Reassign { .. } | Action::Relocate(..));
    let lines: Vec<u32> =
        spec.steps.iter().filter(|it| it.at == estimate.at && is_move(&it.action)).map(|it| it.line).collect();
    let apply = lab.on(move |lab| lab.edit(edit::set_throttle(&lab.state.text, &lines, rate)));
    html! {
        <div class="note info stack">
            { for estimate.sentences(spec, rate, within).into_iter().map(|sentence| text("", sentence)) }
            if estimate.bytes == 0 || spec.topics.iter().all(|topic| topic.size == 0) {
                { text("muted", "The topics start empty. Say above what each partition holds, such as 200GB.") }
            }
            if rate != estimate.throttle && lab.state.errors.is_empty() {
                <p>{ button("btn small", format!("Play it with {}", rate.map_or("no throttle".into(), words::bandwidth)), apply) }</p>
            }
        </div>
    }
}

#[derive(Properties, PartialEq)]
struct PlanProps {
    /// `None` while what is typed is no throttle.
    throttle: Option<Option<u64>>,
}

#[component]
fn Plan(&PlanProps { throttle }: &PlanProps) -> Html {
    let lab = use_lab();
    let pasted = use_kept(&PASTED);
    let (pending, said) = (use_mut_ref(|| None), use_state(|| None::<Result<(String, String), String>>));
    let status = use_node_ref();
    use_effect_with((said.clone(), status.clone()), |(said, status)| {
        if let Some(status) = status.cast::<Element>().filter(|_| said.is_some()) {
            status.scroll_into_view_with_bool(false);
        }
    });
    // An answer for a text that has since been edited would undo that edit.
    let outdated = pending.clone();
    use_effect_with(lab.state.text.clone(), move |_| drop(outdated.take()));
    let setter = pasted.setter();
    let oninput =
        move |event: InputEvent| setter.set(event.target_unchecked_into::<HtmlTextAreaElement>().value().into());
    let (plan, say) = (pasted.clone(), said.setter());
    let onclick = lab.on(move |lab| {
        let (answered, tell, grain) = (lab.clone(), say.clone(), 100 * MILLISECOND);
        let onreply = Callback::from(move |reply| match reply {
            Reply::Added { scenario, account } => {
                answered.edit(scenario.clone());
                tell.set(Some(Ok((scenario, account))));
            }
            Reply::Refused(why) => tell.set(Some(Err(why))),
        });
        let (scenario, at) = (lab.state.text.to_string(), lab.player.time() / grain * grain);
        match plan::add(Request { scenario, plan: plan.to_string(), at, throttle: throttle.flatten() }, onreply) {
            Ok(request) => drop(pending.replace(Some(request))),
            Err(why) => say.set(Some(Err(why))),
        }
    });
    let answer = match &*said {
        // The account is of the text with the plan in it, which Undo takes away.
        Some(Ok((scenario, account))) if *scenario == *lab.state.text => text("note good", account.clone()),
        Some(Err(why)) => text("note bad", why.clone()),
        _ => Html::default(),
    };
    let disabled = pasted.trim().is_empty() || throttle.is_none() || !lab.state.errors.is_empty();
    html! {
        <>
            <textarea
                class="mono" rows="3" aria-label="Reassignment plan" spellcheck="false" value={(*pasted).clone()} {oninput}
                placeholder="The JSON for kafka-reassign-partitions.sh"
            />
            <p><button type="button" class="btn small" {disabled} {onclick}>{ "Execute it at the playhead" }</button></p>
            <div role="status" ref={status}>{ answer }</div>
        </>
    }
}
