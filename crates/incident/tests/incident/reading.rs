//! From bytes to events.

use std::fs;
use std::io::Write;

use isrlab_incident::{Incident, ReadError, Reader, read};
use serde_json::{Value, json};

use crate::{fields, incident, json, log};

const SHRINK: &str = "[Partition orders-0 broker=1] Shrinking ISR from 1,2,3 to 1. Leader: (highWatermark: 10, endOffset: \
                      12). Out of sync replicas: (brokerId: 2, endOffset: 10) (brokerId: 3, endOffset: 10).";
const UPDATE: &str = "[Partition orders-0 broker=1] ISR updated to 1 (under-min-isr) and version updated to 4";
const APPEND: &str = "[ReplicaManager broker=1] Error processing append operation on partition orders-0";
const THROWN: &str = "org.apache.kafka.common.errors.NotEnoughReplicasException: The size of the current ISR Set(1) is \
                      insufficient to satisfy the min.isr requirement of 2 for partition orders-0";
const FRAME: &str = "\tat kafka.cluster.Partition.appendRecordsToLeader(Partition.scala:1300)";
const KEYS: [&str; 5] = ["time", "kind", "partition", "broker", "isr"];
const WANTED: [&str; 3] = [
    "2026-03-09T10:04:15.300 isr_shrink orders-0 1 [1]",
    "2026-03-09T10:04:16.300 isr_updated orders-0 1 [1]",
    "2026-03-09T10:04:17.300 not_enough_replicas orders-0 1 [1]",
];

fn events(text: &str) -> Vec<String> {
    fields(&json(&incident(text))["events"], &KEYS)
}

/// The three records, each laid out from its second and its message.
fn records(layout: fn(u32, &str) -> String) -> [String; 3] {
    [layout(15, SHRINK), layout(16, UPDATE), format!("{}\n{THROWN}\n{FRAME}", layout(17, APPEND))]
}

fn plain() -> [String; 3] {
    records(|second, message| format!("[2026-03-09 10:04:{second},300] INFO {message} (kafka.cluster.Partition)"))
}

#[test]
fn each_excerpt_has_its_events_in_order() {
    let logs =
        fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/excerpts")).unwrap().map(|it| it.unwrap().path());
    let logs: Vec<_> = logs.filter(|path| path.extension().unwrap() == "log").collect();
    assert!(logs.len() >= 10);
    for path in logs {
        let wanted: Value = serde_json::from_slice(&fs::read(path.with_extension("expected.json")).unwrap()).unwrap();
        let read = json(&incident(&fs::read_to_string(&path).unwrap()));
        let mut events = read["events"].as_array().unwrap().iter();
        for wanted in wanted["events"].as_array().unwrap() {
            let is_it = |event: &Value| wanted.as_object().unwrap().iter().all(|(key, value)| event[key] == *value);
            assert!(events.any(is_it), "{path:?} lacks {wanted}");
        }
        assert!(!fields(&read["events"], &["kind"]).contains(&"truncation".into()), "{path:?}");
    }
}

#[test]
fn wrappers_change_nothing() {
    let prefixes = [
        "",
        "kafka-1  | ",
        "\u{1b}[36mkafka_1  |\u{1b}[0m ",
        "kafka-1  | 2026-03-09T09:04:15.123456789Z ",
        "[pod/mq-kafka-0/kafka] ",
        "2026-03-09T09:04:15.123456789+01:00 stdout F ",
        "Mar  9 09:04:15 mq1 kafka-server-start.sh[7731]: ",
        "mq-kafka-0 kafka ",
        "logs/server.log.2026-03-09-10:120:",
        "> > ",
        "    ",
    ];
    for prefix in prefixes {
        let text: String = plain().join("\n").lines().map(|line| format!("{prefix}{line}\r\n")).collect();
        assert_eq!(events(&format!("Any idea?\n```\n{text}```\nThanks")), WANTED, "{prefix:?}");
    }
}

