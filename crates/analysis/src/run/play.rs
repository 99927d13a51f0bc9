//! Playing a scenario to its end, and what is kept of it.

use std::cell::OnceCell;
use std::rc::Rc;

use isrlab_engine::{CauseLog, Event, EventId, MILLISECOND, Metrics, NEVER, Sim, Spec, Time, Trace};
use isrlab_scenario::{Note, Scenario};

use super::checkpoints::{self, Checkpoints};
use super::copies::Copies;
use super::ledger::{Counts, Ledger};
use super::outcomes::Leaders;
use super::probe::{self, Outcome};
use super::stalls::{Stall, Stalls};

/// How often the metrics are read in a run, besides after each event.
const MOST_SCRAPES: usize = 600;
/// A scrape visits each replica, so a huge cluster gets fewer.
const SCRAPE_BUDGET: usize = 10_000_000;

/// A finished run.
pub struct Run {
    pub scenario: Rc<Scenario>,
    pub events: Vec<(Time, Event)>,
    pub ledger: Ledger,
    pub stalls: Vec<Stall>,
    /// Each scrape of the metrics that differed from the one before.
    pub scrapes: Vec<(Time, Metrics)>,
    /// One for each of the scenario's expectations.
    pub(crate) judged: Vec<Outcome>,
    pub(crate) checkpoints: Checkpoints,
    pub(super) copies: Copies,
    pub(super) leaders: Leaders,
    sim: Sim,
    /// Empty in a run that did not keep its causes, until somebody asks for them.
    causes: OnceCell<Causes>,
}

#[derive(Default)]
struct Causes {
    log: Box<CauseLog>,
    /// For each of `Run::stalls`.
    of_stalls: Vec<Vec<EventId>>,
}

impl Run {
    pub fn new(scenario: Rc<Scenario>) -> Self {
        Runner::new(scenario).finish()
    }

    /// A run of which only the figures are wanted. It needs less memory and keeps no causes: each seek starts from
    /// time 0, and asking for the story plays it again.
    pub fn once(scenario: Rc<Scenario>) -> Self {
        Runner::once(scenario).finish()
    }

    /// Like [`Run::once`], for a run whose story will be asked for.
    pub fn with_story(scenario: Rc<Scenario>) -> Self {
        Runner::with_story(scenario).finish()
    }

    /// Why each of `events` happened; an event's index there is its id.
    pub fn cause_log(&self) -> &CauseLog {
        &self.causes().log
    }

    pub(crate) fn stall_causes(&self, stall: usize) -> &[EventId] {
        &self.causes().of_stalls[stall]
    }

    fn causes(&self) -> &Causes {
        self.causes.get_or_init(|| Self::with_story(self.scenario.clone()).causes.into_inner().unwrap_or_default())
    }

    pub fn spec(&self) -> &Spec {
        &self.scenario.spec
    }

    pub fn end(&self) -> Time {
        self.spec().duration
    }

    /// The cluster before anything has happened.
    pub(crate) fn first(&self) -> &Sim {
        self.checkpoints.before(-1)
    }

    /// The cluster at the end.
    pub fn last(&self) -> &Sim {
        &self.sim
    }

    pub fn sim_at(&self, time: Time) -> Sim {
        let mut sim = self.checkpoints.before(time).clone();
        sim.run_until(time, &mut Trace::default());
        sim
    }

    pub fn counts_at(&self, time: Time) -> Counts {
        let counts = self.ledger.counts_at(time);
        let lost = self.losses().map_or(counts.lost, |it| it.times.partition_point(|&at| at <= time) as u64);
        Counts { lost, ..counts }
    }

    /// The scenario's captions and questions, without those that this run makes false.
    pub fn notes(&self) -> impl Iterator<Item = &Note> {
        let expectations = self.scenario.expectations.iter().zip(&self.judged);
        let failed: Vec<_> = expectations.filter(|(_, outcome)| !outcome.ok).map(|(failed, _)| failed).collect();
        self.scenario.notes.iter().filter(move |note| !failed.iter().any(|failed| note.is_backed_by(failed)))
    }
}

/// A run under way, which a page computes in slices.
pub struct Runner {
    run: Run,
    trace: Trace,
    stalls: Stalls,
    next_scrape: Time,
    scrape_period: Time,
    is_done: bool,
}

