//! Random scenarios, as text. Values crowd at the edges: zero, tiny and huge.

use fastrand::Rng;

const SPANS: &str = "0 0 1 0.001ms 2ms 100ms 1s 10s 2147483647";
const SIZES: &str = "0 1 100 2147483647";
const SWITCH: &str = "true false";

const TOPIC: [(&str, &str); 8] = [
    ("retention.ms segment.ms", "1 2s 9223372036854775807"),
    ("retention.bytes", "-1 0 500"),
    ("segment.bytes", "1 300 2147483647"),
    ("min.insync.replicas", "1 2 3 2147483647"),
    ("unclean.leader.election.enable", SWITCH),
    ("flush.messages", "1 3 9223372036854775807"),
    ("max.message.bytes", "0 400 2147483647"),
    ("flush.ms", "0 1s 9223372036854775807"),
];

const CLUSTER: [(&str, &str); 10] = [
    ("log.retention.check.interval.ms", "1 3s 9223372036854775807"),
    ("offsets.topic.num.partitions offsets.topic.replication.factor", "1 2 2147483647"),
    (
        "replica.fetch.backoff.ms request.timeout.ms controller.socket.timeout.ms broker.heartbeat.interval.ms \
         broker.session.timeout.ms initial.broker.registration.timeout.ms socket.connection.setup.timeout.ms \
         socket.connection.setup.timeout.max.ms replica.high.watermark.checkpoint.interval.ms \
         controller.quorum.fetch.timeout.ms controller.quorum.election.timeout.ms",
        SPANS,
    ),
    ("replica.lag.time.max.ms", "0 1 500 2s 9223372036854775807"),
    ("replica.fetch.min.bytes replica.fetch.max.bytes replica.fetch.response.max.bytes", SIZES),
    ("replica.lag.max.messages", "0 3 off"),
    ("num.replica.fetchers", "1 2 2147483647"),
    ("controlled.shutdown.enable auto.leader.rebalance.enable", SWITCH),
    ("leader.imbalance.check.interval.seconds unclean.leader.election.interval.ms", "1 2s 9223372036854775807"),
    ("eligible.leader.replicas.version", "0"),
];

const CLIENT: (&str, &str) = (
    "request.timeout.ms retry.backoff.ms retry.backoff.max.ms reconnect.backoff.ms reconnect.backoff.max.ms \
     socket.connection.setup.timeout.ms socket.connection.setup.timeout.max.ms metadata.max.age.ms",
    SPANS,
);

const PRODUCER: [(&str, &str); 12] = [
    CLIENT,
    ("linger.ms max.block.ms", SPANS),
    ("batch.size buffer.memory", SIZES),
    ("rate", "0/s 0.000001/s 0.5/s 3/s 50/s"),
    ("acks", "0 1 all"),
    ("retries", "0 1 2147483647"),
    ("enable.idempotence", "false"),
    ("max.in.flight.requests.per.connection", "1 5"),
    ("record.size", "1 1MB 1GiB"),
    ("max.request.size", "0 2MB 2147483647"),
    ("on-error", "drop queue"),
    ("partition", "0"),
];

const CONSUMER: [(&str, &str); 7] = [
    ("group.id", "g é"),
    ("enable.auto.commit", SWITCH),
    ("auto.commit.interval.ms", SPANS),
    CLIENT,
    ("fetch.min.bytes", SIZES),
    ("fetch.max.wait.ms", SPANS),
    ("auto.offset.reset", "earliest latest none"),
];

