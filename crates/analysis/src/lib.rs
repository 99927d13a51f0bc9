//! What a run means: the fate of each record, the report, and the story in words.
//!
//! It watches the engine from outside and decides nothing. It is in every wasm binary, so it does without floats and
//! serde. Imports run one way, down this list:
//!
//! - `comparison`: two runs side by side, and sweeps.
//! - `estimate`: how long a move takes, by arithmetic.
//! - `report`: the JSON report, and checking a file's expectations.
//! - `explain`: the story, its explanations, and inspection.
//! - `formats`: a run as Kafka's own tools and logs would show it.
//! - `run`: playing a scenario, and the figures that are kept of it.
//! - `words`: numbers and names as sentences have them.

pub mod comparison;
pub mod estimate;
mod explain;
mod formats;
mod report;
mod run;
pub mod scope;
pub mod words;

/// One thing of a run up close: a node, a message or a record, as a sheet of plain rows.
pub mod inspect {
    pub use crate::explain::inspect::*;
}

/// A run as an operator's tools would show it.
pub mod operate {
    pub use crate::formats::*;
}

pub use explain::{Answer, Beat, BeatKind, Source, situation};
pub use isrlab_engine::RecordRef;
pub use report::{Checked, FileCheck, Finding, Report, check, check_file};
pub use run::{
    Counts, Cursor, Fate, Lanes, Ledger, Outage, Outcome, Record, Recovery, Rejection, Role, Run, Runner, Score, Span,
    Stall, TopicOutcome, Totals, WriteState,
};
pub use words::Tone;
