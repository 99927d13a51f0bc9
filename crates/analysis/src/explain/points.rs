//! A beat at length: what a caption has no room for.

use isrlab_engine::rules::Elected;
use isrlab_engine::{
    BrokerIx, Candidate, ErrorCode, Event, FailureReason, LONG_AGO, Node, PartitionChange, PartitionIx, ProducerIx,
    Spec, Status, Time, Trigger, TruncationCause,
};

use super::situation::{unfit, why_out};
use super::standings::Standings;
use super::story::{Beat, BeatKind, Source};
use crate::run::{Run, Stall};
use crate::words::{self, capital};

impl Run {
    /// Further points on a beat of this partition's story, a sentence or two each.
    pub fn explain(&self, partition: PartitionIx, beat: &Beat) -> Vec<String> {
        let spec = self.spec();
        let points = match beat.source {
            Source::Event(index) => match &self.events[index].1 {
                Event::PartitionChanged(change) => match beat.kind {
                    _ if change.trigger == Trigger::TopicDeleted => Vec::new(),
                    BeatKind::Election | BeatKind::Offline => {
                        candidates(spec, change, &Standings::before(self, partition, index))
                    }
                    BeatKind::Shrink => shrink(spec, change),
                    _ => Vec::new(),
                },
                Event::Truncated(truncation) => match truncation.cause {
                    TruncationCause::Diverged { at, .. } => vec![format!(
                        "it fetched at offset {}. The leader answered that epoch {} ends at offset {} in its own log.",
                        truncation.from, at.epoch, at.end_offset
                    )],
                    _ => Vec::new(),
                },
                _ => Vec::new(),
            },
            Source::Stall(index) => stall(self, &self.stalls[index]),
            Source::Rejection(producer, ErrorCode::NotEnoughReplicas) => self.outsiders(partition, producer, beat.at),
            _ => Vec::new(),
        };
        points.into_iter().map(capital).collect()
    }

    /// How each replica stands that was missing from the ISR when the leader refused the write.
    fn outsiders(&self, partition: PartitionIx, producer: ProducerIx, at: Time) -> Vec<String> {
        let failure = self.cause_log().write_failure(partition, producer, ErrorCode::NotEnoughReplicas, at);
        let Some(FailureReason::TooFewInSync { isr, .. }) = failure.map(|it| &it.reason) else { return Vec::new() };
        let (sim, spec) = (self.sim_at(at), self.spec());
        let reason = |&broker: &BrokerIx| match sim.metadata().partition(partition).isr.contains(&broker) {
            true => format!("{} has only just rejoined the ISR.", words::broker(spec, broker)),
            false => format!(
                "{} is not in the ISR. {}",
                words::broker(spec, broker),
                capital(why_out(&sim, partition, broker))
            ),
        };
        let outsiders = sim.metadata().replicas(partition).iter().filter(|broker| !isr.contains(broker));
        outsiders
            .map(reason)
            .chain(["what counts is the size of the ISR, not how many brokers are up.".into()])
            .collect()
    }
}

