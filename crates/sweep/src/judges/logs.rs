//! Replicas that hold the same offset from the same epoch hold the same log up to there; and what is in those logs.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use isrlab_engine::{Batch, Epoch, ErrorCode, Offset, OnError, PartitionIx, ProducerIx, Sim, Traffic};

use super::{Judge, Step, logs_of, partitions, replica_name};
use crate::verdict::Verdict;
use crate::{Invariant, Reach};

type Place = (PartitionIx, Epoch, Offset);

#[derive(Default)]
pub(super) struct Logs {
    /// Each batch as first written, and the epoch of the batch before it. By induction that fixes the whole prefix.
    written: BTreeMap<Place, (Rc<Batch>, Option<Epoch>)>,
    /// The producer epochs that ended in a gap, or with a batch that failed for good. The Java producer then renumbers
    /// its unanswered batches, even one that a broker has appended, and that broker takes the resend for new.
    abandoned: BTreeSet<(PartitionIx, ProducerIx, Epoch)>,
}

impl Judge for Logs {
    fn watch(&mut self, &Step { sim, traffic, .. }: &Step) -> Verdict {
        for (_, traffic) in traffic {
            if let Traffic::Failed { partition, error, batch, .. }
            | Traffic::Retried { partition, error: error @ ErrorCode::OutOfOrderSequenceNumber, batch } = traffic
                && let Some(sequence) = batch.sequence.filter(|_| *error != ErrorCode::DeliveryTimeout)
            {
                self.abandoned.insert((*partition, batch.producer, sequence.producer_epoch));
            }
            let Traffic::Appended { broker, partition, batch: stored, .. } = traffic else { continue };
            let Some(replica) = sim.replica(*broker, *partition) else { continue };
            let previous = replica.log.batches_from(stored.base_offset - 1).next();
            // A log that began after a delete has no predecessor to compare.
            let previous = previous.filter(|it| it.end_offset() == stored.base_offset).map(|it| it.leader_epoch);
            let key = (*partition, stored.leader_epoch, stored.base_offset);
            let (batch, before) = self.written.entry(key).or_insert_with(|| (stored.batch.clone(), previous));
            let same = *batch == stored.batch && before.zip(previous).is_none_or(|(a, b)| a == b);
            Invariant::LogsAgree.require(same, || {
                format!("{} differs at or just before offset {}", replica_name(sim, *broker, *partition), key.2)
            })?;
        }
        Ok(())
    }

    fn conclude(&mut self, sim: &Sim, reached: &mut Vec<Reach>) -> Verdict {
        for partition in partitions(sim.spec()) {
            for (broker, log) in logs_of(sim, partition) {
                let mut seen = BTreeMap::new();
                // A replica that began after a delete never saw the deleted batches, and takes a resend of one.
                for stored in log.batches_from(log.start_offset()).filter(|it| it.batch.commit.is_none()) {
                    let batch = &stored.batch;
                    let epoch = batch.sequence.map_or(-1, |sequence| sequence.producer_epoch);
                    let copies =
                        batch.records.iter().filter_map(|&record| seen.insert((batch.producer, record), epoch));
                    let Some(earlier) = copies.min() else { continue };
                    if earlier < epoch && self.abandoned.contains(&(partition, batch.producer, earlier)) {
                        continue;
                    }
                    // An application that sends a failed record again makes a new one, as far as Kafka can tell.
                    let config = &sim.spec().producers[batch.producer.index()].config;
                    let promised = config.is_idempotent() && config.on_error == OnError::Drop;
                    Invariant::NoDuplicates.require(!promised, || {
                        format!("{} has a copy at offset {}", replica_name(sim, broker, partition), stored.base_offset)
                    })?;
                    Reach::Duplicate.add_to(reached);
                }
            }
        }
        Ok(())
    }
}
