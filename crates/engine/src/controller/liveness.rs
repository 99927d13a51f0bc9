//! Which brokers count as alive: registration, heartbeats, sessions, fencing and controlled shutdown.

use super::state::{BrokerSession, Controller};
use crate::alarm::Alarm;
use crate::broker::first_heartbeat;
use crate::ctx::{Ctx, TICK};
use crate::event::{Event, Trigger};
use crate::ids::{BrokerIx, Epoch, NEVER, Offset, Time};
use crate::image::Registration;
use crate::message::{ErrorCode, Heartbeat, HeartbeatResult};
use crate::random::{Purpose, Random};
use crate::rules::Change;
use crate::spec::Spec;
use crate::world::Timer;

fn session_check_period(spec: &Spec) -> Time {
    spec.cluster.broker_session_timeout / 8
}

impl Controller {
    /// A newly active voter gives every unfenced broker a fresh session, and starts its tasks.
    pub fn take_charge(&mut self, ctx: &mut Ctx, before_time_zero: bool) {
        let (config, term) = (&ctx.spec.cluster, self.quorum.term);
        let session = |(index, registration): (usize, &Registration)| {
            let heard = match before_time_zero {
                true => first_heartbeat(ctx.spec, BrokerIx::new(index)) - config.broker_heartbeat_interval,
                false => ctx.now,
            };
            let metadata_offset = if before_time_zero { self.image.offset } else { 0 };
            BrokerSession {
                last_heartbeat: Some(heard)
                    .filter(|_| !registration.fenced && ctx.spec.brokers_in(self.region).contains(&index)),
                metadata_offset,
                shutdown_offset: self.image.offset,
            }
        };
        self.sessions = self.image.brokers.iter().enumerate().map(session).collect();
        self.session_alarm = Alarm::default();
        let period = session_check_period(ctx.spec);
        let first_check = if before_time_zero {
            Random::new(ctx.spec.seed, ctx.me, Purpose::SessionCheck).phase(period)
        } else {
            period
        };
        ctx.after(first_check, Timer::SessionCheck { term });
        self.start_election_tasks(ctx);
    }

    pub(super) fn run_task(&mut self, ctx: &mut Ctx, timer: Timer) {
        let (config, can_commit) = (&ctx.spec.cluster, self.active().is_some());
        match timer {
            Timer::SessionCheck { term } if term == self.quorum.term && self.quorum.leader.is_some() => {
                // One broker a look, so that a heartbeat can still save the next.
                let has_expired = |&(_, heard): &(_, Time)| heard + config.broker_session_timeout < ctx.now;
                let expired = self.oldest_session().filter(has_expired).filter(|_| can_commit);
                if let Some((broker, heard)) = expired {
                    self.sessions[broker.index()].last_heartbeat = None;
                    if !self.image.broker(broker).fenced {
                        self.fence(ctx, broker, Some(heard));
                    }
                }
                if ctx.spec.version.has_session_tracker() {
                    // The next run is counted from the end of this one.
                    ctx.after(expired.map_or(session_check_period(ctx.spec), |_| 0) + TICK, timer);
                } else {
                    let oldest = self.oldest_session().map_or(ctx.now, |(_, heard)| heard);
                    let expiry = oldest + config.broker_session_timeout + TICK;
                    self.session_alarm.set(
                        ctx,
                        if can_commit { expiry } else { ctx.now + session_check_period(ctx.spec) },
                        timer,
                    );
                }
            }
            Timer::Elect { kind, term } if term == self.quorum.term => self.run_election_task(ctx, kind),
            _ => {}
        }
    }

    fn oldest_session(&self) -> Option<(BrokerIx, Time)> {
        let heard = |(index, session): (usize, &BrokerSession)| Some((BrokerIx::new(index), session.last_heartbeat?));
        self.sessions.iter().enumerate().filter_map(heard).min_by_key(|&(_, heard)| heard)
    }

    /// When the broker's session runs out, if it has one.
    pub fn session_deadline(&self, spec: &Spec, broker: BrokerIx) -> Option<Time> {
        let heard = self.active().and(self.sessions.get(broker.index())?.last_heartbeat)?;
        let has_session = spec.version.has_session_tracker() || !self.image.broker(broker).fenced;
        has_session.then_some(heard + spec.cluster.broker_session_timeout)
    }

