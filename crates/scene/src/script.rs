//! The timed lines as the timeline shows them: one entry for a line, however many steps it spells out.

use isrlab_analysis::words;
use isrlab_engine::{Action, ProcessVerb, Spec, Step, Time};
use isrlab_scenario::{names, sorted_by_key};

/// More `reassign` lines in a row than this, all of one time, are a plan and share a flag.
const MOST_LONE_MOVES: usize = 3;

pub(crate) struct Entry<'a> {
    pub first: &'a Step,
    /// How many lines it stands for.
    lines: usize,
    /// Each time that it acts, and when its own `for` lifts that.
    pub turns: Vec<(Time, Option<Time>)>,
}

/// In the order of their first steps.
pub(crate) fn entries(spec: &Spec) -> Vec<Entry<'_>> {
    let by_line = sorted_by_key(spec.steps.iter().collect(), |step| step.line.into());
    let lines: Vec<Entry> = by_line.chunk_by(|a, b| a.line == b.line).map(Entry::of_line).collect();
    let is_move = |entry: &Entry| matches!(entry.first.action, Action::Reassign { .. }) && entry.turns.len() == 1;
    let is_next = |a: &Entry, b: &Entry| (a.first.at, a.first.line + 1) == (b.first.at, b.first.line);
    let mut entries = Vec::new();
    for row in lines.chunk_by(|a, b| is_move(a) && is_move(b) && is_next(a, b)) {
        let (kept, lines) = if row.len() > MOST_LONE_MOVES { (1, row.len()) } else { (row.len(), 1) };
        entries.extend(row[..kept].iter().map(|it| Entry { first: it.first, lines, turns: it.turns.clone() }));
    }
    sorted_by_key(entries, |entry| entry.first.at)
}

/// The lines that the flag of this line stands for, and its name.
pub fn flag_of(spec: &Spec, line: u32) -> Option<(std::ops::Range<u32>, String)> {
    let entry = entries(spec).into_iter().find(|entry| entry.first.line == line)?;
    Some((line..line + entry.lines as u32, entry.name(spec)))
}

impl<'a> Entry<'a> {
    fn of_line(steps: &[&'a Step]) -> Self {
        let (first, mut turns) = (steps[0], Vec::<(Time, Option<Time>)>::new());
        for step in steps {
            match turns.last_mut() {
                Some(turn) if step.action != first.action => turn.1 = Some(step.at).filter(|&end| end > turn.0),
                _ => turns.push((step.at, None)),
            }
        }
        Self { first, lines: 1, turns }
    }

    pub fn name(&self, spec: &Spec) -> String {
        // On every other flag a bare number is a broker.
        let name = match self.first.action {
            _ if self.lines > 1 => format!("reassign {}", words::count(self.lines, "partition")),
            Action::Send(_, count) if spec.producers.len() == 1 => format!("send {}", words::count(count, "record")),
            Action::Send(producer, count) => {
                format!("{} from {}", words::count(count, "record"), spec.producers[producer.index()].name)
            }
            ref action => names::action(spec, action),
        };
        match self.turns[..] {
            [(from, Some(to))] => format!("{name} for {}", names::time(to - from)),
            [(first, _), (second, _), ..] => format!("{name} every {}", names::time(second - first)),
            _ => name,
        }
    }

    /// The name less its options, which a flag has no room for.
    pub fn label(&self, spec: &Spec) -> String {
        let name = self.name(spec);
        match self.first.action {
            Action::RollingRestart(_) => "rolling restart".to_owned(),
            Action::Failover(..) => "failover".to_owned(),
            _ => name.split(" throttle=").next().unwrap_or_default().to_owned(),
        }
    }

    pub fn tone(&self, spec: &Spec) -> &'static str {
        match self.first.action {
            Action::Limit(_, resource, rate) if rate.is_none() || rate == spec.capacity.of(resource) => "good",
            Action::Process(ProcessVerb::Start | ProcessVerb::Resume, _)
            | Action::Heal(..)
            | Action::HealAll
            | Action::Slow(_, None)
            | Action::SlowLeader(_, None)
            | Action::Loss(.., 0) => "good",
            Action::Process(..)
            | Action::Cut(..)
            | Action::Slow(..)
            | Action::Delay(..)
            | Action::SlowLeader(..)
            | Action::Loss(..)
            | Action::Limit(..)
            | Action::DeleteTopic(_)
            | Action::Corrupt(..) => "bad",
            Action::Reassign { .. }
            | Action::CancelReassignment(_)
            | Action::Throttle(_)
            | Action::Relocate(..)
            | Action::RollingRestart(_) => "control",
            _ => "plain",
        }
    }
}
