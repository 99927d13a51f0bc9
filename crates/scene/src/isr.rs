//! The ISR as one shape round its members' rows. It steps round a row that has dropped out between two members.

use crate::geometry::rounded_outline;
use crate::layout::Size;
use crate::moment::Moment;
use crate::shape::{Group, Key, Point, Shape, Subject, point};
use crate::text::{pill, pill_width};

pub(crate) fn draw_shape(moment: &Moment, groups: &mut Vec<Group>) {
    let bands = bands(moment);
    let (Some(first), Some(last)) = (bands.first(), bands.last()) else { return };
    let (left, right) = moment.layout.isr_span;
    let spine = left + if moment.layout.size == Size::Narrow { 3 } else { 6 };
    let mut corners = vec![point(left, first.0), point(right, first.0)];
    for pair in bands.windows(2) {
        let (above, below) = (pair[0].1, pair[1].0);
        corners.extend([point(right, above), point(spine, above), point(spine, below), point(right, below)]);
    }
    corners.extend([point(right, last.1), point(left, last.1)]);
    let shapes = vec![Shape::path("region", rounded_outline(&corners, 14))];
    groups.push(Group::new(Key("isr", 0, 0), Subject::Isr, tone(moment), Point::default(), shapes));
}

pub(crate) fn draw_tag(moment: &Moment, groups: &mut Vec<Group>) {
    let Some(row) = moment.layout.rows.first() else { return };
    let text = label(moment);
    let y = bands(moment).first().map_or(row.band.0, |band| band.0);
    let at = point(row.card.x + pill_width(&text) / 2, y);
    let title = "The in-sync replicas (ISR) are those that have kept up with the leader. \
                 A record is committed once all of them have it.";
    groups.push(Group::new(Key("isr-tag", 0, 0), Subject::Isr, tone(moment), at, pill("solid", &text)).titled(title));
}

pub(crate) fn label(moment: &Moment) -> String {
    let name = if moment.layout.size == Size::Wide { "In-sync replicas (ISR)" } else { "ISR" };
    format!("{name}: {} · min {}", moment.state.isr.len(), moment.min_isr)
}

fn tone(moment: &Moment) -> &'static str {
    if moment.state.isr.len() < moment.min_isr { "bad" } else { "good" }
}

/// The top and bottom of each stretch of neighbouring members.
fn bands(moment: &Moment) -> Vec<(i32, i32)> {
    let is_member = |row: &crate::layout::Row| moment.state.isr.contains(&row.broker);
    let stretches = moment.layout.rows.split(|row| !is_member(row));
    stretches.filter_map(|rows| Some((rows.first()?.band.0, rows.last()?.band.1))).collect()
}
