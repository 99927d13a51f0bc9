//! Edits of scenario text. Each keeps the comments, the order and all else that the user typed.
//!
//! They are total: text that does not parse is edited as far as it can be, and the parser reports the rest.

mod replication;
mod setting;

use std::ops::Range;

use isrlab_engine::{MILLISECOND, Time};

pub(crate) use setting::try_set;
pub use setting::{keys_for_topic, set, set_for_topic};

use crate::parse::AFTERMATH;
use crate::settings::canonical;
use crate::syntax::{Line, lines, pair};
use crate::text::{is, is_blank, offset_in};
use crate::{FORMAT, limits, names, parse_time};

/// Adds `at TIME words` after the lines of that time, and lengthens the run if it ends sooner.
pub fn add_timed(text: &str, at: Time, words: &str) -> String {
    let mut patch = Patch::new(text);
    let line = format!("at {} {words}", names::time(at));
    let timed = || own_lines(text).filter(|line| line.is("at"));
    match (timed().filter(|line| time_of(line).is_some_and(|time| time <= at)).last(), timed().next()) {
        (Some(earlier), _) => patch.insert_after(&earlier, &line),
        (None, Some(first)) => patch.insert_before(&first, &line),
        (None, None) => match own_lines(text).last() {
            Some(last) => patch.insert_after(&last, &format!("{}{}{line}", patch.newline(), indent(&last))),
            None => patch.append(&line),
        },
    }
    reach(patch.apply(), at)
}

/// Gives timed line number `line` a new time. It keeps its number, and its `until` moves with it.
pub fn move_line(text: &str, line: u32, at: Time) -> String {
    move_lines(text, line..line.saturating_add(1), at)
}

/// As [`move_line`], for each of these lines.
pub fn move_lines(text: &str, numbers: Range<u32>, at: Time) -> String {
    let (mut patch, mut is_moved) = (Patch::new(text), false);
    for line in lines(text).filter(|line| numbers.contains(&line.number) && line.is("at")) {
        patch.replace(line.words.clone().plain(), names::time(at));
        if let Some((word, from)) = word_after(&line, "until").zip(time_of(&line))
            && let Some(until) = parse_time(word)
        {
            patch.replace(word, names::time((until + at - from).clamp(0, limits::DURATION)));
        }
        is_moved = true;
    }
    if is_moved { reach(patch.apply(), at) } else { text.into() }
}

pub fn remove_line(text: &str, line: u32) -> String {
    remove_lines(text, line..line.saturating_add(1))
}

pub fn remove_lines(text: &str, numbers: Range<u32>) -> String {
    text.split_inclusive('\n').zip(1..).filter(|(_, number)| !numbers.contains(number)).map(|(kept, _)| kept).collect()
}

/// Gives the moves on these lines this throttle, or none.
pub fn set_throttle(text: &str, numbers: &[u32], rate: Option<u64>) -> String {
    let (mut patch, option) = (Patch::new(text), format!("throttle={}", rate.map_or("off".into(), names::bandwidth)));
    for line in lines(text).filter(|line| numbers.contains(&line.number)) {
        match line.words.clone().find(|word| pair(word).is_ok_and(|pair| is(pair.0, "throttle"))) {
            Some(word) => patch.replace(word, &option),
            None => patch.extend(&line, &option),
        }
    }
    patch.apply()
}

/// The value of a timed line's `every` or `until`. A caption's words are no such thing.
fn word_after<'a>(line: &Line<'a>, keyword: &str) -> Option<&'a str> {
    let is_caption = ["say", "ask", "because"].iter().any(|verb| is(verb_of(line), verb));
    let mut words = line.words;
    words.find(|word| !is_caption && is(word, keyword))?;
    words.next().filter(|word| parse_time(word).is_some())
}

/// Makes each repeating line that has begun by `at` end there.
fn end_repeats(text: &str, at: Time) -> String {
    let (mut patch, end) = (Patch::new(text), at + MILLISECOND);
    let has_begun = |line: &Line<'_>| time_of(line).is_some_and(|time| time <= at);
    for line in own_lines(text).filter(|line| has_begun(line) && word_after(line, "every").is_some()) {
        match word_after(&line, "until") {
            None => patch.extend(&line, &format!("until {}", names::time(end))),
            Some(word) if parse_time(word) > Some(end) => patch.replace(word, names::time(end)),
            Some(_) => {}
        }
    }
    patch.apply()
}

/// Removes every timed line later than `at`, and ends those that repeat. The run keeps its length.
pub fn clear_after(text: &str, at: Time) -> String {
    let text = end_repeats(&normalize(text), at / MILLISECOND * MILLISECOND - Time::from(at < 0));
    let mut patch = Patch::new(&text);
    let is_later = |line: &Line<'_>| time_of(line).is_some_and(|time| time > at);
    if !own_lines(&text).any(|line| is_later(&line)) {
        return text;
    }
    // Reruns speak of the script that was.
    let reruns = lines(&text).find(|line| line.is("again")).map_or(u32::MAX, |line| line.number);
    // A question goes with its reason.
    let is_verb = |line: &Line<'_>, verb| is(verb_of(line), verb);
    let last = |verb| own_lines(&text).filter(|line| is_verb(line, verb) && !is_later(line)).max_by_key(time_of);
    let unanswered = last("ask").filter(|ask| last("because").is_none_or(|reason| time_of(&reason) < time_of(ask)));
    let cut_short = unanswered.filter(|_| own_lines(&text).any(|line| is_verb(&line, "because") && is_later(&line)));
    let is_question = |line: &Line<'_>| {
        cut_short.is_some_and(|ask| time_of(&ask) == time_of(line))
            && (is_verb(line, "ask") || is_verb(line, "highlight"))
    };
    for line in lines(&text).filter(|line| line.number >= reruns || is_later(line) || is_question(line)) {
        patch.remove(&line);
    }
    patch.apply()
}

