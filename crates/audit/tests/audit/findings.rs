//! Which findings a cluster gets, and that their scenarios show them.

use std::collections::BTreeSet;

use crate::{Dice, audit, holds};

fn codes(text: &str) -> Vec<String> {
    let audit = audit(text);
    audit.findings.iter().map(|finding| format!("{} {:?}", finding.code.name(), finding.partitions)).collect()
}

#[test]
fn the_recommended_set_up_has_none() {
    let racks = "broker 1 rack=a\nbroker 2 rack=b\nbroker 3 rack=c\n";
    assert_eq!(codes(&format!("{racks}topic t replicas=1,2,3 min.insync.replicas=2\nproducer app\n")), [""; 0]);
}

#[test]
fn they_come_worst_first_and_name_their_partitions() {
    let text = "broker 1 rack=a\nbroker 2 rack=a\nbroker 3 rack=b\nbroker 4 rack=b\ndown 4
        topic racked replicas=1,3/1,2 min.insync.replicas=2
        topic above replicas=1,3 min.insync.replicas=3
        topic loose replicas=1,2,3 unclean.leader.election.enable=true
        topic thin replicas=1,2,3/4/1,4 min.insync.replicas=2
        producer app topic=loose acks=1\n";
    let expected = [
        "offline [1]",
        "under-min-isr [2]",
        "replication-factor-1 [1]",
        "acks-below-all [0]",
        "unclean-election [0]",
        "min-isr-1 [0]",
        "min-isr-above-replication-factor [0]",
        "min-isr-above-replication-factor [1]",
        "min-isr-equals-replication-factor [0, 1]",
        "min-isr-equals-replication-factor [2]",
        "one-rack [1]",
    ];
    assert_eq!(codes(text), expected);
}

#[test]
fn every_scenario_shows_what_its_captions_say() {
    let mut shown = BTreeSet::new();
    for seed in 0..60 {
        let dice = &mut Dice(seed);
        let producer = format!("producer app topic=t0 acks={}\n", seed % 2);
        let audit = audit(&(dice.cluster(seed % 3 == 0) + &producer));
        for finding in &audit.findings {
            let run = holds(&audit.finding_scenario(finding));
            assert_eq!(run.spec().topics[0].name, audit.get(finding.example).0.name);
            shown.insert(finding.code);
        }
    }
    assert_eq!(shown.len(), 9);
}
