//! What went wrong with a node, whatever it did to the partitions.

use std::collections::{BTreeMap, BTreeSet};

use super::{Finding, Severity};
use crate::clock::time_of_day;
use crate::history::{Fate, History};
use crate::logs::{Event, Fact, Id, Logs, Stage, Witness};
use crate::words::{broker, capital, count, how_often, span};

pub fn find(logs: &Logs, histories: &[History]) -> Vec<Finding> {
    let mut groups: BTreeMap<(&'static str, Option<Id>), Vec<usize>> = BTreeMap::new();
    // Kafka 4 also fences a broker that has shut down, when its session ends.
    let mut stopped = BTreeSet::new();
    for (index, event) in logs.events.iter().enumerate() {
        let key = match event.fact {
            Fact::Shutdown(Stage::Granted | Stage::Completed, _) => {
                stopped.insert(event.subject());
                continue;
            }
            Fact::Registered(_) | Fact::Started | Fact::Unfenced(..) => {
                stopped.remove(&event.subject());
                continue;
            }
            Fact::Fenced(_, Witness::Controller) if !stopped.contains(&event.subject()) => ("fenced", event.subject()),
            Fact::ProposalRefused { by_zookeeper: true } => ("stale_leader", event.writer),
            Fact::LogDirFailed => ("log_dir_failed", event.writer),
            Fact::Stalled { .. } => ("stalled", event.writer),
            Fact::SessionExpired => ("session_expired", event.writer),
            Fact::FetchError { leader, .. } if histories.iter().take(1).all(|it| it.states.is_empty()) => {
                ("fetch_errors", leader)
            }
            _ => continue,
        };
        groups.entry(key).or_default().push(index);
    }
    for &(index, fate) in histories.iter().flat_map(|history| &history.proposals) {
        if fate == Fate::Unknown {
            groups.entry(("unconfirmed", logs.events[index].writer)).or_default().push(index);
        }
    }
    groups.into_iter().map(|((code, who), events)| finding(logs, code, who, events)).collect()
}

fn finding(logs: &Logs, code: &'static str, who: Option<Id>, events: Vec<usize>) -> Finding {
    let all = || events.iter().map(|&index| &logs.events[index]);
    let total = all().map(Event::count).fold(0, u64::saturating_add);
    let first = all().filter(|event| event.time.is_some()).map(|event| time_of_day(event.at)).next();
    let at = first.as_ref().map_or(String::new(), |time| format!(" at {time}"));
    let times = if total == 1 { at.clone() } else { format!(" {}{}", how_often(total), at.replace(" at", " from")) };
    let (name, subject) = (broker(who), capital(broker(who)));
    let (severity, text) = match code {
        "fenced" if logs.cluster.uses_zookeeper() => {
            (Severity::Note, format!("The controller saw {name} drop out of ZooKeeper{times}."))
        }
        "fenced" => (Severity::Note, format!("The controller fenced {name}{times}, because its heartbeats stopped.")),
        "stale_leader" => (
            Severity::Outage,
            format!(
                "ZooKeeper refused {name} a change to an ISR{times}, as its cached zkVersion was old. Those changes \
                 never took effect. It may have been replaced as leader without hearing of it; if this goes on, \
                 restart it."
            ),
        ),
        "log_dir_failed" => (Severity::Outage, format!("A log directory of {name} failed{at}.")),
        "stalled" => {
            let stalls =
                all().filter_map(|it| if let Fact::Stalled { length } = it.fact { Some((length, it)) } else { None });
            let longest = stalls.max_by_key(|(length, _)| *length);
            let end = longest.and_then(|(_, it)| it.time.map(|_| format!(" before {}", time_of_day(it.at))));
            let text = format!(
                "{subject} stood still for up to {}: a request's timeout fired that long after it was sent. Look for \
                 a long garbage collection, a frozen machine or a blocked disk{}.",
                span(longest.map_or(0, |(length, _)| length)),
                end.unwrap_or_default()
            );
            (Severity::Note, text)
        }
        "session_expired" => (Severity::Note, format!("{subject} lost touch with ZooKeeper{at}.")),
        "fetch_errors" => (Severity::Note, format!("A fetch from {name} failed{times}.")),
        _ => {
            let changes = count(total, "change");
            (Severity::Note, format!("{subject} proposed {changes} to an ISR that no line shows to be committed."))
        }
    };
    Finding::new(code, severity, text, events)
}
