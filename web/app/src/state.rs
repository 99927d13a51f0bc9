//! What the page shows, and the changes that stay within one entry of the browser's history.

use std::rc::Rc;

use isrlab_engine::{BrokerIx, Flight, Node, Offset, PartitionIx, ProducerIx, RecordId, Spec, Time};
use isrlab_scenario::link::LinkError;
use isrlab_scenario::{Diagnostic, Scenario, names, parse};
use isrlab_ui::Shared;
use yew::prelude::*;

use crate::browser;
use crate::navigation::{Draft, Id};
use crate::place::{PARTITION, Pairs, Place};
use crate::registry::{self, TABS};
use crate::sandbox::TAB;
use crate::undo::UndoHistory;

/// Where the browser keeps the choice of detail. boot.js reads it too.
const DETAIL: &str = "isrlab.1.detail";
const EVERYTHING: &str = "everything";

#[derive(Clone, Default, PartialEq)]
pub struct State {
    /// The entry of the browser's history that is shown.
    pub entry: Id,
    pub place: Place,
    /// Why the link of this entry could not be opened. It is shown in place of the view.
    pub bad_link: Option<LinkError>,
    /// Whether the reader has switched from the essentials to every control and every part of the stage.
    pub shows_everything: bool,
    /// What a view offers to Embed, if that is not the sandbox's scenario.
    pub figure: Option<AttrValue>,

