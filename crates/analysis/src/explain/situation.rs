//! Why things are not happening at one moment: the questions that a reader of the picture would ask.

use isrlab_engine::rules::PartitionState;
use isrlab_engine::{Belief, BrokerIx, Follower, LONG_AGO, Leading, Log, Node, PartitionIx, Sim, Spec, Status, Time};

use super::answer::Answer;
use crate::run::{Clock, Run};
use crate::words::{self, capital};

/// Empty while the partition is healthy.
pub fn situation(sim: &Sim, partition: PartitionIx) -> Vec<Answer> {
    answers(sim, partition, Clock::default())
}

impl Run {
    /// The [`situation`] at a moment of this run, by the run's own clock.
    pub fn situation(&self, sim: &Sim, partition: PartitionIx) -> Vec<Answer> {
        answers(sim, partition, Clock::of(self))
    }
}

fn answers(sim: &Sim, partition: PartitionIx, clock: Clock) -> Vec<Answer> {
    let (spec, state) = (sim.spec(), sim.metadata().partition(partition));
    if !sim.metadata().exists(spec.partitions[partition.index()].topic) {
        return vec![Answer::new("Why does nobody lead?", "the topic does not exist, so no broker has a copy of it.")];
    }
    let Some(leader) = state.leader else {
        return vec![Answer::new("Why does nobody lead?", why_leaderless(sim, partition))];
    };
    let mut answers = Vec::new();
    if let Some(trouble) = unheard(sim, leader) {
        let answer = format!("{trouble}, but the controller goes by heartbeats alone. {}", fencing(sim, leader, clock));
        answers.push(Answer::new(format!("Why is {} still the leader?", words::broker(spec, leader)), answer));
    }
    if let Some((_, belief, _)) = leading(sim, partition).filter(|(_, belief, _)| belief.isr.len() < belief.min_isr) {
        let frozen = match spec.version.has_strict_min_isr() {
            true => "acks=0 and acks=1 writes are taken, but no consumer sees them until the ISR has grown.",
            false => "acks=0 and acks=1 writes are still taken.",
        };
        let answer = format!(
            "the leader's ISR has only {}, and min.insync.replicas asks for {}. A broker that is up but out of sync does not count. \
             Meanwhile {frozen}",
            words::members(spec, &belief.isr),
            words::spelled_count(belief.min_isr, "replica")
        );
        answers.push(Answer::new("Why are acks=all writes refused?", answer));
    }
    for &broker in sim.metadata().replicas(partition).iter().filter(|&&broker| broker != leader) {
        let name = words::broker(spec, broker);
        if !state.isr.contains(&broker) {
            answers.push(Answer::new(format!("Why is {name} not in the ISR?"), why_out(sim, partition, broker)));
        } else if let Some(answer) = why_still_in(sim, partition, leader, broker, clock) {
            answers.push(Answer::new(format!("Why is {name} still in the ISR?"), answer));
        }
    }
    answers
}

/// The log and the beliefs of the controller's leader, if its process runs and knows that it leads.
fn leading(sim: &Sim, partition: PartitionIx) -> Option<(&Log, Belief, Leading)> {
    let leader = sim.metadata().partition(partition).leader?;
    let replica = sim.replica(leader, partition).filter(|_| sim.status(Node::Broker(leader)) != Status::Paused)?;
    let mut belief = replica.belief?;
    let leading = belief.leading.take()?;
    Some((replica.log, belief, leading))
}

fn follower(leading: &Leading, broker: BrokerIx) -> Option<&Follower> {
    leading.followers.iter().find(|follower| follower.broker == broker)
}

/// Why the controller does not hear from a broker, if it does not.
fn unheard(sim: &Sim, broker: BrokerIx) -> Option<String> {
    let node = Node::Broker(broker);
    match sim.status(node) {
        Status::Running | Status::Stopping => sim
            .is_cut(node, Node::Voter(sim.active_controller_in(sim.spec().region_of(node))?))
            .then(|| "it is cut off from the controller".into()),
        status => Some(format!("it is {}", words::status(status))),
    }
}

fn fencing(sim: &Sim, broker: BrokerIx, clock: Clock) -> String {
    match sim.session_deadline(broker) {
        Some(deadline) => {
            format!("Its session lasts until {}; unless a heartbeat comes, it is fenced then.", clock.tell(deadline))
        }
        None => "With no active controller, nobody is fenced.".into(),
    }
}

fn why_still_in(sim: &Sim, partition: PartitionIx, leader: BrokerIx, broker: BrokerIx, clock: Clock) -> Option<String> {
    if let Some(trouble) = unheard(sim, broker) {
        return Some(format!(
            "{trouble}, but the controller goes by heartbeats alone. {}",
            fencing(sim, broker, clock)
        ));
    }
    let (spec, (log, _, leading)) = (sim.spec(), leading(sim, partition)?);
    let (seen, limit) = (follower(&leading, broker)?, spec.cluster.replica_lag_time_max);
    let lag: Time = sim.now() - seen.last_caught_up;
    if seen.log_end == log.end_offset() {
        let answer = "it is cut off, but has every record that the leader has. Such a follower is in sync however long it is silent.";
        return sim.is_cut(Node::Broker(leader), Node::Broker(broker)).then(|| answer.into());
    }
    if lag <= spec.healthy_write_time() + spec.cluster.replica_fetch_wait_max {
        return None;
    }
    let since = match seen.last_caught_up {
        LONG_AGO => "it has never caught up with this leader".into(),
        at => format!("it last caught up at {}, {} ago", clock.tell(at), words::span(lag)),
    };
    Some(if leading.proposed_isr.is_some() {
        format!("{since}. The leader has asked the controller to change the ISR, and has no answer yet.")
    } else if lag <= limit {
        format!(
            "{since}, and replica.lag.time.max.ms allows {}. Until it leaves, acks=all waits for it.",
            words::limit(limit)
        )
    } else {
        format!(
            "{since}, over the {} limit. But the leader next checks at {}.",
            words::limit(limit),
            clock.tell(leading.next_isr_check)
        )
    })
}

