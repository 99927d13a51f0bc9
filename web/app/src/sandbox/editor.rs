//! The scenario as text. It marks errors in place and the line that ran last; a click on a timed line goes there.

use isrlab_analysis::Run;
use isrlab_scenario::{Diagnostic, limits};
use isrlab_ui::use_watch;
use web_sys::{HtmlElement, HtmlInputElement, HtmlTextAreaElement};
use yew::prelude::*;

use super::editor_undo::{Listeners, use_shared_history};
use super::lesson_warnings::use_lesson_warnings;
use crate::browser;
use crate::lab::{Lab, use_lab};
use crate::state::Change;

/// A longer text gets no line numbers or marks, which would slow its typing.
const MOST_MARKED_LINES: usize = 1_500;

#[component]
pub fn Editor() -> Html {
    let lab = use_lab();
    let (area, chooser) = (use_node_ref(), use_node_ref());
    let refusal = use_state_eq(|| None::<String>);
    let text = lab.state.text.replace("\r\n", "\n");
    let first_run = lab.focus.as_deref().filter(|_| finished(&lab).is_some());
    let problems = problems(&lab, use_lesson_warnings(&text, first_run));

    let Listeners { oninput, onkeydown } = use_shared_history(&lab, &area, &text);
    let clicked = lab.clone();
    let onclick = move |event: MouseEvent| go_to_caret(&clicked, &event.target_unchecked_into());
    let problem = |(tone, problem): &(&'static str, Diagnostic)| {
        let (area, found) = (area.clone(), problem.clone());
        html! {
            <button type="button" class={classes!("note", *tone)} onclick={move |_| select(&area, &found)}>
                <b>{ format!("{}:{} ", problem.line, problem.column) }</b>{ isrlab_ui::quoting(&problem.message) }
            </button>
        }
    };
    let input = chooser.clone();
    let choose = move |_| input.cast::<HtmlElement>().iter().for_each(HtmlElement::click);
    let marked = text.lines().count() <= MOST_MARKED_LINES;
    html! {
        <div class="editor">
            <div class="editor-scroll">
                <div class={classes!("editor-text", (!marked).then_some("plain-text"))}>
                    if marked {
                        <Marks text={text.clone()} problems={problems.clone()} />
                    }
                    <textarea
                        ref={&area} aria-label="Scenario text" aria-invalid={(!lab.state.errors.is_empty()).to_string()}
                        spellcheck="false" autocapitalize="off" value={text} {oninput} {onkeydown} {onclick}
                        onblur={lab.on(|lab| lab.dispatch(Change::Settle))}
                    />
                </div>
            </div>
            <div class="editor-problems" aria-live="polite">
                { refusal.as_ref().map(|refusal| html! { <p class="note bad">{ refusal }</p> }) }
                { problems.iter().map(problem).collect::<Html>() }
            </div>
            <div class="row">
                <button type="button" class="btn small" onclick={choose}>{ "Open a file…" }</button>
                <button type="button" class="btn small" onclick={lab.on(save)}>{ "Save as a file" }</button>
                <button type="button" class="btn small" disabled={finished(&lab).is_none()} onclick={lab.on(save_report)}>
                    { "Save the report" }
                </button>
                <input ref={chooser} type="file" hidden=true onchange={opener(&lab, refusal.setter())} />
            </div>
        </div>
    }
}

/// The run of the text as it stands.
fn finished(lab: &Lab) -> Option<&Run> {
    lab.focus.as_ref().filter(|_| lab.state.errors.is_empty() && lab.progress.is_none()).map(|focus| &*focus.run)
}

/// The text's errors, or if it has none, the warnings of its run; each with its tone.
fn problems(lab: &Lab, of_lesson: Vec<Diagnostic>) -> Vec<(&'static str, Diagnostic)> {
    match finished(lab) {
        Some(run) => {
            let report = run.report();
            let failed = report.expectations.iter().filter(|outcome| !outcome.ok).map(|outcome| {
                let message = format!("this expectation fails: {}", outcome.actual);
                Diagnostic { line: outcome.line, column: 1, length: 2, message }
            });
            let warnings = report.warnings.iter().cloned().chain(failed).chain(of_lesson);
            warnings.take(limits::ERRORS).map(|it| ("warn", it)).collect()
        }
        None => lab.state.errors.iter().map(|error| ("bad", error.clone())).collect(),
    }
}

/// The numbers and times of the timed lines, while the run is that of the text.
fn timed_lines(lab: &Lab) -> Vec<(u32, isrlab_engine::Time)> {
    let Some(scenario) = lab.state.scenario.as_ref().filter(|_| lab.state.errors.is_empty()) else { return Vec::new() };
    let steps = scenario.spec.steps.iter().map(|step| (step.line, step.at));
    let notes = scenario.notes.iter().map(|note| (note.line, note.at));
    steps.chain(notes).chain(scenario.expectations.iter().map(|it| (it.line, it.at))).collect()
}

