//! `run`, `check`, `link` and `unlink`, through the real command.

use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

const TWO_DOWN: &str = "isrlab 1
title Two brokers down
duration 40s
set replica.lag.time.max.ms=10s
topic orders replicas=1,2,3 min.insync.replicas=2
producer app topic=orders rate=1/s acks=all retries=0
consumer reader topic=orders

at 5s  kill 3
at 20s expect orders-0 leader=1 isr=1,2
at 25s stop 2
at 40s expect app errors.NOT_ENOUGH_REPLICAS>0 lost=0
";

/// The exit status, standard output and standard error.
fn isrlab(args: &[&str], input: impl AsRef<[u8]>) -> (i32, String, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_isrlab"));
    command.args(args).current_dir(env!("CARGO_TARGET_TMPDIR"));
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    // A command that refuses its arguments never reads.
    let _ = child.stdin.take().unwrap().write_all(input.as_ref());
    let output = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
}

fn file<'a>(name: &'a str, text: &str) -> &'a str {
    std::fs::write(format!("{}/{name}", env!("CARGO_TARGET_TMPDIR")), text).unwrap();
    name
}

fn report(args: &[&str]) -> (i32, Value) {
    let (status, out, _) = isrlab(&[&["run", "-", "--json"], args].concat(), TWO_DOWN);
    (status, serde_json::from_str(&out).unwrap())
}

#[test]
fn the_report_has_the_promised_fields_and_values() {
    let (status, mut report) = report(&[]);
    let changes = report["changes"].as_array_mut().unwrap().iter_mut();
    let seconds: Vec<_> = changes.map(|change| change["t_ms"].take().as_u64().unwrap() / 1000).collect();
    assert!((12..=15).contains(&seconds[0]) && seconds[1] == 25, "{seconds:?}");
    let change = |isr: &[u8], elr: &[u8]| {
        json!({"t_ms": null, "partition": "orders-0", "leader": 1, "leader_epoch": 0, "isr": isr, "elr": elr,
               "last_known_elr": [], "replicas": [1, 2, 3]})
    };
    let expected = json!({
        "format": 1,
        "changes": [change(&[1, 2], &[]), change(&[1], &[2])],
        "partitions": {"orders-0": {"leader": 1, "hw": 25, "leo": 25}},
        "producers": {"app": {"sent": 40, "acked": 25, "failed": 15, "pending": 0, "lost": 0, "duplicates": 0,
                              "reordered": 0, "errors": {"NOT_ENOUGH_REPLICAS": 15}, "retried": {}}},
        "outcomes": {"orders": {"longest_stall_ms": 14500, "worst_partition": "orders-0", "offline_ms": 0,
                                "ack_p50_ms": 9, "ack_p99_ms": 8013, "isr_shrinks": 2, "elections": 0}},
        "consumers": {"reader": {"read": 25, "read_then_lost": 0}},
        "recovery": {"orders": {"lost": 0, "lost_span_ms": 0, "lost_old_bytes": 0, "write_outage_ms": null,
                                "read_outage_ms": null, "read_twice": 0, "never_read": 0, "read_corrupt": 0,
                                "duplicates": 0}},
        "metrics": {"UnderReplicatedPartitions": 1, "UnderMinIsrPartitionCount": 1, "AtMinIsrPartitionCount": 0,
                    "OfflinePartitionsCount": 0, "IsrShrinksPerSec": 0, "IsrExpandsPerSec": 0,
                    "UncleanLeaderElectionsPerSec": 0, "ElectionFromEligibleLeaderReplicasPerSec": 0},
        "expectations": [{"line": 10, "ok": true}, {"line": 12, "ok": true}],
        "warnings": []});
    assert_eq!((status, report), (0, expected));
}

