//! From the names in a line to the engine's indexes.

use isrlab_engine::{BrokerIx, Brokers, ConsumerIx, Node, PartitionIx, ProducerIx, Region, Target, TopicIx, VoterIx};

use super::Parser;
use crate::diagnostic::{Parsed, Problem};
use crate::syntax::choose;
use crate::text::{after, is, items};
use crate::{limits, names};

pub(super) const AMONG_NUMBERS: &str = "one of the topic's `partition.numbers`";

/// Where a list of targets stands, which decides whom it may name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Operand {
    /// A verb such as `slow` takes no client.
    Brokers,
    /// What a verb such as `kill` takes, and the first end of a link: any node.
    FirstEnd,
    /// The second end of a link may also be `*`.
    SecondEnd,
}

impl<'a> Parser<'a> {
    pub fn broker(&self, word: &'a str) -> Parsed<'a, BrokerIx> {
        let brokers = &self.spec.brokers;
        let found = word.parse().ok().and_then(|id| brokers.binary_search_by_key(&id, |broker| broker.id).ok());
        found.map(BrokerIx::new).ok_or_else(|| {
            let ids = sample(&mut brokers.iter().map(|broker| broker.id.to_string()));
            Problem::expected(word, &format!("a declared broker ({ids})"))
        })
    }

    /// Distinct brokers, in the order written.
    pub fn broker_list(&self, list: &'a str) -> Parsed<'a, Brokers> {
        let mut brokers = Brokers::new();
        for word in items(list, ',') {
            match self.broker(word)? {
                broker if brokers.contains(&broker) => return Err(Problem::twice(word)),
                broker => brokers.push(broker),
            }
        }
        Ok(brokers)
    }

    pub fn voter(&self, word: &str) -> Option<VoterIx> {
        let number: usize = after(word, "c").filter(|number| !number.starts_with(['0', '+']))?.parse().ok()?;
        (number <= self.spec.voters.len()).then(|| VoterIx::new(number - 1))
    }

    pub fn client(&self, name: &str) -> Option<Node> {
        let producer = self.spec.producers.iter().position(|producer| producer.name == name);
        let consumer = || self.spec.consumers.iter().position(|consumer| consumer.name == name);
        match producer {
            Some(index) => Some(Node::Producer(ProducerIx::new(index))),
            None => consumer().map(|index| Node::Consumer(ConsumerIx::new(index))),
        }
    }

    pub fn client_names(&self) -> impl Iterator<Item = &str> {
        self.clients.iter().copied()
    }

    pub fn producer(&self, name: &'a str) -> Parsed<'a, ProducerIx> {
        match self.client(name) {
            Some(node @ Node::Producer(producer)) if !self.spec.recovery.is_relay(node) => Ok(producer),
            _ => Err(undeclared(
                name,
                "producer",
                &self.client_names().filter(|it| matches!(self.client(it), Some(node @ Node::Producer(_)) if !self.spec.recovery.is_relay(node))).collect::<Vec<_>>(),
            )),
        }
    }

    pub fn topic(&self, name: &'a str) -> Parsed<'a, TopicIx> {
        let names = || self.spec.topics.iter().map(|topic| topic.name.as_str()).collect::<Vec<_>>();
        let implied = || self.spec.topics.iter().skip(self.topics.len()).position(|topic| topic.name == name);
        let index = self.topics.get(name).copied().or_else(|| Some(self.topics.len() + implied()?));
        index.map(TopicIx::new).ok_or_else(|| undeclared(name, "topic", &names()))
    }

    /// Reads a partition's name, such as `orders-0`.
    pub fn partition(&self, word: &'a str) -> Parsed<'a, PartitionIx> {
        let parts = word.rsplit_once('-').and_then(|(topic, number)| Some((topic, number.parse::<u32>().ok()?)));
        let Some((name, number)) = parts else {
            let topic = if self.topics.contains_key(word) { Some(word) } else { self.topics.keys().next().copied() };
            return Err(Problem::expected(word, &format!("a partition such as `{}-0`", topic.unwrap_or("orders"))));
        };
        let topic = self.topic(name)?;
        let range = &self.spec.topics[topic.index()].partitions;
        let [first, last] = [range.start, range.end - 1].map(|index| self.spec.partitions[index as usize].number);
        match self.numbered(topic, number) {
            Some(partition) => Ok(partition),
            _ if self.broken_topics.contains(&topic.index()) => Ok(PartitionIx(range.start)),
            _ if first == last => {
                Err(Problem::expected(word, &format!("`{name}-{first}`, the only partition of that topic")))
            }
            _ if (first..last).contains(&number) => Err(Problem::expected(word, AMONG_NUMBERS)),
            _ => Err(Problem::expected(word, &format!("a partition from `{name}-{first}` to `{name}-{last}`"))),
        }
    }

    /// The partition of a topic that has this number.
    pub fn numbered(&self, topic: TopicIx, number: u32) -> Option<PartitionIx> {
        let range = &self.spec.topics[topic.index()].partitions;
        let partitions = &self.spec.partitions[range.start as usize..range.end as usize];
        let index = partitions.binary_search_by_key(&number, |partition| partition.number).ok()?;
        Some(PartitionIx(range.start + index as u32))
    }

    pub fn targets(&mut self, list: &'a str, operand: Operand) -> Parsed<'a, Vec<Target>> {
        if list == "*" && operand == Operand::SecondEnd {
            return Ok(vec![Target::Others]);
        }
        let (mut targets, mut words) = (Vec::new(), Vec::new());
        for word in items(list, ',') {
            if words.contains(&word) {
                return Err(Problem::twice(word));
            }
            words.push(word);
            let named = self.target(word, operand)?;
            // A rack may hold a node that the list also names.
            let fresh: Vec<Target> = named.into_iter().filter(|target| !targets.contains(target)).collect();
            self.targets += fresh.len() as u64;
            if self.targets > limits::TARGETS || words.len() as u64 > 2 * limits::BROKERS {
                return Err(limits::exceeded(word, "nodes named in timed lines", &limits::TARGETS.to_string()));
            }
            targets.extend(fresh);
        }
        Ok(targets)
    }

    fn target(&self, word: &'a str, operand: Operand) -> Parsed<'a, Vec<Target>> {
        let one = match self.client(word) {
            _ if is(word, "controllers") => {
                return Ok(self
                    .spec
                    .voters_in(Region::Primary)
                    .map(|v| Target::Node(Node::Voter(VoterIx::new(v))))
                    .collect());
            }
            _ if is(word, "controller") => Target::ActiveController,
            _ if after(word, "region:").is_some() => return self.region(&word["region:".len()..]),
            _ if word.bytes().all(|byte| byte.is_ascii_digit()) => Target::Node(Node::Broker(self.broker(word)?)),
            Some(client) if operand != Operand::Brokers => Target::Node(client),
            Some(_) => return Err(Problem::expected(word, "a broker or a voter, not a client")),
            None => match (self.voter(word), after(word, "rack:"), after(word, "leader:")) {
                (Some(voter), ..) => Target::Node(Node::Voter(voter)),
                (_, Some(rack), _) => return self.rack(rack),
                (.., Some(partition)) => Target::LeaderOf(self.partition(partition)?),
                _ => return Err(self.not_a_target(word, operand)),
            },
        };
        Ok(vec![one])
    }

    fn region(&self, name: &'a str) -> Parsed<'a, Vec<Target>> {
        let region = choose(name, &names::REGIONS[..1 + usize::from(self.spec.recovery.standby.is_some())])?;
        Ok(names::region_members(&self.spec, region))
    }

    /// The brokers in a rack, and the voters there that have a host of their own.
    fn rack(&self, name: &'a str) -> Parsed<'a, Vec<Target>> {
        let brokers = self.spec.brokers.iter().zip(0..).map(|(b, index)| (&b.rack, Node::Broker(BrokerIx(index))));
        let voters = self.spec.voters.iter().zip(0..).filter(|(voter, _)| voter.on.is_none());
        let hosts = brokers.chain(voters.map(|(voter, index)| (&voter.rack, Node::Voter(VoterIx(index)))));
        let (mut members, mut racks) = (Vec::new(), Vec::new());
        for (rack, node) in hosts {
            match rack.as_deref() {
                Some(rack) if rack == name => members.push(Target::Node(node)),
                Some(rack) if racks.len() < 20 && !racks.contains(&rack) => racks.push(rack),
                _ => {}
            }
        }
        if members.is_empty() { Err(undeclared(name, "rack", &racks)) } else { Ok(members) }
    }

    fn not_a_target(&self, word: &'a str, operand: Operand) -> Problem<'a> {
        let clients = match operand {
            Operand::Brokers => "",
            Operand::FirstEnd => ", a client",
            Operand::SecondEnd => ", a client, `*` alone",
        };
        let voters = self.spec.voters.len();
        let what =
            format!("a broker id, rack:NAME, leader:PARTITION{clients}, a voter (c1 to c{voters}) or controller");
        let clients = self.client_names().filter(|_| operand != Operand::Brokers);
        Problem::unknown(word, &what, &mut ["controller", "controllers"].into_iter().chain(clients))
    }
}

fn undeclared<'a>(word: &'a str, noun: &str, known: &[&str]) -> Problem<'a> {
    let what = format!("a declared {noun} ({})", sample(&mut known.iter().map(|name| name.to_string())));
    Problem::unknown(word, &what, &mut known.iter().copied())
}

fn sample(names: &mut dyn Iterator<Item = String>) -> String {
    let mut shown: Vec<String> = names.take(8).collect();
    shown.extend(names.next().map(|_| "…".into()));
    if shown.is_empty() { "there is none".into() } else { shown.join(", ") }
}
