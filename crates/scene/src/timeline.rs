//! The whole run as lanes: the timed lines, each replica's role and the fate of writes.

use isrlab_analysis::{Role, Run, Span, WriteState, words};
use isrlab_engine::rules::PartitionState;
use isrlab_engine::{BrokerIx, Event, SECOND, Time};

use crate::shape::{Group, Key, Point, Scene, Shape, Subject, point};
use crate::text::{best, width};
use crate::{Focus, flags};

#[derive(Clone)]
pub struct Timeline {
    pub scene: Scene,
    pub axis: TimeAxis,
}

/// Where the lanes are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TimeAxis {
    pub left: i32,
    pub width: i32,
    pub top: i32,
    pub bottom: i32,
    pub end: Time,
}

impl TimeAxis {
    pub fn x_of(self, at: Time) -> i32 {
        self.left + (at.clamp(0, self.end) * Time::from(self.width) / self.end.max(1)) as i32
    }

    pub fn time_at(self, x: i32) -> Time {
        Time::from((x - self.left).clamp(0, self.width)) * self.end / Time::from(self.width.max(1))
    }
}

/// The lanes at this width. Nothing after `veil` is shown, and the height does not depend on it.
pub fn timeline(focus: &Focus, total: i32, veil: Option<Time>) -> Timeline {
    let spec = focus.spec();
    let narrow = total < 480;
    let name = |id: u32| if narrow { format!("B{id}") } else { format!("Broker {id}") };
    let names: Vec<String> = focus.lanes.replicas.iter().map(|(it, _)| name(spec.brokers[it.index()].id)).collect();
    let left = names.iter().map(|name| width(name)).fold(width("Writes"), i32::max) + 8;
    let mut axis = TimeAxis { left, width: (total - left - 6).max(1), top: 0, bottom: 0, end: focus.run.end() };
    let shown = veil.unwrap_or(axis.end);
    let pitch = if narrow || names.len() > 3 { 21 } else { 24 };
    let rows = if narrow { 2 } else { 1 };
    axis.top = flags::height(rows);
    axis.bottom = axis.top + (names.len() as i32 + 1) * pitch - 3;

    let mut lanes = Lanes { run: &focus.run, axis, shown, pitch, groups: Vec::new(), count: 0 };
    for (name, (broker, spans)) in names.iter().zip(&focus.lanes.replicas) {
        lanes.add(name, &with_membership(focus, *broker, spans), role_marking);
    }
    lanes.add("Writes", &focus.lanes.writes, write_marking);
    lanes.count -= 1;
    lanes.add("", &focus.lanes.lost, |()| ("bad", "solid hazard", ["acknowledged, then lost", "lost"]));
    let mut groups = lanes.groups;
    groups.push(ticks(&focus.run, axis));
    if shown < axis.end {
        let x = axis.x_of(shown);
        let (width, height) = (left + axis.width - x, axis.bottom - axis.top);
        let label = best(&["What happens next?", "?"], width - 8);
        let shapes = vec![
            Shape::rect("rail", Point::default(), width, height, 4),
            Shape::text("faint middle", width / 2, height / 2 + 4, label),
        ];
        groups.push(Group::new(Key("veil", 0, 0), Subject::Nothing, "plain", point(x, axis.top), shapes));
    }
    groups.extend(flags::draw(&focus.run, axis, rows, shown));
    let summary = "Timeline of each broker's role and the fate of writes".to_owned();
    Timeline { scene: Scene { width: total, height: axis.bottom + 20, groups, summary }, axis }
}

