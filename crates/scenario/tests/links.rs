//! Links give back the very same text, or say that they cannot.

use isrlab_scenario::link::{Link, LinkError, decode, encode, is_link, seal};
use isrlab_scenario::{limits, parse, print};

const EVERYTHING: &str = include_str!("format-1/everything.isr");

fn sample() -> Link {
    let text = "\u{feff}title  Zürich <b> 🙂\r\n\ttopic t # s5:\0".into();
    Link { text, at: Some(20_400_001), compare: vec![("t:acks".into(), "1".into()), ("kafka".into(), "3.9".into())] }
}

#[test]
fn a_link_survives_what_mail_and_chat_do_to_it() {
    let fragment = encode(&sample());
    assert!(fragment["#v1.".len()..].bytes().all(|byte| byte.is_ascii_alphanumeric()));
    let (head, tail) = fragment.split_at(30);
    for url in [
        fragment.clone(),
        fragment[1..].into(),
        fragment.replace('#', "index.html%23"),
        format!(" <https://example.org/lab/?view=x{fragment}>.\n"),
        format!("{head}\r\n  {tail}"),
    ] {
        assert_eq!(decode(&url), Ok(sample()), "{url}");
    }
}

#[test]
fn every_cut_and_every_changed_character_is_noticed() {
    let fragment = encode(&sample());
    for index in 2..fragment.len() {
        let (head, tail) = fragment.split_at(index);
        assert_eq!(decode(head), Err(LinkError::Damaged));
        assert_eq!(decode(&format!("{head}{}", &tail[1..])), Err(LinkError::Damaged));
        for other in ('0'..='z').chain(['é']).filter(|other| !tail.starts_with(*other)) {
            assert_eq!(decode(&format!("{head}{other}{}", &tail[1..])), Err(LinkError::Damaged));
        }
    }
    assert_eq!(decode("https://example.org/#"), Err(LinkError::Missing));
    assert_eq!(decode(&seal("v2.", b"whatever")), Err(LinkError::Newer));
}

#[test]
fn a_small_link_cannot_unpack_into_a_huge_text() {
    let link = Link { text: " ".repeat(limits::LINK), ..Link::default() };
    assert!(!link.fits());
    assert_eq!(decode(&encode(&link)), Err(LinkError::TooLarge));
}

#[test]
fn links_are_told_from_files_and_scenarios() {
    assert!(["#v1.abc", "#v", "https://example.org/"].into_iter().all(is_link));
    assert!(!["lessons/a.isr", "v1.isr", "-", "# note\ntopic t"].into_iter().any(is_link));
}

/// These fixtures were released. They must open for ever, so never make them again.
#[test]
fn format_1_still_opens() {
    let link = decode(include_str!("format-1/everything.link")).unwrap();
    assert_eq!((link.text.as_str(), link.at), (EVERYTHING, Some(20_400_000)));
    assert_eq!(decode(include_str!("format-1/comparison.link")), Ok(sample()));
    let meaning = parse(include_str!("format-1/everything.printed.isr")).unwrap();
    assert_eq!(print(&parse(EVERYTHING).unwrap()), print(&meaning));
}
