//! Arrow and page keys step, as a presenter's clicker sends them; a digit answers; the space bar pauses.

use gloo_events::{EventListener, EventListenerOptions};
use isrlab_ui::Player;
use wasm_bindgen::JsCast;
use web_sys::Element;
use yew::prelude::*;

#[derive(Clone)]
pub struct Keys {
    /// Gets true for Next and false for Back.
    pub onward: Callback<bool>,
    pub onanswer: Callback<usize>,
    /// How many answers are on offer.
    pub choices: usize,
    pub player: Player,
}

#[hook]
pub fn use_keys(keys: Keys) {
    // Replaced while rendering: an effect may come too late for a quick second key.
    let latest = use_mut_ref(|| keys.clone());
    latest.replace(keys);
    use_effect_with((), move |()| {
        let options = EventListenerOptions::enable_prevent_default();
        let listener = EventListener::new_with_options(&crate::browser::window(), "keydown", options, move |event| {
            let keys = latest.borrow().clone();
            if event.dyn_ref().is_some_and(|event| keys.press(event)) {
                event.prevent_default();
            }
        });
        move || drop(listener)
    });
}

impl Keys {
    /// Whether the key was ours.
    fn press(&self, event: &KeyboardEvent) -> bool {
        let target = event.target_dyn_into::<Element>();
        let within = |selector| target.as_ref().is_some_and(|target| matches!(target.closest(selector), Ok(Some(_))));
        if event.alt_key() || event.ctrl_key() || event.meta_key() || within("dialog") {
            return false;
        }
        match event.key().as_str() {
            "ArrowLeft" | "ArrowRight" if within("input, select") => return false,
            "ArrowRight" | "PageDown" => self.onward.emit(true),
            "ArrowLeft" | "PageUp" => self.onward.emit(false),
            " " if !within("button, select, a, [tabindex]") => self.player.toggle(),
            digit => match digit.parse::<usize>() {
                Ok(answer) if (1..=self.choices).contains(&answer) => self.onanswer.emit(answer - 1),
                _ => return false,
            },
        }
        true
    }
}
