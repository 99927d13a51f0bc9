//! The page's state and its one reducer. The document is the scenario text: every control edits that.

use std::rc::Rc;

use isrlab_engine::{BrokerIx, Flight, Node, Offset, PartitionIx, ProducerIx, RecordId, Time};
use isrlab_scenario::link::{Link, LinkError};
use isrlab_scenario::{Diagnostic, Scenario, parse};
use isrlab_ui::Shared;
use yew::prelude::*;

use crate::registry::{self, SANDBOX, TABS, VIEWS};

const MOST_UNDOS: usize = 200;
/// Bytes of text that the undo history may hold beyond its newest entry.
const MOST_HISTORY: usize = 32 << 20;

#[derive(Clone, Default, PartialEq)]
pub struct State {
    pub text: AttrValue,
    /// The last text that parsed. It stays up while there are `errors`.
    pub scenario: Option<Shared<Scenario>>,
    pub errors: Rc<Vec<Diagnostic>>,
    /// Why the link in the address could not be opened.
    pub bad_link: Option<LinkError>,
    /// For a comparison, the other side's overrides.
    pub compare: Vec<(String, String)>,
    pub view: &'static str,
    /// The open tab of the sandbox's panel.
    pub tab: Option<&'static str>,
    /// The one on the stage.
    pub partition: PartitionIx,
    /// It belongs to the present run and partition, and goes when they do.
    pub selection: Option<Selection>,
    /// Where to put the playhead once the run is ready; a new one for each opening.
    pub cue: Option<Shared<Cue>>,
    undo: Vec<AttrValue>,
    redo: Vec<AttrValue>,
    /// The gesture that made the last edit.
    gesture: Option<&'static str>,
}

pub struct Cue {
    pub at: Time,
    pub play: bool,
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
    /// Another document, paused at its playhead if it has one.
    Open(Result<Link, LinkError>),
    /// Plays on from this time, once the run is ready.
    PlayFrom(Time),
    Undo,
    Redo,
    Compare(Vec<(String, String)>),
    View(&'static str),
    Tab(Option<&'static str>),
    Partition(PartitionIx),
    Select(Option<Selection>),
}

impl Reducible for State {
    type Action = Change;

    fn reduce(self: Rc<Self>, change: Change) -> Rc<Self> {
        let mut state = (*self).clone();
        state.apply(change);
        if state == *self { self } else { Rc::new(state) }
    }
}

impl State {
    pub fn can_undo(&self) -> bool {
        !self.undo.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.redo.is_empty()
    }

    pub fn apply(&mut self, change: Change) {
        match change {
            Change::Edit(text) => self.edit(None, text),
            Change::Continue(gesture, text) => self.edit(Some(gesture), text),
            Change::Settle => self.gesture = None,
            Change::Open(Ok(link)) => self.open(link),
            Change::Open(Err(error)) => (self.bad_link, self.view) = (Some(error), SANDBOX),
            Change::PlayFrom(at) => self.cue = Some(Shared::new(Cue { at, play: true })),
            Change::Undo => {
                if let Some(text) = self.undo.pop() {
                    self.redo.push(self.text.clone());
                    self.load(text);
                }
            }
            Change::Redo => {
                if let Some(text) = self.redo.pop() {
                    self.undo.push(self.text.clone());
                    self.load(text);
                }
            }
            Change::Compare(overrides) => self.compare = overrides,
            Change::View(id) => self.view = registry::find(VIEWS, id).map_or(SANDBOX, |view| view.id),
            Change::Tab(id) => self.tab = id,
            Change::Partition(partition) => (self.partition, self.selection) = (partition, None),
            Change::Select(selection) => {
                let tab = selection.as_ref().map(|it| if matches!(it, Selection::Beat(_)) { "why" } else { "inspect" });
                self.tab = tab.filter(|id| registry::find(TABS, id).is_some()).or(self.tab);
                self.selection = selection;
            }
        }
    }

    fn open(&mut self, link: Link) {
        if link.text != *self.text || self.scenario.is_none() || !self.errors.is_empty() {
            // The last good run is another document's, and must not pass for this one.
            self.scenario = None;
            self.remember();
            self.load(link.text.into());
        }
        if self.scenario.is_none() {
            self.tab = Some("scenario");
        }
        self.apply(Change::View(if link.compare.is_empty() { SANDBOX } else { "compare" }));
        self.cue = Some(Shared::new(Cue { at: link.at.unwrap_or(0), play: link.at.is_none() }));
        (self.compare, self.bad_link, self.partition, self.selection) = (link.compare, None, PartitionIx(0), None);
    }

    fn edit(&mut self, gesture: Option<&'static str>, text: String) {
        if text != *self.text {
            if gesture.is_none() || gesture != self.gesture {
                self.remember();
            }
            self.load(text.into());
            self.gesture = gesture;
        }
    }

    fn remember(&mut self) {
        self.redo.clear();
        while self.undo.len() >= MOST_UNDOS || self.undo.iter().map(|text| text.len()).sum::<usize>() > MOST_HISTORY {
            self.undo.remove(0);
        }
        self.undo.extend(Some(self.text.clone()).filter(|text| !text.is_empty()));
    }

    fn load(&mut self, text: AttrValue) {
        match parse(&text) {
            Ok(scenario) => {
                (self.scenario, self.errors, self.selection) = (Some(Shared::new(scenario)), Rc::default(), None);
            }
            Err(errors) => self.errors = Rc::new(errors),
        }
        (self.text, self.gesture) = (text, None);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn opened(text: &str) -> State {
        let mut state = State::default();
        state.apply(Change::Open(Ok(Link { text: text.into(), ..Link::default() })));
        state
    }

    #[test]
    fn a_drag_is_undone_as_one_edit() {
        let mut state = opened("topic a");
        state.apply(Change::Continue("drag", "topic b".into()));
        state.apply(Change::Continue("drag", "topic c".into()));
        state.apply(Change::Undo);
        assert_eq!((state.text.as_str(), state.can_undo()), ("topic a", false));
        state.apply(Change::Redo);
        assert_eq!(state.text.as_str(), "topic c");
    }

    #[test]
    fn a_typo_keeps_the_last_good_run_and_another_document_does_not() {
        let mut state = opened("topic a");
        state.apply(Change::Edit("topik a".into()));
        assert!(state.scenario.is_some() && !state.errors.is_empty());
        state.apply(Change::Open(Ok(Link { text: "topik b".into(), ..Link::default() })));
        assert!(state.scenario.is_none());
    }
}
