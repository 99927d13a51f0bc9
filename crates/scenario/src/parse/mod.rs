//! The parser. Lines may come in any order, so it reads them kind by kind, each after those that it can name.
//!
//! A faulty line is reported and mended as far as possible, so that one slip gives one error.

mod clients;
mod cluster;
mod expect;
mod groups;
mod header;
mod notes;
mod operations;
mod recovery;
mod repeats;
mod resolve;
mod timed;
mod topics;

use std::collections::BTreeMap;
use std::rc::Rc;

use isrlab_engine::{ClusterConfig, MILLISECOND, SECOND, Spec, Time, Version};

use crate::diagnostic::{Diagnostic, Parsed, Problem, locate};
use crate::settings::canonical;
use crate::settings::fields::{check_once_ignored, was_once_ignored};
use crate::sort::sorted_by;
use crate::syntax::{Line, Words, lines, not_among, pair};
use crate::text::is;
use crate::{Detail, Expectation, Experiment, Highlight, Note, Scenario, limits};

pub(crate) use notes::PARTS;
pub(crate) use topics::looks_like_count;

/// A run goes on this long after its last timed line, unless `duration` says otherwise.
pub(crate) const AFTERMATH: Time = 60 * SECOND;

type Reader = for<'a> fn(&mut Parser<'a>, Line<'a>) -> Parsed<'a, ()>;

/// Each keyword, whether it may stand on several lines, and its reader, in the order in which they are read.
const READERS: [(&str, bool, Reader); 29] = [
    ("isrlab", false, header::format),
    ("title", false, header::title),
    ("clock", false, header::clock),
    ("kafka", false, header::kafka),
    ("duration", false, header::duration),
    ("seed", false, header::seed),
    ("latency", false, header::span),
    ("startup", false, header::span),
    ("writeback", false, header::span),
    ("bandwidth", false, header::bandwidth),
    ("capacity", false, header::capacity),
    ("set", true, cluster::set),
    ("brokers", false, cluster::brokers),
    ("broker", true, cluster::broker),
    ("down", true, cluster::down),
    ("controllers", false, cluster::controllers),
    ("controller", true, cluster::controller),
    ("topic", true, topics::topic),
    ("partition", true, topics::partition),
    ("standby", false, recovery::standby),
    ("mirror", true, recovery::mirror),
    ("producer", true, clients::producer),
    ("consumer", true, clients::consumer),
    ("backup", true, recovery::backup),
    ("draw", false, header::draw),
    ("narrate", false, header::narrate),
    ("try", false, notes::experiment),
    // Read with the overrides, as it speaks of the whole scenario.
    ("assume", false, |_, _| Ok(())),
    ("at", true, timed::at),
];

/// Reads one run: a text with no `again` line.
pub(crate) fn parse_run(text: &str) -> Result<Scenario, Vec<Diagnostic>> {
    let mut parser = Parser::new();
    let mut groups = [const { Vec::new() }; READERS.len()];
    for line in lines(text) {
        match READERS.iter().position(|reader| line.is(reader.0)) {
            Some(index) if READERS[index].1 || groups[index].is_empty() => groups[index].push(line),
            Some(_) => parser.fail(Problem::twice(line.keyword)),
            None if parser.has_given_up() => break,
            None => parser.fail(unknown_keyword(line)),
        }
    }
    for ((keyword, _, read), group) in READERS.into_iter().zip(groups) {
        for line in group {
            if !parser.has_given_up() {
                let outcome = read(&mut parser, line);
                parser.note(outcome);
            }
        }
        let mut outcome = Ok(());
        match keyword {
            "set" => cluster::validate(&mut parser),
            "broker" => cluster::settle_brokers(&mut parser),
            "mirror" => outcome = recovery::add_copies(&mut parser),
            // A client's topic may be faulty, and is then no topic at all.
            "consumer" | "backup" if parser.spec.topics.is_empty() => {}
            "consumer" => recovery::add_standby_clients(&mut parser),
            "backup" => outcome = groups::place_groups(&mut parser),
            _ => {}
        }
        parser.note(outcome);
    }
    parser.finish(text)
}

