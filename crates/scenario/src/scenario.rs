//! A parsed scenario: the engine's input, and what the text says about the run.

use std::rc::Rc;

use isrlab_engine::{
    BrokerIx, Brokers, ConsumerIx, ErrorCode, Metric, Node, PartitionIx, ProducerIx, Spec, Time, TopicIx,
};

use crate::{Detail, Diagnostic, Override};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Scenario {
    pub title: Option<String>,
    /// The `clock` line: the time of day at time 0, since midnight.
    pub wall_clock: Option<Time>,
    pub spec: Rc<Spec>,
    /// For each topic, its real Kafka settings that are not modelled, such as `cleanup.policy`.
    pub unmodelled: Vec<Vec<(String, String)>>,
    /// Sorted by time, then line.
    pub notes: Vec<Note>,
    /// Sorted by time, then line.
    pub expectations: Vec<Expectation>,
    /// The `try` line.
    pub experiment: Option<Experiment>,
    /// The `again` lines; [`crate::rerun_text`] gives the scenario of each.
    pub reruns: Vec<Rerun>,
    /// Whether it has a `narrate` line, which asks for captions on each step of the first write.
    pub narrates: bool,
    /// The header's `draw` line.
    pub detail: Option<Detail>,
    /// The timed `draw` lines, by time.
    pub detail_changes: Vec<(Time, Detail)>,
    pub warnings: Vec<Diagnostic>,
}

impl Scenario {
    /// The same with these parts drawn throughout, whatever its `draw` lines say.
    pub fn drawn_with(self, detail: Option<Detail>) -> Self {
        if detail.is_some() { Self { detail, detail_changes: Vec::new(), ..self } } else { self }
    }

    /// What its `draw` lines choose for this moment.
    pub fn detail_at(&self, now: Time) -> Option<Detail> {
        self.detail_changes.iter().rfind(|change| change.0 <= now).map(|change| change.1).or(self.detail)
    }
}

/// A `say`, `ask` or `because` line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Note {
    pub at: Time,
    pub line: u32,
    pub kind: NoteKind,
    /// What it speaks of, from the `highlight` lines of the same time.
    pub highlights: Vec<Highlight>,
    /// A `because`: the caption that gives the reason for the latest `ask`.
    pub is_reason: bool,
    /// For an `ask`, the time of its `because`.
    pub settled_at: Option<Time>,
}

impl Note {
    /// Whether the note stands or falls with `expectation`. A question also falls with its reason.
    pub fn is_backed_by(&self, expectation: &Expectation) -> bool {
        expectation.at == self.at || Some(expectation.at) == self.settled_at
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum NoteKind {
    Say(String),
    Ask { question: String, answers: Vec<String>, right: usize },
}

/// A thing in the picture that a note points at.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Highlight {
    Node(Node),
    Isr,
    HighWatermark,
    Logs,
    /// The counts of acknowledged, rejected and lost records.
    Counts,
    /// Brings this partition onto the stage.
    Partition(PartitionIx),
    /// Shows this metric's value.
    Metric(Metric),
}

/// The one control worth playing with, and what to look for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Experiment {
    /// A key that [`crate::edit::set`] takes.
    pub key: String,
    pub prompt: String,
}

/// The same cluster once more, under other settings and with captions of their own.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rerun {
    pub line: u32,
    pub overrides: Vec<Override>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Expectation {
    pub at: Time,
    pub line: u32,
    pub checks: Vec<Check>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Check {
    /// As written: `errors.NOT_ENOUGH_REPLICAS`.
    pub name: String,
    pub probe: Probe,
    pub op: Op,
    pub value: Value,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Op {
    Eq,
    Lt,
    Le,
    Gt,
    Ge,
}

impl Op {
    pub fn symbol(self) -> &'static str {
        match self {
            Self::Eq => "=",
            Self::Lt => "<",
            Self::Le => "<=",
            Self::Gt => ">",
            Self::Ge => ">=",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Value {
    Number(i64),
    /// A sorted set, also for `leader`; `none` is the empty one.
    Brokers(Brokers),
    Partition(PartitionIx),
    /// The offset of a partition with no running leader, as in `hw=none`.
    None,
}

/// What a check reads. Offsets are the leader's unless they name a broker.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Probe {
    Leader(PartitionIx),
    Epoch(PartitionIx),
    Isr(PartitionIx),
    Elr(PartitionIx),
    Hw(PartitionIx, Option<BrokerIx>),
    Leo(PartitionIx, Option<BrokerIx>),
    /// The log start offset.
    Start(PartitionIx, Option<BrokerIx>),
    Sent(ProducerIx),
    Acked(ProducerIx),
    Failed(ProducerIx),
    Pending(ProducerIx),
    Lost(ProducerIx),
    Duplicates(ProducerIx),
    Errors(ProducerIx, ErrorCode),
    Retried(ProducerIx, ErrorCode),
    Read(ConsumerIx),
    ReadThenLost(ConsumerIx),
    Metric(Metric),
    Replicas(PartitionIx),
    Reordered(ProducerIx),
    ReadAgain(ConsumerIx),
    Skipped(ConsumerIx),
    Outcome(TopicIx, OutcomeFigure),
    WorstPartition(TopicIx),
    Recovery(TopicIx, RecoveryFigure),
}

/// A figure of a topic's `outcomes`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OutcomeFigure {
    LongestStall,
    Offline,
    AckP50,
    AckP99,
    IsrShrinks,
    Elections,
}

impl OutcomeFigure {
    /// Each with its name in the report and in `expect`.
    pub const ALL: [(&str, Self); 6] = [
        ("longest_stall_ms", Self::LongestStall),
        ("offline_ms", Self::Offline),
        ("ack_p50_ms", Self::AckP50),
        ("ack_p99_ms", Self::AckP99),
        ("isr_shrinks", Self::IsrShrinks),
        ("elections", Self::Elections),
    ];
}

/// A figure of a topic's `recovery`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RecoveryFigure {
    Lost,
    LostSpan,
    LostOldBytes,
    WriteOutage,
    ReadOutage,
    ReadTwice,
    NeverRead,
    ReadCorrupt,
    Duplicates,
}

impl RecoveryFigure {
    /// Each with its name in the report and in `expect`.
    pub const ALL: [(&str, Self); 9] = [
        ("lost", Self::Lost),
        ("lost_span_ms", Self::LostSpan),
        ("lost_old_bytes", Self::LostOldBytes),
        ("write_outage_ms", Self::WriteOutage),
        ("read_outage_ms", Self::ReadOutage),
        ("read_twice", Self::ReadTwice),
        ("never_read", Self::NeverRead),
        ("read_corrupt", Self::ReadCorrupt),
        ("duplicates", Self::Duplicates),
    ];
}
