//! Containers' environments: `KAFKA_MIN_INSYNC_REPLICAS`, and Bitnami's `KAFKA_CFG_MIN_INSYNC_REPLICAS`.

use super::node::{self, NodeReader};
use super::spring;
use crate::notebook::{Entry, Notebook, Scope};
use crate::reading::{Node, Shape};
use crate::tree::Tree;

/// Reads the variables and `--override`s among the words of a line, and says whether there were any.
pub(super) fn read_words(book: &mut Notebook, node: &mut NodeReader, text: &str, line: u32) -> bool {
    // YAML lists are read with their document, which knows the container that they belong to.
    if text.starts_with("- ") || !text.contains("KAFKA_") && !text.contains("--override") {
        return false;
    }
    let mut found = false;
    let mut previous = "";
    for word in text.split_whitespace().take_while(|word| !word.starts_with('#')) {
        let pair = word.trim_start_matches("--env=").trim_matches(['"', '\'', ',', ';']).split_once('=');
        if let Some((name, value)) = pair.filter(|_| !previous.ends_with(':')) {
            if previous == "--override" {
                set(book, node, Entry { rank: 1, ..Entry::new(name, value, line, Shape::Properties) });
                found = true;
            } else if name.starts_with("KAFKA_") || name.starts_with("SPRING_KAFKA_") {
                variable(book, node, name, value, line);
                found = true;
            }
        }
        previous = word;
    }
    found
}

/// Reads a compose service or a Kubernetes container, and says whether `tree` was one.
pub(super) fn read_container(book: &mut Notebook, tree: &Tree) -> bool {
    let image = tree.text_at("image").unwrap_or_default();
    let listed = tree.get("environment").or(tree.get("env"));
    if image.is_empty() && listed.is_none() {
        return false;
    }
    let version = image_version(image);
    book.reading.clues.version = version.or(book.reading.clues.version);
    if let Some(file) = tree.get("env_file").filter(|_| version.is_some()) {
        book.warn(file.line, "This container has more settings in a file: paste that too.");
    }
    let variables = listed.map(variables).unwrap_or_default();
    let is_broker = version.is_some()
        || variables.iter().any(|(name, ..)| name.ends_with("_LISTENERS") || name.ends_with("_PROCESS_ROLES"));
    let mut node = if is_broker { NodeReader::deployed() } else { NodeReader::default() };
    let before = book.reading.nodes.len();
    for &(name, value, line) in &variables {
        let key = variable(book, &mut node, name, value, line);
        // Bitnami's image reads only the one spelling, and Apache's and Confluent's only the other.
        let wrong_spelling = if image.contains("bitnami") {
            !name.starts_with("KAFKA_CFG_")
        } else {
            name.starts_with("KAFKA_CFG_") && ["apache/", "confluentinc/"].iter().any(|maker| image.contains(maker))
        };
        if let Some(key) = key.filter(|_| wrong_spelling) {
            book.warn(line, format!("{key} is read, but check its variable: this image expects another prefix."));
        }
    }
    for command in ["command", "args"].iter().filter_map(|key| tree.get(key)) {
        read_words(book, &mut node, &command.words(), command.line);
    }
    node.finish(book);
    let has_id = variables.iter().any(|(name, ..)| name.ends_with("BROKER_ID") || name.ends_with("NODE_ID"));
    let has_address = variables.iter().any(|(name, ..)| name.starts_with("KAFKA_") && name.contains("ADVERTISED_"));
    if has_address && !has_id && book.reading.nodes.len() == before {
        book.node(Node { place: book.place(tree.line), deployed: true, ..Node::default() });
    }
    true
}

