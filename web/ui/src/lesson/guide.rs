//! The panel that speaks: Back and Next, a caption, a question and later its answer, or the reader's own control.

use isrlab_analysis::words;
use isrlab_engine::ErrorCode;
use isrlab_scenario::{Highlight, NoteKind};
use yew::prelude::*;

use super::Lesson;
use super::script::Step;
use crate::{Prose, Settings};

impl Lesson {
    /// Back, the step count and Next. In the reader's turn, Next is called `finish` and calls `onfinish`.
    pub fn buttons(&self, finish: &'static str, onfinish: &Callback<()>) -> Html {
        let (number, count) = (self.state.step + 1, self.script.step_count());
        let next = match self.step() {
            None => finish,
            Some(_) if !self.arrived => "Skip",
            Some(_) if self.open_answers() > 0 => "Show me",
            Some(_) => "Next",
        };
        let onfinish = onfinish.clone();
        let (onback, onnext) = (self.on(|lesson, _| lesson.back()), self.on(move |lesson, _| lesson.next(&onfinish)));
        html! {
            <div class="guide-buttons">
                <button type="button" class="btn" disabled={number == 1} onclick={onback}>{ "Back" }</button>
                <div class="guide-count">
                    <span>{ format!("{number} of {count}") }</span>
                    <progress aria-label="Steps" max={count.to_string()} value={number.to_string()} />
                </div>
                <button ref={&self.next_button} type="button" class="btn primary guide-next" onclick={onnext}>{ next }</button>
            </div>
        }
    }

    /// What the step says. In the reader's turn, `controls` are offered besides that of the `try` line.
    pub fn words(&self, controls: &[AttrValue]) -> Html {
        match self.step() {
            None => self.readers_turn(controls),
            // A caption is only true at its own time, so none stands while the stage shows another.
            Some(step) if !self.arrived => self.on_the_way(step),
            Some(step) if !self.holds(step) => {
                let warning = format!("The caption on line {} is left out: its expect line fails.", step.note.line);
                html! { <p class="note warn">{ warning }</p> }
            }
            Some(step) => html! { <>{ self.caption(self.state.step) }{ self.readings(step) }</> },
        }
    }

    /// The captions and questions of all the steps. A figure lays them out unseen, to hold the room of the tallest.
    pub fn every_caption(&self) -> impl Iterator<Item = Html> {
        self.script.steps.iter().enumerate().map(|(index, step)| {
            let is_reading = |it: &&Highlight| matches!(it, Highlight::Metric(_) | Highlight::Counts);
            let rows = step.note.highlights.iter().filter(is_reading).map(|_| reading("…".into(), String::new()));
            html! { <>{ self.caption(index) }{ rows.collect::<Html>() }</> }
        })
    }

    fn on_the_way(&self, step: &Step) -> Html {
        let guess = step.question.and_then(|asked| self.script.steps[asked].answers().get(self.answer_to(asked)?));
        let is_new_run = self.state.step > 0 && self.script.steps[self.state.step - 1].run != step.run;
        let label = if is_new_run { "From the start again…" } else { "Watch…" };
        html! {
            <>
                <p class="guide-label">{ label }</p>
                <p class="guide-text muted">{ guess.map(|guess| format!("You said: {guess}.")) }</p>
            </>
        }
    }

    fn caption(&self, index: usize) -> Html {
        let (label, text, answers) = match &self.script.steps[index].note.kind {
            NoteKind::Ask { question, answers, .. } => (Some("Predict"), question, &answers[..]),
            NoteKind::Say(text) => (None, text, &[][..]),
        };
        let onanswer = self.on(Self::answer);
        let button = |(answer, text): (usize, &String)| {
            html! {
                <button type="button" class="answer" onclick={onanswer.reform(move |_| answer)}>
                    <span aria-hidden="true">{ answer + 1 }</span>{ text }
                </button>
            }
        };
        html! {
            <>
                { self.introduction(index, label, text) }
                if !answers.is_empty() {
                    <div class="answers">{ answers.iter().enumerate().map(button).collect::<Html>() }</div>
                }
            </>
        }
    }

