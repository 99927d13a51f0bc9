//! A stretch of a run as a sequence diagram: a lifeline for each node of the partition, and a row for each message.
//!
//! Rows are in the order of sending and all of one height, since what matters happens within milliseconds and what
//! lies between takes seconds. Each row has its time at the left.

mod label;
mod rows;

use isrlab_analysis::words;
use isrlab_engine::{Flight, Node, Payload, Time, VoterIx};
use isrlab_scenario::names;

use crate::layout::{MOST_CLIENTS, clients_of};
use crate::shape::{Group, Key, Point, Scene, Shape, Subject, point};
use crate::text::{best, fit, width, wrap};
use crate::{Focus, tone_class};
use rows::{Message, Row, Rows};

const ROW: i32 = 26;
const LINE: i32 = 15;
const HEADING: i32 = 40;

/// What to draw.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stretch {
    pub start: Time,
    pub end: Time,
    /// Whether idle polls, heartbeats, handshakes and repeats are folded away.
    pub folds_idle: bool,
    /// The diagram stops after this many rows, and says so.
    pub most_rows: usize,
}

pub struct Sequence {
    /// The names of the lifelines. It is a scene of its own, so that it can stay in sight while the rest scrolls.
    pub heading: Scene,
    pub body: Scene,
    /// The messages that are drawn, in order.
    pub flights: Vec<Flight>,
    /// Where the diagram stops, if that is before the end of the stretch.
    pub cut_at: Option<Time>,
    /// The time and the bottom edge of each row in `body`, by which the playhead is placed.
    pub edges: Vec<(Time, i32)>,
}

pub fn sequence(focus: &Focus, stretch: &Stretch, width: i32) -> Sequence {
    let lifelines = Lifelines::new(focus, width);
    let Rows { rows, folded, cut_at } = rows::rows(focus, stretch, &|node| lifelines.x_of(node).is_some());
    let mut painter =
        Painter { focus, lifelines: &lifelines, groups: Vec::new(), waits: Vec::new(), arrows: Vec::new(), y: 0 };
    let (mut edges, mut stamps, mut stamped) = (Vec::new(), Vec::new(), String::new());
    for (at, row) in rows {
        let stamp = focus.run.exact_clock(at);
        if stamp != stamped && !matches!(row, Row::Fold(_)) {
            stamps.push(Shape::text("faint", 0, painter.y + 21, &stamp));
            stamped = stamp;
        }
        match row {
            Row::Message(message) => painter.message(message),
            Row::Beat(index) => painter.note(tone_class(focus.story[index].tone), &focus.story[index].headline),
            Row::Fold(count) => painter.fold(count),
        }
        edges.push((at, painter.y));
    }
    let bottom = painter.y + 6;
    let (start, end) = (focus.run.clock(stretch.start), focus.run.clock(cut_at.unwrap_or(stretch.end)));
    let name = names::partition(focus.spec(), focus.partition);
    let mut summary = format!("The messages of {name} from {start} to {end}.");
    if cut_at.is_some() {
        summary += " The rest of the stretch is too much for one diagram.";
    } else if folded > 0 {
        summary += &format!(" Folded: {}.", words::count(folded, "idle or repeated message"));
    }
    let footer =
        wrap(&summary, width).into_iter().zip(1..).map(|(line, row)| Shape::text("faint", 0, row * LINE, line));
    let footer: Vec<Shape> = footer.collect();
    let height = bottom + footer.len() as i32 * LINE + 6;

    let lines: String = lifelines.nodes.iter().map(|(_, x)| format!("M{x} 0V{bottom}")).collect();
    let mut groups = vec![
        plain("lifelines", 0, vec![Shape::path("lifeline", lines)]),
        plain("waits", 0, painter.waits),
        plain("stamps", 0, stamps),
        plain("footer", bottom + 2, footer),
    ];
    groups.append(&mut painter.groups);
    let flights = painter.arrows.into_iter().map(|(flight, _)| flight).collect();
    Sequence {
        heading: lifelines.heading(focus),
        body: Scene { width, height, groups, summary },
        flights,
        cut_at,
        edges,
    }
}

fn plain(kind: &'static str, y: i32, shapes: Vec<Shape>) -> Group {
    Group::new(Key(kind, 0, 0), Subject::Nothing, "plain", point(0, y), shapes)
}

struct Lifelines {
    /// Each with its place. The voters share the first one's.
    nodes: Vec<(Node, i32)>,
    /// The edges of the room right of the times.
    left: i32,
    right: i32,
    pitch: i32,
}

impl Lifelines {
    fn new(focus: &Focus, right: i32) -> Self {
        let spec = focus.spec();
        let mut nodes = clients_of(spec, focus.partition);
        nodes.truncate(MOST_CLIENTS);
        nodes.extend(focus.brokers().into_iter().map(Node::Broker));
        nodes.push(Node::Voter(VoterIx(0)));
        let left = width(&focus.run.exact_clock(focus.run.end())) + 4;
        let pitch = (right - left) / nodes.len() as i32;
        let nodes = nodes.into_iter().zip(0..).map(|(node, index)| (node, left + index * pitch + pitch / 2)).collect();
        Self { nodes, left, right, pitch }
    }

    fn x_of(&self, node: Node) -> Option<i32> {
        let node = if matches!(node, Node::Voter(_)) { Node::Voter(VoterIx(0)) } else { node };
        self.nodes.iter().find(|(it, _)| *it == node).map(|&(_, x)| x)
    }