/// Each replica, in the order in which the controller weighs them.
fn candidates(spec: &Spec, change: &PartitionChange, standings: &Standings) -> Vec<String> {
    let verdict = |&broker: &BrokerIx| {
        let (status, candidate) = (standings.status(Node::Broker(broker)), change.candidate(broker));
        let reason = match candidate {
            Candidate::Taken => taken(change.elected).into(),
            Candidate::Leaving => match change.trigger {
                Trigger::Fenced(_) => "it has just been fenced".into(),
                Trigger::Registered { .. } => "it has only just registered, and is still fenced".into(),
                _ => "it is shutting down".into(),
            },
            Candidate::Inactive { is_in_sync } => {
                let standing = match status {
                    Status::Stopping if !standings.is_fenced(broker) => "shutting down".into(),
                    _ if !standings.is_fenced(broker) => format!("{} after asking to shut down", words::status(status)),
                    Status::Running => "up, but fenced".into(),
                    _ => format!("{} and fenced", words::status(status)),
                };
                format!(
                    "it is {standing}, {}",
                    if is_in_sync { "though it could lead otherwise" } else { "and out of the ISR" }
                )
            }
            Candidate::ComesLater => "it comes later in assignment order".into(),
            Candidate::OutOfSync if change.new.leader.is_none() => unfit(spec, &change.new, broker),
            Candidate::OutOfSync => "it is not in the ISR".into(),
        };
        // The controller knows only who is fenced, which is not who runs.
        let is_unnoticed = change.active.contains(&broker) && (!status.is_alive() || status == Status::Paused);
        let truth = match is_unnoticed && candidate != Candidate::Leaving {
            true => format!(" It is in fact {}, but the controller has not noticed yet.", words::status(status)),
            false => String::new(),
        };
        let outcome = if candidate == Candidate::Taken { "taken" } else { "passed over" };
        format!("{} is {outcome}: {reason}.{truth}", words::broker(spec, broker))
    };
    change.replicas.iter().map(verdict).collect()
}

fn taken(how: Option<Elected>) -> &'static str {
    match how {
        Some(Elected::Preferred) => "first in assignment order, and in the ISR",
        Some(Elected::FromElr) => "the ISR is empty, and it is the first member of the ELR that is not fenced",
        Some(Elected::LastKnownLeader) => "the ISR and the ELR are empty, and it led last",
        Some(Elected::Unclean) => {
            "the first replica in assignment order that is not fenced. Log length is not looked at"
        }
        Some(Elected::FromIsr) | None => "not fenced, in the ISR, and first of those in assignment order",
    }
}

fn shrink(spec: &Spec, change: &PartitionChange) -> Vec<String> {
    let (limit, period) = (spec.cluster.replica_lag_time_max, spec.cluster.isr_check_period());
    let mut points = vec![match change.trigger {
        Trigger::AlterPartition if spec.cluster.replica_lag_max_messages.is_some() => {
            "under the retired replica.lag.max.messages, only how things stand at the instant of the check counts."
                .into()
        }
        Trigger::AlterPartition => format!(
            "the leader checks every {}, so it finds a follower {} to {} after that last caught up. The leader \
             proposes the change, and the controller commits it.",
            words::limit(period),
            words::limit(limit),
            words::limit(limit + period)
        ),
        _ => "the controller did this by itself. replica.lag.time.max.ms played no part.".into(),
    }];
    if change.new.isr.len() < change.min_isr {
        let frozen = if spec.version.has_strict_min_isr() { ", and the high watermark stands still" } else { "" };
        let least = words::spelled_count(change.min_isr, "replica");
        points.push(format!("with fewer than {least} in the ISR, acks=all writes are refused{frozen}."));
    }
    // A move leaves in the ELR a broker that it removes, which cannot be elected.
    let eligible: Vec<_> = change.new.elr.iter().copied().filter(|it| change.replicas.contains(it)).collect();
    if !eligible.is_empty() {
        let them = words::agree(eligible.len(), "it", "them");
        points.push(format!(
            "the eligible leader replicas (ELR) are now {}: nothing commits without {them}, so the controller may still elect {them}.",
            words::members(spec, &eligible)
        ));
    }
    points
}

fn stall(run: &Run, stall: &Stall) -> Vec<String> {
    let spec = run.spec();
    let Some(leading) = &stall.belief.leading else { return Vec::new() };
    let awaited = leading.followers.iter().filter(|follower| leading.waiting_for.contains(&follower.broker));
    let mut points: Vec<String> = awaited
        .map(|follower| match (words::broker(spec, follower.broker), follower.last_fetch) {
            (name, LONG_AGO) => format!("{name} has not fetched from this leader yet."),
            (name, at) => format!("{name} last fetched at {}, at offset {}.", run.clock(at), follower.log_end),
        })
        .collect();
    if !leading.frozen {
        points.push("acks=all waits for every member of the ISR, not for min.insync.replicas of them.".into());
    }
    points
}
