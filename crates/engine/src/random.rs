//! Randomness, drawn per node and purpose so that one changed setting does not reshuffle everything else.

use crate::ids::{Node, Time};

/// What a stream of draws is for.
#[derive(Clone, Copy)]
pub(crate) enum Purpose {
    Heartbeat,
    IsrCheck,
    Checkpoint,
    SessionCheck,
    Election,
    BrokerChoice,
    Backoff,
    Race,
    Commit,
    Retention,
    Mirror,
    NewReplica,
    Connection(Node, u16),
}

/// A SplitMix64 stream. With seed 0 it draws nothing, and every method gives its neutral answer.
#[derive(Clone, Debug)]
pub(crate) struct Random(Option<u64>);

impl Random {
    pub fn new(seed: u64, node: Node, purpose: Purpose) -> Self {
        let purpose = match purpose {
            Purpose::Heartbeat => 1,
            Purpose::IsrCheck => 2,
            Purpose::Checkpoint => 3,
            Purpose::SessionCheck => 4,
            Purpose::Election => 5,
            Purpose::BrokerChoice => 6,
            Purpose::Backoff => 7,
            Purpose::Race => 8,
            Purpose::Commit => 9,
            Purpose::Retention => 10,
            Purpose::Mirror => 11,
            Purpose::NewReplica => 12,
            Purpose::Connection(peer, component) => code(peer) << 24 | u64::from(component) << 8,
        };
        Self((seed != 0).then(|| mix(mix(mix(seed) ^ code(node)) ^ purpose)))
    }

    /// A number below `bound`.
    pub fn below(&mut self, bound: u64) -> Option<u64> {
        let state = self.0.as_mut()?;
        *state = state.wrapping_add(0x9E37_79B9_7F4A_7C15);
        Some(mix(*state) % bound.max(1))
    }

    /// How long until a timer that was already running before time 0 next fires.
    pub fn phase(&mut self, period: Time) -> Time {
        period - self.below(period as u64).unwrap_or(0) as Time
    }

    /// Kafka's exponential backoff: doubled for each earlier failure, give or take a fifth, and capped.
    pub fn backoff(&mut self, first: Time, max: Time, failures: u32) -> Time {
        if max <= first {
            return first;
        }
        let span = first.saturating_mul(1 << failures.min(30)).min(max);
        self.below(span as u64 * 2 / 5).map_or(span, |jitter| span - span / 5 + jitter as Time).min(max)
    }
}

fn code(node: Node) -> u64 {
    match node {
        Node::Broker(ix) => 1 << 16 | u64::from(ix.0),
        Node::Voter(ix) => 2 << 16 | u64::from(ix.0),
        Node::Producer(ix) => 3 << 16 | u64::from(ix.0),
        Node::Consumer(ix) => 4 << 16 | u64::from(ix.0),
    }
}

/// Spreads the bits of a number, so that near inputs give unrelated outputs.
pub fn mix(mut bits: u64) -> u64 {
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
    bits ^ (bits >> 31)
}
