//! The links in use, and those that are cut.

use isrlab_analysis::words;
use isrlab_engine::Node;
use isrlab_scenario::names;

use crate::layout::Size;
use crate::moment::Moment;
use crate::shape::{Group, Key, Point, Shape, Subject, point};

const CROSS: &str = "M-3.5-3.5l7 7m0-7l-7 7";
const SCISSORS: &str = "M-2-1.5l7 5M-2 1.5l7-5M-2-2.5a1.6 1.6 0 1 0 0 .1M-2 2.4a1.6 1.6 0 1 0 0 .1";

/// Returns the wires' buttons and marks, which go on top of the rest.
pub(crate) fn draw(moment: &Moment, groups: &mut Vec<Group>) -> Vec<Group> {
    let mut handles = Vec::new();
    let mut add = |a: Node, b: Node, class: &'static str, in_use: bool| {
        let cut = moment.sim.is_cut(a, b);
        let Some(curve) = moment.layout.wire(a, b).filter(|_| in_use || cut) else { return };
        let (first, second) = (node_key(a), i64::from(node_key(b)));
        let (tone, look) = if cut { ("bad", "wire cut") } else { ("plain", class) };
        let shapes = vec![Shape::path(look, curve.path())];
        groups.push(Group::new(Key("link", first, second), Subject::Link(a, b), tone, Point::default(), shapes));

        let between_brokers = matches!(a, Node::Broker(_)) && moment.layout.size != Size::Narrow;
        let buttons = moment.options.buttons;
        if !(cut || buttons && between_brokers) {
            return;
        }
        let shapes = vec![
            Shape::circle("target", Point::default(), 13),
            Shape::circle(if cut { "hollow" } else { "button" }, Point::default(), 10),
            Shape::path("glyph", if cut { CROSS } else { SCISSORS }),
        ];
        let subject = if buttons { Subject::LinkButton(a, b) } else { Subject::Link(a, b) };
        let name = format!("link between {} and {}", names::node(moment.spec, a), names::node(moment.spec, b));
        let latency = words::span(moment.sim.latency(a, b));
        let title = if cut { format!("The {name} is cut") } else { format!("Break the {name} ({latency})") };
        let Point { x, y } = curve.at(500);
        handles.push(Group::new(Key("handle", first, second), subject, tone, point(x, y), shapes).titled(title));
    };
    for (index, replica) in moment.replicas.iter().enumerate() {
        let node = Node::Broker(replica.broker);
        add(moment.controller(), node, "wire dotted", moment.sim.status(node).is_alive());
        for other in &moment.replicas[index + 1..] {
            let in_use = replica.follows() == Some(other.broker) || other.follows() == Some(replica.broker);
            add(node, Node::Broker(other.broker), "wire", in_use);
        }
    }
    for &(client, _) in &moment.layout.clients {
        if let Some(leader) = moment.sim.client_leader(client, moment.partition) {
            add(client, Node::Broker(leader), "wire", true);
        }
    }
    handles
}

/// A number for each place on the stage; the voters share one.
pub(crate) fn node_key(node: Node) -> u32 {
    match node {
        Node::Voter(_) => 0,
        Node::Broker(broker) => u32::from(broker.0) * 4 + 1,
        Node::Producer(producer) => u32::from(producer.0) * 4 + 2,
        Node::Consumer(consumer) => u32::from(consumer.0) * 4 + 3,
    }
}