impl Runner {
    pub fn new(scenario: Rc<Scenario>) -> Self {
        let spec = scenario.spec.clone();
        let sim = Sim::new(spec.clone());
        let scrapes = (SCRAPE_BUDGET / checkpoints::size(&spec)).clamp(2, MOST_SCRAPES);
        let run = Run {
            scenario,
            events: Vec::new(),
            ledger: Ledger::new(&spec),
            copies: Copies::new(&spec),
            stalls: Vec::new(),
            scrapes: Vec::new(),
            judged: Vec::new(),
            leaders: Leaders::new(&spec),
            checkpoints: Checkpoints::new(&sim),
            sim,
            causes: OnceCell::new(),
        };
        Self {
            run,
            trace: Trace { traffic: Some(Vec::new()), causes: Some(Box::default()), ..Trace::default() },
            stalls: Stalls::new(&spec),
            next_scrape: 0,
            scrape_period: (spec.duration / scrapes as Time).max(100 * MILLISECOND),
            is_done: false,
        }
    }

    /// See [`Run::with_story`].
    pub fn with_story(scenario: Rc<Scenario>) -> Self {
        let mut runner = Self::new(scenario);
        runner.run.checkpoints.take_no_more();
        runner
    }

    /// See [`Run::once`].
    pub fn once(scenario: Rc<Scenario>) -> Self {
        let mut runner = Self::with_story(scenario);
        runner.trace.causes = None;
        runner
    }

    /// The simulated time reached.
    pub fn progress(&self) -> Time {
        self.run.sim.now()
    }

    /// The simulated time at which the run ends.
    pub fn end(&self) -> Time {
        self.run.end()
    }

    /// Handles up to `max_work` inputs. Returns whether the run is over.
    pub fn advance(&mut self, max_work: u64) -> bool {
        let end = self.run.end();
        for _ in 0..max_work {
            if self.is_done {
                break;
            }
            let due = end.min(self.next_expectation()).min(self.next_scrape).min(self.stalls.next_due());
            // One input at a time, so that the watchers see the cluster as each event left it.
            let has_arrived = self.run.sim.run_some(due, 1, &mut self.trace);
            self.take_trace();
            self.run.checkpoints.offer(&self.run.sim);
            if has_arrived {
                self.is_done = due == end;
                self.observe();
            }
        }
        self.is_done
    }

    pub fn finish(mut self) -> Run {
        self.advance(u64::MAX);
        self.run.ledger.close();
        let causes = self.trace.causes.map(|log| Causes { log, of_stalls: self.stalls.causes });
        Run { stalls: self.stalls.found, causes: causes.map_or_else(OnceCell::new, OnceCell::from), ..self.run }
    }

    fn next_expectation(&self) -> Time {
        self.run.scenario.expectations.get(self.run.judged.len()).map_or(NEVER, |expectation| expectation.at)
    }

    fn take_trace(&mut self) {
        let Run { sim, ledger, events, copies, leaders, .. } = &mut self.run;
        if let Some(traffic) = self.trace.traffic.as_mut().filter(|traffic| !traffic.is_empty()) {
            for (at, step) in traffic.drain(..) {
                self.stalls.note_traffic(at, &step, sim);
                copies.note_traffic(at, &step, sim.spec());
                ledger.note_traffic(at, step, sim);
            }
        }
        if let Some(&(at, _)) = self.trace.events.first() {
            // Late enough for the news to have reached the brokers.
            self.next_scrape = self.next_scrape.min(at + 2 * sim.spec().latency + 500 * MILLISECOND).max(sim.now());
            for (index, (at, event)) in (events.len()..).zip(&self.trace.events) {
                self.stalls.note_event(*at, event, sim);
                copies.note_event(*at, event, sim);
                leaders.note_event(*at, event);
                ledger.note_event(*at, EventId::new(index), event, sim);
            }
            events.append(&mut self.trace.events);
        }
    }

    /// Does what is due now that everything of this instant has happened.
    fn observe(&mut self) {
        let now = self.run.sim.now();
        self.stalls.check_due(&self.run.sim, self.trace.causes.as_deref());
        if now >= self.next_scrape || self.is_done {
            self.next_scrape = now + self.scrape_period;
            let metrics = self.run.sim.metrics();
            if self.run.scrapes.last().is_none_or(|last| last.1 != metrics) {
                self.run.scrapes.push((now, metrics));
            }
        }
        while self.next_expectation() <= now {
            let outcome = probe::judge(&self.run.scenario.expectations[self.run.judged.len()], &self.run);
            self.run.judged.push(outcome);
        }
    }
}
