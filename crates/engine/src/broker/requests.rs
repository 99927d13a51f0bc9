//! Serving each connection's requests in order, and completing those that are parked.

use smallvec::SmallVec;

use super::connections::{Connection, Parked, Served};
use super::partition::Watcher;
use super::state::Broker;
use crate::ctx::{Ctx, TICK};
use crate::ids::{MessageId, PartitionIx, Time};
use crate::message::{ErrorCode, Payload, Request, Response};
use crate::world::{ConnId, Side, Timer};

/// `index` is a connection's place in `Connections::by_serial`.
impl Broker {
    pub(super) fn handle_call(&mut self, ctx: &mut Ctx, conn: ConnId, id: MessageId, payload: Payload) {
        let index = self.connections.by_serial.position_or_insert(conn.serial, || Connection::new(conn));
        let connection = &mut self.connections.by_serial[index];
        match payload {
            Payload::Request(request) if connection.is_muted() => connection.waiting.push_back((id, request)),
            Payload::Request(request) => return self.serve(ctx, index, id, request),
            _ => connection.closed = true,
        }
        self.serve_waiting(ctx, conn);
    }

    /// Reads on from a connection for as long as it is not muted, and forgets it at the client's close.
    fn serve_waiting(&mut self, ctx: &mut Ctx, conn: ConnId) {
        while let Some(index) = self.connections.by_serial.position(conn.serial) {
            let connection = &mut self.connections.by_serial[index];
            if !connection.is_muted()
                && let Some((id, request)) = connection.waiting.pop_front()
            {
                self.serve(ctx, index, id, request);
                continue;
            }
            if connection.closed && connection.parked.is_none() {
                self.forget_connection(index);
            }
            return;
        }
    }

    fn forget_connection(&mut self, index: usize) {
        self.connections.by_serial.remove(index).end_fetch_session(&mut self.partitions);
    }

    fn serve(&mut self, ctx: &mut Ctx, index: usize, id: MessageId, request: Request) {
        self.connections.by_serial[index].serving = id;
        let hosted = |partition| self.partitions.find(partition).ok_or(ErrorCode::NotLeaderOrFollower);
        let served = match request {
            Request::Fetch(request) => self.receive_fetch(ctx, index, request),
            Request::OffsetCommit { partition, commit } => self.serve_commit(ctx, partition, commit),
            Request::OffsetFetch { consumer } => Served::Answer(Response::OffsetFetch(
                self.committed_offsets(ctx, consumer).ok_or(ErrorCode::NotCoordinator),
            )),
            Request::Produce(request) => self.serve_produce(ctx, request),
            Request::ApiVersions => Served::Answer(Response::ApiVersions),
            Request::Metadata => {
                self.image.clone().map_or(Served::HangUp, |image| Served::Answer(Response::Metadata(image)))
            }
            Request::OffsetForLeaderEpoch { partition, current_leader_epoch, leader_epoch } => {
                let log = hosted(partition).and_then(|hosted| hosted.led_log(current_leader_epoch));
                let end = log.map(|log| (current_leader_epoch, log.end_of_epoch(leader_epoch)));
                Served::Answer(Response::OffsetForLeaderEpoch(partition, end))
            }
            Request::ListOffsets { partition, current_leader_epoch, latest } => {
                let offset = hosted(partition).and_then(|hosted| hosted.list_offset(current_leader_epoch, latest));
                Served::Answer(Response::ListOffsets(partition, offset))
            }
            _ => Served::HangUp,
        };
        self.act_on(ctx, index, served);
    }

    fn act_on(&mut self, ctx: &mut Ctx, index: usize, served: Served) {
        match served {
            Served::Answer(response) => self.connections.by_serial[index].respond(ctx, response),
            Served::Silence => {}
            Served::HangUp => {
                ctx.close(self.connections.by_serial[index].id, Side::Server);
                self.forget_connection(index);
            }
            Served::Park(parked, wait) => self.park(ctx, index, parked, ctx.now + wait.max(TICK)),
        }
    }

