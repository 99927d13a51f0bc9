//! What lies between the state machines: the clock, the hosts and the network.

mod address;
mod agenda;
mod connections;
mod host;
mod input;
mod links;
mod pipes;
mod state;
mod tcp;

pub(crate) use address::{Address, Addresses, Component, ConnId, Side};
pub(crate) use agenda::Job;
pub(crate) use input::{Input, MirrorTask, Timer};
pub(crate) use links::Link;
pub(crate) use pipes::{Pipe, transfer_time};
pub(crate) use state::World;