    /// The middle of a label this wide that should be at `x`, and must be within the room.
    fn centre(&self, x: i32, width: i32) -> i32 {
        x.min(self.right - width / 2).max(self.left + width / 2)
    }

    fn heading(&self, focus: &Focus) -> Scene {
        let room = self.pitch.min(150) - 3;
        let card = |(&(node, x), index): (&(Node, i32), u32)| {
            let name = names::node(focus.spec(), node);
            let (tone, kinds, name) = match node {
                Node::Broker(_) => ("info", ["broker", "brk"], name),
                Node::Producer(_) => ("plain", ["producer", "prod."], name),
                Node::Consumer(_) => ("plain", ["consumer", "cons."], name),
                Node::Voter(_) => ("control", ["KRaft", "KRaft"], best(&["controller", "ctrl"], room)),
            };
            let shapes = vec![
                Shape::rect("flag", point(-room / 2, 1), room, HEADING - 4, 6),
                Shape::text("faint middle", 0, 15, best(&kinds, room - 4)),
                Shape::text("strong middle", 0, 30, fit(&name, room + 2)),
            ];
            Group::new(Key("lifeline", index, 0), Subject::Nothing, tone, point(x, 0), shapes)
        };
        let nodes: Vec<Node> = self.nodes.iter().map(|&(node, _)| node).collect();
        let summary = words::capital(words::nodes(focus.spec(), &nodes[..nodes.len() - 1])) + ", and the controller";
        Scene { width: self.right, height: HEADING, groups: self.nodes.iter().zip(0..).map(card).collect(), summary }
    }
}

/// Draws rows from the top down.
struct Painter<'a> {
    focus: &'a Focus,
    lifelines: &'a Lifelines,
    groups: Vec<Group>,
    /// A bar on a lifeline for each request that waits there for its reply.
    waits: Vec<Shape>,
    /// Each message so far, and the height of its arrow.
    arrows: Vec<(Flight, i32)>,
    y: i32,
}

impl Painter<'_> {
    fn message(&mut self, Message { flight, label, .. }: Message) {
        let lifelines = self.lifelines;
        let (Some(from), Some(to)) = (lifelines.x_of(flight.from), lifelines.x_of(flight.to)) else { return };
        let (y, way) = (ROW - 6, (to - from).signum());
        let (tip, class, head) = match flight.dropped {
            true => (to - way * 16, "mark", format!("M{} {}l8 8m0-8l-8 8", to - way * 16 - 4, y - 4)),
            false => (to - way * 3, "solid", format!("M{} {y}l{} -4v8z", to - way * 2, -way * 8)),
        };
        let text = if flight.dropped { format!("{} (dropped)", label.text) } else { label.text };
        let shown = fit(&text, lifelines.right - lifelines.left - 4);
        let room = width(&shown);
        let middle = lifelines.centre((from + to) / 2, room);
        let is_reply = flight.reply_to.is_some() || matches!(flight.payload, Payload::Response(_));
        let shapes = vec![
            Shape::rect("target", Point::default(), lifelines.right, ROW, 0),
            Shape::rect("reverse", point(middle - room / 2, 2), room, 14, 3),
            Shape::path(if is_reply { "glyph dashed" } else { "glyph" }, format!("M{from} {y}H{tip}")),
            Shape::path(class, head),
            Shape::text("medium middle toned", middle, 13, shown),
        ];
        let asked = self.arrows.iter().rfind(|(it, _)| Some(it.id) == flight.reply_to && !it.dropped);
        if let Some(&(_, since)) = asked {
            self.waits.push(Shape::rect("tint", point(from - 3, since), 6, self.y + y - since, 2));
        }
        let spec = self.focus.spec();
        let (sender, receiver) = (words::node(spec, flight.from), words::node(spec, flight.to));
        let title = format!("{}, {sender} to {receiver}: {text}", self.focus.run.exact_clock(flight.sent));
        let tone = if flight.dropped { "bad" } else { label.tone };
        self.arrows.push((flight, self.y + y));
        self.add(Group::new(Key("arrow", 0, 0), Subject::Nothing, tone, Point::default(), shapes).titled(title), ROW);
    }

    /// A beat of the story, across all the lifelines.
    fn note(&mut self, tone: &'static str, headline: &str) {
        let &Lifelines { left, right, .. } = self.lifelines;
        let lines = wrap(headline, right - left - 14);
        let height = lines.len() as i32 * LINE + 8;
        let mut shapes = vec![Shape::rect("flag", point(left, 5), right - left - 1, height, 6)];
        shapes.extend(
            lines.into_iter().zip(0..).map(|(line, row)| Shape::text("strong", left + 7, 21 + row * LINE, line)),
        );
        self.add(Group::new(Key("beat", 0, 0), Subject::Nothing, tone, Point::default(), shapes), height + 8);
    }

    fn fold(&mut self, count: usize) {
        let &Lifelines { left, right, .. } = self.lifelines;
        let text = format!("{} folded", words::count(count, "message"));
        let shapes = vec![
            Shape::rect("gone", point(left, 5), right - left, 16, 8),
            Shape::text("faint middle", (left + right) / 2, 17, text),
        ];
        self.add(Group::new(Key("fold", 0, 0), Subject::Nothing, "plain", Point::default(), shapes), ROW - 2);
    }

    /// Gives a row its place and its number.
    fn add(&mut self, row: Group, height: i32) {
        self.groups.push(Group { key: Key(row.key.0, self.groups.len() as u32, 0), at: point(0, self.y), ..row });
        self.y += height;
    }
}
