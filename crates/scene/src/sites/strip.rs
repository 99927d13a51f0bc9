//! The end of a cluster's log, as its leader has it, and under it the places that readers have reached and saved.

use isrlab_analysis::{RecordRef, words};
use isrlab_engine::{Log, Node, Offset, Region};
use isrlab_scenario::names;

use super::plan::{Plan, Site};
use crate::canvas::{Canvas, best, width};
use crate::geometry::Area;
use crate::logs::{CORRUPT, batch_at, cell, record_at};
use crate::moment::Moment;
use crate::shape::{Key, Point, Shape, Subject, point};

/// What is special about a record.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mark {
    Usual,
    Corrupt,
    NotMirrored,
    Repeated,
}

impl Mark {
    pub const EXPLAINED: [Self; 3] = [Self::Corrupt, Self::NotMirrored, Self::Repeated];

    pub fn tone(self) -> &'static str {
        ["epoch0", "bad", "warn", "epoch1"][self as usize]
    }

    pub fn meaning(self) -> &'static str {
        ["intact", "corrupt", "not on the standby", "copied again"][self as usize]
    }
}

/// The width of a cell: enough for the longest name of the run.
pub(super) fn pitch(moment: &Moment) -> i32 {
    (width(&format!("r{}", moment.focus.run.counts_at(moment.focus.run.end()).sent)) + 22).max(46)
}

/// A record's cell under its original's name. Its mark does not rest on colour alone.
pub(super) fn record_shapes(
    moment: &Moment,
    record: RecordRef,
    mark: Mark,
    class: &'static str,
    size: Point,
) -> Vec<Shape> {
    let mut shapes = Vec::from(cell(class, 0, size, words::record(moment.focus.run.original(record)), 1));
    match mark {
        Mark::Usual => {}
        Mark::Corrupt => shapes.push(Shape::path("glyph", CORRUPT)),
        Mark::NotMirrored => shapes.push(Shape::circle("solid", point(size.x - 8, 5), 2)),
        Mark::Repeated => shapes.push(Shape::path("glyph", format!("M{} 3v5m3-5v5", size.x - 11))),
    }
    shapes
}

/// The log of the partition's leader, or of its last one.
pub(super) fn log_of<'a>(moment: &Moment<'a>, site: &Site) -> Option<&'a Log> {
    let exists = moment.sim.metadata().exists(moment.spec.partitions[site.partition.index()].topic);
    moment.sim.log(moment.sim.last_leader(site.partition), site.partition).filter(|_| exists)
}

pub(super) fn is_mirrored(moment: &Moment, record: RecordRef) -> bool {
    moment.focus.run.mirrored(record).is_some_and(|(at, _)| at <= moment.now)
}

fn mark(moment: &Moment, plan: &Plan, site: &Site, record: RecordRef) -> Mark {
    let (run, mirror) = (&moment.focus.run, plan.mirror().map(|it| it.producer));
    match site.region {
        _ if run.is_corrupt(record) => Mark::Corrupt,
        Region::Primary if mirror.is_some() && !is_mirrored(moment, record) => Mark::NotMirrored,
        Region::Standby
            if mirror == Some(record.producer) && run.mirrored(record).is_some_and(|it| it.1 != record.id) =>
        {
            Mark::Repeated
        }
        _ => Mark::Usual,
    }
}

/// The offsets that are in sight.
struct Window {
    cells: Area,
    pitch: i32,
    first: Offset,
    count: Offset,
}

impl Window {
    /// It moves on by a third at a time, and always leaves a column for the next record.
    fn new(cells: Area, pitch: i32, log: Option<&Log>) -> Self {
        let count = Offset::from((cells.width / pitch).max(2));
        let (step, (start, end)) = ((count + 2) / 3, log.map_or((0, 0), |log| (log.start_offset(), log.end_offset())));
        let first = (((end + 1 - count).max(0) + step - 1) / step * step).max(start);
        Self { cells, pitch: cells.width / count as i32, first, count }
    }

    fn x_of(&self, offset: Offset) -> i32 {
        self.cells.x + (offset - self.first).clamp(0, self.count - 1) as i32 * self.pitch
    }
}

