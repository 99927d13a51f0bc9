//! Choosing the replicas to move, when a broker is drained, replaced or filled.

use crate::ids::{BrokerIx, Brokers, Node, PartitionIx};
use crate::image::Image;
use crate::spec::{Relocation, Spec};

/// The new assignment of each partition that has to move, by the metadata as it stands.
pub fn plan_moves(spec: &Spec, image: &Image, relocation: Relocation) -> Vec<(PartitionIx, Brokers)> {
    let (Relocation::Drain(broker) | Relocation::Replace(broker, _) | Relocation::Fill(broker)) = relocation;
    let region = spec.region_of(Node::Broker(broker));
    let mut load: Vec<usize> =
        (0..spec.brokers.len()).map(|index| image.assignments.hosted_by(BrokerIx::new(index)).len()).collect();
    let rack = |broker: BrokerIx| &spec.brokers[broker.index()].rack;
    // Whether the swap would leave the partition on fewer racks.
    let loses_rack = |replicas: &[BrokerIx], old: BrokerIx, new: BrokerIx| {
        let has_other_in = |like: BrokerIx| replicas.iter().any(|&it| it != old && rack(it) == rack(like));
        has_other_in(new) && !has_other_in(old)
    };
    let mut moves = Vec::new();
    for partition in spec.partitions_in(region) {
        let mut replicas = image.target_replicas(partition);
        let swap = match relocation {
            Relocation::Drain(old) | Relocation::Replace(old, _) if !replicas.contains(&old) => None,
            Relocation::Replace(old, new) if !replicas.contains(&new) => Some((old, new)),
            // A partition that is on the replacement already goes where a drain would send it.
            Relocation::Drain(old) | Relocation::Replace(old, _) => {
                let others = spec.brokers_in(region).map(BrokerIx::new);
                let free = others.filter(|it| !replicas.contains(it) && image.broker(*it).is_active());
                free.min_by_key(|&new| (loses_rack(&replicas, old, new), load[new.index()])).map(|new| (old, new))
            }
            Relocation::Fill(new) if replicas.contains(&new) => None,
            Relocation::Fill(new) => {
                let donors = replicas.iter().copied().filter(|&old| !loses_rack(&replicas, old, new));
                let fullest = donors.max_by_key(|old| load[old.index()]);
                fullest.filter(|old| load[old.index()] > load[new.index()] + 1).map(|old| (old, new))
            }
        };
        if let Some((old, new)) = swap {
            replicas.iter_mut().filter(|it| **it == old).for_each(|it| *it = new);
            load[old.index()] -= 1;
            load[new.index()] += 1;
            moves.push((partition, replicas));
        }
    }
    moves
}
