//! A run as an SVG file, for places where scripts cannot run: a still, or an animation that plays inside an `<img>`.
//!
//! Both are made of the scenes that the page draws. An animation samples them, and stores only what changes.

mod film;
mod part;
mod picture;
mod sequence;
mod track;
mod xml;

use std::rc::Rc;

use isrlab_analysis::Run;
use isrlab_engine::{MILLISECOND, SECOND, Time};
pub use isrlab_scenario::names::find_partition;
use isrlab_scenario::{Scenario, names};
use isrlab_scene::{Focus, Playhead, STYLE, Scene, TRAIL};

use film::Film;
pub use part::Part;
use picture::Picture;
pub use xml::text as xml_text;

/// The wall time between an animation's samples. Movement between them is interpolated.
const FRAME: Time = 50 * MILLISECOND;
/// The longest that an animation plays. With no speed given, a longer run is sped up to fit.
const LONGEST: Time = 180 * SECOND;
/// How many frames the end is held for before the animation starts again.
const HOLD: usize = 40;
/// A file of more bytes than this makes a page slow to load, and some hosts refuse it.
const HEAVY: usize = 1_000_000;
/// The end of a file that [`open`] began.
const CLOSE: &str = "</svg></svg>\n";

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Options {
    /// The moment of a still. Without it, the picture is animated.
    pub at: Option<Time>,
    pub start: Option<Time>,
    pub end: Option<Time>,
    /// In percent of real time.
    pub speed: Option<u32>,
    pub width: Option<u32>,
    /// `light` or `dark`. By default the reader's system chooses.
    pub theme: Option<String>,
    /// Such as `orders-0`; by default the first.
    pub partition: Option<String>,
}

pub struct Rendered {
    pub svg: String,
    /// What its author should know: that it is heavy, or that it leaves something out.
    pub warning: Option<String>,
}

/// The text of an SVG file with the usual parts, or what is wrong with the options.
pub fn render(scenario: Rc<Scenario>, options: &Options) -> Result<String, String> {
    render_parts(scenario, &Part::USUAL, options).map(|rendered| rendered.svg)
}

/// As [`render`], with these parts. If none of them changes during the run, the picture is a still.
pub fn render_parts(scenario: Rc<Scenario>, parts: &[Part], options: &Options) -> Result<Rendered, String> {
    if parts.iter().all(|&part| part == Part::Title) {
        return Err("a picture needs a part other than the title".into());
    }
    let partition = find_partition(&scenario.spec, options.partition.as_deref())?;
    let width = match options.width.unwrap_or(760) {
        width @ 300..=2400 => width as i32,
        _ => return Err("width must be from 300 to 2400".into()),
    };
    let theme = match options.theme.as_deref() {
        None | Some("auto") => "auto",
        Some(theme @ ("light" | "dark")) => theme,
        Some(_) => return Err("theme must be light, dark or auto".into()),
    };
    let (start, end, speed) = playback(options, scenario.spec.duration)?;
    let focus = || Focus::new(Rc::new(Run::new(scenario.clone())), partition);
    let open = |scene: &Scene| open(scene, theme, scenario.title.as_deref());
    let still = |scene: Scene, warning| {
        let mut out = open(&scene);
        scene.groups.iter().for_each(|group| xml::group(&mut out, group));
        Ok(Rendered { svg: out + CLOSE, warning })
    };
    if let Some(folds_idle) = parts.iter().find_map(|part| part.folds_idle()) {
        let is_alone = parts.iter().all(|part| *part == Part::Title || part.folds_idle().is_some());
        if !is_alone || options.at.is_some() {
            return Err("a sequence diagram takes a start, an end and a title, but no moment and no other part".into());
        }
        let (scene, warning) = sequence::draw(&focus(), (start, end), folds_idle, parts.contains(&Part::Title), width);
        return still(scene, warning);
    }

    let focus = focus();
    let mut picture = Picture::new(&focus, parts, width, TRAIL * speed / 100, start..=end);
    if options.at.is_some() || !parts.iter().any(|part| part.shows_a_moment()) {
        return still(picture.draw(options.at.map(Playhead::at)), None);
    }
    let first = picture.draw(Some(Playhead::at(start)));
    let (mut out, mut film) = (open(&first), Film::new(first.height));
    let frames = frames(&focus, (start, end, speed), parts.contains(&Part::Caption));
    for playhead in frames.into_iter().chain(std::iter::repeat_n(Playhead::at(end), HOLD)) {
        film.add(picture.draw(Some(playhead)));
    }
    film.write(&mut out);
    Ok(Rendered { warning: size_warning(out.len()), svg: out + CLOSE })
}

