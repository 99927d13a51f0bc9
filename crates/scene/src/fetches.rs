//! Replication itself. A follower has one fetch at a time: it goes up to the leader, waits there, and comes back
//! with records, which travel in their own columns into the follower's log.

use isrlab_analysis::words;
use isrlab_engine::{FetchOutcome, Flight, LogBatch, Offset, Payload, Request, Response, Status};
use isrlab_scenario::Detail;

use crate::axis::Axis;
use crate::canvas::{Canvas, dot, pill};
use crate::geometry::{Area, Route};
use crate::lane::Lane;
use crate::logs::{batch_among, batch_at, cell};
use crate::messages::{self, FLOW};
use crate::moment::{Moment, Replica};
use crate::record_names::{name_at, records};
use crate::shape::{Key, Point, Shape, Subject, point};
use crate::wires::node_key;

/// One follower's traffic with the broker that it fetches from.
pub(crate) struct Fetching<'a> {
    pub moment: &'a Moment<'a>,
    pub axis: &'a Axis,
    pub follower: &'a Replica<'a>,
    pub leader: &'a Replica<'a>,
    /// Whether there are words under the follower's log, which no record may pass over.
    pub has_note: bool,
}

impl<'a> Fetching<'a> {
    pub fn draw(&self, canvas: &mut Canvas) {
        let moment = self.moment;
        let latest = moment.flights.iter().rfind(|flight| self.is_ours(flight));
        let is_through = latest.is_some_and(|flight| !flight.dropped && moment.now < flight.arrives);
        if moment.sim.is_cut(self.follower.node(), self.leader.node()) && !is_through {
            return self.draw_label(latest, "bad", &["its fetches do not get through", "no way through"], canvas);
        }
        let Some(latest) = latest else { return };
        if latest.dropped {
            return self.draw_label(Some(latest), "bad", &["lost on the way", "lost"], canvas);
        }
        // What was too quick to see is shown now, unless so much comes that it is a flow.
        let has_news = |it: &&Flight| self.outcome(it).is_some_and(|it| !is_empty(it)) && !it.dropped;
        let recent = moment.flights.iter().rev().take_while(|it| it.sent > moment.now - moment.options.trail);
        let mut news = recent.filter(has_news).filter(|it| moment.is_quick(it));
        let flight = news.next().unwrap_or(latest);
        let batches = self.outcome(flight).map_or(&[][..], FetchOutcome::batches);
        if let Some(last) = batches.last().filter(|_| news.nth(FLOW - 2).is_some()) {
            return self.draw_flow(flight, moment.record_tone(last.leader_epoch), canvas);
        }
        let is_flying = moment.now < flight.arrives || moment.now == flight.sent;
        let progress = moment.progress(flight).filter(|_| is_flying || has_news(&flight));
        match (self.asked(flight), progress) {
            (Some(offset), Some(progress)) => {
                let log = self.follower.view.log;
                let last = batch_at(log, offset - 1).map(|batch| name_at(&moment.focus.run, batch, offset - 1));
                let wording = match last {
                    _ if moment.detail.has(Detail::OFFSETS) => format!("fetch from {offset}"),
                    Some(last) => format!("fetch: anything after {last}?"),
                    None => "fetch: anything yet?".to_owned(),
                };
                let short = wording.replace(": anything", "").replace('?', "").replace(" yet", "");
                self.draw_travelling(flight, progress, "ink", &[&wording, &short, "fetch"], canvas);
            }
            (Some(_), None) => {
                let is_served = matches!(moment.sim.status(self.leader.node()), Status::Running | Status::Stopping);
                let is_behind = self.follower.view.log.end_offset() < self.leader.view.log.end_offset();
                let wordings = match () {
                    () if !is_served => ["fetch gets no answer", "no answer"],
                    () if moment.sim.slow_leader(self.leader.broker).is_some() => {
                        ["fetch waits its turn", "fetch waits"]
                    }
                    () if is_behind && crate::moves::throttle(moment, self.follower).is_some() => {
                        ["fetch waits for the throttle", "fetch waits"]
                    }
                    () => ["fetch waits for a record", "fetch waits"],
                };
                self.draw_travelling(flight, 1000, "plain", &wordings, canvas);
            }
            (None, Some(progress)) if !batches.is_empty() => self.draw_records(flight, progress, batches, canvas),
            (None, Some(progress)) => {
                let (tone, wording, short) = match self.outcome(flight) {
                    Some(FetchOutcome::Diverging(end)) => {
                        ("bad", format!("truncate to offset {}", end.end_offset), "truncate")
                    }
                    Some(FetchOutcome::Error(error, _)) => ("warn", words::error(*error).to_owned(), "error"),
                    Some(FetchOutcome::OutOfRange { .. }) => ("warn", "offset out of range".to_owned(), "error"),
                    _ => ("plain", "no new records".to_owned(), "none new"),
                };
                self.draw_travelling(flight, progress, tone, &[&wording, short], canvas);
            }
            (None, None) => {}
        }
    }

