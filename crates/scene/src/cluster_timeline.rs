//! The whole cluster over the whole run: a lane for each broker, and how many partitions are unwell.

use std::fmt::Write;

use isrlab_analysis::{Run, Span, words};
use isrlab_engine::{Event, Node, Status, Time};

use crate::flags;
use crate::health::{Health, census};
use crate::shape::{Group, Key, Point, Scene, Shape, Subject, point};
use crate::text::{best, width};
use crate::timeline::{Lanes, Marking, TimeAxis, Timeline, ticks};

/// Of more brokers than this, only those that something happens to get a lane.
const MOST_LANES: usize = 12;
const PITCH: i32 = 17;
const CHART: i32 = 30;
/// Each layer of the chart stands on those after it.
const LAYERS: [(Health, &str, &str); 3] = [
    (Health::UnderReplicated, "warn vivid", "under-replicated"),
    (Health::BelowMinIsr, "bad solid", "below min ISR"),
    (Health::Offline, "bolt", "offline"),
];

/// A broker's process, and whether the controller has fenced it.
type Standing = (Status, bool);

pub fn cluster_timeline(run: &Run, total: i32) -> Timeline {
    let (spec, left) = (run.spec(), width("Broker 1000") + 4);
    let left = if total < 480 { width("Unwell") + 8 } else { left };
    let mut axis = TimeAxis { left, width: (total - left - 6).max(1), top: 0, bottom: 0, end: run.end() };
    let rows = flags::rows_for_all(run, axis);
    axis.top = flags::height(rows);

    let mut brokers: Vec<_> = spec.brokers.iter().zip(standings(run)).collect();
    if brokers.len() > MOST_LANES {
        brokers.retain(|(broker, lane)| lane.len() > 1 || broker.down);
    }
    let mut lanes = Lanes { run, axis, shown: axis.end, pitch: PITCH, groups: Vec::new(), count: 0 };
    for (broker, lane) in brokers.iter().take(MOST_LANES) {
        lanes.add(&best(&[&format!("Broker {}", broker.id), &format!("B{}", broker.id)], left - 4), lane, marking);
    }
    let (mut groups, mut y) = (lanes.groups, axis.top + lanes.count as i32 * PITCH);
    if spec.brokers.len() > MOST_LANES {
        let (all, others) = (spec.brokers.len(), brokers.len().saturating_sub(MOST_LANES));
        let note = match others {
            0 => format!("{} up throughout", words::count(all - brokers.len(), "broker")),
            _ => format!("{} with trouble not shown", words::count(others, "more broker")),
        };
        let shapes = vec![Shape::text("faint", 0, 11, note)];
        groups.push(Group::new(Key("others", 0, 0), Subject::Nothing, "plain", point(left, y), shapes));
        y += PITCH;
    }
    axis.bottom = y + PITCH + CHART;
    groups.extend([chart(run, axis), ticks(run, axis)]);
    groups.extend(flags::draw(run, axis, rows, axis.end));
    let summary = "Timeline of each broker, and of how many partitions are unwell".to_owned();
    Timeline { scene: Scene { width: total, height: axis.bottom + 20, groups, summary }, axis }
}

fn standings(run: &Run) -> Vec<Vec<Span<Standing>>> {
    let first =
        |down| Span { from: 0, to: run.end(), value: (if down { Status::Killed } else { Status::Running }, down) };
    let mut lanes: Vec<_> = run.spec().brokers.iter().map(|broker| vec![first(broker.down)]).collect();
    for (at, event) in &run.events {
        let (broker, status, is_fenced) = match *event {
            Event::Process { node: Node::Broker(broker), status } => (broker, Some(status), None),
            Event::Fenced { broker, .. } => (broker, None, Some(true)),
            Event::Unfenced { broker } => (broker, None, Some(false)),
            _ => continue,
        };
        let lane = &mut lanes[broker.index()];
        let Some(last) = lane.last_mut() else { continue };
        let value = (status.unwrap_or(last.value.0), is_fenced.unwrap_or(last.value.1));
        if last.from == *at || marking(&value) == marking(&last.value) {
            last.value = value;
        } else {
            last.to = *at;
            lane.push(Span { from: *at, to: run.end(), value });
        }
    }
    lanes
}

