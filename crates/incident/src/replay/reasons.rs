//! Why a fault is in the replay. A reason cites only what the given lines show, and says what would tell more.

use super::fault::{Evidence, Fault};
use super::scope::Scope;

pub fn reason(scope: &Scope, fault: &Fault) -> String {
    let cited = fault.events.iter().map(|&index| scope.incident.logs.events[index].at);
    let seen = cited.min().unwrap_or(fault.from.at);
    let has_log = scope.has_log(fault.broker, fault.from.latest);
    let has_controller_log = scope.incident.controllers().into_iter().any(|node| scope.has_log(node, seen));
    let is_fenced = scope.cites_fencing(fault);
    let own = if has_log { "its garbage collector's log" } else { "its own log" };
    let text = match fault.evidence {
        Evidence::Stated => "The logs say so.",
        Evidence::OutOfEveryIsr => {
            "It is in none of these ISRs when they are first seen. These logs cannot tell whether it was down, cut off \
             or slow; its own log and the controller's, from before then, would."
        }
        Evidence::Restart if has_log => {
            "It started again, and no line shows it shut down. The logs cannot tell a killed process from a lost \
             machine; the host's uptime and its kernel log would."
        }
        Evidence::Restart => {
            "It started again, and no line shows it shut down. These logs cannot tell how it ended; its own log from \
             before then would."
        }
        Evidence::LateTimer => {
            "One of its timeouts fired that much too late. Its garbage collector's log would tell a long pause from a \
             frozen machine."
        }
        Evidence::NoAnswers if is_fenced => "It ran, and its requests to the controller went unanswered.",
        Evidence::NoAnswers => {
            "It ran, and its requests to the controller went unanswered. These lines cannot tell a cut from trouble at \
             the controller; the active controller's log of that time would."
        }
        Evidence::Silence if !is_fenced => {
            return format!(
                "It left an ISR, and no line here says why. These logs cannot tell {}; the logs of that time from the \
                 active controller{} would.",
                if has_log {
                    "a cut from a freeze, a crash or mere lag"
                } else {
                    "a clean stop from a crash, a freeze, a cut or mere lag"
                },
                if has_log { " and the leader" } else { ", the leader and this broker" }
            );
        }
        Evidence::Silence if fault.to.is_some() => {
            return format!(
                "Its heartbeats stopped, but it ran later on, and no restart is logged. The logs cannot tell a freeze \
                 from a cut; {own} would."
            );
        }
        Evidence::Silence if has_log => {
            "Its heartbeats stopped, and its log tells of no trouble. The logs cannot tell a crash from a freeze or a \
             cut; its log from later on, or whether its process still runs, would."
        }
        Evidence::Silence => {
            "Its heartbeats stopped. The logs cannot tell a crash from a freeze or a cut; its own log would: a cut \
             shows as timeouts, a freeze as a gap, and a crash as a new start."
        }
        Evidence::Lag if has_controller_log => {
            "Its leader dropped it for lagging, and no fencing in the controller's log accounts for that. The logs \
             cannot tell a cut from a slow disk or a short freeze; its disk and network metrics would."
        }
        Evidence::Lag => {
            "Its leader dropped it for lagging. These logs cannot tell a cut from a slow disk, a freeze or a crash; the \
             controller's log would show whether it was fenced, and its own log and metrics the rest."
        }
        Evidence::NewController => "Brokers got no answers until a controller became active.",
        Evidence::Election if has_controller_log => {
            "The leader changed, and no line shows a broker failing just then, so an operator or the controller's \
             periodic task may have asked for it."
        }
        Evidence::Election => {
            "The leader changed, and no line shows a broker failing just then. These logs cannot tell whether an \
             election was asked for; the controller's log would."
        }
        Evidence::Fit => "No line shows this. It is there because without it the replay leaves the logged history.",
    };
    text.into()
}