fn go_to_caret(lab: &Lab, area: &HtmlTextAreaElement) {
    let caret = area.selection_start().ok().flatten().unwrap_or(0) as usize;
    let line = area.value().encode_utf16().take(caret).filter(|&unit| unit == u16::from(b'\n')).count() as u32 + 1;
    if let Some((_, at)) = timed_lines(lab).into_iter().find(|&(number, _)| number == line) {
        lab.player.pause();
        lab.player.seek(at);
    }
}

/// A line's text before, under and after a diagnostic.
fn split<'a>(line: &'a str, problem: &Diagnostic) -> [&'a str; 3] {
    let byte = |chars: u32| line.char_indices().nth(chars as usize).map_or(line.len(), |(byte, _)| byte);
    let first = problem.column.saturating_sub(1);
    let (from, to) = (byte(first), byte(first.saturating_add(problem.length.max(1))));
    [&line[..from], &line[from..to], &line[to..]]
}

fn select(area: &NodeRef, problem: &Diagnostic) {
    let Some(area) = area.cast::<HtmlTextAreaElement>() else { return };
    let (text, units) = (area.value(), |text: &str| text.encode_utf16().count() as u32);
    let mut lines = text.split_inclusive('\n');
    let earlier: u32 = lines.by_ref().take(problem.line.saturating_sub(1) as usize).map(units).sum();
    let [before, word, _] = split(lines.next().unwrap_or_default(), problem).map(units);
    let _ = area.set_selection_range(earlier + before, earlier + before + word).and_then(|()| area.focus());
}

#[derive(Properties, PartialEq)]
struct MarksProps {
    text: AttrValue,
    problems: Vec<(&'static str, Diagnostic)>,
}

/// An unseen copy of the text behind the real one, to carry the line numbers and the marks.
#[component]
fn Marks(MarksProps { text, problems }: &MarksProps) -> Html {
    let lab = use_lab();
    let timed = timed_lines(&lab);
    let current = use_watch(&lab.player, move |player| {
        let past = timed.iter().filter(|&&(_, at)| at <= player.time());
        past.max_by_key(|&&(line, at)| (at, line)).map(|&(line, _)| line)
    });
    let line = |(line, number): (&str, u32)| match problems.iter().find(|(_, problem)| problem.line == number) {
        Some((tone, problem)) => {
            let [before, word, after] = split(line, problem);
            html! { <div class={classes!("marked", *tone)}>{ before }<mark>{ word }</mark>{ after }</div> }
        }
        None => html! { <div class={(current == Some(number)).then_some("marked info")}>{ line }</div> },
    };
    html! { <div class="editor-marks" aria-hidden="true">{ text.split('\n').zip(1..).map(line).collect::<Html>() }</div> }
}

fn file_name(lab: &Lab) -> String {
    let title = lab.state.scenario.as_ref().and_then(|it| it.title.as_deref()).unwrap_or_default().to_ascii_lowercase();
    let words: Vec<&str> =
        title.split(|it: char| !it.is_ascii_alphanumeric()).filter(|it| !it.is_empty()).take(8).collect();
    if words.is_empty() { "scenario".to_owned() } else { words.join("-") }
}

fn save(lab: &Lab) {
    browser::download(&(file_name(lab) + ".isr"), "application/octet-stream", lab.state.text.as_bytes());
}

/// What `isrlab run --json` prints.
fn save_report(lab: &Lab) {
    if let Some(run) = finished(lab) {
        browser::download(&(file_name(lab) + ".json"), "application/json", run.report().to_json().as_bytes());
    }
}

fn opener(lab: &Lab, refusal: UseStateSetter<Option<String>>) -> Callback<Event> {
    let lab = lab.clone();
    Callback::from(move |event: Event| {
        let input: HtmlInputElement = event.target_unchecked_into();
        let Some(file) = input.files().and_then(|files| files.get(0)) else { return };
        // So that the same file can be chosen again.
        input.set_value("");
        let (lab, refusal, name) = (lab.clone(), refusal.clone(), file.name());
        if file.size() > limits::TEXT as f64 {
            return refusal.set(Some(format!("{name} is over the limit of {} MiB of text.", limits::TEXT >> 20)));
        }
        let read = move |bytes: Option<Vec<u8>>| match bytes.map(String::from_utf8) {
            Some(Ok(text)) => {
                refusal.set(None);
                lab.open(text, None);
            }
            Some(Err(_)) => refusal.set(Some(format!("{name} is not UTF-8 text."))),
            None => refusal.set(Some(format!("{name} could not be read."))),
        };
        browser::read_file(file, read.into());
    })
}
