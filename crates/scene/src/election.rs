//! An election as the controller holds it: down the rows in assignment order, past each replica that may not lead.

use isrlab_analysis::Role;
use isrlab_engine::rules::Elected;
use isrlab_engine::{Candidate, Event, PartitionChange, Trigger};

use crate::canvas::{Canvas, PILL, pill};
use crate::moment::{Moment, Replica};
use crate::shape::{Key, Shape, Subject, point};

/// The election that has just been held, whether or not it found a leader, until the partition changes again.
fn recent<'a>(moment: &Moment<'a>) -> Option<&'a PartitionChange> {
    let latest = moment.recent(4).iter().rev().find_map(|(_, event)| match event {
        Event::PartitionChanged(it) if it.partition == moment.partition => Some(&**it),
        _ => None,
    });
    latest.filter(|it| it.elected.is_some() || it.new.leader != it.old.leader)
}

/// Whether it comes before the new leader in the assignment. After a move that is not the order of the rows.
fn is_passed(change: &PartitionChange, replica: &Replica) -> bool {
    change.replicas.iter().take_while(|&&it| Some(it) != change.new.leader).any(|&it| it == replica.broker)
}

pub(crate) fn why_passed_over(moment: &Moment, replica: &Replica) -> Option<&'static str> {
    let change = recent(moment).filter(|change| is_passed(change, replica))?;
    match change.candidate(replica.broker) {
        Candidate::Leaving if matches!(change.trigger, Trigger::ControlledShutdown(_)) => Some("shutting down"),
        Candidate::Leaving => Some("fenced"),
        Candidate::Inactive { .. } => Some("fenced or shutting down"),
        Candidate::OutOfSync => Some("not in sync"),
        Candidate::Taken | Candidate::ComesLater => None,
    }
}

pub(crate) fn draw(moment: &Moment, canvas: &mut Canvas) {
    let Some(change) = recent(moment) else { return };
    let mut above = moment.layout.card().y - 8;
    for replica in moment.replicas.iter().filter(|it| is_passed(change, it) || change.new.leader == Some(it.broker)) {
        let (card, subject) = (replica.card, Subject::Broker(replica.broker));
        let (at, is_taken) = (point(card.x - 4, card.middle()), change.new.leader == Some(replica.broker));
        let (rise, bulge) = (above - at.y, -(at.x - 2).min(34));
        let mut shapes = vec![Shape::path("mark", format!("M0 {rise}C{bulge} {rise} {bulge} 0 0 0"))];
        above = at.y;
        if !is_taken {
            shapes.extend([Shape::circle("solid", point(0, 0), 9), Shape::path("cross", "M-3.5-3.5l7 7m0-7l-7 7")]);
            canvas.add(Key("candidate", replica.index(), 0), subject, "control", at, shapes);
            continue;
        }
        let (tone, text) = match change.elected {
            Some(Elected::Unclean) => ("bad", "Unclean election"),
            Some(Elected::LastKnownLeader) => ("warn", "Last known leader"),
            _ => ("info", "Elected leader"),
        };
        shapes.push(Shape::path("solid", "M-5-7l12 7-12 7z"));
        shapes.push(Shape::rect("halo", point(1, -card.height / 2 - 3), card.width + 6, card.height + 6, 12));
        canvas.add(Key("candidate", replica.index(), 0), subject, tone, at, shapes);
        let y = if replica.row == 0 { card.bottom() + PILL / 2 + 1 } else { card.y - PILL / 2 - 1 };
        let unnoticed = |state| format!("{text}: the controller has not noticed that it is {state}");
        let wordings: &[&str] = match replica.role {
            Role::Down => &[&unnoticed("down"), "Elected: its failure is not noticed yet", text],
            Role::Paused => &[&unnoticed("frozen"), "Elected: its pause is not noticed yet", text],
            _ => &[text],
        };
        let place = |x: i32| canvas.claim_pill(wordings, &|half| [x, x + 60].map(|x| point(card.x + x + half, y)));
        if let Some((text, at)) = [0, 120, 240, 360].into_iter().find_map(place) {
            canvas.add(Key("elected", replica.index(), 0), subject, tone, at, pill("solid", text));
        }
        return;
    }
}
