//! What must always hold, and the report of a case in which it did not.

use std::fmt;

use isrlab_engine::Time;
use isrlab_scenario::names;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Invariant {
    Parses,
    NoPanic,
    Finishes,
    IsrIsSound,
    OneLeaderAnEpoch,
    OfflineOnlyWithoutCandidate,
    LogsAgree,
    WatermarkNeverFalls,
    WatermarkFreezes,
    ConsumersStayBelowWatermark,
    AcknowledgedIsKept,
    NoDuplicates,
    Converges,
    MirrorIsFaithful,
    MirrorCatchesUp,
}

impl Invariant {
    pub fn statement(self) -> &'static str {
        match self {
            Self::Parses => "a generated scenario parses",
            Self::NoPanic => "no run panics",
            Self::Finishes => "every run finishes",
            Self::IsrIsSound => "the ISR is within the replicas, holds the leader, and admits only active brokers",
            Self::OneLeaderAnEpoch => "there is one leader an epoch",
            Self::OfflineOnlyWithoutCandidate => "a partition has a leader if an active replica may be elected",
            Self::LogsAgree => "logs agree wherever offset and epoch agree",
            Self::WatermarkNeverFalls => "a leader's watermark never falls",
            Self::WatermarkFreezes => "the watermark stands still below min ISR",
            Self::ConsumersStayBelowWatermark => "consumers never pass the watermark",
            Self::AcknowledgedIsKept => "nothing acknowledged with acks=all is lost without a cause",
            Self::NoDuplicates => "an idempotent producer never duplicates",
            Self::Converges => "after everything heals, the cluster converges",
            Self::MirrorIsFaithful => "a mirror never invents or reorders a record",
            Self::MirrorCatchesUp => "after everything heals, a mirror has copied every record",
        }
    }

    pub(crate) fn broken(self, detail: impl ToString) -> Violation {
        Violation { invariant: self, at: 0, detail: detail.to_string() }
    }

    pub(crate) fn require(self, holds: bool, detail: impl FnOnce() -> String) -> Verdict {
        if holds { Ok(()) } else { Err(self.broken(detail())) }
    }
}

pub(crate) type Verdict = Result<(), Violation>;

#[derive(Clone, Debug)]
pub struct Violation {
    pub invariant: Invariant,
    pub at: Time,
    pub detail: String,
}

impl Violation {
    pub(crate) fn at(self, at: Time) -> Self {
        Self { at, ..self }
    }
}

impl fmt::Display for Violation {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "\"{}\" broke at {}: {}", self.invariant.statement(), names::time(self.at), self.detail)
    }
}
