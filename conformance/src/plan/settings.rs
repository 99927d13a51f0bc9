//! Settings as Kafka spells them.

use std::collections::BTreeMap;

use isrlab_engine::{MILLISECOND, SECOND};
use isrlab_scenario::parse_time;

pub(super) type Settings = BTreeMap<String, String>;

/// Those on the lines that start so. The canonical text has just the settings that differ from Kafka's defaults.
pub(super) fn on_lines(canonical: &str, start: &str) -> Settings {
    let lines = canonical.lines().filter_map(|line| line.strip_prefix(start));
    let pairs = lines.flat_map(str::split_whitespace).filter_map(kafka_setting);
    pairs.filter(|(key, _)| !["replicas", "replication.factor", "rate"].contains(&key.as_str())).collect()
}

/// Kafka takes bare numbers where the language also takes `10s`.
pub(super) fn kafka_setting(word: &str) -> Option<(String, String)> {
    let (key, value) = word.split_once('=')?;
    let unit = [(".ms", MILLISECOND), (".seconds", SECOND)].into_iter().find(|(end, _)| key.ends_with(end));
    let number = unit.and_then(|(_, unit)| Some((parse_time(value)? / unit).to_string()));
    Some((key.into(), number.unwrap_or_else(|| value.into())))
}

/// A broker's default for these has another name than the topic's setting.
pub(super) fn cluster_key(key: &str) -> String {
    match key.strip_prefix("flush.") {
        Some(unit) => format!("log.flush.interval.{unit}"),
        None if key == "max.message.bytes" => "message.max.bytes".into(),
        None if key == "segment.ms" => "log.roll.ms".into(),
        None if key == "segment.bytes" || key.starts_with("retention.") => format!("log.{key}"),
        None => key.into(),
    }
}
