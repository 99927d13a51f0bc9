//! Beats for what replication does not cover: groups, retention, a deleted topic, mirrors, failovers and backups.

use isrlab_engine::{
    Action, ConsumerIx, ErrorCode, Event, EventId, FailoverOffsets, Node, PartitionChange, ProcessVerb, TopicIx,
    Trigger,
};
use isrlab_scenario::names;

use super::actions::fault;
use super::beat::BeatKind;
use super::narrator::{Narrator, Telling};
use super::operations::operator;
use crate::run::source_of;
use crate::words::{self, Tone, agree};

impl Narrator<'_> {
    fn topic(&self) -> TopicIx {
        self.spec.partitions[self.partition.index()].topic
    }

    /// Whether it is this partition's topic, its copy or its original.
    fn is_kin(&self, topic: TopicIx) -> bool {
        source_of(self.spec, topic) == source_of(self.spec, self.topic())
    }

    /// What a verb means for a client, a mirror or a backup.
    pub(super) fn client_process(&self, verb: ProcessVerb, node: Node) -> Option<String> {
        let recovery = &self.spec.recovery;
        let mirror = recovery.mirrors.iter().find(|it| Node::Producer(it.producer) == node);
        let dies = matches!(verb, ProcessVerb::Kill | ProcessVerb::PowerOff);
        Some(match node {
            Node::Broker(_) | Node::Voter(_) => return None,
            _ if dies && let Some(mirror) = mirror => {
                let period = words::limit(mirror.config.offset_flush_interval);
                format!("it saves its place every {period}, and a new process goes on from there.")
            }
            _ if verb == ProcessVerb::Stop && mirror.is_some() => "it saves its place before it exits.".into(),
            _ if recovery.is_relay(node) => String::new(),
            Node::Producer(_) if dies => "the records that it still holds are never settled.".into(),
            Node::Consumer(ix) if dies || verb == ProcessVerb::Stop => {
                let config = &self.spec.consumers[ix.index()].config;
                match config.group_id {
                    None => "it has no group.id, so its place is kept nowhere.",
                    Some(_) if !config.enable_auto_commit => "enable.auto.commit is off, so it has committed nothing.",
                    Some(_) if dies => "a new process will know only what this one has committed.",
                    Some(_) => "it tries to commit its place before it exits.",
                }
                .into()
            }
            _ => String::new(),
        })
    }

    /// `None` if the line is about another topic, or is none of these.
    pub(super) fn recovery_operation(&self, action: &Action, moved: &[Node]) -> Option<Telling> {
        let (spec, subject) = (self.spec, words::nodes(self.spec, moved));
        let name = |topic: TopicIx| &spec.topics[topic.index()].name;
        Some(match *action {
            Action::DeleteTopic(topic) if self.is_kin(topic) => {
                let detail =
                    if topic == self.topic() { "" } else { "a deletion is not mirrored, so this topic stays." };
                fault(Tone::Bad, format!("an operator deletes topic {}.", name(topic)), detail.into())
            }
            Action::CreateTopic(topic) if topic == self.topic() => {
                operator(format!("an operator creates topic {} again.", name(topic)), String::new())
            }
            Action::Corrupt(producer, span) if self.is_kin(spec.producers[producer.index()].topic) => fault(
                Tone::Bad,
                format!(
                    "for {}, {} writes corrupt records.",
                    words::limit(span),
                    words::node(spec, Node::Producer(producer))
                ),
                "Kafka does not look inside a record, so these are copied like any other.".into(),
            ),
            Action::Failover(_, offsets) => {
                let detail = match offsets {
                    _ if !moved.iter().any(|node| matches!(node, Node::Consumer(_))) => {
                        "what the old process still held is never settled."
                    }
                    FailoverOffsets::Group => {
                        "a consumer goes on from its group's offset there, or else by auto.offset.reset."
                    }
                    FailoverOffsets::Translated => {
                        "a consumer goes on from the mirror's last checkpoint for its group, if there is one."
                    }
                    FailoverOffsets::Same => {
                        "a consumer keeps its offset numbers, which need not name the same records there."
                    }
                };
                operator(
                    format!("{subject} {} over to the standby.", agree(moved.len(), "fails", "fail")),
                    detail.into(),
                )
            }
            Action::Failback(_) => operator(
                format!("{subject} {} back to the primary.", agree(moved.len(), "fails", "fail")),
                "nothing copies back what was written to the standby meanwhile.".into(),
            ),
            Action::Restore { backup, up_to } => {
                let tool = &spec.recovery.backups[backup];
                let topic = Some(spec.producers[tool.producer.index()].topic).filter(|&it| self.is_kin(it))?;
                let point =
                    up_to.map_or(String::new(), |at| format!(", with nothing from after {}", self.run.clock(at)));
                operator(
                    format!(
                        "a restore of {} from {} begins{point}.",
                        name(topic),
                        words::node(spec, Node::Producer(tool.producer))
                    ),
                    match topic == self.topic() && self.standings.active_controller.is_none() {
                        true => "the clients are stopped. It then waits, since this cluster has no active controller."
                            .into(),
                        false => format!(
                            "the clients are stopped, and the topic is made anew and filled at {}.",
                            words::bandwidth(tool.bandwidth)
                        ),
                    },
                )
            }
            _ => return None,
        })
    }

    pub(super) fn topic_change(&self, change: &PartitionChange) -> Option<Telling> {
        let name = names::partition(self.spec, self.partition);
        let (kind, tone, headline, detail) = match (change.trigger, change.new.leader) {
            (Trigger::TopicDeleted, _) => (
                BeatKind::Offline,
                Tone::Bad,
                format!("partition {name} is gone."),
                "each replica deletes its copy, however many there are.".into(),
            ),
            (Trigger::TopicCreated, Some(leader)) => {
                let detail = format!("{} leads it.", self.broker(leader));
                (
                    BeatKind::Other,
                    Tone::Info,
                    format!("partition {name} is made anew, and its offsets begin at 0."),
                    detail,
                )
            }
            _ => return None,
        };
        Some(Telling { kind, tone, headline, detail })
    }

    /// Returns whether the event was one of these.
    pub(super) fn tell_recovery(&mut self, id: EventId, event: &Event) -> bool {
        let (spec, own) = (self.spec, self.partition);
        let consumer = |consumer: ConsumerIx| words::node(spec, Node::Consumer(consumer));
        let (tone, headline, detail) = match *event {
            Event::ConsumerResumed { consumer: ix, partition, offset } if partition == own => {
                let by_line = self
                    .causes(id)
                    .any(|(_, cause)| matches!(cause, Event::Performed { action: Action::Failover(..), .. }));
                if self
                    .causes(id)
                    .any(|(_, cause)| matches!(cause, Event::Performed { action: Action::Restore { .. }, .. }))
                {
                    return true;
                }
                let detail = match () {
                    () if spec.recovery.partner_of(ix).is_some() => "that is the place that it last saved.",
                    () if by_line => "the failover told it so.",
                    () => "that is its group's committed offset.",
                };
                (Tone::Info, format!("{} goes on from offset {offset}.", consumer(ix)), detail.into())
            }
            Event::Coordination { consumer: ix, error, needs_offsets } if self.concerns(ix) => {
                self.coordination(ix, error, needs_offsets)
            }
            Event::SegmentsExpired { broker, partition, from, to, old_bytes, by_size }
                if partition == own && Some(broker) == self.state.leader =>
            {
                let parts = [
                    (old_bytes > 0).then(|| format!("{} of older data", words::size(old_bytes))),
                    (to > from).then(|| words::count(to - from, "record")),
                ];
                let rule = if by_size { "retention.bytes" } else { "retention.ms" };
                let headline =
                    format!("retention deletes {}.", words::list(&parts.into_iter().flatten().collect::<Vec<_>>()));
                (
                    Tone::Warn,
                    headline,
                    format!("whole segments go by {rule}, read or not. The leader's log now starts at offset {to}."),
                )
            }
            Event::Checkpointed { consumer: ix, partition, source, target } if partition == own => (
                Tone::Info,
                format!("the mirror translates offset {source} of {} to {target} on the standby.", consumer(ix)),
                "it goes by the last offset sync at or before that place, and never guesses ahead.".into(),
            ),
            Event::ConfigChanged { setting, topic: Some(topic) }
                if topic == self.topic() && !self.causes(id).any(|it| matches!(it.1, Event::Performed { .. })) =>
            {
                (
                    Tone::Warn,
                    format!("the mirror copies {} to {}.", names::setting(setting), spec.topics[topic.index()].name),
                    String::new(),
                )
            }
            Event::BackupTaken { backup, records } if self.concerns(backup) => (
                Tone::Info,
                format!("{} finishes a copy, and holds {}.", consumer(backup), words::count(records, "record")),
                String::new(),
            ),
            Event::ProcedureFinished { line } => {
                let is_restore =
                    spec.steps.iter().any(|it| it.line == line && matches!(it.action, Action::Restore { .. }));
                let headline = if is_restore { "the restore is done." } else { "the rolling restart is done." };
                self.tell_cluster_event(
                    id,
                    Telling {
                        kind: BeatKind::Other,
                        tone: Tone::Good,
                        headline: headline.into(),
                        detail: String::new(),
                    },
                );
                return true;
            }
            _ => return false,
        };
        self.tell_event(id, Telling { kind: BeatKind::Other, tone, headline, detail });
        true
    }

    /// Whether this is a partition that the consumer reads, or its group's.
    fn concerns(&self, consumer: ConsumerIx) -> bool {
        let declared = &self.spec.consumers[consumer.index()];
        declared.topic == self.topic() || declared.offsets_partition == Some(self.partition)
    }

    fn coordination(&self, ix: ConsumerIx, error: Option<ErrorCode>, needs_offsets: bool) -> (Tone, String, String) {
        let (spec, name) = (self.spec, words::node(self.spec, Node::Consumer(ix)));
        let Some(error) = error else {
            return (Tone::Good, format!("{name} is answered by its group's coordinator again."), String::new());
        };
        let partition =
            spec.consumers[ix.index()].offsets_partition.map_or(String::new(), |it| names::partition(spec, it));
        let reason = format!("its group's coordinator is the leader of {partition}, and it meets {}.", error.name());
        match needs_offsets {
            true => (
                Tone::Bad,
                format!("{name} cannot learn where its group stands."),
                reason + " Until it can, it reads nothing.",
            ),
            false => (
                Tone::Warn,
                format!("{name} cannot commit its place."),
                reason + " Reading does not need the coordinator.",
            ),
        }
    }
}
