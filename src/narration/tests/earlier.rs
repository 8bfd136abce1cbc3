//! A repeated request finds the document that an earlier release read by other rules.

use super::*;
use crate::narration::documents::Outline;
use crate::ports::Key;
use crate::text::{Paragraph, Section, Text};

/// Stores `lines` as 0.4.0 did, and returns the document's id.
fn add_as_earlier(fixture: &Fixture, lines: &[&str], origin: Option<&str>) -> String {
    let paragraph = |line: &&str| Paragraph {
        text: (*line).into(),
        ..Paragraph::default()
    };
    let section = Section {
        title: None,
        matter: None,
        paragraphs: lines.iter().map(paragraph).collect(),
    };
    let text = Text {
        chapters: vec![section],
        ..Text::default()
    };
    block_on(async {
        let (documents, store) = (fixture.narrator.documents(), &fixture.test.ports.store);
        let (document, _) = documents.add(Some("Tides"), &text, origin).await.unwrap();
        let outline = Outline {
            text_rules: 1,
            ..documents.outline(&document.id).await.unwrap()
        };
        let key = Key::new(format!("document-{}", document.id), "outline");
        store.remove_record::<Outline>(&key).await.unwrap();
        store.insert_record(&key, &outline, None).await.unwrap();
        document.id
    })
}

fn found(
    fixture: &Fixture,
    title: Option<&str>,
    source: &str,
    origin: Option<&str>,
) -> Option<String> {
    let text = text::from_markdown(source).unwrap();
    let earlier = block_on(
        fixture
            .narrator
            .documents()
            .made_earlier(title, &text, origin),
    );
    earlier.unwrap().map(|(document, _)| document.id)
}

#[test]
fn the_same_typed_text_is_found_and_an_edited_one_is_not() {
    let fixture = fixture(&[], |_| None);
    let id = add_as_earlier(
        &fixture,
        &["Chapter One", "IT WAS LATE when 100 rose [4].", "Day."],
        None,
    );
    let source = "Chapter One\n\nIT WAS LATE when 100 rose [4].\n\n* * *\n\nDay.";
    assert_eq!(found(&fixture, Some("Tides"), source, None), Some(id));
    assert_eq!(found(&fixture, Some("Tides 2"), source, None), None);
    assert_eq!(
        found(&fixture, Some("Tides"), &source.replace("100", "10"), None),
        None
    );
    assert_eq!(
        found(&fixture, Some("Tides"), source, Some("https://a.example/")),
        None
    );
}

#[test]
fn a_source_that_now_loses_its_apparatus_is_found_and_one_with_new_words_is_not() {
    let (fixture, origin) = (fixture(&[], |_| None), Some("https://a.example/"));
    let id = add_as_earlier(&fixture, &["To the quay,10", "and home."], origin);
    assert_eq!(
        found(&fixture, Some("Tides"), "To the quay,\n\nand home.", origin),
        Some(id)
    );
    assert_eq!(
        found(
            &fixture,
            Some("Tides"),
            "To the quay,\n\nand not home.",
            origin
        ),
        None
    );
}

#[test]
fn a_long_source_that_now_gains_a_few_words_is_found() {
    let (fixture, origin) = (fixture(&[], |_| None), Some("https://a.example/"));
    let story = String::from_iter((0..50).map(|day| format!("On day {day} the ferry left. ")));
    let id = add_as_earlier(&fixture, &[story.trim(), "3 2"], origin);
    let source = format!("{story}\n\nthe square root of 3 over 2");
    assert_eq!(found(&fixture, Some("Tides"), &source, origin), Some(id));
}
