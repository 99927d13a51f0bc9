//! The story so far, and what is known of the cluster at the point that it has reached.

use isrlab_engine::rules::PartitionState;
use isrlab_engine::{BrokerIx, Brokers, CauseLog, Event, EventId, Node, PartitionIx, Region, Spec, Time};
use isrlab_scenario::sorted_by_key;

use super::beat::{Beat, BeatKind, Source};
use crate::explain::standings::Standings;
use crate::run::Run;
use crate::words::{self, Tone};

pub(super) struct Narrator<'a> {
    pub run: &'a Run,
    pub spec: &'a Spec,
    pub log: &'a CauseLog,
    pub partition: PartitionIx,
    pub replicas: Brokers,
    pub is_moving: bool,
    /// Whether a timed line may be told by what it means for this partition, as in "broker 1, the leader, crashes".
    pub names_roles: bool,
    pub beats: Vec<Beat>,
    pub now: Time,
    /// As the controller has it.
    pub state: PartitionState,
    pub standings: Standings,
    /// Each event that has a beat, with that beat; in order.
    told: Vec<(EventId, usize)>,
}

/// What a beat says.
pub(super) struct Telling {
    pub kind: BeatKind,
    pub tone: Tone,
    pub headline: String,
    pub detail: String,
}

impl<'a> Narrator<'a> {
    pub fn new(run: &'a Run, partition: PartitionIx, names_roles: bool) -> Self {
        let start = run.first().metadata();
        Self {
            run,
            spec: run.spec(),
            log: run.cause_log(),
            partition,
            replicas: start.replicas(partition).into(),
            is_moving: false,
            names_roles,
            beats: Vec::new(),
            now: 0,
            state: start.partition(partition).clone(),
            standings: Standings::at_start(run, partition),
            told: Vec::new(),
        }
    }

    /// Adds a beat for something that follows from these events.
    pub fn tell(&mut self, source: Source, causes: &[EventId], telling: Telling) -> &mut Beat {
        let (index, earlier) = (self.beats.len(), self.beats_of(causes));
        self.beats.push(Beat {
            at: self.now,
            kind: telling.kind,
            tone: telling.tone,
            headline: words::capital(telling.headline),
            detail: words::capital(telling.detail),
            cause: earlier.last().copied(),
            causes: earlier,
            cause_lines: self.log.lines(causes),
            line: None,
            partition: Some(self.partition),
            source,
        });
        &mut self.beats[index]
    }

    /// Adds the beat of an event.
    pub fn tell_event(&mut self, id: EventId, telling: Telling) -> &mut Beat {
        let index = self.beats.len();
        self.told.push((id, index));
        let log = self.log;
        self.tell(Source::Event(id.index()), log.causes(id), telling)
    }

    /// Adds the beat of an event that is not about this partition alone.
    pub fn tell_cluster_event(&mut self, id: EventId, telling: Telling) -> &mut Beat {
        let beat = self.tell_event(id, telling);
        beat.partition = None;
        beat
    }

    /// The beats of these events. An event that has none stands for its own causes.
    fn beats_of(&self, events: &[EventId]) -> Vec<usize> {
        let (mut open, mut seen, mut beats) = (events.to_vec(), Vec::new(), Vec::new());
        while let Some(event) = open.pop() {
            if !seen.contains(&event) {
                seen.push(event);
                match self.told.binary_search_by_key(&event, |&(told, _)| told) {
                    Ok(place) => beats.push(self.told[place].1),
                    Err(_) => open.extend(self.log.causes(event)),
                }
            }
        }
        // A beat that another of them already follows from would be named twice.
        let is_implied = |beat: &usize| beats.iter().any(|&other| self.beats[other].causes.contains(beat));
        sorted_by_key(beats.iter().copied().filter(|beat| !is_implied(beat)).collect(), |&beat| beat as i64)
    }

    /// The direct causes of an event.
    pub fn causes(&self, id: EventId) -> impl Iterator<Item = (Time, &'a Event)> + use<'a> {
        let log = self.log;
        log.causes(id).iter().map(move |&cause| (log.time(cause), log.event(cause)))
    }

    /// The events after this one, up to `within` later.
    pub fn following(&self, id: EventId, within: Time) -> impl Iterator<Item = &'a Event> + use<'a> {
        let until = self.now + within;
        self.run.events[id.index() + 1..].iter().take_while(move |(at, _)| *at <= until).map(|(_, event)| event)
    }

    /// Whether a write must be told with its producer's name. A twin is the same application.
    pub fn has_several_producers(&self) -> bool {
        let recovery = &self.spec.recovery;
        let twins = recovery.twins.iter().filter(|pair| matches!(pair.1, Node::Producer(_))).count();
        let is_standby = self.spec.region_of_partition(self.partition) == Region::Standby;
        self.spec.producers.len() - if is_standby { 0 } else { twins + recovery.mirrors.len() } > 1
    }

    pub fn broker(&self, broker: BrokerIx) -> String {
        words::broker(self.spec, broker)
    }

    pub fn brokers(&self, brokers: &[BrokerIx]) -> String {
        words::members(self.spec, brokers)
    }
}
