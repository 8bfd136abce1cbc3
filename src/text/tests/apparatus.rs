//! The notices, lists of references and advertisements that are left out, and their lookalikes in
//! a story, which are kept.

use super::epub::book;
use super::*;

pub(super) const SENTENCE: &str = "The ferry left the quay before the morning came, and nobody on board said \
    a word about the weather or about the long way home.";

/// Returns the kind of each line of `markup`, which stands between that many paragraphs of a story.
pub(super) fn kinds(before: usize, markup: &str, after: usize) -> Vec<Option<Matter>> {
    let story = |count| format!("<p>{SENTENCE}").repeat(count);
    let text = book(&[&[&story(before), markup, &story(after)].concat()], "");
    let all = text.chapters.iter().flat_map(|section| &section.paragraphs);
    let (story, others): (Vec<_>, Vec<_>) = all.partition(|paragraph| paragraph.text == SENTENCE);
    assert!(story.iter().all(|line| line.matter.is_none()), "{markup}");
    others.iter().map(|line| line.matter).collect()
}

pub(super) fn assert_all(kinds: &[Option<Matter>], kind: Option<Matter>, markup: &str) {
    assert_eq!(kinds, vec![kind; kinds.len().max(1)], "{markup}");
}

#[test]
fn lines_of_rights_and_credits_are_left_out_at_the_ends_of_a_book_only() {
    for line in [
        "<p>[All rights reserved]",
        "<p>Printed by Body, Tide &amp; Co. at the Quay Press, Leith",
        "<p>TEXT PRINTED BY BODY AND COMPANY LTD",
        "<p>Body &amp; Sons, Printers, Leith",
        "<p>This is an authorised free edition from a shop",
        "<p>ISBN 978-0-00-000000-0",
        "<p>Rilasciato con licenza Creative Commons BY-SA 3.0",
        "<p>Tides is a registered trademark of Quay Press.",
        "<p>Published: 1927 Categorie(s): Fiction",
        "<p>Note: This book is brought to you by Feedbooks",
    ] {
        assert_all(&kinds(0, line, 60), Some(Matter::Copyright), line);
        assert_all(&kinds(60, line, 0), Some(Matter::Copyright), line);
        assert_all(&kinds(60, line, 60), None, line);
    }
    let credit = "<p>[Copyright 1894 by N. Body.]";
    assert_all(&kinds(60, credit, 60), Some(Matter::Copyright), credit);
    let footer = "<p>www.feedbooks.com<p>Food for the mind";
    assert_all(&kinds(60, footer, 0), Some(Matter::Copyright), footer);
}

#[test]
fn a_sentence_about_rights_or_printing_is_kept() {
    for line in [
        "<p>Printed in London, the poster hung there for years.",
        "<p>“All rights reserved,” she read.",
        "<p>All rights reserved to the crown were lost.",
        "<p>ISBN 9780000000000 was all that the note said.",
        "<p>Food for the mind",
    ] {
        assert_all(&kinds(0, line, 2), None, line);
    }
}

#[test]
fn a_transcribers_note_is_left_out_unless_it_is_part_of_the_story() {
    let kind = Some(Matter::TranscribersNotes);
    for note in [
        "<p>Transcriber's Note:<p>Spelling is as printed.<p>Italics are kept.",
        "<p>[Transcriber’s note: original reads 'qauy']",
        "<p>[Image unavailable.]<p>image012",
    ] {
        assert_all(&kinds(0, note, 3), kind, note);
    }
    let list = "<h2>TRANSCRIBER’S NOTES.</h2><p>Changes:<p>Punctuation is mended.\
        <h3>Page 3</h3><p>“qauy” to quay.";
    assert_all(&kinds(60, list, 0), kind, list);
    let told = "<h2>Transcriber's Note</h2><p>Here the tape ends.";
    assert_all(&kinds(60, told, 0), None, told);
}

#[test]
fn a_publishers_priced_list_after_the_story_is_left_out() {
    let offer = "<p>THE QUAY<p>With Six Plates. Crown 8vo, cloth, 6s.<p>“A fine book.”";
    let list = format!("<hr/><p>Recent Books{}", offer.repeat(3));
    let found = kinds(60, &format!("<p>THE END{list}"), 0);
    assert_eq!(found[0], None);
    assert_all(&found[1..], Some(Matter::OtherBooks), &list);
    // The list is part of the text if the story goes on, or if the book is little else.
    assert_all(&kinds(60, &list, 20), None, &list);
    assert_all(&kinds(1, &list, 0), None, &list);
    let one = "<p>Also available on Feedbooks Body:<p>The Quay (1896)";
    assert_all(&kinds(0, one, 60), Some(Matter::OtherBooks), one);
}

#[test]
fn citations_are_left_out_under_their_title_or_at_the_end() {
    let kind = Some(Matter::Bibliography);
    for entry in [
        "<p>Body, N. (1999). Tides. Sea Studies, pp. 3–9.",
        "<p>Body, Nora. ‘Tides’, Sea Studies 3 (1999): pp. 3–9.",
        "<p>12. Body NA, Quay T. Tides. Sea Stud. 2008;88(3):397–405.",
    ] {
        let list = entry.repeat(3);
        assert_all(&kinds(60, &format!("<p>References{list}"), 60), kind, entry);
        assert_all(&kinds(60, &list, 0), kind, entry);
        assert_all(&kinds(60, &list, 60), None, entry);
    }
    let diary = "<p>Mr. N. Body came in May 1899.".repeat(4);
    assert_all(&kinds(60, &diary, 0), None, &diary);
}

