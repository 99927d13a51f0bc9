//! Each replica's row: its name and role, the timer that is running against it, and its button for faults.

use isrlab_analysis::Role;
use isrlab_engine::{Node, Status};

use crate::canvas::{Canvas, LINE, best};
use crate::moment::{Moment, Replica, seconds_left};
use crate::shape::{Form, Key, Point, Shape, Subject, point};
use crate::standing::{Dial, Standing};
use crate::wires::node_key;

const STAR: &str = "M0-8l2.4 5.1 5.6.7-4.1 3.9 1 5.5L0 4.5-4.9 7.2l1-5.5L-8-2.2l5.6-.7z";
const BOLT: &str = "M1-6l-5 7h4l-1 5 5-7H0z";
const RUN: &str = "M-4-5l9 5-9 5z";

pub(crate) fn draw(moment: &Moment, replica: &Replica, standing: &Standing, canvas: &mut Canvas) {
    let (card, is_slim, subject) = (replica.card, moment.layout.is_slim(), Subject::Broker(replica.broker));
    let class = match replica.role {
        Role::Leader => "box led",
        Role::InSync => "box edged",
        Role::Down => "box gone",
        _ => "box edged dashed",
    };
    let name = format!("Broker {}", moment.id(replica.broker));
    let rack = moment.spec.brokers[replica.broker.index()].rack.as_ref();
    let racked = rack.map_or(standing.role.to_owned(), |rack| format!("{} · rack {rack}", standing.role));
    let (lines, top) = card.lines();
    let (x, top) = if is_slim { (8, top.min(15) + i32::from(lines < 3) * 3) } else { (54, top) };
    let room = replica.cells.x - card.x - x - if is_slim { 6 } else { 12 };
    let brief = if replica.role == Role::Zombie { "Zombie" } else { standing.role };
    let rack_alone = rack.map_or(String::new(), |rack| format!("B{} · {rack}", moment.id(replica.broker)));
    let title = if rack.is_some() && is_slim { &rack_alone } else { &name };
    let mut shapes = vec![
        Shape::rect(class, Point::default(), card.width, card.height, 10),
        Shape::text("strong", x, top, best(&[title, &format!("B{}", moment.id(replica.broker))], room)),
        Shape::text(
            "strong toned",
            x,
            top + LINE - 2 * i32::from(is_slim),
            best(&[&racked, standing.role, brief], room),
        ),
    ];
    if has_detail_line(moment) {
        shapes.push(Shape::text("faint", x, top + 2 * LINE, best(&[&standing.detail[0], &standing.detail[1]], room)));
    }
    canvas.take(card);
    canvas.add(Key("broker", replica.index(), 0), subject, standing.tone, card.origin(), shapes).title =
        format!("{name}: {}, {}", standing.role, standing.detail[0]);

    if !is_slim {
        draw_dial(replica, standing, point(card.x + 28, card.middle()), card.height.min(60) * 3 / 10, canvas);
    } else if lines > 2 {
        draw_dial(replica, standing, point(card.x + 20, card.bottom() - 13), 11, canvas);
    }
    if moment.options.buttons {
        let verb = if moment.sim.status(replica.node()) == Status::Running { "Break" } else { "Fix" };
        let at = match is_slim {
            true => point(card.x + 62, card.bottom() - 13),
            false => point(card.right() - 36, replica.cells.middle()),
        };
        draw_button(replica.node(), at, [verb, &name], !is_slim, canvas);
    }
}

/// Whether a row has a third line beside its log.
pub(crate) fn has_detail_line(moment: &Moment) -> bool {
    !moment.layout.is_slim() && moment.layout.card().lines().0 > 2
}

fn draw_dial(replica: &Replica, standing: &Standing, at: Point, radius: i32, canvas: &mut Canvas) {
    let centre = Point::default();
    let (tone, shapes) = match standing.dial {
        Dial::Star => (standing.tone, vec![Shape::circle("solid", centre, radius), Shape::path("reverse", STAR)]),
        Dial::Glyph(glyph) => {
            (standing.tone, vec![Shape::circle("soft", centre, radius), Shape::path("glyph bold", glyph)])
        }
        Dial::Timer(tone, left, whole) => {
            // In steps, so that the ring is redrawn a few times a second and not in every frame.
            let percent = ((left.max(0) * 50 + whole - 1) / whole.max(1)).clamp(0, 50) as i32 * 2;
            let seconds = seconds_left(left);
            let number = if seconds < 100 { format!("{seconds}s") } else { format!("{}m", (seconds / 60).min(99)) };
            // A small ring has no room for more than a digit, and its row says the time in words.
            let number = match radius {
                14.. => number,
                _ if seconds < 10 => seconds.to_string(),
                _ => String::new(),
            };
            let ring = Shape { class: "ring", form: Form::Arc { radius: radius - 1, percent } };
            (
                tone,
                vec![
                    Shape::circle("track", centre, radius - 1),
                    ring,
                    Shape::text("strong middle toned", 0, 5, number),
                ],
            )
        }
    };
    canvas.add(Key("dial", replica.index(), 0), Subject::Broker(replica.broker), tone, at, shapes);
}

/// The button that offers a node's faults, with its verb or else a sign for it.
pub(crate) fn draw_button(node: Node, at: Point, [verb, name]: [&str; 2], has_word: bool, canvas: &mut Canvas) {
    let shapes = button_shapes(verb, has_word);
    canvas.add(Key("button", node_key(node), 0), Subject::NodeButton(node), "plain", at, shapes).title =
        format!("{verb} {name}");
}

pub(crate) fn button_shapes(verb: &str, has_word: bool) -> Vec<Shape> {
    let (width, label) = match has_word {
        true => (56, Shape::text("medium middle", 0, 5, verb)),
        false => (32, Shape::path("bolt", if verb == "Fix" { RUN } else { BOLT })),
    };
    vec![
        Shape::rect("button", point(-width / 2, -11), width, 22, 6),
        label,
        Shape::rect("target", point(-22, -13), 44, 26, 0),
    ]
}
