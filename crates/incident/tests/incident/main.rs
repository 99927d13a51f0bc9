//! The excerpts, their expected events and the lines in these tests are model-written. The example is a real recording,
//! and `recorded` has the lines that tell of replication from two more.

mod claims;
mod findings;
mod history;
mod older;
mod reading;
mod replay;
mod sharing;

use isrlab_incident::replay::NoReplay;
use isrlab_incident::show::Json;
use isrlab_incident::{Incident, read};
use serde_json::Value;

fn incident(text: &str) -> Incident {
    Incident::new(read(&[("server.log", text.as_bytes())]).unwrap())
}

/// Without the replay, which takes time.
fn json(incident: &Incident) -> Value {
    serde_json::to_value(Json(incident, &Err(NoReplay::NoChange))).unwrap()
}

/// Some fields of each item of a list, as `a b c`.
fn fields(list: &Value, keys: &[&str]) -> Vec<String> {
    let show = |value: &Value| value.as_str().map_or(value.to_string(), String::from);
    let row = |item: &Value| keys.iter().map(|key| show(&item[key])).collect::<Vec<_>>().join(" ");
    list.as_array().unwrap().iter().map(row).collect()
}

/// A log from lines that each start with their second of the minute.
fn log(lines: &[&str]) -> String {
    let line = |line: &&str| {
        let (second, message) = line.split_once(' ').unwrap();
        format!("[2026-03-01 04:10:{second:0>2},000] INFO {message} (kafka.Logger)\n")
    };
    lines.iter().map(line).collect()
}

fn example() -> Incident {
    let names = ["broker-1.log.gz", "broker-2.log.gz", "broker-3.log.gz", "controller.log.gz"];
    let files = names.map(|name| std::fs::read(format!("{}/example/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap());
    Incident::new(read(&names.into_iter().zip(files.iter().map(Vec::as_slice)).collect::<Vec<_>>()).unwrap())
}
