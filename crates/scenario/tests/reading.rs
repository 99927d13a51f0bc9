//! What a text means.

use isrlab_engine::*;
use isrlab_scenario::*;

fn read(text: &str) -> Scenario {
    parse(text).unwrap_or_else(|errors| panic!("{errors:?}"))
}

fn actions(text: &str) -> Vec<String> {
    let spec = read(text).spec;
    spec.steps.iter().map(|step| names::action(&spec, &step.action)).collect()
}

#[test]
fn a_topic_alone_gets_every_default() {
    let spec = read("topic t").spec;
    assert_eq!((spec.version, spec.seed, spec.duration), (Version::V4_4, 0, 60 * SECOND));
    assert_eq!((spec.latency, spec.bandwidth), (MILLISECOND, 100_000_000));
    assert_eq!((spec.startup, spec.writeback), (1_500_000, 30 * SECOND));
    assert_eq!((spec.brokers.len(), spec.voters.len(), spec.partitions.len()), (3, 3, 1));
    assert_eq!(spec.partitions[0].replicas.len(), 1);
    assert_eq!(spec.cluster, ClusterConfig::defaults(Version::V4_4));
}

#[test]
fn reading_is_generous() {
    let tidy = "kafka 3.9\ntopic t replicas=1,2/2,3 min.insync.replicas=2\nproducer p acks=all\n\
                at 5s cut 1,2 c1\nat 6s expect t-0 isr=1,2 hw>=3 elr=none";
    let messy = "\u{feff}  KAFKA\t3.9\r\n  Topic\u{a0}t Replicas = 1, 2 / 2 ,3 min.insync.replicas =2#why\r\n  \
                 producer p acks= ALL\r\n  AT 5S Cut 1, 2 C1 # a split\r\n  at 6s EXPECT t-0 isr = 2, 1 hw >= 3 elr=None\r\n";
    assert_eq!(read(messy), read(tidy));
}

#[test]
fn a_hash_is_text_in_titles_and_captions() {
    let scenario = read("title Try #1 \ntopic t\nat 1s say record #4 <b>\nat 2s ask Is #4 safe? | no | * yes #4");
    assert_eq!(scenario.title.as_deref(), Some("Try #1"));
    assert_eq!(scenario.notes[0].kind, NoteKind::Say("record #4 <b>".into()));
    let answers = vec!["no".into(), "yes #4".into()];
    assert_eq!(scenario.notes[1].kind, NoteKind::Ask { question: "Is #4 safe?".into(), answers, right: 1 });
}

#[test]
fn lines_come_in_any_order_and_an_instant_keeps_file_order() {
    let text = "at 9s start 7\nat 2s kill 7\nat 9s heal\nproducer p\ntopic t replicas=7\nbrokers 7 5";
    assert_eq!(actions(text), ["kill 7", "start 7", "heal"]);
    assert_eq!(read(text).spec.duration, 69 * SECOND);
}

#[test]
fn times_and_rates_are_exact() {
    for (text, micros) in [("250ms", 250_000), ("1.5s", 1_500_000), ("1m30s", 90 * SECOND), ("1h", 3_600 * SECOND)] {
        assert_eq!((parse_time(text), names::time(micros).as_str()), (Some(micros), text));
    }
    for bad in ["", "5", "s", "-1s", "1.2.3s", "30s1m", "1s1s", "0.0000001s", "5 s", "1e3s"] {
        assert_eq!(parse_time(bad), None, "{bad}");
    }
    assert_eq!(parse_rate("0.5/s"), Some(Rate(500_000)));
    assert_eq!(parse_rate("30/m"), Some(Rate(500_000)));
    assert_eq!(read("bandwidth 1.5KiB/s\ntopic t").spec.bandwidth, 1_536);
}

#[test]
fn racks_and_roles_name_nodes() {
    let header = "broker 1 rack=a\nbroker 2 rack=b\nbroker 3 rack=a\ncontroller c2 rack=a\ntopic t\nconsumer r\n";
    let script = "at 1s kill rack:a,3\nat 2s cut leader:t-0,r *\nat 3s pause controllers\nat 4s delay controller 2 1s";
    assert_eq!(
        actions(&format!("{header}{script}")),
        ["kill 1,3,c2", "cut leader:t-0,r *", "pause c1,c2,c3", "delay controller 2 1s"]
    );
}

#[test]
fn topics_are_placed_by_the_cluster_defaults() {
    let spec = read("set num.partitions=4 default.replication.factor=2\ntopic a\ntopic b partitions=1").spec;
    assert_eq!((spec.topics[0].partitions.clone(), spec.topics[1].partitions.clone()), (0..4, 4..5));
    assert!(spec.partitions.iter().all(|partition| partition.replicas.len() == 2));
}

