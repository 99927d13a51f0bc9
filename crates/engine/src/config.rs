//! Kafka's settings as the engine reads them, with each version's defaults. Spans are in microseconds.

use crate::batch::lone_record_upper_bound;
use crate::ids::{MILLISECOND, NEVER, SECOND, Time};

/// How many of a producer's batches a replica remembers, and so how many may be in flight with idempotence.
pub(crate) const REMEMBERED_BATCHES: usize = 5;

/// The Kafka release whose rules apply.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Version {
    V3_6,
    V3_9,
    #[default]
    V4_4,
}

impl Version {
    /// Whether eligible leader replicas (KIP-966) exist.
    pub fn has_elr(self) -> bool {
        self >= Self::V4_4
    }

    /// Whether the high watermark stands still below min ISR, and min ISR is capped at the replica count.
    pub fn has_strict_min_isr(self) -> bool {
        self >= Self::V3_9
    }

    /// Whether the controller acts on `unclean.leader.election.enable`.
    pub fn has_automatic_unclean_election(self) -> bool {
        self >= Self::V3_9
    }

    /// Whether an error names the new leader (KIP-951) and client backoffs grow (KIP-580).
    pub(crate) fn has_leader_hints(self) -> bool {
        self >= Self::V3_9
    }

    /// Whether a quorum leader that loses its majority resigns.
    pub(crate) fn has_check_quorum(self) -> bool {
        self >= Self::V3_9
    }

    /// Whether a failed heartbeat is tried again an interval later; before, after 100 ms and then ever longer.
    pub(crate) fn has_steady_heartbeats(self) -> bool {
        self >= Self::V3_9
    }

    /// Whether sessions are checked on a period and outlive fencing; before, each ended exactly on time.
    pub(crate) fn has_session_tracker(self) -> bool {
        self >= Self::V4_4
    }

    /// Whether the controller's election tasks run on a fixed period; before, a timer began when there was a need.
    pub(crate) fn has_periodic_elections(self) -> bool {
        self >= Self::V4_4
    }

    /// Whether a batch that is too large even after a split is halved; before, it was sent again whole until it expired.
    pub fn halves_large_batches(self) -> bool {
        self >= Self::V4_4
    }

    /// Whether a commit is written even below min ISR, and then waits for the high watermark.
    pub(crate) fn has_coordinator_runtime(self) -> bool {
        self >= Self::V4_4
    }

    /// Whether a mirror also writes an offset sync each time that it saves its place.
    pub(crate) fn syncs_at_offset_flush(self) -> bool {
        self >= Self::V3_9
    }

    /// Whether a client that can reach no known broker returns to `bootstrap.servers`.
    pub(crate) fn has_rebootstrap(self) -> bool {
        self >= Self::V4_4
    }
}

/// Settings of every broker and controller.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ClusterConfig {
    /// What a topic has unless it overrides it.
    pub topic_defaults: TopicConfig,
    /// `eligible.leader.replicas.version` is 1.
    pub elr_enabled: bool,
    pub replica_lag_time_max: Time,
    /// The rule retired in 0.9: when set, it replaces the time-based one.
    pub replica_lag_max_messages: Option<u64>,
    pub replica_fetch_wait_max: Time,
    pub replica_fetch_min_bytes: u64,
    pub replica_fetch_max_bytes: u64,
    pub replica_fetch_response_max_bytes: u64,
    pub replica_fetch_backoff: Time,
    pub num_replica_fetchers: u32,
    pub replica_high_watermark_checkpoint_interval: Time,
    pub request_timeout: Time,
    pub socket_connection_setup_timeout: Time,
    pub socket_connection_setup_timeout_max: Time,
    pub controller_socket_timeout: Time,
    pub broker_heartbeat_interval: Time,
    pub broker_session_timeout: Time,
    pub initial_broker_registration_timeout: Time,
    pub controlled_shutdown_enable: bool,
    pub auto_leader_rebalance_enable: bool,
    pub leader_imbalance_check_interval: Time,
    pub unclean_leader_election_interval: Time,
    pub controller_quorum_fetch_timeout: Time,
    pub controller_quorum_election_timeout: Time,
    pub log_retention_check_interval: Time,
    pub offsets_topic_num_partitions: u32,
    pub offsets_topic_replication_factor: u32,
}

