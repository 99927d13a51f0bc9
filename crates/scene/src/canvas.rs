//! The stage while it is being drawn: its groups so far, and the room that their labels have taken.
//!
//! A label that moves asks for its room first, and falls back on a shorter wording or a dot. So none covers another.

use crate::geometry::Area;
use crate::shape::{Group, Key, Point, Shape, Subject, point};
use crate::text;

/// The height of a label in a rounded box.
pub(crate) const PILL: i32 = 22;
/// From one baseline of a card's text to the next.
pub(crate) const LINE: i32 = 17;

pub(crate) struct Canvas {
    pub groups: Vec<Group>,
    taken: Vec<Area>,
    width: i32,
    height: i32,
}

impl Canvas {
    pub fn new(width: i32, height: i32) -> Self {
        Self { groups: Vec::with_capacity(128), taken: Vec::with_capacity(32), width, height }
    }

    pub fn add(&mut self, key: Key, subject: Subject, tone: &'static str, at: Point, shapes: Vec<Shape>) -> &mut Group {
        let index = self.groups.len();
        self.groups.push(Group::new(key, subject, tone, at, shapes));
        &mut self.groups[index]
    }

    /// Its groups, with those that move last.
    pub fn back_to_front(mut self) -> Vec<Group> {
        let mut groups = Vec::with_capacity(self.groups.len());
        for depth in 0..=3 {
            groups.extend(self.groups.extract_if(.., |group| group.depth() == depth));
        }
        groups
    }

    pub fn take(&mut self, area: Area) {
        self.taken.push(area);
    }

    /// Takes `area` if it is on the stage and nothing else has any of it.
    pub fn claim(&mut self, area: Area) -> bool {
        let is_inside = area.x >= 0 && area.y >= 0 && area.right() <= self.width && area.bottom() <= self.height;
        let is_free = is_inside && !self.taken.iter().any(|other| other.overlaps(area));
        self.taken.extend(is_free.then_some(area));
        is_free
    }

    /// Claims room for the first of `wordings` that has it, at one of the centres that `places` gives for its half width.
    pub fn claim_pill<'a>(
        &mut self,
        wordings: &[&'a str],
        places: &dyn Fn(i32) -> [Point; 2],
    ) -> Option<(&'a str, Point)> {
        for &text in wordings.iter().filter(|text| !text.is_empty()) {
            let width = pill_width(text);
            for centre in places(width / 2 + 1) {
                if self.claim(Area::around(centre, width, PILL)) {
                    return Some((text, centre));
                }
            }
        }
        None
    }
}

/// The width of `text` at the stage's 14 px.
pub(crate) fn width(text: &str) -> i32 {
    text::width(text) * 7 / 6
}

/// The first of `wordings` that fits in `room` at 14 px, or else the last one cut short.
pub(crate) fn best(wordings: &[&str], room: i32) -> String {
    text::best(wordings, room * 6 / 7)
}

pub(crate) fn pill_width(text: &str) -> i32 {
    width(text) + 14
}

/// A label in a rounded box, centred on the origin. `class` is `solid`, `hollow` or `soft`.
pub(crate) fn pill(class: &'static str, text: &str) -> Vec<Shape> {
    let width = pill_width(text);
    let ink = if class == "solid" { "strong middle reverse" } else { "strong middle toned" };
    vec![Shape::rect(class, point(-width / 2, -PILL / 2), width, PILL, PILL / 2), Shape::text(ink, 0, 5, text)]
}

/// A message with no room or no need for words. It is easier to click than it looks.
pub(crate) fn dot(class: &'static str, radius: i32) -> Vec<Shape> {
    vec![Shape::circle("target", Point::default(), 12), Shape::circle(class, Point::default(), radius)]
}
