//! Rows of bands and ticks on one axis of time, written as SVG.

use isrlab_svg::xml_text;

use super::Mark;
use crate::clock::{Millis, date, time_of_day};

const MARGIN: i64 = 8;
/// About the width of a letter.
const LETTER: i64 = 7;
const AXIS: i64 = 22;
const MOST_CITED: usize = 30;

pub struct Canvas {
    width: i64,
    /// Where the rows' names end and time begins.
    left: i64,
    pub span: (Millis, Millis),
    pub y: i64,
    body: String,
    pub marks: Vec<Mark>,
}

/// A moment in a row.
pub struct Tick {
    pub at: Millis,
    pub tone: &'static str,
    pub word: &'static str,
    pub mark: Mark,
}

impl Canvas {
    pub fn new(width: i64, span: (Millis, Millis)) -> Self {
        let span = (span.0, span.1.max(span.0 + 1));
        Self { width, left: if width < 520 { 76 } else { 116 }, span, y: AXIS, body: String::new(), marks: Vec::new() }
    }

    fn x(&self, at: Millis) -> i64 {
        let (from, to) = self.span;
        self.left
            + (i128::from(at.clamp(from, to) - from) * i128::from(self.width - MARGIN - self.left)
                / i128::from(to - from)) as i64
    }

    /// How much time one pixel stands for.
    pub fn grain(&self) -> Millis {
        (self.span.1 - self.span.0) / (self.width - self.left)
    }

