//! Following records from cluster to cluster: which are copies of which, who has read them, and when work stood still.

use std::cell::OnceCell;

use isrlab_engine::{
    Action, ConsumerIx, Event, Node, Offset, PartitionIx, ProducerIx, RecordId, RecordRef, Sim, Spec, Time, TopicIx,
    TopicKind, Traffic,
};

use super::losses::Losses;
use super::record_set::RecordSet;

/// Every set here holds originals: a copy stands for the record that an application made.
#[derive(Default)]
pub(crate) struct Copies {
    /// By the producer of a mirror or a backup, and the copy's id.
    originals: Vec<Vec<RecordRef>>,
    pub acked: RecordSet,
    pub corrupt: RecordSet,
    /// Deleted by the retention that their topic was given at time 0, which is no loss.
    pub expired: RecordSet,
    /// By producer.
    corrupt_until: Vec<Time>,
    /// By consumer.
    pub readers: Vec<Reader>,
    /// By the primary's partition.
    pub writes: Vec<Wait>,
    /// By topic: its consumers, other than twins, mirrors and backups.
    pub applications: Vec<Vec<ConsumerIx>>,
    /// Something has happened that the ledger alone cannot judge.
    pub is_disturbed: bool,
    /// By an original's producer and id: when a mirror's first copy of it reached the standby, and that copy's id.
    pub mirrored: Vec<Vec<Option<(Time, RecordId)>>>,
    /// What `Run::losses` gives, once it has been asked.
    pub losses: OnceCell<Option<Losses>>,
}

#[derive(Default)]
pub(crate) struct Reader {
    pub seen: RecordSet,
    /// Reads of a record that it had read, and of one that it or its twin had.
    pub again: u64,
    pub twice: u64,
    pub corrupt: u64,
    /// By partition number.
    pub reached: Vec<Offset>,
    /// By partition number. A twin's are kept by the consumer that it stands in for.
    pub waits: Vec<Wait>,
    /// Its twin, or the consumer whose twin it is.
    pub other: Option<ConsumerIx>,
}

/// How long there has been work to do and none done.
#[derive(Clone, Copy, Default)]
pub(crate) struct Wait {
    pub since: Option<Time>,
    pub longest: Time,
}

impl Wait {
    fn begin(&mut self, at: Time) {
        self.since.get_or_insert(at);
    }

    fn end(&mut self, at: Time) {
        self.longest = self.longest.max(self.since.take().map_or(0, |since| at - since));
    }
}

/// The primary's topic, for itself and for its copy.
pub(crate) fn source_of(spec: &Spec, topic: TopicIx) -> TopicIx {
    if let TopicKind::CopyOf(source) = spec.topics[topic.index()].kind { source } else { topic }
}

/// The primary's topic that a partition belongs to or copies, and its place among that topic's partitions.
fn place(spec: &Spec, partition: PartitionIx) -> (TopicIx, usize) {
    (
        source_of(spec, spec.partitions[partition.index()].topic),
        (partition.0 - spec.topic_of(partition).partitions.start) as usize,
    )
}

impl Copies {
    pub fn new(spec: &Spec) -> Self {
        let mut copies = Self {
            originals: vec![Vec::new(); spec.producers.len()],
            mirrored: vec![Vec::new(); spec.producers.len()],
            corrupt_until: vec![0; spec.producers.len()],
            writes: vec![Wait::default(); spec.partitions.len()],
            applications: vec![Vec::new(); spec.topics.len()],
            is_disturbed: !spec.recovery.twins.is_empty(),
            ..Self::default()
        };
        for (consumer, declared) in (0..).map(ConsumerIx).zip(&spec.consumers) {
            let (node, count) = (Node::Consumer(consumer), spec.topics[declared.topic.index()].partitions.len());
            let pair = spec.recovery.twins.iter().find(|pair| pair.0 == node || pair.1 == node);
            let other = pair.and_then(|pair| {
                if let Node::Consumer(it) = if pair.0 == node { pair.1 } else { pair.0 } { Some(it) } else { None }
            });
            copies.readers.push(Reader {
                reached: vec![0; count],
                waits: vec![Wait::default(); count],
                other,
                ..Reader::default()
            });
            if !spec.recovery.is_relay(node) && !spec.recovery.is_twin(node) {
                copies.applications[source_of(spec, declared.topic).index()].push(consumer);
            }
        }
        copies
    }

    pub fn original(&self, record: RecordRef) -> RecordRef {
        self.originals.get(record.producer.index()).and_then(|it| it.get(record.id as usize)).copied().unwrap_or(record)
    }

    fn writes_to(&mut self, spec: &Spec, (topic, number): (TopicIx, usize)) -> &mut Wait {
        &mut self.writes[spec.topics[topic.index()].partitions.start as usize + number]
    }