    /// Only now does the controller learn how the broker last stopped.
    pub(super) fn register(
        &mut self,
        ctx: &mut Ctx,
        broker: BrokerIx,
        incarnation: u32,
        previous_epoch: Option<Epoch>,
    ) -> Result<Epoch, ErrorCode> {
        let old = self.image.broker(broker);
        if old.incarnation == incarnation {
            return Ok(old.broker_epoch);
        }
        if let Some(session_ends) = self.session_deadline(ctx.spec, broker).filter(|&end| end >= ctx.now) {
            ctx.emit(Event::RegistrationRefused { broker, session_ends });
            return Err(ErrorCode::DuplicateBrokerRegistration);
        }
        let clean = previous_epoch == Some(old.broker_epoch);
        let broker_epoch = self.image.offset as Epoch;
        self.commit().brokers[broker.index()] =
            Registration { broker_epoch, incarnation, fenced: true, shutting_down: false };
        self.sessions[broker.index()].last_heartbeat = None;
        ctx.emit(Event::Registered { broker, broker_epoch, clean });
        let change =
            if clean || !ctx.spec.cluster.elr_enabled { Change::Remove(broker) } else { Change::Distrust(broker) };
        self.drop_broker(ctx, broker, change, Trigger::Registered { broker, clean });
        Ok(broker_epoch)
    }

    pub(super) fn heartbeat(&mut self, ctx: &mut Ctx, heartbeat: Heartbeat) -> Result<HeartbeatResult, ErrorCode> {
        let Heartbeat { broker, broker_epoch, metadata_offset, want_fence, want_shut_down } = heartbeat;
        let registration = self.image.broker(broker);
        if broker_epoch != registration.broker_epoch {
            return Err(ErrorCode::StaleBrokerEpoch);
        }
        let session = &mut self.sessions[broker.index()];
        (session.last_heartbeat, session.metadata_offset) = (Some(ctx.now), metadata_offset);
        let is_caught_up = metadata_offset > Offset::from(broker_epoch);
        if registration.fenced {
            if is_caught_up && !want_fence && !want_shut_down {
                self.commit().brokers[broker.index()].fenced = false;
                ctx.emit(Event::Unfenced { broker });
                self.elect_for_offline(ctx, Trigger::Unfenced(broker));
            }
        } else if want_shut_down {
            self.shut_down(ctx, broker);
        }
        let is_fenced = self.image.broker(broker).fenced;
        Ok(HeartbeatResult { is_caught_up, is_fenced, should_shut_down: is_fenced && want_shut_down })
    }

    /// A leader hands over at once, and is released when every active broker has read that. Others go at once.
    fn shut_down(&mut self, ctx: &mut Ctx, broker: BrokerIx) {
        if self.image.broker(broker).shutting_down {
            let own = ctx.spec.brokers_in(self.region);
            let active = self.sessions[own.clone()]
                .iter()
                .zip(&self.image.brokers[own])
                .filter(|(_, registration)| registration.is_active());
            let slowest = active.map(|(session, _)| session.metadata_offset).min().unwrap_or(NEVER);
            if slowest >= self.sessions[broker.index()].shutdown_offset {
                self.fence(ctx, broker, None);
            }
        } else if self.leads_any(broker) {
            self.commit().brokers[broker.index()].shutting_down = true;
            ctx.emit(Event::ShutdownBegun { broker });
            self.drop_broker(ctx, broker, Change::Remove(broker), Trigger::ControlledShutdown(broker));
            self.sessions[broker.index()].shutdown_offset = self.image.offset;
        } else {
            self.fence(ctx, broker, None);
        }
    }

    /// Takes the broker out of every ISR, idle or not; no lag limit is involved.
    fn fence(&mut self, ctx: &mut Ctx, broker: BrokerIx, last_heartbeat: Option<Time>) {
        let registration = &mut self.commit().brokers[broker.index()];
        registration.fenced = true;
        ctx.emit(Event::Fenced { broker, broker_epoch: registration.broker_epoch, last_heartbeat });
        let trigger =
            if last_heartbeat.is_some() { Trigger::Fenced(broker) } else { Trigger::ControlledShutdown(broker) };
        self.drop_broker(ctx, broker, Change::Remove(broker), trigger);
    }
}
