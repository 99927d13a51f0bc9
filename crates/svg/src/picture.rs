//! One scene for the whole figure: the stage, its caption and the timeline, on a card.

use std::ops::RangeInclusive;

use isrlab_analysis::{Cursor, words};
use isrlab_engine::{SECOND, Time};
use isrlab_scene::{
    Caption, Focus, Group, Key, Messages, Options, Point, Scene, Shape, Subject, Timeline, point, text, tone_class,
};

const MARGIN: i32 = 12;
const LINE: i32 = 18;
const MOST_LINES: usize = 12;

pub struct Picture<'a> {
    focus: &'a Focus,
    cursor: Cursor,
    width: i32,
    trail: Time,
    timeline: Timeline,
    /// That of the longest caption shown, so that nothing moves when one replaces another.
    caption_height: i32,
    is_still: bool,
}

impl<'a> Picture<'a> {
    pub fn new(focus: &'a Focus, width: i32, trail: Time, shown: RangeInclusive<Time>) -> Self {
        let [first, last] = [shown.start(), shown.end()].map(|&at| focus.caption_index(at).unwrap_or(0));
        let captions = focus.captions.get(first..=last).unwrap_or_default();
        let lines = captions.iter().map(|caption| caption_lines(caption, width).len()).max().unwrap_or(1);
        Self {
            focus,
            cursor: Cursor::new(focus.run.clone()),
            width,
            trail,
            timeline: isrlab_scene::timeline(focus, width - 2 * MARGIN, None),
            caption_height: lines as i32 * LINE + 18,
            is_still: shown.start() == shown.end(),
        }
    }

    pub fn draw(&mut self, now: Time) -> Scene {
        self.cursor.seek(now, self.trail);
        let (trail, messages) = (self.trail, Messages::Main);
        let options = Options { now, trail, width: self.width - 8, height: 0, buttons: false, messages };
        let stage = isrlab_scene::draw(self.focus, &self.cursor, &options);
        let caption_top = stage.height + 6;
        let timeline_at = point(MARGIN, caption_top + self.caption_height + 10);
        let height = timeline_at.y + self.timeline.scene.height + 8;

        let card = Shape::rect("box", point(1, 1), self.width - 2, height - 2, 12);
        let mut groups = vec![group("backdrop", "plain", Point::default(), vec![card])];
        let mut summary = stage.summary;
        groups.extend(stage.groups.into_iter().map(|group| moved(group, point(4, 2))));
        if let Some(caption) = self.focus.caption_at(now) {
            groups.push(self.caption(caption, caption_top));
            summary.extend([" ", &caption.headline, " ", &caption.detail]);
        }
        groups.extend(self.timeline.scene.groups.iter().map(|group| moved(group.clone(), timeline_at)));
        groups.push(moved(self.playhead(now), timeline_at));
        Scene { width: self.width, height, groups, summary }
    }

    fn caption(&self, caption: &Caption, top: i32) -> Group {
        let lines = caption_lines(caption, self.width);
        let mut shapes = vec![Shape::rect("flag", Point::default(), self.width - 2 * MARGIN, self.caption_height, 8)];
        let first = (self.caption_height - lines.len() as i32 * LINE) / 2 + 13;
        shapes.extend(
            lines.into_iter().zip(0..).map(|((class, line), n)| Shape::text(class, 12, first + n * LINE, line)),
        );
        group("caption", tone_class(caption.tone), point(MARGIN, top), shapes)
    }

    /// A line across the lanes, over a label with the time: in whole seconds where it moves.
    fn playhead(&self, now: Time) -> Group {
        let axis = self.timeline.axis;
        let clock = words::clock(if self.is_still { now } else { now / SECOND * SECOND });
        let clock = clock.strip_suffix(".0").unwrap_or(&clock);
        let (x, half) = (axis.x_of(now), text::width(clock) / 2 + 6);
        let middle = (self.width - MARGIN - 4 - half - x).min(0);
        let shapes = vec![
            Shape::rect("bolt", point(-1, axis.top - 2), 2, axis.bottom - axis.top + 6, 1),
            Shape::rect("bolt", point(middle - half, axis.bottom + 3), 2 * half, 18, 9),
            Shape::text("strong middle reverse", middle, axis.bottom + 16, clock),
        ];
        group("now", "plain", point(x, 0), shapes)
    }
}

fn group(kind: &'static str, tone: &'static str, at: Point, shapes: Vec<Shape>) -> Group {
    Group::new(Key(kind, 0, 0), Subject::Nothing, tone, at, shapes)
}

fn moved(group: Group, by: Point) -> Group {
    Group { at: point(group.at.x + by.x, group.at.y + by.y), ..group }
}

/// Each line's class and text.
fn caption_lines(caption: &Caption, width: i32) -> Vec<(&'static str, String)> {
    let room = width - 2 * MARGIN - 24;
    // Widths are known for 12 px, and a headline is set in 13.5.
    let mut lines = wrap("name", &caption.headline, room * 8 / 9);
    lines.extend(wrap("faint", &caption.detail, room));
    if lines.len() > MOST_LINES {
        lines.truncate(MOST_LINES);
        lines[MOST_LINES - 1].1 = "…".into();
    }
    lines
}

fn wrap(class: &'static str, words: &str, room: i32) -> Vec<(&'static str, String)> {
    let mut lines: Vec<(&str, String)> = Vec::new();
    for word in words.split_whitespace() {
        match lines.last_mut() {
            Some((_, line)) if text::width(line) + text::width(" ") + text::width(word) <= room => {
                line.extend([" ", word]);
            }
            _ => lines.push((class, text::fit(word, room))),
        }
    }
    lines
}
