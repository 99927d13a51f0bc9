//! Beats for how writes fare: stalls, errors, and acknowledgements that come again.

use isrlab_engine::{BrokerIx, Brokers, ErrorCode, FailureReason, Leading, ProducerIx, Time};

use super::beat::{BeatKind, Source};
use super::narrator::{Narrator, Telling};
use crate::run::{ErrorStreak, Stall};
use crate::words::{self, Tone, agree, capital};

impl Narrator<'_> {
    pub(super) fn tell_stall(&mut self, index: usize) {
        let (run, stall) = (self.run, &self.run.stalls[index]);
        let Some(leading) = &stall.belief.leading else { return };
        let detail = match leading.frozen {
            true => format!(
                "{}, so nothing commits and consumers see nothing new.",
                self.too_few(&stall.belief.isr, stall.belief.min_isr, "the leader")
            ),
            false if leading.waiting_for.is_empty() => return,
            false => self.awaited(stall, leading),
        };
        let headline = format!("the high watermark is stuck at offset {}.", stall.high_watermark);
        let telling = Telling { kind: BeatKind::Stall, tone: Tone::Warn, headline, detail };
        self.tell(Source::Stall(index), run.stall_causes(index), telling);
    }

    /// `needer` is what needs the minimum, as the subject of a sentence.
    fn too_few(&self, isr: &[BrokerIx], min_isr: usize, needer: &str) -> String {
        let least = words::spelled_count(min_isr, "replica");
        format!("{needer} needs {least} in the ISR, and has only {}", self.brokers(isr))
    }

    /// Why the leader waits for each follower that holds the watermark.
    fn awaited(&self, stall: &Stall, leading: &Leading) -> String {
        let (members, others): (Brokers, Brokers) =
            leading.waiting_for.iter().copied().partition(|follower| stall.belief.isr.contains(follower));
        let mut sentences = Vec::new();
        if !members.is_empty() {
            let whose = if members.iter().all(|it| self.state.isr.contains(it)) { "the" } else { "the leader's" };
            let (verb, them) = (agree(members.len(), "is", "are"), agree(members.len(), "it", "them"));
            sentences.push(format!(
                "{} {verb} still in {whose} ISR, so no record commits without {them}.",
                self.brokers(&members)
            ));
        }
        for follower in leading.followers.iter().filter(|follower| others.contains(&follower.broker)) {
            let standing = match leading.proposed_isr.as_ref().is_some_and(|isr| isr.contains(&follower.broker)) {
                true => "has been proposed for the ISR".into(),
                false => {
                    let limit = words::limit(self.spec.cluster.replica_lag_time_max);
                    format!("is out of the ISR, but was caught up within the last {limit}")
                }
            };
            sentences.push(format!("{} {standing}, so the leader waits for it.", self.broker(follower.broker)));
            let short = stall.high_watermark - follower.log_end.max(0);
            if short > 0 {
                sentences.push(format!("It is {} short of the high watermark.", words::count(short, "record")));
            }
        }
        sentences.into_iter().map(capital).collect::<Vec<_>>().join(" ")
    }

    pub(super) fn tell_errors(&mut self, streak: &ErrorStreak) {
        let failure = self.log.write_failure(self.partition, streak.producer, streak.error, streak.from);
        let subject = match self.has_several_producers() {
            false => "writes".into(),
            true => format!("writes from {}", self.spec.producers[streak.producer.index()].name),
        };
        let is_refusal = matches!(streak.error, ErrorCode::NotEnoughReplicas | ErrorCode::NotLeaderOrFollower);
        let verb = match (is_refusal, streak.hidden) {
            (true, _) => "are rejected with",
            (false, true) => "are retried after",
            (false, false) => "fail with",
        };
        let reason = failure.map_or(String::new(), |failure| self.failure(streak.error, &failure.reason));
        let retry = if streak.hidden { " The application sees no error while the client retries." } else { "" };
        let telling = Telling {
            kind: BeatKind::Rejection,
            tone: if streak.hidden && streak.error != ErrorCode::NotEnoughReplicas { Tone::Warn } else { Tone::Bad },
            headline: format!("{subject} {verb} {}.", words::error(streak.error)),
            detail: (reason + retry).trim_start().into(),
        };
        self.tell(Source::Rejection(streak.producer, streak.error), failure.map_or(&[], |it| &it.causes), telling);
    }

    fn failure(&self, error: ErrorCode, reason: &FailureReason) -> String {
        let never_sent = |timeout, what| {
            format!(
                "send() waited {} for {what}, all that max.block.ms allows. The record was never sent.",
                words::limit(timeout)
            )
        };
        match *reason {
            FailureReason::TooFewInSync { ref isr, min_isr, .. } => {
                let missing: Brokers = self.replicas.iter().copied().filter(|it| !isr.contains(it)).collect();
                let missing = match missing.len() {
                    0 => String::new(),
                    count => format!(": {} {} missing", self.brokers(&missing), agree(count, "is", "are")),
                };
                let fate = match error {
                    ErrorCode::NotEnoughReplicas => "Nothing is appended.",
                    _ => "The record was appended before the ISR shrank, and stays in the log.",
                };
                format!("{}{missing}. {fate}", self.too_few(isr, min_isr, "acks=all"))
            }
            FailureReason::NotLeader { broker, is_elected: true } => {
                format!("{} has been elected, but has not taken up the lead yet.", self.broker(broker))
            }
            FailureReason::NotLeader { broker, .. } => {
                format!("{}, which the producer wrote to, no longer leads.", self.broker(broker))
            }
            FailureReason::NotReplicated { leader } => {
                format!("{} appended the record, and gave up waiting for it to commit.", self.broker(leader))
            }
            FailureReason::Refused { broker } if error == ErrorCode::OutOfOrderSequenceNumber => {
                format!(
                    "the batch does not follow on from this producer's last one in the log of {}.",
                    self.broker(broker)
                )
            }
            FailureReason::Refused { broker } if error == ErrorCode::MessageTooLarge => {
                format!("the batch is larger than max.message.bytes, so {} appends nothing.", self.broker(broker))
            }
            FailureReason::Refused { broker } => {
                format!("{} refuses the batch, and appends nothing.", self.broker(broker))
            }
            FailureReason::NoAnswer { broker, timeout } => format!(
                "no answer came from {} in {}. The producer cannot know what was appended.",
                self.broker(broker),
                words::limit(timeout)
            ),
            FailureReason::ConnectionLost { broker } => {
                format!(
                    "the connection to {} broke, so the producer cannot know what was appended.",
                    self.broker(broker)
                )
            }
            FailureReason::NoMetadata { timeout } => never_sent(timeout, "the topic's metadata"),
            FailureReason::BufferFull { timeout } => {
                never_sent(timeout, "room in a buffer that is full of unanswered records")
            }
            FailureReason::TooLarge { size, limit, setting } => format!(
                "a record takes {}, over the {} of {setting}. The record was never sent.",
                words::count(size, "byte"),
                words::number(limit)
            ),
            FailureReason::Expired { timeout, was_sent } => format!(
                "the client gives up on a batch after {}, its delivery.timeout.ms. The batch was {}.",
                words::limit(timeout),
                if was_sent { "sent, and never acknowledged" } else { "never sent" }
            ),
        }
    }

    pub(super) fn tell_resumed(&mut self, since: Time, producer: ProducerIx) {
        // A restore's own writes do not end the applications' outage.
        if self.spec.recovery.backups.iter().any(|backup| backup.producer == producer) {
            return;
        }
        let by = self.run.ledger.acknowledger(self.partition, self.now);
        let why = |by| self.log.why_resumed(self.spec, (producer, self.partition), by, since, self.now);
        let causes = by.map_or(Vec::new(), why);
        let detail = format!("none had been for {}.", words::span(self.now - since));
        let headline = "writes are acknowledged again.".into();
        self.tell(Source::None, &causes, Telling { kind: BeatKind::Resumed, tone: Tone::Good, headline, detail });
    }
}
