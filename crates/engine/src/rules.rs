//! The controller's partition and quorum rules as pure functions, so that an audit can ask them without running a cluster.

use crate::config::{TopicConfig, Version};
use crate::ids::{BrokerIx, Brokers, Epoch, PartitionIx};
use crate::spec::{Spec, TopicKind};

/// A partition as the metadata log has it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PartitionState {
    pub leader: Option<BrokerIx>,
    pub leader_epoch: Epoch,
    pub partition_epoch: Epoch,
    pub isr: Brokers,
    pub elr: Brokers,
    /// What Kafka shows as `LastKnownElr`: who led when the partition lost its last ISR member.
    pub last_known_leader: Option<BrokerIx>,
    /// Set by an unclean election, until the leader's next AlterPartition.
    pub recovering: bool,
}

impl PartitionState {
    /// Led by its first replica, with every replica in sync.
    pub fn healthy(replicas: &[BrokerIx]) -> Self {
        Self {
            leader: replicas.first().copied(),
            leader_epoch: 0,
            partition_epoch: 0,
            isr: replicas.into(),
            elr: Brokers::new(),
            last_known_leader: None,
            recovering: false,
        }
    }

    /// Its state at time 0 of a run.
    pub fn initial(spec: &Spec, partition: PartitionIx) -> Self {
        let declared = &spec.partitions[partition.index()];
        if matches!(spec.topic_of(partition).kind, TopicKind::ImpliedOffsets { exists: false, .. }) {
            return Self::healthy(&[]);
        }
        let mut state = Self::healthy(&declared.replicas);
        let is_up = |broker: BrokerIx| !spec.brokers[broker.index()].down;
        if let Some(initial) = &declared.initial {
            (state.leader, state.isr, state.elr) = (initial.leader, initial.isr.clone(), initial.elr.clone());
            state.last_known_leader = initial.elr.first().copied().filter(|_| initial.leader.is_none());
            return state;
        }
        let config = spec.topic_config(declared.topic);
        let rules = Rules::new(spec.version, spec.cluster.elr_enabled, &config, &declared.replicas);
        let rules = Rules { unclean_allowed: false, ..rules };
        for &broker in declared.replicas.iter().filter(|&&broker| !is_up(broker)) {
            state = rules.change(&state, Change::Remove(broker), &is_up).0;
        }
        Self { leader_epoch: 0, partition_epoch: 0, ..state }
    }
}

/// The ISR size below which acks=all writes are refused.
pub fn effective_min_isr(version: Version, min_insync_replicas: u32, replicas: usize) -> usize {
    let configured = min_insync_replicas as usize;
    if version.has_strict_min_isr() { configured.min(replicas) } else { configured }
}

/// Those of `all` that are not among `some`, in order.
pub fn without(all: &[BrokerIx], some: &[BrokerIx]) -> Brokers {
    all.iter().copied().filter(|broker| !some.contains(broker)).collect()
}

/// Whether this many of the voters can elect an active controller and commit metadata.
pub fn is_majority(present: usize, voters: usize) -> bool {
    present > voters / 2
}

/// What sets a partition change off.
#[derive(Clone, Copy, Debug)]
pub enum Change<'a> {
    /// The broker was fenced or began a controlled shutdown.
    Remove(BrokerIx),
    /// The broker registered after an unclean stop, so its log cannot be trusted.
    Distrust(BrokerIx),
    /// The leader proposed this ISR.
    SetIsr(&'a [BrokerIx]),
    /// Look for a leader if there is none.
    Elect,
    /// Hand over to the first replica if it is in sync.
    ElectPreferred,
}

/// The ground on which a leader was chosen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Elected {
    FromIsr,
    Preferred,
    FromElr,
    /// Unclean, whatever the setting says.
    LastKnownLeader,
    Unclean,
}

impl Elected {
    pub fn is_unclean(self) -> bool {
        matches!(self, Self::LastKnownLeader | Self::Unclean)
    }
}

/// What the controller weighs when it changes one partition.
#[derive(Clone, Copy, Debug)]
pub struct Rules<'a> {
    pub replicas: &'a [BrokerIx],
    /// See [`effective_min_isr`].
    pub min_isr: usize,
    pub elr_enabled: bool,
    /// The setting is on and the version heeds it, or an operator asked.
    pub unclean_allowed: bool,
}

impl<'a> Rules<'a> {
    /// The rules for a partition with these replicas, in a topic with these settings.
    pub fn new(version: Version, elr_enabled: bool, topic: &TopicConfig, replicas: &'a [BrokerIx]) -> Self {
        Self {
            replicas,
            min_isr: effective_min_isr(version, topic.min_insync_replicas, replicas.len()),
            elr_enabled,
            unclean_allowed: topic.unclean_leader_election_enable && version.has_automatic_unclean_election(),
        }
    }

