//! The figures by which two runs are compared.

use crate::run::Score;
use crate::words::{self, Tone};

/// One figure of a [`Score`].
pub struct Measure {
    pub name: &'static str,
    /// Its name for programs, without its unit.
    pub id: &'static str,
    pub unit: Unit,
    /// `None` if no record was acknowledged.
    pub read: fn(&Score) -> Option<i64>,
    /// False where less may as well be worse: an election that does not happen leaves a partition offline.
    less_is_better: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Unit {
    /// In microseconds.
    Time,
    Count,
}

const fn measure(name: &'static str, id: &'static str, unit: Unit, read: fn(&Score) -> Option<i64>) -> Measure {
    Measure { name, id, unit, read, less_is_better: true }
}

pub const MEASURES: [Measure; 8] = [
    measure("Time without writes", "without_writes", Unit::Time, |score| Some(score.without_writes)),
    measure("Records lost", "lost", Unit::Count, |score| Some(score.lost as i64)),
    measure("Duplicates", "duplicates", Unit::Count, |score| Some(score.duplicates as i64)),
    measure("Rejected at least once", "rejected", Unit::Count, |score| Some(score.rejected as i64)),
    measure("Ack latency, median", "ack_p50", Unit::Time, |score| score.median_latency),
    measure("Ack latency, p99", "ack_p99", Unit::Time, |score| score.p99_latency),
    Measure {
        less_is_better: false,
        ..measure("ISR shrinks", "isr_shrinks", Unit::Count, |score| Some(score.isr_shrinks as i64))
    },
    Measure {
        less_is_better: false,
        ..measure("Elections", "elections", Unit::Count, |score| Some(score.elections as i64))
    },
];

impl Measure {
    /// A value in words: `12.0 s` or `1,200`.
    pub fn show(&self, value: i64) -> String {
        match self.unit {
            Unit::Time => words::span(value),
            Unit::Count => words::number(value as u64),
        }
    }

    pub fn text(&self, score: &Score) -> String {
        (self.read)(score).map_or("no acks".into(), |value| self.show(value))
    }

    /// How `b` differs from `a`, such as `−10`, and whether that is good or bad, if it is either.
    pub fn change(&self, a: &Score, b: &Score) -> (String, Option<Tone>) {
        match (self.read)(a).zip((self.read)(b)) {
            _ if self.text(a) == self.text(b) => ("same".into(), None),
            Some((a, b)) => {
                let (sign, tone) = if b > a { ('+', Tone::Bad) } else { ('−', Tone::Good) };
                // Under a fiftieth is not worth a colour.
                let matters = self.less_is_better && (a - b).abs() * 50 >= a;
                (format!("{sign}{}", self.show((a - b).abs())), matters.then_some(tone))
            }
            None => ("–".into(), None),
        }
    }
}
