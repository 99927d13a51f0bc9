//! Why a producer's writes fail, and why they go through again.

use super::followers::fetch_path;
use super::hindrances::{Path, Wait, causes_of, distinct, repairs_of};
use crate::cause_log::CauseLog;
use crate::config::{Acks, TopicSetting};
use crate::event::{Event, PartitionChange};
use crate::ids::{BrokerIx, EventId, Node, PartitionIx, ProducerIx, SECOND, Time};
use crate::message::ErrorCode;
use crate::reason::{FailureReason, WriteFailure};
use crate::sim::Sim;
use crate::spec::Spec;

/// While no event comes between, an error that repeats within this time has the same causes.
const SAME_TROUBLE: Time = SECOND;

fn write_path(producer: ProducerIx, broker: BrokerIx) -> Path {
    Path::between(Node::Producer(producer), Node::Broker(broker))
}

impl CauseLog {
    /// A broker's error is explained as the broker decides it, and kept for when the producer hears of it.
    pub(super) fn note_answer(
        &mut self,
        sim: &Sim,
        producer: ProducerIx,
        partition: PartitionIx,
        error: ErrorCode,
        mut reason: FailureReason,
    ) {
        let now = sim.now();
        let causes = match reason {
            FailureReason::TooFewInSync { ref isr, min_isr, .. } => self.why_too_few(sim, partition, isr, min_isr),
            FailureReason::NotLeader { broker, ref mut is_elected } => {
                *is_elected = sim.metadata().partition(partition).leader == Some(broker);
                let election = self.terms(partition).last().map(|term| term.change);
                Vec::from_iter(self.deposal(partition, broker, now).or(election))
            }
            FailureReason::NotReplicated { leader } => {
                let timeout = sim.spec().producers[producer.index()].config.client.request_timeout;
                self.why_not_replicated(sim, partition, leader, Wait::new(now - timeout, now))
            }
            _ if error == ErrorCode::OutOfOrderSequenceNumber || error == ErrorCode::InvalidProducerEpoch => {
                self.why_out_of_order(producer, partition)
            }
            _ if error == ErrorCode::MessageTooLarge => {
                Vec::from_iter(self.setting_change(sim, partition, |it| matches!(it, TopicSetting::MaxMessageBytes(_))))
            }
            _ => Vec::new(),
        };
        let answers = &mut self.partitions.entry(partition).answers;
        answers.retain(|answer| (answer.producer, answer.error) != (producer, error));
        answers.push(WriteFailure { at: now, decided: now, producer, error, reason, causes: distinct(causes) });
    }

    /// A batch before this one is not in the leader's log: it failed, or a new leader never had it.
    fn why_out_of_order(&self, producer: ProducerIx, partition: PartitionIx) -> Vec<EventId> {
        let failure = self.last_failure(producer, partition, |error| error != ErrorCode::OutOfOrderSequenceNumber);
        let term = self.terms(partition).last().filter(|term| !term.lacks.is_empty() || failure.is_none());
        match (failure, term) {
            (_, Some(term)) if failure.is_none_or(|it| it.at < self.time(term.change)) => {
                self.why_lost(partition, term.change)
            }
            _ => failure.map_or(Vec::new(), |failure| failure.causes.clone()),
        }
    }

    fn last_failure(
        &self,
        producer: ProducerIx,
        partition: PartitionIx,
        fits: fn(ErrorCode) -> bool,
    ) -> Option<&WriteFailure> {
        self.partitions.find(partition)?.failures.iter().rfind(|it| it.producer == producer && fits(it.error))
    }

    pub(super) fn note_failure(
        &mut self,
        sim: &Sim,
        producer: ProducerIx,
        partition: PartitionIx,
        error: ErrorCode,
        reason: Option<FailureReason>,
    ) {
        let (now, events, history) = (sim.now(), self.entries.len(), self.partitions.entry(partition));
        match history.explained.iter_mut().find(|it| (it.0, it.1) == (producer, error)) {
            Some((.., at, seen)) if now - *at < SAME_TROUBLE && *seen == events => return,
            Some((.., at, seen)) => (*at, *seen) = (now, events),
            None => history.explained.push((producer, error, now, events)),
        }
        let failure = match reason {
            None => history.answers.iter().find(|it| (it.producer, it.error) == (producer, error)).cloned(),
            Some(reason) => {
                let causes = distinct(self.why_given_up(sim, producer, partition, &reason));
                Some(WriteFailure { at: now, decided: now, producer, error, reason, causes })
            }
        };
        self.partitions.entry(partition).failures.extend(failure.map(|failure| WriteFailure { at: now, ..failure }));
    }

