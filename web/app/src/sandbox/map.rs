//! For a cluster of several partitions: the choice of the one on the stage, and the map of them all.

use std::cell::RefCell;
use std::ops::Range;

use isrlab_analysis::Cursor;
use isrlab_engine::PartitionIx;
use isrlab_scenario::names;
use isrlab_ui::{Focus, Icon, Pick, Shared, Subject, picture, use_size, use_watch};
use web_sys::HtmlSelectElement;
use yew::prelude::*;

use crate::lab::use_lab;
use crate::state::Change;

/// The partitions that the list and the map hold at a time.
const PAGE: usize = 400;

/// The page that holds the partition on the stage.
fn page(focus: &Focus) -> Range<usize> {
    let first = focus.partition.index() / PAGE * PAGE;
    first..(first + PAGE).min(focus.spec().partitions.len())
}

#[derive(Properties, PartialEq)]
pub struct Props {
    pub focus: Shared<Focus>,
    #[prop_or_default]
    pub on_map: bool,
    /// Asked to show the map, or the stage.
    pub onmap: Callback<bool>,
}

#[component]
pub fn Picker(Props { focus, on_map, onmap }: &Props) -> Html {
    let lab = use_lab();
    let (spec, page) = (focus.spec(), page(focus));
    let (first, all) = (page.start, spec.partitions.len());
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
    let side = |label: &'static str, map: bool| {
        html! { <button type="button" aria-pressed={(map == *on_map).to_string()} onclick={onmap.reform(move |_| map)}>{ label }</button> }
    };
    let turn = |icon: &'static str, label: &'static str, to: Option<usize>| {
        let onclick = lab.on(move |lab| lab.dispatch(Change::Partition(PartitionIx::new(to.unwrap_or(0)))));
        html! { <button type="button" class="btn square" aria-label={label} disabled={to.is_none()} {onclick}><Icon name={icon} /></button> }
    };
    html! {
        <div class="row picker">
            <div class="segmented">{ side("One partition", false) }{ side("Whole cluster", true) }</div>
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
        </div>
    }
}

#[component]
pub fn ClusterMap(Props { focus, onmap, .. }: &Props) -> Html {
    let lab = use_lab();
    let node = use_node_ref();
    let (width, _) = use_size(&node);
    // The map changes only with an event.
    let run = focus.run.clone();
    use_watch(&lab.player, move |player| run.events.partition_point(|event| event.0 <= player.time()));
    let cursor = use_memo(Shared(focus.run.clone()), |run| RefCell::new(Cursor::new(run.0.clone())));
    let onpick = use_callback((lab.clone(), onmap.clone()), |pick: Pick, (lab, onmap)| {
        if let Subject::Partition(partition) = pick.subject {
            lab.dispatch(Change::Partition(partition));
            onmap.emit(false);
        }
    });
    let map = (width > 0).then(|| {
        let mut cursor = cursor.borrow_mut();
        cursor.seek(lab.player.time(), 0);
        picture(isrlab_scene::map(cursor.sim(), page(focus), focus.partition, width), "scene", Some(&onpick))
    });
    html! { <div class="map" role="group" aria-label="Cluster map" tabindex="0"><div ref={node}>{ map }</div></div> }
}
