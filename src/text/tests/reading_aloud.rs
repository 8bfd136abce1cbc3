//! What a narrator says for the markup of real books, and what a narrator leaves out.

use super::epub::book;
use super::*;

const PROSE: &str = "<p>The ferry left the quay before the morning came, and nobody on board said \
    a word about the weather or about the long way home.</p>";

fn assert_spoken(cases: &[(&str, &str)]) {
    for (markup, words) in cases {
        assert_eq!(chapters(&book(&[markup], ""))[0].1, *words, "{markup}");
    }
}

#[test]
fn a_chapters_number_and_title_each_end_in_a_stop() {
    assert_spoken(&[
        (
            "<p class=n>Chapter One</p><p class=t>The Ferry</p><p>It left",
            "Chapter One.\nThe Ferry.\nIt left",
        ),
        (
            "<h2>Chapter Two<br/>The Quay</h2>",
            "Chapter Two. The Quay.",
        ),
        (
            "<h2><span>12</span><span>The Quay</span></h2>",
            "12. The Quay.",
        ),
        (
            "<h2>The Life and<br/>Times<br/>of a Ferry</h2>",
            "The Life and Times of a Ferry.",
        ),
        (
            "<h2>II</h2><p>The river ran<p>to the sea",
            "2.\nThe river ran\nto the sea",
        ),
    ]);
    assert_eq!(
        spoken("CHAPTER 1\n\nOne day.\n\nCHAPTER 2\n\nThe next."),
        "Chapter 1.\nOne day.\nChapter 2.\nThe next.\n"
    );
}

#[test]
fn a_heading_has_no_capitals_or_roman_numerals_to_spell_out() {
    for (heading, words) in [
        ("IV. DEATH BY WATER", "4. Death By Water."),
        ("CHAPTER XLI", "Chapter 41."),
        ("Act III, Scene I", "Act 3, Scene 1."),
        ("I AM WITH THE FBI", "I Am With The FBI."),
        ("Henry VIII and NASA?", "Henry VIII and NASA?"),
        ("C. The Editor", "C. The Editor."),
    ] {
        assert_eq!(spoken_heading(heading), words);
    }
}

#[test]
fn the_marks_of_notes_are_not_spoken_and_exponents_are() {
    assert_spoken(&[
        ("It rose [4] fast [12, 13].", "It rose fast."),
        (
            "It fell.<sup>5,6</sup> It rose<sup>7–9</sup>.<sup>a</sup>",
            "It fell. It rose.",
        ),
        (
            "We gave up<sup>10</sup> then, as he<sup>2</sup> did (twice)<sup>3</sup>.",
            "We gave up then, as he did (twice).",
        ),
        ("He ate a fish.* A big† one.", "He ate a fish. A big one."),
        (
            "<sup>1</sup>In the beginning. <sup>2</sup>It was",
            "In the beginning. It was",
        ),
        (
            "10<sup>6</sup> km<sup>2</sup>, (a+b)<sup>2</sup> and the 2<sup>nd</sup>",
            "10⁶ km², (a+b)² and the 2nd",
        ),
        (
            "A* is in [0, 1], d*** it, [sic] 2*3",
            "A* is in [0, 1], d*** it, [sic] 2*3",
        ),
    ]);
}

#[test]
fn notes_are_not_spoken() {
    assert_spoken(&[
        (
            "<p>Rain.<a href='#_ftn1'>[1]</a></p><div id=ftn1><p><a href='#_ftnref1'>[1]</a> A note.</div>",
            "Rain.",
        ),
        (
            "<p>Rain.<sup><a href='#x'>1</a></sup><p>Sun.<p><a id=x></a>1. A note.",
            "Rain.\nSun.",
        ),
        (
            "<p>Rain.[3]<p>[3] A note.<p>[4] A verse.",
            "Rain.\n[4] A verse.",
        ),
        (
            "<p>Rain.<sup><a href='#x'>1</a></sup><p id=x>Sun.",
            "Rain.\nSun.",
        ),
    ]);
    let apart = book(
        &[
            "<p>Rain.<a href='1#n'>1</a>",
            "<p id=n><a href='0#r'>1</a> A note.",
        ],
        "",
    );
    assert_eq!(chapters(&apart), [("", "Rain.")]);
}

#[test]
fn line_numbers_drop_caps_and_opening_capitals_are_read_as_plain_words() {
    assert_spoken(&[
        ("to the quay,<span class=lnum>10</span>", "to the quay,"),
        ("the <span class='page-number'>[xii]</span>quay", "the quay"),
        (
            "<div class=dropcap>N</div><p>obody spoke.</p>",
            "Nobody spoke.",
        ),
        ("<div>“I</div><p>was there.”</p>", "“I was there.”"),
        ("<p>B</p><p>boat</p>", "B\nboat"),
        (
            "<p>IT WAS LATE WHEN the ferry left.</p>",
            "It was late when the ferry left.",
        ),
        (
            "<p>“MR. DARCY’S FBI FILE was lost.” So Darcy said.",
            "“Mr. Darcy’s FBI file was lost.” So Darcy said.",
        ),
        (
            "<p>NASA said so.<p>THE END<p>BBC TV was on.",
            "NASA said so.\nTHE END\nBBC TV was on.",
        ),
    ]);
}

