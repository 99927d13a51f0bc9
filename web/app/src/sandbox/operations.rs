//! The menu of an operator's jobs: rolling restarts, moves and throttles, each a timed line at the playhead.

use isrlab_analysis::words;
use isrlab_engine::{BrokerIx, Node, PartitionIx, Region, Sim, Spec};
use isrlab_scenario::{edit, names, parse};

use super::faults::{self, now};
use super::grow;
use crate::dialog::Item;
use crate::lab::Lab;
use crate::registry::MOVE;
use crate::state::Change;

pub fn menu(lab: &Lab) -> Option<(String, Vec<Item>)> {
    let focus = lab.focus.as_ref()?;
    let (sim, partition) = (focus.run.sim_at(now(lab).min(focus.run.end())), focus.partition);
    let (spec, image, name) = (sim.spec(), sim.metadata(), names::partition(focus.spec(), partition));
    let line =
        |label: &str, hint: &'static str, words: &str| faults::item(lab, (label.to_owned(), hint, words.to_owned()));
    let mut items = vec![
        line("Rolling restart", "One broker at a time, once no partition is under-replicated", "rolling-restart"),
        line("Rolling restart on a timer", "The next stops 30 s after the last has started", "rolling-restart gap=30s"),
    ];
    if spec.brokers[spec.brokers_in(Region::Primary)].iter().all(|broker| broker.rack.is_some()) {
        items.push(line("Rolling restart by rack", "A whole rack at a time", "rolling-restart by=rack"));
    }
    if image.reassignment(partition).is_under_way() {
        items.push(line(
            &format!("Cancel the move of {name}"),
            "The new replicas go",
            &format!("reassign {name} cancel"),
        ));
    } else if let Some(spare) = Spare::find(lab, &sim, partition) {
        let words = format!("reassign {name} {},{}", names::assignment(spec, image.replicas(partition)), spare.id);
        items.push(spare.item(
            lab,
            format!("Add a replica of {name} on {}", spare.name()),
            "Raises its replication factor",
            words,
        ));
    }
    if (0..spec.brokers.len()).any(|index| image.throttle(BrokerIx::new(index)).is_some()) {
        items.push(line("Lift the throttle", "It outlives the move that set it", "throttle off"));
    }
    let to_tab = lab.on(|lab| lab.dispatch(Change::Tab(Some(MOVE))));
    items.push(Item::new("Time a move, or paste a plan", "To move or drain one broker, use its Break button", to_tab));
    Some((format!("Operate, at {}", words::clock(now(lab))), items))
}

/// What can be moved off a broker, for that broker's menu.
pub fn of_broker(lab: &Lab, sim: &Sim, partition: PartitionIx, broker: BrokerIx) -> Vec<Item> {
    let (spec, id) = (sim.spec(), sim.spec().brokers[broker.index()].id);
    let (replicas, mut items) = (sim.metadata().target_replicas(partition), Vec::new());
    if let Some(spare) = Spare::find(lab, sim, partition).filter(|_| replicas.contains(&broker)) {
        let moved = |&it: &BrokerIx| if it == broker { spare.id } else { spec.brokers[it.index()].id }.to_string();
        let list = replicas.iter().map(moved).collect::<Vec<_>>().join(",");
        let words = format!("reassign {} {list}", names::partition(spec, partition));
        items.push(spare.item(
            lab,
            format!("Move its replica to {}", spare.name()),
            "That fills and joins, and then this one goes",
            words,
        ));
    }
    let held = load(sim, broker);
    if held > 1 {
        if let Some(spare) = Spare::empty(lab, sim, broker) {
            items.push(spare.item(
                lab,
                format!("Replace it with {}", spare.name()),
                "Moves all its replicas there",
                format!("replace {id} {}", spare.id),
            ));
        }
        if candidates(sim, broker).any(|other| !replicas.contains(&other)) {
            items.push(faults::item(
                lab,
                ("Drain it".into(), "Spreads its replicas over the others", format!("drain {id}")),
            ));
        }
    }
    items
}

/// How many replicas a broker holds.
fn load(sim: &Sim, broker: BrokerIx) -> usize {
    (0..sim.spec().shown_partitions())
        .filter(|&it| sim.metadata().replicas(PartitionIx::new(it)).contains(&broker))
        .count()
}

/// The running brokers of the same cluster as `peer`.
fn candidates(sim: &Sim, peer: BrokerIx) -> impl Iterator<Item = BrokerIx> {
    let brokers = sim.spec().brokers_in(sim.spec().region_of(Node::Broker(peer))).map(BrokerIx::new);
    brokers.filter(|&broker| sim.status(Node::Broker(broker)).is_alive())
}

/// A broker that can take a replica.
struct Spare {
    id: u32,
    /// The scenario with that broker in it, if it has to be added.
    grown: Option<String>,
}

impl Spare {
    fn find(lab: &Lab, sim: &Sim, partition: PartitionIx) -> Option<Self> {
        let replicas = sim.metadata().replicas(partition);
        let peer = *replicas.first()?;
        Self::or_new(lab, sim, peer, candidates(sim, peer).find(|broker| !replicas.contains(broker)))
    }

    fn empty(lab: &Lab, sim: &Sim, peer: BrokerIx) -> Option<Self> {
        Self::or_new(lab, sim, peer, candidates(sim, peer).find(|&broker| load(sim, broker) == 0))
    }

    /// A broker is added only where the topics then stay as they are placed.
    fn or_new(lab: &Lab, sim: &Sim, peer: BrokerIx, found: Option<BrokerIx>) -> Option<Self> {
        let spec = sim.spec();
        if let Some(broker) = found {
            return Some(Self { id: spec.brokers[broker.index()].id, grown: None });
        }
        let (id, text) =
            grow::with_broker(&edit::normalize(&lab.state.text), spec, spec.brokers[peer.index()].rack.as_deref());
        let layout =
            |spec: &Spec| spec.partitions.iter().map(|it| names::assignment(spec, &it.replicas)).collect::<Vec<_>>();
        let is_same =
            spec.region_of(Node::Broker(peer)) == Region::Primary && layout(&parse(&text).ok()?.spec) == layout(spec);
        is_same.then_some(Self { id, grown: Some(text) })
    }

    fn name(&self) -> String {
        format!("{}broker {}", if self.grown.is_some() { "a new " } else { "" }, self.id)
    }

    fn item(&self, lab: &Lab, label: String, hint: &'static str, words: String) -> Item {
        let grown = self.grown.clone();
        Item::new(
            label,
            hint,
            lab.on(move |lab| faults::add_to(lab, grown.as_deref().unwrap_or(&lab.state.text), &words)),
        )
    }
}
