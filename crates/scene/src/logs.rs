//! Each replica's log on the shared offset axis, with the high watermark across them.

use isrlab_analysis::{RecordRef, Role, words};
use isrlab_engine::{Epoch, Event, Log, LogBatch, Offset, Truncation, TruncationCause};
use isrlab_scenario::names;

use crate::axis::{Column, columns};
use crate::layout::Size;
use crate::messages::records;
use crate::moment::{Moment, Replica, epoch_tone};
use crate::shape::{Group, Key, Point, Shape, Subject, point};
use crate::text::{best, pill, pill_width, width};

/// The columns of the axis and where they are.
struct Grid {
    columns: Vec<Column>,
    x: i32,
    pitch: i32,
}

impl Grid {
    /// The left edge of the column that holds `offset`, or the nearest end of the axis.
    fn x_of(&self, offset: Offset) -> i32 {
        self.x + self.pitch * self.columns.partition_point(|column| column.to <= offset) as i32
    }
}

pub(crate) fn draw(moment: &Moment, groups: &mut Vec<Group>) {
    let Some(first) = moment.replicas.first() else { return };
    let watermark = moment.leader().filter(|it| it.leading().is_some()).map(|it| it.view.log.high_watermark());
    let truncations: Vec<Option<&Truncation>> = moment.replicas.iter().map(|it| truncation(moment, it)).collect();
    let grid = grid(moment, first, watermark, &truncations);

    let y = if moment.layout.size == Size::Narrow { first.row.card.y - 4 } else { first.row.log.y - 6 };
    for column in &grid.columns {
        let label = if column.is_fold() { "…".to_owned() } else { column.from.to_string() };
        let shapes = vec![Shape::text("faint middle", grid.pitch / 2, 0, label)];
        let at = point(grid.x_of(column.from), y);
        groups.push(Group::new(Key("offset", 0, column.from), Subject::Nothing, "plain", at, shapes));
    }
    for (replica, &truncation) in moment.replicas.iter().zip(&truncations) {
        let strip = replica.row.log;
        let rail = Shape::rect("rail", Point::default(), grid.pitch * grid.columns.len() as i32, strip.height, 7);
        let key = Key("log", u32::from(replica.broker.0), 0);
        groups.push(Group::new(key, Subject::Log(replica.broker), "plain", strip.origin(), vec![rail]));
        groups.extend(grid.columns.iter().filter_map(|&column| cell(moment, replica, &grid, column, truncation)));
        groups.extend(truncation.map(|cut| scar(replica, grid.x_of(cut.to))));
    }
    let notes: Vec<(Group, i32)> =
        moment.replicas.iter().zip(truncations).map(|(it, cut)| note(moment, it, cut)).collect();
    if let Some(watermark) = watermark {
        draw_watermark(moment, grid.x_of(watermark), watermark, &notes, groups);
    }
    groups.extend(notes.into_iter().map(|(note, _)| note));
    if let Some(y) = moment.layout.legend {
        draw_legend(moment, y, groups);
    }
}

fn grid(moment: &Moment, first: &Replica, watermark: Option<Offset>, truncations: &[Option<&Truncation>]) -> Grid {
    let ends = moment.replicas.iter().map(|replica| replica.view.log.end_offset());
    let mut marks: Vec<Offset> = ends.chain(truncations.iter().flatten().map(|it| it.from)).collect();
    let top = marks.iter().copied().max().unwrap_or(0);
    marks.splice(0..0, [top].into_iter().chain(watermark));
    marks.extend(truncations.iter().flatten().map(|it| it.to + 1));
    // Wide enough for the longest name of the whole run, so that the cells keep their size.
    let most = moment.focus.run.counts_at(moment.focus.run.end()).sent;
    let strip = first.row.log;
    let least = (strip.height + 4).max(width(&format!("r{most}")) + 9);
    let count = (strip.width / least).max(1);
    Grid { columns: columns(&marks, count as usize), x: strip.x, pitch: strip.width / count }
}

/// What this replica has just cut from its log.
fn truncation<'a>(moment: &Moment<'a>, replica: &Replica) -> Option<&'a Truncation> {
    moment.recent(5).find_map(|event| match event {
        Event::Truncated(it) if it.broker == replica.broker && it.partition == moment.partition => Some(&**it),
        _ => None,
    })
}

/// Marks where a log was cut, since new records soon cover those that went.
fn scar(replica: &Replica, x: i32) -> Group {
    let strip = replica.row.log;
    let shapes = vec![Shape::path("mark", format!("M0-2v{}", strip.height + 4)), Shape::path("solid", "M-5-6h10L0 1z")];
    Group::new(
        Key("scar", u32::from(replica.broker.0), 0),
        Subject::Log(replica.broker),
        "bad",
        point(x, strip.y),
        shapes,
    )
    .titled("The log was cut back to here.")
}

