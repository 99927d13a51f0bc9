//! Why a process is down, frozen or back.

use super::hindrances::Wait;
use crate::cause_log::{CauseLog, Hindrance, HostHistory};
use crate::event::Status;
use crate::ids::{EventId, NEVER, Node, Time};
use crate::reason::Obstacle;
use crate::sim::Sim;
use crate::spec::{ProcessVerb, Spec};

impl HostHistory {
    fn status(&self, spec: &Spec, node: Node) -> Status {
        let starts_down = matches!(node, Node::Broker(broker) if spec.brokers[broker.index()].down);
        self.status.unwrap_or(if starts_down || spec.recovery.is_twin(node) { Status::Killed } else { Status::Running })
    }

    fn begin_outage(&mut self, obstacle: Obstacle, cause: EventId, from: Time) {
        self.outages.push(Hindrance { obstacle, cause, from, until: NEVER, repair: None });
    }

    fn open_outages(&mut self) -> impl Iterator<Item = &mut Hindrance> {
        self.outages.iter_mut().rev().take_while(|outage| outage.until == NEVER)
    }
}

impl CauseLog {
    /// Remembers a line whose effect may come later.
    pub(super) fn note_verb(&mut self, sim: &Sim, line: EventId, verb: ProcessVerb, node: Node) {
        let host = self.hosts.entry(node);
        let is_alive = host.status(sim.spec(), node).is_alive();
        match verb {
            ProcessVerb::Stop if is_alive => host.stop_line = host.stop_line.or(Some(line)),
            ProcessVerb::Start if !is_alive || host.stop_line.is_some() => {
                host.start_line = host.start_line.or(Some(line))
            }
            ProcessVerb::Wipe if !is_alive => host.wipe = Some(line),
            _ => {}
        }
    }

    pub(super) fn explain_process(
        &mut self,
        sim: &Sim,
        id: EventId,
        node: Node,
        status: Status,
        line: Option<EventId>,
    ) -> Vec<EventId> {
        let (now, host) = (sim.now(), self.hosts.entry(node));
        let before = host.status(sim.spec(), node);
        host.status = Some(status);
        let cause = match status {
            _ if !before.is_alive() && !status.is_alive() => line,
            Status::Stopped | Status::Killed | Status::PoweredOff => {
                // A process that dies frozen has been silent since it froze. One that dies while it starts begins anew.
                host.open_outages().filter(|outage| outage.repair.is_some()).for_each(|outage| outage.until = now);
                host.begin_outage(Obstacle::Down, id, now);
                host.slow_appends.last_mut().into_iter().for_each(|append| append.until = append.until.min(now));
                host.death = Some(id);
                host.start_line = host.start_line.filter(|_| status == Status::Stopped);
                let stop_line = host.stop_line.take();
                if status == Status::Stopped { stop_line } else { line }
            }
            Status::Paused => {
                host.begin_outage(Obstacle::Frozen, id, now);
                line
            }
            _ if before == Status::Paused => {
                // While a process starts it is down as well, and the outages stay in order by ending together.
                if let Some(frozen) = host.outages.last_mut() {
                    (frozen.until, frozen.repair) = (if status == Status::Starting { NEVER } else { now }, Some(id));
                }
                line
            }
            Status::Starting => {
                host.open_outages().for_each(|outage| outage.repair = Some(id));
                host.start = Some(id);
                host.start_line.take().or(line)
            }
            Status::Running => {
                host.open_outages().for_each(|outage| outage.until = now);
                host.start
            }
            Status::Stopping => host.stop_line,
        };
        match (cause, node, host.start) {
            // Nobody stopped it: it gave up trying to register.
            (None, Node::Broker(broker), Some(start)) if status == Status::Stopped => {
                let mut causes = self.controller_silence(sim.spec(), broker, Wait::new(self.time(start), now)).causes;
                causes.push(start);
                causes
            }
            _ => Vec::from_iter(cause),
        }
    }

    /// The death and the start that made a node's present process.
    pub(super) fn restart_of(&self, host: Node) -> Vec<EventId> {
        self.hosts.find(host).into_iter().flat_map(|host| [host.death, host.start]).flatten().collect()
    }
}
