//! Boxes, curves and outlines, in whole pixels.

use std::fmt::Write;

use crate::shape::{Point, point};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Area {
    pub x: i32,
    pub y: i32,
    pub width: i32,
    pub height: i32,
}

impl Area {
    pub fn origin(self) -> Point {
        point(self.x, self.y)
    }

    pub fn right(self) -> i32 {
        self.x + self.width
    }

    pub fn bottom(self) -> i32 {
        self.y + self.height
    }

    pub fn middle(self) -> i32 {
        self.y + self.height / 2
    }

    /// The first baseline of three lines of text centred in it, from its top, and the step to the next.
    pub fn lines(self) -> (i32, i32) {
        if self.height > 60 { (self.height / 2 - 13, 18) } else { (19, 16) }
    }
}

/// A cubic Bézier curve.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Curve(pub [Point; 4]);

impl Curve {
    pub fn reversed(self) -> Self {
        let [a, b, c, d] = self.0;
        Self([d, c, b, a])
    }

    /// The point `permille` thousandths along it.
    pub fn at(self, permille: i64) -> Point {
        let (t, u) = (permille, 1000 - permille);
        let weights = [u * u * u, 3 * u * u * t, 3 * u * t * t, t * t * t];
        let blend = |part: fn(&Point) -> i32| {
            let sum: i64 = self.0.iter().zip(weights).map(|(at, weight)| i64::from(part(at)) * weight).sum();
            ((sum + 500_000_000) / 1_000_000_000) as i32
        };
        point(blend(|at| at.x), blend(|at| at.y))
    }

    /// Its first `permille` thousandths.
    pub fn until(self, permille: i64) -> Self {
        let mix = |a: i32, b: i32| a + (i64::from(b - a) * permille / 1000) as i32;
        let between = |a: Point, b: Point| point(mix(a.x, b.x), mix(a.y, b.y));
        let [a, b, c, _] = self.0;
        Self([a, between(a, b), between(between(a, b), between(b, c)), self.at(permille)])
    }

    pub fn path(self) -> String {
        let [a, b, c, d] = self.0;
        format!("M{} {}C{} {} {} {} {} {}", a.x, a.y, b.x, b.y, c.x, c.y, d.x, d.y)
    }
}

/// The closed path through `corners`, whose sides are all level or upright, with its corners rounded.
pub(crate) fn rounded_outline(corners: &[Point], radius: i32) -> String {
    let mut path = String::new();
    for (index, &corner) in corners.iter().enumerate() {
        let toward = |other: Point| {
            let (dx, dy) = (other.x - corner.x, other.y - corner.y);
            let reach = radius.min((dx.abs() + dy.abs()) / 2);
            point(corner.x + dx.signum() * reach, corner.y + dy.signum() * reach)
        };
        let from = toward(corners[(index + corners.len() - 1) % corners.len()]);
        let to = toward(corners[(index + 1) % corners.len()]);
        let verb = if index == 0 { 'M' } else { 'L' };
        let _ = write!(path, "{verb}{} {}Q{} {} {} {}", from.x, from.y, corner.x, corner.y, to.x, to.y);
    }
    path + "Z"
}
