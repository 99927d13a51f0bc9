//! Going through a run message by message.

use isrlab_engine::{BrokerIx, Flight, Node, PartitionIx, Payload, Request, Response, SECOND, Spec, Time, Trace};

use crate::run::Run;

/// How far to look for a message. Any broker that runs sends one well within it.
const FURTHEST: Time = 256 * SECOND;

/// The message sent next after `from`, or just before it; with none given, the nearest to `now` in that direction.
pub fn neighbour(run: &Run, partition: PartitionIx, now: Time, from: Option<&Flight>, forward: bool) -> Option<Flight> {
    let replicas = run.replicas_ever(partition);
    search(run, now, from, forward, &|flight| concerns(run.spec(), partition, &replicas, flight))
}

/// As [`neighbour`], past the heartbeats.
pub fn neighbour_but_heartbeats(
    run: &Run,
    partition: PartitionIx,
    now: Time,
    from: Option<&Flight>,
    forward: bool,
) -> Option<Flight> {
    let is_heartbeat = |flight: &Flight| {
        matches!(
            flight.payload,
            Payload::Request(Request::BrokerHeartbeat(_)) | Payload::Response(Response::BrokerHeartbeat(_))
        )
    };
    let replicas = run.replicas_ever(partition);
    search(run, now, from, forward, &|flight| {
        !is_heartbeat(flight) && concerns(run.spec(), partition, &replicas, flight)
    })
}

/// The request that `flight` answers, or else the reply that it gets.
pub fn counterpart(run: &Run, flight: &Flight) -> Option<Flight> {
    match (flight.reply_to, &flight.payload) {
        (Some(request), _) => search(run, 0, Some(flight), false, &|other| other.id == request && !other.dropped),
        (None, Payload::Request(_) | Payload::Connect) => {
            search(run, 0, Some(flight), true, &|other| other.reply_to == Some(flight.id))
        }
        (None, _) => None,
    }
}

fn search(
    run: &Run,
    now: Time,
    from: Option<&Flight>,
    forward: bool,
    is_wanted: &dyn Fn(&Flight) -> bool,
) -> Option<Flight> {
    let now = from.map_or(now, |flight| flight.sent);
    let is_same = |other: &Flight| from.is_some_and(|it| (it.id, it.sent) == (other.id, other.sent));
    let mut reach = SECOND / 4;
    while reach <= FURTHEST {
        let (start, end) = if forward { (now, (now + reach).min(run.end())) } else { (now - reach, now) };
        let mut trace = Trace { flights: Some(Vec::new()), ..Trace::default() };
        run.sim_at(start - 1).run_until(end, &mut trace);
        let mut flights = trace.flights.unwrap_or_default();
        if !forward {
            flights.reverse();
        }
        let past = flights.iter().rposition(is_same).map_or(0, |index| index + 1);
        let found = flights.drain(past..).find(is_wanted);
        if found.is_some() || if forward { end == run.end() } else { start <= 0 } {
            return found;
        }
        reach *= 4;
    }
    None
}

/// Whether it runs between nodes that serve or use the partition, and is more than an idle poll of the metadata log.
fn concerns(spec: &Spec, partition: PartitionIx, replicas: &[BrokerIx], flight: &Flight) -> bool {
    let declared = &spec.partitions[partition.index()];
    let takes_part = |node| match node {
        Node::Broker(broker) => replicas.contains(&broker),
        Node::Voter(_) => true,
        Node::Producer(producer) => spec.producers[producer.index()].topic == declared.topic,
        Node::Consumer(consumer) => spec.consumers[consumer.index()].topic == declared.topic,
    };
    let is_idle = matches!(
        flight.payload,
        Payload::Request(Request::MetadataLogFetch { .. }) | Payload::Response(Response::MetadataLogFetch(Ok(None)))
    );
    takes_part(flight.from) && takes_part(flight.to) && !is_idle
}
