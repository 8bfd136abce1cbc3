//! The pages around a book's story that are known by their shape, their links or the book's own
//! navigation, and their lookalikes, which are kept.

use super::apparatus::{SENTENCE, assert_all, kinds};
use super::epub::{book, book_file};
use super::*;

const TITLES: [&str; 5] = [
    "The Ferry",
    "The Quay",
    "Salt Water",
    "Night Fog",
    "Home Again",
];

/// Returns what is spoken of the files before and after a story that has the chapters of `TITLES`.
/// Each of those files is in the navigation, under its heading.
pub(super) fn spoken_around(front: &[&str], back: &[&str]) -> Vec<String> {
    let story =
        TITLES.map(|title| format!("<h1>{title}</h1>{}", format!("<p>{SENTENCE}").repeat(20)));
    let files = [front, &story.each_ref().map(String::as_str), back].concat();
    let entry = |(n, file): (usize, &&str)| {
        let heading = file
            .strip_prefix("<h1>")
            .and_then(|rest| rest.split_once('<'));
        format!(
            "<li><a href='{n}'>{}</a></li>",
            heading.map_or("Page", |(text, _)| text)
        )
    };
    let mut text = book(
        &files,
        &String::from_iter(files.iter().enumerate().map(entry)),
    );
    text.leave_out_matter();
    let lines = text
        .chapters
        .into_iter()
        .flat_map(|section| section.paragraphs);
    let (story, others): (Vec<_>, Vec<_>) = lines.partition(|line| {
        line.text == SENTENCE || (line.is_heading && TITLES.contains(&&*line.text))
    });
    assert_eq!(story.len(), TITLES.len() * 21);
    others.into_iter().map(|line| line.text).collect()
}

pub(super) fn assert_left_out(front: &[&str], back: &[&str]) {
    assert_eq!(spoken_around(front, back), [""; 0]);
}

pub(super) fn assert_kept(front: &[&str], back: &[&str]) {
    let markup = [front, back].concat().concat();
    let lines = markup.matches("<p>").count() + markup.matches("<h1>").count();
    assert_eq!(spoken_around(front, back).len(), lines, "{markup}");
}

#[test]
fn a_title_a_dedication_and_an_abstract_on_the_copyright_page_are_kept() {
    let abstract_ = "This study follows the ferries of the northern harbours through one long \
        winter, and asks what became of their crews.";
    let page = format!(
        "<h2>A VOYAGE</h2><p>By Nora Body<p>Published by Quay Press, 12 Harbour Street, Leith, in \
         the United Kingdom<p>Copyright © 1999 by Nora Body and the Trustees of the Harbour \
         Museum<p>For my father<p>{abstract_}<p>All rights reserved. No part of this book may be \
         copied.<p>Leith"
    );
    assert_eq!(
        spoken_around(&[&page], &[]),
        ["A VOYAGE", "By Nora Body", "For my father", abstract_]
    );
}

#[test]
fn an_imprint_in_any_language_is_known_by_its_registration_numbers() {
    assert_left_out(
        &["<h1>Útgáfa</h1><p>Leyfi - ၃၁၀၁၀၅၀၉၀၉<p>Kápa - 3100180210<p>Upplag - 500"],
        &[],
    );
    assert_kept(
        &["<h1>Símar</h1><p>Höfnin - 3100180210<p>Ferjan - 500"],
        &[],
    );
}

#[test]
fn a_reading_list_is_kept_with_the_sentence_that_leads_up_to_it() {
    let opening = "The student who wishes to know more of the tides will find it easier and more \
        useful to read the books of those who sailed";
    let page = |stop| {
        format!(
            "<section epub:type='bibliography'><h2>Reading</h2><p>{opening}{stop}<p>Body: Tides.</section>"
        )
    };
    let listed = |stop| spoken_around(&[], &[&page(stop)]);
    let long = ", and most of all those who sailed in winter, when the harbours were shut and the \
        lights were out:";
    assert_eq!(listed(long).len(), 3);
    assert_eq!(listed("."), ["Reading", &format!("{opening}.")]);
}

#[test]
fn contents_without_links_are_known_by_the_chapters_that_they_name() {
    let lines = String::from_iter(TITLES.map(|title| format!("<p>{title}<p>A. Writer")));
    let list = lines.strip_suffix("<p>A. Writer").unwrap();
    assert_left_out(&[list], &[]);
    assert_left_out(&[], &[list]);
    let introduced =
        "<p>Five places mattered to her more than any others that winter, and they were:";
    assert_kept(&[&format!("{introduced}{list}")], &[]);
    let backwards = String::from_iter(TITLES.iter().rev().map(|title| format!("<p>{title}")));
    assert_kept(&[&backwards], &[]);
}

