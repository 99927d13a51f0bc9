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

/// A diagnostic, with the words that it quotes between backticks as code.
pub fn quoting(message: &str) -> Html {
    let (mut parts, mut rest) = (Vec::new(), message);
    while let Some((before, (quoted, after))) = rest.split_once('`').and_then(|it| Some((it.0, it.1.split_once('`')?)))
    {
        parts.push(html! { <>{ before }<code>{ quoted }</code></> });
        rest = after;
    }
    parts.into_iter().chain([rest.into()]).collect()
}
