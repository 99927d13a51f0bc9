//! `for`, `every` and `until` at the end of a timed line. They are spelled out here as plain steps that share the line.

use isrlab_engine::{Action, MILLISECOND, ProcessVerb, Step, Target, Time, mix};

use super::Parser;
use crate::diagnostic::{Parsed, Problem};
use crate::syntax::Words;
use crate::text::is;
use crate::{limits, names, values};

/// Adds the steps of a line that does `actions` at `at`. `words` is what is left of the line.
pub(super) fn add<'a>(
    parser: &mut Parser<'a>,
    at: Time,
    line: u32,
    actions: &[Action],
    mut words: Words<'a>,
) -> Parsed<'a, ()> {
    let [mut lasts, mut every, mut until] = [None; 3];
    while let Some(word) = words.next() {
        let given = match () {
            () if is(word, "for") => &mut lasts,
            () if is(word, "every") => &mut every,
            () if is(word, "until") => &mut until,
            () => return Err(Problem::expected(word, "the end of the line")),
        };
        if given.replace(words.word()).is_some() {
            return Err(Problem::twice(word));
        }
    }
    let (shortest, longest) = lasts.map_or(Ok((0, 0)), lengths)?;
    let repairs: Option<Vec<Action>> = actions.iter().map(|action| repair(parser, action)).collect();
    let repairs = match lasts {
        Some(word) => repairs.ok_or_else(|| Problem::new(word, "expected `for` only on a fault that can be lifted"))?,
        None => Vec::new(),
    };
    if let Some(word) = lasts.filter(|_| actions.iter().any(names_role)) {
        return Err(Problem::new(
            word,
            "expected no role with `for`: by then it may name another node. Name the node itself",
        ));
    }
    let end = parser.duration.map(|_| parser.spec.duration);
    let (period, last) = match (every, until) {
        (None, None) => (MILLISECOND, at),
        (None, Some(word)) => {
            return Err(Problem::new(word, "expected `every` with `until`; a single fault ends with `for`"));
        }
        (Some(word), _) => {
            let period = values::time(word)?;
            if period <= longest.max(MILLISECOND - 1) {
                return Err(Problem::expected(
                    word,
                    &format!("a period longer than the fault's {}", names::time(longest)),
                ));
            }
            let last = until.map(values::time).transpose()?.or(end);
            let last =
                last.ok_or_else(|| Problem::new(word, "expected `until TIME` on this line, or a `duration` line"))?;
            if let Some(word) = until.filter(|_| last <= at) {
                return Err(Problem::expected(word, &format!("a time after the line's {}", names::time(at))));
            }
            // One that would begin at the very end would have no time to act.
            (period, (last.min(end.unwrap_or(last)) - 1).max(at))
        }
    };
    let turns = ((last - at) / period + 1) as u64;
    if let Some(word) = every.filter(|_| parser.spec.steps.len() as u64 + turns > limits::REPEATS) {
        return Err(limits::exceeded(word, "repeats", &limits::REPEATS.to_string()));
    }
    for turn in 0..turns {
        let from = at + turn as Time * period;
        // Even seed 0 draws here, or a range would have no meaning.
        let draw = mix(mix(parser.spec.seed ^ at as u64).wrapping_add(turn + 1));
        let to = from + shortest + (draw % ((longest - shortest) / MILLISECOND + 1) as u64) as Time * MILLISECOND;
        let lifted = repairs.iter().filter(|_| to <= end.unwrap_or(limits::DURATION)).map(|it| (to, it));
        for (at, action) in actions.iter().map(|it| (from, it)).chain(lifted) {
            parser.last.0 = parser.last.0.max(at);
            parser.spec.steps.push(Step { at, line, action: action.clone() });
        }
    }
    Ok(())
}

/// `5s`, or `2s..20s`.
fn lengths(word: &str) -> Parsed<'_, (Time, Time)> {
    let (shortest, longest) = word.split_once("..").unwrap_or((word, word));
    let (shortest, longest) = (values::time(shortest)?, values::time(longest)?);
    if shortest <= longest {
        Ok((shortest, longest))
    } else {
        Err(Problem::expected(word, "the shorter time first, as in 2s..20s"))
    }
}

fn names_role(action: &Action) -> bool {
    let has_role =
        |targets: &[Target]| targets.iter().any(|it| matches!(it, Target::LeaderOf(_) | Target::ActiveController));
    match action {
        Action::Process(_, a) | Action::Slow(a, _) | Action::SlowLeader(a, _) | Action::Limit(a, ..) => has_role(a),
        Action::Cut(a, b) | Action::Delay(a, b, _) | Action::Loss(a, b, _) => has_role(a) || has_role(b),
        _ => false,
    }
}

/// What lifts a fault.
fn repair(parser: &Parser<'_>, action: &Action) -> Option<Action> {
    use ProcessVerb::{Kill, Pause, PowerOff, Resume, Start, Stop};
    let capacity = parser.spec.capacity;
    Some(match action.clone() {
        Action::Process(Pause, nodes) => Action::Process(Resume, nodes),
        Action::Process(Stop | Kill | PowerOff, nodes) => Action::Process(Start, nodes),
        Action::Cut(a, b) => Action::Heal(a, b),
        Action::Delay(a, b, _) => Action::Delay(a, b, parser.spec.latency),
        Action::Loss(a, b, _) => Action::Loss(a, b, 0),
        Action::Slow(nodes, _) => Action::Slow(nodes, None),
        Action::SlowLeader(nodes, _) => Action::SlowLeader(nodes, None),
        Action::Limit(nodes, resource, _) => Action::Limit(nodes, resource, capacity.of(resource)),
        _ => return None,
    })
}
