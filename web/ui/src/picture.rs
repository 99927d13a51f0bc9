//! Draws a scene as SVG. Each group is a component, so one that has not changed costs only a comparison.

use isrlab_engine::Flight;
use isrlab_scene::{Group, Point, Scene, Shape, Subject, point};
use web_sys::Element;
use yew::prelude::*;
use yew::virtual_dom::{VTag, VText};

use crate::Shared;

/// Something that the reader clicked, or pressed Enter on.
#[derive(Clone, PartialEq)]
pub struct Pick {
    pub subject: Subject,
    /// The message itself, if it is one.
    pub flight: Option<Shared<Flight>>,
    /// The bottom left corner of what was picked, in the window.
    pub at: Point,
}

/// `scene` as an `<svg>`. With `onpick`, its groups can be clicked and the main ones take the keyboard's focus.
pub fn picture(scene: Scene, class: &'static str, onpick: Option<&Callback<Pick>>) -> Html {
    let Scene { width, height, groups, summary } = scene;
    let area = format!("0 0 {width} {height}");
    let role = if onpick.is_some() { "group" } else { "img" };
    html! {
        <svg {class} {role} aria-label={summary} width={width.to_string()} height={height.to_string()} viewBox={area}>
            { parts(groups, onpick, false) }
        </svg>
    }
}

#[derive(Properties, PartialEq)]
pub(crate) struct LayerProps {
    pub groups: Vec<Group>,
    pub size: (i32, i32),
    pub onpick: Callback<Pick>,
    pub only_messages: bool,
}

/// Some groups of a stage as an `<svg>` of their own, which is left alone while they stay the same.
#[component]
pub(crate) fn Layer(&LayerProps { ref groups, size: (width, height), ref onpick, only_messages }: &LayerProps) -> Html {
    html! {
        <svg width={width.to_string()} height={height.to_string()} viewBox={format!("0 0 {width} {height}")} role="none">
            { parts(groups.clone(), Some(onpick), only_messages) }
        </svg>
    }
}

fn parts(groups: Vec<Group>, onpick: Option<&Callback<Pick>>, only_messages: bool) -> Html {
    let part = |group: Group| {
        let key = format!("{} {} {}", group.key.0, group.key.1, group.key.2);
        let is_pickable =
            matches!(group.subject, Subject::Message { .. }) || !only_messages && group.subject != Subject::Nothing;
        html! { <Part {key} {group} onpick={onpick.filter(|_| is_pickable).cloned()} /> }
    };
    groups.into_iter().map(part).collect()
}

#[derive(Properties, PartialEq)]
struct Props {
    group: Group,
    onpick: Option<Callback<Pick>>,
}

#[component]
fn Part(Props { group, onpick }: &Props) -> Html {
    let subject = group.subject;
    let is_button = onpick.is_some()
        && !group.title.is_empty()
        && !matches!(subject, Subject::Record { .. } | Subject::Log(_) | Subject::Link(..) | Subject::Partition(_))
        && !matches!(subject, Subject::Isr | Subject::Watermark);
    let mut element = match onpick.clone() {
        None => VTag::new("g"),
        Some(onpick) => listening(subject, onpick),
    };
    for (name, value) in group.attributes() {
        element.add_attribute(name, value);
    }
    if is_button {
        element.add_attribute("role", "button");
        element.add_attribute("tabindex", "0");
        // Any other is named by its title, which retells in other words what it shows.
        if matches!(subject, Subject::Step(_) | Subject::NodeButton(_) | Subject::SiteButton(_)) {
            element.add_attribute("aria-label", group.title.clone());
        }
    } else {
        element.add_attribute("aria-hidden", "true");
    }
    if let Subject::Step(line) = subject {
        element.add_attribute("data-line", line.to_string());
    }
    if !group.title.is_empty() {
        element.add_child(tag("title", Some(&group.title)).into());
    }
    element.add_children(group.shapes.iter().map(shape));
    element.into()
}

/// A `<g>` that reports clicks, Enter and Space.
fn listening(subject: Subject, onpick: Callback<Pick>) -> VTag {
    let pick = move |event: &Event| {
        let group = event.target_dyn_into::<Element>().and_then(|target| target.closest("g").ok()?);
        onpick.emit(Pick { subject, flight: None, at: group.as_ref().map(corner).unwrap_or_default() });
    };
    let on_key = pick.clone();
    let onkeydown = move |event: KeyboardEvent| {
        if matches!(event.key().as_str(), "Enter" | " ") {
            event.prevent_default();
            event.stop_propagation();
            on_key(&event);
        }
    };
    match html! { <g onclick={move |event: MouseEvent| pick(&event)} {onkeydown} /> } {
        Html::VTag(element) => std::rc::Rc::unwrap_or_clone(element),
        _ => VTag::new("g"),
    }
}

/// The bottom left corner of `element`, in the window.
pub(crate) fn corner(element: &Element) -> Point {
    let area = element.get_bounding_client_rect();
    point(area.left() as i32, area.bottom() as i32)
}

fn shape(shape: &Shape) -> Html {
    let mut element = tag(shape.tag(), shape.content());
    for (name, value) in shape.attributes() {
        element.add_attribute(name, value);
    }
    element.into()
}

fn tag(name: &'static str, text: Option<&str>) -> VTag {
    let mut element = VTag::new(name);
    if let Some(text) = text {
        element.add_child(VText::new(text.to_owned()).into());
    }
    element
}
