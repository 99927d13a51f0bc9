//! Beats for the scenario's timed lines.

use std::mem::discriminant;

use isrlab_engine::{
    Action, ElectionKind, Event, EventId, Node, PartitionSpec, ProcessVerb, ProducerIx, Rate, Status, Time,
    TopicSetting, VoterIx,
};
use isrlab_scenario::names;

use super::beat::{Beat, BeatKind};
use super::narrator::{Narrator, Telling};
use crate::run::source_of;
use crate::words::{self, Tone, agree};

pub(super) fn fault(tone: Tone, headline: String, detail: String) -> Telling {
    Telling { kind: BeatKind::Fault, tone, headline, detail }
}

pub(super) fn repair(headline: String, detail: String) -> Telling {
    Telling { kind: BeatKind::Repair, tone: Tone::Good, headline, detail }
}

/// Whether the link between `sides` has one of `a` at one end, and one of `b` at the other.
fn joins(sides: (&[Node], &[Node]), a: &[Node], b: &[Node]) -> bool {
    let meets = |side: &[Node], nodes: &[Node]| nodes.iter().any(|node| side.contains(node));
    meets(sides.0, a) && meets(sides.1, b) || meets(sides.0, b) && meets(sides.1, a)
}

impl Narrator<'_> {
    pub(super) fn tell_line(&mut self, id: EventId, line: u32, telling: Telling) -> &mut Beat {
        let beat = self.tell_cluster_event(id, telling);
        (beat.line, beat.cause, beat.causes, beat.cause_lines) = (Some(line), None, Vec::new(), Vec::new());
        beat
    }

    pub(super) fn tell_action(&mut self, id: EventId, line: u32, action: &Action, a: &[Node], b: &[Node]) {
        let effects: Vec<&Event> =
            self.following(id, 0).take_while(|event| !matches!(event, Event::Performed { .. })).collect();
        let mut acted_on = a.to_vec();
        for effect in &effects {
            match **effect {
                Event::NoEffect { line: of, node: Some(node), .. } if of == line => acted_on.retain(|&it| it != node),
                Event::NoEffect { line: of, .. } if of == line => return,
                _ => {}
            }
        }
        let recovery = "each connection recovers at its own next resend or reconnect.".into();
        let telling = match *action {
            _ if acted_on.is_empty() && !a.is_empty() => return,
            Action::Process(verb, _) => self.process(verb, &acted_on, &effects),
            Action::Slow(_, rate) => self.slow(rate, &acted_on),
            Action::Cut(..) => self.cut(a, b),
            Action::Heal(..) => repair(format!("the network between {} heals.", self.sides(a, "and", b)), recovery),
            Action::HealAll => repair("the network heals.".into(), recovery),
            Action::Delay(.., latency) => self.delay(a, b, latency),
            _ => {
                let others = || {
                    self.cluster_operation(action, &acted_on, b).or_else(|| self.recovery_operation(action, &acted_on))
                };
                let Some(telling) = self.operation(action).or_else(others) else { return };
                telling
            }
        };
        let is_about_partition = matches!(
            action,
            Action::Elect(..) | Action::DeleteRecords(_) | Action::Reassign { .. } | Action::CancelReassignment(_)
        );
        self.tell_line(id, line, telling).partition = is_about_partition.then_some(self.partition);
    }

    /// `effects` are the events that the line set off at once.
    fn process(&self, verb: ProcessVerb, nodes: &[Node], effects: &[&Event]) -> Telling {
        let leads = self.names_roles
            && self.state.leader.is_some_and(|leader| nodes == [Node::Broker(leader)])
            && self.standings.status(nodes[0]).is_alive();
        let subject = words::nodes(self.spec, nodes) + if leads { ", the leader," } else { "" };
        let reaches = |status| {
            effects
                .iter()
                .any(|it| matches!(it, Event::Process { node, status: new } if *new == status && nodes.contains(node)))
        };
        let [one, several] = match verb {
            ProcessVerb::Stop => ["is told to stop", "are told to stop"],
            ProcessVerb::Kill => ["crashes", "crash"],
            ProcessVerb::PowerOff => ["loses power", "lose power"],
            ProcessVerb::Pause => ["freezes", "freeze"],
            ProcessVerb::Wipe => ["gets an empty disk", "get empty disks"],
            ProcessVerb::Start if reaches(Status::Starting) => ["starts", "start"],
            ProcessVerb::Start => ["will start again once it has stopped", "will start again once they have stopped"],
            ProcessVerb::Resume => ["wakes up", "wake up"],
        };
        let headline = format!("{subject} {}.", agree(nodes.len(), one, several));
        let is_replica = |node: &Node| self.replicas.iter().any(|&broker| *node == Node::Broker(broker));
        let detail =
            match verb {
                _ if let Some(detail) = self
                    .client_process(verb, nodes[0])
                    .filter(|_| nodes.iter().all(|&it| self.spec.topic_of_client(it).is_some())) =>
                {
                    if nodes.len() == 1 { detail } else { String::new() }
                }
                _ if !nodes.iter().any(is_replica) => self.bystander(nodes),
                ProcessVerb::Stop if reaches(Status::Stopping) => {
                    "in a controlled shutdown a broker asks the controller first, and exits when that agrees.".into()
                }
                ProcessVerb::Stop if !reaches(Status::Stopped) => "a frozen process acts on that when it wakes.".into(),
                ProcessVerb::Start => "a broker registers with the controller before it leads or joins an ISR.".into(),
                ProcessVerb::Resume => "a woken process acts on what it knew before.".into(),
                ProcessVerb::Wipe => String::new(),
                _ => self.who_notices(nodes, effects),
            };
        match verb {
            ProcessVerb::Start | ProcessVerb::Resume => repair(headline, detail),
            ProcessVerb::Stop | ProcessVerb::Pause => fault(Tone::Warn, headline, detail),
            _ => fault(Tone::Bad, headline, detail),
        }
    }

    /// What the controller makes of brokers that fall silent.
    fn who_notices(&self, nodes: &[Node], effects: &[&Event]) -> String {
        let is_fenced = |node: &Node| !matches!(*node, Node::Broker(broker) if !self.standings.is_fenced(broker));
        let ends_quorum = effects.iter().any(|event| self.standings.quorum_change(event) == Some(None));
        if nodes.iter().all(|&node| !self.standings.status(node).is_alive()) {
            "the process was already down.".into()
        } else if nodes.iter().all(is_fenced) {
            format!("the controller has {} as fenced already.", agree(nodes.len(), "it", "them"))
        } else if ends_quorum || self.standings.active_controller.is_none() {
            "there is no active controller to notice.".into()
        } else {
            let session = words::limit(self.spec.cluster.broker_session_timeout);
            format!("nobody tells the controller, which fences a broker only after {session} without a heartbeat.")
        }
    }

    /// What matters about nodes that hold no replica of this partition.
    fn bystander(&self, nodes: &[Node]) -> String {
        let mut own = self.spec.voters_in(self.spec.region_of_partition(self.partition));
        let voters = own.len();
        let is_voter = own.any(|index| nodes.contains(&self.spec.host_of(Node::Voter(VoterIx::new(index)))));
        let topic = |partition: &PartitionSpec| source_of(self.spec, partition.topic);
        let here = &self.spec.partitions[self.partition.index()];
        let mut copies = self.spec.partitions.iter().filter(|it| it.topic != here.topic && topic(it) == topic(here));
        let has_copy = copies.any(|it| it.replicas.iter().any(|&broker| nodes.contains(&Node::Broker(broker))));
        match voters {
            _ if has_copy => "the other cluster's copy of the topic is kept there.".into(),
            _ if !is_voter => format!("no replica of {} is there.", names::partition(self.spec, self.partition)),
            1 => "the quorum has no other voter.".into(),
            _ => format!("the quorum needs a majority of its {}.", words::spelled_count(voters, "voter")),
        }
    }

    fn slow(&self, rate: Option<Rate>, nodes: &[Node]) -> Telling {
        let subject = format!("the {} of {}", agree(nodes.len(), "disk", "disks"), words::nodes(self.spec, nodes));
        let Some(rate) = rate else {
            return repair(format!("{subject} {} fast again.", agree(nodes.len(), "is", "are")), String::new());
        };
        let detail = match self.state.leader {
            Some(leader) if nodes == [Node::Broker(leader)] => {
                "it leads this partition, and a slow disk is simulated only for a follower's appends."
            }
            _ => "a follower fetches again only when it has written the last response.",
        };
        let headline = format!("{subject} {} to {}.", agree(nodes.len(), "slows", "slow"), per_second(rate));
        fault(Tone::Warn, headline, detail.into())
    }

    fn cut(&self, a: &[Node], b: &[Node]) -> Telling {
        let is_up = |node: &Node| self.standings.status(*node).is_alive();
        let replicas: Vec<Node> = self.replicas.iter().map(|&broker| Node::Broker(broker)).filter(is_up).collect();
        let leader: Vec<Node> = self.state.leader.map(Node::Broker).into_iter().filter(is_up).collect();
        let controller = self.standings.controller_host(self.spec);
        let detail = match [a, b].into_iter().find(|side| !side.iter().any(is_up)) {
            Some(down) => {
                let verb = agree(down.len(), "is", "are");
                format!("{} {verb} down, so nothing gets across in any case.", words::nodes(self.spec, down))
            }
            None if joins((a, b), &replicas, controller.as_slice()) => {
                "packets vanish in silence, heartbeats among them.".into()
            }
            None if controller.is_some() && joins((a, b), &leader, &replicas) => {
                "no fetch gets across. The controller goes by heartbeats, and this cut does not stop those.".into()
            }
            None => "packets vanish in silence, and neither side is told.".into(),
        };
        let headline = match (a, b) {
            ([_], [_]) => format!("the network between {} is cut.", self.sides(a, "and", b)),
            _ => self.sides(a, agree(a.len(), "is cut off from", "are cut off from"), b) + ".",
        };
        fault(Tone::Warn, headline, detail)
    }

    fn delay(&self, a: &[Node], b: &[Node], latency: Time) -> Telling {
        let headline =
            format!("the latency between {} is now {} each way.", self.sides(a, "and", b), words::limit(latency));
        if latency <= self.spec.latency {
            return repair(headline, String::new());
        }
        fault(Tone::Warn, headline, format!("a request and its answer take at least {}.", words::limit(2 * latency)))
    }

    pub(super) fn sides(&self, a: &[Node], between: &str, b: &[Node]) -> String {
        // `cut c1 controllers` names c1 on both sides, and nothing is cut off from itself.
        let (spec, b) = (self.spec, &b.iter().copied().filter(|node| b == a || !a.contains(node)).collect::<Vec<_>>());
        let hosts = spec.nodes().filter(|&node| spec.host_of(node) == node).count();
        let is_rest = b.len() > 2 && a.len() + b.len() == hosts;
        let far = if is_rest { "everyone else".into() } else { words::nodes(spec, b) };
        format!("{} {between} {far}", words::nodes(spec, a))
    }

    /// `None` if the line is about another topic or partition.
    fn operation(&self, action: &Action) -> Option<Telling> {
        let (spec, topic) = (self.spec, self.spec.partitions[self.partition.index()].topic);
        let writes_here = |producer: ProducerIx| spec.producers[producer.index()].topic == topic;
        let producer = |producer| words::node(spec, Node::Producer(producer));
        let headline = match *action {
            Action::Set(setting, None) => {
                format!("an operator sets {} as the cluster's default.", names::setting(setting))
            }
            Action::Set(setting, Some(of)) if of == topic => {
                format!("an operator sets {} on {}.", names::setting(setting), spec.topics[of.index()].name)
            }
            Action::SetReplicaFetchers(count) => format!("an operator sets num.replica.fetchers={count}."),
            Action::Elect(kind, of) if of == self.partition => {
                let kind = if kind == ElectionKind::Unclean { "an unclean" } else { "a preferred" };
                format!("an operator asks for {kind} election.")
            }
            Action::DeleteRecords(of) if of == self.partition => {
                "an operator asks to delete every committed record.".into()
            }
            Action::Send(ix, count) if writes_here(ix) => {
                format!("{} sends {}.", producer(ix), words::count(count, "record"))
            }
            Action::Rate(ix, Rate(0)) if writes_here(ix) => format!("{} stops sending.", producer(ix)),
            Action::Rate(ix, rate) if writes_here(ix) => format!("{} now sends {}.", producer(ix), per_second(rate)),
            _ => return None,
        };
        let leader_runs =
            self.state.leader.is_some_and(|it| self.standings.status(Node::Broker(it)) == Status::Running);
        let detail = match action {
            Action::Send(..) | Action::Rate(..) => "",
            Action::DeleteRecords(_) if leader_runs => "followers copy the delete like any other change.",
            Action::DeleteRecords(_) => "the partition has no running leader, so the tool keeps trying.",
            _ if self.standings.active_controller.is_none() => {
                "there is no active controller, so the tool keeps trying."
            }
            Action::Set(TopicSetting::UncleanLeaderElectionEnable(true), _) if self.state.leader.is_none() => {
                "the change itself starts no election."
            }
            _ => "",
        };
        let detail = self.overridden_default(action).unwrap_or(detail.into());
        Some(Telling { kind: BeatKind::Action, tone: Tone::Info, headline, detail })
    }

    /// Why a new default for the cluster does not reach this topic, if it does not.
    pub(super) fn overridden_default(&self, action: &Action) -> Option<String> {
        let Action::Set(setting, None) = action else { return None };
        let (topic, sim) = (self.spec.partitions[self.partition.index()].topic, self.run.sim_at(self.now));
        let has_own =
            sim.metadata().topic_overrides(topic).iter().any(|own| discriminant(own) == discriminant(setting));
        let name = &self.spec.topics[topic.index()].name;
        has_own
            .then(|| format!("topic {name} keeps its own value, which the same line with topic={name} would change."))
    }
}

fn per_second(rate: Rate) -> String {
    let amount = names::rate(rate).replace("/s", "");
    format!("{amount} {} a second", if amount == "1" { "record" } else { "records" })
}
