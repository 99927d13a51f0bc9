//! The processes of a run, in one cluster or two, and what the scenario does to them.

mod actions;
mod admin;
mod processes;
mod rolling_restart;
mod state;

pub(crate) use admin::ADMIN_RETRY;
pub(crate) use rolling_restart::Rolling;
pub(crate) use state::Cluster;
