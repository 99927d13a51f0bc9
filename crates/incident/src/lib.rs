//! From Kafka's logs to an account of an incident. Imports run one way, down this list:
//!
//! - `show`: the JSON, the timeline as SVG, the postmortem, and the link.
//! - `replay`: the faults behind the history, as a scenario that is played and held against it.
//! - `findings`, `coverage`: what the history means, and what the logs lack.
//! - `history`: each partition's leaders and ISRs.
//! - `read`: bytes to [`Logs`]. `write` goes the other way, from a run, in the same wordings.
//!
//! ```
//! let line = "[2026-03-01 04:10:07,211] INFO [Partition orders-0 broker=1] ISR updated to 1,3  and version updated to 7";
//! let incident = isrlab_incident::Incident::new(isrlab_incident::read(&[("server.log", line.as_bytes())])?);
//! assert_eq!(incident.histories[0].changes()[0].seen.isr, Some(vec![1, 3]));
//! # Ok::<(), isrlab_incident::ReadError>(())
//! ```

pub mod clock;
mod coverage;
mod findings;
mod history;
pub mod logs;
mod read;
pub mod replay;
pub mod show;
mod words;
mod write;

use std::collections::BTreeMap;

pub use coverage::Preface;
pub use findings::{Finding, Severity};
use history::{ClockWarning, TopicSettings};
pub use history::{Fate, History, State};
pub use logs::Logs;
use logs::{Coverage, Id};
pub use read::{ReadError, Reader, is_log, read};
pub use write::write_logs;

pub struct Incident {
    pub logs: Logs,
    /// Worst first.
    pub histories: Vec<History>,
    /// Worst first.
    pub findings: Vec<Finding>,
    settings: TopicSettings,
    clocks: Vec<ClockWarning>,
    /// Of each node and of all, before any clock was put right.
    coverage_as_written: (BTreeMap<Id, Coverage>, Coverage),
}

impl Incident {
    pub fn new(mut logs: Logs) -> Self {
        let coverage_as_written = (logs.nodes.clone(), logs.whole);
        let mut clocks = history::correct_clocks(&mut logs);
        let settings = TopicSettings::new(&logs);
        let mut histories = history::histories(&logs, &settings, &mut clocks);
        let findings = findings::find(&logs, &settings, &mut histories);
        Self { logs, histories, findings, settings, clocks, coverage_as_written }
    }
}
