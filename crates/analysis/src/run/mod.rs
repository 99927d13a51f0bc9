//! What a run is: the engine played to the end, with the fate of each record and the state of each partition over time.

mod checkpoints;
mod clock;
mod copies;
mod cursor;
mod lanes;
mod ledger;
mod losses;
mod play;
mod probe;
mod record_set;
mod recovery;
mod score;
mod series;
mod span;
mod stalls;
mod writes;

pub(crate) use clock::Clock;
pub(crate) use copies::source_of;
pub use cursor::Cursor;
pub(crate) use lanes::History;
pub use lanes::{Lanes, Role};
pub(crate) use ledger::Departure;
pub use ledger::{Counts, Fate, Ledger, Record, Rejection, Totals};
pub use play::{Run, Runner};
pub use probe::Outcome;
pub(crate) use probe::leader_log;
pub use recovery::{Outage, Recovery};
pub use score::Score;
pub use span::Span;
pub use stalls::Stall;
pub use writes::WriteState;
pub(crate) use writes::{ErrorStreak, longest_usual_gap};
