//! A hunt, a step at a time.

use isrlab_analysis::words::{clock, count};
use isrlab_audit::hunt::{Fault, Hunt, Options};
use isrlab_scenario::Diagnostic;
use serde_json::json;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
pub struct Hunter(Hunt);

#[wasm_bindgen]
impl Hunter {
    /// `kinds` is a comma list of verbs. Throws the scenario's first error.
    #[wasm_bindgen(constructor)]
    pub fn new(text: &str, faults: usize, kinds: &str) -> Result<Hunter, String> {
        let options = Options { faults, kinds: kinds.split(',').filter_map(Fault::named).collect() };
        Hunt::new(text, options).map(Hunter).map_err(|errors| errors.first().map(in_words).unwrap_or_default())
    }

    /// Returns whether the hunt is over.
    pub fn advance(&mut self) -> bool {
        self.0.advance()
    }

    pub fn progress(&self) -> String {
        let text = format!("Trying {}: {} so far", count(self.0.faults(), "fault"), count(self.0.runs(), "run"));
        json!({"percent": self.0.percent(), "text": text}).to_string()
    }

    pub fn finish(self) -> String {
        let outcome = self.0.finish();
        let loss = outcome.loss.as_ref().map(|loss| {
            let step =
                |(at, text, is_fault): &(_, String, bool)| json!({"at": clock(*at), "text": text, "fault": is_fault});
            json!({
                "scenario": loss.scenario,
                "steps": loss.steps.iter().map(step).collect::<Vec<_>>(),
                "at": clock(loss.lost_at),
                "explanation": loss.explanation,
                "fix": loss.fix,
            })
        });
        json!({"headline": outcome.headline(), "tried": outcome.tried, "loss": loss}).to_string()
    }
}

fn in_words(error: &Diagnostic) -> String {
    let place = if error.line > 0 { format!("Line {} of the scenario", error.line) } else { "The scenario".to_owned() };
    format!("{place}: {}.", error.message)
}
