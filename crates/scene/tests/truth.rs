//! Where the parts of the stage know different things, it says so and does not contradict itself.

mod support;

use isrlab_engine::MILLISECOND;
use isrlab_scenario::Detail;
use isrlab_scene::{Messages, SCENES, Subject, timeline};
use support::{Camera, extent, focus, of_kind, read, words};

fn opening() -> Camera {
    Camera { detail: Detail::ESSENTIALS, ..Camera::new(SCENES[0].1) }
}

#[test]
fn a_change_of_the_isr_ends_the_election_and_the_leader_is_said_not_to_have_heard() {
    let mut camera = opening();
    let changes = camera.focus.story.iter().filter(|it| it.headline.contains("s the ISR"));
    let times: Vec<_> = changes.map(|it| it.at).collect();
    assert!(times.len() >= 3);
    for at in times {
        let scene = camera.at(at);
        assert_eq!(of_kind(&scene, "candidate").count(), 0, "{at}");
        assert!(!read(&scene, "note").concat().contains("Passed over"), "{at}");
        for kind in ["watermark", "broker"] {
            assert!(read(&scene, kind).concat().contains("has not heard"), "{at}: {:?}", read(&scene, kind));
        }
    }
    assert!(!read(&camera.at_ms(20_000), "watermark").concat().contains("heard"));
}

#[test]
fn a_copy_that_left_before_a_cut_is_not_stopped_and_its_follower_cannot_report_it() {
    let mut camera = opening();
    let scene = camera.at_ms(9_000);
    let cross = of_kind(&scene, "handle").find(|it| it.tone == "bad").unwrap().at;
    assert!(of_kind(&scene, "slot").all(|slot| (slot.at.x - cross.x).abs() > 20));
    assert!(read(&scene, "message").contains(&"sent before the cut".to_owned()));
    assert_eq!(read(&camera.at_ms(11_200), "note"), ["has r8, but cannot tell the leader"]);
}

#[test]
fn no_log_with_records_looks_empty() {
    let mut camera = opening();
    for now in (2_000..63_000).step_by(370) {
        for width in [300, 348, 960] {
            camera.options.width = width;
            let scene = camera.at_ms(now);
            assert!((0..3).all(|row| of_kind(&scene, "record").any(|it| it.key.1 == row)), "{now} at {width}");
        }
    }
}

#[test]
fn a_record_is_dashed_until_it_is_committed_with_or_without_the_line() {
    let mut camera = Camera { detail: Detail::REPLICAS, ..opening() };
    let classes = [900, 2_000].map(|at| of_kind(&camera.at_ms(at), "record").next().unwrap().shapes[0].class);
    assert_eq!(classes, ["cell open", "cell"]);
}

#[test]
fn counts_and_countdowns_have_their_units() {
    let flags = timeline(&focus("topic t\nproducer p\nat 1s send p 3"), 1000, None).scene;
    assert_eq!(read(&flags, "step"), ["send 3 records"]);
    let dials = read(&opening().at_ms(30_000), "dial");
    assert!(!dials.is_empty() && dials.iter().all(|it| it.ends_with('s')), "{dials:?}");
}

#[test]
fn the_word_committed_stands_over_committed_records() {
    let mut camera = opening();
    assert_eq!(read(&camera.at_ms(900), "watermark"), ["Nothing committed yet"]);
    for now in (3_000..9_000).step_by(250) {
        let scene = camera.at_ms(now);
        let [line, label] = of_kind(&scene, "watermark").collect::<Vec<_>>()[..] else { panic!() };
        assert!(words(label).starts_with("Committed") && !words(label).contains('…'));
        assert!(extent(label, &label.shapes[0], 14).unwrap()[2] <= line.at.x + 13, "{now}");
    }
}

#[test]
fn the_election_of_a_dead_or_frozen_broker_says_that_the_controller_has_not_noticed() {
    for (fault, state) in [("poweroff", "down"), ("pause", "frozen")] {
        let mut camera = Camera::new(&format!("topic t replicas=1,2,3\nat 1s kill 1\nat 6s {fault} 2\nduration 30s"));
        let at = camera.focus.story.iter().find(|beat| beat.headline.contains("is elected")).unwrap().at;
        let scene = camera.at(at + MILLISECOND);
        assert!(of_kind(&scene, "elected").all(|it| matches!(it.subject, Subject::Broker(broker) if broker.0 == 1)));
        assert_eq!(
            read(&scene, "elected"),
            [format!("Elected leader: the controller has not noticed that it is {state}")]
        );
    }
}

#[test]
fn no_message_of_a_client_or_the_controller_passes_the_cross_on_its_wire() {
    let text = "latency 2s\ntopic t replicas=1,2\nproducer p rate=3/s\nconsumer c\n\
                at 9s cut p 1\nat 9s cut c 1\nat 9s cut 1 controllers\nduration 16s";
    let (mut camera, mut judged) = (Camera::new(text), [0; 2]);
    camera.options.messages = Messages::All;
    for (width, now) in [680, 1020].into_iter().flat_map(|width| (9_000..16_000).step_by(40).map(move |ms| (width, ms)))
    {
        camera.options.width = width;
        let scene = camera.at_ms(now);
        for cross in of_kind(&scene, "handle") {
            let Subject::LinkButton(actor, broker) = cross.subject else { continue };
            // A label is placed by its width; a dot is where its message is.
            let dots = of_kind(&scene, "message").filter(|it| cross.tone == "bad" && words(it).is_empty());
            for dot in dots.filter(|it| Subject::Link(actor, broker).covers(it.subject)) {
                let flight = camera.cursor.flights().iter().find(|&it| dot.subject == it.into()).unwrap();
                let is_by_broker = dot.at.x > cross.at.x;
                assert_eq!(is_by_broker, (flight.from == broker) == flight.dropped, "{flight:?} at {now}");
                judged[usize::from(flight.dropped)] += 1;
            }
        }
    }
    assert!(judged.iter().all(|&count| count > 10), "{judged:?}");
}
