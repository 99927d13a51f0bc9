//! The report of a run, in the shape that the scenario language promises.

use isrlab_engine::{
    Action, BrokerIx, ConsumerIx, ErrorCode, Event, Log, MILLISECOND, Metric, PartitionChange, PartitionIx, ProducerIx,
    Roll, Spec, Time,
};
use isrlab_scenario::{Diagnostic, FORMAT, OutcomeFigure, names, sorted_by_key};

use super::json::{self, Fields, field, nullable};
use crate::explain::Beat;
use crate::run::{Outcome, Run, TopicOutcome, leader_log};
use crate::words;

/// The first of `Metric::ALL`; the others are for the charts.
const REPORTED_METRICS: usize = 8;

pub struct Report<'a> {
    run: &'a Run,
    /// In the order of the text.
    pub expectations: Vec<Outcome>,
    /// The parser's, then the timed lines that changed nothing or did not come to their end.
    pub warnings: Vec<Diagnostic>,
}

impl Run {
    pub fn report(&self) -> Report<'_> {
        let mut warnings = self.scenario.warnings.clone();
        for (_, event) in &self.events {
            if let &Event::NoEffect { line, node, why } = event {
                let message = format!("this line changes nothing: {}", words::no_effect(self.spec(), node, why));
                warnings.push(Diagnostic { line, column: 1, length: 1, message });
            } else if let &Event::SlowDiskUnused { line, broker } = event {
                let name = words::broker(self.spec(), broker);
                let message = format!(
                    "`slow` holds up only a follower's appends, and {name} follows no partition just then; for a leader use `slow-leader` or `limit`"
                );
                warnings.push(Diagnostic { line, column: 1, length: 1, message });
            }
        }
        warnings.extend(self.unfinished_procedures());
        // A line that repeats would say the same each time.
        warnings.dedup();
        Report { run: self, expectations: sorted_by_key(self.judged.clone(), |outcome| outcome.line.into()), warnings }
    }

    /// When the rolling restart or restore of this line first comes to its end.
    pub fn procedure_end(&self, line: u32) -> Option<Time> {
        self.events.iter().find(|it| matches!(it.1, Event::ProcedureFinished { line: of } if of == line)).map(|it| it.0)
    }

    /// The outcomes of a procedure that is cut short look better than they are.
    pub fn unfinished_procedures(&self) -> Vec<Diagnostic> {
        let mut open: Vec<(u32, &Action)> = Vec::new();
        for (_, event) in &self.events {
            match event {
                Event::Performed {
                    line,
                    action: action @ (Action::RollingRestart(_) | Action::Restore { .. }),
                    ..
                } => open.push((*line, action)),
                Event::ProcedureFinished { line } | Event::NoEffect { line, node: None, .. } => {
                    if let Some(place) = open.iter().position(|it| it.0 == *line) {
                        open.remove(place);
                    }
                }
                _ => {}
            }
        }
        let warn = |(line, action): (u32, &Action)| {
            let message = match action {
                Action::RollingRestart(roll) => self.why_unfinished(line, roll),
                _ => "the run ends before this restore does".into(),
            };
            Diagnostic { line, column: 1, length: 1, message }
        };
        open.into_iter().map(warn).collect()
    }

    fn why_unfinished(&self, line: u32, roll: &Roll) -> String {
        let spec = self.spec();
        let has_begun = self.events.iter().any(|(_, event)| match event {
            Event::Performed { line: of, action: Action::Process(..), .. } => *of == line,
            _ => false,
        });
        match roll.awaited(spec, self.last().metadata()).filter(|_| !has_begun) {
            Some(partition) => format!(
                "this rolling restart never stops a broker: it waits for {}, which is under-replicated at the end; mend that, run longer, or go by a timer with `gap=30s`",
                names::partition(spec, partition)
            ),
            None => "the run ends before this rolling restart does: it needs a longer `duration`, or is waiting for a broker or a replica that does not come back".into(),
        }
    }
}

impl Report<'_> {
    pub fn passed(&self) -> bool {
        self.expectations.iter().all(|outcome| outcome.ok)
    }

    /// What each failed `expect` line of `text`, the scenario of this run, asked for and found.
    pub fn failures(&self, text: &str) -> Vec<Diagnostic> {
        let lines: Vec<&str> = text.lines().collect();
        let failure = |outcome: &Outcome| {
            let line = lines.get(outcome.line as usize - 1).and_then(|line| line.split('#').next()).unwrap_or("");
            let message = format!("`{}` failed: found {}", line.trim_ascii(), outcome.actual);
            Diagnostic { line: outcome.line, column: 1, length: 1, message }
        };
        self.expectations.iter().filter(|outcome| !outcome.ok).map(failure).collect()
    }

    pub fn to_json(&self) -> String {
        json::tall_object(&self.fields(), 0) + "\n"
    }

    /// The report with one more field, `story`.
    pub fn to_json_with_story(&self) -> String {
        let entries: Vec<String> = self.run.whole_story().iter().map(|beat| entry(self.run.spec(), beat)).collect();
        let mut fields = self.fields();
        fields.push(field("story", &json::tall_array(&entries, 1)));
        json::tall_object(&fields, 0) + "\n"
    }

    fn fields(&self) -> Fields {
        let (run, spec, shown) = (self.run, self.run.spec(), self.run.spec().shown_partitions());
        let changes = run.events.iter().filter_map(|(at, event)| match event {
            Event::PartitionChanged(changed) if changed.partition.index() < shown => change(spec, *at, changed),
            _ => None,
        });
        let metrics = run.last().metrics();
        let metrics = Metric::ALL[..REPORTED_METRICS].iter().map(|&metric| field(metric.name(), &metrics[metric]));
        let warnings = self.warnings.iter().map(|warning| json::string(&warning.to_string()));
        let each = |count: usize, entry: fn(&Run, usize) -> (String, String)| {
            json::tall_object(&(0..count).map(|index| entry(run, index)).collect::<Fields>(), 1)
        };
        vec![
            field("format", &FORMAT),
            field("changes", &json::tall_array(&changes.collect::<Vec<_>>(), 1)),
            field("partitions", &each(shown, partition)),
            field("producers", &each(spec.producers.len(), producer)),
            field("consumers", &each(spec.consumers.len(), consumer)),
            field(
                "outcomes",
                &json::tall_object(&run.outcomes().iter().map(|it| topic(spec, it)).collect::<Fields>(), 1),
            ),
            field("recovery", &json::tall_object(&super::recovery::by_topic(run), 1)),
            field("metrics", &json::tall_object(&metrics.collect::<Fields>(), 1)),
            field("expectations", &json::tall_array(&self.expectations.iter().map(outcome).collect::<Vec<_>>(), 1)),
            field("warnings", &json::tall_array(&warnings.collect::<Vec<_>>(), 1)),
        ]
    }
}

