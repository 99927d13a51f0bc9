//! Following: one fetcher for all the partitions of a leader, with one request outstanding.

use std::rc::Rc;

use super::partition::{Following, Partition, Partitions, Role};
use super::quota::Quota;
use crate::alarm::Alarm;
use crate::cause_log::Note;
use crate::channel::{Channel, Policy, Received};
use crate::ctx::{Ctx, TICK};
use crate::ids::{BrokerIx, Epoch, LONG_AGO, NEVER, Node, PartitionIx, Time};
use crate::message::{FetchOutcome, FetchPartition, FetchRequest, FetchResult, Payload, Request, Response};
use crate::sorted_map::SortedMap;
use crate::spec::Rate;
use crate::world::{Component, ConnId, Timer};

/// A fetcher's leader, and which of the `num.replica.fetchers` for that leader it is.
pub(super) type FetcherId = (BrokerIx, u16);

/// All the fetchers of one broker.
#[derive(Clone, Debug, Default)]
pub(super) struct Fetchers {
    all: SortedMap<FetcherId, Fetcher>,
    /// One budget for them all.
    pub quota: Quota,
}

#[derive(Clone, Debug)]
struct Fetcher {
    leader: BrokerIx,
    number: u16,
    channel: Channel,
    partitions: Vec<PartitionIx>,
    /// What it asks for: those of `partitions` that are not paused, kept up to date as records come.
    wanted: Rc<Vec<FetchPartition>>,
    /// When `wanted` must be listed anew, because a partition has come, gone or ended its pause.
    relist_at: Time,
    /// Whether a request has gone out since it was.
    incremental: bool,
    appending: Option<SlowAppend>,
    /// What is left of the long poll that was under way at time 0.
    first_wait: Option<Time>,
    alarm: Alarm,
}

/// A response that a slow disk has not finished writing.
#[derive(Clone, Debug)]
struct SlowAppend {
    results: Vec<FetchResult>,
    /// `None` once only the record in hand is slow.
    rate: Option<Rate>,
    done_at: Time,
}

impl Fetcher {
    fn new(ctx: &Ctx, leader: BrokerIx, number: u16) -> Self {
        let config = &ctx.spec.cluster;
        let policy = Policy {
            request_timeout: config.request_timeout,
            reconnect_backoff: (0, 0),
            setup_timeout: (config.socket_connection_setup_timeout, config.socket_connection_setup_timeout_max),
            checks_api_versions: false,
        };
        let channel = Channel::new(ctx, Node::Broker(leader), Component::Fetcher { leader, number }, policy);
        Self {
            leader,
            number,
            channel,
            partitions: Vec::new(),
            wanted: Rc::default(),
            relist_at: LONG_AGO,
            incremental: false,
            appending: None,
            first_wait: None,
            alarm: Alarm::default(),
        }
    }

    fn component(&self) -> Component {
        Component::Fetcher { leader: self.leader, number: self.number }
    }

    /// Lists the partitions that are not paused, for a full request.
    fn relist(&mut self, ctx: &Ctx, partitions: &mut Partitions, quota: &mut Quota) {
        let (now, mut wanted, mut relist_at) = (ctx.now, Vec::new(), NEVER);
        let (mut is_metered, is_over_budget) = (false, quota.is_exceeded(now));
        for &id in &self.partitions {
            let Some(partition) = partitions.find_mut(id) else { continue };
            let Role::Follower(following) = &mut partition.role else { continue };
            following.position = wanted.len();
            let following = *following;
            let may_be_held = partition.is_throttled_as_follower && !following.is_in_sync;
            is_metered |= may_be_held;
            let held_until =
                (may_be_held && is_over_budget).then(|| now + ctx.spec.cluster.replica_fetch_backoff.max(TICK));
            match following.paused_until.filter(|&until| until > now).or(held_until) {
                Some(until) => relist_at = relist_at.min(until),
                None => wanted.push(next_fetch(partition, &following)),
            }
        }
        // The budget is asked again before each request.
        relist_at = if is_metered && !wanted.is_empty() { now } else { relist_at };
        (self.wanted, self.relist_at, self.incremental) = (Rc::new(wanted), relist_at, false);
    }

