//! One broker's replica of one partition: its log, its role, and the rules that need nothing else.

mod following;
mod leadership;
mod producers;
mod reading;
mod segments;
mod state;
mod writing;

pub(super) use following::Following;
pub(super) use leadership::{Leadership, SkippedIn};
pub(super) use reading::readable;
pub(super) use state::{Partition, Partitions, Role, Watcher};
pub(super) use writing::Appended;
