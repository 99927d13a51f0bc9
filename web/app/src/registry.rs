//! The lists that the shell is built from. Each part finds the rest of the page through [`crate::lab::use_lab`].

use isrlab_ui::lazy;
use yew::prelude::*;

use crate::hosted::hosted;
use crate::tabs;

pub struct Entry {
    /// A view's id is its address, `?view=ID`, and so must not change.
    pub id: &'static str,
    pub label: &'static str,
    pub render: fn() -> Html,
}

pub const SANDBOX: &str = "sandbox";
pub const LESSONS: &str = "lessons";
pub const COMPARE: &str = "compare";
pub const CLUSTER: &str = "cluster";
pub const INCIDENT: &str = "incident";
pub const HUNT: &str = "hunt";
pub const RECOVERY: &str = "recovery";

/// The top-level views, each drawn inside `<main>`.
pub const VIEWS: &[Entry] = &[
    // The first is the one that the page opens with.
    Entry { id: SANDBOX, label: "Sandbox", render: || html! { <crate::sandbox::Sandbox /> } },
    Entry { id: LESSONS, label: "Lessons", render: || lazy!(lessons::lessons, html! { <crate::lessons::Lessons /> }) },
    Entry { id: COMPARE, label: "Compare", render: || lazy!(compare::compare, html! { <crate::compare::Compare /> }) },
    Entry { id: CLUSTER, label: "My cluster", render: || lazy!(cluster::my_cluster, hosted(isrlab_views::my_cluster)) },
    Entry { id: HUNT, label: "Hunt", render: || lazy!(cluster::hunt, html! { <crate::hunt::Hunt /> }) },
    Entry { id: INCIDENT, label: "Incident", render: || lazy!(incident::incident, hosted(isrlab_views::incident)) },
    Entry {
        id: RECOVERY,
        label: "Recovery",
        render: || lazy!(recovery::recovery, html! { <crate::recovery::Recovery /> }),
    },
];

pub const MOVE: &str = "move";

/// The tabs of the sandbox's panel.
pub const TABS: &[Entry] = &[
    // Selecting a beat opens `why`; selecting anything else opens `inspect`.
    Entry {
        id: "why",
        label: "Why",
        render: || lazy!(tabs::why, tabs::with_run(|props| html! { <tabs::Why ..props /> })),
    },
    Entry {
        id: "events",
        label: "Events",
        render: || lazy!(tabs::events, tabs::with_run(|props| html! { <tabs::Events ..props /> })),
    },
    Entry {
        id: "sequence",
        label: "Sequence",
        render: || lazy!(tabs::sequence, tabs::with_run(|props| html! { <tabs::Sequence ..props /> })),
    },
    Entry {
        id: "inspect",
        label: "Inspect",
        render: || lazy!(tabs::inspect, tabs::with_run(|props| html! { <tabs::Inspect ..props /> })),
    },
    Entry {
        id: "metrics",
        label: "Metrics",
        render: || lazy!(tabs::metrics, tabs::with_run(|props| html! { <tabs::Metrics ..props /> })),
    },
    Entry {
        id: "shell",
        label: "Shell",
        render: || lazy!(tabs::terminal, tabs::with_run(|props| html! { <tabs::Terminal ..props /> })),
    },
    Entry { id: MOVE, label: "Move", render: || lazy!(moves::moves, html! { <tabs::Moves /> }) },
    Entry { id: "scenario", label: "Scenario", render: || lazy!(tabs::editor, html! { <crate::sandbox::Editor /> }) },
];

/// The buttons at the right of the header.
pub const ACTIONS: &[fn() -> Html] = &[
    // From left to right.
    || html! { <crate::embed::EmbedButton /> },
    || html! { <crate::share::CopyLink /> },
];

pub fn find(entries: &'static [Entry], id: &str) -> Option<&'static Entry> {
    entries.iter().find(|entry| entry.id == id)
}
