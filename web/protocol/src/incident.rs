//! Logs, and the incident in them as the Incident view shows it.

use serde::{Deserialize, Serialize};

use crate::Tone;
use crate::cluster::Paste;

/// Two moments on the logs' clock, in milliseconds.
pub type Span = (i64, i64);

#[derive(Serialize, Deserialize)]
pub enum Request {
    /// Gets any number of [`Reply::Progress`], and then an account or a refusal.
    Read(Paste),
    /// The same, for the document that an address held.
    Open(String),
    Draw(Frame),
    /// The lines of these events, under this title.
    Quote(String, Vec<usize>),
    /// The postmortem, with this link to the incident in it.
    Postmortem(String),
    Picture,
}

#[derive(Serialize, Deserialize)]
pub enum Reply {
    Progress {
        percent: u32,
        text: String,
    },
    /// Why there is no incident in what was given.
    Refused(String),
    Account(Box<Account>),
    Picture(Picture),
    Quotes(Quotes),
    Save {
        name: String,
        mime: String,
        text: String,
    },
}

/// What of the timeline to draw.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Frame {
    pub width: u32,
    pub span: Span,
    pub partitions: usize,
}

#[derive(Serialize, Deserialize)]
pub struct Account {
    pub summary: String,
    pub warnings: Vec<String>,
    /// Worst first. There is always one, if only to say that nothing was found.
    pub findings: Vec<Item>,
    pub partitions: usize,
    pub whole_span: Span,
    pub span_of_interest: Span,
    /// The worst partitions' states, as the name, the time and the state.
    pub rows: Vec<[String; 3]>,
    /// Or why there is none.
    pub replay: Result<Replay, String>,
    /// What the address holds.
    pub document: String,
}

/// A finding or a fault.
#[derive(Serialize, Deserialize)]
pub struct Item {
    pub tone: Tone,
    pub badge: String,
    pub text: String,
    pub detail: String,
    pub events: Vec<usize>,
}

#[derive(Serialize, Deserialize)]
pub struct Replay {
    /// It agrees with the logs, and its verdict has no "but".
    pub is_unqualified: bool,
    pub verdict: String,
    pub faults: Vec<Item>,
    pub differences: Vec<String>,
    pub assumptions: Vec<String>,
    pub scenario: String,
    /// The one to put on the stage.
    pub partition: Option<String>,
    /// Each a setting and a value.
    pub what_ifs: Vec<(String, String)>,
}

#[derive(Serialize, Deserialize)]
pub struct Picture {
    /// The group of each mark has its index as `data-mark`.
    pub svg: String,
    pub marks: Vec<Mark>,
}

#[derive(Serialize, Deserialize)]
pub struct Mark {
    pub at: i64,
    pub title: String,
    pub events: Vec<usize>,
}

#[derive(Serialize, Deserialize)]
pub struct Quotes {
    pub title: String,
    /// What each record says, and unless it came in a link, its place and its text.
    pub records: Vec<(String, Option<(String, String)>)>,
}
