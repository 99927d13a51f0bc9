//! The Yew parts that the page, its lessons and the embedded figure share.
//!
//! They work inside a shadow root and under a strict content security policy: no `style` attributes, no listeners on
//! the window, no use of the URL. Whatever one starts, it stops when it is removed.

mod caption;
mod clipboard;
mod copy_table;
mod counts;
mod gloss;
mod icon;
mod lazy;
mod lesson;
mod message;
mod outcomes;
mod picture;
mod player;
mod run;
mod settings;
mod shared;
mod size;
mod stage;
mod timeline;
mod transport;

pub use caption::Caption;
pub use clipboard::copy;
pub use copy_table::CopyableTable;
pub use counts::{Counts, Verdict};
pub use gloss::{Gloss, Prose, quoting};
pub use icon::Icon;
pub use isrlab_scene::{Focus, Subject, tone_class};
pub use lazy::{Render, lazy_part};
pub use lesson::{Lesson, LessonState, Script, use_lesson};
pub use message::Message;
pub use outcomes::Outcomes;
pub use picture::{Pick, picture};
pub use player::{Player, use_player, use_watch};
pub use run::{Computed, is_large, use_focus, use_run, use_run_while, use_slices};
pub use settings::{KEYS, Settings, has_control};
pub use shared::Shared;
pub use size::use_size;
pub use stage::Stage;
pub use timeline::{StepEdit, Timeline};
pub use transport::Transport;

/// The rules for these parts. They need `isrlab_scene::STYLE` too, and an ancestor of class `isrlab`.
pub const STYLE: &str = include_str!("../ui.css");
