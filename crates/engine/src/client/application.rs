//! The program round a producer: it makes records at a rate, and may keep failed ones to send again.

use std::collections::VecDeque;

use crate::ids::{NEVER, RecordId, SECOND, Time};
use crate::spec::Rate;

const RESEND_DELAY: Time = SECOND;

/// A record and the number of its partition.
pub(super) type Record = (RecordId, usize);

#[derive(Clone, Debug)]
pub(super) struct Application {
    pub rate: Rate,
    rate_since: Time,
    made_at_rate: u64,
    next_at_rate: Time,
    made: RecordId,
    /// Failed records, each with when to send it again.
    kept: VecDeque<(Time, Record)>,
    /// Records handed to `send()`, which blocks on the first while the buffer is full.
    pub unsent: VecDeque<Record>,
    pub blocked_since: Option<Time>,
}

impl Application {
    pub fn new(rate: Rate) -> Self {
        let (kept, unsent) = (VecDeque::new(), VecDeque::new());
        let mut application = Self {
            rate,
            rate_since: 0,
            made_at_rate: 0,
            next_at_rate: NEVER,
            made: 0,
            kept,
            unsent,
            blocked_since: None,
        };
        application.set_rate(0, rate);
        application
    }

    pub fn set_rate(&mut self, now: Time, rate: Rate) {
        (self.rate, self.rate_since, self.made_at_rate) = (rate, now, 0);
        self.plan();
    }

    fn plan(&mut self) {
        self.next_at_rate = if self.rate.0 == 0 {
            NEVER
        } else {
            self.rate_since + self.rate.span_of_halves(2 * self.made_at_rate + 1)
        };
    }

    /// How many new records the steady rate calls for by now. Kept records that are due go to `unsent`.
    pub fn take_due(&mut self, now: Time) -> u32 {
        while let Some(&(_, record)) = self.kept.front().filter(|(at, _)| *at <= now) {
            self.kept.pop_front();
            self.unsent.push_back(record);
        }
        let mut due = 0;
        while self.next_at_rate <= now {
            (due, self.made_at_rate) = (due + 1, self.made_at_rate + 1);
            self.plan();
        }
        due
    }

    pub fn next_id(&mut self) -> RecordId {
        self.made += 1;
        self.made - 1
    }

    pub fn keep(&mut self, now: Time, record: Record) {
        self.kept.push_back((now + RESEND_DELAY, record));
    }

    pub fn next_due(&self) -> Time {
        self.kept.front().map_or(NEVER, |&(at, _)| at).min(self.next_at_rate)
    }
}
