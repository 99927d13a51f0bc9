//! Going through a run once, in order of time, and telling what concerns one partition.

use isrlab_engine::{Brokers, Event, EventId, NoEffect, PartitionIx, Time};
use isrlab_scenario::{names, sorted_by_key};

use super::beat::{Beat, BeatKind, Source};
use super::narrator::{Narrator, Telling};
use super::observations::{Observation, observations};
use crate::run::{History, Lanes, Run};
use crate::words::{self, Tone, agree};

impl Run {
    pub fn story(&self, partition: PartitionIx) -> Vec<Beat> {
        self.story_of(&self.history(partition), true)
    }

    /// [`Run::story`] and [`Run::lanes`], for little more than the price of one.
    pub fn story_and_lanes(&self, partition: PartitionIx) -> (Vec<Beat>, Lanes) {
        let history = self.history(partition);
        (self.story_of(&history, true), history.lanes)
    }

    /// The beats of every partition in order of time, with those about the whole cluster once. Their `cause` and
    /// `causes` are left empty, since those count within one partition's story.
    pub fn whole_story(&self) -> Vec<Beat> {
        let (count, mut beats) = (self.spec().shown_partitions(), Vec::new());
        let mut is_told = vec![false; self.events.len()];
        for partition in (0..count).map(PartitionIx::new) {
            for beat in self.story_of(&self.history(partition), count == 1) {
                let is_repeat = match beat.source {
                    Source::Event(index) if beat.partition.is_none() => std::mem::replace(&mut is_told[index], true),
                    _ => false,
                };
                beats.extend((!is_repeat).then(|| Beat { cause: None, causes: Vec::new(), ..beat }));
            }
        }
        let in_order_of_events = sorted_by_key(beats, |beat| match beat.source {
            _ if beat.kind == BeatKind::Opening => -1,
            Source::Event(index) => index as i64,
            _ => i64::MAX,
        });
        sorted_by_key(in_order_of_events, |beat| beat.at)
    }

    fn story_of(&self, history: &History, names_roles: bool) -> Vec<Beat> {
        let mut narrator = Narrator::new(self, history.partition, names_roles);
        narrator.tell_opening();
        let mut observations = observations(self, history).into_iter().peekable();
        for (index, (at, event)) in self.events.iter().enumerate() {
            while let Some((at, observation)) = observations.next_if(|observation| observation.0 < *at) {
                narrator.observe(at, observation);
            }
            narrator.now = *at;
            narrator.follow(EventId::new(index), event);
            narrator.standings.follow(event);
        }
        observations.for_each(|(at, observation)| narrator.observe(at, observation));
        narrator.beats
    }
}

impl Narrator<'_> {
    fn tell_opening(&mut self) {
        let name = names::partition(self.spec, self.partition);
        let followers: Brokers = self.state.isr.iter().copied().filter(|&it| Some(it) != self.state.leader).collect();
        let (tone, headline, detail) = match self.state.leader.map(|leader| self.broker(leader)) {
            None => (
                Tone::Bad,
                format!("partition {name} starts with no leader."),
                "it takes no writes and serves no reads.",
            ),
            Some(leader) if self.replicas.len() == 1 => {
                (Tone::Info, format!("{leader} holds the only copy of {name}."), "no follower fetches from it.")
            }
            Some(leader) if followers.is_empty() => {
                (Tone::Info, format!("{leader} leads {name} alone."), "no follower is in sync with it.")
            }
            Some(leader) => {
                let (fetch, followers) = (agree(followers.len(), "fetches", "fetch"), self.brokers(&followers));
                (
                    Tone::Info,
                    format!("{leader} leads {name}, and {followers} {fetch} from it."),
                    "the replicas that keep up are the in-sync replicas, the ISR. A record is committed once they all have it.",
                )
            }
        };
        self.tell(Source::None, &[], Telling { kind: BeatKind::Opening, tone, headline, detail: detail.into() });
    }

    fn follow(&mut self, id: EventId, event: &Event) {
        match *event {
            Event::Performed { line, ref action, ref a, ref b } => self.tell_action(id, line, action, a, b),
            Event::NoEffect { line, node, why } => {
                let headline = match node {
                    Some(node) => format!("line {line} does nothing to {}.", words::node(self.spec, node)),
                    None => format!("line {line} changes nothing."),
                };
                let step = self.spec.steps.iter().find(|step| step.line == line).filter(|_| why == NoEffect::AlreadySo);
                let detail = match step.and_then(|step| self.overridden_default(&step.action)) {
                    Some(own) => format!("the cluster's default is already so, and {own}"),
                    None => words::no_effect(self.spec, node, why) + ".",
                };
                self.tell_line(id, line, Telling { kind: BeatKind::Other, tone: Tone::Info, headline, detail });
            }
            Event::PartitionChanged(ref change) if change.partition == self.partition => self.tell_change(id, change),
            Event::ShrinkProposed(ref shrink) if shrink.partition == self.partition => self.tell_proposal(id, shrink),
            Event::Truncated(ref truncation) if truncation.partition == self.partition => {
                self.tell_truncation(id, truncation)
            }
            Event::ConsumerRewound { partition, .. } | Event::ConsumerReset { partition, .. }
                if partition == self.partition =>
            {
                self.tell_consumer(id, event)
            }
            _ if self.tell_recovery(id, event) => {}
            _ => self.tell_cluster(id, event),
        }
    }

    fn observe(&mut self, at: Time, observation: Observation) {
        self.now = at;
        match observation {
            Observation::Stall(index) => self.tell_stall(index),
            Observation::Errors(streak) => self.tell_errors(&streak),
            Observation::Resumed { since, producer } => self.tell_resumed(since, producer),
            Observation::Loss(loss) => self.tell_loss(&loss),
            Observation::Zombie { broker, until } => self.tell_zombie(broker, until),
        }
    }
}
