//! Real Kafka settings that the simulation ignores. A name that ends in a dot stands for its whole family.

pub(super) const TOPIC: &str = "cleanup.policy compression. delete.retention.ms errors.deadletterqueue. \
    file.delete.delay.ms follower.replication.throttled.replicas index.interval.bytes internal. \
    leader.replication.throttled.replicas local.retention.bytes local.retention.ms max.compaction.lag.ms \
    max.decompressed.message.bytes message.downconversion.enable message.format.version \
    message.timestamp. min.cleanable.dirty.ratio min.compaction.lag.ms preallocate remote.copy.lag. remote.log. \
    remote.storage.enable segment.index.bytes segment.jitter.ms";

pub(super) const BROKER: &str = "add.partitions.to.txn. advertised.listeners allow.everyone.if.no.acl.found \
    alter.config.policy.class.name alter.log.dirs. authorizer.class.name auto.create.topics.enable background.threads \
    broker.id broker.id.generation.enable client.quota.callback.class compression. \
    connection.failed.authentication.delay.ms connections.max.reauth.ms control.plane.listener.name \
    controlled.shutdown.max.retries controlled.shutdown.retry.backoff.ms controller.listener.names \
    controller.performance. controller.quorum.append.linger.ms controller.quorum.auto.join.enable \
    controller.quorum.bootstrap.servers controller.quorum.election.backoff.max.ms controller.quorum.fetch.max.bytes \
    controller.quorum.fetch.snapshot.max.bytes controller.quorum.request.timeout.ms \
    controller.quorum.retry.backoff.ms controller.quorum.voters controller.quota. cordoned.log.dirs \
    create.topic.policy.class.name delegation.token. delete.records.purgatory.purge.interval.requests \
    delete.topic.enable early.start.listeners errors.deadletterqueue. fetch.max.bytes \
    fetch.purgatory.purge.interval.requests follower.fetch.last.tiered.offset.enable \
    follower.replication.throttled.rate group. inter.broker.listener.name inter.broker.protocol.version internal. \
    kafka.metrics. leader.imbalance.per.broker.percentage leader.replication.throttled.rate listener.name. \
    listener.security.protocol.map listeners log.cleaner. log.cleanup.policy log.dir log.dir.failure.timeout.ms \
    log.dirs log.flush.offset.checkpoint.interval.ms log.flush.scheduler.interval.ms \
    log.flush.start.offset.checkpoint.interval.ms log.index. log.initial.task.delay.ms log.local.retention. \
    log.message. log.preallocate log.remote.copy.lag. \
    log.retention.hours log.retention.minutes log.roll. \
    log.segment.delete.delay.ms max.connection.creation.rate max.connections max.connections. \
    max.decompressed.message.bytes max.incremental.fetch.session.cache.slots max.request.partition.size.limit \
    metadata.log. metadata.max.idle.interval.ms metadata.max.retention. metadata.version node.id \
    num.io.threads num.network.threads num.recovery.threads.per.data.dir num.replica.alter.log.dirs.threads \
    offset.metadata.max.bytes offsets. password.encoder. principal.builder.class process.roles \
    producer.id.expiration. producer.purgatory.purge.interval.requests queued.max.request.bytes queued.max.requests \
    quota.window. remote. replica.alter.log.dirs.io.max.bytes.per.second replica.selector.class \
    replica.socket.receive.buffer.bytes replication.quota. reserved.broker.max.id server.max.startup.time.ms share. \
    socket.listen.backlog.size socket.receive.buffer.bytes socket.request.max.bytes socket.send.buffer.bytes \
    super.users telemetry.max.bytes transaction. transactional.id.expiration.ms unstable. zookeeper.";

pub(super) const PRODUCER: &str = "buffer.memory.allocation.strategy compression. key.serializer \
    metadata.max.idle.ms partitioner. transaction. transactional.id value.serializer";

pub(super) const CONSUMER: &str = "allow.auto.create.topics check.crcs default.api.timeout.ms \
    exclude.internal.topics fetch.max.bytes group.instance.id group.protocol \
    group.remote.assignor heartbeat.interval.ms internal. key.deserializer max.partition.fetch.bytes \
    max.poll.interval.ms max.poll.records partition.assignment.strategy session.timeout.ms share. \
    value.deserializer";

pub(super) const CLIENT: &str = "bootstrap.resolve.timeout.ms bootstrap.servers client.dns.lookup client.id \
    client.rack enable.metrics.push interceptor.classes metadata.cluster.check.enable metadata.recovery. \
    receive.buffer.bytes send.buffer.bytes";

pub(super) const COMMON: &str = "auto.include.jmx.reporter config.providers config.providers. connections.max.idle.ms metric.reporters \
    metrics. sasl. security. ssl.";
