//! Where the readers of each shape write what they find. It settles what two lines say differently.

use std::collections::HashMap;

use crate::keys::{self, Owner};
use crate::reading::{Node, Partition, Place, Reading, Setting, Shape, Topic, Warning};

/// The rank of a running cluster's answer, which outranks a file of any shape.
pub(crate) const DYNAMIC: i8 = 2;

/// Whose setting a line is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Scope {
    Broker,
    Producer,
    /// An index into the topics.
    Topic(usize),
}

/// A `key=value` as some shape gave it, the key already under Kafka's own name.
#[derive(Clone, Copy)]
pub(crate) struct Entry<'a> {
    pub key: &'a str,
    pub value: &'a str,
    pub line: u32,
    pub shape: Shape,
    pub rank: i8,
}

/// What became of a line.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Fate {
    Blank,
    Unread,
    /// Understood, and of no use: a consumer's setting, say, or a line that has its warning.
    Dismissed,
    Read(Shape),
}

#[derive(Default)]
pub(crate) struct Notebook {
    pub reading: Reading,
    /// For each line of the current file, by line number.
    pub fates: Vec<Fate>,
    /// The current file's last line, if no line end follows it.
    pub open_line: Option<u32>,
    topic_index: HashMap<String, usize>,
}

impl<'a> Entry<'a> {
    pub fn new(key: &'a str, value: &'a str, line: u32, shape: Shape) -> Self {
        Entry { key, value, line, shape, rank: 0 }
    }
}

impl Notebook {
    pub fn place(&self, line: u32) -> Place {
        Place { file: self.reading.files.len() - 1, line }
    }

    pub fn mark(&mut self, line: u32, shape: Shape) {
        self.fates[line as usize] = Fate::Read(shape);
    }

    pub fn dismiss(&mut self, line: u32) {
        if self.fates[line as usize] == Fate::Unread {
            self.fates[line as usize] = Fate::Dismissed;
        }
    }

    pub fn warn(&mut self, line: u32, message: impl Into<String>) {
        self.dismiss(line);
        self.reading.warnings.push(Warning { place: self.place(line), message: message.into() });
    }

    /// The index of the topic of that name, which is added if it is new.
    pub fn topic(&mut self, name: &str, line: u32) -> Option<usize> {
        if let Some(&index) = self.topic_index.get(name) {
            return Some(index);
        }
        if !keys::is_topic_name(name) {
            self.warn(line, "Left out: a topic's name has only letters, digits, dots, underscores and hyphens.");
            return None;
        }
        let index = self.reading.topics.len();
        self.topic_index.insert(name.to_owned(), index);
        self.reading.topics.push(Topic { name: name.to_owned(), place: self.place(line), ..Topic::default() });
        Some(index)
    }

    /// Adds a partition. The later line wins, but a plan never replaces what is.
    pub fn partition(&mut self, topic: usize, id: u32, new: Partition) {
        let line = new.place.line;
        if let Some(fault) = impossible(&new) {
            let name = &self.reading.topics[topic].name;
            return self.warn(line, format!("{name}-{id} is left out: {fault}."));
        }
        let Topic { name, partitions, .. } = &mut self.reading.topics[topic];
        let Some(old) = partitions.get_mut(&id) else {
            partitions.insert(id, new);
            return;
        };
        let same_replicas = old.replicas == new.replicas;
        let replaces = match (old.proposed, new.proposed) {
            (true, false) => true,
            (false, true) => false,
            // The same assignment without its state adds nothing to a listing.
            _ => new.place >= old.place && !(same_replicas && new.isr.is_none()),
        };
        let same_state = (old.leader, &old.isr) == (new.leader, &new.isr) || old.isr.is_none() || new.isr.is_none();
        let disputed = old.proposed == new.proposed && !(same_replicas && same_state);
        let places = (old.place.min(new.place), old.place.max(new.place));
        if replaces {
            *old = new;
        }
        if disputed {
            let name = name.clone();
            let message =
                format!("{name}-{id} differs from {}; this later line counts.", self.reading.locate(places.0));
            self.reading.warnings.push(Warning { place: places.1, message });
        }
    }

