//! What every part of the page can reach: the state, the run of its scenario, and the sandbox's player.

use isrlab_engine::Time;
use isrlab_scenario::edit;
use isrlab_ui::{Focus, Player, Shared};
use yew::prelude::*;

use crate::navigation::{self, Navigator};
use crate::place::{PARTITION, Place};
use crate::registry::{COMPARE, SANDBOX};
use crate::sandbox::TAB;
use crate::state::{Change, Playhead, Selection, State};

pub use crate::share::use_figure;

#[derive(Clone, PartialEq)]
pub struct Lab {
    pub state: Shared<State>,
    /// The partition on the stage, in the last run that was finished.
    pub focus: Option<Shared<Focus>>,
    /// In percent, while a long run is being computed.
    pub progress: Option<u8>,
    /// Whether the reader has cancelled that, and how to; `false` starts it again.
    pub is_cancelled: bool,
    pub cancel: Callback<bool>,
    pub player: Player,
    navigator: Shared<Navigator>,
}

impl Lab {
    /// Changes what the present entry of the history shows.
    pub fn dispatch(&self, change: Change) {
        self.navigator.0.apply(change);
    }

    /// Replaces the scenario text; the playhead stays.
    pub fn edit(&self, text: String) {
        self.dispatch(Change::Edit(text));
    }

    /// Whether the picture is that of the text. If not, a control would change the text unseen, and must be disabled.
    pub fn is_editable(&self) -> bool {
        self.state.errors.is_empty() && self.focus.is_some()
    }

    /// Changes a setting that is shown for the topic on the stage, and leaves the other topics alone.
    pub fn set(&self, key: &'static str, value: &str) {
        let Some(focus) = self.focus.as_ref().filter(|_| self.is_editable()) else { return };
        let text = edit::set_for_topic(&self.state.text, focus.spec(), focus.topic(), key, value);
        let is_dragged = matches!(key, "replica.lag.time.max.ms" | "rate");
        self.dispatch(if is_dragged { Change::Continue(key, text) } else { Change::Edit(text) });
    }

    /// Sets or removes one of the view's parameters, which its address then holds.
    pub fn set_param(&self, name: &'static str, value: Option<&str>) {
        self.dispatch(Change::Param(name, value.map(String::from)));
    }

    /// Changes the view's own document, which its address then holds.
    pub fn set_document(&self, text: Option<AttrValue>) {
        self.dispatch(Change::Document(text));
    }

    /// Shows `text` in the sandbox as a new document: paused at `at`, or else playing from the start.
    pub fn open(&self, text: impl Into<String>, at: Option<Time>) {
        self.open_at(Place::new(SANDBOX).with(TAB, self.state.tab()), text.into(), at);
    }

    /// Shows `text` as a new document in the view with this id.
    pub fn open_in(&self, view: &'static str, text: String) {
        self.open_at(Place::new(view), text, None);
    }

    /// Shows `text` as a new document at `place`. Back leads to the one before, and Undo to its text.
    pub fn open_at(&self, place: Place, text: String, at: Option<Time>) {
        let (mut draft, before) = (navigation::new_draft(text, Playhead::opening(at)), self.navigator.state());
        if draft.text != before.text {
            draft.undo.record(&before.text, None);
        }
        self.navigator.go(place, Some(draft), 0);
    }

    /// Goes to `place` in a new entry of the history.
    pub fn go(&self, place: Place) {
        self.navigator.go(place, None, 0);
    }

    /// Where the reader last was among the places that `fit`.
    pub fn last_place(&self, fits: &dyn Fn(&Place) -> bool) -> Option<Place> {
        self.navigator.recall(fits).map(|(place, _)| place)
    }

    /// Goes to where the reader last was among the places that `fit`, or else to `first`.
    pub fn go_back_to(&self, fits: &dyn Fn(&Place) -> bool, first: Place) {
        let (mut place, scroll) = self.navigator.recall(fits).unwrap_or((first, 0));
        let state = self.navigator.state();
        // The views of the scenario share the partition on the stage.
        if state.place.param_names().contains(&PARTITION) && state.bad_link.is_none() {
            place = place.with(PARTITION, state.place.param(PARTITION));
        }
        if place != state.place || state.bad_link.is_some() {
            self.navigator.go(place, None, scroll);
        }
    }

    /// Goes to the view with this id, as the reader left it.
    pub fn show(&self, view: &'static str) {
        self.go_back_to(&|place| place.view == view, Place::new(view));
    }

    /// Whether the view plays the sandbox's scenario.
    pub fn shows_player(&self) -> bool {
        matches!(self.state.place.view, SANDBOX | COMPARE) && self.state.bad_link.is_none()
    }

    /// Lets the player go on after a menu has held it, unless the reader has gone to a view without it meanwhile.
    pub fn release_player(&self) {
        self.player.set_visible(Self { state: self.navigator.state(), ..self.clone() }.shows_player());
    }

    /// Points at something in the present run, and opens the tab that tells about it.
    pub fn select(&self, selection: Selection) {
        if self.progress.is_none() {
            self.dispatch(Change::Select(Some(selection)));
        }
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
    let redraw = use_force_update();
    let navigator = Shared(use_memo((), |()| Navigator::start(redraw)));
    use_memo(navigator.clone(), |navigator| navigator.0.listen());
    let state = navigator.state();
    // For the texts that no change carries: those of Undo and Redo.
    use_memo(state.text.clone(), |text| crate::browser::keep_for_crash(text));
    let computed = isrlab_ui::use_run_while(state.scenario.clone(), state.place.shows_scenario());
    let focus = isrlab_ui::use_focus(computed.run, state.partition);
    let player = isrlab_ui::use_player(focus.as_ref());
    navigator.player.get_or_init(|| player.clone());
    let isrlab_ui::Computed { progress, is_cancelled, cancel, .. } = computed;
    let lab = Lab { state, focus, progress, is_cancelled, cancel, player, navigator };

    let cued = lab.clone();
    use_effect_with(
        (lab.state.cue, lab.state.draft, lab.progress.is_none() && !lab.is_cancelled),
        move |&(cue, _, is_ready)| {
            let Some(cue) = cue else { return };
            cued.player.pause();
            if is_ready {
                cued.player.seek(cue.at);
                if cue.playing && !cued.player.stepwise() {
                    cued.player.play();
                }
                cued.dispatch(Change::Cue(None));
            }
        },
    );
    let shown = lab.clone();
    use_effect_with(lab.state.entry, move |_| shown.player.set_visible(shown.shows_player()));
    lab
}
