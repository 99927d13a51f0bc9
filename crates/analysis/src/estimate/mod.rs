//! How long a move takes at a throttle, by arithmetic, for moves that are too large to play.
//!
//! Each budget that the copies pass through is first charged with the writes that go on. What is left of it copies the
//! backlog, and the slowest budget decides. The charges are taken to last until the end, so where partitions differ
//! much, a move can end sooner.

mod budgets;
mod tell;
mod traffic;

use isrlab_engine::{BrokerIx, Brokers, NEVER, SECOND, Spec, Time};

/// The moves of a scenario's first moment that adds a replica.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MoveEstimate {
    pub at: Time,
    /// The scenario's own, in bytes a second.
    pub throttle: Option<u64>,
    /// How many new replicas are filled, and with how many bytes between them.
    pub replicas: usize,
    pub bytes: u64,
    /// New replicas of a partition that has no running leader to copy from. The figures leave them out.
    pub without_leader: usize,
    /// The brokers that get a replica and do not run. The time counts from when they do.
    pub waits_for: Brokers,
    /// Later lines that move, cancel or throttle, which the figures leave out.
    pub later_lines: Vec<u32>,
    budgets: Vec<Budget>,
}

/// What holds a move back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Bottleneck {
    LeaderThrottle(BrokerIx),
    FollowerThrottle(BrokerIx),
    /// From a leader to a new follower, with the round trip of each fetch.
    Link(BrokerIx, BrokerIx),
    NetworkOut(BrokerIx),
    NetworkIn(BrokerIx),
    Disk(BrokerIx),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Budget {
    what: Bottleneck,
    /// Bytes a second; `None` is the throttle.
    capacity: Option<u64>,
    /// Bytes a second that new writes take of it.
    steady: u64,
    backlog: u64,
}

impl MoveEstimate {
    /// `None` if no timed line adds a replica.
    pub fn of(spec: &Spec) -> Option<Self> {
        budgets::estimate(spec)
    }

    /// `NEVER` if the writes use up a budget. With nothing to copy there is no bottleneck.
    pub fn duration(&self, throttle: Option<u64>) -> (Time, Option<Bottleneck>) {
        let time = |budget: &Budget| {
            let spare = budget.capacity.or(throttle)?.saturating_sub(budget.steady);
            let span = (u128::from(budget.backlog) * SECOND as u128).checked_div(spare.into());
            Some((span.map_or(NEVER, |span| span.min(NEVER as u128 - 1) as Time), Some(budget.what)))
        };
        self.budgets.iter().filter_map(time).max_by_key(|it| it.0).unwrap_or((0, None))
    }

    /// What the writes alone take of the throttle. Only a throttle above this is sure to finish.
    pub fn lowest_throttle(&self) -> u64 {
        self.throttled().map(|budget| budget.steady).max().unwrap_or(0)
    }

    /// The throttle at which the move takes that long; `None` if it takes longer even without one.
    pub fn throttle_for(&self, span: Time) -> Option<u64> {
        let needed = |it: &Budget| {
            let copying = (u128::from(it.backlog) * SECOND as u128).div_ceil(span.max(1) as u128);
            it.steady.saturating_add(copying.clamp(1, u64::MAX.into()) as u64)
        };
        self.throttled().map(needed).max().filter(|_| self.duration(None).0 <= span)
    }

    fn throttled(&self) -> impl Iterator<Item = &Budget> {
        self.budgets.iter().filter(|budget| budget.capacity.is_none())
    }
}
