//! All that a state machine can do to the world: read the clock, set timers, use sockets and tell what it decided.

use smallvec::SmallVec;

use crate::agenda::{Agenda, Job, Timer};
use crate::event::{Event, Status, Trace, Traffic};
use crate::ids::{MILLISECOND, NEVER, Node, Time};
use crate::net::Net;
use crate::spec::Spec;

/// The resolution of Kafka's timers. Waiting at least this long keeps a zero interval from stopping the clock.
pub(crate) const TICK: Time = MILLISECOND;

pub(crate) struct Ctx<'a> {
    pub now: Time,
    pub me: Node,
    pub spec: &'a Spec,
    /// Set by a process that begins to serve, begins to stop, or exits.
    pub status: Option<Status>,
    pub life: u32,
    pub agenda: &'a mut Agenda,
    pub net: &'a mut Net,
    pub trace: &'a mut Trace,
}

impl Ctx<'_> {
    pub fn after(&mut self, delay: Time, timer: Timer) {
        self.at(self.now + delay.max(TICK), timer);
    }

    pub fn at(&mut self, at: Time, timer: Timer) {
        self.agenda.push(at.max(self.now), Job::Timer { node: self.me, life: self.life, timer });
    }

    pub fn emit(&mut self, event: Event) {
        self.trace.events.push((self.now, event));
    }

    pub fn traffic(&mut self, traffic: impl FnOnce() -> Traffic) {
        if let Some(kept) = &mut self.trace.traffic {
            kept.push((self.now, traffic()));
        }
    }
}

/// A deadline that moves often. It sets a timer only when none is due early enough, so that a 30 s timeout on each
/// of a thousand requests a second is one timer. Its owner checks what is really due when woken, and sets it again.
#[derive(Clone, Debug, Default)]
pub(crate) struct Alarm {
    /// Falling.
    pending: SmallVec<[Time; 3]>,
}

impl Alarm {
    pub fn set(&mut self, ctx: &mut Ctx, at: Time, timer: Timer) {
        while self.pending.last().is_some_and(|&due| due <= ctx.now) {
            self.pending.pop();
        }
        let at = if at <= ctx.now { ctx.now + TICK } else { at };
        if at < self.pending.last().copied().unwrap_or(NEVER) {
            self.pending.push(at);
            ctx.at(at, timer);
        }
    }
}
