//! One set of logs: read as a stream, and then drawn and quoted from.

use isrlab_analysis::words::capital;
use isrlab_incident::replay::{Basis, Replay};
use isrlab_incident::show::{self, Replayed, Timeline, TimelineOptions};
use isrlab_incident::{Incident, Logs, Preface, Reader, Severity, clock};
use isrlab_protocol::cluster::Paste;
use isrlab_protocol::incident::{self as shown, Account, Frame, Item, Mark, Picture, Quotes, Reply, Request};
use isrlab_protocol::{Attachment, Tone};
use js_sys::Uint8Array;
use web_sys::{File, FileReaderSync};

/// How much of a file is loaded at a time.
const PIECE: f64 = 4e6;
/// How much of a file tells whether it is a log.
const HEAD: f64 = 3e5;
const PICTURE: &str = "timeline.svg";
const PARTITIONS_IN_TABLE: usize = 6;

type Post<'a> = &'a dyn Fn(Reply) -> Result<(), String>;

#[derive(Default)]
pub struct Session(Option<(Incident, Replayed)>);

impl Session {
    pub fn answer(&mut self, request: Request, post: Post) -> Result<(), String> {
        match (request, &self.0) {
            (Request::Read(paste), _) => {
                let (logs, damage) = read(&paste, post)?;
                self.begin(logs, damage, post)
            }
            (Request::Open(document), _) => {
                let logs = show::from_document(&document);
                self.begin(
                    logs.ok_or("This link holds no incident that this isrlab can read.".into()),
                    Vec::new(),
                    post,
                )
            }
            (_, None) => Ok(()),
            (Request::Draw(Frame { width, span, partitions }), Some((incident, replayed))) => {
                let options = TimelineOptions { width, span: Some(span), partitions };
                let Timeline { svg, marks } = Timeline::new(incident, replayed.as_ref().ok(), options);
                let marks = marks.into_iter().map(|it| Mark { at: it.at, title: it.title, events: it.events });
                post(Reply::Picture(Picture { svg, marks: marks.collect() }))
            }
            (Request::Quote(title, mut events), Some((incident, _))) => {
                events.sort_unstable();
                events.dedup();
                let quotes =
                    events.into_iter().filter(|&it| it < incident.logs.events.len()).map(|it| incident.quote(it));
                post(Reply::Quotes(Quotes { title, records: quotes.map(|it| (it.meaning, it.source)).collect() }))
            }
            (Request::Postmortem(link), Some((incident, replayed))) => {
                let text = show::postmortem(incident, replayed, PICTURE, Some(&link));
                post(Reply::Save { name: "postmortem.md".into(), mime: "text/markdown".into(), text })
            }
            (Request::Picture, Some((incident, replayed))) => {
                let text = Timeline::new(incident, replayed.as_ref().ok(), TimelineOptions::default()).svg;
                post(Reply::Save { name: PICTURE.into(), mime: "image/svg+xml".into(), text })
            }
        }
    }

    fn begin(&mut self, logs: Result<Logs, String>, damage: Vec<String>, post: Post) -> Result<(), String> {
        let logs = match logs {
            Ok(logs) => logs,
            Err(why) => return post(Reply::Refused([damage, vec![why]].concat().join(" "))),
        };
        post(Reply::Progress { percent: 100, text: "Finding the faults, and replaying them".into() })?;
        let incident = Incident::new(logs);
        let replayed = Replay::new(&incident);
        let account = account(&incident, &replayed, damage);
        self.0 = Some((incident, replayed));
        post(Reply::Account(Box::new(account)))
    }
}

fn load(file: &File, from: f64, length: f64) -> Result<Vec<u8>, String> {
    let piece = file.slice_with_f64_and_f64(from, from + length);
    let bytes = piece.and_then(|piece| FileReaderSync::new()?.read_as_array_buffer(&piece));
    let unreadable =
        |_| format!("{} cannot be read. It may be a folder, or have changed since it was added.", file.name());
    bytes.map(|bytes| Uint8Array::new(&bytes).to_vec()).map_err(unreadable)
}

