//! The whole cluster: a row for each broker, grouped by rack, and a column for each partition, wrapped into bands.

use std::fmt::Write;
use std::ops::Range;

use isrlab_engine::{BrokerIx, Node, PartitionIx, Sim, Spec};
use isrlab_scenario::names;

use crate::shape::{Group, Key, Point, Scene, Shape, Subject, point};
use crate::text::{best, fit, width};

/// A replica's tone and class, and what that means.
const LOOKS: [(&str, &str); 4] =
    [("info solid", "leader"), ("good vivid", "in the ISR"), ("warn hollow", "out of sync"), ("plain glyph", "down")];
/// A partition's tone, and what that means.
const HEALTHS: [(&str, &str); 4] =
    [("good", "fully replicated"), ("warn", "under-replicated"), ("bad", "below min ISR"), ("bad", "offline")];
const ROW: i32 = 16;

/// The map of these `partitions` as the controller sees them, with `chosen` marked.
pub fn map(sim: &Sim, partitions: Range<usize>, chosen: PartitionIx, total: i32) -> Scene {
    let spec = sim.spec();
    let rows = rows(spec);
    let rack_width = spec.brokers.iter().flat_map(|it| &it.rack).map(|it| width(it).min(70) + 40).max().unwrap_or(0);
    let left = rack_width + spec.brokers.iter().map(|it| width(&it.id.to_string())).max().unwrap_or(0) + 14;
    let pitch = ((total - left) / partitions.len().max(1) as i32).clamp(if total < 590 { 24 } else { 14 }, 36);
    let per_band = ((total - left) / pitch).max(1) as usize;
    let body = rows.iter().copied().max().unwrap_or(0) + ROW;
    let (legend, mut top) = legend(sim, total);
    let mut groups = vec![legend];
    for first in partitions.clone().step_by(per_band) {
        let band = first..(first + per_band).min(partitions.end);
        let shapes = band_shapes(spec, &rows, band.clone(), (rack_width, left, pitch));
        top += 30;
        groups.push(Group::new(Key("band", first as u32, 0), Subject::Nothing, "plain", point(0, top), shapes));
        for (index, place) in band.zip(0..) {
            let partition = PartitionIx::new(index);
            let group = column(sim, partition, &rows, point(left + place * pitch, top), (pitch, body));
            groups.push(Group { lit: partition == chosen, ..group });
        }
        top += body + 6;
    }
    let summary = format!("Map of {} brokers by {} partitions", spec.brokers.len(), spec.partitions.len());
    Scene { width: total, height: top, groups, summary }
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
fn band_shapes(spec: &Spec, rows: &[i32], band: Range<usize>, (racks, left, pitch): (i32, i32, i32)) -> Vec<Shape> {
    let mut shapes = Vec::new();
    for (index, (broker, &y)) in spec.brokers.iter().zip(rows).enumerate() {
        shapes.push(Shape::rect("rail", point(left, y + 1), band.len() as i32 * pitch, ROW - 2, 3));
        shapes.push(Shape::text("end", left - 8, y + 12, broker.id.to_string()));
        if let Some(rack) =
            broker.rack.as_ref().filter(|_| spec.brokers[..index].iter().all(|it| it.rack != broker.rack))
        {
            shapes.push(Shape::text("faint", 0, y + 12, fit(&format!("rack {rack}"), racks - 8)));
        }
    }
    for topic in &spec.topics {
        let from = (topic.partitions.start as usize).max(band.start);
        let to = (topic.partitions.end as usize).min(band.end);
        if from < to {
            let (x, room) = (left + (from - band.start) as i32 * pitch, (to - from) as i32 * pitch);
            let first = topic.partitions.start as usize;
            let numbered = format!("{} {}–{}", topic.name, from - first, to - 1 - first);
            let label = if to - from > 1 { &numbered } else { &topic.name };
            shapes.push(Shape::text("strong", x + 2, -12, best(&[label, &topic.name], room - 4)));
            shapes.push(Shape::path("wire", format!("M{} -8h{}", x + 2, room - 4)));
        }
    }
    shapes
}

fn column(sim: &Sim, partition: PartitionIx, rows: &[i32], at: Point, (pitch, body): (i32, i32)) -> Group {
    let spec = sim.spec();
    let (state, replicas) = (sim.metadata().partition(partition), &spec.partitions[partition.index()].replicas);
    let (tone, health) = HEALTHS[health(sim, partition)];
    let mut shapes =
        vec![Shape::rect(if tone == "bad" { "column wash" } else { "column" }, point(0, -6), pitch, body + 8, 3)];
    if tone != "good" {
        shapes.push(Shape::rect("solid", point(2, -6), pitch - 4, 4, 1));
    }
    let look = |broker: BrokerIx| match () {
        () if !sim.status(Node::Broker(broker)).is_alive() => 3,
        () if state.leader == Some(broker) => 0,
        () if state.isr.contains(&broker) => 1,
        () => 2,
    };
    shapes.extend(replicas.iter().map(|&broker| mark(look(broker), point(2, rows[broker.index()] + 3), pitch - 4)));
    let mut title = format!("{}: {health}", names::partition(spec, partition));
    let _ = write!(title, ", ISR {}", names::brokers(spec, &state.isr));
    Group::new(Key("partition", partition.0, 0), Subject::Partition(partition), tone, at, shapes).titled(title)
}

fn mark(look: usize, at: Point, width: i32) -> Shape {
    match look {
        3 => Shape::path(LOOKS[look].0, format!("M{} {}l8 8m0-8l-8 8", at.x + width / 2 - 4, at.y + 1)),
        _ => Shape::rect(LOOKS[look].0, at, width, 10, 2),
    }
}

/// An index into [`HEALTHS`].
fn health(sim: &Sim, partition: PartitionIx) -> usize {
    let (spec, state) = (sim.spec(), sim.metadata().partition(partition));
    match state.isr.len() {
        _ if state.leader.is_none() => 3,
        isr if isr < sim.metadata().min_isr(spec, partition) => 2,
        isr if isr < spec.partitions[partition.index()].replicas.len() => 1,
        _ => 0,
    }
}

/// What the marks mean, and how many partitions are unwell; with the height that this takes.
fn legend(sim: &Sim, total: i32) -> (Group, i32) {
    let mut counts = [0; HEALTHS.len()];
    (0..sim.spec().partitions.len()).for_each(|index| counts[health(sim, PartitionIx::new(index))] += 1);
    let (mut shapes, mut x, mut y) = (Vec::new(), 0, 7);
    let mut entry = |text: String, room: i32, mark: &dyn Fn(Point) -> Shape| {
        if x + room > total {
            (x, y) = (0, y + 20);
        }
        shapes.extend([mark(point(x + 1, y)), Shape::text("faint", x + 16, y + 9, text)]);
        x += room + 8;
    };
    for (look, (_, text)) in LOOKS.into_iter().enumerate() {
        entry(text.to_owned(), width(text) + 16, &|at| mark(look, at, 10));
    }
    // The room does not depend on the count, so that the map stays where it is.
    let digits = width(&sim.spec().partitions.len().to_string());
    for ((tone, text), count) in HEALTHS.into_iter().zip(counts).skip(1) {
        let class = if tone == "bad" { "bad solid" } else { "warn solid" };
        entry(format!("{count} {text}"), digits + width(text) + 20, &|at| {
            Shape::rect(class, point(at.x, at.y + 3), 10, 4, 1)
        });
    }
    (Group::new(Key("legend", 0, 0), Subject::Nothing, "plain", Point::default(), shapes), y + 15)
}
