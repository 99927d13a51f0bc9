//! Giving each event its causes, as the run makes it.
//!
//! A decision follows from the state that it read, and the [`CauseLog`](crate::CauseLog) remembers which event put each
//! piece of that state there. A timeout follows from what held up the messages that it waited for: the network and the
//! hosts tell the log of each packet that a fault swallows or delays, and of each stretch in which a process is down.
//!
//! Nothing here changes a run.

mod controller;
mod failures;
mod followers;
mod groups;
mod hindrances;
mod losses;
mod notes;
mod partitions;
mod processes;
