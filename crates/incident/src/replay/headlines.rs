//! What befell a broker, as far as the lines show it. The replay has to play one kind of fault where the logs allow
//! several, and that choice is told apart.

use super::fault::{Evidence, Fault, Kind};
use super::scope::Scope;
use crate::clock::time_of_day;
use crate::words::span;

pub fn headline(scope: &Scope, fault: &Fault) -> String {
    let broker = fault.broker;
    let about = if fault.evidence == Evidence::Stated { "" } else { "about " };
    let lasting = |what: &str, then: &str| match fault.to {
        Some(to) => format!("{what}, and {then} {about}{} later", span(to.at - fault.from.at)),
        None => what.to_owned(),
    };
    let own = |what: &str, then: &str| lasting(&format!("Broker {broker} {what}"), then);
    match (fault.evidence, fault.kind()) {
        (Evidence::Election, Kind::Command(line)) => {
            format!("An election changes the leader of {}", line.rsplit(' ').next().unwrap_or_default())
        }
        (_, Kind::Command(line)) => format!("The cluster is told to {line}"),
        (Evidence::Election, _) => "An election changes a leader".into(),
        (Evidence::Stated, Kind::Stop) => own("shuts down", "starts"),
        (Evidence::Stated, _) => own("halts on an error", "starts"),
        (Evidence::OutOfEveryIsr, _) => {
            let until = fault.to.map_or(String::new(), |to| format!(", until about {}", time_of_day(to.at)));
            format!("Broker {broker} is out of sync or away{until}")
        }
        (Evidence::Restart, _) if scope.has_log(broker, fault.from.latest) => own("crashes", "starts"),
        (Evidence::Restart, _) => own("goes down", "starts"),
        (Evidence::LateTimer, _) => own("freezes", "goes on"),
        (Evidence::NoAnswers, _) => own("gets no answer from the controller", "is in touch again"),
        (Evidence::Silence, _) if scope.cites_fencing(fault) => own("falls silent", "is back"),
        (Evidence::Silence, _) => own("drops out", "is back"),
        (Evidence::Lag, Kind::CutFrom(leader)) => own(&format!("falls behind broker {leader}"), "catches up"),
        (Evidence::Lag, _) => own("falls behind", "catches up"),
        (Evidence::NewController, _) => lasting("No controller answers", "one is active"),
        (Evidence::Fit, Kind::Idle) => lasting("Suppose that no write reaches the brokers", "writes come again"),
        (Evidence::Fit, _) => lasting(&format!("Suppose that broker {broker} suffers {}", kind(fault)), "that ends"),
    }
}

/// A sentence to follow the reason, unless the headline leaves no choice.
pub fn played_as(fault: &Fault) -> String {
    match fault.evidence {
        Evidence::Stated | Evidence::LateTimer | Evidence::Fit => String::new(),
        _ => format!(" The replay plays it as {}.", kind(fault)),
    }
}

fn kind(fault: &Fault) -> String {
    match fault.kind() {
        Kind::Down => "a broker that is down".into(),
        Kind::Stop => "a clean stop".into(),
        Kind::Kill => "a killed process".into(),
        Kind::PowerOff => "a lost machine".into(),
        Kind::Freeze => "a freeze".into(),
        Kind::CutFromController => "a cut from the controller".into(),
        Kind::CutFromAll => "a cut from everyone".into(),
        Kind::CutFrom(other) => format!("a cut from broker {other}"),
        Kind::NoController => "a crash of every controller".into(),
        Kind::Idle => "a pause in the writes".into(),
        Kind::Command(line) => format!("the command \"{line}\""),
    }
}
