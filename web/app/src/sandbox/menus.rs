//! The sandbox's menus. Their code loads when the first is opened, so a button only names the one that it opens.

use isrlab_engine::Version;
use isrlab_scenario::{edit, names, parse};
use isrlab_scene::{Point, SCENES};
use isrlab_ui::Subject;
use yew::prelude::*;

use super::{disasters, faults, grow, operations, recent};
use crate::dialog::{Item, Menu};
use crate::lab::{Lab, use_lab};

/// What there is to see in each of the scenes, in their order.
const HINTS: [&str; SCENES.len()] = [
    "The ISR shrinks, writes bounce, a leader is elected",
    "The leader crashes and nothing is lost",
    "It keeps fetching and still leaves the ISR",
    "acks=all, and only one copy",
    "The leader acknowledges alone, then dies",
    "Back online sooner, at the cost of records",
];

#[derive(Clone, PartialEq)]
pub enum Which {
    Scenes,
    /// With what to tell once the recent scenarios have been forgotten.
    Recent(Callback<()>),
    Additions,
    Versions,
    Operations,
    /// The faults behind a button on the stage.
    Faults(Subject),
    /// The changes to the timed line with this number.
    Step(u32),
}

/// Opens a menu at this place.
pub type OpenMenu = Callback<(Which, Point)>;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub which: Which,
    pub at: Point,
    pub onclose: Callback<()>,
}

#[component]
pub fn Opened(Props { which, at, onclose }: &Props) -> Html {
    let lab = use_lab();
    // A fault goes at the playhead, so that must stand still while one is chosen.
    let held = lab.clone();
    use_effect_with((), move |()| {
        held.player.set_visible(false);
        move || held.release_player()
    });
    let content = use_memo(which.clone(), |which| match *which {
        Which::Scenes => Some(("Scenes".to_owned(), scenes(&lab))),
        Which::Recent(ref onforget) => Some(("Recent scenarios".to_owned(), recent::items(&lab, onforget))),
        Which::Additions => Some(("Add to the cluster".to_owned(), grow::items(&lab))),
        Which::Versions => Some(("Whose rules apply".to_owned(), versions(&lab))),
        Which::Operations => operations::menu(&lab),
        Which::Faults(subject) => disasters::menu(&lab, subject).or_else(|| faults::menu(&lab, subject)),
        Which::Step(line) => faults::step_menu(&lab, line),
    });
    let Some((title, items)) = (*content).clone() else {
        onclose.emit(());
        return Html::default();
    };
    html! { <Menu {title} at={*at} {items} {onclose} /> }
}

fn versions(lab: &Lab) -> Vec<Item> {
    let versions = [
        (Version::V4_4, "With eligible leader replicas (ELR)"),
        (Version::V3_9, "No ELR: the last replica in the ISR stays in it"),
        (Version::V3_6, "No ELR, and the high watermark moves on below min ISR"),
    ];
    let item = |(version, hint): (Version, &'static str)| {
        let name = names::version(version);
        let choose = lab.on(move |lab| lab.edit(edit::set(&lab.state.text, "kafka", name)));
        Item::new(format!("Kafka {name}"), hint, choose)
    };
    versions.map(item).into()
}

fn scenes(lab: &Lab) -> Vec<Item> {
    let item = |((id, text), hint): ((&str, &'static str), &'static str)| {
        let label = parse(text).ok().and_then(|scenario| scenario.title).unwrap_or_else(|| id.to_owned());
        Item::new(label, hint, lab.on(move |lab| lab.open(text, None)))
    };
    SCENES.into_iter().zip(HINTS).map(item).collect()
}
