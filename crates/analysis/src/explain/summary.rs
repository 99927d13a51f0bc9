//! A whole cluster's run in a few lines of plain text.

use isrlab_engine::{Event, Node, ProducerIx, TopicIx, TopicKind};
use isrlab_scenario::{names, sorted_by_key};

use crate::run::{Outage, Run, TopicOutcome};
use crate::words::{self, count};

const MOST_TOPICS: usize = 8;

impl Run {
    /// How many partitions were touched, and the topics that fared worst.
    pub(super) fn tell_summary(&self) -> String {
        let spec = self.spec();
        let mut has_changed = vec![false; spec.partitions.len()];
        for (_, event) in &self.events {
            if let Event::PartitionChanged(change) = event {
                has_changed[change.partition.index()] = true;
            }
        }
        let changed = has_changed[..spec.shown_partitions()].iter().filter(|&&it| it).count();
        let mut text = format!(
            "The controller changed {} of {}.\n",
            words::number(changed as u64),
            count(spec.shown_partitions(), "partition")
        );
        let by_offline = sorted_by_key(self.outcomes(), |outcome| -outcome.offline);
        let outcomes = sorted_by_key(by_offline, |outcome| -outcome.longest_stall.max(outcome.offline));
        for outcome in outcomes.iter().take(MOST_TOPICS) {
            text += &format!("  {}: {}\n", spec.topics[outcome.topic.index()].name, self.tell_outcome(outcome));
        }
        if outcomes.len() > MOST_TOPICS {
            text +=
                &format!("  {} waited no longer; --json has all.\n", count(outcomes.len() - MOST_TOPICS, "more topic"));
        }
        let unwritten = self.unwritten_topics().into_iter().map(|it| spec.topics[it.index()].name.clone());
        let unwritten: Vec<String> = unwritten.collect();
        if !unwritten.is_empty() {
            text += &format!("  No write goes to {}, so a stall there would not show.\n", words::list(&unwritten));
        }
        text + "\n"
    }

    fn tell_outcome(&self, outcome: &TopicOutcome) -> String {
        let mut parts = Vec::new();
        if let Some(worst) = outcome.worst_partition.filter(|_| outcome.longest_stall > 0) {
            let (span, name) = (words::span(outcome.longest_stall), names::partition(self.spec(), worst));
            parts.push(format!("writes waited up to {span}, on {name}"));
        }
        if let Some((median, slow)) = outcome.ack_p50.zip(outcome.ack_p99) {
            parts.push(format!(
                "half were acknowledged within {}, 99% within {}",
                words::span(median),
                words::span(slow)
            ));
        }
        if outcome.offline > 0 {
            parts.push(format!("a partition had no running leader for {}", words::span(outcome.offline)));
        }
        parts.push(format!("{}, {}", count(outcome.isr_shrinks, "ISR shrink"), count(outcome.elections, "election")));
        parts.join("; ")
    }

    /// What the run cost each topic's applications, where the producers' own figures do not tell it.
    pub(super) fn tell_recoveries(&self) -> String {
        let (spec, mut text) = (self.spec(), String::new());
        let mut lost = vec![None; spec.topics.len()];
        for (index, producer) in spec.producers.iter().enumerate() {
            if !spec.recovery.is_relay(Node::Producer(ProducerIx::new(index))) {
                *lost[producer.topic.index()].get_or_insert(0) += self.ledger.totals(ProducerIx::new(index)).lost;
            }
        }
        for (index, topic) in spec.topics.iter().enumerate().filter(|(_, it)| it.kind == TopicKind::Declared) {
            let Some(lost) = lost[index] else { continue };
            let recovery = self.recovery(TopicIx::new(index));
            // Where the ledger's own count of losses explains what was never read, the lines above have said it all.
            let is_told = recovery.lost == lost && recovery.never_read <= lost && recovery.read_corrupt == 0;
            if is_told && spec.recovery.relays().next().is_none() && spec.recovery.twins.is_empty() {
                continue;
            }
            let stood = |what: &str, outage: Outage| match outage {
                Outage { span: 0, .. } => format!("; {what} never stood still"),
                Outage { span, goes_on: false } => format!("; {what} stood still for {}", words::span(span)),
                Outage { span, .. } => {
                    format!("; {what} have not resumed, and stood still for up to {}", words::span(span))
                }
            };
            text += &format!(
                "  topic {}: {} with no intact copy on a running leader{}{}\n",
                topic.name,
                count(recovery.lost, "acknowledged record"),
                stood("writes", recovery.write_outage),
                recovery.read_outage.map_or(String::new(), |outage| stood("reads", outage)),
            );
            if recovery.read_twice + recovery.never_read + recovery.read_corrupt > 0 {
                let [twice, never, corrupt] =
                    [recovery.read_twice, recovery.never_read, recovery.read_corrupt].map(words::number);
                text += &format!("    {twice} read twice, {never} never read, {corrupt} read corrupt\n");
            }
        }
        text
    }
}
