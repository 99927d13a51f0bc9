//! The figure: the shared parts, stacked to suit a column of text.

use isrlab_scenario::link::{self, Link};
use isrlab_scenario::{edit, parse};
use isrlab_ui::{
    Caption, Counts, Focus, Player, Settings, Shared, Stage, Timeline, Transport, Verdict, use_focus, use_player,
    use_run, use_watch,
};
use wasm_bindgen::JsValue;
use yew::prelude::*;

use crate::announcer::Announcer;
use crate::handle::Host;
use crate::question::{self, Answer};

#[derive(Properties, PartialEq)]
pub struct Props {
    pub text: AttrValue,
    pub partition: Option<String>,
    pub controls: Vec<AttrValue>,
    pub show: Vec<AttrValue>,
    /// The address of the full page; empty for no link to it.
    pub app: AttrValue,
    /// Whether the reader has changed the author's text.
    pub edited: bool,
    pub host: Shared<Host>,
}

#[component]
pub fn Figure(props: &Props) -> Html {
    let Props { text, host, .. } = props;
    let parsed = use_memo((text.clone(), props.partition.clone()), |(text, partition)| {
        let scenario = parse(text).ok()?;
        let partition = isrlab_svg::find_partition(&scenario.spec, partition.as_deref()).ok()?;
        Some((Shared::new(scenario), partition))
    });
    let (scenario, partition) = (*parsed).clone().unzip();
    let computed = use_run(scenario);
    let focus = use_focus(computed.run, partition.unwrap_or_default());
    let player = use_player(focus.as_ref());
    host.player.get_or_init(|| player.clone());
    let given = use_state_eq(|| None::<Answer>);
    let watched = focus.clone();
    let ahead = use_watch(&player, move |player| {
        let note = question::upcoming(watched.as_ref()?, player.time())?;
        Some((note.line, note.at, note.at == player.time()))
    });

    let progress = computed.progress.map(|percent| {
        html! { <progress aria-label="Computing the run" max="100" value={percent.to_string()} /> }
    });
    let Some(focus) = focus else { return progress.unwrap_or_default() };
    let shows = |part: &str| props.show.iter().any(|shown| shown == part);
    let ahead = ahead.filter(|_| shows("caption") && shows("transport"));
    let unanswered = ahead.filter(|&(line, ..)| given.is_none_or(|given| given.0 != line)).map(|(_, at, _)| at);
    player.set_stop(unanswered);
    let asking = ahead.and_then(|(line, _, reached)| reached.then_some(line));
    let answerer = given.setter();
    let onanswer = Callback::from(move |answer| answerer.set(Some(answer)));
    let title = focus.run.scenario.title.clone();
    let (editor, original) = (host.clone(), text.clone());
    let onchange = move |(key, value): (&str, String)| editor.emit("edit", edit::set(&original, key, &value).into());
    let resetter = host.clone();
    let buttons = html! {
        <>
            if props.edited {
                <button type="button" class="btn quiet" onclick={move |_| resetter.emit("edit", JsValue::UNDEFINED)}>
                    { "Reset" }
                </button>
            }
            if !props.app.is_empty() {
                <OpenLink app={&props.app} {text} player={&player} />
            }
        </>
    };
    html! {
        <figure aria-label={title.clone().unwrap_or_else(|| "Kafka replication".into())}>
            if let Some(title) = title.filter(|_| shows("title")) {
                <figcaption>{ title }</figcaption>
            }
            if shows("stage") {
                <Stage focus={&focus} player={&player} />
            }
            if shows("caption") {
                <div class="captions">
                    <Caption focus={&focus} player={&player} />
                    { longest_captions(&focus) }
                    { question::questions(&focus, asking, *given, &onanswer) }
                </div>
            }
            <div class="deck">
                if shows("transport") {
                    <Transport player={&player}>{ buttons }</Transport>
                } else {
                    <div class="transport-more">{ buttons }</div>
                }
                if shows("timeline") {
                    <Timeline focus={&focus} player={&player} veil={unanswered} />
                }
                if shows("counts") {
                    <Counts focus={&focus} player={&player} />
                }
            </div>
            <div class="knobs">
                if !props.controls.is_empty() {
                    <Settings focus={&focus} keys={props.controls.clone()} {onchange} />
                }
                if shows("verdict") {
                    <Verdict focus={&focus} />
                }
            </div>
            { progress }
            <Announcer {focus} {player} {host} />
        </figure>
    }
}

/// The captions that could be the tallest, unseen. They hold the room, so that playing never moves the host's page.
fn longest_captions(focus: &Focus) -> Html {
    let unseen = |(headline_weight, detail_weight): (usize, usize)| {
        let length =
            |it: &&isrlab_scene::Caption| it.headline.len() * headline_weight + it.detail.len() * detail_weight;
        let longest = focus.captions.iter().max_by_key(length)?;
        Some(html! {
            <div class="sizer">
                <p class="caption-headline">{ &longest.headline }</p>
                <p class="caption-detail">{ &longest.detail }</p>
            </div>
        })
    };
    [(1, 0), (2, 1), (3, 2), (0, 1)].into_iter().filter_map(unseen).collect()
}

#[derive(Properties, PartialEq)]
struct LinkProps {
    app: AttrValue,
    text: AttrValue,
    player: Player,
}

/// Opens the full page at the moment in view. A click pauses first, which puts that moment in the address.
#[component]
fn OpenLink(LinkProps { app, text, player }: &LinkProps) -> Html {
    let at = use_watch(player, |player| Some(player.time()).filter(|&time| time > 0 && !player.playing()));
    let fragment = link::encode(&Link { text: text.to_string(), at, ..Link::default() });
    let player = player.clone();
    html! {
        <a class="btn quiet open" target="_blank" rel="noopener" href={[app, &*fragment].concat()}
            onclick={move |_| player.pause()}>
            { "Open in isrlab" }
        </a>
    }
}
