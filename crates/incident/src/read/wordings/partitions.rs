//! What brokers log about a partition: its ISR, their role, refused writes, truncations and failed fetches.

use isrlab_analysis::operate::wording::{
    BELOW_HIGH_WATERMARK, DIVERGED, ISR_UPDATED, LAGGARD, LIVE_REPLICAS, NOT_ENOUGH_REPLICAS, SHRINK_DETAIL, SHRINKING,
    TRUNCATING, UNDER_MIN_ISR,
};

use super::state::{epoch, own_name, printed};
use super::{Found, Role, Row, Said};
use crate::logs::{Fact, Id, Proposal, Seen, Told};
use crate::read::context::{self, fetches_from, own_partition};
use crate::read::values::{after, id, ids, leader, number, partition, scan};

pub const LEADER_STARTS: &str = "Leader {} starts at leader epoch {} from offset {}";
pub const LEADER_DETAIL: &str = " with partition epoch {}, high watermark {}, ISR [{}]";
pub const FOLLOWER_STARTS: &str = "Follower {} starts at leader epoch {} from offset {}";
pub const FOLLOWER_DETAIL: &str = " with partition epoch {} and high watermark {}. Current leader is {}.";
pub const SKIPPED: &str = "Skipped the become-{} state change for {}";
pub const REGISTRATION: &str =
    "PartitionRegistration(replicas=[{}], isr=[{}], elr=[{}], leader={}, leaderEpoch={}, partitionEpoch={})";

