//! The messages of the clients and the controller, drawn on their wires where the simulation has them.
//!
//! Whatever carries records, a refusal or a decision is filled; an acknowledgement is hollow; an idle one is a dot.

use isrlab_analysis::words;
use isrlab_engine::{ErrorCode, Flight, Node, Payload, Request, Response};

use crate::Messages;
use crate::axis::Axis;
use crate::canvas::{Canvas, dot, pill};
use crate::geometry::Route;
use crate::lane::Lane;
use crate::layout::Arrangement;
use crate::logs::{batch_at, record_at};
use crate::moment::Moment;
use crate::record_names::records;
use crate::shape::{Key, Shape, Subject, point};
use crate::wires::{cross, node_key};

/// On one wire in one direction; more would only pile up.
const MOST_IN_FLIGHT: usize = 4;
/// So many quick messages in one trail are drawn as a flow.
pub(crate) const FLOW: usize = 3;
/// From the middle of a cross to that of a dot that touches it.
const CROSS_ROOM: i32 = 16;

/// How a message is drawn.
struct Token {
    tone: &'static str,
    class: &'static str,
    /// Longest first; empty for a dot.
    label: String,
    short: &'static str,
}

fn token(tone: &'static str, class: &'static str, label: impl Into<String>, short: &'static str) -> Token {
    Token { tone, class, label: label.into(), short }
}

pub(crate) fn draw(moment: &Moment, axis: &Axis, actors: &[Node], canvas: &mut Canvas) {
    let is_all = moment.options.messages == Messages::All;
    let mut seen: Vec<(u32, bool)> = Vec::new();
    for flight in moment.flights.iter().rev() {
        let Some(progress) = moment.progress(flight) else { continue };
        let is_quick = moment.is_quick(flight);
        let wire = node_key(flight.from) << 16 | node_key(flight.to);
        let most = if is_quick { 1 } else { MOST_IN_FLIGHT };
        // At a high rate there are thousands, so a full wire's are passed over before any work is done on them.
        if seen.iter().filter(|&&other| other == (wire, false)).count() >= most {
            continue;
        }
        let Some(route) = route(moment, axis, actors, flight) else { continue };
        let Some(token) = token_of(moment, flight).or_else(|| is_all.then(|| token("plain", "hollow", "", ""))) else {
            continue;
        };
        let kind = (wire, token.label.is_empty());
        let earlier = seen.iter().filter(|&&other| other == kind).count();
        if earlier >= most {
            continue;
        }
        seen.push(kind);
        // In a flow each message would give way to the next before it had moved.
        let alike = |it: &&Flight| (it.from, it.to) == (flight.from, flight.to) && moment.progress(it).is_some();
        let is_flow = is_quick && moment.flights.iter().rev().filter(alike).nth(1).is_some();
        let Some((from, to)) = stretch(moment, flight, route) else { continue };
        let progress = from + (to - from) * if is_flow { moment.phase() } else { progress } / 1000;
        let key = Key(
            "message",
            wire,
            if is_flow { i64::from(kind.1) } else { i64::from(flight.id.0) * 8 + earlier as i64 + 2 },
        );
        draw_token(moment, flight, &token, (key, route, progress), canvas);
    }
}

fn route(moment: &Moment, axis: &Axis, actors: &[Node], flight: &Flight) -> Option<Route> {
    let wire = |actor: Node, broker: Node| {
        actors.iter().find(|&&drawn| node_key(drawn) == node_key(actor))?;
        moment.layout.wire(actor, moment.replica(broker)?.card)
    };
    match (flight.from, flight.to) {
        // Fetches have their own drawing; this is the rest, such as a handshake.
        (Node::Broker(_), Node::Broker(_)) => {
            let is_fetch =
                matches!(flight.payload, Payload::Request(Request::Fetch(_)) | Payload::Response(Response::Fetch(_)));
            let (from, to) = (moment.replica(flight.from).filter(|_| !is_fetch)?, moment.replica(flight.to)?);
            Some(match from.follows() == Some(to.broker) {
                true => Lane::new(moment, axis, from, to, from.view.log.end_offset()).route.reversed(),
                false => Lane::new(moment, axis, to, from, to.view.log.end_offset()).route,
            })
        }
        (Node::Broker(_), actor) => wire(actor, flight.from).map(Route::reversed),
        (actor, broker) => wire(actor, broker),
    }
}

/// The part of its route that a message is drawn on, in thousandths, if there is room for it. None passes the cross
/// on a cut wire: one that is swallowed stops short of it, and one that left before the cut is beyond it already.
fn stretch(moment: &Moment, flight: &Flight, route: Route) -> Option<(i32, i32)> {
    let [from_broker, to_broker] = [flight.from, flight.to].map(|node| matches!(node, Node::Broker(_)));
    if from_broker == to_broker || !moment.sim.is_cut(flight.from, flight.to) {
        return Some((0, if flight.dropped { 500 } else { 1000 }));
    }
    let (wire, length) = (if to_broker { route } else { route.reversed() }, route.length().max(1));
    let from_end = (wire.0[4].x - cross(moment, wire).x).abs();
    let at = if to_broker { length - from_end } else { from_end };
    let (from, to) = if flight.dropped { (0, at - CROSS_ROOM) } else { (at + CROSS_ROOM, length) };
    (from <= to).then_some((from * 1000 / length, to * 1000 / length))
}

