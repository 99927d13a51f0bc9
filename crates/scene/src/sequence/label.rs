//! What a message is called in the sequence diagram, and how much it matters to the partition.

use isrlab_analysis::{Run, words};
use isrlab_engine::{BrokerIx, ErrorCode, FetchOutcome, Flight, Offset, PartitionIx, Payload, Request, Response};

use crate::moment::epoch_tone;
use crate::record_names::records;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Label {
    pub text: String,
    pub tone: &'static str,
    pub weight: Weight,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Weight {
    /// A poll, heartbeat or handshake that changes nothing.
    Idle,
    /// News, unless its sender said the same last time.
    Repeatable,
    News,
}

fn label(weight: Weight, tone: &'static str, text: impl Into<String>) -> Label {
    Label { text: text.into(), tone, weight }
}

fn idle(text: &str) -> Label {
    label(Weight::Idle, "plain", text)
}

fn refusal(error: ErrorCode) -> Label {
    label(Weight::Repeatable, "bad", words::error(error))
}

/// `None` for a message that is only about other partitions. `asked` is the message that it answers, if that is known.
pub(super) fn of(run: &Run, partition: PartitionIx, flight: &Flight, asked: Option<&Payload>) -> Option<Label> {
    Some(match (&flight.payload, asked) {
        (Payload::Connect, _) => idle("connect"),
        (Payload::Accept, _) => idle("connected"),
        (Payload::Reset, Some(Payload::Connect)) => label(Weight::Repeatable, "bad", "connection refused"),
        (Payload::Reset, _) => label(Weight::Repeatable, "warn", "connection closed"),
        (Payload::Request(request), _) => of_request(run, partition, request)?,
        (Payload::Response(response), _) => of_response(run, partition, response, asked)?,
    })
}

fn of_request(run: &Run, ours: PartitionIx, request: &Request) -> Option<Label> {
    let spec = run.spec();
    let asks = |tone, text: &str| label(Weight::Repeatable, tone, text);
    Some(match request {
        Request::Produce(produce) => {
            let (_, batch) = produce.batches.iter().find(|(to, _)| *to == ours)?;
            label(Weight::News, "info", format!("produce {}", records(run, batch, batch)))
        }
        Request::Fetch(fetch) => {
            let asked = fetch.partitions.iter().find(|it| it.partition == ours)?;
            asks("plain", &format!("fetch from offset {}", asked.fetch_offset))
        }
        Request::OffsetCommit { .. } => asks("plain", "commit offsets"),
        Request::OffsetFetch { .. } => label(Weight::News, "plain", "fetch committed offsets"),
        Request::AlterPartition { proposals, .. } => {
            let isr = &proposals.iter().find(|it| it.partition == ours)?.isr;
            let members: Vec<BrokerIx> = isr.iter().map(|&(broker, _)| broker).collect();
            label(Weight::News, "control", format!("propose ISR {}", words::short_members(spec, &members)))
        }
        &Request::OffsetForLeaderEpoch { partition, leader_epoch, .. } => {
            (partition == ours).then(|| asks("plain", &format!("where does epoch {leader_epoch} end?")))?
        }
        &Request::ListOffsets { partition, latest, .. } => {
            (partition == ours).then(|| asks("plain", if latest { "latest offset?" } else { "earliest offset?" }))?
        }
        Request::BrokerRegistration { .. } => asks("control", "register"),
        Request::BrokerHeartbeat(heartbeat) if heartbeat.want_shut_down => asks("control", "may I shut down?"),
        Request::BrokerHeartbeat(_) => idle("heartbeat"),
        Request::Metadata => idle("who leads?"),
        Request::MetadataLogFetch { .. } => idle("poll metadata"),
        Request::ApiVersions => idle("API versions?"),
    })
}

fn of_response(run: &Run, ours: PartitionIx, response: &Response, asked: Option<&Payload>) -> Option<Label> {
    let spec = run.spec();
    let tells = |tone, text: &str| label(Weight::Repeatable, tone, text);
    Some(match response {
        Response::OffsetCommit(Err(error)) | Response::OffsetFetch(Err(error)) => refusal(*error),
        Response::OffsetCommit(Ok(())) => tells("good", "committed"),
        Response::OffsetFetch(Ok(_)) => label(Weight::News, "good", "committed offsets"),
        Response::Produce(results) => match results.iter().find(|it| it.partition == ours)?.result {
            Ok(offset) => label(Weight::News, "good", format!("ack, offset {offset}")),
            Err(error) => label(Weight::News, "bad", words::error(error)),
        },
        Response::Fetch(results) => {
            let known = match asked {
                Some(Payload::Request(Request::Fetch(fetch))) => {
                    fetch.partitions.iter().find(|it| it.partition == ours)
                }
                _ => None,
            };
            match results.iter().find(|it| it.partition == ours) {
                Some(result) => of_fetched(run, &result.outcome, known.map(|it| it.known_high_watermark)),
                // A reply may be resent long after its request, which is then out of sight.
                None if known.is_some() || asked.is_none() && results.is_empty() => idle("nothing new"),
                None => return None,
            }
        }
        Response::AlterPartition(Ok(results)) => match &results.iter().find(|it| it.partition == ours)?.result {
            Ok((isr, _)) => label(Weight::News, "control", format!("ISR is {}", words::short_members(spec, isr))),
            Err(error) => refusal(*error),
        },
        Response::OffsetForLeaderEpoch(partition, _) | Response::ListOffsets(partition, _) if *partition != ours => {
            return None;
        }
        Response::OffsetForLeaderEpoch(_, Ok((_, Some(end)))) => {
            tells("plain", &format!("epoch {} ends at offset {}", end.epoch, end.end_offset))
        }
        Response::OffsetForLeaderEpoch(_, Ok((_, None))) => tells("plain", "no such epoch"),
        Response::ListOffsets(_, Ok(offset)) => tells("plain", &format!("offset {offset}")),
        Response::Metadata(image) => match image.partition(ours).leader {
            Some(leader) => tells("plain", &format!("{} leads", words::broker(spec, leader))),
            None => tells("warn", "no leader"),
        },
        Response::BrokerRegistration(Ok(_)) => tells("control", "registered"),
        Response::BrokerHeartbeat(Ok(state)) if state.should_shut_down => tells("control", "you may shut down"),
        Response::BrokerHeartbeat(Ok(state)) if state.is_fenced => tells("warn", "you are fenced"),
        Response::BrokerHeartbeat(Ok(_)) => idle("heartbeat ok"),
        Response::MetadataLogFetch(Ok(Some(_))) => label(Weight::News, "control", "new metadata"),
        Response::MetadataLogFetch(Ok(None)) => idle("nothing new"),
        Response::MetadataLogFetch(Err(_)) => refusal(ErrorCode::NotController),
        Response::ApiVersions => idle("API versions"),
        Response::AlterPartition(Err(error))
        | Response::OffsetForLeaderEpoch(_, Err(error))
        | Response::ListOffsets(_, Err(error))
        | Response::BrokerRegistration(Err(error))
        | Response::BrokerHeartbeat(Err(error)) => refusal(*error),
    })
}

/// `known` is the high watermark that the fetcher was last told.
fn of_fetched(run: &Run, outcome: &FetchOutcome, known: Option<Offset>) -> Label {
    match outcome {
        FetchOutcome::Records { batches, high_watermark, .. } => match (batches.first(), batches.last()) {
            (Some(first), Some(last)) => {
                let text = format!("{}, HW {high_watermark}", records(run, &first.batch, &last.batch));
                label(Weight::News, epoch_tone(last.leader_epoch), text)
            }
            _ if known == Some(*high_watermark) => idle("nothing new"),
            _ => label(Weight::Repeatable, "good", format!("HW {high_watermark}")),
        },
        FetchOutcome::OldBytes(_) => label(Weight::Repeatable, "plain", "older data"),
        FetchOutcome::Diverging(end) => label(Weight::News, "bad", format!("diverged at offset {}", end.end_offset)),
        FetchOutcome::OutOfRange { .. } => refusal(ErrorCode::OffsetOutOfRange),
        FetchOutcome::Error(error, _) => refusal(*error),
    }
}