    /// Which scenario the sandbox has. It keeps its id through every edit.
    pub draft: Id,
    pub text: AttrValue,
    pub undo: UndoHistory,
    /// The last text that parsed, and what it parsed to. It stays up while there are `errors`.
    pub good_text: AttrValue,
    pub scenario: Option<Shared<Scenario>>,
    pub errors: Rc<Vec<Diagnostic>>,
    /// The one that the place names.
    pub partition: PartitionIx,
    /// Whether that is there as the run's worst, and not by the reader's choice. It then changes with the run.
    pub follows_worst: bool,
    /// It belongs to the present run and partition, and goes when they do.
    pub selection: Option<Selection>,
    /// Where to put the playhead once the run is ready.
    pub cue: Option<Playhead>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Playhead {
    pub at: Time,
    pub playing: bool,
}

impl Playhead {
    /// Paused at `at`, or else playing from the start.
    pub fn opening(at: Option<Time>) -> Self {
        Self { at: at.unwrap_or(0), playing: at.is_none() }
    }
}

/// What the reader has pointed at.
#[derive(Clone, PartialEq)]
pub enum Selection {
    /// An index into the story of the partition on the stage.
    Beat(usize),
    Broker(BrokerIx),
    Client(Node),
    Controller,
    Record {
        broker: BrokerIx,
        offset: Offset,
        producer: ProducerIx,
        id: RecordId,
    },
    Message(Shared<Flight>),
}

pub enum Change {
    Edit(String),
    /// An edit that is undone together with those just before it of the same gesture: a drag, or typing.
    Continue(&'static str, String),
    /// Ends a gesture.
    Settle,
    Undo,
    Redo,
    Cue(Option<Playhead>),
    Param(&'static str, Option<String>),
    Compare(Pairs),
    Document(Option<AttrValue>),
    Figure(Option<AttrValue>),
    Tab(Option<&'static str>),
    Partition(PartitionIx),
    WorstPartition(PartitionIx),
    Select(Option<Selection>),
    ShowEverything(bool),
}

impl State {
    /// With what the browser remembers of the reader's choices.
    pub fn remembered() -> Self {
        Self { shows_everything: browser::stored(DETAIL).as_deref() == Some(EVERYTHING), ..Self::default() }
    }

    /// The open tab of the sandbox's panel.
    pub fn tab(&self) -> Option<&'static str> {
        Some(registry::find(TABS, self.place.param(TAB)?)?.id)
    }

    pub fn apply(&mut self, change: Change) {
        match change {
            Change::Edit(text) => self.edit(None, text),
            Change::Continue(gesture, text) => self.edit(Some(gesture), text),
            Change::Settle => self.undo.end_gesture(),
            Change::Undo => self.undo.undo(&self.text).into_iter().for_each(|text| self.load(text)),
            Change::Redo => self.undo.redo(&self.text).into_iter().for_each(|text| self.load(text)),
            Change::Cue(cue) => self.cue = cue,
            Change::Param(name, value) => self.set_param(name, value.as_deref()),
            Change::Compare(settings) => self.place.compare = settings,
            Change::Document(text) => self.place.document = text,
            Change::Figure(text) => self.figure = text,
            Change::ShowEverything(everything) => {
                self.shows_everything = everything;
                browser::store(DETAIL, if everything { EVERYTHING } else { "essentials" });
            }
            Change::Tab(id) => self.set_param(TAB, id),
            Change::Partition(partition) | Change::WorstPartition(partition) => {
                self.follows_worst = matches!(change, Change::WorstPartition(_));
                self.stage(Some(partition));
            }
            Change::Select(selection) => {
                if let Some(selection) = &selection {
                    self.set_param(TAB, Some(if matches!(selection, Selection::Beat(_)) { "why" } else { "inspect" }));
                }
                self.selection = selection;
            }
        }
    }

    /// Shows `place`, with `draft` in the sandbox if that is to change.
    pub fn arrive(&mut self, entry: Id, place: Place, draft: Option<Draft>) {
        (self.entry, self.place, self.bad_link) = (entry, place, None);
        if let Some(draft) = draft {
            // The last good run is another scenario's, and must not pass for this one.
            (self.draft, self.undo, self.cue, self.scenario) = (draft.id, draft.undo, Some(draft.playhead), None);
            self.follows_worst = false;
            self.load(draft.text);
        }
        self.find_partition();
        if self.scenario.is_none() {
            self.set_param(TAB, Some("scenario"));
        }
    }

    fn edit(&mut self, gesture: Option<&'static str>, text: String) {
        if text != *self.text {
            self.undo.record(&self.text, gesture);
            self.load(text.into());
        }
    }

    fn load(&mut self, text: AttrValue) {
        match parse(&text) {
            Ok(scenario) => {
                (self.scenario, self.errors, self.selection) = (Some(Shared::new(scenario)), Rc::default(), None);
                self.good_text = text.clone();
                self.find_partition();
            }
            Err(errors) => self.errors = Rc::new(errors),
        }
        self.text = text;
    }

    fn set_param(&mut self, name: &str, value: Option<&str>) {
        self.place = std::mem::take(&mut self.place).with(name, value);
    }

    /// Finds the partition by its name, since an edit may have changed its index.
    fn find_partition(&mut self) {
        if let Some(scenario) = self.scenario.as_ref().filter(|_| self.place.param_names().contains(&PARTITION)) {
            let name = self.place.param(PARTITION);
            let named = names::find_partition(&scenario.spec, name).ok().filter(|_| name.is_some());
            self.stage(named);
        }
    }

    fn stage(&mut self, chosen: Option<PartitionIx>) {
        let Some(Shared(scenario)) = self.scenario.clone() else { return };
        let (partition, least) = (chosen.unwrap_or_default(), usize::from(!has_many_partitions(&scenario.spec)));
        // Of a few partitions the first is the default, and needs no name. Of many, the worst is.
        let is_named = chosen.is_some() && (least..scenario.spec.partitions.len()).contains(&partition.index());
        self.set_param(PARTITION, is_named.then(|| names::partition(&scenario.spec, partition)).as_deref());
        if std::mem::replace(&mut self.partition, partition) != partition {
            self.selection = None;
        }
    }
}

/// Whether the sandbox leads with a summary, and stages the worst partition unless one is chosen.
pub fn has_many_partitions(spec: &Spec) -> bool {
    spec.shown_partitions() > 4 && spec.recovery.mirrors.is_empty()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn draft(text: &'static str) -> Option<Draft> {
        Some(Draft { text: text.into(), ..Draft::default() })
    }

    fn opened(text: &'static str) -> State {
        let mut state = State::default();
        state.arrive(1, Place::default(), draft(text));
        state
    }

    #[test]
    fn a_drag_is_undone_as_one_edit() {
        let mut state = opened("topic a");
        state.apply(Change::Continue("drag", "topic b".into()));
        state.apply(Change::Continue("drag", "topic c".into()));
        state.apply(Change::Undo);
        assert_eq!((state.text.as_str(), state.undo.can_undo()), ("topic a", false));
        state.apply(Change::Redo);
        assert_eq!(state.text.as_str(), "topic c");
    }

    #[test]
    fn a_typo_keeps_the_last_good_run_and_another_document_does_not() {
        let mut state = opened("topic a");
        state.apply(Change::Edit("topik a".into()));
        assert!(state.scenario.is_some() && !state.errors.is_empty());
        state.arrive(2, Place::default(), draft("topik b"));
        assert!(state.scenario.is_none());
    }

    #[test]
    fn the_partition_stays_on_the_stage_when_a_topic_is_added_above_it() {
        let mut state = opened("topic a-b partitions=3");
        state.apply(Change::Partition(PartitionIx(2)));
        state.apply(Change::Edit("topic new partitions=2\ntopic a-b partitions=3".into()));
        assert_eq!((state.partition, state.place.param(PARTITION)), (PartitionIx(4), Some("a-b-2")));
        state.apply(Change::Edit("topic new partitions=9".into()));
        assert_eq!((state.partition, state.place.param(PARTITION)), (PartitionIx(0), None));
    }
}