fn marking(standing: &Standing) -> Marking {
    match *standing {
        (Status::Running, false) => ("good", "tint", ["up", ""]),
        (Status::Running, true) => ("warn", "tint", ["up, but fenced", "fenced"]),
        (Status::Stopping, _) => ("warn", "tint", ["stopping", ""]),
        (Status::Starting, _) => ("plain", "soft", ["starting", ""]),
        (Status::Paused, _) => ("warn", "tint listed", ["paused", ""]),
        _ => ("plain", "solid dead", ["down", ""]),
    }
}

fn chart(run: &Run, axis: TimeAxis) -> Group {
    let census = census(run);
    let from = |counts: &[u32; 4], health: Health| counts[health as usize..].iter().sum::<u32>();
    let top = census.iter().map(|it| from(&it.1, Health::UnderReplicated)).max().unwrap_or(0);
    let mut shapes = vec![
        Shape::text("faint", 0, axis.bottom - CHART / 2 + 4, "Unwell"),
        Shape::rect("rail", point(axis.left, axis.bottom - CHART), axis.width, CHART, 0),
    ];
    let is_narrow = axis.width < 480;
    let (mut peaks, mut x, y) = (Vec::new(), if is_narrow { 0 } else { axis.left }, axis.bottom - CHART - 5);
    for (health, class, name) in LAYERS {
        let height = |counts: &[u32; 4]| (from(counts, health) * CHART as u32).div_ceil(top.max(1)) as i32;
        shapes.push(Shape::path(class, area(axis, &mut census.iter().map(|it| (it.0, height(&it.1))))));
        let peak = census.iter().map(|it| it.1[health as usize]).max().unwrap_or(0);
        if peak > 0 {
            // As in Kafka's gauge, a partition below min ISR is under-replicated too.
            let with_worse = |counts: &[u32; 4]| counts[health as usize] + counts[Health::BelowMinIsr as usize];
            let peak = match health {
                Health::UnderReplicated => census.iter().map(|it| with_worse(&it.1)).max().unwrap_or(peak),
                _ => peak,
            };
            let text = format!("{}{} {name}", if is_narrow { "≤" } else { "up to " }, words::number(peak.into()));
            if x + width(&text) + 14 <= axis.left + axis.width {
                shapes.extend([Shape::rect(class, point(x, y - 9), 10, 10, 2), Shape::text("faint", x + 14, y, &text)]);
            }
            x += width(&text) + 22;
            peaks.push(text);
        }
    }
    let title = if peaks.is_empty() {
        "No partition is ever unwell".into()
    } else {
        format!("Partitions: {}", peaks.join(", "))
    };
    shapes.extend(peaks.is_empty().then(|| Shape::text("faint", x, y, &title)));
    Group::new(Key("unwell", 0, 0), Subject::Nothing, "plain", Point::default(), shapes).titled(title)
}

/// The area under steps of these heights. Within one pixel the highest stands for all, so that no spike is lost.
fn area(axis: TimeAxis, steps: &mut dyn Iterator<Item = (Time, i32)>) -> String {
    let (mut columns, mut x, mut height) = (vec![0; axis.width as usize + 1], 0, 0);
    for (at, next) in steps.chain([(axis.end, 0)]) {
        let to = (axis.x_of(at) - axis.left) as usize;
        columns[x..to.max(x + 1)].iter_mut().for_each(|column| *column = height.max(*column));
        (x, height) = (to, next);
    }
    let (mut path, mut last) = (format!("M{} {}", axis.left, axis.bottom), 0);
    for (x, height) in (axis.left..).zip(columns) {
        if std::mem::replace(&mut last, height) != height {
            let _ = write!(path, "H{x}V{}", axis.bottom - height);
        }
    }
    path + &format!("H{}V{}z", axis.left + axis.width, axis.bottom)
}
