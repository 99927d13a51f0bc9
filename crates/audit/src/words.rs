//! Small phrases that the audit and the hunt share.

pub(crate) use isrlab_analysis::words::{agree, capital, count, number};
use isrlab_import::some_of;

/// `broker 1`, `brokers 1 and 2`.
pub(crate) fn brokers(ids: &[u32]) -> String {
    format!("{} {}", agree(ids.len(), "broker", "brokers"), some_of(ids))
}
