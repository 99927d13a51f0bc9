//! The stage: the partition at the playhead. What moves has a layer of its own, and the rest is redrawn only on change.

use std::cell::RefCell;

use isrlab_analysis::Cursor;
use isrlab_engine::{Flight, Time};
use isrlab_scenario::Detail;
use isrlab_scene::{Focus, Messages, Options, Scene, Subject, TRAIL};
use yew::prelude::*;

use crate::picture::Layer;
use crate::{Message, Pick, Player, Shared, use_size, use_watch};

#[derive(Clone, Properties, PartialEq)]
pub struct Props {
    pub focus: Shared<Focus>,
    pub player: Player,
    #[prop_or_default]
    pub highlight: Vec<Subject>,
    /// What to draw. Without it, what the scenario's `draw` lines choose, or else everything.
    #[prop_or_default]
    pub detail: Option<Detail>,
    /// Whether to show the buttons for faults. They report through `onpick`.
    #[prop_or_default]
    pub buttons: bool,
    /// Whether to grow into the height that its parent, a flex column, has to spare.
    #[prop_or_default]
    pub fill: bool,
    /// Whether to draw only the brokers and their logs, which takes about two thirds of the height.
    #[prop_or_default]
    pub replicas_alone: bool,
    /// Whether to draw handshakes and idle polls too.
    #[prop_or_default]
    pub every_message: bool,
    /// Without it only messages can be picked, and the stage explains them itself.
    #[prop_or_default]
    pub onpick: Option<Callback<Pick>>,
}

/// The picture of a standby and of backups is seldom needed, and so its code loads on demand.
#[component]
pub fn Stage(props: &Props) -> Html {
    let (focus, detail) = (props.focus.clone(), props.detail);
    let shows_sites =
        move |player: &Player| focus.shows_sites(detail.unwrap_or_else(|| focus.detail_at(player.time())));
    let (shows_sites, stage) = (use_watch(&props.player, shows_sites), props.clone());
    if shows_sites && !props.replicas_alone {
        return crate::lazy!(extras::sites, |stage: Props| {
            let painter = Painter {
                draw: |focus, cursor, options, _| isrlab_scene::draw_sites(focus, cursor, options),
                height: |focus, width, wanted, _| isrlab_scene::sites_height(focus, width, wanted),
            };
            html! { <Painted {stage} {painter} /> }
        });
    }
    let draw = if props.replicas_alone { isrlab_scene::replicas } else { isrlab_scene::stage };
    html! { <Painted {stage} painter={Painter { draw, height: isrlab_scene::stage_height }} /> }
}

struct Painter {
    draw: fn(&Focus, &Cursor, &Options, Detail) -> Scene,
    /// At a width, with a height that is wanted.
    height: fn(&Focus, i32, i32, Detail) -> i32,
}

#[derive(Properties)]
struct PaintedProps {
    stage: Props,
    painter: Painter,
}

/// The painter follows from the rest.
impl PartialEq for PaintedProps {
    fn eq(&self, other: &Self) -> bool {
        self.stage == other.stage
    }
}

