//! Why the controller changes a partition: what set it off, and why the other replicas were no choice.

use super::hindrances::Wait;
use crate::cause_log::{CauseLog, Term};
use crate::config::TopicSetting;
use crate::event::{Event, PartitionChange, Trigger};
use crate::ids::{BrokerIx, EventId, Node, PartitionIx, Time};
use crate::reason::Silence;
use crate::rules::{Elected, PartitionState, without};
use crate::sim::Sim;
use crate::spec::Spec;

impl CauseLog {
    pub(super) fn explain_change(
        &mut self,
        sim: &Sim,
        id: EventId,
        change: &PartitionChange,
        line: Option<EventId>,
    ) -> Vec<EventId> {
        let trigger = self.trigger_of(change, line);
        let mut causes = Vec::from_iter(trigger);
        if let (Trigger::AlterPartition, Some(leader), Some(proposal)) = (change.trigger, change.old.leader, trigger)
            && sim.now() - self.time(proposal) > sim.spec().healthy_write_time()
        {
            causes.extend(self.controller_repairs(sim, leader, self.time(proposal)));
        }
        let changes_leader = change.new.leader != change.old.leader;
        let history = self.partitions.entry(change.partition);
        if change.trigger == Trigger::AssignmentChanged {
            history.reassignment = Some(id);
        } else if change.replicas != change.old_replicas && change.trigger != Trigger::TopicDeleted {
            causes.extend(history.reassignment);
        }
        if changes_leader {
            if !matches!(change.trigger, Trigger::TopicDeleted | Trigger::TopicCreated) {
                causes.extend(self.why_this_leader(sim, change));
            }
            self.begin_term(sim, id, change);
        }
        // An election has other causes too, which have no part in the old leader's being out of the ISR.
        self.note_membership(id, change, if changes_leader { trigger.unwrap_or(id) } else { id }, trigger);
        self.partitions.entry(change.partition).changes.push(id);
        causes
    }

    /// The partition's assignment at that time.
    pub(super) fn replicas_at<'a>(&'a self, spec: &'a Spec, partition: PartitionIx, time: Time) -> &'a [BrokerIx] {
        let changes = self.partitions.find(partition).map_or(&[][..], |history| &history.changes);
        match changes.iter().rfind(|&&change| self.time(change) <= time).map(|&change| self.event(change)) {
            Some(Event::PartitionChanged(change)) => &change.replicas,
            _ => &spec.partitions[partition.index()].replicas,
        }
    }

    fn trigger_of(&self, change: &PartitionChange, line: Option<EventId>) -> Option<EventId> {
        match change.trigger {
            Trigger::Fenced(broker) | Trigger::ControlledShutdown(broker) => {
                self.host_event(Node::Broker(broker), |host| host.fencing)
            }
            Trigger::Unfenced(broker) => self.host_event(Node::Broker(broker), |host| host.unfencing),
            Trigger::Registered { broker, .. } => self.host_event(Node::Broker(broker), |host| host.registration),
            Trigger::AlterPartition => {
                let leader = self.replica(change.partition, change.old.leader?);
                if without(&change.new.isr, &change.old.isr).is_empty() {
                    leader.shrink_proposal
                } else {
                    leader.expand_proposal
                }
            }
            Trigger::MinIsrChanged => self.config_changes.last().copied(),
            Trigger::Operator
            | Trigger::AssignmentChanged
            | Trigger::ReassignmentCancelled
            | Trigger::TopicDeleted
            | Trigger::TopicCreated => line,
            Trigger::PreferredTask | Trigger::UncleanTask => None,
        }
    }

