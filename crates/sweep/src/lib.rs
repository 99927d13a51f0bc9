//! A seeded sweep of random clusters and faults, judged from outside the engine.
//!
//! Loss that the settings allow is a result. A broken [`Invariant`] is a bug, and is shrunk to a short scenario.

mod case;
mod generate;
mod judges;
mod reach;
mod shrink;
mod verdict;
mod widen;

use std::panic::catch_unwind;

pub use case::Case;
use isrlab_engine::{SECOND, Sim, Trace};
use judges::{Judge, Step};
pub use reach::{Coverage, Reach};
pub use shrink::shrink;
pub use verdict::{Invariant, Violation};

/// Far more inputs than any generated case needs.
const WORK_LIMIT: u64 = 5_000_000;
/// How often the judges look at the whole cluster, besides following its events.
const SURVEY_PERIOD: i64 = 5 * SECOND;

/// Judges one seed's case. The error says which invariant broke, and gives the shrunk scenario.
pub fn judge_seed(seed: u64, coverage: &mut Coverage) -> Result<(), String> {
    let case = Case::of_sweep(seed);
    let violation = match judge(&case.text()) {
        Ok(reached) => {
            coverage.add(&reached);
            return Ok(());
        }
        Err(violation) => violation,
    };
    let small = shrink(case, &|text| judge(text).is_err_and(|found| found.invariant == violation.invariant)).text();
    Err(format!("# seed {seed}: {}\n{small}", judge(&small).err().unwrap_or(violation)))
}

/// Plays a scenario whose faults all heal, and gives the interesting states that it reached.
pub fn judge(text: &str) -> Result<Vec<Reach>, Violation> {
    let play = || {
        let scenario = isrlab_scenario::parse(text).map_err(|errors| Invariant::Parses.broken(&errors[0]))?;
        play(Sim::new(scenario.spec))
    };
    catch_unwind(play).unwrap_or_else(|_| Err(Invariant::NoPanic.broken("the engine panicked")))
}

fn play(mut sim: Sim) -> Result<Vec<Reach>, Violation> {
    let (mut judges, mut reached) = (judges::all(sim.spec()), Vec::new());
    let mut trace = Trace { traffic: Some(Vec::new()), ..Trace::default() };
    let duration = sim.spec().duration;
    while sim.now() < duration {
        let (survey_at, mut arrived) = (duration.min(sim.now() + SURVEY_PERIOD), false);
        // One input at a time, so that the judges see the state in which each thing happened.
        while !arrived {
            arrived = sim.run_some(survey_at, 1, &mut trace);
            let step = Step { sim: &sim, events: &trace.events, traffic: trace.traffic.as_deref().unwrap_or_default() };
            if !step.events.is_empty() || !step.traffic.is_empty() {
                reach::note(&step, &mut reached);
                each(&mut judges, &sim, |judge| judge.watch(&step))?;
                trace.events.clear();
                trace.traffic.iter_mut().for_each(Vec::clear);
            }
            if sim.work() > WORK_LIMIT {
                return Err(Invariant::Finishes.broken("the run spins").at(sim.now()));
            }
        }
        each(&mut judges, &sim, |judge| judge.survey(&sim))?;
    }
    each(&mut judges, &sim, |judge| judge.conclude(&sim, &mut reached))?;
    Ok(reached)
}

fn each(
    judges: &mut [Box<dyn Judge>],
    sim: &Sim,
    mut ask: impl FnMut(&mut dyn Judge) -> verdict::Verdict,
) -> verdict::Verdict {
    judges.iter_mut().try_for_each(|judge| ask(judge.as_mut())).map_err(|violation| violation.at(sim.now()))
}
