//! Messages, drawn where the simulation has them. Each lights the wire behind it, and fades once it has arrived.
//!
//! Whatever carries records or a decision is filled; a fetch or an acknowledgement is hollow; an empty one is a dot.

use isrlab_analysis::{RecordRef, words};
use isrlab_engine::{Batch, FetchOutcome, Flight, Node, Payload, Request, Response};
use isrlab_scenario::names;

use crate::Messages;
use crate::geometry::Curve;
use crate::layout::Size;
use crate::moment::{Moment, epoch_tone};
use crate::shape::{Group, Key, Point, Shape, Subject, point};
use crate::text::{pill, pill_width};
use crate::wires::node_key;

/// On one wire in one direction; more would only pile up.
const MOST_IN_FLIGHT: usize = 4;

struct Look {
    tone: &'static str,
    class: &'static str,
    /// Empty for a dot.
    label: String,
}

fn solid(tone: &'static str, label: impl Into<String>) -> Look {
    Look { tone, class: "solid", label: label.into() }
}

fn hollow(tone: &'static str, label: impl Into<String>) -> Look {
    Look { tone, class: "hollow", label: label.into() }
}

/// Draws the lit wires, and returns the messages themselves, which go on top of the rest.
pub(crate) fn draw(moment: &Moment, flights: &[Flight], groups: &mut Vec<Group>) -> Vec<Group> {
    if moment.options.messages == Messages::None {
        return Vec::new();
    }
    let (now, trail) = (moment.now, moment.options.trail);
    let mut drawn: Vec<(Node, Node, bool, bool)> = Vec::new();
    let mut messages: Vec<Group> = Vec::new();
    for flight in flights.iter().rev().filter(|flight| flight.sent <= now) {
        let Some(curve) = moment.layout.wire(flight.from, flight.to) else { continue };
        let everything = moment.options.messages == Messages::All;
        let Some(mut look) = look(moment, flight).or_else(|| everything.then(|| hollow("plain", ""))) else { continue };
        // On a small stage a long label would hide the boxes; the caption and the producer's box name the error.
        if look.tone == "bad" && !look.label.is_empty() {
            match moment.layout.size {
                Size::Narrow => look.label = "!".to_owned(),
                Size::Compact if matches!(flight.to, Node::Producer(_)) => look.label = "error".to_owned(),
                _ => {}
            }
        }
        let length = (flight.arrives - flight.sent).max(1);
        let arrived = now >= flight.arrives;
        let is_dot = look.label.is_empty();
        // An answer that is slow enough to follow takes the place of its request.
        let is_slow = length >= trail / 5;
        let is_answer = |it: &(Node, Node, bool, bool)| (it.0, it.1, it.3) == (flight.to, flight.from, false);
        if arrived && is_slow && matches!(flight.payload, Payload::Request(_)) && drawn.iter().any(is_answer) {
            continue;
        }
        // Errors and parked requests linger.
        let lingers = !is_dot && (look.tone == "bad" || matches!(flight.payload, Payload::Request(_)));
        let fade = if is_slow && !lingers { trail / 4 } else { trail };
        let faded = ((now - flight.arrives) * 10 / fade.max(1)).clamp(0, 10);
        let opacity = (100 - faded * faded) as u8;
        let kind = (flight.from, flight.to, arrived, is_dot);
        let most = if arrived { 1 } else { MOST_IN_FLIGHT };
        let earlier = drawn.iter().filter(|&&other| other == kind).count();
        if opacity == 0 || earlier >= most {
            continue;
        }
        drawn.push(kind);

        let subject = Subject::Message { from: flight.from, to: flight.to, sent: flight.sent };
        let wire = node_key(flight.from) << 16 | node_key(flight.to);
        // A swallowed packet gets as far as the cut.
        let progress = ((now - flight.sent) * 1000 / length).min(1000) / if flight.dropped { 2 } else { 1 };
        let along = 150 + progress * 7 / 10;
        if !is_dot && !flight.dropped && earlier == 0 {
            let (kind, lit) = if is_slow { ("wake", curve.until(along)) } else { ("trail", curve) };
            let shapes = vec![Shape::path("trail", lit.path())];
            let group = Group::new(Key(kind, wire, arrived.into()), subject, look.tone, Point::default(), shapes);
            groups.push(Group { opacity: (100 - faded * 10) as u8, ..group });
        }
        let mut at = curve.at(along);
        let labelled = !is_dot && (look.class == "solid" || moment.layout.has_room_for(pill_width(&look.label)));
        let shapes = if labelled {
            at = label_place(moment, flight, curve, at, pill_width(&look.label) / 2);
            pill(look.class, &look.label)
        } else {
            let radius = if is_dot { 3 } else { 5 };
            vec![Shape::circle("target", Point::default(), 10), Shape::circle(look.class, Point::default(), radius)]
        };
        let mut key = Key("message", wire, flight.sent * 16);
        while messages.iter().any(|other| other.key == key) {
            key.2 += 1;
        }
        messages.push(Group { opacity, ..Group::new(key, subject, look.tone, at, shapes) });
    }
    messages.reverse();
    messages
}

