//! One lesson: the stage plays from step to step, and at the end the reader takes over.

use isrlab_engine::{NEVER, PartitionIx, Time};
use isrlab_scenario::{Highlight, edit, parse};
use isrlab_ui::{
    Caption, Counts, Focus, Player, Prose, Settings, Shared, Stage, Timeline, Transport, use_focus, use_player,
    use_run, use_watch,
};
use yew::prelude::*;

use super::catalog::{self, Catalog};
use super::keys::{Keys, use_keys};
use super::script::{Script, Step};
use super::{MYTHS, guide, link, progress, visit};
use crate::browser;
use crate::lab::use_lab;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub name: AttrValue,
    pub catalog: Shared<Catalog>,
    pub script: Shared<Script>,
}

/// A step, and whether it is reached by playing or by a jump.
#[derive(Clone, Copy, PartialEq)]
struct Place {
    index: usize,
    play: bool,
}

#[component]
pub fn Lesson(Props { name, catalog, script }: &Props) -> Html {
    let lab = use_lab();
    let last = script.steps.len();
    let place = use_state_eq(|| {
        let index = browser::query("step").and_then(|step| step.parse::<usize>().ok());
        Place { index: index.unwrap_or(1).clamp(1, last + 1) - 1, play: false }
    });
    let answers = use_state(Vec::<(usize, usize)>::new);
    let text = use_state_eq(|| script.playground.clone());
    let edited = use_memo((*text).clone(), |text| parse(text).map(Shared::new));
    let valid = use_mut_ref(|| None);
    if let Ok(scenario) = &*edited {
        valid.replace(Some(scenario.clone()));
    }

    let index = place.index.min(last);
    let step = script.steps.get(index);
    let scenario = step.map_or_else(|| valid.borrow().clone(), |step| Some(script.runs[step.run].scenario.clone()));
    let computed = use_run(scenario);
    let focus = use_focus(computed.run, step.map_or(PartitionIx(0), |step| step.partition));
    let player = use_player(focus.as_ref());
    let ready = computed.progress.is_none();
    let (cued, shown, lesson) = (player.clone(), script.clone(), name.clone());
    use_effect_with((*place, ready || step.is_none()), move |(place, _)| {
        cue(&cued, shown.steps.get(place.index), place.play);
        browser::set_query("step", Some((place.index + 1).to_string()).filter(|_| place.index > 0).as_deref());
        if place.play {
            reveal_stage();
        }
        if place.index == last {
            progress::finish(&lesson);
        }
    });
    let target = step.map(|step| step.note.at);
    let arrived = use_watch(&player, move |player| target.is_none_or(|at| player.time() == at)) && ready;

    let siblings = catalog.siblings(name);
    let number = siblings.iter().position(|sibling| sibling == name.as_str()).map(|index| index + 1);
    let is_myth = name.starts_with(catalog::MYTHS);
    let list = if is_myth { MYTHS } else { "" };
    let following = number.and_then(|number| siblings.get(number)).cloned();
    let onward = {
        let (place, player, following) = (place.setter(), player.clone(), following.clone());
        Callback::from(move |forward: bool| match target {
            _ if !forward => place.set(Place { index: index.saturating_sub(1), play: false }),
            Some(at) if !arrived => {
                player.pause();
                player.seek(at);
            }
            Some(_) => place.set(Place { index: index + 1, play: true }),
            None => visit(following.as_deref().unwrap_or(list)),
        })
    };
    let onanswer = {
        let (answers, place) = (answers.clone(), place.setter());
        Callback::from(move |answer: usize| {
            answers.set(answers.iter().copied().chain([(index, answer)]).collect());
            place.set(Place { index: index + 1, play: true });
        })
    };
    let choices = step.filter(|_| arrived).map_or(0, guide::choices);
    use_keys(Keys { onward: onward.clone(), onanswer: onanswer.clone(), choices, player: player.clone() });

    let Some(focus) = focus else {
        return html! { <p class="notice muted" role="status">{ "Computing the run…" }</p> };
    };
    let highlights = step.filter(|_| arrived).map_or(&[][..], |step| &step.note.highlights);
    let body = match step {
        Some(_) => guide::words(script, index, arrived, &focus, &answers, &onanswer),
        None => {
            let (changed, opened, at) = (text.clone(), text.clone(), player.clone());
            let onchange = move |(key, value): (&'static str, String)| changed.set(edit::set(&changed, key, &value));
            let onclick = lab.on(move |lab| lab.open((*opened).clone(), Some(at.time()).filter(|_| !at.ended())));
            let prompt = script.experiment.as_ref().map_or("The whole run is on the timeline now.", |it| &it.prompt);
            let keys: Vec<AttrValue> = script.experiment.iter().map(|it| it.key.clone().into()).collect();
            html! {
                <>
                    <p class="guide-label">{ "Your turn" }</p>
                    <p class="guide-text"><Prose text={prompt.to_owned()} /></p>
                    <Settings focus={&focus} {keys} {onchange} />
                    if let Err(errors) = &*edited {
                        <p class="note bad sentence">{ &errors[0].message }</p>
                    }
                    <p><button type="button" class="link" {onclick}>{ "Break it further in the sandbox" }</button></p>
                </>
            }
        }
    };
    let next = match (step, arrived) {
        (Some(_), false) => "Skip",
        (Some(_), true) if choices > 0 => "Show me",
        (Some(_), true) => "Next",
        (None, _) if following.is_none() => "Finish",
        (None, _) if is_myth => "Next myth",
        (None, _) => "Next lesson",
    };
    let counts = if step.is_none() {
        Some("wanted")
    } else {
        highlights.contains(&Highlight::Counts).then_some("wanted pointed")
    };
    let take = step.filter(|_| script.runs.len() > 1).map(|step| {
        let changes = script.runs[step.run].changes.iter().map(|change| html! { <span class="mono">{ change }</span> });
        html! { <p class="take info"><span class="badge">{ format!("Run {} of {}", step.run + 1, script.runs.len()) }</span>{ for changes }</p> }
    });
    html! {
        <div class={if step.is_some() { "lesson guided" } else { "lesson" }}>
            <div class="lesson-head">
                { link(list, "btn quiet", if is_myth { "← Myths" } else { "← Course" }.into()) }
                <h1>
                    <span class="muted">{ number.map(|number| if is_myth { "Myth: ".into() } else { format!("{number}. ") }) }</span>
                    { &script.title }
                </h1>
                { take }
            </div>
            <div class="lesson-main">
                <section class="card stage-card" aria-label="Stage">
                    <Stage focus={&focus} player={&player} fill=true highlight={focus.subjects(highlights)} />
                    if step.is_none() {
                        <Caption focus={&focus} player={&player} />
                    }
                </section>
                <section class="card timeline-card" aria-label="Timeline">
                    <Transport player={&player} />
                    <Past focus={&focus} player={&player} {target} />
                </section>
            </div>
            <div class="lesson-side">
                <section class="card guide" aria-label="Lesson">
                    { guide::buttons(index, last + 1, next, &onward) }
                    <div class="guide-body" aria-live="polite">{ body }{ guide::readings(&focus, target.unwrap_or(0), highlights) }</div>
                </section>
                <section class={classes!("card", "lesson-counts", counts)} aria-label="Records">
                    <Counts focus={&focus} player={&player} />
                </section>
            </div>
        </div>
    }
}

/// Sends the player to a step, or with none to the end of the reader's own run.
fn cue(player: &Player, step: Option<&Step>, play: bool) {
    player.pause();
    player.set_range(0, step.map(|step| step.note.at));
    player.set_speed(step.map_or(200, Step::speed));
    match step {
        Some(step) if play && step.from < step.note.at && !player.stepwise() => {
            player.seek(step.from);
            player.play();
        }
        // The run may still be being computed, and the reader may then make it longer.
        _ => player.seek(step.map_or(NEVER, |step| step.note.at)),
    }
}

/// Where the panel is docked over the page, the stage needs all the room that is left.
fn reveal_stage() {
    let is_docked = matches!(browser::window().match_media("(max-width: 900px)"), Ok(Some(query)) if query.matches());
    if let (true, Ok(Some(stage))) = (is_docked, browser::document().query_selector(".lesson-main")) {
        stage.scroll_into_view();
    }
}

#[derive(Properties, PartialEq)]
struct PastProps {
    focus: Shared<Focus>,
    player: Player,
    /// The time of the step; nothing later is shown.
    target: Option<Time>,
}

/// The timeline as far as the lesson has come, so that it gives no answer away.
#[component]
fn Past(PastProps { focus, player, target }: &PastProps) -> Html {
    let (target, grain) = (*target, (focus.run.end() / 200).max(1));
    let veil = use_watch(player, move |player| {
        target.map(|at| if player.playing() { at.min((player.time() / grain + 1) * grain) } else { at })
    });
    // The lane marks lost records where they were written, which may be long before they are lost.
    let is_unharmed = veil.is_some_and(|veil| focus.run.counts_at(veil).lost == 0);
    let unspoilt = use_memo(focus.clone(), |focus| {
        let mut unspoilt = Focus::new(focus.run.clone(), focus.partition);
        unspoilt.lanes.lost.clear();
        Shared::new(unspoilt)
    });
    html! { <Timeline focus={if is_unharmed { &*unspoilt } else { focus }} {player} {veil} /> }
}
