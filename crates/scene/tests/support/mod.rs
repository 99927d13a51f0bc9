//! What the tests of pictures share: the runs to draw, and where the shapes of a picture lie.
#![allow(dead_code, reason = "each test file uses a part")]

use std::path::Path;
use std::rc::Rc;

use isrlab_analysis::{Cursor, Run};
use isrlab_engine::{MILLISECOND, PartitionIx, Time};
use isrlab_scenario::{Detail, parse, rerun_text};
use isrlab_scene::{Focus, Form, Group, Messages, Options, SCENES, Scene, Shape, TRAIL, stage, text};

pub fn focus(text: &str) -> Focus {
    Focus::new(Rc::new(Run::new(Rc::new(parse(text).unwrap()))), PartitionIx(0))
}

/// Every scene, and every run of every lesson and myth.
pub fn library() -> Vec<String> {
    let mut texts: Vec<String> = SCENES.iter().map(|scene| scene.1.to_owned()).collect();
    for folder in ["lessons", "lessons/myths"] {
        let files = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(folder).read_dir().unwrap();
        for path in files.map(|file| file.unwrap().path()).filter(|path| path.extension().is_some_and(|it| it == "isr"))
        {
            let text = std::fs::read_to_string(path).unwrap();
            texts.extend((0..).map_while(|index| rerun_text(&text, index)));
            texts.push(text);
        }
    }
    texts
}

/// Draws frames of one run, in any order.
pub struct Camera {
    pub focus: Focus,
    pub cursor: Cursor,
    pub options: Options,
    pub detail: Detail,
}

impl Camera {
    pub fn new(text: &str) -> Self {
        let focus = focus(text);
        let options = Options { now: 0, trail: TRAIL, width: 1020, height: 0, buttons: true, messages: Messages::Main };
        Self { cursor: Cursor::new(focus.run.clone()), focus, options, detail: Detail::EVERYTHING }
    }

    pub fn at(&mut self, now: Time) -> Scene {
        self.options.now = now;
        self.focus.seek(&mut self.cursor, now, self.options.trail);
        stage(&self.focus, &self.cursor, &self.options, self.detail)
    }

    pub fn at_ms(&mut self, milliseconds: Time) -> Scene {
        self.at(milliseconds * MILLISECOND)
    }
}

pub fn words(group: &Group) -> String {
    group.shapes.iter().filter_map(|shape| shape.content()).collect::<Vec<_>>().join("|")
}

pub fn of_kind<'a>(scene: &'a Scene, kind: &'a str) -> impl Iterator<Item = &'a Group> {
    scene.groups.iter().filter(move |group| group.key.0 == kind)
}

/// The words of all groups of one kind.
pub fn read(scene: &Scene, kind: &str) -> Vec<String> {
    of_kind(scene, kind).map(words).filter(|words| !words.is_empty()).collect()
}

/// The left, top, right and bottom of a box, or of a text set in `size` pixels.
pub fn extent(group: &Group, shape: &Shape, size: i32) -> Option<[i32; 4]> {
    let [left, top, right, bottom] = match &shape.form {
        Form::Rect { at, width, height, .. } if shape.class != "target" => [at.x, at.y, at.x + width, at.y + height],
        Form::Text { at, text } if !text.is_empty() => {
            let size = if shape.class == "heading" { 16 } else { size };
            let width = text::width(text) * size / 12;
            let shift = [("middle", width / 2), ("end", width)].into_iter().find(|it| shape.class.contains(it.0));
            let left = at.x - shift.map_or(0, |(_, shift)| shift);
            [left, at.y - size * 3 / 4, left + width, at.y + 2]
        }
        _ => return None,
    };
    Some([left + group.at.x, top + group.at.y, right + group.at.x, bottom + group.at.y])
}

pub fn overlap(a: [i32; 4], b: [i32; 4]) -> bool {
    a[0] < b[2] && b[0] < a[2] && a[1] < b[3] && b[1] < a[3]
}

/// What is wrong with a picture whose text is set in `size` pixels: something clipped, or a label over another or a card.
pub fn flaw(scene: &Scene, size: i32) -> Option<String> {
    let mut keys: Vec<_> = scene.groups.iter().map(|group| group.key).collect();
    keys.sort();
    if let Some(pair) = keys.windows(2).find(|pair| pair[0] == pair[1]) {
        return Some(format!("{:?} is used twice", pair[0]));
    }
    let (mut texts, mut boxes) = (Vec::new(), Vec::new());
    for group in &scene.groups {
        for shape in &group.shapes {
            let Some(area @ [left, top, right, bottom]) = extent(group, shape, size) else { continue };
            if left < 0 || top < 0 || right > scene.width || bottom > scene.height {
                return Some(format!("{group:?} leaves the picture"));
            }
            let is_label = ["message", "isr-tag", "watermark", "elected", "handle", "condition", "health", "step"]
                .contains(&group.key.0);
            if shape.content().is_some() {
                texts.push((group, area));
            } else if is_label || ["broker", "client", "controller"].contains(&group.key.0) {
                boxes.push((group, area, is_label));
            }
        }
    }
    let clash = |a: &Group, b: &Group| Some(format!("{} `{}` covers {} `{}`", a.key.0, words(a), b.key.0, words(b)));
    for (index, &(group, area)) in texts.iter().enumerate() {
        let others = texts[..index].iter().map(|it| (it.0, it.1));
        let labels = boxes.iter().filter(|it| it.2 && it.0.key != group.key).map(|it| (it.0, it.1));
        if let Some((other, _)) = others.chain(labels).find(|other| overlap(area, other.1)) {
            return clash(group, other);
        }
    }
    // Records do enter the row that they are bound for.
    let enters = |message: &Group, row: &Group| match (message.subject, row.subject) {
        (isrlab_scene::Subject::Message { to, .. }, isrlab_scene::Subject::Broker(broker)) => {
            message.key.2 == 1 && to == isrlab_engine::Node::Broker(broker)
        }
        _ => false,
    };
    for (index, &(group, area, _)) in boxes.iter().enumerate() {
        if let Some(other) = boxes[..index].iter().find(|other| overlap(area, other.1) && !enters(group, other.0)) {
            return clash(group, other.0);
        }
    }
    None
}
