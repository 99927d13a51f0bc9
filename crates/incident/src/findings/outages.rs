//! How long a partition had no leader, or too small an ISR to take writes with acks=all.

use super::{Finding, Severity};
use crate::clock::time_of_day;
use crate::history::{History, State, TopicSettings};
use crate::logs::{Fact, Logs, Witness};
use crate::words::{count, how_often, span};

pub fn find(logs: &Logs, settings: &TopicSettings, history: &History) -> Vec<Finding> {
    let name = &history.name;
    let mut findings = Vec::new();
    if let Some((how_long, first, events)) = spells(history, State::is_offline) {
        let is_fenced = matches!(logs.events[first.events[0]].fact, Fact::Fenced(_, Witness::Controller));
        let earlier = " The controller notices only when the leader's session ends, so the leader may have been out \
                       of reach for a session before that.";
        let text = format!("{name} had no leader{how_long}.{}", if is_fenced { earlier } else { "" });
        findings.push(Finding::new("offline", Severity::Outage, text, events).of(history));
    }
    let is_rejection = |index: &&usize| matches!(logs.events[**index].fact, Fact::NotEnoughReplicas { .. });
    let rejections: Vec<usize> = history.events.iter().filter(is_rejection).copied().collect();
    let total = rejections.iter().fold(0_u64, |total, &index| total.saturating_add(logs.events[index].count()));
    let rejected = format!("The logs show {} rejected with NotEnoughReplicas", count(total, "produce request"));
    if let Some((how_long, first, events)) = spells(history, State::is_under_min_isr) {
        let least = match first.min_isr {
            Some(least) if settings.is_assumed(history.topic(), first.at) => {
                format!("the cluster's min.insync.replicas={least}, which its topic may override,")
            }
            Some(least) => format!("min.insync.replicas={least}"),
            None => "min.insync.replicas".into(),
        };
        let effect = if total > 0 { &rejected } else { "Writes with acks=all would have failed; no line shows one" };
        let text = format!("{name} was below {least}{how_long}. {effect}.");
        let events = events.into_iter().take(12).chain(rejections);
        findings.push(Finding::new("under_min_isr", Severity::Outage, text, events).of(history));
    } else if total > 0 {
        let text = format!("{rejected} on {name}, so it was below min.insync.replicas; for how long is unknown.");
        findings.push(Finding::new("under_min_isr", Severity::Outage, text, rejections).of(history));
    }
    findings
}

/// ` for 12.0 s from 04:10:07`, the first such state, and the lines of all.
fn spells(history: &History, is_such: fn(&State) -> bool) -> Option<(String, &State, Vec<usize>)> {
    let states = &history.states;
    let such = || states.iter().enumerate().filter(|(_, state)| is_such(state));
    let (first, events) = (such().next()?.1, such().map(|(_, state)| state.events[0]).collect());
    if states.iter().any(|state| !state.has_time) {
        return Some((" (the lines have no times, so for how long is unknown)".into(), first, events));
    }
    let before = |index: usize| Some(&states[index.checked_sub(1)?]).filter(|it| it.until == states[index].at);
    let after = |index: usize| states.get(index + 1).filter(|next| next.at == states[index].until);
    let is_open = such().any(|(index, _)| before(index).is_none() || after(index).is_none());
    let times = such().filter(|&(index, _)| !before(index).is_some_and(is_such)).count();
    let (length, from) = (history.time_in(is_such), time_of_day(first.at));
    let mut text = match (length, times) {
        (0, _) => format!(" at {from}, for a time that the logs do not show"),
        (_, 1) => format!(" for {}{} from {from}", if is_open { "at least " } else { "" }, span(length)),
        _ => {
            format!(
                " {} from {from}, for {}{} in all",
                how_often(times as u64),
                if is_open { "at least " } else { "" },
                span(length)
            )
        }
    };
    if length > 0 && states.last().is_some_and(is_such) {
        text += ", and no line shows it recover";
    }
    Some((text, first, events))
}
