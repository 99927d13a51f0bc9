//! The leader's side of an incremental fetch session (KIP-227): a fetch costs what has changed, not what it covers.
//!
//! A partition that a follower in the ISR holds in full is *quiet*. Each fetch would only move that follower's clocks,
//! so the leader skips it, and reads the clocks off the session until the partition stirs again.

use smallvec::SmallVec;

use super::Broker;
use super::leader::Progress;
use super::roles::Role;
use crate::ids::{BrokerIx, PartitionIx, Time};
use crate::message::{FetchPartition, FetchRequest};
use crate::net::ConnId;
use crate::view::Follower;

#[derive(Clone, Debug, Default)]
pub(super) struct FetchSession {
    /// Those of a follower's last full request.
    partitions: Vec<PartitionIx>,
    /// The positions there of the partitions that are not quiet, rising.
    pub active: SmallVec<[u32; 4]>,
    last_fetch: Time,
}

/// Where a quiet partition is fetched.
#[derive(Clone, Copy, Debug)]
pub(super) struct Quiet {
    conn: ConnId,
    position: u32,
}

impl Broker {
    /// Notes a fetch's arrival. A full request starts the session afresh.
    pub(super) fn continue_fetch_session(&mut self, now: Time, index: usize, request: &FetchRequest) {
        if !request.incremental || self.sessions[index].fetch.partitions.is_empty() {
            self.end_fetch_session(index);
            let session = &mut self.sessions[index].fetch;
            session.active.extend(0..request.partitions.len() as u32);
            if request.replica.is_some() {
                session.partitions.extend(request.partitions.iter().map(|wanted| wanted.partition));
            }
        }
        self.sessions[index].fetch.last_fetch = now;
    }

    pub(super) fn end_fetch_session(&mut self, index: usize) {
        let (conn, session) = (self.sessions[index].conn, &mut self.sessions[index].fetch);
        session.active.clear();
        for slot in session.partitions.drain(..).filter_map(|partition| self.disk.slot(partition)) {
            let Role::Leader(leadership) = &mut self.replicas[slot].role else { continue };
            for follower in &mut leadership.followers {
                if follower.quiet.take_if(|quiet| quiet.conn == conn).is_some() {
                    follower.seen = caught_up_at(follower.seen, session.last_fetch);
                }
            }
        }
    }

    /// Makes the partition quiet on this connection if the follower lacks nothing. Says whether it did.
    pub(super) fn quieten(
        &mut self,
        slot: usize,
        follower: BrokerIx,
        wanted: &FetchPartition,
        (conn, position): (ConnId, u32),
    ) -> bool {
        let (replica, log) = (&mut self.replicas[slot], &self.disk.logs[slot]);
        let lacks_nothing = (wanted.fetch_offset, wanted.known_high_watermark, wanted.known_log_start_offset)
            == (log.end_offset(), log.high_watermark(), log.start_offset());
        if lacks_nothing
            && replica.state.isr.contains(&follower)
            && let Role::Leader(leadership) = &mut replica.role
            && let Some(progress) = leadership.followers.iter_mut().find(|known| known.seen.broker == follower)
        {
            progress.quiet = Some(Quiet { conn, position });
            return true;
        }
        false
    }

    /// Something about the partition changes, so fetches look at it again, and parked requests may be answerable.
    pub(super) fn stir(&mut self, slot: usize) {
        self.stirred.push(slot);
        self.end_quiet(slot, |_| true);
    }

    pub(super) fn end_quiet(&mut self, slot: usize, concerns: impl Fn(&Progress) -> bool) {
        let count = self.replicas[slot].leadership().map_or(0, |leadership| leadership.followers.len());
        for number in 0..count {
            let Role::Leader(leadership) = &mut self.replicas[slot].role else { return };
            let follower = &mut leadership.followers[number];
            let Some(Quiet { conn, position }) = follower.quiet.filter(|_| concerns(follower)) else { continue };
            follower.quiet = None;
            let Some(index) = self.sessions.position(conn.serial) else { continue };
            let session = &mut self.sessions[index].fetch;
            follower.seen = caught_up_at(follower.seen, session.last_fetch);
            session.active.insert(session.active.partition_point(|&other| other < position), position);
            self.replicas[slot].watch(conn);
        }
    }

    /// What the leader knows of a follower, with the fetches that skipped the partition counted.
    pub(super) fn seen(&self, follower: &Progress) -> Follower {
        let session = follower.quiet.and_then(|quiet| self.sessions.find(quiet.conn.serial));
        session.map_or(follower.seen, |session| caught_up_at(follower.seen, session.fetch.last_fetch))
    }
}

fn caught_up_at(seen: Follower, at: Time) -> Follower {
    Follower { last_fetch: at, last_caught_up: at, ..seen }
}
