//! Moving a client from one cluster to the other: its process ends, and a new one starts with the other's address.

use crate::batch::CommittedOffset;
use crate::cluster::Cluster;
use crate::event::NoEffect;
use crate::ids::{Node, PartitionIx};
use crate::recovery_spec::FailoverOffsets;
use crate::spec::ProcessVerb;
use crate::trace::Trace;
use crate::world::{Input, World};

impl Cluster {
    /// The old process is killed, since the cluster that it would flush to and commit to may be gone.
    pub(crate) fn take_over(
        &mut self,
        world: &mut World,
        line: u32,
        (old, new): (Node, Node),
        offsets: FailoverOffsets,
        trace: &mut Trace,
    ) -> Result<(), NoEffect> {
        if world.host(self.site.address(new)).status.is_alive() {
            return Err(NoEffect::AlreadySo);
        }
        // It may be dead already.
        let _ = self.apply_verb(world, line, ProcessVerb::Kill, old, trace);
        self.apply_verb(world, line, ProcessVerb::Start, new, trace)?;
        let spec = self.site.spec.clone();
        match (old, new) {
            (Node::Producer(old), _) => {
                let rate = self.producers[old.index()].rate();
                self.deliver(world, self.site.address(new), Input::SetRate(rate), trace);
            }
            (Node::Consumer(old), Node::Consumer(consumer)) => {
                let topic = spec.consumers[old.index()].topic;
                let mirror =
                    spec.recovery.mirrors.iter().position(|it| spec.consumers[it.consumer.index()].topic == topic);
                let places = match (offsets, mirror) {
                    (FailoverOffsets::Translated, Some(mirror)) => self.mirrors[mirror].translated_offsets(old),
                    (FailoverOffsets::Same, _) => {
                        let partitions = spec.topics[topic.index()].partitions.clone();
                        partitions.map(|it| self.consumers[old.index()].position(PartitionIx(it))).collect()
                    }
                    _ => Vec::new(),
                };
                let ctx = &mut self.site.ctx(new, world, trace);
                for (number, offset) in places.into_iter().enumerate().filter_map(|(number, it)| Some((number, it?))) {
                    self.consumers[consumer.index()].seek(ctx, number, CommittedOffset { offset, leader_epoch: None });
                }
            }
            _ => {}
        }
        Ok(())
    }
}
