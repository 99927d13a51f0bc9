//! Where a scenario comes from: a file, standard input or a link.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use isrlab_engine::Time;
use isrlab_scenario::link::{self, Link};
use isrlab_scenario::{Diagnostic, Override, Scenario, limits, names, parse_time, parse_with};

use crate::{BadInput, output};

/// A text, and what messages call it.
pub struct Source {
    pub name: String,
    /// The text, with the playhead and the comparison if it came in a link.
    pub content: Link,
}

impl Source {
    /// Reads a FILE argument. A file that holds nothing but a link counts as that link.
    pub fn read(argument: &str) -> Result<Self, BadInput> {
        if argument != "-" && link::is_link(argument) && !Path::new(argument).exists() {
            return Self::from_link("<link>", argument);
        }
        let name = display_name(argument);
        let text = read_text(argument)?;
        if link::is_only_link(&text) {
            return Self::from_link(name, &text);
        }
        Ok(Self { name: name.into(), content: Link { text, ..Link::default() } })
    }

    pub fn from_link(name: &str, url: &str) -> Result<Self, BadInput> {
        let content = link::decode(url).map_err(|error| BadInput(format!("{name}: {error}")))?;
        Ok(Self { name: name.into(), content })
    }

    /// The scenario, or all its errors. Its warnings are left to the caller: see [`Source::warn`].
    pub fn parse(&self, overrides: &[Override]) -> Result<Scenario, BadInput> {
        parse_with(&self.content.text, overrides)
            .map_err(|errors| BadInput(errors.iter().map(|error| error.in_file(&self.name, "") + "\n").collect()))
    }

    pub fn warn(&self, warnings: &[Diagnostic]) {
        output::tell(
            &warnings.iter().map(|warning| warning.in_file(&self.name, "warning: ") + "\n").collect::<String>(),
        );
    }
}

/// Reads the value of an option such as `--at`.
pub fn time(text: &str) -> Result<Time, String> {
    parse_time(text).ok_or_else(|| "expected a time such as 250ms, 5s or 1m30s".into())
}

/// Refuses an `--at` that lies after the end of the run.
pub fn within_run(at: Option<Time>, scenario: &Scenario) -> Result<Option<Time>, BadInput> {
    match at {
        Some(at) if at > scenario.spec.duration => {
            let (at, end) = (names::time(at), names::time(scenario.spec.duration));
            Err(BadInput(format!("--at {at}: expected a time within the duration of {end}")))
        }
        _ => Ok(at),
    }
}

pub fn display_name(argument: &str) -> &str {
    if argument == "-" { "<stdin>" } else { argument }
}

/// A file or standard input, as UTF-8 or as the UTF-16 that PowerShell writes.
pub fn read_text(argument: &str) -> Result<String, BadInput> {
    let name = display_name(argument);
    let bytes = read_bytes(argument, limits::TEXT)?;
    let (text, is_whole) = match bytes[..] {
        [0xff, 0xfe, ..] | [1..=127, 0, 1..=127, 0, ..] => utf16(&bytes, u16::from_le_bytes),
        [0xfe, 0xff, ..] | [0, 1..=127, 0, 1..=127, ..] => utf16(&bytes, u16::from_be_bytes),
        _ => bytes
            .utf8_chunks()
            .next()
            .map_or((String::new(), true), |run| (run.valid().into(), run.invalid().is_empty())),
    };
    if is_whole {
        return Ok(text);
    }
    let (line, column) =
        (text.split('\n').count(), text.rsplit('\n').next().map_or(0, |last| last.chars().count()) + 1);
    Err(BadInput(format!("{name}:{line}:{column}: expected text in UTF-8; save the file in that encoding")))
}

/// A file or standard input of at most `limit` bytes. No more than that is read.
pub fn read_bytes(argument: &str, limit: usize) -> Result<Vec<u8>, BadInput> {
    let name = display_name(argument);
    let mut bytes = Vec::new();
    let mut take = |reader: &mut dyn Read| reader.take(limit as u64 + 1).read_to_end(&mut bytes);
    let read = match argument {
        "-" => take(&mut io::stdin()),
        path => File::open(path).and_then(|mut file| take(&mut file)),
    };
    match read {
        Ok(length) if length <= limit => Ok(bytes),
        Ok(_) => {
            Err(BadInput(format!("{name}:1:1: over the limit on text size: expected at most {} MiB", limit >> 20)))
        }
        Err(error) => Err(BadInput(format!("{name}: cannot read it: {error}"))),
    }
}

/// The text up to the first fault, and whether that is all of it.
fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> (String, bool) {
    let (pairs, odd) = bytes.as_chunks();
    let text: String = char::decode_utf16(pairs.iter().map(|&pair| unit(pair))).map_while(Result::ok).collect();
    let is_whole = odd.is_empty() && text.encode_utf16().count() == pairs.len();
    (text, is_whole)
}