#[test]
fn other_layouts_read_the_same() {
    let layouts: [fn(u32, &str) -> String; 6] = [
        |s, message| format!("2026-03-09 10:04:{s},300 INFO {message} (kafka.cluster.Partition) [kafka-scheduler-1]"),
        |s, message| format!("2026-03-09 10:04:{s}.300 INFO  [kafka-scheduler-1] Partition:66 - {message}"),
        |s, message| format!("2026-03-09T10:04:{s}.300Z [main] INFO kafka.cluster.Partition - {message}"),
        |s, message| format!("Mar 9, 2026 @ 10:04:{s}.300\t{message}"),
        |s, message| format!("\"Mar 9, 2026 @ 10:04:{s}.300\",\"INFO\",\"{message}\""),
        |s, message| format!("INFO 09 Mar 2026 10:04:{s},300 {message}"),
    ];
    for layout in layouts {
        assert_eq!(events(&records(layout).join("\n")), WANTED, "{}", layout(15, "…"));
    }
}

#[test]
fn json_lines_are_records_or_wrappers() {
    let docker = |line: &str| json!({ "log": format!("{line}\n"), "time": "2020-01-01T00:00:00Z" }).to_string() + "\n";
    assert_eq!(events(&plain().join("\n").lines().map(docker).collect::<String>()), WANTED);
    let log4j2 = [SHRINK, UPDATE, APPEND].into_iter().zip(0..).map(|(message, index)| {
        let instant = json!({ "epochSecond": 1_773_050_655 + index, "nanoOfSecond": 300_000_000 });
        let thrown = (message == APPEND).then(|| json!({ "message": THROWN.split_once(": ").unwrap().1 }));
        json!({ "instant": instant, "level": "INFO", "message": message, "thrown": thrown }).to_string() + "\n"
    });
    assert_eq!(events(&log4j2.collect::<String>()), WANTED);
}

#[test]
fn order_overlap_and_lost_line_breaks_change_nothing() {
    let [a, b, c] = plain();
    for text in
        [format!("{c}\n{b}\n{a}"), format!("{a}\n{b}\n{a}\n{b}\n{c}"), format!("{a} {b} {c}").replace('\n', " ")]
    {
        assert_eq!(events(&text), WANTED, "{text}");
    }
    let twice = read(&[("a", format!("{a}\n{b}").as_bytes()), ("b", format!("{b}\n{c}").as_bytes())]).unwrap();
    assert_eq!(fields(&json(&Incident::new(twice))["events"], &KEYS), WANTED);
}

#[test]
fn lines_that_mail_or_a_terminal_broke_are_joined() {
    let text = plain().join("\n").replace(FRAME, "");
    for width in 40..120 {
        let mut mail = String::new();
        for line in text.lines() {
            for word in line.split(' ') {
                let column = mail.len() - mail.rfind('\n').map_or(0, |end| end + 1);
                mail += if column == 0 {
                    ""
                } else if column + word.len() >= width {
                    "\n"
                } else {
                    " "
                };
                mail += word;
            }
            mail.push('\n');
        }
        assert_eq!(events(&mail), WANTED, "{mail}");
    }
    for width in [60, 72, 80] {
        let pieces = text.lines().flat_map(|line| line.as_bytes().chunks(width)).map(String::from_utf8_lossy);
        let terminal = pieces.collect::<Vec<_>>().join("\n");
        assert_eq!(events(&terminal), WANTED, "{terminal}");
    }
}

#[test]
fn records_without_times_keep_their_order() {
    let wanted = WANTED.map(|event| format!("null {}", event.split_once(' ').unwrap().1));
    let layouts: [fn(u32, &str) -> String; 2] = [|_, message| message.into(), |_, message| format!("INFO {message}")];
    for layout in layouts {
        assert_eq!(events(&records(layout).join("\n")), wanted);
    }
    let bare = events("Shrinking ISR from 1,3 to 1\nExpanding ISR from 1 to 1,3");
    assert_eq!(bare, ["null isr_shrink null null [1]", "null isr_expand null null [1,3]"]);
}

