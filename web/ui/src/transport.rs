//! Play, pause, step, speed and the clock.

use isrlab_analysis::words;
use isrlab_engine::MILLISECOND;
use web_sys::HtmlSelectElement;
use yew::prelude::*;

use crate::{Icon, Player, use_watch};

/// In percent, with their names.
const SPEEDS: [(u32, &str); 10] = [
    (2, "0.02×"),
    (10, "0.1×"),
    (25, "0.25×"),
    (50, "0.5×"),
    (100, "1×"),
    (200, "2×"),
    (500, "5×"),
    (1000, "10×"),
    (2000, "20×"),
    (5000, "50×"),
];

#[derive(Properties, PartialEq)]
pub struct Props {
    pub player: Player,
    /// More buttons, for the far end of the row.
    #[prop_or_default]
    pub children: Html,
}

#[component]
pub fn Transport(Props { player, children }: &Props) -> Html {
    let (playing, ended, speed) = use_watch(player, |player| (player.playing(), player.ended(), player.speed()));
    let (icon, label) = match (playing, ended) {
        (true, _) => ("pause", "Pause"),
        (false, true) => ("replay", "Replay"),
        (false, false) => ("play", "Play"),
    };
    let on = |act: fn(&Player)| {
        let player = player.clone();
        Callback::from(move |_: MouseEvent| act(&player))
    };
    let step = |icon: &'static str, label: &'static str, onclick: Callback<MouseEvent>| {
        html! { <button type="button" class="btn square" aria-label={label} title={label} {onclick}><Icon name={icon} /></button> }
    };
    let chooser = player.clone();
    let onchange = move |event: Event| {
        let index = event.target_unchecked_into::<HtmlSelectElement>().selected_index();
        chooser.set_speed(SPEEDS.get(index as usize).map_or(100, |speed| speed.0));
    };
    let chosen = SPEEDS.iter().rposition(|&(percent, _)| percent <= speed).unwrap_or(0);
    html! {
        <div class="transport">
            { step("previous", "Previous event", on(|player| player.step(false))) }
            <button type="button" class="btn primary play" onclick={on(Player::toggle)}>
                <Icon name={icon} /><span>{ label }</span>
            </button>
            { step("next", "Next event", on(|player| player.step(true))) }
            if !player.stepwise() {
                <select class="btn" aria-label="Speed" {onchange}>
                    for (index, (_, name)) in SPEEDS.into_iter().enumerate() {
                        <option selected={index == chosen}>{ name }</option>
                    }
                </select>
            }
            <Clock {player} />
            <div class="transport-more">{ children.clone() }</div>
        </div>
    }
}

#[derive(Properties, PartialEq)]
struct ClockProps {
    player: Player,
}

#[component]
fn Clock(ClockProps { player }: &ClockProps) -> Html {
    let tenth = 100 * MILLISECOND;
    let (tenths, end, wall_clock) =
        use_watch(player, move |player| (player.time() / tenth, player.end(), player.wall_clock(player.time())));
    let (elapsed, end) = (words::clock(tenths * tenth), words::clock(end));
    // Timed lines count from the start, so that count stays in sight beside the time of day.
    let (now, aside) = wall_clock.map_or((elapsed.clone(), String::new()), |time| (time, format!(" · {elapsed}")));
    html! {
        <span class="clock">
            { ticking(html! { <b>{ &now }</b> }, &now) }
            <span class="clock-rest">
                if !aside.is_empty() {
                    { ticking(html! { <span>{ &aside }</span> }, &aside) }
                }
                { " / " }{ end.trim_end_matches(".0") }
            </span>
        </span>
    }
}

/// Lays `element` over room for its `text`, so that a new digit does not have the whole page laid out again.
fn ticking(element: Html, text: &str) -> Html {
    let room: String = text.chars().map(|letter| if letter.is_ascii_digit() { '0' } else { letter }).collect();
    html! { <span class="ticking" data-room={room}>{ element }</span> }
}
