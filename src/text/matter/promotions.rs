//! Finds what a publisher adds to sell books: praise, other titles and invitations.

use super::links::{MAX_INVITATION_BYTES, is_invitation, mark_closing_links, mark_invitation};
use super::shapes::{
    MAX_ENTRY_BYTES, MAX_PAGE_BYTES, Place, ending, has_any, is_address, is_byline, is_dedication,
    is_personal, is_prose, is_quotation, mark, names_author, size,
};
use super::titles::{kind_of, names_own_words};
use crate::text::labels::{is_in, letters, names_chapter, words};
use crate::text::model::{Location, Matter, Metadata, Paragraph};

/// Phrases in lower case, with `|` between them.
const PRAISE_TITLES: &str = "praise for|acclaim for|readers are saying|people are saying";
const REVIEWERS: &str = "times|review|guardian|observer|telegraph|express|weekly|magazine|\
    author of|bestselling|best-selling";
const BOOK_TRADE: &str = "publisher|books are sold|booksellers|catalog|post free|postpaid";
/// The heading of the blurbs with which Feedbooks closes a book.
const RECOMMENDATIONS: &str = "Loved this book ? Similar users also downloaded";
const DASHES: [char; 5] = ['—', '–', '―', '-', '→'];
/// This many short lines, such as a reviewer's name and post, may stand between two quotations.
const MAX_CREDIT_LINES: usize = 4;

/// Marks the promotions on a page near either end of a book. `title` is the name that the book's
/// navigation gives the page, or is empty.
pub(super) fn mark_page(page: &mut [Paragraph], title: &str, place: Place, book: &Metadata) {
    mark_praise(page, title);
    if page[0].text == RECOMMENDATIONS {
        mark(page, Matter::OtherBooks);
    }
    // A PDF's page may end anywhere, but an EPUB's short file holds one thing.
    if matches!(page[0].location, Location::Epub { .. }) && size(page) <= MAX_PAGE_BYTES {
        mark_whole_page(page, title, place, book);
        mark_closing_list(page, book);
        if !names_chapter(title) {
            mark_closing_links(page, book);
        }
    }
}

/// Marks a list of the author's books that follows other words, such as the acknowledgements.
fn mark_closing_list(page: &mut [Paragraph], book: &Metadata) {
    let title = page
        .iter()
        .rposition(|line| is_list_title(&line.text, book));
    if let Some(list) = title.map(|title| &mut page[title..])
        && list.len() > 2
        && !is_quotation(&list[0].text)
        && is_list_of_titles(&list[1..])
        && !list.iter().any(|line| names_own_words(&line.text))
    {
        mark(list, Matter::OtherBooks);
    }
}

/// Marks a page that is all promotion, or all but the biography that closes it.
fn mark_whole_page(page: &mut [Paragraph], title: &str, place: Place, book: &Metadata) {
    let about = page
        .iter()
        .position(|line| line.matter.is_none() && is_about_author(&line.text));
    let (page, _) = page.split_at_mut(about.unwrap_or(if is_about_author(title) {
        0
    } else {
        page.len()
    }));
    // The links of a "Begin Reading" menu may share the page.
    let menu = page
        .iter()
        .take_while(|line| line.matter == Some(Matter::Contents))
        .count();
    let page = &mut page[menu..];
    if page.is_empty() || page.iter().any(|line| names_own_words(&line.text)) {
        return;
    }
    if lists_other_books(page, title, place, book) {
        mark(page, Matter::OtherBooks);
    } else if is_invitation(page, title, place, book)
        || (place.is_back && is_about_publisher(page, book))
    {
        mark_invitation(page);
    }
}

fn is_about_author(title: &str) -> bool {
    title.len() < 40 && has_any("about the author", title)
}

/// Returns true for a page that is mostly quotations, several of which speak of a book and are
/// credited to the press or to an author. Epigraphs may do one or the other.
fn is_of_reviews(page: &[Paragraph]) -> bool {
    let is_review = |pair: &&[Paragraph]| {
        let (quotation, credit) = (&pair[0].text, &pair[1].text);
        is_quotation(quotation)
            && !is_quotation(credit)
            && credit.len() < MAX_ENTRY_BYTES
            && !is_prose(credit)
            && has_any(REVIEWERS, credit)
            && words(quotation).any(|word| is_in("book novel read thriller trilogy", word))
    };
    let quotations = page.iter().filter(|line| is_quotation(&line.text));
    quotations.count() * 3 > page.len() && page.windows(2).filter(is_review).count() > 2
}

