//! The menus of a whole cluster, a mirror and a backup: what can befall them, and the ways back.

use isrlab_analysis::words;
use isrlab_engine::{BrokerIx, Node, Region, Sim, Status, TopicIx};
use isrlab_scenario::names;
use isrlab_ui::Subject;

use super::faults::{Fault, item, now};
use crate::dialog::Item;
use crate::lab::Lab;

/// The title and items of the menu behind a button on the stage, if it is one of these.
pub fn menu(lab: &Lab, subject: Subject) -> Option<(String, Vec<Item>)> {
    let focus = lab.focus.as_ref()?;
    let sim = || focus.run.sim_at(now(lab).min(focus.run.end()));
    let (name, faults) = match subject {
        Subject::SiteButton(Region::Primary) => ("The cluster".to_owned(), of_primary(&sim(), focus.source_topic())),
        Subject::SiteButton(Region::Standby) => ("The standby".to_owned(), of_standby(&sim())),
        Subject::NodeButton(node @ Node::Producer(_)) => {
            (words::capital(words::node(focus.spec(), node)), of_relay(&sim(), node))
        }
        _ => return None,
    };
    Some((format!("{name}, at {}", words::clock(now(lab))), faults.into_iter().map(|fault| item(lab, fault)).collect()))
}

fn fault(label: &str, hint: &'static str, words: impl Into<String>) -> Fault {
    (label.into(), hint, words.into())
}

fn is_up(sim: &Sim, region: Region) -> bool {
    sim.spec().brokers_in(region).any(|it| sim.status(Node::Broker(BrokerIx::new(it))).is_alive())
}

fn of_region(sim: &Sim, region: Region) -> Fault {
    let target = if region == Region::Primary { "region:primary" } else { "region:standby" };
    match is_up(sim, region) {
        true => fault("Lose the region", "Every broker and controller loses power", format!("poweroff {target}")),
        false => fault("Bring the region back", "With what its disks hold", format!("start {target}")),
    }
}

fn of_primary(sim: &Sim, topic: TopicIx) -> Vec<Fault> {
    let (spec, name) = (sim.spec(), &sim.spec().topics[topic.index()].name);
    let mut faults = vec![of_region(sim, Region::Primary)];
    faults.push(match sim.metadata().exists(topic) {
        true => fault("Delete the topic", "Every replica deletes its copy", format!("delete-topic {name}")),
        false => fault("Create the topic again", "It begins empty", format!("create-topic {name}")),
    });
    let hint = "A second. By default brokers check every five minutes";
    faults.push(fault("Set retention too low", hint, format!("set retention.ms=1s topic={name}")));
    let writes = |&node: &Node| {
        matches!(node, Node::Producer(_)) && !spec.recovery.is_relay(node) && spec.topic_of_client(node) == Some(topic)
    };
    let corrupt =
        |node| fault("Write corrupt records", "For five seconds", format!("corrupt {} 5s", names::node(spec, node)));
    faults.extend(spec.nodes().find(writes).map(corrupt));
    faults
}

fn of_standby(sim: &Sim) -> Vec<Fault> {
    let twins = &sim.spec().recovery.twins;
    let mut faults = Vec::new();
    if is_up(sim, Region::Standby) && twins.iter().any(|&(_, twin)| !sim.status(twin).is_alive()) {
        faults.extend([
            fault("Fail over", "Consumers begin at the mirror's last checkpoint", "failover offsets=translated"),
            fault("Fail over, keeping offsets", "The same numbers may name other records", "failover offsets=same"),
        ]);
    }
    if twins.iter().any(|&(_, twin)| sim.status(twin).is_alive()) {
        faults.push(fault("Fail back", "What was written here is not copied back", "failback"));
    }
    faults.push(of_region(sim, Region::Standby));
    faults
}

fn of_relay(sim: &Sim, node: Node) -> Vec<Fault> {
    let name = names::node(sim.spec(), node);
    let verb = |label, hint, verb| fault(label, hint, format!("{verb} {name}"));
    let mut faults = match sim.status(node) {
        Status::Paused => return vec![verb("Resume", "", "resume")],
        status if !status.is_alive() => {
            return vec![verb("Start", "It goes on from the place that it last saved", "start")];
        }
        _ => vec![verb("Stop", "It saves its place first", "stop"), verb("Kill", "The process dies", "kill")],
    };
    if sim.spec().recovery.backups.iter().any(|it| Node::Producer(it.producer) == node) {
        let region = sim.spec().topic_of_client(node).map(|topic| sim.spec().region_of_topic(topic));
        let hint = match region.is_some_and(|it| is_up(sim, it)) {
            true => "For a point in time, add to=TIME in the scenario",
            false => "It waits for its cluster, which is down. The backup's restore.into= chooses the cluster",
        };
        faults.insert(0, verb("Restore all of it", hint, "restore"));
    }
    faults
}
