//! Which partitions each broker hosts. The assignment never changes, so every node shares one table.

use std::rc::Rc;

use smallvec::SmallVec;

use crate::ids::{BrokerIx, PartitionIx};
use crate::spec::Spec;

#[derive(Debug, Default)]
pub(crate) struct Hosting {
    /// By broker, rising. A position here is a replica's slot.
    partitions: Vec<Rc<[PartitionIx]>>,
    /// By partition: each replica's broker and slot.
    slots: Vec<SmallVec<[(BrokerIx, u32); 3]>>,
}

impl Hosting {
    pub fn new(spec: &Spec) -> Self {
        let mut partitions = vec![Vec::new(); spec.brokers.len()];
        let mut slots = vec![SmallVec::new(); spec.partitions.len()];
        for (index, declared) in spec.partitions.iter().enumerate() {
            for &broker in &declared.replicas {
                let hosted = &mut partitions[broker.index()];
                slots[index].push((broker, hosted.len() as u32));
                hosted.push(PartitionIx::new(index));
            }
        }
        Self { partitions: partitions.into_iter().map(Rc::from).collect(), slots }
    }

    pub fn partitions_of(&self, broker: BrokerIx) -> Rc<[PartitionIx]> {
        self.partitions[broker.index()].clone()
    }

    pub fn slot(&self, broker: BrokerIx, partition: PartitionIx) -> Option<usize> {
        self.slots[partition.index()].iter().find(|&&(host, _)| host == broker).map(|&(_, slot)| slot as usize)
    }
}