#[test]
fn a_run_can_start_degraded() {
    let spec = read("down 1\ntopic t replicas=1,2,3/1\npartition t-0 isr=3\npartition t-1 elr=1").spec;
    let set = |indexes: &[u16]| indexes.iter().map(|&index| BrokerIx(index)).collect();
    assert!(spec.brokers[0].down);
    assert_eq!(
        spec.partitions[0].initial,
        Some(InitialState { leader: Some(BrokerIx(2)), isr: set(&[2]), elr: set(&[]) })
    );
    assert_eq!(spec.partitions[1].initial, Some(InitialState { leader: None, isr: set(&[]), elr: set(&[0]) }));
}

#[test]
fn real_settings_that_are_not_modelled_warn_and_stay_on_their_topic() {
    let scenario = read("set log.dirs=/a\ntopic t cleanup.policy=compact, delete\nconsumer r client.id=g");
    assert_eq!(scenario.unmodelled, [[("cleanup.policy".into(), "compact,delete".into())]]);
    let places: Vec<_> = scenario.warnings.iter().map(|warning| (warning.line, warning.column)).collect();
    assert_eq!(places, [(1, 5), (2, 9), (3, 12)]);
}

#[test]
fn bits_are_read_as_bits_and_a_doubtful_unit_warns() {
    for (word, bytes, warning) in [
        ("8MB/s", 8_000_000, None),
        ("8MBps", 8_000_000, None),
        ("8Mbit/s", 1_000_000, None),
        ("8mbps", 1_000_000, None),
        ("8Mb/s", 1_000_000, Some("is read as bits, which makes 1MB/s")),
        ("8Kib/s", 1_024, Some("is read as bits, which makes 1024B/s")),
        ("0.001Kb/s", 1, Some("is read as bits")),
        ("8mb/s", 8_000_000, Some("is read as bytes, which makes 8MB/s")),
    ] {
        let scenario = read(&format!("bandwidth {word}\ntopic t"));
        assert_eq!((scenario.spec.bandwidth, scenario.warnings.len()), (bytes, warning.iter().len()), "{word}");
        assert!(warning.is_none_or(|words| scenario.warnings[0].message.contains(words)), "{word}");
    }
}

#[test]
fn a_lone_broker_id_that_looks_like_a_count_warns_until_the_factor_is_given() {
    let scenario = read("topic t replicas=3");
    assert_eq!(scenario.spec.partitions[0].replicas[..], [BrokerIx(2)]);
    assert!(scenario.warnings[0].message.contains("`replication.factor=3`"));
    let printed = isrlab_scenario::print(&scenario);
    for plain in [&printed, "topic t replicas=1", "topic t replicas=3/2", "brokers 101\ntopic t replicas=101"] {
        assert_eq!(read(plain).warnings, [], "{plain}");
    }
}

#[test]
fn size_limits_that_the_first_release_ignored_still_open() {
    let text = "set message.max.bytes=2MB max.message.bytes=5\ntopic t max.message.bytes=10M\n\
                producer p max.request.size=-1\nat 1s set max.message.bytes=big";
    let scenario = read(text);
    assert_eq!(scenario.warnings.iter().map(|warning| warning.line).collect::<Vec<_>>(), [1, 2, 3, 4]);
    assert_eq!(scenario.spec.topic_config(TopicIx(0)).max_message_bytes, 2_000_000);
}

#[test]
fn a_reconnect_backoff_given_alone_is_also_the_maximum() {
    let scenario = read(
        "topic t\nproducer alone reconnect.backoff.ms=200\nconsumer reader reconnect.backoff.ms=50\n\
         producer both reconnect.backoff.ms=200 reconnect.backoff.max.ms=1s",
    );
    let spec = &scenario.spec;
    let clients =
        [&spec.producers[0].config.client, &spec.consumers[0].config.client, &spec.producers[1].config.client];
    assert_eq!(clients.map(|client| client.reconnect_backoff_max), [200_000, 50_000, SECOND]);
    assert_eq!(read(&isrlab_scenario::print(&scenario)).spec, scenario.spec);
}

#[test]
fn a_metric_that_the_release_lacks_warns_and_stays_zero() {
    let text = "topic t replicas=1,2\ndown 1\npartition t-0 leader=none isr=1\nat 1s elect unclean t-0\n\
                at 2s expect metrics UncleanLeaderElectionsPerSec=1";
    for (version, exists) in [("3.6", false), ("3.9", true)] {
        let scenario = read(&format!("kafka {version}\n{text}"));
        assert_eq!(scenario.warnings.is_empty(), exists);
        let mut sim = Sim::new(scenario.spec);
        sim.run_until(2 * SECOND, &mut Trace::default());
        assert!(sim.metadata().partition(PartitionIx(0)).recovering);
        assert_eq!(sim.metrics()[Metric::UncleanLeaderElectionsPerSec], u64::from(exists));
    }
}

