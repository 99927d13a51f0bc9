//! The menu of the scenarios that this browser had open last.

use isrlab_analysis::words;
use isrlab_ui::Icon;
use yew::prelude::*;

use super::menus::Which;
use super::toolbar::Props;
use crate::browser;
use crate::dialog::{Item, below};
use crate::lab::{Lab, use_lab};
use crate::navigation::recent::{self, Recent};

/// It is there only while it has something to offer.
#[component]
pub fn RecentButton(Props { open_menu }: &Props) -> Html {
    let lab = use_lab();
    let forgotten_at = use_state_eq(|| None);
    let has_any = use_memo((lab.state.entry, *forgotten_at), |_| others(&lab).next().is_some());
    let (forgotten_at, entry) = (forgotten_at.setter(), lab.state.entry);
    let which = Which::Recent(Callback::from(move |()| forgotten_at.set(Some(entry))));
    let onclick = open_menu.reform(move |event: MouseEvent| (which.clone(), below(&event)));
    html! {
        if *has_any {
            <button type="button" class="btn" aria-haspopup="dialog" {onclick}>{ "Recent" }<Icon name="down" /></button>
        }
    }
}

/// All but the one that is open.
fn others(lab: &Lab) -> impl Iterator<Item = Recent> {
    recent::list().into_iter().filter(|recent| recent.text != *lab.state.text)
}

pub fn items(lab: &Lab, onforget: &Callback<()>) -> Vec<Item> {
    let now = browser::now_ms() / 1_000;
    let item = move |Recent { time, title, text, .. }| {
        let hint = format!("{}, {}", words::count(text.lines().count(), "line"), ago(now.saturating_sub(time)));
        Item::new(title, hint, lab.on(move |lab| lab.open(text.clone(), None)))
    };
    let forget =
        Item::new("Forget these", "They are kept only in this browser", onforget.reform(|()| recent::forget()));
    others(lab).map(item).chain([forget]).collect()
}

fn ago(seconds: u64) -> String {
    let unit = [("day", 86_400), ("hour", 3_600), ("minute", 60)].into_iter().find(|&(_, length)| seconds >= length);
    unit.map_or("just now".into(), |(name, length)| words::count(seconds / length, name) + " ago")
}