/// A span's tone, its class, and its name in full and in short.
pub(crate) type Marking = (&'static str, &'static str, [&'static str; 2]);

#[derive(Clone, Copy, PartialEq)]
enum Membership {
    InIsr,
    /// Outside the ISR, and being added by a move.
    Adding,
    Outside,
}

/// Each role with whether the broker is in the ISR, which a broker that is paused or down may be for a while.
fn with_membership(focus: &Focus, broker: BrokerIx, roles: &[Span<Role>]) -> Vec<Span<(Role, Membership)>> {
    let membership = |isr: &[BrokerIx], adding: &[BrokerIx]| match () {
        () if isr.contains(&broker) => Membership::InIsr,
        () if adding.contains(&broker) => Membership::Adding,
        () => Membership::Outside,
    };
    let mut changes = focus
        .run
        .events
        .iter()
        .filter_map(|(at, event)| match event {
            Event::PartitionChanged(it) if it.partition == focus.partition => {
                Some((*at, membership(&it.new.isr, &it.reassignment.adding)))
            }
            _ => None,
        })
        .peekable();
    let mut current = membership(&PartitionState::initial(focus.spec(), focus.partition).isr, &[]);
    let mut spans = Vec::new();
    for &Span { mut from, to, value: role } in roles {
        while let Some((at, next)) = changes.next_if(|change| change.0 < to) {
            if at > from && next != current {
                spans.push(Span { from, to: at, value: (role, current) });
                from = at;
            }
            current = next;
        }
        spans.push(Span { from, to, value: (role, current) });
    }
    spans
}

fn role_marking(&(role, membership): &(Role, Membership)) -> Marking {
    let is_member = membership == Membership::InIsr;
    match role {
        Role::OutOfSync if membership == Membership::Adding => ("control", "tint", ["new replica, filling", "new"]),
        Role::Leader => ("info", "solid", ["leader", "L"]),
        Role::InSync => ("good", "tint", ["in the ISR", "ISR"]),
        Role::OutOfSync => ("warn", "tint", ["out of sync", "out"]),
        Role::Zombie => ("bad", "tint", ["zombie leader", "zombie"]),
        Role::Absent => ("plain", "soft", ["no replica", ""]),
        Role::Starting => ("plain", "soft", ["starting", ""]),
        Role::Paused if is_member => ("good", "tint listed", ["paused, in the ISR", "paused"]),
        Role::Paused => ("warn", "tint listed", ["paused, out of the ISR", "paused"]),
        Role::Down if is_member => ("plain", "tint member", ["down, still in the ISR", "down"]),
        Role::Down => ("plain", "tint", ["down", ""]),
    }
}

fn write_marking(state: &WriteState) -> Marking {
    match *state {
        WriteState::Idle => ("plain", "soft", ["idle", ""]),
        WriteState::Acked => ("good", "tint", ["acknowledged", "acked"]),
        WriteState::Waiting => ("warn", "tint", ["waiting", "wait"]),
        WriteState::Rejected(error) => ("bad", "solid", [words::error(error), "rejected"]),
        WriteState::OnStandby => ("plain", "tint", ["sent to the standby", "standby"]),
        WriteState::NoLeader => ("plain", "solid dead", ["no leader", "none"]),
    }
}

pub(crate) struct Lanes<'a> {
    pub run: &'a Run,
    pub axis: TimeAxis,
    pub shown: Time,
    pub pitch: i32,
    pub groups: Vec<Group>,
    pub count: u32,
}

impl Lanes<'_> {
    pub fn add<T>(&mut self, name: &str, spans: &[Span<T>], marking: fn(&T) -> Marking) {
        let (y, height) = (self.axis.top + self.count as i32 * self.pitch, self.pitch - 3);
        let (kind, baseline) = (if name.is_empty() { "lost" } else { "span" }, height / 2 + 4);
        if !name.is_empty() {
            let shapes = vec![Shape::text("faint", 0, baseline, name)];
            self.groups.push(Group::new(Key("lane", self.count, 0), Subject::Nothing, "plain", point(0, y), shapes));
        }
        let mut free = 0;
        for (index, span) in (0..).zip(spans.iter().take_while(|span| span.from < self.shown)) {
            let (x, end) = (self.axis.x_of(span.from), self.axis.x_of(span.to.min(self.shown)));
            // Of several spans within one pixel, the first stands for all.
            if end < free {
                continue;
            }
            free = end + 1;
            let (tone, class, wordings) = marking(&span.value);
            let room = (end - x - 1).max(2);
            let mut shapes = vec![Shape::rect(class, Point::default(), room, height, 4)];
            let label = wordings.into_iter().find(|label| !label.is_empty() && width(label) + 8 <= room);
            if kind == "lost" {
                let stripes = (label.map_or(3, |label| width(label) + 10)..room - 12).step_by(11);
                let stripes: String = stripes.map(|x| format!("M{x} {height}l6-{height}h5l-6 {height}z")).collect();
                shapes.push(Shape::path("stripes", stripes));
            }
            if let Some(label) = label {
                let ink = if class.starts_with("solid") { "medium reverse" } else { "medium" };
                shapes.push(Shape::text(ink, 6, baseline, label));
            }
            let title = format!("{}, from {}", wordings[0], self.run.clock(span.from));
            let group = Group::new(Key(kind, self.count, index), Subject::Nothing, tone, point(x, y), shapes);
            self.groups.push(group.titled(title));
        }
        self.count += 1;
    }
}

/// With a wall clock, the ticks are at round times of day.
pub(crate) fn ticks(run: &Run, axis: TimeAxis) -> Group {
    let wall_clock = run.scenario.wall_clock;
    let steps = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21_600, 86_400];
    let room = if wall_clock.is_some() { 84 } else { 56 };
    let roomy = |step: &Time| step * SECOND * Time::from(axis.width) >= room * axis.end;
    let step = steps.into_iter().find(roomy).map_or(axis.end.max(1), |step| step * SECOND);
    let first = Some((-wall_clock.unwrap_or(0)).rem_euclid(step)).filter(|&first| first <= axis.end).unwrap_or(0);
    let label = |at: Time| {
        let clock = run.clock(at);
        let (text, x) = (clock.split('.').next().unwrap_or_default(), axis.x_of(at));
        let class = match x - axis.left {
            0 => "faint",
            from_left if from_left + width(text) / 2 > axis.width => "faint end",
            _ => "faint middle",
        };
        Shape::text(class, x, 0, text)
    };
    let shapes = (0..=(axis.end - first) / step).map(|index| label(first + index * step)).collect();
    Group::new(Key("ticks", 0, 0), Subject::Nothing, "plain", point(0, axis.bottom + 16), shapes)
}
