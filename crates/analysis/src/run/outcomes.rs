//! How each topic fared: how long its writes waited, how long it had no leader, and how often its ISRs changed.

use isrlab_engine::rules::PartitionState;
use isrlab_engine::{BrokerIx, Event, MILLISECOND, Node, PartitionIx, Spec, Status, Time, TopicIx, Trigger};
use isrlab_scenario::OutcomeFigure;

use super::ledger::Ledger;
use super::play::Run;

/// One topic in a few figures. A mirror's and a backup's writes are left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TopicOutcome {
    pub topic: TopicIx,
    /// The longest that a write waited, from being sent until it or a later one to its partition was acknowledged.
    pub longest_stall: Time,
    /// Where that was. With no writes, the partition that was offline longest; `None` if there is no such either.
    pub worst_partition: Option<PartitionIx>,
    /// The most time that any one partition spent with no running leader.
    pub offline: Time,
    /// From `send()` to the acknowledgement; `None` if there was none.
    pub ack_p50: Option<Time>,
    pub ack_p99: Option<Time>,
    pub isr_shrinks: u64,
    pub elections: u64,
}

impl TopicOutcome {
    /// As the report and `expect` have it.
    pub fn figure(&self, figure: OutcomeFigure) -> Option<i64> {
        Some(match figure {
            OutcomeFigure::LongestStall => self.longest_stall / MILLISECOND,
            OutcomeFigure::Offline => self.offline / MILLISECOND,
            OutcomeFigure::AckP50 => self.ack_p50? / MILLISECOND,
            OutcomeFigure::AckP99 => self.ack_p99? / MILLISECOND,
            OutcomeFigure::IsrShrinks => self.isr_shrinks as i64,
            OutcomeFigure::Elections => self.elections as i64,
        })
    }
}

/// Follows each partition's leadership.
pub(crate) struct Leaders {
    partitions: Vec<Led>,
    /// By broker.
    runs: Vec<bool>,
}

#[derive(Default)]
struct Led {
    leader: Option<BrokerIx>,
    offline_since: Option<Time>,
    /// In the stretches that have ended.
    offline: Time,
    isr_shrinks: u32,
    elections: u32,
    was_under_min_isr: bool,
}

impl Led {
    fn offline(&self, now: Time) -> Time {
        self.offline + self.offline_since.map_or(0, |since| now - since)
    }

    fn update(&mut self, at: Time, runs: &[bool]) {
        self.offline = self.offline(at);
        self.offline_since = self.leader.is_none_or(|leader| !runs[leader.index()]).then_some(at);
    }
}

impl Leaders {
    pub fn new(spec: &Spec) -> Self {
        let runs: Vec<bool> = spec.brokers.iter().map(|broker| !broker.down).collect();
        let led = |index| {
            let mut led =
                Led { leader: PartitionState::initial(spec, PartitionIx::new(index)).leader, ..Led::default() };
            led.update(0, &runs);
            led
        };
        Self { partitions: (0..spec.partitions.len()).map(led).collect(), runs }
    }

    pub fn note_event(&mut self, at: Time, event: &Event) {
        match *event {
            Event::PartitionChanged(ref change) => {
                let (led, old, new) = (&mut self.partitions[change.partition.index()], &change.old, &change.new);
                let goes_on = !matches!(change.trigger, Trigger::TopicDeleted | Trigger::TopicCreated);
                led.isr_shrinks += u32::from(goes_on && new.isr.len() < old.isr.len());
                led.elections += u32::from(goes_on && new.leader.is_some() && new.leader != old.leader);
                led.was_under_min_isr |= new.isr.len() < change.min_isr;
                led.leader = new.leader;
                led.update(at, &self.runs);
            }
            Event::Process { node: Node::Broker(broker), status } => {
                self.runs[broker.index()] = matches!(status, Status::Running | Status::Stopping);
                let its_own = self.partitions.iter_mut().filter(|led| led.leader == Some(broker));
                its_own.for_each(|led| led.update(at, &self.runs));
            }
            _ => {}
        }
    }

    pub fn outcome(&self, topic: TopicIx, spec: &Spec, ledger: &Ledger, now: Time) -> TopicOutcome {
        let (mut worst, mut worst_partition, mut offline, mut isr_shrinks, mut elections) = ((0, 0), None, 0, 0, 0);
        for partition in spec.topics[topic.index()].partitions.clone().map(PartitionIx) {
            let led = &self.partitions[partition.index()];
            let harm = (ledger.longest_stall(partition, now), led.offline(now));
            if harm > worst {
                (worst, worst_partition) = (harm, Some(partition));
            }
            offline = offline.max(harm.1);
            isr_shrinks += u64::from(led.isr_shrinks);
            elections += u64::from(led.elections);
        }
        let [ack_p50, ack_p99] = [50, 99].map(|percent| ledger.latency(Some(topic), percent));
        TopicOutcome {
            topic,
            longest_stall: worst.0,
            worst_partition,
            offline,
            ack_p50,
            ack_p99,
            isr_shrinks,
            elections,
        }
    }
}

impl Run {
    /// For each topic, in the scenario's order. An implied `__consumer_offsets` is left out.
    pub fn outcomes(&self) -> Vec<TopicOutcome> {
        let spec = self.spec();
        let shown = spec.topics.iter().take_while(|topic| (topic.partitions.start as usize) < spec.shown_partitions());
        (0..shown.count())
            .map(|index| self.leaders.outcome(TopicIx::new(index), spec, &self.ledger, self.end()))
            .collect()
    }

    /// The applications' topics to which nothing was sent. They have no stall, whatever a write would have met.
    pub fn unwritten_topics(&self) -> Vec<TopicIx> {
        let is_unwritten = |&index: &usize| {
            let topic = &self.spec().topics[index];
            let has_writer = topic.partitions.clone().any(|it| self.ledger.first_writer(PartitionIx(it)).is_some());
            topic.is_for_applications() && !has_writer
        };
        (0..self.spec().topics.len()).filter(is_unwritten).map(TopicIx::new).collect()
    }

    /// The one that lost most records, or else whose writes stalled longest, or else that was offline longest, or else
    /// whose ISR fared worst. A partition that is written to goes before an idle one that was never offline.
    pub fn worst_partition(&self) -> PartitionIx {
        let (spec, end) = (self.spec(), self.end());
        let harm = |&partition: &PartitionIx| {
            let (led, stall) = (&self.leaders.partitions[partition.index()], self.ledger.longest_stall(partition, end));
            let changes = i64::from(led.isr_shrinks + led.elections);
            [
                self.ledger.lost_in(partition) as i64,
                if stall > spec.healthy_write_time() { stall } else { 0 },
                led.offline(end),
                (changes > 0).into(),
                self.ledger.first_writer(partition).is_some().into(),
                led.was_under_min_isr.into(),
                changes,
                stall,
            ]
        };
        // Of equals, the last is taken.
        (0..spec.shown_partitions()).rev().map(PartitionIx::new).max_by_key(harm).unwrap_or(PartitionIx(0))
    }
}
