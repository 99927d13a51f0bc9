//! Every drill is a sound scenario, and each design protects against what it should and no more.

use std::rc::Rc;

use isrlab_analysis::{Finding, Run, Tone, check_file};
use isrlab_engine::{SECOND, TopicIx};
use isrlab_recovery::{Answer, Design, Disaster, Drill, KNOBS, Knobs, Table};
use isrlab_scenario::parse;

fn knobs(choices: &[(&str, &str)]) -> Knobs {
    let quiet = Knobs::default().with("rate", "5").unwrap();
    choices.iter().fold(quiet, |knobs, (id, value)| knobs.with(id, value).unwrap())
}

fn answer_to(text: &str) -> Answer {
    Answer::of(&Run::once(Rc::new(parse(text).unwrap())), TopicIx(0))
}

fn answer(design: Design, disaster: Disaster, choices: &[(&str, &str)]) -> Answer {
    answer_to(&Drill::new(design, disaster, knobs(choices)).text())
}

#[test]
fn every_choice_of_every_knob_gives_scenarios_that_parse() {
    let extremes = [0, usize::MAX].map(|index| {
        let choose = |knobs: Knobs, knob: &isrlab_recovery::Knob| {
            knobs.with(knob.id, knob.choices[index.min(knob.choices.len() - 1)].0)
        };
        KNOBS.iter().try_fold(Knobs::default(), choose).unwrap()
    });
    let turned = |base: Knobs| {
        KNOBS.iter().flat_map(move |knob| knob.choices.iter().map(move |it| base.with(knob.id, it.0).unwrap()))
    };
    for knobs in extremes.into_iter().flat_map(turned) {
        for (design, disaster) in Design::ALL.into_iter().flat_map(|it| Disaster::ALL.map(|disaster| (it, disaster))) {
            let drill = Drill::new(design, disaster, knobs);
            assert!(drill.moments.is_sorted_by_key(|moment| moment.at));
            assert!(parse(&drill.text()).is_ok(), "{}", drill.text());
        }
    }
    assert_eq!((Knobs::default().with("rate", "6"), Knobs::default().with("colour", "5")), (None, None));
}

#[test]
fn each_layer_covers_its_own_disasters_and_its_targets_hold() {
    let mut table = Table::new(knobs(&[]));
    while !table.advance(10_000, None) {}
    // A row for each disaster: the designs that keep the older data, intact, and go on working.
    let survivors = Disaster::ALL.map(|disaster| {
        let survives = |&design: &Design| table.cell(design, disaster).answer.unwrap().tone() != Tone::Bad;
        Design::ALL.into_iter().filter(survives).map(Design::id).collect::<Vec<_>>().join(" ")
    });
    let expected = [
        "one-zone zones regions mirror backups both",
        "zones regions mirror backups both",
        "regions mirror backups both",
        "mirror backups both",
        "backups both",
        "backups both",
    ];
    assert_eq!(survivors, expected);
    for (design, disaster) in Design::ALL.into_iter().zip(Disaster::ALL).chain([(Design::Backups, Disaster::Region)]) {
        let checked = check_file("drill.isr", &table.cell(design, disaster).text());
        assert!(checked.findings.is_empty() && checked.held >= 3, "{design:?} {disaster:?}");
    }
    table.turn_to(knobs(&[("restore", "50")]));
    assert_eq!(table.remaining(), 12);
}

#[test]
fn targets_fail_when_the_plan_gets_worse() {
    let drill = |choices| Drill::new(Design::Mirror, Disaster::Region, knobs(choices));
    let (usual, lagging) = (drill(&[]), drill(&[("lag", "30")]));
    let targets = answer_to(&usual.text()).expect_lines("orders", usual.end);
    let findings = check_file("drill.isr", &(lagging.text() + &targets)).findings;
    assert!(
        matches!(&findings[0], Finding::FailedExpectation(it) if it.message.contains("found lost=")),
        "{findings:?}"
    );
}

#[test]
fn the_knobs_move_the_figures_by_what_arithmetic_says() {
    let figures = |design, choices| answer(design, Disaster::Region, choices).figures;
    assert!(figures(Design::Mirror, &[("lag", "30")]).lost.abs_diff(30 * 5) <= 2);
    assert!(figures(Design::Backups, &[]).lost.abs_diff(40 * 5) <= 2);
    assert!(figures(Design::Backups, &[("every", "0")]).lost <= 1);
    let outage = figures(Design::Backups, &[("react", "30"), ("size", "1"), ("restore", "50")]).write_outage;
    assert_eq!(outage.length().map(|span| span / SECOND), Some(30 + 1_000 / 50));
    assert_eq!(figures(Design::Mirror, &[("offsets", "earliest")]).read_twice, 100 * 5);
}

#[test]
fn an_answer_says_what_is_known_and_no_more() {
    let sentences = |script: &str| {
        let answer = answer_to(&format!("duration 30s\ntopic t replicas=1,2,3\nproducer p rate=1/s\n{script}"));
        answer.findings().into_iter().map(|finding| finding.sentence).collect::<Vec<_>>()
    };
    assert_eq!(sentences(""), ["No acknowledged record is lost.", "Writes never stop."]);
    let down = sentences("at 10s kill 1,2,3");
    assert!(
        down[0].starts_with("Lost, unless a broker that is down comes back with a copy: 10 acknowledged"),
        "{down:?}"
    );
    assert!(down[1].starts_with("Writes have not resumed by the end"), "{down:?}");
    let deleted = |then: &str| sentences(&format!("backup b\nat 10s delete-topic t\n{then}")).remove(0);
    assert!(deleted("").starts_with("Gone from every running cluster: 10 acknowledged"), "{}", deleted(""));
    assert!(deleted("").ends_with("The backup is not restored in this run, so what it holds does not count."));
    assert!(deleted("at 12s restore b to=5s").starts_with("Lost for good: 5 acknowledged"));
    let corrupt = sentences("consumer c\nat 5s corrupt p 2s");
    assert!(corrupt[0].ends_with("A consumer can still read 2 corrupt records."), "{corrupt:?}");
    assert!(corrupt[2].ends_with("2 corrupt records reached a consumer."), "{corrupt:?}");
}

#[test]
fn a_mirrors_luck_and_what_only_the_standby_has_are_named() {
    let brief = |design, disaster| answer(design, disaster, &[]).findings().remove(0).brief;
    assert_eq!(brief(Design::Mirror, Disaster::Region), "Nothing lost, by luck");
    assert_eq!(brief(Design::Mirror, Disaster::Broker), "Nothing lost");
    // The operator acts a minute after the bad release, of which ten seconds were corrupt.
    let both = answer(Design::ALL[5], Disaster::CorruptWrites, &[]);
    assert!(both.only_on_standby.abs_diff(50 * 5) <= 2, "{both:?}");
}
