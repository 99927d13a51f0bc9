//! Reads a set of files, and then checks what only the whole can show.

use crate::keys::{MIN_ISR, UNCLEAN};
use crate::lines::{self, Stream};
use crate::notebook::{Fate, Notebook};
use crate::reading::{Place, Reading, Span, Warning};
use crate::shapes;

/// The most text that is read, in all: some two million partitions.
pub const MOST_BYTES: usize = 256 << 20;

/// A file's name, which is empty for a paste, and its text.
#[derive(Clone, Copy, Debug)]
pub struct Source<'a> {
    pub name: &'a str,
    pub text: &'a str,
}

/// Reads whatever the sources hold. It never fails: what it cannot read becomes a warning, or an ignored span.
pub fn read(sources: &[Source]) -> Reading {
    let mut book = Notebook::default();
    let mut bytes = 0;
    for source in sources {
        book.reading.files.push(source.name.to_owned());
        bytes += source.text.len();
        if bytes > MOST_BYTES {
            let message = format!("Left out: the limit is {} MB of text in all.", MOST_BYTES >> 20);
            book.reading.warnings.push(Warning { place: book.place(1), message });
            continue;
        }
        let streams = lines::split(source.text);
        let count = streams.iter().filter_map(|stream| stream.lines.last()).map(|line| line.number).max().unwrap_or(0);
        book.open_line = (!source.text.ends_with(['\n', '\r'])).then_some(count);
        book.fates = vec![Fate::Blank; count as usize + 1];
        for line in streams.iter().flat_map(|stream| &stream.lines).filter(|line| !line.text.is_empty()) {
            book.fates[line.number as usize] = Fate::Unread;
        }
        for stream in &streams {
            shapes::read(&mut book, source.name, stream);
        }
        point_out_unread(&mut book, &streams);
        add_spans(&mut book);
    }
    let mut reading = book.reading;
    reading.topics.sort_by_key(|topic| topic.place);
    check_topics(&mut reading);
    reading.warnings.sort_by_key(|warning| warning.place);
    reading.warnings.dedup();
    reading
}

/// Warns of lines that no reader took although they seem to hold a setting that decides durability.
fn point_out_unread(book: &mut Notebook, streams: &[Stream]) {
    const LOG_LEVELS: [&str; 5] = ["INFO", "WARN", "ERROR", "DEBUG", "Exception"];
    for line in streams.iter().flat_map(|stream| &stream.lines) {
        if book.fates[line.number as usize] != Fate::Unread
            || line.is_comment()
            || line.logged
            || LOG_LEVELS.iter().any(|level| line.text.contains(level))
        {
            continue;
        }
        let text = line.text.to_ascii_lowercase().replace(['_', '-'], ".");
        let is_set = |key: &&str| {
            text.match_indices(*key).any(|(at, _)| {
                let after = text[at + key.len()..].trim_start_matches(".config").trim_start_matches(['"', '\'', ' ']);
                !text[..at].ends_with(char::is_alphabetic) && after.starts_with(['=', ':', ',', '|'])
            })
        };
        if let Some(key) = [MIN_ISR, UNCLEAN, "default.replication.factor", "acks"].into_iter().find(is_set) {
            book.warn(line.number, format!("This line mentions {key} in a form that is not read."));
        }
    }
}

fn add_spans(book: &mut Notebook) {
    let file = book.reading.files.len() - 1;
    let spans = &mut book.reading.spans;
    for (line, &fate) in (0..).zip(&book.fates).filter(|(_, fate)| **fate != Fate::Blank) {
        let shape = if let Fate::Read(shape) = fate { Some(shape) } else { None };
        match spans.last_mut() {
            Some(span) if span.first.file == file && span.shape == shape => span.last_line = line,
            _ => spans.push(Span { first: Place { file, line }, last_line: line, shape }),
        }
    }
}

fn check_topics(reading: &mut Reading) {
    let mut warn = |place, message| reading.warnings.push(Warning { place, message });
    for topic in &reading.topics {
        let (name, listed) = (&topic.name, topic.partitions.len());
        if let Some((count, place)) = topic.partition_count.filter(|count| (1..count.0 as usize).contains(&listed)) {
            warn(place, format!("{name} has {count} partitions, but the paste lists only {listed}: is it cut off?"));
        }
        for (id, partition) in &topic.partitions {
            let Some(isr) = &partition.isr else { continue };
            let mut members = isr.iter().chain(&partition.leader).chain(partition.elr.iter().flatten());
            if let Some(stranger) = members.find(|member| !partition.replicas.contains(member)) {
                let fault = format!("{name}-{id} names broker {stranger}, which is not among its replicas");
                warn(partition.place, format!("{fault}: is the line cut off? That broker is not simulated here."));
            } else if partition.leader.is_some_and(|leader| !isr.contains(&leader)) {
                let fault = format!("The leader of {name}-{id} is not in its ISR");
                warn(partition.place, format!("{fault}: is the line cut off? It is simulated as in sync."));
            }
        }
    }
}