/// The logs or why there are none, and a sentence for each file that is damaged.
fn read(paste: &Paste, post: Post) -> Result<(Result<Logs, String>, Vec<String>), String> {
    let (mut reader, mut damage) = (Reader::default(), Vec::new());
    let (total, mut done) = (paste.files.iter().map(|file| file.0.size()).sum::<f64>(), 0.0);
    for Attachment(file) in &paste.files {
        reader.begin_file(&file.name());
        let (mut at, mut pushed) = (0.0, Ok(()));
        while at < file.size() && pushed.is_ok() {
            let percent = ((done + at) * 100.0 / total) as u32;
            post(Reply::Progress { percent, text: format!("Reading {}", file.name()) })?;
            pushed = reader.push(&load(file, at, PIECE)?);
            at += PIECE;
        }
        done += file.size();
        damage.extend(pushed.and(reader.end_file()).err().map(|error| format!("{error}.")));
    }
    reader.begin_file("the paste");
    let logs = reader.push(paste.text.as_bytes()).and(reader.end_file()).and(reader.finish());
    Ok((logs.map_err(|error| capital(format!("{error}."))), damage))
}

/// Whether the start of any part of a paste tells of an incident, or at least of a broker's start.
pub fn has_logs(paste: &Paste) -> bool {
    let heads = paste.files.iter().filter_map(|file| load(&file.0, 0.0, HEAD).ok());
    heads.chain([paste.text.clone().into_bytes()]).any(|head| isrlab_incident::is_log(&head))
}

fn account(incident: &Incident, replayed: &Replayed, damage: Vec<String>) -> Account {
    let findings = incident.findings.iter().map(|finding| Item {
        tone: match finding.severity {
            Severity::Loss => Tone::Bad,
            Severity::Outage => Tone::Warn,
            Severity::Note => Tone::Plain,
        },
        badge: finding.severity.name().into(),
        text: finding.text.clone(),
        detail: String::new(),
        events: finding.events.clone(),
    });
    let preface = incident.preface().map(|preface| {
        let (tone, badge) = if preface == Preface::Harmless { (Tone::Good, "none") } else { (Tone::Warn, "unknown") };
        Item { tone, badge: badge.into(), text: preface.to_string(), detail: String::new(), events: Vec::new() }
    });
    let rows = incident.histories.iter().take(PARTITIONS_IN_TABLE).flat_map(|history| {
        incident.rows(history).into_iter().map(|(time, state)| [history.name.clone(), time, state])
    });
    Account {
        summary: incident.summary(),
        warnings: [damage, incident.warnings()].concat(),
        findings: preface.into_iter().chain(findings).collect(),
        partitions: incident.histories.len(),
        whole_span: incident.whole_span(),
        span_of_interest: incident.span_of_interest(replayed.as_ref().ok()),
        rows: rows.collect(),
        replay: replayed.as_ref().map(replay).map_err(ToString::to_string),
        document: show::to_document(incident),
    }
}

fn replay(replay: &Replay) -> shown::Replay {
    let faults = replay.faults.iter().map(|fault| Item {
        tone: if fault.basis == Basis::Logged { Tone::Info } else { Tone::Plain },
        badge: fault.basis.name().into(),
        text: format!("{} {}.", clock::time_of_day(fault.at), fault.text),
        detail: fault.reason.clone(),
        events: fault.events.clone(),
    });
    shown::Replay {
        is_unqualified: replay.is_unqualified(),
        verdict: replay.verdict(),
        faults: faults.collect(),
        differences: replay.differences(),
        assumptions: replay.assumptions.clone(),
        scenario: replay.scenario.clone(),
        partition: replay.comparisons.first().map(|comparison| comparison.partition.clone()),
        what_ifs: replay.what_ifs.iter().map(|it| (it.key.to_owned(), it.value.clone())).collect(),
    }
}
