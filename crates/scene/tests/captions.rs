//! Captions against the picture that they stand under, and the time that a reader gets for each.

mod support;

use isrlab_engine::{MILLISECOND, SECOND, Time};
use isrlab_scene::{Focus, Playhead, SCENES, Scene};
use support::{Camera, focus, library, of_kind, read, words};

const FRAME: Time = 16 * MILLISECOND;

/// The ids after the first "broker" or "brokers" in `text`.
fn ids(text: &str) -> Vec<u32> {
    let rest = &text[text.to_lowercase().find("broker").unwrap_or(text.len())..];
    let words = rest.split([' ', ',', '.', ':']).skip(1).filter(|word| !word.is_empty() && *word != "and");
    words.map_while(|word| word.parse().ok()).collect()
}

/// Whether the picture bears out a sentence, if that claims something which the picture shows. It reads both as a
/// viewer does, by their words.
fn agrees(text: &str, scene: &Scene) -> Option<bool> {
    let (health, isr) = (read(scene, "health").concat(), ids(scene.summary.rsplit(": ").next()?));
    let leader = Some(ids(scene.summary.rsplit(". ").nth(1)?)).filter(|ids| !ids.is_empty());
    let rows: String = of_kind(scene, "broker").map(|row| row.title.clone()).collect();
    let has = |words: &str| text.contains(words);
    let row = |id: u32| of_kind(scene, "broker").find(|row| row.title.starts_with(&format!("Broker {id}:")));
    let after = |words: &str| ids(text.split(words).nth(1).unwrap_or_default());
    Some(match () {
        _ if text.starts_with("Just before") => return None,
        _ if has("shrinks to") || has("grows to") => ids(text.rsplit(" to ").next()?) == isr,
        _ if has("still in the ISR") => ids(text).iter().all(|id| isr.contains(id)),
        _ if has("and has only") => after("and has only") == isr,
        _ if has("that is left in the ISR") => leader == Some(ids(text)),
        _ if has("No other replica is in the ISR") => isr.len() <= 1,
        _ if has("no longer leads") => leader != Some(ids(text)),
        _ if has("and fences it") => !isr.contains(ids(text).first()?) || isr.len() == 1,
        _ if has("could lead, but is fenced") => leader.is_none(),
        _ if has("differs from that of the leader") => leader == Some(ids(text)),
        _ if has("has asked the controller to let it shut down") => {
            !row(*ids(text).first()?)?.title.contains("takes the writes")
        }
        _ if has("is elected leader") || has(" leads") && !has("believes") && !ids(text).is_empty() => {
            leader == Some(ids(text))
        }
        _ if has("no leader") => health == "Offline: no leader",
        _ if has("are rejected with NotEnoughReplicas") => health != "Fully replicated" || rows.contains("refuses"),
        _ if has("are acknowledged again") => {
            !health.starts_with("Offline") && of_kind(scene, "client").any(|it| it.tone != "bad")
        }
        _ if has("still believes") => rows.contains("Zombie"),
        _ if has("stuck at offset") => {
            let offset = text.rsplit(' ').next()?.trim_end_matches('.');
            words(of_kind(scene, "watermark").last()?).split(' ').any(|word| word == offset)
        }
        _ => return None,
    })
}