#[test]
fn overrides_change_the_run_and_a_failure_still_prints_it() {
    let (status, changed) = report(&["--set", "min.insync.replicas=1", "--set", "app:rate=2/s"]);
    assert_eq!((status, &changed["producers"]["app"]["acked"]), (1, &json!(80)));
    assert_eq!(changed["expectations"][1]["actual"], "errors.NOT_ENOUGH_REPLICAS=0 lost=0");
    assert_eq!(report(&["--seed", "7"]), report(&["--set", "seed=7"]));
    assert_ne!(report(&["--seed", "7"]), report(&[]));

    let (status, out, err) = isrlab(&["run", "-", "--set", "acks=1"], TWO_DOWN);
    assert!(status == 1 && out.starts_with("Two brokers down") && err.starts_with("<stdin>:12:1: "), "{err}");
}

#[test]
fn bad_input_names_its_place_and_prints_no_result() {
    let cases: [(&[&str], &[u8], &str); 6] = [
        (&["run", "-"], b"topic t\nat 1s kil 1", "<stdin>:2:7: "),
        (&["run", "-"], b"topic t\n# caf\xe9", "<stdin>:2:6: expected text in UTF-8"),
        (&["run", "-", "--set", "ack=1"], b"topic t", "did you mean `acks`?"),
        (&["run", "-", "--set", "acks"], b"topic t", "KEY=VALUE"),
        (&["run", "nowhere.isr"], b"", "nowhere.isr: cannot read it"),
        (&["check", "#v1.cutoff"], b"", "<link>: "),
    ];
    for (args, input, message) in cases {
        let (status, out, err) = isrlab(args, input);
        assert!(status == 2 && out.is_empty() && err.contains(message), "{args:?}: {err}");
    }
}

#[test]
fn a_caption_cannot_command_the_terminal() {
    let (status, out, _) = isrlab(&["run", "-"], "title \x1b[2Jx\ntopic t\nat 1s say \x07y");
    assert!(status == 0 && out.contains("[2Jx") && !out.contains(['\x1b', '\x07']), "{out:?}");
}

#[test]
fn a_link_serves_as_a_file_and_gives_the_very_text_back() {
    let text = TWO_DOWN.replace('\n', "\r\n");
    let (_, link, _) = isrlab(&["link", "-", "--base", "https://example.org/lab/", "--at", "5s"], &text);
    assert_eq!(isrlab(&["unlink", link.trim()], "").1, text);
    assert_eq!(isrlab(&["run", link.trim()], ""), isrlab(&["run", "-"], &text));
    assert_eq!(isrlab(&["check", link.trim()], "").1, "<link>: 2 expectations held\n");
    assert_eq!(isrlab(&["check", "-"], format!("```isrlab\n{link}```")).1, "<stdin>: 2 expectations held\n");
}

#[test]
fn check_places_failures_and_errors_in_the_markdown_file() {
    let page = "# Page\n\n```isrlab\ntopic t\nat 1s expect t-0 leader=2 # no\n```\n\n> ```isrlab\n> topic t\n> ```\n";
    let failed = "a.md:5:1: `at 1s expect t-0 leader=2` failed: found leader=1\na.md: 1 of 1 expectation failed\n";
    assert_eq!(isrlab(&["check", file("a.md", page)], ""), (1, failed.into(), String::new()));

    let files = [file("b.md", &page.replace("> topic", "> topik")), "nowhere.md", file("c.isr", TWO_DOWN)];
    let (status, out, err) = isrlab(&[&["check"], &files[..]].concat(), "");
    assert!(status == 2 && err.contains("b.md:9:3: ") && err.contains("nowhere.md"), "{err}");
    assert!(out.ends_with("c.isr: 2 expectations held\n"), "{out}");
}

#[test]
fn check_runs_reruns_and_warns_when_there_is_nothing_to_check() {
    let text = "topic t\nat 1s expect t-0 leader=1\nagain replicas=2\nat 1s expect t-0 leader=1";
    let (status, out, _) = isrlab(&["check", "-"], text);
    assert!(status == 1 && out.starts_with("<stdin>:4:1: ") && out.contains("1 of 2"), "{out}");
    for name in [file("none.md", "Only words."), file("none.isr", "topic t")] {
        let warning = format!("{name}: warning: there are no expectations to check\n");
        assert_eq!(isrlab(&["check", name], ""), (0, String::new(), warning));
    }
}
