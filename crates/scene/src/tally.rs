//! What became of the records, as the page and the exported picture both name and colour it.

use isrlab_engine::Time;

use crate::Focus;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tally {
    pub id: &'static str,
    pub name: &'static str,
    /// The class that colours a value above zero.
    pub tone: &'static str,
    pub value: u64,
}

impl Focus {
    /// The records of all applications, up to `now`.
    pub fn tallies(&self, now: Time) -> [Tally; 5] {
        let counts = self.run.counts_at(now);
        [
            ("acked", "acknowledged", "good", counts.acked),
            ("waiting", "waiting", "plain", counts.waiting),
            ("rejected", "rejected", "bad", counts.rejected),
            ("duplicated", "duplicated", "warn", counts.duplicated),
            ("lost", "acknowledged, then lost", "bad", counts.lost),
        ]
        .map(|(id, name, tone, value)| Tally { id, name, tone, value })
    }
}