    /// The offset that it asks for, if it is this follower's fetch of the partition.
    fn asked(&self, flight: &Flight) -> Option<Offset> {
        let Payload::Request(Request::Fetch(fetch)) = &flight.payload else { return None };
        let is_ours = (flight.from, flight.to) == (self.follower.node(), self.leader.node());
        Some(is_ours.then(|| fetch.partitions.iter().find(|it| it.partition == self.moment.partition))??.fetch_offset)
    }

    /// What it says of the partition, if it is a reply to this follower.
    fn outcome(&self, flight: &'a Flight) -> Option<&'a FetchOutcome> {
        let Payload::Response(Response::Fetch(results)) = &flight.payload else { return None };
        let is_ours = (flight.from, flight.to) == (self.leader.node(), self.follower.node());
        Some(&is_ours.then(|| results.iter().find(|it| it.partition == self.moment.partition))??.outcome)
    }

    /// A reply with no news does not name the partition, so it is known by its request.
    fn is_ours(&self, flight: &'a Flight) -> bool {
        let answers = |request: &Flight| Some(request.id) == flight.reply_to && self.asked(request).is_some();
        self.asked(flight).is_some()
            || self.outcome(flight).is_some()
            || (flight.from, flight.to) == (self.leader.node(), self.follower.node())
                && flight.reply_to.is_some()
                && self.moment.flights.iter().rev().any(answers)
    }

    /// No wire's messages have it, since no wire leads from a node to itself.
    fn key(&self, kind: i64) -> Key {
        Key("message", node_key(self.follower.node()).wrapping_mul(0x1_0001), kind)
    }

    fn lane(&self, offset: Offset) -> Lane {
        Lane::new(self.moment, self.axis, self.follower, self.leader, offset)
    }

    /// The part of the wire that the message has come along, and its tip.
    fn draw_wake(&self, flight: &Flight, route: Route, tone: &'static str, class: &'static str, canvas: &mut Canvas) {
        let shapes = vec![route.line(class, Point::default())];
        canvas.add(Key("wake", self.follower.index(), 0), Subject::from(flight), tone, Point::default(), shapes);
    }

    /// A message with no records: a tip that moves, and words that stand still to be read.
    fn draw_travelling(
        &self,
        flight: &Flight,
        progress: i32,
        tone: &'static str,
        wordings: &[&str],
        canvas: &mut Canvas,
    ) {
        let (lane, is_request) = (self.lane(self.follower.view.log.end_offset()), flight.from == self.follower.node());
        let (subject, index) = (Subject::from(flight), self.follower.index());
        let (route, down) = if is_request { (lane.route.reversed(), -lane.down) } else { (lane.route, lane.down) };
        let route = route.until(progress);
        let (mut at, mut shapes) = (route.0[4], dot("hollow", 5));
        if progress < 1000 {
            shapes[1] = Shape::path("solid", if down > 0 { "M-6-8h12L0 2z" } else { "M-6 8h12L0-2z" });
        } else {
            // Those that wait at the same place stand side by side.
            at = point(route.0[3].x, at.y - down * 8);
        }
        self.draw_wake(flight, route, tone, if progress < 1000 { "trail" } else { "trail held" }, canvas);
        canvas.add(Key("tip", index, 0), subject, tone, at, shapes);
        self.draw_label(Some(flight), tone, wordings, canvas);
    }

    fn draw_label(&self, flight: Option<&Flight>, tone: &'static str, wordings: &[&str], canvas: &mut Canvas) {
        let lane = self.lane(self.follower.view.log.end_offset());
        let Some((text, at)) = canvas.claim_pill(wordings, &|half| lane.beside(half)) else { return };
        let subject = flight.map_or(Subject::Nothing, Subject::from);
        canvas.add(self.key(0), subject, tone, at, pill("hollow", text)).title =
            flight.map(|flight| messages::title(self.moment, flight, wordings[0])).unwrap_or_default();
    }

    fn draw_records(&self, flight: &Flight, progress: i32, batches: &[LogBatch], canvas: &mut Canvas) {
        let (moment, axis, follower) = (self.moment, self.axis, self.follower);
        let (first, last) = (&batches[0], &batches[batches.len() - 1]);
        let (lane, tone) = (self.lane(first.base_offset), moment.record_tone(last.leader_epoch));
        let (gap, height) = (moment.layout.lane, follower.cells.height.min(moment.layout.lane - 3));
        let mut shapes = Vec::new();
        let left = axis.x_of(first.base_offset);
        for column in &axis.columns {
            let offset = column.from.max(first.base_offset);
            if let Some(batch) = batch_among(batches, offset).filter(|_| offset < column.to) {
                let count = column.to.min(last.end_offset()) - offset;
                let size = point(axis.pitch, height);
                shapes.extend(cell(
                    "solid",
                    axis.x_of(offset) - left,
                    size,
                    name_at(&moment.focus.run, batch, offset),
                    count,
                ));
            }
        }
        // Records for a far follower pass the rows between as a dot, in the first part of their time.
        let passing = if lane.is_far { 400 } else { 0 };
        let is_clear = follower.truncation.is_none() && (lane.down > 0 || !self.has_note);
        let end = follower.view.log.end_offset();
        let lands = is_clear && end == first.base_offset && axis.columns.iter().any(|column| column.from == end);
        let slack = lane.down * ((gap - height) / 2 - 1).max(0);
        let (from, to) = (lane.centre.y - slack, if lands { follower.cells.middle() } else { lane.centre.y + slack });
        let y = from + (to - from) * (progress - passing) / (1000 - passing);
        let width = shapes.len() as i32 / 2 * axis.pitch;
        let has_room = progress >= passing
            && width > 0
            && canvas.claim(Area { x: left, y: lane.centre.y - gap / 2 + 1, width, height: gap - 2 });
        let mut route = lane.route;
        route.0[4].y = route.0[3].y;
        let at = if has_room {
            point(left, y - height / 2)
        } else {
            route =
                if progress < passing { route.until(progress * 1000 / passing) } else { lane.route.until(progress) };
            shapes = dot("solid", 7);
            route.0[4]
        };
        self.draw_wake(flight, lane.route, tone, "trail faded", canvas);
        let group = canvas.add(self.key(1), Subject::from(flight), tone, at, shapes);
        group.title = messages::title(moment, flight, &records(&moment.focus.run, &first.batch, &last.batch));
        if moment.sim.is_cut(flight.from, flight.to) {
            self.draw_label(Some(flight), tone, &["sent before the cut"], canvas);
        }
    }

    fn draw_flow(&self, flight: &Flight, tone: &'static str, canvas: &mut Canvas) {
        let (lane, subject, index) =
            (self.lane(self.follower.view.log.end_offset()), Subject::from(flight), self.follower.index());
        self.draw_wake(flight, lane.route, tone, "trail faded", canvas);
        let beads = if lane.is_far { 6 } else { 2 };
        for bead in 0..beads {
            let at = lane.route.at((self.moment.phase() + bead * 1000) / beads);
            canvas.add(Key("tip", index, (bead + 1).into()), subject, tone, at, dot("solid", 5));
        }
        self.draw_label(Some(flight), tone, &["a steady flow of records", "steady flow"], canvas);
    }
}

fn is_empty(outcome: &FetchOutcome) -> bool {
    matches!(outcome, FetchOutcome::Records { batches, .. } if batches.is_empty())
}