/// Marks the quotations under a title such as "Praise for Tides", on a page of reviews, or whose
/// first is by a bestselling author, which no epigraph says.
fn mark_praise(page: &mut [Paragraph], title: &str) {
    let is_title =
        |text: &str| text.len() < 80 && !text.ends_with(['.', '”']) && has_any(PRAISE_TITLES, text);
    let is_credit =
        |line: &Paragraph| line.text.starts_with(DASHES) && line.text.len() < MAX_ENTRY_BYTES;
    let is_endorsed = page
        .get(1)
        .is_some_and(|line| is_credit(line) && has_any("bestselling", &line.text));
    let opens = is_endorsed || is_title(title) || title.eq_ignore_ascii_case("praise");
    let Some(start) = opens
        .then_some(0)
        .or_else(|| page.iter().position(|line| is_title(&line.text)))
        .or_else(|| is_of_reviews(page).then_some(0))
    else {
        return;
    };
    let (mut end, mut quotations) = (start, 0);
    for at in start..page.len() {
        let (text, next) = (&page[at].text, page.get(at + 1));
        let is_credited = next.is_some_and(is_credit) && !is_credit(&page[at]);
        if is_quotation(text) || is_credited {
            let has_name = next.is_some_and(|next| {
                !next.is_heading && !is_prose(&next.text) && !is_dedication(&next.text)
            });
            let is_closed = text.ends_with(['”', '’', '"', '\'', '»']);
            end = at + 1 + usize::from(is_credited || (is_closed && has_name));
            quotations += 1;
        } else if at >= end
            && (is_prose(text) || is_dedication(text) || at >= end + MAX_CREDIT_LINES)
        {
            break;
        }
    }
    if quotations > 1 || is_endorsed {
        mark(&mut page[start..end], Matter::Praise);
    }
}

/// Returns true for a page of titles under "Also by" or the like. After the story, each may have
/// a blurb.
fn lists_other_books(page: &[Paragraph], title: &str, place: Place, book: &Metadata) -> bool {
    let (first, entries) = (&page[0].text, &page[1..]);
    let is_list = is_list_of_titles(entries);
    if is_list_title(first, book) || is_list_title(title, book) {
        return is_list || (!place.is_front && !entries.iter().any(|line| is_personal(&line.text)));
    }
    // Under a bare byline, a genre or the book's own title among others tells a list from a title
    // page.
    let own = book.title.as_deref().map(letters).unwrap_or_default();
    is_list
        && is_byline(first, book)
        && entries.len() > 2
        && (entries.iter().any(|line| {
            is_in(
                "fiction nonfiction novels poetry",
                line.text.split(' ').next().unwrap_or_default(),
            )
        }) || (own.len() > 3
            && entries[1..]
                .iter()
                .any(|line| letters(&line.text).contains(&own))))
}

fn is_list_title(text: &str, book: &Metadata) -> bool {
    let has = |list: &str| words(text).any(|word| is_in(list, word));
    text.len() < 80
        && has("by")
        && (kind_of(text) == Some(Matter::OtherBooks)
            || (has("books novels titles") && names_author(text, book)))
}

fn is_list_of_titles(entries: &[Paragraph]) -> bool {
    let is_of_titles = |line: &Paragraph| {
        let lower =
            words(&line.text).filter(|word| word.len() > 3 && word.starts_with(char::is_lowercase));
        lower.count() * 4 <= words(&line.text).count()
    };
    entries.iter().all(is_of_titles)
        && !entries.last().is_some_and(|last| is_dedication(&last.text))
}

/// Returns true for a short page that starts with a firm's name and ends with that firm's address.
fn is_about_publisher(page: &[Paragraph], book: &Metadata) -> bool {
    let name = words(&page[0].text)
        .next()
        .unwrap_or_default()
        .to_lowercase();
    let address = &page[page.len() - 1].text;
    size(page) < MAX_INVITATION_BYTES
        && name.len() > 3
        && is_address(address)
        && address.to_lowercase().contains(&name)
        && !book.authors.is_empty()
        && page.iter().any(|line| has_any("publish", &line.text))
        && !page
            .iter()
            .any(|line| is_personal(&line.text) || names_author(&line.text, book))
}

/// Marks what follows "The End" if it speaks of the book trade, and the author does not speak in it.
pub(super) fn mark_after_the_end(paragraphs: &mut [&mut Paragraph]) {
    let is_end = |at: &usize| {
        let text = &paragraphs[*at].text;
        text.len() < 20 && is_in("theend finis", &letters(text))
    };
    let Some(end) = (ending(paragraphs, MAX_PAGE_BYTES)..paragraphs.len()).rfind(is_end) else {
        return;
    };
    let mut rest = Vec::from_iter(
        paragraphs[end + 1..]
            .iter_mut()
            .filter(|line| line.matter.is_none()),
    );
    let is_authors = |text: &str| {
        is_personal(text) || is_about_author(text) || has_any("acknowledg|thank", text)
    };
    if rest
        .iter()
        .filter(|line| has_any(BOOK_TRADE, &line.text))
        .count()
        > 1
        && !rest.iter().any(|line| is_authors(&line.text))
    {
        rest.iter_mut()
            .for_each(|line| line.matter = Some(Matter::OtherBooks));
    }
}
