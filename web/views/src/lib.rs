//! My cluster, Hunt and Incident. They only draw: a worker reads, audits, hunts and replays.

mod cluster;
mod given;
mod hunt;
mod incident;
mod page;
pub mod plan;
mod worker;

use yew::prelude::*;

pub use page::{Host, Page};

/// The styles come with the code, so that they are not in the page's first download either.
const STYLE: &str = include_str!("../views.css");

/// What the page gives every view.
#[derive(Clone, PartialEq, Properties)]
pub struct ViewProps {
    pub page: Page,
    /// The sandbox's scenario, or the view's own document if it has one of those instead.
    pub text: Option<AttrValue>,
    /// The query of the page's address.
    pub params: Vec<(String, String)>,
}

impl ViewProps {
    fn param(&self, name: &str) -> Option<&str> {
        self.params.iter().find(|(known, _)| known == name).map(|(_, value)| value.as_str())
    }
}

pub fn my_cluster(props: ViewProps) -> Html {
    html! { <><style>{ STYLE }</style><cluster::MyCluster ..props /></> }
}

pub fn hunt(props: ViewProps) -> Html {
    html! { <><style>{ STYLE }</style><hunt::Hunt ..props /></> }
}

pub fn incident(props: ViewProps) -> Html {
    html! { <><style>{ STYLE }{ include_str!("../incident.css") }</style><incident::Incident ..props /></> }
}
