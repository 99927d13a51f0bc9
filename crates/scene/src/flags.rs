//! The timed lines as flags above the timeline. Crowded flags lean apart, so the timeline's height never changes.

use std::fmt::Write;

use isrlab_analysis::Run;
use isrlab_engine::{Action, Time};

use crate::script::{Entry, entries};
use crate::shape::{Group, Key, Shape, Subject, point};
use crate::text::{fit, pill_width};
use crate::timeline::TimeAxis;

const ROW: i32 = 25;
const GAP: i32 = 3;
/// A flag that others would push further from its time than this, and than a third of the axis, is drawn as a bare pin.
const MOST_PUSH: i32 = 150;
const MOST_ROWS: i32 = 4;

struct Flag<'a> {
    entry: Entry<'a>,
    label: String,
    x: i32,
    width: i32,
    /// Its row from the bottom and its left edge, unless it is a pin.
    place: Option<(i32, i32)>,
}

pub(crate) fn height(rows: i32) -> i32 {
    rows * ROW + 5
}

/// The fewest rows in which every flag has its words, as far as [`MOST_ROWS`] allow.
pub(crate) fn rows_for_all(run: &Run, axis: TimeAxis) -> i32 {
    let is_enough = |&rows: &i32| place(run, axis, rows, axis.end).iter().all(|flag| flag.place.is_some());
    (1..MOST_ROWS).find(is_enough).unwrap_or(MOST_ROWS)
}

/// The flags of the lines up to `shown`.
pub(crate) fn draw(run: &Run, axis: TimeAxis, rows: i32, shown: Time) -> Vec<Group> {
    let flags = place(run, axis, rows, shown);
    let mut groups: Vec<Group> = flags.iter().filter_map(|flag| stretches(run, &flag.entry, axis, shown)).collect();
    // The stems of an upper row pass behind the lower.
    for row in (0..rows).rev() {
        let in_row = flags.iter().filter(|flag| flag.place.map_or(0, |place| place.0) == row);
        groups.extend(in_row.map(|flag| group(run, flag, axis.top)));
    }
    groups
}

/// Marks along the top of the lanes for a line that lasts or repeats.
fn stretches(run: &Run, entry: &Entry, axis: TimeAxis, shown: Time) -> Option<Group> {
    let (line, at) = (entry.first.line, entry.first.at);
    let turns = match (&entry.first.action, &entry.turns[..]) {
        (Action::RollingRestart(_), [_]) => &[(at, Some(run.procedure_end(line).unwrap_or(shown)))],
        (_, [(_, None)]) => return None,
        (_, turns) => turns,
    };
    let (mut path, mut free) = (String::new(), 0);
    for &(from, to) in turns.iter().take_while(|turn| turn.0 <= shown) {
        let x = axis.x_of(from);
        let length = (axis.x_of(to.unwrap_or(from).min(shown)) - x).max(2);
        if x + length > free {
            let _ = write!(path, "M{x} 0h{length}v3h-{length}z");
            free = x + length;
        }
    }
    let (tone, shapes) = (entry.tone(run.spec()), vec![Shape::path("solid", path)]);
    Some(Group::new(Key("stretch", line, 0), Subject::Nothing, tone, point(0, axis.top - 4), shapes))
}

fn place(run: &Run, axis: TimeAxis, rows: i32, shown: Time) -> Vec<Flag<'_>> {
    let spec = run.spec();
    let right = axis.left + axis.width + 5;
    let mut flags: Vec<Flag> = Vec::new();
    // For each row, where its flags end and the room that they take.
    let mut filled = vec![(0, 0); rows as usize];
    for entry in entries(spec).into_iter().filter(|entry| entry.first.at <= shown) {
        let (x, label) = (axis.x_of(entry.first.at), fit(&entry.label(spec), (axis.width / 5).clamp(130, 190)));
        let width = pill_width(&label);
        let push = |row: &(i32, i32)| (row.0 - (x - width / 2)).max(0);
        let open = filled
            .iter_mut()
            .zip(0..)
            .filter(|(row, _)| push(row) <= MOST_PUSH.max(axis.width / 3) && row.1 + width < right);
        let place = open.min_by_key(|(row, _)| push(row)).map(|(row, index)| {
            *row = (x - width / 2 + push(row) + width + GAP, row.1 + width + GAP);
            (index, row.0 - width - GAP)
        });
        // Of several pins in one place, the first stands for all.
        if place.is_some() || !flags.last().is_some_and(|last| last.place.is_none() && last.x + 4 > x) {
            flags.push(Flag { entry, label, x, width, place });
        }
    }
    (0..rows).for_each(|row| settle(&mut flags, row, right));
    flags
}

/// The flags of a row have been pushed to the right. This shares the push with the left, and keeps them inside.
fn settle(flags: &mut [Flag], row: i32, right: i32) {
    let (mut pushed, mut limit) = (right, right);
    let mut in_row: Vec<_> = flags.iter_mut().filter(|flag| flag.place.is_some_and(|place| place.0 == row)).collect();
    for Flag { x, width, place, .. } in in_row.iter_mut().rev().map(|flag| &mut **flag) {
        pushed = (*x - *width / 2).min(pushed - *width);
        limit = place.map_or(0, |(_, left)| (left + pushed) / 2).min(limit - *width);
        *place = Some((row, limit));
        (pushed, limit) = (pushed - GAP, limit - GAP);
    }
    let mut free = 1;
    for flag in in_row {
        let left = flag.place.map_or(0, |(_, left)| left).max(free);
        (flag.place, free) = (Some((row, left)), left + flag.width + GAP);
    }
}

fn group(run: &Run, &Flag { ref entry, ref label, x, width, place }: &Flag, foot: i32) -> Group {
    let (step, tone) = (entry.first, entry.tone(run.spec()));
    let title = format!("{} at {}", entry.name(run.spec()), run.clock(step.at));
    let shapes = match place {
        None => vec![Shape::circle("target", point(0, foot - 2), 8), Shape::circle("solid", point(0, foot - 2), 4)],
        Some((row, left)) => {
            let (left, top) = (left - x, foot - 4 - (row + 1) * ROW);
            vec![
                Shape::path("stem", format!("M{} {}L0 {foot}", 0.min(left + width - 7).max(left + 7), top + 21)),
                Shape::rect("flag", point(left, top), width, 21, 7),
                Shape::text("strong middle toned", left + width / 2, top + 15, label),
            ]
        }
    };
    Group::new(Key("step", step.line, 0), Subject::Step(step.line), tone, point(x, 0), shapes).titled(title)
}
