//! A broker's long-poll fetch of the metadata log. It is also the only way a broker learns who the active voter is.

use std::rc::Rc;

use super::controller_channel::voter_channels;
use crate::alarm::Alarm;
use crate::channel::{Channel, Received};
use crate::ctx::Ctx;
use crate::ids::{LONG_AGO, MILLISECOND, NEVER, Offset, SECOND, Time, VoterIx};
use crate::image::Image;
use crate::message::{Payload, Request, Response};
use crate::random::{Purpose, Random};
use crate::world::{Component, ConnId, Timer};

const REQUEST_TIMEOUT: Time = 2 * SECOND;
const RETRY_BACKOFF: Time = 20 * MILLISECOND;
const RECONNECT_BACKOFF_MAX: Time = 500 * MILLISECOND;

#[derive(Clone, Debug)]
pub(super) struct MetadataFetcher {
    /// Kept until it hears of another, however long that one is silent.
    pub active: Option<VoterIx>,
    last_heard: Time,
    channels: Vec<Channel>,
    attempt: Attempt,
    /// Whom to ask next where nothing is random.
    turn: u64,
    random: Random,
    alarm: Alarm,
}

#[derive(Clone, Copy, Debug)]
enum Attempt {
    None { next_at: Time },
    Connecting { voter: usize, give_up_at: Time },
    Sent { voter: usize },
}

impl MetadataFetcher {
    pub fn new(ctx: &mut Ctx, connected: Option<VoterIx>) -> Self {
        ctx.at(ctx.now, Timer::Poll(Component::MetadataLog));
        Self {
            active: connected,
            last_heard: if connected.is_some() { ctx.now } else { LONG_AGO },
            channels: voter_channels(ctx, Component::MetadataLog, REQUEST_TIMEOUT, RECONNECT_BACKOFF_MAX, connected),
            attempt: Attempt::None { next_at: ctx.now },
            turn: 0,
            random: Random::new(ctx.spec.seed, ctx.me, Purpose::BrokerChoice),
            alarm: Alarm::default(),
        }
    }

    pub fn poll(&mut self, ctx: &mut Ctx, offset: Offset) {
        for voter in 0..self.channels.len() {
            if self.channels[voter].expire(ctx) {
                self.fail(ctx, voter);
            }
        }
        if let Attempt::None { next_at: due } | Attempt::Connecting { give_up_at: due, .. } = self.attempt
            && due <= ctx.now
        {
            self.attempt = Attempt::Connecting { voter: self.choose(ctx), give_up_at: ctx.now + REQUEST_TIMEOUT };
        }
        if let Attempt::Connecting { voter, .. } = self.attempt
            && self.channels[voter].prepare(ctx)
        {
            self.channels[voter].send(ctx, Request::MetadataLogFetch { offset });
            self.attempt = Attempt::Sent { voter };
        }
        let next = match self.attempt {
            Attempt::None { next_at } => next_at,
            Attempt::Connecting { voter, give_up_at } => give_up_at.min(self.channels[voter].next_change()),
            Attempt::Sent { .. } => NEVER,
        };
        let next = self.channels.iter().map(Channel::deadline).fold(next, Time::min);
        self.alarm.set(ctx, next, Timer::Poll(Component::MetadataLog));
    }

    /// Newer metadata, if this brings any. Poll afterwards.
    pub fn receive(&mut self, ctx: &mut Ctx, conn: ConnId, payload: Payload) -> Option<Rc<Image>> {
        let voter = self.channels.iter().position(|channel| channel.owns(conn))?;
        match self.channels[voter].receive(ctx, conn, payload) {
            Received::Nothing => {}
            Received::Response(Response::MetadataLogFetch(Ok(image))) => {
                (self.active, self.last_heard) = (Some(VoterIx::new(voter)), ctx.now);
                self.attempt = Attempt::None { next_at: ctx.now };
                return image;
            }
            Received::Response(Response::MetadataLogFetch(Err(Some(active)))) => {
                (self.active, self.last_heard) = (Some(active), ctx.now);
                self.fail(ctx, voter);
            }
            Received::Response(_) => {
                self.last_heard = LONG_AGO;
                self.fail(ctx, voter);
            }
            Received::Closed => self.fail(ctx, voter),
        }
        None
    }

    fn fail(&mut self, ctx: &Ctx, failed: usize) {
        if matches!(self.attempt, Attempt::Connecting { voter, .. } | Attempt::Sent { voter } if voter == failed) {
            self.attempt = Attempt::None { next_at: ctx.now + RETRY_BACKOFF };
        }
    }

    /// The active voter while it answers; after the fetch timeout, any voter.
    fn choose(&mut self, ctx: &Ctx) -> usize {
        let trusted = ctx.now - self.last_heard < ctx.spec.cluster.controller_quorum_fetch_timeout;
        self.active.filter(|_| trusted).map(VoterIx::index).unwrap_or_else(|| {
            let own = ctx.spec.voters_in(ctx.region());
            let voters = own.len() as u64;
            self.turn += 1;
            own.start + self.random.below(voters).unwrap_or((self.turn - 1) % voters) as usize
        })
    }
}
