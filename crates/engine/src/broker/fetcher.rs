//! Following: one fetcher for all the partitions of a leader, with one request outstanding.

use std::rc::Rc;

use super::Broker;
use super::follower::Following;
use super::roles::Role;
use crate::agenda::Timer;
use crate::channel::{Channel, Heard, Policy};
use crate::ctx::{Alarm, Ctx};
use crate::ids::{BrokerIx, LONG_AGO, NEVER, Node, Time};
use crate::message::{FetchOutcome, FetchPartition, FetchRequest, FetchResult, Payload, Request, Response};
use crate::net::{ConnId, Lane};
use crate::spec::Rate;

#[derive(Clone, Debug)]
pub(super) struct Fetcher {
    leader: BrokerIx,
    number: u16,
    channel: Channel,
    slots: Vec<usize>,
    /// What it asks for: the partitions of `slots` that are not paused, kept up to date as records come.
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
            greets: false,
        };
        let channel = Channel::new(ctx, Node::Broker(leader), Lane::Fetcher { leader, number }, policy);
        Self {
            leader,
            number,
            channel,
            slots: Vec::new(),
            wanted: Rc::default(),
            relist_at: LONG_AGO,
            incremental: false,
            appending: None,
            first_wait: None,
            alarm: Alarm::default(),
        }
    }

    fn lane(&self) -> Lane {
        Lane::Fetcher { leader: self.leader, number: self.number }
    }

    pub fn assume_connected(&mut self, ctx: &mut Ctx) {
        self.channel.assume_connected(ctx);
        self.first_wait = Some(self.channel.dice.phase(ctx.spec.cluster.replica_fetch_wait_max));
        ctx.at(ctx.now, Timer::Lane(self.lane()));
    }
}

impl Broker {
    /// Gives each followed partition to its fetcher, and shuts down the fetchers that are left with none.
    pub(super) fn assign_fetchers(&mut self, ctx: &mut Ctx) {
        for fetcher in self.fetchers.iter_mut() {
            fetcher.slots.clear();
            fetcher.relist_at = LONG_AGO;
        }
        for slot in 0..self.replicas.len() {
            let Role::Follower(Following { leader, number, .. }) = self.replicas[slot].role else { continue };
            self.fetchers.find_or_insert((leader, number), || Fetcher::new(ctx, leader, number)).slots.push(slot);
        }
        for index in (0..self.fetchers.len()).rev() {
            if self.fetchers[index].slots.is_empty() {
                self.fetchers.remove(index).channel.close(ctx);
            }
        }
    }

    pub(super) fn wake_fetchers(&mut self, ctx: &mut Ctx) {
        (0..self.fetchers.len()).for_each(|index| self.send_fetch(ctx, index));
    }

    pub(super) fn is_appending(&self) -> bool {
        self.fetchers.iter().any(|fetcher| fetcher.appending.is_some())
    }

    pub fn slow_disk(&self) -> Option<Rate> {
        self.slow_disk
    }

    /// An append under way finishes the record in hand at the old rate, and writes the rest at the new one.
    pub fn set_slow_disk(&mut self, ctx: &mut Ctx, rate: Option<Rate>) {
        self.slow_disk = rate;
        for fetcher in self.fetchers.iter_mut() {
            let lane = fetcher.lane();
            let Some(append) = &mut fetcher.appending else { continue };
            let Some(old) = std::mem::replace(&mut append.rate, rate) else { continue };
            let unbegun = old.records_in(append.done_at - ctx.now);
            let in_hand_done_at = append.done_at - old.span_of_halves(2 * unbegun);
            append.done_at = in_hand_done_at + rate.map_or(0, |rate| rate.span_of_halves(2 * unbegun));
            fetcher.alarm.set(ctx, append.done_at, Timer::Lane(lane));
        }
    }

    pub(super) fn poll_fetcher(&mut self, ctx: &mut Ctx, leader: BrokerIx, number: u16) {
        let Some(index) = self.fetchers.position((leader, number)) else { return };
        if self.fetchers[index].channel.expire(ctx) {
            self.pause_all(ctx, index);
        }
        if let Some(append) = self.fetchers[index].appending.take_if(|append| append.done_at <= ctx.now) {
            append.results.into_iter().for_each(|result| self.take_result(ctx, leader, result));
            // Metadata may have waited for this append.
            self.apply_metadata(ctx);
        }
        if let Some(index) = self.fetchers.position((leader, number)) {
            self.send_fetch(ctx, index);
        }
    }

    fn wanted(&self, slot: usize, following: &Following) -> FetchPartition {
        let log = &self.disk.logs[slot];
        FetchPartition {
            partition: self.disk.partitions[slot],
            fetch_offset: log.end_offset(),
            current_leader_epoch: self.replicas[slot].state.leader_epoch,
            last_fetched_epoch: log.latest_epoch(),
            known_high_watermark: following.known.0,
            known_log_start_offset: following.known.1,
        }
    }

