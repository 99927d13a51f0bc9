//! Beats for records that go: lost after an acknowledgement, truncated, or gone from under a consumer.

use isrlab_engine::{Acks, Event, EventId, Node, RecordRef, Truncation, TruncationCause};

use super::beat::{BeatKind, Source};
use super::narrator::{Narrator, Telling};
use super::observations::Loss;
use crate::run::Departure;
use crate::words::{self, Tone, agree};

impl Narrator<'_> {
    pub(super) fn tell_loss(&mut self, loss: &Loss) {
        let (Some(&first), Some(&last)) = (loss.records.first(), loss.records.last()) else { return };
        let (count, producer) = (loss.records.len(), &self.spec.producers[first.producer.index()]);
        let causes = match loss.departure {
            Departure::RemovedBy(event) => self.log.why_lost(self.partition, event),
            Departure::NeverArrived { acknowledger } => {
                self.log.why_never_in_log(self.spec, (first.producer, self.partition), acknowledger, self.now)
            }
            Departure::Unknown => Vec::new(),
        };
        let whose = if self.has_several_producers() { format!(" of {}", producer.name) } else { String::new() };
        // Another cluster or a backup may still have them.
        let here = if self.spec.recovery.relays().next().is_some() { " from this cluster" } else { "" };
        let when = match self.run.clock(loss.until) {
            until if until != self.run.clock(self.now) => format!(", from now until {until}"),
            _ => String::new(),
        };
        let headline = format!(
            "{}{whose} {} lost{here}{when}.",
            words::count(count, "acknowledged record"),
            agree(count, "is", "are")
        );
        let them = agree(count, "it", "them");
        let mut read = String::new();
        for (reader, is_relay) in [("A consumer", false), ("A mirror or backup", true)] {
            let is_such = |consumer| self.spec.recovery.partner_of(consumer).is_some() == is_relay;
            match loss.records.iter().filter(|&&name| self.run.ledger.readers_of(name).any(is_such)).count() {
                0 => {}
                some if some == count => read += &format!(" {reader} had read {them}."),
                some => read += &format!(" {reader} had read {} of them.", words::number(some as u64)),
            }
        }
        match loss.records.iter().filter(|&&name| !self.run.stays_lost(name)).count() {
            0 => {}
            some if some == count => read += &format!(" At the end of the run a copy of {them} survives."),
            some => read += &format!(" At the end of the run copies of {} survive.", words::number(some as u64)),
        }
        let reason = self.loss_reason(loss.departure, producer.config.acks, them);
        let detail = format!("{}. {reason}{read}", which_records(first, last, count));
        self.tell(
            Source::Loss(loss.until),
            &causes,
            Telling { kind: BeatKind::Loss, tone: Tone::Bad, headline, detail },
        );
    }

    fn loss_reason(&self, departure: Departure, acks: Acks, them: &str) -> String {
        let how = match departure {
            Departure::RemovedBy(event) => match self.log.event(event) {
                Event::Truncated(truncation) => {
                    let what = if truncation.cause == TruncationCause::Wipe { "disk" } else { "page cache" };
                    format!("The leader's copy went with its {what}, and no replica that has {them} leads after that.")
                }
                _ => format!("The new leader's log does not have {them}."),
            },
            Departure::NeverArrived { acknowledger } if acks != Acks::Zero => {
                let name = words::capital(self.broker(acknowledger));
                return format!("{name} took {them} when it was no longer the leader, and did not know.");
            }
            Departure::NeverArrived { .. } if self.run.end() - self.now < self.spec.healthy_write_time() => {
                format!("The run ends {} later, before the leader has {them}.", words::span(self.run.end() - self.now))
            }
            Departure::NeverArrived { .. } | Departure::Unknown => format!("The leader's log does not have {them}."),
        };
        match acks {
            Acks::Zero => format!("With acks=0 a record counts as delivered once it is sent. {how}"),
            Acks::One => format!("With acks=1 a leader waits for no follower. {how}"),
            Acks::All => how,
        }
    }

    pub(super) fn tell_truncation(&mut self, id: EventId, truncation: &Truncation) {
        let Truncation { broker, from, to, high_watermark, cause, .. } = *truncation;
        if from <= to {
            return;
        }
        let (name, records) = (self.broker(broker), words::count(from - to, "record"));
        let (headline, detail) = match cause {
            TruncationCause::Diverged { leader, .. } | TruncationCause::OutOfRange { leader } => {
                let committed = match high_watermark - to {
                    ..=0 => String::new(),
                    seen if seen == from - to => {
                        format!(" It had seen {} committed.", agree(seen as usize, "it", "them"))
                    }
                    seen => format!(" It had seen {} of them committed.", words::number(seen as u64)),
                };
                let leader = self.broker(leader);
                (
                    format!("{name} truncates {records}."),
                    format!(
                        "from offset {to} on, its log differs from that of the leader, {leader}, whose log always wins.{committed}"
                    ),
                )
            }
            TruncationCause::PowerOff => (
                format!("{name} loses its copy of {records} with the power."),
                format!(
                    "from offset {to} on, its log was only in the page cache, and had not been written to the disk."
                ),
            ),
            TruncationCause::Wipe => (format!("{name} loses its copy of {records} with the disk."), String::new()),
        };
        self.tell_event(id, Telling { kind: BeatKind::Truncation, tone: Tone::Warn, headline, detail });
    }

    pub(super) fn tell_consumer(&mut self, id: EventId, event: &Event) {
        let (consumer, move_made, detail) = match *event {
            Event::ConsumerRewound { consumer, from, to, .. } => (
                consumer,
                format!("moves back from offset {from} to {to}"),
                "records that it had read are not in the new leader's log.",
            ),
            Event::ConsumerReset { consumer, from: 0, to, .. }
                if self.causes(id).any(|it| matches!(it.1, Event::Process { .. } | Event::Coordination { .. })) =>
            {
                (
                    consumer,
                    to.map_or("cannot begin".into(), |to| format!("begins at offset {to}")),
                    "no offset is kept for it, so auto.offset.reset decides.",
                )
            }
            Event::ConsumerReset { consumer, from, to: Some(to), .. } => (
                consumer,
                format!("jumps from offset {from} to {to}"),
                "the leader's log does not have its place, so auto.offset.reset decides.",
            ),
            Event::ConsumerReset { consumer, from, to: None, .. } => (
                consumer,
                format!("stops at offset {from}"),
                "the leader's log does not have its place, and auto.offset.reset is none.",
            ),
            _ => return,
        };
        let headline = format!("{} {move_made}.", words::node(self.spec, Node::Consumer(consumer)));
        self.tell_event(id, Telling { kind: BeatKind::Other, tone: Tone::Warn, headline, detail: detail.into() });
    }
}

/// A producer's records go to its partitions in turn, so those between the first and the last need not all be lost.
fn which_records(first: RecordRef, last: RecordRef, count: usize) -> String {
    let (from, to) = (words::record(first), words::record(last));
    match count {
        1 => format!("record {from}"),
        _ if first.id as usize + count == last.id as usize + 1 => format!("records {from} to {to}"),
        _ => format!("the first is {from}, and the last {to}"),
    }
}
