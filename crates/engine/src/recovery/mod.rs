//! The processes that carry records beyond one cluster, and the procedures that move clients after them.
//!
//! A mirror and a backup are each an ordinary consumer and producer on one host. `relay` joins the two.

mod backup;
mod failover;
mod mirror;
mod offset_syncs;
mod relay;

pub(crate) use backup::{Backup, Restoring};
pub(crate) use mirror::Mirror;
