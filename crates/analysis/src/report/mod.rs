//! A run's result for programs: the JSON report, and whether a file's expectations hold.

mod check;
mod fields;
mod json;
mod recovery;

pub use check::{Checked, FileCheck, Finding, check, check_file};
pub use fields::Report;
