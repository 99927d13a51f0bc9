//! Why a follower falls behind or catches up, and why a high watermark stands still.

use super::hindrances::{Path, Wait, causes_of, distinct, repairs_of};
use crate::cause_log::{CauseLog, Hindrance};
use crate::config::TopicSetting;
use crate::event::{Event, Shrink};
use crate::ids::{BrokerIx, EventId, Node, PartitionIx};
use crate::rules::effective_min_isr;
use crate::sim::Sim;
use crate::spec::{Rate, Spec};
use crate::view::Follower;

/// The way of a follower's fetches.
pub(super) fn fetch_path(follower: BrokerIx, leader: BrokerIx) -> Path {
    Path { own_disk: true, ..Path::between(Node::Broker(follower), Node::Broker(leader)) }
}

impl CauseLog {
    pub(super) fn explain_shrink(&mut self, sim: &Sim, id: EventId, shrink: &Shrink) -> Vec<EventId> {
        self.replica_mut(shrink.partition, shrink.leader).shrink_proposal = Some(id);
        shrink
            .laggards
            .iter()
            .flat_map(|laggard| self.why_behind(sim, shrink.partition, shrink.leader, laggard))
            .collect()
    }

    /// Why a follower has not caught up with `leader` since it last did.
    fn why_behind(&self, sim: &Sim, partition: PartitionIx, leader: BrokerIx, seen: &Follower) -> Vec<EventId> {
        let (spec, wait) = (sim.spec(), Wait::new(seen.last_caught_up, sim.now()));
        let hindrances = self.blame(spec, fetch_path(seen.broker, leader), wait);
        let mut causes = causes_of(&hindrances);
        let is_blocked = hindrances.iter().any(|it| it.obstacle.blocks() && it.until > wait.to);
        let mut misled = Vec::new();
        if !is_blocked {
            misled = self.why_following_another(sim, partition, leader, seen.broker, wait);
            causes.extend(&misled);
            let log_loss = self.replica(partition, seen.broker).log_loss;
            causes.extend(log_loss.filter(|&loss| self.time(loss) >= wait.from));
        }
        let was_stopped = !misled.is_empty() || hindrances.iter().any(|hindrance| hindrance.obstacle.blocks());
        causes.extend(self.loads(spec, partition, wait, was_stopped));
        causes
    }

    /// Why a follower spent much of the wait in another leader epoch than `leader`, if it did.
    fn why_following_another(
        &self,
        sim: &Sim,
        partition: PartitionIx,
        leader: BrokerIx,
        follower: BrokerIx,
        wait: Wait,
    ) -> Vec<EventId> {
        let epoch_of = |broker| Some(sim.replica(broker, partition)?.belief?.leader_epoch);
        let (Some(led), Some(followed)) = (epoch_of(leader), epoch_of(follower)) else { return Vec::new() };
        let terms = self.terms(partition);
        let (uninformed, term, informed_at) = if followed > led {
            (leader, terms.iter().find(|term| term.epoch > led), wait.to)
        } else {
            let heard = self.replica(partition, follower).role_change.filter(|_| followed == led);
            (follower, terms.iter().rfind(|term| term.epoch <= led), heard.map_or(wait.to, |heard| self.time(heard)))
        };
        let Some(term) = term.filter(|_| followed != led || wait.is_much(informed_at - wait.from)) else {
            return Vec::new();
        };
        let late = Wait { last_success: 0, ..Wait::new(self.time(term.change), informed_at) };
        let mut causes = self.metadata_silence(sim.spec(), uninformed, late).causes;
        causes.push(term.change);
        causes
    }

    /// The `send` and `rate` lines behind a wait. Where messages were stopped outright, any one record is enough for
    /// the wait, so a line counts only if the partition would have been idle without it.
    pub(super) fn loads(&self, spec: &Spec, partition: PartitionIx, wait: Wait, was_stopped: bool) -> Vec<EventId> {
        let topic = spec.partitions[partition.index()].topic;
        let writes_here = |index: usize| {
            let producer = &spec.producers[index];
            producer.topic == topic && producer.partition.is_none_or(|fixed| fixed == partition)
        };
        let since = wait.from - spec.healthy_write_time();
        let loads = || self.loads.iter().filter(|it| writes_here(it.producer.index()) && self.time(it.line) <= wait.to);
        if was_stopped {
            let rate_then = |index: usize| {
                let earlier = loads().rfind(|it| it.producer.index() == index && self.time(it.line) < since);
                earlier.map_or(spec.producers[index].rate, |load| load.after.unwrap_or(load.before))
            };
            let was_idle = (0..spec.producers.len()).filter(|&it| writes_here(it)).all(|it| rate_then(it) == Rate(0));
            return Vec::from_iter(loads().find(|it| was_idle && self.time(it.line) >= wait.from).map(|it| it.line));
        }
        let mut lines = Vec::new();
        let mut has_rate = Vec::new();
        for load in loads().rev() {
            match load.after {
                None if self.time(load.line) >= since => lines.push(load.line),
                Some(after) if !has_rate.contains(&load.producer) => {
                    lines.extend((after > load.before).then_some(load.line));
                    has_rate.extend((self.time(load.line) < since).then_some(load.producer));
                }
                _ => {}
            }
        }
        lines
    }