impl ClusterConfig {
    pub fn defaults(version: Version) -> Self {
        Self {
            topic_defaults: TopicConfig::default(),
            elr_enabled: version.has_elr(),
            replica_lag_time_max: 30 * SECOND,
            replica_lag_max_messages: None,
            replica_fetch_wait_max: 500 * MILLISECOND,
            replica_fetch_min_bytes: 1,
            replica_fetch_max_bytes: 1 << 20,
            replica_fetch_response_max_bytes: 10 << 20,
            replica_fetch_backoff: SECOND,
            num_replica_fetchers: 1,
            replica_high_watermark_checkpoint_interval: 5 * SECOND,
            request_timeout: 30 * SECOND,
            socket_connection_setup_timeout: 10 * SECOND,
            socket_connection_setup_timeout_max: 30 * SECOND,
            controller_socket_timeout: 30 * SECOND,
            broker_heartbeat_interval: 2 * SECOND,
            broker_session_timeout: 9 * SECOND,
            initial_broker_registration_timeout: 60 * SECOND,
            controlled_shutdown_enable: true,
            auto_leader_rebalance_enable: true,
            leader_imbalance_check_interval: 300 * SECOND,
            unclean_leader_election_interval: 300 * SECOND,
            controller_quorum_fetch_timeout: 2 * SECOND,
            controller_quorum_election_timeout: SECOND,
            log_retention_check_interval: 300 * SECOND,
            offsets_topic_num_partitions: 50,
            offsets_topic_replication_factor: 3,
        }
    }

    /// How often a leader looks for lagging followers. It is half the lag limit, so a follower leaves between one and
    /// one and a half limits after it was last caught up.
    pub fn isr_check_period(&self) -> Time {
        let checks_per_limit = if self.replica_lag_max_messages.is_some() { 1 } else { 2 };
        (self.replica_lag_time_max / checks_per_limit).max(MILLISECOND)
    }

    /// How long a broker waits for the answer to a heartbeat or a registration.
    pub fn heartbeat_timeout(&self, version: Version) -> Time {
        if version.has_steady_heartbeats() { self.broker_heartbeat_interval } else { self.broker_session_timeout / 2 }
    }
}

/// The settings in force for one topic.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TopicConfig {
    pub min_insync_replicas: u32,
    pub unclean_leader_election_enable: bool,
    pub flush_messages: u64,
    /// `flush.ms`.
    pub flush_interval: Time,
    /// The largest batch that a leader takes. A broker calls its default `message.max.bytes`.
    pub max_message_bytes: u32,
    /// `retention.ms`; `NEVER` for -1.
    pub retention_time: Time,
    /// For each partition; `None` for -1.
    pub retention_bytes: Option<u64>,
    pub segment_bytes: u64,
    /// `segment.ms`.
    pub segment_time: Time,
}

impl Default for TopicConfig {
    fn default() -> Self {
        Self {
            min_insync_replicas: 1,
            unclean_leader_election_enable: false,
            flush_messages: i64::MAX as u64,
            flush_interval: NEVER,
            max_message_bytes: 1_048_588,
            retention_time: 7 * 86_400 * SECOND,
            retention_bytes: None,
            segment_bytes: 1 << 30,
            segment_time: 7 * 86_400 * SECOND,
        }
    }
}

impl TopicConfig {
    /// Each of its values as a setting.
    pub fn settings(self) -> impl Iterator<Item = TopicSetting> {
        [
            TopicSetting::MinInsyncReplicas(self.min_insync_replicas),
            TopicSetting::UncleanLeaderElectionEnable(self.unclean_leader_election_enable),
            TopicSetting::FlushMessages(self.flush_messages),
            TopicSetting::FlushInterval(self.flush_interval),
            TopicSetting::MaxMessageBytes(self.max_message_bytes),
            TopicSetting::RetentionTime(self.retention_time),
            TopicSetting::RetentionBytes(self.retention_bytes),
            TopicSetting::SegmentBytes(self.segment_bytes),
            TopicSetting::SegmentTime(self.segment_time),
        ]
        .into_iter()
    }

    /// These settings with `overrides` laid over them, later ones winning.
    pub fn with(mut self, overrides: &[TopicSetting]) -> Self {
        for setting in overrides {
            match *setting {
                TopicSetting::MinInsyncReplicas(n) => self.min_insync_replicas = n,
                TopicSetting::UncleanLeaderElectionEnable(on) => self.unclean_leader_election_enable = on,
                TopicSetting::FlushMessages(n) => self.flush_messages = n,
                TopicSetting::FlushInterval(span) => self.flush_interval = span,
                TopicSetting::MaxMessageBytes(bytes) => self.max_message_bytes = bytes,
                TopicSetting::RetentionTime(value) => self.retention_time = value,
                TopicSetting::RetentionBytes(value) => self.retention_bytes = value,
                TopicSetting::SegmentBytes(value) => self.segment_bytes = value,
                TopicSetting::SegmentTime(value) => self.segment_time = value,
            }
        }
        self
    }
}

/// One topic-level setting: an override on a topic, or a dynamic change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TopicSetting {
    MinInsyncReplicas(u32),
    UncleanLeaderElectionEnable(bool),
    FlushMessages(u64),
    FlushInterval(Time),
    MaxMessageBytes(u32),
    RetentionTime(Time),
    RetentionBytes(Option<u64>),
    SegmentBytes(u64),
    SegmentTime(Time),
}