    /// For the errors that the client itself raises.
    fn why_given_up(
        &self,
        sim: &Sim,
        producer: ProducerIx,
        partition: PartitionIx,
        reason: &FailureReason,
    ) -> Vec<EventId> {
        let (now, state) = (sim.now(), &sim.cluster.producers[producer.index()]);
        let (partition, since) = match *reason {
            FailureReason::ConnectionLost { broker } => {
                return Vec::from_iter(self.host_event(Node::Broker(broker), |host| host.death));
            }
            FailureReason::BufferFull { timeout } => state.oldest_batch().unwrap_or((partition, now - timeout)),
            FailureReason::NoAnswer { timeout, .. }
            | FailureReason::NoMetadata { timeout }
            | FailureReason::Expired { timeout, .. } => (partition, now - timeout),
            _ => return Vec::new(),
        };
        let wait = Wait::new(since, now);
        let mut causes = match *reason {
            FailureReason::NoAnswer { broker, .. } => self.why_no_answer(sim, producer, partition, broker, wait),
            _ => self.why_undeliverable(sim, producer, partition, wait),
        };
        if causes.is_empty() {
            let earlier = self.last_failure(producer, partition, |_| true).filter(|failure| failure.at >= wait.from);
            causes.extend(earlier.into_iter().flat_map(|failure| &failure.causes));
        }
        if causes.is_empty() {
            causes = self.loads(sim.spec(), partition, wait, false);
        }
        causes
    }

    /// The request or its answer was held up on the way, or the broker is waiting for followers.
    fn why_no_answer(
        &self,
        sim: &Sim,
        producer: ProducerIx,
        partition: PartitionIx,
        broker: BrokerIx,
        wait: Wait,
    ) -> Vec<EventId> {
        let spec = sim.spec();
        let last_success = sim.cluster.producers[producer.index()].last_response(broker);
        let hindrances = self.blame(spec, write_path(producer, broker), Wait { last_success, ..wait });
        let blocked_from = hindrances.iter().filter(|it| it.obstacle.blocks()).map(|it| it.from).min();
        if blocked_from.is_some_and(|from| !wait.is_much(from - wait.from)) {
            return causes_of(&hindrances);
        }
        // A parked request blocks those behind it on the connection, whichever partitions they are for.
        let parked = sim.cluster.brokers[broker.index()].parked_writes(producer);
        let mut causes: Vec<_> = parked.iter().flat_map(|&it| self.why_not_replicated(sim, it, broker, wait)).collect();
        causes.extend(hindrances.iter().filter(|it| parked.is_empty() || it.obstacle.blocks()).map(|it| it.cause));
        if causes.is_empty() && spec.producers[producer.index()].config.acks == Acks::All {
            // Once it has been replaced, its followers fetch elsewhere, whatever befalls them later.
            let replaced = self.deposal(partition, broker, wait.to).map(|deposal| self.time(deposal).max(wait.from));
            let (replicas, led) =
                (sim.metadata().replicas(partition), Wait { to: replaced.unwrap_or(wait.to), ..wait });
            causes = causes_of(&self.follower_hindrances(spec, replicas, broker, led));
            causes.extend(
                replaced.into_iter().flat_map(|at| self.why_uninformed(spec, partition, broker, at, at).causes),
            );
        }
        causes
    }

    /// Why the leader's watermark stands still, and why the follower that holds it has not been dropped.
    fn why_not_replicated(&self, sim: &Sim, partition: PartitionIx, leader: BrokerIx, wait: Wait) -> Vec<EventId> {
        let mut causes = self.why_stalled(sim, partition, leader);
        let leading = sim.replica(leader, partition).and_then(|replica| replica.belief?.leading);
        let proposal = self.replica(partition, leader).shrink_proposal;
        if let Some(proposal) = proposal.filter(|_| leading.is_some_and(|it| it.proposed_isr.is_some() && !it.frozen))
            && wait.is_much(wait.to - self.time(proposal))
        {
            causes.extend(self.why_unanswered(sim.spec(), proposal, wait.to).causes);
        }
        causes
    }

    /// Why a producer can get no batch into the partition just now.
    fn why_undeliverable(&self, sim: &Sim, producer: ProducerIx, partition: PartitionIx, wait: Wait) -> Vec<EventId> {
        let (spec, term) = (sim.spec(), self.terms(partition).last().map(|term| term.change));
        let Some(leader) = sim.metadata().partition(partition).leader else { return Vec::from_iter(term) };
        let believed = sim.client_leader(Node::Producer(producer), partition);
        let belief = sim.replica(leader, partition).and_then(|replica| replica.belief);
        let needs_min_isr = spec.producers[producer.index()].config.acks == Acks::All;
        let too_few = belief.filter(|it| needs_min_isr && believed == Some(leader) && it.isr.len() < it.min_isr);
        let mut causes = match too_few {
            Some(belief) => self.why_too_few(sim, partition, &belief.isr, belief.min_isr),
            None => self.why_no_answer(sim, producer, partition, believed.unwrap_or(leader), wait),
        };
        if believed != Some(leader) {
            // It is the broker that it asks for metadata that keeps it from the leader.
            let source = sim.cluster.producers[producer.index()].metadata_source().filter(|_| causes.is_empty());
            let wait = Wait { last_success: 0, ..wait };
            causes
                .extend(source.into_iter().flat_map(|it| causes_of(&self.blame(spec, write_path(producer, it), wait))));
            if causes.is_empty() {
                causes.extend(term.filter(|&term| self.time(term) >= wait.from));
            }
        }
        let silent_since = self.outage_at(Node::Broker(leader), wait.to).map_or(wait.to, |outage| outage.from);
        if wait.to - silent_since > spec.cluster.broker_session_timeout {
            let gap =
                self.quorum_gaps[spec.region_of_partition(partition) as usize].last().filter(|gap| gap.end.is_none());
            causes.extend(gap.into_iter().flat_map(|gap| &gap.causes));
        }
        causes
    }