/// Removes every timed line. The run keeps its length.
pub fn clear_script(text: &str) -> String {
    clear_after(text, -1)
}

/// Adds a header line after the last one of its kind, or else where that kind usually stands.
pub fn add_header(text: &str, line: &str) -> String {
    const ORDER: &str = "isrlab title clock kafka duration seed latency bandwidth capacity startup writeback brokers broker down \
                         controllers controller set topic partition standby mirror producer consumer \
                         backup assume try";
    let rank = |keyword: &str| ORDER.split(' ').position(|known| is(keyword, known));
    let wanted = lines(line).next().and_then(|line| rank(line.keyword)).unwrap_or(usize::MAX);
    let mut patch = Patch::new(text);
    let earlier = own_lines(text).filter_map(|line| Some((rank(line.keyword).filter(|&rank| rank <= wanted)?, line)));
    match (earlier.max_by_key(|(rank, _)| *rank), lines(text).next()) {
        (Some((_, earlier)), _) => patch.insert_after(&earlier, line),
        (None, Some(first)) => patch.insert_before(&first, line),
        (None, None) => patch.append(line),
    }
    patch.apply()
}

/// Writes the format version and the duration if they are missing, so that later edits do not change the run's length.
pub fn normalize(text: &str) -> String {
    let has = |keyword| own_lines(text).any(|line| line.is(keyword));
    let mut normal = text.to_string();
    if !has("isrlab") {
        normal = add_header(&normal, &format!("isrlab {FORMAT}"));
    }
    if !has("duration") {
        let last = lines(text).filter_map(|line| time_of(&line)).max().unwrap_or(0);
        normal = add_header(&normal, &format!("duration {}", names::time((last + AFTERMATH).min(limits::DURATION))));
    }
    normal
}

fn reach(text: String, at: Time) -> String {
    let duration =
        own_lines(&text).find(|line| line.is("duration")).and_then(|mut line| parse_time(line.words.plain()));
    if duration.is_some_and(|duration| duration < at) { set(&text, "duration", &names::time(at)) } else { text }
}

/// The lines of the first run: those above any `again`.
fn own_lines(text: &str) -> impl Iterator<Item = Line<'_>> {
    lines(text).take_while(|line| !line.is("again"))
}

fn time_of(line: &Line<'_>) -> Option<Time> {
    parse_time(line.words.clone().plain()).filter(|_| line.is("at"))
}

fn value_of<'a>(line: &Line<'a>, key: &str) -> Option<&'a str> {
    let mut pairs = line.words.filter_map(|word| pair(word).ok());
    pairs.find(|pair| is(canonical(pair.0), canonical(key))).map(|pair| pair.1)
}

/// The verb of a timed line; empty for any other.
pub(crate) fn verb_of<'a>(line: &Line<'a>) -> &'a str {
    let mut words = line.words;
    words.plain();
    if line.is("at") { words.plain() } else { "" }
}

fn indent<'a>(line: &Line<'a>) -> &'a str {
    line.text[..offset_in(line.text, line.keyword)].trim_start_matches('\u{feff}')
}

/// Changes to one text, to be made together. They must come in the order of the text, and not overlap.
pub(crate) struct Patch<'a> {
    text: &'a str,
    done: usize,
    out: String,
}

impl<'a> Patch<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, done: 0, out: String::new() }
    }

    pub fn replace(&mut self, part: &str, with: impl AsRef<str>) {
        let start = offset_in(self.text, part).max(self.done);
        self.out += &self.text[self.done..start];
        self.out += with.as_ref();
        self.done = (offset_in(self.text, part) + part.len()).max(start);
    }

    /// Adds a word to a line, before its comment.
    fn extend(&mut self, line: &Line<'a>, word: &str) {
        let last = line.words.last().unwrap_or(line.keyword);
        self.replace(&last[last.len()..], format!(" {word}"));
    }

    fn insert_after(&mut self, line: &Line<'a>, new: &str) {
        let indent = if new.starts_with(is_blank) { "" } else { indent(line) };
        self.replace(&line.text[line.text.len()..], format!("{}{indent}{new}", self.newline()));
    }

    fn insert_before(&mut self, line: &Line<'a>, new: &str) {
        self.replace(&line.keyword[..0], format!("{new}{}{}", self.newline(), indent(line)));
    }

    fn append(&mut self, new: &str) {
        let newline = self.newline();
        let gap = if self.text.is_empty() || self.text.ends_with('\n') { "" } else { newline };
        self.replace(&self.text[self.text.len()..], format!("{gap}{new}{newline}"));
    }

    fn remove(&mut self, line: &Line<'a>) {
        let rest = &self.text[offset_in(self.text, line.text)..];
        self.replace(rest.split_inclusive('\n').next().unwrap_or(rest), "");
    }

    fn newline(&self) -> &'static str {
        if self.text.contains("\r\n") { "\r\n" } else { "\n" }
    }

    pub fn apply(self) -> String {
        self.out + &self.text[self.done..]
    }
}
