//! Processes and hosts: starting, freezing and dying.

use super::state::Cluster;
use crate::client::Consumer;
use crate::event::{Event, NoEffect, Status};
use crate::ids::{ConsumerIx, Node, VoterIx};
use crate::recovery_spec::Region;
use crate::spec::ProcessVerb;
use crate::trace::Trace;
use crate::world::{Input, Timer, World};

impl Cluster {
    /// `node` owns its host: it is no voter that shares a broker's.
    pub fn apply_verb(
        &mut self,
        world: &mut World,
        line: u32,
        verb: ProcessVerb,
        node: Node,
        trace: &mut Trace,
    ) -> Result<(), NoEffect> {
        let address = self.site.address(node);
        let host = world.host_mut(address);
        let alive = host.status.is_alive();
        match (verb, node) {
            (ProcessVerb::Stop, _) if alive && !host.is_stopping() => {
                self.deliver(world, address, Input::Terminate, trace)
            }
            (ProcessVerb::Kill, _) if alive => self.set_status(world, node, Status::Killed, trace),
            (ProcessVerb::PowerOff, _) if host.status != Status::PoweredOff => {
                host.powered_off_by = Some(line);
                self.set_status(world, node, Status::PoweredOff, trace);
                if let Node::Broker(ix) = node {
                    self.brokers[ix.index()].lose_page_cache(&mut self.site.ctx(node, world, trace));
                }
            }
            (ProcessVerb::Start, _) if !alive => self.set_status(world, node, Status::Starting, trace),
            (ProcessVerb::Start, _) if host.is_stopping() && !host.restarts => host.restarts = true,
            (ProcessVerb::Wipe, Node::Broker(ix)) if !alive => {
                self.brokers[ix.index()].wipe(&mut self.site.ctx(node, world, trace))
            }
            (ProcessVerb::Pause, _) if alive && !host.paused => self.set_paused(world, node, true, trace),
            (ProcessVerb::Resume, _) if host.paused => self.set_paused(world, node, false, trace),
            _ => return Err(NoEffect::Status(verb, host.visible_status())),
        }
        Ok(())
    }

    fn set_paused(&mut self, world: &mut World, node: Node, paused: bool, trace: &mut Trace) {
        let host = world.host_mut(self.site.address(node));
        host.paused = paused;
        let (status, deaths, backlog) = (host.visible_status(), host.deaths, std::mem::take(&mut host.backlog));
        self.site.ctx(node, world, trace).emit(Event::Process { node, status });
        self.review_quorum(world, trace);
        // A thread whose wait on its sockets ran out during the pause looks at the clock first. So a broker gives up a
        // fetch of the metadata log although the answer is there, and serves its clients until it has reconnected.
        // A controller's session check has a thread of its own, which now and then beats the piled-up heartbeats.
        let check_wins = !paused && world.races.below(3) == Some(0);
        let turn = |input: &Input| match input {
            Input::Timer(Timer::SessionCheck { .. }) if check_wins => 0,
            Input::Timer(Timer::Poll(_)) => 0,
            Input::Timer(_) => 2,
            _ => 1,
        };
        let mut turns = [Vec::new(), Vec::new(), Vec::new()];
        backlog.into_iter().for_each(|waiting| turns[turn(&waiting.2)].push(waiting));
        let line = world.origin;
        for (to, origin, input) in turns.into_iter().flatten() {
            if world.host(to).deaths == deaths {
                world.origin = origin;
                self.deliver(world, to, input, trace);
            }
        }
        world.origin = line;
    }

    pub(super) fn set_status(&mut self, world: &mut World, node: Node, status: Status, trace: &mut Trace) {
        self.site.ctx(node, world, trace).emit(Event::Process { node, status });
        let host = world.host_mut(self.site.address(node));
        let restarts = host.restarts && status == Status::Stopped;
        if status == Status::Starting {
            (host.status, host.powered_off_by) = (status, None);
            self.start_process(world, node, trace);
        } else if status.is_alive() {
            host.status = status;
        } else {
            host.end_process(status);
            self.end_process(world, node, status == Status::Stopped, trace);
        }
        if restarts {
            self.set_status(world, node, Status::Starting, trace);
        }
    }

