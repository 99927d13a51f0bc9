//! One paste: read once, then audited under the user's choices and asked about.

use isrlab_audit::{Audit, Outage, PartitionRef};
use isrlab_engine::BrokerIx;
use isrlab_import::{Choices, Cluster, Reading, Source, decode, read};
use serde_json::{Value, json};
use wasm_bindgen::prelude::*;

use crate::summary;

#[wasm_bindgen]
#[derive(Default)]
pub struct Session {
    /// Names and texts that are not read yet.
    sources: Vec<(String, String)>,
    reading: Reading,
    audit: Option<Audit>,
    /// The last set of brokers that the user picked.
    picked: Outage,
}

#[wasm_bindgen]
impl Session {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    /// The text in the paste box has no name.
    pub fn add(&mut self, name: String, bytes: &[u8]) {
        self.sources.push((name, decode(bytes).into_owned()));
    }

    pub fn read(&mut self) {
        let sources = std::mem::take(&mut self.sources);
        self.reading = read(&sources.iter().map(|(name, text)| Source { name, text }).collect::<Vec<_>>());
    }

    /// `choices` has a `KEY=VALUE` on each line. One that does not fit is reported, and the others still count.
    pub fn audit(&mut self, choices: &str) -> String {
        self.audit = None;
        let (cluster, refused) = self.assume(choices);
        let mut answer = json!({"read": summary::reading(&self.reading), "refused": refused});
        match cluster {
            Ok(cluster) => answer["audit"] = summary::audit(self.audit.insert(Audit::new(cluster))),
            Err(error) => answer["error"] = error.into(),
        }
        answer.to_string()
    }

    /// The loss of the brokers with these ids.
    pub fn pick(&mut self, ids: &[u32]) -> String {
        let answer = self.audit.as_ref().and_then(|audit| {
            let brokers: Vec<BrokerIx> = ids.iter().filter_map(|&id| audit.cluster.broker(id)).collect();
            let rack = audit.failures.iter().find(|outage| outage.rack.is_some() && outage.brokers == brokers);
            self.picked = rack.filter(|_| brokers.len() > 1).cloned().unwrap_or_else(|| audit.outage(&brokers));
            (!brokers.is_empty()).then(|| summary::outage(audit, &self.picked))
        });
        Value::from(answer).to_string()
    }

    /// The scenario of `whole`, of the `weakest` partition, of `finding/N`, or of `partition/TOPIC/INDEX` in the picked outage.
    pub fn scenario(&self, key: &str) -> Option<String> {
        let audit = self.audit.as_ref()?;
        match key.split('/').collect::<Vec<_>>()[..] {
            ["finding", index] => Some(audit.finding_scenario(audit.findings.get(index.parse::<usize>().ok()?)?)),
            ["partition", topic, index] => {
                let at = PartitionRef { topic: topic.parse().ok()?, index: index.parse().ok()? };
                let is_listed = self.picked.headings().iter().any(|(_, list)| list.contains(&at));
                let is_moved = self.picked.new_leaders.iter().any(|moved| moved.0 == at);
                (is_listed || is_moved).then(|| audit.outage_scenario(&self.picked, at))
            }
            ["weakest"] => Some(audit.weakest_scenario()),
            _ => Some(audit.cluster.scenario()),
        }
    }
}

impl Session {
    fn assume(&self, lines: &str) -> (Result<Cluster, String>, Option<String>) {
        let (mut choices, mut refused) = (Choices::default(), None);
        for (key, value) in lines.lines().filter_map(|line| line.split_once('=')) {
            refused = choices.set(key, value).err().or(refused);
        }
        let chosen = Cluster::assume(&self.reading, &choices);
        if chosen.is_ok() {
            return (chosen, refused);
        }
        let Ok(plain) = Cluster::assume(&self.reading, &Choices::default()) else { return (chosen, None) };
        // Choices about brokers that an earlier paste had are no mistake.
        choices.racks.retain(|&id, _| plain.broker(id).is_some());
        choices.down.retain(|&id, _| plain.broker(id).is_some());
        let error = match Cluster::assume(&self.reading, &choices) {
            Ok(cluster) => return (Ok(cluster), refused),
            Err(error) => error,
        };
        choices.racks.retain(|_, rack| rack.is_empty() || isrlab_import::is_rack_name(rack));
        let fitting = Cluster::assume(&self.reading, &choices);
        let fitting = fitting.or_else(|_| Cluster::assume(&self.reading, &Choices { voters: None, ..choices }));
        (Ok(fitting.unwrap_or(plain)), Some(error))
    }
}
