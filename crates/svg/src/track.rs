//! A value for each frame, written as one looping SMIL animation with as few key frames as will do.

use isrlab_engine::MILLISECOND;
use isrlab_scene::Point;

use crate::{FRAME, xml};

/// Animates `name` in jumps, if it changes at all. `write` turns a frame's value into text.
pub fn steps(out: &mut String, name: &str, values: &[usize], write: &dyn Fn(usize) -> String) {
    let changes = (0..values.len()).filter(|&frame| frame == 0 || values[frame] != values[frame - 1]);
    let mut keys: Vec<(usize, String)> = Vec::new();
    for frame in changes {
        let value = write(values[frame]);
        if keys.last().is_none_or(|(_, last)| *last != value) {
            keys.push((frame, value));
        }
    }
    animate(out, name, "discrete", &keys, values.len());
}

/// Animates `name` along straight lines that stay within `tolerance` of every frame's value.
pub fn glide(out: &mut String, name: &str, values: &[Point], tolerance: i32, write: &dyn Fn(Point) -> String) {
    if values.iter().any(|value| *value != values[0]) {
        let keys: Vec<_> = corners(values, tolerance).into_iter().map(|frame| (frame, write(values[frame]))).collect();
        animate(out, name, "linear", &keys, values.len());
    }
}

fn animate(out: &mut String, name: &str, mode: &str, keys: &[(usize, String)], frames: usize) {
    if keys.len() < 2 {
        return;
    }
    let (mut values, mut times) = (String::new(), String::new());
    for (frame, value) in keys {
        let separator = if *frame == 0 { "" } else { ";" };
        values.extend([separator, value]);
        times.extend([separator, &fraction(frame * 10_000 / (frames - 1), 10_000)]);
    }
    let duration = format!("{}ms", (frames as i64 - 1) * FRAME / MILLISECOND);
    let mut attributes = vec![("attributeName", name.into()), ("dur", duration), ("repeatCount", "indefinite".into())];
    attributes.extend((mode != "linear").then(|| ("calcMode", mode.into())));
    attributes.extend((name == "transform").then(|| ("type", "translate".into())));
    attributes.extend([("values", values), ("keyTimes", times)]);
    let tag = if name == "transform" { "animateTransform" } else { "animate" };
    xml::open(out, tag, &attributes);
    xml::close(out, tag);
}

/// `part / whole` in the fewest digits. `whole` is a power of ten, and not less than `part`.
pub fn fraction(part: usize, whole: usize) -> String {
    match part {
        0 => "0".into(),
        _ if part == whole => "1".into(),
        _ => [".", (whole + part).to_string()[1..].trim_end_matches('0')].concat(),
    }
}

/// The frames at which the line must bend, the first and last among them. What stands still is kept exactly still.
fn corners(values: &[Point], tolerance: i32) -> Vec<usize> {
    let mut corners = vec![0];
    let mut from = 0;
    while from + 1 < values.len() {
        let rest = values[from..].iter().take_while(|value| **value == values[from]).count() - 1;
        let fits = |to: &usize| (from..*to).all(|frame| strays(values, from, *to, frame) <= tolerance);
        let moves_on = |to: &usize| !values[*to - 1..].iter().take(SHORTEST_REST).all(|it| *it == values[*to]);
        let reach = (from + 2..values.len()).take_while(|to| moves_on(to) && fits(to)).last();
        from = if rest >= SHORTEST_REST { from + rest } else { reach.unwrap_or(from + 1) };
        corners.push(from);
    }
    corners
}

/// A pause of fewer frames is only a slow movement, rounded to whole pixels.
const SHORTEST_REST: usize = 8;

fn strays(values: &[Point], from: usize, to: usize, frame: usize) -> i32 {
    let (done, all) = ((frame - from) as i32, (to - from) as i32);
    let off = |of: fn(&Point) -> i32| {
        let (a, b, real) = (of(&values[from]), of(&values[to]), of(&values[frame]));
        (((b - a) * done - (real - a) * all).abs() + all - 1) / all
    };
    off(|point| point.x).max(off(|point| point.y))
}

#[cfg(test)]
mod tests {
    use isrlab_scene::point;

    use super::*;

    #[test]
    fn a_rest_a_straight_move_and_a_rest_need_four_corners() {
        let values: Vec<Point> = (0..40).map(|frame| point((frame - 10).clamp(0, 10) * 7, 3)).collect();
        assert_eq!(corners(&values, 1), [0, 10, 20, 39]);
    }

    #[test]
    fn a_curve_stays_within_the_tolerance() {
        let values: Vec<Point> = (0..60).map(|frame| point(frame * 3, frame * frame / 5)).collect();
        let corners = corners(&values, 2);
        assert!(corners.len() < 15);
        for pair in corners.windows(2) {
            assert!((pair[0]..pair[1]).all(|frame| strays(&values, pair[0], pair[1], frame) <= 2));
        }
    }

    #[test]
    fn fractions_are_short() {
        assert_eq!([0, 5, 50, 100].map(|part| fraction(part, 100)), ["0", ".05", ".5", "1"]);
    }
}
