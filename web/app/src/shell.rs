//! The frame round every view: the header, and what is shown in place of a link that cannot be opened.

use gloo_timers::callback::Timeout;
use isrlab_scene::SCENES;
use isrlab_ui::Icon;
use yew::prelude::*;

use crate::browser;
use crate::dialog::Dialog;
use crate::lab::{Lab, use_lab, use_new_lab};
use crate::registry::{self, ACTIONS, Entry, VIEWS};

#[component]
pub fn Shell() -> Html {
    let lab = use_new_lab();
    crate::address::use_address(&lab);
    let state = &lab.state;
    let tab = |view: &'static Entry| {
        let current = (view.id == state.view).then_some("page");
        html! { <button type="button" aria-current={current} onclick={lab.on(|lab| lab.show(view.id))}>{ view.label }</button> }
    };
    let view = match state.bad_link.filter(|_| state.view == registry::SANDBOX) {
        Some(error) => html! {
            <div class="notice card" role="alert">
                <h1>{ "This link cannot be opened" }</h1>
                <p class="sentence">{ format!("{error}.") }</p>
                <p>
                    <button type="button" class="btn primary" onclick={lab.on(|lab| lab.open(SCENES[0].1, None))}>
                        { "Play the opening scene instead" }
                    </button>
                </p>
            </div>
        },
        None => registry::find(VIEWS, state.view).map(|view| (view.render)()).unwrap_or_default(),
    };
    html! {
        <ContextProvider<Lab> context={lab.clone()}>
            <header class="top">
                <span class="brand">{ "isrlab" }</span>
                <nav aria-label="Views">{ VIEWS.iter().map(tab).collect::<Html>() }</nav>
                <div class="top-actions">
                    <button type="button" class="btn quiet square" aria-label="Switch between light and dark" onclick={switch_theme}>
                        <Icon name="theme" />
                    </button>
                    { ACTIONS.iter().map(|action| action()).collect::<Html>() }
                </div>
            </header>
            <main class="view"><crate::lessons::Glossary>{ view }</crate::lessons::Glossary></main>
        </ContextProvider<Lab>>
    }
}

fn switch_theme(_: MouseEvent) {
    let Some(root) = browser::document().document_element() else { return };
    let system = || browser::window().match_media("(prefers-color-scheme: dark)").ok().flatten();
    let is_dark =
        root.get_attribute("data-theme").map_or_else(|| system().is_some_and(|it| it.matches()), |it| it == "dark");
    let theme = if is_dark { "light" } else { "dark" };
    let _ = root.set_attribute("data-theme", theme);
    browser::store("isrlab.1.theme", theme);
}

#[derive(Clone, PartialEq)]
enum Copying {
    Idle,
    Done,
    /// The browser refused, so the reader must copy this link by hand.
    Refused(String),
    TooLarge,
}

#[component]
pub fn CopyLink() -> Html {
    let lab = use_lab();
    let copying = use_state_eq(|| Copying::Idle);
    let setter = copying.setter();
    use_effect_with(*copying == Copying::Done, move |&done| {
        let timer = done.then(|| Timeout::new(2_000, move || setter.set(Copying::Idle)));
        move || drop(timer)
    });
    let setter = copying.setter();
    let onclick = lab.on(move |lab| {
        let Some(link) = lab.link() else { return setter.set(Copying::TooLarge) };
        let (setter, shown) = (setter.clone(), link.clone());
        let done = move |copied| setter.set(if copied { Copying::Done } else { Copying::Refused(shown.clone()) });
        browser::copy(link, done.into());
    });
    let setter = copying.setter();
    let onclose = move |()| setter.set(Copying::Idle);
    let help = match &*copying {
        Copying::Refused(link) => {
            Some(html! { <textarea class="mono" rows="6" readonly=true aria-label="Link" value={link.clone()} /> })
        }
        Copying::TooLarge => {
            Some(html! { <p>{ "This scenario is too large for a link. Save it as a file from the Scenario tab." }</p> })
        }
        _ => None,
    };
    html! {
        <>
            <button type="button" class="btn primary copy-link" aria-live="polite" disabled={lab.state.bad_link.is_some()} {onclick}>
                { if *copying == Copying::Done { "Copied" } else { "Copy link" } }
            </button>
            if let Some(help) = help {
                <Dialog title="Share this scenario" {onclose}>{ help }</Dialog>
            }
        </>
    }
}
