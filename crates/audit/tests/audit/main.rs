//! The audit and the hunt, held against full runs of the engine.

mod findings;
mod hunt;
mod outages;

use std::rc::Rc;

use isrlab_analysis::Run;
use isrlab_audit::Audit;
use isrlab_import::{Cluster, join_ids};
use isrlab_scenario::{Scenario, parse};

fn scenario(text: &str) -> Scenario {
    parse(text).unwrap_or_else(|errors| panic!("{text}\n{errors:?}"))
}

fn audit(text: &str) -> Audit {
    Audit::new(Cluster::of_scenario(&scenario(text).spec))
}

/// Runs a scenario that must meet its expectations, and have some, with no warning.
#[track_caller]
fn holds(text: &str) -> Run {
    let run = Run::once(Rc::new(scenario(text)));
    let report = run.report();
    assert!(!report.expectations.is_empty() && report.passed(), "{text}\n{:?}", report.expectations);
    assert_eq!(report.warnings, [], "{text}");
    run
}

struct Dice(u64);

impl Dice {
    fn below(&mut self, bound: u32) -> u32 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as u32 % bound
    }

    /// `count` of the ids from 1 to `last`, in any order.
    fn some(&mut self, count: u32, last: u32) -> Vec<u32> {
        let mut all: Vec<u32> = (1..=last).collect();
        (0..count).map(|taken| all.remove(self.below(last - taken) as usize)).collect()
    }

    /// The header of any cluster, healthy or not, with topics `t0` to `t5` of one partition each.
    ///
    /// With `laggards`, running replicas may be out of the ISR.
    fn cluster(&mut self, laggards: bool) -> String {
        let (brokers, version) = (3 + self.below(4), ["3.6", "3.9", "4.4"][self.below(3) as usize]);
        let mut text = format!("kafka {version}\n");
        let has_elr = version == "4.4" && self.below(4) > 0;
        if version == "4.4" && !has_elr {
            text += "set eligible.leader.replicas.version=0\n";
        }
        (1..=brokers).for_each(|id| text += &format!("broker {id} rack=r{}\n", self.below(3)));
        if self.below(3) == 0 {
            text += &format!("controllers on {}\n", join_ids(self.some(3, brokers)));
        }
        let down = (self.below(3) == 0).then(|| 1 + self.below(brokers));
        text.extend(down.map(|id| format!("down {id}\n")));
        for topic in 0..6 {
            let (copies, min_isr, unclean) = (1 + self.below(brokers.min(4)), 1 + self.below(3), self.below(3) == 0);
            let replicas = self.some(copies, brokers);
            let list = join_ids(replicas.iter().copied());
            text += &format!("topic t{topic} replicas={list} min.insync.replicas={min_isr} ");
            text += &format!("unclean.leader.election.enable={unclean}\n");
            let (isr, out): (Vec<u32>, Vec<u32>) =
                replicas.iter().partition(|&&id| Some(id) != down && self.below(3) > 0);
            if laggards && !isr.is_empty() {
                let is_short = (isr.len() as u32) < min_isr.min(copies);
                let elr = join_ids(out.into_iter().filter(|_| has_elr && is_short && self.below(2) == 0));
                let leader = isr[self.below(isr.len() as u32) as usize];
                text += &format!("partition t{topic}-0 leader={leader} isr={} elr={elr}\n", join_ids(isr));
            }
        }
        text
    }
}
