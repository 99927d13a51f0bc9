//! The Embed button. What its dialog holds is a script of the figure's, loaded when it first opens.

use isrlab_engine::MILLISECOND;
use isrlab_ui::lazy;
use yew::prelude::*;

use crate::dialog::Dialog;
use crate::lab::use_lab;
use crate::scripted::Scripted;

#[component]
pub fn EmbedButton() -> Html {
    let lab = use_lab();
    let open = use_state_eq(|| false);
    let (opener, closer) = (open.setter(), open.setter());
    let onclick = lab.on(move |lab| {
        lab.player.pause();
        opener.set(true);
    });
    let onclose = Callback::from(move |()| closer.set(false));
    html! {
        <>
            <button type="button" class="btn" aria-haspopup="dialog" disabled={lab.figure().is_none()} {onclick}>
                { "Embed" }
            </button>
            if *open {
                { lazy!(extras::embed, |onclose: Callback<()>| html! { <EmbedDialog {onclose} /> }) }
            }
        </>
    }
}

#[derive(Properties, PartialEq)]
pub struct Props {
    /// Opens the dialog on the export of the sequence diagram of this stretch: `START END [unfolded]`.
    #[prop_or_default]
    pub sequence: Option<String>,
    pub onclose: Callback<()>,
}

#[component]
pub fn EmbedDialog(Props { sequence, onclose }: &Props) -> Html {
    let lab = use_lab();
    // Back may lead to another document while the dialog is open.
    let (opened_in, close) = (*use_memo((), |()| lab.state.entry), onclose.clone());
    use_effect_with(lab.state.entry != opened_in, move |&has_left| {
        if has_left {
            close.emit(());
        }
    });
    let Some(figure) = lab.figure() else {
        return html! { <Dialog title="Embed this scenario" {onclose}><p>{ "Mend the scenario's text first." }</p></Dialog> };
    };
    let at = (figure.at.unwrap_or(0) / MILLISECOND).to_string();
    let compare = (!figure.compare.is_empty()).then(|| crate::compare::as_words(&figure.compare));
    let step = figure.step.map(|step| step.to_string());
    html! {
        <Dialog title="Embed this scenario" {onclose}>
            <Scripted element="isrlab-embedder" script="isrlab/dialog.js">
                <isrlab-embedder
                    scenario={figure.text} at-ms={at} partition={figure.partition} {compare} {step}
                    draw={crate::sandbox::draws_essentials(&lab).then_some("essentials")} sequence={sequence.clone()}
                />
            </Scripted>
        </Dialog>
    }
}
