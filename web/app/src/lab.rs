//! What every part of the page can reach: the state, the run of its scenario, and the sandbox's player.

use std::rc::Rc;

use isrlab_engine::Time;
use isrlab_scenario::link::Link;
use isrlab_ui::{Focus, Player, Shared};
use yew::prelude::*;

use crate::state::{Change, Selection, State};

#[derive(Clone, PartialEq)]
pub struct Lab {
    pub state: Shared<State>,
    /// The partition on the stage, in the last run that was finished.
    pub focus: Option<Shared<Focus>>,
    /// In percent, while a long run is being computed.
    pub progress: Option<u8>,
    pub player: Player,
    dispatcher: UseReducerDispatcher<State>,
}

impl Lab {
    pub fn dispatch(&self, change: Change) {
        // Before the text is read or run, which is where a panic would come from.
        if let Change::Edit(text) | Change::Continue(_, text) | Change::Open(Ok(Link { text, .. })) = &change {
            crate::browser::keep_for_crash(text);
        }
        self.dispatcher.dispatch(change);
    }

    /// Replaces the scenario text; the playhead stays.
    pub fn edit(&self, text: String) {
        self.dispatch(Change::Edit(text));
    }

    /// Shows `text` in the sandbox: paused at `at`, or else playing from the start. It can be undone.
    pub fn open(&self, text: impl Into<String>, at: Option<Time>) {
        self.dispatch(Change::Open(Ok(Link { text: text.into(), at, compare: Vec::new() })));
    }

    /// Points at something in the present run, and opens the tab that tells about it.
    pub fn select(&self, selection: Selection) {
        if self.progress.is_none() {
            self.dispatch(Change::Select(Some(selection)));
        }
    }

    /// Goes to the view with this id.
    pub fn show(&self, view: &'static str) {
        self.dispatch(Change::View(view));
    }

    /// The address that opens the present text, view and playhead, unless the text is too large for one.
    pub fn link(&self) -> Option<String> {
        crate::address::link(&self.state, Some(self.player.time()))
    }

    /// A listener that acts on the lab.
    pub fn on<E: 'static>(&self, act: impl Fn(&Self) + 'static) -> Callback<E> {
        let lab = self.clone();
        Callback::from(move |_| act(&lab))
    }
}

#[hook]
pub fn use_lab() -> Lab {
    use_context().expect("the shell provides the lab")
}

/// Makes the lab; for the shell alone.
#[hook]
pub fn use_new_lab() -> Lab {
    let reducer = use_reducer(crate::address::restore);
    let latest = use_mut_ref(|| Shared(Rc::new(State::default())));
    if **latest.borrow() != *reducer {
        latest.replace(Shared::new((*reducer).clone()));
    }
    let state = latest.borrow().clone();
    // For the texts that no change carries: the first, and those of undo and redo.
    use_memo(state.text.clone(), |text| crate::browser::keep_for_crash(text));
    let computed = isrlab_ui::use_run(state.scenario.clone());
    let focus = isrlab_ui::use_focus(computed.run, state.partition);
    let player = isrlab_ui::use_player(focus.as_ref());

    let cued = use_mut_ref(|| None);
    let (cue, playing) = (state.cue.clone(), player.clone());
    use_effect_with((cue, computed.progress.is_none()), move |(cue, ready)| {
        let Some(new) = cue.as_ref().filter(|_| *cued.borrow() != *cue) else { return };
        playing.pause();
        if *ready {
            cued.replace(cue.clone());
            playing.seek(new.at);
            if new.play && !playing.stepwise() {
                playing.play();
            }
        }
    });
    let watched = matches!(state.view, crate::registry::SANDBOX | "compare") && state.bad_link.is_none();
    use_effect_with((player.clone(), watched), |(player, watched)| player.set_visible(*watched));
    Lab { state, focus, progress: computed.progress, player, dispatcher: reducer.dispatcher() }
}
