//! Computing a run without freezing the page: a short one is ready in the same render, a long one comes in slices.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use gloo_timers::callback::Timeout;
use isrlab_analysis::{Run, Runner};
use isrlab_engine::PartitionIx;
use isrlab_scenario::Scenario;
use isrlab_scene::Focus;
use yew::prelude::*;

use crate::Shared;

/// How long one slice may keep the browser busy.
const SLICE_MS: f64 = 24.0;
/// The first slice also pays for compiling the engine. Cut short, it would put a progress bar before the first frame.
const FIRST_SLICE_MS: f64 = 400.0;
/// Engine inputs between two looks at the clock.
const STRIDE: u64 = 500;

#[derive(Clone, PartialEq)]
pub struct Computed {
    /// The last run that was finished. While there is `progress`, it is that of an earlier scenario.
    pub run: Option<Shared<Run>>,
    /// In percent.
    pub progress: Option<u8>,
}

#[derive(Default)]
struct Job {
    scenario: Option<Shared<Scenario>>,
    runner: Option<Runner>,
    run: Option<Shared<Run>>,
}

impl Job {
    /// Handles up to `max_work` inputs. Returns whether nothing is left to do.
    fn advance(&mut self, max_work: u64) -> bool {
        if let Some(runner) = self.runner.take_if(|runner| runner.advance(max_work)) {
            self.run = Some(Shared::new(runner.finish()));
        }
        self.runner.is_none()
    }

    fn progress(&self) -> Option<u8> {
        let whole = self.scenario.as_ref()?.spec.duration.max(1);
        Some((self.runner.as_ref()?.progress() * 100 / whole).clamp(0, 99) as u8)
    }
}

/// The run of `scenario`. A new scenario cancels the work on the one before.
#[hook]
pub fn use_run(scenario: Option<Shared<Scenario>>) -> Computed {
    let job: Rc<RefCell<Job>> = use_mut_ref(Job::default);
    let computed = {
        let mut job = job.borrow_mut();
        if job.scenario != scenario {
            job.runner = scenario.as_ref().map(|scenario| Runner::new(scenario.0.clone()));
            job.run = job.run.take().filter(|_| scenario.is_some());
            job.scenario = scenario;
            work_for_a_slice(&mut |max_work| job.advance(max_work));
        }
        Computed { run: job.run.clone(), progress: job.progress() }
    };
    use_slices(computed.progress.map(|_| Box::new(move |max_work| job.borrow_mut().advance(max_work)) as _));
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
                work_for_a_slice(&mut advance);
                update.force_update();
            })
        });
        move || drop(next)
    });
}

fn work_for_a_slice(advance: &mut dyn FnMut(u64) -> bool) {
    thread_local!(static NEXT_MS: Cell<f64> = const { Cell::new(FIRST_SLICE_MS) });
    let deadline = js_sys::Date::now() + NEXT_MS.replace(SLICE_MS);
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
