//! Each replica's log on the shared offset axis: its records, its next empty slot, and what a truncation has taken.

use isrlab_analysis::RecordRef;
use isrlab_engine::{Commitment, Log, LogBatch, Offset};
use isrlab_scenario::Detail;

use crate::axis::{Axis, Column};
use crate::canvas::{Canvas, best};
use crate::geometry::Area;
use crate::moment::{Moment, Replica};
use crate::record_names::name_at;
use crate::shape::{Key, Point, Shape, Subject, point};

/// Between a cell and the edge of its column.
pub(crate) const GUTTER: i32 = 3;
/// A cross in the corner of a corrupt record's cell.
pub(crate) const CORRUPT: &str = "M6 3l4 4m0-4l-4 4";

pub(crate) fn draw_offsets(moment: &Moment, axis: &Axis, canvas: &mut Canvas) {
    let Some(top) = moment.replicas.first() else { return };
    canvas.take(Area { y: top.card.y - 15, height: 15, ..top.cells });
    for &column in &axis.columns {
        let label = if column.is_fold() { "…".to_owned() } else { column.from.to_string() };
        let (shapes, at) =
            (vec![Shape::text("faint middle", 0, 0, label)], point(axis.middle_of(column.from), top.card.y - 4));
        canvas.add(Key("offset", 0, axis.key(column)), Subject::Nothing, "plain", at, shapes);
    }
}

pub(crate) fn draw(moment: &Moment, replica: &Replica, axis: &Axis, canvas: &mut Canvas) {
    let (cells, log, subject) = (replica.cells, replica.view.log, Subject::Log(replica.broker));
    let mut shapes = vec![Shape::rect("rail", Point::default(), axis.right() - cells.x, cells.height, 7)];
    if axis.columns[0].from > log.start_offset() && log.end_offset() > log.start_offset() {
        shapes.push(Shape::path("glyph bold", format!("M-2 {}v.1m0 5v.1m0 5v.1", cells.height / 2 - 5)));
    }
    if moment.detail.has(Detail::OFFSETS) && !moment.layout.is_slim() {
        let y = if moment.options.buttons { replica.card.bottom() - 6 } else { cells.middle() + 5 } - cells.y;
        let end = log.end_offset().to_string();
        let label = best(&[&format!("LEO {end}"), &end], 70);
        shapes.push(Shape::text("faint middle", replica.card.right() - 38 - cells.x, y, label));
    }
    canvas.add(Key("log", replica.index(), 0), subject, "plain", cells.origin(), shapes).title =
        "A log's end offset (LEO) is where its next record goes.".to_owned();
    if replica.follows().is_some() {
        let shapes =
            vec![Shape::rect("slot", point(GUTTER - axis.pitch / 2, 0), axis.pitch - 2 * GUTTER, cells.height, 6)];
        canvas.add(
            Key("slot", replica.index(), 0),
            subject,
            "plain",
            point(axis.middle_of(log.end_offset()), cells.y),
            shapes,
        );
    }
    for &column in &axis.columns {
        draw_record(moment, replica, axis, column, canvas);
        draw_removed(moment, replica, axis, column, canvas);
    }
}

pub(crate) fn batch_at(log: &Log, offset: Offset) -> Option<&LogBatch> {
    log.batches_from(offset).next().filter(|batch| batch.base_offset <= offset && offset >= log.start_offset())
}

/// The record at `offset`, which the batch must hold.
pub(crate) fn record_at(batch: &LogBatch, offset: Offset) -> RecordRef {
    RecordRef { producer: batch.batch.producer, id: batch.batch.records[(offset - batch.base_offset) as usize] }
}

pub(crate) fn batch_among(batches: &[LogBatch], offset: Offset) -> Option<&LogBatch> {
    batches.get(batches.partition_point(|batch| batch.end_offset() <= offset)).filter(|it| it.base_offset <= offset)
}

/// A cell in the column that starts at `x`: the record of this name, or a fold of `count` records.
pub(crate) fn cell(class: &'static str, x: i32, size: Point, name: String, count: Offset) -> [Shape; 2] {
    let width = size.x - 2 * GUTTER;
    let label = if count > 1 { best(&[&format!("{count} more"), "…"], width - 2) } else { name };
    let ink = match class {
        "solid" => "middle strong reverse",
        _ if count > 1 => "middle faint",
        _ => "middle",
    };
    [
        Shape::rect(class, point(x + GUTTER, 0), width, size.y, 6),
        Shape::text(ink, x + size.x / 2, size.y / 2 + 5, label),
    ]
}

