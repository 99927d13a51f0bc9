//! Messages, drawn where the simulation has them. One too quick to follow lights its wire, which then fades.
//!
//! Whatever carries records or a decision is filled; a fetch or an acknowledgement is hollow; an empty one is a dot.

use isrlab_analysis::words;
use isrlab_engine::{Batch, FetchOutcome, Flight, Node, Payload, Request, Response};
use isrlab_scenario::names;

use crate::Messages;
use crate::layout::Size;
use crate::moment::{Moment, epoch_tone};
use crate::shape::{Group, Key, Point, Shape, Subject};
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

pub(crate) fn draw(moment: &Moment, flights: &[Flight], groups: &mut Vec<Group>) {
    if moment.options.messages == Messages::None {
        return;
    }
    let (now, trail) = (moment.now, moment.options.trail);
    let mut drawn: Vec<(Node, Node, bool, bool)> = Vec::new();
    let mut messages: Vec<Group> = Vec::new();
    for flight in flights.iter().rev().filter(|flight| flight.sent <= now) {
        let Some(curve) = moment.layout.wire(flight.from, flight.to) else { continue };
        let everything = moment.options.messages == Messages::All;
        let Some(look) = look(moment, flight).or_else(|| everything.then(|| hollow("plain", ""))) else { continue };
        let length = (flight.arrives - flight.sent).max(1);
        let quick = length < trail / 5;
        let arrived = now >= flight.arrives;
        let fade = if quick { trail } else { trail / 4 };
        let opacity = if arrived { 100 - ((now - flight.arrives) * 10 / fade.max(1)).min(10) * 10 } else { 100 };
        let kind = (flight.from, flight.to, arrived, look.label.is_empty());
        let most = if arrived { 1 } else { MOST_IN_FLIGHT };
        if opacity == 0 || drawn.iter().filter(|&&other| other == kind).count() >= most {
            continue;
        }
        drawn.push(kind);

        let subject = Subject::Message { from: flight.from, to: flight.to, sent: flight.sent };
        let wire = node_key(flight.from) << 16 | node_key(flight.to);
        if quick && arrived && !flight.dropped && !look.label.is_empty() {
            let shapes = vec![Shape::path("trail", curve.path())];
            let group = Group::new(Key("trail", wire, 0), subject, look.tone, Point::default(), shapes);
            groups.push(Group { opacity: opacity as u8, ..group });
        }
        // A swallowed packet gets as far as the cut.
        let progress = ((now - flight.sent) * 1000 / length).min(1000) / if flight.dropped { 2 } else { 1 };
        let mut at = curve.at(100 + progress * 8 / 10);
        let labelled = !look.label.is_empty() && (moment.layout.size != Size::Narrow || look.class == "solid");
        let shapes = if labelled {
            let half = pill_width(&look.label) / 2;
            at.x = at.x.min(moment.layout.width - half).max(half);
            // A producer's requests and their answers pass each other.
            at.y += i32::from(matches!(flight.to, Node::Producer(_))) * 11;
            at.y -= i32::from(matches!(flight.from, Node::Producer(_))) * 11;
            pill(look.class, &look.label)
        } else {
            let radius = if look.label.is_empty() { 3 } else { 5 };
            vec![Shape::circle("target", Point::default(), 10), Shape::circle(look.class, Point::default(), radius)]
        };
        let mut key = Key("message", wire, flight.sent * 16);
        while messages.iter().any(|other| other.key == key) {
            key.2 += 1;
        }
        messages.push(Group { opacity: opacity as u8, ..Group::new(key, subject, look.tone, at, shapes) });
    }
    groups.extend(messages.into_iter().rev());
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
            solid("info", records(moment, batch, batch))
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
                (Some(first), Some(last)) => {
                    solid(epoch_tone(last.leader_epoch), records(moment, &first.batch, &last.batch))
                }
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
fn records(moment: &Moment, first: &Batch, last: &Batch) -> String {
    let (Some(&from), Some(&to)) = (first.records.first(), last.records.last()) else { return String::new() };
    let name = moment.record_name(first.producer, from);
    match first.producer == last.producer {
        true if from == to => name,
        true => format!("{name}–{to}"),
        false => format!("{name}–{}", moment.record_name(last.producer, to)),
    }
}
