//! The Java clients.

mod accumulator;
mod application;
mod consumer;
mod group;
mod network;
mod producer;
mod sender;

pub(crate) use consumer::Consumer;
pub(crate) use producer::Producer;
