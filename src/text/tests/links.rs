//! The links and invitations at either end of a book, and the author's own words beside them.

use super::apparatus::{SENTENCE, assert_all, kinds};
use super::pages::{assert_kept, assert_left_out, spoken_around};

const LIFE: &str = "Nora Body has published six novels.";

fn link(words: &str) -> String {
    format!("<p><a href='https://example.com/'>{words}</a>")
}

#[test]
fn the_links_that_close_a_page_are_left_out_in_any_language() {
    for links in [
        link("Facebook") + &link("Наши книги"),
        "<p>Learn more at:<p>www.example.com<p>@quay @norabody".into(),
        "<p>To hear of her next book, visit example.com.".into(),
    ] {
        let page = format!("<p>{LIFE}<p>{SENTENCE} Yes.{links}");
        assert_eq!(spoken_around(&[], &[&page]).len(), 2, "{links}");
        assert_all(&kinds(60, &links, 60), None, &links);
    }
}

#[test]
fn an_address_in_the_authors_own_sentence_is_kept() {
    for ending in [
        "<p>She lives in Leith and writes at example.com.",
        "<p>Go on, write to me at nora@example.com.",
        "<p>The tables of the tides that this book uses can all be found on<p>www.example.com",
    ] {
        assert_kept(&[], &[&format!("<p>{LIFE}{ending}")]);
    }
    assert_kept(
        &[],
        &["<p>The tide is out,<p>the boats lie down,<p>for good."],
    );
}

#[test]
fn a_blurb_that_ends_in_a_link_to_a_shop_is_left_out_and_an_excerpts_title_is_kept() {
    let order = link("Order your copy now");
    assert_left_out(&[], &[&format!("<p>NIGHT TIDE<p>{SENTENCE} Why?{order}")]);
    let excerpt = format!("<p>Read on for an excerpt from<p>NIGHT TIDE{order}");
    assert_eq!(spoken_around(&[], &[&excerpt]).len(), 2);
}

#[test]
fn a_page_that_is_named_after_a_newsletter_is_left_out_with_its_prose() {
    let page = format!("<h1>Quay Newsletter</h1><p>{SENTENCE} Why?{}", link("Join"));
    assert_left_out(&[], &[&page]);
    assert_kept(
        &[],
        &[&format!("<h1>The Newsletter</h1><p>{SENTENCE} Why?")],
    );
}

#[test]
fn a_shops_closing_pages_are_left_out() {
    let blurbs = format!("<p>Night Tide<p>{SENTENCE} Why?").repeat(3);
    let page = format!("<h1>Loved this book ? Similar users also downloaded</h1>{blurbs}");
    assert_left_out(&[], &[&page]);
    let sample = "<p>Текст предоставлен ООО «ЛитРес».<p>Прочитайте эту книгу целиком.";
    assert_left_out(&[], &[sample]);
}
