//! Taking in what one input has told the cause log.

use super::hindrances::distinct;
use crate::cause_log::{CauseLog, Entry, Load, Note};
use crate::config::TopicSetting;
use crate::event::Event;
use crate::ids::{EventId, Node, Origin, ProducerIx};
use crate::recovery_spec::Region;
use crate::sim::Sim;
use crate::spec::{Action, Rate};

impl CauseLog {
    /// Explains the notes of the input that `sim` has just handled.
    pub(crate) fn take_notes(&mut self, sim: &Sim) {
        let events_before = self.entries.len();
        for note in std::mem::take(&mut self.notes) {
            match note {
                Note::Event(origin, event) => self.add_event(sim, origin, event),
                Note::Dropped { ends, line } => drop(self.note_dropped(sim, ends, line)),
                Note::Delayed { ends, line, from, until } => self.note_delayed(sim.spec(), ends, line, from, until),
                Note::SlowAppend { broker, until } => self.note_slow_append(Node::Broker(broker), sim.now(), until),
                Note::Answered { producer, partition, error, reason } => {
                    self.note_answer(sim, producer, partition, error, reason)
                }
                Note::Failed { producer, partition, error, reason } => {
                    self.note_failure(sim, producer, partition, error, reason)
                }
            }
        }
        if self.entries.len() > events_before {
            [Region::Primary, Region::Standby].into_iter().for_each(|region| self.note_lost_majority(sim, region));
        }
    }

    fn add_event(&mut self, sim: &Sim, origin: Origin, event: Event) {
        let id = EventId::new(self.entries.len());
        self.entries.push(Entry { at: sim.now(), origin, event: event.clone(), causes: Vec::new() });
        let causes = distinct(self.explain(sim, id, &event, self.line_of(origin)));
        debug_assert!(causes.iter().all(|&cause| cause < id), "an event follows from earlier ones");
        self.entries[id.index()].causes = causes;
    }

    /// Remembers what the event changes, and returns its causes. `line` is the timed line that was being handled.
    fn explain(&mut self, sim: &Sim, id: EventId, event: &Event, line: Option<EventId>) -> Vec<EventId> {
        match *event {
            Event::Performed { line, ref action, ref a, .. } => {
                *self.lines.entry(line) = id;
                self.note_action(sim, id, action, a);
                Vec::new()
            }
            Event::NoEffect { .. } | Event::ProcedureFinished { .. } | Event::SlowDiskUnused { .. } => {
                Vec::from_iter(line)
            }
            Event::ConfigChanged { setting, .. } => {
                // With no line, a mirror has copied the setting.
                let is_original = |it: &EventId| matches!(*self.event(*it), Event::ConfigChanged { setting: set, .. } if set == setting);
                let cause = line.or_else(|| self.config_changes.iter().copied().rfind(is_original));
                self.config_changes.push(id);
                Vec::from_iter(cause)
            }
            Event::Process { node, status } => self.explain_process(sim, id, node, status, line),
            Event::Quorum { active } => self.explain_quorum(sim, id, Region::Primary, active),
            Event::StandbyQuorum { active } => self.explain_quorum(sim, id, Region::Standby, active),
            Event::Coordination { consumer, error, .. } => self.explain_coordination(sim, id, consumer, error),
            Event::ConsumerResumed { consumer, .. } => {
                let host = sim.spec().host_of(Node::Consumer(consumer));
                line.map_or_else(|| self.restart_of(host), |line| vec![line])
            }
            Event::SegmentsExpired { broker, partition, by_size, .. } => {
                if broker == sim.last_leader(partition) {
                    self.partitions.entry(partition).deletion = Some(id);
                }
                Vec::from_iter(match by_size {
                    true => self.setting_change(sim, partition, |it| matches!(it, TopicSetting::RetentionBytes(_))),
                    false => self.setting_change(sim, partition, |it| matches!(it, TopicSetting::RetentionTime(_))),
                })
            }
            Event::Checkpointed { .. } | Event::BackupTaken { .. } => Vec::new(),
            Event::Registered { broker, clean, .. } => self.explain_registration(sim, id, broker, clean),
            Event::RegistrationRefused { broker, .. } => self.restart_of(Node::Broker(broker)),
            Event::Fenced { broker, last_heartbeat, .. } => self.explain_fencing(sim, id, broker, last_heartbeat),
            Event::ShutdownBegun { broker } => self.explain_fencing(sim, id, broker, None),
            Event::Unfenced { broker } => self.explain_unfencing(sim, id, broker),
            Event::PartitionChanged(ref change) => self.explain_change(sim, id, change, line),
            Event::RoleChanged { broker, partition, leader_epoch, .. } => {
                self.replica_mut(partition, broker).role_change = Some(id);
                Vec::from_iter(
                    self.terms(partition).iter().rfind(|term| term.epoch <= leader_epoch).map(|it| it.change),
                )
            }
            Event::ShrinkProposed(ref shrink) => self.explain_shrink(sim, id, shrink),
            Event::ExpandProposed { leader, partition, follower, .. } => {
                self.replica_mut(partition, leader).expand_proposal = Some(id);
                self.why_caught_up(sim, partition, leader, follower)
            }
            Event::IsrUpdated { leader, partition, .. } | Event::ProposalRejected { leader, partition, .. } => {
                let replica = self.replica(partition, leader);
                Vec::from_iter(replica.shrink_proposal.max(replica.expand_proposal))
            }
            Event::Truncated(ref truncation) => self.explain_truncation(sim, id, truncation, line),
            Event::RecordsDeleted { partition, .. } => {
                let history = self.partitions.entry(partition);
                let asked = line.or(history.deletion);
                history.deletion = line.map(|_| id).or(history.deletion);
                Vec::from_iter(asked)
            }
            Event::ConsumerRewound { partition, to, .. } => self.why_log_ends_by(partition, to),
            Event::ConsumerReset { consumer, partition, from, .. } => {
                self.why_out_of_range(sim, consumer, partition, from)
            }
        }
    }

    fn note_action(&mut self, sim: &Sim, id: EventId, action: &Action, targets: &[Node]) {
        match *action {
            Action::Process(verb, _) => targets.iter().for_each(|&node| self.note_verb(sim, id, verb, node)),
            Action::Heal(..)
            | Action::HealAll
            | Action::Delay(..)
            | Action::Loss(..)
            | Action::Limit(..)
            | Action::SlowLeader(..) => self.note_link_repairs(sim, id),
            Action::Throttle(_) => self.throttle_line = Some(id),
            Action::Slow(_, rate) => {
                for &node in targets {
                    let host = self.hosts.entry(node);
                    host.slow_line = rate.map(|_| id);
                    if let Some(append) = host.slow_appends.last_mut().filter(|_| rate.is_none()) {
                        append.repair.get_or_insert(id);
                    }
                }
            }
            Action::Send(producer, _) => self.note_load(sim, id, producer, None),
            Action::Rate(producer, rate) => self.note_load(sim, id, producer, Some(rate)),
            _ => {}
        }
    }

    fn note_load(&mut self, sim: &Sim, line: EventId, producer: ProducerIx, after: Option<Rate>) {
        let earlier = self.loads.iter().rfind(|load| load.producer == producer);
        let before = earlier.map_or(sim.spec().producers[producer.index()].rate, |it| it.after.unwrap_or(it.before));
        if after != Some(before) {
            self.loads.push(Load { line, producer, before, after });
        }
    }
}
