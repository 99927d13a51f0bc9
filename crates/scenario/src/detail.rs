//! Which parts of the stage are drawn: the words of a `draw` line.

use std::ops::BitOr;

use crate::diagnostic::Parsed;
use crate::syntax::{Words, choose};
use crate::text::items;

/// A set of the stage's parts. The producers and the leader's log are in every one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Detail(u16);

impl Detail {
    pub const LEADER: Self = Self(0);
    /// The other replicas, and their fetches.
    pub const REPLICAS: Self = Self(1);
    /// The high watermark, the followers' pins, and which records are committed.
    pub const WATERMARK: Self = Self(2);
    pub const ISR: Self = Self(4);
    pub const OFFSETS: Self = Self(8);
    pub const EPOCHS: Self = Self(16);
    pub const CONSUMER: Self = Self(32);
    pub const CONTROLLER: Self = Self(64);
    /// The controller and the consumers appear while something happens to them.
    pub const CUES: Self = Self(128);
    pub const ESSENTIALS: Self = Self(Self::REPLICAS.0 | Self::WATERMARK.0 | Self::ISR.0 | Self::CUES.0);
    pub const EVERYTHING: Self = Self(255);
    /// The partition's own replicas up close, where the stage would show its standby and its backups with it.
    pub const ONE_CLUSTER: Self = Self(256);

    pub fn has(self, parts: Self) -> bool {
        self.0 & parts.0 == parts.0
    }

    /// Reads the words of a `draw` line, a figure's attribute or `--draw`.
    pub fn parse(words: &str) -> Result<Self, String> {
        Self::read(Words(words)).map_err(|problem| problem.message)
    }

    pub(crate) fn read(mut words: Words<'_>) -> Parsed<'_, Self> {
        let mut detail = None;
        for word in std::iter::once(words.word()).chain(words).flat_map(|word| items(word, ',')) {
            let parts = choose(word, &WORDS)?;
            // Only `leader` leaves the followers out.
            detail = Some(detail.unwrap_or(if parts == Self::LEADER { parts } else { Self::REPLICAS }) | parts);
        }
        Ok(detail.unwrap_or(Self::REPLICAS))
    }

    /// The fewest words that read as this.
    pub(crate) fn words(self) -> String {
        let (mut words, mut told) = (Vec::new(), Self::LEADER);
        for (word, parts) in WORDS {
            if self.has(parts) && (!told.has(parts) || parts == Self::LEADER && !self.has(Self::REPLICAS)) {
                words.push(word);
                told = told | parts;
            }
        }
        words.join(" ")
    }
}

impl BitOr for Detail {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

const WORDS: [(&str, Detail); 11] = [
    ("everything", Detail::EVERYTHING),
    ("essentials", Detail::ESSENTIALS),
    ("leader", Detail::LEADER),
    ("replicas", Detail::REPLICAS),
    ("watermark", Detail::WATERMARK),
    ("isr", Detail::ISR),
    ("offsets", Detail::OFFSETS),
    ("epochs", Detail::EPOCHS),
    ("consumer", Detail::CONSUMER),
    ("controller", Detail::CONTROLLER),
    ("one-cluster", Detail::ONE_CLUSTER),
];
