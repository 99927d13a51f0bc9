//! The timeline: the whole run as lanes, a playhead to scrub, and the timed lines to drag.

use isrlab_analysis::words;
use isrlab_engine::{MILLISECOND, SECOND, Time};
use isrlab_scene::{Focus, Point, Subject, TimeAxis};
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlInputElement};
use yew::prelude::*;

use crate::picture::corner;
use crate::{Pick, Player, Shared, is_large, picture, use_size, use_watch};

/// How far the pointer must move before a press on a timed line becomes a drag.
const SLOP: i32 = 4;

/// What the reader asks for the timed line with this number.
#[derive(Clone, Copy, PartialEq)]
pub enum StepEdit {
    /// Sent all through a drag; `more` is false for the first of one.
    Move {
        line: u32,
        to: Time,
        more: bool,
    },
    Remove(u32),
    /// Its menu, at this place in the window.
    Menu(u32, Point),
}

#[derive(Properties, PartialEq)]
pub struct Props {
    pub focus: Shared<Focus>,
    pub player: Player,
    /// Hides what comes after this time, and keeps the reader from scrubbing there.
    #[prop_or_default]
    pub veil: Option<Time>,
    /// Without it, a click on a timed line goes to just before it.
    #[prop_or_default]
    pub onedit: Option<Callback<StepEdit>>,
    /// Draws other lanes than the partition's, at a width.
    #[prop_or_default]
    pub lanes: Option<Callback<i32, isrlab_scene::Timeline>>,
}

#[derive(Clone, Copy)]
enum Gesture {
    None,
    Scrub { resume: bool },
    Step { line: u32, from_x: i32, from: Time, at: Point, moved: bool },
}

#[component]
pub fn Timeline(Props { focus, player, veil, onedit, lanes }: &Props) -> Html {
    let node = use_node_ref();
    let (width, _) = use_size(&node);
    let gesture = use_memo((), |()| std::cell::Cell::new(Gesture::None));
    let dropped_at = use_memo((), |()| std::cell::Cell::new(None));
    let onpick =
        use_callback((focus.clone(), player.clone(), onedit.clone()), |pick: Pick, (focus, player, onedit)| {
            match (pick.subject, onedit) {
                (Subject::Step(line), Some(onedit)) => onedit.emit(StepEdit::Menu(line, pick.at)),
                (Subject::Step(line), None) => player.seek(time_of(focus, line) - SECOND / 2),
                _ => {}
            }
        });
    let drawn = use_memo((focus.clone(), width, *veil, lanes.clone()), |(focus, width, veil, lanes)| {
        lanes.as_ref().map_or_else(|| isrlab_scene::timeline(focus, *width, *veil), |lanes| lanes.emit(*width))
    });
    let isrlab_scene::Timeline { scene, axis } = (*drawn).clone();
    let last = veil.unwrap_or(axis.end);
    let gestures = Shared::new(Gestures {
        focus: focus.clone(),
        player: player.clone(),
        onedit: onedit.clone(),
        node: node.clone(),
        gesture,
        dropped_at,
        axis,
        last,
    });
    let on = |handle: fn(&Gestures, &PointerEvent)| {
        let gestures = gestures.clone();
        Callback::from(move |event| handle(&gestures, &event))
    };
    let (clicked, keyed) = (gestures.clone(), gestures.clone());
    html! {
        <div
            ref={node}
            class={if onedit.is_some() { "timeline editable" } else { "timeline" }}
            onpointerdown={on(Gestures::press)}
            onpointermove={on(Gestures::drag)}
            onpointerup={on(Gestures::release)}
            onpointercancel={on(Gestures::release)}
            onclick={move |_| clicked.click()}
            onkeydown={move |event| keyed.key(&event)}
        >
            if width > 0 {
                { picture(scene, "scene", Some(&onpick)) }
                <Scrubber {player} {last} />
                <Playhead {player} {axis} />
            }
        </div>
    }
}

fn time_of(focus: &Focus, line: u32) -> Time {
    focus.spec().steps.iter().find(|step| step.line == line).map_or(0, |step| step.at)
}

/// The timed line that an event is aimed at, and its element.
fn step_at(event: &Event) -> Option<(u32, Element)> {
    let element = event.target_dyn_into::<Element>()?.closest("[data-line]").ok()??;
    Some((element.get_attribute("data-line")?.parse().ok()?, element))
}

/// What the pointer and the keys act on.
struct Gestures {
    focus: Shared<Focus>,
    player: Player,
    onedit: Option<Callback<StepEdit>>,
    node: NodeRef,
    gesture: std::rc::Rc<std::cell::Cell<Gesture>>,
    /// Where the flag that is being dragged will go, if it does not go there at once.
    dropped_at: std::rc::Rc<std::cell::Cell<Option<Time>>>,
    axis: TimeAxis,
    last: Time,
}

impl Gestures {
    fn press(&self, event: &PointerEvent) {
        self.gesture.set(Gesture::None);
        let Some(root) = self.node.cast::<Element>().filter(|_| event.button() == 0) else { return };
        match step_at(event) {
            Some(_) if self.onedit.is_none() => return,
            Some((line, element)) => {
                let (from_x, from) = (event.client_x(), time_of(&self.focus, line));
                self.gesture.set(Gesture::Step { line, from_x, from, at: corner(&element), moved: false });
            }
            None => {
                self.gesture.set(Gesture::Scrub { resume: self.player.playing() });
                self.player.pause();
                // A finger may only be passing on its way down the page.
                if event.pointer_type() != "touch" {
                    self.drag(event);
                }
            }
        }
        let _ = root.set_pointer_capture(event.pointer_id());
    }

