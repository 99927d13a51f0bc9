//! The panel that speaks: Back and Next, a caption, or a question and later its answer.

use isrlab_analysis::words;
use isrlab_engine::{ErrorCode, Time};
use isrlab_scenario::{Highlight, NoteKind};
use isrlab_ui::{Focus, Prose};
use yew::prelude::*;

use super::script::{Script, Step};

/// `onward` gets true for Next and false for Back.
pub fn buttons(index: usize, count: usize, next: &'static str, onward: &Callback<bool>) -> Html {
    html! {
        <div class="guide-buttons">
            <button type="button" class="btn" disabled={index == 0} onclick={onward.reform(|_| false)}>{ "Back" }</button>
            <div class="guide-count">
                <span>{ format!("{} of {count}", index + 1) }</span>
                <progress aria-label="Steps" max={count.to_string()} value={(index + 1).to_string()} />
            </div>
            <button type="button" class="btn primary guide-next" onclick={onward.reform(|_| true)}>{ next }</button>
        </div>
    }
}

/// How many answers a step offers.
pub fn choices(step: &Step) -> usize {
    match &step.note.kind {
        NoteKind::Ask { answers, .. } => answers.len(),
        NoteKind::Say(_) => 0,
    }
}

/// What step `index` says. `given` holds the reader's answers by step, the latest last.
pub fn words(
    script: &Script,
    index: usize,
    arrived: bool,
    focus: &Focus,
    given: &[(usize, usize)],
    onanswer: &Callback<usize>,
) -> Html {
    let step = &script.steps[index];
    let answer_to = |step: usize| given.iter().rfind(|answer| answer.0 == step).map(|answer| answer.1);
    // A caption is only true at its own time, so none stands while the stage shows another.
    if !arrived {
        let guess = step.question.and_then(|asked| match &script.steps[asked].note.kind {
            NoteKind::Ask { answers, .. } => answers.get(answer_to(asked)?),
            NoteKind::Say(_) => None,
        });
        let is_new_run = index > 0 && script.steps[index - 1].run != step.run;
        return html! {
            <>
                <p class="guide-label">{ if is_new_run { "From the start again…" } else { "Watch…" } }</p>
                <p class="guide-text muted">{ guess.map(|guess| format!("You said: {guess}.")) }</p>
            </>
        };
    }
    if !focus.run.notes().any(|note| note.line == step.note.line) {
        let line = step.note.line;
        return html! { <p class="note warn">{ format!("The caption on line {line} is left out: its expect line fails.") }</p> };
    }
    match &step.note.kind {
        NoteKind::Ask { question, answers, .. } => {
            let button = |(answer, text): (usize, &String)| {
                html! {
                    <button type="button" class="answer" onclick={onanswer.reform(move |_| answer)}>
                        <span aria-hidden="true">{ answer + 1 }</span>{ text }
                    </button>
                }
            };
            html! {
                <>
                    <p class="guide-label">{ "Predict" }</p>
                    <p class="guide-text"><Prose text={question.clone()} /></p>
                    <div class="answers">{ answers.iter().enumerate().map(button).collect::<Html>() }</div>
                </>
            }
        }
        NoteKind::Say(text) => {
            // A question with no `because` is answered by the next caption.
            let unexplained = index.checked_sub(1).filter(|&before| script.steps[before].note.settled_at.is_none());
            let outcome = step.question.or(unexplained).map(|asked| outcome(&script.steps[asked], answer_to(asked)));
            html! { <>{ outcome }<p class="guide-text"><Prose text={text.clone()} /></p></> }
        }
    }
}

fn outcome(asked: &Step, given: Option<usize>) -> Html {
    let NoteKind::Ask { answers, right, .. } = &asked.note.kind else { return Html::default() };
    let (tone, verdict) = match given {
        Some(given) if given == *right => ("good", "Right: "),
        Some(_) => ("warn", "Not quite. The answer: "),
        None => ("info", "The answer: "),
    };
    html! { <p class={classes!("note", "outcome", tone)}><b>{ verdict }</b>{ &answers[*right] }{ "." }</p> }
}

/// What a step points at that the stage does not show: metrics, and which errors got as far as the application.
pub fn readings(focus: &Focus, at: Time, highlights: &[Highlight]) -> Html {
    let reading = |highlight: &Highlight| match *highlight {
        Highlight::Metric(metric) => {
            let unit = if metric.name().ends_with("PerSec") { " (count)" } else { "" };
            Some((format!("{}{unit}", metric.name()), focus.run.sim_at(at).metrics()[metric].to_string()))
        }
        Highlight::Counts => {
            let met = || focus.run.ledger.rejections(focus.partition).iter().filter(|it| it.at <= at);
            let was_told = |error: &ErrorCode| met().any(|it| it.error == *error && !it.hidden);
            let told: Vec<&str> = ErrorCode::OF_PRODUCERS.into_iter().filter(was_told).map(words::error).collect();
            let told = if told.is_empty() { "none: all retried".into() } else { told.join(", ") };
            met().next().map(|_| ("Errors your code saw".into(), told))
        }
        _ => None,
    };
    let row = |(name, value): (String, String)| html! { <p class="reading"><span>{ name }</span><b>{ value }</b></p> };
    highlights.iter().filter_map(reading).map(row).collect()
}
