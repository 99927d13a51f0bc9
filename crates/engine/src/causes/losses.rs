//! Why records go: from a new leader's log, by truncation, or before they reach the leader at all.

use super::followers::fetch_path;
use super::hindrances::{Path, Wait, causes_of, distinct, repairs_of};
use crate::cause_log::{CauseLog, Term};
use crate::event::{Event, Truncation, TruncationCause};
use crate::ids::{BrokerIx, ConsumerIx, EventId, Node, Offset, PartitionIx, ProducerIx, Time};
use crate::sim::Sim;
use crate::spec::Spec;

/// The election, and why its leader lacked records.
fn shortfall(term: &Term) -> Vec<EventId> {
    term.lacks.iter().copied().chain([term.change]).collect()
}

impl CauseLog {
    /// Why a broker that has just been elected may lack records that the leader before it had.
    pub(super) fn why_lacking(
        &self,
        sim: &Sim,
        partition: PartitionIx,
        leader: BrokerIx,
        predecessor: BrokerIx,
    ) -> Vec<EventId> {
        let Some(log) = sim.log(leader, partition) else { return Vec::new() };
        let has_not_recovered =
            |loss: &EventId| matches!(self.event(*loss), Event::Truncated(it) if it.from > log.end_offset());
        let mut causes = Vec::from_iter(self.replica(partition, leader).log_loss.filter(has_not_recovered));
        if leader != predecessor {
            // It could have copied until its predecessor went down, or else until it was replaced.
            let replaced = self.deposal(partition, predecessor, sim.now()).map_or(sim.now(), |it| self.time(it));
            let until = self.outage_at(Node::Broker(predecessor), replaced).map_or(replaced, |outage| outage.from);
            let from = log.last_written().min(until - sim.spec().healthy_write_time());
            let path = Path { peer_process: false, ..fetch_path(leader, predecessor) };
            causes.extend(causes_of(&self.blame(sim.spec(), path, Wait::new(from, until))));
        }
        causes
    }

    pub(super) fn explain_truncation(
        &mut self,
        sim: &Sim,
        id: EventId,
        truncation: &Truncation,
        line: Option<EventId>,
    ) -> Vec<EventId> {
        let Truncation { broker, partition, from, cause, .. } = *truncation;
        let (TruncationCause::Diverged { leader, .. } | TruncationCause::OutOfRange { leader }) = cause else {
            self.replica_mut(partition, broker).log_loss = Some(id);
            return Vec::from_iter(line);
        };
        let epoch = truncation.removed.first().map_or(0, |batch| batch.leader_epoch);
        let lacked_them = |term: &&Term| term.epoch > epoch && term.leader.is_some() && term.log_end < from;
        let Some(term) = self.terms(partition).iter().find(lacked_them) else { return Vec::new() };
        // A replica finds out once it has heard who leads, and reaches that leader.
        let path = Path { peer_process: false, ..Path::between(Node::Broker(broker), Node::Broker(leader)) };
        let wait = Wait::new(self.time(term.change), sim.now());
        let repairs = repairs_of(&self.repaired(sim.spec(), path, wait));
        [shortfall(term), repairs, self.controller_repairs(sim, broker, wait.from)].concat()
    }

    /// Why the leader's log no longer has what a consumer read from `offset` on.
    pub(super) fn why_log_ends_by(&self, partition: PartitionIx, offset: Offset) -> Vec<EventId> {
        let term = self.terms(partition).iter().rfind(|term| term.leader.is_some() && term.log_end <= offset);
        term.map_or(Vec::new(), shortfall)
    }

    pub(super) fn why_out_of_range(
        &self,
        sim: &Sim,
        consumer: ConsumerIx,
        partition: PartitionIx,
        offset: Offset,
    ) -> Vec<EventId> {
        let log_start = sim.log(sim.last_leader(partition), partition).map_or(0, |log| log.start_offset());
        match self.host_event(sim.spec().host_of(Node::Consumer(consumer)), |host| host.start) {
            // A process that has just started has no position yet.
            Some(start) if offset == 0 => vec![start],
            None if offset == 0 && log_start == 0 => {
                Vec::from_iter(self.host_event(Node::Consumer(consumer), |host| host.coordination))
            }
            _ if offset < log_start => {
                let Some(deletion) = self.deletion_of(partition, offset) else { return Vec::new() };
                // A consumer that was down at that moment fell behind for that reason.
                let host = self.hosts.find(sim.spec().host_of(Node::Consumer(consumer)));
                let death = host.and_then(|it| it.death.filter(|&death| death < deletion && it.start > Some(deletion)));
                death.into_iter().chain([deletion]).collect()
            }
            _ => self.why_log_ends_by(partition, offset - 1),
        }
    }

    /// The latest deletion from the start of the log or, where retention went on deleting, the one that took this offset.
    fn deletion_of(&self, partition: PartitionIx, offset: Offset) -> Option<EventId> {
        let latest = self.partitions.find(partition)?.deletion?;
        let Event::SegmentsExpired { broker: leader, .. } = *self.event(latest) else { return Some(latest) };
        let took_it = |&id: &EventId| {
            matches!(*self.event(id), Event::SegmentsExpired { broker, partition: of, from, to, .. }
                if broker == leader && of == partition && (from..to).contains(&offset))
        };
        (0..=latest.index()).rev().map(EventId::new).find(took_it).or(Some(latest))
    }

    /// Why the records that `removal` took out of the leader's log never came back. That event is an election, or the
    /// leader's own loss of its log; the next change of leader then decides whether any other copy is used.
    pub fn why_lost(&self, partition: PartitionIx, removal: EventId) -> Vec<EventId> {
        let mut later = self.terms(partition).iter().filter(|term| term.change >= removal);
        let deciding = later.clone().find(|term| term.leader.is_some()).or(later.next());
        distinct(deciding.map_or(Vec::new(), shortfall).into_iter().chain([removal]).collect())
    }

    /// Why a record that a producer counted as written to `broker` at that time never was in the leader's log.
    pub fn why_never_in_log(
        &self,
        spec: &Spec,
        (producer, partition): (ProducerIx, PartitionIx),
        broker: BrokerIx,
        at: Time,
    ) -> Vec<EventId> {
        let arrival = at + spec.healthy_write_time();
        let path = Path::between(Node::Producer(producer), Node::Broker(broker));
        let mut causes = causes_of(&self.blame(spec, path, Wait { last_success: 0, ..Wait::new(at, arrival) }));
        if let Some(deposal) = self.deposal(partition, broker, at).filter(|_| causes.is_empty()) {
            causes = self.why_uninformed(spec, partition, broker, at, at).causes;
            // A leader that was replaced while it was frozen takes what has queued up only when it wakes.
            causes.extend(repairs_of(&self.repaired(spec, path, Wait::new(self.time(deposal), at))));
        }
        if causes.is_empty() {
            causes.extend(self.deposal(partition, broker, arrival));
        }
        distinct(causes)
    }
}
