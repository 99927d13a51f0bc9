//! Beats for the quorum, and for a replica's standing with the controller.

use isrlab_engine::{BrokerIx, Event, EventId, Node, Status, Time, VoterIx};

use super::beat::{BeatKind, Source};
use super::narrator::{Narrator, Telling};
use crate::words::{self, Tone};

impl Narrator<'_> {
    pub(super) fn tell_cluster(&mut self, id: EventId, event: &Event) {
        let (kind, tone, headline, detail) = match *event {
            Event::Fenced { broker, last_heartbeat: Some(heard), .. }
                if self.replicas.contains(&broker) && !self.changes_within(id, 0) =>
            {
                let headline = format!("the controller fences {}.", self.broker(broker));
                (BeatKind::Fenced, Tone::Warn, headline, self.fencing(broker, heard))
            }
            Event::RegistrationRefused { broker, session_ends }
                if self.replicas.contains(&broker) && !self.is_repeat(id) =>
            {
                let detail = format!("the session of its old process lasts until {}.", self.run.clock(session_ends));
                (BeatKind::Other, Tone::Info, format!("{} must wait to register.", self.broker(broker)), detail)
            }
            Event::Process { node: Node::Broker(broker), status: Status::Stopped }
                if self.replicas.contains(&broker) && self.was_never_told_to_stop(id) =>
            {
                let timeout = words::limit(self.spec.cluster.initial_broker_registration_timeout);
                let detail = format!("it could not register in {timeout}, the initial.broker.registration.timeout.ms.");
                (BeatKind::Other, Tone::Bad, format!("{} gives up and exits.", self.broker(broker)), detail)
            }
            _ if self.standings.quorum_change(event) == Some(None) => (
                BeatKind::Other,
                Tone::Warn,
                "the cluster has no active controller.".into(),
                "until a majority of voters has one, nobody is fenced or elected and no ISR changes.".into(),
            ),
            _ if let Some(Some(voter)) = self.standings.quorum_change(event) => {
                let name = words::node(self.spec, self.spec.host_of(Node::Voter(voter)));
                let session = words::limit(self.spec.cluster.broker_session_timeout);
                let (headline, detail) = match self.last_active_voter(id) == Some(voter) {
                    true => (format!("{name} is the active controller again."), String::new()),
                    false => (
                        format!("{name} becomes the active controller."),
                        format!("it gives each unfenced broker a fresh {session} to send a heartbeat."),
                    ),
                };
                (BeatKind::Other, Tone::Info, headline, detail)
            }
            _ => return,
        };
        self.tell_cluster_event(id, Telling { kind, tone, headline, detail });
    }

    /// Whether the controller changes this partition within that time of the event.
    pub(super) fn changes_within(&self, id: EventId, within: Time) -> bool {
        self.following(id, within)
            .any(|event| matches!(event, Event::PartitionChanged(it) if it.partition == self.partition))
    }

    pub(super) fn fencing(&self, broker: BrokerIx, last_heartbeat: Time) -> String {
        let silence = words::over(last_heartbeat, self.now, self.spec.cluster.broker_session_timeout);
        format!(
            "the controller has seen no heartbeat from {} for {silence} session timeout, and fences it.",
            self.broker(broker)
        )
    }

    /// A broker tries to register again and again. The same process being refused is told once.
    fn is_repeat(&self, refusal: EventId) -> bool {
        self.beats.iter().rev().filter(|beat| beat.kind == BeatKind::Other).any(|beat| {
            let Source::Event(index) = beat.source else { return false };
            let told = EventId::new(index);
            matches!(self.log.event(told), Event::RegistrationRefused { .. })
                && self.log.causes(told) == self.log.causes(refusal)
        })
    }

    fn was_never_told_to_stop(&self, exit: EventId) -> bool {
        !self.causes(exit).any(|(_, cause)| matches!(cause, Event::Performed { .. }))
    }

    fn last_active_voter(&self, before: EventId) -> Option<VoterIx> {
        let mut earlier = self.run.events[..before.index()].iter().rev();
        let elected = earlier.find_map(|(_, event)| self.standings.quorum_change(event).flatten());
        elected.or(self.run.first().active_controller_in(self.spec.region_of_partition(self.partition)))
    }
}
