use std::rc::Rc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use crate::abs::Id;
use crate::abs::records::MediaKind;
use crate::error::Result;
use crate::library::{Book, Facet, duplicates};
use crate::tools::args::{PageInfo, Paging, Reference};
use crate::tools::context::Context;
use crate::tools::tool::Tool;
use crate::tools::views::{Iso, ListedBook, non_empty};

pub(super) fn tools() -> Vec<Tool> {
    vec![
        Tool::named(
            "find_duplicates",
            "Find duplicates",
            "Groups of likely copies of one edition, with what differs; 10 by default. An ebook \
             or abridgement is another edition.",
        )
        .reads(find_duplicates)
        .paged(&["groups"]),
    ]
}

#[derive(Deserialize, JsonSchema)]
struct FindDuplicates {
    library_id: Option<Reference>,
    #[serde(flatten)]
    paging: Paging,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Duplicates {
    #[serde(flatten)]
    page: PageInfo,
    indexed_at: Option<Iso>,
    groups: Vec<Group>,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
struct Group {
    /// The fields of `books` that are not the same in all.
    differences: Option<Vec<String>>,
    books: Vec<CopyView>,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct CopyView {
    #[serde(flatten)]
    book: ListedBook,
    subtitle: Option<String>,
    library_id: Option<Id>,
    language: Option<String>,
    publisher: Option<String>,
    abridged: Option<bool>,
    files_missing: Option<bool>,
    num_tracks: Option<u64>,
    size_bytes: Option<u64>,
}

async fn find_duplicates(cx: Rc<Context>, args: FindDuplicates) -> Result<Duplicates> {
    let catalog = cx
        .catalog(args.library_id.as_ref(), MediaKind::Books)
        .await?;
    let mut groups = duplicates(&Vec::from_iter(catalog.books()));
    groups.sort_by_key(|copies| copies[0].title_words());
    let progress = catalog.user.progress_index();
    let libraries = cx.library_names(&catalog).await?;
    let view = |&book: &Book| CopyView {
        book: ListedBook {
            added_at: book.added_at().map(Iso),
            ..ListedBook::new(book, &progress).in_library(book.library, &libraries)
        },
        subtitle: book.subtitle().map(String::from),
        library_id: (catalog.indexes.len() > 1).then(|| book.library.clone()),
        language: book.names(Facet::Languages).next().map(String::from),
        publisher: book.names(Facet::Publishers).next().map(String::from),
        abridged: book.is_abridged().then_some(true),
        files_missing: book.is_broken().then_some(true),
        num_tracks: book.tracks(),
        size_bytes: book.size(),
    };
    let requested = args.paging.page(10);
    catalog
        .check_visible(&cx.abs, requested.of(&groups).concat())
        .await?;
    let shown = requested.of(&groups).iter().map(|copies| {
        let books: Vec<_> = copies.iter().map(view).collect();
        Group {
            differences: non_empty(differences(&books)),
            books,
        }
    });
    Ok(Duplicates {
        page: requested.info(groups.len()),
        indexed_at: catalog.indexed_at().map(Iso),
        groups: shown.collect(),
    })
}

fn differences(copies: &[CopyView]) -> Vec<String> {
    let copies: Vec<_> = copies.iter().flat_map(serde_json::to_value).collect();
    let mut fields = Vec::new();
    for field in copies
        .iter()
        .filter_map(|copy| copy.as_object())
        .flat_map(|copy| copy.keys())
    {
        if !fields.contains(field) && field != "id" && field != "addedAt" {
            fields.push(field.clone());
        }
    }
    fields.retain(|field| copies.iter().any(|copy| copy[field] != copies[0][field]));
    fields
}