fn batch_at(log: &Log, offset: Offset) -> Option<&LogBatch> {
    log.batches_from(offset).next().filter(|batch| batch.base_offset <= offset && offset >= log.start_offset())
}

/// Whether the leader has another record at this place, or has begun its epoch before it.
fn diverges(moment: &Moment, offset: Offset, epoch: Epoch) -> bool {
    let Some(leader) = moment.leader().filter(|leader| leader.leading().is_some()) else { return false };
    let epochs = leader.view.log.epochs();
    epochs.iter().rfind(|&&(_, first)| first <= offset).is_some_and(|&(theirs, _)| theirs != epoch)
}

fn cell(moment: &Moment, replica: &Replica, grid: &Grid, column: Column, cut: Option<&Truncation>) -> Option<Group> {
    let offset = column.from;
    let kept = batch_at(replica.view.log, offset);
    let removed = || cut?.removed.iter().find(|batch| (batch.base_offset..batch.end_offset()).contains(&offset));
    let batch = kept.or_else(removed)?;
    // While nobody acts as leader, what any replica knows to be committed is.
    let watermarks = moment.replicas.iter().map(|it| it.view.log.high_watermark());
    let leader = moment.leader().filter(|it| it.leading().is_some());
    let committed = leader.map_or_else(|| watermarks.max().unwrap_or(0), |it| it.view.log.high_watermark());
    let (tone, class, state) = match kept {
        None => ("bad", "cell open", "truncated"),
        Some(_) if diverges(moment, offset, batch.leader_epoch) => ("bad", "cell", "not in the leader's log"),
        Some(_) if offset >= committed => (epoch_tone(batch.leader_epoch), "cell open", "not committed yet"),
        Some(_) => (epoch_tone(batch.leader_epoch), "cell", "committed"),
    };
    let (width, height) = (grid.pitch - 4, replica.row.log.height);
    let (producer, id) = (batch.batch.producer, *batch.batch.records.get((offset - batch.base_offset) as usize)?);
    let mut shapes = vec![Shape::rect(class, point(2, 0), width, height, 6)];
    let (label, title) = if column.is_fold() {
        let held = column.to.min(cut.map_or(0, |it| it.from).max(replica.view.log.end_offset())) - offset;
        (best(&[&format!("+{held}"), "…"], width), format!("{held} more records from offset {offset}, {state}"))
    } else {
        let name = words::record(RecordRef { producer, id });
        let title = format!("{name} at offset {offset}, leader epoch {}: {state}", batch.leader_epoch);
        (name, title)
    };
    shapes.push(Shape::text(
        if column.is_fold() { "middle faint" } else { "middle" },
        grid.pitch / 2,
        height / 2 + 4,
        label,
    ));
    // So that a change of epoch does not rest on colour alone.
    if kept.is_some() && replica.view.log.epochs().iter().any(|&(epoch, first)| epoch > 0 && first == offset) {
        shapes.push(Shape::path("solid", "M2 11V6q0-6 6-6h5z"));
    }
    if kept.is_none() {
        shapes.push(Shape::path("glyph", format!("M5 {}L{} 3", height - 3, width - 1)));
    }
    let key = Key("record", u32::from(replica.broker.0), offset);
    let subject = Subject::Record { broker: replica.broker, offset, producer, id };
    Some(Group::new(key, subject, tone, point(grid.x_of(offset), replica.row.log.y), shapes).titled(title))
}

fn draw_watermark(moment: &Moment, x: i32, watermark: Offset, notes: &[(Group, i32)], groups: &mut Vec<Group>) {
    let layout = moment.layout;
    let top = layout.rows[0].band.0;
    let members = || layout.rows.iter().filter(|row| moment.state.isr.contains(&row.broker));
    let line = match layout.size {
        Size::Narrow => members().map(|row| format!("M0 {}v{}", row.log.y - 3, row.log.height + 6)).collect(),
        _ => {
            // It passes behind the words under a log.
            let bottom = members().next_back().map_or(top, |row| row.log.bottom() + 3);
            let crossed = notes.iter().filter(|(note, right)| note.at.y < bottom && x < right + 4);
            let gaps: String = crossed.map(|(note, _)| format!("V{}m0 20", note.at.y - 13)).collect();
            format!("M0 {top}{gaps}V{bottom}")
        }
    };
    let shapes = vec![Shape::path("mark", line)];
    groups.push(Group::new(Key("watermark", 0, 0), Subject::Watermark, "good", point(x, 0), shapes));

    let name = if layout.size == Size::Narrow { "HW" } else { "High watermark" };
    let text = format!("{name} {watermark}");
    let half = pill_width(&text) / 2;
    let free = layout.rows[0].card.x + pill_width(&crate::isr::label(moment)) + 4;
    let at = point(x.max(free + half).min(layout.isr_span.1 + 4 - half), top);
    let title = "The high watermark: records below it are committed, and consumers may read them.";
    groups.push(Group::new(Key("watermark", 1, 0), Subject::Watermark, "good", at, pill("solid", &text)).titled(title));
}

