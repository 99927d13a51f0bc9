//! Reads what operators have on their screens, and writes the cluster that it describes as a scenario.
//!
//! [`read`] gives a [`Reading`]: what the text says, and nothing more. [`Cluster::assume`] fills the gaps, naming each
//! assumption, and [`Cluster::scenario`] writes the result.
//!
//! ```
//! use isrlab_import::{Choices, Cluster, Source, read};
//!
//! let text = "Topic: orders Partition: 0 Leader: 2 Replicas: 1,2,3 Isr: 2,3\n";
//! let reading = read(&[Source { name: "", text }]);
//! let cluster = Cluster::assume(&reading, &Choices::default()).unwrap();
//! assert!(cluster.scenario().contains("partition orders-0 leader=2 isr=2,3"));
//! ```

mod assume;
mod checks;
mod client;
mod decode;
mod doubts;
mod json;
mod keys;
mod lines;
mod mentions;
mod notebook;
mod plan;
mod prefix;
mod read;
mod reading;
mod shapes;
mod tree;

pub use assume::{Choices, VoterChoice, parse_version};
pub use client::{Client, Library};
pub use decode::decode;
pub use doubts::{Gap, Missing, Unused, Whose, Why};
pub use isrlab_cluster::words::acks as acks_name;
pub use isrlab_cluster::words::{join_ids, some_of};
pub use isrlab_cluster::{About, Assumption, Cluster, ClusterPartition, ClusterProducer, ClusterTopic, Origin};
pub use keys::{MIN_ISR, UNCLEAN, is_rack_name};
pub use lines::raw_lines;
pub use plan::{Planned, add_plan};
pub use read::{MOST_BYTES, Source, read};
pub use reading::*;

/// What to say when a [`Reading`] is empty.
pub const NOTHING_UNDERSTOOD: &str = "Nothing here describes a Kafka cluster. Expected the output of kafka-topics.sh \
    --describe, kcat -L, kafka-configs.sh or kafka-metadata-quorum.sh, reassignment JSON, broker or producer settings, \
    commands that create topics, or what deploys the cluster: a compose file, Strimzi or Confluent resources, Helm \
    values, Terraform or an Ansible inventory.";