/// A commit is no application's record, and has no life of its own to inspect.
fn subject(replica: &Replica, batch: &LogBatch, offset: Offset) -> Subject {
    let (broker, RecordRef { producer, id }) = (replica.broker, record_at(batch, offset));
    if batch.batch.commit.is_some() { Subject::Log(broker) } else { Subject::Record { broker, offset, producer, id } }
}

fn draw_record(moment: &Moment, replica: &Replica, axis: &Axis, column: Column, canvas: &mut Canvas) {
    let (log, offset) = (replica.view.log, column.from.max(replica.view.log.start_offset()));
    let Some(batch) = batch_at(log, offset).filter(|_| offset < column.to) else { return };
    let tone = moment.record_tone(batch.leader_epoch);
    let (tone, class, state) = match moment.sim.commitment(moment.partition, offset, batch.leader_epoch) {
        Commitment::Diverged => ("bad", "cell", "not in the leader's log"),
        Commitment::Uncommitted if moment.detail.has(Detail::WATERMARK) || moment.detail.has(Detail::REPLICAS) => {
            (tone, "cell open", "not committed yet")
        }
        Commitment::Uncommitted => (tone, "cell", "not committed yet"),
        Commitment::Committed => (tone, "cell", "committed"),
    };
    let (name, count) = (name_at(&moment.focus.run, batch, offset), column.to.min(log.end_offset()) - offset);
    let mut shapes = Vec::from(cell(class, 0, point(axis.pitch, replica.cells.height), name.clone(), count));
    let is_commit = batch.batch.commit.is_some();
    let is_corrupt = count == 1 && !is_commit && moment.focus.run.is_corrupt(record_at(batch, offset));
    let (tone, name) = match () {
        () if is_corrupt => ("bad", name + ", which is corrupt,"),
        () if is_commit => (if tone == "bad" { tone } else { "control" }, format!("A group's commit, {name},")),
        () => (tone, name),
    };
    shapes.extend(is_corrupt.then(|| Shape::path("glyph", CORRUPT)));
    // So that a change of epoch does not rest on colour alone.
    if moment.detail.has(Detail::EPOCHS) && log.epochs().iter().any(|&(epoch, first)| epoch > 0 && first == offset) {
        shapes.push(Shape::path("solid", "M3 11V6q0-6 6-6h5z"));
    }
    let subject = subject(replica, batch, offset);
    let at = point(axis.x_of(offset), replica.cells.y);
    canvas.add(Key("record", replica.index(), axis.key(column)), subject, tone, at, shapes).title = match count {
        1 => format!("{name} at offset {offset}, leader epoch {}: {state}", batch.leader_epoch),
        _ => format!("{count} more records from offset {offset}, {state}"),
    };
}

/// A truncated record is struck out, and then sinks to a red line under its column, since new records soon fill that.
fn draw_removed(moment: &Moment, replica: &Replica, axis: &Axis, column: Column, canvas: &mut Canvas) {
    let Some((at, cut)) = replica.truncation else { return };
    let (offset, cells) = (column.from.max(cut.to), replica.cells);
    let Some(batch) = batch_among(&cut.removed, offset).filter(|_| offset < column.to) else { return };
    let (name, trail) = (name_at(&moment.focus.run, batch, offset), moment.options.trail.max(crate::TRAIL));
    let is_filled = replica.view.log.end_offset() > column.from;
    let sunk = if is_filled { 1000 } else { ((moment.now - at - trail) * 1000 / trail).clamp(0, 1000) as i32 };
    let shapes = if sunk == 0 {
        let count = column.to.min(cut.from) - offset;
        let mut shapes = Vec::from(cell("cell open", 0, point(axis.pitch, cells.height), name.clone(), count));
        shapes.push(Shape::path("glyph", format!("M6 {}L{} 3", cells.height - 3, axis.pitch - 6)));
        shapes
    } else {
        let top = cells.height * sunk / 1000;
        vec![Shape::rect("vivid", point(GUTTER, top), axis.pitch - 2 * GUTTER, cells.height + 3 - top, 2)]
    };
    let subject = subject(replica, batch, offset);
    canvas
        .add(Key("removed", replica.index(), column.from), subject, "bad", point(axis.x_of(offset), cells.y), shapes)
        .title = format!("{name} at offset {offset}: truncated");
}
