//! What a message means, as its sender would say it.

use isrlab_engine::{
    Acks, Batch, CommittedOffset, FetchOutcome, Flight, PartitionIx, Payload, RecordRef, Request, Response, Spec,
};

use crate::words;

/// One or two sentences. Of a message that carries several partitions, they speak of the given one.
pub fn meaning(spec: &Spec, flight: &Flight, partition: PartitionIx) -> String {
    let said = match &flight.payload {
        Payload::Connect => Some("May I open a connection?".into()),
        Payload::Accept => Some("The connection is open.".into()),
        Payload::Reset => Some("There is no connection any more.".into()),
        Payload::Request(request) => asks(spec, request, partition),
        Payload::Response(response) => answers(spec, response, partition),
    };
    said.unwrap_or_else(|| "This is about other partitions.".into())
}

fn asks(spec: &Spec, request: &Request, partition: PartitionIx) -> Option<String> {
    Some(match request {
        Request::ApiVersions => "Which requests do you understand?".into(),
        Request::Metadata => "Who leads each partition?".into(),
        Request::Produce(produce) => {
            let (_, batch) = produce.batches.iter().find(|it| it.0 == partition)?;
            let when = match produce.acks {
                Acks::Zero => "I want no answer",
                Acks::One => "Answer once you have stored this yourself",
                Acks::All => "Answer once every in-sync replica has this",
            };
            format!("Store {}. {when}.", records(batch, batch))
        }
        Request::Fetch(fetch) => match fetch.partitions.iter().find(|it| it.partition == partition)?.fetch_offset {
            offset if fetch.replica.is_none() => format!("Send me what is committed from offset {offset} on."),
            0 => "I have nothing yet. Send me what you have.".into(),
            offset => format!("I have everything before offset {offset}. Send me what comes next."),
        },
        Request::OffsetForLeaderEpoch { leader_epoch, .. } => {
            format!("Where does epoch {leader_epoch} end in your log?")
        }
        Request::ListOffsets { latest, .. } => format!("Where does the log {}?", if *latest { "end" } else { "start" }),
        Request::BrokerRegistration { .. } => "I have started. Let me join the cluster.".into(),
        Request::BrokerHeartbeat(heartbeat) if heartbeat.want_shut_down => "I want to shut down. May I?".into(),
        Request::BrokerHeartbeat(_) => "I am still here.".into(),
        Request::AlterPartition { proposals, .. } => {
            let isr: Vec<_> =
                proposals.iter().find(|it| it.partition == partition)?.isr.iter().map(|it| it.0).collect();
            format!("Please make the ISR {}.", words::members(spec, &isr))
        }
        Request::OffsetCommit { commit, .. } => match kept_offset(&commit.offsets) {
            Some(offset) => format!("Remember that my group reads on from offset {offset}."),
            None => "Remember where my group reads on, in each of its partitions.".into(),
        },
        Request::OffsetFetch { .. } => "Where does my group read on from?".into(),
        Request::MetadataLogFetch { .. } => "Has anything changed in the cluster?".into(),
    })
}

/// The one offset of a group that reads one partition.
fn kept_offset(offsets: &[Option<CommittedOffset>]) -> Option<i64> {
    if let [Some(only)] = offsets { Some(only.offset) } else { None }
}

