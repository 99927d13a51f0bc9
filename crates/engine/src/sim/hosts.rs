//! Processes and hosts: starting, freezing and dying.

use super::{ANYONE, Sim};
use crate::agenda::{Input, Timer};
use crate::event::{Event, NoEffect, Status, Trace};
use crate::ids::{Node, VoterIx};
use crate::spec::ProcessVerb;

#[derive(Clone, Debug)]
pub(super) struct Host {
    /// Never `Paused`: a frozen process keeps the status that it will resume with.
    pub status: Status,
    pub paused: bool,
    /// Rises with each death, which voids the timers of the process.
    pub life: u32,
    /// What reached the process while it was frozen.
    pub backlog: Vec<(Node, Input)>,
    /// A `start` waits for the `stop` under way.
    restart: bool,
}

impl Default for Host {
    fn default() -> Self {
        Self { status: Status::Running, paused: false, life: 0, backlog: Vec::new(), restart: false }
    }
}

impl Host {
    pub fn end_life(&mut self, status: Status) {
        *self = Self { status, life: self.life + 1, ..Self::default() };
    }

    pub fn visible_status(&self) -> Status {
        if self.paused { Status::Paused } else { self.status }
    }

    fn is_stopping(&self) -> bool {
        self.status == Status::Stopping || self.backlog.iter().any(|(_, input)| matches!(input, Input::Terminate))
    }
}

impl Sim {
    /// `node` owns its host: it is a broker, or a voter that is not on one.
    pub(super) fn apply_verb(&mut self, verb: ProcessVerb, node: Node, trace: &mut Trace) -> Result<(), NoEffect> {
        let host = self.world.host_mut(node);
        let alive = host.status.is_alive();
        match (verb, node) {
            (_, Node::Producer(_) | Node::Consumer(_)) => return Err(NoEffect::Status(verb, Status::Running)),
            (ProcessVerb::Stop, _) if alive && !host.is_stopping() => self.deliver(node, Input::Terminate, trace),
            (ProcessVerb::Kill, _) if alive => self.set_status(node, Status::Killed, trace),
            (ProcessVerb::PowerOff, _) if host.status != Status::PoweredOff => {
                self.world.net.set_powered(node, false);
                self.set_status(node, Status::PoweredOff, trace);
                if let Node::Broker(ix) = node {
                    self.brokers[ix.index()].disk.lose_page_cache(&mut self.world.ctx(node, trace));
                }
            }
            (ProcessVerb::Start, _) if !alive => self.set_status(node, Status::Starting, trace),
            (ProcessVerb::Start, _) if host.is_stopping() && !host.restart => host.restart = true,
            (ProcessVerb::Wipe, Node::Broker(ix)) if !alive => {
                self.brokers[ix.index()].disk.wipe(&mut self.world.ctx(node, trace))
            }
            (ProcessVerb::Pause, _) if alive && !host.paused => self.set_paused(node, true, trace),
            (ProcessVerb::Resume, _) if host.paused => self.set_paused(node, false, trace),
            _ => return Err(NoEffect::Status(verb, host.visible_status())),
        }
        Ok(())
    }

    fn set_paused(&mut self, node: Node, paused: bool, trace: &mut Trace) {
        let host = self.world.host_mut(node);
        host.paused = paused;
        let (status, life, backlog) = (host.visible_status(), host.life, std::mem::take(&mut host.backlog));
        trace.events.push((self.world.now, Event::Process { node, status }));
        self.review_quorum(trace);
        // A network loop reads its sockets before it looks at the clock. A controller's session check has a thread of
        // its own, which now and then beats the heartbeats that have piled up.
        let check_wins = !paused && self.world.races.below(3) == Some(0);
        let turn = |input: &Input| match input {
            Input::Timer(Timer::SessionCheck { .. }) if check_wins => 0,
            Input::Timer(_) => 2,
            _ => 1,
        };
        let mut turns = [Vec::new(), Vec::new(), Vec::new()];
        backlog.into_iter().for_each(|(node, input)| turns[turn(&input)].push((node, input)));
        for (node, input) in turns.into_iter().flatten() {
            if self.world.host(node).life == life {
                self.deliver(node, input, trace);
            }
        }
    }

    pub(super) fn set_status(&mut self, node: Node, status: Status, trace: &mut Trace) {
        trace.events.push((self.world.now, Event::Process { node, status }));
        let spec = self.world.spec.clone();
        let voter = (0..spec.voters.len()).map(VoterIx::new).find(|&voter| spec.host_of(Node::Voter(voter)) == node);
        let host = self.world.host_mut(node);
        let restart = host.restart && status == Status::Stopped;
        if status.is_alive() {
            host.status = status;
        } else {
            host.end_life(status);
        }
        if status == Status::Starting {
            self.world.net.set_powered(node, true);
            if let Some(voter) = voter {
                self.controller.start(&mut self.world.ctx(Node::Voter(voter), trace));
            }
            if let Node::Broker(ix) = node {
                self.brokers[ix.index()].start(&mut self.world.ctx(node, trace));
            }
        } else if !status.is_alive() {
            if let Node::Broker(ix) = node {
                self.brokers[ix.index()].die();
                self.world.ctx(node, trace).close_all();
            }
            if let Some(voter) = voter {
                self.controller.die(voter, status == Status::Stopped);
                self.world.ctx(Node::Voter(voter), trace).close_all();
                self.review_quorum(trace);
            }
        }
        if restart {
            self.set_status(node, Status::Starting, trace);
        }
    }

    pub(super) fn review_quorum(&mut self, trace: &mut Trace) {
        let count = self.world.spec.voters.len();
        let voter = |index| Node::Voter(VoterIx::new(index));
        let runs = |index| !self.world.host(voter(index)).paused;
        let talks =
            |pair| runs(pair / count) && runs(pair % count) && !self.is_cut(voter(pair / count), voter(pair % count));
        let reach: Vec<bool> = (0..count * count).map(talks).collect();
        let ctx = &mut self.world.ctx(ANYONE, trace);
        if let Some(elected) = self.controller.review_quorum(ctx, &|a, b| reach[a.index() * count + b.index()]) {
            self.controller.take_charge(&mut self.world.ctx(Node::Voter(elected), trace), false);
        }
    }
}