#[test]
fn contents_that_run_into_the_story_do_not_take_its_first_lines() {
    let opening = "<p>Nobody on the quay had seen the ferry go.";
    let list = "<p>Contents<p>The Ferry<p>The Quay";
    let found = kinds(0, &format!("{list}{opening}"), 3);
    assert_all(&found[..3], Some(Matter::Contents), list);
    assert_eq!(found[3..], [None]);

    let paged = "<p>Contents<p>The Ferry, 3<p>The Quay, 9<p>The Steps, 12<p>Home, 20";
    let found = kinds(0, &format!("{paged}<p>THE FERRY{opening}"), 3);
    assert_all(&found[..5], Some(Matter::Contents), paged);
    assert_eq!(found[5..], [None, None]);
}

#[test]
fn a_publishers_addresses_are_left_out_and_its_history_is_kept() {
    let title = "<h1>About the Publisher</h1>";
    let page = |body: &str| {
        let story = format!("<p>{SENTENCE}");
        book(&[&story, &format!("{title}{body}<p>www.example.com")], "").chapters[1].matter
    };
    assert_eq!(page("<p>Quay Press<p>Leith"), Some(Matter::Copyright));
    assert_eq!(page(&format!("<p>{SENTENCE}")), None);
}

#[test]
fn a_site_that_is_stamped_on_every_chapter_is_left_out() {
    let chapter = format!("<p>example.com<p>{SENTENCE}");
    let left_out = |count| book(&vec![&*chapter; count], "").leave_out_matter();
    assert_eq!(left_out(8), [(Matter::Copyright, 8 * "example.com".len())]);
    assert_eq!(left_out(2), []);
}

#[test]
fn an_authors_biography_after_the_references_is_kept() {
    let entries = "<p>Body, N. (1999). Tides. Sea Studies, pp. 3–9.".repeat(3);
    let biography = "<p>Nora Body received her degree in 1990, and has studied the tides of \
        the northern harbours at Leith ever since.";
    let found = kinds(60, &format!("<h2>References</h2>{entries}{biography}"), 0);
    assert_all(&found[..4], Some(Matter::Bibliography), &entries);
    assert_eq!(found[4..], [None]);
}

#[test]
fn a_figure_and_a_table_among_the_references_are_kept() {
    let entries = "<p>Body, N. (1999). Tides. Sea Studies, pp. 3–9.".repeat(3);
    let floats = "<p>Figure 4 Mean tides.<p>Table 2: Quays<p>Leith 4.5";
    let markup = format!("<h2>References</h2>{entries}{floats}{entries}");
    let found = kinds(60, &markup, 0);
    assert_all(&found[..4], Some(Matter::Bibliography), &markup);
    assert_all(&found[4..7], None, &markup);
    assert_all(&found[7..], Some(Matter::Bibliography), &markup);
}

#[test]
fn invitations_closing_pages_and_an_authors_rights_are_left_out_at_the_end_only() {
    for page in [
        "<p>Thank you for downloading this Quay Press ebook.",
        "<p>Get a FREE ebook when you join our mailing list.<p>CLICK HERE TO SIGN UP",
        "<p>May 2024 - All rights reserved by the author.",
        "<p>Hope you have enjoyed the reading!<p>Come back to http://example.com/ for more!",
        "<p>À propos de cette édition électronique<p>Ebooks libres et gratuits<p>Mai 2008",
    ] {
        assert_all(&kinds(60, page, 0), Some(Matter::Copyright), page);
        assert_all(&kinds(60, page, 60), None, page);
    }
    for line in [
        "<p>CLICK HERE TO SIGN UP",
        "<p>Hope you have enjoyed the reading!",
        "<p>She read the last line aloud - All rights reserved by the author.",
    ] {
        assert_all(&kinds(60, line, 0), None, line);
    }
}

#[test]
fn endnotes_under_their_chapters_headings_are_left_out_and_an_afterword_is_kept() {
    let story = format!("<p>{SENTENCE}");
    let notes = format!(
        "<h1>Notes</h1><p>Each note gives its page first.<h2>Chapter 1</h2>\
         <p>2, “the ferry,” from a letter to the harbour master.<h2>Afterword</h2><p>{SENTENCE}"
    );
    let mut files = vec![&*story; 9];
    files.push(&notes);
    let entry = |n| {
        format!(
            "<li><a href='{n}'>{}</a></li>",
            if n < 9 { "Tides" } else { "Notes" }
        )
    };
    let text = book(&files, &String::from_iter((0..10).map(entry)));
    let found = Vec::from_iter(text.chapters[9].paragraphs.iter().map(|line| line.matter));
    assert_all(&found[..4], Some(Matter::Notes), &notes);
    assert_eq!(found[4..], [None, None]);
}
