//! Records to [`Logs`]: who wrote each, which were given twice, and how much is kept of a flood.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use super::context;
use super::dump::Dump;
use super::line::floor;
use super::wordings::{self, Role, Said};
use crate::clock::Millis;
use crate::logs::{Coverage, Event, Fact, Id, Logs, Place};

pub const MOST_EVENTS: usize = 200_000;
/// After this many rejections and failed requests, those that follow closely on their like are folded into it.
const FLOOD: usize = 10_000;
/// After this many, all are.
const DELUGE: usize = 50_000;
const FOLDED_WITHIN: Millis = 10_000;
const LONGEST_TEXT: usize = 900;
const ROOM_FOR_TEXT: usize = 48 << 20;
/// In a paste of several nodes' logs, a record with no id is taken for its neighbour's if it follows this closely.
const SAME_WRITER_WITHIN: Millis = 1_000;
/// A later "has no effect" is about another truncation.
const TAKEN_BACK_WITHIN: Millis = 1_000;
const MOST_NODES: usize = 5_000;

#[derive(Default)]
pub struct Record {
    pub stream: usize,
    pub line: u64,
    pub time: Option<Millis>,
    /// It starts as a log record does, so it is one even if it says nothing known.
    pub is_marked: bool,
    pub text: String,
    pub dump: Dump,
}

/// The records of one label in one file, which are most often one node's.
#[derive(Default)]
struct Stream {
    whole: Coverage,
    nodes: BTreeMap<Id, Coverage>,
    last_signed: Option<(Id, Option<Millis>)>,
    /// By partition, the last truncation that a fetcher set out to make.
    intents: HashMap<String, usize>,
}

#[derive(Default)]
pub struct Collector {
    pub logs: Logs,
    streams: Vec<Stream>,
    /// The stream of each event.
    origins: Vec<usize>,
    /// Records in a row with the same time make a batch. A record that is in two batches was given twice.
    batch: (u64, Option<Millis>, usize),
    batch_of: HashMap<u64, u64>,
    noisy: usize,
    last_noisy: HashMap<(&'static str, Option<Id>, Option<String>), usize>,
    text_kept: usize,
    /// Truncations that turned out to have no effect.
    void: HashSet<usize>,
    /// Each topic id, in the order in which they came, with its topic's name.
    topics: HashMap<String, (usize, String)>,
    /// The topic id of each event that gives one.
    topic_ids: Vec<(usize, String)>,
}

impl Collector {
    pub fn new_stream(&mut self) -> usize {
        self.streams.push(Stream::default());
        self.streams.len() - 1
    }

    pub fn take(&mut self, record: &mut Record) {
        let dump = std::mem::take(&mut record.dump);
        let said = wordings::read(&record.text, &mut self.logs.cluster);
        let signed = said.as_ref().and_then(|said| said.writer).or_else(|| context::writer(&record.text)).or(dump.node);
        dump.apply(&mut self.logs.cluster);
        if !record.is_marked && signed.is_none() && said.is_none() {
            return;
        }
        // What is not kept is not covered either, or the last state that was kept would seem to have lasted.
        let is_event = said.as_ref().is_some_and(|said| said.fact.is_some());
        if self.logs.dropped > 0 || is_event && self.logs.events.len() >= MOST_EVENTS {
            self.logs.dropped += u64::from(is_event);
            return;
        }
        if (self.batch.1, self.batch.2) != (record.time, record.stream) {
            self.batch = (self.batch.0 + 1, record.time, record.stream);
        }
        let stream = &mut self.streams[record.stream];
        stream.whole.add(Coverage::of_record(record.time));
        if let Some(node) = signed.filter(|_| stream.nodes.len() < MOST_NODES) {
            stream.nodes.entry(node).or_default().add(Coverage::of_record(record.time));
            stream.last_signed = Some((node, record.time));
        }
        let is_close =
            |time: Option<Millis>| (time.unwrap_or(0) - record.time.unwrap_or(0)).abs() <= SAME_WRITER_WITHIN;
        let writer = signed.or(stream.last_signed.filter(|&(_, time)| is_close(time)).map(|(node, _)| node));
        if let Some(mut said) = said {
            let more = std::mem::take(&mut said.more).into_iter().map(Said::only);
            std::iter::once(said).chain(more).for_each(|said| self.keep(record, said, writer, signed.is_some()));
        }
    }