#[test]
fn damaged_contents_are_known_by_their_rising_page_numbers() {
    let page =
        |numbers: [&str; 6]| String::from_iter(numbers.map(|n| format!("<p>Tbe Tidc, . . {n}")));
    assert_left_out(&[&page(["9", "16", "2b", "29", "34", "52"])], &[]);
    for numbers in [
        ["1", "2", "3", "4", "5", "6"],
        ["40", "12", "33", "8", "70", "21"],
        ["1901", "1910", "1925", "1931", "1950", "1966"],
    ] {
        assert_kept(&[&page(numbers)], &[]);
    }
}

#[test]
fn praise_is_left_out_and_epigraphs_are_kept() {
    let quotations = "<p>“A fine book.”<p>—The Leith Times<p>“Salt on every page.”<p>—A. Writer";
    let titled = format!("<h1>Praise for Sea and Sky</h1>{quotations}");
    assert_left_out(&[&titled], &[&titled]);
    assert_left_out(
        &["<p>“Superb.”<p>—A. Writer, bestselling author of Fog"],
        &[],
    );
    assert_eq!(
        spoken_around(&[&format!("{titled}<p>For Ann")], &[]),
        ["For Ann"]
    );
    assert_kept(&[quotations], &[]);
}

#[test]
fn a_page_of_the_authors_other_books_is_left_out_with_its_headings_and_blurbs() {
    for page in [
        "<h1>Also by Nora Body</h1><p>Fog<p>Salt<h2>For Young Readers:</h2><p>The Little Ferry",
        "<p>QUAY BOOKS BY NORA BODY<p>Fog<p>Salt",
        "<p>BY NORA BODY<p>FICTION<p>Fog<p>Salt",
    ] {
        assert_left_out(&[page], &[]);
    }
    let blurb = "<p>Fog<p>A ferry is lost in the night, and the one man who knows where it went \
        will not say a word about it.";
    assert_left_out(&[], &[&format!("<h1>Also by Nora Body</h1>{blurb}")]);
    assert_kept(
        &["<p>By Nora Body<p>With Six Plates<p>Leith<p>Quay Press"],
        &[],
    );
    assert_kept(
        &[],
        &[&format!("<h1>Other Books That Will Help</h1>{blurb}")],
    );
}

#[test]
fn a_publishers_own_pages_are_left_out_and_the_authors_biography_is_kept() {
    assert_left_out(
        &["<p>Thank you for buying this book.<p>To hear of others,<p>sign up for our newsletter."],
        &["<p>QUAYSIDE has published the best writers of the north since 1974.<p>@quaysidebooks"],
    );
    let letter = "<h1>A Letter</h1><p>Visit us for exclusive offers.";
    assert_eq!(spoken_around(&[], &[letter]), ["A Letter"]);
    let life = "Nora Body has published six novels.";
    let biography = format!("<h1>About the Author</h1><p>{life}<p>www.example.com<p>@norabody");
    assert_eq!(
        spoken_around(&[], &[&biography]),
        ["About the Author", life]
    );
    assert_kept(&[], &["<p>“Sign up,” said the sergeant.<p>He did."]);
}

#[test]
fn unpriced_advertisements_after_the_end_are_left_out_and_an_afterword_is_kept() {
    let list =
        "<p>Write to the publishers for a catalogue.<p>FOG<p>May be had wherever books are sold.";
    assert_eq!(
        spoken_around(&[], &[&format!("<p>THE END{list}")]),
        ["THE END"]
    );
    assert_kept(
        &[],
        &[&format!("<p>THE END{list}<p>I wrote this book at sea.")],
    );
}

#[test]
fn notes_that_start_with_their_words_are_left_out_and_a_chapter_called_notes_is_kept() {
    let notes = "<p>the ferry left: Body, Tides.<p>See Quay, Harbours (Leith, 1999).<p>Ibid.";
    assert_left_out(
        &[],
        &[&format!("<h1>Notes and Sources</h1><p>PROLOGUE{notes}")],
    );
    let told = "<p>She kept them in a drawer, and nobody read them.".repeat(4);
    assert_kept(&[], &[&format!("<h1>Notes</h1>{told}")]);
}