/// An environment in any of its forms: a map, a list of `NAME=value`, or a list of `name` and `value`.
pub(super) fn variables<'a>(tree: &'a Tree) -> Vec<(&'a str, &'a str, u32)> {
    let of_map = |tree: &'a Tree| tree.entries().filter_map(|(name, value)| Some((name, value.text()?, value.line)));
    let mut found: Vec<_> = of_map(tree).collect();
    for item in tree.list().unwrap_or_default() {
        match (item.text(), item.text_at("name"), item.get("value")) {
            // A name without a value is passed through from the shell.
            (Some(text), ..) => {
                found.push(text.split_once('=').map_or((text, "$", item.line), |p| (p.0, p.1, item.line)))
            }
            (_, Some(name), Some(value)) => found.push((name, value.text().unwrap_or("$"), value.line)),
            (_, Some(name), None) => found.push((name, "$", item.line)),
            _ => found.extend(of_map(item)),
        }
    }
    found
}

/// Reads one variable. Returns its key if it is a broker setting that is kept.
pub(super) fn variable(
    book: &mut Notebook,
    node: &mut NodeReader,
    name: &str,
    value: &str,
    line: u32,
) -> Option<&'static str> {
    let dotted = name.trim().to_ascii_lowercase().replace('_', ".");
    if spring::read(book, Entry::new(&dotted, value, line, Shape::Environment)) {
        return None;
    }
    let key = dotted.strip_prefix("kafka.")?;
    let key = key.strip_prefix("cfg.").unwrap_or(key);
    let entry = Entry::new(key, value, line, Shape::Environment);
    if key == "create.topics" {
        create_topics(book, entry);
    } else if let Some(key) = key.strip_prefix("producer.") {
        book.set(Scope::Producer, Entry { key, ..entry });
    } else {
        set(book, node, entry);
        return crate::keys::find(key).map(|key| key.name);
    }
    None
}

fn set(book: &mut Notebook, node: &mut NodeReader, entry: Entry) {
    if !node.read(book, entry) {
        book.set(Scope::Broker, entry);
    }
}

/// The wurstmeister image's `KAFKA_CREATE_TOPICS: "name:partitions:replicas,…"`.
fn create_topics(book: &mut Notebook, entry: Entry) {
    for topic in book.value(entry).unwrap_or_default().split([',', ' ']).filter(|topic| !topic.is_empty()) {
        let parts: Vec<&str> = topic.split(':').collect();
        let number = |index: usize| parts.get(index).and_then(|part| part.parse::<u32>().ok());
        let (Some(count), Some(factor)) = (number(1), number(2)) else {
            return book.warn(entry.line, "Topics are left out: each should read name:partitions:replicas.");
        };
        if let Some(index) = book.topic(parts[0], entry.line) {
            let place = book.place(entry.line);
            let topic = &mut book.reading.topics[index];
            (topic.partition_count, topic.replication_factor) = (Some((count, place)), Some(factor));
            book.mark(entry.line, Shape::Environment);
        }
    }
}

/// The Kafka release in a broker's image, such as `apache/kafka:4.1.0` or `wurstmeister/kafka:2.13-2.8.1`.
fn image_version(image: &str) -> Option<(u32, u32)> {
    let (name, tag) = image.rsplit('/').next()?.split_once(':')?;
    if !["kafka", "kafka-native", "cp-kafka", "cp-server", "cp-enterprise-kafka", "confluent-local"].contains(&name) {
        return None;
    }
    let after_scala = ["2.11-", "2.12-", "2.13-"].iter().find_map(|scala| tag.strip_prefix(scala));
    let release = tag.split_once("-kafka-").map(|parts| parts.1).or(after_scala).unwrap_or(tag);
    let version = node::version(release)?;
    Some(if name.starts_with("kafka") { version } else { confluent_version(version) })
}

/// A version from a broker's log, where Confluent's builds give their own.
pub(super) fn apache_version(version: (u32, u32)) -> (u32, u32) {
    if version.0 >= 5 { confluent_version(version) } else { version }
}

/// Confluent Platform 7.x is Kafka 3.x, and 8.x is 4.x. Older ones all count as 2.x here.
fn confluent_version((major, minor): (u32, u32)) -> (u32, u32) {
    match major {
        7.. => (major - 4, minor),
        6 => (2, minor.saturating_add(6)),
        5 => (2, minor),
        _ => (1, 0),
    }
}