pub const ROWS: &[Row] = &[
    (SHRINKING, |it| proposal(it, true, it.values()?)),
    ("Shrinking ISR for partition {} from {} to {}", |it| older_proposal(it, true)),
    ("Expanding ISR from {} to {}", |it| proposal(it, false, it.values()?)),
    ("Expanding ISR for partition {} from {} to {}", |it| older_proposal(it, false)),
    (ISR_UPDATED, updated),
    ("ISR updated to {} and zkVersion updated to {}", |it| updated(it.in_zookeeper())),
    ("ISR updated from AlterIsr to {} and version updated to {}", |it| updated(it.in_zookeeper())),
    ("Cached zkVersion", |it| it.in_zookeeper().of_own_partition(Fact::ProposalRefused { by_zookeeper: true })),
    ("Failed to alter partition to ", refused),
    ("ailed to update ISR to ", refused),
    (FOLLOWER_STARTS, follower),
    (LEADER_STARTS, |it| {
        let [name, leader_epoch, log_end] = it.values()?;
        became_leader(it, partition(name), leader_epoch, log_end)
    }),
    (" starts at leader epoch {} from offset {}", older_leader),
    (" starts at Leader Epoch {} from offset {}", older_leader),
    (SKIPPED, |it| {
        let [_, rest] = it.values()?;
        it.cluster.has_older_lines |= rest.contains("LeaderAndIsrPartitionState(");
        it.cluster.has_kraft_lines |= rest.contains("controllerEpoch=-1") || rest.contains("PartitionRegistration(");
        it.state(Told::Metadata, partition(rest), printed(rest)?)
    }),
    ("after marking its partition as follower for partition {}", |it| {
        let [rest] = it.values()?;
        it.cluster.has_older_lines = true;
        it.in_kraft().state(Told::Metadata, partition(rest), printed(rest)?)
    }),
    (" for the become-leader transition for partition {}", |it| {
        let [name] = it.values()?;
        let seen = Seen { leader: writer(it.text), ..Seen::default() };
        it.in_zookeeper().state(Told::BecameLeader, partition(name), seen)
    }),
    ("eceived LeaderAndIsr request {}", request),
    ("ached leader info {}", request),
    (NOT_ENOUGH_REPLICAS, |it| {
        let [members, least, rest] = it.values()?;
        // `Set(2)` is broker 2, and `: 2` is a count.
        let members = if members.contains('(') { Some(members) } else { scan(LIVE_REPLICAS, rest).map(|[it]| it) };
        Said::of(partition(rest), Fact::NotEnoughReplicas { isr: members.and_then(ids), min_isr: number(least) })
    }),
    ("Number of insync replicas for partition {} is {}, below required minimum {}", |it| {
        let [name, _, least] = it.values()?;
        Said::of(partition(name), Fact::NotEnoughReplicas { isr: None, min_isr: number(least) })
    }),
    (BELOW_HIGH_WATERMARK, |it| {
        let [name, to, high_watermark] = it.values()?;
        truncation(partition(name), to, None, number(high_watermark))
    }),
    (DIVERGED, |it| {
        let [name, to] = it.values()?;
        Some(Said { role: Role::Intent, ..truncation(partition(name), to, None, None)? })
    }),
    (" has no effect as the largest offset", |it| {
        let name = own_partition(it.text).or_else(|| partition(after(it.text, &["Truncating "])?));
        Some(Said { partition: name, role: Role::NoEffect, ..Said::default() })
    }),
    (TRUNCATING, |it| truncation(own_partition(it.text), it.values::<1>()?[0], None, None)),
    ("Truncating log {} to offset {}", |it| {
        let [name, to] = it.values()?;
        it.in_zookeeper().cluster.has_oldest_truncations = true;
        Some(Said { role: Role::Intent, ..truncation(partition(name), to, None, None)? })
    }),
    ("Reset fetch offset for partition {} from {} to current leader's latest offset {}", |it| {
        let [name, log_end, to] = it.values()?;
        truncation(partition(name), to, number(log_end), None)
    }),
    ("Replica {} for partition {} reset its fetch offset from {} to current leader {}'s latest offset {}", |it| {
        let [writer, name, log_end, _, to] = it.values()?;
        Some(Said { writer: id(writer), ..truncation(partition(name), to, number(log_end), None)? })
    }),
    ("log truncation is not allowed for {} latest offset {} is less than replica{}latest offset {}", |it| {
        let [what, leader_end, writer, log_end] = it.in_zookeeper().values()?;
        let fact = Fact::TruncationRefused { leader_end: number(leader_end)?, log_end: number(log_end)? };
        Some(Said { writer: id(writer), ..Said::of(what.strip_prefix("partition").and_then(partition), fact)? })
    }),
    ("Completed load of Log({}topic={}, partition={}logEndOffset={}", |it| {
        let [_, topic, rest, log_end] = it.values()?;
        let name = partition(&format!("{topic}-{}", id(rest)?))?;
        Said::of(Some(name), Fact::LogLoaded { log_end: number(log_end)? })
    }),
    ("Completed load of log {}log end offset {}", |it| {
        let [name, log_end] = it.values()?;
        Said::of(
            Some(own_partition(it.text).or_else(|| partition(name))?),
            Fact::LogLoaded { log_end: number(log_end)? },
        )
    }),
    ("Error in fetch ", |it| fetch_error(it, None)),
    ("Error in response for fetch request", |it| fetch_error(it, None)),
    ("Error sending fetch request", |it| fetch_error(it, None)),
    ("Error connecting to node", |it| fetch_error(it, None)),
    ("could not be established", |it| fetch_error(it, None)),
    ("Error when sending leader epoch request", |it| fetch_error(it, None)),
    ("Error for partition {}", |it| fetch_error(it, partition(it.values::<1>()?[0]))),
    (" from the leader for partition {}", |it| fetch_error(it, partition(it.values::<1>()?[0]))),
    ("Partition {} marked as failed", |it| fetch_error(it, partition(it.values::<1>()?[0]))),
];

fn writer(text: &str) -> Option<Id> {
    context::writer(text).or_else(|| context::older_writer(text))
}

fn older_proposal(found: &mut Found, is_shrink: bool) -> Option<Said> {
    let [name, from, to] = found.values()?;
    Some(Said { partition: partition(name), ..proposal(found, is_shrink, [from, to])? })
}

