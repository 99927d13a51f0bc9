//! The stage: one partition at one moment, put together from its parts.

use isrlab_analysis::Cursor;
use isrlab_engine::{Node, PartitionIx, Spec};
use isrlab_scenario::Detail;

use crate::axis::Axis;
use crate::canvas::Canvas;
use crate::fetches::Fetching;
use crate::layout::{Arrangement, Layout};
use crate::moment::Moment;
use crate::standing::Standing;
use crate::{
    Focus, Messages, Options, Scene, brokers, clients, conditions, election, header, isr, logs, messages, moves, notes,
    watermark, wires,
};

/// The stage at `options.now`, with the parts that the scenario chooses, or else all. [`Focus::seek`] must have put
/// `cursor` there.
pub fn draw(focus: &Focus, cursor: &Cursor, options: &Options) -> Scene {
    match focus.detail_at(options.now) {
        detail if focus.shows_sites(detail) => crate::draw_sites(focus, cursor, options),
        detail => stage(focus, cursor, options, detail),
    }
}

/// As [`draw`], with these parts, and always of the partition's own cluster alone.
pub fn stage(focus: &Focus, cursor: &Cursor, options: &Options, detail: Detail) -> Scene {
    let layout = Layout::new(
        focus.spec(),
        focus.partition,
        &focus.brokers(),
        options.width,
        options.height,
        room(focus, detail),
    );
    compose(&Moment::new(focus, cursor, &layout, options, detail))
}

/// As [`draw`], cut down to the brokers and their logs. Unless a move adds rows, the height is [`replicas_height`].
pub fn draw_replicas(focus: &Focus, cursor: &Cursor, options: &Options) -> Scene {
    replicas(focus, cursor, options, focus.detail_at(options.now))
}

/// As [`draw_replicas`], with these parts.
pub fn replicas(focus: &Focus, cursor: &Cursor, options: &Options, detail: Detail) -> Scene {
    let layout = Layout::replicas_alone(&focus.brokers(), options.width);
    compose(&Moment::new(focus, cursor, &layout, &Options { buttons: false, ..*options }, detail))
}

/// The natural height of the stage with every part at this width. It is the same throughout a run.
/// A move that adds replicas adds rows, which only [`stage_height`] knows of.
pub fn height(spec: &Spec, partition: PartitionIx, width: i32) -> i32 {
    Layout::new(spec, partition, &spec.partitions[partition.index()].replicas, width, 0, Detail::EVERYTHING).height
}

/// The height that it can be squeezed into.
pub fn least_height(spec: &Spec, partition: PartitionIx, width: i32) -> i32 {
    Layout::new(spec, partition, &spec.partitions[partition.index()].replicas, width, 1, Detail::EVERYTHING).height
}

/// The height of [`stage`] when `wanted` is its `options.height`.
pub fn stage_height(focus: &Focus, width: i32, wanted: i32, detail: Detail) -> i32 {
    Layout::new(focus.spec(), focus.partition, &focus.brokers(), width, wanted, room(focus, detail)).height
}

/// Where parts come and go, there is room for all of them, so that nothing jumps.
fn room(focus: &Focus, detail: Detail) -> Detail {
    if focus.run.scenario.detail_changes.is_empty() { detail } else { Detail::EVERYTHING }
}

pub fn replicas_height(spec: &Spec, partition: PartitionIx) -> i32 {
    Layout::replicas_alone(&spec.partitions[partition.index()].replicas, 0).height
}

/// What is drawn first has the first claim to room for its labels.
fn compose(moment: &Moment) -> Scene {
    let (layout, detail, axis) = (moment.layout, moment.detail, &Axis::new(moment));
    let mut canvas = Canvas::new(layout.width, layout.height);
    let mut actors = Vec::new();
    if detail.has(Detail::ISR | Detail::REPLICAS) {
        isr::draw(moment, &mut canvas);
    }
    if layout.arrangement != Arrangement::ReplicasAlone {
        header::draw(moment, &mut canvas);
        actors = clients::draw(moment, &mut canvas);
    }
    if detail.has(Detail::OFFSETS) {
        logs::draw_offsets(moment, axis, &mut canvas);
    }
    if detail.has(Detail::REPLICAS) {
        moves::draw_empty_rows(moment, &mut canvas);
    }
    let mut has_notes = Vec::new();
    for replica in &moment.replicas {
        let standing = Standing::of(moment, replica);
        brokers::draw(moment, replica, &standing, &mut canvas);
        moves::draw_filling(moment, replica, &mut canvas);
        logs::draw(moment, replica, axis, &mut canvas);
        has_notes.push(notes::draw(moment, replica, &standing, axis, &mut canvas));
    }
    wires::draw(moment, axis, &actors, &mut canvas);
    if detail.has(Detail::WATERMARK) {
        watermark::draw(moment, axis, &mut canvas);
    }
    election::draw(moment, &mut canvas);
    wires::draw_idle_cuts(moment, &mut canvas);
    conditions::draw(moment, &actors, &mut canvas);
    if moment.options.messages != Messages::None {
        for (follower, has_note) in moment.replicas.iter().zip(has_notes) {
            if let Some(leader) = follower.follows().and_then(|leader| moment.replica(Node::Broker(leader))) {
                Fetching { moment, axis, follower, leader, has_note }.draw(&mut canvas);
            }
        }
        messages::draw(moment, axis, &actors, &mut canvas);
    }
    Scene {
        width: layout.width,
        height: layout.height,
        groups: canvas.back_to_front(),
        summary: header::summary(moment),
    }
}
