//! The alerts that a cluster should have, when each fires in a run, and all of them as Prometheus rules.

use isrlab_engine::{Metric, SECOND, Time};
use isrlab_scenario::names;

use super::alert::{ALERT_AFTER, above_zero};
use crate::run::Run;

/// It fires once its metric has been above zero for a while.
pub struct Alert {
    pub metric: Metric,
    pub after: Time,
    name: &'static str,
    /// The start of its series' name, from the MBean's domain and type.
    bean: &'static str,
    severity: &'static str,
    summary: &'static str,
}

pub const ALERTS: [Alert; 3] = [
    Alert {
        metric: Metric::UnderReplicatedPartitions,
        after: ALERT_AFTER,
        name: "KafkaUnderReplicatedPartitions",
        bean: "kafka_server_replicamanager",
        severity: "warning",
        summary: "Some partitions have had a replica outside the ISR for longer than a restart should take.",
    },
    Alert {
        metric: Metric::UnderMinIsrPartitionCount,
        after: 60 * SECOND,
        name: "KafkaUnderMinIsrPartitions",
        bean: "kafka_server_replicamanager",
        severity: "critical",
        summary: "Some partitions refuse writes with acks=all.",
    },
    Alert {
        metric: Metric::OfflinePartitionsCount,
        after: 0,
        name: "KafkaOfflinePartitions",
        bean: "kafka_controller_kafkacontroller",
        severity: "critical",
        summary: "Some partitions have no leader.",
    },
];

impl Alert {
    /// Each stretch in which it is pending or firing.
    pub fn stretches(&self, run: &Run) -> Vec<(Time, Time)> {
        above_zero(run, self.metric)
    }

    /// Whether it fires in this run and when, in a sentence.
    pub fn outlook(&self, run: &Run) -> String {
        let mut firings = self.stretches(run).into_iter().map(|(from, to)| (from + self.after, to));
        let first = firings.find(|&(at, to)| at < to && at <= run.end());
        first.map_or("It never fires in this run.".into(), |(at, _)| format!("It first fires at {}.", run.clock(at)))
    }
}

/// A rule file.
pub fn prometheus_rules(run: &Run) -> String {
    let mut text =
        "# Each series is named DOMAIN_TYPE_NAME after its MBean, in lower case. Check that against your exporter.\n\
                    groups:\n  - name: kafka-replication\n    rules:\n"
            .to_owned();
    for alert @ Alert { name, bean, severity, summary, .. } in &ALERTS {
        let lines = [
            format!("# {}", alert.outlook(run)),
            format!("- alert: {name}"),
            format!("  expr: sum({bean}_{}) > 0", alert.metric.name().to_ascii_lowercase()),
            format!("  for: {}", names::time(alert.after)),
            format!("  labels: {{ severity: {severity} }}"),
            format!("  annotations: {{ summary: \"{summary}\" }}"),
        ];
        lines.iter().for_each(|line| text += &format!("      {line}\n"));
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_rule_says_when_it_would_fire() {
        let text = "duration 100s\ntopic t replicas=1,2 min.insync.replicas=2\nat 10s stop 2";
        let rules = prometheus_rules(&Run::once(isrlab_scenario::parse(text).unwrap().into()));
        assert!(rules.contains("# It never fires in this run.\n      - alert: KafkaUnderReplicatedPartitions\n"));
        assert!(
            rules.contains("expr: sum(kafka_server_replicamanager_underminisrpartitioncount) > 0\n        for: 1m\n")
        );
        assert_eq!(rules.matches("It first fires at 1:1").count(), 1, "{rules}");
    }
}
