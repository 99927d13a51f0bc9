//! How a run is explained: its story, the reasons behind each part of it, and each thing in it up close.

mod answer;
mod controls;
pub mod inspect;
mod points;
mod situation;
mod standings;
mod story;
mod summary;
mod text;

pub use answer::Answer;
pub use situation::situation;
pub use story::{Beat, BeatKind, Source};
