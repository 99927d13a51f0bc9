//! The sandbox: the stage and timeline of the page's scenario, with every control that edits it.

mod answer;
mod details;
mod disasters;
mod editor;
mod editor_undo;
mod essentials;
mod faults;
mod grow;
mod keys;
mod lesson_warnings;
mod map;
mod menus;
mod operations;
mod outcomes;
mod recent;
mod side;
mod toolbar;
mod view_options;
mod zoomed;

use isrlab_engine::{SECOND, Time};
use isrlab_scenario::{Detail, edit, names};
use isrlab_scene::Point;
use isrlab_ui::{Caption, Focus, Icon, Pick, Shared, Stage, StepEdit, Subject, Timeline, Transport, lazy, use_watch};
use yew::prelude::*;

pub use answer::findings;
pub use editor::Editor;

use crate::lab::{Lab, use_lab};
use crate::place::PARTITION;
use crate::registry::{self, SANDBOX, TABS};
use crate::state::{Change, Playhead, Selection};
use menus::{OpenMenu, Which};

/// The parameter that names the open tab of the panel.
pub const TAB: &str = "tab";
/// The parameter that is there while the whole cluster is shown: as a map, or with this value as a table.
const MAP: &str = "map";
const OUTCOMES: &str = "outcomes";
/// The parameter that is there while the stage and its caption are shown alone.
const PRESENT: &str = "present";
/// The parameter that is there while a topic with a standby or a backup is shown without them.
const CLOSE_UP: &str = "close";
pub const PARAMS: &[&str] = &[PARTITION, MAP, TAB, PRESENT, CLOSE_UP];

/// How much longer a run gets when it is played past its end.
const EXTENSION: Time = 30 * SECOND;

#[component]
pub fn Sandbox() -> Html {
    let lab = use_lab();
    keys::use_keys(&lab);
    let menu = use_state_eq(|| None::<(Which, Point)>);
    let open_menu: OpenMenu = use_callback(menu.setter(), |opened, menu| menu.set(Some(opened)));
    // A menu acts on the document that it was opened for.
    let closed = menu.setter();
    use_effect_with(lab.state.entry, move |_| closed.set(None));
    let several = lab.focus.as_ref().is_some_and(|focus| focus.spec().shown_partitions() > 1);
    let has_table = lab.state.place.param(MAP) == Some(OUTCOMES);
    let on_cluster = has_table || several && lab.state.place.param(MAP).is_some();
    let (everything, is_presenting) = (lab.state.shows_everything, is_presenting(&lab));
    let class = classes!(
        "sandbox",
        if everything { "everything" } else { "essentials" },
        lab.state.tab().is_some().then_some("with-panel"),
        several.then_some("of-several"),
        is_presenting.then_some("presenting"),
    );
    html! {
        <div {class}>
            if !everything {
                { essentials::introduction(&lab) }
            }
            <toolbar::Toolbar open_menu={&open_menu} />
            { problem(&lab) }
            if let Some(focus) = &lab.focus {
                <section class="card stage-card" aria-label="Stage">
                    if several || has_table {
                        { lazy!(extras::picker, |focus: Shared<Focus>| html! { <map::Picker {focus} /> }) }
                    }
                    if has_table {
                        { lazy!(extras::outcomes, |focus: Shared<Focus>| html! { <outcomes::Table {focus} /> }) }
                    } else if on_cluster {
                        { lazy!(extras::cluster_map, |focus: Shared<Focus>| html! { <map::ClusterMap {focus} /> }) }
                    } else if is_zoomed(&lab) {
                        <zoomed::Zoomed>{ stage(&lab, focus, &open_menu) }</zoomed::Zoomed>
                    } else {
                        { stage(&lab, focus, &open_menu) }
                    }
                    <Caption {focus} player={&lab.player} onwhy={why(&lab)} />
                </section>
                <section class="card timeline-card" aria-label="Timeline">
                    <Transport player={&lab.player} />
                    <div class="script-edits">
                        <Extend />
                        if everything {
                            { lazy!(extras::script_buttons, |open_menu: OpenMenu| html! { <toolbar::ScriptButtons {open_menu} /> }) }
                        }
                    </div>
                    <view_options::ViewOptions />
                    if on_cluster {
                        { cluster_timeline(focus, step_editor(&lab, &open_menu)) }
                    } else {
                        <Timeline {focus} player={&lab.player} onedit={Some(step_editor(&lab, &open_menu))} />
                    }
                </section>
            }
            <side::Side />
            { opened_menu(&menu) }
        </div>
    }
}

