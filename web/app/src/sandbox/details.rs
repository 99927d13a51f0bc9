//! Beside the stage, beyond the essentials: the settings and their verdict, the counts, and the panel of tabs.

use isrlab_analysis::words;
use isrlab_ui::{Counts, Focus, Icon, Shared, Verdict};
use web_sys::Element;
use yew::prelude::*;

use crate::browser::document;
use crate::lab::{Lab, use_lab};
use crate::registry::{self, Entry, HUNT, MOVE, TABS};
use crate::state::{Change, Selection};

/// How many of the keys with a control the sandbox shows.
const SHOWN_KEYS: usize = 6;

#[derive(Properties, PartialEq)]
pub struct Props {
    /// The element that holds it.
    pub column: NodeRef,
}

#[component]
pub fn Details(Props { column }: &Props) -> Html {
    let lab = use_lab();
    let settings = use_node_ref();
    use_room_for_panel(&lab, column, &settings);
    html! {
        <>
            if let Some(focus) = lab.focus.as_ref().filter(|_| lab.state.shows_everything) {
                <details ref={settings} class="card settings-card" open=true>
                    <summary>
                        <h2 class="card-title">{ "Settings" }</h2>
                        <span class="muted unfolded">{ "apply to the whole run" }</span>
                        <span class="muted folded">{ digest(focus) }</span><Icon name="down" />
                    </summary>
                    { super::side::controls(&lab, focus, SHOWN_KEYS) }
                    <Verdict {focus}>
                        <button type="button" class="link" onclick={lab.on(|lab| lab.show(HUNT))}>{ "Find a way to lose data →" }</button>
                    </Verdict>
                </details>
                <section class="card counts-card" aria-label="Records">
                    <h2 class="card-title">{ "Records so far" }</h2>
                    <Counts {focus} player={&lab.player} />
                    { outlook(&lab, focus) }
                </section>
            }
            { panel(&lab) }
        </>
    }
}

/// In a column too short for both, the settings fold away while the panel is open. Below the stage, a selection
/// brings the panel into sight.
#[hook]
fn use_room_for_panel(lab: &Lab, column: &NodeRef, settings: &NodeRef) {
    use_effect_with(
        ((lab.state.tab().map(|tab| tab == "scenario"), lab.focus.is_some()), column.clone(), settings.clone()),
        |(_, column, settings)| {
            if let (Some(column), Some(settings)) = (column.cast::<Element>(), settings.cast::<Element>()) {
                let _ = settings.set_attribute("open", "");
                let is_cramped = column.scroll_height() > column.client_height();
                if is_cramped && matches!(column.query_selector(".panel-body"), Ok(Some(_))) {
                    let _ = settings.remove_attribute("open");
                }
            }
        },
    );
    use_effect_with(lab.state.selection.clone(), |selection| {
        selection.as_ref().and_then(bring_into_sight);
    });
}

/// A message is told of at the foot of the window, so for one it is the stage that must get out from under the panel.
fn bring_into_sight(selection: &Selection) -> Option<()> {
    let find = |selector| document().query_selector(selector).ok()?;
    let (panel, stage) = (find(".panel-body")?, find(".stage-card")?);
    let (area, stage_area) = (panel.get_bounding_client_rect(), stage.get_bounding_client_rect());
    if matches!(selection, Selection::Message(_)) {
        if area.left() < stage_area.right() && area.top() < stage_area.bottom() {
            stage.scroll_into_view_with_bool(true);
        }
    } else if area.top() as i32 > document().document_element()?.client_height() - 100 {
        panel.scroll_into_view_with_bool(false);
    }
    Some(())
}

/// The main settings in one line.
fn digest(focus: &Focus) -> String {
    let (spec, topic) = (focus.spec(), focus.topic());
    let producer = spec.producers.iter().find(|producer| producer.topic == topic);
    let acks = producer.map(|it| format!("acks={} · ", words::acks(it.config.acks))).unwrap_or_default();
    let (min_isr, lag) = (spec.topic_config(topic).min_insync_replicas, spec.cluster.replica_lag_time_max);
    format!("{acks}min ISR {min_isr} · lag limit {}", words::limit(lag))
}

/// How the run ends, so that a setting's effect shows wherever the playhead is.
fn outlook(lab: &Lab, focus: &Shared<Focus>) -> Html {
    let end = focus.run.counts_at(focus.run.end());
    html! {
        <div class="outlook">
            { format!("By the end: {} rejected, ", end.rejected) }
            <b class={if end.lost > 0 { "bad" } else { "good" }}>
                { if end.lost > 0 { words::count(end.lost, "record") + " lost" } else { "nothing lost".to_owned() } }
            </b>
            { ". " }
            <button type="button" class="link" onclick={lab.on(|lab| lab.set_param(super::MAP, Some(super::OUTCOMES)))}>{ "By topic" }</button>
            if !super::side::is_about_recovery(focus) {
                { " · " }<super::answer::Link {focus} />
            }
        </div>
    }
}

fn panel(lab: &Lab) -> Html {
    let open = lab.state.tab().and_then(|id| registry::find(TABS, id));
    let tab = |tab: &'static Entry| {
        let is_open = lab.state.tab() == Some(tab.id);
        let onclick = lab.on(move |lab| lab.dispatch(Change::Tab((!is_open).then_some(tab.id))));
        html! { <button type="button" aria-expanded={is_open.to_string()} {onclick}>{ tab.label }</button> }
    };
    // The row has no room for another tab, so this one is opened from the Operate menu.
    let is_listed = |tab: &&Entry| tab.id != MOVE || lab.state.tab() == Some(MOVE);
    let has_message = lab.state.tab() == Some("inspect") && matches!(lab.state.selection, Some(Selection::Message(_)));
    html! {
        <section class={classes!("card", "panel", has_message.then_some("has-message"))} aria-label="Details" data-tab={lab.state.tab()}>
            <h2 class="card-title">{ "Look deeper" }</h2>
            <div class="tabs">
                { TABS.iter().filter(is_listed).map(tab).collect::<Html>() }
                if !lab.state.shows_everything || has_message {
                    <button type="button" aria-label="Close the details" onclick={lab.on(|lab| lab.dispatch(Change::Tab(None)))}>
                        <Icon name="close" />
                    </button>
                }
            </div>
            if let Some(open) = open {
                <div key={open.id} class="panel-body" role="group" aria-label={open.label} tabindex="0">{ (open.render)() }</div>
            }
        </section>
    }
}
