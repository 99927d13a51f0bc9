//! A broker: its partitions, and the process that serves and replicates them.
//!
//! `state` holds the parts, none of which knows the broker. The files that know it are its duties: `dispatch`,
//! `requests`, `produce`, `fetch`, `isr`, `metadata`, `coordinator`, `retention`, `disk` and `inspect`.

mod alter_partition;
mod connections;
mod controller_channel;
mod coordinator;
mod disk;
mod dispatch;
mod fetch;
mod fetcher;
mod inspect;
mod isr;
mod lifecycle;
mod metadata;
mod metadata_fetcher;
mod partition;
mod produce;
mod quota;
mod requests;
mod retention;
mod state;

pub(crate) use lifecycle::first_heartbeat;
pub(crate) use state::Broker;
