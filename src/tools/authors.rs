//! Authors and their books.

use std::rc::Rc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use crate::abs::Id;
use crate::abs::records::{Item, MediaKind};
use crate::error::Result;
use crate::library::browse::authors::JoinedAuthor;
use crate::library::lookup::facets::author_ids;
use crate::library::lookup::libraries::names_if_several;
use crate::library::{KnownNames, NameMatch};
use crate::tools::args::{LibraryPage, PageInfo, Paging, Reference};
use crate::tools::context::Context;
use crate::tools::presets::Preset;
use crate::tools::tool::Tool;
use crate::tools::views::{AuthorSummary, Detail, Detailed, Iso, ItemSummary, description};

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
    let requested = args.paging.page_or_all();
    let (authors, total) = cx.abs.list_authors(&library, requested).await?;
    Ok(Authors {
        num_authors: total,
        page: requested.info(total),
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
    let ids = author_ids(&cx.indexer(), args.author_id.text(), library.as_ref()).await?;
    let JoinedAuthor { records, books } =
        JoinedAuthor::read(&cx.abs, &ids, library.as_ref()).await?;
    let author = &records[0];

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
    let requested = args.paging.page_or_all();
    let shown = requested.of(&books);
    let names = KnownNames::for_items(&cx.abs, shown.iter().map(|book| &book.record)).await?;
    let libraries = records.iter().map(|record| &record.library_id);
    let libraries = names_if_several(&cx.abs, libraries).await?;
    let summary =
        |book: &Item| ItemSummary::new(book, &names).in_library(&book.library_id, &libraries);
    Ok(AuthorView {
        head,
        page: Some(requested.info(books.len())),
        library_items: Some(args.detail.show_all(shown, summary)),
    })
}