    /// Why a follower that was out of the ISR has reached the leader's high watermark.
    pub(super) fn why_caught_up(
        &self,
        sim: &Sim,
        partition: PartitionIx,
        leader: BrokerIx,
        follower: BrokerIx,
    ) -> Vec<EventId> {
        let left = self.replica(partition, follower).left;
        let wait = Wait::new(left.map_or(0, |(_, since)| since), sim.now());
        let term = self.terms(partition).last().filter(|term| self.time(term.change) >= wait.from);
        // What befell the leader before it led did not keep the follower from it.
        let repaired =
            self.repaired(sim.spec(), Path { peer_process: term.is_none(), ..fetch_path(follower, leader) }, wait);
        let mut causes = repairs_of(&repaired);
        let unfencing = self.host_event(Node::Broker(follower), |host| host.unfencing);
        causes.extend(unfencing.filter(|&unfencing| self.time(unfencing) >= wait.from));
        let latest = causes.iter().copied().max();
        causes.extend(term.map(|term| term.change).filter(|&election| Some(election) > latest));
        let is_adding = sim.metadata().reassignment(partition).adding.contains(&follower);
        causes.extend(self.throttle_line.filter(|&line| is_adding && self.time(line) >= wait.from));
        causes.extend(left.map(|(event, _)| event));
        causes
    }

    /// Why a leader with this ISR is below the minimum: the replicas that it took to bring it there.
    pub(super) fn why_too_few(
        &self,
        sim: &Sim,
        partition: PartitionIx,
        isr: &[BrokerIx],
        min_isr: usize,
    ) -> Vec<EventId> {
        let (spec, replicas) = (sim.spec(), sim.metadata().replicas(partition));
        let missing = replicas.iter().filter(|replica| !isr.contains(replica));
        let left: Vec<_> = missing.map(|&replica| self.why_out_of_isr(partition, replica)).collect();
        let out_from_the_start = left.iter().filter(|event| event.is_none()).count();
        let mut causes = distinct(left.iter().flatten().copied().collect());
        let needed = (replicas.len() + 1).saturating_sub(min_isr + out_from_the_start);
        // One event can take several replicas out.
        let mut taken = 0;
        causes.retain(|&event| {
            let is_needed = taken < needed;
            taken += left.iter().filter(|&&other| other == Some(event)).count();
            is_needed
        });
        let configured = spec.topic_config(spec.partitions[partition.index()].topic).min_insync_replicas;
        if isr.len() >= effective_min_isr(spec.version, configured, replicas.len()) {
            causes.extend(self.setting_change(sim, partition, |it| matches!(it, TopicSetting::MinInsyncReplicas(_))));
        }
        causes
    }

    /// A leader may not have heard yet that the replica is back.
    fn why_out_of_isr(&self, partition: PartitionIx, replica: BrokerIx) -> Option<EventId> {
        let history = self.replica(partition, replica);
        history.left.map(|(event, _)| event).or(history.last_left)
    }

    /// The dynamic change that gave the partition's topic its present value of a setting.
    pub(super) fn setting_change(
        &self,
        sim: &Sim,
        partition: PartitionIx,
        is_kind: fn(&TopicSetting) -> bool,
    ) -> Option<EventId> {
        let own = sim.spec().partitions[partition.index()].topic;
        let scope = sim.metadata().topic_overrides(own).iter().any(is_kind).then_some(own);
        let decides = |change: &EventId| match self.event(*change) {
            Event::ConfigChanged { setting, topic } => is_kind(setting) && *topic == scope,
            _ => false,
        };
        self.config_changes.iter().copied().rfind(decides)
    }

    /// Why the high watermark that `leader` keeps is not moving now.
    pub fn why_stalled(&self, sim: &Sim, partition: PartitionIx, leader: BrokerIx) -> Vec<EventId> {
        let Some(replica) = sim.replica(leader, partition) else { return Vec::new() };
        let Some((belief, leading)) = replica.belief.as_ref().and_then(|it| Some((it, it.leading.as_ref()?))) else {
            return Vec::new();
        };
        if leading.frozen {
            return distinct(self.why_too_few(sim, partition, &belief.isr, belief.min_isr));
        }
        let holding = leading.holding_back(replica.log.high_watermark());
        distinct(holding.flat_map(|follower| self.why_behind(sim, partition, leader, follower)).collect())
    }

    /// What kept each follower from `leader` for much of the wait.
    pub(super) fn follower_hindrances(
        &self,
        spec: &Spec,
        replicas: &[BrokerIx],
        leader: BrokerIx,
        wait: Wait,
    ) -> Vec<Hindrance> {
        let followers = replicas.iter().filter(|&&replica| replica != leader);
        followers.flat_map(|&follower| self.blame(spec, fetch_path(follower, leader), wait)).collect()
    }
}