    fn voter_on(&self, host: Node) -> Option<VoterIx> {
        let spec = &self.site.spec;
        (0..spec.voters.len()).map(VoterIx::new).find(|&voter| spec.host_of(Node::Voter(voter)) == host)
    }

    /// The consumer that shares this producer's process, in a mirror or a backup.
    fn consumer_on(&self, host: Node) -> Option<ConsumerIx> {
        self.site.spec.recovery.relays().find(|relay| Node::Producer(relay.1) == host).map(|relay| relay.0)
    }

    fn start_process(&mut self, world: &mut World, node: Node, trace: &mut Trace) {
        if let Some(voter) = self.voter_on(node) {
            let (controller, ctx) = &mut self.controller_mut(self.site.spec.region_of(node), world, trace);
            ctx.me = Node::Voter(voter);
            controller.start(ctx);
        }
        let ctx = &mut self.site.ctx(node, world, trace);
        match node {
            Node::Broker(ix) => return self.brokers[ix.index()].start(ctx),
            Node::Voter(_) => return,
            Node::Producer(ix) => self.producers[ix.index()].restart(ctx),
            Node::Consumer(ix) => self.consumers[ix.index()] = Consumer::new(ctx, ix, None),
        }
        if let Some(ix) = self.consumer_on(node) {
            self.consumers[ix.index()] = Consumer::new(&mut self.site.ctx(Node::Consumer(ix), world, trace), ix, None);
            self.start_relay(world, node, true, trace);
        }
        // A client has nothing to register or load.
        self.set_status(world, node, Status::Running, trace);
    }

    fn end_process(&mut self, world: &mut World, node: Node, gracefully: bool, trace: &mut Trace) {
        if let Node::Broker(ix) = node {
            self.brokers[ix.index()].die();
        }
        if !matches!(node, Node::Voter(_)) {
            world.close_all(self.site.address(node), trace);
        }
        if let Some(consumer) = self.consumer_on(node) {
            world.close_all(self.site.address(Node::Consumer(consumer)), trace);
            let mirror = self.site.spec.recovery.mirrors.iter().position(|it| it.consumer == consumer);
            mirror.filter(|_| gracefully).into_iter().for_each(|index| self.mirrors[index].save_offsets());
        }
        if let Some(voter) = self.voter_on(node) {
            self.controller_mut(self.site.spec.region_of(node), world, trace).0.die(voter, gracefully);
            world.close_all(self.site.address(Node::Voter(voter)), trace);
            self.review_quorum(world, trace);
        }
    }

    pub fn review_quorum(&mut self, world: &mut World, trace: &mut Trace) {
        self.review_quorum_in(world, Region::Primary, trace);
        if self.site.spec.recovery.standby.is_some() {
            self.review_quorum_in(world, Region::Standby, trace);
        }
    }

    pub fn review_quorum_in(&mut self, world: &mut World, region: Region, trace: &mut Trace) {
        let count = self.site.spec.voters.len();
        let voter = |index| self.site.address(Node::Voter(VoterIx::new(index)));
        let runs = |index| !world.host(voter(index)).paused;
        let can_talk = |a, b| runs(a) && runs(b) && world.link(voter(a), voter(b)).cut_by.is_none();
        let reach: Vec<bool> = (0..count * count).map(|pair| can_talk(pair / count, pair % count)).collect();
        let (controller, ctx) = &mut self.controller_mut(region, world, trace);
        if let Some(elected) = controller.review_quorum(ctx, &|a, b| reach[a.index() * count + b.index()]) {
            ctx.me = Node::Voter(elected);
            controller.take_charge(ctx, false);
        }
    }
}
