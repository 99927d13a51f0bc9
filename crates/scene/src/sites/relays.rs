//! The mirror and the backups: how far each has got, and the records on their way in and out.

use isrlab_analysis::words;
use isrlab_engine::{Action, Event, Node, Offset, Region, Status};
use isrlab_scenario::names;

use super::applications::draw_wire;
use super::plan::{Plan, Relay};
use super::strip::{Mark, is_mirrored, log_of, pitch, record_shapes};
use crate::brokers::draw_button;
use crate::canvas::Canvas;
use crate::clients::{Lines, draw_box};
use crate::geometry::{Area, Route};
use crate::logs::{batch_at, record_at};
use crate::moment::Moment;
use crate::shape::{Key, Shape, Subject, point};

/// The part of a backup's box that its words take, where it is wide enough to show records too.
const WORDS: i32 = 260;

/// Returns it in words.
pub(super) fn draw(moment: &Moment, plan: &Plan, relay: &Relay, marks: &mut Vec<Mark>, canvas: &mut Canvas) -> String {
    let (card, node) = (relay.card, Node::Producer(relay.producer));
    let lines = match relay.backup {
        Some(backup) => backup_lines(moment, relay, backup),
        None => mirror_lines(moment, plan, relay),
    };
    let lines = lines.unless_stopped(moment.sim.status(node), relay.backup.is_some());
    let reserved = (card.width - WORDS).max(0);
    draw_box(Key("client", relay.producer.0.into(), 2), Subject::Client(node), (card, reserved), &lines, canvas);
    let mut right = card.right() - 4;
    if moment.options.buttons && card.width >= 200 {
        let verb = if moment.sim.status(node) == Status::Running { "Break" } else { "Fix" };
        draw_button(node, point(right - 16, card.y + 13), [verb, &words::node(moment.spec, node)], false, canvas);
        right -= 36;
    }
    if let Some(backup) = relay.backup.filter(|_| reserved > 0) {
        draw_contents(
            moment,
            backup,
            Area { x: card.x + WORDS - 24, y: card.y + 8, width: right - card.x - WORDS + 24, height: 28 },
            marks,
            canvas,
        );
    }

    let (from, to) = (plan.site(Region::Primary), plan.site(moment.spec.region_of(node)));
    let (y, left, right) = (card.middle(), from.card.x + relay.inset, to.card.right() - relay.inset);
    let route = |x: i32, edge: i32, side: i32| {
        Route([point(x, edge), point(x, y), point(side, y), point(side, y), point(side, y)])
    };
    let inbound = route(left, from.card.bottom(), card.x).reversed();
    draw_wire(moment, (Node::Consumer(relay.consumer), from), inbound, canvas);
    canvas.add(
        Key("link", relay.producer.0.into(), -1),
        Subject::Nothing,
        "plain",
        point(card.x, y),
        vec![Shape::path("solid", "M0 0l-7-4v8z")],
    );
    if relay.backup.is_none_or(|backup| is_restoring(moment, backup)) {
        let edge = if to.region == Region::Primary { to.card.bottom() } else { to.card.y };
        draw_wire(moment, (node, to), route(right, edge, card.right()).reversed(), canvas);
        let head = vec![Shape::path("solid", if edge < y { "M0 0l-4 7h8z" } else { "M0 0l-4-7h8z" })];
        canvas.add(Key("link", relay.producer.0.into(), -2), Subject::Nothing, "plain", point(right, edge), head);
    }
    format!("{}: {}.", lines.name, lines.state)
}

fn mirror_lines(moment: &Moment, plan: &Plan, relay: &Relay) -> Lines {
    let (source, name) = (plan.site(Region::Primary), names::node(moment.spec, Node::Producer(relay.producer)));
    let leader = moment.sim.metadata().partition(source.partition).leader;
    let is_served = leader.is_some_and(|it| moment.sim.status(Node::Broker(it)).is_alive());
    let (tone, state) = match log_of(moment, source).filter(|_| is_served) {
        None => ("warn", "has nothing to read".into()),
        Some(log) => {
            // It copies in order, so what it has yet to copy is the end of the log.
            let (mut low, mut high): (Offset, Offset) = (log.start_offset(), log.high_watermark());
            while low < high {
                let middle = low.midpoint(high);
                match batch_at(log, middle).is_none_or(|batch| is_mirrored(moment, record_at(batch, middle))) {
                    true => low = middle + 1,
                    false => high = middle,
                }
            }
            match log.high_watermark() - low {
                ..=0 => ("good", "has caught up".into()),
                behind => ("warn", format!("{} behind", words::count(behind, "record"))),
            }
        }
    };
    Lines {
        name: format!("MirrorMaker {name}"),
        about: "copies to the standby".into(),
        tone,
        state,
        brief: String::new(),
    }
}

fn backup_lines(moment: &Moment, relay: &Relay, backup: usize) -> Lines {
    let (spec, count) = (moment.spec, moment.sim.backed_up(backup));
    let about = match spec.recovery.backups[backup].every {
        Some(period) => format!("a generic model, which copies every {}", words::limit(period)),
        None => "a generic model, which copies all the time".into(),
    };
    let topic = &spec.topics[spec.consumers[relay.consumer.index()].topic.index()];
    let brief = format!("holds {}", words::count(count, "record"));
    let (tone, state) =
        match (topic.size.saturating_mul(topic.partitions.len() as u64), moment.sim.backup_contents(backup).next()) {
            _ if is_restoring(moment, backup) => ("warn", "restores the topic".into()),
            (0, None) => ("plain", brief.clone()),
            (0, Some(newest)) => ("good", format!("{brief}, to {}", words::record(moment.focus.run.original(newest)))),
            (bytes, _) => ("good", format!("{brief} + {}", words::size(bytes))),
        };
    Lines { name: format!("Backup {}", names::node(spec, Node::Producer(relay.producer))), about, tone, state, brief }
}

fn is_restoring(moment: &Moment, backup: usize) -> bool {
    let is_own = |action: &Action| matches!(*action, Action::Restore { backup: it, .. } if it == backup);
    let is_own_line = |line| moment.spec.steps.iter().any(|step| step.line == line && is_own(&step.action));
    let latest = moment.past().iter().rev().find_map(|(_, event)| match *event {
        Event::Performed { ref action, .. } if is_own(action) => Some(true),
        Event::ProcedureFinished { line } if is_own_line(line) => Some(false),
        _ => None,
    });
    latest == Some(true)
}

/// The newest records of a backup, from all of its topic's partitions.
fn draw_contents(moment: &Moment, backup: usize, area: Area, marks: &mut Vec<Mark>, canvas: &mut Canvas) {
    let (pitch, held) = (pitch(moment), moment.sim.backed_up(backup));
    let count = held.min((area.width / pitch) as usize);
    for (record, back) in moment.sim.backup_contents(backup).take(count).zip(1..) {
        let mark = if moment.focus.run.is_corrupt(record) { Mark::Corrupt } else { Mark::Usual };
        let shapes = record_shapes(moment, record, mark, "cell", point(pitch, area.height));
        let at = point(area.x + (count - back) as i32 * pitch, area.y);
        canvas.add(Key("record", 2 + backup as u32, (held - back) as i64), Subject::Nothing, mark.tone(), at, shapes);
        marks.push(mark);
    }
}
