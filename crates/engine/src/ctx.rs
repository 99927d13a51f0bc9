//! All that a state machine can do to the world: read the clock, set timers, use sockets and tell what it decided.

use crate::cause_log::Note;
use crate::event::{Event, Status, Traffic};
use crate::ids::{MILLISECOND, MessageId, Node, Origin, Time};
use crate::message::{Payload, Request, Response};
use crate::recovery_spec::Region;
use crate::spec::Spec;
use crate::trace::Trace;
use crate::world::{Address, Addresses, Component, ConnId, Input, Job, Side, Timer, World};

/// The resolution of Kafka's timers. Waiting at least this long keeps a zero interval from stopping the clock.
pub(crate) const TICK: Time = MILLISECOND;

pub(crate) struct Ctx<'a> {
    pub now: Time,
    pub me: Node,
    pub spec: &'a Spec,
    /// Set by a process that begins to serve, begins to stop, or exits.
    pub status: Option<Status>,
    addresses: &'a Addresses,
    world: &'a mut World,
    trace: &'a mut Trace,
}

impl<'a> Ctx<'a> {
    pub fn new(me: Node, spec: &'a Spec, addresses: &'a Addresses, world: &'a mut World, trace: &'a mut Trace) -> Self {
        Self { now: world.now, me, spec, status: None, addresses, world, trace }
    }

    /// The cluster that the node is a part of, or a client of.
    pub fn region(&self) -> Region {
        self.spec.region_of(self.me)
    }

    fn address(&self) -> Address {
        self.addresses.of(self.me)
    }

    pub fn after(&mut self, delay: Time, timer: Timer) {
        self.at(self.now + delay.max(TICK), timer);
    }

    pub fn at(&mut self, at: Time, timer: Timer) {
        let to = self.address();
        let job = Job::Timer { to, deaths: self.world.host(to).deaths, timer };
        self.world.schedule(to, at.max(self.now), job, self.trace);
    }

    pub fn review_quorum_at(&mut self, at: Time) {
        self.world.schedule(self.address(), at, Job::ReviewQuorum(self.address()), self.trace);
    }

    /// Hands a request that `node` had put aside to it again.
    pub fn redeliver(&mut self, node: Node, conn: ConnId, id: MessageId, request: Request) {
        let input = Box::new(Input::Call { conn, id, payload: Payload::Request(request) });
        let job = Job::Redeliver { to: self.addresses.of(node), origin: Origin::Message(id), input };
        self.world.agenda.push(self.now, job);
    }

    pub fn emit(&mut self, event: Event) {
        self.trace.note(|| Note::Event(self.world.origin, event.clone()));
        self.trace.events.push((self.now, event));
    }

    /// Tells the cause log, if the run keeps one, of something that no event tells.
    pub fn note(&mut self, note: impl FnOnce() -> Note) {
        self.trace.note(note);
    }

    pub fn traffic(&mut self, traffic: impl FnOnce() -> Traffic) {
        if let Some(kept) = &mut self.trace.traffic {
            kept.push((self.now, traffic()));
        }
    }

    pub fn listen(&mut self) {
        self.world.listen(self.address());
    }

    pub fn connect(&mut self, server: Node, component: Component) -> ConnId {
        let conn = self.assume_connected(server, component);
        self.world.send(conn, Side::Client, Payload::Connect, None, self.trace);
        conn
    }

    /// A connection that was made before time 0.
    pub fn assume_connected(&mut self, server: Node, component: Component) -> ConnId {
        self.world.open(self.address(), self.addresses.of(server), component)
    }

    pub fn request(&mut self, conn: ConnId, request: Request) {
        self.world.send(conn, Side::Client, Payload::Request(request), None, self.trace);
    }

    pub fn respond(&mut self, conn: ConnId, request: MessageId, response: Response) {
        self.world.send(conn, Side::Server, Payload::Response(response), Some(request), self.trace);
    }

    pub fn is_open(&mut self, conn: ConnId, side: Side) -> bool {
        self.world.is_open(conn, side)
    }

    pub fn close(&mut self, conn: ConnId, side: Side) {
        self.world.close(conn, side, self.trace);
    }
}
