//! Spring Boot's and Spring Cloud Stream's names for a producer's settings.

use crate::keys;
use crate::notebook::{Entry, Notebook, Scope};
use crate::reading::Shape;

/// The settings that Spring Boot has a property of its own for, without their punctuation.
const OWN: [(&str, &str); 4] =
    [("acks", "acks"), ("retries", "retries"), ("batchsize", "batch.size"), ("buffermemory", "buffer.memory")];

/// Reads an entry whose key is a whole dotted path, and says whether that was one of Spring's.
pub(super) fn read(book: &mut Notebook, entry: Entry) -> bool {
    let lower = entry.key.to_ascii_lowercase();
    let path = if lower.starts_with("spring_") { lower.replace('_', ".") } else { lower };
    let path = path.replace(".[", ".").replace('[', ".").replace(']', "");
    let Some(path) = path.strip_prefix("spring.") else { return false };
    // Variables have a shell's defaults; everything else has Spring's.
    let shape = if entry.shape == Shape::Environment { entry.shape } else { Shape::Spring };
    let mut set = |key: &str, value: &str, rank: i8| {
        book.set(Scope::Producer, Entry { key, value, line: entry.line, shape, rank: entry.rank + rank });
    };
    let after = |marks: &[&str]| marks.iter().find_map(|mark| Some(path.split_once(mark)?.1));
    if let Some(key) = path.strip_prefix("kafka.producer.properties.") {
        set(key, entry.value, 1);
    } else if let Some(name) = path.strip_prefix("kafka.producer.") {
        let letters = name.replace(['-', '_', '.'], "");
        match (OWN.iter().find(|own| own.0 == letters), keys::nearest(name)) {
            (Some((_, key)), _) => set(key, &in_bytes(entry.value), 0),
            (None, Some(key)) => {
                let fix = format!("spring.kafka.producer.properties.{key}");
                book.warn(entry.line, format!("Left out: Spring has no such property. Did you mean {fix}?"));
            }
            (None, None) => {}
        }
    } else if let Some(key) = path.strip_prefix("kafka.properties.").or(after(&["kafka.binder.configuration."])) {
        // Every client gets these, so one that is not a producer's is no mistake.
        if keys::find(key).is_none_or(|key| key.owner != keys::Owner::Broker) {
            set(key, entry.value, -1);
        }
    } else if let Some(key) = after(&[".producer-properties.", ".producerproperties.", ".producer.configuration."]) {
        set(key, entry.value, 1);
    } else if path.ends_with("binder.required-acks") || path.ends_with("binder.requiredacks") {
        set("acks", entry.value, 0);
    } else if path.starts_with("kafka.consumer.") || path.starts_with("kafka.admin.") {
        book.dismiss(entry.line);
    }
    true
}

/// Spring's data sizes, such as `16KB`, as Kafka gets them.
fn in_bytes(value: &str) -> String {
    let sized = [("KB", 1 << 10), ("MB", 1 << 20), ("GB", 1 << 30), ("B", 1)]
        .iter()
        .find_map(|(unit, bytes)| value.trim().strip_suffix(unit)?.trim().parse::<u64>().ok()?.checked_mul(*bytes));
    sized.map_or_else(|| value.to_owned(), |bytes| bytes.to_string())
}