fn answers(spec: &Spec, response: &Response, partition: PartitionIx) -> Option<String> {
    let leadership = |image: &isrlab_engine::Image| {
        let state = image.partition(partition);
        let (leader, isr) = (words::members(spec, state.leader.as_slice()), words::members(spec, &state.isr));
        format!("The leader is {leader}, and the ISR is {isr}.")
    };
    let answer = match response {
        Response::ApiVersions => Ok("These are the requests that I understand.".into()),
        Response::Metadata(image) | Response::MetadataLogFetch(Ok(Some(image))) => Ok(leadership(image)),
        Response::MetadataLogFetch(Ok(None)) => Ok("Nothing has changed.".into()),
        Response::MetadataLogFetch(Err(_)) => Ok("I am not the active controller.".into()),
        Response::OffsetCommit(result) => result.map(|()| "That is stored.".into()),
        Response::OffsetFetch(result) => {
            result.as_ref().map_err(|error| *error).map(|offsets| match kept_offset(offsets) {
                Some(offset) => format!("From offset {offset}."),
                None if offsets.iter().all(Option::is_none) => "It has committed nothing.".into(),
                None => "From these offsets.".into(),
            })
        }
        Response::Produce(results) => results
            .iter()
            .find(|it| it.partition == partition)?
            .result
            .map(|offset| format!("Stored, at offset {offset}.")),
        Response::Fetch(results) => match results.iter().find(|it| it.partition == partition).map(|it| &it.outcome) {
            None => Ok("Nothing is new. Ask again.".into()),
            Some(FetchOutcome::Records { high_watermark, batches, .. }) => {
                let news = match batches.first().zip(batches.last()) {
                    Some((first, _)) if first.batch.commit.is_some() => {
                        format!("Take {}.", words::count(batches.len(), "commit"))
                    }
                    Some((first, last)) => format!("Take {}.", records(&first.batch, &last.batch)),
                    None => "I have no new records.".into(),
                };
                Ok(match high_watermark {
                    0 => format!("{news} Nothing is committed yet."),
                    _ => format!("{news} Everything before offset {high_watermark} is committed."),
                })
            }
            Some(FetchOutcome::OldBytes(part)) => {
                Ok(format!("Take {} of the older data.", words::size(part.end - part.start)))
            }
            Some(FetchOutcome::Diverging(end)) => {
                Ok(format!("Our logs differ. Throw away what you have from offset {} on.", end.end_offset))
            }
            Some(FetchOutcome::OutOfRange { .. }) => Ok("My log has no such offset.".into()),
            Some(FetchOutcome::Error(error, _)) => Err(*error),
        },
        Response::OffsetForLeaderEpoch(_, result) => result.map(|(_, end)| match end {
            Some(end) => format!("At offset {}.", end.end_offset),
            None => "I know of no such epoch.".into(),
        }),
        Response::ListOffsets(_, result) => result.map(|offset| format!("At offset {offset}.")),
        Response::BrokerRegistration(result) => result.map(|_| "You are registered, and fenced for now.".into()),
        Response::BrokerHeartbeat(result) => result.map(|result| {
            let words = if result.is_fenced { "I hear you, but you are fenced." } else { "I hear you." };
            if result.should_shut_down { "You may shut down." } else { words }.into()
        }),
        Response::AlterPartition(Err(error)) => Err(*error),
        Response::AlterPartition(Ok(results)) => match &results.iter().find(|it| it.partition == partition)?.result {
            Ok((isr, _)) => Ok(format!("Done: the ISR is {}.", words::members(spec, isr))),
            Err(error) => Err(*error),
        },
    };
    Some(answer.unwrap_or_else(|error| {
        let reason = match error {
            isrlab_engine::ErrorCode::NotEnoughReplicas => "Too few replicas are in sync, so I have stored nothing",
            isrlab_engine::ErrorCode::NotEnoughReplicasAfterAppend => {
                "I stored it, but too few replicas are in sync now"
            }
            isrlab_engine::ErrorCode::NotLeaderOrFollower => "I am not the leader",
            isrlab_engine::ErrorCode::RequestTimedOut => "I have given up waiting",
            _ => "No",
        };
        format!("{reason}: {}.", words::error(error))
    }))
}

/// `r14`, or `r14 to r16`.
fn records(first: &Batch, last: &Batch) -> String {
    let name = |record: Option<RecordRef>| record.map(words::record).unwrap_or_default();
    let (from, to) = (name(first.record_refs().next()), name(last.record_refs().last()));
    if from == to { from } else { format!("{from} to {to}") }
}
