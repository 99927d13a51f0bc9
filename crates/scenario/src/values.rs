//! Numbers, times, rates and sizes, read with integers alone.

use isrlab_engine::{MILLISECOND, Rate, SECOND, Time, Version};

use crate::diagnostic::{Parsed, Problem, quote};
use crate::syntax::not_among;
use crate::text::{after, is, trim};
use crate::{limits, names};

const MILLION: u64 = 1_000_000;

/// Reads `250ms`, `1.5s`, `1m30s` or `1h`.
pub fn parse_time(text: &str) -> Option<Time> {
    const UNITS: [(&str, Time); 5] =
        [("d", 86_400 * SECOND), ("h", 3_600 * SECOND), ("m", 60 * SECOND), ("s", SECOND), ("ms", MILLISECOND)];
    let mut rest = trim(text);
    if rest == "0" {
        return Some(0);
    }
    let (mut total, mut larger) = (0, Time::MAX);
    loop {
        let (number, tail) = split_number(rest);
        let (unit, tail) = tail.split_at(tail.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(tail.len()));
        let unit = UNITS.iter().find(|(name, span)| is(unit, name) && *span < larger)?.1;
        total += scaled(number, unit as u64)?.min(limits::SPAN as u64) as Time;
        if tail.is_empty() {
            return Some(total.min(limits::SPAN));
        }
        (rest, larger) = (tail, unit);
    }
}

/// Reads `5/s`, `0.5/s`, `30/m` or a bare number of records a second.
pub fn parse_rate(text: &str) -> Option<Rate> {
    let (number, unit) = text.split_once('/').unwrap_or((text, "s"));
    let seconds = [("s", 1), ("m", 60), ("h", 3_600)].iter().find(|(name, _)| is(trim(unit), name))?.1;
    Some(Rate(scaled(trim(number), MILLION)?.div_ceil(seconds)))
}

/// Reads `10MB/s` or `100Mbit/s` as bytes a second, or says what was expected.
pub fn parse_bandwidth(text: &str) -> Result<u64, String> {
    bandwidth(trim(text)).map(|(bytes, _)| bytes).map_err(|problem| problem.message)
}

/// A time or span no longer than a run can be.
pub(crate) fn time(word: &str) -> Parsed<'_, Time> {
    let time = parse_time(word).ok_or_else(|| Problem::expected(word, "a time such as 250ms, 5s or 1m30s"))?;
    if time > limits::DURATION {
        return Err(limits::exceeded(word, "duration", &names::time(limits::DURATION)));
    }
    Ok(time)
}

pub(crate) fn rate(word: &str) -> Parsed<'_, Rate> {
    let rate = parse_rate(word).ok_or_else(|| Problem::expected(word, "a rate such as 5/s or 0.5/s"))?;
    if rate > limits::RATE {
        return Err(limits::exceeded(word, "rate", &names::rate(limits::RATE)));
    }
    Ok(rate)
}

/// A positive number of bytes: `100`, `1.5KB`, `1MiB`.
pub(crate) fn bytes(text: &str) -> Option<u64> {
    const UNITS: [(&str, u64); 10] = [
        ("", 1),
        ("B", 1),
        ("KB", 1_000),
        ("MB", MILLION),
        ("GB", 1_000 * MILLION),
        ("KiB", 1 << 10),
        ("MiB", 1 << 20),
        ("GiB", 1 << 30),
        ("TB", MILLION * MILLION),
        ("TiB", 1 << 40),
    ];
    let (number, unit) = split_number(trim(text));
    scaled(number, UNITS.iter().find(|(name, _)| is(unit, name))?.1).filter(|&bytes| bytes > 0)
}

