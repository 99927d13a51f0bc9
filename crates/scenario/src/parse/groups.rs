//! Where each consumer group's offsets are kept.

use isrlab_engine::{ConsumerIx, Node, PartitionIx, Region, TopicIx, TopicKind, TopicSpec};

use super::{Parser, topics};
use crate::diagnostic::{Parsed, Problem};
use crate::sorted_by_key;

pub(super) const OFFSETS_TOPIC: &str = "__consumer_offsets";

/// Which of that many partitions a group belongs to: by Java's hash of its id.
fn partition_of(group: &str, partitions: u32) -> u32 {
    let hash = group.encode_utf16().fold(0i32, |hash, unit| hash.wrapping_mul(31).wrapping_add(unit.into()));
    hash.checked_abs().unwrap_or(0) as u32 % partitions
}

/// Gives each consumer with a `group.id` its partition. Where no line lays the topic out, only those partitions are made.
pub(super) fn place_groups<'a>(parser: &mut Parser<'a>) -> Parsed<'a, ()> {
    let Some(place) = parser.first_group else { return Ok(()) };
    for (region, name) in [(Region::Primary, OFFSETS_TOPIC), (Region::Standby, "standby.__consumer_offsets")] {
        let spec = &parser.spec;
        let group = |index: usize| spec.consumers[index].config.group_id.clone().map(|id| (index, id));
        let own = (0..spec.consumers.len()).filter(|&it| spec.region_of(Node::Consumer(ConsumerIx::new(it))) == region);
        let members: Vec<(usize, String)> = own.filter_map(group).collect();
        if let Some(&declared) = parser.topics.get(OFFSETS_TOPIC).filter(|_| region == Region::Primary) {
            let range = spec.topics[declared].partitions.clone();
            for (index, id) in members {
                let partition = PartitionIx(range.start + partition_of(&id, range.len() as u32));
                parser.spec.consumers[index].offsets_partition = Some(partition);
            }
        } else if !members.is_empty() {
            let (count, brokers) = (spec.cluster.offsets_topic_num_partitions, spec.brokers_in(region).len());
            let mut numbers =
                sorted_by_key(members.iter().map(|it| partition_of(&it.1, count)).collect(), |it| (*it).into());
            numbers.dedup();
            let (factor, topic) =
                (spec.cluster.offsets_topic_replication_factor as usize, TopicIx::new(spec.topics.len()));
            if factor > brokers {
                let whose = if region == Region::Primary { "the cluster" } else { "the standby" };
                let warning = format!(
                    "offsets.topic.replication.factor is {factor}, above the number of brokers in {whose} ({brokers}), so \
                     {OFFSETS_TOPIC} is never created there and a consumer with a group.id reads nothing"
                );
                parser.warnings.push(Problem::new(place, warning));
            }
            let kind = TopicKind::ImpliedOffsets { region, exists: factor <= brokers };
            let implied = TopicSpec { name: name.into(), partitions: 0..0, overrides: Vec::new(), size: 0, kind };
            topics::add_implied(parser, place, implied, (region, factor), numbers)?;
            for (index, id) in members {
                parser.spec.consumers[index].offsets_partition = parser.numbered(topic, partition_of(&id, count));
            }
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_group_goes_by_the_java_hash_of_its_id() {
        // "ab" hashes to 97 × 31 + 98, and "billing" to a negative number, -109829509.
        assert_eq!([super::partition_of("ab", 50), super::partition_of("billing", 50)], [5, 9]);
    }
}