    fn relist(&mut self, now: Time, index: usize) {
        let (mut wanted, mut relist_at) = (Vec::new(), NEVER);
        for &slot in &self.fetchers[index].slots {
            let Role::Follower(following) = &mut self.replicas[slot].role else { continue };
            following.position = wanted.len();
            let following = *following;
            match following.paused_until.filter(|&until| until > now) {
                Some(until) => relist_at = relist_at.min(until),
                None => wanted.push(self.wanted(slot, &following)),
            }
        }
        let fetcher = &mut self.fetchers[index];
        (fetcher.wanted, fetcher.relist_at, fetcher.incremental) = (Rc::new(wanted), relist_at, false);
    }

    /// Acts on one partition of a response, and notes what that changes in the next request.
    fn take_result(&mut self, ctx: &mut Ctx, leader: BrokerIx, result: FetchResult) {
        let Some(slot) = self.disk.slot(result.partition) else { return };
        let Role::Follower(before) = self.replicas[slot].role else { return };
        let is_routine = before.paused_until.is_none() && matches!(result.outcome, FetchOutcome::Records { .. });
        self.handle_fetch_result(ctx, leader, slot, result);
        let Some(index) = self.fetchers.position((before.leader, before.number)) else { return };
        match &self.replicas[slot].role {
            Role::Follower(following) if is_routine && self.fetchers[index].relist_at > ctx.now => {
                let wanted = self.wanted(slot, following);
                Rc::make_mut(&mut self.fetchers[index].wanted)[following.position] = wanted;
            }
            _ => self.fetchers[index].relist_at = LONG_AGO,
        }
    }

    fn send_fetch(&mut self, ctx: &mut Ctx, index: usize) {
        let is_idle = self.fetchers[index].appending.is_none() && self.fetchers[index].channel.in_flight() == 0;
        if is_idle && self.fetchers[index].relist_at <= ctx.now {
            self.relist(ctx.now, index);
        }
        let fetcher = &mut self.fetchers[index];
        let mut next = fetcher.appending.as_ref().map_or(NEVER, |append| append.done_at);
        if is_idle && fetcher.wanted.is_empty() {
            next = fetcher.relist_at;
        } else if is_idle {
            if fetcher.channel.prepare(ctx) {
                let config = &ctx.spec.cluster;
                let request = FetchRequest {
                    replica: Some((self.id, self.lifecycle.broker_epoch.unwrap_or(-1))),
                    max_wait: fetcher.first_wait.take().unwrap_or(config.replica_fetch_wait_max),
                    min_bytes: config.replica_fetch_min_bytes,
                    max_bytes: config.replica_fetch_response_max_bytes,
                    partition_max_bytes: config.replica_fetch_max_bytes,
                    partitions: fetcher.wanted.clone(),
                    incremental: std::mem::replace(&mut fetcher.incremental, true),
                };
                fetcher.channel.send(ctx, Request::Fetch(request));
            }
            next = fetcher.channel.next_change();
        }
        let lane = fetcher.lane();
        fetcher.alarm.set(ctx, next.min(fetcher.channel.deadline()), Timer::Lane(lane));
    }

    pub(super) fn handle_fetcher_reply(
        &mut self,
        ctx: &mut Ctx,
        leader: BrokerIx,
        number: u16,
        conn: ConnId,
        payload: Payload,
    ) {
        let Some(index) = self.fetchers.position((leader, number)) else { return };
        let fetcher = &mut self.fetchers[index];
        let results = match fetcher.channel.receive(ctx, conn, payload) {
            Heard::Response(Response::Fetch(results)) => results,
            Heard::Closed => return self.pause_all(ctx, index),
            _ => return,
        };
        let (records, bytes) =
            results.iter().flat_map(|result| result.outcome.batches()).fold((0, 0), |(records, bytes), stored| {
                (records + stored.batch.records.len() as u64, bytes + u64::from(stored.batch.bytes))
            });
        // A full response may have left partitions out, so those that were served go last.
        if bytes > ctx.spec.cluster.replica_fetch_response_max_bytes / 2 {
            let served = results.iter().filter(|result| !result.outcome.batches().is_empty()).count();
            let turn = served.min(fetcher.slots.len());
            fetcher.slots.rotate_left(turn);
            fetcher.relist_at = LONG_AGO;
        }
        match self.slow_disk.filter(|_| records > 0) {
            Some(rate) => {
                fetcher.appending =
                    Some(SlowAppend { results, rate: Some(rate), done_at: ctx.now + rate.span_of_halves(2 * records) })
            }
            None => results.into_iter().for_each(|result| self.take_result(ctx, leader, result)),
        }
    }

    fn pause_all(&mut self, ctx: &Ctx, index: usize) {
        self.fetchers[index].channel.forget_failures();
        self.fetchers[index].relist_at = LONG_AGO;
        for &slot in &self.fetchers[index].slots {
            if let Role::Follower(following) = &mut self.replicas[slot].role {
                following.pause(ctx);
            }
        }
    }
}
