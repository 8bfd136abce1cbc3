//! Finds the lines and pages at either end of an EPUB that only send the reader to a website.

use super::shapes::{
    MAX_ENTRY_BYTES, Place, has_address, has_any, is_address, is_biography, is_dedication,
    is_own_title, is_personal, is_prose, is_quotation, mark, names_author, size,
};
use super::titles::names_own_words;
use crate::text::labels::{is_in, is_label, words};
use crate::text::model::{Matter, Metadata, Paragraph};

/// The first words of a request, as in "Visit…" and "To learn more…".
const REQUEST_WORDS: &str = "visit go join follow find learn sign click tap order preorder pre buy \
    get discover subscribe check connect download meet be for to or";
/// Phrases that stand for a link, in lower case and with `|` between them.
const INVITATIONS: &str = "sign up|signing up|newsletter|mailing list|click here|visit us|\
    special offers|exclusive offers|next great read|order your cop";
const MAX_LABEL_WORDS: usize = 5;
const MAX_REQUEST_BYTES: usize = 300;
pub(super) const MAX_INVITATION_BYTES: usize = 1500;

/// Returns true for an address, a link of a few words, or a sentence that asks the reader to follow
/// a link.
fn is_request(line: &Paragraph, book: &Metadata) -> bool {
    let text = &line.text;
    let is_authors = || is_personal(text) || words(text).any(|word| is_in("me myself", word));
    if text.len() > MAX_REQUEST_BYTES || is_quotation(text) || is_authors() {
        return false;
    }
    let is_linked = is_linked(line);
    // A title page may link its title and its author.
    let is_label = text.split(' ').count() <= MAX_LABEL_WORDS
        && !line.is_heading
        && !text.ends_with(['.', '!', '?'])
        && !is_own_title(text, book)
        && !names_author(text, book);
    text.split(' ').all(is_address)
        || (is_linked && is_label)
        || (asks(text) && !is_dedication(text) && (is_linked || has_any(INVITATIONS, text)))
}

fn is_linked(line: &Paragraph) -> bool {
    line.has_web_link || has_address(&line.text)
}

fn asks(text: &str) -> bool {
    let first = words(text).next().unwrap_or_default();
    is_in(REQUEST_WORDS, first)
}

/// Marks the requests that close a page, such as those under an author's biography.
pub(super) fn mark_closing_links(page: &mut [Paragraph], book: &Metadata) {
    let mut start = page.len();
    for (at, line) in page.iter().enumerate().rev() {
        let text = &line.text;
        if line.matter.is_some() {
            continue;
        }
        let last = words(text).next_back().unwrap_or_default();
        let is_short = text.split(' ').count() <= MAX_LABEL_WORDS * 2;
        let leads_on = start < page.len()
            && (text.ends_with(':')
                || is_in("at", last)
                || (!is_short && text.ends_with(char::is_lowercase)));
        if is_request(line, book) || (leads_on && is_short && asks(text)) {
            start = at;
        } else if leads_on {
            // The address completes a sentence of the author's.
            return;
        } else {
            break;
        }
    }
    mark(&mut page[start..], Matter::Copyright);
}

/// Returns true for a short page that invites the reader to a website, and has none of the book's
/// own words. It may have prose if its `title` invites too, or if it is a blurb after the story
/// that ends in a link to a shop.
pub(super) fn is_invitation(
    page: &[Paragraph],
    title: &str,
    place: Place,
    book: &Metadata,
) -> bool {
    let lines = Vec::from_iter(page.iter().filter(|line| line.matter.is_none()));
    let invites = |line: &Paragraph| has_any(INVITATIONS, &line.text) && !is_quotation(&line.text);
    let is_own = |text: &str| {
        is_dedication(text)
            || is_own_title(text, book)
            || is_personal(text)
            || is_biography(text)
            || names_own_words(text)
            || is_label(text)
            || has_any("excerpt|preview", text)
    };
    let (requests, others): (Vec<&Paragraph>, Vec<_>) = lines
        .iter()
        .partition(|line| is_request(line, book) || invites(line));
    let sells = |line: &&Paragraph| {
        line.has_web_link
            && line.text.len() < MAX_ENTRY_BYTES / 4
            && words(&line.text).any(|word| is_in("order preorder buy download", word))
    };
    let is_advertisement = !place.is_front && lines.last().is_some_and(sells);
    let is_named = has_any(INVITATIONS, title) && lines.iter().any(|line| is_linked(line));
    // In the front, addresses alone may be those of a title page.
    let is_of_links = requests.len() * 4 >= lines.len()
        && (requests
            .iter()
            .any(|line| invites(line) && !line.is_heading)
            || (!place.is_front && requests.len() > 1))
        && !others.iter().any(|line| is_prose(&line.text));
    size(page) < MAX_INVITATION_BYTES
        && (is_advertisement || is_of_links || is_named)
        && !others.iter().any(|line| is_own(&line.text))
}

/// Marks an invitation. A heading that invites nobody may be that of a picture on the same page.
pub(super) fn mark_invitation(page: &mut [Paragraph]) {
    let is_own = page[0].is_heading
        && !page[0].text.ends_with(['?', '.', '!'])
        && !has_any(INVITATIONS, &page[0].text);
    mark(&mut page[usize::from(is_own)..], Matter::Copyright);
}
