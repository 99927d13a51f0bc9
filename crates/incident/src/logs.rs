//! What is kept of the logs: the records that tell of replication, whose logs they are, and the cluster's settings.
//!
//! All that is serialized here goes into links, so it is numbers, and names that Kafka allows for topics.

use std::collections::BTreeMap;

use isrlab_engine::Version;
use serde::{Deserialize, Serialize};

use crate::clock::Millis;

/// A broker's or a controller's id.
pub type Id = i32;
/// Kafka's own way to say that a partition has no leader.
pub const NO_LEADER: Id = -1;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Logs {
    /// In order of time. Ties, and records with no time, are in the order of the input.
    pub events: Vec<Event>,
    pub nodes: BTreeMap<Id, Coverage>,
    /// Of all records, whoever wrote them.
    pub whole: Coverage,
    pub cluster: Cluster,
    /// Events past the limit, which were counted and not kept.
    pub dropped: u64,
    /// Partitions that a link had no room for.
    pub left_out: usize,
    #[serde(skip)]
    pub files: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Coverage {
    pub records: u64,
    /// The times of the first record and the last.
    pub span: Option<(Millis, Millis)>,
}

impl Coverage {
    pub(crate) fn of_record(time: Option<Millis>) -> Self {
        Self { records: 1, span: time.map(|time| (time, time)) }
    }

    pub(crate) fn add(&mut self, other: Self) {
        self.records += other.records;
        self.span = match (self.span, other.span) {
            (Some(a), Some(b)) => Some((a.0.min(b.0), a.1.max(b.1))),
            (a, b) => a.or(b),
        };
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Cluster {
    /// Major, minor and patch, if a line states them.
    pub release: Option<[u32; 3]>,
    pub has_zookeeper_lines: bool,
    pub has_kraft_lines: bool,
    /// A line is in a wording that only releases before 4.0 have.
    pub has_older_lines: bool,
    /// A truncation is in the wording of the releases before 1.0.
    #[serde(default)]
    pub has_oldest_truncations: bool,
    pub has_elr: bool,
    pub voters: Option<usize>,
    /// From start-up dumps. Only keys of [`SETTINGS`]; `true` is 1.
    pub settings: BTreeMap<String, i64>,
}

pub const MIN_ISR: &str = "min.insync.replicas";
pub const UNCLEAN: &str = "unclean.leader.election.enable";
pub const LAG_TIME: &str = "replica.lag.time.max.ms";
pub const SESSION: &str = "broker.session.timeout.ms";
/// The settings that are taken from the logs. No other value of a dump is kept.
pub const SETTINGS: [&str; 8] = [
    MIN_ISR,
    UNCLEAN,
    LAG_TIME,
    SESSION,
    "broker.heartbeat.interval.ms",
    "replica.fetch.wait.max.ms",
    "replica.socket.timeout.ms",
    "controlled.shutdown.enable",
];

impl Cluster {
    pub fn uses_zookeeper(&self) -> bool {
        !self.has_kraft_lines && (self.has_zookeeper_lines || self.release.is_some_and(|it| it < [2, 8, 0]))
    }

    /// Whether a new follower may truncate to its high watermark as a matter of course, as before 0.11.
    pub fn may_lack_leader_epochs(&self) -> bool {
        self.has_oldest_truncations && self.release.is_none_or(|it| it < [0, 11, 0])
    }

    /// The modelled release that is nearest to the one that wrote the logs.
    pub fn version(&self) -> Version {
        match self.release {
            _ if self.has_elr => Version::V4_4,
            Some([major, minor, _]) => isrlab_scenario::nearest_version(major, minor),
            None if self.has_older_lines => Version::V3_9,
            None => Version::V4_4,
        }
    }

    /// Whether eligible leader replicas are on, if the logs tell.
    pub fn elr_enabled(&self) -> Option<bool> {
        let is_older = self.release.map_or(self.has_older_lines, |[major, ..]| major < 4);
        (self.has_elr || is_older).then_some(self.has_elr)
    }
}

/// One log record, with its continuation lines.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Event {
    /// As written.
    pub time: Option<Millis>,
    /// Its place on the timeline: `time` less the writer's clock offset, or with no time, its neighbour's.
    #[serde(skip)]
    pub at: Millis,
    /// The node that wrote it, going by the record or by the log that it stands in.
    pub writer: Option<Id>,
    /// Whether the record itself names its writer.
    pub is_signed: bool,
    pub partition: Option<String>,
    pub fact: Fact,
    /// In a flood: how many more like it were folded into this one, and the time of the last.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub repeats: Option<(u64, Millis)>,
    #[serde(skip)]
    pub place: Option<Place>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Place {
    /// An index into [`Logs::files`].
    pub file: usize,
    pub line: u64,
    /// Shortened, and empty once a very large input has used up the room for it.
    pub text: Box<str>,
}

/// What a record says.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Fact {
    /// A leader means to change the ISR.
    Proposal(Box<Proposal>),
    ProposalRefused {
        by_zookeeper: bool,
    },
    State(Told, Box<Seen>),
    /// The controller chose a leader from outside the ISR.
    Election {
        is_unclean: bool,
        before: Box<Seen>,
        after: Box<Seen>,
    },
    NotEnoughReplicas {
        isr: Option<Vec<Id>>,
        min_isr: Option<i64>,
    },
    Truncation {
        to: i64,
        log_end: Option<i64>,
        high_watermark: Option<i64>,
    },
    /// A broker that starts found this much of the partition on its disk.
    LogLoaded {
        log_end: i64,
    },
    FetchError {
        leader: Option<Id>,
        is_refused: bool,
    },
    /// A follower exits rather than truncate, as before Kafka 2.0.
    TruncationRefused {
        leader_end: i64,
        log_end: i64,
    },
    Shutdown(Stage, Option<Id>),
    /// The process has come as far as asking to register.
    Starting,
    Started,
    /// It found no mark of a clean shutdown on its disk.
    Recovering,
    Registered(Id),
    Fenced(Id, Witness),
    Unfenced(Id, Witness),
    /// The controller's last decision changed some partitions.
    PartitionsChanged,
    ControllerActive,
    /// A request to the controller got no answer; it was sent this long before.
    NoAnswer {
        waited: Millis,
    },
    /// A timer fired so late that the process cannot have run for about this long.
    Stalled {
        length: Millis,
    },
    SessionExpired,
    LogDirFailed,
    /// Of a topic, or the cluster's default.
    Settings {
        topic: Option<String>,
        min_isr: Option<i64>,
        unclean: Option<bool>,
    },
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Proposal {
    pub is_shrink: bool,
    pub from: Vec<Id>,
    pub to: Vec<Id>,
    pub high_watermark: Option<i64>,
    pub log_end: Option<i64>,
    /// When each follower that it drops last was caught up, in Unix time.
    pub caught_up: Vec<(Id, Millis)>,
}

/// As much of a partition's state as one line gives.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Seen {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub leader: Option<Id>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub leader_epoch: Option<i64>,
    /// With ZooKeeper, the `zkVersion`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub partition_epoch: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub isr: Option<Vec<Id>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub elr: Option<Vec<Id>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub replicas: Option<Vec<Id>>,
    /// The writer's own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub log_end: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub high_watermark: Option<i64>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_under_min_isr: bool,
    /// How often the topic had been deleted and made again, which starts its epochs afresh.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub generation: Option<usize>,
}

/// The kind of line that gave a state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Told {
    IsrUpdated,
    BecameLeader,
    BecameFollower,
    /// A broker heard of it.
    Metadata,
    Controller,
    /// The controller gave only what changed.
    Difference,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Stage {
    Begun,
    /// The controller takes its partitions away.
    Granted,
    Completed,
    /// It halts on an error.
    Halted,
}

/// Who tells that a broker was fenced or unfenced.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Witness {
    /// The active controller, as it decides.
    Controller,
    /// A controller that reads the metadata log, which it also does long after, each time that it starts.
    MetadataLog,
    Itself,
}

impl Event {
    /// Its name in the JSON output.
    pub fn kind(&self) -> &'static str {
        match &self.fact {
            Fact::Proposal(proposal) if proposal.is_shrink => "isr_shrink",
            Fact::Proposal(_) => "isr_expand",
            Fact::ProposalRefused { .. } => "isr_refused",
            Fact::State(Told::IsrUpdated, _) => "isr_updated",
            Fact::State(Told::BecameLeader, _) => "leader",
            Fact::State(Told::BecameFollower, _) => "follower",
            Fact::State(..) => "state",
            Fact::Election { is_unclean: true, .. } => "unclean_election",
            Fact::Election { .. } => "elr_election",
            Fact::NotEnoughReplicas { .. } => "not_enough_replicas",
            Fact::Truncation { .. } => "truncation",
            Fact::LogLoaded { .. } => "log_loaded",
            Fact::FetchError { .. } | Fact::TruncationRefused { .. } => "fetch_error",
            Fact::Shutdown(..) => "shutdown",
            Fact::Starting => "starting",
            Fact::Started => "started",
            Fact::Recovering => "recovering",
            Fact::Registered(_) => "registered",
            Fact::Fenced(..) => "fenced",
            Fact::Unfenced(..) => "unfenced",
            Fact::PartitionsChanged => "partitions_changed",
            Fact::ControllerActive => "controller_active",
            Fact::NoAnswer { .. } => "controller_unreachable",
            Fact::Stalled { .. } => "stalled",
            Fact::SessionExpired => "session_expired",
            Fact::LogDirFailed => "log_dir_failed",
            Fact::Settings { .. } => "settings",
        }
    }

    /// An id that the record itself names: the subject of a fencing or an election, and otherwise the writer.
    pub fn broker(&self) -> Option<Id> {
        let writer = self.writer.filter(|_| self.is_signed);
        match &self.fact {
            Fact::Fenced(broker, _) | Fact::Unfenced(broker, _) | Fact::Registered(broker) => Some(*broker),
            Fact::Election { after, .. } => after.leader,
            Fact::FetchError { leader, .. } => writer.or(*leader),
            _ => writer,
        }
    }

    /// The broker that it is about, whether or not the record names it.
    pub fn subject(&self) -> Option<Id> {
        match &self.fact {
            Fact::Fenced(..) | Fact::Unfenced(..) | Fact::Registered(_) | Fact::Election { .. } => self.broker(),
            Fact::Shutdown(_, broker) => broker.or(self.writer),
            _ => self.writer,
        }
    }

    /// In the written order.
    pub fn isr(&self) -> Option<&[Id]> {
        match &self.fact {
            Fact::Proposal(proposal) => Some(&proposal.to),
            Fact::State(_, seen) | Fact::Election { after: seen, .. } => seen.isr.as_deref(),
            Fact::NotEnoughReplicas { isr, .. } => isr.as_deref(),
            _ => None,
        }
    }

    /// How many records it stands for.
    pub fn count(&self) -> u64 {
        self.repeats.map_or(1, |(more, _)| more.saturating_add(1))
    }
}

/// The topic and the number of `orders-0`, if Kafka allows such a partition.
pub fn split_partition(name: &str) -> Option<(&str, u32)> {
    let (topic, number) = name.rsplit_once('-')?;
    let number = number.parse().ok().filter(|_| number.starts_with(|first: char| first.is_ascii_digit()))?;
    is_topic(topic).then_some((topic, number))
}

pub fn is_topic(name: &str) -> bool {
    (1..250).contains(&name.len()) && name.chars().all(is_topic_char)
}

pub(crate) fn is_topic_char(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || matches!(letter, '.' | '_' | '-')
}
