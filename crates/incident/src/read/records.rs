//! Lines to records. A record goes on through its exception, its dump of settings, and the breaks that mail put in it.

use std::collections::HashMap;

use super::collect::{Collector, Record};
use super::line::{self, Line, floor};
use super::stamp::stamps;
use super::{context, json, wordings};
use crate::clock::Millis;

/// The rest of a longer record is not read.
const LONGEST_RECORD: usize = 16 << 10;
/// Labels past these many share one stream.
const MOST_STREAMS: usize = 2_000;

/// The records of one file.
#[derive(Default)]
pub struct Records {
    /// One for each label, since the lines of several logs may be interleaved.
    streams: Vec<Open>,
    labels: HashMap<String, usize>,
    /// The label of the last line, and its stream.
    last: Option<(String, usize)>,
    /// What stood before the last record's time, in a wrapper of an unknown kind.
    prefix: String,
}

/// A record that may have more lines to come.
#[derive(Default)]
struct Open {
    record: Record,
    start: Start,
    has_exception: bool,
    /// If it is a dump of settings: whether they are the node's own, rather than a client's or a plug-in's.
    dump: Option<bool>,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Start {
    /// No record is open.
    #[default]
    None,
    /// With log4j's time, a level, or as a JSON record.
    Marked,
    Bare,
}

impl Records {
    pub fn take(&mut self, text: &str, number: u64, collector: &mut Collector) {
        if text.is_empty() || text.starts_with("\tat ") {
            return;
        }
        // A terminal leaves colours in a copy, and a web page no-break spaces, whose first byte is 0xc2.
        let is_styled = memchr::memchr2(0x1b, 0xc2, text.as_bytes()).is_some();
        let plain = is_styled.then(|| line::without_colours(text).replace('\u{a0}', " "));
        let line = Line::unwrap(plain.as_deref().unwrap_or(text));
        let Some(json) = line.text.trim_start().starts_with('{').then(|| json::parse(line.text)).flatten() else {
            return self.take_line(line, false, number, collector);
        };
        for (index, text) in json.message.lines().enumerate() {
            let label = if line.label.is_empty() { &json.label } else { line.label };
            let is_first = index == 0;
            let time = json.time.or(line.time).filter(|_| is_first);
            self.take_line(Line { label, time, text }, is_first && json.is_record, number, collector);
        }
    }

    pub fn end(mut self, collector: &mut Collector) {
        self.streams.sort_by_key(|open| open.record.line);
        self.streams.iter_mut().for_each(|open| open.close(collector));
    }

    fn take_line(&mut self, line: Line, is_record: bool, number: u64, collector: &mut Collector) {
        let stream = self.stream(line.label, collector);
        let open = &mut self.streams[stream];
        let mut heads = line::heads(line.text).peekable();
        let Some(first) = heads.peek() else {
            let text = line.text.strip_prefix(&self.prefix).unwrap_or(line.text);
            return open.take_headless(Line { text, ..line }, is_record, number, collector);
        };
        let before = &line.text[..first.start];
        self.prefix.clear();
        if line::ends_with_logger(before) || wordings::is_known(before) {
            open.take_headless(Line { text: before, ..line }, is_record, number, collector);
        } else {
            self.prefix += before;
        }
        while let Some(head) = heads.next() {
            let end = heads.peek().map_or(line.text.len(), |next| next.start);
            open.begin(Start::Marked, head.time.or(line.time), &line.text[head.start..end], number, collector);
        }
    }

    fn stream(&mut self, label: &str, collector: &mut Collector) -> usize {
        if let Some((_, stream)) = self.last.as_ref().filter(|(last, _)| last == label) {
            return *stream;
        }
        let known = self.labels.get(label).copied().or((self.streams.len() == MOST_STREAMS).then_some(0));
        let stream = known.unwrap_or_else(|| {
            let record = Record { stream: collector.new_stream(), ..Record::default() };
            self.labels.insert(label.to_owned(), self.streams.len());
            self.streams.push(Open { record, ..Open::default() });
            self.streams.len() - 1
        });
        self.last = Some((label.to_owned(), stream));
        stream
    }
}

impl Open {
    fn take_headless(&mut self, line: Line, is_record: bool, number: u64, collector: &mut Collector) {
        let text = line.text;
        if let Some(equals) = memchr::memchr(b'=', text.as_bytes()).filter(|&at| text[..at].ends_with(' '))
            && let Some(is_the_nodes) = self.dump
        {
            if is_the_nodes {
                self.record.dump.note(text[..equals].trim_ascii(), text[equals + 1..].trim_ascii());
            }
            return;
        }
        if text.trim().is_empty() || line::is_stack_frame(text) {
            return;
        }
        let is_marked = is_record || line::has_level(text);
        let is_exception = line::is_exception(text);
        if is_marked || !self.goes_on_with(line, is_exception) {
            let time = line.time.or_else(|| stamps(&text[..floor(text, 80)]).next()?.time);
            self.begin(if is_marked { Start::Marked } else { Start::Bare }, time, text, number, collector);
        } else if self.record.text.len() < LONGEST_RECORD {
            self.record.text.push('\n');
            self.record.text += &text[..floor(text, LONGEST_RECORD)];
        }
        self.has_exception |= is_exception;
    }

    fn goes_on_with(&self, line: Line, is_exception: bool) -> bool {
        let so_far = &self.record.text;
        if self.start == Start::None || so_far.len() >= LONGEST_RECORD {
            return false;
        }
        if is_exception {
            return !self.has_exception || line.text.trim_start().starts_with("Caused");
        }
        if line::ends_with_logger(so_far) || self.start == Start::Bare && line.time.is_some() {
            return false;
        }
        let starts_afresh =
            context::starts_with_context(line.text) || self.start == Start::Bare && wordings::is_known(line.text);
        !(starts_afresh && (self.start == Start::Bare && !so_far.ends_with(']') || wordings::is_known(so_far)))
    }

    fn begin(&mut self, start: Start, time: Option<Millis>, text: &str, number: u64, collector: &mut Collector) {
        self.close(collector);
        (self.start, self.has_exception) = (start, false);
        self.dump = text.trim_end().strip_suffix("Config values:").map(|name| name.ends_with("Kafka"));
        (self.record.time, self.record.line, self.record.is_marked) = (time, number, start == Start::Marked);
        self.record.text.clear();
        self.record.text += &text[..floor(text, LONGEST_RECORD)];
    }

    fn close(&mut self, collector: &mut Collector) {
        if std::mem::take(&mut self.start) != Start::None {
            collector.take(&mut self.record);
        }
    }
}
