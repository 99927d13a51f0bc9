//! How well each partition is as the controller sees it, and how many are unwell throughout a run.

use isrlab_analysis::Run;
use isrlab_engine::rules::PartitionState;
use isrlab_engine::{Event, PartitionIx, Sim, Time, TopicSetting, Trigger};

/// From well to worst. A partition counts only as the worst that it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Health {
    Well,
    UnderReplicated,
    BelowMinIsr,
    Offline,
}

impl Health {
    pub fn of(sim: &Sim, partition: PartitionIx) -> Self {
        let (spec, image) = (sim.spec(), sim.metadata());
        if !image.exists(spec.partitions[partition.index()].topic) {
            return Self::Well;
        }
        let expected = image.replicas(partition).len() - image.reassignment(partition).adding.len();
        Self::judge(image.partition(partition), image.min_isr(spec, partition), expected)
    }

    /// `expected` leaves out the replicas that a move is adding, as Kafka does.
    fn judge(state: &PartitionState, min_isr: usize, expected: usize) -> Self {
        match state.isr.len() {
            _ if state.leader.is_none() => Self::Offline,
            isr if isr < min_isr => Self::BelowMinIsr,
            isr if isr < expected => Self::UnderReplicated,
            _ => Self::Well,
        }
    }
}

/// How many partitions are in each [`Health`], from each moment on at which that changes.
pub(crate) fn census(run: &Run) -> Vec<(Time, [u32; 4])> {
    let shown = run.spec().shown_partitions();
    let survey = |at: Time| {
        let (sim, mut counts) = (run.sim_at(at), [0; 4]);
        let all: Vec<Health> = (0..shown).map(|index| Health::of(&sim, PartitionIx::new(index))).collect();
        all.iter().for_each(|&health| counts[health as usize] += 1);
        (all, counts)
    };
    let (mut healths, mut counts) = survey(0);
    let mut census = vec![(0, counts)];
    for (at, event) in &run.events {
        match event {
            Event::PartitionChanged(it) if it.partition.index() < shown => {
                let health = match it.trigger {
                    Trigger::TopicDeleted => Health::Well,
                    _ => Health::judge(&it.new, it.min_isr, it.replicas.len() - it.reassignment.adding.len()),
                };
                counts[std::mem::replace(&mut healths[it.partition.index()], health) as usize] -= 1;
                counts[health as usize] += 1;
            }
            Event::ConfigChanged { setting: TopicSetting::MinInsyncReplicas(_), .. } => (healths, counts) = survey(*at),
            _ => continue,
        }
        census.pop_if(|last| last.0 == *at);
        census.push((*at, counts));
    }
    census
}
