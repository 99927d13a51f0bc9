//! Handing the world's next job to whom it concerns.

use crate::cluster::Cluster;
use crate::ids::Origin;
use crate::trace::Trace;
use crate::world::{Input, Job, World};

pub(crate) fn do_next_job(world: &mut World, cluster: &mut Cluster, trace: &mut Trace) {
    debug_assert!(world.agenda.next_time() >= world.now, "the clock never runs backwards");
    world.now = world.agenda.next_time();
    let Some((id, job)) = world.agenda.pop() else { return };
    world.origin = Origin::Timer(id);
    let (to, input) = match job {
        Job::Arrival { conn, to, packet } => {
            world.origin = Origin::Message(packet.id);
            let Some(delivery) = world.arrive(conn, to, packet, trace) else { return };
            delivery
        }
        Job::Timer { to, deaths, timer } if deaths == world.host(to).deaths => (to, Input::Timer(timer)),
        Job::Timer { .. } => return,
        Job::Redeliver { to, origin, input } => {
            world.origin = origin;
            (to, *input)
        }
        Job::Resend { conn, from } => return world.resend(conn, from, trace),
        Job::ReviewQuorum(voter) => {
            return cluster.review_quorum_in(world, cluster.site.spec.region_of(world.node(voter)), trace);
        }
        Job::RetryAdmin { line, action, deadline } => return cluster.administer(world, line, &action, deadline, trace),
        Job::Roll(state) => return cluster.continue_roll(world, state, trace),
        Job::Restore(state) => return cluster.continue_restore(world, state, trace),
    };
    cluster.deliver(world, to, input, trace);
}
