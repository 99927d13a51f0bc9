//! What a follower keeps of its fetching.

use crate::ctx::{Ctx, TICK};
use crate::ids::{BrokerIx, Offset, PartitionIx, Time};
use crate::image::Image;

/// A replica's place in a fetcher.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Following {
    pub leader: BrokerIx,
    /// Which of the `num.replica.fetchers` for that leader.
    pub number: u16,
    /// In the list that the fetcher asks for, unless it is paused.
    pub position: usize,
    /// Set by an error, and until the next good response.
    pub paused_until: Option<Time>,
    /// The leader's watermark and log start as last heard.
    pub known: (Offset, Offset),
    /// How far the leader's watermark was ahead in the last good response.
    pub lag: Offset,
    /// Its own opinion, by the last response, which decides whether a throttle holds it back.
    pub is_in_sync: bool,
}

impl Following {
    pub fn new(image: &Image, partition: PartitionIx, leader: BrokerIx) -> Self {
        let number = (partition.0 % image.configs.replica_fetchers.max(1)) as u16;
        Self { leader, number, position: 0, paused_until: None, known: (0, 0), lag: 0, is_in_sync: false }
    }

    pub fn pause(&mut self, ctx: &Ctx) {
        self.paused_until = Some(ctx.now + ctx.spec.cluster.replica_fetch_backoff.max(TICK));
    }
}
