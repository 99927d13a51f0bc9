//! A run in Kafka's own formats: as its tools, logs and alerts would show it.

mod alert;
mod describe;
mod logs;
mod prometheus;
pub mod wording;

pub use alert::{ALERT_AFTER, under_replicated};
pub use describe::{Filter, describe};
pub use logs::{LogLine, log_lines};
pub use prometheus::{ALERTS, Alert, prometheus_rules};
