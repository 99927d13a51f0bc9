//! What the producer and the consumer share: connections to brokers, and a copy of one topic's metadata.

use std::ops::Range;

use crate::channel::{Channel, Policy, Received};
use crate::config::ClientConfig;
use crate::ctx::{Ctx, TICK};
use crate::ids::{BrokerIx, Epoch, LONG_AGO, NEVER, Node, PartitionIx, SECOND, Time, TopicIx};
use crate::image::Image;
use crate::message::{LeaderHint, Payload, Request, Response};
use crate::random::{Purpose, Random};
use crate::sorted_map::SortedMap;
use crate::world::{Component, ConnId};

/// `metadata.recovery.rebootstrap.trigger.ms`.
const REBOOTSTRAP_TRIGGER: Time = 300 * SECOND;

/// A broker as the client knows it. An address in `bootstrap.servers` is a node of its own, with its own connection.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Server {
    is_bootstrap: bool,
    broker: BrokerIx,
}

impl Server {
    fn listed(broker: BrokerIx) -> Self {
        Self { is_bootstrap: false, broker }
    }

    fn bootstrap(broker: BrokerIx) -> Self {
        Self { is_bootstrap: true, broker }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Client {
    pub config: ClientConfig,
    pub max_in_flight: usize,
    component: fn(BrokerIx) -> Component,
    /// The brokers of its cluster.
    cluster: Range<usize>,
    /// Only to the brokers that it has dealt with, which in a large cluster are few.
    channels: SortedMap<Server, Channel>,
    /// No channel times out before this.
    pub earliest_deadline: Time,
    /// The brokers of the last metadata response, which lists only unfenced ones; or else `bootstrap.servers`.
    known: Vec<Server>,
    /// It has forgotten the cluster and asks `bootstrap.servers`, which lists every broker.
    pub bootstrapping: bool,
    first_partition: u32,
    /// By partition number: the leader and its epoch.
    pub leaders: Vec<(Option<BrokerIx>, Epoch)>,
    /// Rises whenever `leaders` changes.
    pub generation: u32,
    pub refresh: Refresh,
    topic: TopicIx,
    /// The last metadata response said that there is no such topic.
    topic_is_missing: bool,
    /// Tells its topic from an earlier one of the same name.
    pub topic_deletions: u32,
    choice: Random,
    jitter: Random,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Refresh {
    pub wanted: bool,
    /// Whom it has asked.
    in_flight: Option<Server>,
    last_success: Time,
    not_before: Time,
    /// Answers in a row that brought nothing new; each doubles the pause before the next attempt.
    equivalent_responses: u32,
    /// Attempts in a row that failed. They double the pause too, starting again from the shortest.
    failures: u32,
    failing_since: Option<Time>,
}

impl Client {
    /// At time 0 it has `image` and a connection to one broker. A later process knows only `bootstrap.servers`.
    pub fn new(
        ctx: &mut Ctx,
        config: &ClientConfig,
        max_in_flight: usize,
        (topic, component): (TopicIx, fn(BrokerIx) -> Component),
        image: Option<&Image>,
    ) -> Self {
        let partitions = &ctx.spec.topics[topic.index()].partitions;
        let mut client = Self {
            config: config.clone(),
            max_in_flight: max_in_flight.max(1),
            component,
            cluster: ctx.spec.brokers_in(ctx.region()),
            channels: SortedMap::default(),
            earliest_deadline: NEVER,
            known: Vec::new(),
            bootstrapping: false,
            first_partition: partitions.start,
            leaders: vec![(None, -1); partitions.len()],
            generation: 0,
            topic,
            topic_is_missing: false,
            topic_deletions: 0,
            refresh: Refresh { not_before: LONG_AGO, ..Refresh::default() },
            choice: Random::new(ctx.spec.seed, ctx.me, Purpose::BrokerChoice),
            jitter: Random::new(ctx.spec.seed, ctx.me, Purpose::Backoff),
        };
        let Some(image) = image else {
            client.bootstrap();
            client.refresh.wanted = true;
            return client;
        };
        client.learn(image);
        if let Some(broker) = client.draw_broker().or(client.leaders[0].0) {
            client.channel(ctx, broker).assume_connected(ctx);
        }
        // Starting up leaves bootstrap connections open: one for the first metadata, and one for telemetry.
        for _ in (0..2).filter(|_| ctx.spec.version.has_rebootstrap()) {
            let Some(broker) = client.draw_broker() else { break };
            let channel = client.channel_to(ctx, Server::bootstrap(broker));
            if !channel.is_ready() {
                channel.assume_connected(ctx);
            }
        }
        client
    }

    fn draw_broker(&mut self) -> Option<BrokerIx> {
        let drawn = self.choice.below(self.known.len() as u64)?;
        self.known.get(drawn as usize).map(|server| server.broker)
    }

    pub fn channel(&mut self, ctx: &Ctx, broker: BrokerIx) -> &mut Channel {
        self.channel_to(ctx, Server::listed(broker))
    }

    fn channel_to(&mut self, ctx: &Ctx, server: Server) -> &mut Channel {
        let (config, component) = (&self.config, self.component);
        self.channels.find_or_insert(server, || {
            let policy = Policy {
                request_timeout: config.request_timeout,
                reconnect_backoff: (config.reconnect_backoff, config.reconnect_backoff_max),
                setup_timeout: (config.socket_connection_setup_timeout, config.socket_connection_setup_timeout_max),
                checks_api_versions: true,
            };
            Channel::new(ctx, Node::Broker(server.broker), component(server.broker), policy)
        })
    }

    pub fn partition(&self, number: usize) -> PartitionIx {
        PartitionIx(self.first_partition + number as u32)
    }

    /// Out of range for a partition of another topic.
    pub fn number(&self, partition: PartitionIx) -> usize {
        partition.0.wrapping_sub(self.first_partition) as usize
    }

    /// Whether its metadata lists the topic's partitions, with or without leaders.
    pub fn knows_topic(&self) -> bool {
        !self.bootstrapping && !self.topic_is_missing
    }

    pub fn leader_of(&self, partition: PartitionIx) -> Option<BrokerIx> {
        self.leaders.get(self.number(partition))?.0
    }

    /// When `broker` last answered a request.
    pub fn last_response(&self, broker: BrokerIx) -> Time {
        self.channels.find(Server::listed(broker)).map_or(0, |channel| channel.last_response)
    }

    /// The broker that a refresh of the metadata is waiting for.
    pub fn metadata_source(&self) -> Option<BrokerIx> {
        let is_connecting = |&server: &Server| self.channels.find(server).is_some_and(Channel::is_preparing);
        Some(self.refresh.in_flight.or_else(|| self.known.iter().copied().find(is_connecting))?.broker)
    }

    /// The pause before a retry that follows `failures` earlier ones.
    pub fn backoff(&mut self, ctx: &Ctx, failures: u32) -> Time {
        let max =
            if ctx.spec.version.has_leader_hints() { self.config.retry_backoff_max } else { self.config.retry_backoff };
        self.jitter.backoff(self.config.retry_backoff.min(max), max, failures).max(TICK)
    }

    /// Whether a request can go to `broker` now; if not, it connects. A due refresh goes before all else.
    pub fn prepare(&mut self, ctx: &mut Ctx, broker: BrokerIx) -> bool {
        let channel = self.channel(ctx, broker);
        let (is_ready, in_flight) = (channel.prepare(ctx), channel.in_flight());
        self.earliest_deadline = channel.deadline().min(self.earliest_deadline);
        is_ready && in_flight < self.max_in_flight && self.refresh_due_at() > ctx.now
    }

    pub fn send(&mut self, ctx: &mut Ctx, broker: BrokerIx, request: Request) {
        let channel = self.channel(ctx, broker);
        channel.send(ctx, request);
        self.earliest_deadline = channel.deadline().min(self.earliest_deadline);
    }

    /// Deals with metadata responses itself.
    pub fn receive(&mut self, ctx: &mut Ctx, broker: BrokerIx, conn: ConnId, payload: Payload) -> Received {
        let is_bootstrap = self.channels.find(Server::bootstrap(broker)).is_some_and(|channel| channel.owns(conn));
        let server = Server { is_bootstrap, broker };
        let channel = self.channel_to(ctx, server);
        let received = channel.receive(ctx, conn, payload);
        self.earliest_deadline = channel.deadline().min(self.earliest_deadline);
        match &received {
            // A broker that believes every broker fenced lists none, and taking its word would leave nobody to ask.
            Received::Response(Response::Metadata(image))
                if image.brokers[self.cluster.clone()].iter().all(|broker| broker.fenced) =>
            {
                self.note_failed_refresh(ctx);
                return Received::Nothing;
            }
            Received::Response(Response::Metadata(image)) => {
                let equivalent_responses = if self.learn(image) { 0 } else { self.refresh.equivalent_responses + 1 };
                let not_before = ctx.now + self.backoff(ctx, equivalent_responses.saturating_sub(1));
                self.refresh =
                    Refresh { last_success: ctx.now, not_before, equivalent_responses, ..Refresh::default() };
                self.refresh.wanted = self.topic_is_missing;
                return Received::Nothing;
            }
            Received::Closed => self.note_disconnect(ctx, server),
            _ => {}
        }
        if is_bootstrap { Received::Nothing } else { received }
    }

    /// Closes the connections that have timed out, and returns the brokers whose requests have failed with them.
    pub fn expire(&mut self, ctx: &mut Ctx) -> Vec<BrokerIx> {
        let mut closed = Vec::new();
        if self.earliest_deadline <= ctx.now {
            self.earliest_deadline = NEVER;
            for (server, channel) in self.channels.entries_mut() {
                closed.extend(channel.expire(ctx).then_some(server));
                self.earliest_deadline = self.earliest_deadline.min(channel.deadline());
            }
            closed.iter().for_each(|&server| self.note_disconnect(ctx, server));
        }
        closed.into_iter().filter(|server| !server.is_bootstrap).map(|server| server.broker).collect()
    }

    /// A refresh that is in flight to another broker goes on, however long that one is silent.
    fn note_disconnect(&mut self, ctx: &Ctx, server: Server) {
        if self.refresh.in_flight == Some(server) || self.refresh_due_at() <= ctx.now {
            self.note_failed_refresh(ctx);
        }
        self.refresh.wanted = true;
    }

    fn note_failed_refresh(&mut self, ctx: &Ctx) {
        self.refresh.not_before = ctx.now + self.backoff(ctx, self.refresh.failures);
        self.refresh.failures += 1;
        (self.refresh.in_flight, self.refresh.equivalent_responses) = (None, 0);
    }

    /// Takes what a broker believes, except where that is older than what it knows. Says if any epoch was newer.
    fn learn(&mut self, image: &Image) -> bool {
        (self.bootstrapping, self.topic_is_missing) = (false, !image.exists(self.topic));
        let brokers = self.cluster.clone().map(BrokerIx::new);
        self.known = brokers.filter(|&broker| !image.broker(broker).fenced).map(Server::listed).collect();
        self.topic_deletions = self.topic_deletions.max(image.life(self.topic).deletions);
        let mut newer = false;
        for number in 0..self.leaders.len() {
            let (state, known) = (image.partition(self.partition(number)), &mut self.leaders[number]);
            if state.leader_epoch >= known.1 {
                newer |= state.leader_epoch > known.1;
                *known = (state.leader, state.leader_epoch);
            }
            known.0 = known.0.filter(|&leader| !image.broker(leader).fenced);
        }
        self.generation += 1;
        newer
    }

    /// A broker said that it does not lead. With a newer leader named, the client moves there without waiting.
    pub fn redirect(&mut self, number: usize, hint: Option<LeaderHint>) {
        self.refresh.wanted = true;
        if let Some(hint) = hint.filter(|hint| hint.leader_epoch > self.leaders[number].1) {
            self.leaders[number] = (Some(hint.leader), hint.leader_epoch);
            self.generation += 1;
        }
    }

    fn refresh_due_at(&self) -> Time {
        let refresh = &self.refresh;
        match (refresh.in_flight.is_some(), refresh.wanted) {
            (true, _) => NEVER,
            (false, true) => refresh.not_before,
            (false, false) => refresh.not_before.max(refresh.last_success + self.config.metadata_max_age),
        }
    }

    /// Asks for metadata if that is due. Returns when to look again: now, if it has just asked.
    pub fn poll_refresh(&mut self, ctx: &mut Ctx) -> Time {
        let due = self.refresh_due_at();
        if due > ctx.now {
            return due;
        }
        if !self.refresh.wanted {
            self.refresh.equivalent_responses = 0;
        }
        let failing_since = *self.refresh.failing_since.get_or_insert(ctx.now);
        let all_unreachable = self.least_loaded(ctx.now).is_none()
            && !self.known.iter().any(|&server| self.channels.find(server).is_some_and(Channel::is_ready));
        if ctx.spec.version.has_rebootstrap()
            && !self.bootstrapping
            && (all_unreachable || ctx.now - failing_since > REBOOTSTRAP_TRIGGER)
        {
            self.bootstrap();
        }
        if let Some(server) = self.least_loaded(ctx.now) {
            let channel = self.channel_to(ctx, server);
            let is_ready = channel.prepare(ctx);
            if is_ready {
                channel.send(ctx, Request::Metadata);
            }
            self.earliest_deadline = channel.deadline().min(self.earliest_deadline);
            if is_ready {
                self.refresh.in_flight = Some(server);
                return ctx.now;
            }
        }
        ctx.now + self.config.reconnect_backoff.max(TICK)
    }

    fn bootstrap(&mut self) {
        self.known = self.cluster.clone().map(BrokerIx::new).map(Server::bootstrap).collect();
        self.leaders.fill((None, -1));
        (self.bootstrapping, self.generation) = (true, self.generation + 1);
    }

    /// A connected broker with the fewest requests, else one being connected, else the one tried longest ago. So an
    /// idle connection to a silent broker draws every refresh to it.
    fn least_loaded(&mut self, now: Time) -> Option<Server> {
        let count = self.known.len();
        let start = self.choice.below(count as u64).unwrap_or(0) as usize;
        let rank = |server: Server| {
            let Some(channel) = self.channels.find(server) else { return Some((2, LONG_AGO)) };
            match channel.retry_at() {
                None if channel.is_preparing() => Some((1, 0)),
                None => (channel.in_flight() < self.max_in_flight).then_some((0, channel.in_flight() as Time)),
                Some(at) => (at <= now).then_some((2, channel.last_attempt())),
            }
        };
        let servers = (0..count).map(|step| self.known[(start + step) % count]);
        let ranked = servers.filter_map(|server| Some((rank(server)?, server)));
        ranked.min_by_key(|&(rank, _)| rank).map(|(_, server)| server)
    }
}