    /// Why the choice fell on the new leader, or on nobody.
    fn why_this_leader(&self, sim: &Sim, change: &PartitionChange) -> Vec<EventId> {
        let (partition, mut causes) = (change.partition, Vec::new());
        if change.old.leader.is_none() {
            causes.extend(self.terms(partition).last().map(|term| term.change));
        }
        let is_safe = matches!(change.elected, Some(Elected::FromIsr | Elected::Preferred));
        for &broker in change.replicas.iter().filter(|&&broker| Some(broker) != change.old.leader) {
            let history = self.replica(partition, broker);
            if Some(broker) == change.new.leader {
                match change.elected {
                    Some(Elected::Preferred) => {
                        causes.extend(self.deposal(partition, broker, sim.now()).into_iter().chain(history.joined))
                    }
                    Some(Elected::Unclean) => {
                        causes.extend(history.left.map(|(event, _)| event).into_iter().chain(history.left_elr))
                    }
                    _ => {}
                }
                // With a leader from the ISR, only those that stand before it were passed over.
                if is_safe {
                    break;
                }
                continue;
            }
            // Why the others cannot lead a partition that was already offline is in the event of its going offline.
            if change.old.leader.is_some() {
                causes.extend(history.left.map(|(event, _)| event));
                let could_lead =
                    change.old.elr.contains(&broker) || change.unclean_allowed && change.new.leader.is_none();
                let is_inactive = could_lead && !change.active.contains(&broker);
                causes.extend(self.host_event(Node::Broker(broker), |host| host.fencing).filter(|_| is_inactive));
            }
            causes.extend(history.left_elr.filter(|_| !is_safe && change.elected != Some(Elected::FromElr)));
        }
        let setting_decided = match change.elected {
            Some(how) => how == Elected::Unclean && change.trigger != Trigger::Operator,
            None => !change.unclean_allowed && change.active.iter().any(|&broker| Some(broker) != change.old.leader),
        };
        let at_first = sim.spec().topic_config(sim.spec().partitions[partition.index()].topic);
        if setting_decided && at_first.unclean_leader_election_enable != change.unclean_allowed {
            let is_kind = |setting: &TopicSetting| matches!(setting, TopicSetting::UncleanLeaderElectionEnable(_));
            causes.extend(self.setting_change(sim, partition, is_kind));
        }
        causes
    }

    fn begin_term(&mut self, sim: &Sim, id: EventId, change: &PartitionChange) {
        let (partition, leader) = (change.partition, change.new.leader);
        let last_term = self.terms(partition).last().map(|term| term.leader.unwrap_or(term.predecessor));
        let Some(predecessor) = change.old.leader.or(last_term).or(change.old.last_known_leader).or(leader) else {
            return;
        };
        let log_end = leader.and_then(|leader| sim.log(leader, partition)).map_or(0, |log| log.end_offset());
        let lacks = leader.map_or(Vec::new(), |leader| self.why_lacking(sim, partition, leader, predecessor));
        let term = Term { change: id, epoch: change.new.leader_epoch, leader, predecessor, log_end, lacks };
        self.partitions.entry(partition).terms.push(term);
    }

    /// `leaving` is what those who leave the ISR in this change are out of it for.
    fn note_membership(&mut self, id: EventId, change: &PartitionChange, leaving: EventId, trigger: Option<EventId>) {
        let (old, new) = (&change.old, &change.new);
        for &broker in &change.replicas {
            let behind_since = match trigger.map(|trigger| self.event(trigger)) {
                Some(Event::ShrinkProposed(shrink)) => {
                    shrink.laggards.iter().find(|laggard| laggard.broker == broker).map(|it| it.last_caught_up)
                }
                Some(&Event::Fenced { last_heartbeat, .. }) => last_heartbeat,
                _ => None,
            };
            let since = behind_since.unwrap_or(self.time(id));
            let history = self.replica_mut(change.partition, broker);
            // Without ELR the last member stays listed in the ISR of an offline partition.
            let is_member = |state: &PartitionState| state.leader.is_some() && state.isr.contains(&broker);
            match (is_member(old), is_member(new)) {
                (false, false) if !change.old_replicas.contains(&broker) => history.left = Some((id, since)),
                (true, false) => (history.left, history.last_left) = (Some((leaving, since)), Some(leaving)),
                (false, true) => (history.left, history.left_elr, history.joined) = (None, None, Some(id)),
                _ if old.elr.contains(&broker) && !new.elr.contains(&broker) && new.isr.len() < change.min_isr => {
                    history.left_elr = trigger.filter(|_| change.elected.is_none())
                }
                _ => {}
            }
        }
    }

    /// The latest change up to `time` that took the leadership from `broker`, unless it has been elected since.
    pub(super) fn deposal(&self, partition: PartitionIx, broker: BrokerIx, time: Time) -> Option<EventId> {
        let terms = self.terms_until(partition, time);
        let after_own = terms.iter().rposition(|term| term.leader == Some(broker)).map_or(0, |own| own + 1);
        terms.get(after_own).filter(|term| term.predecessor == broker).map(|term| term.change)
    }

    /// Why a broker believed that it led from `from` until `to`, when the controller had decided otherwise.
    pub fn why_uninformed(
        &self,
        spec: &Spec,
        partition: PartitionIx,
        broker: BrokerIx,
        from: Time,
        to: Time,
    ) -> Silence {
        let Some(deposal) = self.deposal(partition, broker, from) else { return Silence::default() };
        let wait = Wait { last_success: 0, ..Wait::new(self.time(deposal), to) };
        let mut silence = self.metadata_silence(spec, broker, wait);
        silence.causes.push(deposal);
        silence
    }
}
