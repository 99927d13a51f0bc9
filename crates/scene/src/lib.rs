//! A moment of a run as plain shapes and labels. The page, the embedded figure and the SVG export all draw it.
//!
//! Pictures are laid out for their real size in pixels, so text is never scaled. Nothing here knows Yew or a browser.

mod axis;
mod brokers;
mod canvas;
mod captions;
mod clients;
mod cluster_timeline;
mod conditions;
mod election;
mod fetches;
mod flags;
mod focus;
mod geometry;
mod header;
mod health;
mod isr;
mod lane;
mod layout;
mod logs;
mod map;
mod messages;
mod moment;
mod moves;
mod narration;
mod notes;
mod playback;
mod record_names;
mod script;
mod sequence;
mod shape;
mod sites;
mod stage;
mod standing;
mod tally;
pub mod text;
mod timeline;
mod watermark;
mod wires;

use isrlab_engine::{MILLISECOND, Time};

pub use captions::Caption;
pub use cluster_timeline::cluster_timeline;
pub use focus::{Focus, tone_class};
pub use map::map;
pub use playback::Playhead;
pub use script::flag_of;
pub use sequence::{Sequence, Stretch, sequence};
pub use shape::*;
pub use sites::{draw_sites, sites_height};
pub use stage::{draw, draw_replicas, height, least_height, replicas, replicas_height, stage, stage_height};
pub use tally::Tally;
pub use timeline::{TimeAxis, Timeline, timeline};

/// The design tokens and the rules for every class of a scene.
pub const STYLE: &str = include_str!("../scene.css");

/// How long a message that is too quick to follow is shown in wall time, and so in simulated time at normal speed.
pub const TRAIL: Time = 500 * MILLISECOND;

/// The built-in scenes by id, the opening one first.
pub const SCENES: [(&str, &str); 6] = [
    ("opening", include_str!("../../../scenes/opening.isr")),
    ("failover", include_str!("../../../scenes/failover.isr")),
    ("slow-follower", include_str!("../../../scenes/slow-follower.isr")),
    ("min-isr-1", include_str!("../../../scenes/min-isr-1.isr")),
    ("acks-1-loss", include_str!("../../../scenes/acks-1-loss.isr")),
    ("unclean-election", include_str!("../../../scenes/unclean-election.isr")),
];

/// Which moment to draw, and how.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Options {
    pub now: Time,
    /// For how much simulated time a message that is too quick to follow is shown.
    pub trail: Time,
    pub width: i32,
    /// The height to fill, or 0 for the natural [`height`]. The stage never gets less than its [`least_height`].
    pub height: i32,
    /// Whether brokers, links and the controller carry buttons for faults.
    pub buttons: bool,
    pub messages: Messages,
}

/// Which messages to draw.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Messages {
    None,
    /// Those that tell the story: no idle polling of the controller, no handshakes.
    Main,
    All,
}
