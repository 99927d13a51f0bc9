//! The program round a producer: it makes records at a rate, and may keep failed ones to send again.
//!
//! It has one thread. While `send()` blocks it makes no records, and afterwards it catches up with its schedule.

use std::collections::VecDeque;

use crate::ids::{NEVER, RecordId, RecordRef, SECOND, Time};
use crate::spec::Rate;

const RESEND_DELAY: Time = SECOND;

/// A record and the number of its partition.
pub(super) type Record = (RecordId, usize);

/// What the application hands to `send()`.
pub(super) enum Due {
    New(RecordId),
    Again(Record),
    /// A mirror's or a backup's copy of this record.
    Forwarded(Record, RecordRef),
}

#[derive(Clone, Debug)]
pub(super) struct Application {
    pub rate: Rate,
    rate_since: Time,
    made_at_rate: u64,
    next_at_rate: Time,
    /// What is left to make of the bursts asked for.
    pub burst: u64,
    made: RecordId,
    /// What a mirror or a backup has to copy, each with its partition number.
    pub to_forward: VecDeque<(usize, RecordRef)>,
    /// Failed records, each with when to send it again.
    kept: VecDeque<(Time, Record)>,
    /// The record that `send()` blocks on, and when it gives up.
    pub blocked: Option<(Record, Time)>,
}

impl Application {
    pub fn new(rate: Rate) -> Self {
        let kept = VecDeque::new();
        let mut application = Self {
            rate,
            rate_since: 0,
            made_at_rate: 0,
            next_at_rate: NEVER,
            burst: 0,
            made: 0,
            to_forward: VecDeque::new(),
            kept,
            blocked: None,
        };
        application.set_rate(0, rate);
        application
    }

    /// A new process has lost what the old one held, and numbers its records on from the last that was made.
    pub fn restarted(&self, now: Time) -> Self {
        let mut application = Self { made: self.made, ..Self::new(self.rate) };
        application.set_rate(now, self.rate);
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

    pub fn take_due(&mut self, now: Time) -> Option<Due> {
        if self.kept.front().is_some_and(|&(at, _)| at <= now) {
            return self.kept.pop_front().map(|(_, record)| Due::Again(record));
        }
        if let Some((number, original)) = self.to_forward.pop_front() {
            self.made += 1;
            return Some(Due::Forwarded((self.made - 1, number), original));
        }
        if self.burst > 0 {
            self.burst -= 1;
        } else if self.next_at_rate <= now {
            self.made_at_rate += 1;
            self.plan();
        } else {
            return None;
        }
        self.made += 1;
        Some(Due::New(self.made - 1))
    }

    pub fn keep(&mut self, now: Time, record: Record) {
        self.kept.push_back((now + RESEND_DELAY, record));
    }

    /// When it next does something by itself.
    pub fn next_due(&self) -> Time {
        match self.blocked {
            Some((_, gives_up_at)) => gives_up_at,
            None if self.burst > 0 || !self.to_forward.is_empty() => 0,
            None => self.kept.front().map_or(NEVER, |&(at, _)| at).min(self.next_at_rate),
        }
    }
}
