//! Bandwidth that many connections share: a host's network card and disk, and the link between the regions.

use crate::ids::{NEVER, SECOND, Time};

/// How long `bytes` take at `rate` bytes a second.
pub(crate) fn transfer_time(bytes: u64, rate: u64) -> Time {
    (u128::from(bytes) * SECOND as u128 / u128::from(rate.max(1))).min(NEVER as u128) as Time
}

/// Simplification: it serves whole messages in the order in which they come.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Pipe {
    /// Bytes a second; `None` is no limit.
    pub rate: Option<u64>,
    /// The timed line that set the rate, if one did.
    pub line: Option<u32>,
    free_at: Time,
}

impl Pipe {
    pub fn new(rate: Option<u64>, line: Option<u32>) -> Self {
        Self { rate, line, free_at: 0 }
    }

    /// Queues the bytes, and returns when they are through.
    #[inline]
    pub fn pass(&mut self, now: Time, bytes: u64) -> Time {
        let Some(rate) = self.rate else { return now };
        self.free_at = (self.free_at.max(now) + transfer_time(bytes, rate)).min(NEVER);
        self.free_at
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct HostPipes {
    pub outgoing: Pipe,
    pub incoming: Pipe,
    pub disk: Pipe,
}
