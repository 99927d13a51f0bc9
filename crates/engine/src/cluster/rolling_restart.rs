//! A rolling restart, as a script outside the cluster would do it: it looks at the metadata now and then.

use super::state::Cluster;
use crate::event::{Event, Status};
use crate::ids::{Node, Origin, PartitionIx, SECOND, Time};
use crate::image::Image;
use crate::spec::{Action, ProcessVerb, Roll, Spec, Target};
use crate::trace::Trace;
use crate::world::{Job, World};

const LOOK_EVERY: Time = SECOND / 2;

#[derive(Clone, Debug)]
pub(crate) struct Rolling {
    line: u32,
    roll: Roll,
    /// Which of the groups is being restarted, or is next.
    turn: usize,
    phase: Phase,
}

#[derive(Clone, Copy, Debug)]
enum Phase {
    /// Before each group, and after the last.
    Settling,
    Stopping,
    Down,
    Starting,
}

impl Roll {
    /// The first partition of its cluster that is under-replicated or offline. Without a `gap` it waits for that.
    pub fn awaited(&self, spec: &Spec, image: &Image) -> Option<PartitionIx> {
        spec.partitions_in(spec.region_of(Node::Broker(self.groups[0][0])))
            .filter(|it| image.exists(spec.partitions[it.index()].topic))
            .find(|&it| image.is_under_replicated(it) || image.partition(it).leader.is_none())
    }
}

impl Cluster {
    pub(super) fn begin_roll(&mut self, world: &mut World, line: u32, roll: Roll, trace: &mut Trace) {
        self.continue_roll(world, Box::new(Rolling { line, roll, turn: 0, phase: Phase::Settling }), trace);
    }

    pub fn continue_roll(&mut self, world: &mut World, mut state: Box<Rolling>, trace: &mut Trace) {
        let Rolling { line, turn, .. } = *state;
        let group: Vec<Node> = state.roll.groups.get(turn).into_iter().flatten().map(|&it| Node::Broker(it)).collect();
        let all_are = |is: fn(Status) -> bool| group.iter().all(|&it| is(world.host(self.site.address(it)).status));
        let (verb, wait) = match state.phase {
            Phase::Settling
                if state.roll.gap.is_none() && state.roll.awaited(&self.site.spec, self.image()).is_some() =>
            {
                (None, LOOK_EVERY)
            }
            Phase::Settling if group.is_empty() => {
                world.origin = Origin::Line(line);
                return self.emit(world, Event::ProcedureFinished { line }, trace);
            }
            Phase::Settling => {
                state.phase = Phase::Stopping;
                (Some(ProcessVerb::Stop), LOOK_EVERY)
            }
            Phase::Stopping if all_are(|status| !status.is_alive()) => {
                state.phase = Phase::Down;
                (None, state.roll.downtime)
            }
            Phase::Down => {
                state.phase = Phase::Starting;
                (Some(ProcessVerb::Start), state.roll.gap.unwrap_or(LOOK_EVERY))
            }
            // A fixed gap does not look at whether the brokers are back.
            Phase::Starting if state.roll.gap.is_some() || all_are(|status| status == Status::Running) => {
                (state.phase, state.turn) = (Phase::Settling, turn + 1);
                (None, 0)
            }
            Phase::Stopping | Phase::Starting => (None, LOOK_EVERY),
        };
        if let Some(verb) = verb {
            self.perform(world, line, &Action::Process(verb, group.into_iter().map(Target::Node).collect()), trace);
        }
        world.agenda.push(world.now + wait, Job::Roll(state));
    }
}
