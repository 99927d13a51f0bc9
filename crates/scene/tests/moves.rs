//! Moves, the faults that leave no gap in a log, and lines that repeat, on the stage and the timelines.

mod support;

use isrlab_analysis::operate::{Filter, describe};
use isrlab_engine::SECOND;
use isrlab_scenario::{edit, parse};
use isrlab_scene::{cluster_timeline, flag_of, map, timeline};
use support::{Camera, flaw, focus, of_kind, read};

const MOVE: &str = "duration 90s\nbrokers 1 2 3 4\ntopic orders replicas=1,2,3 size=40MB\nproducer app rate=2/s\n\
                    at 5s reassign orders-0 4,2,3 throttle=1MB/s\nat 70s kill 4";

#[test]
fn a_replica_arrives_fills_and_joins_and_another_leaves() {
    let mut camera = Camera::new(MOVE);
    assert_eq!(read(&camera.at_ms(2_000), "broker")[0], "Broker 4|holds no replica");
    assert_eq!(read(&camera.at_ms(2_000), "health"), ["Fully replicated"]);
    let filling = camera.at_ms(20_000);
    assert!(read(&filling, "broker")[3].starts_with("Broker 4|New replica"));
    assert!(read(&filling, "note")[0].ends_with("of 40 MB · throttled to 1 MB/s"), "{:?}", read(&filling, "note"));
    assert_eq!(read(&filling, "condition"), ["B1 leaves when the move ends"]);
    assert_eq!(read(&filling, "health"), ["Reassigning"]);
    assert_eq!(of_kind(&filling, "filling").count(), 1);
    let moved = camera.at_ms(65_000);
    assert_eq!(read(&moved, "broker")[0], "Broker 1|its replica was removed");
    assert!(read(&moved, "broker")[3].starts_with("Broker 4|Leader"));
    assert_eq!(read(&moved, "health"), ["Fully replicated"]);
}

#[test]
fn the_listing_and_the_map_follow_the_move() {
    let run = focus(MOVE).run;
    let listing = |seconds, filter| describe(&run.scenario, &run.sim_at(seconds * SECOND), filter).collect::<Vec<_>>();
    assert!(listing(20, None)[0].contains("ReplicationFactor: 3"));
    assert!(
        listing(20, None)[1].contains("Replicas: 4,2,3,1\tIsr: 1,2,3\tAdding Replicas: 4\tRemoving Replicas: 1\tElr:")
    );
    assert!(listing(20, Some(Filter::UnderReplicated)).is_empty());
    assert!(listing(65, None)[1].contains("Replicas: 4,2,3\t") && !listing(65, None)[1].contains("Adding"));
    let scene = map(&run.sim_at(20 * SECOND), 0..1, Default::default(), 800);
    let title = &of_kind(&scene, "partition").next().unwrap().title;
    assert!(title.contains("fully replicated") && title.contains("Moving to"), "{title}");
}

const FAULTS: &str = "duration 60s\ntopic t replicas=1,2,3\nproducer app\n\
                      at 2s slow-leader 1 3s for 20s\nat 3s loss 2 3 20%\nat 4s limit 3 network=1MB/s disk=2MB/s";

#[test]
fn a_slow_leader_a_lossy_link_and_a_limit_are_named() {
    let mut camera = Camera::new(FAULTS);
    let tags = ["B1 gets to a fetch after 3 s", "B2–B3 loses 20%", "B3 network: 1 MB/s", "B3 disk: 2 MB/s"];
    assert_eq!(read(&camera.at_ms(6_000), "condition"), tags);
    assert_eq!(read(&camera.at_ms(30_000), "condition"), tags[1..]);
}

#[test]
fn nothing_covers_anything_at_any_width() {
    for text in [MOVE, FAULTS] {
        let mut camera = Camera::new(text);
        for width in [344, 700, 1020] {
            camera.options.width = width;
            for second in 0..60 {
                assert_eq!(flaw(&camera.at_ms(second * 1_450), 14), None, "{width} px, step {second}");
            }
            assert_eq!(flaw(&timeline(&camera.focus, width, None).scene, 12), None);
            assert_eq!(flaw(&cluster_timeline(&camera.focus.run, width).scene, 12), None);
        }
    }
}

#[test]
fn a_repeating_line_has_one_flag_and_moves_whole() {
    let text = "duration 100s\ntopic t replicas=1,2\nat 10s pause 2 for 2s every 20s until 60s\n";
    let scene = timeline(&focus(text), 900, None).scene;
    assert_eq!(read(&scene, "step"), ["pause 2 every 20s"]);
    assert_eq!(of_kind(&scene, "stretch").count(), 1);
    let times = |text: &str| parse(text).unwrap().spec.steps.iter().map(|it| it.at / SECOND).collect::<Vec<_>>();
    assert_eq!(times(&edit::move_line(text, 3, 70 * SECOND)), [70, 72, 90, 92]);
    assert_eq!(times(&edit::clear_after(text, 35 * SECOND)), [10, 12, 30, 32]);
    assert_eq!(times(&edit::clear_after(&text.replace(" until 60s", ""), 10 * SECOND)), [10, 12]);
}

#[test]
fn the_lines_of_a_plan_share_a_flag() {
    let plan: String = (0..6).map(|number| format!("at 5s reassign t-{number} 3\n")).collect();
    let focus = focus(&format!("brokers 1 2 3\ntopic t partitions=6\n{plan}at 9s kill 1"));
    assert_eq!(read(&timeline(&focus, 900, None).scene, "step"), ["reassign 6 partitions", "kill 1"]);
    assert_eq!(flag_of(focus.spec(), 3).unwrap().0, 3..9);
}

#[test]
fn the_clusters_timeline_counts_the_unwell_and_keeps_every_flag_readable() {
    let restart = |id| format!("at {}s stop {id}\nat {}s start {id}\n", id * 20, id * 20 + 5);
    let script: String = (1..=9).map(restart).collect();
    let run = focus(&format!(
        "duration 600s\nbrokers 1 2 3 4 5 6 7 8 9\ntopic t partitions=9 replication.factor=3\n{script}"
    ))
    .run;
    let scene = cluster_timeline(&run, 900).scene;
    assert_eq!((read(&scene, "step").len(), read(&scene, "lane").len()), (18, 9));
    assert_eq!(of_kind(&scene, "unwell").next().unwrap().title, "Partitions: up to 3 under-replicated");
    assert_eq!(flaw(&scene, 12), None);
}

#[test]
fn only_a_replica_that_fetches_is_said_to_be_throttled() {
    let mut camera = Camera::new(&MOVE.replace("at 70s kill 4", "at 1s stop 3"));
    let notes = read(&camera.at_ms(20_000), "note");
    assert_eq!(notes.iter().filter(|note| note.contains("throttled")).count(), 1, "{notes:?}");
}
