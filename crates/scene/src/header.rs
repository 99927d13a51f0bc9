//! The stage's heading: the partition, a key to its records, and its health.

use isrlab_analysis::words;
use isrlab_engine::{BrokerIx, Epoch, Node};
use isrlab_scenario::{Detail, names};

use crate::canvas::{Canvas, best, pill, pill_width, width};
use crate::geometry::Area;
use crate::moment::Moment;
use crate::shape::{Key, Shape, Subject, point};

const BASELINE: i32 = 20;

pub(crate) fn draw(moment: &Moment, canvas: &mut Canvas) {
    let (layout, state) = (moment.layout, moment.state);
    canvas.take(Area { x: 0, y: 0, width: layout.width, height: 26 });
    let mut right = layout.width - layout.margin;
    if moment.detail.has(Detail::ISR) {
        let (tone, health) = health(moment);
        let badge = pill_width(health);
        canvas.add(Key("health", 0, 0), Subject::Nothing, tone, point(right - badge / 2, 15), pill("soft", health));
        right -= badge + 12;
    }
    let room = right - layout.margin;
    let short = names::partition(moment.spec, moment.partition);
    let is_terse = moment.detail.has(Detail::EPOCHS) || moment.spec.partitions.len() > 1;
    let long = short.rsplit_once('-').filter(|_| !is_terse);
    let long = long.map_or(short.clone(), |(topic, number)| format!("Topic {topic}, partition {number}"));
    // The name is set in 16 px.
    let name = best(&[&long, &short], room.min(360) * 7 / 8);
    let mut x = width(&name) * 8 / 7 + 12;
    let mut shapes = vec![Shape::text("heading", 0, 0, name)];
    let more = match layout.hidden_clients {
        0 => String::new(),
        hidden => format!("{} not shown", words::count(hidden, "more client")),
    };
    let facts = if moment.detail.has(Detail::EPOCHS) {
        let leader = words::short_members(moment.spec, state.leader.as_slice());
        let epoch = format!("epoch {}", state.leader_epoch);
        let mut facts = format!("Leader {leader} · {epoch} · ISR {}", words::short_members(moment.spec, &state.isr));
        if layout.is_slim() && moment.min_isr > 1 {
            facts = format!("{facts} (needs {})", words::spelled(moment.min_isr));
        }
        if !state.elr.is_empty() {
            facts = format!("{facts} · ELR {}", words::short_members(moment.spec, &state.elr));
        }
        best(&[format!("{facts} · {more}").trim_end_matches([' ', '·']), &facts, &epoch, ""], room - x)
    } else {
        best(&[&more, ""], room - x)
    };
    shapes.push(Shape::text("faint", x, 0, &facts));
    x += width(&facts) + 16;
    canvas.add(Key("header", 0, 0), Subject::Nothing, "plain", point(layout.margin, BASELINE), shapes);
    draw_key(moment, canvas, layout.margin + x, right);
}

/// As much of the key as fits between `left` and `right`.
fn draw_key(moment: &Moment, canvas: &mut Canvas, left: i32, mut right: i32) {
    let mut index = 0;
    let mut entry = |tone: &'static str, class: &'static str, text: &str| {
        right -= width(text) + 28;
        index += 1;
        if right >= left {
            let shapes = vec![Shape::rect(class, point(0, -12), 14, 14, 3), Shape::text("faint", 20, 0, text)];
            canvas.add(Key("key", index, 0), Subject::Nothing, tone, point(right, BASELINE), shapes);
        }
    };
    if moment.detail.has(Detail::WATERMARK) {
        entry("epoch0", "cell open", "not committed yet");
    }
    if moment.detail.has(Detail::EPOCHS) {
        let epochs = moment.replicas.iter().flat_map(|replica| replica.view.log.epochs()).map(|&(epoch, _)| epoch);
        let mut below = Epoch::MAX;
        for _ in 0..3 {
            let Some(epoch) = epochs.clone().filter(|&epoch| epoch < below).max() else { break };
            entry(moment.record_tone(epoch), "cell", &format!("epoch {epoch}"));
            below = epoch;
        }
    } else if moment.detail.has(Detail::WATERMARK) {
        entry("epoch0", "cell", "committed");
    }
}

fn health(moment: &Moment) -> (&'static str, &'static str) {
    let (isr, image) = (moment.state.isr.len(), moment.sim.metadata());
    let is_down = |&broker: &BrokerIx| !moment.sim.status(Node::Broker(broker)).is_alive();
    match moment.leader() {
        _ if !image.exists(moment.focus.topic()) => ("bad", "Topic deleted"),
        None => ("bad", "Offline: no leader"),
        Some(leader) if leader.belief().is_none() => ("bad", "Leader is down"),
        _ if isr < moment.min_isr => ("bad", "Below min ISR"),
        _ if image.is_under_replicated(moment.partition) => ("warn", "Under-replicated"),
        // Until it is fenced, the metadata has nothing wrong to show.
        _ if moment.state.isr.iter().any(is_down) => ("warn", "Follower is down"),
        _ if image.reassignment(moment.partition).is_under_way() => ("control", "Reassigning"),
        _ => ("good", "Fully replicated"),
    }
}

pub(crate) fn summary(moment: &Moment) -> String {
    let leader = moment.state.leader.map_or("No leader".to_owned(), |it| format!("Broker {} leads", moment.id(it)));
    let (name, isr) = (names::partition(moment.spec, moment.partition), words::members(moment.spec, &moment.state.isr));
    format!("{name}. {}. {leader}. In-sync replicas: {isr}.", health(moment).1)
}
