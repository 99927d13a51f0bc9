//! The messages between the page's views and its Web Worker, which cross by serde-wasm-bindgen.
//!
//! A reply has its sentences ready and its lists cut to what is shown, so that a view only draws.

pub mod cluster;
pub mod hunt;
pub mod incident;
pub mod plan;

use serde::{Deserialize, Serialize};

/// The worker answers each in turn. A view cancels one by ending the worker.
#[derive(Serialize, Deserialize)]
pub enum Request {
    Cluster(cluster::Request),
    Hunt(hunt::Request),
    Incident(incident::Request),
    Plan(plan::Request),
}

#[derive(Serialize, Deserialize)]
pub enum Reply {
    /// The worker is of no more use after this. Its script sends it too, if the wasm cannot go on.
    Failed(String),
    Cluster(cluster::Reply),
    Hunt(hunt::Reply),
    Incident(incident::Reply),
    Plan(plan::Reply),
}

/// A file that crosses as it is, so that only the worker loads its bytes.
#[derive(Clone, Serialize, Deserialize)]
pub struct Attachment(#[serde(with = "serde_wasm_bindgen::preserve")] pub web_sys::File);

/// How good or bad the news is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Tone {
    Plain,
    Info,
    Good,
    Warn,
    Bad,
}

impl Tone {
    /// Its class in the page's styles.
    pub fn class(self) -> &'static str {
        match self {
            Self::Plain => "plain",
            Self::Info => "info",
            Self::Good => "good",
            Self::Warn => "warn",
            Self::Bad => "bad",
        }
    }
}