    /// Keeps a setting if it is one of `scope`'s that matter, and says so if it looks like a mistake.
    pub fn set(&mut self, scope: Scope, entry: Entry) {
        let Entry { line, shape, rank, .. } = entry;
        let Some(key) = keys::find(entry.key) else { return self.unknown_key(entry) };
        match (scope, key.owner) {
            (Scope::Broker, Owner::Broker | Owner::BrokerOrTopic | Owner::BrokerOrProducer)
            | (Scope::Producer, Owner::Producer | Owner::BrokerOrProducer)
            | (Scope::Topic(_), Owner::Topic | Owner::BrokerOrTopic) => {}
            _ if matches!(shape, Shape::Dump | Shape::Configs) => return self.dismiss(line),
            _ => {
                let whose = match scope {
                    Scope::Broker => "broker",
                    Scope::Producer => "producer",
                    Scope::Topic(_) => "topic",
                };
                return self.warn(line, format!("{} is left out: it has no effect on a {whose}.", key.name));
            }
        }
        let Some(value) = self.value(entry) else { return };
        if let Err(wanted) = key.check(value) {
            return self.warn(line, format!("{} is left out: its value is not {wanted}.", key.name));
        }
        self.mark(line, shape);
        let new = Setting { key: key.name, value: value.to_owned(), place: self.place(line), rank, shape };
        let settings = match scope {
            Scope::Broker => &mut self.reading.broker,
            Scope::Producer => &mut self.reading.producer,
            Scope::Topic(index) => &mut self.reading.topics[index].configs,
        };
        let Some(old) = settings.0.iter_mut().find(|old| old.key == key.name) else { return settings.0.push(new) };
        let by_rank = new.rank != old.rank && (shape == old.shape || new.rank.max(old.rank) == DYNAMIC);
        let wins = if by_rank { new.rank > old.rank } else { new.place >= old.place };
        let loser = if wins { std::mem::replace(old, new) } else { new };
        if meaning(&loser.value) != meaning(&old.value) {
            let (place, value) = (old.place, old.value.clone());
            let elsewhere = self.reading.locate(loser.place);
            let message = format!("{} is {value} here and {} at {elsewhere}; {value} counts.", key.name, loser.value);
            self.reading.warnings.push(Warning { place, message });
        }
    }

    /// The value without quotes, and a variable's default in place of the variable. `None` if it is unset.
    pub fn value<'a>(&mut self, entry: Entry<'a>) -> Option<&'a str> {
        let Entry { key, line, .. } = entry;
        let value = entry.value.trim().trim_matches(['"', '\'', '`']).trim();
        if value == "null" || value.is_empty() && matches!(entry.shape, Shape::Dump | Shape::Configs) {
            self.dismiss(line);
            return None;
        }
        if !value.contains('$') && !value.contains("{{") {
            return Some(value);
        }
        let inside = value.strip_prefix("${").and_then(|rest| rest.strip_suffix('}'));
        // A shell writes `${NAME:-default}` or `${NAME-default}`; Spring writes `${NAME:default}`.
        let default = inside.and_then(|inside| match entry.shape {
            Shape::Environment => inside.split_once(":-").or_else(|| inside.split_once('-')),
            _ => inside.split_once(':'),
        });
        match default {
            Some(_) => self.warn(line, format!("{key} comes from a variable; its default is used.")),
            None => self.warn(line, format!("{key} is left out: it comes from a variable that the paste lacks.")),
        }
        default.map(|(_, default)| default)
    }

    fn unknown_key(&mut self, entry: Entry) {
        // Kafka's own output holds no misspellings.
        let typed = !matches!(entry.shape, Shape::Dump | Shape::Configs | Shape::Describe);
        match keys::nearest(entry.key).filter(|_| typed) {
            Some(key) => self.warn(entry.line, format!("Left out: Kafka has no such setting. Did you mean {key}?")),
            None if typed => {}
            None => self.dismiss(entry.line),
        }
    }

    /// Adds a node, or completes the one with the same id.
    pub fn node(&mut self, node: Node) {
        let nodes = &mut self.reading.nodes;
        let Some(old) = nodes.iter_mut().find(|old| old.id.is_some() && old.id == node.id) else {
            return nodes.push(node);
        };
        let moved = old.rack.is_some() && node.rack.is_some() && old.rack != node.rack;
        old.rack = node.rack.or(old.rack.take());
        old.roles = node.roles.or(old.roles);
        old.deployed |= node.deployed;
        if !node.voters.is_empty() {
            old.voters = node.voters;
        }
        if moved {
            let earlier = old.place;
            let message = format!("This node has another rack at {}; this one counts.", self.reading.locate(earlier));
            self.warn(node.place.line, message);
        }
    }
}

/// Why no Kafka could have printed this partition.
fn impossible(partition: &Partition) -> Option<&'static str> {
    let replicas = &partition.replicas;
    if replicas.is_empty() {
        Some("it has no replicas")
    } else if replicas.len() > 100 {
        Some("it has more than 100 replicas")
    } else if (1..replicas.len()).any(|index| replicas[..index].contains(&replicas[index])) {
        Some("a broker is among its replicas twice")
    } else {
        None
    }
}

/// A value in the one spelling that scenarios use.
pub(crate) fn meaning(value: &str) -> String {
    match value.to_ascii_lowercase().as_str() {
        "all" => "-1".to_owned(),
        other => other.parse::<i64>().map_or_else(|_| other.to_owned(), |number| number.to_string()),
    }
}
