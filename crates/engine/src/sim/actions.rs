//! Performing timed lines: resolving their targets, and doing what the verb says.

use super::{ANYONE, Sim};
use crate::agenda::Job;
use crate::event::{Event, NoEffect, Status, Trace, Trigger};
use crate::ids::{BrokerIx, ConsumerIx, MILLISECOND, Node, ProducerIx, SECOND, Time, VoterIx};
use crate::net::Link;
use crate::spec::{Action, Target};

/// How long, and how often, Kafka's admin tools try.
const ADMIN_TIMEOUT: Time = 60 * SECOND;
const ADMIN_RETRY: Time = 500 * MILLISECOND;

impl Sim {
    /// Performs an action now, outside the script. Its events carry line 0.
    pub fn perform(&mut self, action: &Action, trace: &mut Trace) {
        self.perform_line(0, action, trace);
    }

    pub(super) fn perform_line(&mut self, line: u32, action: &Action, trace: &mut Trace) {
        let (a, b) = match action {
            Action::Process(_, a) | Action::Slow(a, _) => (self.resolve(a, &[]), Vec::new()),
            Action::Cut(a, b) | Action::Heal(a, b) | Action::Delay(a, b, _) => {
                let a = self.resolve(a, &[]);
                let b = self.resolve(b, &a);
                (a, b)
            }
            _ => Default::default(),
        };
        let now = self.world.now;
        trace.events.push((now, Event::Performed { line, action: action.clone(), a: a.clone(), b: b.clone() }));
        let outcome = match action {
            Action::Process(..) | Action::Slow(..) if a.is_empty() => Err(NoEffect::NobodyHasRole),
            Action::Process(..) | Action::Slow(..) => {
                for &node in &a {
                    if let Err(why) = self.perform_on(action, node, trace) {
                        trace.events.push((now, Event::NoEffect { line, node: Some(node), why }));
                    }
                }
                Ok(())
            }
            Action::Cut(..) => self.change_links(&a, &b, &|link| link.cut = true, trace),
            Action::Heal(..) => self.change_links(&a, &b, &|link| link.cut = false, trace),
            Action::Delay(.., latency) => self.change_links(&a, &b, &|link| link.latency = *latency, trace),
            Action::HealAll => {
                let changed = self.world.net.heal_all();
                self.review_quorum(trace);
                if changed { Ok(()) } else { Err(NoEffect::AlreadySo) }
            }
            Action::Send(ix, count) => {
                self.producers[ix.index()].send(&mut self.world.ctx(Node::Producer(*ix), trace), *count);
                Ok(())
            }
            Action::Rate(ix, rate) => {
                self.producers[ix.index()].set_rate(&mut self.world.ctx(Node::Producer(*ix), trace), *rate);
                Ok(())
            }
            Action::Set(..) | Action::SetReplicaFetchers(_) | Action::Elect(..) | Action::DeleteRecords(_) => {
                return self.administer(line, action, now + ADMIN_TIMEOUT, trace);
            }
        };
        if let Err(why) = outcome {
            trace.events.push((now, Event::NoEffect { line, node: None, why }));
        }
    }

    /// The distinct hosts that `targets` name, each as the node that owns it. `Others` leaves out `besides`.
    fn resolve(&self, targets: &[Target], besides: &[Node]) -> Vec<Node> {
        let spec = &self.world.spec;
        let net = &self.world.net;
        let (mut hosts, mut added) = (Vec::new(), vec![false; net.node_count()]);
        let mut add = |node: Node| {
            if !std::mem::replace(&mut added[net.host(node)], true) {
                hosts.push(spec.host_of(node));
            }
        };
        for target in targets {
            match *target {
                Target::Node(node) => add(node),
                Target::LeaderOf(partition) => {
                    self.metadata().partition(partition).leader.map(Node::Broker).into_iter().for_each(&mut add)
                }
                Target::ActiveController => {
                    self.controller.named_controller().map(Node::Voter).into_iter().for_each(&mut add)
                }
                Target::Others => {
                    let brokers = (0..spec.brokers.len()).map(|n| Node::Broker(BrokerIx::new(n)));
                    let voters = (0..spec.voters.len()).map(|n| Node::Voter(VoterIx::new(n)));
                    let producers = (0..spec.producers.len()).map(|n| Node::Producer(ProducerIx::new(n)));
                    let consumers = (0..spec.consumers.len()).map(|n| Node::Consumer(ConsumerIx::new(n)));
                    let all = brokers.chain(voters).chain(producers).chain(consumers);
                    all.filter(|&node| !besides.contains(&spec.host_of(node))).for_each(&mut add);
                }
            }
        }
        hosts
    }

    fn perform_on(&mut self, action: &Action, node: Node, trace: &mut Trace) -> Result<(), NoEffect> {
        match (action, node) {
            (Action::Process(verb, _), _) => self.apply_verb(*verb, node, trace),
            (Action::Slow(_, rate), Node::Broker(ix)) if self.slow_disk(ix) != *rate => {
                self.brokers[ix.index()].set_slow_disk(&mut self.world.ctx(node, trace), *rate);
                Ok(())
            }
            _ => Err(NoEffect::AlreadySo),
        }
    }

    fn change_links(
        &mut self,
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
            b.iter().for_each(|&other| changed |= self.world.net.change_link(one, other, change));
        }
        self.review_quorum(trace);
        if changed { Ok(()) } else { Err(NoEffect::AlreadySo) }
    }

    /// Simplification: an admin tool reaches the controller or leader at once, from outside the network.
    pub(super) fn administer(&mut self, line: u32, action: &Action, deadline: Time, trace: &mut Trace) {
        let outcome = match (action, self.controller.active()) {
            (&Action::DeleteRecords(partition), _) => {
                let leader = self
                    .metadata()
                    .partition(partition)
                    .leader
                    .filter(|&ix| self.status(Node::Broker(ix)) == Status::Running);
                let delete = |ix: BrokerIx| {
                    self.brokers[ix.index()].delete_records(&mut self.world.ctx(Node::Broker(ix), trace), partition)
                };
                if leader.is_some_and(delete) { Ok(()) } else { Err(NoEffect::NoLeader) }
            }
            (_, None) => Err(NoEffect::NoActiveController),
            (_, Some(_)) => {
                let ctx = &mut self.world.ctx(ANYONE, trace);
                let outcome = match *action {
                    Action::Set(setting, topic) => self.controller.set_config(ctx, setting, topic),
                    Action::SetReplicaFetchers(count) => self.controller.set_replica_fetchers(count),
                    Action::Elect(kind, partition) => {
                        self.controller.elect(ctx, kind, partition, Trigger::Operator).map_err(NoEffect::Refused)
                    }
                    _ => Ok(()),
                };
                self.controller.publish(ctx);
                outcome
            }
        };
        let now = self.world.now;
        match outcome {
            Ok(()) => {}
            Err(NoEffect::NoLeader | NoEffect::NoActiveController) if now < deadline => {
                self.world
                    .agenda
                    .push(now + ADMIN_RETRY, Job::Retry { line, action: Box::new(action.clone()), deadline });
            }
            Err(why) => trace.events.push((now, Event::NoEffect { line, node: None, why })),
        }
    }
}
