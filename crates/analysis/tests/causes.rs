//! A story blames the lines that caused an event, and no others.

mod common;

use common::{run, scenario_files};
use isrlab_analysis::{Beat, BeatKind, Lanes, Run};
use isrlab_engine::{Event, PartitionIx, ProducerIx, Time};
use isrlab_scenario::parse_time;
use isrlab_sweep::Case;

/// Each file marks lines `# cause` and `# bystander`, and gives the span to look at as `# event: FROM..TO`.
#[test]
fn one_entry_names_every_cause_and_none_names_a_bystander() {
    for (name, text) in scenario_files(&["crates/analysis/tests/causes"]) {
        let marked = |mark| (1..).zip(text.lines()).filter(move |it| it.1.ends_with(mark)).map(|it| it.0);
        let (from, to) = text.split_once("# event: ").unwrap().1.trim().split_once("..").unwrap();
        let span = parse_time(from).unwrap()..=parse_time(to).unwrap();
        let mut entries = run(&text).whole_story();
        entries.retain(|beat| beat.line.is_none() && span.contains(&beat.at));
        let has_all = |beat: &Beat| marked("# cause").all(|line| beat.cause_lines.contains(&line));
        assert!(entries.iter().any(has_all), "{name}: {entries:#?}");
        let blames_bystander = |beat: &&Beat| marked("# bystander").any(|line| beat.cause_lines.contains(&line));
        assert_eq!(entries.iter().find(blames_bystander), None, "{name}");
    }
}

/// A random cluster with a few faults. A line that is left out stays as a comment, so that the others keep their numbers.
fn play(case: &Case, left_out: &[usize]) -> Run {
    let line = |(index, (at, words)): (usize, &(u32, String))| {
        format!("{}at {at}ms {words}\n", if left_out.contains(&index) { "# " } else { "" })
    };
    let duration = case.faults.last().unwrap().0 / 1000 + 45;
    let faults: String = case.faults.iter().enumerate().map(line).collect();
    run(&format!("duration {duration}s\n{}\n{faults}", case.header.join("\n")))
}

fn short_case(seed: u64) -> Case {
    let mut case = Case::generate(seed);
    case.faults.truncate(5);
    case
}

fn partitions(run: &Run) -> impl Iterator<Item = PartitionIx> + use<> {
    (0..run.spec().partitions.len()).map(PartitionIx::new)
}

/// What the controller decided, how each replica and the writes stood, and when each record was settled.
fn history(run: &Run, partition: PartitionIx) -> (Vec<String>, Lanes, Vec<Time>) {
    let decisions = run.events.iter().filter_map(|(at, event)| match event {
        Event::PartitionChanged(it) if it.partition == partition => Some(format!("{at} {:?}", it.new)),
        Event::Truncated(it) if it.partition == partition => Some(format!("{at} {} {}", it.from, it.to)),
        _ => None,
    });
    let records = (0..run.spec().producers.len()).flat_map(|index| run.ledger.records_by(ProducerIx::new(index)));
    let settled = records.filter(|record| record.partition == partition).map(|record| record.settled);
    (decisions.collect(), run.lanes(partition), settled.collect())
}

/// What the story says of the partition itself, rather than of a timed line or of the cluster.
fn account(run: &Run, partition: PartitionIx) -> Vec<String> {
    let own = run.story(partition).into_iter().filter(|beat| beat.line.is_none() && beat.partition.is_some());
    own.map(|beat| format!("{} {} {:?}", beat.headline, beat.detail, beat.cause_lines)).collect()
}

#[test]
fn a_fault_that_leaves_a_history_unchanged_changes_none_of_its_causes_or_sentences() {
    let (mut bystanders, mut complaints) = (0, Vec::new());
    for seed in 0..120 {
        let case = short_case(seed);
        let with = play(&case, &[]);
        for added in 0..case.faults.len() {
            let without = play(&case, &[added]);
            for partition in partitions(&with).filter(|&it| history(&with, it) == history(&without, it)) {
                let (told, expected) = (account(&with, partition), account(&without, partition));
                bystanders += usize::from(expected.len() > 1);
                // A fault that does the damage once another is taken away is a second cause, and may be named.
                let stands_in_for = |other| {
                    history(&play(&case, &[other]), partition) != history(&play(&case, &[other, added]), partition)
                };
                if told != expected && !(0..case.faults.len()).filter(|&other| other != added).any(stands_in_for) {
                    let differing = told.iter().zip(&expected).find(|(ours, theirs)| ours != theirs);
                    complaints.push(format!("seed {seed}, {partition:?}, {:?}: {differing:#?}", case.faults[added]));
                }
            }
        }
    }
    assert!(complaints.is_empty(), "{}", complaints.join("\n"));
    assert!(bystanders >= 100, "only {bystanders} faults stood by while a partition had trouble");
}

#[test]
fn every_trouble_in_a_random_run_traces_back_to_a_timed_line() {
    use BeatKind::{Election, Loss, Offline, Truncation};
    let mut troubles = 0;
    let with_operations = (120..180).map(|seed| (seed, Case::generate_with_operations(seed)));
    for (seed, case) in (0..120).map(|seed| (seed, short_case(seed))).chain(with_operations) {
        for beat in play(&case, &[]).whole_story() {
            if [Election, Loss, Offline, Truncation].contains(&beat.kind) {
                // An acks=0 write can still be on the wire at the end, and the story then says so.
                assert!(!beat.cause_lines.is_empty() || beat.detail.contains("The run ends"), "seed {seed}: {beat:#?}");
                troubles += 1;
            }
        }
    }
    assert!(troubles >= 100, "only {troubles}");
}