/// The line under a log, which tells where the log ends and what is the matter with it; and that line's right edge.
fn note(moment: &Moment, replica: &Replica, truncation: Option<&Truncation>) -> (Group, i32) {
    let (log, strip) = (replica.view.log, replica.row.log);
    let end = format!("LEO {}", log.end_offset());
    let x = width(&end) + 10;
    let (tone, [long, short]) = remark(moment, replica, truncation).unwrap_or(("plain", Default::default()));
    let remark = best(&[&long, &short], strip.width - x);
    let right = strip.x + if remark.is_empty() { x - 10 } else { x + width(&remark) };
    let shapes = vec![Shape::text("faint", 2, 0, end), Shape::text("strong toned", x, 0, remark)];
    let key = Key("note", u32::from(replica.broker.0), 0);
    let group = Group::new(key, Subject::Log(replica.broker), tone, point(strip.x, strip.bottom() + 16), shapes);
    (group.titled("The log end offset (LEO) is where this replica's next record goes."), right)
}

fn remark(moment: &Moment, replica: &Replica, truncation: Option<&Truncation>) -> Option<(&'static str, [String; 2])> {
    let log = replica.view.log;
    let counted = |count: Offset, what: &str| {
        let records = if count == 1 { "record" } else { "records" };
        [format!("{count} {records} {what}"), format!("{count} {what}")]
    };
    if let Some(cut) = truncation {
        let what = match cut.cause {
            TruncationCause::PowerOff => "never flushed",
            TruncationCause::Wipe => "wiped",
            _ => "truncated",
        };
        let [long, short] = counted(cut.from - cut.to, what);
        let names = cut.removed.first().zip(cut.removed.last()).map(|(first, last)| records(&first.batch, &last.batch));
        return Some(("bad", [format!("{long}: {}", names.unwrap_or_default()), short]));
    }
    if let Some(leading) = replica.leading() {
        let open = log.end_offset() - log.high_watermark();
        if leading.frozen && open > 0 {
            return Some(("bad", [format!("{open} uncommitted: below min ISR"), format!("{open} uncommitted")]));
        }
        let late = |&&broker: &&isrlab_engine::BrokerIx| moment.replica(broker).is_some_and(|it| is_late(moment, it));
        let late: Vec<_> = leading.waiting_for.iter().filter(late).copied().collect();
        let who = names::brokers(moment.spec, &late);
        let wordings = [format!("the watermark waits for broker {who}"), format!("waiting for {who}")];
        return (!late.is_empty()).then_some(("warn", wordings));
    }
    let leader = moment.leader()?.view.log;
    let last = log.end_offset() - 1;
    if batch_at(log, last).is_some_and(|batch| diverges(moment, last, batch.leader_epoch)) {
        return Some(("bad", ["holds records that the leader lacks".to_owned(), "diverged".to_owned()]));
    }
    let behind = leader.end_offset() - log.end_offset();
    (behind > 0 && is_late(moment, replica)).then(|| ("warn", counted(behind, "behind")))
}

fn is_late(moment: &Moment, replica: &Replica) -> bool {
    replica.role != Role::InSync || moment.lag(replica.broker).is_some()
}

fn draw_legend(moment: &Moment, y: i32, groups: &mut Vec<Group>) {
    let mut entries = Vec::new();
    let epochs = moment.replicas.iter().flat_map(|replica| replica.view.log.epochs()).map(|&(epoch, _)| epoch);
    let mut below = Epoch::MAX;
    while let Some(epoch) = epochs.clone().filter(|&epoch| epoch < below).max().filter(|_| entries.len() < 3) {
        let name = if moment.layout.size == Size::Wide { "written in leader epoch" } else { "epoch" };
        entries.push((epoch_tone(epoch), "cell", format!("{name} {epoch}")));
        below = epoch;
    }
    entries.insert(0, ("plain", "cell open", "not committed yet".to_owned()));
    let mut x = moment.layout.width - moment.layout.margin + 8;
    for (index, (tone, class, text)) in (0..).zip(entries) {
        x -= width(&text) + 28;
        let shapes = vec![Shape::rect(class, point(0, -10), 12, 12, 3), Shape::text("faint", 18, 0, text)];
        let at = point(x, y);
        groups.push(Group::new(Key("legend", index, 0), Subject::Nothing, tone, at, shapes));
    }
}
