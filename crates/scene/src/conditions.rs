//! Tags between the rows for what leaves no other trace there: a slow leader, a limit, a lossy link, a coming removal.

use isrlab_analysis::words;
use isrlab_engine::{Node, Resource};
use isrlab_scenario::names;

use crate::canvas::{Canvas, pill};
use crate::moment::{Moment, Replica};
use crate::shape::{Key, Subject, point};

/// `actors` are the clients and the controller that are drawn.
pub(crate) fn draw(moment: &Moment, actors: &[Node], canvas: &mut Canvas) {
    for replica in &moment.replicas {
        let (card, lane) = (replica.card, moment.layout.lane);
        for ((tone, [long, short]), index) in of_row(moment, replica, actors).into_iter().zip(0..) {
            let gaps = [card.bottom() + lane / 2, card.y - lane / 2];
            let place =
                |shift| canvas.claim_pill(&[&long, &short], &|half| gaps.map(|y| point(card.x + shift + half, y)));
            let Some((text, at)) = (0..card.width).step_by(24).find_map(place) else { continue };
            let key = Key("condition", replica.index(), index);
            canvas.add(key, Subject::Nothing, tone, at, pill("hollow", text)).title = long.clone();
        }
    }
}

/// Each tag's tone, and its words in full and in short. A tag names its broker, since a gap lies between two.
fn of_row(moment: &Moment, replica: &Replica, actors: &[Node]) -> Vec<(&'static str, [String; 2])> {
    let (sim, name, mut tags) = (moment.sim, format!("B{}", moment.id(replica.broker)), Vec::new());
    if let Some(delay) = sim.slow_leader(replica.broker).filter(|_| replica.leading().is_some()) {
        tags.push(("warn", [format!("{name} gets to a fetch after {}", words::limit(delay)), format!("{name} slow")]));
    }
    for (part, resource) in [("network", Resource::Network), ("disk", Resource::Disk)] {
        let limit = sim.limit(replica.broker, resource).filter(|&it| Some(it) != moment.spec.capacity.of(resource));
        let tag = |rate| [format!("{name} {part}: {}", words::bandwidth(rate)), format!("{name} limited")];
        tags.extend(limit.map(|rate| ("warn", tag(rate))));
    }
    let below = moment.replicas.iter().filter(|other| other.row > replica.row).map(Replica::node);
    for other in below.chain(actors.iter().copied()).filter(|&other| sim.loss(replica.node(), other) > 0) {
        let letter = if matches!(other, Node::Broker(_)) { "B" } else { "" };
        let link = format!("{name}–{letter}{}", names::node(moment.spec, other));
        let share = names::share(sim.loss(replica.node(), other));
        tags.push(("warn", [format!("{link} loses {share}"), format!("{link} lossy")]));
    }
    if sim.metadata().reassignment(moment.partition).removing.contains(&replica.broker) {
        tags.push(("control", [format!("{name} leaves when the move ends"), format!("{name} will leave")]));
    }
    tags
}
