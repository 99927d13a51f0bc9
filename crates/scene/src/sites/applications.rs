//! The applications, each beside the cluster that it uses, and the wire of any client with the records on it.

use isrlab_analysis::words;
use isrlab_engine::{Event, Flight, Node, Payload, ProducerIx, Region, Request, Response, Time};
use isrlab_scenario::names;

use super::cluster;
use super::plan::{Plan, Site};
use crate::Messages;
use crate::canvas::{Canvas, best, dot, pill};
use crate::clients::{Lines, consumer_lines, draw_box, last_error};
use crate::geometry::{Area, Route};
use crate::moment::Moment;
use crate::record_names::records;
use crate::shape::{Key, Point, Shape, Subject, point};
use crate::wires::node_key;

pub(super) fn draw(moment: &Moment, plan: &Plan, canvas: &mut Canvas) {
    let mut wires = Vec::new();
    for (index, &client) in plan.applications.iter().enumerate() {
        let twin = moment.spec.recovery.twin_of(client);
        let (active, since) = last_started(moment, client, twin);
        for (node, site) in [Some(client), twin].into_iter().flatten().zip(&plan.sites) {
            let (mut area, is_alive) = (site.places[index], moment.sim.status(node).is_alive());
            if node != active && !is_alive {
                if since.is_some_and(|since| moment.now - since >= 2 * moment.options.trail) {
                    draw_vacancy(moment, node, area, active, canvas);
                }
                continue;
            }
            // It glides over from its other place.
            let age = since.filter(|_| node == active).map_or(Time::MAX, |since| moment.now - since);
            let other = plan.sites.iter().find(|other| other.region != site.region);
            match other.filter(|_| age < 2 * moment.options.trail) {
                Some(other) => {
                    let from = other.places[index].y;
                    area.y = from + (area.y - from) * (age * 500 / moment.options.trail) as i32 / 1000;
                }
                None => wires.extend(is_alive.then_some((node, site, area))),
            }
            let mut lines = match node {
                Node::Producer(producer) => producer_lines(moment, producer, site),
                _ => consumer_lines(moment, node, site.partition),
            };
            lines.name = words::capital(words::node(moment.spec, client));
            let key = Key("client", node_key(client), i64::from(node != active));
            draw_box(
                key,
                Subject::Client(node),
                (area, 0),
                &lines.unless_stopped(moment.sim.status(node), false),
                canvas,
            );
        }
    }
    for (node, site, area) in wires {
        draw_wire(moment, (node, site), route(plan, site, area), canvas);
    }
}

/// Which of a client and its twin ran last, and when it took over from the other.
fn last_started(moment: &Moment, client: Node, twin: Option<Node>) -> (Node, Option<Time>) {
    let mut last = (client, None);
    for (at, event) in moment.past().iter().filter(|_| twin.is_some()) {
        match *event {
            Event::Process { node, status }
                if status.is_alive() && node != last.0 && (node == client || Some(node) == twin) =>
            {
                last = (node, Some(*at))
            }
            _ => {}
        }
    }
    last
}

fn draw_vacancy(moment: &Moment, node: Node, area: Area, active: Node, canvas: &mut Canvas) {
    let region = cluster::name(moment.spec.region_of(active)).to_ascii_lowercase();
    let text = best(&[&format!("moved to {region}"), "moved"], area.width - 8);
    let shapes = vec![
        Shape::rect("slot", Point::default(), area.width, area.height, 10),
        Shape::text("faint middle", area.width / 2, area.height / 2 + 5, text),
    ];
    canvas.take(area);
    canvas.add(Key("note", node_key(node), 1), Subject::Nothing, "plain", area.origin(), shapes);
}

