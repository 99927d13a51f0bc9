//! Keeps the address and the page in step, so that a link, a reload and the Back button lose nothing.
//!
//! The fragment holds the scenario. The query holds the view and the partition. What changes too fast for the address
//! (the playhead, and the last keystrokes) is left in session storage when the page goes away.

use gloo_events::EventListener;
use gloo_timers::callback::Timeout;
use isrlab_engine::{PartitionIx, Time};
use isrlab_scenario::link::{self, Link};
use isrlab_scenario::names;
use isrlab_scene::SCENES;
use isrlab_ui::Shared;
use yew::prelude::*;

use crate::browser::{self, window};
use crate::lab::Lab;
use crate::registry::{self, SANDBOX, VIEWS};
use crate::state::{Change, Cue, State};

/// Browsers refuse to change the address many times a second.
const QUIET_MS: u32 = 300;
/// Lines: the fragment that it belongs to, the playhead, whether it was playing, and then the text.
const PARTING: &str = "isrlab.1.parting";

/// The state that the address stands for.
pub fn restore() -> State {
    let mut state = State::default();
    let fragment = fragment();
    let mut opened = read(&fragment);
    let parting = browser::was_revisited().then(|| browser::session()?.get_item(PARTING).ok()?).flatten();
    let mut cue = None;
    if let (Ok(link), Some((at, play, text))) = (&mut opened, parting.as_deref().and_then(|it| parted(it, &fragment))) {
        link.text = text.to_owned();
        cue = Some(Shared::new(Cue { at, play }));
    }
    state.apply(Change::Open(opened));
    state.cue = cue.or(state.cue);
    for change in follow_query(&state) {
        state.apply(change);
    }
    state
}

fn fragment() -> String {
    window().location().hash().unwrap_or_default()
}

fn read(fragment: &str) -> Result<Link, link::LinkError> {
    if fragment.is_empty() { Ok(Link { text: SCENES[0].1.into(), ..Link::default() }) } else { link::decode(fragment) }
}

fn parted<'a>(parting: &'a str, fragment: &str) -> Option<(Time, bool, &'a str)> {
    let mut lines = parting.splitn(4, '\n');
    lines.next().filter(|&line| line == fragment)?;
    Some((lines.next()?.parse().ok()?, lines.next()? == "true", lines.next()?))
}

fn view_in_query() -> Option<&'static str> {
    Some(registry::find(VIEWS, &browser::query("view")?)?.id)
}

fn follow_query(state: &State) -> impl Iterator<Item = Change> + use<> {
    let partition = state.scenario.as_ref().zip(browser::query("partition")).and_then(|(scenario, wanted)| {
        let mut all = (0..scenario.spec.partitions.len()).map(PartitionIx::new);
        all.find(|&partition| names::partition(&scenario.spec, partition) == wanted)
    });
    let view = view_in_query().filter(|_| state.bad_link.is_none());
    view.map(Change::View).into_iter().chain(partition.map(Change::Partition))
}

/// The present address with this state's scenario in it.
pub fn link(state: &State, at: Option<Time>) -> Option<String> {
    let compare = if state.view == "compare" { state.compare.clone() } else { Vec::new() };
    let link = Link { text: state.text.to_string(), at, compare };
    link.fits().then(|| without_fragment() + &link::encode(&link))
}

fn without_fragment() -> String {
    let address = window().location().href().unwrap_or_default();
    address.split('#').next().unwrap_or_default().to_owned()
}

#[hook]
pub fn use_address(lab: &Lab) {
    let latest = use_mut_ref(|| lab.clone());
    latest.replace(lab.clone());
    // The fragment as the page last read or wrote it.
    let known = use_mut_ref(fragment);
    let state = &lab.state;

    let (written, current) = (known.clone(), latest.clone());
    let first = use_mut_ref(|| true);
    let document = (state.text.clone(), state.compare.clone(), state.bad_link, state.view == "compare");
    use_effect_with(document, move |_| {
        let write = move || {
            let state = current.borrow().state.clone();
            let untouched = state.text == SCENES[0].1 && state.view != "compare";
            let address = if untouched { None } else { link(&state, None) };
            if state.bad_link.is_none() {
                browser::set_address(&address.unwrap_or_else(without_fragment), false);
                written.replace(fragment());
            }
        };
        let timer = (!first.replace(false)).then(|| Timeout::new(QUIET_MS, write));
        move || drop(timer)
    });

    use_effect_with(state.view, |&view| {
        if view_in_query().unwrap_or(SANDBOX) != view {
            let query = if view == SANDBOX { String::new() } else { format!("?view={view}") };
            browser::set_address(&(window().location().pathname().unwrap_or_default() + &query + &fragment()), true);
            window().scroll_to_with_x_and_y(0.0, 0.0);
        }
    });
    let staged = state.scenario.as_ref().filter(|it| (1..it.spec.partitions.len()).contains(&state.partition.index()));
    let partition = staged.map(|scenario| names::partition(&scenario.spec, state.partition));
    use_effect_with((partition, state.view), |(partition, _)| browser::set_query("partition", partition.as_deref()));

    use_effect_with((), move |()| {
        let (lab, seen) = (latest.clone(), known.clone());
        let moved = EventListener::new(&window(), "popstate", move |event| {
            let lab = lab.borrow().clone();
            // Our own entries are views of the one document. Any other is a link that the reader has entered.
            if browser::is_own_entry(event) {
                lab.show(view_in_query().unwrap_or(SANDBOX));
                browser::set_address(&(without_fragment() + &seen.borrow()), false);
            } else {
                seen.replace(fragment());
                let mut opened = State::default();
                opened.apply(Change::Open(read(&fragment())));
                lab.dispatch(Change::Open(read(&fragment())));
                follow_query(&opened).for_each(|change| lab.dispatch(change));
            }
        });
        let leaving = EventListener::new(&window(), "pagehide", move |_| {
            let Ok(lab) = latest.try_borrow() else { return };
            let parting =
                format!("{}\n{}\n{}\n{}", known.borrow(), lab.player.time(), lab.player.playing(), lab.state.text);
            if let Some(session) = browser::session() {
                let _ = session.set_item(PARTING, &parting).or_else(|_| session.remove_item(PARTING));
            }
        });
        move || drop((moved, leaving))
    });
}
