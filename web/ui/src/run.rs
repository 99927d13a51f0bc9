//! Computing a run without freezing the page: a short one is ready in the same render, a long one comes in slices.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use gloo_timers::callback::Timeout;
use isrlab_analysis::{Run, Runner};
use isrlab_engine::{PartitionIx, Spec};
use isrlab_scenario::{Scenario, limits};
use isrlab_scene::Focus;
use yew::prelude::*;

use crate::Shared;

/// How long one slice may keep the browser busy.
const SLICE_MS: f64 = 24.0;
/// The first slice also pays for compiling the engine. Cut short, it would put a progress bar before the first frame.
const FIRST_SLICE_MS: f64 = 400.0;
/// A run of this many records, or of this many replicas, is large: see [`is_large`].
const LARGE: (u64, usize) = (100_000, 3_000);
/// Engine inputs between two looks at the clock.
const STRIDE: u64 = 500;

#[derive(Clone, PartialEq)]
pub struct Computed {
    /// The last run that was finished. While there is `progress`, it is that of an earlier scenario.
    pub run: Option<Shared<Run>>,
    /// In percent.
    pub progress: Option<u8>,
    /// Whether the reader has cancelled the work on this scenario. There is no `run` then.
    pub is_cancelled: bool,
    /// Cancels the work, or with `false` starts it again.
    pub cancel: Callback<bool>,
}

/// Whether its run takes so much time and memory that the page holds one at a time, and starts none unasked.
pub fn is_large(spec: &Spec) -> bool {
    limits::records(spec) >= LARGE.0 || spec.partitions.iter().map(|it| it.replicas.len()).sum::<usize>() >= LARGE.1
}

#[derive(Default)]
struct Job {
    scenario: Option<Shared<Scenario>>,
    is_cancelled: bool,
    is_large: bool,
    /// Made by the first slice, so that a large run starts only once the page has let go of the one before.
    runner: Option<Runner>,
    is_due: bool,
    run: Option<Shared<Run>>,
}

impl Job {
    fn start(&mut self, scenario: Option<Shared<Scenario>>) {
        // The last run stays up meanwhile, unless that would be a second large one.
        let run = self.run.take().filter(|run| scenario.is_some() && !is_large(run.spec()));
        let is_large = scenario.as_ref().is_some_and(|scenario| is_large(&scenario.spec));
        *self = Self { is_due: scenario.is_some(), scenario, is_large, run, ..Self::default() };
    }

    /// Handles up to `max_work` inputs. Returns whether the slice should end.
    fn advance(&mut self, max_work: u64) -> bool {
        let Some(scenario) = self.scenario.as_ref().filter(|_| self.is_due) else { return true };
        let runner = self.runner.get_or_insert_with(|| Runner::new(scenario.0.clone()));
        // Finishing and first drawing a large run get a slice of their own.
        let has_rested = !self.is_large || runner.advance(0);
        let is_over = runner.advance(max_work);
        if let Some(runner) = self.runner.take_if(|_| is_over && has_rested) {
            (self.run, self.is_due) = (Some(Shared::new(runner.finish())), false);
        }
        is_over
    }

    fn progress(&self) -> Option<u8> {
        let whole = self.scenario.as_ref().filter(|_| self.is_due)?.spec.duration.max(1);
        Some((self.runner.as_ref().map_or(0, Runner::progress) * 100 / whole).clamp(0, 99) as u8)
    }
}

/// The run of `scenario`. A new scenario cancels the work on the one before.
#[hook]
pub fn use_run(scenario: Option<Shared<Scenario>>) -> Computed {
    use_run_while(scenario, true)
}

/// As [`use_run`], but the work waits for as long as the run is not `wanted`.
#[hook]
pub fn use_run_while(scenario: Option<Shared<Scenario>>, wanted: bool) -> Computed {
    let job: Rc<RefCell<Job>> = use_mut_ref(Job::default);
    let (update, cancelled) = (use_force_update(), job.clone());
    let cancel = use_callback((), move |is_cancelled, ()| {
        let scenario = cancelled.take().scenario;
        match is_cancelled {
            true => *cancelled.borrow_mut() = Job { scenario, is_cancelled, ..Job::default() },
            false => cancelled.borrow_mut().start(scenario),
        }
        update.force_update();
    });
    let computed = {
        let mut job = job.borrow_mut();
        if job.scenario != scenario {
            job.start(scenario);
            if job.is_due && !job.is_large {
                thread_local!(static NEXT_MS: Cell<f64> = const { Cell::new(FIRST_SLICE_MS) });
                work_for(NEXT_MS.replace(SLICE_MS), &mut |max_work| job.advance(max_work));
            }
        }
        Computed { run: job.run.clone(), progress: job.progress(), is_cancelled: job.is_cancelled, cancel }
    };
    let is_working = wanted && computed.progress.is_some();
    use_slices(is_working.then(|| Box::new(move |max_work| job.borrow_mut().advance(max_work)) as _));
    computed
}

/// Works for one slice after each render, and then renders again, for as long as there is something to `advance`.
///
/// That takes the number of engine inputs that it may handle, and returns whether it is done.
#[hook]
pub fn use_slices(advance: Option<Box<dyn FnMut(u64) -> bool>>) {
    let update = use_force_update();
    use_effect(move || {
        let next = advance.map(|mut advance| {
            Timeout::new(0, move || {
                work_for(SLICE_MS, &mut advance);
                update.force_update();
            })
        });
        move || drop(next)
    });
}

fn work_for(milliseconds: f64, advance: &mut dyn FnMut(u64) -> bool) {
    let deadline = js_sys::Date::now() + milliseconds;
    while !advance(STRIDE) && js_sys::Date::now() < deadline {}
}

/// One partition of `run`, or its first if it has no such partition.
#[hook]
pub fn use_focus(run: Option<Shared<Run>>, partition: PartitionIx) -> Option<Shared<Focus>> {
    let focus = use_memo((run, partition), |(run, partition)| {
        let run = run.as_ref()?;
        let count = run.spec().partitions.len();
        let partition = if partition.index() < count { *partition } else { PartitionIx(0) };
        (count > 0).then(|| Shared::new(Focus::new(run.0.clone(), partition)))
    });
    (*focus).clone()
}
