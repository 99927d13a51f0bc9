//! Ids, times and events as sentences have them.

use isrlab_analysis::words::{self, list};
pub use isrlab_analysis::words::{agree, capital, count};

use crate::clock::Millis;
use crate::history::State;
use crate::logs::{Event, Fact, Id, NO_LEADER, Stage, Told};

/// `broker 1` or `brokers 1 and 2`.
pub fn brokers(ids: &[Id]) -> String {
    let ids: Vec<String> = ids.iter().map(Id::to_string).collect();
    if ids.is_empty() {
        "no broker".into()
    } else {
        format!("{} {}", agree(ids.len(), "broker", "brokers"), list(&ids))
    }
}

/// `broker 1`, or with no id, `a broker`.
pub fn broker(id: Option<Id>) -> String {
    id.map_or("a broker".into(), |id| brokers(&[id]))
}

/// `1,2`, as Kafka and scenarios write it.
pub fn commas(ids: &[Id]) -> String {
    ids.iter().map(Id::to_string).collect::<Vec<_>>().join(",")
}

/// `twice` or `on 3 occasions`, which can follow a broker's id or a setting's value without running into it.
pub fn how_often(times: u64) -> String {
    if times == 2 { "twice".into() } else { format!("on {}", count(times, "occasion")) }
}

/// `300 ms`, `12.0 s`, `5 min 3 s` or `2 h 10 min`.
pub fn span(length: Millis) -> String {
    let minutes = (length + 30_000) / 60_000;
    match (minutes / 60, minutes % 60) {
        (0, _) => words::span(length * 1000),
        (hours, 0) => format!("{hours} h"),
        (hours, minutes) => format!("{hours} h {minutes} min"),
    }
}

/// `offset 5` or `offsets 5 to 9`, of a range whose end is not in it.
pub fn offsets(from: i64, end: Option<i64>) -> String {
    match end {
        Some(end) if end == from + 1 => format!("offset {from}"),
        Some(end) => format!("offsets {from} to {}", end - 1),
        None => format!("the offsets from {from} on"),
    }
}

/// `broker 1 leads; the ISR is brokers 1 and 2`.
pub fn leader_and_isr(leader: Option<Id>, isr: Option<&[Id]>) -> String {
    let leader = match leader {
        None => "the leader is unknown".into(),
        Some(NO_LEADER) => "no leader".into(),
        Some(leader) => format!("broker {leader} leads"),
    };
    let isr = isr.map_or("unknown".into(), |isr| if isr.is_empty() { "empty".into() } else { brokers(isr) });
    format!("{leader}; the ISR is {isr}")
}

pub fn state(state: &State) -> String {
    let below = if state.is_under_min_isr() { ", below min ISR" } else { "" };
    leader_and_isr(state.seen.leader, state.seen.isr.as_deref()) + below
}

/// What a record says, as a sentence without its full stop.
pub fn event(event: &Event) -> String {
    let (who, name) = (broker(event.subject()), event.partition.as_deref().unwrap_or("a partition"));
    let text = match &event.fact {
        Fact::Proposal(it) => {
            let verb = if it.is_shrink { "shrink" } else { "expand" };
            format!("{who} proposes to {verb} the ISR of {name} to {}", brokers(&it.to))
        }
        Fact::ProposalRefused { .. } => format!("{who} is refused its change to the ISR of {name}"),
        Fact::State(Told::BecameLeader, _) => format!("{who} takes the lead of {name}"),
        Fact::State(Told::BecameFollower, _) => format!("{who} becomes a follower of {name}"),
        Fact::State(_, seen) => return format!("{name}: {}", leader_and_isr(seen.leader, seen.isr.as_deref())),
        Fact::Election { is_unclean: true, .. } => format!("{who} is made leader of {name} by an unclean election"),
        Fact::Election { .. } => format!("{who} is made leader of {name} as an eligible leader replica"),
        Fact::NotEnoughReplicas { .. } => format!("{who} rejects a write to {name} with NotEnoughReplicas"),
        Fact::Truncation { to, .. } => format!("{who} truncates {name} to offset {to}"),
        Fact::LogLoaded { log_end } => format!("{who} loads {name}, which ends at offset {log_end}"),
        Fact::FetchError { leader, .. } => format!("{who} fails to fetch from {}", broker(*leader)),
        Fact::TruncationRefused { .. } => format!("{who} exits rather than truncate {name}"),
        Fact::Shutdown(Stage::Begun, _) => format!("{who} is shutting down"),
        Fact::Shutdown(Stage::Granted, _) => format!("the controller lets {who} shut down"),
        Fact::Shutdown(Stage::Completed, _) => format!("{who} has shut down"),
        Fact::Shutdown(Stage::Halted, _) => format!("{who} halts on an error"),
        Fact::Starting => format!("{who} is starting"),
        Fact::Started => format!("{} has started", event.writer.map_or("a node".into(), |id| format!("node {id}"))),
        Fact::Recovering => format!("{who} finds that it had not shut down cleanly"),
        Fact::Registered(_) => format!("{who} registers"),
        Fact::Fenced(..) => format!("the controller fences {who}"),
        Fact::Unfenced(..) => format!("the controller unfences {who}"),
        Fact::PartitionsChanged => "the controller changes partitions".into(),
        Fact::ControllerActive => "a controller becomes active".into(),
        Fact::NoAnswer { .. } => format!("{who} gets no answer from the controller"),
        Fact::Stalled { length } => format!("{who} runs again after standing still for up to {}", span(*length)),
        Fact::SessionExpired => format!("{who} loses touch with ZooKeeper"),
        Fact::LogDirFailed => format!("a log directory of {who} fails"),
        Fact::Settings { topic, .. } => {
            format!("the settings of {} are set", topic.as_deref().unwrap_or("the cluster"))
        }
    };
    capital(text)
}
