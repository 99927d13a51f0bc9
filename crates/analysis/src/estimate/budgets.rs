//! Which budgets a move's copies pass through, and what each is charged with.

use std::collections::BTreeMap;

use isrlab_engine::rules::without;
use isrlab_engine::{
    Action, BrokerIx, Brokers, Node, PartitionIx, Resource, SECOND, Sim, Spec, Step, Time, plan_moves,
};

use super::traffic::{Writes, idle_cluster, writes};
use super::{Bottleneck, Budget, MoveEstimate};

/// Each with its steady charge, its backlog, and how many copies pass through it.
type Charges = BTreeMap<Bottleneck, [u64; 3]>;

/// Each moment that is tried plays the idle cluster up to it.
const MOST_MOMENTS: usize = 10;

fn is_move(step: &Step) -> bool {
    matches!(step.action, Action::Reassign { .. } | Action::Relocate(..))
}

pub(super) fn estimate(spec: &Spec) -> Option<MoveEstimate> {
    let mut moves: Vec<usize> = (0..spec.steps.len()).filter(|&index| is_move(&spec.steps[index])).collect();
    moves.dedup_by_key(|index| spec.steps[*index].at);
    moves.into_iter().take(MOST_MOMENTS).find_map(|first| estimate_from(spec, first))
}

fn estimate_from(spec: &Spec, first: usize) -> Option<MoveEstimate> {
    let (at, sim) = (spec.steps[first].at, idle_cluster(spec, first));
    let (mut targets, mut throttle) = (BTreeMap::new(), None);
    for step in spec.steps[first..].iter().take_while(|step| step.at == at) {
        match step.action {
            Action::Reassign { partition, ref replicas, throttle: rate } => {
                targets.insert(partition, replicas.clone());
                throttle = rate.or(throttle);
            }
            Action::Relocate(relocation, rate) => {
                targets.extend(plan_moves(spec, sim.metadata(), relocation));
                throttle = rate.or(throttle);
            }
            _ => {}
        }
    }
    let is_left_out = |step: &&Step| {
        is_move(step) && step.at > at || matches!(step.action, Action::CancelReassignment(_) | Action::Throttle(_))
    };
    let mut later_lines: Vec<u32> = spec.steps[first..].iter().filter(is_left_out).map(|step| step.line).collect();
    later_lines.dedup();
    let (waits_for, budgets) = Default::default();
    let mut estimate =
        MoveEstimate { at, throttle, replicas: 0, bytes: 0, without_leader: 0, waits_for, later_lines, budgets };
    let mut charges = Charges::new();
    for (partition, writes) in (0..).map(PartitionIx).zip(writes(spec, at)) {
        let new = targets
            .get(&partition)
            .map_or(Brokers::new(), |target| without(target, sim.metadata().replicas(partition)));
        let in_sync = running_isr(&sim, partition);
        let Some((&leader, followers)) = in_sync.split_first() else {
            estimate.without_leader += new.len();
            continue;
        };
        let down = new.iter().filter(|&&it| !sim.status(Node::Broker(it)).is_alive());
        estimate.waits_for.extend(without(&down.copied().collect::<Brokers>(), &estimate.waits_for));
        estimate.replicas += new.len();
        estimate.bytes = estimate.bytes.saturating_add(writes.held.saturating_mul(new.len() as u64));
        let topic = spec.partitions[partition.index()].topic;
        let readers = spec.consumers.iter().filter(|it| it.topic == topic).count() as u64;
        charge(&mut charges, writes, (leader, followers, &new), readers, targets.contains_key(&partition));
    }
    let budget = |(what, [steady, backlog, copies]): (Bottleneck, [u64; 3])| {
        let capacity = match what {
            _ if copies == 0 => return None,
            Bottleneck::LeaderThrottle(_) | Bottleneck::FollowerThrottle(_) => None,
            Bottleneck::Link(leader, follower) => Some(fetched_rate(
                spec,
                spec.bandwidth,
                sim.latency(Node::Broker(leader), Node::Broker(follower)),
                copies,
            )),
            Bottleneck::NetworkIn(broker) | Bottleneck::NetworkOut(broker) => {
                Some(fetched_rate(spec, sim.limit(broker, Resource::Network)?, spec.latency, copies))
            }
            Bottleneck::Disk(broker) => {
                Some(fetched_rate(spec, sim.limit(broker, Resource::Disk)?, spec.latency, copies))
            }
        };
        Some(Budget { what, capacity, steady, backlog })
    };
    estimate.budgets = charges.into_iter().filter_map(budget).collect();
    (estimate.replicas + estimate.without_leader > 0).then_some(estimate)
}

/// The leader first. A member that is down and not yet fenced is about to leave.
fn running_isr(sim: &Sim, partition: PartitionIx) -> Brokers {
    let state = sim.metadata().partition(partition);
    let members = sim
        .metadata()
        .replicas(partition)
        .iter()
        .copied()
        .filter(|it| state.isr.contains(it) && state.leader != Some(*it));
    state.leader.into_iter().chain(members).filter(|&it| sim.status(Node::Broker(it)).is_alive()).collect()
}

fn charge(
    charges: &mut Charges,
    writes: Writes,
    (leader, followers, new): (BrokerIx, &[BrokerIx], &[BrokerIx]),
    readers: u64,
    is_listed: bool,
) {
    use Bottleneck::*;
    let mut add = |what, amounts: [u64; 3]| {
        charges
            .entry(what)
            .or_default()
            .iter_mut()
            .zip(amounts)
            .for_each(|(sum, more)| *sum = sum.saturating_add(more));
    };
    let (steady, copy) = ([writes.rate, 0, 0], [writes.rate, writes.held, 1]);
    [NetworkIn(leader), Disk(leader)].into_iter().for_each(|what| add(what, steady));
    add(NetworkOut(leader), [writes.rate.saturating_mul(readers), 0, 0]);
    for (follower, amounts) in followers.iter().map(|&it| (it, steady)).chain(new.iter().map(|&it| (it, copy))) {
        let path = [NetworkOut(leader), Link(leader, follower), NetworkIn(follower), Disk(follower)];
        // A member of the ISR is never held back, but what it fetches of a listed partition is charged to the leader.
        path.into_iter().chain(is_listed.then_some(LeaderThrottle(leader))).for_each(|what| add(what, amounts));
    }
    for &follower in new {
        add(FollowerThrottle(follower), copy);
        add(Disk(leader), [0, writes.held, 1]);
    }
}

/// What fetchers get out of `rate`. Each asks again only when it has the last response, so it idles for a round trip.
fn fetched_rate(spec: &Spec, rate: u64, latency: Time, partitions: u64) -> u64 {
    let config = &spec.cluster;
    let fetchers = partitions.min(config.num_replica_fetchers.into());
    let fetch = config
        .replica_fetch_response_max_bytes
        .min(config.replica_fetch_max_bytes.saturating_mul(partitions / fetchers));
    let fetch = u128::from(fetch.max(16_384)) * SECOND as u128;
    let turn = 2 * latency as u128 + fetch / u128::from(rate);
    (u128::from(fetchers) * fetch / turn.max(1)).min(rate.into()) as u64
}