    /// What let `leader` acknowledge a producer's write at `at`, when none had been acknowledged since `since`.
    pub fn why_resumed(
        &self,
        spec: &Spec,
        (producer, partition): (ProducerIx, PartitionIx),
        leader: BrokerIx,
        since: Time,
        at: Time,
    ) -> Vec<EventId> {
        let wait = Wait::new(since, at);
        // A leader that has been replaced without knowing it owes nothing to the election of another.
        let term = self.terms_until(partition, at).last().filter(|term| term.leader == Some(leader));
        let election = term.map(|term| term.change).filter(|&election| self.time(election) >= since);
        let since = election.map_or(since, |election| self.time(election));
        let own = self.repaired(spec, write_path(producer, leader), Wait::new(since, at));
        let mut causes = [causes_of(&own), repairs_of(&own), Vec::from_iter(election)].concat();
        let needs_followers = spec.producers[producer.index()].config.acks == Acks::All;
        if needs_followers {
            let reached = repairs_of(&own).into_iter().map(|repair| self.time(repair)).max().unwrap_or(since);
            causes.extend(self.why_replicating(spec, partition, leader, Wait::new(reached, at)));
        }
        if causes.is_empty() {
            // Nothing was mended in the wait: the write outlasted its trouble.
            let wait = Wait { last_success: 0, ..wait };
            causes = causes_of(&self.blame(spec, write_path(producer, leader), wait));
            let replicas = if needs_followers { self.replicas_at(spec, partition, at) } else { &[] };
            causes.extend(causes_of(&self.follower_hindrances(spec, replicas, leader, wait)));
        }
        if causes.is_empty() {
            let failures = self.partitions.find(partition).into_iter().flat_map(|history| &history.failures);
            let mut own = failures.filter(|it| it.producer == producer && (wait.from..=at).contains(&it.at));
            causes = own.next().map_or_else(|| self.loads(spec, partition, wait, false), |first| first.causes.clone());
        }
        distinct(causes)
    }

    /// The last thing in the wait that freed acks=all writes: a follower left or came back, or the minimum was lowered.
    fn why_replicating(&self, spec: &Spec, partition: PartitionIx, leader: BrokerIx, wait: Wait) -> Vec<EventId> {
        let changes = self.partitions.find(partition).map_or(&[][..], |history| &history.changes);
        let changes = &changes[..changes.partition_point(|&change| self.time(change) <= wait.to)];
        let change_of = |id: EventId| -> Option<&PartitionChange> {
            if let Event::PartitionChanged(change) = self.event(id) { Some(change) } else { None }
        };
        let frees = |change: &PartitionChange| {
            let (old, new) = (change.old.isr.len(), change.new.isr.len());
            change.new.leader == change.old.leader && new >= change.min_isr && (new < old || old < change.min_isr)
        };
        let recent = changes.iter().copied().rev().take_while(|&change| self.time(change) >= wait.from);
        let mut best = Vec::from_iter(recent.into_iter().find(|&change| change_of(change).is_some_and(frees)));
        let latest = changes.last().and_then(|&change| change_of(change));
        let isr = latest.map_or(&spec.partitions[partition.index()].replicas, |change| &change.new.isr);
        let mut offer = |events: Vec<EventId>| {
            if events.iter().max() > best.iter().max() {
                best = events;
            }
        };
        for &follower in isr.iter().filter(|&&member| member != leader) {
            // One that rejoined an ISR that was large enough without it had not been waited for.
            let has_rejoined = changes
                .iter()
                .rev()
                .take_while(|&&it| self.time(it) >= wait.from)
                .any(|&change| change_of(change).is_some_and(|change| !change.old.isr.contains(&follower)));
            if !has_rejoined {
                let path = Path { peer_process: false, ..fetch_path(follower, leader) };
                let repaired = self.repaired(spec, path, wait);
                offer([causes_of(&repaired), repairs_of(&repaired)].concat());
            }
        }
        let own = spec.partitions[partition.index()].topic;
        for &change in self.config_changes.iter().filter(|&&it| (wait.from..=wait.to).contains(&self.time(it))) {
            if let Event::ConfigChanged { setting: TopicSetting::MinInsyncReplicas(min_isr), topic } =
                *self.event(change)
                && topic.is_none_or(|topic| topic == own)
                && min_isr as usize <= isr.len()
                && latest.is_none_or(|latest| isr.len() < latest.min_isr)
            {
                offer(vec![change]);
            }
        }
        best
    }
}
