//! Turns a series of scenes into one animated drawing.
//!
//! A run has thousands of messages and records, but few at a time. So the drawing has a small cast of actors, and
//! each plays one group after another. An actor's shapes change by animating their attributes. Text cannot be
//! animated: all its wordings stand in a column, too far apart for two to be in sight, and the column jumps.

use isrlab_scene::{Form, Group, Key, Point, Scene, Shape, point};

use crate::track::{fraction, glide, steps};
use crate::xml;

/// How far, in pixels, a moving thing may stray from its true path.
const TOLERANCE: i32 = 2;
/// An actor fades out in one frame and in in another, and may move to its next place only between the two.
const REST: usize = 2;
/// The variant of a part that is not shown.
const ABSENT: usize = usize::MAX;

pub struct Film {
    /// Back to front.
    actors: Vec<Actor>,
    frames: usize,
    /// The distance between the wordings of a text.
    pitch: i32,
}

/// Its lists hold a value for each frame up to the last in which it was seen.
struct Actor {
    key: Key,
    tone: &'static str,
    places: Vec<Point>,
    /// In percent, as `x`.
    opacities: Vec<Point>,
    parts: Vec<Part>,
}

/// The shapes of one class and kind that have stood at one position in an actor's list of shapes.
struct Part {
    position: usize,
    variants: Vec<Shape>,
    shown: Vec<usize>,
}

impl Film {
    pub fn new(height: i32) -> Self {
        Self { actors: Vec::new(), frames: 0, pitch: (height / 1000 + 1) * 1000 }
    }

    pub fn add(&mut self, scene: Scene) {
        let frame = self.frames;
        let mut behind = 0;
        for group in scene.groups {
            let suits = |it: &Actor| (it.key.0, it.key.1, it.tone) == (group.key.0, group.key.1, group.tone);
            let playing = |it: &Actor| it.key.2 == group.key.2 && it.places.len() == frame && suits(it);
            let free = |it: &Actor| it.places.len() + REST <= frame && suits(it);
            let found = self.actors.iter().position(playing).or_else(|| self.actors.iter().position(free));
            let index = found.unwrap_or_else(|| {
                let (key, tone) = (group.key, group.tone);
                self.actors.insert(behind, Actor { key, tone, places: vec![], opacities: vec![], parts: vec![] });
                behind
            });
            behind = behind.max(index + 1);
            self.actors[index].play(group, frame);
        }
        self.frames += 1;
    }

    pub fn write(self, out: &mut String) {
        for mut actor in self.actors {
            actor.wait_until(self.frames);
            actor.write(out, self.pitch);
        }
    }
}

impl Actor {
    fn play(&mut self, group: Group, frame: usize) {
        // After a break it takes its new place and shapes a frame early, to fade in there.
        let from = match self.places.len() {
            0 => 0,
            seen if seen < frame => frame - 1,
            _ => frame,
        };
        self.wait_until(from);
        self.key = group.key;
        self.places.resize(frame + 1, group.at);
        self.opacities.resize(frame, Point::default());
        self.opacities.push(point(group.opacity.into(), 0));
        for (position, shape) in group.shapes.into_iter().enumerate() {
            let fits = |it: &Part| {
                it.position == position && (it.variants[0].class, it.variants[0].tag()) == (shape.class, shape.tag())
            };
            let index = self.parts.iter().position(fits).unwrap_or_else(|| {
                let index = self.parts.partition_point(|it| it.position <= position);
                self.parts.insert(index, Part { position, variants: vec![], shown: vec![ABSENT; from] });
                index
            });
            let part = &mut self.parts[index];
            let variant = part.variants.iter().rposition(|it| *it == shape).unwrap_or_else(|| {
                part.variants.push(shape);
                part.variants.len() - 1
            });
            part.shown.resize(frame + 1, variant);
        }
        self.parts.iter_mut().for_each(|part| part.shown.resize(frame + 1, ABSENT));
    }

    /// Stays unseen, and as it last was, in the frames before `frame`.
    fn wait_until(&mut self, frame: usize) {
        let Some(&place) = self.places.last() else { return };
        self.places.resize(frame, place);
        self.opacities.resize(frame, Point::default());
        for part in &mut self.parts {
            part.shown.resize(frame, part.shown[part.shown.len() - 1]);
        }
    }

    /// The attributes are those of the first frame, which is what a viewer with no animation shows.
    fn write(&self, out: &mut String, pitch: i32) {
        let first = Group::new(self.key, isrlab_scene::Subject::Nothing, self.tone, self.places[0], Vec::new());
        xml::open(out, "g", &Group { opacity: self.opacities[0].x as u8, ..first }.attributes());
        glide(out, "transform", &self.places, TOLERANCE, &|at| format!("{} {}", at.x, at.y));
        glide(out, "opacity", &self.opacities, 10, &|percent| fraction(percent.x as usize, 100));
        for part in &self.parts {
            match &part.variants[..] {
                [only] if !part.shown.contains(&ABSENT) => {
                    xml::open(out, only.tag(), &only.attributes());
                    xml::text(out, only.content().unwrap_or_default());
                    xml::close(out, only.tag());
                }
                [Shape { form: Form::Text { .. }, .. }, ..] => part.write_column(out, pitch),
                _ => part.write_changing(out),
            }
        }
        xml::close(out, "g");
        out.push('\n');
    }
}

impl Part {
    fn write_column(&self, out: &mut String, pitch: i32) {
        let shift = |variant: usize| format!("0 {}", if variant == ABSENT { pitch } else { -pitch * variant as i32 });
        let class = self.variants[0].class.to_owned();
        xml::open(out, "g", &[("class", class), ("transform", format!("translate({})", shift(self.shown[0])))]);
        steps(out, "transform", &self.shown, &shift);
        for (shape, row) in self.variants.iter().zip(0..) {
            let Form::Text { at, text } = &shape.form else { continue };
            xml::open(out, "text", &Shape::text("", at.x, at.y + row * pitch, "").attributes()[1..]);
            xml::text(out, text);
            xml::close(out, "text");
        }
        xml::close(out, "g");
    }

    fn write_changing(&self, out: &mut String) {
        let variants: Vec<_> = self.variants.iter().map(Shape::attributes).collect();
        let mut first = variants[0].clone();
        first.extend((self.shown[0] == ABSENT).then(|| ("display", "none".into())));
        xml::open(out, self.variants[0].tag(), &first);
        steps(out, "display", &self.shown, &|variant| if variant == ABSENT { "none" } else { "inline" }.into());
        // While it is absent it keeps the attributes that it had.
        let mut last = 0;
        let hold = |&variant: &usize| {
            last = if variant == ABSENT { last } else { variant };
            last
        };
        let held: Vec<usize> = self.shown.iter().map(hold).collect();
        let mut names: Vec<&str> = Vec::new();
        for &(name, _) in variants.iter().flatten() {
            if !names.contains(&name) {
                names.push(name);
                // A shape leaves out the numbers that are 0.
                let value = |variant: usize| variants[variant].iter().find(|it| it.0 == name).map(|it| it.1.clone());
                steps(out, name, &held, &|variant| value(variant).unwrap_or_else(|| "0".into()));
            }
        }
        xml::close(out, self.variants[0].tag());
    }
}