    fn text(&mut self, class: &str, x: i64, y: i64, text: &str) {
        self.body += &format!(r#"<text class="{class}" x="{x}" y="{y}">"#);
        xml_text(&mut self.body, text);
        self.body += "</text>";
    }

    pub fn heading(&mut self, class: &str, text: &str) {
        self.y += 24;
        self.text(&format!("heading {class}"), MARGIN, self.y - 6, &shorten(text, self.width - 2 * MARGIN));
    }

    /// Names the row that starts here.
    pub fn name(&mut self, name: &str, height: i64) {
        self.text("faint", MARGIN, self.y + height / 2 + 4, &shorten(name, self.left - MARGIN));
    }

    /// A stretch of the present row, with the first of `labels` that fits.
    pub fn band(
        &mut self,
        class: &str,
        (from, to): (Millis, Millis),
        height: i64,
        labels: &[&str],
        mark: Option<Mark>,
    ) {
        if to < self.span.0 || from > self.span.1 {
            return;
        }
        let (x, y) = (self.x(from), self.y + 1);
        let (width, fill) =
            ((self.x(to) - x - 1).max(2), if class == "unknown" { r#" fill="url(#unknown)""# } else { "" });
        let is_mark = mark.map(|mark| self.open(mark)).is_some();
        self.body +=
            &format!(r#"<rect class="{class}"{fill} x="{x}" y="{y}" width="{width}" height="{}" rx="2"/>"#, height - 2);
        if let Some(label) = labels.iter().find(|label| room(label) + 6 <= width) {
            self.text(if class == "unknown" { "faint" } else { "label" }, x + 4, self.y + height / 2 + 4, label);
        }
        self.body += if is_mark { "</g>\n" } else { "\n" };
    }

    /// Ticks that would overlap become one, which leads to the lines of all. The gravest gives it its look.
    pub fn ticks(&mut self, mut ticks: Vec<Tick>, height: i64) {
        ticks.retain(|tick| (self.span.0..=self.span.1).contains(&tick.at));
        ticks.sort_by_key(|tick| tick.at);
        let mut runs: Vec<(Tick, i64)> = Vec::new();
        for tick in ticks {
            let x = self.x(tick.at);
            match runs.last_mut() {
                Some((run, end)) if x - self.x(run.at) < 5 || run.word == tick.word && x - *end < 12 => {
                    *end = x;
                    let is_worse =
                        tick.tone == "t-bad" && run.tone != "t-bad" || run.tone == "t-plain" && tick.tone != "t-plain";
                    if is_worse {
                        (run.tone, run.word, run.mark.title) = (tick.tone, tick.word, tick.mark.title);
                    }
                    if is_worse || run.mark.events.len() < MOST_CITED {
                        run.mark.events.extend(tick.mark.events);
                    }
                }
                _ => runs.push((tick, x)),
            }
        }
        let starts: Vec<i64> = runs.iter().map(|(run, _)| self.x(run.at)).chain([self.width]).collect();
        let mut free = self.left;
        for ((Tick { tone, word, mark, .. }, end), pair) in runs.into_iter().zip(starts.windows(2)) {
            let (x, y, width) = (pair[0], self.y, end - pair[0] + 3);
            let after = (end + 5 + room(word) <= pair[1]).then_some(end + 5);
            let word_x = after.or((x - 2 - room(word) >= free).then_some(x - 2 - room(word)));
            let (from, to) = word_x.map_or((x - 3, end + 6), |at| (at.min(x - 3), (at + room(word)).max(end + 6)));
            self.open(mark);
            self.body +=
                &format!(r#"<rect class="target" x="{from}" y="{y}" width="{}" height="{height}"/>"#, to - from);
            self.body += &format!(
                r#"<rect class="tick {tone}" x="{x}" y="{}" width="{width}" height="{}" rx="1"/>"#,
                y + 3,
                height - 6
            );
            match word_x {
                Some(at) if after.is_some() => self.text(&format!("says {tone}"), at, y + height / 2 + 4, word),
                Some(_) => {
                    let y = y + height / 2 + 4;
                    self.body +=
                        &format!(r#"<text class="says {tone}" text-anchor="end" x="{}" y="{y}">{word}</text>"#, x - 3);
                }
                None => {}
            }
            self.body += "</g>\n";
            free = to;
        }
    }

    fn open(&mut self, mut mark: Mark) {
        self.body += &format!(r#"<g data-mark="{}" role="button" tabindex="0"><title>"#, self.marks.len());
        xml_text(&mut self.body, &mark.title);
        self.body += "</title>";
        mark.events.truncate(MOST_CITED);
        self.marks.push(mark);
    }

    /// Samples with their meanings, in as many lines as they need.
    pub fn legend(&mut self, entries: &[(&str, &str)]) {
        let mut x = MARGIN;
        self.y += 14;
        for (class, meaning) in entries {
            if x + 22 + room(meaning) > self.width {
                (x, self.y) = (MARGIN, self.y + 18);
            }
            let fill = if *class == "unknown" { r#" fill="url(#unknown)""# } else { "" };
            self.body +=
                &format!(r#"<rect class="{class}"{fill} x="{x}" y="{}" width="16" height="10" rx="2"/>"#, self.y);
            self.text("faint", x + 21, self.y + 9, meaning);
            x += 38 + room(meaning);
        }
        self.y += 16;
    }

    /// `rows_end` is where the grid stops.
    pub fn finish(self, rows_end: i64, has_times: bool) -> (String, Vec<Mark>) {
        let (width, height) = (self.width, self.y);
        let axis = if has_times { self.axis(rows_end) } else { self.order() };
        let svg = format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" class=\"logged\" viewBox=\"0 0 {width} {height}\" width=\"{width}\" \
             height=\"{height}\" role=\"group\" aria-label=\"Leaders and ISRs over time\">\n<style>{}</style>\n<pattern \
             id=\"unknown\" width=\"6\" height=\"6\" patternUnits=\"userSpaceOnUse\"><path class=\"hatch\" d=\"M0 6L6 0\"/>\
             </pattern><rect class=\"paper\" width=\"{width}\" height=\"{height}\"/>\n{axis}\n{}</svg>\n",
            include_str!("style.css"),
            self.body
        );
        (svg, self.marks)
    }

    fn order(&self) -> String {
        format!(r#"<text class="faint" x="{}" y="14">In the order of the lines, which have no times</text>"#, MARGIN)
    }

    fn axis(&self, rows_end: i64) -> String {
        const SECONDS: [i64; 15] = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1_800, 3_600, 10_800, 21_600, 86_400];
        let ((from, to), least) = (self.span, (self.span.1 - self.span.0) * 84 / (self.width - self.left));
        let step =
            SECONDS.iter().map(|it| it * 1000).find(|&it| it >= least).unwrap_or((least / 86_400_000 + 1) * 86_400_000);
        let mut axis = format!(r#"<text class="faint" x="{MARGIN}" y="14">{}</text>"#, date(from));
        for at in (from.div_euclid(step) + 1..=to.div_euclid(step)).map(|index| index * step) {
            let (x, label) = (self.x(at), if at % 86_400_000 == 0 { date(at) } else { time_of_day(at) });
            axis += &format!(r#"<path class="grid" d="M{x} {}V{rows_end}"/>"#, AXIS - 3);
            if (112..self.width - 28).contains(&x) {
                axis += &format!(r#"<text class="faint" text-anchor="middle" x="{x}" y="14">{label}</text>"#);
            }
        }
        axis
    }
}

fn room(text: &str) -> i64 {
    text.chars().count() as i64 * LETTER * 13 / 14
}

fn shorten(text: &str, width: i64) -> String {
    if room(text) <= width {
        return text.to_owned();
    }
    // What tells two names apart is most often at the end.
    let (letters, kept): (Vec<char>, _) = (text.chars().collect(), (width / LETTER - 1) as usize);
    letters[..kept / 2].iter().chain(&['…']).chain(&letters[letters.len() - kept.div_ceil(2)..]).collect()
}
