//! Performing timed lines: resolving their targets, and doing what the verb says.

use super::admin::ADMIN_TIMEOUT;
use super::state::Cluster;
use crate::event::{Event, NoEffect};
use crate::ids::{Node, Origin};
use crate::recovery_spec::{FailoverOffsets, Region};
use crate::spec::{Action, Target};
use crate::trace::Trace;
use crate::world::{Input, Link, Pipe, World};

impl Cluster {
    pub fn perform(&mut self, world: &mut World, line: u32, action: &Action, trace: &mut Trace) {
        world.origin = Origin::Line(line);
        let (a, b) = match action {
            Action::Process(_, a) | Action::Slow(a, _) | Action::SlowLeader(a, _) | Action::Limit(a, ..) => {
                (self.resolve(world, a, &[]), Vec::new())
            }
            Action::Failover(clients, _) | Action::Failback(clients) => (clients.clone(), Vec::new()),
            Action::Cut(a, b) | Action::Heal(a, b) | Action::Delay(a, b, _) | Action::Loss(a, b, _) => {
                let a = self.resolve(world, a, &[]);
                let b = self.resolve(world, b, &a);
                (a, b)
            }
            _ => Default::default(),
        };
        self.emit(world, Event::Performed { line, action: action.clone(), a: a.clone(), b: b.clone() }, trace);
        let outcome = match *action {
            Action::Process(..)
            | Action::Slow(..)
            | Action::SlowLeader(..)
            | Action::Limit(..)
            | Action::Failover(..)
            | Action::Failback(_) => {
                for &node in &a {
                    if let Err(why) = self.perform_on(world, line, action, node, trace) {
                        self.emit(world, Event::NoEffect { line, node: Some(node), why }, trace);
                    }
                }
                if a.is_empty() { Err(NoEffect::NobodyHasRole) } else { Ok(()) }
            }
            Action::Cut(..) => self.change_links(world, &a, &b, &|link| link.cut_by = Some(line), trace),
            Action::Heal(..) => self.change_links(world, &a, &b, &|link| link.cut_by = None, trace),
            Action::Delay(.., latency) => self.change_links(
                world,
                &a,
                &b,
                &|link| *link = Link { latency, delayed_by: Some(line), ..*link },
                trace,
            ),
            Action::Loss(.., share) => {
                self.change_links(world, &a, &b, &|link| link.loss = (share > 0).then_some((share, line)), trace)
            }
            Action::RollingRestart(ref roll) => return self.begin_roll(world, line, roll.clone(), trace),
            Action::Restore { backup, up_to } => self.begin_restore(world, line, backup, up_to, trace),
            Action::Corrupt(..) => Ok(()),
            Action::HealAll => {
                let changed = world.heal_all();
                self.review_quorum(world, trace);
                if changed { Ok(()) } else { Err(NoEffect::AlreadySo) }
            }
            Action::Send(ix, count) => self.tell_application(world, Node::Producer(ix), Input::Send(count), trace),
            Action::Rate(ix, rate) => self.tell_application(world, Node::Producer(ix), Input::SetRate(rate), trace),
            Action::Set(..)
            | Action::SetReplicaFetchers(_)
            | Action::Elect(..)
            | Action::DeleteRecords(_)
            | Action::Reassign { .. }
            | Action::CancelReassignment(_)
            | Action::Throttle(_)
            | Action::Relocate(..)
            | Action::DeleteTopic(_)
            | Action::CreateTopic(_) => {
                return self.administer(world, line, action, world.now + ADMIN_TIMEOUT, trace);
            }
        };
        if let Err(why) = outcome {
            self.emit(world, Event::NoEffect { line, node: None, why }, trace);
        }
    }

