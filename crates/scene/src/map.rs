//! The whole cluster: a row for each broker, grouped by rack, and a column for each partition, wrapped into bands.

use std::fmt::Write;
use std::ops::Range;

use isrlab_analysis::words;
use isrlab_engine::{Action, BrokerIx, Node, PartitionIx, Sim, Spec};
use isrlab_scenario::names;

use crate::health::Health;
use crate::shape::{Group, Key, Point, Scene, Shape, Subject, point};
use crate::text::{fit, width};

/// A replica's tone and class, and what that means.
const MARKS: [(&str, &str); 5] = [
    ("info solid", "leader"),
    ("good vivid", "in the ISR"),
    ("warn hollow", "out of sync"),
    ("plain glyph", "down"),
    ("control hollow", "being added"),
];
/// For each [`Health`]: a partition's tone, the sign above its column, and what they mean.
const HEALTHS: [(&str, &str, &str); 4] = [
    ("good solid", "", "fully replicated"),
    ("warn solid", "m-5 3h10v4h-10z", "under-replicated"),
    ("bad solid", "m0 0l6 10h-12z", "below min ISR"),
    ("bolt", "m-5 0h10v10h-10zm2 4v2h6v-2z", "offline"),
];
const ROW: i32 = 16;

/// The map of these `partitions` as the controller sees them, with `chosen` marked.
pub fn map(sim: &Sim, partitions: Range<usize>, chosen: PartitionIx, total: i32) -> Scene {
    let spec = sim.spec();
    let rows = rows(spec);
    let rack_width = spec.brokers.iter().flat_map(|it| &it.rack).map(|it| width(it).min(70) + 40).max().unwrap_or(0);
    let left = rack_width + spec.brokers.iter().map(|it| width(&it.id.to_string())).max().unwrap_or(0) + 22;
    let digits = partitions.clone().map(|index| width(&number(spec, PartitionIx::new(index)))).max().unwrap_or(0);
    let least = (digits + 5).max(if total < 590 { 24 } else { 18 });
    let pitch = ((total - left) / partitions.len().max(1) as i32).min(36).max(least);
    let body = rows.iter().copied().max().unwrap_or(0) + ROW;
    let (legend, mut top) = legend(sim, total);
    let mut groups = vec![legend];
    let mut columns = places(spec, partitions, (left, total), pitch);
    while !columns.is_empty() {
        let length = columns[1..].iter().position(|column| column.1 == left).map_or(columns.len(), |last| last + 1);
        let band: Vec<_> = columns.drain(..length).collect();
        let shapes = band_shapes(spec, &rows, &band, (rack_width, total, pitch));
        top += 50;
        groups.push(Group::new(Key("band", band[0].0.0, 0), Subject::Nothing, "plain", point(0, top), shapes));
        for (partition, x) in band {
            let group = column(sim, partition, &rows, point(x, top), (pitch, body));
            groups.push(Group { lit: partition == chosen, ..group });
        }
        top += body + 6;
    }
    let summary = format!("Map of {} brokers by {} partitions", spec.brokers.len(), spec.shown_partitions());
    Scene { width: total, height: top, groups, summary }
}

/// A partition's number within its topic.
fn number(spec: &Spec, partition: PartitionIx) -> String {
    names::partition(spec, partition).rsplit('-').next().unwrap_or_default().to_owned()
}

/// The left edge of each partition's column. A topic takes the room of its whole name, and `left` starts a new band.
fn places(spec: &Spec, partitions: Range<usize>, (left, right): (i32, i32), pitch: i32) -> Vec<(PartitionIx, i32)> {
    let (mut places, mut x, mut name_end, mut last) = (Vec::new(), left, left, None);
    for index in partitions {
        let topic = spec.partitions[index].topic;
        let (is_new, name) = (last.replace(topic) != Some(topic), width(&spec.topics[topic.index()].name) + 4);
        if is_new && x > left {
            x = x.max(name_end) + 10;
        }
        if x + if is_new { name.max(pitch) } else { pitch } > right {
            x = left;
        }
        if is_new || x == left {
            name_end = x + name;
        }
        places.push((PartitionIx::new(index), x));
        x += pitch;
    }
    places
}

/// The top of each broker's row. Those of a rack stand together, with a gap before the next rack.
fn rows(spec: &Spec) -> Vec<i32> {
    let mut rows = vec![-1; spec.brokers.len()];
    let mut y = 0;
    for (first, leader) in spec.brokers.iter().enumerate() {
        if rows[first] < 0 {
            for (row, _) in rows.iter_mut().zip(&spec.brokers).filter(|(_, broker)| broker.rack == leader.rack) {
                *row = y;
                y += ROW;
            }
            y += 6;
        }
    }
    rows
}

