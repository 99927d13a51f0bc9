//! What is worth a beat though no single event of the engine marks it, because it is something that goes on.

use isrlab_engine::{BrokerIx, PartitionIx, ProducerIx, RecordRef, SECOND, Time};
use isrlab_scenario::sorted_by_key;

use crate::run::{Departure, ErrorStreak, History, Role, Run, Stall, longest_usual_gap};

/// A stall that comes again within this time is the same trouble, and is not told again.
const SAME_TROUBLE: Time = 15 * SECOND;
/// The same for a producer's errors.
const SAME_ERRORS: Time = 5 * SECOND;

pub(super) enum Observation {
    /// An index into `Run::stalls`.
    Stall(usize),
    Errors(ErrorStreak),
    /// This producer got the first acknowledgement since that time.
    Resumed {
        since: Time,
        producer: ProducerIx,
    },
    Loss(Loss),
    /// A broker that has been replaced as the leader goes on believing that it leads.
    Zombie {
        broker: BrokerIx,
        until: Time,
    },
}

/// Acknowledged records of one producer that went in the same way, together or one after another.
pub(super) struct Loss {
    pub until: Time,
    pub departure: Departure,
    /// Never empty.
    pub records: Vec<RecordRef>,
}

/// In order of time.
pub(super) fn observations(run: &Run, history: &History) -> Vec<(Time, Observation)> {
    let mut found = Vec::new();
    stalls(run, history.partition, &mut found);
    errors(run, &history.streaks, &mut found);
    resumptions(run, history, &mut found);
    for &(broker, ref roles) in &history.lanes.replicas {
        let spells = roles.iter().filter(|span| span.value == Role::Zombie);
        found.extend(spells.map(|span| (span.from, Observation::Zombie { broker, until: span.to })));
    }
    found.extend(losses(run, history.partition).into_iter().map(|(at, loss)| (at, Observation::Loss(loss))));
    sorted_by_key(found, |observation| observation.0)
}

fn stalls(run: &Run, partition: PartitionIx, found: &mut Vec<(Time, Observation)>) {
    let mut previous: Option<&Stall> = None;
    let reason = |Stall { belief, .. }: &Stall| {
        let leading = belief.leading.as_ref()?;
        Some((
            leading.frozen,
            leading.waiting_for.clone(),
            leading.waiting_for.iter().all(|it| belief.isr.contains(it)),
        ))
    };
    for (index, stall) in run.stalls.iter().enumerate().filter(|(_, stall)| stall.partition == partition) {
        let is_new = |last: &Stall| stall.since - last.until > SAME_TROUBLE || reason(last) != reason(stall);
        if previous.replace(stall).is_none_or(is_new) {
            found.push((stall.at, Observation::Stall(index)));
        }
    }
}

fn errors(run: &Run, streaks: &[ErrorStreak], found: &mut Vec<(Time, Observation)>) {
    for (index, streak) in streaks.iter().enumerate() {
        let mut recent = streaks[..index].iter().rev().take(4 * run.spec().producers.len());
        let alike = recent.find(|other| (other.producer, other.error) == (streak.producer, streak.error));
        if alike.is_none_or(|other| streak.from - other.to > SAME_ERRORS) {
            found.push((streak.from, Observation::Errors(*streak)));
        }
    }
}

/// The first acknowledgement after each outage, unless the next outage begins with it: a trickle is no recovery.
fn resumptions(run: &Run, history: &History, found: &mut Vec<(Time, Observation)>) {
    for (index, &(since, at)) in history.outages.iter().enumerate().filter(|(_, outage)| outage.1 < run.end()) {
        let ack = history.acks.get(history.acks.partition_point(|ack| ack.0 < at)).filter(|ack| ack.0 == at);
        let is_trickle = history.outages.get(index + 1).is_some_and(|next| next.0 < at + SECOND);
        if let Some(&(_, producer)) = ack.filter(|_| !is_trickle) {
            found.push((at, Observation::Resumed { since, producer }));
        }
    }
}

fn losses(run: &Run, partition: PartitionIx) -> Vec<(Time, Loss)> {
    let mut losses: Vec<(Time, Loss)> = Vec::new();
    // By producer, its latest loss.
    let mut latest: Vec<Option<usize>> = vec![None; run.spec().producers.len()];
    for &(at, name) in run.ledger.lost().iter().take_while(|_| run.ledger.lost_in(partition) > 0) {
        let Some(record) = run.ledger.record(name).filter(|record| record.partition == partition) else { continue };
        let (departure, gap) = (run.ledger.departure(record), longest_usual_gap(run.spec(), name.producer));
        match latest[name.producer.index()].map(|index| &mut losses[index].1) {
            Some(loss) if loss.departure == departure && at - loss.until <= gap => {
                loss.until = at;
                loss.records.push(name);
            }
            _ => {
                latest[name.producer.index()] = Some(losses.len());
                losses.push((at, Loss { until: at, departure, records: vec![name] }));
            }
        }
    }
    losses
}
