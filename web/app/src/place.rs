//! A place in the page: a view, and all that decides what it shows. Each entry of the browser's history is one.

use yew::AttrValue;

use crate::registry::{CLUSTER, COMPARE, HUNT, INCIDENT, LESSONS, RECOVERY, SANDBOX};

/// Names with their values.
pub type Pairs = Vec<(String, String)>;

/// The parameter that names the partition on the stage, in every view of the scenario.
pub const PARTITION: &str = "partition";

#[derive(Clone, Debug, PartialEq)]
pub struct Place {
    pub view: &'static str,
    /// The query of its address. Set them with [`Place::with`].
    pub params: Pairs,
    /// In a comparison, the settings of side B.
    pub compare: Pairs,
    /// The text of a view that has a document of its own rather than the sandbox's scenario.
    pub document: Option<AttrValue>,
}

impl Default for Place {
    fn default() -> Self {
        Self::new(SANDBOX)
    }
}

impl Place {
    pub fn new(view: &'static str) -> Self {
        Self { view, params: Vec::new(), compare: Vec::new(), document: None }
    }

    /// The parameters that the view takes. They are part of its address, and so must not change.
    pub fn param_names(&self) -> &'static [&'static str] {
        match self.view {
            LESSONS => crate::lessons::PARAMS,
            COMPARE => crate::compare::PARAMS,
            CLUSTER | INCIDENT => &[],
            RECOVERY => crate::recovery::PARAMS,
            HUNT => crate::hunt::PARAMS,
            _ => crate::sandbox::PARAMS,
        }
    }

    pub fn param(&self, name: &str) -> Option<&str> {
        self.params.iter().find(|(known, _)| known == name).map(|(_, value)| value.as_str())
    }

    /// Sets or removes a parameter. One that the view does not take is left out.
    pub fn with(self, name: &str, value: Option<&str>) -> Self {
        let pair = |&known: &&str| {
            let value = if known == name { value } else { self.param(known) };
            Some((known.to_owned(), value?.to_owned()))
        };
        Self { params: self.param_names().iter().filter_map(pair).collect(), ..self }
    }

    /// Whether its document is the sandbox's scenario. The address of any other place must not hold that.
    pub fn shows_scenario(&self) -> bool {
        match self.view {
            LESSONS => self.param(crate::lessons::LESSON) == Some(crate::lessons::OWN),
            view => !matches!(view, CLUSTER | INCIDENT | RECOVERY),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_place_holds_only_the_parameters_of_its_view_and_in_one_order() {
        let place = Place::new(LESSONS).with("step", Some("3")).with("tab", Some("why")).with("lesson", Some("acks"));
        assert_eq!(place.params, [("lesson".into(), "acks".into()), ("step".into(), "3".into())]);
        assert_eq!(place.with("step", None).param("step"), None);
    }
}
