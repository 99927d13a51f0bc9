//! The column beside the stage. What a newcomer does not see of it at first loads on demand.

use isrlab_ui::{Focus, KEYS, Settings, Shared, lazy};
use yew::prelude::*;

use super::{details, essentials};
use crate::lab::{Lab, use_lab};
use crate::state::Change;

#[component]
pub fn Side() -> Html {
    let lab = use_lab();
    let column = use_node_ref();
    html! {
        <div class="side" ref={&column}>
            if let Some(focus) = lab.focus.as_ref().filter(|focus| is_about_recovery(focus)) {
                { lazy!(extras::answer, |focus: Shared<Focus>| html! { <super::answer::Card {focus} /> }) }
            }
            if let Some(focus) = lab.focus.as_ref().filter(|_| !lab.state.shows_everything) {
                { essentials::try_it(&lab, focus) }
            }
            if lab.state.shows_everything || lab.state.tab().is_some() {
                { lazy!(extras::side_details, |column: NodeRef| html! { <details::Details {column} /> }) }
            }
        </div>
    }
}

/// Whether the run has a standby, a backup, a group, or damage that every replica copies.
pub fn is_about_recovery(focus: &Focus) -> bool {
    focus.run.goes_beyond_replication() || focus.spec().consumers.iter().any(|it| it.config.group_id.is_some())
}

/// The controls of the first `count` of [`KEYS`].
pub fn controls(lab: &Lab, focus: &Shared<Focus>, count: usize) -> Html {
    let (changed, partition) = (lab.clone(), focus.partition);
    let onchange = move |(key, value): (&'static str, String)| {
        // The controls must stay with the topic that is being changed, though another may now fare worst.
        if changed.state.follows_worst {
            changed.dispatch(Change::Partition(partition));
        }
        changed.set(key, &value)
    };
    let keys: Vec<AttrValue> = KEYS[..count].iter().map(|&key| key.into()).collect();
    html! {
        <fieldset class="controls" disabled={!lab.is_editable()} onchange={lab.on(|lab| lab.dispatch(Change::Settle))}>
            <Settings {focus} {keys} for_topic=true {onchange} />
        </fieldset>
    }
}