#[test]
fn kafkas_largest_values_mean_never() {
    let spec = read("topic t flush.ms=9223372036854775807\nproducer p max.block.ms=9223372036854775807").spec;
    assert_eq!(spec.topic_config(TopicIx(0)), TopicConfig::default());
    assert_eq!(spec.producers[0].config.max_block, limits::SPAN);
}

#[test]
fn an_old_client_gives_up_idempotence_for_more_requests_in_flight() {
    let scenario = read("kafka 3.9\ntopic t\nproducer p max.in.flight.requests.per.connection=6");
    assert!(!scenario.spec.producers[0].config.is_idempotent());
    assert_eq!(scenario.warnings.len(), 1);
}

#[test]
fn a_question_is_tied_to_its_reason_and_its_highlights() {
    let text = "topic t\nat 9s because So.\nat 9s expect t-0 hw=0\nat 2s highlight 1, isr MaxLag\nat 2s ask Q | a | *b";
    let Scenario { notes, expectations, .. } = read(text);
    assert_eq!((notes[0].settled_at, notes[1].is_reason), (Some(9 * SECOND), true));
    assert!(notes[0].is_backed_by(&expectations[0]));
    let broker = Highlight::Node(Node::Broker(BrokerIx(0)));
    assert_eq!(notes[0].highlights, [broker, Highlight::Isr, Highlight::Metric(Metric::MaxLag)]);
}

#[test]
fn a_rerun_has_its_own_captions_and_may_have_its_own_faults() {
    let text = "topic t\nat 1s kill 1\nat 2s say One.\nagain kafka=3.6\nat 3s say Two.\nat 4s start 1\nagain\nat 5s say Three.";
    let (first, second) = (read(text), read(&rerun_text(text, 0).unwrap()));
    assert_eq!((first.notes.len(), first.spec.steps.len(), first.reruns.len()), (1, 1, 2));
    assert_eq!((second.spec.version, second.spec.steps.len()), (Version::V3_6, 1));
    assert_eq!(second.spec.steps[0].line, 6);
    assert_eq!(second.notes.iter().map(|note| note.line).collect::<Vec<_>>(), [5]);
    assert_eq!(read(&rerun_text(text, 1).unwrap()).spec.steps, first.spec.steps);
    assert_eq!(rerun_text(text, 2), None);
}

#[test]
fn the_limits_allow_large_clusters_and_long_runs() {
    let brokers = |count: u32| (1..=count).map(|id| format!(" {id}")).collect::<String>();
    for (count, partitions, rate, duration) in [
        (100, 50_000, 1_000, "10m"),
        (1_000, 500_000, 1, "1m"),
        (3, 1, 100, "10h"),
        (30, 30_000, 1_000, "10m"),
        (30, 3_000, 10_000, "10m"),
        (30, 3_000, 1_000, "100m"),
    ] {
        let topic = format!("topic t partitions={partitions} replication.factor=3");
        read(&format!("duration {duration}\nbrokers{}\n{topic}\nproducer p rate={rate}/s", brokers(count)));
    }
}

#[test]
fn fences_keep_their_lines_and_columns() {
    let text = "# Doc\n```isrlab\ntopic a\n```\n````md\n```isrlab\nquoted\n```\n````\n> ~~~ isrlab title=x\n> topic b\n> ~~~\n\
                - ```{.isrlab}\r\n  topic c\r\n";
    let found = [(3, "topic a\n".into()), (11, "  topic b\n".into()), (14, "  topic c\n".into())];
    assert_eq!(markdown::fences(text), found);
}

#[test]
fn captions_go_when_a_setting_is_not_the_one_they_assume() {
    let text = "topic t\nproducer p\nassume acks=all kafka=4.4\nat 1s say Safe.\nagain acks=1\nat 1s say Quick.";
    let under = |key, value| isrlab_scenario::parse_with(text, &[isrlab_scenario::Override::new(key, value)]).unwrap();
    assert_eq!([("acks", "-1"), ("rate", "5/s")].map(|(key, value)| under(key, value).notes.len()), [1, 1]);
    for changed in [under("acks", "1"), under("kafka", "3.9")] {
        assert_eq!((changed.notes.len(), changed.warnings.len()), (0, 1));
    }
    assert_eq!(read(&rerun_text(text, 0).unwrap()).notes.len(), 1);
}

#[test]
fn without_its_notes_a_run_is_the_same_run() {
    let text =
        "topic t\ntry acks Go on.\n\nat 1s say One.\n\nat 2s kill 1\nat 9s expect t-0 leader=1\nagain\nat 1s say Two.";
    assert_eq!(isrlab_scenario::without_notes(text), "isrlab 1\nduration 1m9s\ntopic t\n\nat 2s kill 1\n");
}