#[test]
fn a_scene_break_is_a_pause_and_has_no_words() {
    for ornament in [
        "<br/>* * *<br/>",
        "<p>⁂<p>",
        "<hr/>",
        "<p class=scenebreak>",
        "<p>— • —<p>",
    ] {
        assert_spoken(&[(
            &format!("<p>Night fell.{ornament}Day came."),
            "Night fell.\n\nDay came.",
        )]);
    }
    assert_spoken(&[("<h1>One</h1><hr/><p>Day came.<hr/>", "One.\nDay came.")]);
}

#[test]
fn words_in_pictures_formulas_and_drawings_are_spoken() {
    let root = "<mfrac><msqrt><mn>3</mn></msqrt><mn>2</mn></mfrac></math>";
    assert_spoken(&[
        ("<ruby><img alt='摑'/><rt>つか</rt></ruby>む", "摑む"),
        ("<ruby><img/><rt>つか</rt></ruby>む", "つかむ"),
        (&format!("<math>{root}"), "the square root of 3 over 2"),
        (
            &format!("<math alttext='half of root three'>{root}"),
            "half of root three",
        ),
        (
            &format!("<math alttext='\\frac{{\\sqrt 3}}2'>{root}"),
            "the square root of 3 over 2",
        ),
        (
            "<math><msup><mi>x</mi><mn>2</mn></msup><mo>&lt;</mo><mn>1</mn><mn>3</mn></math>",
            "x squared is less than 13",
        ),
        (
            "<svg><title>Page 1</title><text>The fer-</text><text>ry</text><text>left.</text></svg>",
            "The ferry left.",
        ),
    ]);
}

#[test]
fn project_gutenbergs_header_contents_and_licence_are_left_out() {
    let header = "The Project Gutenberg eBook of Tides\n\nThis ebook is for the use of anyone.\n\n\
        *** START OF THE PROJECT GUTENBERG EBOOK TIDES ***\n\nProduced by A. Volunteer\n\n";
    let licence =
        "\n\n*** END OF THE PROJECT GUTENBERG EBOOK TIDES ***\n\nSection 1. General Terms";
    let contents = "<h2>Contents</h2><table><tr><td>I.<td>The Ferry<tr><td>II.<td>The Quay</table>";
    let markup = format!(
        "<pre>{header}</pre>{contents}<h2>The Ferry</h2><p>It left.</p><pre>{licence}</pre>"
    );
    assert_spoken(&[(&markup, "The Ferry.\nIt left.")]);
    let pasted = from_markdown(&format!("{header}It left.{licence}")).unwrap();
    assert_eq!(chapters(&pasted), [("", "It left.")]);
}

#[test]
fn front_and_back_matter_is_left_out_by_its_markup_or_its_shape() {
    let links =
        "<p><a href=1>One</a><p><a href=1>Two</a><p><a href=1>Three</a><p><a href=1>Four</a>";
    for (page, kind) in [
        (
            "<section epub:type=copyright-page><p>Ours.</section>",
            Matter::Copyright,
        ),
        (
            "<p>Tide Press<p>Copyright © 1999 N. Body<p>All rights reserved.<p>ISBN 0-00-000000-0",
            Matter::Copyright,
        ),
        (
            "<p>ALSO BY N. BODY<p>The Quay<p>The Long Way Home",
            Matter::OtherBooks,
        ),
        (
            "<h1>Table of Contents</h1><p>The Ferry<p>The Quay",
            Matter::Contents,
        ),
        (links, Matter::Contents),
        (
            "<h1>Index</h1><h2>F</h2><p>ferry, 3, 7<h2>Q</h2><p>quay, 9",
            Matter::Index,
        ),
        ("<h1>Notes</h1><p>1. A note.<p>2. Another.", Matter::Notes),
        (
            "<h1>References</h1><p>Body, N. (1999). Tides.",
            Matter::Bibliography,
        ),
    ] {
        let mut text = book(&[page, PROSE], "");
        assert_eq!(text.chapters[0].matter, Some(kind), "{page}");
        assert_eq!(
            Vec::from_iter(text.leave_out_matter().iter().map(|(kind, _)| *kind)),
            [kind]
        );
        assert_eq!(text.chapters.len(), 1, "{page}");
    }
}

#[test]
fn a_chapter_that_is_only_called_like_matter_is_kept() {
    for title in [
        "Notes",
        "Contents",
        "Index",
        "Copyright",
        "References",
        "Books by the Fire",
        "Cover",
    ] {
        let mut text = book(&[&format!("<h1>{title}</h1>{PROSE}{PROSE}"), PROSE], "");
        assert_eq!(text.leave_out_matter(), [], "{title}");
    }
    let mut only_matter = book(&["<h1>Index</h1><p>ferry, 3"], "");
    assert_eq!(
        (only_matter.leave_out_matter(), only_matter.chapters.len()),
        (vec![], 1)
    );
}
