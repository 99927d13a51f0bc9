//! What Kafka's admin tools do.
//!
//! Simplification: a tool reaches the controller or leader at once, from outside the network.

use super::state::Cluster;
use crate::event::{Event, NoEffect, Status, Trigger};
use crate::ids::{BrokerIx, Brokers, MILLISECOND, Node, Origin, PartitionIx, SECOND, Time, TopicIx};
use crate::moves::plan_moves;
use crate::recovery_spec::Region;
use crate::spec::{Action, Relocation, Spec};
use crate::trace::Trace;
use crate::world::{Job, World};

/// How long, and how often, the tools try.
pub(super) const ADMIN_TIMEOUT: Time = 60 * SECOND;
pub(crate) const ADMIN_RETRY: Time = 500 * MILLISECOND;

/// The cluster that a tool is pointed at.
fn region_of(spec: &Spec, action: &Action) -> Region {
    match *action {
        Action::Set(_, Some(topic)) | Action::DeleteTopic(topic) | Action::CreateTopic(topic) => {
            spec.region_of_topic(topic)
        }
        Action::Elect(_, partition) | Action::Reassign { partition, .. } | Action::CancelReassignment(partition) => {
            spec.region_of_partition(partition)
        }
        Action::Relocate(Relocation::Drain(it) | Relocation::Replace(it, _) | Relocation::Fill(it), _) => {
            spec.region_of(Node::Broker(it))
        }
        _ => Region::Primary,
    }
}

impl Cluster {
    pub fn administer(&mut self, world: &mut World, line: u32, action: &Action, deadline: Time, trace: &mut Trace) {
        world.origin = Origin::Line(line);
        let outcome = match *action {
            Action::DeleteRecords(partition) => {
                let leader = self.running_leader(world, partition);
                let delete = |ix: BrokerIx| {
                    self.brokers[ix.index()]
                        .delete_records(&mut self.site.ctx(Node::Broker(ix), world, trace), partition)
                };
                if leader.is_some_and(delete) { Ok(()) } else { Err(NoEffect::NoLeader) }
            }
            Action::DeleteTopic(topic) => self.delete_topic(world, topic, trace),
            _ => self.ask_controller(world, region_of(&self.site.spec, action), trace, &|controller, ctx| {
                let (moves, throttle): (Vec<(PartitionIx, Brokers)>, _) = match *action {
                    Action::Set(setting, topic) => return controller.set_config(ctx, setting, topic),
                    Action::SetReplicaFetchers(count) => return controller.set_replica_fetchers(count),
                    Action::Elect(kind, partition) => {
                        return controller.elect(ctx, kind, partition, Trigger::Operator).map_err(NoEffect::Refused);
                    }
                    Action::CreateTopic(topic) => return controller.create_topic(ctx, topic, 0),
                    Action::CancelReassignment(partition) => return controller.cancel_reassignment(ctx, partition),
                    Action::Throttle(rate) => return controller.set_throttle(rate),
                    Action::Reassign { partition, ref replicas, throttle } => {
                        (vec![(partition, replicas.clone())], throttle)
                    }
                    Action::Relocate(relocation, throttle) => {
                        (plan_moves(ctx.spec, &controller.image, relocation), throttle)
                    }
                    _ => return Ok(()),
                };
                throttle.into_iter().for_each(|rate| controller.throttle_moves(&moves, rate));
                let outcomes = moves.iter().map(|(partition, target)| controller.reassign(ctx, *partition, target));
                outcomes.reduce(Result::or).unwrap_or(Err(NoEffect::NothingToMove))
            }),
        };
        match outcome {
            Ok(()) => {}
            Err(NoEffect::NoLeader | NoEffect::NoActiveController) if world.now < deadline => {
                let action = Box::new(action.clone());
                world.agenda.push(world.now + ADMIN_RETRY, Job::RetryAdmin { line, action, deadline });
            }
            Err(why) => self.emit(world, Event::NoEffect { line, node: None, why }, trace),
        }
    }

    pub fn delete_topic(&mut self, world: &mut World, topic: TopicIx, trace: &mut Trace) -> Result<(), NoEffect> {
        let region = self.site.spec.region_of_topic(topic);
        self.ask_controller(world, region, trace, &|controller, ctx| controller.delete_topic(ctx, topic))?;
        // The records are gone from this moment, though each broker removes its copy only when it hears of it.
        for partition in self.site.spec.topics[topic.index()].partitions.clone().map(PartitionIx) {
            let broker = self.controller(region).last_leader(partition);
            let log_start = self.brokers[broker.index()].log(partition).map_or(0, |log| log.end_offset());
            self.emit(world, Event::RecordsDeleted { broker, partition, log_start }, trace);
        }
        Ok(())
    }

    pub(super) fn running_leader(&self, world: &World, partition: PartitionIx) -> Option<BrokerIx> {
        let is_running =
            |&ix: &BrokerIx| world.host(self.site.address(Node::Broker(ix))).visible_status() == Status::Running;
        self.image().partition(partition).leader.filter(is_running)
    }
}
