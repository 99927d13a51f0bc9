//! The menu that adds brokers, racks, topics and clients without typing.

use isrlab_engine::{Region, Spec, TopicSpec};
use isrlab_scenario::edit::add_header;

use crate::dialog::Item;
use crate::lab::Lab;

/// More racks than this are not offered one by one.
const MOST_RACKS: usize = 6;

/// A label, its hint, and the text once it has been chosen.
type Addition = (String, &'static str, String);

pub fn items(lab: &Lab) -> Vec<Item> {
    let Some(focus) = &lab.focus else { return Vec::new() };
    let item = |(label, hint, text): Addition| Item::new(label, hint, lab.on(move |lab| lab.edit(text.clone())));
    additions(&lab.state.text, focus.spec(), focus.spec().topic_of(focus.partition)).into_iter().map(item).collect()
}

fn additions(text: &str, spec: &Spec, topic: &TopicSpec) -> Vec<Addition> {
    let mut additions = broker_additions(text, spec);
    let text = &with_topics_named(text, &topic.name);
    let is_client =
        |name: &str| spec.producers.iter().any(|it| it.name == name) || spec.consumers.iter().any(|it| it.name == name);
    let (producer, consumer) = (unused("app", &is_client), unused("reader", &is_client));
    let name = unused("events", &|name| spec.topics.iter().any(|topic| topic.name == name));
    let copies = spec.brokers_in(Region::Primary).len().min(3);
    let topic_line =
        format!("topic {name} partitions=6 replication.factor={copies} min.insync.replicas={}", copies.min(2));
    let with_topic = add_header(&add_header(text, &topic_line), &format!("producer {producer} topic={name}"));
    let client = |kind: &str, name: &str| add_header(text, &format!("{kind} {name} topic={}", topic.name));
    additions.extend([
        ("A topic".into(), "Six partitions over all brokers, and a producer", with_topic),
        ("A producer".into(), "It writes to the topic on the stage", client("producer", &producer)),
        ("A consumer".into(), "It reads the topic on the stage", client("consumer", &consumer)),
    ]);
    if topic.is_for_applications() {
        let top = spec.brokers.last().map_or(0, |broker| u64::from(broker.id)) / 10 * 10 + 10;
        let standby = add_header(text, &format!("standby brokers={},{},{}", top + 1, top + 2, top + 3));
        let mirrored = add_header(&standby, &format!("mirror {} topic={}", unused("mm", &is_client), topic.name));
        let mirror = ("A standby cluster".into(), "In another region, with MirrorMaker 2", mirrored);
        additions.extend(spec.recovery.standby.is_none().then_some(mirror));
        additions.push((
            "A backup".into(),
            "A generic model: Kafka has none",
            client("backup", &unused("vault", &is_client)),
        ));
    }
    additions
}

/// The text with a producer for each of these topics. It stays as it is while it does not parse.
pub fn with_producers(text: &str, topics: &[String]) -> String {
    let Ok(scenario) = isrlab_scenario::parse(text) else { return text.into() };
    let spec = &scenario.spec;
    let mut taken: Vec<String> = spec.producers.iter().map(|it| it.name.clone()).collect();
    taken.extend(spec.consumers.iter().map(|it| it.name.clone()));
    taken.extend(spec.topics.iter().map(|it| it.name.clone()));
    let mut lines = Vec::new();
    for topic in topics {
        let name = unused("app", &|name| taken.iter().any(|it| it == name));
        lines.push(format!("producer {name} topic={topic} rate=5/s"));
        taken.push(name);
    }
    add_header(text, &lines.join("\n"))
}

/// The id of a new broker, and the text with it.
pub fn with_broker(text: &str, spec: &Spec, rack: Option<&str>) -> (u32, String) {
    let ids = || spec.brokers[spec.brokers_in(Region::Primary)].iter().map(|broker| broker.id);
    let id = (ids().min().unwrap_or(1)..).find(|id| spec.brokers.iter().all(|other| other.id != *id)).unwrap_or(0);
    let text = match rack {
        Some(rack) => add_header(text, &format!("broker {id} rack={rack}")),
        None if spec.brokers.iter().any(|broker| broker.rack.is_some()) => add_header(text, &format!("broker {id}")),
        None => {
            let list: Vec<String> = ids().chain([id]).map(|id| id.to_string()).collect();
            add_header(&without(text, &["broker", "brokers"]), &format!("brokers {}", list.join(" ")))
        }
    };
    (id, text)
}

fn broker_additions(text: &str, spec: &Spec) -> Vec<Addition> {
    let hint = "Topics with a list of replicas stay where they are";
    let ids = || spec.brokers[spec.brokers_in(Region::Primary)].iter().map(|broker| broker.id);
    let mut racks: Vec<&str> = Vec::new();
    for rack in spec.brokers.iter().filter_map(|broker| broker.rack.as_deref()) {
        if !racks.contains(&rack) {
            racks.push(rack);
        }
    }
    if racks.is_empty() {
        let bare = without(text, &["broker", "brokers"]);
        let racked =
            ids().zip(['a', 'b', 'c'].into_iter().cycle()).map(|(id, rack)| format!("broker {id} rack={rack}"));
        return vec![
            ("A broker".into(), hint, with_broker(text, spec, None).1),
            (
                "Racks".into(),
                "Spreads the brokers over racks a, b and c",
                racked.fold(bare, |text, line| add_header(&text, &line)),
            ),
        ];
    }
    let in_rack = |rack: &str| with_broker(text, spec, Some(rack)).1;
    let letter = ('a'..='z').map(String::from).find(|letter| !racks.contains(&letter.as_str()));
    let fresh = letter.unwrap_or_else(|| unused("rack", &|name| racks.contains(&name)));
    let offered = racks.iter().take(MOST_RACKS).map(|rack| (format!("A broker in rack {rack}"), "", in_rack(rack)));
    offered.chain([("A rack".into(), "With one new broker in it", in_rack(&fresh))]).collect()
}

/// `stem`, or else `stem2`, `stem3` and so on.
fn unused(stem: &str, is_taken: &dyn Fn(&str) -> bool) -> String {
    let mut names = (1u32..).map(|number| if number == 1 { stem.to_owned() } else { format!("{stem}{number}") });
    names.find(|name| !is_taken(name)).unwrap_or_default()
}

fn starts_with(line: &str, keywords: &[&str]) -> bool {
    let first = line.trim_start_matches('\u{feff}').split_whitespace().next().unwrap_or_default();
    keywords.iter().any(|keyword| first.eq_ignore_ascii_case(keyword))
}

/// `text` less the lines that begin with one of `keywords`.
pub fn without(text: &str, keywords: &[&str]) -> String {
    text.split_inclusive('\n').filter(|line| !starts_with(line, keywords)).collect()
}

/// Writes out the only topic wherever the text leaves it unsaid, which it may not once there are two.
fn with_topics_named(text: &str, only: &str) -> String {
    let name = |line: &str| {
        let words = line.split('#').next().unwrap_or_default().trim_end();
        let names_one = words.replace(char::is_whitespace, "").to_ascii_lowercase().contains("topic=");
        match starts_with(line, &["producer", "consumer"]) && !names_one {
            true => format!("{words} topic={only}{}", &line[words.len()..]),
            false => line.to_owned(),
        }
    };
    text.split_inclusive('\n').map(name).collect()
}

#[cfg(test)]
mod tests {
    use isrlab_scenario::parse;

    use super::*;

    #[test]
    fn every_addition_after_any_other_parses_and_changes_the_cluster() {
        let grown = |text: &str| {
            let spec = parse(text).unwrap().spec;
            let texts: Vec<String> = additions(text, &spec, &spec.topics[0]).into_iter().map(|it| it.2).collect();
            for new in &texts {
                let after = parse(new).unwrap_or_else(|errors| panic!("{new}\n{errors:?}")).spec;
                let parts = |it: &Spec| (it.brokers.clone(), it.topics.len(), it.producers.len(), it.consumers.len());
                assert_ne!(parts(&after), parts(&spec), "{new}");
            }
            texts
        };
        for start in
            [isrlab_scene::SCENES[0].1, "topic t\r\nPRODUCER p # mine\r\n", "brokers 7\ntopic t\nconsumer reader"]
        {
            grown(start).iter().for_each(|text| drop(grown(text)));
        }
    }
}
