//! The scene's title and menu, and the one-click edits.

use isrlab_scenario::{edit, names};
use isrlab_ui::{Icon, use_watch};
use yew::prelude::*;

use super::menus::{OpenMenu, Which};
use super::recent::RecentButton;
use super::{faults, grow};
use crate::dialog::below;
use crate::lab::{Lab, use_lab};
use crate::state::Change;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub open_menu: OpenMenu,
}

#[component]
pub fn Toolbar(Props { open_menu }: &Props) -> Html {
    let lab = use_lab();
    let state = &lab.state;
    let title = state.scenario.as_ref().and_then(|it| it.title.clone()).unwrap_or_else(|| "Your scenario".into());
    let has_captions = state.scenario.as_ref().is_some_and(|scenario| !scenario.notes.is_empty());
    let disabled = !lab.is_editable();
    let menu = |which: Which| open_menu.reform(move |event: MouseEvent| (which.clone(), below(&event)));
    let history = |icon: &'static str, label: &'static str, possible: bool, change: fn() -> Change| {
        let onclick = lab.on(move |lab| lab.dispatch(change()));
        // A button that is truly disabled would drop the keyboard's focus.
        html! {
            <button type="button" class="btn quiet" aria-label={label} title={label} aria-disabled={(!possible).to_string()} {onclick}>
                <Icon name={icon} />
            </button>
        }
    };
    html! {
        <div class="toolbar">
            <div class="toolbar-title">
                <h1>{ title }</h1>
                <button type="button" class="btn" aria-haspopup="dialog" onclick={menu(Which::Scenes)}>
                    { "Scenes" }<Icon name="down" />
                </button>
                <RecentButton {open_menu} />
                if has_captions {
                    <button type="button" class="btn" {disabled} onclick={lab.on(crate::lessons::play_own)}>{ "Play as a lesson" }</button>
                }
            </div>
            <div class="toolbar-edits">
                if let Some(focus) = lab.focus.as_ref().filter(|_| state.shows_everything) {
                    <button type="button" class="btn quiet" title="Remove every fault and start again" {disabled} onclick={lab.on(make_healthy)}>
                        { "Healthy cluster" }
                    </button>
                    <button type="button" class="btn quiet" aria-haspopup="dialog" {disabled} onclick={menu(Which::Additions)}>
                        { "Add" }<Icon name="down" />
                    </button>
                    <button type="button" class="btn quiet" aria-haspopup="dialog" {disabled} onclick={menu(Which::Versions)}>
                        { format!("Kafka {}", names::version(focus.spec().version)) }<Icon name="down" />
                    </button>
                }
                if state.shows_everything || state.undo.can_undo() || state.undo.can_redo() {
                    { history("undo", "Undo", state.undo.can_undo(), || Change::Undo) }
                    { history("redo", "Redo", state.undo.can_redo(), || Change::Redo) }
                }
            </div>
        </div>
    }
}

/// The same cluster and settings, with nothing the matter with it.
fn make_healthy(lab: &Lab) {
    let kept = grow::without(&edit::clear_script(&lab.state.text), &["title", "down"]);
    lab.open(edit::add_header(&kept, "title A healthy cluster"), None);
}

/// The edits that act at the playhead.
#[component]
pub fn ScriptButtons(Props { open_menu }: &Props) -> Html {
    let lab = use_lab();
    let focus = lab.focus.clone();
    let last = focus.as_ref().and_then(|focus| focus.spec().steps.last().map(|step| step.at));
    let any_ahead = use_watch(&lab.player, move |player| last.is_some_and(|last| last > player.time()));
    let producer = focus.and_then(|focus| {
        let (spec, topic, partition) = (focus.spec(), focus.topic(), focus.partition);
        let mut writers = spec.producers.iter().filter(|it| it.topic == topic);
        writers.find(|it| it.partition.is_none_or(|only| only == partition)).map(|it| it.name.clone())
    });
    let disabled = !lab.is_editable();
    let clear = lab.on(|lab| lab.edit(edit::clear_after(&lab.state.text, lab.player.time())));
    html! {
        <>
            <button type="button" class="btn quiet" aria-haspopup="dialog" {disabled} onclick={open_menu.reform(|event| (Which::Operations, below(&event)))}>
                { "Operate…" }
            </button>
            if let Some(producer) = producer {
                <button type="button" class="btn quiet" {disabled} onclick={lab.on(move |lab| faults::add(lab, &format!("send {producer} 1")))}>
                    { "Send one record" }
                </button>
            }
            <button type="button" class="btn quiet" {disabled} aria-disabled={(!any_ahead).to_string()} onclick={clear}>
                { "Clear faults ahead" }
            </button>
        </>
    }
}
