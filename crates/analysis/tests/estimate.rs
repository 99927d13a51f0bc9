//! The arithmetic for large moves, held against small ones that are played in full.

use std::rc::Rc;

use isrlab_analysis::Run;
use isrlab_analysis::estimate::MoveEstimate;
use isrlab_engine::{Event, NEVER, SECOND, Time};
use isrlab_scenario::parse;

const BEGINS: Time = 20 * SECOND;
/// A throttle is an average over 12 s at most, so each of the two sides can be that far ahead or behind.
const METERING: Time = 24 * SECOND;

/// A cluster with a move at 20 s, in which `THROTTLE` is to be replaced.
fn cluster(seed: u64) -> String {
    let mut rng = fastrand::Rng::with_seed(seed);
    let (brokers, partitions, factor) = (rng.u32(4..=5), rng.u32(1..=4), rng.u32(1..=3));
    let lists: Vec<String> = (0..partitions)
        .map(|turn| (0..factor).map(|place| ((turn + place) % 3 + 1).to_string()).collect::<Vec<_>>().join(","))
        .collect();
    let (size, rate) = (rng.u32(200..800), rng.u32(0..=6));
    let plan = ["replace 1 4", "drain 1", "reassign t-0 1,2,3,4"][rng.usize(..3)];
    format!(
        "kafka {}\nbrokers {}\ntopic t replicas={} size={size}MB\nproducer app rate={rate}/s record.size=200KB\n\
         at 20s {plan} throttle=THROTTLE\n",
        ["3.6", "3.9", "4.4"][rng.usize(..3)],
        ["1 2 3 4", "1 2 3 4 5"][brokers as usize - 4],
        lists.join("/"),
    )
}

fn estimate(text: &str) -> MoveEstimate {
    MoveEstimate::of(&parse(&text.replace("THROTTLE", "off")).unwrap().spec).unwrap()
}

/// How long the move takes when it is played for `span`; `NEVER` if it does not end.
fn played(text: &str, throttle: Option<u64>, span: Time) -> Time {
    let text = text.replace("THROTTLE", &throttle.map_or("off".into(), |rate| format!("{rate}B/s")));
    let run = Run::once(Rc::new(parse(&format!("{text}duration {}s", (BEGINS + span) / SECOND)).unwrap()));
    let ended = run.events.iter().rfind(|(_, event)| matches!(event, Event::PartitionChanged(_))).unwrap().0;
    let is_moving = run.last().metrics()[isrlab_engine::Metric::ReassigningPartitions] > 0;
    if is_moving { NEVER } else { ended - BEGINS }
}

#[test]
fn a_move_takes_as_long_as_the_arithmetic_says() {
    for seed in 0..24 {
        let (text, wanted) = (cluster(seed), 200 * SECOND);
        let estimate = estimate(&text);
        let throttle = estimate.throttle_for(wanted);
        assert!((wanted - SECOND..=wanted).contains(&estimate.duration(throttle).0), "seed {seed}");
        let took = played(&text, throttle, 2 * wanted);
        assert!((took - wanted).abs() <= METERING, "seed {seed}: {} s at {throttle:?}\n{text}", took / SECOND);
    }
}

#[test]
fn a_move_ends_above_the_lowest_throttle_and_not_below_it() {
    for seed in 0..12 {
        let text = cluster(seed).replace("00MB", "0MB");
        let estimate = estimate(&text);
        let lowest = estimate.lowest_throttle();
        if lowest > 0 {
            let (above, below) = (Some(lowest * 3 / 2), Some(lowest * 9 / 10));
            let span = estimate.duration(above).0 * 11 / 10 + METERING;
            assert_eq!(estimate.duration(below).0, NEVER, "seed {seed}");
            assert_eq!(
                [above, below].map(|rate| played(&text, rate, span) < NEVER),
                [true, false],
                "seed {seed}\n{text}"
            );
        }
    }
}

#[test]
fn without_a_throttle_the_slowest_link_card_or_disk_decides() {
    for (line, limit) in
        [("latency 20ms", "link"), ("capacity network=30MB/s", "network"), ("capacity disk=25MB/s", "disk")]
    {
        let text = format!(
            "{line}\nbrokers 1 2 3\ntopic t replicas=1,2 size=2GB\nproducer app rate=2MB/s record.size=200KB\nat 20s replace 2 3 throttle=THROTTLE\n"
        );
        let (span, spec) = (estimate(&text).duration(None).0, parse(&text.replace("THROTTLE", "off")).unwrap().spec);
        assert!(estimate(&text).sentences(&spec, None, None)[1].contains(&format!("limited by the {limit}")), "{line}");
        let took = played(&text, None, 2 * span);
        assert!((took - span).abs() < span / 10, "{line}: {took} against {span}");
    }
}

#[test]
fn a_dead_broker_of_800_gigabytes_is_answered_without_a_run() {
    let text = "brokers 1 2 3 4\ndown 3\ntopic t replicas=1,2,3/2,3,1 size=400GB\nproducer app rate=2MB/s record.size=100KB\nat 0s replace 3 4";
    let spec = parse(text).unwrap().spec;
    let said = MoveEstimate::of(&spec).unwrap().sentences(&spec, Some(22_000_000), Some(8 * 3600 * SECOND));
    let expected = [
        "The move copies 800 GB into 2 new replicas.",
        "At a throttle of 22 MB/s it takes about 11 h 7 min, limited by the throttle on what broker 4 fetches.",
        "The throttle must be above 2.01 MB/s, which is what new writes take of it.",
        "To end within 8 h, throttle at 29.8 MB/s or more: 29800000 bytes a second.",
    ];
    assert_eq!(said, expected);
}