/// Adds to `marks` those that it has used.
pub(super) fn draw(moment: &Moment, plan: &Plan, site: &Site, marks: &mut Vec<Mark>, canvas: &mut Canvas) {
    let (cells, index, broker) = (site.cells, site.region as u32, moment.sim.last_leader(site.partition));
    let log = log_of(moment, site);
    let window = Window::new(cells, pitch(moment), log);
    let name = names::partition(moment.spec, site.partition);
    let mut shapes = vec![Shape::rect("rail", Point::default(), cells.width, cells.height, 7)];
    if log.is_some_and(|log| log.start_offset() < window.first) {
        shapes.push(Shape::path("glyph bold", format!("M-2 {}v.1m0 5v.1m0 5v.1", cells.height / 2 - 5)));
    }
    if log.is_none_or(|log| log.start_offset() == log.end_offset()) {
        let text = format!("{name} {}", if log.is_some() { "has no record" } else { "is gone" });
        let short = if log.is_some() { "no record" } else { "gone" };
        shapes.push(Shape::text("faint", 10, cells.height / 2 + 5, best(&[&text, short], cells.width - 20)));
    }
    canvas.add(Key("log", index, 0), Subject::Log(broker), "plain", cells.origin(), shapes).title =
        format!("{name}, as {} has it", words::broker(moment.spec, broker));
    let Some(log) = log else { return };
    let is_served = moment.sim.status(Node::Broker(broker)).is_alive();
    for offset in window.first..window.first + window.count {
        let (x, label) = (window.x_of(offset), vec![Shape::text("faint middle", 0, 0, offset.to_string())]);
        canvas.add(
            Key("offset", index, offset),
            Subject::Nothing,
            "plain",
            point(x + window.pitch / 2, cells.y - 4),
            label,
        );
        let Some(batch) = batch_at(log, offset) else { continue };
        let (record, is_committed) = (record_at(batch, offset), offset < log.high_watermark());
        let mark = mark(moment, plan, site, record);
        let class = if is_committed { "cell" } else { "cell open" };
        let shapes = record_shapes(moment, record, mark, class, point(window.pitch, cells.height));
        let tone = if is_served || mark != Mark::Usual { mark.tone() } else { "plain" };
        let subject = Subject::Record { broker, offset, producer: record.producer, id: record.id };
        let state = if is_committed { "committed" } else { "not committed yet" };
        canvas.add(Key("record", index, offset), subject, tone, point(x, cells.y), shapes).title = format!(
            "{} at offset {offset} of {name}: {state}, {}",
            words::record(moment.focus.run.original(record)),
            mark.meaning()
        );
        marks.push(mark);
    }
    draw_places(moment, plan, site, &window, canvas);
    let about = match moment.sim.replica(broker, site.partition).map_or(0, |view| view.old_bytes) {
        0 => name.clone(),
        bytes => format!("{name}, after {} of older data", words::size(bytes)),
    };
    draw_about(site, [&about, &name], canvas);
}

/// A pin for each place, with its words on whichever side has room.
fn draw_places(moment: &Moment, plan: &Plan, site: &Site, window: &Window, canvas: &mut Canvas) {
    let (sim, spec, y) = (moment.sim, moment.spec, site.cells.bottom() + 3);
    let mut places = Vec::new();
    for &client in &plan.applications {
        let own = if site.region == Region::Primary { Some(client) } else { spec.recovery.twin_of(client) };
        let Some(node @ Node::Consumer(consumer)) = own else { continue };
        let position = sim.consumer_position(consumer, site.partition).filter(|_| sim.status(node).is_alive());
        places.push((node, "good", names::node(spec, client), position));
        places.push((node, "control", "committed".into(), sim.committed_offset(consumer, site.partition)));
    }
    if let Some(mirror) = plan.mirror().filter(|_| site.region == Region::Primary) {
        let saved = sim.committed_offset(mirror.consumer, site.partition);
        places.push((Node::Producer(mirror.producer), "plain", "mirror saved".into(), saved));
    }
    let places =
        places.into_iter().zip(0..).filter_map(|((node, tone, name, at), nth)| Some((node, tone, name, at?, nth)));
    let places: Vec<_> = places.collect();
    // Two pins in one column stand side by side, and one that is out of sight points the way.
    let x_of = |offset: Offset, nth: i64| match offset < window.first {
        true => window.cells.x + 4,
        false => window.x_of(offset) + window.pitch / 2 + [6, -6][nth as usize % 2],
    };
    places.iter().for_each(|it| canvas.take(Area { x: x_of(it.3, it.4) - 5, y, width: 10, height: 16 }));
    for (node, tone, name, offset, nth) in places {
        let (x, text) = (x_of(offset, nth), format!("{name} {offset}"));
        let outline = match offset - window.first {
            ..0 => "M-4 9l7-5v10z",
            column if column >= window.count => "M4 9l-7-5v10z",
            _ => "M0 1l5 9h-10z",
        };
        let mut shapes = vec![Shape::path("solid", outline)];
        let room = |left| Area { x: left, y, width: width(&text), height: 16 };
        let sides = [(room(x + 8), 8, "medium toned"), (room(x - 8 - width(&text)), -8, "medium toned end")];
        let is_inside = |area: Area| area.x >= site.card.x + 4 && area.right() <= site.card.right() - 4;
        let side = sides.into_iter().find(|side| is_inside(side.0) && canvas.claim(side.0));
        shapes.extend(side.map(|(_, shift, class)| Shape::text(class, shift, 13, &text)));
        canvas.add(Key("pin", site.region as u32, nth), Subject::Client(node), tone, point(x, y), shapes).title =
            format!("{name}: offset {offset}");
    }
}

/// The partition's name goes in a corner that the pins have left free.
fn draw_about(site: &Site, wordings: [&str; 2], canvas: &mut Canvas) {
    let (cells, y) = (site.cells, site.cells.bottom() + 3);
    for text in wordings.into_iter().filter(|text| width(text) + 16 <= cells.width) {
        let corners =
            [(cells.x, cells.x + 2, "faint"), (cells.right() - width(text) - 16, cells.right() - 2, "faint end")];
        let is_free = |&(x, ..): &(i32, i32, &str)| canvas.claim(Area { x, y, width: width(text) + 16, height: 16 });
        if let Some((_, x, class)) = corners.into_iter().find(is_free) {
            let shapes = vec![Shape::text(class, 0, 13, text)];
            canvas.add(Key("note", site.region as u32, 0), Subject::Nothing, "plain", point(x, y), shapes);
            return;
        }
    }
}