/// The names of a band's racks, brokers and topics, and a stripe for each broker.
fn band_shapes(
    spec: &Spec,
    rows: &[i32],
    band: &[(PartitionIx, i32)],
    (racks, right, pitch): (i32, i32, i32),
) -> Vec<Shape> {
    let (left, end) = (band[0].1, band[band.len() - 1].1 + pitch);
    let mut shapes = Vec::new();
    for (index, (broker, &y)) in spec.brokers.iter().zip(rows).enumerate() {
        shapes.push(Shape::rect("rail", point(left, y + 1), end - left, ROW - 2, 3));
        shapes.push(Shape::text("end", left - 8, y + 12, format!("B{}", broker.id)));
        if let Some(rack) =
            broker.rack.as_ref().filter(|_| spec.brokers[..index].iter().all(|it| it.rack != broker.rack))
        {
            shapes.push(Shape::text("faint", 0, y + 12, fit(&format!("rack {rack}"), racks - 8)));
        }
    }
    let topic = |column: &(PartitionIx, i32)| spec.partitions[column.0.index()].topic;
    for columns in band.chunk_by(|a, b| topic(a) == topic(b)) {
        let (x, name) = (columns[0].1, &spec.topics[topic(&columns[0]).index()].name);
        shapes.push(Shape::text("strong", x + 2, -34, fit(name, right - x - 2)));
        shapes.push(Shape::path("wire", format!("M{} -30h{}", x + 2, columns.len() as i32 * pitch - 4)));
    }
    shapes
}

fn column(sim: &Sim, partition: PartitionIx, rows: &[i32], at: Point, (pitch, body): (i32, i32)) -> Group {
    let spec = sim.spec();
    let (state, replicas) = (sim.metadata().partition(partition), sim.metadata().replicas(partition));
    let (exists, moving) =
        (sim.metadata().exists(spec.partitions[partition.index()].topic), sim.metadata().reassignment(partition));
    let (class, sign, health) = HEALTHS[Health::of(sim, partition) as usize];
    let (health, replicas) = if exists { (health, replicas) } else { ("deleted", &[][..]) };
    let tone = class.split_once(' ').map_or("bad", |(tone, _)| tone);
    let mut shapes = vec![
        Shape::rect(if tone == "bad" { "column wash" } else { "column" }, point(0, -28), pitch, body + 30, 3),
        Shape::text("faint middle", pitch / 2, -16, number(spec, partition)),
    ];
    shapes.extend((!sign.is_empty()).then(|| Shape::path(class, format!("M{} -11{sign}", pitch / 2))));
    let standing = |broker: BrokerIx| match () {
        () if !sim.status(Node::Broker(broker)).is_alive() => 3,
        () if state.leader == Some(broker) => 0,
        () if state.isr.contains(&broker) => 1,
        () if moving.adding.contains(&broker) => 4,
        () => 2,
    };
    shapes.extend(replicas.iter().map(|&broker| mark(standing(broker), point(2, rows[broker.index()] + 3), pitch - 4)));
    let mut title = format!("{}: {health}", names::partition(spec, partition));
    let _ = write!(title, ". In the ISR: {}", words::members(spec, &state.isr));
    if moving.is_under_way() {
        let _ = write!(title, ". Moving to {}", words::brokers(spec, &sim.metadata().target_replicas(partition)));
    }
    Group::new(Key("partition", partition.0, 0), Subject::Partition(partition), tone, at, shapes).titled(title)
}

fn mark(standing: usize, at: Point, width: i32) -> Shape {
    match standing {
        3 => Shape::path(MARKS[standing].0, format!("M{} {}l8 8m0-8l-8 8", at.x + width / 2 - 4, at.y + 1)),
        _ => Shape::rect(MARKS[standing].0, at, width, 10, 2),
    }
}

/// What the marks mean, and how many partitions are unwell; with the height that this takes.
fn legend(sim: &Sim, total: i32) -> (Group, i32) {
    let mut counts = [0; HEALTHS.len()];
    (0..sim.spec().shown_partitions()).for_each(|index| counts[Health::of(sim, PartitionIx::new(index)) as usize] += 1);
    let (mut shapes, mut x, mut y) = (Vec::new(), 0, 7);
    let mut entry = |text: String, room: i32, mark: &dyn Fn(Point) -> Shape| {
        if x + room > total {
            (x, y) = (0, y + 20);
        }
        shapes.extend([mark(point(x + 1, y)), Shape::text("faint", x + 16, y + 9, text)]);
        x += room + 8;
    };
    let has_moves =
        sim.spec().steps.iter().any(|it| matches!(it.action, Action::Reassign { .. } | Action::Relocate(..)));
    for (standing, (_, text)) in MARKS.into_iter().enumerate().take(4 + usize::from(has_moves)) {
        entry(text.to_owned(), width(text) + 16, &|at| mark(standing, at, 10));
    }
    // The room does not depend on the count, so that the map stays where it is.
    let digits = width(&sim.spec().partitions.len().to_string());
    for ((class, sign, text), count) in HEALTHS.into_iter().zip(counts).skip(1) {
        let sign = |at: Point| Shape::path(class, format!("M{} {}{sign}", at.x + 5, at.y));
        entry(format!("{count} {text}"), digits + width(text) + 20, &sign);
    }
    (Group::new(Key("legend", 0, 0), Subject::Nothing, "plain", Point::default(), shapes), y + 15)
}
