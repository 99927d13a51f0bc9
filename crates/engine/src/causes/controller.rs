//! Why the cluster has no active controller, and why the controller fences, registers or unfences a broker.

use super::hindrances::{Path, Wait, causes_of, repairs_of};
use crate::cause_log::{CauseLog, Hindrance, QuorumGap};
use crate::event::{Event, Status};
use crate::ids::{BrokerIx, EventId, NEVER, Node, Time, VoterIx};
use crate::reason::{Obstacle, Silence};
use crate::recovery_spec::Region;
use crate::sim::Sim;
use crate::spec::Spec;

fn voters(spec: &Spec, region: Region) -> impl Iterator<Item = Node> + use<> {
    spec.voters_in(region).map(|index| Node::Voter(VoterIx::new(index)))
}

impl CauseLog {
    pub(super) fn explain_quorum(
        &mut self,
        sim: &Sim,
        id: EventId,
        region: Region,
        active: Option<VoterIx>,
    ) -> Vec<EventId> {
        let (spec, now) = (sim.spec(), sim.now());
        let Some(elected) = active else {
            let own = self.outage_at(spec.host_of(self.active_voter_at(spec, region, now)), now);
            let lacked_majority = own.is_none() || !sim.cluster.controller(region).can_elect();
            self.quorum_gaps[region as usize].push(QuorumGap {
                from: now,
                until: NEVER,
                causes: vec![id],
                lacked_majority,
                end: None,
            });
            return if lacked_majority { self.faults_among_voters(sim, region) } else { causes_of(own.as_slice()) };
        };
        if self.quorum_gaps[region as usize].last().is_none_or(|gap| gap.end.is_some()) {
            // The run began without a majority, or a voter took over with no gap between.
            let from = if self.quorum_gaps[region as usize].is_empty() { 0 } else { now };
            self.quorum_gaps[region as usize].push(QuorumGap {
                from,
                until: NEVER,
                causes: Vec::new(),
                lacked_majority: true,
                end: None,
            });
        }
        let Some(gap) = self.quorum_gaps[region as usize].last_mut() else { return Vec::new() };
        (gap.until, gap.end) = (now, Some((id, elected)));
        let (mut causes, wait, lacked_majority) = (gap.causes.clone(), Wait::new(gap.from, now), gap.lacked_majority);
        let elected = Node::Voter(elected);
        for voter in voters(spec, region).filter(|&voter| lacked_majority || voter == elected) {
            causes.extend(repairs_of(&self.repaired(spec, Path::between(voter, elected), wait)));
            // A broker that was down from the start has no outage to repair.
            let host = self.hosts.find(spec.host_of(voter)).filter(|host| host.death.is_none());
            causes.extend(host.and_then(|host| host.start).filter(|&start| self.time(start) >= wait.from));
        }
        causes
    }

    /// A fault that comes while the voters are electing can leave them with no majority.
    pub(super) fn note_lost_majority(&mut self, sim: &Sim, region: Region) {
        let is_electing =
            self.quorum_gaps[region as usize].last().is_some_and(|gap| gap.end.is_none() && !gap.lacked_majority);
        if is_electing && !sim.cluster.controller(region).can_elect() {
            let faults = self.faults_among_voters(sim, region);
            if let Some(gap) = self.quorum_gaps[region as usize].last_mut() {
                gap.lacked_majority = true;
                gap.causes.extend(faults);
            }
        }
    }

    /// Why each voter that takes no part is out, and the cuts between those that run.
    fn faults_among_voters(&mut self, sim: &Sim, region: Region) -> Vec<EventId> {
        let (spec, mut faults) = (sim.spec(), Vec::new());
        let runs = |voter: &Node| match *voter {
            Node::Voter(ix) => sim.cluster.controller(region).is_booted(ix) && sim.status(*voter) != Status::Paused,
            _ => false,
        };
        for voter in voters(spec, region) {
            if !runs(&voter) {
                faults.extend(self.outage_at(spec.host_of(voter), sim.now()).map(|outage| outage.cause));
                continue;
            }
            for other in voters(spec, region).filter(|other| voter < *other && runs(other)) {
                faults.extend(
                    sim.link(voter, other).cut_by.and_then(|line| self.note_dropped(sim, [voter, other], line)),
                );
            }
        }
        faults
    }

