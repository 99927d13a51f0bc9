//! The usual alert: UnderReplicatedPartitions above zero for five minutes.

use isrlab_engine::{Metric, NEVER, SECOND, Time};

use crate::run::Run;

pub const ALERT_AFTER: Time = 300 * SECOND;

/// Each stretch in which the metric is above zero. One that outlasts the run ends `NEVER`.
pub fn under_replicated(run: &Run) -> Vec<(Time, Time)> {
    above_zero(run, Metric::UnderReplicatedPartitions)
}

pub(super) fn above_zero(run: &Run, metric: Metric) -> Vec<(Time, Time)> {
    let mut stretches: Vec<(Time, Time)> = Vec::new();
    for (at, metrics) in &run.scrapes {
        match (stretches.last_mut().filter(|last| last.1 == NEVER), metrics[metric]) {
            (Some(open), 0) => open.1 = *at,
            (None, 1..) => stretches.push((*at, NEVER)),
            _ => {}
        }
    }
    stretches
}