    /// `replica` is the broker with its broker epoch.
    fn send(&mut self, ctx: &mut Ctx, partitions: &mut Partitions, replica: (BrokerIx, Epoch), quota: &mut Quota) {
        let is_idle = self.appending.is_none() && self.channel.in_flight() == 0;
        if is_idle && self.relist_at <= ctx.now {
            self.relist(ctx, partitions, quota);
        }
        let mut next = self.appending.as_ref().map_or(NEVER, |append| append.done_at);
        if is_idle && self.wanted.is_empty() {
            next = self.relist_at;
        } else if is_idle {
            if self.channel.prepare(ctx) {
                let config = &ctx.spec.cluster;
                let request = FetchRequest {
                    replica: Some(replica),
                    max_wait: self.first_wait.take().unwrap_or(config.replica_fetch_wait_max),
                    min_bytes: config.replica_fetch_min_bytes,
                    max_bytes: config.replica_fetch_response_max_bytes,
                    partition_max_bytes: config.replica_fetch_max_bytes,
                    partitions: self.wanted.clone(),
                    incremental: std::mem::replace(&mut self.incremental, true),
                };
                self.channel.send(ctx, Request::Fetch(request));
            }
            next = self.channel.next_change();
        }
        self.alarm.set(ctx, next.min(self.channel.deadline()), Timer::Poll(self.component()));
    }

    /// After a failed request, every partition waits out the backoff.
    fn pause_all(&mut self, ctx: &Ctx, partitions: &mut Partitions) {
        self.channel.forget_failures();
        self.relist_at = LONG_AGO;
        for &id in &self.partitions {
            if let Some(Partition { role: Role::Follower(following), .. }) = partitions.find_mut(id) {
                following.pause(ctx);
            }
        }
    }
}

fn note_slow_append(ctx: &mut Ctx, until: Time) {
    if let Node::Broker(broker) = ctx.me {
        ctx.note(|| Note::SlowAppend { broker, until });
    }
}

fn next_fetch(partition: &Partition, following: &Following) -> FetchPartition {
    FetchPartition {
        partition: partition.id,
        fetch_offset: partition.log.end_offset(),
        current_leader_epoch: partition.state.leader_epoch,
        last_fetched_epoch: partition.log.latest_epoch(),
        known_high_watermark: following.known.0,
        known_log_start_offset: following.known.1,
        old_bytes_end: partition.segments.old_bytes.end,
    }
}

impl Fetchers {
    /// Gives each followed partition to its fetcher, and shuts down the fetchers that are left with none.
    pub fn assign(&mut self, ctx: &mut Ctx, partitions: &Partitions) {
        for fetcher in self.all.iter_mut() {
            fetcher.partitions.clear();
            fetcher.relist_at = LONG_AGO;
        }
        for partition in partitions.iter() {
            let Some(&Following { leader, number, .. }) = partition.following() else { continue };
            self.all
                .find_or_insert((leader, number), || Fetcher::new(ctx, leader, number))
                .partitions
                .push(partition.id);
        }
        for index in (0..self.all.len()).rev() {
            if self.all[index].partitions.is_empty() {
                self.all.remove(index).channel.close(ctx);
            }
        }
    }

    /// Each is in the middle of a long poll at time 0.
    pub fn assume_connected(&mut self, ctx: &mut Ctx) {
        for fetcher in self.all.iter_mut() {
            fetcher.channel.assume_connected(ctx);
            fetcher.first_wait = Some(fetcher.channel.random.phase(ctx.spec.cluster.replica_fetch_wait_max));
            ctx.at(ctx.now, Timer::Poll(fetcher.component()));
        }
    }

    pub fn is_appending(&self) -> bool {
        self.all.iter().any(|fetcher| fetcher.appending.is_some())
    }

    /// An append under way finishes the record in hand at the old rate, and writes the rest at the new one.
    pub fn change_disk_rate(&mut self, ctx: &mut Ctx, rate: Option<Rate>) {
        for fetcher in self.all.iter_mut() {
            let component = fetcher.component();
            let Some(append) = &mut fetcher.appending else { continue };
            let Some(old) = std::mem::replace(&mut append.rate, rate) else { continue };
            let unbegun = old.records_in(append.done_at - ctx.now);
            let in_hand_done_at = append.done_at - old.span_of_halves(2 * unbegun);
            append.done_at = in_hand_done_at + rate.map_or(0, |rate| rate.span_of_halves(2 * unbegun));
            note_slow_append(ctx, append.done_at);
            fetcher.alarm.set(ctx, append.done_at, Timer::Poll(component));
        }
    }