#[component]
fn Painted(PaintedProps { stage: props, painter }: &PaintedProps) -> Html {
    let Props { focus, player, .. } = props;
    let node = use_node_ref();
    let (width, height) = use_size(&node);
    let (now, speed, playing) = use_watch(player, |player| (player.time(), player.speed(), player.playing()));
    let cursor = Shared(use_memo(Shared(focus.run.clone()), |run| RefCell::new(Cursor::new(run.0.clone()))));
    let opened = use_state(|| None::<Opened>);
    let needs = (cursor.clone(), props.onpick.clone(), player.clone(), opened.setter());
    let onpick = use_callback(needs, |pick: Pick, (cursor, onpick, player, open)| {
        let flight = cursor.borrow().flights().iter().rfind(|&it| pick.subject == it.into()).cloned().map(Shared::new);
        match (onpick, flight) {
            (Some(onpick), flight) => onpick.emit(Pick { flight, ..pick }),
            (None, Some(flight)) => {
                player.pause();
                open.set(Some(Opened { flight, shown_at: player.time(), picked_at: player.time() }));
            }
            (None, None) => {}
        }
    });
    if opened.as_ref().is_some_and(|opened| playing || opened.shown_at != now) {
        opened.set(None);
    }

    let detail = props.detail.unwrap_or_else(|| focus.detail_at(now));
    let picture = (width > 0).then(|| {
        let mut highlight = props.highlight.clone();
        highlight.extend(opened.as_ref().map(|opened| Subject::from(&*opened.flight)));
        let messages = match props.every_message || opened.is_some() {
            true => Messages::All,
            false if player.stepwise() && playing => Messages::None,
            false => Messages::Main,
        };
        let mut trail = TRAIL * Time::from(speed) / 100;
        let mut cursor = cursor.borrow_mut();
        focus.seek(&mut cursor, now, trail);
        // On a quick message that was stepped to, the picture is exact, so that no earlier one stands in its place.
        let is_stepped_to =
            |it: &Flight| now <= it.arrives && it.arrives - it.sent < trail && highlight.contains(&it.into());
        if !highlight.is_empty() && cursor.flights().iter().any(is_stepped_to) {
            trail = 0;
        }
        let height = if props.fill { height.max(1) } else { 0 };
        let options = Options { now, trail, width, height, buttons: props.buttons, messages };
        let mut scene = (painter.draw)(focus, &cursor, &options, detail);
        scene.highlight(&highlight);
        let Scene { width, height, mut groups, summary } = scene;
        let least = match props.fill && !props.replicas_alone {
            true => (painter.height)(focus, width, 1, detail),
            false => height,
        };
        let moving = groups.split_off(groups.partition_point(|group| !group.moves()));
        let (size, only_messages) = ((width, height), props.onpick.is_none());
        let class = if playing && speed <= 200 { "scene gliding" } else { "scene" };
        html! {
            <>
                <svg aria-hidden="true" width="1" height={least.to_string()} />
                <div {class} role="group" aria-label={summary}>
                    <Layer {groups} {size} onpick={&onpick} {only_messages} />
                    <Layer groups={moving} {size} onpick={&onpick} {only_messages} />
                </div>
            </>
        }
    });
    html! {
        <div ref={node} class={classes!("stage", props.fill.then_some("fill"), props.replicas_alone.then_some("alone"))}>
            { picture }
            { message_card(focus, player, &opened) }
        </div>
    }
}

/// A message that the stage explains. Its card stays up for as long as the playhead stays put.
#[derive(Clone)]
struct Opened {
    flight: Shared<Flight>,
    shown_at: Time,
    /// Where closing the card returns to, which in a lesson is the step.
    picked_at: Time,
}

/// Shows this message on the card, or closes it.
type Show = Callback<Option<Shared<Flight>>>;

fn message_card(focus: &Shared<Focus>, player: &Player, opened: &UseStateHandle<Option<Opened>>) -> Html {
    let Some(Opened { flight, picked_at, .. }) = (**opened).clone() else { return Html::default() };
    let (player, opened) = (player.clone(), opened.clone());
    let show = Callback::from(move |flight: Option<Shared<Flight>>| {
        player.seek(flight.as_ref().map_or(picked_at, |flight| flight.sent.midpoint(flight.arrives)));
        opened.set(flight.map(|flight| Opened { flight, shown_at: player.time(), picked_at }));
    });
    let message = crate::lazy!(extras::message, |focus: Shared<Focus>, flight: Shared<Flight>, show: Show| {
        html! { <Message {focus} {flight} onshow={show.reform(Some)} /> }
    });
    html! {
        <section class="card message-card" aria-label="Message">
            <button type="button" class="btn small quiet" onclick={show.reform(|_| None)}>{ "Close" }</button>
            { message }
        </section>
    }
}
