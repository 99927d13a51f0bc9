//! A run of one scenario: a world, the processes in it, and the timed lines that are still to come.

use std::rc::Rc;

use crate::cluster::Cluster;
use crate::ids::{NEVER, Time};
use crate::scheduler::do_next_job;
use crate::spec::{Action, Spec};
use crate::trace::Trace;
use crate::world::World;

/// A cluster and its clients at one moment. It holds no history and is cheap to copy.
#[derive(Clone, Debug)]
pub struct Sim {
    pub(crate) world: World,
    pub(crate) cluster: Cluster,
    /// The first of the spec's steps that has not run.
    next_step: usize,
    work: u64,
}

impl Sim {
    /// The settled cluster of time 0, before anything has happened.
    pub fn new(spec: Rc<Spec>) -> Self {
        Self::traced(spec, &mut Trace::default())
    }

    /// Like [`Sim::new`], and writes the timers that are running at time 0 to `trace`.
    pub fn traced(spec: Rc<Spec>, trace: &mut Trace) -> Self {
        let (mut world, addresses) = World::new(&spec);
        Self { cluster: Cluster::new(spec, addresses, &mut world, trace), world, next_step: 0, work: 0 }
    }

    /// How many inputs it has handled.
    pub fn work(&self) -> u64 {
        self.work
    }

    /// Runs everything that is due at or before `until`, which may lie past the spec's duration.
    pub fn run_until(&mut self, until: Time, trace: &mut Trace) {
        self.run_some(until, u64::MAX, trace);
    }

    /// Like [`Sim::run_until`], but stops after `max_work` inputs. Returns whether it got there.
    pub fn run_some(&mut self, until: Time, max_work: u64, trace: &mut Trace) -> bool {
        let (spec, stop_at) = (self.cluster.site.spec.clone(), self.work.saturating_add(max_work));
        loop {
            let step = spec.steps.get(self.next_step);
            let (step_at, job_at) = (step.map_or(NEVER, |step| step.at), self.world.agenda.next_time());
            if step_at.min(job_at) > until.min(NEVER - 1) {
                self.world.now = self.world.now.max(until);
                return true;
            }
            if self.work >= stop_at {
                return false;
            }
            self.work += 1;
            if let Some(step) = step.filter(|_| step_at <= job_at) {
                (self.world.now, self.next_step) = (step_at, self.next_step + 1);
                self.cluster.perform(&mut self.world, step.line, &step.action, trace);
            } else {
                do_next_job(&mut self.world, &mut self.cluster, trace);
            }
            self.explain(trace);
        }
    }

    #[inline]
    fn explain(&self, trace: &mut Trace) {
        if let Some(causes) = trace.causes.as_mut().filter(|causes| !causes.notes.is_empty()) {
            causes.take_notes(self);
        }
    }

    /// Performs an action now, outside the script. Its events carry line 0.
    pub fn perform(&mut self, action: &Action, trace: &mut Trace) {
        self.cluster.perform(&mut self.world, 0, action, trace);
        self.explain(trace);
    }
}
