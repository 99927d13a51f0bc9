//! What must hold of every picture, at every size and moment.

use std::rc::Rc;

use isrlab_analysis::{Cursor, Run};
use isrlab_engine::{MILLISECOND, PartitionIx, SECOND, Time};
use isrlab_scenario::{edit, parse};
use isrlab_scene::{
    Focus, Form, Group, Messages, Options, SCENES, Scene, Subject, TRAIL, draw, height, least_height, text, timeline,
};

const WIDTHS: [i32; 7] = [300, 348, 589, 590, 760, 900, 1400];

fn focus(text: &str) -> Focus {
    Focus::new(Rc::new(Run::new(Rc::new(parse(text).unwrap()))), PartitionIx(0))
}

fn stage(focus: &Focus, cursor: &mut Cursor, now: Time, width: i32) -> Scene {
    cursor.seek(now, TRAIL);
    draw(focus, cursor, &Options { now, trail: TRAIL, width, height: 0, buttons: true, messages: Messages::All })
}

fn words(group: &Group) -> String {
    group.shapes.iter().filter_map(|shape| shape.content()).collect::<Vec<_>>().join("|")
}

/// The left, top, right and bottom of each box and text.
fn extents(group: &Group) -> impl Iterator<Item = [i32; 4]> {
    let extents = group.shapes.iter().filter_map(|shape| match &shape.form {
        Form::Rect { at, width, height, .. } => Some([at.x, at.y, at.x + width, at.y + height]),
        Form::Text { at, text } => {
            let width = text::width(text);
            let shift =
                [("middle", width / 2), ("end", width)].into_iter().find(|(class, _)| shape.class.contains(class));
            let left = at.x - shift.map_or(0, |(_, shift)| shift);
            Some([left, at.y - 9, left + width, at.y + 2])
        }
        _ => None,
    });
    extents.map(|[left, top, right, bottom]| {
        [left + group.at.x, top + group.at.y, right + group.at.x, bottom + group.at.y]
    })
}

fn check(scene: &Scene) {
    let mut keys: Vec<_> = scene.groups.iter().map(|group| group.key).collect();
    keys.sort();
    assert!(keys.windows(2).all(|pair| pair[0] != pair[1]), "a key is used twice: {keys:?}");
    for group in &scene.groups {
        for [left, top, right, bottom] in extents(group) {
            let inside = left >= 0 && top >= 0 && right <= scene.width && bottom <= scene.height;
            assert!(inside, "{group:?} leaves {} by {}", scene.width, scene.height);
        }
    }
    let is_fixed =
        |group: &&Group| ["broker", "client", "controller", "isr-tag", "health", "step"].contains(&group.key.0);
    let boxes: Vec<_> = scene.groups.iter().filter(is_fixed).filter_map(|group| extents(group).next()).collect();
    for (index, a) in boxes.iter().enumerate() {
        for b in &boxes[..index] {
            assert!(a[2] <= b[0] || b[2] <= a[0] || a[3] <= b[1] || b[3] <= a[1], "{a:?} overlaps {b:?}");
        }
    }
}

#[test]
fn nothing_is_clipped_or_overlaps_and_the_height_never_changes() {
    let crowded =
        format!("{}producer second\nproducer a-very-long-name-indeed-and-more\nconsumer other\n", SCENES[0].1);
    let factors = (3..=7).map(|factor| edit::set(&crowded, "replication.factor", &factor.to_string()));
    let small =
        ["topic t\nproducer p rate=900/s\nduration 20s", "topic t replicas=2,1\nat 1s kill 2"].map(String::from);
    for text in SCENES.iter().map(|scene| scene.1.to_owned()).chain(factors).chain(small) {
        let focus = focus(&text);
        for width in WIDTHS {
            let mut cursor = Cursor::new(focus.run.clone());
            for now in (0..=focus.run.end()).step_by(1_370 * MILLISECOND as usize) {
                let scene = stage(&focus, &mut cursor, now, width);
                assert_eq!(scene.height, height(focus.spec(), focus.partition, width));
                check(&scene);
            }
            for wanted in [1, 450, 900] {
                let (now, messages) = (focus.run.end(), Messages::Main);
                cursor.seek(now, TRAIL);
                let options = Options { now, trail: TRAIL, width, height: wanted, buttons: true, messages };
                let scene = draw(&focus, &cursor, &options);
                let least = least_height(focus.spec(), focus.partition, width);
                assert_eq!(scene.height, if width < 590 { least } else { least.max(wanted) });
                check(&scene);
            }
            check(&timeline(&focus, width, None).scene);
        }
    }
}

