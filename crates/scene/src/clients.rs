//! The boxes of the producers, the consumers and the controller.

use isrlab_analysis::{WriteState, words};
use isrlab_engine::{ErrorCode, Flight, Node, Payload, ProducerIx, Response, Status, VoterIx};
use isrlab_scenario::names;

use crate::brokers::fault_button;
use crate::geometry::Area;
use crate::layout::Size;
use crate::moment::{Moment, value_at};
use crate::shape::{Group, Key, Point, Shape, Subject};
use crate::text::{best, fit};
use crate::wires::node_key;

/// A box's three lines; the last is in its tone.
struct Lines {
    name: String,
    about: String,
    tone: &'static str,
    state: String,
}

pub(crate) fn draw(moment: &Moment, flights: &[Flight], groups: &mut Vec<Group>) {
    for &(node, area) in &moment.layout.clients {
        let lines = match node {
            Node::Producer(producer) => producer_lines(moment, producer, flights),
            _ => consumer_lines(moment, node),
        };
        groups.push(boxed(Key("client", node_key(node), 0), Subject::Client(node), area, &lines));
    }
    let area = moment.layout.controller;
    groups.push(boxed(Key("controller", 0, 0), Subject::Controller, area, &controller_lines(moment)));
    if moment.options.buttons {
        let verb = if moment.sim.active_controller().is_some() { "Break" } else { "Fix" };
        groups.push(fault_button(moment, moment.controller(), area, verb, "the controller"));
    }
}

fn boxed(key: Key, subject: Subject, area: Area, lines: &Lines) -> Group {
    let class = if lines.tone == "bad" { "box alarmed" } else { "box" };
    let (x, (top, step)) = (if area.height > 60 { 12 } else { 9 }, area.lines());
    let room = area.width - x - 2;
    let mut shapes = vec![
        Shape::rect(class, Point::default(), area.width, area.height, 10),
        Shape::text("name", x, top, fit(&lines.name, room * 12 / 13)),
    ];
    let mut y = top + step;
    if area.height >= 60 {
        shapes.push(Shape::text("faint", x, y, fit(&lines.about, room)));
        y += step;
    }
    shapes.push(Shape::text("strong toned", x, y, fit(&lines.state, room)));
    let title = format!("{}: {}, {}", lines.name, lines.about, lines.state);
    Group::new(key, subject, lines.tone, area.origin(), shapes).titled(title)
}

/// `Producer`, or with several of its kind on the stage, its own name too.
fn name(moment: &Moment, node: Node, kind: &str) -> (bool, String) {
    let alike = |other: Node| std::mem::discriminant(&other) == std::mem::discriminant(&node);
    if moment.layout.clients.iter().filter(|(other, _)| alike(*other)).count() == 1 {
        return (true, kind.to_owned());
    }
    let own = names::node(moment.spec, node);
    let room = if moment.layout.size == Size::Compact { 112 } else { 124 };
    (false, best(&[&format!("{kind} {own}"), &own], room))
}

fn producer_lines(moment: &Moment, producer: ProducerIx, flights: &[Flight]) -> Lines {
    let node = Node::Producer(producer);
    let (alone, name) = name(moment, node, "Producer");
    let acks = words::acks(moment.spec.producers[producer.index()].config.acks);
    let about = format!("acks={acks} · {}", names::rate(moment.sim.producer_rate(producer)));
    // The lane is that of all producers together, so one of several shows only what it has just been told.
    let lane = value_at(&moment.focus.lanes.writes, moment.now).filter(|_| alone);
    let (tone, state) = match (lane, last_error(moment, node, flights)) {
        (Some(&WriteState::Rejected(error)), _) | (_, Some(error)) => ("bad", words::error(error).to_owned()),
        (Some(WriteState::Acked), _) => ("good", if acks == "0" { "sending blind" } else { "getting acks" }.to_owned()),
        (Some(WriteState::Waiting), _) => {
            // The count is that of the whole cluster.
            let is_all = moment.spec.producers.len() == 1 && moment.spec.partitions.len() == 1;
            let waiting = moment.focus.run.counts_at(moment.now).waiting;
            (
                "warn",
                if is_all {
                    format!("{} waiting", words::count(waiting, "write"))
                } else {
                    "waiting for acks".to_owned()
                },
            )
        }
        (Some(WriteState::NoLeader), _) => ("warn", "finds no leader".to_owned()),
        (Some(WriteState::Idle), _) => ("plain", "idle".to_owned()),
        (None, None) => ("plain", format!("writes {0}0, {0}1, …", words::record_letter(producer))),
    };
    Lines { name, about, tone, state }
}

/// The error in a response that has only just reached the producer.
fn last_error(moment: &Moment, producer: Node, flights: &[Flight]) -> Option<ErrorCode> {
    let mut arrived = flights.iter().rev().filter(|it| it.to == producer && !it.dropped && it.arrives <= moment.now);
    arrived
        .find_map(|flight| match &flight.payload {
            Payload::Response(Response::Produce(results)) => results.iter().find(|it| it.partition == moment.partition),
            _ => None,
        })?
        .result
        .err()
}

fn consumer_lines(moment: &Moment, node: Node) -> Lines {
    let position = match node {
        Node::Consumer(consumer) => moment.sim.consumer_position(consumer, moment.partition),
        _ => None,
    };
    let state = position.map_or("has no position".to_owned(), |offset| format!("next offset {offset}"));
    Lines { name: name(moment, node, "Consumer").1, about: "reads below the HW".to_owned(), tone: "plain", state }
}

fn controller_lines(moment: &Moment) -> Lines {
    let voters = moment.spec.voters.len();
    let is_up = |&voter: &usize| moment.sim.status(Node::Voter(VoterIx::new(voter))) == Status::Running;
    let quorum = format!("{} of {voters} up", (0..voters).filter(is_up).count());
    let (tone, state) = match moment.sim.active_controller() {
        None => ("bad", "no quorum".to_owned()),
        Some(_) if voters == 1 => ("control", "active".to_owned()),
        Some(voter) => ("control", format!("{} active · {quorum}", names::node(moment.spec, Node::Voter(voter)))),
    };
    Lines { name: "Controller".to_owned(), about: "elects leaders".to_owned(), tone, state }
}
