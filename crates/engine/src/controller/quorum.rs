//! Which voter is active: a leader needs a majority to commit, and a majority without a leader elects one.

use super::{Controller, Voter};
use crate::agenda::Job;
use crate::ctx::Ctx;
use crate::dice::{Dice, Purpose};
use crate::event::Event;
use crate::ids::{LONG_AGO, MILLISECOND, Node, Time, VoterIx};
use crate::message::Response;
use crate::spec::Spec;

/// From the moment that a majority is ready to vote until its choice is active.
const VOTING: Time = 100 * MILLISECOND;

/// Whether two voters' processes both run and can talk; for one voter, whether it runs.
pub(crate) type Reach<'a> = &'a dyn Fn(VoterIx, VoterIx) -> bool;

#[derive(Clone, Debug)]
pub(super) struct Quorum {
    /// The voter that believes it leads.
    pub leader: Option<VoterIx>,
    pub has_majority: bool,
    /// Rises with each new leader.
    pub term: u32,
    /// When the voters last heard from a leader with a majority, if they no longer do.
    silent_since: Option<Time>,
    election_at: Option<Time>,
    /// The active voter as last told.
    announced: Option<VoterIx>,
    dice: Dice,
}

impl Quorum {
    pub fn new(spec: &Spec, voters: &[Voter]) -> Self {
        let has_majority = voters.iter().filter(|voter| voter.booted).count() > voters.len() / 2;
        let leader = voters.iter().position(|voter| voter.booted && has_majority).map(VoterIx::new);
        let dice = Dice::new(spec.seed, Node::Voter(VoterIx(0)), Purpose::Election);
        Self {
            leader,
            has_majority,
            term: 0,
            silent_since: (!has_majority).then_some(LONG_AGO),
            election_at: None,
            announced: leader,
            dice,
        }
    }

    /// A leader that stops gracefully tells the others, who then need not wait for the fetch timeout.
    pub fn note_death(&mut self, voter: VoterIx, gracefully: bool) {
        if self.leader.take_if(|leader| *leader == voter).is_some() && gracefully {
            self.silent_since = Some(LONG_AGO);
        }
    }
}

impl Controller {
    /// The voter that can commit metadata now.
    pub fn active(&self) -> Option<VoterIx> {
        self.quorum.leader.filter(|_| self.quorum.has_majority)
    }

    /// Whom the role `controller` names: the voter that believes it leads, even while frozen; a lone voter always.
    pub fn named_controller(&self) -> Option<VoterIx> {
        self.quorum.leader.or((self.voters.len() == 1).then_some(VoterIx(0)))
    }

    /// Called whenever a process or link changes, and when it asked to be. Returns a voter that has just been elected.
    pub fn review_quorum(&mut self, ctx: &mut Ctx, reach: Reach) -> Option<VoterIx> {
        let booted: Vec<bool> = self.voters.iter().map(|voter| voter.booted).collect();
        let all = || (0..booted.len()).map(VoterIx::new);
        let talk = |a: VoterIx, b: VoterIx| booted[a.index()] && booted[b.index()] && reach(a, b);
        let has_majority = |voter| all().filter(|&other| talk(voter, other)).count() > booted.len() / 2;
        let old_leader = self.quorum.leader;
        let mut elected = None;
        if !old_leader.is_some_and(has_majority) {
            let candidates: Vec<VoterIx> = all().filter(|&voter| has_majority(voter)).collect();
            elected = self.replace_leader(ctx, &candidates, old_leader.is_some_and(|leader| talk(leader, leader)));
        }
        let quorum = &mut self.quorum;
        quorum.has_majority = quorum.leader.is_some_and(has_majority);
        if quorum.has_majority {
            (quorum.silent_since, quorum.election_at) = (None, None);
        }
        let active = self.active();
        if std::mem::replace(&mut self.quorum.announced, active) != active {
            ctx.emit(Event::Quorum { active });
        }
        for voter in all() {
            self.voters[voter.index()].known_active = active.filter(|&active| talk(voter, active));
            if talk(voter, voter) && (self.quorum.leader != Some(voter) || self.quorum.has_majority) {
                self.release_requests(ctx, voter);
            }
        }
        elected
    }

    /// The leader is gone or without a majority: it resigns in time, and any majority elects another.
    fn replace_leader(&mut self, ctx: &mut Ctx, candidates: &[VoterIx], leader_runs: bool) -> Option<VoterIx> {
        let (quorum, config) = (&mut self.quorum, &ctx.spec.cluster);
        let since = *quorum.silent_since.get_or_insert(ctx.now);
        let resigns_at = since + config.controller_quorum_fetch_timeout * 3 / 2;
        if leader_runs && ctx.spec.version.has_check_quorum() {
            if resigns_at <= ctx.now {
                quorum.leader = None;
            } else {
                ctx.agenda.push(resigns_at, Job::ReviewQuorum);
            }
        }
        if candidates.is_empty() {
            quorum.election_at = None;
            return None;
        }
        let election_at = *quorum.election_at.get_or_insert_with(|| {
            let alone = self.voters.len() == 1;
            let timed_out = ctx.now.max(since + config.controller_quorum_fetch_timeout);
            let backoff = quorum.dice.below(config.controller_quorum_election_timeout as u64).unwrap_or(0) as Time;
            if alone { ctx.now } else { timed_out + VOTING + backoff }
        });
        if election_at > ctx.now {
            ctx.agenda.push(election_at, Job::ReviewQuorum);
            return None;
        }
        quorum.leader = Some(candidates[quorum.dice.below(candidates.len() as u64).unwrap_or(0) as usize]);
        quorum.term += 1;
        quorum.leader
    }

    /// What a voter held while it could not commit is now either committed or refused.
    fn release_requests(&mut self, ctx: &mut Ctx, voter: VoterIx) {
        let state = &mut self.voters[voter.index()];
        if self.quorum.leader != Some(voter) {
            let hint = state.known_active;
            state.parked.drain(..).for_each(|(conn, _)| ctx.respond(conn, Response::MetadataLogFetch(Err(hint))));
        }
        for (conn, request) in std::mem::take(&mut state.held) {
            let call = crate::agenda::Input::Call { conn, payload: crate::Payload::Request(request) };
            ctx.agenda.push(ctx.now, Job::Input { node: Node::Voter(voter), input: Box::new(call) });
        }
    }
}