#[test]
fn a_moment_looks_the_same_however_it_was_reached() {
    let focus = focus(SCENES[0].1);
    let mut played = Cursor::new(focus.run.clone());
    for now in (0..=focus.run.end()).step_by(330 * MILLISECOND as usize) {
        assert_eq!(
            stage(&focus, &mut played, now, 1000),
            stage(&focus, &mut Cursor::new(focus.run.clone()), now, 1000)
        );
    }
}

#[test]
fn records_that_the_new_leader_lacks_are_marked_and_then_struck_out() {
    let focus = focus(SCENES[5].1);
    let mut cursor = Cursor::new(focus.run.clone());
    let mut states = Vec::new();
    for now in (0..focus.run.end()).step_by(100 * MILLISECOND as usize) {
        let scene = stage(&focus, &mut cursor, now, 1400);
        let is_ours = |group: &&Group| matches!(group.subject, Subject::Record { id: 18, broker, .. } if broker.0 == 0);
        states
            .extend(scene.groups.iter().find(is_ours).map(|group| group.title.rsplit(": ").next().unwrap().to_owned()));
    }
    let later = stage(&focus, &mut cursor, 43 * SECOND, 1400);
    assert!(later.groups.iter().any(|group| words(group).ends_with("16 records truncated: r4–19")));
    states.dedup();
    assert_eq!(states, ["committed", "not in the leader's log", "truncated"]);
}

#[test]
fn the_veil_hides_what_is_to_come() {
    let focus = focus(SCENES[0].1);
    let all =
        |veil| timeline(&focus, 1000, veil).scene.groups.iter().map(|it| words(it) + &it.title).collect::<String>();
    for secret in ["kill 1", "NotEnoughReplicas", "down"] {
        assert!(all(None).contains(secret) && !all(Some(10 * SECOND)).contains(secret), "{secret}");
    }
}

#[test]
fn the_caption_is_never_ahead_of_the_run_and_is_exact_at_an_event() {
    let focus = focus(SCENES[0].1);
    for now in (0..focus.run.end()).step_by(50 * MILLISECOND as usize) {
        assert!(focus.caption_at(now).unwrap().at <= now);
    }
    assert!(focus.captions.iter().all(|caption| focus.caption_at(caption.at).unwrap().at == caption.at));
}

#[test]
fn crowded_flags_neither_overlap_nor_make_the_timeline_taller() {
    let calm = focus("topic t\nduration 60s");
    for start in [0, 25, 50] {
        let script: String = (0..20).map(|index| format!("at {}ms pause 1\n", start * 1_000 + index * 500)).collect();
        let crowded = focus(&format!("topic t\nduration 60s\n{script}"));
        for width in WIDTHS {
            let scene = timeline(&crowded, width, None).scene;
            check(&scene);
            assert_eq!(scene.height, timeline(&calm, width, None).scene.height);
            assert!(scene.groups.iter().filter(|group| words(group) == "pause 1").count() >= 3);
        }
    }
}

#[test]
fn the_opening_scene_tells_its_story_in_order_and_without_a_lull() {
    let focus = focus(SCENES[0].1);
    let mut beats = focus.story.iter();
    for words in ["Broker 3 leaves the ISR", "NotEnoughReplicas", "no leader", "is elected", "rejoins the ISR"] {
        assert!(beats.any(|beat| beat.headline.contains(words)), "{words}");
    }
    // The longest wait is for the dead leader's session, whose ring drains meanwhile.
    assert!(focus.story.windows(2).all(|pair| pair[1].at - pair[0].at < 10 * SECOND));
}

#[test]
fn a_dead_broker_is_called_fenced_only_once_it_is() {
    let card = |script: &str| {
        let focus = focus(&format!("topic t replicas=1,2,3\nduration 30s\n{script}"));
        let scene = stage(&focus, &mut Cursor::new(focus.run.clone()), 25 * SECOND, 1400);
        words(scene.groups.iter().find(|group| group.key.0 == "broker").unwrap())
    };
    assert_eq!(card("at 5s kill 1"), "Broker 1|Crashed|fenced");
    assert_eq!(card("at 1s kill controllers\nat 5s kill 1"), "Broker 1|Crashed|not fenced yet");
}
