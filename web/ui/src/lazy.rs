//! A part whose code is downloaded when it is first shown.

use std::any::Any;
use std::pin::Pin;
use std::rc::Rc;
use std::task::{Context, Poll, Waker};

use yew::prelude::*;

/// Draws `$html` once the wasm module `$module` has come; `$name` must be unique in the crate. All the code that only
/// `$html` needs goes in that module. Without the calling crate's `split` feature there is only one wasm.
///
/// The variables that `$html` uses are listed before it, like the parameters of a closure. It gets clones of them.
#[macro_export]
macro_rules! lazy {
    ($module:ident::$name:ident, |$($variable:ident: $type:ty),*| $html:expr) => {{
        $(let $variable: $type = $variable.clone();)*
        #[cfg(feature = "split")]
        {
            #[wasm_split_helpers::wasm_split($module, fallible)]
            fn $name() -> Result<$crate::Render, wasm_split_helpers::SplitLoaderError> {
                Ok(|given| given.downcast_ref().cloned().map(|($($variable,)*): ($($type,)*)| $html).unwrap_or_default())
            }
            let given = ::std::rc::Rc::new(($($variable,)*));
            $crate::lazy_part(stringify!($name), || Box::pin(async { $name().await.ok() }), given)
        }
        #[cfg(not(feature = "split"))]
        $html
    }};
    ($module:ident::$name:ident, $html:expr) => {
        $crate::lazy!($module::$name, | | $html)
    };
}

/// Draws a part from a tuple of its variables.
#[doc(hidden)]
pub type Render = fn(&dyn Any) -> Html;

/// Gives `None` if the module could not be loaded.
type Load = fn() -> Pin<Box<dyn Future<Output = Option<Render>>>>;

#[doc(hidden)]
pub fn lazy_part(name: &'static str, load: Load, given: Rc<dyn Any>) -> Html {
    html! { <Lazy key={name} {load} {given} /> }
}

#[derive(Properties)]
struct Props {
    load: Load,
    given: Rc<dyn Any>,
}

/// Another part has another key, and variables may have changed.
impl PartialEq for Props {
    fn eq(&self, _: &Self) -> bool {
        self.given.is::<()>()
    }
}

#[component]
fn Lazy(Props { load, given }: &Props) -> Html {
    let (attempt, arrived) = (use_state(|| 0u32), use_state(|| None));
    let setter = arrived.setter();
    // A module that is here already is drawn at once, with no notice in between.
    let at_once = *use_memo(*attempt, move |_| {
        let mut loading = load();
        let Poll::Ready(render) = loading.as_mut().poll(&mut Context::from_waker(Waker::noop())) else {
            yew::platform::spawn_local(async move { setter.set(Some(loading.await)) });
            return None;
        };
        Some(render)
    });
    match at_once.or(*arrived) {
        Some(Some(render)) => render(&**given),
        None => html! { <p class="lazy muted" role="status">{ "Loading…" }</p> },
        Some(None) => {
            let onclick = move |_| {
                arrived.set(None);
                attempt.set(*attempt + 1);
            };
            html! {
                <div class="lazy stack" role="alert">
                    <p>{ "This part could not be loaded. Check the network; if the site has been updated, reload the page." }</p>
                    <p><button type="button" class="btn" {onclick}>{ "Try again" }</button></p>
                </div>
            }
        }
    }
}