/// Settings that producers and consumers share.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ClientConfig {
    pub request_timeout: Time,
    pub retry_backoff: Time,
    pub retry_backoff_max: Time,
    pub reconnect_backoff: Time,
    pub reconnect_backoff_max: Time,
    pub socket_connection_setup_timeout: Time,
    pub socket_connection_setup_timeout_max: Time,
    pub metadata_max_age: Time,
}

impl Default for ClientConfig {
    fn default() -> Self {
        Self {
            request_timeout: 30 * SECOND,
            retry_backoff: 100 * MILLISECOND,
            retry_backoff_max: SECOND,
            reconnect_backoff: 50 * MILLISECOND,
            reconnect_backoff_max: SECOND,
            socket_connection_setup_timeout: 10 * SECOND,
            socket_connection_setup_timeout_max: 30 * SECOND,
            metadata_max_age: 300 * SECOND,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Acks {
    Zero,
    One,
    All,
}

/// What the application does with a record that finally failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OnError {
    Drop,
    /// Keep it locally and send it again after a second.
    Queue,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ProducerConfig {
    pub client: ClientConfig,
    pub acks: Acks,
    /// As asked for; see [`ProducerConfig::is_idempotent`].
    pub enable_idempotence: bool,
    pub retries: u32,
    pub delivery_timeout: Time,
    pub linger: Time,
    pub batch_size: u64,
    pub max_in_flight_requests_per_connection: u32,
    pub max_block: Time,
    pub buffer_memory: u64,
    pub max_request_size: u64,
    pub record_size: u64,
    pub on_error: OnError,
}

impl ProducerConfig {
    pub fn defaults(version: Version) -> Self {
        Self {
            client: ClientConfig::default(),
            acks: Acks::All,
            enable_idempotence: true,
            retries: i32::MAX as u32,
            delivery_timeout: 120 * SECOND,
            linger: if version >= Version::V4_4 { 5 * MILLISECOND } else { 0 },
            batch_size: 16_384,
            max_in_flight_requests_per_connection: 5,
            max_block: 60 * SECOND,
            buffer_memory: 32 << 20,
            max_request_size: 1 << 20,
            record_size: 100,
            on_error: OnError::Drop,
        }
    }

    /// The client quietly gives up idempotence when the other settings rule it out.
    pub fn is_idempotent(&self) -> bool {
        self.enable_idempotence && self.acks == Acks::All && self.retries > 0
    }

    /// The setting that rules out the idempotence that this asks for, if one does. `is_explicit` says whether
    /// `enable.idempotence` was set, rather than left at its default.
    pub fn idempotence_conflict(&self, version: Version, is_explicit: bool) -> Option<IdempotenceConflict> {
        let has_too_many_in_flight = self.max_in_flight_requests_per_connection as usize > REMEMBERED_BATCHES;
        let (setting, is_refused) = match () {
            () if !self.enable_idempotence => return None,
            () if is_explicit && self.acks != Acks::All => ("acks", true),
            () if is_explicit && self.retries == 0 => ("retries", true),
            () if has_too_many_in_flight => {
                ("max.in.flight.requests.per.connection", is_explicit || version >= Version::V4_4)
            }
            () => return None,
        };
        Some(IdempotenceConflict { setting, is_refused })
    }

    /// The setting, with its value, for which `send()` refuses every record as too large, if there is one.
    pub(crate) fn exceeded_size_limit(&self) -> Option<(&'static str, u64)> {
        let limits = [("max.request.size", self.max_request_size), ("buffer.memory", self.buffer_memory)];
        limits.into_iter().find(|&(_, limit)| lone_record_upper_bound(self.record_size) > limit)
    }

    /// The client raises a delivery timeout that would end before one attempt could.
    pub fn effective_delivery_timeout(&self) -> Time {
        self.delivery_timeout.max(self.linger + self.client.request_timeout)
    }
}

/// A producer's setting that does not go with idempotence.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct IdempotenceConflict {
    /// Kafka's name for it.
    pub setting: &'static str,
    /// The client refuses to start. Otherwise it warns, and turns idempotence off.
    pub is_refused: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OffsetReset {
    Earliest,
    Latest,
    None,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ConsumerConfig {
    pub client: ClientConfig,
    pub fetch_min_bytes: u64,
    pub fetch_max_wait: Time,
    pub auto_offset_reset: OffsetReset,
    pub group_id: Option<String>,
    pub enable_auto_commit: bool,
    pub auto_commit_interval: Time,
}

impl Default for ConsumerConfig {
    fn default() -> Self {
        Self {
            client: ClientConfig::default(),
            fetch_min_bytes: 1,
            fetch_max_wait: 500 * MILLISECOND,
            auto_offset_reset: OffsetReset::Earliest,
            group_id: None,
            enable_auto_commit: true,
            auto_commit_interval: 5 * SECOND,
        }
    }
}
