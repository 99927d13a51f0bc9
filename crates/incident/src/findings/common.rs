//! What the shrinks have in common, which tells where to look.

use std::collections::BTreeSet;

use isrlab_analysis::words::list;

use super::{Finding, Severity};
use crate::history::{Fate, History};
use crate::logs::{Fact, Id, Logs, Stage};
use crate::words::{broker, brokers, count};

struct Shrink {
    /// `None` where the controller made it.
    leader: Option<Id>,
    dropped: Vec<Id>,
    event: usize,
    took_effect: bool,
}

/// How many shrinks are not weighed, and why.
#[derive(Default)]
struct LeftOut {
    for_shutdown: usize,
    in_gap: usize,
    unconfirmed: usize,
    committed: usize,
}

impl LeftOut {
    /// The subject of the sentence.
    fn every(&self, noun: &str) -> String {
        let kinds = [
            (self.for_shutdown, "for a controlled shutdown"),
            (self.in_gap, "whose own lines are missing"),
            (self.unconfirmed, "that no line shows to be committed"),
            (self.committed, "that took effect"),
        ];
        let some = kinds.iter().filter(|(total, _)| *total > 0);
        let some: Vec<String> = some.map(|(total, why)| format!("{} {why}", count(*total, "shrink"))).collect();
        if some.is_empty() { format!("Every {noun}") } else { format!("Apart from {}, every {noun}", list(&some)) }
    }
}

/// Of the shrinks that took effect. Where there are too few, as after `grep Shrinking`, of those that were proposed.
pub fn find(logs: &Logs, histories: &[History]) -> Option<Finding> {
    let mut left_out = LeftOut::default();
    let all = histories.iter().flat_map(|history| shrinks(logs, history, &mut left_out));
    let (made, proposed): (Vec<Shrink>, Vec<Shrink>) = all.partition(|shrink| shrink.took_effect);
    if made.len() > 1 {
        common(&made, &LeftOut { unconfirmed: proposed.len(), ..left_out }.every("shrink"), "shrink")
    } else {
        let every = LeftOut { committed: made.len(), ..left_out }.every("proposed shrink");
        common(&proposed, &every, "unconfirmed proposal")
    }
}

fn common(shrinks: &[Shrink], every: &str, noun: &str) -> Option<Finding> {
    let [first, _, ..] = shrinks else { return None };
    let always: Vec<Id> =
        first.dropped.iter().copied().filter(|it| shrinks.iter().all(|shrink| shrink.dropped.contains(it))).collect();
    let ever: BTreeSet<Id> = shrinks.iter().flat_map(|shrink| shrink.dropped.iter().copied()).collect();
    let leader = first.leader.filter(|_| shrinks.iter().all(|shrink| shrink.leader == first.leader));
    let (all, ever) = (count(shrinks.len(), noun), Vec::from_iter(ever));
    let (code, text) = match (&always[..], leader) {
        (&[follower], Some(leader)) if ever.len() == 1 => (
            "common_link",
            format!(
                "{every} is by leader {leader} and drops broker {follower} ({all}). Suspect either, or the \
                 network between them; the logs of other leaders would tell which."
            ),
        ),
        (_, Some(leader)) => (
            "common_leader",
            format!(
                "{every} is by leader {leader} ({all}), and they drop {}, so suspect the leader or its network.",
                brokers(&ever)
            ),
        ),
        ([], None) => {
            let is_in =
                |it: &Id| shrinks.iter().all(|shrink| shrink.leader == Some(*it) || shrink.dropped.contains(it));
            let suspect = first.leader.iter().chain(&first.dropped).copied().find(is_in)?;
            let suspect = broker(Some(suspect));
            ("common_broker", format!("{every} is by {suspect} or drops it ({all}), so suspect {suspect}."))
        }
        (always, None) => {
            let suspect = brokers(always);
            ("common_follower", format!("{every} drops {suspect} ({all}), so suspect {suspect}."))
        }
    };
    Some(Finding::new(code, Severity::Note, text, shrinks.iter().map(|shrink| shrink.event)))
}

/// Those that a leader made or may have made, and those of a fencing. One for a shutdown is no symptom.
fn shrinks(logs: &Logs, history: &History, left_out: &mut LeftOut) -> Vec<Shrink> {
    let without = |all: &[Id], rest: &[Id]| all.iter().copied().filter(|it| !rest.contains(it)).collect::<Vec<_>>();
    let proposed = history.proposals.iter().filter(|(_, fate)| *fate != Fate::Refused).filter_map(|&(event, fate)| {
        let Fact::Proposal(proposal) = &logs.events[event].fact else { return None };
        Some(Shrink {
            leader: logs.events[event].writer,
            dropped: without(&proposal.from, &proposal.to),
            event,
            took_effect: fate != Fate::Unknown,
        })
    });
    let imposed = history.states.windows(2).filter(|pair| pair[1].proposed.is_none()).filter_map(|pair| {
        let event = pair[1].events[0];
        let dropped = without(pair[0].seen.isr.as_ref()?, pair[1].seen.isr.as_ref()?);
        match logs.events[event].fact {
            _ if dropped.is_empty() => {}
            Fact::Proposal(_) => {}
            Fact::Shutdown(Stage::Granted, _) => left_out.for_shutdown += 1,
            _ if !pair[1].follows(&pair[0]) => left_out.in_gap += 1,
            _ => return Some(Shrink { leader: None, dropped, event, took_effect: true }),
        }
        None
    });
    proposed.chain(imposed).filter(|shrink| !shrink.dropped.is_empty()).collect()
}
