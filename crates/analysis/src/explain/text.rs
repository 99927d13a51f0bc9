//! A run as plain text, for the command line.

use isrlab_engine::{Action, BrokerIx, ConsumerIx, ErrorCode, Event, Node, PartitionIx, ProducerIx, Status, Time};
use isrlab_scenario::{NoteKind, names, sorted_by_key};

use super::story::{Beat, BeatKind};
use crate::run::Run;
use crate::words::{self, number};

/// A broker's death can touch thousands of partitions, all in the same way.
const MOST_PARTITIONS: usize = 4;

impl Run {
    /// The story of each partition that something happened to, then how the run ended. With many partitions it leads
    /// with a summary, and tells only of the worst.
    pub fn tell(&self) -> String {
        let mut text = self.heading();
        if self.spec().shown_partitions() > MOST_PARTITIONS {
            let worst = self.worst_partition();
            let name = names::partition(self.spec(), worst);
            text += &format!("{}{name} fared worst; --partition tells of another.\n", self.tell_summary());
            return text + &self.tell_partition(worst, true) + &self.tell_end();
        }
        for (index, partition) in self.eventful_partitions().into_iter().enumerate() {
            if self.spec().shown_partitions() > 1 {
                text += &format!("{}\n", names::partition(self.spec(), partition));
            }
            text += &self.tell_partition(partition, index == 0);
        }
        text + &self.tell_end()
    }

    /// The story of one partition, then how the run ended.
    pub fn tell_of(&self, partition: PartitionIx) -> String {
        let name = names::partition(self.spec(), partition);
        format!("{}{name}\n{}{}", self.heading(), self.tell_partition(partition, true), self.tell_end())
    }

    fn heading(&self) -> String {
        self.scenario.title.as_ref().map_or(String::new(), |title| format!("{title}\n\n"))
    }

    /// Those that lost records, then those that went offline, then others that changed; or else just the first.
    fn eventful_partitions(&self) -> Vec<PartitionIx> {
        let mut harm = vec![0; self.spec().partitions.len()];
        for (_, event) in &self.events {
            if let Event::PartitionChanged(change) = event {
                let (worst, isr) = (&mut harm[change.partition.index()], change.new.isr.len());
                *worst = Time::max(
                    *worst,
                    if change.new.leader.is_none() { 3 } else { 1 + Time::from(isr < change.min_isr) },
                );
            } else if let Event::Performed { action: Action::Failover(..), .. } = event {
                // The story goes on in the standby's partitions, though their leaders stay.
                harm.iter_mut().for_each(|harm| *harm = Time::max(*harm, 1));
            }
        }
        harm.truncate(self.spec().shown_partitions());
        for (index, harm) in harm.iter_mut().enumerate() {
            *harm = if self.ledger.lost_in(PartitionIx::new(index)) > 0 { 4 } else { *harm };
        }
        let is_calm = harm.iter().all(|&harm| harm == 0);
        let touched = harm.into_iter().enumerate().filter(|&(index, harm)| harm > 0 || is_calm && index == 0).collect();
        sorted_by_key(touched, |it| -it.1).into_iter().map(|(index, _)| PartitionIx::new(index)).collect()
    }

    fn tell_partition(&self, partition: PartitionIx, with_notes: bool) -> String {
        let story = self.story(partition);
        let width = self.clock(self.end()).len();
        let entry = |at: Time, lines: &[String]| {
            (at, format!("{:>width$}  {}\n", self.clock(at), lines.join(&format!("\n{:width$}  ", ""))))
        };
        let of_beat = |beat: &Beat| {
            let mut lines = vec![beat.headline.clone()];
            lines.extend((!beat.detail.is_empty()).then(|| beat.detail.clone()));
            if beat.kind == BeatKind::Election || beat.kind == BeatKind::Offline {
                lines.extend(self.explain(partition, beat).iter().map(|point| format!("- {point}")));
            }
            let causes = beat.causes.iter().map(|&cause| &story[cause]);
            lines.extend(causes.map(|cause| format!("Follows from {}: {}", self.clock(cause.at), cause.headline)));
            entry(beat.at, &lines)
        };
        let mut entries: Vec<_> = story.iter().map(of_beat).collect();
        for note in self.notes().filter(|_| with_notes) {
            let words = match &note.kind {
                NoteKind::Say(text) => format!("\"{text}\""),
                NoteKind::Ask { question, answers, right } => format!("\"{question}\" ({})", answers[*right]),
            };
            entries.push(entry(note.at, &[words]));
        }
        sorted_by_key(entries, |entry| entry.0).into_iter().map(|entry| entry.1).collect::<String>() + "\n"
    }

