//! A move on the stage: the row that waits for a replica or has lost one, and the new replica as it fills.

use isrlab_analysis::words;
use isrlab_engine::{BrokerIx, Node};

use crate::brokers::draw_button;
use crate::canvas::{Canvas, LINE, best};
use crate::moment::{Moment, Replica};
use crate::shape::{Key, Point, Shape, Subject, point};

/// The rows of brokers that hold no replica just now. They keep their place, so that nothing jumps.
pub(crate) fn draw_empty_rows(moment: &Moment, canvas: &mut Canvas) {
    for &(broker, card) in moment.layout.rows.iter().filter(|row| moment.replica(Node::Broker(row.0)).is_none()) {
        let (node, name) = (Node::Broker(broker), format!("Broker {}", moment.id(broker)));
        let (why, is_slim, top) = (why_empty(moment, broker), moment.layout.is_slim(), card.height / 2 - 4);
        let x = if is_slim { 8 } else { 54 };
        let shapes = vec![
            Shape::rect("box dashed", Point::default(), card.width, card.height, 10),
            Shape::text("strong faint", x, top, &name),
            Shape::text("faint", x, top + LINE, best(&[&why], card.width - x - 72)),
        ];
        canvas.take(card);
        canvas.add(Key("broker", broker.0.into(), 0), Subject::Nothing, "plain", card.origin(), shapes).title =
            format!("{name}: {why}");
        if moment.options.buttons {
            let verb = if moment.sim.status(node).is_alive() { "Break" } else { "Fix" };
            draw_button(node, point(card.right() - 36, card.middle()), [verb, &name], !is_slim, canvas);
        }
    }
}

fn why_empty(moment: &Moment, broker: BrokerIx) -> String {
    let (image, status) = (moment.sim.metadata(), moment.sim.status(Node::Broker(broker)));
    let lane = moment.focus.lanes.replicas.iter().filter(|lane| lane.0 == broker).flat_map(|lane| &lane.1);
    let why = match () {
        () if !image.exists(moment.focus.topic()) => "the topic is deleted",
        () if image.replicas(moment.partition).contains(&broker) => "new replica, not made yet",
        () if lane.take_while(|span| span.from <= moment.now).count() > 1 => "its replica was removed",
        () => "holds no replica",
    };
    if status.is_alive() { why.to_owned() } else { format!("down · {why}") }
}

/// How many of the bytes from before the run it has, and how many the leader has, while it lacks some.
fn old_bytes(moment: &Moment, replica: &Replica) -> Option<(u64, u64)> {
    Some((replica.view.old_bytes, moment.leader()?.view.old_bytes)).filter(|(has, all)| has < all)
}

/// Those bytes have no cells, so they fill the log's rail like a bar.
pub(crate) fn draw_filling(moment: &Moment, replica: &Replica, canvas: &mut Canvas) {
    let Some((has, all)) = old_bytes(moment, replica) else { return };
    let (cells, permille) = (replica.cells, (has * 1000 / all) as i32);
    let shapes = vec![Shape::rect("tint", Point::default(), (cells.width * permille / 1000).max(3), cells.height, 7)];
    canvas
        .add(Key("filling", replica.index(), 0), Subject::Log(replica.broker), "info", cells.origin(), shapes)
        .title = format!("It has {}% of what the partition held before this run.", permille / 10);
}

/// The lower of the two throttles on a follower's fetches. One in the ISR is never held back.
pub(crate) fn throttle(moment: &Moment, replica: &Replica) -> Option<u64> {
    let (image, leader) = (moment.sim.metadata(), replica.follows()?);
    let as_follower = image.throttle(replica.broker).filter(|_| image.is_throttled(moment.partition, replica.broker).1);
    let as_leader = image.throttle(leader).filter(|_| image.is_throttled(moment.partition, leader).0);
    as_follower.into_iter().chain(as_leader).min().filter(|_| !moment.state.isr.contains(&replica.broker))
}

/// What a replica outside the ISR has copied so far and at what throttle, in full and in short.
pub(crate) fn progress(moment: &Moment, replica: &Replica) -> Option<[String; 2]> {
    let (leader, throttle) = (moment.leader()?, throttle(moment, replica));
    let behind = (leader.view.log.end_offset() - replica.view.log.end_offset()).max(0);
    let [long, short] = match old_bytes(moment, replica) {
        Some((has, all)) => {
            [format!("has {} of {}", words::size(has), words::size(all)), format!("{}%", has * 100 / all)]
        }
        None if throttle.is_some() => [words::count(behind, "record") + " behind", format!("{behind} behind")],
        None => return None,
    };
    Some(match throttle.map(words::bandwidth) {
        Some(rate) => [format!("{long} · throttled to {rate}"), format!("{short} · throttle {rate}")],
        None => [long, short],
    })
}
