//! The header lines that hold one value.

use isrlab_engine::{ClusterConfig, MILLISECOND, SECOND, Time};

use super::Parser;
use crate::diagnostic::{Parsed, Problem};
use crate::syntax::Line;
use crate::{Detail, FORMAT, values};

pub(super) fn format<'a>(_: &mut Parser<'a>, line: Line<'a>) -> Parsed<'a, ()> {
    let word = line.words.only()?;
    match values::whole(word, 1, u64::MAX) {
        Ok(format) if format <= FORMAT.into() => Ok(()),
        Ok(format) => {
            Err(Problem::new(word, format!("expected format {FORMAT}; format {format} needs a newer isrlab")))
        }
        Err(_) => Err(Problem::expected(word, "the format version, 1")),
    }
}

pub(super) fn title<'a>(parser: &mut Parser<'a>, line: Line<'a>) -> Parsed<'a, ()> {
    parser.title = Some(line.words.text("the text of the title")?.into());
    Ok(())
}

pub(super) fn clock<'a>(parser: &mut Parser<'a>, line: Line<'a>) -> Parsed<'a, ()> {
    let text = line.words.text("a time of day, such as 14:02:10")?;
    let text = text.split('#').next().unwrap_or(text).trim_ascii_end();
    let expected =
        || Problem::expected(text, "a time of day on a 24-hour clock, such as 14:02:10 or 2026-03-05 14:02:10,250");
    parser.wall_clock = Some(time_of_day(text).ok_or_else(expected)?);
    Ok(())
}

/// Reads a timestamp as Kafka's logs or ISO 8601 write it. Its date and zone are only for whoever reads the scenario.
fn time_of_day(stamp: &str) -> Option<Time> {
    let stamp = stamp.trim_start_matches('[').trim_end_matches(']');
    let is_date = |text: &str| text.len() == 10 && text.bytes().all(|it| it.is_ascii_digit() || it == b'-');
    let time =
        stamp.split_once([' ', 'T']).filter(|(date, _)| is_date(date)).map_or(stamp, |(_, time)| time.trim_ascii());
    let (time, zone) = time.split_at(time.find([' ', 'Z', '+', '-']).unwrap_or(time.len()));
    // To pass over "PM" as if it were a zone would be twelve hours wrong.
    if zone.trim_ascii().starts_with(['a', 'p']) || zone.contains("AM") || zone.contains("PM") || zone.contains("P.M") {
        return None;
    }
    let (whole, fraction) = time.split_once(['.', ',']).unwrap_or((time, "0"));
    let number = |digits: &str, most| values::whole(digits, 0, most).ok().map(|number| number as Time);
    let (hours, minutes, seconds) = match whole.split(':').collect::<Vec<_>>()[..] {
        [hours, minutes] if whole == time => (hours, minutes, "0"),
        [hours, minutes, seconds] => (hours, minutes, seconds),
        _ => return None,
    };
    let milliseconds = number([fraction, "00"].concat().get(..3)?, 999)?;
    let seconds = (number(hours, 23)? * 60 + number(minutes, 59)?) * 60 + number(seconds, 59)?;
    fraction.bytes().all(|it| it.is_ascii_digit()).then_some(seconds * SECOND + milliseconds * MILLISECOND)
}

pub(super) fn draw<'a>(parser: &mut Parser<'a>, line: Line<'a>) -> Parsed<'a, ()> {
    parser.detail = Some(Detail::read(line.words)?);
    Ok(())
}

pub(super) fn narrate<'a>(parser: &mut Parser<'a>, line: Line<'a>) -> Parsed<'a, ()> {
    parser.narrates = true;
    line.words.end()
}

pub(super) fn kafka<'a>(parser: &mut Parser<'a>, line: Line<'a>) -> Parsed<'a, ()> {
    parser.spec.version = values::version(line.words.only()?)?;
    parser.spec.cluster = ClusterConfig::defaults(parser.spec.version);
    Ok(())
}

pub(super) fn duration<'a>(parser: &mut Parser<'a>, line: Line<'a>) -> Parsed<'a, ()> {
    let word = line.words.only()?;
    parser.spec.duration = values::time(word)?;
    if parser.spec.duration < MILLISECOND {
        return Err(Problem::expected(word, "a duration of at least 1ms"));
    }
    parser.duration = Some(word);
    Ok(())
}

pub(super) fn seed<'a>(parser: &mut Parser<'a>, line: Line<'a>) -> Parsed<'a, ()> {
    parser.spec.seed = values::whole(line.words.only()?, 0, u64::MAX)?;
    Ok(())
}

/// `latency`, `startup` and `writeback`.
pub(super) fn span<'a>(parser: &mut Parser<'a>, line: Line<'a>) -> Parsed<'a, ()> {
    let span = match () {
        _ if line.is("latency") => &mut parser.spec.latency,
        _ if line.is("startup") => &mut parser.spec.startup,
        _ => &mut parser.spec.writeback,
    };
    *span = values::time(line.words.only()?)?;
    Ok(())
}

pub(super) fn bandwidth<'a>(parser: &mut Parser<'a>, line: Line<'a>) -> Parsed<'a, ()> {
    parser.spec.bandwidth = parser.bandwidth(line.words.only()?)?;
    Ok(())
}

pub(super) fn capacity<'a>(parser: &mut Parser<'a>, line: Line<'a>) -> Parsed<'a, ()> {
    line.words
        .clone()
        .next()
        .ok_or_else(|| Problem::expected(&line.words.0[..0], "network=125MB/s, disk=200MB/s or both"))?;
    let mut pairs = parser.pairs(line.words);
    parser.spec.capacity.network = pairs.take("network").map_or(Ok(None), |word| parser.bandwidth_or_off(word))?;
    parser.spec.capacity.disk = pairs.take("disk").map_or(Ok(None), |word| parser.bandwidth_or_off(word))?;
    pairs.end(&["network", "disk"])
}
