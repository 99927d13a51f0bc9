//! A figure that plays the same faults under two configurations, on one clock. Its controls change side B.

use isrlab_analysis::comparison::differences;
use isrlab_scenario::link::Link;
use isrlab_scenario::{Override, parse_with};
use isrlab_ui::{Counts, Focus, Outcomes, Settings, Shared, Timeline, Verdict, use_focus, use_player, use_run};
use yew::prelude::*;

use crate::announcer::Announcer;
use crate::figure::{Props, captions, progress_bar};

#[component]
pub fn Comparison(props: &Props) -> Html {
    let Props { text, host, .. } = props;
    // What side B changes, once the reader has moved a control.
    let chosen = use_state_eq(|| None::<Vec<Override>>);
    let refusal = use_state_eq(|| None::<String>);
    let overrides = chosen.as_ref().unwrap_or(&props.compare);
    let (a, progress_of_a) = use_side(props, Vec::new());
    let (b, progress_of_b) = use_side(props, overrides.clone());
    let longer = a.as_ref().zip(b.as_ref()).map(|(a, b)| if b.run.end() > a.run.end() { b } else { a });
    let player = &use_player(longer);
    host.player.get_or_init(|| player.clone());

    let progress = progress_bar(progress_of_a.or(progress_of_b));
    let (Some(a), Some(b), Some(longer)) = (&a, &b, longer) else { return progress };
    let onchange = {
        let (text, overrides, choose, refuse) = (text.clone(), overrides.clone(), chosen.setter(), refusal.setter());
        move |(key, value): (&str, String)| {
            let mut overrides = overrides.clone();
            overrides.retain(|it| it.key != key);
            overrides.push(Override::new(key, &value));
            let error = parse_with(&text, &overrides).err().and_then(|errors| errors.into_iter().next());
            if error.is_none() {
                choose.set(Some(overrides));
            }
            refuse.set(error.map(|error| error.message));
        }
    };
    let (choose, refuse) = (chosen.setter(), refusal.setter());
    let reset = move |_| {
        choose.set(None);
        refuse.set(None);
    };
    let side = |name: &'static str, about: String, focus: &Shared<Focus>| {
        html! {
            <section class="side" aria-label={format!("Side {name}")}>
                <p class="side-name info"><b class="badge">{ name }</b><span class="mono">{ about }</span></p>
                { props.stage(focus, player, Vec::new(), None) }
                if props.shows("caption") {
                    { captions(focus, player, Html::default()) }
                }
                <div class="deck">
                    if props.shows("timeline") {
                        <Timeline {focus} {player} />
                    }
                    if props.shows("counts") {
                        <Counts {focus} {player} />
                    }
                    if props.shows("verdict") {
                        <Verdict {focus} />
                    }
                </div>
            </section>
        }
    };
    let compare: Vec<_> = overrides.iter().map(|it| (it.key.clone(), it.value.clone())).collect();
    let [in_a, in_b] = differences(a.spec(), b.spec(), overrides).map(|settings| settings.join(" "));
    let link = Link { text: text.to_string(), compare, ..Link::default() };
    let body = html! {
        <>
            <div class="deck">{ props.transport(player, chosen.is_some().then(|| reset.into()), "view=compare", link) }</div>
            { side("A", in_a, a) }
            { side("B", in_b, b) }
            if props.shows("outcomes") {
                <div class="knobs"><Outcomes a={Some(a.clone())} b={progress_of_b.is_none().then(|| b.clone())} /></div>
            }
            if !props.controls.is_empty() {
                <div class="knobs" role="group" aria-label="Settings of side B">
                    <Settings focus={b} keys={props.controls.clone()} {onchange} />
                    if let Some(refusal) = &*refusal {
                        <p class="note warn" role="alert">{ "Not changed: " }{ isrlab_ui::quoting(refusal) }</p>
                    }
                </div>
            }
            { progress }
            <Announcer focus={longer} {player} {host} />
        </>
    };
    props.frame(a, body)
}

/// The run of the figure's scenario under `overrides`, and the progress of computing it.
#[hook]
fn use_side(props: &Props, overrides: Vec<Override>) -> (Option<Shared<Focus>>, Option<u8>) {
    let parsed = use_memo((props.text.clone(), overrides), |(text, overrides)| {
        parse_with(text, overrides).ok().map(Shared::new)
    });
    let partition = parsed.as_ref().as_ref().map(|scenario| props.partition_in(scenario)).unwrap_or_default();
    let computed = use_run((*parsed).clone());
    (use_focus(computed.run, partition), computed.progress)
}