#[test]
fn interleaved_logs_keep_their_exceptions_and_their_writers() {
    let [_, _, rejection] = plain();
    let (head, rest) = rejection.split_once('\n').unwrap();
    let other = log(&["1 [KafkaApi-2] Hello", "9 [UnifiedLog partition=orders-0, dir=/d] Truncating to offset 7"]);
    let other: String = other.lines().map(|line| format!("b | {line}\n")).collect();
    let read = json(&incident(&format!("a | {head}\n{other}a | {rest}")));
    assert_eq!(
        fields(&read["events"], &["kind", "broker", "writer"]),
        ["truncation null 2", "not_enough_replicas 1 1"]
    );
}

#[test]
fn the_wordings_of_each_era_are_known() {
    let cases = [
        ("Truncating log a.b-1 to offset 70.", "truncation a.b-1 null null"),
        ("[Log partition=a-1, dir=/d] Truncating to offset 70", "truncation a-1 null null"),
        (
            "[ReplicaFetcherThread-0-2], Replica 1 for partition [a,1] reset its fetch offset from 90 to current leader 2's latest offset 70",
            "truncation a-1 1 null",
        ),
        (
            "[OfflinePartitionLeaderSelector]: No broker in ISR is alive for [a,1]. Elect leader 3 from live brokers 3. There's potential data loss.",
            "unclean_election a-1 3 [3]",
        ),
        (
            r#"[Controller 1]: New leader and ISR for partition [a,1] is {"leader":2,"leader_epoch":4,"isr":[2,1]}"#,
            "state a-1 1 [2,1]",
        ),
        (
            "Broker 2 received LeaderAndIsr request (LeaderAndIsrInfo:(Leader:2,ISR:2,1,LeaderEpoch:4,ControllerEpoch:3),ReplicationFactor:2),AllReplicas:1,2) correlation id 5 from controller 1 epoch 3 for partition [a,1]",
            "state a-1 2 [2,1]",
        ),
        (
            "[Controller id=1 epoch=3] Changed partition a-1 from OfflinePartition to OnlinePartition with state LeaderAndIsr(leader=2, leaderEpoch=4, isr=List(2, 1), zkVersion=9)",
            "state a-1 1 [2,1]",
        ),
        (
            "[Controller id=1 epoch=3] Changed partition a-1 from OnlinePartition to OnlinePartition with state LeaderAndIsr(leader=2, leaderEpoch=4, isrWithBrokerEpoch=List(BrokerState(brokerId=2, brokerEpoch=-1), BrokerState(brokerId=3, brokerEpoch=-1)), leaderRecoveryState=RECOVERED, partitionEpoch=9)",
            "state a-1 1 [2,3]",
        ),
        (
            "[Controller id=1 epoch=3] Partition a-1 state changed to (Leader:-1,ISR:2,LeaderEpoch:5,ControllerEpoch:3) after removing replica 2 from the ISR",
            "state a-1 1 [2]",
        ),
        ("[Controller id=1] Broker failure callback for 3", "fenced null 3 null"),
        (
            "[Broker id=2] Leader a-1 starts at leader epoch 4 from offset 9 with high watermark 9 ISR [2,1] addingReplicas [] removingReplicas []. Previous leader epoch was 3.",
            "leader a-1 2 [2,1]",
        ),
        ("[Partition a-1 broker=2] ISR updated to 2,1 and version updated to [8]", "isr_updated a-1 2 [2,1]"),
        (
            "[Controller 9] UNCLEAN partition change for a-1 with topic ID q7Lw-3xTRb2nVd_0Ke8uYg: isr: [1] -> [3], leader: -1 -> 3, leaderEpoch: 4 -> 5, partitionEpoch: 8 -> 9",
            "unclean_election a-1 3 [3]",
        ),
        ("[Controller 9] Unfenced broker: UnfenceBrokerRecord(id=3, epoch=50)", "unfenced null 3 null"),
        (
            "Broker 2 completed LeaderAndIsr request correlationId 5 from controller 1 epoch 3 for the become-leader transition for partition a-1",
            "leader a-1 2 null",
        ),
        ("Controller 1 epoch 3 elected leader 2 for Offline partition [a,1]", "state a-1 1 null"),
        ("Error while appending records to a-1 in dir /d", "log_dir_failed a-1 null null"),
        ("[Kafka Server 4], started", "started null 4 null"),
    ];
    for (message, wanted) in cases {
        assert_eq!(fields(&json(&incident(&log(&[&format!("1 {message}")])))["events"], &KEYS[1..]), [wanted]);
    }
}

