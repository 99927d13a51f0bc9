//! The connections that a broker serves. Each has one request in hand at a time, so a parked one blocks those behind.

use std::collections::VecDeque;

use super::Broker;
use super::fetch_session::FetchSession;
use super::produce::AwaitedWrite;
use crate::agenda::Timer;
use crate::ctx::{Alarm, Ctx, TICK};
use crate::ids::{PartitionIx, Time};
use crate::message::{FetchRequest, Payload, Request, Response};
use crate::net::{ConnId, Side};

#[derive(Clone, Debug)]
pub(super) struct Session {
    pub conn: ConnId,
    pub fetch: FetchSession,
    parked: Option<(Parked, Time)>,
    waiting: VecDeque<Request>,
    /// The last round of `complete_parked` that looked at it.
    stir_round: u64,
    /// The client's close has come, behind its requests.
    closed: bool,
    /// Responses written after the client had closed.
    unheard: u8,
    alarm: Alarm,
}

impl Session {
    fn new(conn: ConnId) -> Self {
        let (fetch, waiting, alarm) = Default::default();
        Self { conn, fetch, parked: None, waiting, stir_round: 0, closed: false, unheard: 0, alarm }
    }

    /// The first response to a client that has gone draws a reset, and only the second fails. So a broker serves one
    /// more of the requests that the client has given up, which makes a duplicate without idempotence.
    fn is_muted(&self) -> bool {
        self.parked.is_some() || self.unheard >= 2
    }

    fn respond(&mut self, ctx: &mut Ctx, response: Response) {
        if ctx.is_open(self.conn, Side::Server) {
            ctx.respond(self.conn, response);
        } else {
            self.unheard += 1;
        }
    }
}

/// A request in purgatory.
#[derive(Clone, Debug)]
pub(super) enum Parked {
    Fetch(FetchRequest),
    Produce(Vec<AwaitedWrite>),
}

/// What became of a request.
pub(super) enum Served {
    Answer(Response),
    /// For at most that long.
    Park(Parked, Time),
    /// acks=0 gets no answer.
    Silence,
    /// The only way to tell a producer with acks=0 of an error.
    HangUp,
}

impl Broker {
    fn end_session(&mut self, index: usize) {
        self.end_fetch_session(index);
        self.sessions.remove(index);
    }

    pub(super) fn handle_call(&mut self, ctx: &mut Ctx, conn: ConnId, payload: Payload) {
        let index = self.sessions.position_or_insert(conn.serial, || Session::new(conn));
        let session = &mut self.sessions[index];
        match payload {
            Payload::Request(request) if session.is_muted() => session.waiting.push_back(request),
            Payload::Request(request) => return self.serve(ctx, index, request),
            _ => session.closed = true,
        }
        self.serve_waiting(ctx, conn);
    }

    /// Reads on from a connection for as long as it is not muted, and forgets it at the client's close.
    fn serve_waiting(&mut self, ctx: &mut Ctx, conn: ConnId) {
        while let Some(index) = self.sessions.position(conn.serial) {
            let session = &mut self.sessions[index];
            if !session.is_muted()
                && let Some(request) = session.waiting.pop_front()
            {
                self.serve(ctx, index, request);
                continue;
            }
            if session.closed && session.parked.is_none() {
                self.end_session(index);
            }
            return;
        }
    }

    fn serve(&mut self, ctx: &mut Ctx, index: usize, request: Request) {
        let conn = self.sessions[index].conn;
        let served = match request {
            Request::Fetch(request) => self.serve_fetch(ctx, index, request),
            Request::Produce(request) => self.serve_produce(ctx, request),
            Request::ApiVersions => Served::Answer(Response::ApiVersions),
            Request::Metadata => {
                self.image.clone().map_or(Served::HangUp, |image| Served::Answer(Response::Metadata(image)))
            }
            Request::OffsetForLeaderEpoch { partition, current_leader_epoch, leader_epoch } => {
                let end = self
                    .led_log(partition, current_leader_epoch)
                    .map(|log| (current_leader_epoch, log.end_of_epoch(leader_epoch)));
                Served::Answer(Response::OffsetForLeaderEpoch(partition, end))
            }
            Request::ListOffsets { partition, current_leader_epoch, latest } => Served::Answer(Response::ListOffsets(
                partition,
                self.list_offset(partition, current_leader_epoch, latest),
            )),
            _ => Served::HangUp,
        };
        match served {
            Served::Answer(response) => self.sessions[index].respond(ctx, response),
            Served::Silence => {}
            Served::HangUp => {
                ctx.close(conn, Side::Server);
                self.end_session(index);
            }
            Served::Park(parked, wait) => {
                match &parked {
                    Parked::Fetch(request) => {
                        for position in self.sessions[index].fetch.active.clone() {
                            self.watch(request.partitions[position as usize].partition, conn);
                        }
                    }
                    Parked::Produce(writes) => writes.iter().for_each(|write| self.watch(write.result.partition, conn)),
                }
                let (session, deadline) = (&mut self.sessions[index], ctx.now + wait.max(TICK));
                session.parked = Some((parked, deadline));
                session.alarm.set(ctx, deadline, Timer::Parked(conn));
            }
        }
    }

    fn watch(&mut self, partition: PartitionIx, conn: ConnId) {
        if let Some(slot) = self.disk.slot(partition) {
            self.replicas[slot].watch(conn);
        }
    }

    /// Answers the parked requests that this input has made answerable, and those that their successors do in turn.
    pub(super) fn complete_parked(&mut self, ctx: &mut Ctx) {
        let mut done = 0;
        while done < self.stirred.len() {
            // One request may watch thousands of the stirred partitions; a round looks at it once.
            self.stir_round += 1;
            for position in std::mem::replace(&mut done, self.stirred.len())..done {
                self.wake_watchers(ctx, self.stirred[position]);
            }
        }
        self.stirred.clear();
    }

    fn wake_watchers(&mut self, ctx: &mut Ctx, slot: usize) {
        for conn in std::mem::take(&mut self.replicas[slot].watchers) {
            let Some(index) = self.sessions.position(conn.serial) else { continue };
            if std::mem::replace(&mut self.sessions[index].stir_round, self.stir_round) != self.stir_round {
                self.try_complete(ctx, conn);
            }
            if self.sessions.get(index).is_some_and(|session| session.conn == conn && session.parked.is_some()) {
                self.replicas[slot].watch(conn);
            }
        }
    }

    pub(super) fn try_complete(&mut self, ctx: &mut Ctx, conn: ConnId) {
        let Some(index) = self.sessions.position(conn.serial) else { return };
        let Some((mut parked, deadline)) = self.sessions[index].parked.take() else { return };
        let expired = deadline <= ctx.now;
        let response = match &mut parked {
            Parked::Fetch(request) => {
                (expired || self.can_answer_fetch(index, request)).then(|| self.read_for_fetch(ctx, index, request))
            }
            Parked::Produce(writes) => self.settle_writes(ctx, writes, expired),
        };
        let Some(response) = response else {
            let session = &mut self.sessions[index];
            session.parked = Some((parked, deadline));
            return session.alarm.set(ctx, deadline, Timer::Parked(conn));
        };
        self.sessions[index].respond(ctx, response);
        self.serve_waiting(ctx, conn);
    }
}