fn producer_lines(moment: &Moment, producer: ProducerIx, site: &Site) -> Lines {
    let (node, sim) = (Node::Producer(producer), moment.sim);
    let is_reached = |broker| sim.status(Node::Broker(broker)).is_alive() && !sim.is_cut(node, Node::Broker(broker));
    let exists = sim.metadata().exists(moment.spec.producers[producer.index()].topic);
    let (tone, state, brief) = match (last_error(moment, node, site.partition), sim.client_leader(node, site.partition))
    {
        (Some(error), _) => ("bad", words::error(error).to_owned(), "gets errors"),
        _ if sim.producer_rate(producer).0 == 0 => ("plain", "no steady writes".into(), "idle"),
        _ if !exists => ("bad", "finds no topic".into(), ""),
        (_, Some(leader)) if is_reached(leader) => ("good", format!("writes to B{}", moment.id(leader)), ""),
        (_, Some(leader)) => ("bad", format!("cannot reach B{}", moment.id(leader)), "no answer"),
        (_, None) => ("warn", "knows no leader".into(), ""),
    };
    Lines { name: String::new(), about: names::rate(sim.producer_rate(producer)), tone, state, brief: brief.into() }
}

/// From an application to its cluster.
fn route(plan: &Plan, site: &Site, area: Area) -> Route {
    let (card, x) = (site.card, area.x + area.width / 2);
    let (from, to) = match site.region {
        Region::Primary if plan.is_stacked => (point(x, area.bottom()), point(x, card.y)),
        Region::Standby if plan.is_stacked => (point(x, area.y), point(x, card.bottom())),
        _ => (point(area.right(), area.middle()), point(card.x, area.middle().clamp(card.y + 12, card.bottom() - 12))),
    };
    let bend = from.x.midpoint(to.x);
    Route([from, point(bend, from.y), point(bend, to.y), to, to])
}

/// A client's wire, whose `route` leads from it to the cluster, with the newest records that are on it.
pub(super) fn draw_wire(moment: &Moment, (client, site): (Node, &Site), route: Route, canvas: &mut Canvas) {
    let leader = Node::Broker(moment.sim.last_leader(site.partition));
    let (tone, class) = if moment.sim.is_cut(client, leader) { ("bad", "wire cut") } else { ("plain", "wire") };
    let shapes = vec![route.line(class, Point::default())];
    canvas.add(Key("link", node_key(client), 0), Subject::Nothing, tone, Point::default(), shapes);
    let flights = moment.flights.iter().rev().filter(|_| moment.options.messages != Messages::None);
    let mut laden = flights.filter(|it| it.from == client || it.to == client).filter_map(|flight| {
        let progress = moment.progress(flight)?;
        Some((flight, progress, load(moment, site, flight)?))
    });
    let Some((flight, progress, (label, tone))) = laden.next() else { return };
    // In a flow each message would give way to the next before it had moved.
    let is_flow = moment.is_quick(flight) && laden.next().is_some();
    let progress = if is_flow { moment.phase() } else { progress } / if flight.dropped { 2 } else { 1 };
    let route = if flight.from == client { route } else { route.reversed() };
    let (at, [start, .., end]) = (route.at(progress), route.0);
    let (left, right) = (start.x.min(end.x), start.x.max(end.x));
    // A label keeps to the level part of its wire.
    let level = if flight.from == client { start.y } else { end.y };
    let place =
        |half: i32| [point(left + half + (at.x - left) * (right - left - 2 * half) / (right - left).max(1), level); 2];
    let fits = crate::canvas::pill_width(&label) + 2 <= right - left;
    let (shapes, at) = match canvas.claim_pill(&[if fits { &label } else { "" }], &place) {
        Some((text, at)) => (pill("solid", text), at),
        None => (dot("solid", 5), at),
    };
    let key = Key("message", node_key(client), if is_flow { -1 } else { flight.id.0.into() });
    canvas.add(key, Subject::from(flight), tone, at, shapes).title = crate::messages::title(moment, flight, &label);
}

/// The names and the tone of the records that a message carries for the site's partition.
fn load(moment: &Moment, site: &Site, flight: &Flight) -> Option<(String, &'static str)> {
    let (first, last) = match &flight.payload {
        Payload::Request(Request::Produce(produce)) => {
            let (_, batch) = produce.batches.iter().find(|(to, _)| *to == site.partition)?;
            (batch, batch)
        }
        Payload::Response(Response::Fetch(results)) => {
            let batches = results.iter().find(|it| it.partition == site.partition)?.outcome.batches();
            (&batches.first()?.batch, &batches.last()?.batch)
        }
        _ => return None,
    };
    let run = &moment.focus.run;
    let is_corrupt = last.record_refs().next().is_some_and(|record| run.is_corrupt(record));
    Some((records(run, first, last), if is_corrupt { "bad" } else { "info" }))
}
