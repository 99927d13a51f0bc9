//! The lessons, the myths and the manual say only what their runs show.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use isrlab_scenario::{NoteKind, parse, rerun_text};

fn path(name: &str) -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../..").join(name)
}

fn read(name: &str) -> String {
    fs::read_to_string(path(name)).unwrap()
}

/// The names in `folder` that have this ending, without it.
fn stems(folder: &str, ending: &str) -> BTreeSet<String> {
    let names = fs::read_dir(path(folder)).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    names.filter_map(|name| Some(name.strip_suffix(ending)?.to_owned())).collect()
}

/// One field of each entry of a list.
fn column(list: &str, index: usize) -> BTreeSet<String> {
    let field = |line: &str| Some(line.strip_prefix("= ")?.split('|').nth(index).unwrap().trim().to_owned());
    read(list).lines().filter_map(field).collect()
}

fn scenarios() -> Vec<String> {
    let of = |folder| stems(folder, ".isr").into_iter().map(move |stem| format!("{folder}/{stem}.isr"));
    of("lessons").chain(of("lessons/myths")).collect()
}

#[test]
fn every_expectation_holds_with_no_warning() {
    for name in scenarios().into_iter().chain([
        "docs/language.md".into(),
        "docs/lessons.md".into(),
        "docs/operations.md".into(),
    ]) {
        let checked = isrlab_analysis::check(&name, &read(&name));
        assert!(checked.status == 0 && checked.err.is_empty(), "{}{}", checked.out, checked.err);
    }
}

#[test]
fn every_caption_has_an_expectation_and_every_question_a_reason() {
    for name in scenarios() {
        let text = read(&name);
        for run in std::iter::once(text.clone()).chain((0..).map_while(|index| rerun_text(&text, index))) {
            let scenario = parse(&run).unwrap();
            assert!(!scenario.notes.is_empty(), "{name}");
            for note in &scenario.notes {
                assert!(scenario.expectations.iter().any(|it| it.at == note.at), "{name}:{}", note.line);
                assert_eq!(
                    matches!(note.kind, NoteKind::Ask { .. }),
                    note.settled_at.is_some(),
                    "{name}:{}",
                    note.line
                );
            }
        }
    }
}

#[test]
fn every_lesson_asks_for_a_prediction_and_ends_with_a_control() {
    for stem in stems("lessons", ".isr") {
        let text = read(&format!("lessons/{stem}.isr"));
        assert!(text.contains(" ask ") && text.contains("\ntry "), "{stem}");
    }
}

#[test]
fn the_lists_name_the_files_that_exist() {
    let lessons = stems("lessons", ".isr");
    assert_eq!(column("lessons/course.txt", 0), lessons);
    assert_eq!(column("lessons/myths.txt", 0), stems("lessons/myths", ".isr"));
    assert!(column("lessons/glossary.txt", 1).is_subset(&lessons));
    let sets = stems("conformance/recordings", "").into_iter().map(|set| format!("conformance/recordings/{set}"));
    let recordings: BTreeSet<String> =
        sets.filter(|set| path(set).is_dir()).flat_map(|set| stems(&set, ".json")).collect();
    for cited in column("lessons/myths.txt", 1).iter().flat_map(|names| names.split_whitespace()) {
        assert!(recordings.contains(cited), "no recording is called {cited}");
    }
}