pub(crate) fn why_out(sim: &Sim, partition: PartitionIx, broker: BrokerIx) -> String {
    let (spec, node) = (sim.spec(), Node::Broker(broker));
    if sim.status(node) != Status::Running {
        return format!("it is {}.", words::status(sim.status(node)));
    }
    if sim.metadata().broker(broker).fenced {
        return "it is up, but the controller has fenced it. A fenced broker may fetch, but not join.".into();
    }
    let (Some(leader), Some((log, _, leading))) = (sim.metadata().partition(partition).leader, leading(sim, partition))
    else {
        return "only a running leader can add it.".into();
    };
    let (end, belief) = sim.replica(broker, partition).map_or((0, None), |it| (it.log.end_offset(), it.belief));
    let old_bytes = |of| sim.replica(of, partition).map_or(0, |it| it.old_bytes);
    let needed = match log.high_watermark() {
        _ if old_bytes(broker) < old_bytes(leader) => {
            format!(
                "It has {} of the {} that lie before offset 0.",
                words::size(old_bytes(broker)),
                words::size(old_bytes(leader))
            )
        }
        watermark if end < watermark => {
            format!("It must fetch up to the high watermark, {watermark}; its log ends at {end}.")
        }
        _ => "Only a fetch can bring it back.".into(),
    };
    let last_fetch = follower(&leading, broker).map_or(LONG_AGO, |seen| seen.last_fetch);
    if leading.proposed_isr.is_some_and(|isr| isr.contains(&broker)) {
        "it has caught up. The leader has asked the controller to add it, and waits for the answer.".into()
    } else if belief.as_ref().is_none_or(|belief| belief.leader != Some(leader)) {
        format!("it is up, but has not heard that {} leads. {needed}", words::broker(spec, leader))
    } else if belief.is_some_and(|belief| !belief.is_fetching) {
        "it is up, but does not fetch this partition. It begins again when the leader changes, or when it restarts."
            .into()
    } else if sim.is_cut(node, Node::Broker(leader)) {
        format!("it is up, but cut off from the leader. {needed}")
    } else if sim.slow_disk(broker).is_some() {
        format!("it is up, but its disk is slow. {needed}")
    } else if let Some(delay) = sim.slow_leader(leader) {
        format!("it is up, but the leader takes {} to get to each of its fetches. {needed}", words::limit(delay))
    } else if let Some(rate) =
        sim.metadata().throttle(leader).filter(|_| sim.metadata().is_throttled(partition, leader).0)
    {
        format!(
            "it copies under a throttle of {}. What members of the ISR fetch counts against that too. {needed}",
            words::bandwidth(rate)
        )
    } else if sim.loss(node, Node::Broker(leader)) > 0 {
        format!("it is up, but its link to the leader loses packets. {needed}")
    } else if sim.now() - last_fetch > spec.healthy_write_time() + spec.cluster.replica_fetch_wait_max {
        format!("it is up, but no fetch of its has reached the leader lately. {needed}")
    } else {
        format!("it is catching up. {needed}")
    }
}

fn why_leaderless(sim: &Sim, partition: PartitionIx) -> String {
    let (spec, image) = (sim.spec(), sim.metadata());
    let (declared, state) = (&spec.partitions[partition.index()], image.partition(partition));
    let reason = |&broker: &BrokerIx| {
        let reason = match unheard(sim, broker) {
            _ if image.broker(broker).is_active() && !state.isr.contains(&broker) && !state.elr.contains(&broker) => {
                unfit(spec, state, broker)
            }
            None if image.broker(broker).is_active() => {
                "it could lead, and nothing has yet made the controller look".into()
            }
            trouble => {
                let is_safe = state.isr.contains(&broker) || state.elr.contains(&broker);
                format!(
                    "{}{}",
                    if is_safe { "it could lead, but " } else { "" },
                    trouble.unwrap_or("it is fenced".into())
                )
            }
        };
        capital(format!("{}: {reason}.", words::broker(spec, broker)))
    };
    let mut sentences: Vec<String> = image.replicas(partition).iter().map(reason).collect();
    if sim.active_controller_in(spec.region_of_partition(partition)).is_none() {
        sentences.push("There is no active controller to hold an election.".into());
    } else if image.replicas(partition).iter().any(|&broker| image.broker(broker).is_active()) {
        sentences.push(match image.topic_config(declared.topic).unclean_leader_election_enable {
            false => "An unclean election would take one that is not fenced, and it is off.".into(),
            true if spec.version.has_automatic_unclean_election() => format!(
                "Unclean election was enabled too late for that change; the controller looks again every {}.",
                words::limit(spec.cluster.unclean_leader_election_interval)
            ),
            true => {
                "This version ignores unclean.leader.election.enable; only an operator's election is unclean.".into()
            }
        });
    }
    sentences.join(" ")
}

/// Why an unfenced replica of a leaderless partition is not elected.
pub(crate) fn unfit(spec: &Spec, state: &PartitionState, broker: BrokerIx) -> String {
    if state.last_known_leader == Some(broker) {
        return format!(
            "it led last but is no longer eligible, and the controller waits for {} in the ELR",
            words::members(spec, &state.elr)
        );
    }
    let lists = if spec.cluster.elr_enabled { "in neither the ISR nor the ELR" } else { "not in the ISR" };
    format!("it is {lists}, so it may lack committed records")
}