    fn keep(&mut self, record: &Record, said: Said, writer: Option<Id>, is_signed: bool) {
        if let (Some(id), Some(name)) = (&said.topic_id, said.topic())
            && self.topics.len() < MOST_EVENTS
        {
            let order = self.topics.len();
            self.topics.entry(id.clone()).or_insert_with(|| (order, name.to_owned()));
        }
        let intents = &mut self.streams[record.stream].intents;
        let intent = said.partition.as_ref().and_then(|partition| intents.remove(partition));
        let is_just_before = |&intent: &usize| {
            self.logs.events[intent].time.zip(record.time).is_none_or(|(then, now)| now - then <= TAKEN_BACK_WITHIN)
        };
        self.void.extend(intent.filter(|_| said.role == Role::NoEffect).filter(is_just_before));
        let Said { fact: Some(fact), partition, topic_id, role, .. } = said else { return };
        let mut event =
            Event { time: record.time, at: 0, writer, is_signed, partition, fact, repeats: None, place: None };
        if self.folds(&event) || self.was_given_before(&event) {
            return;
        }
        let text = &record.text[..floor(&record.text, LONGEST_TEXT.min(ROOM_FOR_TEXT - self.text_kept))];
        self.text_kept += text.len();
        let text = if text.len() < record.text.len() && !text.is_empty() { format!("{text}…") } else { text.into() };
        event.place = Some(Place { file: self.logs.files.len() - 1, line: record.line, text: text.into() });
        let index = self.logs.events.len();
        if is_noise(&event.fact) {
            self.noisy += 1;
            self.last_noisy.insert((event.kind(), event.writer, event.partition.clone()), index);
        }
        if role == Role::Intent {
            self.streams[record.stream].intents.extend(event.partition.clone().zip(Some(index)));
        }
        self.topic_ids.extend(topic_id.map(|id| (index, id)));
        self.origins.push(record.stream);
        self.logs.events.push(event);
    }

    fn folds(&mut self, event: &Event) -> bool {
        if self.noisy < FLOOD || !is_noise(&event.fact) {
            return false;
        }
        let Some(&like) = self.last_noisy.get(&(event.kind(), event.writer, event.partition.clone())) else {
            return false;
        };
        let like = &mut self.logs.events[like];
        let (time, (more, last)) = (event.time.unwrap_or(0), like.repeats.unwrap_or((0, like.time.unwrap_or(0))));
        let folds = self.noisy >= DELUGE || (time - last).abs() <= FOLDED_WITHIN;
        if folds {
            like.repeats = Some((more + 1, time.max(last)));
        }
        folds
    }

    fn was_given_before(&mut self, event: &Event) -> bool {
        let mut hasher = DefaultHasher::new();
        (event.time, event.writer, &event.partition, serde_json::to_string(&event.fact).ok()).hash(&mut hasher);
        event.time.is_some() && *self.batch_of.entry(hasher.finish()).or_insert(self.batch.0) != self.batch.0
    }

    pub fn finish(mut self) -> Logs {
        self.name_topics();
        let Self { mut logs, streams, origins, void, .. } = self;
        let only_node = |stream: &Stream| stream.nodes.keys().next().copied().filter(|_| stream.nodes.len() == 1);
        for (event, &stream) in logs.events.iter_mut().zip(&origins) {
            event.writer = event.writer.or(only_node(&streams[stream]));
        }
        let mut indices = 0..;
        logs.events.retain(|_| indices.next().is_none_or(|index| !void.contains(&index)));
        for stream in &streams {
            logs.whole.add(stream.whole);
            for (&node, &own) in &stream.nodes {
                logs.nodes.entry(node).or_default().add(if only_node(stream).is_some() { stream.whole } else { own });
            }
        }
        // A stream's record is closed only by its next, so interleaved streams have to be put back in the file's order.
        logs.events.sort_by_key(|event| event.place.as_ref().map(|place| (place.file, place.line)));
        logs.place_events();
        logs.events.sort_by_key(|event| event.at);
        logs
    }

    /// Names the partitions that a line gave by topic id, and tells a topic from an earlier one of the same name.
    fn name_topics(&mut self) {
        let mut first_seen: HashMap<&str, BTreeMap<&str, (Option<Millis>, usize)>> = HashMap::new();
        for (index, id) in &self.topic_ids {
            let Some((order, name)) = self.topics.get(id) else { continue };
            let seen = (self.logs.events[*index].time, *order);
            let first = first_seen.entry(name).or_default().entry(id).or_insert(seen);
            *first = seen.min(*first);
        }
        let mut generations = HashMap::new();
        for ids in first_seen.into_values() {
            let mut ids: Vec<_> = ids.into_iter().collect();
            ids.sort_by_key(|(_, seen)| *seen);
            generations.extend(ids.into_iter().enumerate().map(|(generation, (id, _))| (id, generation)));
        }
        for (index, id) in &self.topic_ids {
            let (event, Some((_, name))) = (&mut self.logs.events[*index], self.topics.get(id)) else { continue };
            if let Some(number) = event.partition.as_ref().and_then(|partition| partition.strip_prefix(id)) {
                event.partition = Some(format!("{name}{number}"));
            }
            if let Fact::State(_, seen) | Fact::Election { after: seen, .. } = &mut event.fact {
                seen.generation = generations.get(id.as_str()).copied();
            }
        }
    }
}

fn is_noise(fact: &Fact) -> bool {
    matches!(fact, Fact::NotEnoughReplicas { .. } | Fact::FetchError { .. } | Fact::NoAnswer { .. })
}

impl Logs {
    /// Gives each event its `at`. Where no record has a time, they stand a minute apart, so that none seem related.
    pub(crate) fn place_events(&mut self) {
        let mut last = self.events.iter().find_map(|event| event.time);
        for (index, event) in self.events.iter_mut().enumerate() {
            last = event.time.or(last);
            event.at = last.unwrap_or(index as Millis * 60_000);
        }
    }

    pub fn has_times(&self) -> bool {
        self.events.iter().any(|event| event.time.is_some())
    }
}
