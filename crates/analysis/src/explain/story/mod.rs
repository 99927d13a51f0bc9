//! One partition's run in words: a beat for each thing worth telling, linked to the beats that caused it.
//!
//! Every link comes from the run's own cause log. Nothing here works out why something happened.

mod actions;
mod beat;
mod changes;
mod cluster;
mod losses;
mod narrator;
mod observations;
mod operations;
mod recovery;
mod walk;
mod writes;

pub use beat::{Beat, BeatKind, Source};