#[test]
fn no_caption_in_any_scene_or_lesson_contradicts_its_frame() {
    let (mut judged, mut wrong) = ([0; 2], Vec::new());
    for text in library() {
        let mut camera = Camera::new(&text);
        let captions = camera.focus.captions.clone();
        for (index, caption) in captions.iter().enumerate().filter(|(_, it)| it.beat.is_some() || it.is_filler) {
            let until = captions.get(index + 1).map_or(camera.focus.run.end(), |next| next.at - 1).max(caption.at);
            for now in (0..=6).map(|part| caption.at + (until - caption.at) * part / 6) {
                let scene = camera.at(now);
                let details = caption.detail.split_inclusive(". ").map(|sentence| (1, sentence));
                for (part, text) in details.chain([(0, caption.headline.as_str())]) {
                    let verdict = agrees(text, &scene);
                    judged[part] += usize::from(verdict.is_some());
                    if verdict == Some(false) {
                        wrong.push(format!("{:?} at {now}: {text}", camera.focus.run.scenario.title));
                    }
                }
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    assert!(judged.iter().all(|&count| count > 1_000), "headlines and details: {judged:?}");
}

/// For each caption, the wall time at which it goes up when the run is played.
fn played(focus: &Focus) -> Vec<Time> {
    let (mut playhead, mut starts, mut wall) = (Playhead::default(), Vec::new(), 0);
    while playhead.time < focus.run.end() {
        let index = focus.caption_of(playhead).unwrap();
        assert!(index <= starts.len() && focus.captions[index].at <= playhead.time);
        starts.resize(index + 1, wall);
        (playhead, wall) = (focus.play(playhead, FRAME, 100), wall + FRAME);
    }
    starts
}

#[test]
fn playing_shows_every_caption_for_two_seconds_and_is_otherwise_in_real_time() {
    for (id, text) in SCENES {
        let focus = focus(text);
        let starts = played(&focus);
        assert_eq!(starts.len(), focus.captions.len(), "{id}");
        for (wall, pair) in starts.windows(2).zip(focus.captions.windows(2)) {
            let (up, gap) = (wall[1] - wall[0], pair[1].at - pair[0].at);
            assert!(up >= 2 * SECOND - FRAME && up <= gap.max(5 * SECOND) + FRAME, "{id}: {}", pair[0].headline);
        }
    }
}

#[test]
fn stepping_visits_each_event_of_one_instant_in_both_directions() {
    let focus = focus("topic t replicas=1,2,3\nat 5s kill 2\nat 5s pause 3\nat 5s cut 1 2\nduration 30s");
    let walk = |from: Playhead, forward| {
        let places = std::iter::successors(focus.step(from, forward), |&at| focus.step(at, forward));
        places.map(|at| focus.caption_of(at).unwrap()).collect::<Vec<_>>()
    };
    let events: Vec<_> = (0..focus.captions.len()).filter(|&index| !focus.captions[index].is_filler).collect();
    assert_eq!(focus.captions.iter().filter(|caption| caption.at == 5 * SECOND).count(), 3);
    assert_eq!(walk(Playhead::at(0), true), events[1..]);
    assert!(walk(Playhead::at(30 * SECOND), false).iter().eq(events.iter().rev()));
}

#[test]
fn the_opening_scene_tells_a_healthy_write_in_its_first_half_minute() {
    let focus = focus(SCENES[0].1);
    let starts = played(&focus);
    let start_of = |words: &str| starts[focus.captions.iter().position(|it| it.headline.contains(words)).unwrap()];
    assert!(start_of("(fetch)") < start_of("(committed)") && start_of("a write is safe once") < 27 * SECOND);
    assert!(starts[focus.captions.iter().position(|it| it.beat.is_some()).unwrap()] > 28 * SECOND);
}

#[test]
fn the_opening_scene_tells_its_story_in_order_and_without_a_lull() {
    let focus = focus(SCENES[0].1);
    let mut beats = focus.story.iter();
    for words in ["Broker 3 leaves the ISR", "NotEnoughReplicas", "no leader", "is elected", "rejoins the ISR"] {
        assert!(beats.any(|beat| beat.headline.contains(words)), "{words}");
    }
    // The longest wait is for the dead leader's session, whose ring drains meanwhile.
    assert!(focus.captions.windows(2).all(|pair| pair[1].at - pair[0].at < 10 * SECOND));
}

#[test]
fn the_first_write_is_narrated_as_it_goes_under_any_settings_and_stops_at_a_fault() {
    let told = |text: &str| {
        let captions = focus(text).captions.into_iter().filter(|caption| caption.beat.is_none() && !caption.is_filler);
        captions.map(|caption| caption.headline).collect::<Vec<_>>().join("\n")
    };
    let set = |key, value| told(&isrlab_scenario::edit::set(SCENES[0].1, key, value));
    let (all, one, alone) = (told(SCENES[0].1), set("acks", "1"), set("replication.factor", "1"));
    assert!(all.lines().count() == 8 && all.find("(committed)") < all.find("Only now"), "{all}");
    assert!(
        one.contains("acks=1") && one.find("acks=1") < one.find("(committed)") && !one.contains("Only now"),
        "{one}"
    );
    assert!(alone.contains("(committed)") && !alone.contains("follower"), "{alone}");
    assert_eq!(set("replication.factor", "5"), all);
    assert_eq!(told(&format!("{}at 0.6s kill 2", SCENES[0].1)).lines().count(), 3);
    assert_eq!(told(&SCENES[0].1.replace("narrate", "")), "");
}

#[test]
fn each_narrated_step_is_on_the_stage_while_its_caption_is_up() {
    let mut camera = Camera { detail: isrlab_scenario::Detail::ESSENTIALS, ..Camera::new(SCENES[0].1) };
    let captions = camera.focus.captions.clone();
    let wanted = ["fetch waits for a record", "r0", "r0", "fetch: anything after r0?", "ack r0"];
    for (pair, label) in captions[1..].windows(2).zip(wanted) {
        for now in [pair[0].at + MILLISECOND, pair[1].at - MILLISECOND] {
            assert!(read(&camera.at(now), "message").contains(&label.to_owned()), "{}", pair[0].headline);
        }
    }
}