/// The moment of each frame. With captions it slows down for each to be read, unless that would make it too long.
fn frames(focus: &Focus, (start, end, speed): (Time, Time, Time), has_captions: bool) -> Vec<Playhead> {
    let frames = |next: &dyn Fn(&Playhead) -> Playhead| -> Vec<Playhead> {
        let all = std::iter::successors(Some(Playhead::at(start)), |at| Some(next(at)));
        all.take_while(|at| at.time <= end).take((LONGEST / FRAME) as usize + 2).collect()
    };
    let paced = has_captions.then(|| frames(&|&at| focus.play(at, FRAME, speed as u32)));
    let paced = paced.filter(|frames| frames.len() as Time <= LONGEST / FRAME + 1);
    paced.unwrap_or_else(|| frames(&|at| Playhead::at(at.time + FRAME * speed / 100)))
}

/// A still for a page that has the scene's styles itself.
pub fn inline(scene: &Scene) -> String {
    let (width, height) = (scene.width, scene.height);
    let mut out =
        format!(r#"<svg xmlns="http://www.w3.org/2000/svg" class="scene" width="{width}" height="{height}">"#);
    scene.groups.iter().for_each(|group| xml::group(&mut out, group));
    out + "</svg>"
}

fn size_warning(bytes: usize) -> Option<String> {
    let megabytes = format!("{}.{}", bytes / 1_000_000, bytes / 100_000 % 10);
    let advice = "To make it lighter, raise the speed, give a start and an end, or show fewer parts.";
    (bytes > HEAVY).then(|| format!("This animation weighs {megabytes} MB, which is slow to load and play. {advice}"))
}

/// The first and last moment shown, and the speed in percent.
fn playback(options: &Options, duration: Time) -> Result<(Time, Time, Time), String> {
    for (name, time) in [("at", options.at), ("start", options.start), ("end", options.end)] {
        if time.is_some_and(|time| !(0..=duration).contains(&time)) {
            return Err(format!("{name} must lie within the run, which ends at {}", names::time(duration)));
        }
    }
    if let Some(at) = options.at {
        let is_plain = options.start.is_none() && options.end.is_none() && options.speed.is_none();
        return if is_plain { Ok((at, at, 100)) } else { Err("a still takes no start, end or speed".into()) };
    }
    let (start, end) = (options.start.unwrap_or(0), options.end.unwrap_or(duration));
    if end <= start {
        return Err("end must come after start".into());
    }
    let least = ((end - start) * 100 + LONGEST - 1) / LONGEST;
    match options.speed.map_or(least.max(100), Time::from) {
        0 => Err("speed must be at least 0.01".into()),
        speed if speed < least => Err("an animation lasts at most 3m; raise the speed, or give start and end".into()),
        speed => Ok((start, end, speed)),
    }
}

/// The file up to its first shape. The inner `svg` clips what an animation keeps out of sight.
fn open(scene: &Scene, theme: &str, title: Option<&str>) -> String {
    let (width, height) = (scene.width, scene.height);
    let size = format!(r#"width="{width}" height="{height}""#);
    let mut out = format!(r#"<svg xmlns="http://www.w3.org/2000/svg" {size} viewBox="0 0 {width} {height}" "#);
    out += &format!(r#"class="isrlab" data-theme="{theme}" role="img"><title>"#);
    xml::text(&mut out, title.unwrap_or("Kafka replication"));
    out += "</title><desc>";
    xml::text(&mut out, &scene.summary);
    out += "</desc><style>";
    xml::text(&mut out, STYLE);
    out + &format!(r#"</style><svg class="scene" {size}>"#)
}
