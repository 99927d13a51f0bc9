//! Adding a pasted reassignment plan to a scenario.

use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub struct Request {
    pub scenario: String,
    pub plan: String,
    /// In microseconds.
    pub at: i64,
    /// In bytes a second.
    pub throttle: Option<u64>,
}

#[derive(Serialize, Deserialize)]
pub enum Reply {
    Added { scenario: String, account: String },
    Refused(String),
}
