//! What part each of the page's settings played in a run, so that one that changes nothing can say why.

use isrlab_engine::rules::Elected;
use isrlab_engine::{Acks, Event, PartitionChange, PartitionIx, Trigger};

use super::answer::Answer;
use crate::run::Run;
use crate::words;

impl Run {
    pub fn controls(&self, partition: PartitionIx) -> Vec<Answer> {
        let (spec, topic) = (self.spec(), self.spec().partitions[partition.index()].topic);
        let first = |fits: &dyn Fn(&PartitionChange) -> bool| {
            self.events.iter().find_map(|(at, event)| match event {
                Event::PartitionChanged(change) if change.partition == partition && fits(change) => {
                    Some(self.clock(*at))
                }
                _ => None,
            })
        };
        let shrinks = |change: &PartitionChange| change.new.isr.len() < change.old.isr.len();
        let by_lag = first(&|change| shrinks(change) && change.trigger == Trigger::AlterPartition);
        let lag = match (by_lag, first(&shrinks)) {
            _ if spec.cluster.replica_lag_max_messages.is_some() => {
                "it sets how often the leader checks; replica.lag.max.messages decides who leaves.".into()
            }
            (Some(at), _) => format!("it decides when a lagging follower leaves the ISR, as one does at {at}."),
            (None, Some(at)) => format!(
                "nothing, at this value. The ISR shrinks at {at} because the controller takes a broker out, which no \
                 lag limit delays."
            ),
            (None, None) => "nothing, at this value: no leader gets a lagging follower dropped.".into(),
        };

        let has_spare = |change: &PartitionChange| change.active.iter().any(|&it| Some(it) != change.old.leader);
        let offline = first(&|change| change.new.leader.is_none());
        let unclean = match (
            first(&|change| change.elected == Some(Elected::Unclean) && change.trigger != Trigger::Operator),
            offline,
        ) {
            _ if !spec.version.has_automatic_unclean_election() => {
                "nothing: this version ignores it in KRaft mode.".into()
            }
            (Some(at), _) => {
                format!("at {at} it lets a replica that is out of sync lead. Off, the partition would wait.")
            }
            (None, Some(at)) => match first(&|change| change.new.leader.is_none() && has_spare(change)) {
                Some(at) => {
                    format!("at {at} a replica is alive but out of sync. On, it would lead, and give up what it lacks.")
                }
                None => format!("nothing at {at}, when the leader goes: no other replica is alive to elect."),
            },
            (None, None) => "nothing: the partition never lacks a leader that is in sync.".into(),
        };

        let producers = || spec.producers.iter().filter(|producer| producer.topic == topic);
        let min_isr = match first(&|change| change.new.leader.is_some() && change.new.isr.len() < change.min_isr) {
            Some(at) if producers().any(|producer| producer.config.acks == Acks::All) => {
                format!("the ISR is below it at {at}, and then acks=all writes are refused.")
            }
            Some(at) => {
                format!("the ISR is below it at {at}, but only acks=all writes are refused, and nobody sends those.")
            }
            None => "nothing, at this value: no leader has an ISR smaller than that.".into(),
        };

        let lost = self.ledger.lost_in(partition);
        let acks = match producers().map(|producer| producer.config.acks).find(|&acks| acks != Acks::All) {
            Some(acks) if lost > 0 => format!(
                "with acks={} a write is acknowledged before the followers have it, and the run loses {}.",
                words::acks(acks),
                words::count(lost, "record")
            ),
            Some(_) => "only the wait: no leader is replaced while it alone holds an acknowledged record.".into(),
            None => "with acks=all a write waits for every member of the ISR, however many that is.".into(),
        };
        let answers = [
            ("replica.lag.time.max.ms", lag),
            ("unclean.leader.election.enable", unclean),
            ("min.insync.replicas", min_isr),
            ("acks", acks),
        ];
        answers.into_iter().map(|(key, answer)| Answer::new(format!("What does {key} change here?"), answer)).collect()
    }
}