/// Where a label of this half width goes, for a message at `at`: off the boxes at the ends of its wire, if it can.
fn label_place(moment: &Moment, flight: &Flight, Curve([from, .., to]): Curve, at: Point, half: i32) -> Point {
    let (left, right) = (from.x.min(to.x) + half + 2, from.x.max(to.x) - half - 2);
    let x = match moment.layout.size {
        Size::Narrow => at.x,
        _ if from.x == to.x => at.x.max(left),
        _ => at.x.clamp(left.min((left + right) / 2 - 10), right.max((left + right) / 2 + 10)),
    };
    // A producer's requests and their answers pass each other.
    let lane = |node| i32::from(matches!(node, Node::Producer(_))) * 11;
    point(x.min(moment.layout.width - half - 1).max(half), at.y + lane(flight.to) - lane(flight.from))
}

/// `None` for a message that has no part in this partition's story.
fn look(moment: &Moment, flight: &Flight) -> Option<Look> {
    match &flight.payload {
        Payload::Request(request) => request_look(moment, request),
        Payload::Response(response) => response_look(moment, flight, response),
        Payload::Connect if flight.dropped => Some(hollow("plain", "")),
        Payload::Reset => Some(solid("bad", "")),
        Payload::Connect | Payload::Accept => None,
    }
}

fn request_look(moment: &Moment, request: &Request) -> Option<Look> {
    let partition = moment.partition;
    Some(match request {
        Request::Produce(produce) => {
            let (_, batch) = produce.batches.iter().find(|(to, _)| *to == partition)?;
            solid("info", records(batch, batch))
        }
        Request::Fetch(fetch) => {
            let asked = fetch.partitions.iter().find(|it| it.partition == partition)?;
            hollow("plain", fetch.replica.map_or(String::new(), |_| format!("fetch {}", asked.fetch_offset)))
        }
        Request::AlterPartition { proposals, .. } => {
            let isr = &proposals.iter().find(|it| it.partition == partition)?.isr;
            let members: Vec<_> = isr.iter().map(|&(broker, _)| broker).collect();
            solid("control", format!("ISR {}?", names::brokers(moment.spec, &members)))
        }
        Request::BrokerRegistration { .. } => solid("control", "register"),
        Request::BrokerHeartbeat(_) => solid("control", ""),
        _ => return None,
    })
}

fn response_look(moment: &Moment, flight: &Flight, response: &Response) -> Option<Look> {
    let partition = moment.partition;
    Some(match response {
        Response::Produce(results) => match results.iter().find(|it| it.partition == partition)?.result {
            Ok(_) => hollow("good", "ack"),
            Err(error) => solid("bad", words::error(error)),
        },
        Response::Fetch(results) => match results.iter().find(|it| it.partition == partition).map(|it| &it.outcome) {
            Some(FetchOutcome::Records { batches, .. }) => match (batches.first(), batches.last()) {
                (Some(first), Some(last)) => solid(epoch_tone(last.leader_epoch), records(&first.batch, &last.batch)),
                _ => solid("plain", ""),
            },
            Some(FetchOutcome::Diverging(end)) => solid("bad", format!("truncate to {}", end.end_offset)),
            Some(_) => solid("warn", ""),
            None => {
                let Node::Broker(from) = flight.from else { return None };
                moment.replica(from)?.leading().map(|_| solid("plain", ""))?
            }
        },
        Response::MetadataLogFetch(Ok(Some(_))) => hollow("control", "update"),
        _ => return None,
    })
}

/// `r14`, or `r14–16` from the first record of one batch to the last of another.
pub(crate) fn records(first: &Batch, last: &Batch) -> String {
    let (Some(&from), Some(&to)) = (first.records.first(), last.records.last()) else { return String::new() };
    let name = words::record(RecordRef { producer: first.producer, id: from });
    match first.producer == last.producer {
        true if from == to => name,
        true => format!("{name}–{to}"),
        false => format!("{name}–{}", words::record(RecordRef { producer: last.producer, id: to })),
    }
}
