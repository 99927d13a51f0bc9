//! Beats for an operator's work on a cluster: moves, throttles, rolling restarts, and the faults that slow things down.

use isrlab_engine::rules::without;
use isrlab_engine::{Action, BrokerIx, EventId, Node, PartitionChange, Relocation, Resource, Roll, Trigger};
use isrlab_scenario::names;

use super::actions::{fault, repair};
use super::beat::BeatKind;
use super::narrator::{Narrator, Telling};
use crate::words::{self, Tone, agree};

pub(super) fn operator(headline: String, detail: String) -> Telling {
    Telling { kind: BeatKind::Action, tone: Tone::Info, headline, detail }
}

fn throttled(rate: Option<u64>) -> String {
    rate.map_or(String::new(), |rate| format!(", throttled to {}", words::bandwidth(rate)))
}

impl Narrator<'_> {
    /// `None` if the line is about another partition, or is none of these.
    pub(super) fn cluster_operation(&self, action: &Action, a: &[Node], b: &[Node]) -> Option<Telling> {
        let (spec, subject) = (self.spec, words::nodes(self.spec, a));
        let waits = || {
            if self.standings.active_controller.is_none() {
                "there is no active controller, so the tool keeps trying."
            } else {
                ""
            }
            .into()
        };
        Some(match *action {
            Action::Reassign { partition, ref replicas, throttle } if partition == self.partition => {
                let (name, target) = (names::partition(spec, partition), words::brokers(spec, replicas));
                operator(format!("an operator reassigns {name} to {target}{}.", throttled(throttle)), waits())
            }
            Action::CancelReassignment(partition) if partition == self.partition => operator("an operator cancels the move.".into(), waits()),
            Action::Throttle(Some(rate)) => operator(format!("an operator sets the throttle to {}.", words::bandwidth(rate)), waits()),
            Action::Throttle(None) => operator("an operator lifts the throttle.".into(), waits()),
            Action::Relocate(relocation, throttle) => {
                let what = match relocation {
                    Relocation::Drain(old) => format!("drains {}", self.broker(old)),
                    Relocation::Replace(old, new) => format!("replaces {} with {}", self.broker(old), self.broker(new)),
                    Relocation::Fill(new) => format!("moves replicas onto {}", self.broker(new)),
                };
                let detail = match relocation {
                    Relocation::Replace(old, new) if self.replicas.contains(&old) && self.replicas.contains(&new) => {
                        format!("{} has this partition already, so its replica goes to another broker, if one is free. {}", self.broker(new), waits()).trim_end().into()
                    }
                    _ => waits(),
                };
                operator(format!("an operator {what}{}.", throttled(throttle)), detail)
            }
            Action::RollingRestart(ref roll) => self.roll(roll),
            Action::SlowLeader(_, Some(delay)) => fault(
                Tone::Warn,
                format!("{subject} {} {} to get to each follower's fetch.", agree(a.len(), "takes", "take"), words::limit(delay)),
                "a leader judges a follower by when it handles the fetch, not by when that came. Heartbeats are not slowed.".into(),
            ),
            Action::SlowLeader(_, None) => repair(format!("{subject} {} fetches at once again.", agree(a.len(), "serves", "serve")), String::new()),
            Action::Loss(.., 0) => repair(format!("the network between {} loses no more packets.", self.sides(a, "and", b)), String::new()),
            Action::Loss(.., share) => fault(
                Tone::Warn,
                format!("the network between {} loses {} of its packets.", self.sides(a, "and", b), names::share(share)),
                "TCP sends each again after a pause that doubles with every loss in a row, and all behind it waits.".into(),
            ),
            Action::Limit(_, resource, rate) => {
                let part = if resource == Resource::Disk { "disk" } else { "network" };
                match rate {
                    None => repair(format!("the {part} of {subject} has no limit any more."), String::new()),
                    Some(_) if rate == spec.capacity.of(resource) => repair(format!("the {part} of {subject} is as fast as before."), String::new()),
                    Some(rate) => fault(
                        Tone::Warn,
                        format!("the {part} of {subject} is limited to {}.", words::bandwidth(rate)),
                        "the records of all its partitions share that, from clients and from other brokers alike.".into(),
                    ),
                }
            }
            _ => return None,
        })
    }

    fn roll(&self, roll: &Roll) -> Telling {
        let unit = if roll.groups.iter().any(|group| group.len() > 1) { "rack" } else { "broker" };
        let detail = match roll.gap {
            None if self.state.isr.len() < self.replicas.len() && !self.is_moving => {
                let missing = self.brokers(&isrlab_engine::rules::without(&self.replicas, &self.state.isr));
                format!("it stops nobody while a partition is under-replicated, and this one's ISR lacks {missing}.")
            }
            None => "before each stop it waits until no partition is under-replicated.".into(),
            Some(gap) => {
                format!("each stop comes {} after the last start, whatever the state of the ISRs.", words::limit(gap))
            }
        };
        operator(format!("a rolling restart begins, one {unit} at a time."), detail)
    }

    /// The beat of a change that begins, ends or cancels a move, or reorders the replicas.
    pub(super) fn assignment_change(&self, id: EventId, change: &PartitionChange) -> Option<Telling> {
        let (adding, gone) = (&change.reassignment.adding, without(&change.old_replicas, &change.replicas));
        let deletes = |gone: &[BrokerIx]| match gone.len() {
            0 => String::new(),
            count => format!(
                "{} {} the assignment, and {}.",
                self.brokers(gone),
                agree(count, "leaves", "leave"),
                agree(count, "deletes its copy", "delete their copies")
            ),
        };
        let has_ended = self.is_moving && !change.reassignment.is_under_way();
        let now_on = words::brokers(self.spec, &change.replicas);
        let (kind, tone, headline, detail) = match change.trigger {
            Trigger::ReassignmentCancelled => (
                BeatKind::Other,
                Tone::Info,
                format!("the move is off, and the replicas are on {now_on}."),
                deletes(&gone),
            ),
            Trigger::AssignmentChanged if change.reassignment.is_under_way() => {
                let awaited =
                    without(&change.reassignment.awaited(self.spec.version, &change.replicas), &change.new.isr);
                let mut detail = match awaited.len() {
                    0 => "the move ends when a replica that stays is in the ISR.".into(),
                    count => format!(
                        "the move ends when {} {} in the ISR.",
                        self.brokers(&awaited),
                        agree(count, "is", "are")
                    ),
                };
                let is_too_few = change.new.isr.len() < change.min_isr;
                if is_too_few && change.old_replicas.len() < change.min_isr && self.spec.version.has_strict_min_isr() {
                    detail +=
                        " min.insync.replicas was capped by the number of replicas, and now counts the empty ones too.";
                }
                let headline = match adding.len() {
                    0 => "a move begins.".into(),
                    count => format!(
                        "a move begins: {} {}.",
                        self.brokers(adding),
                        agree(count, "gets a replica to fill", "get replicas to fill")
                    ),
                };
                (BeatKind::Other, if is_too_few { Tone::Warn } else { Tone::Info }, headline, detail)
            }
            _ if has_ended || !gone.is_empty() => {
                let joined = without(&change.new.isr, &change.old.isr);
                let arrival = joined
                    .first()
                    .map_or(String::new(), |_| format!("{} has caught up and joins the ISR. ", self.brokers(&joined)));
                let kind = if joined.is_empty() { BeatKind::Other } else { BeatKind::Expand };
                (
                    kind,
                    Tone::Good,
                    format!("the move ends, with the replicas on {now_on}."),
                    arrival + &words::capital(deletes(&gone)),
                )
            }
            Trigger::AssignmentChanged => {
                let detail = "nothing is copied, and the order moves no leadership until a preferred election.";
                (BeatKind::Other, Tone::Info, format!("the replicas are now in the order {now_on}."), detail.into())
            }
            _ => return None,
        };
        let mut telling = Telling { kind, tone, headline, detail: detail.trim_end().into() };
        if let Some((how, leader)) = change.elected.zip(change.new.leader) {
            let election = self.election(id, change, how, leader);
            let detail =
                format!("{} {} {}", words::capital(telling.headline), words::capital(telling.detail), election.detail);
            telling = Telling { detail, ..election };
        }
        Some(telling)
    }
}
