//! What needs no page: checking, running, linking and drawing a scenario.

use std::cell::OnceCell;
use std::rc::Rc;

use isrlab_analysis::Run;
use isrlab_scenario::link::{self, Link, LinkError};
use isrlab_scenario::{Override, parse, parse_time, parse_with};
use js_sys::{Array, Function};
use wasm_bindgen::prelude::*;

use crate::values::{diagnostics, error, field, to_percent, to_seconds, to_time};

thread_local! {
    static ON_PANIC: OnceCell<Function> = const { OnceCell::new() };
}

/// Has `report` called with the message if this wasm panics.
#[wasm_bindgen]
pub fn on_panic(report: Function) {
    ON_PANIC.with(|slot| drop(slot.set(report)));
    // Through Yew, which would otherwise put its own hook in place of this one.
    yew::set_custom_panic_hook(Box::new(|panic| {
        ON_PANIC.with(|slot| drop(slot.get().map(|report| report.call1(&JsValue::NULL, &panic.to_string().into()))));
    }));
}

#[wasm_bindgen]
pub fn validate(text: &str, partition: Option<String>) -> Result<(), JsValue> {
    let scenario = parse(text).map_err(diagnostics)?;
    isrlab_svg::find_partition(&scenario.spec, partition.as_deref()).map(drop).map_err(error)
}

/// The report as JSON. Each override is `KEY=VALUE`.
#[wasm_bindgen]
pub fn report(text: &str, overrides: Vec<String>) -> Result<String, JsValue> {
    let pairs = overrides.iter().filter_map(|pair| pair.split_once('='));
    let overrides: Vec<Override> = pairs.map(|(key, value)| Override::new(key, value)).collect();
    let scenario = parse_with(text, &overrides).map_err(diagnostics)?;
    Ok(Run::once(Rc::new(scenario)).report().to_json())
}

/// What `isrlab check` does with one file: its standard output, its standard error and its exit status.
#[wasm_bindgen]
pub fn check(name: &str, text: &str) -> Array {
    let checked = isrlab_analysis::check(name, text);
    Array::of3(&checked.out.into(), &checked.err.into(), &checked.status.into())
}

/// `options` is an `SvgOptions` whose times are seconds.
#[wasm_bindgen]
pub fn svg(text: &str, options: &JsValue) -> Result<String, JsValue> {
    let number = |name| field(options, name).as_f64();
    let options = isrlab_svg::Options {
        at: number("at").map(to_time),
        start: number("start").map(to_time),
        end: number("end").map(to_time),
        speed: number("speed").map(to_percent),
        width: number("width").map(|width| width as u32),
        theme: field(options, "theme").as_string(),
        partition: field(options, "partition").as_string(),
    };
    isrlab_svg::render(Rc::new(parse(text).map_err(diagnostics)?), &options).map_err(error)
}

#[wasm_bindgen]
pub fn link(text: String, at: Option<f64>) -> Result<String, JsValue> {
    let link = Link { text, at: at.map(to_time), ..Link::default() };
    if link.fits() { Ok(link::encode(&link)) } else { Err(error(LinkError::TooLarge.to_string())) }
}

/// A link's text and playhead.
#[wasm_bindgen]
pub fn unlink(url: &str) -> Result<Array, JsValue> {
    let link = link::decode(url).map_err(|cause| error(cause.to_string()))?;
    Ok(Array::of2(&link.text.into(), &link.at.map(to_seconds).into()))
}

#[wasm_bindgen]
pub fn is_link(text: &str) -> bool {
    link::is_link(text)
}

#[wasm_bindgen]
pub fn seconds(time: &str) -> Option<f64> {
    parse_time(time).map(to_seconds)
}
