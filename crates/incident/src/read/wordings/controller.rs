//! What controllers log, under KRaft and under ZooKeeper.

use isrlab_analysis::operate::wording::FENCING;

use super::state::{epoch, printed};
use super::{Found, Row, Said};
use crate::logs::{Fact, Id, MIN_ISR, NO_LEADER, Seen, Stage, Told, UNCLEAN, Witness, is_topic};
use crate::read::values::{after, id, ids, leader, number, partition, scan, setting, word};

pub const UNFENCING: &str = "The request from broker {} to unfence has been granted";
pub const SHUTDOWN_GRANTED: &str = "enced broker {} has requested and been granted {}shutdown";
pub const NEW_INCARNATION: &str = "Registering a new incarnation of broker {}";
pub const CHANGING: &str = ": changing {} partition(s)";
pub const CREATED: &str = "Replayed PartitionRecord for new partition {}";
pub const UNCLEAN_CHANGE: &str = "UNCLEAN partition change for {}";
pub const TOPIC_SETTING: &str =
    "Replayed ConfigRecord for ConfigResource(type=TOPIC, name='{}') which set configuration {} to {}";
pub const ELR_FEATURE: &str = "setting feature eligible.leader.replicas.version to {}";
pub const ACTIVATED: &str = "Becoming the active controller at epoch {}";

pub const ROWS: &[Row] = &[
    (FENCING, |it| about(it.in_kraft(), |broker| Fact::Fenced(broker, Witness::Controller))),
    ("Fencing broker {} because its session has timed out", |it| {
        it.cluster.has_older_lines = true;
        about(it.in_kraft(), |broker| Fact::Fenced(broker, Witness::Controller))
    }),
    (UNFENCING, |it| about(it.in_kraft(), |broker| Fact::Unfenced(broker, Witness::Controller))),
    (SHUTDOWN_GRANTED, |it| {
        let [broker, _] = it.values()?;
        it.in_kraft().says(Fact::Shutdown(Stage::Granted, Some(id(broker)?)))
    }),
    ("The request from broker {} to shut down has been granted", |it| {
        about(it.in_kraft(), |broker| Fact::Shutdown(Stage::Begun, Some(broker)))
    }),
    ("BrokerRegistrationChangeRecord(brokerId={}", |it| {
        let [rest] = it.in_kraft().values()?;
        match number(after(rest, &["fenced="])?)? {
            1 => it.says(Fact::Fenced(id(rest)?, Witness::MetadataLog)),
            -1 => it.says(Fact::Unfenced(id(rest)?, Witness::MetadataLog)),
            _ => None,
        }
    }),
    ("UnfenceBrokerRecord(id={}", |it| about(it.in_kraft(), |broker| Fact::Unfenced(broker, Witness::MetadataLog))),
    ("FenceBrokerRecord(id={}", |it| about(it.in_kraft(), |broker| Fact::Fenced(broker, Witness::MetadataLog))),
    (NEW_INCARNATION, |it| about(it.in_kraft(), Fact::Registered)),
    ("No previous registration found for broker {}", |it| about(it.in_kraft(), Fact::Registered)),
    (CHANGING, |it| it.values::<1>().and_then(|_| it.in_kraft().says(Fact::PartitionsChanged))),
    (ACTIVATED, |it| it.in_kraft().says(Fact::ControllerActive)),
    ("Becoming active at controller epoch ", |it| it.in_kraft().says(Fact::ControllerActive)),
    (CREATED, created),
    ("Created partition {}", created),
    ("Replayed TopicRecord for topic {} with", named),
    ("Created topic {} with", named),
    ("Setting new leader for topicId {}, partition {} to {} using {}", elected),
    (UNCLEAN_CHANGE, |it| difference(it, true)),
    ("partition change for {}", |it| difference(it, false)),
    (TOPIC_SETTING, topic_setting),
    ("ConfigResource(type=TOPIC, name='{}'): set configuration {} to {}", topic_setting),
    ("Updating topic {} with new configuration : {}", |it| {
        let [topic, values] = it.values()?;
        settings(Some(topic), values)
    }),
    ("Processing override for entityPath: topics/{} with config: {}", |it| {
        let [topic, values] = it.values()?;
        settings(Some(topic), values)
    }),
    ("Updating cluster configuration : {}", |it| settings(None, it.values::<1>()?[0])),
    (ELR_FEATURE, elr_feature),
    ("eligible.leader.replicas.version={}", elr_feature),
    // With ZooKeeper.
    ("Broker failure callback for {}", |it| {
        about_each(it.in_zookeeper(), |broker| Fact::Fenced(broker, Witness::Controller))
    }),
    ("New broker startup callback for {}", |it| {
        about_each(it.in_zookeeper(), |broker| Fact::Unfenced(broker, Witness::Controller))
    }),
    ("Shutting down broker {}", |it| about(it, |broker| Fact::Shutdown(Stage::Granted, Some(broker)))),
    ("successfully elected as ", |it| it.in_zookeeper().says(Fact::ControllerActive)),
    ("No broker in ISR is alive for {} Elect leader {}", |it| {
        let [name, elected] = it.in_zookeeper().values()?;
        let after = Seen { leader: Some(id(elected)?), isr: Some(vec![id(elected)?]), ..Seen::default() };
        election(partition(name), true, Seen::default(), after)
    }),
    ("lected leader {} for Offline partition {}", |it| {
        let [elected, name] = it.values()?;
        it.in_zookeeper().state(
            Told::Controller,
            partition(name),
            Seen { leader: Some(id(elected)?), ..Seen::default() },
        )
    }),
    ("Selected new leader and ISR {} for offline partition {}", |it| {
        let [state, name] = it.values()?;
        decided(it, name, state)
    }),
    ("New leader and ISR for partition {} is {}", name_then_state),
    ("Changed partition {} with state {}", name_then_state),
    ("Partition {} state changed to {}", name_then_state),
    ("No broker in ISR for partition {}", offline),
    ("No replica for partition {}", offline),
    ("Failed to elect leader for partition {} under strategy OfflinePartition", offline),
];

