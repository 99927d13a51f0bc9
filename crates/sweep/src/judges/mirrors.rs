//! A mirror copies only what it has read, in that order, and in the end all of it.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use isrlab_engine::{Event, MirrorSpec, Node, PartitionIx, ProducerIx, RecordId, RecordRef, Sim, Spec, Traffic};
use isrlab_scenario::names;

use super::{Judge, Step};
use crate::verdict::Verdict;
use crate::{Invariant, Reach};

type Name = (ProducerIx, RecordId);

#[derive(Default)]
pub(super) struct Mirrors {
    /// By the source's partition: what a mirror's present process has read and not yet sent on.
    read: BTreeMap<PartitionIx, VecDeque<RecordRef>>,
    /// Where the record that a mirror has just sent is to go.
    sent_to: PartitionIx,
    originals: BTreeMap<Name, Name>,
    /// A log has lost records or been cut short, after which Kafka does not promise a whole copy.
    is_damaged: bool,
}

/// Each partition of the source with its copy.
fn pairs(spec: &Spec, mirror: &MirrorSpec) -> impl Iterator<Item = (PartitionIx, PartitionIx)> {
    let of = |topic: isrlab_engine::TopicIx| spec.topics[topic.index()].partitions.clone().map(PartitionIx);
    of(spec.consumers[mirror.consumer.index()].topic).zip(of(spec.producers[mirror.producer.index()].topic))
}

fn records(sim: &Sim, partition: PartitionIx) -> impl Iterator<Item = Name> {
    let log = sim.log(sim.last_leader(partition), partition).into_iter();
    log.flat_map(|log| log.batches_from(log.start_offset()))
        .flat_map(|it| it.batch.record_refs())
        .map(|it| (it.producer, it.id))
}

impl Judge for Mirrors {
    fn watch(&mut self, &Step { sim, events, traffic }: &Step) -> Verdict {
        let (spec, mirrors) = (sim.spec(), &sim.spec().recovery.mirrors);
        for (_, traffic) in traffic {
            match *traffic {
                Traffic::Read { consumer, partition, from, ref batch }
                    if mirrors.iter().any(|it| it.consumer == consumer) =>
                {
                    let records = batch.batch.record_refs().skip((from - batch.base_offset).max(0) as usize);
                    self.read.entry(partition).or_default().extend(records);
                }
                Traffic::Sent { partition, .. } => self.sent_to = partition,
                Traffic::Forwarded { copy, original } => {
                    let source = mirrors.iter().flat_map(|it| pairs(spec, it)).find(|pair| pair.1 == self.sent_to);
                    let next = source.and_then(|(source, _)| self.read.get_mut(&source)?.pop_front());
                    Invariant::MirrorIsFaithful
                        .require(next == Some(original), || format!("it sent {original:?} for {next:?}"))?;
                    self.originals.insert((copy.producer, copy.id), (original.producer, original.id));
                }
                _ => {}
            }
        }
        for (_, event) in events {
            match *event {
                Event::Truncated(_) | Event::RecordsDeleted { .. } | Event::ConsumerRewound { .. } => {
                    self.is_damaged = true
                }
                Event::Process { node, status } if !status.is_alive() => {
                    let dead = mirrors.iter().filter(|it| Node::Producer(it.producer) == node);
                    dead.flat_map(|it| pairs(spec, it)).for_each(|(source, _)| drop(self.read.remove(&source)));
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn conclude(&mut self, sim: &Sim, reached: &mut Vec<Reach>) -> Verdict {
        let spec = sim.spec();
        for (mirror, (source, copy)) in
            spec.recovery.mirrors.iter().flat_map(|it| pairs(spec, it).map(move |pair| (it, pair)))
        {
            let (name, mut copied) = (names::partition(spec, copy), BTreeSet::new());
            // The order in which the mirror first sent each record. A resend or a new process may repeat any of them.
            let mut first_sent = BTreeMap::new();
            first_sent.extend(self.originals.iter().rev().map(|(copy, original)| (*original, copy.1)));
            let (mut highest, mut arrived) = (None, BTreeSet::new());
            for record in records(sim, copy).filter(|record| record.0 == mirror.producer) {
                let original = self
                    .originals
                    .get(&record)
                    .ok_or_else(|| Invariant::MirrorIsFaithful.broken(format!("{name} has {record:?}")))?;
                let place = if self.is_damaged { record.1 } else { first_sent[original] };
                let is_new = arrived.insert(place);
                let is_in_order = !is_new || highest.replace(place) < Some(place);
                Invariant::MirrorIsFaithful.require(is_in_order, || format!("{name} has {original:?} out of order"))?;
                if !copied.insert(*original) {
                    Reach::MirrorDuplicate.add_to(reached);
                }
            }
            let missing = records(sim, source).find(|record| !self.is_damaged && !copied.contains(record));
            Invariant::MirrorCatchesUp.require(missing.is_none(), || format!("{name} lacks {missing:?}"))?;
        }
        Ok(())
    }
}