    /// The controller's record, and whether there is a running process behind it.
    fn final_leader(&self, leader: Option<BrokerIx>) -> String {
        let Some(leader) = leader else { return "no leader".into() };
        let (name, sim) = (words::broker(self.spec(), leader), self.last());
        match sim.status(Node::Broker(leader)) {
            Status::Running | Status::Stopping => name + " leads",
            status => {
                let nobody = if sim.active_controller().is_none() { ", and no controller is active" } else { "" };
                format!("{name} is still named the leader, but is {}{nobody}", words::status(status))
            }
        }
    }

    fn tell_end(&self) -> String {
        let spec = self.spec();
        let mut text = format!("At the end, {}:\n", self.clock(self.end()));
        let state = |index| self.last().metadata().partition(PartitionIx::new(index));
        let is_moving = |&index: &usize| self.last().metadata().reassignment(PartitionIx::new(index)).is_under_way();
        if spec.shown_partitions() <= MOST_PARTITIONS {
            for index in 0..spec.shown_partitions() {
                let name = names::partition(spec, PartitionIx::new(index));
                let (leader, isr) = (self.final_leader(state(index).leader), words::members(spec, &state(index).isr));
                let moving = if is_moving(&index) { "; its move has not ended" } else { "" };
                text += &format!("  {name}: {leader}; in the ISR: {isr}{moving}\n");
            }
        } else {
            let runs = |leader| matches!(self.last().status(Node::Broker(leader)), Status::Running | Status::Stopping);
            let offline = (0..spec.shown_partitions()).filter(|&index| !state(index).leader.is_some_and(runs)).count();
            let moving = match (0..spec.shown_partitions()).filter(is_moving).count() {
                0 => String::new(),
                count => format!(", {count} still being moved"),
            };
            text += &format!(
                "  {}, {offline} with no running leader{moving}\n",
                words::count(spec.shown_partitions(), "partition")
            );
        }
        for index in 0..spec.producers.len() {
            let (node, totals) = (Node::Producer(ProducerIx::new(index)), self.ledger.totals(ProducerIx::new(index)));
            if totals.sent == 0 && (spec.recovery.is_twin(node) || spec.recovery.is_relay(node)) {
                continue;
            }
            let reordered = if totals.reordered > 0 {
                format!(", {} out of order", number(totals.reordered))
            } else {
                String::new()
            };
            let is_death = |(_, event): &(Time, Event)| matches!(*event, Event::Process { node: it, status } if it == spec.host_of(node) && !status.is_alive());
            let has_died = totals.pending() > 0 && self.events.iter().any(is_death);
            let waiting = if has_died { "waiting or gone with its process" } else { "waiting" };
            let figures = [totals.sent, totals.acked, totals.failed, totals.pending(), totals.lost, totals.duplicates];
            let [sent, acked, failed, pending, lost, duplicates] = figures.map(number);
            text += &format!(
                "  {}: {sent} sent, {acked} acknowledged, {failed} failed, {pending} {waiting}; \
                 {lost} acknowledged then lost, {duplicates} duplicated{reordered}\n",
                words::node(spec, node)
            );
            text += &tally("errors", &totals.errors);
            text += &tally("hidden by retries", &totals.retried);
        }
        for (index, consumer) in spec.consumers.iter().enumerate() {
            let (read, lost) = self.ledger.reads(ConsumerIx::new(index));
            let node = Node::Consumer(ConsumerIx::new(index));
            if spec.recovery.is_relay(node) || read == 0 && spec.recovery.is_twin(node) {
                continue;
            }
            text +=
                &format!("  consumer {}: {} read, {} of them then lost\n", consumer.name, number(read), number(lost));
        }
        text + &self.tell_recoveries()
    }
}

fn tally(label: &str, tally: &[(ErrorCode, u64)]) -> String {
    let each: Vec<_> =
        tally.iter().map(|&(error, count)| format!("{} {}", number(count), words::error(error))).collect();
    if each.is_empty() { String::new() } else { format!("    {label}: {}\n", each.join(", ")) }
}