/// Nearly always valid; a rare mix of settings is refused.
pub fn scenario(rng: &mut Rng) -> String {
    let brokers = rng.u32(1..=4);
    let mut lines = vec![format!("duration {}", pick(rng, "12s 12s 20s")), format!("seed {}", rng.u64(..3))];
    for (keyword, values) in [
        ("title", "<b>#1</b> é"),
        ("kafka", "3.6 3.9 4.4"),
        ("latency", "0ms 0.001ms 200ms 5s 168h"),
        ("bandwidth", "1B/s 1KB/s 1000GB/s"),
        ("startup", "0s 1s 168h"),
        ("writeback", "0s 1s 168h"),
        ("down", "1"),
        ("capacity", "network=1B/s disk=1KB/s network=1000GB/s"),
    ] {
        lines.extend((rng.u8(..4) == 0).then(|| format!("{keyword} {}", pick(rng, values))));
    }
    lines.extend((1..=brokers).map(|id| format!("broker {id} rack={}", if id == 1 { "a" } else { pick(rng, "a b") })));
    let all: Vec<String> = (1..=brokers).map(|id| id.to_string()).collect();
    lines.push(
        ["controllers 1".into(), "controller c2 rack=a".into(), format!("controllers on {}", all.join(","))]
            [rng.usize(..3)]
        .clone(),
    );
    let cluster = settings(rng, &CLUSTER) + &settings(rng, &TOPIC);
    let wait = if cluster.contains("lag.time") { "0" } else { pick(rng, "0 1 500 500 500 20s") };
    lines.push(format!("set replica.fetch.wait.max.ms={wait}{cluster}"));
    lines.push(format!("topic t replicas={}{}", all.join(","), settings(rng, &TOPIC)));
    let (partitions, factor) = (rng.u32(1..4), rng.u32(1..=brokers));
    lines.push(format!(
        "topic u partitions={partitions} replication.factor={factor} cleanup.policy=compact size={}",
        pick(rng, "0 0 1 3MB 1000TB")
    ));
    let has_standby = rng.u8(..3) == 0;
    if has_standby {
        lines.push(format!(
            "standby brokers=11,12 controllers=1 latency={} bandwidth={}",
            pick(rng, "0ms 40ms 5s"),
            pick(rng, "1B/s 1MB/s")
        ));
        lines.push(format!(
            "mirror m topic={} {}",
            pick(rng, "t u"),
            pick(rng, "offset.lag.max=0 offset.flush.interval.ms=1 sync.group.offsets.enabled=true")
        ));
        lines.push(format!(
            "backup b topic=t {}",
            pick(rng, "every=2s bandwidth=1B/s restore.into=standby restore.into=primary")
        ));
    }
    let state = [format!("isr={brokers}"), "leader=none".into(), "isr=none elr=1".into()];
    lines.extend(state.get(rng.usize(..12)).map(|state| format!("partition t-0 {state}")));
    lines.push(format!("producer p topic={}{}", pick(rng, "t t u"), settings(rng, &PRODUCER)));
    lines.push(format!("consumer r topic={}{}", pick(rng, "t u"), settings(rng, &CONSUMER)));
    for _ in 0..rng.u8(..14) {
        let at = rng.u32(..=48) * 250;
        let words = match rng.u8(..6) {
            0 => operation(rng, brokers),
            1 if has_standby => {
                let verbs = [
                    "failover",
                    "failover r offsets=same",
                    "failover offsets=translated",
                    "failback",
                    "restore b",
                    "restore b to=0s",
                    "kill m,b",
                    "start m,b",
                    "stop region:standby",
                ];
                verbs[rng.usize(..verbs.len())].into()
            }
            _ => timed(rng, brokers),
        };
        lines.extend(words.lines().map(|words| format!("at {at}ms {words}")));
    }
    rng.shuffle(&mut lines);
    lines.join("\n")
}

fn timed(rng: &mut Rng, brokers: u32) -> String {
    let node = match rng.bool() {
        true => rng.u32(1..=brokers).to_string(),
        false => pick(rng, "rack:a leader:t-0 leader:u-0,c1 c1 controller controllers").into(),
    };
    let (other, partition) = (pick(rng, "1 * p r,controller"), pick(rng, "t-0 u-0"));
    match rng.u8(..16) {
        0..5 => format!("{} {node}", pick(rng, "stop kill poweroff start start start wipe pause resume")),
        5 => format!("{} {node} {other}", pick(rng, "cut cut heal")),
        6 => "heal".into(),
        7 => format!("delay {node} {other} {}", pick(rng, "0ms 300ms 168h")),
        8 => format!("slow {node} {}", pick(rng, "off 0.000001/s 3/s 1000000/s")),
        9 => format!("set min.insync.replicas={} {}", rng.u8(1..4), pick(rng, "topic=t num.replica.fetchers=3")),
        10 => format!("{} {partition}", ["elect preferred", "elect unclean", "delete-records"][rng.usize(..3)]),
        11 => format!("send p {}", pick(rng, "0 1 300")),
        12 => format!("rate p {}", pick(rng, "0/s 0.3/s 20/s")),
        13 => format!("say # {node}\nhighlight 1 hw {partition} MaxLag"),
        14 => "ask Well? | a | *b # c".into(),
        _ => format!(
            "expect {partition} leader=1 isr=none hw>=2\nexpect t-0@1 leo=none\nexpect p errors.DELIVERY_TIMEOUT<1"
        ),
    }
}

fn operation(rng: &mut Rng, brokers: u32) -> String {
    let (broker, partition, rate) = (rng.u32(1..=brokers), pick(rng, "t-0 u-0"), pick(rng, "off 1B/s 50KB/s 1000GB/s"));
    match rng.u8(..12) {
        0 | 1 => format!("reassign {partition} {broker} throttle={rate}"),
        2 => format!("reassign {partition} cancel\nthrottle {rate}"),
        3 => format!("{} {broker} throttle={rate}", pick(rng, "drain fill")),
        4 => format!("rolling-restart rack:a {}", pick(rng, "by=rack gap=0s down=0s down=168h")),
        5 => format!("slow-leader {broker} {}", pick(rng, "off 0.001ms 3s 168h")),
        6 => format!("loss {broker} * {}", pick(rng, "off 0.0001% 30% 100%")),
        7 => format!("limit {broker} network={rate} disk={rate}"),
        8 => format!("pause {broker} for 0s..2s every 3s"),
        9 => format!("{} {}", pick(rng, "kill stop start pause"), pick(rng, "p r")),
        10 => format!("{} {}", pick(rng, "delete-topic create-topic"), pick(rng, "t u")),
        _ => "corrupt p 2s".into(),
    }
}

fn settings(rng: &mut Rng, table: &[(&str, &'static str)]) -> String {
    let mut words = String::new();
    let odds = [3, 8, 30][rng.usize(..3)];
    for (keys, values) in table {
        for key in keys.split(' ') {
            if rng.u8(..odds) == 0 {
                words += &format!(" {key}={}", pick(rng, values));
            }
        }
    }
    words
}

pub fn pick(rng: &mut Rng, words: &'static str) -> &'static str {
    rng.choice(words.split(' ').collect::<Vec<_>>()).unwrap()
}