fn opened_menu(menu: &UseStateHandle<Option<(Which, Point)>>) -> Html {
    let Some((which, at)) = &**menu else { return Html::default() };
    let closed = menu.setter();
    let onclose = Callback::from(move |()| closed.set(None));
    lazy!(extras::menu, |which: Which, at: Point, onclose: Callback<()>| {
        html! { <menus::Opened {which} {at} {onclose} /> }
    })
}

fn cluster_timeline(focus: &Shared<Focus>, onedit: Callback<StepEdit>) -> Html {
    lazy!(extras::cluster_timeline, |focus: Shared<Focus>, onedit: Callback<StepEdit>| {
        html! { <map::ClusterTimeline {focus} {onedit} /> }
    })
}

/// Whether the stage shows the essentials because of the switch. A scenario's own `draw` lines come first.
pub fn draws_essentials(lab: &Lab) -> bool {
    let has_own_choice = |focus: &Shared<Focus>| focus.run.scenario.detail_at(focus.run.end()).is_some();
    lab.state.place.view == SANDBOX && !lab.state.shows_everything && !lab.focus.as_ref().is_some_and(has_own_choice)
}

fn is_presenting(lab: &Lab) -> bool {
    // With no run there would be nothing to show, and no button to leave by.
    lab.state.place.param(PRESENT).is_some() && lab.focus.is_some()
}

/// With everything shown, a larger stage holds more records. Otherwise it holds the same picture, larger.
fn is_zoomed(lab: &Lab) -> bool {
    !lab.state.shows_everything || is_presenting(lab)
}

/// Why the picture is not that of the text, if it is not.
fn problem(lab: &Lab) -> Html {
    if let Some(error) = lab.state.errors.first() {
        let kept = if lab.focus.is_some() {
            " This is the last run that worked, and its controls wait for the text."
        } else {
            ""
        };
        return html! {
            <div class="note bad problem">
                <p><b>{ format!("Line {}: ", error.line) }</b>{ isrlab_ui::quoting(&error.message) }{ "." }{ kept }</p>
                if lab.state.tab() != Some("scenario") {
                    <button type="button" class="btn small" onclick={lab.on(|lab| lab.dispatch(Change::Tab(Some("scenario"))))}>
                        { "Show the text" }
                    </button>
                }
            </div>
        };
    }
    html! {
        <>
            { computing("note info problem", lab.progress, lab.is_cancelled, &lab.cancel) }
            if lab.is_cancelled {
                <p><button type="button" class="link" onclick={lab.on(|lab| lab.dispatch(Change::Tab(Some(registry::MOVE))))}>
                    { "Time a move without a run" }
                </button></p>
            }
        </>
    }
}

/// How far a long run has come, with the button that cancels it or starts it again.
pub fn computing(class: &'static str, progress: Option<u8>, is_cancelled: bool, cancel: &Callback<bool>) -> Html {
    if progress.is_none() && !is_cancelled {
        return Html::default();
    }
    html! {
        <div class={classes!(class, "computing")}>
            if let Some(progress) = progress {
                <label>{ format!("Computing the run: {progress}%") }<progress max="100" value={progress.to_string()} /></label>
            } else {
                <p>{ "The run was cancelled." }</p>
            }
            <button type="button" class="btn small" onclick={cancel.reform(move |_| !is_cancelled)}>
                { if is_cancelled { "Run it" } else { "Cancel" } }
            </button>
        </div>
    }
}

