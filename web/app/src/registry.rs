//! The lists that the shell is built from. Each part finds the rest of the page through [`crate::lab::use_lab`].

use yew::prelude::*;

pub struct Entry {
    /// A view's id is its address, `?view=ID`, and so must not change.
    pub id: &'static str,
    pub label: &'static str,
    pub render: fn() -> Html,
}

pub const SANDBOX: &str = "sandbox";

/// The top-level views, each drawn inside `<main>`.
pub const VIEWS: &[Entry] = &[
    // The first is the one that the page opens with.
    Entry { id: SANDBOX, label: "Sandbox", render: || html! { <crate::sandbox::Sandbox /> } },
    Entry { id: "lessons", label: "Lessons", render: || html! { <crate::lessons::Lessons /> } },
    Entry { id: "cluster", label: "My cluster", render: || html! { <crate::cluster::MyCluster /> } },
    Entry { id: "hunt", label: "Hunt", render: || html! { <crate::hunt::Hunt /> } },
];

/// The tabs of the sandbox's panel.
pub const TABS: &[Entry] = &[
    // Selecting a beat opens `why`; selecting anything else opens `inspect`.
    Entry { id: "scenario", label: "Scenario", render: || html! { <crate::sandbox::Editor /> } },
];

/// The buttons at the right of the header.
pub const ACTIONS: &[fn() -> Html] = &[
    // From left to right.
    || html! { <crate::embed::EmbedButton /> },
    || html! { <crate::shell::CopyLink /> },
];

pub fn find(entries: &'static [Entry], id: &str) -> Option<&'static Entry> {
    entries.iter().find(|entry| entry.id == id)
}
