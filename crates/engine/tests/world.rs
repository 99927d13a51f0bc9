//! What the trace says of messages and timers.

use isrlab_engine::{Origin, Payload, SECOND, Sim, Trace};

fn sim(text: &str, trace: &mut Trace) -> Sim {
    Sim::traced(isrlab_scenario::parse(text).unwrap().spec, trace)
}

#[test]
fn every_message_and_timer_comes_from_an_earlier_one_and_a_reply_knows_its_request() {
    let trace = &mut Trace { flights: Some(Vec::new()), timers: Some(Vec::new()), ..Trace::default() };
    let text = "topic t replicas=1,2,3\nproducer app\nconsumer reader\nat 3s cut 1 3\nat 5s kill 2\nat 15s start 2";
    sim(text, trace).run_until(25 * SECOND, trace);
    let (flights, timers) = (trace.flights.take().unwrap(), trace.timers.take().unwrap());

    let origins = flights.iter().map(|it| (it.origin, it.sent)).chain(timers.iter().map(|it| (it.origin, it.set)));
    for (origin, at) in origins {
        let is_known = match origin {
            Origin::Start => at == 0,
            Origin::Line(line) => [(4, 3), (5, 5), (6, 15)].contains(&(line, at / SECOND)),
            Origin::Message(id) => flights.iter().any(|it| it.id == id && it.arrives <= at),
            Origin::Timer(id) => timers.iter().any(|it| it.id == id && it.due <= at),
        };
        assert!(is_known, "{origin:?} at {at}");
    }

    let replies: Vec<_> = flights.iter().filter(|it| matches!(it.payload, Payload::Response(_))).collect();
    assert!(replies.len() > 100);
    for reply in replies {
        let request = flights.iter().find(|it| Some(it.id) == reply.reply_to).unwrap_or_else(|| panic!("{reply:?}"));
        assert!(matches!(request.payload, Payload::Request(_)) && (request.from, request.to) == (reply.to, reply.from));
    }

    let dropped: Vec<_> = flights.iter().filter(|it| it.dropped).map(|it| it.dropped_by).collect();
    assert!(!dropped.is_empty() && dropped.iter().all(|&line| line == Some(4)), "{dropped:?}");
}
