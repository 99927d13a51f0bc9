//! What a record is called in a picture. A copy goes by its original's name, and a group's commit by its offset.

use isrlab_analysis::{RecordRef, Run, words};
use isrlab_engine::{Batch, LogBatch, Offset};

use crate::logs::record_at;

/// `r14`, or `@12` for a commit of offset 12. The batch must hold `offset`.
pub(crate) fn name_at(run: &Run, batch: &LogBatch, offset: Offset) -> String {
    commit_name(&batch.batch).unwrap_or_else(|| words::record(run.original(record_at(batch, offset))))
}

/// A commit for several partitions has no one offset.
fn commit_name(batch: &Batch) -> Option<String> {
    Some(match batch.commit.as_ref()?.offsets[..] {
        [Some(only)] => format!("@{}", only.offset),
        _ => "@".into(),
    })
}

/// `r14`, or `r14–16` from the first record of one batch to the last of another.
pub(crate) fn records(run: &Run, first: &Batch, last: &Batch) -> String {
    let (Some(&from), Some(&to)) = (first.records.first(), last.records.last()) else { return String::new() };
    let from = run.original(RecordRef { producer: first.producer, id: from });
    let to = run.original(RecordRef { producer: last.producer, id: to });
    commit_name(last).unwrap_or_else(|| match from.producer == to.producer {
        true if from == to => words::record(from),
        true => format!("{}–{}", words::record(from), to.id),
        false => format!("{}–{}", words::record(from), words::record(to)),
    })
}
