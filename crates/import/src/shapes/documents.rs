//! Walks a YAML or JSON document, and hands each part to the reader that knows it.

use super::node::NodeReader;
use super::{environment, kcat, properties, reassignment, spring, strimzi};
use crate::keys;
use crate::notebook::{Entry, Notebook, Scope};
use crate::reading::Shape;
use crate::tree::{Document, Tree};

struct Walk<'w> {
    book: &'w mut Notebook,
    properties: &'w mut properties::State,
    plan: reassignment::Label,
    /// Below zero in the settings of a Spring profile, which the default profile's outrank.
    rank: i8,
    /// Aliases let a small document stand for a huge one; this bounds the walk.
    steps_left: usize,
}

pub(super) fn read(book: &mut Notebook, state: &mut properties::State, plan: reassignment::Label, doc: &Document) {
    let found = |book: &Notebook| {
        let reading = &book.reading;
        (reading.topics.len(), reading.broker.0.len(), reading.producer.0.len(), reading.nodes.len())
    };
    let before = found(book);
    let spring = doc.root.get("spring");
    let has_profile = spring
        .is_some_and(|spring| spring.text_at("profiles").is_some() || spring.mentions("on-profile", 3))
        || doc.root.get("spring.config.activate.on-profile").is_some();
    let rank = if has_profile { -3 } else { 0 };
    let mut walk = Walk { book, properties: state, plan, rank, steps_left: doc.size * 20 + 10_000 };
    walk.visit(&doc.root, &mut Vec::new());
    if walk.steps_left == 0 {
        book.warn(doc.root.line, "Part of this document is left out: its aliases nest too deep.");
    }
    // Broken YAML or JSON about something else is only noise.
    let topical = ["partition", "partitions", "environment", "kafka"].iter().any(|key| doc.root.mentions(key, 3));
    if found(book) != before || topical {
        doc.faults.iter().for_each(|(line, fault)| book.warn(*line, *fault));
    }
}

impl Walk<'_> {
    fn visit<'t>(&mut self, tree: &'t Tree, path: &mut Vec<&'t str>) {
        if self.steps_left == 0 || path.len() > 100 {
            return;
        }
        self.steps_left -= 1;
        if let Some(text) = tree.text() {
            return self.leaf(text, tree.line, path);
        }
        let book = &mut *self.book;
        if reassignment::read(book, self.plan, tree) || kcat::read_json_topic(book, tree) {
            return;
        }
        let mut done: &[&str] = &[];
        if strimzi::read(book, tree) {
            done = &strimzi::PARTS;
        } else if environment::read_container(book, tree) {
            // A Helm chart's values have an image or an environment among much else.
            done = &["environment", "env", "command", "args", "healthcheck", "labels"];
        } else if let Some(name) = tree.get("name").filter(|_| path.ends_with(&["topics", ""])) {
            if tree.get("partitions").is_some() {
                return strimzi::declare_topic(book, name, Some(tree));
            }
        } else {
            kcat::read_json_brokers(book, tree);
            // An environment on its own, cut from its container, or a ConfigMap's data.
            let mut node = NodeReader::default();
            for (name, value, line) in environment::variables(tree) {
                if name.starts_with("KAFKA_") || name.starts_with("SPRING_KAFKA_") {
                    environment::variable(book, &mut node, name, value, line);
                }
            }
            node.finish(book);
        }
        let items = tree.list().unwrap_or_default().iter().map(|item| ("", item));
        // A compose file's extensions count only where a service merges them in.
        let is_template = |key: &str| key.starts_with("x-") && tree.get("services").is_some();
        for (key, child) in tree.entries().chain(items) {
            if is_template(key) {
                (child.line..=child.last_line()).for_each(|line| self.book.dismiss(line));
            } else if key != "annotations" && !done.iter().any(|done| done.eq_ignore_ascii_case(key)) {
                path.push(key);
                self.visit(child, path);
                path.pop();
            }
        }
    }

    fn leaf(&mut self, text: &str, line: u32, path: &[&str]) {
        let Some((&key, parents)) = path.split_last() else { return };
        let under = |word: &str| parents.iter().any(|parent| parent.to_ascii_lowercase().contains(word));
        if key.is_empty() {
            // An item of a list, or a line of a file that the document holds as text.
            let is_foreign = under("consumer") || under("topic");
            if !is_foreign && !text.starts_with("KAFKA_") && !text.starts_with("SPRING_") {
                self.properties.read_text(self.book, text, line);
            }
            return;
        }
        if key.starts_with("KAFKA_") || key.starts_with("SPRING_") {
            return;
        }
        let entry = Entry { rank: self.rank, ..Entry::new(key, text, line, Shape::Properties) };
        if let Some(start) = path.iter().position(|part| part.starts_with("spring")) {
            spring::read(self.book, Entry { key: &path[start..].join("."), ..entry });
        } else if under("consumer") || under("admin") {
            self.book.dismiss(line);
        } else if let Some(start) = path.iter().position(|&part| part == "producer" || part.starts_with("producer.")) {
            // Spring's tree cut from its root, or another framework's, which has Kafka's own names.
            if keys::find(key).is_some() {
                self.book.set(Scope::Producer, entry);
            } else {
                spring::read(self.book, Entry { key: &format!("spring.kafka.{}", path[start..].join(".")), ..entry });
            }
        } else if !under("topic") && (key.contains('.') || key == "acks" || parents.is_empty() && key == "retries") {
            self.properties.setting(self.book, entry);
        }
    }
}