/// A fact about the broker that the wording's first value names.
fn about(found: &mut Found, fact: fn(Id) -> Fact) -> Option<Said> {
    found.says(fact(id(found.values::<1>()?[0])?))
}

/// The same fact about each of the brokers that it lists.
fn about_each(found: &mut Found, fact: fn(Id) -> Fact) -> Option<Said> {
    let mut facts = ids(found.values::<1>()?[0])?.into_iter().map(fact);
    let first = found.says(facts.next()?)?;
    Some(Said { more: facts.collect(), ..first })
}

fn created(found: &mut Found) -> Option<Said> {
    let [rest] = found.values()?;
    found.state(Told::Controller, partition(rest), printed(rest)?)
}

fn named(found: &mut Found) -> Option<Said> {
    let topic = found.values::<1>().map(|[topic]| topic).filter(|topic| is_topic(topic))?;
    found.with_topic_id(Some(Said { topic: Some(topic.to_owned()), ..Said::default() }))
}

fn elr_feature(found: &mut Found) -> Option<Said> {
    found.cluster.has_elr |= number(found.values::<1>()?[0])? > 0;
    None
}

fn election(name: Option<String>, is_unclean: bool, before: Seen, after: Seen) -> Option<Said> {
    Said::of(Some(name?), Fact::Election { is_unclean, before: Box::new(before), after: Box::new(after) })
}

/// This line names the topic only by its id, which stands in for the name until another line gives that.
fn elected(found: &mut Found) -> Option<Said> {
    let [topic, index, elected, how] = found.in_kraft().values()?;
    let (elected, is_unclean) = (id(elected)?, how.starts_with("an unclean"));
    (is_unclean || how.starts_with("ELR")).then_some(())?;
    found.cluster.has_elr |= !is_unclean;
    let before = how.split("change record").next().and_then(printed).unwrap_or_default();
    let after = Seen {
        leader: Some(elected),
        leader_epoch: before.leader_epoch.map(|epoch| epoch + i64::from(before.leader != Some(elected))),
        partition_epoch: before.partition_epoch.map(|epoch| epoch + 1),
        isr: Some(vec![elected]),
        ..Seen::default()
    };
    found.with_topic_id(election(partition(&format!("{topic}-{index}")), is_unclean, before, after))
}

/// `isr: [1] -> [2], leader: 1 -> 2, …`, with only the fields that changed.
fn difference(found: &mut Found, is_flagged: bool) -> Option<Said> {
    let [rest] = found.in_kraft().values()?;
    let side = |side: usize| {
        let field = |key: &str| Some(scan::<2>(&format!(" {key}: {{}} -> {{}}"), rest)?[side]);
        Seen {
            leader: field("leader").and_then(leader),
            leader_epoch: field("leaderEpoch").and_then(epoch),
            partition_epoch: field("partitionEpoch").and_then(epoch),
            isr: field("isr").and_then(ids),
            elr: field("elr").and_then(ids),
            ..Seen::default()
        }
    };
    let (before, after) = (side(0), side(1));
    match after.leader.filter(|&elected| is_flagged && elected != NO_LEADER) {
        Some(elected) => {
            // Some releases flag every leader from outside the ISR, even an eligible one.
            let is_eligible = before.elr.as_ref().is_some_and(|elr| elr.contains(&elected));
            found.with_topic_id(election(partition(rest), !is_eligible, before, after))
        }
        None => after.partition_epoch.and_then(|_| found.state(Told::Difference, partition(rest), after)),
    }
}

fn topic_setting(found: &mut Found) -> Option<Said> {
    let [topic, key, value] = found.values()?;
    settings(Some(topic), &format!("{key} -> {value}"))
}

fn settings(topic: Option<&str>, values: &str) -> Option<Said> {
    let value = |key| setting(after(values, &[key])?.trim_start_matches([' ', '-', '>', '=']));
    let (min_isr, unclean) = (value(MIN_ISR), value(UNCLEAN).map(|value| value > 0));
    let is_telling = (min_isr.is_some() || unclean.is_some()) && topic.is_none_or(is_topic);
    is_telling.then_some(())?;
    Said::of(None, Fact::Settings { topic: topic.map(|topic| word(topic).to_owned()), min_isr, unclean })
}

fn name_then_state(found: &mut Found) -> Option<Said> {
    let [name, state] = found.values()?;
    decided(found, name, state)
}

fn decided(found: &mut Found, name: &str, state: &str) -> Option<Said> {
    let seen = printed(state)?;
    found.in_zookeeper().state(Told::Controller, partition(name), seen)
}

fn offline(found: &mut Found) -> Option<Said> {
    let [name] = found.values()?;
    found.in_zookeeper().state(Told::Controller, partition(name), Seen { leader: Some(NO_LEADER), ..Seen::default() })
}
