//! Boxes, routes and outlines, in whole pixels.

use std::fmt::Write;

use crate::shape::{Point, Shape, point};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Area {
    pub x: i32,
    pub y: i32,
    pub width: i32,
    pub height: i32,
}

impl Area {
    pub fn around(centre: Point, width: i32, height: i32) -> Self {
        Self { x: centre.x - width / 2, y: centre.y - height / 2, width, height }
    }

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

    pub fn overlaps(self, other: Self) -> bool {
        self.x < other.right() && other.x < self.right() && self.y < other.bottom() && other.y < self.bottom()
    }

    /// How many lines of text it holds, and the first one's baseline from its top.
    pub fn lines(self) -> (i32, i32) {
        if self.height < 56 { (2, self.height / 2 - 3) } else { (3, self.height / 2 - 12) }
    }
}

/// The way of a message: straight stretches from its sender to its receiver.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Route(pub [Point; 5]);

impl Route {
    pub fn reversed(mut self) -> Self {
        self.0.reverse();
        self
    }

    pub fn length(self) -> i32 {
        self.0.windows(2).map(|pair| (pair[1].x - pair[0].x).abs() + (pair[1].y - pair[0].y).abs()).sum()
    }

    /// Its first `permille` thousandths. The corners beyond are drawn back to the new end.
    pub fn until(mut self, permille: i32) -> Self {
        let corners = self.0;
        let length = |index: usize| {
            (corners[index].x - corners[index - 1].x).abs() + (corners[index].y - corners[index - 1].y).abs()
        };
        let mut left = self.length() * permille / 1000;
        for (index, to) in corners.into_iter().enumerate().skip(1) {
            let (from, whole) = (self.0[index - 1], length(index).max(1));
            let part = left.clamp(0, whole);
            self.0[index] = point(from.x + (to.x - from.x) * part / whole, from.y + (to.y - from.y) * part / whole);
            left -= length(index);
        }
        self
    }

    pub fn at(self, permille: i32) -> Point {
        self.until(permille).0[4]
    }

    /// As a line in a group whose origin is `origin`.
    pub fn line(self, class: &'static str, origin: Point) -> Shape {
        let mut path = String::from("M");
        for corner in self.0 {
            let _ = write!(path, " {} {}", corner.x - origin.x, corner.y - origin.y);
        }
        Shape::path(class, path)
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
