//! Which voter is active: a leader needs a majority to commit, and a majority without a leader elects one.

use super::state::Controller;
use crate::ctx::Ctx;
use crate::event::Event;
use crate::ids::{MILLISECOND, Node, Time, VoterIx};
use crate::message::Response;
use crate::recovery_spec::Region;
use crate::rules::is_majority;
use crate::spec::Spec;

/// From the moment that a majority is ready to vote until its choice is active.
const VOTING: Time = 100 * MILLISECOND;

/// Whether two voters' processes both run and can talk; for one voter, whether it runs.
pub(crate) type Reach<'a> = &'a dyn Fn(VoterIx, VoterIx) -> bool;

impl Controller {
    /// The voter that can commit metadata now.
    pub fn active(&self) -> Option<VoterIx> {
        self.quorum.leader.filter(|_| self.quorum.has_majority)
    }

    /// Whether a majority of voters is on its way to electing one of them.
    pub fn can_elect(&self) -> bool {
        self.quorum.election_at.is_some()
    }

    pub fn is_booted(&self, voter: VoterIx) -> bool {
        self.voters[voter.index()].booted
    }

    /// Whom the role `controller` names: the voter that believes it leads, even while frozen; a lone voter always.
    pub fn named_controller(&self, spec: &Spec) -> Option<VoterIx> {
        self.quorum.leader.or((spec.voters_in(self.region).len() == 1).then_some(VoterIx(0)))
    }

    /// Called whenever a process or link changes, and when it asked to be. Returns a voter that has just been elected.
    pub fn review_quorum(&mut self, ctx: &mut Ctx, reach: Reach) -> Option<VoterIx> {
        let booted: Vec<bool> = self.voters.iter().map(|voter| voter.booted).collect();
        let own = ctx.spec.voters_in(self.region);
        let all = || own.clone().map(VoterIx::new);
        let talk = |a: VoterIx, b: VoterIx| booted[a.index()] && booted[b.index()] && reach(a, b);
        let has_majority = |voter| is_majority(all().filter(|&other| talk(voter, other)).count(), own.len());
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
            ctx.emit(if self.region == Region::Primary {
                Event::Quorum { active }
            } else {
                Event::StandbyQuorum { active }
            });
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
                ctx.review_quorum_at(resigns_at);
            }
        }
        if candidates.is_empty() {
            quorum.election_at = None;
            return None;
        }
        let election_at = *quorum.election_at.get_or_insert_with(|| {
            let alone = ctx.spec.voters_in(self.region).len() == 1;
            let timed_out = ctx.now.max(since + config.controller_quorum_fetch_timeout);
            let backoff = quorum.random.below(config.controller_quorum_election_timeout as u64).unwrap_or(0) as Time;
            if alone { ctx.now } else { timed_out + VOTING + backoff }
        });
        if election_at > ctx.now {
            ctx.review_quorum_at(election_at);
            return None;
        }
        quorum.leader = Some(candidates[quorum.random.below(candidates.len() as u64).unwrap_or(0) as usize]);
        quorum.term += 1;
        quorum.leader
    }

    /// What a voter held while it could not commit is now either committed or refused.
    fn release_requests(&mut self, ctx: &mut Ctx, voter: VoterIx) {
        let state = &mut self.voters[voter.index()];
        if self.quorum.leader != Some(voter) {
            let hint = state.known_active;
            state
                .parked
                .drain(..)
                .for_each(|(conn, id, _)| ctx.respond(conn, id, Response::MetadataLogFetch(Err(hint))));
        }
        for (conn, id, request) in std::mem::take(&mut state.held) {
            ctx.redeliver(Node::Voter(voter), conn, id, request);
        }
    }
}
