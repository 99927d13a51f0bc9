//! A cluster's card: its name, the brokers that hold the partition, and its health.

use isrlab_analysis::words;
use isrlab_engine::{BrokerIx, Node, Region, Status};
use isrlab_scenario::names;

use super::plan::{Plan, Site};
use crate::brokers::draw_button;
use crate::canvas::{Canvas, best, pill, pill_width};
use crate::moment::Moment;
use crate::shape::{Key, Point, Shape, Subject, point};

/// A broker's label is no narrower than this, and those that then find no room are left out.
const NARROWEST: i32 = 46;

pub(super) fn name(region: Region) -> &'static str {
    if region == Region::Primary { "Primary" } else { "Standby" }
}

/// Returns it in words.
pub(super) fn draw(moment: &Moment, plan: &Plan, site: &Site, canvas: &mut Canvas) -> String {
    let (card, index, (tone, health)) = (site.card, site.region as u32, health(moment, site));
    let title = if plan.sites.len() > 1 { name(site.region) } else { "Cluster" };
    let partition = names::partition(moment.spec, site.partition);
    let class = if health == DOWN { "box gone" } else { "box edged" };
    let shapes =
        vec![Shape::rect(class, Point::default(), card.width, card.height, 10), Shape::text("heading", 10, 24, title)];
    canvas.add(Key("header", index, 0), Subject::Nothing, tone, card.origin(), shapes);
    let mut right = card.right() - 8;
    if moment.options.buttons {
        let shapes = crate::brokers::button_shapes("Break", false);
        let subject = Subject::SiteButton(site.region);
        canvas.add(Key("button", index, 1), subject, "plain", point(right - 16, card.y + 19), shapes).title =
            format!("Disasters and recovery: the {}", title.to_ascii_lowercase());
        right -= 38;
    }
    let at = point(right - pill_width(health) / 2, card.y + 19);
    canvas.add(Key("health", index, 0), Subject::Nothing, tone, at, pill("soft", health));

    let replicas = moment.sim.metadata().replicas(site.partition);
    let pitch = (site.brokers.width / replicas.len().max(1) as i32).clamp(NARROWEST, 140);
    for (&broker, nth) in replicas.iter().zip(0..site.brokers.width / pitch) {
        draw_broker(moment, site, broker, point(site.brokers.x + nth * pitch, site.brokers.y), pitch - 4, canvas);
    }
    let leader = moment.sim.metadata().partition(site.partition).leader.filter(|_| tone != "bad");
    let leader =
        leader.map_or(String::new(), |it| format!(" {} leads.", words::capital(words::broker(moment.spec, it))));
    format!("{title}, {partition}: {health}.{leader}")
}

const DOWN: &str = "Down";

fn health(moment: &Moment, site: &Site) -> (&'static str, &'static str) {
    let (sim, spec, image) = (moment.sim, moment.spec, moment.sim.metadata());
    let (state, is_alive) = (image.partition(site.partition), |it| sim.status(Node::Broker(it)).is_alive());
    match state.leader {
        _ if !spec.brokers_in(site.region).map(BrokerIx::new).any(is_alive) => ("bad", DOWN),
        _ if !image.exists(spec.partitions[site.partition.index()].topic) => ("bad", "No such topic"),
        None => ("bad", "No leader"),
        Some(leader) if !is_alive(leader) => ("bad", "Leader down"),
        _ if state.isr.len() < image.min_isr(spec, site.partition) => ("bad", "Below min ISR"),
        _ if sim.active_controller_in(site.region).is_none() => ("warn", "No controller"),
        _ if state.isr.len() < image.replicas(site.partition).len() => ("warn", "ISR shrunk"),
        _ if !state.isr.iter().copied().all(is_alive) => ("warn", "Follower down"),
        _ => ("good", "In sync"),
    }
}

fn draw_broker(moment: &Moment, site: &Site, broker: BrokerIx, at: Point, width: i32, canvas: &mut Canvas) {
    let (node, image) = (Node::Broker(broker), moment.sim.metadata());
    let state = image.partition(site.partition);
    let (tone, class, role) = match moment.sim.status(node) {
        Status::Paused => ("warn", "box edged dashed", "paused"),
        Status::Starting => ("plain", "box edged dashed", "starting"),
        status if !status.is_alive() => ("plain", "box gone", "down"),
        _ if !image.exists(moment.spec.partitions[site.partition.index()].topic) => ("plain", "box", "no copy"),
        _ if state.leader == Some(broker) => ("info", "box led", "leads"),
        _ if state.isr.contains(&broker) => ("good", "box edged", "in sync"),
        _ => ("warn", "box edged dashed", "not in ISR"),
    };
    let (id, name) = (format!("B{}", moment.id(broker)), words::capital(words::broker(moment.spec, broker)));
    let has_button = moment.options.buttons && width >= 128;
    let label = best(&[&format!("{id} {role}"), &id], width - if has_button { 42 } else { 8 });
    let shapes = vec![Shape::rect(class, Point::default(), width, 26, 7), Shape::text("strong toned", 6, 18, label)];
    // With no room for a button, the whole label is one.
    let subject =
        if moment.options.buttons && !has_button { Subject::NodeButton(node) } else { Subject::Broker(broker) };
    canvas.add(Key("broker", broker.0.into(), 0), subject, tone, at, shapes).title = format!("{name}: {role}");
    if has_button {
        let verb = if moment.sim.status(node) == Status::Running { "Break" } else { "Fix" };
        draw_button(node, point(at.x + width - 18, at.y + 13), [verb, &name], false, canvas);
    }
}
