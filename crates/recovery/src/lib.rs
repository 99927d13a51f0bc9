//! Recovery plans that are tested: a design meets a disaster, the operator acts, and a run says what it cost.
//!
//! A [`Drill`] is only a scenario's text. No outcome is written here: each comes from playing that text.

mod answer;
mod catalog;
mod drill;
mod knobs;
mod table;

pub use answer::{Answer, Finding};
pub use catalog::{Design, Disaster};
pub use drill::{Drill, Moment};
pub use knobs::{KNOBS, Knob, Knobs};
pub use table::{Cell, Table};
