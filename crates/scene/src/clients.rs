//! The boxes of the producers, the consumers and the controller. The last two may come on only when they matter.

use isrlab_analysis::{WriteState, words};
use isrlab_engine::{ErrorCode, Event, Node, PartitionIx, Payload, ProducerIx, Response, Status, VoterIx};
use isrlab_scenario::{Detail, names};

use crate::brokers::draw_button;
use crate::canvas::{Canvas, LINE, best};
use crate::geometry::Area;
use crate::moment::{Moment, value_at};
use crate::shape::{Key, Point, Shape, Subject, point};
use crate::wires::node_key;

/// A box's three lines; the last is in its tone.
pub(crate) struct Lines {
    pub name: String,
    pub about: String,
    pub tone: &'static str,
    pub state: String,
    /// The state in fewer words, if there are any.
    pub brief: String,
}

/// The tone of a box whose process does not run.
const STOPPED: &str = "plain stopped";

impl Lines {
    /// A backup's records and a group's commit outlive the process, and with `keeps_state` they are still told.
    pub fn unless_stopped(self, status: Status, keeps_state: bool) -> Self {
        let (tone, word) = match status {
            Status::Running => return self,
            Status::Killed => (STOPPED, "down"),
            status => (if status.is_alive() { "warn" } else { STOPPED }, words::status(status)),
        };
        let state = if keeps_state && !self.brief.is_empty() { format!("{word}, {}", self.brief) } else { word.into() };
        Self { tone, state, brief: String::new(), ..self }
    }
}

/// Returns those that it has drawn.
pub(crate) fn draw(moment: &Moment, canvas: &mut Canvas) -> Vec<Node> {
    let (mut drawn, on_cue) = (Vec::new(), moment.detail.has(Detail::CUES));
    for &(node, area) in &moment.layout.clients {
        let (status, is_relay) = (moment.sim.status(node), moment.spec.recovery.is_relay(node));
        let has_group =
            matches!(node, Node::Consumer(it) if moment.spec.consumers[it.index()].config.group_id.is_some());
        let mut lines = match node {
            Node::Producer(producer) => producer_lines(moment, producer),
            _ if moment.detail.has(Detail::CONSUMER) || on_cue && (has_group || has_moved(moment, node)) => {
                Lines { name: name(moment, node, "Consumer").1, ..consumer_lines(moment, node, moment.partition) }
            }
            _ => continue,
        };
        if is_relay {
            lines.name = words::capital(words::node(moment.spec, node));
        }
        if is_relay && matches!(node, Node::Producer(_)) && lines.tone != "bad" {
            (lines.tone, lines.state) = ("plain", "writes copies".into());
        }
        draw_box(
            Key("client", node_key(node), 0),
            Subject::Client(node),
            (area, 0),
            &lines.unless_stopped(status, has_group),
            canvas,
        );
        drawn.push(node);
    }
    let (area, doing) = (moment.layout.controller, controller_doing(moment));
    if moment.detail.has(Detail::CONTROLLER) || on_cue && doing.is_some() {
        draw_box(Key("controller", 0, 0), Subject::Controller, (area, 0), &controller_lines(moment, doing), canvas);
        drawn.push(moment.controller());
        if moment.options.buttons {
            let verb = if moment.active_controller().is_some() { "Break" } else { "Fix" };
            let at = point(area.right() - 19, area.y + if area.lines().0 > 2 { 14 } else { 11 });
            draw_button(moment.controller(), at, [verb, "the controller"], false, canvas);
        }
    }
    drawn
}