    fn drag(&self, event: &PointerEvent) {
        match self.gesture.get() {
            Gesture::Scrub { .. } => {
                let left = self.node.cast::<Element>().map_or(0, |root| corner(&root).x);
                self.player.seek(self.axis.time_at(event.client_x() - left).min(self.last));
            }
            Gesture::Step { line, from_x, from, at, moved } if event.buttons() != 0 => {
                let shift = event.client_x() - from_x;
                if moved || shift.abs() > SLOP {
                    self.gesture.set(Gesture::Step { line, from_x, from, at, moved: true });
                    let grain = if self.axis.end > 200 * SECOND { SECOND } else { SECOND / 2 };
                    let to = self.axis.time_at(self.axis.x_of(from) + shift);
                    let to = (to + grain / 2) / grain * grain;
                    // An edit takes a large run away, and the timeline with it. So the flag moves when it is let go.
                    match is_large(self.focus.spec()) {
                        true => self.show_flag_at(line, to),
                        false => self.move_step(line, to, moved),
                    }
                }
            }
            _ => {}
        }
    }

    fn show_flag_at(&self, line: u32, at: Time) {
        let flag =
            self.node.cast::<Element>().and_then(|root| root.query_selector(&format!("[data-line='{line}']")).ok()?);
        flag.inspect(|flag| drop(flag.set_attribute("transform", &format!("translate({} 0)", self.axis.x_of(at)))));
        self.dropped_at.set(Some(at));
    }

    fn release(&self, event: &PointerEvent) {
        if let (Gesture::Step { line, .. }, Some(to)) = (self.gesture.get(), self.dropped_at.take()) {
            self.move_step(line, to, false);
        }
        if let Gesture::Scrub { resume } = self.gesture.get() {
            if event.type_() == "pointerup" {
                self.drag(event);
            }
            self.gesture.set(Gesture::None);
            if resume {
                self.player.play();
            }
        }
    }

    /// The captured pointer's click comes here and not to the timed line.
    fn click(&self) {
        if let Gesture::Step { line, at, moved: false, .. } = self.gesture.replace(Gesture::None) {
            self.edit(StepEdit::Menu(line, at));
        }
    }

    fn key(&self, event: &KeyboardEvent) {
        let Some((line, _)) = step_at(event).filter(|_| self.onedit.is_some()) else { return };
        match event.key().as_str() {
            "ArrowLeft" => self.move_step(line, time_of(&self.focus, line) - SECOND, event.repeat()),
            "ArrowRight" => self.move_step(line, time_of(&self.focus, line) + SECOND, event.repeat()),
            "Delete" | "Backspace" => {
                focus_playhead(event);
                self.edit(StepEdit::Remove(line));
            }
            _ => return,
        }
        event.prevent_default();
        event.stop_propagation();
    }

    fn move_step(&self, line: u32, to: Time, more: bool) {
        self.edit(StepEdit::Move { line, to: to.clamp(0, self.axis.end), more });
    }

    fn edit(&self, edit: StepEdit) {
        if let Some(onedit) = &self.onedit {
            onedit.emit(edit);
        }
    }
}

#[derive(Properties, PartialEq)]
struct ScrubberProps {
    player: Player,
    last: Time,
}

/// The playhead for keyboards and screen readers. It is unseen; the playhead shows its focus.
#[component]
fn Scrubber(ScrubberProps { player, last }: &ScrubberProps) -> Html {
    let now =
        use_watch(player, |player| if player.playing() { player.time() / SECOND * SECOND } else { player.time() });
    let scrubbed = player.clone();
    let oninput = move |event: InputEvent| {
        scrubbed.pause();
        scrubbed.seek(event.target_unchecked_into::<HtmlInputElement>().value_as_number() as Time * MILLISECOND);
    };
    html! {
        <input
            type="range" class="sr-only" aria-label="Playhead" aria-valuetext={words::clock(now)} step="any" min="0"
            max={(last / MILLISECOND).to_string()} value={(now / MILLISECOND).to_string()} {oninput}
        />
    }
}

#[derive(Properties, PartialEq)]
struct PlayheadProps {
    player: Player,
    axis: TimeAxis,
}

#[component]
fn Playhead(PlayheadProps { player, axis }: &PlayheadProps) -> Html {
    let axis = *axis;
    let x = use_watch(player, move |player| axis.x_of(player.time()));
    let line = format!("M0 {}V{}", axis.top, axis.bottom + 3);
    html! {
        <svg class="playhead" aria-hidden="true">
            <g transform={format!("translate({x})")}>
                <path d={line.clone()} /><path d={line} /><circle cy={(axis.top - 1).to_string()} r="5" />
            </g>
        </svg>
    }
}

/// Keeps the keyboard's focus in the timeline when the flag that has it is about to go.
fn focus_playhead(event: &Event) -> Option<()> {
    let timeline = event.target_dyn_into::<Element>()?.closest(".timeline").ok()??;
    timeline.query_selector("input").ok()??.unchecked_into::<HtmlInputElement>().focus().ok()
}
