//! What held up the messages between two nodes, and which of those faults a wait is owed to.

use crate::cause_log::{CauseLog, Hindrance, LinkHistory, insert_sorted};
use crate::ids::{EventId, MILLISECOND, NEVER, Node, SECOND, Time};
use crate::reason::Obstacle;
use crate::sim::Sim;
use crate::spec::Spec;

/// A fault is a cause of a wait if it accounts for one part in this many of the time lost.
const LEAST_SHARE: Time = 5;
/// A delayed packet or slow append that is shorter than this, and stands alone, explains no timeout and is forgotten.
const BRIEF: Time = 100 * MILLISECOND;
/// Two such stretches that are no further apart count as one.
const BACK_TO_BACK: Time = 5 * MILLISECOND;
/// Reconnecting takes up to this long, beyond TCP's own backoff.
const RECONNECTING: Time = 2 * SECOND;

/// A stretch of time in which one node got no answer from another.
#[derive(Clone, Copy)]
pub(super) struct Wait {
    pub from: Time,
    pub to: Time,
    /// When the two last got through to each other. A fault that was repaired before then is over.
    pub last_success: Time,
}

impl Wait {
    /// A wait that began with a success.
    pub fn new(from: Time, to: Time) -> Self {
        Self { from: from.max(0), to, last_success: from }
    }

    /// Whether this much time is a real part of the wait.
    pub fn is_much(self, span: Time) -> bool {
        span > 0 && span * LEAST_SHARE >= self.to - self.from
    }
}

impl Obstacle {
    /// Whether it stops messages, rather than slows them.
    pub(super) fn blocks(self) -> bool {
        !matches!(self, Self::Delay | Self::SlowDisk)
    }
}

/// Whose faults count, beside those of the link and of the waiting node's process.
#[derive(Clone, Copy)]
pub(super) struct Path {
    pub from: Node,
    pub to: Node,
    pub own_disk: bool,
    pub peer_process: bool,
}

impl Path {
    pub fn between(from: Node, to: Node) -> Self {
        Self { from, to, own_disk: false, peer_process: true }
    }
}

impl CauseLog {
    fn link(&self, a: Node, b: Node) -> Option<&LinkHistory> {
        self.hosts.find(a.min(b))?.links.iter().find(|link| link.peer == a.max(b))
    }

    fn link_mut(&mut self, spec: &Spec, ends: [Node; 2]) -> &mut LinkHistory {
        let [a, b] = ends.map(|node| spec.host_of(node));
        let (links, peer) = (&mut self.hosts.entry(a.min(b)).links, a.max(b));
        let place = links.iter().position(|link| link.peer == peer).unwrap_or_else(|| {
            links.push(LinkHistory { peer, cuts: Vec::new(), delays: Vec::new() });
            links.len() - 1
        });
        &mut links[place]
    }

    /// Returns the event of the cut.
    pub(super) fn note_dropped(&mut self, sim: &Sim, ends: [Node; 2], line: u32) -> Option<EventId> {
        let cause = *self.lines.find(line)?;
        let cuts = &mut self.link_mut(sim.spec(), ends).cuts;
        if cuts.last().is_none_or(|cut| cut.until != NEVER) {
            cuts.push(Hindrance { obstacle: Obstacle::Cut, cause, from: sim.now(), until: NEVER, repair: None });
        }
        Some(cause)
    }

    pub(super) fn note_delayed(&mut self, spec: &Spec, ends: [Node; 2], line: u32, from: Time, until: Time) {
        if let Some(&cause) = self.lines.find(line) {
            let delay = Hindrance { obstacle: Obstacle::Delay, cause, from, until, repair: None };
            lengthen(&mut self.link_mut(spec, ends).delays, delay);
        }
    }

    pub(super) fn note_slow_append(&mut self, broker: Node, from: Time, until: Time) {
        let host = self.hosts.entry(broker);
        // An append that was under way when the disk's rate changed ends at another time than it was due to.
        host.slow_appends.last_mut().into_iter().for_each(|last| last.until = last.until.min(until));
        if let Some(cause) = host.slow_line {
            lengthen(
                &mut host.slow_appends,
                Hindrance { obstacle: Obstacle::SlowDisk, cause, from, until, repair: None },
            );
        }
    }

    /// Ends the cuts and delays that a line has just lifted.
    pub(super) fn note_link_repairs(&mut self, sim: &Sim, line: EventId) {
        for (node, host) in self.hosts.entries_mut() {
            for history in &mut host.links {
                let link = sim.link(node, history.peer);
                if let Some(cut) = history.cuts.last_mut().filter(|cut| cut.until == NEVER && link.cut_by.is_none()) {
                    (cut.until, cut.repair) = (sim.now(), Some(line));
                }
                let is_slowed = link.delayed_by.is_some()
                    || link.loss.is_some()
                    || sim.is_slowed(node)
                    || sim.is_slowed(history.peer);
                if let Some(delay) = history.delays.last_mut().filter(|_| !is_slowed) {
                    delay.repair.get_or_insert(line);
                }
            }
        }
    }

