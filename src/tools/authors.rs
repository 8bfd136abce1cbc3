//! Authors and their books.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use futures_util::future::try_join_all;
use futures_util::try_join;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::views::{AuthorSummary, ItemSummary, description};
use crate::abs::lenient::Sourced;
use crate::abs::records::{Author, Item, Listing};
use crate::abs::{Id, Route};
use crate::error::{Error, Result};
use crate::library::{KnownNames, NameMatch};
use crate::tools::args::{LibraryPage, PageInfo, Paging, Reference};
use crate::tools::context::Context;
use crate::tools::lookup::MediaKind;
use crate::tools::presets::Preset;
use crate::tools::tool::Tool;
use crate::tools::views::{Detail, Detailed, Iso};

pub(super) fn tools() -> Vec<Tool> {
    vec![
        Tool::named(
            "list_authors",
            "List authors",
            "A library's authors by name, with the number of books of each.",
        )
        .reads(list_authors)
        .paged(&["authors"])
        .in_presets(&[Preset::Classic]),
        Tool::named(
            "get_author",
            "Get an author",
            "One author's biography and number of books; with include_items, the books.",
        )
        .reads(get_author)
        .paged(&["libraryItems"])
        .in_presets(&[Preset::Classic]),
    ]
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Authors {
    num_authors: usize,
    #[serde(flatten)]
    page: PageInfo,
    authors: Vec<Detailed<AuthorSummary>>,
}

async fn list_authors(cx: Rc<Context>, args: LibraryPage) -> Result<Authors> {
    let library = cx
        .library_id(
            args.library_id.as_ref(),
            MediaKind::Books,
            NameMatch::Partial,
        )
        .await?;
    let window = args.paging.window_or_all();
    let route = Route::library(&library, "/authors").query("sort", "name");
    let (authors, total) = if cx.abs.me().await?.is_restricted() {
        // An administrator is also sent the authors whose books are all hidden.
        let listing: Listing<Sourced<Author>> = cx.abs.read(route).await?;
        let mut all = listing.into_entries();
        all.retain(|author| author.num_books != Some(0));
        let total = all.len();
        (
            all.into_iter()
                .skip(window.start())
                .take(window.limit)
                .collect(),
            total,
        )
    } else {
        cx.abs
            .read::<Listing<_>>(window.apply(route))
            .await?
            .into_page()
    };
    Ok(Authors {
        num_authors: total,
        page: window.info(total),
        authors: args.detail.show_all(&authors, AuthorSummary::new),
    })
}

#[derive(Deserialize, JsonSchema)]
struct GetAuthor {
    author_id: Reference,
    #[serde(default)]
    include_items: bool,
    library_id: Option<Reference>,
    #[serde(flatten)]
    paging: Paging,
    #[serde(default)]
    detail: Detail,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct AuthorView {
    #[serde(flatten)]
    head: Detailed<AuthorHead>,
    #[serde(flatten)]
    page: Option<PageInfo>,
    library_items: Option<Vec<Detailed<ItemSummary>>>,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct AuthorHead {
    id: Id,
    library_id: Id,
    name: String,
    num_books: usize,
    description: Option<String>,
    added_at: Option<Iso>,
}

async fn get_author(cx: Rc<Context>, args: GetAuthor) -> Result<AuthorView> {
    let library = cx.optional_library_id(args.library_id.as_ref()).await?;
    let ids = cx.author_ids(&args.author_id, library.as_ref()).await?;
    // Only the books tell how many there are.
    let read = |id: &Id| {
        let route = Route::get(format!("/api/authors/{id}")).about("author", id);
        cx.abs
            .read::<Sourced<Author>>(route.query("include", "items"))
    };
    let (mut records, user) = try_join!(try_join_all(ids.iter().map(read)), cx.abs.me())?;
    // The route checks neither the library nor whether the user may see any of the books.
    records.retain_mut(|Sourced { record, .. }| {
        record.library_items.retain(|book| user.can_see(book));
        (!record.library_items.is_empty() || user.sees_everything())
            && library
                .as_ref()
                .is_none_or(|library| *library == record.library_id)
    });
    // The record with the most books stands for the person.
    records.sort_by_key(|author| std::cmp::Reverse(author.library_items.len()));
    let mut seen = HashSet::new();
    let books = records
        .iter_mut()
        .flat_map(|author| std::mem::take(&mut author.record.library_items));
    let books: Vec<_> = books.filter(|book| seen.insert(book.id.clone())).collect();
    let Some(author) = records.first() else {
        return Err(Error::not_found(format!(
            "This user sees no author {} there. Take the id from list_authors.",
            ids[0]
        )));
    };

    let mut head = args.detail.show(author, |author| AuthorHead {
        id: author.id.clone(),
        library_id: author.library_id.clone(),
        name: author.name.clone(),
        num_books: books.len(),
        description: description(author.description.as_ref()),
        added_at: author.added_at.map(Iso),
    });
    if let Detailed::Full(serde_json::Value::Object(fields)) = &mut head {
        fields.shift_remove("libraryItems");
    }
    if !args.include_items {
        return Ok(AuthorView {
            head,
            page: None,
            library_items: None,
        });
    }
    let window = args.paging.window_or_all();
    let shown = window.of(&books);
    let names = KnownNames::for_items(&cx.abs, shown.iter().map(|book| &book.record)).await?;
    let mut libraries = HashMap::new();
    if records
        .iter()
        .any(|other| other.library_id != author.library_id)
    {
        libraries = cx.all_library_names().await?;
    }
    let summary =
        |book: &Item| ItemSummary::new(book, &names).in_library(&book.library_id, &libraries);
    Ok(AuthorView {
        head,
        page: Some(window.info(books.len())),
        library_items: Some(args.detail.show_all(shown, summary)),
    })
}
