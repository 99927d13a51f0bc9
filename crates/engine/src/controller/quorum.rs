//! What the voters have agreed on about their leader.

use crate::ids::{LONG_AGO, Node, Time, VoterIx};
use crate::random::{Purpose, Random};
use crate::recovery_spec::Region;
use crate::rules::is_majority;
use crate::spec::Spec;

#[derive(Clone, Debug)]
pub(super) struct Quorum {
    /// The voter that believes it leads.
    pub leader: Option<VoterIx>,
    pub has_majority: bool,
    /// Rises with each new leader.
    pub term: u32,
    /// When the voters last heard from a leader with a majority, if they no longer do.
    pub silent_since: Option<Time>,
    pub election_at: Option<Time>,
    /// The active voter as last told.
    pub announced: Option<VoterIx>,
    pub random: Random,
}

impl Quorum {
    /// `booted` says of each voter whether it runs at time 0.
    pub fn new(spec: &Spec, region: Region, booted: &[bool]) -> Self {
        let has_majority = is_majority(booted.iter().filter(|&&runs| runs).count(), spec.voters_in(region).len());
        let leader = booted.iter().position(|&runs| runs && has_majority).map(VoterIx::new);
        let random = Random::new(spec.seed, Node::Voter(VoterIx::new(spec.voters_in(region).start)), Purpose::Election);
        Self {
            leader,
            has_majority,
            term: 0,
            silent_since: (!has_majority).then_some(LONG_AGO),
            election_at: None,
            announced: leader,
            random,
        }
    }

    /// A leader that stops gracefully tells the others, who then need not wait for the fetch timeout.
    pub fn note_death(&mut self, voter: VoterIx, gracefully: bool) {
        if self.leader.take_if(|leader| *leader == voter).is_some() && gracefully {
            self.silent_since = Some(LONG_AGO);
        }
    }
}
