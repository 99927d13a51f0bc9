//! The rows of a sequence diagram: the messages of a stretch, found by replaying it, among the beats of the story.

use isrlab_engine::{Flight, MILLISECOND, Node, Payload, Request, SECOND, Time, Trace};

use super::Stretch;
use super::label::{self, Label, Weight};
use crate::Focus;

/// Folded messages get a row of their own only in a pause at least this long.
const PAUSE: Time = 400 * MILLISECOND;
/// The replay stops after this many messages of the whole cluster, so that a long stretch cannot freeze the page.
const MOST_REPLAYED: usize = 300_000;
/// How many of the latest messages are searched for the request of a reply.
const LOOK_BACK: usize = 2_000;

pub(super) enum Row {
    Message(Message),
    /// An index into the story.
    Beat(usize),
    /// This many idle or repeated messages.
    Fold(usize),
}

pub(super) struct Message {
    pub flight: Flight,
    pub label: Label,
    is_folded: bool,
}

pub(super) struct Rows {
    pub rows: Vec<(Time, Row)>,
    /// How many messages are folded, in a row of their own or not.
    pub folded: usize,
    /// Where the rows stop, if that is before the end of the stretch.
    pub cut_at: Option<Time>,
}

/// `is_drawn` tells whether a node has a lifeline.
pub(super) fn rows(focus: &Focus, stretch: &Stretch, is_drawn: &dyn Fn(Node) -> bool) -> Rows {
    let (messages, reached) = replay(focus, stretch, is_drawn);
    let within = |at: Time| (stretch.start..=reached).contains(&at);
    let mut beats = focus.story.iter().enumerate().filter(|(_, beat)| within(beat.at)).peekable();
    let mut list = RowList { rows: Vec::new(), last: stretch.start, waiting: None, folded: 0 };
    for message in messages.into_iter().filter(|message| within(message.flight.sent)) {
        let at = message.flight.sent;
        while let Some((index, beat)) = beats.next_if(|(_, beat)| beat.at <= at) {
            list.add(beat.at, Row::Beat(index));
        }
        if message.is_folded { list.fold(at) } else { list.add(at, Row::Message(message)) }
    }
    beats.for_each(|(index, beat)| list.add(beat.at, Row::Beat(index)));
    list.end_pause(reached);
    let RowList { mut rows, folded, .. } = list;
    let cut_at = rows.get(stretch.most_rows).map(|row| row.0).or((reached < stretch.end).then_some(reached));
    rows.truncate(stretch.most_rows);
    Rows { rows, folded, cut_at }
}

struct RowList {
    rows: Vec<(Time, Row)>,
    /// The time of the last row.
    last: Time,
    /// The time of the first message that was folded since then, and their number.
    waiting: Option<(Time, usize)>,
    folded: usize,
}

impl RowList {
    fn fold(&mut self, at: Time) {
        self.waiting.get_or_insert((at, 0)).1 += 1;
        self.folded += 1;
    }

    fn add(&mut self, at: Time, row: Row) {
        self.end_pause(at);
        self.rows.push((at, row));
    }

    fn end_pause(&mut self, at: Time) {
        let fold = self.waiting.take().filter(|_| at - self.last >= PAUSE);
        self.rows.extend(fold.map(|(from, count)| (from, Row::Fold(count))));
        self.last = at;
    }
}

/// The messages from a little before the stretch to a little after it, and the time up to which they are all there.
/// The margins hold the request of a first reply, and the reply that makes a last request worth showing.
fn replay(focus: &Focus, stretch: &Stretch, is_drawn: &dyn Fn(Node) -> bool) -> (Vec<Message>, Time) {
    let spec = focus.spec();
    let margin = (spec.cluster.replica_fetch_wait_max + 4 * spec.latency).min(10 * SECOND) + SECOND;
    let (mut now, last) = ((stretch.start - margin).max(0) - 1, (stretch.end + margin).min(spec.duration));
    let mut sim = focus.run.sim_at(now);
    let mut folder = Folder { focus, stretch, messages: Vec::new(), last_said: Vec::new(), shown: 0 };
    let mut replayed = 0;
    while now < last && folder.shown <= stretch.most_rows && (replayed < MOST_REPLAYED || now < stretch.start) {
        now = (now + SECOND / 4).min(last);
        let mut trace = Trace { flights: Some(Vec::new()), ..Trace::default() };
        sim.run_until(now, &mut trace);
        let flights = trace.flights.unwrap_or_default();
        replayed += flights.len();
        flights.into_iter().filter(|it| is_drawn(it.from) && is_drawn(it.to)).for_each(|flight| folder.add(flight));
    }
    (folder.messages, now.min(stretch.end))
}

/// Decides, message by message, which are folded.
struct Folder<'a> {
    focus: &'a Focus,
    stretch: &'a Stretch,
    messages: Vec<Message>,
    /// For each sender, receiver and kind of message, the index of the latest.
    last_said: Vec<usize>,
    /// How many within the stretch are not folded.
    shown: usize,
}

impl Folder<'_> {
    fn add(&mut self, flight: Flight) {
        let mut recent = self.messages.iter().enumerate().rev().take(LOOK_BACK);
        let asked = flight.reply_to.and_then(|id| recent.find(|(_, it)| it.flight.id == id)).map(|(index, _)| index);
        let request = asked.map(|index| &self.messages[index].flight.payload);
        let Some(label) = label::of(&self.focus.run, self.focus.partition, &flight, request) else { return };

        let is_alike = |index: &usize| {
            let other = &self.messages[*index].flight;
            (other.from, other.to) == (flight.from, flight.to) && is_same_kind(&other.payload, &flight.payload)
        };
        let before = self.last_said.iter().position(is_alike).map(|place| self.last_said.swap_remove(place));
        self.last_said.push(self.messages.len());
        // Trouble that began before the stretch is shown once more within it.
        let is_trouble = flight.dropped || label.tone == "bad";
        let is_repeat = before.map(|index| &self.messages[index]).is_some_and(|before| {
            let is_known = !is_trouble || before.flight.sent >= self.stretch.start;
            is_known && before.label == label && before.flight.dropped == flight.dropped
        });
        let is_resend = before.is_some_and(|index| self.messages[index].flight.id == flight.id);
        let is_routine = match label.weight {
            Weight::News => is_repeat && is_resend,
            Weight::Idle if !flight.dropped => true,
            Weight::Idle | Weight::Repeatable => is_repeat,
        };
        let is_folded = is_routine && self.stretch.folds_idle;
        // A reply makes no sense without its request, but for the poll that brings every change of metadata.
        if let Some(request) = asked.filter(|_| !is_folded).map(|index| &mut self.messages[index]) {
            request.is_folded &= matches!(request.flight.payload, Payload::Request(Request::MetadataLogFetch { .. }));
        }
        self.shown += usize::from(!is_folded && flight.sent >= self.stretch.start);
        self.messages.push(Message { flight, label, is_folded });
    }
}

fn is_same_kind(a: &Payload, b: &Payload) -> bool {
    use std::mem::discriminant;
    match (a, b) {
        (Payload::Request(a), Payload::Request(b)) => discriminant(a) == discriminant(b),
        (Payload::Response(a), Payload::Response(b)) => discriminant(a) == discriminant(b),
        _ => discriminant(a) == discriminant(b),
    }
}
