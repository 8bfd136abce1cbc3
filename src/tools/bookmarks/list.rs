//! Listing bookmarks.

use std::rc::Rc;

use futures_util::try_join;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::view::BookmarkView;
use crate::abs::lenient::Sourced;
use crate::abs::records::Bookmark;
use crate::error::Result;
use crate::library::NameMatch;
use crate::library::bookmarks::sort_bookmarks;
use crate::reading::{Excerpt, Stretch};
use crate::tools::args::{MAX_LIMIT, PageInfo, Paging, Reference};
use crate::tools::context::Context;
use crate::tools::presets::Preset;
use crate::tools::tool::Tool;
use crate::tools::views::{Detail, Detailed};

/// Each bookmark's words may cost a download or a transcription.
const MAX_WITH_WORDS: usize = 5;

pub(super) fn tools() -> Vec<Tool> {
    vec![
        Tool::named(
            "list_bookmarks",
            "List bookmarks",
            "The user's bookmarks, in all books or in one, each with its book and chapter.",
        )
        .reads(list_bookmarks)
        .paged(&["bookmarks"])
        .in_presets(&[Preset::Classic]),
    ]
}

#[derive(Deserialize, JsonSchema)]
struct ListBookmarks {
    library_item_id: Option<Reference>,
    /// The minute of the book at each, 5 to a page.
    #[serde(default)]
    include_words: bool,
    #[serde(flatten)]
    paging: Paging,
    #[serde(default)]
    detail: Detail,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct BookmarkList {
    num_bookmarks: usize,
    #[serde(flatten)]
    page: PageInfo,
    bookmarks: Vec<Detailed<BookmarkView>>,
}

async fn list_bookmarks(cx: Rc<Context>, mut args: ListBookmarks) -> Result<BookmarkList> {
    let mut requested = args.paging.page(MAX_LIMIT);
    if args.include_words {
        requested.limit = requested.limit.min(MAX_WITH_WORDS);
        args.detail = Detail::Compact;
    }
    let (all, books) = match &args.library_item_id {
        Some(reference) => {
            let id = cx.audio_item_id(reference, NameMatch::Partial).await?;
            let (book, user) = try_join!(cx.abs.item(&id), cx.abs.me())?;
            let mut all = user.bookmarks;
            all.retain(|bookmark| bookmark.library_item_id == book.id);
            sort_bookmarks(&mut all);
            (all, vec![book])
        }
        None => {
            let mut user = cx.abs.me().await?;
            sort_bookmarks(&mut user.bookmarks);
            let ids: Vec<_> = requested
                .of(&user.bookmarks)
                .iter()
                .map(|bookmark| bookmark.library_item_id.clone())
                .collect();
            let books = cx.visible_items(&user, &ids).await?;
            (user.bookmarks, books)
        }
    };
    let shown = requested.of(&all);
    let words = match args.include_words {
        true => words_at(&cx, shown).await,
        false => Vec::new(),
    };
    let mut words = words.into_iter();
    Ok(BookmarkList {
        num_bookmarks: all.len(),
        page: requested.info(all.len()),
        bookmarks: args.detail.show_all(shown, |bookmark| {
            let book = books.iter().find(|it| it.id == bookmark.library_item_id);
            BookmarkView::new(bookmark, book).with_words(words.next())
        }),
    })
}

/// Returns the words at each bookmark, or why they cannot be shown.
async fn words_at(cx: &Context, bookmarks: &[Sourced<Bookmark>]) -> Vec<Result<Excerpt>> {
    let (reader, mut all) = (cx.reader(), Vec::new());
    for of_book in bookmarks.chunk_by(|a, b| a.library_item_id == b.library_item_id) {
        let mut book = reader.open(&of_book[0].library_item_id, None).await;
        for bookmark in of_book {
            all.push(match &mut book {
                Ok(book) => book.read(Stretch::at_bookmark(bookmark.time)).await,
                Err(error) => Err(error.clone()),
            });
        }
    }
    all
}