    /// The voter that was active at `time`, or most recently before it.
    fn active_voter_at(&self, spec: &Spec, region: Region, time: Time) -> Node {
        let elected =
            self.quorum_gaps[region as usize].iter().rev().filter(|gap| gap.until <= time).find_map(|gap| gap.end);
        let runs_at_first =
            |voter: &Node| !matches!(spec.host_of(*voter), Node::Broker(b) if spec.brokers[b.index()].down);
        let first = voters(spec, region).find(runs_at_first).unwrap_or(Node::Voter(VoterIx(0)));
        elected.map_or(first, |(_, voter)| Node::Voter(voter))
    }

    /// The voter's own faults are left out: they show as gaps in the quorum.
    fn path_to_controller(&self, spec: &Spec, broker: BrokerIx, time: Time) -> Path {
        Path {
            from: Node::Broker(broker),
            to: self.active_voter_at(spec, spec.region_of(Node::Broker(broker)), time),
            own_disk: false,
            peer_process: false,
        }
    }

    /// Why a broker's requests to the controller, or its news from there, were held up.
    pub(super) fn controller_silence(&self, spec: &Spec, broker: BrokerIx, wait: Wait) -> Silence {
        let region = spec.region_of(Node::Broker(broker));
        let hindrances = self.blame(spec, self.path_to_controller(spec, broker, wait.to), wait);
        let mut silence =
            Silence { obstacle: hindrances.first().map(|it| it.obstacle), causes: causes_of(&hindrances) };
        let lasting_since = hindrances.iter().filter(|it| it.until > wait.to).map(|it| it.from).min().unwrap_or(NEVER);
        let gaps = self.quorum_gaps[region as usize].iter().filter(|gap| gap.from <= wait.to);
        for gap in gaps.filter(|gap| gap.from < lasting_since) {
            if wait.is_much(gap.until.min(wait.to) - gap.from.max(wait.from)) {
                silence.obstacle.get_or_insert(Obstacle::NoActiveController);
                silence.causes.extend(&gap.causes);
            }
        }
        if silence.causes.is_empty() {
            // A request to a voter that has vanished is only sent to its successor when it times out.
            let since = wait.from - spec.cluster.controller_socket_timeout;
            let failover = self.quorum_gaps[region as usize].iter().rfind(|gap| (since..=wait.to).contains(&gap.until));
            silence.causes.extend(failover.and_then(|gap| gap.end).map(|(event, _)| event));
        }
        silence
    }

    /// Like [`Self::controller_silence`] for metadata, which also waits for an append to a slow disk.
    pub(super) fn metadata_silence(&self, spec: &Spec, broker: BrokerIx, wait: Wait) -> Silence {
        let path = Path { own_disk: true, ..self.path_to_controller(spec, broker, wait.to) };
        match self.blame(spec, path, wait).first() {
            Some(main) if main.obstacle == Obstacle::SlowDisk => {
                Silence { obstacle: Some(main.obstacle), causes: vec![main.cause] }
            }
            _ => self.controller_silence(spec, broker, wait),
        }
    }

    /// What let a broker's request through that the controller had not got since `since`.
    pub(super) fn controller_repairs(&self, sim: &Sim, broker: BrokerIx, since: Time) -> Vec<EventId> {
        let (spec, wait) = (sim.spec(), Wait::new(since, sim.now()));
        let region = spec.region_of(Node::Broker(broker));
        let mut repairs = repairs_of(&self.repaired(spec, self.path_to_controller(spec, broker, wait.to), wait));
        let latest = repairs.iter().map(|&repair| self.time(repair)).max().unwrap_or(since);
        repairs.extend(
            self.quorum_gaps[region as usize].last().filter(|gap| gap.until > latest).and_then(|gap| Some(gap.end?.0)),
        );
        repairs
    }

