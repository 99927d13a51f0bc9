//! For a cluster of several partitions: the choice of the one on the stage, and the map of them all.

use std::cell::RefCell;
use std::ops::Range;

use isrlab_analysis::Cursor;
use isrlab_engine::PartitionIx;
use isrlab_scenario::names;
use isrlab_ui::{Focus, Icon, Pick, Shared, StepEdit, Subject, Timeline, picture, use_size, use_watch};
use web_sys::HtmlSelectElement;
use yew::prelude::*;

use super::{MAP, OUTCOMES};
use crate::lab::use_lab;
use crate::state::{Change, has_many_partitions};

/// The partitions that the list and the map hold at a time.
const PAGE: usize = 400;

/// The page that holds the partition on the stage.
fn page(focus: &Focus) -> Range<usize> {
    let first = focus.partition.index() / PAGE * PAGE;
    first..(first + PAGE).min(focus.spec().shown_partitions().max(focus.partition.index() + 1))
}

#[derive(Properties, PartialEq)]
pub struct Props {
    pub focus: Shared<Focus>,
}

#[component]
pub fn Picker(Props { focus }: &Props) -> Html {
    let lab = use_lab();
    let (spec, page) = (focus.spec(), page(focus));
    let (first, all) = (page.start, spec.shown_partitions());
    // Once the reader has used a list, it no longer follows its options' attributes.
    let list = use_node_ref();
    use_effect_with((list.clone(), focus.clone()), move |(list, focus)| {
        list.cast::<HtmlSelectElement>()
            .inspect(|list| list.set_selected_index((focus.partition.index() - first) as i32));
    });
    let chosen = lab.clone();
    let onchange = move |event: Event| {
        let index = event.target_unchecked_into::<HtmlSelectElement>().selected_index().max(0) as usize;
        chosen.dispatch(Change::Partition(PartitionIx::new(first + index)));
    };
    let shown = lab.state.place.param(MAP).map(|value| if value == OUTCOMES { OUTCOMES } else { "1" });
    let side = |label: &'static str, value: Option<&'static str>| {
        let onclick = lab.on(move |lab| lab.set_param(MAP, value));
        html! { <button type="button" aria-pressed={(value == shown).to_string()} {onclick}>{ label }</button> }
    };
    let turn = |icon: &'static str, label: &'static str, to: Option<usize>| {
        let onclick = lab.on(move |lab| lab.dispatch(Change::Partition(PartitionIx::new(to.unwrap_or(0)))));
        html! { <button type="button" class="btn square" aria-label={label} disabled={to.is_none()} {onclick}><Icon name={icon} /></button> }
    };
    html! {
        <div class="row picker">
            <div class="segmented">{ side("One partition", None) }{ (all > 1).then(|| side("Whole cluster", Some("1"))) }{ side("Outcomes", Some(OUTCOMES)) }</div>
            <select ref={list} class="btn" aria-label="Partition" {onchange}>
                for partition in page.clone().map(PartitionIx::new) {
                    <option>{ names::partition(spec, partition) }</option>
                }
            </select>
            if all > PAGE {
                { turn("previous", "Earlier partitions", first.checked_sub(PAGE)) }
                <span class="muted">{ format!("{}–{} of {all}", first + 1, page.end) }</span>
                { turn("next", "Later partitions", Some(page.end).filter(|&next| next < all)) }
            }
            if has_many_partitions(spec) {
                <super::outcomes::Summary {focus} />
            }
        </div>
    }
}

#[component]
pub fn ClusterMap(Props { focus }: &Props) -> Html {
    let lab = use_lab();
    let node = use_node_ref();
    let (width, _) = use_size(&node);
    // The map changes only with an event.
    let run = focus.run.clone();
    use_watch(&lab.player, move |player| run.events.partition_point(|event| event.0 <= player.time()));
    let cursor = use_memo(Shared(focus.run.clone()), |run| RefCell::new(Cursor::new(run.0.clone())));
    let onpick = use_callback(lab.clone(), |pick: Pick, lab| {
        if let Subject::Partition(partition) = pick.subject {
            lab.dispatch(Change::Partition(partition));
            lab.set_param(MAP, None);
        }
    });
    let map = (width > 0).then(|| {
        let mut cursor = cursor.borrow_mut();
        cursor.seek(lab.player.time(), 0);
        picture(isrlab_scene::map(cursor.sim(), page(focus), focus.partition, width), "scene", Some(&onpick))
    });
    html! { <div class="map" role="group" aria-label="Cluster map" tabindex="0"><div ref={node}>{ map }</div></div> }
}

#[derive(Properties, PartialEq)]
pub struct TimelineProps {
    pub focus: Shared<Focus>,
    pub onedit: Callback<StepEdit>,
}

#[component]
pub fn ClusterTimeline(TimelineProps { focus, onedit }: &TimelineProps) -> Html {
    let lab = use_lab();
    let lanes = use_callback(Shared(focus.run.clone()), |width, run| isrlab_scene::cluster_timeline(run, width));
    html! { <Timeline {focus} player={&lab.player} onedit={Some(onedit.clone())} lanes={Some(lanes)} /> }
}