fn stage(lab: &Lab, focus: &Shared<Focus>, open_menu: &OpenMenu) -> Html {
    let highlight = match lab.state.selection.as_ref().filter(|_| lab.state.tab().is_some()) {
        Some(&Selection::Broker(broker)) => vec![Subject::Broker(broker)],
        Some(&Selection::Client(client)) => vec![Subject::Client(client)],
        Some(Selection::Controller) => vec![Subject::Controller],
        Some(&Selection::Record { broker, offset, producer, id }) => {
            vec![Subject::Record { broker, offset, producer, id }]
        }
        Some(Selection::Message(it)) => vec![Subject::Message { from: it.from, to: it.to, sent: it.sent }],
        Some(Selection::Beat(_)) | None => Vec::new(),
    };
    let (picked, open_menu) = (lab.clone(), open_menu.clone());
    let onpick = Callback::from(move |pick: Pick| {
        let selection = match (pick.subject, pick.flight) {
            (_, Some(flight)) => {
                picked.player.pause();
                Selection::Message(flight)
            }
            (Subject::Broker(broker) | Subject::Log(broker), _) => Selection::Broker(broker),
            (Subject::Client(client), _) => Selection::Client(client),
            (Subject::Controller, _) => Selection::Controller,
            (Subject::Record { broker, offset, producer, id }, _) => Selection::Record { broker, offset, producer, id },
            (subject @ (Subject::NodeButton(_) | Subject::LinkButton(..) | Subject::SiteButton(_)), _) => {
                return open_menu.emit((Which::Faults(subject), pick.at));
            }
            _ => return,
        };
        picked.select(selection);
    });
    let every_message = lab.state.tab() == Some("inspect");
    let detail = detail(lab, focus);
    html! { <Stage {focus} player={&lab.player} {detail} buttons={lab.is_editable()} fill={!is_zoomed(lab)} {every_message} {highlight} onpick={Some(onpick)} /> }
}

/// What the reader's switches have the stage draw. With `None`, the scenario chooses.
fn detail(lab: &Lab, focus: &Focus) -> Option<Detail> {
    let chosen = match lab.state.shows_everything {
        true => Some(Detail::EVERYTHING),
        false => draws_essentials(lab).then_some(Detail::ESSENTIALS),
    };
    match lab.state.place.param(CLOSE_UP) {
        Some(_) => Some(chosen.unwrap_or(focus.detail_at(focus.run.end())) | Detail::ONE_CLUSTER),
        None => chosen,
    }
}

fn why(lab: &Lab) -> Option<Callback<usize>> {
    let lab = lab.clone();
    registry::find(TABS, "why").map(|_| Callback::from(move |beat| lab.select(Selection::Beat(beat))))
}

/// Line numbers belong to the run on the stage, so they mean nothing while the text is ahead of it.
fn step_editor(lab: &Lab, open_menu: &OpenMenu) -> Callback<StepEdit> {
    let (lab, open_menu) = (lab.clone(), open_menu.clone());
    Callback::from(move |change| match change {
        _ if !lab.is_editable() => lab.dispatch(Change::Tab(Some("scenario"))),
        StepEdit::Move { line, to, more } => {
            if !more {
                lab.dispatch(Change::Settle);
            }
            lab.dispatch(Change::Continue("move", edit::move_lines(&lab.state.text, lines_of(&lab, line), to)));
        }
        _ if lab.progress.is_some() => {}
        StepEdit::Remove(line) => lab.edit(edit::remove_lines(&lab.state.text, lines_of(&lab, line))),
        StepEdit::Menu(line, at) => open_menu.emit((Which::Step(line), at)),
    })
}

/// The lines behind the flag of this one: a plan has one flag for all of its own.
fn lines_of(lab: &Lab, line: u32) -> std::ops::Range<u32> {
    let flag = lab.focus.as_ref().and_then(|focus| isrlab_scene::flag_of(focus.spec(), line));
    flag.map_or(line..line + 1, |(lines, _)| lines)
}

/// Offers more time once the run has ended.
#[component]
fn Extend() -> Html {
    let lab = use_lab();
    let ended = use_watch(&lab.player, |player| player.ended());
    let onclick = lab.on(|lab| {
        let end = lab.player.end();
        lab.edit(edit::set(&lab.state.text, "duration", &names::time(end + EXTENSION)));
        lab.dispatch(Change::Cue(Some(Playhead { at: end, playing: true })));
    });
    html! {
        if ended {
            <button type="button" class="btn" disabled={!lab.is_editable()} {onclick}><Icon name="plus" />{ "Play 30 s more" }</button>
        }
    }
}
