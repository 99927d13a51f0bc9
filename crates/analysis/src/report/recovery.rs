//! The report's `recovery`.

use isrlab_engine::{TopicIx, TopicKind};
use isrlab_scenario::RecoveryFigure;

use super::json::{self, Fields, field, nullable};
use crate::run::Run;

/// For each of the primary's topics that has a client.
pub(super) fn by_topic(run: &Run) -> Fields {
    let spec = run.spec();
    let mut has_client = vec![false; spec.topics.len()];
    spec.nodes().filter_map(|node| spec.topic_of_client(node)).for_each(|topic| has_client[topic.index()] = true);
    let topics =
        spec.topics.iter().enumerate().filter(|(index, topic)| has_client[*index] && topic.kind == TopicKind::Declared);
    let entry = |index| {
        let recovery = run.recovery(TopicIx::new(index));
        json::object(&RecoveryFigure::ALL.map(|(name, figure)| field(name, &nullable(recovery.figure(figure)))))
    };
    topics.map(|(index, topic)| (topic.name.clone(), entry(index))).collect()
}
