//! The logged truncations, held against those of the replay.

use super::compare::{Comparison, PlayedTruncation};
use super::scope::{Part, Scope};
use super::tell::FAR_OFF;
use crate::clock::{Millis, time_of_day};
use crate::findings::{Truncation, truncations};
use crate::words::{broker, count};

/// Truncations further apart are not the same one.
const NEAR: Millis = 15_000;

/// Those from the replay's beginning on, unless they belong to later changes that it leaves out.
pub fn logged(scope: &Scope, part: &Part) -> Vec<Truncation> {
    let next = part.history.changes().iter().map(|state| state.at).find(|&at| at > scope.end);
    let mut all = truncations(&scope.incident.logs, part.history);
    all.retain(|it| (scope.since..next.unwrap_or(Millis::MAX)).contains(&it.at));
    all
}

/// A sentence for each that the replay lacks or has at another size, and for each of its own that a log would show.
pub fn unmatched(scope: &Scope, part: &Part, comparison: &Comparison) -> Vec<String> {
    let mut played: Vec<&PlayedTruncation> = comparison.truncations.iter().collect();
    let offsets = |total: i64| count(total.unsigned_abs(), "offset");
    let differs = |logged: Truncation| {
        let apart = |index: &usize| (played[*index].at - logged.at).abs();
        let is_alike = |index: &usize| logged.by.is_none_or(|by| by == played[*index].by) && apart(index) <= NEAR;
        let nearest = (0..played.len()).filter(is_alike).min_by_key(apart);
        let own = nearest.map(|index| played.remove(index).offsets);
        if own.is_some_and(|own| logged.offsets.is_none_or(|it| own == it || logged.is_least && own > it)) {
            return None;
        }
        let least = if logged.is_least { "at least " } else { "" };
        Some(format!(
            "{} at {}: {} truncates {} in the logs, and {} in the replay.",
            comparison.partition,
            time_of_day(logged.at),
            broker(logged.by),
            logged.offsets.map_or("its log".into(), |total| format!("{least}{}", offsets(total))),
            own.map_or("nothing".into(), offsets)
        ))
    };
    let mut all: Vec<String> = logged(scope, part).into_iter().filter_map(differs).collect();
    let is_covered = |it: &&PlayedTruncation| {
        let span = scope.incident.logs.nodes.get(&it.by).and_then(|coverage| coverage.span);
        span.is_some_and(|(from, to)| from <= it.at - FAR_OFF && it.at + FAR_OFF <= to)
    };
    all.extend(played.into_iter().filter(is_covered).map(|it| {
        let (name, at) = (&comparison.partition, time_of_day(it.at));
        format!("{name} at {at}, only in the replay: broker {} truncates {}.", it.by, offsets(it.offsets))
    }));
    all
}