    /// The state once the lost ISR members have been fenced one by one, and whether an election was unclean.
    pub fn fence(&self, old: &PartitionState, is_lost: &dyn Fn(BrokerIx) -> bool) -> (PartitionState, bool) {
        let lost: Brokers = old.isr.iter().copied().filter(|&member| is_lost(member)).collect();
        let (mut state, mut unclean) = (old.clone(), false);
        for (turn, &broker) in lost.iter().enumerate() {
            // The controller takes those that it has not fenced yet for alive.
            let is_active = |other: BrokerIx| !is_lost(other) || lost[turn + 1..].contains(&other);
            let (new, elected) = self.change(&state, Change::Remove(broker), &is_active);
            unclean |= elected.is_some_and(Elected::is_unclean);
            state = new;
        }
        (state, unclean)
    }

    /// The state after `change`, and how a new leader was chosen if one was. `is_active` tells whether a broker is
    /// registered, unfenced and not shutting down. The state is equal to `old` when nothing changed.
    pub fn change(
        &self,
        old: &PartitionState,
        change: Change,
        is_active: &dyn Fn(BrokerIx) -> bool,
    ) -> (PartitionState, Option<Elected>) {
        let mut new = old.clone();
        let mut barred = None;
        match change {
            Change::Remove(broker) | Change::Distrust(broker) => {
                new.isr.retain(|member| *member != broker);
                barred = Some(broker);
            }
            Change::SetIsr(isr) => (new.isr, new.recovering) = (isr.into(), false),
            Change::Elect | Change::ElectPreferred => {}
        }
        self.update_elr(old, &mut new, change);
        let may_lead = |broker| Some(broker) != barred && is_active(broker);
        let choice = self.choose(old, &new, matches!(change, Change::ElectPreferred), &may_lead);
        new.leader = choice.map(|(leader, _)| leader);
        let elected = choice.filter(|_| new.leader != old.leader);
        if let Some((leader, how)) = elected {
            if how.is_unclean() {
                new.elr.clear();
                new.recovering = true;
            }
            if how.is_unclean() || new.elr.contains(&leader) {
                new.isr = Brokers::from_slice(&[leader]);
                new.elr.retain(|member| *member != leader);
            }
            new.last_known_leader = None;
        } else if new.isr.is_empty() && !self.elr_enabled {
            // Without ELR the last member stays listed, so that it can lead again.
            new.isr = old.isr.clone();
        } else if new.isr.is_empty() && !old.isr.is_empty() {
            new.last_known_leader = old.leader;
        }
        new.leader_epoch += Epoch::from(new.leader != old.leader);
        new.partition_epoch += Epoch::from(new != *old);
        (new, elected.map(|(_, how)| how))
    }

    /// Those who leave an ISR that is too small still hold every committed record, since the watermark is frozen.
    fn update_elr(&self, old: &PartitionState, new: &mut PartitionState, change: Change) {
        new.elr.clear();
        if self.elr_enabled && new.isr.len() < self.min_isr {
            // Kafka does not ask whether they are still replicas. One that is not stays listed, and is never elected.
            for broker in [self.replicas, &without(&old.isr, self.replicas), &without(&old.elr, self.replicas)].concat()
            {
                let distrusted = matches!(change, Change::Distrust(unclean) if unclean == broker);
                if (old.elr.contains(&broker) || old.isr.contains(&broker)) && !new.isr.contains(&broker) && !distrusted
                {
                    new.elr.push(broker);
                }
            }
        }
    }

    /// Log length is never consulted: only membership, then assignment order.
    fn choose(
        &self,
        old: &PartitionState,
        new: &PartitionState,
        prefer_first: bool,
        may_lead: &dyn Fn(BrokerIx) -> bool,
    ) -> Option<(BrokerIx, Elected)> {
        let first_of = |among: &[BrokerIx]| self.replicas.iter().copied().find(|b| among.contains(b) && may_lead(*b));
        let (safe, how) = if new.isr.is_empty() { (&new.elr, Elected::FromElr) } else { (&new.isr, Elected::FromIsr) };
        if prefer_first && let Some(preferred) = first_of(safe).filter(|b| *b == self.replicas[0]) {
            return Some((preferred, if new.isr.is_empty() { how } else { Elected::Preferred }));
        }
        if let Some(leader) = old.leader.filter(|b| safe.contains(b) && may_lead(*b)).or_else(|| first_of(safe)) {
            return Some((leader, how));
        }
        if self.elr_enabled
            && safe.is_empty()
            && let Some(last) = old.last_known_leader.filter(|b| self.replicas.contains(b) && may_lead(*b))
        {
            return Some((last, Elected::LastKnownLeader));
        }
        first_of(self.replicas).filter(|_| self.unclean_allowed).map(|leader| (leader, Elected::Unclean))
    }
}

/// How many of a partition's brokers can be lost for good, all at once, from a healthy state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tolerance {
    /// And writes are still taken. `None` if they are refused even with every broker up.
    pub for_writes: Option<usize>,
    /// And every acknowledged record is kept, even if the ISR was as small as an acknowledgement allows.
    pub for_data: usize,
}

pub fn tolerance(version: Version, replicas: usize, min_insync_replicas: u32, acks: crate::Acks) -> Tolerance {
    let needed = if acks == crate::Acks::All { effective_min_isr(version, min_insync_replicas, replicas) } else { 1 };
    Tolerance { for_writes: replicas.checked_sub(needed), for_data: needed.min(replicas).saturating_sub(1) }
}