fn id(spec: &Spec, broker: Option<BrokerIx>) -> String {
    nullable(broker.map(|broker| spec.brokers[broker.index()].id.into()))
}

fn ids(spec: &Spec, brokers: &[BrokerIx]) -> String {
    if brokers.is_empty() { "[]".into() } else { format!("[{}]", names::brokers(spec, brokers).replace(',', ", ")) }
}

/// `None` if only a field that the report leaves out has changed.
fn change(spec: &Spec, at: Time, change: &PartitionChange) -> Option<String> {
    let [old, new] = [(&change.old, &change.old_replicas), (&change.new, &change.replicas)].map(|(state, replicas)| {
        [
            field("t_ms", &(at / MILLISECOND)),
            field("partition", &json::string(&names::partition(spec, change.partition))),
            field("leader", &id(spec, state.leader)),
            field("leader_epoch", &state.leader_epoch),
            field("isr", &ids(spec, &state.isr)),
            field("elr", &ids(spec, &state.elr)),
            field("last_known_elr", &ids(spec, state.last_known_leader.as_slice())),
            field("replicas", &format!("[{}]", names::assignment(spec, replicas).replace(',', ", "))),
        ]
    });
    (old != new).then(|| json::object(&new))
}

fn partition(run: &Run, index: usize) -> (String, String) {
    let (spec, partition) = (run.spec(), PartitionIx::new(index));
    let log = leader_log(run.last(), partition);
    let fields = [
        field("leader", &id(spec, run.last().metadata().partition(partition).leader)),
        field("hw", &nullable(log.map(Log::high_watermark))),
        field("leo", &nullable(log.map(Log::end_offset))),
    ];
    (names::partition(spec, partition), json::object(&fields))
}

fn topic(spec: &Spec, outcome: &TopicOutcome) -> (String, String) {
    let mut fields = OutcomeFigure::ALL.map(|(name, figure)| field(name, &nullable(outcome.figure(figure)))).to_vec();
    let worst = outcome.worst_partition.map_or("null".into(), |it| json::string(&names::partition(spec, it)));
    fields.insert(1, field("worst_partition", &worst));
    (spec.topics[outcome.topic.index()].name.clone(), json::object(&fields))
}

fn producer(run: &Run, index: usize) -> (String, String) {
    let totals = run.ledger.totals(ProducerIx::new(index));
    let tally = |tally: &[(ErrorCode, u64)]| {
        json::object(&tally.iter().map(|(error, count)| field(error.name(), count)).collect::<Fields>())
    };
    let fields = [
        field("sent", &totals.sent),
        field("acked", &totals.acked),
        field("failed", &totals.failed),
        field("pending", &totals.pending()),
        field("lost", &totals.lost),
        field("duplicates", &totals.duplicates),
        field("reordered", &totals.reordered),
        field("errors", &tally(&totals.errors)),
        field("retried", &tally(&totals.retried)),
    ];
    (run.spec().producers[index].name.clone(), json::object(&fields))
}

fn consumer(run: &Run, index: usize) -> (String, String) {
    let (read, then_lost) = run.ledger.reads(ConsumerIx::new(index));
    let (consumer, mut fields) =
        (&run.spec().consumers[index], vec![field("read", &read), field("read_then_lost", &then_lost)]);
    if consumer.config.group_id.is_some() {
        let (again, skipped) = run.read_again_and_skipped(ConsumerIx::new(index));
        fields.extend([field("read_again", &again), field("skipped", &skipped)]);
    }
    (consumer.name.clone(), json::object(&fields))
}

fn outcome(outcome: &Outcome) -> String {
    let mut fields = vec![field("line", &outcome.line), field("ok", &outcome.ok)];
    if !outcome.ok {
        fields.push(field("actual", &json::string(&outcome.actual)));
    }
    json::object(&fields)
}

fn entry(spec: &Spec, beat: &Beat) -> String {
    let partition = beat.partition.map_or("null".into(), |it| json::string(&names::partition(spec, it)));
    let lines: Vec<String> = beat.cause_lines.iter().map(u32::to_string).collect();
    json::object(&[
        field("t_ms", &(beat.at / MILLISECOND)),
        field("partition", &partition),
        field("text", &json::string(&beat.headline)),
        beat.line.map_or_else(|| field("causes", &format!("[{}]", lines.join(", "))), |line| field("line", &line)),
    ])
}
