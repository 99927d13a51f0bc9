//! The links in use, those that are cut, and their buttons.

use isrlab_analysis::words;
use isrlab_engine::Node;
use isrlab_scenario::names;

use crate::axis::Axis;
use crate::canvas::{Canvas, pill};
use crate::geometry::{Area, Route};
use crate::lane::Lane;
use crate::layout::Arrangement;
use crate::moment::Moment;
use crate::shape::{Key, Point, Shape, Subject, point};

const CROSS: &str = "M-3.5-3.5l7 7m0-7l-7 7";
const SCISSORS: &str = "M-2-1.5l7 5M-2 1.5l7-5M-2-2.5a1.6 1.6 0 1 0 0 .1M-2 2.4a1.6 1.6 0 1 0 0 .1";

/// The wires of `actors`, which are the clients and the controller that are drawn, and of the followers.
pub(crate) fn draw(moment: &Moment, axis: &Axis, actors: &[Node], canvas: &mut Canvas) {
    for replica in &moment.replicas {
        let node = replica.node();
        for &actor in actors {
            let (class, in_use) = match actor {
                Node::Voter(_) => ("wire dotted", moment.sim.status(node).is_alive() || moment.sim.is_cut(actor, node)),
                _ => ("wire", moment.sim.client_leader(actor, moment.partition) == Some(replica.broker)),
            };
            let Some(route) = moment.layout.wire(actor, replica.card).filter(|_| in_use) else { continue };
            if draw_link(moment, [actor, node], route, class, canvas) {
                draw_handle(moment, [actor, node], cross(moment, route), canvas);
            }
        }
        let Some(leader) = replica.follows().and_then(|leader| moment.replica(Node::Broker(leader))) else { continue };
        let lane = Lane::new(moment, axis, replica, leader, replica.view.log.end_offset());
        let ends = if leader.row < replica.row { [leader.node(), node] } else { [node, leader.node()] };
        let is_cut = moment.sim.is_cut(ends[0], ends[1]);
        // Of a cut link only the follower's end is left, once what set out before the cut has arrived.
        let is_blocked = is_cut && !moment.is_passing(ends);
        let route = if is_blocked {
            Route([lane.centre, lane.centre, lane.centre, lane.centre, lane.route.0[4]])
        } else {
            lane.route
        };
        if canvas.groups.iter().any(|group| group.subject == Subject::Link(ends[0], ends[1])) {
            continue;
        }
        if is_cut || moment.sim.status(leader.node()).is_alive() {
            draw_link(moment, ends, route, "wire", canvas);
        }
        if is_blocked {
            draw_handle(moment, ends, lane.centre, canvas);
        } else if is_cut || moment.options.buttons && moment.layout.arrangement == Arrangement::Beside {
            // A slim row has records up to its end, so the button goes under the name, or beside the ISR's tag.
            let (card, y) = (replica.card, lane.centre.y);
            let places = if moment.layout.is_slim() { [card.x + 62, card.x + 126] } else { [card.right() - 36; 2] };
            if let Some(x) = places.into_iter().find(|&x| canvas.claim(Area::around(point(x, y), 22, 22))) {
                draw_handle(moment, ends, point(x, y), canvas);
            }
        }
    }
}

/// Where a cut is marked on the wire from a client or the controller to a broker. That is on its last stretch.
pub(crate) fn cross(moment: &Moment, wire: Route) -> Point {
    let [.., bend, _, end] = wire.0;
    point(((bend.x + end.x) / 2).clamp(13, moment.layout.width - 13), end.y)
}

/// Names each cut between two replicas that no fetch runs into just now.
pub(crate) fn draw_idle_cuts(moment: &Moment, canvas: &mut Canvas) {
    for (index, upper) in moment.replicas.iter().enumerate() {
        for lower in &moment.replicas[index + 1..] {
            let (a, b) = (upper.node(), lower.node());
            if !moment.sim.is_cut(a, b)
                || upper.follows() == Some(lower.broker)
                || lower.follows() == Some(upper.broker)
            {
                continue;
            }
            let text = format!("B{}–B{} cut", moment.id(upper.broker), moment.id(lower.broker));
            let gaps = [lower.card.y - moment.layout.lane / 2, upper.card.bottom() + moment.layout.lane / 2];
            let place = |shift: i32| {
                canvas.claim_pill(&[&text], &|half| gaps.map(|y| point(lower.card.x + shift + half, y))).map(|it| it.1)
            };
            let Some(at) = [0, 110, 220].into_iter().find_map(place) else { continue };
            let key = Key("handle", node_key(a), node_key(b).into());
            canvas.add(key, handle_subject(moment, [a, b]), "bad", at, pill("hollow", &text)).title =
                handle_title(moment, [a, b]);
        }
    }
}

/// Returns whether it is cut.
fn draw_link(moment: &Moment, [a, b]: [Node; 2], route: Route, class: &'static str, canvas: &mut Canvas) -> bool {
    let is_cut = moment.sim.is_cut(a, b);
    let (tone, class) = match () {
        () if is_cut => ("bad", "wire cut"),
        () if moment.sim.loss(a, b) > 0 => ("warn", "wire lossy"),
        () => ("plain", class),
    };
    let shapes = vec![route.line(class, Point::default())];
    canvas.add(Key("link", node_key(a), node_key(b).into()), Subject::Link(a, b), tone, Point::default(), shapes);
    is_cut
}

fn draw_handle(moment: &Moment, [a, b]: [Node; 2], at: Point, canvas: &mut Canvas) {
    let (tone, class, glyph) =
        if moment.sim.is_cut(a, b) { ("bad", "hollow", CROSS) } else { ("plain", "button", SCISSORS) };
    let centre = Point::default();
    let shapes =
        vec![Shape::circle("target", centre, 13), Shape::circle(class, centre, 10), Shape::path("glyph", glyph)];
    canvas.take(Area::around(at, 22, 22));
    canvas
        .add(Key("handle", node_key(a), node_key(b).into()), handle_subject(moment, [a, b]), tone, at, shapes)
        .title = handle_title(moment, [a, b]);
}

fn handle_subject(moment: &Moment, [a, b]: [Node; 2]) -> Subject {
    if moment.options.buttons { Subject::LinkButton(a, b) } else { Subject::Link(a, b) }
}

fn handle_title(moment: &Moment, [a, b]: [Node; 2]) -> String {
    let name = format!("link between {} and {}", names::node(moment.spec, a), names::node(moment.spec, b));
    match moment.sim.is_cut(a, b) {
        true => format!("The {name} is cut"),
        false => format!("Break the {name} ({})", words::span(moment.sim.latency(a, b))),
    }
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
