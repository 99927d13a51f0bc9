//! The tabs that explain a run. Their words come from `isrlab_analysis`; here they are only laid out.

mod events;
mod inspect;
mod metrics;
mod moves;
mod sequence;
mod terminal;
mod why;

use std::cell::RefCell;
use std::rc::Rc;

use isrlab_analysis::Cursor;
use isrlab_engine::{MILLISECOND, Time};
use isrlab_ui::{CopyableTable, Focus, Player, Shared, tone_class, use_watch};
use yew::prelude::*;

pub use events::Events;
pub use inspect::Inspect;
pub use metrics::Metrics;
pub use moves::Moves;
pub use sequence::Sequence;
pub use terminal::Terminal;
pub use why::Why;

use crate::lab::{Lab, use_lab};
use crate::state::Selection;

#[derive(Properties, PartialEq)]
pub struct Props {
    lab: Lab,
    focus: Shared<Focus>,
}

#[derive(Properties)]
struct WithRunProps {
    tab: fn(Props) -> Html,
}

impl PartialEq for WithRunProps {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::fn_addr_eq(self.tab, other.tab)
    }
}

/// Shows a tab once there is a run for it to tell about.
pub fn with_run(tab: fn(Props) -> Html) -> Html {
    html! { <WithRun {tab} /> }
}

#[component]
fn WithRun(WithRunProps { tab }: &WithRunProps) -> Html {
    let lab = use_lab();
    match lab.focus.clone() {
        Some(focus) => tab(Props { lab, focus }),
        None => text("muted", "There is no run yet."),
    }
}

/// The playhead: exact while paused, and in steps slow enough to read while playing.
fn moment(player: &Player) -> Time {
    let step = if player.playing() { 2 * MILLISECOND * Time::from(player.speed()) } else { 1 };
    player.time() / step * step
}

/// The cluster at that [`moment`].
#[hook]
fn use_moment(props: &Props) -> Rc<RefCell<Cursor>> {
    let now = use_watch(&props.lab.player, moment);
    let cursor = use_memo(Shared(props.focus.run.clone()), |run| RefCell::new(Cursor::new(run.0.clone())));
    cursor.borrow_mut().seek(now, 0);
    cursor
}

pub fn text(class: &'static str, text: impl Into<AttrValue>) -> Html {
    html! { <p {class}>{ text.into() }</p> }
}

pub fn heading(text: impl Into<AttrValue>) -> Html {
    html! { <h3 class="tab-heading">{ text.into() }</h3> }
}

pub fn button(class: &'static str, label: impl Into<AttrValue>, onclick: Callback<MouseEvent>) -> Html {
    html! { <button type="button" {class} {onclick}>{ label.into() }</button> }
}

/// A table whose first column labels the rows.
pub fn table(columns: &[&str], rows: &[Vec<String>]) -> Html {
    let row = |row: &Vec<String>| {
        let cell = |(index, cell): (usize, &String)| html! { <@{if index == 0 { "th" } else { "td" }}>{ cell }</@> };
        html! { <tr>{ row.iter().enumerate().map(cell).collect::<Html>() }</tr> }
    };
    let head = columns.iter().map(|name| html! { <th>{ name.to_string() }</th> }).collect::<Html>();
    html! {
        <CopyableTable>
            <table class="table">
                if !columns.is_empty() {
                    <thead><tr>{ head }</tr></thead>
                }
                <tbody>{ rows.iter().map(row).collect::<Html>() }</tbody>
            </table>
        </CopyableTable>
    }
}

/// A line in a list of things that happened.
fn entry(tone: &'static str, clock: String, label: String, is_current: bool, onclick: Callback<MouseEvent>) -> Html {
    html! {
        <li class={tone}>
            <button type="button" aria-current={is_current.then_some("true")} {onclick}>
                <time>{ clock }</time><span>{ label }</span>
            </button>
        </li>
    }
}

fn entries(entries: Html) -> Html {
    html! { <ol class="entries">{ entries }</ol> }
}

/// A beat, which a click goes to and explains.
fn beat_entry(Props { lab, focus }: &Props, index: usize, is_current: bool) -> Html {
    let beat = &focus.story[index];
    let at = beat.at;
    let onclick = lab.on(move |lab| go_to(lab, at, Selection::Beat(index)));
    entry(tone_class(beat.tone), focus.run.clock(at), beat.headline.clone(), is_current, onclick)
}

fn go_to(lab: &Lab, at: Time, selection: Selection) {
    lab.player.pause();
    lab.player.seek(at);
    lab.select(selection);
}