/// The words keep out of the `reserved` pixels at the right.
pub(crate) fn draw_box(key: Key, subject: Subject, (area, reserved): (Area, i32), lines: &Lines, canvas: &mut Canvas) {
    let class = match lines.tone {
        "bad" => "box alarmed",
        STOPPED => "box gone",
        _ => "box",
    };
    let (x, (count, top)) = (if area.width > 140 { 10 } else { 7 }, area.lines());
    let room = area.width - reserved - x - 2;
    // With several of its kind on the stage, a client's own name matters more than the kind.
    let own = lines.name.rsplit(' ').next().unwrap_or_default();
    let is_error = lines.tone == "bad" && !lines.state.contains(' ');
    let brief = match lines.brief.as_str() {
        "" if is_error => "gets errors",
        "" => &lines.state.replace(" writes", ""),
        brief => brief,
    };
    let mut shapes = vec![
        Shape::rect(class, Point::default(), area.width, area.height, 10),
        Shape::text("strong", x, top, best(&[&lines.name, own], room)),
    ];
    shapes.extend((count > 2).then(|| Shape::text("faint", x, top + LINE, best(&[&lines.about], room))));
    let wordings = [&lines.state, brief, brief.split(',').next().unwrap_or(brief)];
    shapes.push(Shape::text("medium toned", x, top + (count - 1) * LINE, best(&wordings, room)));
    canvas.take(area);
    canvas.add(key, subject, lines.tone, area.origin(), shapes).title =
        format!("{}: {}, {}", lines.name, lines.about, lines.state);
}

/// `Producer`, or with several of its kind on the stage, its own name too.
fn name(moment: &Moment, node: Node, kind: &str) -> (bool, String) {
    let alike = |other: Node| std::mem::discriminant(&other) == std::mem::discriminant(&node);
    match moment.layout.clients.iter().filter(|(other, _)| alike(*other)).count() {
        1 => (true, kind.to_owned()),
        _ => (false, format!("{kind} {}", names::node(moment.spec, node))),
    }
}

fn producer_lines(moment: &Moment, producer: ProducerIx) -> Lines {
    let node = Node::Producer(producer);
    let (alone, name) = name(moment, node, "Producer");
    let acks = words::acks(moment.spec.producers[producer.index()].config.acks);
    let about = format!("acks={acks} · {}", names::rate(moment.sim.producer_rate(producer)));
    // The lane is that of all producers together, so one of several shows only what it has just been told.
    let lane = value_at(&moment.focus.lanes.writes, moment.now).filter(|_| alone);
    let (tone, state) = match (lane, last_error(moment, node, moment.partition)) {
        (Some(&WriteState::Rejected(error)), _) | (_, Some(error)) => ("bad", words::error(error).to_owned()),
        (Some(WriteState::Acked), _) if moment.focus.run.counts_at(moment.now).acked == 0 => {
            ("plain", "no ack yet".to_owned())
        }
        (Some(WriteState::Acked), _) => ("good", if acks == "0" { "sending blind" } else { "getting acks" }.to_owned()),
        (Some(WriteState::Waiting), _) => {
            // The count is that of the whole cluster.
            let is_all = moment.spec.producers.len() == 1 && moment.spec.partitions.len() == 1;
            let waiting = moment.focus.run.counts_at(moment.now).waiting;
            (
                "warn",
                if is_all {
                    format!("{} waiting", words::count(waiting, "write"))
                } else {
                    "waiting for acks".to_owned()
                },
            )
        }
        (Some(WriteState::NoLeader), _) => ("warn", "finds no leader".to_owned()),
        (Some(WriteState::OnStandby), _) => ("plain", "failed over".to_owned()),
        (Some(WriteState::Idle), _) => ("plain", "idle".to_owned()),
        (None, None) => ("plain", format!("writes {0}0, {0}1, …", words::record_letter(producer))),
    };
    Lines { name, about, tone, state, brief: String::new() }
}

/// The error in a response that has only just reached the producer.
pub(crate) fn last_error(moment: &Moment, producer: Node, partition: PartitionIx) -> Option<ErrorCode> {
    let just_now = moment.now - moment.options.trail..=moment.now;
    let mut arrived =
        moment.flights.iter().rev().filter(|it| it.to == producer && !it.dropped && just_now.contains(&it.arrives));
    arrived
        .find_map(|flight| match &flight.payload {
            Payload::Response(Response::Produce(results)) => results.iter().find(|it| it.partition == partition),
            _ => None,
        })?
        .result
        .err()
}