#[test]
fn a_note_under_its_number_is_found_by_the_link_to_it() {
    let mark = |id| format!("<p>It sank.<a href='6#{id}'>{{7}}</a>");
    for note in [
        "<h2 id='n'>7</h2><div>A kind of boat.</div>",
        "<span id='n'><div><p>7</p></div><p>A kind of boat.</p></span>",
    ] {
        assert_eq!(spoken_around(&[&mark("n")], &[note]), ["It sank."]);
    }
    // A chapter is too long to be a note.
    let chapter = format!(
        "<h2 id='n'>7</h2>{}",
        "<p>The ferry came back at last.".repeat(200)
    );
    assert_eq!(spoken_around(&[&mark("n")], &[&chapter]).len(), 202);
}

#[test]
fn a_notes_later_paragraphs_are_left_out_and_the_text_between_two_notes_is_kept() {
    let mark = |n| format!("<p>It sank.<sup><a href='#n{n}'>{n}</a></sup></p>");
    let note = |n| format!("<p id='n{n}'>{n}. A note.</p>");
    let more = "<p>It rose.</p>".to_owned();
    let spoken =
        |parts: [&String; 5]| spoken_around(&[&String::from_iter(parts.map(String::as_str))], &[]);
    assert_eq!(
        spoken([&mark(1), &mark(2), &note(1), &more, &note(2)]),
        ["It sank.", "It sank."]
    );
    assert_eq!(
        spoken([&mark(1), &note(1), &more, &mark(2), &note(2)]),
        ["It sank.", "It rose.", "It sank."]
    );
}

#[test]
fn a_note_follows_the_one_before_it_even_if_its_mark_is_damaged() {
    let page = "<p>It sank.[1]<p>[1] A note.<p>It rose[#] again.<p>[2] See <code>tide</code>.";
    assert_eq!(spoken_around(&[page], &[]), ["It sank.", "It rose again."]);
}

#[test]
fn notes_in_brackets_are_left_out_if_they_end_the_book() {
    let notes = "<p>[1]<p>A boat.<p>[2] A quay.";
    assert_all(&kinds(60, notes, 0), Some(Matter::Notes), notes);
    assert_all(&kinds(60, notes, 3), None, notes);
}

#[test]
fn a_drop_cap_that_is_a_picture_without_words_is_restored_from_the_book() {
    let page = |rest| format!("<p><span class='dropcaps'><img alt='' src='1.gif'/></span>{rest}");
    let pages = [
        page("he ferry left at six."),
        page(" said no."),
        page("’d stay."),
        "<p>She ran, I said. She slept. I’d go.".into(),
    ];
    assert_eq!(
        spoken_around(&[&pages.concat()], &[])[..3],
        ["The ferry left at six.", "I said no.", "I’d stay."]
    );
    assert_eq!(
        spoken_around(&["<p><img src='1.gif'/>he ferry left."], &[]),
        ["he ferry left."]
    );
}

#[test]
fn a_book_in_a_legacy_font_is_refused_and_languages_with_many_accents_are_read() {
    let read = |line: &str| from_epub(&book_file(&[&format!("<p>{line}").repeat(200)], ""));
    for line in [
        "ukSdk ?kkV ls lqcg pyh vkSj jkr dks ykSVh",
        "ŸÊÒ∑§Ê ÉÊÊ≈U ‚È’„U ø‹Ë •ÊÒ⁄U ⁄UÊÃ",
    ] {
        assert!(
            read(line).unwrap_err().message.contains("legacy font"),
            "{line}"
        );
    }
    for line in [
        "Chiếc phà rời bến trước khi trời sáng.",
        "Příliš žluťoučký kůň úpěl ďábelské ódy.",
        "नौका घाट से सुबह चली।",
    ] {
        assert!(read(line).is_ok(), "{line}");
    }
}

#[test]
fn visible_words_that_are_hidden_from_screen_readers_are_read() {
    let page = "<p><span aria-hidden='true'>H</span><span aria-hidden='true'>ow</span> can it sink?\
        <figure><figcaption aria-hidden='true'>The quay</figcaption></figure>\
        <figure><figcaption aria-hidden='true'>quay.png</figcaption></figure>\
        <p><math alttext='x'/><span class='katex-html' aria-hidden='true'>x</span>";
    assert_eq!(
        spoken_around(&[page], &[]),
        ["How can it sink?", "The quay", "x"]
    );
}