    fn park(&mut self, ctx: &mut Ctx, index: usize, parked: Parked, deadline: Time) {
        let connection = &mut self.connections.by_serial[index];
        let mut watch =
            |partition| self.partitions.find_mut(partition).into_iter().for_each(|it| it.watch(connection.id));
        match &parked {
            Parked::Fetch(request) => connection.active_partitions(request).for_each(|wanted| watch(wanted.partition)),
            Parked::Produce(writes) => {
                for write in writes {
                    match self.partitions.find_mut(write.result.partition) {
                        // The change that it awaits will weed the list, so a list of thousands need not be searched.
                        Some(led) if write.awaits.is_some() => {
                            led.watchers.push(Watcher { conn: connection.id, sleeps_until: 0 })
                        }
                        Some(hosted) => hosted.watch(connection.id),
                        None => {}
                    }
                }
            }
            Parked::Commit { partition, .. } => watch(*partition),
            Parked::Unread(_) => {}
        }
        connection.parked = Some((parked, deadline));
        connection.alarm.set(ctx, deadline, Timer::Parked(connection.id));
    }

    /// Answers the parked requests that this input has made answerable, and those that their successors do in turn.
    pub fn complete_parked(&mut self, ctx: &mut Ctx) {
        let mut done = 0;
        while done < self.connections.changed.len() {
            // One request may watch thousands of the changed partitions; a round looks at it once.
            self.connections.round += 1;
            let news = self.connections.news;
            for position in std::mem::replace(&mut done, self.connections.changed.len())..done {
                self.wake_watchers(ctx, self.connections.changed[position], news);
            }
        }
        self.connections.changed.clear();
    }

    /// `news` is `Connections::news` at the start of this round.
    fn wake_watchers(&mut self, ctx: &mut Ctx, partition: PartitionIx, news: u64) {
        let Some(place) = self.partitions.position(partition) else { return };
        let (hosted, now) = (&mut self.partitions[place], ctx.now);
        let watched_since = std::mem::replace(&mut hosted.watched_since, news);
        // How many of the first are writes that nothing since the last look can have answered.
        let asleep = |watchers: &[Watcher], news: u64| {
            if watched_since == news { watchers.iter().take_while(|it| it.sleeps_until > now).count() } else { 0 }
        };
        let first_awake = asleep(&hosted.watchers, self.connections.news);
        let watchers = SmallVec::<[Watcher; 8]>::from_slice(&hosted.watchers[first_awake..]);
        hosted.watchers.truncate(first_awake);
        self.connections.walk += 1;
        let (mut rest, walk, round) = (&watchers[..], self.connections.walk, self.connections.round);
        loop {
            if let count @ 1.. = asleep(rest, self.connections.news) {
                self.partitions[place].watchers.extend_from_slice(&rest[..count]);
                rest = &rest[count..];
            }
            let Some(&Watcher { conn, .. }) = rest.split_off_first() else { return };
            let Some(index) = self.connections.by_serial.position(conn.serial) else { continue };
            let connection = &mut self.connections.by_serial[index];
            if std::mem::replace(&mut connection.walk, walk) == walk {
                continue;
            }
            if std::mem::replace(&mut connection.round, round) != round {
                self.try_complete(ctx, conn);
            }
            let connection = self.connections.by_serial.get(index).filter(|it| it.id == conn);
            if let Some((parked, deadline)) = connection.and_then(|it| it.parked.as_ref()) {
                let sleeps_until = if matches!(parked, Parked::Produce(_)) { *deadline } else { 0 };
                self.partitions[place].watchers.push(Watcher { conn, sleeps_until });
            }
        }
    }

    pub(super) fn try_complete(&mut self, ctx: &mut Ctx, conn: ConnId) {
        let Some(index) = self.connections.by_serial.position(conn.serial) else { return };
        let Some((mut parked, deadline)) = self.connections.by_serial[index].parked.take() else { return };
        let expired = deadline <= ctx.now;
        let response = match &mut parked {
            Parked::Unread(request) if expired => {
                let served = self.serve_fetch(ctx, index, request.clone());
                self.act_on(ctx, index, served);
                return self.serve_waiting(ctx, conn);
            }
            Parked::Unread(_) => None,
            Parked::Fetch(request) => self.answer_fetch(ctx, index, request, expired),
            &mut Parked::Commit { partition, end } => self.settle_commit(ctx, partition, end, expired),
            Parked::Produce(writes) => self.settle_writes(ctx, writes, expired),
        };
        let connection = &mut self.connections.by_serial[index];
        let Some(response) = response else {
            connection.parked = Some((parked, deadline));
            return connection.alarm.set(ctx, deadline, Timer::Parked(conn));
        };
        connection.respond(ctx, response);
        self.connections.news += u64::from(matches!(parked, Parked::Produce(_)));
        self.serve_waiting(ctx, conn);
    }
}