    /// The distinct hosts that `targets` name, each as the node that owns it. `Others` leaves out `besides`.
    fn resolve(&self, world: &World, targets: &[Target], besides: &[Node]) -> Vec<Node> {
        let spec = &self.site.spec;
        let (mut hosts, mut added) = (Vec::new(), vec![false; world.host_count()]);
        let mut add = |node: Node| {
            if !std::mem::replace(&mut added[world.host_index(self.site.address(node))], true) {
                hosts.push(spec.host_of(node));
            }
        };
        for target in targets {
            match *target {
                Target::Node(node) => add(node),
                Target::LeaderOf(partition) => {
                    self.image().partition(partition).leader.map(Node::Broker).into_iter().for_each(&mut add)
                }
                Target::ActiveController => self
                    .controller(Region::Primary)
                    .named_controller(spec)
                    .map(Node::Voter)
                    .into_iter()
                    .for_each(&mut add),
                Target::Others => {
                    spec.nodes().filter(|&node| !besides.contains(&spec.host_of(node))).for_each(&mut add)
                }
            }
        }
        hosts
    }

    fn perform_on(
        &mut self,
        world: &mut World,
        line: u32,
        action: &Action,
        node: Node,
        trace: &mut Trace,
    ) -> Result<(), NoEffect> {
        match (action, node) {
            (Action::Process(verb, _), _) => self.apply_verb(world, line, *verb, node, trace),
            (Action::Slow(_, rate), Node::Broker(ix)) if self.brokers[ix.index()].slow_disk() != *rate => {
                self.brokers[ix.index()].set_slow_disk(&mut self.site.ctx(node, world, trace), *rate);
                if rate.is_some() && self.brokers[ix.index()].only_leads() {
                    self.emit(world, Event::SlowDiskUnused { line, broker: ix }, trace);
                }
                Ok(())
            }
            (Action::SlowLeader(_, delay), Node::Broker(ix)) if self.brokers[ix.index()].slow_leader() != *delay => {
                self.brokers[ix.index()].set_slow_leader(delay.map(|delay| (delay, line)));
                Ok(())
            }
            (&Action::Limit(_, resource, rate), Node::Broker(_)) => {
                let is_changed = world.limit(
                    self.site.address(node),
                    resource,
                    Pipe::new(
                        rate,
                        Some(line).filter(|_| rate.is_some() && rate != self.site.spec.capacity.of(resource)),
                    ),
                );
                if is_changed { Ok(()) } else { Err(NoEffect::AlreadySo) }
            }
            (Action::Failover(..) | Action::Failback(_), _) => {
                let twin = self.site.spec.recovery.twin_of(node).ok_or(NoEffect::AlreadySo)?;
                match *action {
                    Action::Failover(_, offsets) => self.take_over(world, line, (node, twin), offsets, trace),
                    _ => self.take_over(world, line, (twin, node), FailoverOffsets::Group, trace),
                }
            }
            _ => Err(NoEffect::AlreadySo),
        }
    }

    fn tell_application(
        &mut self,
        world: &mut World,
        producer: Node,
        input: Input,
        trace: &mut Trace,
    ) -> Result<(), NoEffect> {
        // After a failover the application runs as the producer's twin.
        let twin = self.site.spec.recovery.twin_of(producer).map(|twin| self.site.address(twin));
        let address = twin.filter(|&it| world.host(it).status.is_alive()).unwrap_or(self.site.address(producer));
        let status = world.host(address).status;
        self.deliver(world, address, input, trace);
        if status.is_alive() { Ok(()) } else { Err(NoEffect::NotRunning(status)) }
    }

    fn change_links(
        &mut self,
        world: &mut World,
        a: &[Node],
        b: &[Node],
        change: &dyn Fn(&mut Link),
        trace: &mut Trace,
    ) -> Result<(), NoEffect> {
        if a.is_empty() || b.is_empty() {
            return Err(NoEffect::NobodyHasRole);
        }
        let mut changed = false;
        for &one in a {
            for &other in b {
                changed |= world.change_link(self.site.address(one), self.site.address(other), change);
            }
        }
        self.review_quorum(world, trace);
        if changed { Ok(()) } else { Err(NoEffect::AlreadySo) }
    }
}
