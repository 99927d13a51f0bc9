//! YAML and JSON as one tree with line numbers.
//!
//! A strict parser would not do: pastes are excerpts, hold templates, stop in mid-line and run into other text.
//! This one takes what is whole, reports what is not, and says where the document ends.

mod block;
mod flow;

use std::borrow::Cow;
use std::collections::HashMap;
use std::rc::Rc;

use crate::lines::Line;

/// Deeper than any real document, and shallow enough for a browser's stack.
const DEEPEST: usize = 48;

pub(crate) struct Document<'a> {
    pub root: Tree<'a>,
    /// How many lines it took: one at least.
    pub line_count: usize,
    /// Its length in bytes.
    pub size: usize,
    pub faults: Vec<(u32, &'static str)>,
}

#[derive(Clone)]
pub(crate) struct Tree<'a> {
    pub line: u32,
    /// False if the text stopped before the closing bracket.
    pub complete: bool,
    last_line: u32,
    /// Levels below it. Aliases could otherwise make a tree too deep to drop.
    height: u8,
    value: Value<'a>,
}

#[derive(Clone)]
enum Value<'a> {
    Text(Cow<'a, str>),
    /// Also a block of text, line by line.
    List(Rc<[Tree<'a>]>),
    Map(Rc<[(Cow<'a, str>, Tree<'a>)]>),
}

struct Parser<'a> {
    lines: &'a [Line<'a>],
    /// Whether a line cannot be part of any document.
    interrupts: fn(&Line) -> bool,
    row: usize,
    /// What is left of the current line.
    rest: &'a str,
    anchors: HashMap<&'a str, Tree<'a>>,
    /// How many more entries merge keys may copy.
    merges_left: usize,
    faults: Vec<(u32, &'static str)>,
}

/// Parses the document that starts at the first line, if one does.
pub(crate) fn parse<'a>(lines: &'a [Line<'a>], interrupts: fn(&Line) -> bool) -> Option<Document<'a>> {
    let text = lines[0].trimmed();
    let (anchors, faults) = Default::default();
    let mut parser = Parser { lines, interrupts, row: 0, rest: text, anchors, merges_left: 200_000, faults };
    let root = if !text.starts_with('{') && block::starts_node(text) {
        parser.block_document()
    } else {
        // JSON may follow a few words, as in a tool's message or a shell command.
        let opens = text.starts_with('{') || text == "[" || text.ends_with(" {") || text.ends_with("'{");
        parser.rest = &text[text.find("{\"").filter(|_| !opens).or(text.find(['{', '[']).filter(|_| opens))?..];
        parser.flow_document()
    };
    let line_count = parser.row.clamp(1, lines.len());
    let size = lines[..line_count].iter().map(|line| line.text.len()).sum();
    Some(Document { root, line_count, size, faults: parser.faults })
}

impl<'a> Parser<'a> {
    fn line(&self) -> u32 {
        self.lines[self.row.min(self.lines.len() - 1)].number
    }

    fn alias(&mut self, name: &str) -> Tree<'a> {
        self.anchors.get(name).filter(|tree| usize::from(tree.height) < DEEPEST).cloned().unwrap_or_else(|| {
            self.faults.push((self.line(), "The anchor that this line refers to is not in the paste."));
            Tree::new_text(self.line(), "$")
        })
    }

    /// A map, with the entries that its `<<` keys merge in where it has none of its own.
    fn map(&mut self, line: u32, mut entries: Vec<(Cow<'a, str>, Tree<'a>)>) -> Tree<'a> {
        let last_line = entries.iter().map(|entry| entry.1.last_line).fold(line, u32::max);
        let height = entries.iter().map(|entry| entry.1.height).max().unwrap_or(0).saturating_add(1);
        if entries.iter().any(|entry| entry.0 == "<<") {
            let merged: Vec<_> = entries.extract_if(.., |entry| entry.0 == "<<").collect();
            let mut keys: std::collections::HashSet<_> = entries.iter().map(|entry| entry.0.clone()).collect();
            for source in merged.iter().flat_map(|(_, tree)| tree.list().unwrap_or(std::slice::from_ref(tree))) {
                let Value::Map(inherited) = &source.value else { continue };
                let Some(left) = self.merges_left.checked_sub(inherited.len()) else {
                    self.faults.push((line, "Part of this document is left out: it merges too much."));
                    break;
                };
                self.merges_left = left;
                entries.extend(inherited.iter().filter(|entry| keys.insert(entry.0.clone())).cloned());
            }
        }
        Tree { line, last_line, height, complete: true, value: Value::Map(entries.into()) }
    }
}

impl<'a> Tree<'a> {
    fn new_text(line: u32, text: impl Into<Cow<'a, str>>) -> Self {
        Tree { line, last_line: line, height: 0, complete: true, value: Value::Text(text.into()) }
    }

    fn new_list(line: u32, items: Vec<Tree<'a>>) -> Self {
        let height = items.iter().map(|item| item.height).max().unwrap_or(0).saturating_add(1);
        let last_line = items.iter().map(|item| item.last_line).fold(line, u32::max);
        Tree { line, last_line, height, complete: true, value: Value::List(items.into()) }
    }

    pub fn last_line(&self) -> u32 {
        self.last_line
    }

    pub fn text(&self) -> Option<&str> {
        if let Value::Text(text) = &self.value { Some(text) } else { None }
    }

    pub fn list(&self) -> Option<&[Tree<'a>]> {
        if let Value::List(items) = &self.value { Some(items) } else { None }
    }

    /// A map's entries; none for anything else.
    pub fn entries(&self) -> impl Iterator<Item = (&str, &Tree<'a>)> {
        let entries = if let Value::Map(entries) = &self.value { &entries[..] } else { &[] };
        entries.iter().map(|(key, tree)| (key.as_ref(), tree))
    }

    /// The value of a key, in any case and with any spaces: `kubectl describe` writes `Topic Name`.
    pub fn get(&self, key: &str) -> Option<&Tree<'a>> {
        let letters = |name: &'_ str| {
            name.bytes()
                .filter(|&c| c != b' ')
                .map(|c| c.to_ascii_lowercase())
                .eq(key.bytes().map(|c| c.to_ascii_lowercase()))
        };
        self.entries().find(|entry| letters(entry.0)).map(|entry| entry.1)
    }

    pub fn text_at(&self, key: &str) -> Option<&str> {
        self.get(key)?.text()
    }

    /// Whether a key that ends in `word` stands in the first entries of this map or of those below it.
    pub fn mentions(&self, word: &str, depth: usize) -> bool {
        let items = self.list().unwrap_or_default().iter().map(|item| ("", item));
        let mut first = self.entries().chain(items).take(12);
        depth > 0 && first.any(|(key, tree)| key.ends_with(word) || tree.mentions(word, depth - 1))
    }

    /// A whole list of broker ids, plain or as kcat's `{"id": 1}`.
    pub fn ids(&self) -> Option<Vec<u32>> {
        let id = |item: &Tree| u32::try_from(item.text().or(item.text_at("id"))?.parse::<i32>().ok()?).ok();
        self.list().filter(|_| self.complete)?.iter().map(id).collect()
    }

    /// A text, or a list's texts with spaces between them.
    pub fn words(&self) -> String {
        let items = self.list().unwrap_or(std::slice::from_ref(self));
        items.iter().filter_map(Tree::text).collect::<Vec<_>>().join(" ")
    }
}
