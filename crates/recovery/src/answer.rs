//! What a run has cost a topic, in words and as `expect` lines.

use isrlab_analysis::{Outage, Recovery, Run, Tone, words};
use isrlab_engine::{Action, MILLISECOND, Node, PartitionIx, SECOND, Time, TopicIx};
use isrlab_scenario::{RecoveryFigure, names};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Answer {
    pub figures: Recovery,
    /// Corrupt records that a consumer could still read on a cluster that is in use.
    pub corrupt_kept: u64,
    /// A partition has no running leader at the end, so some of what counts as lost may still be on a disk.
    pub is_offline: bool,
    /// Clients have failed over, and so have only what a mirror happened to have copied.
    pub rests_on_mirror: bool,
    /// Intact records that a running primary lacks, and that lie on a standby which no client uses.
    pub only_on_standby: u64,
    /// It has a backup, of which no restore comes to its end.
    pub has_unused_backup: bool,
}

/// One part of an answer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    pub id: &'static str,
    pub name: &'static str,
    pub tone: Tone,
    /// For a cell of a table. It can stand without the name.
    pub brief: String,
    pub sentence: String,
}

impl Answer {
    /// `topic` is one of the primary's.
    pub fn of(run: &Run, topic: TopicIx) -> Self {
        let (spec, sim) = (run.spec(), run.last());
        let partitions = |topic: TopicIx| spec.topics[topic.index()].partitions.clone().map(PartitionIx);
        let served = |partition| {
            let leader = sim.metadata().partition(partition).leader;
            sim.log(leader.filter(|&it| sim.status(Node::Broker(it)).is_alive())?, partition)
        };
        let runs_on = |copy| {
            spec.recovery
                .twins
                .iter()
                .any(|&(_, twin)| spec.topic_of_client(twin) == Some(copy) && sim.status(twin).is_alive())
        };
        // The originals of the corrupt or the intact records that these topics' leaders hold, as sorted keys.
        let held = |topics: &[Option<TopicIx>], is_corrupt: bool| {
            let mut keys = Vec::new();
            let topics = topics.iter().flatten().filter(|_| run.goes_beyond_replication());
            for log in topics.copied().flat_map(partitions).filter_map(served) {
                let records =
                    log.scan_from(log.start_offset()).flat_map(|it| it.batch.record_refs().collect::<Vec<_>>());
                let originals = records.filter(|&it| run.is_corrupt(it) == is_corrupt).map(|it| run.original(it));
                keys.extend(originals.map(|it| i64::from(it.producer.0) << 32 | i64::from(it.id)));
            }
            let mut keys = isrlab_scenario::sorted_by_key(keys, |&key| key);
            keys.dedup();
            keys
        };
        let is_offline = sim.metadata().exists(topic) && partitions(topic).any(|it| served(it).is_none());
        let (in_use, unused) =
            (spec.copy_of(topic).filter(|&it| runs_on(it)), spec.copy_of(topic).filter(|&it| !runs_on(it)));
        let mut aside = held(&[unused.filter(|_| !is_offline)], false);
        if !aside.is_empty() {
            let own = held(&[Some(topic)], false);
            aside.retain(|key| own.binary_search(key).is_err());
        }
        let is_mirrored = spec.recovery.mirrors.iter().any(|it| spec.consumers[it.consumer.index()].topic == topic);
        Self {
            figures: run.recovery(topic),
            corrupt_kept: held(&[Some(topic), in_use], true).len() as u64,
            is_offline,
            rests_on_mirror: is_mirrored && in_use.is_some() && (is_offline || !sim.metadata().exists(topic)),
            only_on_standby: aside.len() as u64,
            has_unused_backup: has_unused_backup(run, topic),
        }
    }

    /// The recovery point, the recovery time and, if the topic has a consumer, the reads that went wrong.
    pub fn findings(&self) -> Vec<Finding> {
        [self.point(), self.time()].into_iter().chain(self.figures.read_outage.map(|_| self.reads())).collect()
    }

    /// Good if nothing is lost and work goes on, however late. Bad if it does not, or older data is gone or corrupt.
    pub fn tone(&self) -> Tone {
        match (self.time().tone, self.point().tone) {
            (Tone::Bad, _) => Tone::Bad,
            (_, Tone::Good) if self.figures.never_read > 0 => Tone::Warn,
            (_, tone) => tone,
        }
    }

