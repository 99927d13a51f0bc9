//! Why a consumer cannot reach its group's coordinator, and why it can again.

use super::hindrances::{Path, Wait, causes_of, repairs_of};
use crate::cause_log::CauseLog;
use crate::ids::{ConsumerIx, EventId, Node};
use crate::message::ErrorCode;
use crate::sim::Sim;

impl CauseLog {
    pub(super) fn explain_coordination(
        &mut self,
        sim: &Sim,
        id: EventId,
        consumer: ConsumerIx,
        error: Option<ErrorCode>,
    ) -> Vec<EventId> {
        let (spec, node, now) = (sim.spec(), Node::Consumer(consumer), sim.now());
        let Some(partition) = spec.consumers[consumer.index()].offsets_partition else { return Vec::new() };
        let (leader, election) =
            (sim.metadata().partition(partition).leader, self.terms(partition).last().map(|it| it.change));
        let path = Path::between(node, Node::Broker(sim.last_leader(partition)));
        let Some(error) = error else {
            let Some(began) = self.hosts.entry(node).coordination else { return Vec::new() };
            let wait = Wait::new(self.time(began), now);
            let changes = self.partitions.find(partition).and_then(|history| history.changes.last().copied());
            let mut causes = repairs_of(&self.repaired(spec, path, wait));
            causes.extend(changes.filter(|&change| change > began).into_iter().chain([began]));
            return causes;
        };
        self.hosts.entry(node).coordination = Some(id);
        let Some(leader) = leader.filter(|_| error != ErrorCode::NotCoordinator) else {
            return Vec::from_iter(election);
        };
        let timeout = spec.consumers[consumer.index()].config.client.request_timeout;
        let mut causes = causes_of(&self.blame(spec, path, Wait::new(now - timeout, now)));
        if causes.is_empty() {
            causes =
                match sim.replica(leader, partition).and_then(|it| it.belief).filter(|it| it.isr.len() < it.min_isr) {
                    Some(belief) => self.why_too_few(sim, partition, &belief.isr, belief.min_isr),
                    None => self.why_stalled(sim, partition, leader),
                };
        }
        if causes.is_empty() {
            causes.extend(election.filter(|&election| self.time(election) >= now - timeout));
        }
        causes
    }
}