    /// With no `last_heartbeat`, the broker asked for it in a controlled shutdown.
    pub(super) fn explain_fencing(
        &mut self,
        sim: &Sim,
        id: EventId,
        broker: BrokerIx,
        last_heartbeat: Option<Time>,
    ) -> Vec<EventId> {
        let (spec, node) = (sim.spec(), Node::Broker(broker));
        self.hosts.entry(node).fencing = Some(id);
        let Some(heard) = last_heartbeat else {
            // The request may arrive after the process has gone.
            let stop = self.host_event(node, |host| host.stop_line.or(host.death));
            let mut causes = stop.map_or(Vec::new(), |stop| self.controller_repairs(sim, broker, self.time(stop)));
            causes.extend(stop);
            return causes;
        };
        let mut causes = self.controller_silence(spec, broker, Wait::new(heard, sim.now())).causes;
        // A session is one process's. Nothing that befalls a later process of the broker can end it or save it.
        let host = self.hosts.entry(node);
        let is_its_death = |it: &&Hindrance| it.obstacle == Obstacle::Down && Some(it.cause) > host.registration;
        if let Some(death) = host.outages.iter().find(is_its_death).map(|outage| outage.cause) {
            causes.retain(|&cause| cause <= death);
            causes.extend(causes.is_empty().then_some(death));
        }
        // A new controller starts the session afresh, and one without a majority cannot end it on time.
        let region = spec.region_of(node);
        let due = heard + spec.cluster.broker_session_timeout;
        let gap = self.quorum_gaps[region as usize].last().filter(|gap| gap.until == heard || gap.until > due);
        causes.extend(gap.and_then(|gap| gap.end).map(|(event, _)| event));
        causes
    }

    pub(super) fn explain_registration(
        &mut self,
        sim: &Sim,
        id: EventId,
        broker: BrokerIx,
        clean: bool,
    ) -> Vec<EventId> {
        let node = Node::Broker(broker);
        let host = self.hosts.entry(node);
        host.registration = Some(id);
        let (death, wipe, start) = (host.death, host.wipe, host.start);
        let mut causes = self.restart_of(node);
        causes.extend(self.controller_repairs(sim, broker, start.map_or(0, |start| self.time(start))));
        // A wipe takes the mark of a clean shutdown with it. After a crash there was none to take.
        let stopped = death.is_some_and(|it| matches!(self.event(it), Event::Process { status: Status::Stopped, .. }));
        causes.extend(wipe.filter(|_| stopped && !clean && wipe > death));
        causes
    }

    pub(super) fn explain_unfencing(&mut self, sim: &Sim, id: EventId, broker: BrokerIx) -> Vec<EventId> {
        let host = self.hosts.entry(Node::Broker(broker));
        host.unfencing = Some(id);
        let Some(fenced) = host.fencing.max(host.registration) else { return Vec::new() };
        let since = match *self.event(fenced) {
            Event::Fenced { last_heartbeat: Some(heard), .. } => heard,
            _ => self.time(fenced),
        };
        let mut causes = self.controller_repairs(sim, broker, since);
        causes.push(fenced);
        causes
    }

    /// Why a leader's proposal to shrink the ISR was still not committed at `until`.
    pub fn why_unanswered(&self, spec: &Spec, proposal: EventId, until: Time) -> Silence {
        let Event::ShrinkProposed(shrink) = self.event(proposal) else { return Silence::default() };
        let wait = Wait { last_success: 0, ..Wait::new(self.time(proposal), until) };
        let mut silence = self.controller_silence(spec, shrink.leader, wait);
        silence.causes.push(proposal);
        silence
    }
}