    fn point(&self) -> Finding {
        let Recovery { lost, lost_span, lost_old_bytes, .. } = self.figures;
        let (old, span) = (words::size(lost_old_bytes), words::span(lost_span));
        let records = || format!("{}, which span {span} of writes", words::count(lost, "acknowledged record"));
        let records = if lost == 1 { "1 acknowledged record".to_owned() } else { records() };
        let (tone, brief, what) = match (lost, lost_old_bytes) {
            (0, 0) if self.rests_on_mirror => (Tone::Good, "Nothing lost, by luck".into(), String::new()),
            (0, 0) => (Tone::Good, "Nothing lost".into(), String::new()),
            (_, 0) => (Tone::Warn, format!("{} lost", words::count(lost, "record")), records),
            (0, _) => (Tone::Bad, format!("{old} lost"), format!("{old} of older data")),
            _ => (
                Tone::Bad,
                format!("{old} and {} lost", words::count(lost, "record")),
                format!("{old} of older data, and {records}"),
            ),
        };
        let mut sentence = match () {
            () if what.is_empty() && self.rests_on_mirror => {
                "No acknowledged record is lost in this run. A mirror is always behind, and does not promise that."
                    .into()
            }
            () if what.is_empty() => "No acknowledged record is lost.".into(),
            () if self.is_offline => format!("Lost, unless a broker that is down comes back with a copy: {what}."),
            () if self.has_unused_backup => format!("Gone from every running cluster: {what}."),
            () => format!("Lost for good: {what}."),
        };
        if self.has_unused_backup && !what.is_empty() {
            sentence += " The backup is not restored in this run, so what it holds does not count.";
        }
        let mut finding = Finding { id: "point", name: "Recovery point", tone, brief, sentence: String::new() };
        if self.only_on_standby > 0 {
            let (count, verb) =
                (words::number(self.only_on_standby), words::agree(self.only_on_standby as usize, "is", "are"));
            sentence += &format!(
                " {} {verb} only on the standby, and nothing copies records back.",
                words::count(self.only_on_standby, "intact record")
            );
            finding.brief += &format!(", {count} only on the standby");
            finding.tone = if tone == Tone::Good { Tone::Warn } else { tone };
        }
        if self.corrupt_kept > 0 {
            sentence += &format!(" A consumer can still read {}.", words::count(self.corrupt_kept, "corrupt record"));
            finding.tone = Tone::Bad;
            finding.brief = match lost == self.corrupt_kept && lost_old_bytes == 0 {
                true => format!("{} kept", words::count(lost, "corrupt record")),
                false => format!("{}, corrupt ones kept", finding.brief),
            };
        }
        Finding { sentence, ..finding }
    }

    fn time(&self) -> Finding {
        let (writes, reads) = (self.figures.write_outage, self.figures.read_outage);
        let told = |what: &str, outage: Outage| match outage.length() {
            None => format!("{what} have not resumed by the end, after {}.", words::span(outage.span)),
            Some(0) => format!("{what} never stop."),
            Some(span) => format!("{what} stop for {}.", words::span(span)),
        };
        let sentence = [Some(told("Writes", writes)), reads.map(|it| told("Reads", it))];
        let longest = writes.span.max(reads.map_or(0, |it| it.span));
        let (tone, brief) = match () {
            () if writes.goes_on => (Tone::Bad, "Writes do not resume".into()),
            () if reads.is_some_and(|it| it.goes_on) => (Tone::Bad, "Reads do not resume".into()),
            () if longest == 0 => (Tone::Good, "No outage".into()),
            () => (Tone::Warn, format!("Back in {}", words::span(longest))),
        };
        let sentence = sentence.into_iter().flatten().collect::<Vec<_>>().join(" ");
        Finding { id: "time", name: "Recovery time", tone, brief, sentence }
    }

    fn reads(&self) -> Finding {
        let Recovery { read_twice, never_read, read_corrupt, .. } = self.figures;
        let parts = [(read_twice, "read twice"), (never_read, "never read"), (read_corrupt, "read corrupt")];
        let brief: Vec<_> = parts
            .iter()
            .filter(|it| it.0 > 0)
            .map(|(count, what)| format!("{} {what}", words::number(*count)).replace(' ', "\u{a0}"))
            .collect();
        let mut sentence =
            format!("{} read twice, and {} never read.", words::count(read_twice, "record"), words::number(never_read));
        if read_corrupt > 0 {
            sentence += &format!(" {} reached a consumer.", words::count(read_corrupt, "corrupt record"));
        }
        let (tone, brief, sentence) = match brief.is_empty() {
            true => (Tone::Good, String::new(), "No record is read twice or passed over.".into()),
            false => (if never_read + read_corrupt > 0 { Tone::Bad } else { Tone::Warn }, brief.join(", "), sentence),
        };
        Finding { id: "reads", name: "Consumers", tone, brief, sentence }
    }

    /// Lines that fail once a run of this topic, ending at `end`, fares worse. An outage that goes on sets no target.
    pub fn expect_lines(&self, topic: &str, end: Time) -> String {
        use RecoveryFigure::*;
        let check = |figure: &RecoveryFigure| {
            let value = self.figures.figure(*figure)?;
            let whole_seconds = |ms: i64| (ms * MILLISECOND + SECOND - 1) / SECOND * SECOND / MILLISECOND;
            let most = if matches!(figure, WriteOutage | ReadOutage | LostSpan) { whole_seconds(value) } else { value };
            let (name, _) = RecoveryFigure::ALL.into_iter().find(|it| it.1 == *figure)?;
            Some(format!(" {name}{}{most}", if most == 0 { "=" } else { "<=" }))
        };
        let groups: [&[_]; 3] =
            [&[Lost, LostSpan, LostOldBytes], &[WriteOutage, ReadOutage], &[ReadTwice, NeverRead, ReadCorrupt]];
        let checks = groups.map(|group| group.iter().filter_map(check).collect::<String>());
        let lines =
            checks.iter().filter(|it| !it.is_empty()).map(|it| format!("at {} expect {topic}{it}\n", names::time(end)));
        lines.collect()
    }
}

fn has_unused_backup(run: &Run, topic: TopicIx) -> bool {
    let spec = run.spec();
    let is_own = |backup: usize| spec.consumers[spec.recovery.backups[backup].consumer.index()].topic == topic;
    let is_restored = spec.steps.iter().any(|step| {
        matches!(step.action, Action::Restore { backup, .. } if is_own(backup))
            && run.procedure_end(step.line).is_some()
    });
    (0..spec.recovery.backups.len()).any(is_own) && !is_restored
}
