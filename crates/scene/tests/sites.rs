//! The stage with a standby or a backup, and groups on the stage of one cluster.

mod support;

use isrlab_engine::{MILLISECOND, SECOND, Time};
use isrlab_scenario::{Detail, names};
use isrlab_scene::{Focus, Scene, draw, draw_sites, sites_height};
use support::{Camera, flaw, library, of_kind, read, words};

const SYSTEM: &str = "duration 40s\nlatency 100ms\ntopic orders replicas=1,2,3\nproducer app rate=1/s\n\
                      consumer reader group.id=billing\n";
const MIRRORED: &str = "standby brokers=11,12,13 latency=600ms\nmirror mm\n";

fn sites(camera: &mut Camera, now: Time) -> Scene {
    camera.options.now = now;
    camera.focus.seek(&mut camera.cursor, now, camera.options.trail);
    draw_sites(&camera.focus, &camera.cursor, &camera.options)
}

fn camera(script: &str) -> Camera {
    Camera::new(&format!("{SYSTEM}{script}"))
}

/// The names of the records in the primary (0), the standby (1) or the first backup (2) that have this tone.
fn records(scene: &Scene, place: u32, tone: &str) -> String {
    let cells = of_kind(scene, "record").filter(|cell| cell.key.1 == place && cell.tone == tone);
    let mut cells: Vec<_> = cells.collect();
    cells.sort_by_key(|cell| cell.at.x);
    cells.into_iter().map(words).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_copy_has_its_originals_name_and_a_second_copy_is_marked() {
    let mut camera = camera(&format!("{MIRRORED}at 5s kill mm\nat 9s start mm\nat 8s rate app 0/s"));
    let down = sites(&mut camera, 8_900 * MILLISECOND);
    let copied = records(&down, 1, "epoch0");
    assert!(copied.starts_with("r0 r1") && records(&down, 0, "warn").ends_with("r7"), "{copied}");
    assert_eq!(records(&down, 0, "epoch0"), copied);
    assert!(read(&down, "client").contains(&"MirrorMaker mm|down".to_owned()));
    let after = sites(&mut camera, 25 * SECOND);
    assert_eq!(records(&after, 1, "epoch1"), copied);
    assert_eq!(read(&after, "key"), ["copied again"]);
    assert!(after.summary.ends_with("MirrorMaker mm: has caught up."), "{}", after.summary);
}

#[test]
fn records_cross_to_the_mirror_and_on_to_the_standby() {
    let mut camera = camera(MIRRORED);
    let frames = (0..100).map(|step| sites(&mut camera, 6 * SECOND + step * 50 * MILLISECOND));
    let titles: String = frames.flat_map(|scene| scene.groups).map(|group| group.title).collect();
    assert!(titles.contains("From broker 1 to mirror mm: r") && titles.contains("From mirror mm to broker 11: r"));
}

#[test]
fn an_application_is_drawn_once_and_moves_at_a_failover_and_back() {
    let mut camera = camera(&format!("{MIRRORED}at 10s failover\nat 20s failback"));
    let mut top = |ms: Time| {
        let scene = sites(&mut camera, ms * MILLISECOND);
        let boxes: Vec<_> = of_kind(&scene, "client").filter(|it| words(it).starts_with("Producer app|")).collect();
        assert_eq!(boxes.len(), 1);
        boxes[0].at.y
    };
    let [before, moving, after, back] = [9_000, 10_500, 15_000, 25_000].map(&mut top);
    assert!(before < moving && moving < after && back == before);
}

#[test]
fn a_backup_shows_what_it_holds_and_corrupt_records_are_marked_everywhere() {
    let mut camera = camera(&format!("{MIRRORED}backup vault\nat 5s corrupt app 2s\nat 8s rate app 0/s"));
    let scene = sites(&mut camera, 20 * SECOND);
    assert_eq!([0, 1, 2].map(|place| records(&scene, place, "bad")), ["r5 r6"; 3]);
    assert!(read(&scene, "client").contains(&"Backup vault|holds 8 records, to r7".to_owned()));
    assert_eq!(of_kind(&camera.at(20 * SECOND), "record").filter(|cell| cell.tone == "bad").count(), 6);
}

#[test]
fn one_cluster_can_still_be_seen_up_close() {
    for (line, controllers) in [("", 0), ("draw everything one-cluster", 1)] {
        let mut camera = camera(&format!("{MIRRORED}{line}"));
        camera.at(SECOND);
        assert_eq!(of_kind(&draw(&camera.focus, &camera.cursor, &camera.options), "controller").count(), controllers);
    }
    assert!(!camera("").focus.shows_sites(Detail::EVERYTHING));
}

#[test]
fn a_group_shows_its_commit_and_a_commit_is_no_record() {
    let text = "latency 150ms\ntopic t replicas=1\ntopic __consumer_offsets replicas=2\nproducer app topic=t rate=1/s\n\
                consumer reader topic=t group.id=g\nat 9.5s kill reader";
    let mut camera = Camera::new(text);
    assert_eq!(read(&camera.at(9 * SECOND), "client")[1], "Consumer|group g|at 9, committed 5");
    let stopped = camera.at(11 * SECOND);
    assert!(
        of_kind(&stopped, "client").any(|it| words(it).ends_with("down, commit 5") && it.shapes[0].class == "box gone")
    );
    let offsets = names::find_partition(camera.focus.spec(), Some("__consumer_offsets-0")).unwrap();
    camera.focus = Focus::new(camera.focus.run.clone(), offsets);
    assert_eq!(read(&camera.at(11 * SECOND), "record"), ["@5"]);
}

#[test]
fn at_no_size_is_anything_clipped_or_covered() {
    let crowd = "standby brokers=1011,1012,1013,1014,1015\nmirror a-mirror-with-a-very-long-name replication.factor=5\n\
                 backup a every=5s\nbackup b restore.into=standby\nbackup c\nproducer second rate=300/s\nconsumer other\n\
                 at 9s corrupt app 3s\nat 15s restore a\nat 22s poweroff region:primary\nat 25s failover";
    let own = [crowd, "standby brokers=11,12,13\nat 9s failover reader", "backup vault\nat 9s delete-topic orders"];
    let texts = own.map(|script| format!("{SYSTEM}{script}")).into_iter().chain(library());
    for mut camera in texts.map(|text| Camera::new(&text)).filter(|it| it.focus.shows_sites(Detail::EVERYTHING)) {
        for step in 0..120 {
            let now = camera.focus.run.end() * step as Time / 120 + 37 * MILLISECOND;
            let (width, height) = ([300, 348, 589, 590, 760, 900, 1020, 1400][step % 8], [0, 1, 345, 0, 700][step % 5]);
            (camera.options.width, camera.options.height, camera.options.buttons) = (width, height, step % 3 > 0);
            let mut scene = sites(&mut camera, now);
            assert_eq!(scene.height, sites_height(&camera.focus, width, height));
            assert!(scene.groups.is_sorted_by_key(|group| group.moves()));
            // A backup's records lie in its box, and an application that moves passes over the rest.
            let is_moving = camera.focus.spec().steps.iter().any(|it| (0..SECOND).contains(&(now - it.at)));
            scene.groups.retain(|group| !is_moving || group.key.0 != "client");
            assert_eq!(flaw(&scene, 14), None, "{width}x{height} at {now}");
        }
    }
}

#[test]
fn a_dead_follower_that_is_still_in_the_isr_is_not_shown_as_health() {
    let mut camera = camera(&format!("{MIRRORED}at 5s kill 2\nat 5s kill 12"));
    let count = |scene: &Scene, health: &str| read(scene, "health").iter().filter(|it| it.contains(health)).count();
    assert_eq!(count(&sites(&mut camera, 4 * SECOND), "In sync"), 2);
    assert_eq!(count(&sites(&mut camera, 6 * SECOND), "Follower down"), 2);
    assert_eq!(read(&camera.at_ms(6_000), "health"), ["Follower is down"]);
    assert_eq!(read(&camera.at_ms(20_000), "health"), ["Under-replicated"]);
}