fn unknown_keyword(line: Line<'_>) -> Problem<'_> {
    let word = line.keyword;
    if word.contains('=') || line.words.clone().plain().starts_with('=') {
        return Problem::expected(word, "a keyword such as `set` before a setting");
    }
    if timed::verbs().any(|verb| is(word, verb)) || crate::parse_time(word).is_some() {
        return Problem::expected(word, "a timed line to begin `at TIME`");
    }
    not_among(word, &READERS.iter().map(|reader| reader.0).chain(["again"]).collect::<Vec<_>>())
}

/// What a scenario has before any line is read.
pub(crate) fn blank_spec() -> Spec {
    Spec {
        version: Version::default(),
        seed: 0,
        duration: AFTERMATH,
        latency: MILLISECOND,
        bandwidth: 100_000_000,
        capacity: Default::default(),
        recovery: Default::default(),
        startup: 1_500 * MILLISECOND,
        writeback: 30 * SECOND,
        cluster: ClusterConfig::defaults(Version::default()),
        brokers: Vec::new(),
        voters: cluster::separate_voters(3),
        topics: Vec::new(),
        partitions: Vec::new(),
        producers: Vec::new(),
        consumers: Vec::new(),
        steps: Vec::new(),
    }
}

struct Parser<'a> {
    spec: Spec,
    title: Option<String>,
    wall_clock: Option<Time>,
    unmodelled: Vec<Vec<(String, String)>>,
    /// Each with its verb, to place an error at.
    notes: Vec<(Note, &'a str)>,
    highlights: Vec<(Time, &'a str, Vec<Highlight>)>,
    expectations: Vec<Expectation>,
    experiment: Option<Experiment>,
    narrates: bool,
    detail: Option<Detail>,
    detail_changes: Vec<(Time, Detail)>,
    errors: Vec<Problem<'a>>,
    warnings: Vec<Problem<'a>>,
    /// The value of the `duration` line, if it was read.
    duration: Option<&'a str>,
    /// The latest timed line's time.
    last: (Time, &'a str),
    cluster: cluster::Draft<'a>,
    /// Indexes into `spec.topics`.
    topics: BTreeMap<&'a str, usize>,
    /// Topics whose partitions could not be read; any partition number passes for these.
    broken_topics: Vec<usize>,
    clients: Vec<&'a str>,
    mirrors: Vec<recovery::MirrorDraft<'a>>,
    /// Where to place an error about what the standby, or a `group.id`, brings with it.
    standby_line: &'a str,
    first_group: Option<&'a str>,
    /// Running totals, held against their limits.
    replicas: u64,
    targets: u64,
}

impl<'a> Parser<'a> {
    fn new() -> Self {
        Self {
            spec: blank_spec(),
            title: None,
            wall_clock: None,
            unmodelled: Vec::new(),
            notes: Vec::new(),
            highlights: Vec::new(),
            expectations: Vec::new(),
            experiment: None,
            narrates: false,
            detail: None,
            detail_changes: Vec::new(),
            errors: Vec::new(),
            warnings: Vec::new(),
            duration: None,
            last: (0, ""),
            cluster: cluster::Draft::default(),
            topics: BTreeMap::new(),
            broken_topics: Vec::new(),
            clients: Vec::new(),
            mirrors: Vec::new(),
            standby_line: "",
            first_group: None,
            replicas: 0,
            targets: 0,
        }
    }

    fn has_given_up(&self) -> bool {
        self.errors.len() >= limits::ERRORS
    }

    fn fail(&mut self, problem: Problem<'a>) {
        if !self.has_given_up() {
            self.errors.push(problem);
        }
    }

    fn note(&mut self, outcome: Parsed<'a, ()>) {
        if let Err(problem) = outcome {
            self.fail(problem);
        }
    }

    /// Adds a line's `KEY=VALUE` words to `pairs`, and reports the others and those given twice.
    fn collect(&mut self, words: Words<'a>, pairs: &mut Pairs<'a>) {
        for word in words {
            match pair(word) {
                _ if self.has_given_up() => break,
                Ok(_) if pairs.0.len() >= limits::SETTINGS => {
                    return self.fail(limits::exceeded(word, "settings", &limits::SETTINGS.to_string()));
                }
                Ok((key, value)) if was_once_ignored(key) && check_once_ignored(key, value).is_err() => {
                    let problem = check_once_ignored(key, value).err();
                    let ignored = |it: Problem<'a>| {
                        Problem::new(it.at, it.message + "; any other value is not modelled, and has no effect")
                    };
                    self.warnings.extend(problem.map(ignored));
                }
                Ok((key, _)) if pairs.get(canonical(key)).is_some() => match was_once_ignored(key) {
                    true => self.warnings.push(Problem::new(key, "this setting is given twice; the first applies")),
                    false => self.fail(Problem::twice(key)),
                },
                Ok(pair) => pairs.0.push(pair),
                Err(problem) => self.fail(problem),
            }
        }
    }

    fn pairs(&mut self, words: Words<'a>) -> Pairs<'a> {
        let mut pairs = Pairs::default();
        self.collect(words, &mut pairs);
        pairs
    }

    fn finish(mut self, text: &'a str) -> Result<Scenario, Vec<Diagnostic>> {
        if self.duration.is_none() {
            self.spec.duration = (self.last.0 + AFTERMATH).min(limits::DURATION);
        }
        let times = self.spec.steps.iter().map(|step| step.at).collect();
        self.spec.steps = sorted_by(std::mem::take(&mut self.spec.steps), times);
        let notes = notes::settle(&mut self);
        if self.errors.is_empty() {
            let whole = self.check_whole(text);
            self.note(whole);
        }
        if !self.errors.is_empty() {
            return Err(locate(text, self.errors));
        }
        let times = self.expectations.iter().map(|expectation| expectation.at).collect();
        Ok(Scenario {
            title: self.title,
            wall_clock: self.wall_clock,
            spec: Rc::new(self.spec),
            unmodelled: self.unmodelled,
            notes,
            expectations: sorted_by(self.expectations, times),
            experiment: self.experiment,
            reruns: Vec::new(),
            narrates: self.narrates,
            detail: self.detail,
            detail_changes: self.detail_changes,
            warnings: locate(text, self.warnings),
        })
    }

    fn check_whole(&self, text: &'a str) -> Parsed<'a, ()> {
        if self.spec.topics.is_empty() {
            return Err(Problem::expected(&text[..0], "a topic, such as `topic orders replicas=1,2,3`"));
        }
        let place = self.duration.unwrap_or(self.last.1);
        let sizes = [
            ("records", limits::records(&self.spec), limits::RECORDS),
            ("copies of records", limits::copies(&self.spec), limits::COPIES),
            ("clients' partitions", limits::client_partitions(&self.spec), limits::CLIENT_PARTITIONS),
            ("total work", limits::work(&self.spec), limits::WORK),
        ];
        match sizes.into_iter().find(|(_, size, limit)| size > limit) {
            Some((what, size, limit)) => {
                let advice = format!("{limit}, and this run has about {size}; make it shorter, smaller or slower");
                Err(limits::exceeded(place, what, &advice))
            }
            None => Ok(()),
        }
    }
}

/// The `KEY=VALUE` words of a line, each key once.
#[derive(Default)]
struct Pairs<'a>(Vec<(&'a str, &'a str)>);

impl<'a> Pairs<'a> {
    fn get(&self, key: &str) -> Option<&'a str> {
        self.0.iter().find(|pair| is(canonical(pair.0), key)).map(|pair| pair.1)
    }

    fn take(&mut self, key: &str) -> Option<&'a str> {
        let index = self.0.iter().position(|pair| is(pair.0, key))?;
        Some(self.0.remove(index).1)
    }

    /// Refuses whatever was not taken; `known` are the keys that could have been.
    fn end(self, known: &[&str]) -> Parsed<'a, ()> {
        self.0.first().map_or(Ok(()), |pair| Err(not_among(pair.0, known)))
    }
}
