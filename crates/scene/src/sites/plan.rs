//! Where the clusters, the mirror, the backups and the applications stand. Nothing here changes during a run.
//!
//! The primary is at the top and the standby at the bottom, with a row between them for each mirror and backup.

use isrlab_engine::{ConsumerIx, Node, PartitionIx, ProducerIx, Region, TopicIx};

use crate::Focus;
use crate::geometry::Area;
use crate::layout::clients_of;

const MOST_RELAYS: usize = 3;
const RELAY_HEIGHT: i32 = 44;
const CLIENT_HEIGHT: i32 = 44;
/// The row of the key, at the foot.
const FOOT: i32 = 26;

pub(super) struct Plan {
    pub width: i32,
    pub height: i32,
    /// On a phone the applications are above and below the clusters rather than beside them.
    pub is_stacked: bool,
    /// The primary, then the standby if there is one.
    pub sites: Vec<Site>,
    pub relays: Vec<Relay>,
    /// The applications' clients on the primary. Each has a place at every site.
    pub applications: Vec<Node>,
    /// Clients and backups for which there is no room.
    pub hidden: usize,
}

pub(super) struct Site {
    pub region: Region,
    pub partition: PartitionIx,
    pub card: Area,
    pub brokers: Area,
    pub cells: Area,
    /// One for each of `Plan::applications`.
    pub places: Vec<Area>,
}

pub(super) struct Relay {
    pub consumer: ConsumerIx,
    pub producer: ProducerIx,
    /// Its index among the backups; a mirror has none.
    pub backup: Option<usize>,
    pub card: Area,
    /// From the edge of the clusters to its wires.
    pub inset: i32,
}

impl Plan {
    /// A `wanted` height of 0 is the natural one.
    pub fn new(focus: &Focus, width: i32, wanted: i32) -> Self {
        let (spec, width) = (focus.spec(), width.max(280));
        let (source, number) =
            (focus.source_topic(), focus.partition.0 - spec.topic_of(focus.partition).partitions.start);
        let partition_of = |topic: TopicIx| PartitionIx(spec.topics[topic.index()].partitions.start + number);
        let is_stacked = width < 590;
        let (applications, hidden) = applications(focus, partition_of(source), if is_stacked { 2 } else { 3 });
        let mut relays: Vec<_> = spec.recovery.relays().enumerate().collect();
        relays.retain(|(_, (consumer, _))| spec.consumers[consumer.index()].topic == source);
        let hidden = hidden + relays.len().saturating_sub(MOST_RELAYS);
        relays.truncate(MOST_RELAYS);

        let topics = [(Region::Primary, Some(source)), (Region::Standby, spec.copy_of(source))];
        let (count, rows) = (1 + i32::from(topics[1].1.is_some()), relays.len() as i32);
        let client_width = if width >= 900 { 168 } else { 150 };
        let x = if is_stacked { 6 } else { 8 + client_width + if width >= 900 { 72 } else { 30 } };
        let card_width = width - x - if is_stacked { 6 } else { 8 };
        // The brokers share the heading's row where it is long enough.
        let head = if card_width >= 690 { 34 } else { 62 };
        let beside = if is_stacked && !applications.is_empty() { CLIENT_HEIGHT + 12 } else { 0 };
        let tight = count * (head + 68 + beside) + rows * RELAY_HEIGHT + (rows + count - 1) * 6 + 6 + FOOT;
        let columns = if is_stacked { 0 } else { count * applications.len() as i32 * (CLIENT_HEIGHT + 4) + 6 + FOOT };
        let least = tight.max(columns);
        let height = if wanted == 0 { least + 28 } else { wanted.max(least) };
        let gaps = rows + count - 1;
        let growth = ((height - tight) / (2 * count + gaps)).min(22);
        let gap = 6 + ((height - tight - count * growth) / gaps.max(1)).min(60);
        let card_height = head + 68 + growth;
        let used = count * (card_height + beside) + rows * RELAY_HEIGHT + gaps * gap;
        let top = 6 + beside + (height - 6 - FOOT - used.max(columns - 6 - FOOT)) / 2;
        let band = top + card_height + gap;

        let site = |(region, topic): (Region, Option<TopicIx>)| {
            let is_primary = region == Region::Primary;
            let y = if is_primary { top } else { band + rows * (RELAY_HEIGHT + gap) };
            let card = Area { x, y, width: card_width, height: card_height };
            let place = |index: i32| match is_stacked {
                true => {
                    let (y, half) = (if is_primary { y - beside } else { card.bottom() + 12 }, (card_width - 6) / 2);
                    Area { x: x + index * (half + 6), y, width: half, height: CLIENT_HEIGHT }
                }
                false => {
                    let all = applications.len() as i32;
                    let pitch = ((card_height - CLIENT_HEIGHT) / (all - 1).max(1)).max(CLIENT_HEIGHT + 4);
                    let first =
                        if is_primary || all < 2 { y } else { card.bottom() - CLIENT_HEIGHT - (all - 1) * pitch };
                    Area { x: 8, y: first + index * pitch, width: client_width, height: CLIENT_HEIGHT }
                }
            };
            let brokers = match head {
                34 => Area { x: x + 96, y: y + 6, width: card_width - 96 - 160, height: 26 },
                _ => Area { x: x + 8, y: y + 33, width: card_width - 16, height: 26 },
            };
            let cells =
                Area { x: x + 8, y: y + head + 18 + growth / 3, width: card_width - 16, height: 27 + growth / 2 };
            let places = (0..applications.len() as i32).map(place).collect();
            Some(Site { region, partition: partition_of(topic?), card, brokers, cells, places })
        };
        let relay = |(&(index, (consumer, producer)), row): (&(usize, (ConsumerIx, ProducerIx)), i32)| {
            let backup = index.checked_sub(spec.recovery.mirrors.len());
            let width = if backup.is_some() && card_width >= 690 { 460 } else { (card_width - 120).min(260) };
            let y = band + row * (RELAY_HEIGHT + gap);
            let card = Area { x: x + (card_width - width) / 2, y, width, height: RELAY_HEIGHT };
            Relay { consumer, producer, backup, card, inset: 12 + 6 * (rows - 1 - row) }
        };
        let (sites, relays) =
            (topics.into_iter().filter_map(site).collect(), relays.iter().zip(0..).map(relay).collect());
        Self { width, height, is_stacked, sites, relays, applications, hidden }
    }

    pub fn site(&self, region: Region) -> &Site {
        self.sites.iter().find(|site| site.region == region).unwrap_or(&self.sites[0])
    }

    pub fn mirror(&self) -> Option<&Relay> {
        self.relays.iter().find(|relay| relay.backup.is_none())
    }
}

/// Up to `most` of the partition's clients, with a consumer among them if it has one, and how many more there are.
fn applications(focus: &Focus, partition: PartitionIx, most: usize) -> (Vec<Node>, usize) {
    let mut clients = clients_of(focus.spec(), partition);
    clients.retain(|&client| !focus.spec().recovery.is_relay(client));
    let hidden = clients.len().saturating_sub(most);
    let consumer = clients.iter().position(|client| matches!(client, Node::Consumer(_)));
    if let Some(consumer) = consumer.filter(|&index| index >= most) {
        clients.swap(most - 1, consumer);
    }
    clients.truncate(most);
    (clients, hidden)
}
