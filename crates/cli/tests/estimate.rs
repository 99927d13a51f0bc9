//! `estimate`, through the real command.

use std::process::{Command, Output};

use isrlab_scenario::link::{Link, encode};
use serde_json::Value;

const CLUSTER: &str = "brokers 1 2\ntopic orders replicas=1 size=36GB\n";
const MOVE: &str = "at 1s reassign orders-0 2 throttle=10MB/s\n";

fn estimate(text: &str, args: &str) -> Output {
    let link = encode(&Link { text: text.into(), at: None, compare: Vec::new() });
    let mut command = Command::new(env!("CARGO_BIN_EXE_isrlab"));
    command.args(["estimate", &link]).args(args.split_whitespace()).output().unwrap()
}

fn figures(text: &str, args: &str) -> Value {
    serde_json::from_slice(&estimate(text, &format!("--json {args}")).stdout).unwrap()
}

#[test]
fn it_gives_the_time_at_a_throttle_and_the_throttle_for_a_time() {
    let text = format!("{CLUSTER}{MOVE}");
    assert_eq!(figures(&text, "")["duration_ms"], 3_600_000);
    assert_eq!(figures(&format!("{text}at 0s reassign orders-0 1"), "")["duration_ms"], 3_600_000);
    assert_eq!(figures(&text, "--throttle 20MB/s")["duration_ms"], 1_800_000);
    assert_eq!(figures(&text, "--within 2h")["throttle_within"], 5_000_000);
    assert_eq!(figures(&text, "--within 1s")["throttle_within"], Value::Null);
}

#[test]
fn it_names_a_broker_that_is_down_and_the_lines_that_it_leaves_out() {
    let text = format!("{CLUSTER}at 0s kill 2\n{MOVE}at 9s throttle off\n");
    let said = String::from_utf8(estimate(&text, "").stdout).unwrap();
    assert!(said.contains("cannot end while broker 2 is down") && said.contains("Line 5 is left out"), "{said}");
    assert_eq!(figures(&text, "")["duration_ms"], Value::Null);
}

#[test]
fn a_move_that_the_writes_outrun_has_no_end() {
    let text = format!("{CLUSTER}producer app rate=20MB/s record.size=100KB\n{MOVE}");
    assert_eq!(figures(&text, "")["duration_ms"], Value::Null);
}

#[test]
fn a_scenario_without_a_move_is_bad_input() {
    let output = estimate(CLUSTER, "");
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8(output.stderr).unwrap().contains("line that adds a replica"));
}

#[test]
fn a_plan_becomes_a_scenario_that_can_be_timed() {
    let plan = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("plan.json");
    std::fs::write(&plan, r#"{"version":1,"partitions":[{"topic":"orders","partition":0,"replicas":[3]}]}"#).unwrap();
    let link = encode(&Link { text: CLUSTER.into(), at: None, compare: Vec::new() });
    let mut command = Command::new(env!("CARGO_BIN_EXE_isrlab"));
    let output = command.args(["plan", &link]).arg(plan).args(["--throttle", "10MB/s"]).output().unwrap();
    assert_eq!(figures(&String::from_utf8(output.stdout).unwrap(), "")["duration_ms"], 3_600_000);
}
