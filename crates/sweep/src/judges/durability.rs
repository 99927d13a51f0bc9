//! Every leader holds what was acknowledged with acks=all before it, unless something that Kafka documents took it.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use isrlab_engine::{
    Acks, Batch, BrokerIx, Epoch, Event, Log, LogBatch, Offset, PartitionIx, Sim, Spec, Traffic, Trigger,
    TruncationCause,
};

use super::{Judge, Step, partitions, replica_name};
use crate::verdict::Verdict;
use crate::{Invariant, Reach};

pub(super) struct Durability {
    ledgers: Vec<Ledger>,
    reached: Vec<Reach>,
}

#[derive(Clone, Default)]
struct Ledger {
    /// By offset: the batches that leaders have written there.
    written: BTreeMap<Offset, Vec<LogBatch>>,
    /// Each with the newest epoch in which the acknowledging broker had led by then.
    acknowledged: Vec<(LogBatch, Epoch)>,
    led_in: BTreeMap<BrokerIx, Epoch>,
    /// Each unclean election's epoch, and the log that its winner had then.
    unclean_elections: Vec<(Epoch, Log)>,
    /// The members of the ELR whose logs a move deleted. Kafka leaves them there, and elects one that is added again.
    emptied_in_elr: Vec<BrokerIx>,
    /// The batches that a replica lost with its disk or cache, by their epoch and offset.
    lost_copies: BTreeSet<(BrokerIx, Epoch, Offset)>,
    /// The batches that a leader was missing for that reason, and that its followers then gave up too.
    lost_by_leader: BTreeSet<(Epoch, Offset)>,
    deleted_below: Offset,
}

impl Durability {
    pub fn new(spec: &Spec) -> Self {
        Self { ledgers: vec![Ledger::default(); spec.partitions.len()], reached: Vec::new() }
    }

    fn check_leader(&mut self, sim: &Sim, leader: BrokerIx, partition: PartitionIx, epoch: Epoch) -> Verdict {
        let (ledger, Some(replica)) = (&mut self.ledgers[partition.index()], sim.replica(leader, partition)) else {
            return Ok(());
        };
        // An unclean election explains the loss only of what its winner lacked. The rest must be kept from then on.
        let unclean = ledger.unclean_elections.iter().rfind(|(elected_in, _)| *elected_in <= epoch);
        for (stored, _) in ledger.acknowledged.iter().filter(|(_, acknowledged_in)| *acknowledged_in <= epoch) {
            let (written_in, offset) = (stored.leader_epoch, stored.base_offset);
            if offset < ledger.deleted_below || holds(replica.log, stored) {
                continue;
            }
            // With ELR a broker that may have lost data leads again only by an election that counts as unclean.
            if ledger.lost_copies.contains(&(leader, written_in, offset)) && !sim.spec().cluster.elr_enabled {
                ledger.lost_by_leader.insert((written_in, offset));
            }
            let cause = if unclean.is_some_and(|(elected_in, log)| *elected_in > written_in && !holds(log, stored)) {
                Reach::LossByUncleanElection
            } else if ledger.lost_by_leader.contains(&(written_in, offset)) {
                Reach::LossByLostCopy
            } else {
                let name = replica_name(sim, leader, partition);
                return Err(Invariant::AcknowledgedIsKept.broken(format!("{name} leads without offset {offset}")));
            };
            cause.add_to(&mut self.reached);
        }
        Ok(())
    }

