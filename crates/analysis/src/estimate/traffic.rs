//! The cluster and its writes at the moment of a move, found without playing a single record.

use std::rc::Rc;

use isrlab_engine::{Action, Node, ProducerIx, ProducerSpec, Rate, SECOND, Sim, Spec, Time, Trace, batch_bytes};

/// Enough for hours of an idle cluster, and little enough to answer at once.
const MOST_WORK: u64 = 300_000;

/// What has been written to one partition by then, and the bytes a second that still are.
#[derive(Clone, Copy, Default)]
pub(super) struct Writes {
    pub held: u64,
    pub rate: u64,
}

/// The cluster just before the timed line with this index, with no client at work.
pub(super) fn idle_cluster(spec: &Spec, step: usize) -> Sim {
    let mut idle = spec.clone();
    idle.producers.iter_mut().for_each(|producer| producer.rate = Rate(0));
    idle.steps.truncate(step);
    idle.steps.retain(|step| !matches!(step.action, Action::Send(..) | Action::Rate(..)));
    let mut sim = Sim::new(Rc::new(idle));
    sim.run_some(spec.steps[step].at, MOST_WORK, &mut Trace::default());
    sim
}

/// By partition.
pub(super) fn writes(spec: &Spec, at: Time) -> Vec<Writes> {
    let mut all: Vec<Writes> =
        spec.partitions.iter().map(|it| Writes { held: spec.topics[it.topic.index()].size, rate: 0 }).collect();
    for (index, producer) in spec.producers.iter().enumerate() {
        let (mut rate, mut since, mut millionths) = (producer.rate, 0, 0);
        let made = |rate: Rate, span: Time| u128::from(rate.0) * span as u128 / SECOND as u128;
        for step in spec.steps.iter().take_while(|step| step.at <= at) {
            match step.action {
                Action::Send(who, count) if who.index() == index => millionths += u128::from(count) * 1_000_000,
                Action::Rate(who, new) if who.index() == index => {
                    millionths += made(rate, step.at - since);
                    (rate, since) = (new, step.at);
                }
                _ => {}
            }
        }
        let partitions =
            producer.partition.map_or(spec.topics[producer.topic.index()].partitions.clone(), |it| it.0..it.0 + 1);
        let shares = partitions.len() as u64;
        let each = u128::from(stored_size(producer, rate.0 / shares));
        let bytes = |millionths: u128| (millionths * each / 1_000_000 / u128::from(shares)) as u64;
        for partition in partitions.filter(|_| !spec.recovery.is_twin(Node::Producer(ProducerIx::new(index)))) {
            let writes = &mut all[partition as usize];
            writes.held += bytes(millionths + made(rate, at - since));
            writes.rate += bytes(rate.0.into());
        }
    }
    all
}

/// A record's share of its batch, when its partition gets that many records in a million seconds.
fn stored_size(producer: &ProducerSpec, rate: u64) -> u64 {
    let config = &producer.config;
    let lingering = u128::from(rate) * config.linger as u128 / (SECOND as u128 * 1_000_000);
    let records = (lingering as u64).min(config.batch_size / config.record_size).max(1);
    batch_bytes(records, config.record_size).div_ceil(records)
}