    fn begin_waits(&mut self, at: Time, spec: &Spec, (topic, number): (TopicIx, usize)) {
        self.writes_to(spec, (topic, number)).begin(at);
        self.applications[topic.index()].iter().for_each(|it| self.readers[it.index()].waits[number].begin(at));
    }

    pub fn note_traffic(&mut self, at: Time, traffic: &Traffic, spec: &Spec) {
        let is_application = |producer| !spec.recovery.is_relay(Node::Producer(producer));
        match *traffic {
            Traffic::Sent { producer, record: id, partition } if is_application(producer) => {
                self.begin_waits(at, spec, place(spec, partition));
                if at < self.corrupt_until[producer.index()] {
                    self.corrupt.insert(RecordRef { producer, id });
                }
            }
            Traffic::Forwarded { copy, original } => {
                let original = self.original(original);
                self.originals[copy.producer.index()].push(original);
            }
            Traffic::Appended { ref batch, .. }
                if spec.recovery.mirrors.iter().any(|it| it.producer == batch.batch.producer)
                    && batch.batch.commit.is_none() =>
            {
                for copy in batch.batch.record_refs() {
                    let RecordRef { producer, id } = self.original(copy);
                    let known = &mut self.mirrored[producer.index()];
                    known.resize(known.len().max(id as usize + 1), None);
                    known[id as usize].get_or_insert((at, copy.id));
                }
            }
            Traffic::Acked { partition, ref batch, .. } if is_application(batch.producer) => {
                self.writes_to(spec, place(spec, partition)).end(at);
                for record in batch.record_refs() {
                    self.acked.insert(record);
                }
            }
            Traffic::Read { consumer, partition, from, ref batch } if batch.batch.commit.is_none() => {
                let (number, other) = (place(spec, partition).1, self.readers[consumer.index()].other);
                for record in batch.batch.record_refs().skip((from - batch.base_offset).max(0) as usize) {
                    let record = self.original(record);
                    let other_has_read = other.is_some_and(|it| self.readers[it.index()].seen.contains(record));
                    let reader = &mut self.readers[consumer.index()];
                    let is_new = reader.seen.insert(record);
                    reader.again += u64::from(!is_new);
                    reader.twice += u64::from(!is_new || other_has_read);
                    reader.corrupt += u64::from(is_new && !other_has_read && self.corrupt.contains(record));
                }
                self.readers[consumer.index()].reached[number] = batch.end_offset();
                self.readers[other.map_or(consumer, |other| other.min(consumer)).index()].waits[number].end(at);
            }
            _ => {}
        }
    }

    pub fn note_event(&mut self, at: Time, event: &Event, sim: &Sim) {
        let spec = sim.spec();
        match *event {
            Event::Performed { action: Action::Corrupt(producer, span), .. } => {
                let twin = spec.recovery.twin_of(Node::Producer(producer));
                for node in [Node::Producer(producer)].into_iter().chain(twin) {
                    if let Node::Producer(it) = node {
                        self.corrupt_until[it.index()] = self.corrupt_until[it.index()].max(at + span);
                    }
                }
            }
            Event::Process { node: Node::Producer(producer), status } if !status.is_alive() => {
                return self.note_death(at, producer, sim);
            }
            Event::ConsumerRewound { consumer, partition, to: offset, .. }
            | Event::ConsumerReset { consumer, partition, to: Some(offset), .. }
            | Event::ConsumerResumed { consumer, partition, offset } => {
                self.readers[consumer.index()].reached[place(spec, partition).1] = offset
            }
            Event::SegmentsExpired { broker, partition, from, to, .. } => {
                let topic = spec.partitions[partition.index()].topic;
                let [then, now] = [spec.topic_config(topic), sim.metadata().topic_config(topic)];
                let is_as_planned = now.retention_time >= then.retention_time
                    && now.retention_bytes.unwrap_or(u64::MAX) >= then.retention_bytes.unwrap_or(u64::MAX);
                let batches = sim.log(broker, partition).into_iter().flat_map(|log| log.scan_from(from));
                for stored in
                    batches.take_while(|it| is_as_planned && it.base_offset < to).filter(|it| it.batch.commit.is_none())
                {
                    for record in stored.batch.record_refs() {
                        self.expired.insert(self.original(record));
                    }
                }
            }
            Event::RecordsDeleted { .. } => {}
            _ => return,
        }
        self.is_disturbed = true;
    }

    /// An application that is down would have gone on writing.
    fn note_death(&mut self, at: Time, producer: ProducerIx, sim: &Sim) {
        let (spec, declared) = (sim.spec(), &sim.spec().producers[producer.index()]);
        for partition in spec.topics[declared.topic.index()].partitions.clone().map(PartitionIx) {
            if sim.producer_rate(producer).0 > 0 && declared.partition.is_none_or(|only| only == partition) {
                self.begin_waits(at, spec, place(spec, partition));
            }
        }
    }
}
