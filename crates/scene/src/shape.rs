//! What a picture is made of. Coordinates are whole CSS pixels; every colour and font comes from a class.

use isrlab_engine::{BrokerIx, Flight, Node, Offset, PartitionIx, ProducerIx, RecordId, Region, Time};

/// A picture of one moment, to be drawn at exactly this size inside `<svg class="scene">`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Scene {
    pub width: i32,
    pub height: i32,
    /// Back to front. Messages come last.
    pub groups: Vec<Group>,
    /// The picture in words, for those who cannot see it.
    pub summary: String,
}

impl Scene {
    /// Marks every group that one of `subjects` covers.
    pub fn highlight(&mut self, subjects: &[Subject]) {
        for group in &mut self.groups {
            group.lit = subjects.iter().any(|subject| subject.covers(group.subject));
        }
    }
}

/// Shapes that appear, move and change together: one SVG `<g>`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Group {
    pub key: Key,
    pub subject: Subject,
    /// The class that colours its shapes.
    pub tone: &'static str,
    /// The origin of its shapes. A message or record that only moves keeps the same shapes.
    pub at: Point,
    /// In percent.
    pub opacity: u8,
    pub lit: bool,
    /// What it is, as a tooltip and as its name for assistive technology; often empty.
    pub title: String,
    pub shapes: Vec<Shape>,
}

impl Group {
    pub fn new(key: Key, subject: Subject, tone: &'static str, at: Point, shapes: Vec<Shape>) -> Self {
        Self { key, subject, tone, at, opacity: 100, lit: false, title: String::new(), shapes }
    }

    pub fn titled(self, title: impl Into<String>) -> Self {
        Self { title: title.into(), ..self }
    }

    /// Whether it may change in every frame. Such groups come last in a stage, and can have a layer of their own.
    pub fn moves(&self) -> bool {
        self.depth() > 0
    }

    pub(crate) fn depth(&self) -> u8 {
        match self.key.0 {
            "dial" | "removed" | "watermark" | "wake" | "candidate" | "wall" => 1,
            "pin" | "tip" | "elected" => 2,
            // A dot passes behind labels.
            "message" => 2 + u8::from(self.shapes.iter().any(|shape| shape.content().is_some())),
            _ => 0,
        }
    }

    /// The attributes of its `<g>`.
    pub fn attributes(&self) -> Vec<(&'static str, String)> {
        let lit = if self.lit { " lit" } else { "" };
        let mut attributes = vec![("class", format!("s-{} {}{lit}", self.key.0, self.tone))];
        if self.at != Point::default() {
            attributes.push(("transform", format!("translate({} {})", self.at.x, self.at.y)));
        }
        if self.opacity < 100 {
            attributes.push(("opacity", format!("0.{:02}", self.opacity)));
        }
        attributes
    }
}

/// Names a group from one moment to the next; unique in a scene. The word is its kind, which gives it the class `s-KIND`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key(pub &'static str, pub u32, pub i64);

/// What a group stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    /// Headings, axes and legends.
    Nothing,
    Broker(BrokerIx),
    /// A producer or consumer.
    Client(Node),
    Controller,
    Link(Node, Node),
    /// The flight with these fields.
    Message {
        from: Node,
        to: Node,
        sent: Time,
    },
    /// One broker's copy of the partition.
    Log(BrokerIx),
    Record {
        broker: BrokerIx,
        offset: Offset,
        producer: ProducerIx,
        id: RecordId,
    },
    Isr,
    Watermark,
    /// The button that offers a node's faults.
    NodeButton(Node),
    /// The button that offers a link's faults.
    LinkButton(Node, Node),
    /// The button that offers what can befall a whole cluster, and the ways back.
    SiteButton(Region),
    /// On the timeline: the timed line with this number.
    Step(u32),
    /// On the cluster map.
    Partition(PartitionIx),
}

impl From<&Flight> for Subject {
    fn from(flight: &Flight) -> Self {
        Self::Message { from: flight.from, to: flight.to, sent: flight.sent }
    }
}

impl Subject {
    /// Whether pointing at this also points at `other`: a log covers its records, a link its messages.
    pub fn covers(self, other: Self) -> bool {
        match (self, other) {
            (Self::Nothing, _) => false,
            (Self::Log(log), Self::Record { broker, .. }) => log == broker,
            (Self::Link(a, b), Self::Link(from, to) | Self::Message { from, to, .. }) => {
                (a, b) == (from, to) || (a, b) == (to, from)
            }
            (Self::Record { producer, id, .. }, Self::Record { producer: by, id: copy, .. }) => {
                (producer, id) == (by, copy)
            }
            _ => self == other,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Point {
    pub x: i32,
    pub y: i32,
}

pub const fn point(x: i32, y: i32) -> Point {
    Point { x, y }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Shape {
    pub class: &'static str,
    pub form: Form,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Form {
    Rect {
        at: Point,
        width: i32,
        height: i32,
        radius: i32,
    },
    Circle {
        at: Point,
        radius: i32,
    },
    /// The first `percent` of a circle round the origin, clockwise from the top.
    Arc {
        radius: i32,
        percent: i32,
    },
    /// SVG path data.
    Path(String),
    /// On the baseline `at.y`. It may hold anything that the user typed.
    Text {
        at: Point,
        text: String,
    },
}

impl Shape {
    pub fn rect(class: &'static str, at: Point, width: i32, height: i32, radius: i32) -> Self {
        Self { class, form: Form::Rect { at, width, height, radius } }
    }

    pub fn circle(class: &'static str, at: Point, radius: i32) -> Self {
        Self { class, form: Form::Circle { at, radius } }
    }

    pub fn path(class: &'static str, data: impl Into<String>) -> Self {
        Self { class, form: Form::Path(data.into()) }
    }

    pub fn text(class: &'static str, x: i32, y: i32, text: impl Into<String>) -> Self {
        Self { class, form: Form::Text { at: point(x, y), text: text.into() } }
    }

    /// The name of its SVG element.
    pub fn tag(&self) -> &'static str {
        match self.form {
            Form::Rect { .. } => "rect",
            Form::Circle { .. } | Form::Arc { .. } => "circle",
            Form::Path(_) => "path",
            Form::Text { .. } => "text",
        }
    }

    /// The attributes of its element. None needs escaping.
    pub fn attributes(&self) -> Vec<(&'static str, String)> {
        let mut attributes = vec![("class", self.class.to_owned())];
        let mut numbers = |numbers: &[(&'static str, i32)]| {
            let given = numbers.iter().filter(|&&(_, value)| value != 0);
            attributes.extend(given.map(|&(name, value)| (name, value.to_string())));
        };
        match &self.form {
            &Form::Rect { at, width, height, radius } => {
                numbers(&[("x", at.x), ("y", at.y), ("width", width.max(0)), ("height", height), ("rx", radius)]);
            }
            &Form::Circle { at, radius } => numbers(&[("cx", at.x), ("cy", at.y), ("r", radius)]),
            &Form::Arc { radius, percent } => {
                numbers(&[("r", radius), ("pathLength", 100)]);
                attributes.push(("stroke-dasharray", format!("{percent} 100")));
                attributes.push(("transform", "rotate(-90)".to_owned()));
            }
            Form::Path(data) => attributes.push(("d", data.clone())),
            Form::Text { at, .. } => numbers(&[("x", at.x), ("y", at.y)]),
        }
        attributes
    }

    /// The text inside its element, not yet escaped.
    pub fn content(&self) -> Option<&str> {
        match &self.form {
            Form::Text { text, .. } => Some(text),
            _ => None,
        }
    }
}
