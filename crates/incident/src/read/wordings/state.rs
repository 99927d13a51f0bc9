//! A partition's state, in any of the forms in which Kafka has printed it.

use super::{Found, Said};
use crate::logs::{Fact, Seen, Told, is_topic};
use crate::read::values::{after, id, ids, leader, number, word};

/// Reads `PartitionRegistration(…)`, `LeaderAndIsrPartitionState(…)`, `LeaderAndIsr(…)`, `(Leader:1,ISR:…)` or the
/// JSON that ZooKeeper holds.
pub fn printed(text: &str) -> Option<Seen> {
    let with_epochs = after(text, &["isrWithBrokerEpoch="]).map(|list| {
        let members = list.split("brokerId=").skip(1).filter_map(id);
        members.take(64).collect()
    });
    Some(Seen {
        leader: Some(leader(after(text, &[" leader=", "(leader=", "(Leader:", "\"leader\":"])?)?),
        leader_epoch: after(text, &["leaderEpoch=", "LeaderEpoch:", "\"leader_epoch\":"]).and_then(epoch),
        partition_epoch: after(text, &["partitionEpoch=", "zkVersion=", "ZkVersion:"]).and_then(epoch),
        isr: with_epochs.or_else(|| after(text, &["isr=", ",ISR:", "\"isr\":"]).and_then(ids)),
        elr: after(text, &[" elr="]).and_then(ids),
        replicas: after(text, &["(replicas=", " replicas=", "AllReplicas:"]).and_then(ids),
        ..Seen::default()
    })
    // A topic that is being deleted has the epoch -2, and so no state.
    .filter(|seen| seen.leader_epoch.is_some())
}

pub fn epoch(text: &str) -> Option<i64> {
    number(text).filter(|epoch| (0..1 << 31).contains(epoch))
}

/// The partition that a printed state names in its own fields.
pub fn own_name(text: &str) -> Option<String> {
    let topic = word(after(text, &["topicName='"])?);
    is_topic(topic).then_some(format!("{topic}-{}", id(after(text, &["partitionIndex="])?)?))
}

impl Found<'_> {
    pub(super) fn state(&mut self, told: Told, partition: Option<String>, seen: Seen) -> Option<Said> {
        self.cluster.has_elr |= seen.elr.as_ref().is_some_and(|elr| !elr.is_empty());
        self.with_topic_id(Said::of(Some(partition?), Fact::State(told, Box::new(seen))))
    }

    pub(super) fn with_topic_id(&self, said: Option<Said>) -> Option<Said> {
        let id = after(self.text, &["topic id Some(", "topic id Optional[", "topic id ", "topic ID ", "for topicId "]);
        Some(Said { topic_id: id.map(word).filter(|id| id.len() == 22).map(str::to_owned), ..said? })
    }
}
