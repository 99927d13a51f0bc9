//! Where a new topic's replicas go: striped across racks, as the controller places them.

use crate::ids::{BrokerIx, Brokers};
use crate::spec::BrokerSpec;

/// One replica list for each of `partitions`. Kafka starts at a random rack and broker; here `start` stands for
/// that draw, so passing the number of partitions placed so far spreads leaders over topics.
pub fn place(brokers: &[BrokerSpec], partitions: u32, replication_factor: usize, start: usize) -> Vec<Brokers> {
    let mut racks: Vec<Vec<BrokerIx>> = Vec::new();
    for (index, broker) in brokers.iter().enumerate() {
        match racks.iter_mut().find(|rack| brokers[rack[0].index()].rack == broker.rack) {
            Some(rack) => rack.push(BrokerIx::new(index)),
            None => racks.push(vec![BrokerIx::new(index)]),
        }
    }
    let wanted = replication_factor.min(brokers.len());
    (start..start + partitions as usize).map(|turn| stripe(&racks, wanted, turn, brokers.len())).collect()
}

/// One broker from each rack in rotation, wrapping round while more are wanted.
fn stripe(racks: &[Vec<BrokerIx>], wanted: usize, turn: usize, brokers: usize) -> Brokers {
    // Kafka reshuffles after as many partitions as brokers; a shift for each such round varies the pairings too.
    let round = turn / brokers.max(1);
    let mut replicas = Brokers::new();
    let mut depth = 0;
    while replicas.len() < wanted {
        for place in 0..racks.len() {
            let rack = &racks[(turn + place) % racks.len()];
            if depth < rack.len() && replicas.len() < wanted {
                let within =
                    if depth == 0 { round * place } else { round * place + 1 + (depth - 1 + round) % (rack.len() - 1) };
                replicas.push(rack[(turn / racks.len() + within) % rack.len()]);
            }
        }
        depth += 1;
    }
    replicas
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cluster(racks: &str) -> Vec<BrokerSpec> {
        let rack = |c: char| (c != '-').then(|| c.to_string());
        racks.chars().zip(1..).map(|(c, id)| BrokerSpec { id, rack: rack(c), down: false }).collect()
    }

    #[test]
    fn without_racks_leaders_rotate() {
        let lists: Vec<Vec<u16>> =
            place(&cluster("---"), 3, 3, 0).iter().map(|l| l.iter().map(|b| b.0).collect()).collect();
        assert_eq!(lists, [[0, 1, 2], [1, 2, 0], [2, 0, 1]]);
    }

    #[test]
    fn replicas_are_distinct_and_span_as_many_racks_as_they_can() {
        for (racks, rack_count) in [("aabbcc", 3), ("aaaab", 2), ("-------", 1), ("ab-", 3)] {
            let brokers = cluster(racks);
            for factor in 1..=brokers.len() {
                for list in place(&brokers, 40, factor, 5) {
                    let distinct: std::collections::BTreeSet<_> = list.iter().collect();
                    let spanned: std::collections::BTreeSet<_> =
                        list.iter().map(|b| &brokers[b.index()].rack).collect();
                    assert_eq!((distinct.len(), spanned.len()), (factor, factor.min(rack_count)), "{racks} {list:?}");
                }
            }
        }
    }
}
