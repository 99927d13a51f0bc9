//! What the reader can choose about their own system. Each knob has a few values, which keep every run short.

use isrlab_engine::{SECOND, Time};

pub struct Knob {
    /// A part of an address, and so it must not change.
    pub id: &'static str,
    pub label: &'static str,
    /// Each as the address has it, and in words.
    pub choices: &'static [(&'static str, &'static str)],
    /// The index of the default.
    pub usual: usize,
}

pub const KNOBS: [Knob; 8] = [
    Knob {
        id: "rate",
        label: "Writes",
        choices: &[("5", "5 a second"), ("20", "20 a second"), ("50", "50 a second")],
        usual: 1,
    },
    Knob {
        id: "size",
        label: "Older data in the topic",
        choices: &[("1", "1 GB"), ("10", "10 GB"), ("100", "100 GB")],
        usual: 1,
    },
    Knob {
        id: "react",
        label: "The operator acts after",
        choices: &[("30", "30 s"), ("60", "1 min"), ("300", "5 min"), ("900", "15 min")],
        usual: 1,
    },
    Knob {
        id: "latency",
        label: "Between regions, one way",
        choices: &[("10", "10 ms"), ("40", "40 ms"), ("150", "150 ms")],
        usual: 1,
    },
    Knob {
        id: "lag",
        label: "When disaster strikes, the mirror is",
        choices: &[("0", "running"), ("30", "30 s into an outage")],
        usual: 0,
    },
    Knob {
        id: "offsets",
        label: "Consumers fail over to",
        choices: &[
            ("translated", "translated offsets"),
            ("earliest", "the earliest offset"),
            ("latest", "the latest offset"),
        ],
        usual: 0,
    },
    Knob {
        id: "every",
        label: "The backup copies",
        choices: &[("0", "all the time"), ("60", "every minute"), ("600", "every 10 min")],
        usual: 1,
    },
    Knob {
        id: "restore",
        label: "A restore runs at",
        choices: &[("50", "50 MB/s"), ("200", "200 MB/s"), ("1000", "1 GB/s")],
        usual: 1,
    },
];

/// The index of a choice for each of [`KNOBS`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Knobs([usize; KNOBS.len()]);

impl Default for Knobs {
    fn default() -> Self {
        Self(KNOBS.map(|knob| knob.usual))
    }
}

impl Knobs {
    /// `None` if there is no such knob, or it has no such value.
    pub fn with(mut self, id: &str, value: &str) -> Option<Self> {
        let index = KNOBS.iter().position(|knob| knob.id == id)?;
        self.0[index] = KNOBS[index].choices.iter().position(|choice| choice.0 == value)?;
        Some(self)
    }

    /// The chosen value of a knob, or nothing if there is no such knob.
    pub fn value(self, id: &str) -> &'static str {
        KNOBS.iter().zip(self.0).find(|(knob, _)| knob.id == id).map_or("", |(knob, index)| knob.choices[index].0)
    }

    pub(crate) fn number(self, id: &str) -> i64 {
        self.value(id).parse().expect("the knob's values are numbers")
    }

    pub(crate) fn seconds(self, id: &str) -> Time {
        self.number(id) * SECOND
    }
}