/// Without a name. Beside its group's partition of `__consumer_offsets`, they are about the first that it reads.
pub(crate) fn consumer_lines(moment: &Moment, node: Node, partition: PartitionIx) -> Lines {
    let (mut position, mut committed, mut group) = (None, None, None);
    if let Node::Consumer(consumer) = node {
        let declared = &moment.spec.consumers[consumer.index()];
        let own = &moment.spec.topics[declared.topic.index()].partitions;
        let partition = if own.contains(&partition.0) { partition } else { PartitionIx(own.start) };
        position = moment.sim.consumer_position(consumer, partition).filter(|_| moment.sim.status(node).is_alive());
        (committed, group) = (moment.sim.committed_offset(consumer, partition), declared.config.group_id.as_ref());
    }
    let (state, brief) = match (position, committed.filter(|_| group.is_some())) {
        (Some(next), Some(committed)) => {
            (format!("at {next}, committed {committed}"), format!("at {next}, commit {committed}"))
        }
        (None, Some(committed)) => (format!("no position, committed {committed}"), format!("commit {committed}")),
        (Some(next), None) => (format!("next offset {next}"), format!("at {next}")),
        (None, None) => ("has no position".into(), String::new()),
    };
    let about = group.map_or("reads up to HW".into(), |group| format!("group {group}"));
    Lines { name: String::new(), about, tone: "plain", state, brief }
}

/// Whether a consumer has just had to leave its place.
fn has_moved(moment: &Moment, node: Node) -> bool {
    moment.recent(5).iter().any(|(_, event)| match *event {
        Event::ConsumerRewound { consumer, partition, .. } | Event::ConsumerReset { consumer, partition, .. } => {
            (Node::Consumer(consumer), partition) == (node, moment.partition)
        }
        _ => false,
    })
}

/// What the controller has just done for this partition, or is about to.
fn controller_doing(moment: &Moment) -> Option<String> {
    if moment.active_controller().is_none() {
        return Some("no quorum".into());
    }
    let done = moment.recent(4).iter().rev().find_map(|(_, event)| match *event {
        Event::PartitionChanged(ref change) if change.partition == moment.partition => Some(match change.new.leader {
            Some(leader) if change.elected.is_some() => format!("elects B{}", moment.id(leader)),
            None => "finds no leader".into(),
            _ if change.new.isr.len() < change.old.isr.len() => "shrinks the ISR".into(),
            _ if change.new.isr.len() > change.old.isr.len() => "grows the ISR".into(),
            _ => "changes the ELR".into(),
        }),
        Event::Fenced { broker, .. } => {
            moment.replica(Node::Broker(broker)).map(|_| format!("fences B{}", moment.id(broker)))
        }
        Event::Quorum { .. } => Some("has a quorum".into()),
        _ => None,
    });
    let is_unheard = |it: &&crate::moment::Replica| {
        moment.session_left(it).is_some() || moment.sim.is_cut(it.node(), moment.controller())
    };
    let unheard = || moment.replicas.iter().find(is_unheard).map(|it| format!("cannot hear B{}", moment.id(it.broker)));
    let asked = || moment.acting_leader()?.1.proposed_isr.as_ref().map(|_| "decides the ISR".into());
    done.or_else(unheard).or_else(asked)
}

fn controller_lines(moment: &Moment, doing: Option<String>) -> Lines {
    let voters = moment.spec.voters_in(moment.region());
    let is_up = |&voter: &usize| moment.sim.status(Node::Voter(VoterIx::new(voter))) == Status::Running;
    let quorum = format!("{} of {} up", voters.clone().filter(is_up).count(), voters.len());
    let (tone, quorum) = match moment.active_controller() {
        None => ("bad", quorum),
        Some(voter) => ("control", format!("{} · {quorum}", names::node(moment.spec, Node::Voter(voter)))),
    };
    let (about, state) = match doing {
        Some(doing) if moment.detail.has(Detail::CONTROLLER) => (quorum, doing),
        doing => ("elects leaders".to_owned(), doing.unwrap_or(quorum)),
    };
    Lines { name: "Controller".to_owned(), about, tone, state, brief: String::new() }
}
