//! A message's fields, under the names that Kafka's protocol gives them.

use isrlab_engine::{
    Acks, Batch, BrokerIx, CommittedOffset, ConsumerIx, ErrorCode, FetchOutcome, Flight, LeaderHint, MILLISECOND, Node,
    PartitionIx, Payload, RecordRef, Request, Response, Spec,
};
use isrlab_scenario::names;

use super::sheet::Sheet;
use crate::run::{Clock, Run};
use crate::words;

/// Of a message that carries several partitions, it shows the given one.
pub fn message(spec: &Spec, flight: &Flight, partition: PartitionIx) -> Vec<Sheet> {
    sheets(spec, flight, partition, Clock::default())
}

impl Run {
    /// [`message`], by the run's own clock.
    pub fn inspect_message(&self, flight: &Flight, partition: PartitionIx) -> Vec<Sheet> {
        sheets(self.spec(), flight, partition, Clock::of(self))
    }
}

fn sheets(spec: &Spec, flight: &Flight, partition: PartitionIx, clock: Clock) -> Vec<Sheet> {
    let mut fields = Fields { spec, partition, sheet: Sheet::default() };
    let title = match &flight.payload {
        Payload::Connect => "TCP connect (SYN)".into(),
        Payload::Accept => "TCP accept (SYN-ACK)".into(),
        Payload::Reset => "TCP close or reset".into(),
        Payload::Request(request) => format!("{} request", fields.request(request)),
        Payload::Response(response) => format!("{} response", fields.response(response)),
    };
    let exact = |time| clock.tell_exactly(time);
    let end = match flight.dropped_by {
        Some(line) => format!("It never arrives, because of line {line}"),
        None => format!("It arrives at {}", exact(flight.arrives)),
    };
    let (from, to) = (words::node(spec, flight.from), words::node(spec, flight.to));
    let subtitle = format!("from {from} to {to}, sent at {}. {end}.", exact(flight.sent));
    vec![Sheet { rows: fields.sheet.rows, ..Sheet::new(title, subtitle) }]
}

struct Fields<'a> {
    spec: &'a Spec,
    partition: PartitionIx,
    sheet: Sheet,
}

