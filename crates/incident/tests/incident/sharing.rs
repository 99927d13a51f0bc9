//! The link, the postmortem and the picture.

use isrlab_incident::replay::Replay;
use isrlab_incident::show::{Timeline, TimelineOptions, from_document, postmortem, report, to_document};
use isrlab_incident::{Incident, read};

use crate::{example, fields, incident, json, log};

#[test]
fn a_link_opens_the_same_incident_without_its_lines() {
    let original = example();
    let opened = Incident::new(from_document(&to_document(&original)).unwrap());
    let [before, after] = [&original, &opened].map(json);
    for (list, keys) in [("changes", &["time", "partition", "leader", "isr"][..]), ("findings", &["text"])] {
        assert_eq!(fields(&after[list], keys), fields(&before[list], keys));
    }
    assert_eq!((opened.summary(), opened.quote(0).source), (original.summary(), None));
    assert_eq!(Replay::new(&opened).unwrap().scenario, Replay::new(&original).unwrap().scenario);
    assert_eq!(to_document(&opened), to_document(&original));
}

#[test]
fn no_host_address_path_or_secret_is_handed_on() {
    let text = log(&[
        "1 [ReplicaFetcher replicaId=1, leaderId=2, fetcherId=0] Connection to node 2 (hidden.example.test/192.0.2.7:9092) could not be established.",
        "2 [UnifiedLog partition=a-0, dir=/srv/hidden] Truncating to offset 7",
        "3 Updating topic a with new configuration : min.insync.replicas -> 2,hidden.key -> hidden",
    ]) + "[2026-03-01 04:10:04,000] INFO KafkaConfig values: \n\tbroker.rack = hidden\n\tsasl.jaas.config = hidden\n\t\
          replica.lag.time.max.ms = 7000\n\tcontroller.quorum.voters = [9@hidden:9093]\n\tmin.insync.replicas = hidden\n";
    let text: String = text.lines().map(|line| format!("hidden-pod | {line}\n")).collect();
    let incident = Incident::new(read(&[("hidden.log", text.as_bytes())]).unwrap());
    assert_eq!(json(&incident)["settings"], serde_json::json!({ "replica.lag.time.max.ms": 7000 }));
    let picture = Timeline::new(&incident, None, TimelineOptions::default()).svg;
    for shared in [to_document(&incident), postmortem(&incident, &Replay::new(&incident), "t.svg", None), picture] {
        assert!(!shared.contains("hidden") && !shared.contains("192.0"), "{shared}");
    }
}

#[test]
fn a_forged_document_is_refused() {
    let document =
        to_document(&incident(&log(&["1 [Partition a-0 broker=1] ISR updated to 1 and version updated to 2"])));
    assert!(from_document(&document).is_some());
    for (honest, forged) in
        [("\"a-0\"", "\"<b>-0\""), ("epoch\":2", "epoch\":9223372036854775807"), ("\"time\":", "\"time\":-")]
    {
        assert!(document.contains(honest) && from_document(&document.replace(honest, forged)).is_none(), "{forged}");
    }
}

#[test]
fn a_link_too_small_for_all_keeps_the_worst_partitions_and_says_so() {
    let lines = (0..6_000).map(|number| {
        let mark = if number == 5_999 { "(under-min-isr)" } else { "" };
        format!("1 [Partition a-{number} broker=1] ISR updated to 1 {mark} and version updated to 2")
    });
    let lines: Vec<String> = lines.collect();
    let original = incident(&log(&lines.iter().map(String::as_str).collect::<Vec<_>>()));
    let opened = Incident::new(from_document(&to_document(&original)).unwrap());
    assert_eq!((&opened.histories[0].name[..], opened.histories.len() + opened.logs.left_out), ("a-5999", 6_000));
    assert!(opened.warnings().last().unwrap().starts_with("The link had no room"));
}

#[test]
fn each_mark_of_the_logged_timeline_leads_to_lines() {
    let incident = example();
    let Timeline { svg, marks } = Timeline::new(&incident, None, TimelineOptions::default());
    assert_eq!(svg.matches("data-mark=").count(), marks.len());
    assert!(marks.len() > 10 && marks.iter().all(|mark| incident.quote(mark.events[0]).source.is_some()));
    assert!(!svg.contains("class=\"outline"));
}

/// The seeded twin of the fuzz target: lines cut, joined and with their digits changed.
#[test]
fn mangled_logs_are_read_or_refused_without_a_panic() {
    let original = example();
    let lines: Vec<String> =
        (0..original.logs.events.len()).filter_map(|it| original.quote(it).source).map(|it| it.1).collect();
    let mut state = 1_u64;
    let mut below = |bound: usize| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 33) as usize % bound
    };
    let mut read_some = 0;
    for case in 0..std::env::var("ISRLAB_CASES").map_or(300, |cases| cases.parse().unwrap()) {
        let mut bytes: Vec<u8> =
            (0..20).flat_map(|_| format!("{}\n", lines[below(lines.len())]).into_bytes()).collect();
        for _ in 0..40 {
            let at = below(bytes.len());
            let at = bytes[at..].iter().position(u8::is_ascii_digit).map_or(at, |digit| at + digit);
            let new = ["0", "1", "2", "3", "-1", "99999999999", "\n", "é", "", "]"][below(10)];
            bytes.splice(at..=at, new.bytes());
        }
        let Ok(logs) = read(&[("", &bytes)]) else { continue };
        let incident = Incident::new(logs);
        let replayed =
            if case % 20 == 0 { Replay::new(&incident) } else { Err(isrlab_incident::replay::NoReplay::NoChange) };
        assert!(report(&incident, &replayed).contains("Findings"));
        assert!(Timeline::new(&incident, replayed.as_ref().ok(), TimelineOptions::default()).svg.ends_with("</svg>\n"));
        assert!(from_document(&to_document(&incident)).is_some());
        read_some += 1;
    }
    assert!(read_some > 200);
}

#[test]
fn on_a_phone_a_short_fault_still_names_its_broker() {
    let incident = example();
    let options = TimelineOptions { width: 314, ..TimelineOptions::default() };
    assert!(Timeline::new(&incident, Replay::new(&incident).ok().as_ref(), options).svg.contains(">B1</text>"));
}

#[test]
fn the_timeline_has_nothing_that_xml_cannot_hold() {
    let mut incident = example();
    incident.histories[0].name = "a\u{1}<&-0".into();
    let svg = Timeline::new(&incident, None, TimelineOptions::default()).svg;
    assert!(svg.contains("a\u{fffd}&lt;&amp;-0") && !svg.contains('\u{1}'));
}
