//! A deterministic, message-level simulation of Kafka replication.
//!
//! Build a [`Spec`], make a [`Sim`] of it, and run that to any time. Brokers, voters and clients are separate state
//! machines that know only their own state and the messages that reach them. There is no IO, text or wall time here.

mod agenda;
mod broker;
mod channel;
mod chunks;
mod client;
mod config;
mod controller;
mod ctx;
mod dice;
mod event;
mod hosting;
mod ids;
mod image;
mod keyed;
mod log;
mod message;
mod net;
mod placement;
pub mod rules;
mod sim;
mod spec;
mod view;

pub use config::*;
pub use event::*;
pub use ids::*;
pub use image::{Image, Registration};
pub use log::Log;
pub use message::*;
pub use placement::place;
pub use sim::Sim;
pub use spec::*;
pub use view::*;
