//! What is due when. Ties go to whatever was scheduled first.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::address::{Address, ConnId, Side};
use super::input::{Input, Timer};
use crate::cluster::Rolling;
use crate::ids::{NEVER, Origin, Time, TimerId};
use crate::message::Packet;
use crate::recovery::Restoring;
use crate::spec::Action;

const SLOT_BITS: u32 = 27;
/// Leaves 40 bits for the serial number, and the 61 that `NEVER` needs.
const TIME_SHIFT: u32 = 67;

#[derive(Clone, Debug)]
pub(crate) enum Job {
    /// Void if the process has died since it set the timer.
    Timer {
        to: Address,
        deaths: u32,
        timer: Timer,
    },
    Arrival {
        conn: ConnId,
        to: Side,
        packet: Packet,
    },
    Resend {
        conn: ConnId,
        from: Side,
    },
    /// A request that a voter held back is handed to it again.
    Redeliver {
        to: Address,
        origin: Origin,
        input: Box<Input>,
    },
    /// The voters of this node's cluster see whether they have a leader.
    ReviewQuorum(Address),
    /// An admin tool tries again.
    RetryAdmin {
        line: u32,
        action: Box<Action>,
        deadline: Time,
    },
    /// A procedure looks at the cluster again.
    Roll(Box<Rolling>),
    Restore(Box<Restoring>),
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
    /// Returns the id that the job will have if it is a timer.
    pub fn push(&mut self, at: Time, job: Job) -> TimerId {
        let slot = self.free.pop().unwrap_or_else(|| {
            self.jobs.push(None);
            self.jobs.len() as u32 - 1
        });
        self.jobs[slot as usize] = Some(job);
        self.serial += 1;
        self.order.push(Reverse(
            (at.min(NEVER) as u128) << TIME_SHIFT | u128::from(self.serial) << SLOT_BITS | u128::from(slot),
        ));
        TimerId(self.serial as u32)
    }

    pub fn next_time(&self) -> Time {
        self.order.peek().map_or(NEVER, |Reverse(key)| (key >> TIME_SHIFT) as Time)
    }

    pub fn pop(&mut self) -> Option<(TimerId, Job)> {
        let Reverse(key) = self.order.pop()?;
        let slot = (key % (1 << SLOT_BITS)) as u32;
        self.free.push(slot);
        Some((TimerId((key >> SLOT_BITS) as u32), self.jobs[slot as usize].take()?))
    }
}
