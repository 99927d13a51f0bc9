//! The requesting end of one connection, as Kafka's network client keeps it: set-up, backoff and request timeouts.

use std::collections::VecDeque;

use crate::ctx::{Ctx, TICK};
use crate::ids::{LONG_AGO, NEVER, Node, Time};
use crate::message::{Payload, Request, Response};
use crate::random::{Purpose, Random};
use crate::world::{Component, ConnId, Side};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Policy {
    pub request_timeout: Time,
    /// The first value and the cap.
    pub reconnect_backoff: (Time, Time),
    /// The first value and the cap.
    pub setup_timeout: (Time, Time),
    /// Whether a connection is usable only after ApiVersions, which a frozen process does not answer.
    pub checks_api_versions: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Channel {
    peer: Node,
    component: Component,
    policy: Policy,
    state: State,
    /// When each request in flight times out, oldest first.
    deadlines: VecDeque<Time>,
    failures: u32,
    setup_failures: u32,
    last_attempt: Time,
    pub last_response: Time,
    pub random: Random,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum State {
    Closed { retry_at: Time },
    Connecting { conn: ConnId, deadline: Time },
    CheckingApiVersions(ConnId),
    Ready(ConnId),
}

/// What a packet meant.
pub(crate) enum Received {
    Nothing,
    Response(Response),
    /// Every request in flight has failed.
    Closed,
}

impl Channel {
    pub fn new(ctx: &Ctx, peer: Node, component: Component, policy: Policy) -> Self {
        let stream = match component {
            Component::Heartbeat | Component::Client(_) => 0,
            Component::AlterPartition => 1,
            Component::MetadataLog | Component::Coordinator(_) => 2,
            Component::Fetcher { number, .. } => number.wrapping_add(3),
        };
        Self {
            peer,
            component,
            policy,
            state: State::Closed { retry_at: LONG_AGO },
            deadlines: VecDeque::new(),
            failures: 0,
            setup_failures: 0,
            last_attempt: LONG_AGO,
            last_response: 0,
            random: Random::new(ctx.spec.seed, ctx.me, Purpose::Connection(peer, stream)),
        }
    }

    /// Makes it a connection that was opened before time 0.
    pub fn assume_connected(&mut self, ctx: &mut Ctx) {
        self.state = State::Ready(ctx.assume_connected(self.peer, self.component));
        self.last_attempt = 0;
    }

    pub fn is_ready(&self) -> bool {
        matches!(self.state, State::Ready(_))
    }

    pub fn is_preparing(&self) -> bool {
        matches!(self.state, State::Connecting { .. } | State::CheckingApiVersions(_))
    }

    /// While it is closed: when its backoff ends.
    pub fn retry_at(&self) -> Option<Time> {
        if let State::Closed { retry_at } = self.state { Some(retry_at) } else { None }
    }

    pub fn in_flight(&self) -> usize {
        self.deadlines.len()
    }

    pub fn last_attempt(&self) -> Time {
        self.last_attempt
    }

    /// Whether a request can be sent now. If not, it connects when its backoff allows.
    pub fn prepare(&mut self, ctx: &mut Ctx) -> bool {
        if self.retry_at().is_some_and(|at| at <= ctx.now) {
            let (first, max) = self.policy.setup_timeout;
            let deadline = ctx.now + self.random.backoff(first, max, self.setup_failures).max(TICK);
            self.state = State::Connecting { conn: ctx.connect(self.peer, self.component), deadline };
            self.last_attempt = ctx.now;
        }
        self.is_ready()
    }

    pub fn send(&mut self, ctx: &mut Ctx, request: Request) {
        self.deadlines.push_back(ctx.now + self.policy.request_timeout.max(TICK));
        self.send_unanswered(ctx, request);
    }

    pub fn send_unanswered(&mut self, ctx: &mut Ctx, request: Request) {
        if let Some(conn) = self.conn() {
            ctx.request(conn, request);
        }
    }

    pub fn owns(&self, conn: ConnId) -> bool {
        self.conn() == Some(conn)
    }

    pub fn receive(&mut self, ctx: &mut Ctx, conn: ConnId, payload: Payload) -> Received {
        if !self.owns(conn) {
            return Received::Nothing;
        }
        match payload {
            Payload::Accept if self.policy.checks_api_versions => {
                self.state = State::CheckingApiVersions(conn);
                self.send(ctx, Request::ApiVersions);
            }
            Payload::Accept | Payload::Response(Response::ApiVersions) => {
                self.deadlines.clear();
                (self.state, self.failures, self.setup_failures) = (State::Ready(conn), 0, 0);
            }
            Payload::Response(response) => {
                self.deadlines.pop_front();
                self.last_response = ctx.now;
                return Received::Response(response);
            }
            _ => {
                self.close(ctx);
                return Received::Closed;
            }
        }
        Received::Nothing
    }

    /// When the connection attempt or the oldest request times out.
    pub fn deadline(&self) -> Time {
        match self.state {
            State::Connecting { deadline, .. } => deadline,
            _ => self.deadlines.front().copied().unwrap_or(NEVER),
        }
    }

    /// When something can next change by itself, for an owner that has a request to send.
    pub fn next_change(&self) -> Time {
        self.retry_at().unwrap_or_else(|| self.deadline())
    }

    /// Closes it if its deadline has passed, and says so.
    pub fn expire(&mut self, ctx: &mut Ctx) -> bool {
        let expired = self.deadline() <= ctx.now;
        if expired {
            self.close(ctx);
        }
        expired
    }

    pub fn close(&mut self, ctx: &mut Ctx) {
        let Some(conn) = self.conn() else { return };
        ctx.close(conn, Side::Client);
        self.setup_failures = if matches!(self.state, State::Connecting { .. }) { self.setup_failures + 1 } else { 0 };
        let (first, max) = self.policy.reconnect_backoff;
        self.state = State::Closed { retry_at: ctx.now + self.random.backoff(first, max, self.failures).max(TICK) };
        self.failures += 1;
        self.last_attempt = ctx.now;
        self.deadlines.clear();
    }

    /// Makes the next attempt count as the first.
    pub fn forget_failures(&mut self) {
        (self.failures, self.setup_failures) = (0, 0);
    }

    fn conn(&self) -> Option<ConnId> {
        match self.state {
            State::Closed { .. } => None,
            State::Connecting { conn, .. } | State::CheckingApiVersions(conn) | State::Ready(conn) => Some(conn),
        }
    }
}
