//! Beats for what the controller decides about the partition: ISR changes and elections.

use isrlab_engine::rules::{Elected, without};
use isrlab_engine::{BrokerIx, Brokers, Event, EventId, LONG_AGO, Obstacle, PartitionChange, Shrink, Time, Trigger};
use isrlab_scenario::names;

use super::beat::{BeatKind, Source};
use super::narrator::{Narrator, Telling};
use crate::words::{self, Tone, agree, capital};

impl Narrator<'_> {
    pub(super) fn tell_change(&mut self, id: EventId, change: &PartitionChange) {
        let (old, new) = (&change.old, &change.new);
        let (left, joined, dropped) =
            (without(&old.isr, &new.isr), without(&new.isr, &old.isr), without(&old.elr, &new.elr));
        self.state = new.clone();
        let reshaped = self.topic_change(change).or_else(|| self.assignment_change(id, change));
        (self.replicas, self.is_moving) = (change.replicas.clone(), change.reassignment.is_under_way());
        let telling = match (change.elected, new.leader) {
            _ if let Some(telling) = reshaped => telling,
            (Some(how), Some(leader)) => self.election(id, change, how, leader),
            (_, None) if old.leader.is_some() => self.offline(id, change),
            _ if !left.is_empty() => self.shrink(id, change, &left),
            _ if !joined.is_empty() => self.expand(id, change, &joined),
            _ if !dropped.is_empty() => self.elr_loss(change, &dropped),
            _ => return,
        };
        self.tell_event(id, telling);
    }

    /// Why the controller took a broker out, if that is what set the change off.
    fn departure(&self, id: EventId, trigger: Trigger) -> String {
        let heard = |broker| {
            self.causes(id).find_map(|(at, cause)| match *cause {
                Event::Fenced { broker: fenced, last_heartbeat, .. } if fenced == broker && at == self.now => {
                    last_heartbeat
                }
                _ => None,
            })
        };
        match trigger {
            Trigger::Fenced(broker) => heard(broker).map_or(String::new(), |heard| self.fencing(broker, heard)),
            Trigger::ControlledShutdown(broker) => {
                format!("{} has asked the controller to let it shut down.", self.broker(broker))
            }
            Trigger::Registered { broker, .. } => {
                format!("{} has restarted, and a new process never keeps its place.", self.broker(broker))
            }
            _ => String::new(),
        }
    }

    fn shrink(&self, id: EventId, change: &PartitionChange, left: &[BrokerIx]) -> Telling {
        let check = self.causes(id).find_map(|(at, cause)| match cause {
            Event::ShrinkProposed(shrink) => Some(self.lag(at, shrink)),
            _ => None,
        });
        let is_too_few = change.new.isr.len() < change.min_isr;
        let headline = format!(
            "{} {} the ISR, which shrinks to {}{}{}.",
            self.brokers(left),
            agree(left.len(), "leaves", "leave"),
            self.brokers(&change.new.isr),
            agree(change.new.isr.len(), " alone", ""),
            if is_too_few { ", below min.insync.replicas" } else { "" }
        );
        let detail = check.unwrap_or_else(|| self.departure(id, change.trigger));
        Telling { kind: BeatKind::Shrink, tone: if is_too_few { Tone::Bad } else { Tone::Warn }, headline, detail }
    }

    /// What the leader's check at `at` found.
    fn lag(&self, at: Time, shrink: &Shrink) -> String {
        let Some(worst) = shrink.laggards.iter().min_by_key(|it| it.last_caught_up) else { return String::new() };
        let (name, cluster, since, check) =
            (self.broker(worst.broker), &self.spec.cluster, worst.last_caught_up, self.run.clock(at));
        let behind = shrink.log_end - worst.log_end;
        let over = words::over(since.max(0), at, cluster.replica_lag_time_max);
        match cluster.replica_lag_max_messages {
            Some(most) if worst.log_end >= 0 && behind.max(0) as u64 > most => {
                format!(
                    "the check at {check} found {name} {} behind, over the limit of {most}.",
                    words::count(behind, "record")
                )
            }
            Some(_) if worst.last_fetch != LONG_AGO => {
                format!(
                    "the check at {check} found that {name} had not fetched since {}.",
                    self.run.clock(worst.last_fetch)
                )
            }
            _ if since == LONG_AGO => {
                format!("the check at {check} found that {name} had never caught up with this leader.")
            }
            _ if worst.last_fetch == LONG_AGO => format!(
                "no fetch of {name} had reached this leader since it took over at {}; its check at {check} found {over} limit.",
                self.run.clock(since)
            ),
            _ => {
                format!(
                    "{name} last caught up at {}; the leader's check at {check} found {over} limit.",
                    self.run.clock(since)
                )
            }
        }
    }

    /// A proposal is worth a beat of its own only when nothing comes of it in the usual time.
    pub(super) fn tell_proposal(&mut self, id: EventId, shrink: &Shrink) {
        let usual = self.spec.healthy_write_time();
        if self.changes_within(id, usual) || self.now + usual > self.run.end() {
            return;
        }
        let laggards: Brokers = shrink.laggards.iter().map(|follower| follower.broker).collect();
        let (leader, silence) = (self.broker(shrink.leader), self.log.why_unanswered(self.spec, id, self.now + usual));
        let reason = match silence.obstacle {
            Some(Obstacle::NoActiveController) => "there is no active one".into(),
            Some(Obstacle::Cut) => "a cut has held up the messages between them".into(),
            _ if self.state.leader != Some(shrink.leader) => format!("it no longer counts {leader} as the leader"),
            _ => format!("{} later it has not done so", words::span(usual)),
        };
        let headline = format!("{leader} asks to drop {} from the ISR.", self.brokers(&laggards));
        let detail = format!("only the controller can change an ISR, and {reason}.");
        self.tell(
            Source::Event(id.index()),
            &silence.causes,
            Telling { kind: BeatKind::Other, tone: Tone::Warn, headline, detail },
        );
    }

    fn expand(&self, id: EventId, change: &PartitionChange, joined: &[BrokerIx]) -> Telling {
        let again = if without(joined, &change.reassignment.adding).is_empty() { "" } else { "re" };
        let (subject, verb) = (self.brokers(joined), agree(joined.len(), "joins", "join"));
        let headline = format!("{subject} {again}{verb} the ISR, which grows to {}.", self.brokers(&change.new.isr));
        let detail = self.causes(id).find_map(|(_, cause)| match *cause {
            Event::ExpandProposed { high_watermark, .. } => Some(format!(
                "its fetch reached the leader's high watermark, offset {high_watermark}, so it has every committed record."
            )),
            _ => None,
        });
        Telling { kind: BeatKind::Expand, tone: Tone::Good, headline, detail: detail.unwrap_or_default() }
    }

    pub(super) fn election(&self, id: EventId, change: &PartitionChange, how: Elected, leader: BrokerIx) -> Telling {
        let (name, epoch) = (self.broker(leader), change.new.leader_epoch);
        let (tone, subject, ground) = match how {
            Elected::FromIsr if change.old.leader.is_none() => {
                (Tone::Info, name.clone(), "is still listed in the ISR, and is not fenced")
            }
            Elected::FromIsr => (Tone::Info, name.clone(), "is the first assigned replica that is left in the ISR"),
            Elected::Preferred => {
                (Tone::Info, name.clone(), "is the preferred replica, the first assigned, and is in the ISR")
            }
            Elected::FromElr if self.was_added_while_eligible(id, leader) => (
                Tone::Bad,
                name.clone(),
                "was left in the ELR when a move deleted its replica, and was then added again: Kafka counts the \
                 election as clean, but whatever the new replica lacks is given up",
            ),
            Elected::FromElr => {
                (Tone::Info, name.clone(), "is an eligible leader replica (ELR): nothing has been committed without it")
            }
            Elected::LastKnownLeader => (
                Tone::Warn,
                format!("{name}, the last known leader,"),
                "led last, and no replica is known to be complete. Kafka takes it whatever \
                 unclean.leader.election.enable says, and its metric counts the election as unclean",
            ),
            Elected::Unclean => {
                (Tone::Bad, format!("unclean election: {name}"), "was not in the ISR: whatever it lacks is given up")
            }
        };
        let before = change.old.leader.map_or(String::new(), |_| self.departure(id, change.trigger));
        let headline = format!("{subject} is elected leader, in epoch {epoch}.");
        let detail = format!("{before} {} {ground}.", capital(name)).trim_start().into();
        Telling { kind: BeatKind::Election, tone, headline, detail }
    }

    /// Whether the broker's place in the ELR is older than its replica.
    fn was_added_while_eligible(&self, id: EventId, broker: BrokerIx) -> bool {
        let changes = self.run.events[..id.index()].iter().rev().filter_map(|(_, event)| match event {
            Event::PartitionChanged(change) if change.partition == self.partition => Some(change),
            _ => None,
        });
        changes.take_while(|it| it.new.elr.contains(&broker)).any(|it| !it.old_replicas.contains(&broker))
    }

    /// It names only what decided the matter. How each replica stands is in the beat's explanation.
    fn offline(&self, id: EventId, change: &PartitionChange) -> Telling {
        let mut eligible = without(&change.new.elr, change.old.leader.as_slice());
        eligible.retain(|broker| change.replicas.contains(broker));
        let rest = match eligible.len() {
            _ if change.replicas.len() == 1 => "It held the only replica.".into(),
            _ if change.unclean_allowed => "Every other replica is fenced or shutting down.".into(),
            0 if self.spec.version.has_automatic_unclean_election() => {
                "No other replica is in the ISR, and unclean election is off.".into()
            }
            0 => "No other replica is in the ISR, and this version never elects one from outside it by itself.".into(),
            count => format!(
                "{} could lead, but {} fenced or shutting down.",
                capital(self.brokers(&eligible)),
                agree(count, "is", "are")
            ),
        };
        let headline = format!("partition {} has no leader.", names::partition(self.spec, self.partition));
        let detail = format!("{} {rest}", self.departure(id, change.trigger));
        Telling { kind: BeatKind::Offline, tone: Tone::Bad, headline, detail }
    }

    fn elr_loss(&self, change: &PartitionChange, dropped: &[BrokerIx]) -> Telling {
        let detail = match change.trigger {
            Trigger::Registered { .. } => {
                "it has registered with no mark of a clean shutdown, so its log may have lost its end."
            }
            Trigger::MinIsrChanged => "a change of min.insync.replicas empties the ELR.",
            _ => "",
        };
        let verb =
            agree(dropped.len(), "is no longer an eligible leader replica", "are no longer eligible leader replicas");
        let headline = format!("{} {verb}.", self.brokers(dropped));
        Telling { kind: BeatKind::Other, tone: Tone::Warn, headline, detail: detail.into() }
    }

    pub(super) fn tell_zombie(&mut self, broker: BrokerIx, until: Time) {
        let silence = self.log.why_uninformed(self.spec, self.partition, broker, self.now, until);
        let detail = match silence.obstacle {
            Some(Obstacle::SlowDisk) => "the controller's decision waits behind an append to its slow disk.",
            _ => "it has not heard of the controller's decision, and a broker never steps down by itself.",
        };
        let headline = format!("{} still believes that it leads.", self.broker(broker));
        let telling = Telling { kind: BeatKind::Other, tone: Tone::Bad, headline, detail: detail.into() };
        self.tell(Source::None, &silence.causes, telling);
    }
}