fn proposal(found: &mut Found, is_shrink: bool, [from, to]: [&str; 2]) -> Option<Said> {
    let mut proposal = Proposal { is_shrink, from: ids(from)?, to: ids(to)?, ..Proposal::default() };
    if let Some([high_watermark, log_end, laggards]) = scan(SHRINK_DETAIL, to) {
        (proposal.high_watermark, proposal.log_end) = (number(high_watermark), number(log_end));
        let laggards = laggards.split_inclusive(')').filter_map(|laggard| scan(LAGGARD, laggard));
        proposal.caught_up = laggards.filter_map(|[broker, _, time]| id(broker).zip(number(time))).take(64).collect();
    }
    found.cluster.has_zookeeper_lines |= !is_shrink || found.text.contains("] on broker ");
    found.of_own_partition(Fact::Proposal(Box::new(proposal)))
}

fn updated(found: &mut Found) -> Option<Said> {
    let [isr, version] = found.values()?;
    let seen = Seen {
        leader: writer(found.text),
        partition_epoch: epoch(version),
        isr: Some(ids(isr)?),
        is_under_min_isr: isr.contains(UNDER_MIN_ISR),
        ..Seen::default()
    };
    found.of_own_partition(Fact::State(Told::IsrUpdated, Box::new(seen)))
}

fn refused(found: &mut Found) -> Option<Said> {
    // After some errors the leader asks again, and may yet be granted it.
    (!found.text.contains("Retrying")).then_some(())?;
    found.of_own_partition(Fact::ProposalRefused { by_zookeeper: false })
}

fn role(leader_epoch: &str, rest: &str) -> Option<Seen> {
    Some(Seen {
        leader_epoch: Some(epoch(leader_epoch)?),
        partition_epoch: after(rest, &["with partition epoch "]).and_then(epoch),
        log_end: number(rest),
        high_watermark: after(rest, &["high watermark "]).and_then(number),
        ..Seen::default()
    })
}

fn follower(found: &mut Found) -> Option<Said> {
    let [name, leader_epoch, rest] = found.values()?;
    let leader = after(rest, &["Current leader is "]).and_then(leader);
    found.state(Told::BecameFollower, partition(name), Seen { leader, ..role(leader_epoch, rest)? })
}

fn older_leader(found: &mut Found) -> Option<Said> {
    let [leader_epoch, rest] = found.values()?;
    let before = found.text.split_once(" starts at ")?.0.rsplit(' ').next()?;
    let name = own_partition(found.text).or_else(|| partition(before));
    became_leader(found.in_zookeeper(), name, leader_epoch, rest)
}

fn became_leader(found: &mut Found, name: Option<String>, leader_epoch: &str, rest: &str) -> Option<Said> {
    let seen = Seen {
        leader: writer(found.text),
        isr: after(rest, &[" ISR "]).and_then(ids),
        is_under_min_isr: rest.contains(UNDER_MIN_ISR),
        ..role(leader_epoch, rest)?
    };
    found.state(Told::BecameLeader, name, seen)
}

/// What ZooKeeper's controller sent, as `state-change.log` has it at level TRACE.
fn request(found: &mut Found) -> Option<Said> {
    let [rest] = found.values()?;
    let name = own_name(rest).or_else(|| partition(after(rest, &["for partition "])?));
    let seen = printed(rest)?;
    found.in_zookeeper().state(Told::Metadata, name, seen)
}

fn truncation(name: Option<String>, to: &str, log_end: Option<i64>, high_watermark: Option<i64>) -> Option<Said> {
    Said::of(Some(name?), Fact::Truncation { to: number(to)?, log_end, high_watermark })
}

/// Clients log some of these words too, so only a fetcher's count.
fn fetch_error(found: &mut Found, partition: Option<String>) -> Option<Said> {
    let leader = Some(fetches_from(found.text)?);
    Said::of(partition, Fact::FetchError { leader, is_refused: found.text.contains("could not be established") })
}
