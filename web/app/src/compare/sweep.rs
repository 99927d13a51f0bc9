//! Both sides again for each of a range of lag limits, computed in slices and plotted.

use std::rc::Rc;

use gloo_timers::callback::Timeout;
use isrlab_analysis::{Runner, Score, words};
use isrlab_engine::{MILLISECOND, PartitionIx, Time};
use isrlab_scenario::names;
use yew::prelude::*;

use super::figures::{FIGURES, Figure};
use super::{Overrides, parse, with};
use crate::tabs::{table, text};

const KEY: &str = "replica.lag.time.max.ms";
/// The range of the slider, in steps of about equal ratio.
const LIMITS_MS: [Time; 15] =
    [500, 700, 1_000, 1_500, 2_000, 3_000, 4_000, 5_000, 7_000, 10_000, 15_000, 20_000, 30_000, 45_000, 60_000];
const SLICE_MS: f64 = 12.0;
const STRIDE: u64 = 500;
/// In the units of a plot's view box.
const STEP: usize = 100;
const HEIGHT: i64 = 100;

#[derive(Properties, PartialEq, Clone)]
pub struct Props {
    pub source: AttrValue,
    pub overrides: Overrides,
    pub partition: PartitionIx,
    /// Side A's own limit.
    pub present: Time,
}

#[derive(Default)]
struct Job {
    runner: Option<Runner>,
    /// For each limit, side A and then side B. `None` where Kafka would refuse the settings.
    scores: Vec<Option<Score>>,
}

impl Job {
    fn is_done(&self) -> bool {
        self.scores.len() == 2 * LIMITS_MS.len()
    }

    fn slice(&mut self, props: &Props) {
        let deadline = js_sys::Date::now() + SLICE_MS;
        while !self.is_done() && js_sys::Date::now() < deadline {
            if let Some(runner) = self.runner.take_if(|runner| runner.advance(STRIDE)) {
                let run = runner.finish();
                self.scores
                    .push((props.partition.index() < run.spec().partitions.len()).then(|| run.score(props.partition)));
            } else if self.runner.is_none() {
                let own = if self.scores.len() % 2 == 1 { props.overrides.clone() } else { Vec::new() };
                let limit = names::time(LIMITS_MS[self.scores.len() / 2] * MILLISECOND);
                match parse(&props.source, &with(&own, KEY, Some(limit))) {
                    Ok(scenario) => self.runner = Some(Runner::once(Rc::new(scenario))),
                    Err(_) => self.scores.push(None),
                }
            }
        }
    }

    fn side(&self, side: usize) -> impl Iterator<Item = Option<&Score>> {
        self.scores.iter().skip(side).step_by(2).map(Option::as_ref)
    }
}

#[component]
pub fn Sweep(props: &Props) -> Html {
    let job = use_memo(props.clone(), |_| std::cell::RefCell::new(Job::default()));
    let (update, working, inputs) = (use_force_update(), job.clone(), props.clone());
    use_effect(move || {
        let is_done = working.borrow().is_done();
        let next = (!is_done).then(|| {
            Timeout::new(0, move || {
                working.borrow_mut().slice(&inputs);
                update.force_update();
            })
        });
        move || drop(next)
    });
    let job = job.borrow();
    let about = match job.is_done() {
        true => format!(
            "Each side was run again for {} limits. The upright line is A's own, {}.",
            LIMITS_MS.len(),
            words::limit(props.present)
        ),
        false => format!("Running {} of {}…", job.scores.len() + 1, 2 * LIMITS_MS.len()),
    };
    html! {
        <section class="card stack sweep" aria-label="Across the lag limit" aria-busy={(!job.is_done()).to_string()}>
            <div class="row">
                <h2 class="card-title">{ "Across " }{ KEY }</h2>
                <span class="key side-A">{ "A" }</span><span class="key side-B">{ "B" }</span>
            </div>
            { text("muted", about) }
            <div class="plots">{ FIGURES.iter().map(|figure| plot(&job, figure, props.present)).collect::<Html>() }</div>
            <details>
                <summary>{ "As a table: A / B" }</summary>
                <div class="scrolls" role="group" aria-label="Figures by lag limit" tabindex="0">{ numbers(&job) }</div>
            </details>
        </section>
    }
}

fn plot(job: &Job, figure: &Figure, present: Time) -> Html {
    let top = job.scores.iter().flatten().filter_map(figure.read).max().unwrap_or(0);
    let line = |side| {
        let (mut path, mut command) = (String::new(), 'M');
        for (index, value) in job.side(side).map(|score| score.and_then(figure.read)).enumerate() {
            path.extend(
                value.map(|value| format!("{command}{} {}", index * STEP, HEIGHT - value * HEIGHT / top.max(1))),
            );
            command = if value.is_some() { 'L' } else { 'M' };
        }
        path
    };
    let mark = LIMITS_MS.windows(2).enumerate().find_map(|(index, pair)| {
        let (low, high) = (pair[0] * MILLISECOND, pair[1] * MILLISECOND);
        (low..=high).contains(&present).then(|| index * STEP + ((present - low) * STEP as Time / (high - low)) as usize)
    });
    let ticks = [0, 7, 14].map(|index| html! { <span>{ words::limit(LIMITS_MS[index] * MILLISECOND) }</span> });
    let range = if top > 0 { format!("0 to {}", (figure.show)(top)) } else { "none at any limit".into() };
    html! {
        <figure>
            <figcaption><b>{ figure.name }</b><span class="muted">{ range }</span></figcaption>
            <svg viewBox={format!("0 0 {} {HEIGHT}", (LIMITS_MS.len() - 1) * STEP)} preserveAspectRatio="none" aria-hidden="true">
                <path class="now" d={mark.map(|x| format!("M{x} 0V{HEIGHT}"))} />
                <path class="side-A" d={line(0)} /><path class="side-B" d={line(1)} />
            </svg>
            <div class="ticks muted">{ ticks.into_iter().collect::<Html>() }</div>
        </figure>
    }
}

fn numbers(job: &Job) -> Html {
    let row = |(limit, (a, b)): (Time, (Option<&Score>, Option<&Score>))| {
        let cell =
            |figure: &Figure| [a, b].map(|score| score.map_or("–".into(), |score| figure.text(score))).join(" / ");
        [words::limit(limit * MILLISECOND)].into_iter().chain(FIGURES.iter().map(cell)).collect()
    };
    let columns: Vec<&str> = ["Limit"].into_iter().chain(FIGURES.iter().map(|figure| figure.name)).collect();
    table(&columns, &LIMITS_MS.into_iter().zip(job.side(0).zip(job.side(1))).map(row).collect::<Vec<_>>())
}