/// Bytes a second, and a warning if the unit could mean bits as well as bytes.
pub(crate) fn bandwidth(word: &str) -> Parsed<'_, (u64, Option<Problem<'_>>)> {
    let expected = || Problem::expected(word, "a bandwidth above zero, such as 10MB/s or 100Mbit/s");
    let (size, has_slash) = match word.split_once('/') {
        Some((size, unit)) if is(trim(unit), "s") => (trim(size), true),
        _ => (word.strip_suffix("ps").ok_or_else(expected)?, false),
    };
    let (size, is_spelt_out) = size.strip_suffix("it").map_or((size, false), |size| (size, true));
    // A small b means bits, but `mb/s` is more often bytes from someone who types no capitals.
    let is_doubtful = size.ends_with('b') && has_slash && !is_spelt_out;
    let is_bits = is_spelt_out || size.ends_with('b') && (!is_doubtful || size.contains(['K', 'M', 'G']));
    let bytes = bytes(size).ok_or_else(expected)?.div_ceil(if is_bits { 8 } else { 1 });
    if bytes > limits::BANDWIDTH {
        return Err(limits::exceeded(word, "bandwidth", &format!("{} bytes a second", limits::BANDWIDTH)));
    }
    let warning = is_doubtful.then(|| {
        let (unit, read) = (if is_bits { "bits" } else { "bytes" }, names::bandwidth(bytes));
        let advice = "write MB/s for megabytes or Mbit/s for megabits";
        Problem::new(word, format!("{} is read as {unit}, which makes {read}; {advice}", quote(word)))
    });
    Ok((bytes, warning))
}

pub(crate) fn whole(word: &str, min: u64, max: u64) -> Parsed<'_, u64> {
    match word.parse() {
        Ok(number) if (min..=max).contains(&number) => Ok(number),
        Ok(number) if number > max => Err(Problem::expected(word, &format!("a whole number from {min} to {max}"))),
        _ => Err(Problem::expected(word, &format!("a whole number of at least {min}"))),
    }
}

/// A whole number of things on which there is a limit.
pub(crate) fn count<'a>(word: &'a str, min: u64, things: &str, limit: u64) -> Parsed<'a, u64> {
    if scaled(word, 1).is_some_and(|number| number > limit) {
        return Err(limits::exceeded(word, things, &limit.to_string()));
    }
    whole(word, min, limit)
}

pub(crate) fn version(word: &str) -> Parsed<'_, Version> {
    const VERSIONS: [Version; 3] = [Version::V4_4, Version::V3_9, Version::V3_6];
    let is_patch = |rest: &str| rest.is_empty() || after(rest, ".").is_some_and(|patch| whole(patch, 0, 99).is_ok());
    let found = VERSIONS.into_iter().find(|&version| after(word, names::version(version)).is_some_and(is_patch));
    found.ok_or_else(|| {
        let mut numbers = word.split('.').map(|number| number.parse().ok());
        let known = VERSIONS.map(names::version);
        let (Some(Some(major)), Some(minor)) = (numbers.next(), numbers.next().unwrap_or(Some(0))) else {
            return not_among(word, &known);
        };
        let nearest = names::version(nearest_version(major, minor));
        let advice = match (major, minor) {
            (..3, _) | (3, ..3) => "is the oldest, and differs: it has a KRaft controller in place of ZooKeeper",
            (3, 7 | 8) => "behaves most like it: from 3.7 the high watermark stands still below min ISR",
            (4, 0) => "behaves most like it: eligible leader replicas are off by default until 4.1",
            (4, 1..4) => "behaves most like it: from 4.1 new clusters have eligible leader replicas",
            (3, ..7) => "behaves most like it in KRaft mode",
            _ => "is the nearest, and nothing is known here of later ones",
        };
        let known = known.join(", ");
        Problem::new(word, format!("expected a modelled release ({known}), found {}; {nearest} {advice}", quote(word)))
    })
}

/// The modelled release whose replication rules are nearest to those of a real one.
pub fn nearest_version(major: u32, minor: u32) -> Version {
    match (major, minor) {
        release if release < (3, 7) => Version::V3_6,
        release if release < (4, 1) => Version::V3_9,
        _ => Version::V4_4,
    }
}

fn split_number(text: &str) -> (&str, &str) {
    text.split_at(text.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(text.len()))
}

/// A decimal number times `unit`, if that is whole. Too large a one saturates, so that a limit can refuse it.
pub(crate) fn scaled(number: &str, unit: u64) -> Option<u64> {
    let (integer, fraction) = number.split_once('.').unwrap_or((number, ""));
    if integer.is_empty() && fraction.is_empty() {
        return None;
    }
    let digits = |text: &str| {
        text.chars().try_fold(0u64, |sum, c| Some(sum.saturating_mul(10).saturating_add(c.to_digit(10)?.into())))
    };
    let fraction = fraction.trim_end_matches('0');
    let divisor = 10u64.checked_pow(fraction.len() as u32)?;
    let part = digits(fraction)?.checked_mul(unit).filter(|part| part % divisor == 0)?;
    Some(digits(integer)?.saturating_mul(unit).saturating_add(part / divisor))
}
