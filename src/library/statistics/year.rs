//! Applies a user's access restrictions to Audiobookshelf's review of a year.

use crate::abs::records::{Named, YearStats};
use crate::library::{Catalog, Facet, fold, person_key};

/// Removes what comes from books that are not in the user's `catalog`. The review does not say which
/// books its names come from, so a name stays only if a visible book has it.
pub fn retain_visible(stats: &mut YearStats, catalog: &Catalog) {
    let is_known = |facet: Facet, key: fn(&str) -> String, named: &Named| {
        let wanted = key(&named.name);
        let mut names = catalog.books().flat_map(|book| book.names(facet));
        names.any(|name| key(name) == wanted)
    };
    stats
        .top_authors
        .retain(|author| is_known(Facet::Authors, person_key, author));
    stats
        .top_genres
        .retain(|genre| is_known(Facet::Genres, fold, genre));
    stats
        .most_listened_narrator
        .take_if(|narrator| !is_known(Facet::Narrators, person_key, narrator));
    stats.longest_audiobook_finished.take_if(|longest| {
        !catalog
            .books()
            .any(|book| Some(book.title()) == longest.title.as_deref())
    });
    for ids in [
        &mut stats.books_with_covers,
        &mut stats.finished_books_with_covers,
    ] {
        ids.retain(|id| catalog.books().any(|book| book.id() == &**id));
    }
}
