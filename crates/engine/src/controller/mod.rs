//! The controller: the voters, which of them is active, and the metadata that the active one commits.
//!
//! Simplification: the voters' Raft log is not simulated. There is one committed log, and `quorum` decides from the
//! state of processes and links who may add to it.

mod election;
mod election_tasks;
mod liveness;
mod partitions;
mod quorum;
mod reassignment;
mod state;
mod topics;

pub(crate) use state::Controller;
