//! What is due when. Ties go to whatever was scheduled first.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::ids::{NEVER, Node, Time};
use crate::message::Payload;
use crate::net::{ConnId, Lane, Side};
use crate::spec::Action;

const SLOT_BITS: u32 = 27;
/// Leaves 40 bits for the serial number, and the 61 that `NEVER` needs.
const TIME_SHIFT: u32 = 67;

#[derive(Clone, Debug)]
pub(crate) enum Job {
    /// Void unless the node's process is still in that `life`.
    Timer {
        node: Node,
        life: u32,
        timer: Timer,
    },
    Arrival {
        conn: ConnId,
        to: Side,
        payload: Payload,
    },
    Resend {
        conn: ConnId,
        from: Side,
    },
    /// A request that a voter held back is handed to it again.
    Input {
        node: Node,
        input: Box<Input>,
    },
    ReviewQuorum,
    /// An admin tool tries again.
    Retry {
        line: u32,
        action: Box<Action>,
        deadline: Time,
    },
}

/// What a state machine is handed.
#[derive(Clone, Debug)]
pub(crate) enum Input {
    Timer(Timer),
    /// On a connection that it opened for `lane`.
    Reply {
        lane: Lane,
        conn: ConnId,
        payload: Payload,
    },
    /// On a connection that it accepted.
    Call {
        conn: ConnId,
        payload: Payload,
    },
    /// SIGTERM.
    Terminate,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Timer {
    /// The JVM is up.
    Booted,
    /// Something may be due on the connections of this lane.
    Lane(Lane),
    /// A parked request may have timed out.
    Parked(ConnId),
    LogsLoaded,
    IsrCheck,
    WatermarkCheckpoint,
    /// The controller's tasks, each void once the quorum has moved to another term.
    SessionCheck {
        term: u32,
    },
    ElectPreferred {
        term: u32,
    },
    ElectUnclean {
        term: u32,
    },
    /// A client's I/O loop wakes.
    Poll,
    /// A producer's application may have a record to send.
    Application,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Agenda {
    /// Time, serial number and slot in `jobs`, packed in that order: one comparison a step keeps the heap fast.
    order: BinaryHeap<Reverse<u128>>,
    jobs: Vec<Option<Job>>,
    free: Vec<u32>,
    serial: u64,
}

impl Agenda {
    pub fn push(&mut self, at: Time, job: Job) {
        let slot = self.free.pop().unwrap_or_else(|| {
            self.jobs.push(None);
            self.jobs.len() as u32 - 1
        });
        self.jobs[slot as usize] = Some(job);
        self.serial += 1;
        self.order.push(Reverse(
            (at.min(NEVER) as u128) << TIME_SHIFT | u128::from(self.serial) << SLOT_BITS | u128::from(slot),
        ));
    }

    pub fn next_time(&self) -> Time {
        self.order.peek().map_or(NEVER, |Reverse(key)| (key >> TIME_SHIFT) as Time)
    }

    pub fn pop(&mut self) -> Option<Job> {
        let slot = (self.order.pop()?.0 % (1 << SLOT_BITS)) as u32;
        self.free.push(slot);
        self.jobs[slot as usize].take()
    }
}
