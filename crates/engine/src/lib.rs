//! A deterministic, message-level simulation of Kafka replication.
