//! Prose whose terms a surrounding view may turn into links.

use yew::prelude::*;

/// As a context, it renders the prose of captions and verdicts. Without one, that is plain text.
#[derive(Clone, PartialEq)]
pub struct Gloss(pub Callback<AttrValue, Html>);

#[derive(Properties, PartialEq)]
pub struct Props {
    pub text: AttrValue,
}

#[component]
pub fn Prose(Props { text }: &Props) -> Html {
    match use_context::<Gloss>() {
        Some(Gloss(render)) => render.emit(text.clone()),
        None => html! { {text} },
    }
}
