//! The engine at the edges of what a scenario may ask, judged by counted inputs rather than by the clock.

use isrlab_engine::{ConsumerIx, PartitionIx, SECOND, Sim, Trace};

fn sim(text: &str) -> Sim {
    Sim::new(isrlab_scenario::parse(text).unwrap().spec)
}

/// Runs to the end, and fails if that takes more than `most` inputs.
fn run_within(most: u64, text: &str) -> Sim {
    let mut sim = sim(text);
    let end = sim.spec().duration;
    assert!(sim.run_some(end, most, &mut Trace::default()), "still at {} µs:\n{text}", sim.now());
    sim
}

const FAULTS: &str = "
    topic t replicas=1,2,3/2,3,1 min.insync.replicas=2
    at 1s kill 1
    at 2s pause 2
    at 3s resume 2
    at 4s cut 3 *
    at 5s heal
    at 6s start 1
    at 7s kill controller
    duration 12s";

#[test]
fn no_zero_interval_stops_the_clock() {
    let cluster = [
        "replica.fetch.wait.max.ms=0",
        "replica.fetch.wait.max.ms=0 replica.lag.time.max.ms=0",
        "replica.fetch.backoff.ms=0 replica.fetch.min.bytes=0 replica.fetch.max.bytes=0",
        "replica.high.watermark.checkpoint.interval.ms=0",
        "broker.heartbeat.interval.ms=0",
        "broker.session.timeout.ms=0",
        "controller.socket.timeout.ms=0 request.timeout.ms=0",
        "socket.connection.setup.timeout.ms=0 socket.connection.setup.timeout.max.ms=0",
        "controller.quorum.fetch.timeout.ms=0 controller.quorum.election.timeout.ms=0",
    ];
    let client = [
        "retry.backoff.ms=0 retry.backoff.max.ms=0 reconnect.backoff.ms=0 reconnect.backoff.max.ms=0",
        "request.timeout.ms=0",
        "metadata.max.age.ms=0 retry.backoff.ms=0",
    ];
    let producer = ["linger.ms=0 batch.size=0 max.block.ms=0", "buffer.memory=0 max.block.ms=0 on-error=queue"];
    let mut cases: Vec<String> = cluster.map(|settings| format!("set {settings}\nproducer p\nconsumer c")).into();
    cases.extend(client.map(|settings| format!("producer p {settings}\nconsumer c {settings}")));
    cases.extend(producer.map(|settings| format!("producer p {settings}")));
    cases.push("producer p\nconsumer c fetch.max.wait.ms=0 fetch.min.bytes=0".into());
    for case in cases {
        // Kafka's timers tick once a millisecond, and a few dozen loops may be turning.
        run_within(12_000 * 100, &format!("latency 0ms\nstartup 0ms\n{case}{FAULTS}"));
    }
}

#[test]
fn the_most_brokers_and_clients_get_through_a_failover() {
    let brokers: Vec<String> = (1..=2000).map(|id| id.to_string()).collect();
    let clients: String = (0..500).map(|n| format!("producer p{n}\nconsumer r{n}\n")).collect();
    let text = format!("brokers {}\ntopic t replicas=1,2,3\n{clients}at 1s stop 1\nduration 5s", brokers.join(" "));
    let sim = run_within(10_000_000, &text);
    assert_eq!(sim.consumer_position(ConsumerIx(499), PartitionIx(0)), Some(500 * 5));
}

#[test]
fn a_copy_goes_on_exactly_as_the_original_does() {
    let mut original = sim(&format!("seed 7\nproducer p rate=20/s\nconsumer c{FAULTS}"));
    original.run_until(4 * SECOND + SECOND / 2, &mut Trace::default());
    let told = |sim: &mut Sim, step: i64| {
        let mut trace = Trace { traffic: Some(Vec::new()), flights: Some(Vec::new()), ..Trace::default() };
        while sim.now() < 30 * SECOND {
            sim.run_until((sim.now() + step).min(30 * SECOND), &mut trace);
        }
        format!("{trace:?}")
    };
    let mut copy = original.clone();
    let whole = told(&mut original, 30 * SECOND);
    assert!(whole.contains("PartitionChanged") && whole == told(&mut copy, 777));
}
