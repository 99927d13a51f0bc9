//! The scenario language: text to a [`Scenario`] and back, edits that keep what the user typed, and links.
//!
//! This crate is in every wasm binary, so it does without regular expressions, floats and serde.
//!
//! Imports run one way. Each of these uses only those before it: `text` and `sort`, `diagnostic`, `syntax`, `limits`,
//! `names`, `values`, `settings`, `overrides`, `detail`, `scenario`, `parse`, `print` and `edit`, `variant` and
//! `tunable`.

mod detail;
mod diagnostic;
pub mod edit;
pub mod limits;
pub mod link;
pub mod markdown;
pub mod names;
mod overrides;
mod parse;
mod print;
mod scenario;
mod settings;
mod sort;
mod syntax;
mod text;
pub mod tunable;
mod values;
mod variant;

pub use detail::Detail;
pub use diagnostic::Diagnostic;
pub use overrides::Override;
pub use print::{print, print_spec};
pub use scenario::*;
pub use settings::{KafkaSetting, ValueKind, is_kafka_setting, replication_settings};
pub use sort::sorted_by_key;
pub use values::{nearest_version, parse_bandwidth, parse_rate, parse_time};
pub use variant::{parse, parse_with, rerun_text, without_notes};

/// The newest format that this release reads, and the one that it writes.
pub const FORMAT: u32 = 1;