    /// Gives up a request that has timed out, and finishes a slow append that is due. Returns whether it finished one.
    pub fn finish_due(&mut self, ctx: &mut Ctx, id: FetcherId, partitions: &mut Partitions) -> bool {
        let Some(fetcher) = self.all.find_mut(id) else { return false };
        if fetcher.channel.expire(ctx) {
            fetcher.pause_all(ctx, partitions);
        }
        let Some(append) = fetcher.appending.take_if(|append| append.done_at <= ctx.now) else { return false };
        append.results.into_iter().for_each(|result| self.apply(ctx, id.0, result, partitions));
        true
    }

    pub fn send(&mut self, ctx: &mut Ctx, id: FetcherId, partitions: &mut Partitions, replica: (BrokerIx, Epoch)) {
        if let Some(fetcher) = self.all.find_mut(id) {
            fetcher.send(ctx, partitions, replica, &mut self.quota);
        }
    }

    pub fn send_all(&mut self, ctx: &mut Ctx, partitions: &mut Partitions, replica: (BrokerIx, Epoch)) {
        self.all.iter_mut().for_each(|fetcher| fetcher.send(ctx, partitions, replica, &mut self.quota));
    }

    pub fn receive(
        &mut self,
        ctx: &mut Ctx,
        id: FetcherId,
        (conn, payload): (ConnId, Payload),
        partitions: &mut Partitions,
        slow_disk: Option<Rate>,
    ) {
        let Some(fetcher) = self.all.find_mut(id) else { return };
        let results = match fetcher.channel.receive(ctx, conn, payload) {
            Received::Response(Response::Fetch(results)) => results,
            Received::Closed => return fetcher.pause_all(ctx, partitions),
            _ => return,
        };
        let records =
            results.iter().flat_map(|it| it.outcome.batches()).map(|it| it.batch.records.len() as u64).sum::<u64>();
        let bytes: u64 = results.iter().map(|result| result.outcome.bytes()).sum();
        // A full response may have left partitions out, so those that were served go last.
        if bytes > ctx.spec.cluster.replica_fetch_response_max_bytes / 2 {
            let served = results.iter().filter(|result| result.outcome.bytes() > 0).count();
            let turn = served.min(fetcher.partitions.len());
            fetcher.partitions.rotate_left(turn);
            fetcher.relist_at = LONG_AGO;
        }
        match slow_disk.filter(|_| records > 0) {
            Some(rate) => {
                let done_at = ctx.now + rate.span_of_halves(2 * records);
                note_slow_append(ctx, done_at);
                fetcher.appending = Some(SlowAppend { results, rate: Some(rate), done_at });
            }
            None => results.into_iter().for_each(|result| self.apply(ctx, id.0, result, partitions)),
        }
    }

    /// Acts on one partition of a response, and notes what that changes in the next request.
    fn apply(&mut self, ctx: &mut Ctx, leader: BrokerIx, result: FetchResult, partitions: &mut Partitions) {
        let Some(partition) = partitions.find_mut(result.partition) else { return };
        let Role::Follower(before) = partition.role else { return };
        let is_routine = before.paused_until.is_none()
            && matches!(result.outcome, FetchOutcome::Records { .. } | FetchOutcome::OldBytes(_));
        if partition.is_throttled_as_follower {
            self.quota.record(ctx.now, result.outcome.bytes());
        }
        partition.apply_fetch_result(ctx, leader, result);
        let is_routine = is_routine
            && (!partition.is_throttled_as_follower || partition.following().is_some_and(|it| it.is_in_sync));
        let Some(fetcher) = self.all.find_mut((before.leader, before.number)) else { return };
        match partition.following() {
            Some(following) if is_routine && fetcher.relist_at > ctx.now => {
                Rc::make_mut(&mut fetcher.wanted)[following.position] = next_fetch(partition, following);
            }
            _ => fetcher.relist_at = LONG_AGO,
        }
    }
}
