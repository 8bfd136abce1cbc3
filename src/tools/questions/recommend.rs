use std::rc::Rc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::hours::Hours;
use crate::error::Result;
use crate::library::{Book, books_in_hidden_series, recommend};
use crate::tools::args::{PageInfo, Paging, Reference};
use crate::tools::context::Context;
use crate::tools::lookup::{MediaKind, pick_book};
use crate::tools::presets::Preset;
use crate::tools::tool::Tool;
use crate::tools::views::{Iso, ItemSummary};

pub(super) fn tools() -> Vec<Tool> {
    vec![
        Tool::named(
            "recommend_books",
            "Recommend books",
            "Unstarted books that the user owns, ranked by what they finished or like one book, \
             with reasons; 10 by default.",
        )
        .reads(recommend_books)
        .with_view()
        .paged(&["books"])
        .in_presets(&[Preset::Listener]),
    ]
}

#[derive(Deserialize, JsonSchema)]
struct RecommendBooks {
    library_id: Option<Reference>,
    /// A book.
    like: Option<Reference>,
    #[serde(flatten)]
    hours: Hours,
    #[serde(flatten)]
    paging: Paging,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Recommended {
    #[serde(flatten)]
    page: PageInfo,
    indexed_at: Option<Iso>,
    books: Vec<Reasoned>,
}

#[derive(Serialize, JsonSchema)]
struct Reasoned {
    #[serde(flatten)]
    book: ItemSummary,
    reason: String,
}

async fn recommend_books(cx: Rc<Context>, args: RecommendBooks) -> Result<Recommended> {
    let length = args.hours.in_seconds()?;
    let catalog = cx
        .catalog(args.library_id.as_ref(), MediaKind::Books)
        .await?;
    let books: Vec<_> = catalog.books().collect();
    let like = args
        .like
        .as_ref()
        .map(|like| pick_book("book", like, &books))
        .transpose()?;
    let hidden = books_in_hidden_series(&cx.abs, &catalog).await?;
    let fits = |book: Book| !hidden.contains(book.id()) && length.holds(|| book.duration());
    let ranked = recommend(&books, &catalog.user.progress_index(), like, fits);
    let libraries = cx.library_names(&catalog).await?;
    let requested = args.paging.page(10);
    catalog
        .check_visible(
            &cx.abs,
            requested.of(&ranked).iter().map(|entry| entry.book),
        )
        .await?;
    let shown = requested.of(&ranked).iter().map(|entry| Reasoned {
        book: ItemSummary::of_indexed(entry.book).in_library(entry.book.library, &libraries),
        reason: entry.reason(),
    });
    Ok(Recommended {
        page: requested.info(ranked.len()),
        indexed_at: catalog.indexed_at().map(Iso),
        books: shown.collect(),
    })
}
