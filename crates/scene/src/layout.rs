//! Where everything stands on the stage. It depends on the cluster and the size alone, so nothing jumps during a run.
//!
//! A broker is one row: its name, then its log, with a strip for pins or a note below that. Between two rows is a lane
//! for the fetches of one follower.

use isrlab_engine::{BrokerIx, ConsumerIx, Node, PartitionIx, ProducerIx, Spec};
use isrlab_scenario::Detail;

use crate::geometry::{Area, Route};
use crate::shape::point;

/// More clients than this are left off the stage.
pub(crate) const MOST_CLIENTS: usize = 6;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Arrangement {
    /// The clients and the controller are to the left of the brokers.
    Beside,
    /// On a phone they are above.
    Stacked,
    /// No heading, clients or controller, and the lowest rows that can be read.
    ReplicasAlone,
}

pub(crate) struct Layout {
    pub arrangement: Arrangement,
    pub width: i32,
    pub height: i32,
    pub margin: i32,
    /// One for each replica of time 0 in assignment order, and then for each that a move adds.
    pub rows: Vec<(BrokerIx, Area)>,
    pub lane: i32,
    pub clients: Vec<(Node, Area)>,
    pub hidden_clients: usize,
    pub controller: Area,
}

impl Layout {
    /// A `wanted` height of 0 is the natural one.
    pub fn new(
        spec: &Spec,
        partition: PartitionIx,
        replicas: &[BrokerIx],
        width: i32,
        wanted: i32,
        detail: Detail,
    ) -> Self {
        let mut clients = clients_of(spec, partition);
        let hidden_clients = clients.len().saturating_sub(MOST_CLIENTS);
        clients.truncate(MOST_CLIENTS);
        let tags = if detail.has(Detail::OFFSETS) { 42 } else { 31 };
        let layout = if width < 590 {
            clients.retain(|client| matches!(client, Node::Producer(_)) || detail.has(Detail::CONSUMER));
            Self::stacked(replicas, &clients, width.max(280), tags)
        } else {
            Self::beside(replicas, &clients, width, wanted, 32 + tags)
        };
        Self { hidden_clients, ..layout }
    }

    pub fn replicas_alone(replicas: &[BrokerIx], width: i32) -> Self {
        let width = width.max(280);
        let first = Area { x: 8, y: 37, width: width - 16, height: 44 };
        Self::of_rows(Arrangement::ReplicasAlone, replicas, first, 24, width, 7)
    }

    fn of_rows(arrangement: Arrangement, replicas: &[BrokerIx], first: Area, lane: i32, width: i32, foot: i32) -> Self {
        let pitch = first.height + lane;
        let rows =
            replicas.iter().zip(0..).map(|(&broker, index)| (broker, Area { y: first.y + index * pitch, ..first }));
        // A lone row has a lane below it, for the news of its election.
        let height = first.y + replicas.len() as i32 * pitch - if replicas.len() > 1 { lane - foot } else { 0 };
        let (clients, controller) = (Vec::new(), Area::default());
        Self {
            arrangement,
            width,
            height,
            margin: 8,
            rows: rows.collect(),
            lane,
            clients,
            hidden_clients: 0,
            controller,
        }
    }

    fn beside(replicas: &[BrokerIx], clients: &[Node], width: i32, wanted: i32, top: i32) -> Self {
        let (margin, client_width, gap) = if width >= 900 { (14, 156, (width / 9).min(150)) } else { (8, 132, 76) };
        let x = margin + client_width + gap;
        let mut first = Area { x, y: top, width: width - x - margin - 7, height: 64 };
        let count = replicas.len() as i32;
        let wanted = if wanted == 0 { 36 + 98 * count.max(2) } else { wanted };
        // Five ninths of the height go to the rows, and the rest to the lanes.
        let body = wanted - top - FOOT;
        first.height = (body * 5 / (9 * count - 4)).clamp(if first.width < SLIM { 58 } else { 56 }, 80);
        let lane = ((body - count * first.height) / (count - 1).max(1)).clamp(28, 110);
        let (boxes, box_height) = (clients.len() as i32 + 1, first.height.min(64));
        let body = (count * (first.height + lane) - lane).max(boxes * (box_height + 8) - 8);
        first.y += (wanted - top - body - FOOT).max(0) / 2;
        let side = |index: i32| {
            let y = if index == boxes - 1 { body - box_height } else { index * (body - box_height) / (boxes - 1) };
            let level = if index == 0 && boxes > 1 { (first.height - box_height) / 2 } else { 0 };
            Area { x: margin, y: first.y + y + level, width: client_width, height: box_height }
        };
        let layout = Self::of_rows(Arrangement::Beside, replicas, first, lane, width, FOOT);
        Self {
            height: layout.height.max(first.y + body + FOOT).max(wanted),
            margin,
            clients: clients.iter().zip(0..).map(|(&node, index)| (node, side(index))).collect(),
            controller: side(boxes - 1),
            ..layout
        }
    }

