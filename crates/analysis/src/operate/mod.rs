//! A run as an operator's tools would show it.

mod alert;
mod describe;
mod logs;

pub use alert::{ALERT_AFTER, under_replicated};
pub use describe::{Filter, describe};
pub use logs::{LogLine, log_lines};
