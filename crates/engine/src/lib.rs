//! A deterministic, message-level simulation of Kafka replication.
//!
//! Build a [`Spec`], make a [`Sim`] of it, and run that to any time. Brokers, voters and clients are separate state
//! machines that know only their own state and the messages that reach them. There is no IO, text or wall time here.

mod alarm;
mod batch;
mod broker;
mod cause_log;
mod causes;
mod channel;
mod chunks;
mod client;
mod cluster;
mod config;
mod controller;
mod ctx;
mod event;
mod ids;
mod image;
mod inspect;
mod log;
mod message;
mod moves;
pub mod packed;
mod placement;
mod random;
mod reason;
mod recovery;
mod recovery_spec;
pub mod rules;
mod scheduler;
mod sim;
mod sorted_map;
mod spec;
mod trace;
mod view;
mod world;

pub use batch::*;
pub use cause_log::CauseLog;
pub use config::*;
pub use event::*;
pub use ids::*;
pub use image::{Image, Reassignment, Registration};
pub use log::Log;
pub use message::*;
pub use moves::plan_moves;
pub use placement::place;
pub use random::mix;
pub use reason::*;
pub use recovery_spec::*;
pub use sim::Sim;
pub use spec::*;
pub use trace::*;
pub use view::*;
