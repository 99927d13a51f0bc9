//! What a run means: the fate of each record, the report, and the story in words.
//!
//! It watches the engine from outside and decides nothing. It is in every wasm binary, so it does without floats and
//! serde.

mod check;
mod checkpoints;
mod controls;
mod cursor;
mod explain;
pub mod inspect;
mod json;
mod lanes;
mod ledger;
pub mod operate;
mod probe;
mod report;
mod run;
mod score;
mod series;
mod situation;
mod stalls;
mod story;
mod tell;
pub mod words;
mod writes;

pub use check::{Checked, check};
pub use cursor::Cursor;
pub use lanes::{Lanes, Role, Span};
pub use ledger::{Counts, Fate, Ledger, Record, RecordRef, Rejection, Totals};
pub use report::{Outcome, Report};
pub use run::{Run, Runner};
pub use score::Score;
pub use situation::{Answer, situation};
pub use stalls::Stall;
pub use story::{Beat, BeatKind, Source, Tone};
pub use writes::WriteState;
