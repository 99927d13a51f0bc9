//! One reader for each shape of text, and the loop that hands them the lines of a stream.

mod columns;
mod command;
mod configs;
mod describe;
mod documents;
mod environment;
mod kcat;
mod node;
mod properties;
mod reassignment;
mod spring;
mod strimzi;

use crate::lines::{Line, Stream};
use crate::notebook::Notebook;
use crate::tree;

/// What the lines so far say about the next one. A command or a Markdown fence starts afresh.
#[derive(Default)]
struct Context {
    describe: describe::State,
    kcat: kcat::State,
    configs: Option<configs::Subject>,
    plan: reassignment::Label,
    properties: properties::State,
}

pub(crate) fn read(book: &mut Notebook, file_name: &str, stream: &Stream) {
    let mut context = Context::default();
    context.properties.name_file(if stream.name.contains('.') { &stream.name } else { file_name });
    let mut rest = stream.lines.as_slice();
    while !rest.is_empty() {
        rest = &rest[context.read(book, rest)..];
    }
    context.kcat.finish(book);
    context.properties.finish(book);
}

impl Context {
    /// Reads what starts at the first line, and returns how many lines that took: one at least.
    fn read(&mut self, book: &mut Notebook, lines: &[Line]) -> usize {
        let line = &lines[0];
        if line.text.is_empty() {
            self.properties.end_paragraph();
            return 1;
        }
        let listed = describe::read(book, &mut self.describe, lines)
            .or_else(|| kcat::read(book, &mut self.kcat, lines))
            .or_else(|| configs::read(book, &mut self.configs, lines));
        if let Some(count) = listed {
            return count;
        }
        if line.is_fence() || command::is_command(line) {
            self.properties.finish(book);
            self.properties.name_file(&line.text);
            self.kcat.finish(book);
            self.describe = describe::State::default();
            if !line.is_fence() {
                self.configs = command::configs_subject(&line.text);
                self.plan = reassignment::Label::None;
                book.reading.clues.zookeeper |= line.text.contains("--zookeeper");
            }
        }
        self.plan = reassignment::Label::of(&line.text).unwrap_or(self.plan);
        if line.is_comment() {
            self.properties.comment(book, line);
            return 1;
        }
        if self.properties.read(book, line) {
            return 1;
        }
        let Some(document) = tree::parse(lines, interrupts) else { return 1 };
        documents::read(book, &mut self.properties, self.plan, &document);
        if let Some(line) = stray_tab(&lines[..document.line_count]) {
            book.warn(line, "This line is indented with a tab and others with spaces, so its nesting is a guess.");
        }
        document.line_count
    }
}

/// The first entry of a YAML document that starts with a tab, if others start with spaces. JSON does not care.
fn stray_tab(lines: &[Line]) -> Option<u32> {
    let indented = |by: char| lines.iter().find(|line| line.text.starts_with(by) && line.trimmed().contains(':'));
    let is_yaml = !lines.first()?.trimmed().starts_with(['{', '[']);
    indented(' ').and(indented('\t')).filter(|_| is_yaml).map(|line| line.number)
}

/// Whether a line ends any YAML or JSON above it, however that is indented.
fn interrupts(line: &Line) -> bool {
    line.is_fence()
        || columns::is_describe(&line.text)
        || configs::is_header(&line.text)
        || kcat::is_header(&line.text)
        || line.text.contains("Config values:")
        || line.indent() == 0 && !line.is_comment() && command::is_command(line)
        || reassignment::Label::of(&line.text).is_some() && !line.is_comment()
}
