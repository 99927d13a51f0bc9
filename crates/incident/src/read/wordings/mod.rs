//! What a record says. Each wording that Kafka has had, from 0.10 to 4.x, is a row in one of the tables here.

pub mod controller;
pub mod nodes;
pub mod partitions;
mod state;

use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind};

use super::context;
use crate::logs::{Cluster, Fact, Id, split_partition};

#[derive(Default)]
pub struct Said {
    /// `None` for a record that only bears on others, such as one that names a topic's id.
    pub fact: Option<Fact>,
    /// Those about the other brokers, where a record lists several.
    pub more: Vec<Fact>,
    pub partition: Option<String>,
    pub writer: Option<Id>,
    pub topic_id: Option<String>,
    pub role: Role,
    topic: Option<String>,
}

/// A fetcher says that it truncates before it knows whether there is anything to cut.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Role {
    #[default]
    Statement,
    Intent,
    /// It takes back the intent just before it.
    NoEffect,
}

/// A record in which a wording's longest stretch of words was found.
pub struct Found<'a> {
    /// On one line, with single spaces.
    text: &'a str,
    wording: &'static str,
    cluster: &'a mut Cluster,
}

type Row = (&'static str, fn(&mut Found) -> Option<Said>);

struct Table {
    /// In the order in which they are tried.
    rows: Vec<Row>,
    finder: AhoCorasick,
}

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    let rows = [controller::ROWS, partitions::ROWS, nodes::ROWS].concat();
    let longest = rows.iter().map(|(wording, _)| wording.split("{}").max_by_key(|words| words.len()).unwrap_or(""));
    let finder = AhoCorasick::builder().kind(Some(AhoCorasickKind::DFA)).build(longest);
    Table { finder: finder.expect("a few short patterns fit"), rows }
});

/// Whether the text has the words of a known wording.
pub fn is_known(text: &str) -> bool {
    TABLE.finder.is_match(text)
}

/// Reads a record, and notes in `cluster` what it gives away about that.
pub fn read(record: &str, cluster: &mut Cluster) -> Option<Said> {
    let Some((first, _)) = record.split_once('\n') else { return read_line(record, cluster) };
    // A terminal breaks at one width, even within a word. Mail breaks between words.
    let is_full = |line: &&str| line.len() == first.len();
    let full = record.split('\n').take_while(is_full).count();
    let unbroken =
        || record.split('\n').flat_map(|line| [line, if is_full(&line) { "" } else { " " }]).collect::<String>();
    let spaced = || record.replace('\n', " ");
    if full > 1 {
        read_line(&unbroken(), cluster).or_else(|| read_line(&spaced(), cluster))
    } else {
        read_line(&spaced(), cluster).or_else(|| read_line(&unbroken(), cluster))
    }
}

fn read_line(text: &str, cluster: &mut Cluster) -> Option<Said> {
    let tidy;
    let text = if text.is_ascii() && !text.contains("  ") && !text.contains('\t') {
        text
    } else {
        tidy = text.split_whitespace().collect::<Vec<_>>().join(" ");
        &tidy
    };
    // Most records have no known wording, and this search is the quicker.
    is_known(text).then_some(())?;
    let mut rows: Vec<usize> = TABLE.finder.find_overlapping_iter(text).map(|it| it.pattern().as_usize()).collect();
    rows.sort_unstable();
    rows.dedup();
    let mut said = rows.into_iter().find_map(|row| {
        let (wording, read) = TABLE.rows[row];
        read(&mut Found { text, wording, cluster })
    })?;
    said.writer = context::writer(text).or(said.writer).or_else(|| context::older_writer(text));
    Some(said)
}

impl<'a> Found<'a> {
    fn values<const N: usize>(&self) -> Option<[&'a str; N]> {
        super::values::scan(self.wording, self.text)
    }

    /// A fact about the partition that the record's context names.
    fn of_own_partition(&self, fact: Fact) -> Option<Said> {
        Said::of(context::own_partition(self.text), fact)
    }

    fn in_zookeeper(&mut self) -> &mut Self {
        self.cluster.has_zookeeper_lines = true;
        self
    }

    fn in_kraft(&mut self) -> &mut Self {
        self.cluster.has_kraft_lines = true;
        self
    }

    fn says(&self, fact: Fact) -> Option<Said> {
        Said::of(None, fact)
    }
}

impl Said {
    pub fn only(fact: Fact) -> Self {
        Self { fact: Some(fact), ..Self::default() }
    }

    /// Nothing, for the metadata log: that is replicated by Raft, and has no ISR.
    fn of(partition: Option<String>, fact: Fact) -> Option<Self> {
        let is_metadata = partition.as_deref() == Some("__cluster_metadata-0");
        (!is_metadata).then_some(Self { partition, ..Self::only(fact) })
    }

    /// The name that goes with `topic_id`, if the record has it.
    pub fn topic(&self) -> Option<&str> {
        let of_partition = self.partition.as_deref().and_then(split_partition).map(|(topic, _)| topic);
        self.topic.as_deref().or(of_partition).filter(|&name| Some(name) != self.topic_id.as_deref())
    }
}