#[test]
fn a_fetchers_truncation_counts_unless_it_has_no_effect() {
    let intent = "1 [ReplicaFetcher replicaId=1, leaderId=2, fetcherId=0] Truncating partition a-0 with TruncationState(offset=7, \
                  completed=true) due to leader epoch and offset EpochEndOffset(errorCode=0, partition=0, leaderEpoch=0, endOffset=7)";
    let nothing =
        "1 [UnifiedLog partition=a-0, dir=/d] Truncating to 7 has no effect as the largest offset in the log is 6";
    assert_eq!(fields(&json(&incident(&log(&[intent])))["events"], &["kind", "broker", "offset"]), ["truncation 1 7"]);
    assert_eq!(read(&[("", log(&[intent, nothing]).as_bytes())]), Err(ReadError::NoEvents(2)));
}

#[test]
fn a_clients_or_a_threads_like_words_are_no_event() {
    let text = log(&[
        "1 [Consumer clientId=c, groupId=g] Error sending fetch request (sessionId=1, epoch=2) to node 1:",
        "2 [AssignmentsManager id=3] shutting down.",
        "3 [UnifiedLog partition=__cluster_metadata-0, dir=/d] Truncating to offset 7",
    ]);
    assert_eq!(read(&[("", text.as_bytes())]), Err(ReadError::NoEvents(3)));
    assert_eq!(read(&[("", b"Topic: orders\tPartition: 0")]), Err(ReadError::NoRecords));
}

#[test]
fn gzip_and_utf16_read_the_same_in_pieces_of_any_size() {
    let text = plain().join("\n");
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    packer.write_all(text.as_bytes()).unwrap();
    let (packed, utf16) = (packer.finish().unwrap(), format!("\u{feff}{text}"));
    let utf16: Vec<u8> = utf16.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (bytes, size) in [(&packed, 1), (&packed, 7), (&packed, 999), (&utf16, 1), (&utf16, 333)] {
        let mut reader = Reader::default();
        reader.begin_file("log");
        bytes.chunks(size).for_each(|piece| reader.push(piece).unwrap());
        reader.end_file().unwrap();
        assert_eq!(fields(&json(&Incident::new(reader.finish().unwrap()))["events"], &KEYS), WANTED);
    }
    assert_eq!(read(&[("cut.gz", &packed[..packed.len() - 20])]), Err(ReadError::Damaged("cut.gz".into())));
}

#[test]
fn a_flood_is_folded_and_still_counted() {
    let flood = format!("{}\n", plain()[2]).repeat(10_500);
    let incident = incident(&flood);
    assert_eq!(incident.logs.events.len(), 10_000);
    assert!(incident.findings[0].text.contains("10,500 produce requests"), "{}", incident.findings[0].text);
}

#[test]
fn no_break_spaces_from_a_web_page_are_spaces() {
    let text = include_str!("../excerpts/11-compose-4x-fenced-under-min-isr.log");
    assert_eq!(json(&incident(&text.replace(' ', "\u{a0}"))), json(&incident(text)));
}