#[test]
fn a_dedication_and_thanks_are_kept_if_they_share_a_file_with_matter() {
    let thanks = [
        "ACKNOWLEDGEMENTS",
        "Thanks to my publisher for the cover art.",
        "Ann Tide",
    ];
    let dedication = ["To Ann Tide,", "the light on the quay"];
    let lines = |lines: &[&str]| format!("<p>{}", lines.join("<p>"));
    let rights = "<h1>Copyright</h1><p>Copyright © 1999 Nora Body<p>All rights reserved.";
    let others = "<p>Also by Nora Body<p>Fog<p>Salt";
    for (matter, own) in [
        (rights, &thanks[..]),
        (rights, &dedication),
        (others, &thanks),
        (others, &["For Ann"]),
    ] {
        assert_eq!(
            spoken_around(&[&format!("{matter}{}", lines(own))], &[]),
            own
        );
    }
}

#[test]
fn sources_under_their_chapters_headings_are_left_out() {
    let entries = "<p>Body, N. 1999. Tides. Sea Studies.".repeat(3);
    assert_left_out(
        &[],
        &[&format!("<h1>Sources</h1><h2>Introduction</h2>{entries}")],
    );
}

#[test]
fn a_list_of_bare_chapter_numbers_is_left_out() {
    let list = String::from_iter((1..=6).map(|n| format!("<p>Chapter {n}")));
    assert_eq!(
        spoken_around(&[&format!("{list}<p>CHAPTER 1")], &[]),
        ["CHAPTER 1"]
    );
}

#[test]
fn a_table_that_starts_as_an_index_does_is_kept() {
    assert_kept(&[], &["<p>Index of prices 0.99<p>Wages 1.09<p>Rents 2.05"]);
}

#[test]
fn small_capitals_do_not_cut_a_headings_first_word() {
    let heading = "<h2>C<small><span>HAPTER</span></small> 3</h2><p>It left.";
    assert_eq!(spoken_around(&[heading], &[]), ["CHAPTER 3", "It left."]);
}

#[test]
fn a_biography_and_thanks_are_kept_if_the_markup_calls_them_the_copyright_page() {
    let biography = "Nora Body is a professor of geography at Leith, where she has published \
        widely on the tides of the northern harbours.";
    let thanks = "Many thanks to the harbour masters, who gave up their evenings and opened \
        their logs for this edition.";
    let page = format!(
        "<section epub:type='copyright-page'><p>{biography}</p><p>Quay Press</p><p>{thanks}</p>\
         </section>"
    );
    assert_eq!(spoken_around(&[&page], &[]), [biography, thanks]);
}

#[test]
fn a_notice_takes_in_the_publishers_lines_beside_it_and_not_the_story() {
    let imprint = "<p>This edition by Quay Books<p>Copyright © 1999 Nora Body\
        <p>Visit www.example.com for this and our other ebooks.";
    let story = "She had permission to go.";
    assert_eq!(
        spoken_around(&[&format!("{imprint}<p>{story}")], &[]),
        [story]
    );
}

#[test]
fn a_catalogue_record_and_a_bare_isbn_are_left_out() {
    let record = "<p>Library of Congress Cataloging-in-Publication Data<p>Body, Nora.\
        <p>Tides : how I left my quay / Nora Body.<p>p. cm.<p>ISBN 978-0-00-000000-0";
    assert_left_out(
        &["<p>9780000000002"],
        &[&format!("<p>© 1999 Nora Body{record}")],
    );
}

#[test]
fn reviews_without_a_title_are_left_out_and_quotations_from_the_press_are_kept() {
    let page = |words| format!("<p>“{words}”<p>ANN QUAY, Leith Times").repeat(3);
    assert_left_out(&[], &[&page("A novel to keep.")]);
    assert_kept(&[&page("The ferry is lost.")], &[]);
}

#[test]
fn a_list_of_books_after_the_acknowledgements_is_left_out() {
    let page = "<p>Acknowledgements<p>Thanks, all.<p>Books by Nora Body<p>Night Tide<p>Low Water";
    assert_eq!(
        spoken_around(&[page], &[]),
        ["Acknowledgements", "Thanks, all."]
    );
}

#[test]
fn the_title_of_a_file_of_notes_is_left_out_in_any_language() {
    assert_left_out(
        &[],
        &["<p>Observații<aside epub:type='footnote'>A ferry.</aside>"],
    );
}

#[test]
fn the_epigraph_of_an_index_is_kept() {
    let entries = "<p>ferry, 3, 9".repeat(20);
    let index = format!("<h1>Index</h1><p>{SENTENCE} Yes.<p>—Ann Quay{entries}");
    assert_eq!(spoken_around(&[], &[&index])[1..], ["—Ann Quay"]);
}