    /// The room to the left of the clients is where their messages have labels.
    fn stacked(replicas: &[BrokerIx], clients: &[Node], width: i32, tags: i32) -> Self {
        let left = (width - 276).clamp(56, 120);
        let half = (width - left - 18) / 2;
        let client =
            |(&node, index): (&Node, i32)| (node, Area { x: left, y: 29 + index * 43, width: half, height: 39 });
        let first = Area { x: 14, y: 26 + clients.len().max(1) as i32 * 43 + tags, width: width - 28, height: 58 };
        Self {
            clients: clients.iter().zip(0..).map(client).collect(),
            controller: Area { x: left + half + 6, y: 29, width: half, height: 39 },
            ..Self::of_rows(Arrangement::Stacked, replicas, first, 29, width, 8)
        }
    }

    /// The first row. The others differ only in `y`.
    pub fn card(&self) -> Area {
        self.rows.first().map_or(Area::default(), |row| row.1)
    }

    /// Whether a row has room only for a name and a role beside its log.
    pub fn is_slim(&self) -> bool {
        self.card().width < SLIM
    }

    /// Where a row's records go. `has_tail` leaves room after them for a button and the log end offset.
    pub fn log(&self, card: Area, has_tail: bool) -> Area {
        let (head, tail) = if self.is_slim() { (108, 4) } else { (212, if has_tail { 76 } else { 10 }) };
        let (above, strip) = ((card.height - 36) / 4, 20 + (card.height - 44) / 5);
        let height = card.height - above - strip;
        Area { x: card.x + head, y: card.y + above, width: card.width - head - tail, height }
    }

    /// The way from a client or the controller to a broker's row.
    pub fn wire(&self, node: Node, card: Area) -> Option<Route> {
        let (from, shift) = match node {
            Node::Voter(_) => (self.controller, 4),
            _ => self.clients.iter().zip(0..).find(|(client, _)| client.0 == node).map(|(it, index)| (it.1, index))?,
        };
        let (start, bend, end) = match self.arrangement {
            Arrangement::Beside => (from.right(), (from.right() + card.x) / 2 - shift.min(4) * 6, card.x),
            Arrangement::Stacked if from == self.controller => (from.right(), self.width - 3, card.right()),
            Arrangement::Stacked => (from.x, 3, card.x),
            Arrangement::ReplicasAlone => return None,
        };
        let (y1, y2) = (from.middle(), card.middle() + shift.min(2) * 8);
        Some(Route([point(start, y1), point(bend, y1), point(bend, y2), point(end, y2), point(end, y2)]))
    }
}

/// The width below which a row is slim.
const SLIM: i32 = 620;
/// Below the last row.
const FOOT: i32 = 11;

/// The producers that write to the partition, then the consumers that read it or commit to it.
pub(crate) fn clients_of(spec: &Spec, partition: PartitionIx) -> Vec<Node> {
    let topic = spec.partitions[partition.index()].topic;
    let producers = spec.producers.iter().enumerate();
    let producers = producers.filter(|(_, it)| it.topic == topic && it.partition.is_none_or(|only| only == partition));
    let consumers = spec
        .consumers
        .iter()
        .enumerate()
        .filter(|(_, it)| it.topic == topic || it.offsets_partition == Some(partition));
    producers
        .map(|(index, _)| Node::Producer(ProducerIx::new(index)))
        .chain(consumers.map(|(index, _)| Node::Consumer(ConsumerIx::new(index))))
        .collect()
}
