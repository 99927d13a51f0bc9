//! A broker's standing with the controller: registration, heartbeats and controlled shutdown.
//!
//! A broker never fences itself: whatever fails here is only tried again, while it goes on serving.

use super::Broker;
use super::uplink::Uplink;
use crate::agenda::Timer;
use crate::ctx::{Alarm, Ctx, TICK};
use crate::event::Status;
use crate::ids::{Epoch, MILLISECOND, NEVER, SECOND, Time, VoterIx};
use crate::message::{Heartbeat, HeartbeatResult, Request, Response};
use crate::net::Lane;

const STARTING_HEARTBEAT_INTERVAL: Time = 10 * MILLISECOND;
/// Opening small logs, and then getting ready to serve; measured on real brokers.
const LOG_LOADING: Time = 200 * MILLISECOND;
const AFTER_LOG_LOADING: Time = 50 * MILLISECOND;
const CONTROLLED_SHUTDOWN_TIMEOUT: Time = 300 * SECOND;

#[derive(Clone, Debug)]
pub(super) struct Lifecycle {
    pub phase: Phase,
    /// Known once it has registered.
    pub broker_epoch: Option<Epoch>,
    pub uplink: Uplink,
    next_at: Time,
    /// The next heartbeat has news, so it does not wait for the interval.
    hurry: bool,
    /// When it exits, if registration or shutdown has not finished.
    give_up_at: Time,
    alarm: Alarm,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Phase {
    Booting,
    /// Registering, then reading the metadata log up to its own registration.
    Joining,
    LoadingLogs,
    AwaitingUnfence,
    Serving,
    ShuttingDown {
        acknowledged: bool,
    },
}

impl Lifecycle {
    pub fn booting(ctx: &mut Ctx, connected: Option<VoterIx>) -> Self {
        let config = &ctx.spec.cluster;
        let timeout = config.broker_heartbeat_interval.min(config.controller_socket_timeout);
        Self {
            phase: Phase::Booting,
            broker_epoch: None,
            uplink: Uplink::new(ctx, Lane::Heartbeat, timeout, connected),
            next_at: NEVER,
            hurry: false,
            give_up_at: NEVER,
            alarm: Alarm::default(),
        }
    }

    pub fn assume_serving(&mut self, ctx: &mut Ctx, broker_epoch: Epoch, first_heartbeat: Time) {
        (self.phase, self.broker_epoch, self.next_at) = (Phase::Serving, Some(broker_epoch), first_heartbeat);
        self.alarm.set(ctx, first_heartbeat, Timer::Lane(Lane::Heartbeat));
    }

    fn heartbeat_after(&mut self, now: Time, delay: Time) {
        self.hurry = !self.uplink.is_idle();
        self.next_at = now + delay;
    }

    fn rest(&mut self, ctx: &Ctx) {
        let interval = ctx.spec.cluster.broker_heartbeat_interval.max(TICK);
        self.next_at = ctx.now + if std::mem::take(&mut self.hurry) { 0 } else { interval };
    }
}

impl Broker {
    pub(super) fn handle_booted(&mut self, ctx: &mut Ctx) {
        self.lifecycle.phase = Phase::Joining;
        self.lifecycle.next_at = ctx.now;
        self.lifecycle.give_up_at = ctx.now + ctx.spec.cluster.initial_broker_registration_timeout.max(TICK);
        self.poll_lifecycle(ctx);
    }

    pub(super) fn handle_logs_loaded(&mut self, ctx: &mut Ctx) {
        self.load_logs(ctx);
        self.lifecycle.phase = Phase::AwaitingUnfence;
        self.lifecycle.heartbeat_after(ctx.now, AFTER_LOG_LOADING);
        self.poll_lifecycle(ctx);
    }

    pub(super) fn handle_terminate(&mut self, ctx: &mut Ctx) {
        match self.lifecycle.phase {
            Phase::ShuttingDown { .. } => {}
            Phase::Serving if ctx.spec.cluster.controlled_shutdown_enable => {
                ctx.status = Some(Status::Stopping);
                self.lifecycle.phase = Phase::ShuttingDown { acknowledged: false };
                self.lifecycle.give_up_at = ctx.now + CONTROLLED_SHUTDOWN_TIMEOUT;
                self.lifecycle.heartbeat_after(ctx.now, 0);
                self.poll_lifecycle(ctx);
            }
            _ => self.exit_cleanly(ctx),
        }
    }

    pub(super) fn poll_lifecycle(&mut self, ctx: &mut Ctx) {
        if self.lifecycle.give_up_at <= ctx.now {
            return self.exit_cleanly(ctx);
        }
        let active = self.observer.active;
        if self.lifecycle.uplink.poll(ctx, active) {
            self.lifecycle.rest(ctx);
        }
        if self.lifecycle.uplink.is_idle() && self.lifecycle.next_at <= ctx.now {
            let patience = ctx.spec.cluster.broker_heartbeat_interval.max(TICK);
            self.lifecycle.uplink.submit(self.next_request(), ctx.now + patience);
            self.lifecycle.uplink.poll(ctx, active);
        }
        let lifecycle = &mut self.lifecycle;
        let next = if lifecycle.uplink.is_idle() { lifecycle.next_at } else { NEVER };
        lifecycle.alarm.set(ctx, next.min(lifecycle.give_up_at), Timer::Lane(Lane::Heartbeat));
    }

    fn next_request(&self) -> Request {
        match self.lifecycle.broker_epoch {
            None => Request::BrokerRegistration {
                broker: self.id,
                incarnation: self.disk.starts,
                previous_broker_epoch: self.disk.clean_shutdown,
            },
            Some(broker_epoch) => Request::BrokerHeartbeat(Heartbeat {
                broker: self.id,
                broker_epoch,
                metadata_offset: self.metadata_offset(),
                want_fence: self.lifecycle.phase < Phase::AwaitingUnfence,
                want_shut_down: self.lifecycle.phase > Phase::Serving,
            }),
        }
    }

    pub(super) fn handle_lifecycle_response(&mut self, ctx: &mut Ctx, response: Response) {
        self.lifecycle.rest(ctx);
        match response {
            Response::BrokerRegistration(Ok(broker_epoch)) => {
                self.lifecycle.broker_epoch = Some(broker_epoch);
                (self.lifecycle.next_at, self.lifecycle.give_up_at) = (ctx.now, NEVER);
            }
            Response::BrokerHeartbeat(Ok(result)) => self.handle_heartbeat_result(ctx, result),
            _ => {}
        }
    }

    fn handle_heartbeat_result(&mut self, ctx: &mut Ctx, result: HeartbeatResult) {
        let lifecycle = &mut self.lifecycle;
        match lifecycle.phase {
            Phase::Joining if result.is_caught_up => {
                lifecycle.phase = Phase::LoadingLogs;
                ctx.after(LOG_LOADING, Timer::LogsLoaded);
            }
            Phase::AwaitingUnfence if !result.is_fenced => {
                lifecycle.phase = Phase::Serving;
                ctx.listen();
                ctx.status = Some(Status::Running);
            }
            Phase::Joining | Phase::AwaitingUnfence => lifecycle.next_at = ctx.now + STARTING_HEARTBEAT_INTERVAL,
            Phase::ShuttingDown { .. } if result.should_shut_down => self.exit_cleanly(ctx),
            Phase::ShuttingDown { acknowledged: false } => {
                (lifecycle.phase, lifecycle.next_at) = (Phase::ShuttingDown { acknowledged: true }, ctx.now);
            }
            _ => {}
        }
    }
}
