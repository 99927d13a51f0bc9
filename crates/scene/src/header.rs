//! The stage's heading: the partition as `kafka-topics.sh` would describe it, and its health.

use isrlab_scenario::names;

use crate::layout::Size;
use crate::moment::Moment;
use crate::shape::{Group, Key, Shape, Subject, point};
use crate::text::{best, fit, pill, pill_width, width};

pub(crate) fn draw(moment: &Moment, groups: &mut Vec<Group>) {
    let layout = moment.layout;
    let (tone, health) = health(moment);
    let badge = pill_width(health);
    let room = layout.width - 2 * layout.margin;
    let y = if layout.size == Size::Wide { 28 } else { 24 };
    let name = fit(&names::partition(moment.spec, moment.partition), (room - badge - 12).min(320) * 3 / 4);
    let (x, line, room) = match layout.size {
        Size::Narrow => (0, 19, room),
        _ => {
            let x = width(&name) * 4 / 3 + 14;
            (x, 0, room - x - badge - 12)
        }
    };
    let state = moment.state;
    let leader = state.leader.map_or("none".to_owned(), |leader| moment.id(leader).to_string());
    let mut short = format!("Leader {leader} · epoch {} · ISR {}", state.leader_epoch, list(moment, &state.isr));
    if !state.elr.is_empty() {
        short = format!("{short} · ELR {}", list(moment, &state.elr));
    }
    let long = match layout.hidden_clients {
        0 => short.clone(),
        hidden => format!("{short} · {hidden} more clients not shown"),
    };
    let shapes = vec![Shape::text("heading", 0, 0, name), Shape::text("faint", x, line, best(&[&long, &short], room))];
    groups.push(Group::new(Key("header", 0, 0), Subject::Nothing, "plain", point(layout.margin, y), shapes));
    let at = point(layout.width - layout.margin - badge / 2, y - 5);
    groups.push(Group::new(Key("health", 0, 0), Subject::Nothing, tone, at, pill("soft", health)));
}

fn list(moment: &Moment, brokers: &[isrlab_engine::BrokerIx]) -> String {
    names::brokers(moment.spec, brokers)
}

fn health(moment: &Moment) -> (&'static str, &'static str) {
    let isr = moment.state.isr.len();
    match moment.leader() {
        None => ("bad", "Offline: no leader"),
        Some(leader) if leader.belief().is_none() => ("bad", "Leader is down"),
        _ if isr < moment.min_isr => ("bad", "Below min ISR"),
        _ if isr < moment.replicas.len() => ("warn", "Under-replicated"),
        _ => ("good", "Fully replicated"),
    }
}

pub(crate) fn summary(moment: &Moment) -> String {
    let leader = moment.state.leader.map_or("No leader".to_owned(), |it| format!("Broker {} leads", moment.id(it)));
    let name = names::partition(moment.spec, moment.partition);
    format!("{name}. {}. {leader}. In-sync replicas: {}.", health(moment).1, list(moment, &moment.state.isr))
}
