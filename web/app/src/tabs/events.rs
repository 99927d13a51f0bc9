//! The whole story as a list.

use isrlab_ui::use_watch;
use yew::prelude::*;

use super::{Props, beat_entry, entries, text};

const PAGE: usize = 200;

#[component]
pub fn Events(props: &Props) -> Html {
    let focus = props.focus.clone();
    let latest = use_watch(&props.lab.player, move |player| {
        focus.story.partition_point(|beat| beat.at <= player.time()).saturating_sub(1)
    });
    let count = props.focus.story.len();
    let shown = latest / PAGE * PAGE..count.min((latest / PAGE + 1) * PAGE);
    html! {
        <div class="tab events">
            if shown.len() < count {
                { text("muted", format!("Events {} to {} of {count}. Move the playhead for the others.", shown.start + 1, shown.end)) }
            }
            { entries(shown.map(|index| beat_entry(props, index, index == latest)).collect()) }
        </div>
    }
}
