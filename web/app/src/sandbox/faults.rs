//! The menus that add a timed line at the playhead, and the one that changes a line.

use isrlab_analysis::words;
use isrlab_engine::{BrokerIx, MILLISECOND, Node, ProducerIx, Rate, Resource, SECOND, Sim, Status, Time, VoterIx};
use isrlab_scenario::{edit, names};
use isrlab_ui::{Focus, Subject};

use super::{EXTENSION, lines_of, operations};
use crate::dialog::Item;
use crate::lab::Lab;
use crate::state::Change;

/// A label, its consequence, and the words of its line.
pub type Fault = (String, &'static str, String);

/// The playhead, rounded up to a time that reads well in the text.
pub fn now(lab: &Lab) -> Time {
    let grain = 100 * MILLISECOND;
    (lab.player.time() + grain - 1) / grain * grain
}

/// Adds a timed line at the playhead, with enough of a run after it to see what it does.
pub fn add(lab: &Lab, words: &str) {
    add_to(lab, &lab.state.text, words);
}

/// As [`add`], to this text in place of the scenario's.
pub fn add_to(lab: &Lab, text: &str, words: &str) {
    let Some(spec) = lab.focus.as_ref().map(|focus| focus.spec()) else { return };
    let at = now(lab);
    let (least, wanted) = match words {
        _ if words.starts_with("rolling-restart") => {
            let turn = spec.startup + if words.contains("gap=") { 45 } else { 25 } * SECOND;
            let length = spec.brokers.len() as Time * turn + 10 * SECOND;
            (length, length)
        }
        _ if words.starts_with("set retention") => {
            let length = spec.cluster.log_retention_check_interval + 10 * SECOND;
            (length, length)
        }
        _ if words.contains(" every ") => (180 * SECOND, 300 * SECOND),
        _ => (10 * SECOND, EXTENSION),
    };
    let mut text = edit::add_timed(&edit::normalize(text), at, words);
    if lab.player.end() < at + least {
        text = edit::set(&text, "duration", &names::time(at / SECOND * SECOND + wanted));
    }
    // The partition that the reader is breaking stays on the stage, whichever turns out worst.
    if let Some(focus) = lab.focus.as_ref().filter(|_| !words.starts_with("rolling-restart")) {
        lab.dispatch(Change::Partition(focus.partition));
    }
    lab.edit(text);
    lab.player.seek(at);
}

pub fn item(lab: &Lab, (label, hint, words): Fault) -> Item {
    Item::new(label, hint, lab.on(move |lab| add(lab, &words)))
}

/// The title and items of the menu behind a button on the stage.
pub fn menu(lab: &Lab, subject: Subject) -> Option<(String, Vec<Item>)> {
    let focus = lab.focus.as_ref()?;
    let sim = focus.run.sim_at(now(lab).min(focus.run.end()));
    let (name, faults) = match subject {
        Subject::NodeButton(node @ Node::Broker(broker)) => (
            format!("Broker {}", names::node(sim.spec(), node)),
            of_broker(focus, &sim, broker, lab.state.shows_everything),
        ),
        Subject::NodeButton(_) => ("The controller".to_owned(), of_controller(focus, &sim)),
        Subject::LinkButton(a, b) => {
            (format!("Link {}–{}", names::node(sim.spec(), a), names::node(sim.spec(), b)), of_link(&sim, a, b))
        }
        _ => return None,
    };
    // The moves go before the long list of links.
    let links = faults.iter().position(|fault| fault.2.starts_with("cut") || fault.2.starts_with("heal")).unwrap_or(0);
    let mut items: Vec<Item> = faults.into_iter().map(|fault| item(lab, fault)).collect();
    if let Subject::NodeButton(Node::Broker(broker)) = subject {
        items.splice(links..links, operations::of_broker(lab, &sim, focus.partition, broker));
    }
    Some((format!("{name}, at {}", words::clock(now(lab))), items))
}

fn of_process(sim: &Sim, node: Node) -> Vec<Fault> {
    let stop = ("Stop", "A clean shutdown: leadership moves first", "stop");
    let kill = ("Kill", "The process dies; the page cache survives", "kill");
    let power = ("Power off", "The host vanishes with its unflushed writes", "poweroff");
    let verbs: &[_] = match sim.status(node) {
        Status::Running => &[stop, kill, power, ("Pause", "The process freezes, as in a long GC", "pause")],
        Status::Paused => &[("Resume", "It goes on as if no time had passed", "resume"), kill, power],
        Status::Starting | Status::Stopping => &[kill, power],
        _ => &[("Start", "It registers, recovers and catches up", "start")],
    };
    let name = names::node(sim.spec(), node);
    verbs.iter().map(|&(label, hint, verb)| (label.to_owned(), hint, format!("{verb} {name}"))).collect()
}

fn of_broker(focus: &Focus, sim: &Sim, broker: BrokerIx, everything: bool) -> Vec<Fault> {
    let (spec, node) = (sim.spec(), Node::Broker(broker));
    let name = names::node(spec, node);
    let mut faults = of_process(sim, node);
    if !sim.status(node).is_alive() {
        faults.push(("Wipe its disk".into(), "It will come back with empty logs", format!("wipe {name}")));
    } else if sim.slow_disk(broker).is_some() {
        faults.push(("Restore its disk".into(), "It copies at full speed again", format!("slow {name} off")));
    } else {
        let writes: u64 = (0..spec.producers.len()).map(|index| sim.producer_rate(ProducerIx::new(index)).0).sum();
        let rate = names::rate(Rate((writes / 2).max(Rate::per_second(1).0 / 10)));
        faults.push(("Slow its disk".into(), "As a follower it copies half the writes", format!("slow {name} {rate}")));
    }
    if everything && sim.status(node) == Status::Running {
        faults.extend(causes_of_flapping(focus, sim, broker));
    }
    let peers = sim.metadata().replicas(focus.partition).iter().filter(|&&peer| peer != broker);
    let peers = peers.map(|&peer| (Node::Broker(peer), names::node(spec, Node::Broker(peer))));
    let peers = peers.map(|(peer, id)| (peer, format!("broker {id}"), id));
    let controller = Node::Voter(sim.active_controller().unwrap_or(VoterIx(0)));
    let separate = spec.voters.iter().all(|voter| voter.on.is_none());
    let controller = separate.then(|| (controller, "the controller".to_owned(), "controllers".to_owned()));
    let mut any_cut = false;
    for (other, label, id) in peers.chain(controller) {
        any_cut |= sim.is_cut(node, other);
        faults.push(match sim.is_cut(node, other) {
            true => (format!("Heal its link to {label}"), "", format!("heal {name} {id}")),
            false => (format!("Cut it from {label}"), "", format!("cut {name} {id}")),
        });
    }
    faults.push(("Cut it from everyone".into(), "", format!("cut {name} *")));
    faults.extend(any_cut.then(|| ("Heal all its links".into(), "", format!("heal {name} *"))));
    faults
}

fn causes_of_flapping(focus: &Focus, sim: &Sim, broker: BrokerIx) -> Vec<Fault> {
    let (spec, name) = (sim.spec(), names::node(sim.spec(), Node::Broker(broker)));
    let mut faults = vec![(
        "Pause it again and again".into(),
        "For 2 to 20 s, every minute",
        format!("pause {name} for 2s..20s every 1m"),
    )];
    if sim.slow_leader(broker).is_some() {
        faults.push(("Let it serve fetches at once".into(), "", format!("slow-leader {name} off")));
    } else if sim.metadata().partition(focus.partition).leader == Some(broker) {
        let delay = names::time((spec.cluster.replica_lag_time_max * 2).min(60 * SECOND));
        faults.push((
            "Make it a slow leader".into(),
            "It gets to each follower's fetch late",
            format!("slow-leader {name} {delay}"),
        ));
    }
    let usual = spec.capacity.network;
    faults.push(if sim.limit(broker, Resource::Network) == usual {
        let bytes = |index| {
            sim.producer_rate(ProducerIx::new(index)).0 / 1_000 * spec.producers[index].config.record_size / 1_000
        };
        let share = (0..spec.producers.len()).map(bytes).sum::<u64>() / spec.brokers.len() as u64;
        let words = format!("limit {name} network={}", names::bandwidth(share.max(1_000) / 1_000 * 1_000));
        ("Limit its network".into(), "All its traffic shares the limit", words)
    } else {
        (
            "Restore its network".into(),
            "",
            format!("limit {name} network={}", usual.map_or("off".into(), names::bandwidth)),
        )
    });
    faults
}

fn of_controller(focus: &Focus, sim: &Sim) -> Vec<Fault> {
    let spec = sim.spec();
    let voter = |index| {
        let node = Node::Voter(VoterIx::new(index));
        let name = names::node(spec, node);
        match (sim.status(node), sim.active_controller() == Some(VoterIx::new(index))) {
            (Status::Paused, _) => (format!("Resume {name}"), "", format!("resume {name}")),
            (status, _) if !status.is_alive() => (format!("Start {name}"), "", format!("start {name}")),
            (_, true) => {
                (format!("Kill {name}"), "The active voter: a majority elects another", format!("kill {name}"))
            }
            (_, false) => (format!("Kill {name}"), "A standby voter", format!("kill {name}")),
        }
    };
    let mut faults: Vec<Fault> = (0..spec.voters.len()).map(voter).collect();
    let partition = names::partition(spec, focus.partition);
    faults.extend([
        (
            "Elect the preferred leader".into(),
            "The first replica, if it is in sync",
            format!("elect preferred {partition}"),
        ),
        (
            "Force an unclean election".into(),
            "With no leader, any live replica will do",
            format!("elect unclean {partition}"),
        ),
    ]);
    faults
}

fn of_link(sim: &Sim, a: Node, b: Node) -> Vec<Fault> {
    let spec = sim.spec();
    let name = |node| if matches!(node, Node::Voter(_)) { "controllers".to_owned() } else { names::node(spec, node) };
    let ends = format!("{} {}", name(a), name(b));
    if sim.is_cut(a, b) {
        return vec![
            ("Heal".into(), "TCP resends what was dropped, after its backoff", format!("heal {ends}")),
            ("Heal every link".into(), "", "heal".into()),
        ];
    }
    let delay = match sim.latency(a, b) == spec.latency {
        true => ("Delay", "Two seconds more, each way", spec.latency + 2 * SECOND),
        false => ("Remove the delay", "", spec.latency),
    };
    vec![
        ("Cut".into(), "Packets are dropped in silence, both ways", format!("cut {ends}")),
        (delay.0.into(), delay.1, format!("delay {ends} {}", names::time(delay.2))),
        match sim.loss(a, b) {
            0 => ("Lose packets".into(), "One in five, and TCP sends each again", format!("loss {ends} 20%")),
            _ => ("Stop losing packets".into(), "", format!("loss {ends} off")),
        },
    ]
}

/// The title and items of the menu behind a timed line on the timeline.
pub fn step_menu(lab: &Lab, line: u32) -> Option<(String, Vec<Item>)> {
    let spec = lab.focus.as_ref()?.spec();
    let step = spec.steps.iter().find(|step| step.line == line)?;
    let (at, (_, name)) = (step.at, isrlab_scene::flag_of(spec, line)?);
    let shift =
        |to: Time| lab.on(move |lab| lab.edit(edit::move_lines(&lab.state.text, lines_of(lab, line), to.max(0))));
    let items = vec![
        Item::new("Go to just before it", "", lab.on(move |lab| lab.player.seek(at - SECOND / 2))),
        Item::new("Move to the playhead", "You can also drag it, or use the arrow keys", shift(now(lab))),
        Item::new("Move 1 s earlier", "", shift(at - SECOND)),
        Item::new("Move 1 s later", "", shift(at + SECOND)),
        Item::new("Remove", "", lab.on(move |lab| lab.edit(edit::remove_lines(&lab.state.text, lines_of(lab, line))))),
    ];
    Some((format!("{name}, at {}", words::clock(at)), items))
}