    fn note_event(&mut self, sim: &Sim, event: &Event) -> Verdict {
        match *event {
            Event::PartitionChanged(ref change) => {
                // Judged from the lists, not from what the controller calls it.
                let (old, new) = (&change.old, &change.new);
                // The winner may not have made its new replica yet.
                let log_of = |winner| sim.replica(winner, change.partition).map(|it| it.log.clone());
                let election_of = |winner| (new.leader_epoch, log_of(winner).unwrap_or_default());
                let is_cancel = change.trigger == Trigger::ReassignmentCancelled;
                let chosen = if is_cancel { new.isr.first().copied() } else { new.leader };
                // A replica that joins the ISR may lead at once, where its joining ends a move.
                let has_joined = change.trigger == Trigger::AlterPartition;
                if let Some(leader) = chosen.filter(|it| !has_joined && !old.isr.contains(it) && !old.elr.contains(it))
                {
                    let config = sim.metadata().topic_config(sim.spec().partitions[change.partition.index()].topic);
                    let allowed = change.unclean_allowed
                        || is_cancel && config.unclean_leader_election_enable
                        || old.last_known_leader == new.leader;
                    Invariant::AcknowledgedIsKept.require(allowed, || format!("{old:?} became {new:?} unasked"))?;
                    self.ledgers[change.partition.index()].unclean_elections.push(election_of(leader));
                }
                let ledger = &mut self.ledgers[change.partition.index()];
                if let Some(leader) = new.leader.filter(|it| !has_joined && ledger.emptied_in_elr.contains(it)) {
                    ledger.unclean_elections.push(election_of(leader));
                }
                ledger.emptied_in_elr.extend(change.old_replicas.iter().filter(|it| !change.replicas.contains(it)));
                ledger.emptied_in_elr.retain(|it| new.elr.contains(it));
            }
            Event::Truncated(ref cut) if matches!(cut.cause, TruncationCause::PowerOff | TruncationCause::Wipe) => {
                let removed = cut.removed.iter().map(|stored| (cut.broker, stored.leader_epoch, stored.base_offset));
                self.ledgers[cut.partition.index()].lost_copies.extend(removed);
            }
            Event::RecordsDeleted { partition, log_start, .. } => {
                let below = &mut self.ledgers[partition.index()].deleted_below;
                *below = log_start.max(*below);
            }
            Event::RoleChanged { broker, partition, leader, leader_epoch, .. } if leader == Some(broker) => {
                self.ledgers[partition.index()].led_in.insert(broker, leader_epoch);
                self.check_leader(sim, broker, partition, leader_epoch)?;
            }
            _ => {}
        }
        Ok(())
    }
}

fn holds(log: &Log, stored: &LogBatch) -> bool {
    log.batches_from(stored.base_offset).next().is_some_and(|held| same_records(&held.batch, &stored.batch))
}

/// A resend may have been renumbered, so sequences are left out.
fn same_records(a: &Rc<Batch>, b: &Rc<Batch>) -> bool {
    (a.producer, &a.records) == (b.producer, &b.records)
}

impl Judge for Durability {
    fn watch(&mut self, &Step { sim, events, traffic }: &Step) -> Verdict {
        events.iter().try_for_each(|(_, event)| self.note_event(sim, event))?;
        for (_, traffic) in traffic {
            match traffic {
                Traffic::Appended { partition, batch, as_leader: true, .. } => {
                    self.ledgers[partition.index()].written.entry(batch.base_offset).or_default().push(batch.clone());
                }
                Traffic::Acked { partition, by, offset: Some(offset), batch }
                    if sim.spec().producers[batch.producer.index()].config.acks == Acks::All =>
                {
                    let ledger = &mut self.ledgers[partition.index()];
                    let epoch = ledger.led_in.get(by).copied().unwrap_or(0);
                    let mut there = ledger.written.get(offset).into_iter().flatten().rev();
                    let Some(stored) = there.find(|it| it.leader_epoch <= epoch && same_records(&it.batch, batch))
                    else {
                        let name = replica_name(sim, *by, *partition);
                        return Err(Invariant::AcknowledgedIsKept.broken(format!("{name} never wrote offset {offset}")));
                    };
                    ledger.acknowledged.push((stored.clone(), epoch));
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn conclude(&mut self, sim: &Sim, reached: &mut Vec<Reach>) -> Verdict {
        partitions(sim.spec()).try_for_each(|p| self.check_leader(sim, sim.last_leader(p), p, Epoch::MAX))?;
        reached.append(&mut self.reached);
        Ok(())
    }
}