impl Fields<'_> {
    fn number(&mut self, name: &str, value: i64) {
        self.sheet.row(name, &value);
    }

    fn broker(&mut self, name: &str, broker: Option<BrokerIx>) {
        self.sheet.row(name, &broker.map_or("-1".into(), |broker| names::node(self.spec, Node::Broker(broker))));
    }

    fn error(&mut self, error: Option<ErrorCode>) {
        self.sheet.row("error_code", &error.map_or("NONE", ErrorCode::name));
    }

    fn hint(&mut self, hint: Option<LeaderHint>) {
        if let Some(hint) = hint {
            self.broker("current_leader.leader_id", Some(hint.leader));
            self.number("current_leader.leader_epoch", hint.leader_epoch.into());
        }
    }

    /// Names the partition, and says how many others the message has.
    fn partition(&mut self, is_there: bool, of: usize) {
        let name = names::partition(self.spec, self.partition);
        self.sheet.row(
            "partitions",
            &match (is_there, of) {
                (_, 0) => "none has news".into(),
                (true, 1) => name,
                (true, _) => format!("{name} and {} more", of - 1),
                (false, _) => format!("{of}, but not {name}"),
            },
        );
    }

    fn records(&mut self, batches: &[&Batch]) {
        let name =
            |batch: &Batch, id: Option<&u32>| id.map(|&id| words::record(RecordRef { producer: batch.producer, id }));
        let first = batches.first().and_then(|batch| name(batch, batch.records.first()));
        let last = batches.last().and_then(|batch| name(batch, batch.records.last()));
        let count: usize = batches.iter().map(|batch| batch.records.len()).sum();
        self.sheet.row(
            "records",
            &match first.zip(last) {
                None => "none".into(),
                _ if batches[0].commit.is_some() => words::count(count, "commit"),
                Some((only, _)) if count == 1 => only,
                Some((first, last)) => format!("{count}: {first} to {last}"),
            },
        );
    }

    fn request(&mut self, request: &Request) -> &'static str {
        match *request {
            Request::ApiVersions => "ApiVersions",
            Request::Metadata => "Metadata",
            Request::Produce(ref produce) => {
                self.sheet.row("acks", &if produce.acks == Acks::All { "-1 (all)" } else { words::acks(produce.acks) });
                self.number("timeout_ms", produce.timeout / MILLISECOND);
                let ours = produce.batches.iter().find(|(partition, _)| *partition == self.partition);
                self.partition(ours.is_some(), produce.batches.len());
                if let Some((_, batch)) = ours {
                    self.records(&[batch]);
                    self.number("producer_epoch", batch.sequence.map_or(-1, |it| it.producer_epoch.into()));
                    self.number("base_sequence", batch.sequence.map_or(-1, |it| it.first.into()));
                }
                "Produce"
            }
            Request::Fetch(ref fetch) => {
                self.broker("replica_id", fetch.replica.map(|(broker, _)| broker));
                self.number("replica_epoch", fetch.replica.map_or(-1, |(_, epoch)| epoch.into()));
                self.number("max_wait_ms", fetch.max_wait / MILLISECOND);
                self.number("min_bytes", fetch.min_bytes as i64);
                let ours = fetch.partitions.iter().find(|it| it.partition == self.partition);
                self.partition(ours.is_some(), fetch.partitions.len());
                if let Some(ours) = ours {
                    self.number("fetch_offset", ours.fetch_offset);
                    self.number("current_leader_epoch", ours.current_leader_epoch.into());
                    self.number("last_fetched_epoch", ours.last_fetched_epoch.unwrap_or(-1).into());
                }
                "Fetch"
            }
            Request::OffsetForLeaderEpoch { partition, current_leader_epoch, leader_epoch } => {
                self.partition(partition == self.partition, 1);
                self.number("current_leader_epoch", current_leader_epoch.into());
                self.number("leader_epoch", leader_epoch.into());
                "OffsetForLeaderEpoch"
            }
            Request::ListOffsets { partition, current_leader_epoch, latest } => {
                self.partition(partition == self.partition, 1);
                self.number("current_leader_epoch", current_leader_epoch.into());
                self.sheet.row("timestamp", &if latest { "-1 (latest)" } else { "-2 (earliest)" });
                "ListOffsets"
            }
            Request::BrokerRegistration { broker, previous_broker_epoch, .. } => {
                self.broker("broker_id", Some(broker));
                self.number("previous_broker_epoch", previous_broker_epoch.unwrap_or(-1).into());
                "BrokerRegistration"
            }
            Request::BrokerHeartbeat(heartbeat) => {
                self.broker("broker_id", Some(heartbeat.broker));
                self.number("broker_epoch", heartbeat.broker_epoch.into());
                self.number("current_metadata_offset", heartbeat.metadata_offset);
                self.sheet.row("want_fence", &heartbeat.want_fence);
                self.sheet.row("want_shut_down", &heartbeat.want_shut_down);
                "BrokerHeartbeat"
            }
            Request::AlterPartition { broker, broker_epoch, ref proposals } => {
                self.broker("broker_id", Some(broker));
                self.number("broker_epoch", broker_epoch.into());
                let ours = proposals.iter().find(|it| it.partition == self.partition);
                self.partition(ours.is_some(), proposals.len());
                if let Some(ours) = ours {
                    let isr: Vec<_> = ours.isr.iter().map(|(member, _)| *member).collect();
                    self.sheet.row("new_isr", &words::members(self.spec, &isr));
                    self.number("leader_epoch", ours.leader_epoch.into());
                    self.number("partition_epoch", ours.partition_epoch.into());
                }
                "AlterPartition"
            }
            Request::OffsetCommit { ref commit, .. } => {
                self.group(commit.consumer);
                self.offsets(&commit.offsets);
                "OffsetCommit"
            }
            Request::OffsetFetch { consumer } => {
                self.group(consumer);
                "OffsetFetch"
            }
            Request::MetadataLogFetch { offset } => {
                self.sheet.row("partitions", &"__cluster_metadata-0");
                self.number("fetch_offset", offset);
                "Fetch"
            }
        }
    }

    /// The error code, and the value if there is one.
    fn result(&mut self, name: &str, result: Result<i64, ErrorCode>) {
        self.error(result.err());
        result.into_iter().for_each(|value| self.number(name, value));
    }

    fn group(&mut self, consumer: ConsumerIx) {
        self.sheet
            .row("group_id", &self.spec.consumers[consumer.index()].config.group_id.as_deref().unwrap_or_default());
    }

    fn offsets(&mut self, offsets: &[Option<CommittedOffset>]) {
        let offsets: Vec<String> = offsets.iter().map(|it| it.map_or(-1, |it| it.offset).to_string()).collect();
        self.sheet.row("committed_offset", &words::list(&offsets));
    }

    fn metadata(&mut self, image: &isrlab_engine::Image) {
        let state = image.partition(self.partition);
        self.broker("leader_id", state.leader);
        self.number("leader_epoch", state.leader_epoch.into());
        self.sheet.row("isr_nodes", &words::members(self.spec, &state.isr));
    }

    fn response(&mut self, response: &Response) -> &'static str {
        match response {
            Response::ApiVersions => "ApiVersions",
            Response::OffsetCommit(result) => {
                self.error(result.err());
                "OffsetCommit"
            }
            Response::OffsetFetch(result) => {
                self.error(result.as_ref().err().copied());
                result.iter().for_each(|offsets| self.offsets(offsets));
                "OffsetFetch"
            }
            Response::Metadata(image) => {
                self.partition(true, 1);
                self.metadata(image);
                "Metadata"
            }
            Response::Produce(results) => {
                let ours = results.iter().find(|it| it.partition == self.partition);
                self.partition(ours.is_some(), results.len());
                if let Some(ours) = ours {
                    self.result("base_offset", ours.result);
                    self.hint(ours.hint);
                }
                "Produce"
            }
            Response::Fetch(results) => {
                let ours = results.iter().find(|it| it.partition == self.partition);
                self.partition(ours.is_some(), results.len());
                ours.into_iter().for_each(|ours| self.fetched(&ours.outcome));
                "Fetch"
            }
            Response::OffsetForLeaderEpoch(_, result) => {
                self.result("end_offset", result.map(|(_, end)| end.map_or(-1, |end| end.end_offset)));
                "OffsetForLeaderEpoch"
            }
            Response::ListOffsets(_, result) => {
                self.result("offset", *result);
                "ListOffsets"
            }
            Response::BrokerRegistration(result) => {
                self.result("broker_epoch", result.map(i64::from));
                "BrokerRegistration"
            }
            Response::BrokerHeartbeat(result) => {
                self.error(result.err());
                if let Ok(result) = result {
                    self.sheet.row("is_caught_up", &result.is_caught_up);
                    self.sheet.row("is_fenced", &result.is_fenced);
                    self.sheet.row("should_shut_down", &result.should_shut_down);
                }
                "BrokerHeartbeat"
            }
            Response::AlterPartition(Err(error)) => {
                self.error(Some(*error));
                "AlterPartition"
            }
            Response::AlterPartition(Ok(results)) => {
                let ours = results.iter().find(|it| it.partition == self.partition);
                self.partition(ours.is_some(), results.len());
                if let Some(ours) = ours {
                    self.result("partition_epoch", ours.result.as_ref().map(|it| it.1.into()).map_err(|error| *error));
                    ours.result.iter().for_each(|(isr, _)| self.sheet.row("isr", &words::members(self.spec, isr)));
                }
                "AlterPartition"
            }
            Response::MetadataLogFetch(result) => {
                self.sheet.row("partitions", &"__cluster_metadata-0");
                self.error(result.is_err().then_some(ErrorCode::NotLeaderOrFollower));
                if let Ok(Some(image)) = result {
                    self.number("high_watermark", image.offset);
                    self.sheet.row(
                        "records",
                        &format!("the changes that leave {} as below", names::partition(self.spec, self.partition)),
                    );
                    self.metadata(image);
                }
                "Fetch"
            }
        }
    }

    fn fetched(&mut self, outcome: &FetchOutcome) {
        match outcome {
            FetchOutcome::Records { high_watermark, log_start_offset, batches } => {
                self.result("high_watermark", Ok(*high_watermark));
                self.number("log_start_offset", *log_start_offset);
                self.records(&batches.iter().map(|batch| &*batch.batch).collect::<Vec<_>>());
                batches.first().into_iter().for_each(|first| self.number("base_offset", first.base_offset));
            }
            FetchOutcome::OldBytes(part) => {
                self.error(None);
                self.sheet.row(
                    "records",
                    &format!("{} of what the partition held at time 0", words::size(part.end - part.start)),
                );
            }
            FetchOutcome::Diverging(end) => {
                self.result("diverging_epoch.epoch", Ok(end.epoch.into()));
                self.number("diverging_epoch.end_offset", end.end_offset);
            }
            FetchOutcome::OutOfRange { .. } => self.error(Some(ErrorCode::OffsetOutOfRange)),
            FetchOutcome::Error(error, hint) => {
                self.error(Some(*error));
                self.hint(*hint);
            }
        }
    }
}