    /// Every hindrance on the path that was at work after `since`, and had begun by `until`.
    fn hindrances(&self, spec: &Spec, path: Path, since: Time, until: Time) -> Vec<Hindrance> {
        let (from, to) = (spec.host_of(path.from), spec.host_of(path.to));
        let (own, peer, link) = (self.hosts.find(from), self.hosts.find(to), self.link(from, to));
        let lists = [
            own.map(|host| &host.outages),
            peer.filter(|_| path.peer_process && from != to).map(|host| &host.outages),
            link.map(|link| &link.cuts),
            own.filter(|_| path.own_disk).map(|host| &host.slow_appends),
            link.map(|link| &link.delays),
        ];
        let mut found = Vec::new();
        for list in lists.into_iter().flatten() {
            let begun = &list[..list.partition_point(|hindrance| hindrance.from <= until)];
            for hindrance in &begun[begun.partition_point(|hindrance| hindrance.until <= since)..] {
                found.insert(found.partition_point(|other: &Hindrance| other.from <= hindrance.from), *hindrance);
            }
        }
        found
    }

    /// The faults that a wait is owed to, the weightiest first.
    ///
    /// Each moment of the wait goes to one fault. Of those that still block the path at its end, the oldest gets all
    /// the time since it began: a later one changes nothing. Each earlier moment goes to the oldest fault then at work.
    pub(super) fn blame(&self, spec: &Spec, path: Path, wait: Wait) -> Vec<Hindrance> {
        let all = self.hindrances(spec, path, wait.last_success.min(wait.from), wait.to);
        let lasting = all.iter().find(|hindrance| hindrance.obstacle.blocks() && hindrance.until > wait.to);
        let earlier_end = lasting.map_or(wait.to, |lasting| lasting.from.max(wait.from));
        let mut shares: Vec<(Hindrance, Time)> =
            lasting.map(|&it| (it, wait.to - earlier_end + 1)).into_iter().collect();
        let mut covered = wait.from;
        for (index, hindrance) in all.iter().enumerate() {
            let next = all.get(index + 1).map_or(NEVER, |next| next.from);
            let end = hindrance.until.max(recovered(hindrance).min(next)).min(earlier_end);
            let share = (end - hindrance.from.max(covered)).max(0);
            covered = covered.max(end);
            match shares.iter_mut().find(|(known, _)| known.cause == hindrance.cause) {
                Some((known, total)) => (known.repair, *total) = (hindrance.repair, *total + share),
                None => shares.push((*hindrance, share)),
            }
        }
        let lost = shares.iter().map(|&(_, share)| share).sum::<Time>().max((wait.to - wait.from) / 2);
        shares.retain(|&(_, share)| share > 0 && share * LEAST_SHARE >= lost);
        let weightiest = (0..shares.len()).max_by_key(|&index| shares[index].1);
        weightiest.into_iter().for_each(|index| shares.swap(0, index));
        shares.into_iter().map(|(hindrance, _)| hindrance).collect()
    }

    /// The faults on the path that were repaired during the wait. Without any one of the repairs it would have gone on.
    pub(super) fn repaired(&self, spec: &Spec, path: Path, wait: Wait) -> Vec<Hindrance> {
        let mut found = self.hindrances(spec, path, wait.from, wait.to);
        found.retain(|hindrance| hindrance.obstacle.blocks());
        found.extend(self.blame(spec, path, wait).into_iter().filter(|hindrance| !hindrance.obstacle.blocks()));
        found.retain(|it| it.repair.is_some_and(|repair| (wait.from..=wait.to).contains(&self.time(repair))));
        found
    }

    /// The outage that a node's process is in at `time`, if it is in one.
    pub(super) fn outage_at(&self, host: Node, time: Time) -> Option<Hindrance> {
        self.hosts.find(host)?.outages.iter().find(|outage| (outage.from..outage.until).contains(&time)).copied()
    }
}

/// The latest that traffic can still be waiting because of a fault. TCP doubles its pause with each resend, so a
/// connection can stay silent for as long again as it was blocked.
fn recovered(hindrance: &Hindrance) -> Time {
    match hindrance.obstacle {
        Obstacle::Cut | Obstacle::Down if hindrance.until < NEVER => {
            2 * hindrance.until - hindrance.from + RECONNECTING
        }
        _ => hindrance.until,
    }
}

/// Adds a stretch to a list that stays in order, and short however long a run is slowed by little.
fn lengthen(stretches: &mut Vec<Hindrance>, new: Hindrance) {
    match stretches.last_mut() {
        Some(last) if last.cause == new.cause && new.from <= last.until + BACK_TO_BACK => {
            last.until = last.until.max(new.until)
        }
        Some(last) if last.until - last.from < BRIEF && last.repair.is_none() => *last = new,
        _ => stretches.push(new),
    }
}

pub(super) fn causes_of(hindrances: &[Hindrance]) -> Vec<EventId> {
    hindrances.iter().map(|hindrance| hindrance.cause).collect()
}

pub(super) fn repairs_of(hindrances: &[Hindrance]) -> Vec<EventId> {
    hindrances.iter().filter_map(|hindrance| hindrance.repair).collect()
}

/// The same events, each once, in the order in which they happened.
pub(super) fn distinct(events: Vec<EventId>) -> Vec<EventId> {
    let mut sorted = Vec::new();
    for event in events {
        insert_sorted(&mut sorted, event.0);
    }
    sorted.into_iter().map(EventId).collect()
}
