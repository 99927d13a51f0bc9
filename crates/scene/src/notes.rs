//! The line under a log, which tells what is the matter with it. The leader has its pins there instead.

use isrlab_engine::{Commitment, Offset, Status, TruncationCause};
use isrlab_scenario::Detail;

use crate::axis::Axis;
use crate::brokers::has_detail_line;
use crate::canvas::{Canvas, best, width};
use crate::logs::{batch_at, record_at};
use crate::moment::{Moment, Replica};
use crate::record_names::records;
use crate::shape::{Key, Shape, Subject, point};
use crate::standing::Standing;
use crate::{election, moves};

/// Returns whether the row has a note.
pub(crate) fn draw(moment: &Moment, replica: &Replica, standing: &Standing, axis: &Axis, canvas: &mut Canvas) -> bool {
    if moment.acting_leader().is_some_and(|(leader, _)| leader.broker == replica.broker) {
        return false;
    }
    // What a low or slim row cannot say beside its log, it says here, unless all is well.
    let aside = if has_detail_line(moment) || standing.tone == "good" { "" } else { &standing.detail[0] };
    let has_end = moment.layout.is_slim() && moment.detail.has(Detail::OFFSETS);
    let end = if has_end { format!("LEO {}", replica.view.log.end_offset()) } else { String::new() };
    let (tone, [long, short]) = remark(moment, replica).unwrap_or((standing.tone, Default::default()));
    let join = |parts: &[&str]| parts.iter().copied().filter(|it| !it.is_empty()).collect::<Vec<_>>().join(" · ");
    let briefest = if short.is_empty() { aside } else { &short };
    let wordings = [join(&[&end, aside, &long]), join(&[aside, &long]), join(&[aside, &short])];
    let text = best(&[&wordings[0], &wordings[1], &wordings[2], briefest], replica.cells.width - 4);
    if text.is_empty() {
        return false;
    }
    let class = if text == end { "faint" } else { "strong toned" };
    // The fetches of a short log run through the place of its end offset.
    let is_crossed = text == end && axis.middle_of(replica.view.log.end_offset()) < replica.cells.x + width(&end) + 8;
    let x = if is_crossed { replica.cells.right() - width(&end) - 3 } else { replica.cells.x + 3 };
    let at = point(x, (replica.cells.bottom() + replica.card.bottom()) / 2 + 5);
    canvas.add(
        Key("note", replica.index(), 0),
        Subject::Log(replica.broker),
        tone,
        at,
        vec![Shape::text(class, 0, 0, text)],
    );
    true
}

fn remark(moment: &Moment, replica: &Replica) -> Option<(&'static str, [String; 2])> {
    let log = replica.view.log;
    let counted = |count: Offset, what: &str| {
        [format!("{} {what}", isrlab_analysis::words::count(count, "record")), format!("{count} {what}")]
    };
    if let Some((_, cut)) = replica.truncation {
        let what = match cut.cause {
            TruncationCause::PowerOff => "never flushed",
            TruncationCause::Wipe => "wiped",
            _ => "truncated",
        };
        let [long, short] = counted(cut.from - cut.to, what);
        let names = cut
            .removed
            .first()
            .zip(cut.removed.last())
            .map(|(first, last)| records(&moment.focus.run, &first.batch, &last.batch));
        return Some(("bad", [format!("{long}: {}", names.unwrap_or_default()), short]));
    }
    if let Some(reason) = election::why_passed_over(moment, replica) {
        return Some(("control", [format!("Passed over: {reason}"), "Passed over".to_owned()]));
    }
    let (leader, last) = (moment.leader()?.view.log, log.end_offset() - 1);
    let worth = batch_at(log, last).map(|batch| moment.sim.commitment(moment.partition, last, batch.leader_epoch));
    if worth == Some(Commitment::Diverged) {
        return Some(("bad", ["holds records that the leader lacks".to_owned(), "diverged".to_owned()]));
    }
    if let Some(progress) = moves::progress(moment, replica) {
        return Some(("control", progress));
    }
    let behind = leader.end_offset() - log.end_offset();
    let behind = (behind > 0 && moment.is_late(replica)).then(|| counted(behind, "behind"));
    let Some(names) = untold(moment, replica) else { return Some(("warn", behind?)) };
    let has = format!("has {names}, but cannot tell the leader");
    Some(match behind {
        Some([long, short]) => ("warn", [format!("{long} · {has}"), short]),
        None => ("warn", [has, format!("has {names}, but cannot say so")]),
    })
}

/// The last record of a follower that has more than its pin shows, and no way to fetch again.
fn untold(moment: &Moment, replica: &Replica) -> Option<String> {
    let (leader, leading) = moment.acting_leader().filter(|_| moment.detail.has(Detail::WATERMARK))?;
    let pin = leading.followers.iter().find(|it| it.broker == replica.broker)?.log_end;
    let (log, ends) = (replica.view.log, [replica.node(), leader.node()]);
    let is_silent = moment.sim.is_cut(ends[0], ends[1]) && !moment.is_passing(ends)
        || moment.sim.status(ends[0]) == Status::Paused
        || !moment.sim.status(ends[0]).is_alive();
    let last = log.end_offset() - 1;
    let batch = batch_at(log, last).filter(|_| is_silent && (0..=last).contains(&pin))?;
    Some(isrlab_analysis::words::record(record_at(batch, last)))
}