fn draw_token(
    moment: &Moment,
    flight: &Flight,
    token: &Token,
    (key, route, progress): (Key, Route, i32),
    canvas: &mut Canvas,
) {
    let (subject, [start, .., end]) = (Subject::from(flight), route.0);
    let mut at = route.at(progress);
    // Requests and their answers pass each other.
    let mut aside = if matches!(flight.from, Node::Broker(_)) { 13 } else { -13 };
    if token.tone == "bad" && !token.label.is_empty() {
        // A refusal bounces: off a wall at the leader, and back in an arc.
        aside = 13 + progress * (1000 - progress) / 9000 - 26 * (1000 - progress) / 1000;
        let wall = vec![Shape::path("wall", "M-2-20v40M-9-15l-7-6M-9 15l-7 6")];
        if !canvas.groups.iter().any(|group| group.key == Key("wall", key.1, 0)) {
            canvas.add(Key("wall", key.1, 0), subject, "bad", start, wall);
        }
    }
    let (left, right) = match moment.layout.arrangement {
        Arrangement::Beside => (start.x.min(end.x), start.x.max(end.x)),
        _ => (0, start.x.max(end.x)),
    };
    // On a phone a label has room only beside its client, so a dot goes the rest of the way.
    let is_apart = moment.layout.arrangement == Arrangement::Stacked && start.y.min(end.y) < moment.layout.card().y;
    let (along, y) = match is_apart {
        true if start.y < end.y => (right - right * progress / 1000, start.y),
        true => (right * progress / 1000, end.y),
        false => (at.x - left, at.y),
    };
    let aside = if is_apart { aside.clamp(-11, 11) } else { aside };
    // A label is as wide as much of its wire, so it goes from one end of the free room to the other.
    let places = |half: i32| {
        let half = half + if is_apart { 0 } else { ((right - left) / 2 - half).clamp(0, 6) };
        let x = left + half + along * (right - left - 2 * half) / (right - left).max(1);
        [aside, -aside].map(|aside| point(x, y + aside))
    };
    let wordings: &[&str] = if is_apart && token.tone == "control" { &[] } else { &[&token.label, token.short] };
    let shapes = match canvas.claim_pill(wordings, &places) {
        Some((text, place)) => {
            if is_apart {
                canvas.add(Key("tip", key.1, key.2), subject, token.tone, at, dot(token.class, 3));
            }
            at = place;
            pill(token.class, text)
        }
        None => dot(token.class, if token.label.is_empty() { 3 } else { 6 }),
    };
    let title = if token.label.is_empty() { String::new() } else { title(moment, flight, &token.label) };
    canvas.add(key, subject, token.tone, at, shapes).title = title;
}

pub(crate) fn title(moment: &Moment, flight: &Flight, label: &str) -> String {
    format!("From {} to {}: {label}", words::node(moment.spec, flight.from), words::node(moment.spec, flight.to))
}

/// `None` for a message that has no part in this partition's story.
fn token_of(moment: &Moment, flight: &Flight) -> Option<Token> {
    let partition = moment.partition;
    Some(match &flight.payload {
        Payload::Request(Request::Produce(_)) => token("info", "solid", written(moment, flight)?, ""),
        Payload::Request(Request::Fetch(fetch)) => {
            fetch.partitions.iter().find(|it| it.partition == partition)?;
            token("plain", "hollow", "", "")
        }
        Payload::Request(Request::AlterPartition { proposals, .. }) => {
            let isr = &proposals.iter().find(|it| it.partition == partition)?.isr;
            let members: Vec<_> = isr.iter().map(|&(broker, _)| broker).collect();
            token("control", "solid", format!("ISR {}?", words::short_members(moment.spec, &members)), "new ISR?")
        }
        Payload::Request(Request::BrokerRegistration { .. }) => token("control", "solid", "register", ""),
        Payload::Request(Request::BrokerHeartbeat(_)) => token("control", "solid", "", ""),
        Payload::Response(Response::Produce(results)) => {
            match results.iter().find(|it| it.partition == partition)?.result {
                Ok(offset) => {
                    // The request of a write that had to wait is out of sight by now.
                    let stored = moment.replica(flight.from).and_then(|leader| batch_at(leader.view.log, offset));
                    let stored = stored.filter(|batch| Node::Producer(record_at(batch, offset).producer) == flight.to);
                    let names = stored.map(|it| records(&moment.focus.run, &it.batch, &it.batch)).unwrap_or_default();
                    token("good", "hollow", format!("ack {names}").trim_end(), "ack")
                }
                Err(error) => {
                    let is_refusal = matches!(error, ErrorCode::NotEnoughReplicas | ErrorCode::NotLeaderOrFollower);
                    let request = moment.flights.iter().rfind(|request| Some(request.id) == flight.reply_to);
                    let names = request.and_then(|request| written(moment, request));
                    let verb = if is_refusal { "rejected" } else { "failed" };
                    let label = names.filter(|_| is_refusal).map_or(verb.to_owned(), |names| format!("{names} {verb}"));
                    token("bad", "solid", label, verb)
                }
            }
        }
        Payload::Response(Response::Fetch(results)) => {
            let batches = results.iter().find(|it| it.partition == partition)?.outcome.batches();
            match batches.first().zip(batches.last()) {
                Some((first, last)) => token(
                    moment.record_tone(last.leader_epoch),
                    "solid",
                    records(&moment.focus.run, &first.batch, &last.batch),
                    "",
                ),
                None => token("plain", "solid", "", ""),
            }
        }
        Payload::Response(Response::MetadataLogFetch(Ok(Some(_)))) => token("control", "hollow", "update", ""),
        Payload::Connect if flight.dropped => token("plain", "hollow", "", ""),
        Payload::Reset => token("bad", "solid", "", ""),
        _ => return None,
    })
}

/// The records that a produce request has for this partition.
fn written(moment: &Moment, flight: &Flight) -> Option<String> {
    let Payload::Request(Request::Produce(produce)) = &flight.payload else { return None };
    produce
        .batches
        .iter()
        .find(|(to, _)| *to == moment.partition)
        .map(|(_, batch)| records(&moment.focus.run, batch, batch))
}