    /// What to try, and the controls to try it with.
    pub fn readers_turn(&self, controls: &[AttrValue]) -> Html {
        let experiment = self.script.experiment.as_ref();
        let prompt = experiment.map_or("The whole run is on the timeline now.", |it| &it.prompt);
        let mut keys: Vec<AttrValue> = experiment.iter().map(|it| it.key.clone().into()).collect();
        keys.extend(controls.iter().filter(|key| experiment.is_none_or(|it| it.key != key.as_str())).cloned());
        let onchange = self.on(|lesson, (key, value): (&'static str, String)| {
            let mut state = lesson.state.clone();
            state.tried.retain(|(other, _)| other != key);
            state.tried.push((key.into(), value));
            lesson.onchange.emit(state);
        });
        html! {
            <>
                { self.introduction(self.script.steps.len(), Some("Your turn"), prompt) }
                if let Some(focus) = self.focus.as_ref().filter(|_| !keys.is_empty()) {
                    <Settings {focus} {keys} {onchange} />
                }
                if let Some(refusal) = &self.refusal {
                    <p class="note bad sentence">{ crate::quoting(refusal) }</p>
                }
            </>
        }
    }

    /// The text of step `index`, below the answer to the question that it settles.
    fn introduction(&self, index: usize, label: Option<&'static str>, text: &str) -> Html {
        let steps = &self.script.steps;
        // A question with no `because` is answered by the next step.
        let unexplained = index.checked_sub(1).filter(|&before| steps[before].note.settled_at.is_none());
        let asked = steps.get(index).and_then(|step| step.question).or(unexplained);
        html! {
            <>
                { asked.map(|asked| self.outcome(asked)) }
                if let Some(label) = label {
                    <p class="guide-label">{ label }</p>
                }
                <p class="guide-text"><Prose text={text.to_owned()} /></p>
            </>
        }
    }

    fn answer_to(&self, asked: usize) -> Option<usize> {
        self.state.answers.iter().rfind(|answer| answer.0 == asked).map(|answer| answer.1)
    }

    fn outcome(&self, asked: usize) -> Html {
        let NoteKind::Ask { answers, right, .. } = &self.script.steps[asked].note.kind else { return Html::default() };
        let (tone, verdict) = match self.answer_to(asked) {
            Some(given) if given == *right => ("good", "Right: "),
            Some(_) => ("warn", "Not quite. The answer: "),
            None => ("info", "The answer: "),
        };
        html! { <p class={classes!("note", "outcome", tone)}><b>{ verdict }</b>{ &answers[*right] }{ "." }</p> }
    }

    /// What a step points at that the stage does not show: metrics, and which errors got as far as the application.
    fn readings(&self, step: &Step) -> Html {
        let (Some(focus), at) = (&self.focus, step.note.at) else { return Html::default() };
        let row = |highlight: &Highlight| match *highlight {
            Highlight::Metric(metric) => {
                let unit = if metric.name().ends_with("PerSec") { " (count)" } else { "" };
                Some(reading(format!("{}{unit}", metric.name()), focus.run.sim_at(at).metrics()[metric].to_string()))
            }
            Highlight::Counts => {
                let met = || focus.run.ledger.rejections(focus.partition).iter().filter(|it| it.at <= at);
                let was_told = |error: &ErrorCode| met().any(|it| it.error == *error && !it.hidden);
                let told: Vec<&str> = ErrorCode::OF_PRODUCERS.into_iter().filter(was_told).map(words::error).collect();
                let told = if told.is_empty() { "none: all retried".into() } else { told.join(", ") };
                met().next().map(|_| reading("Errors your code saw".into(), told))
            }
            _ => None,
        };
        step.note.highlights.iter().filter_map(row).collect()
    }
}

fn reading(name: String, value: String) -> Html {
    html! { <p class="reading"><span>{ name }</span><b>{ value }</b></p> }
}
