//! Listing bookmarks.

use std::rc::Rc;

use futures_util::try_join;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::view::BookmarkView;
use crate::error::Result;
use crate::library::NameMatch;
use crate::library::bookmarks::sort_bookmarks;
use crate::tools::args::{MAX_LIMIT, PageInfo, Paging, Reference};
use crate::tools::context::Context;
use crate::tools::presets::Preset;
use crate::tools::tool::Tool;
use crate::tools::views::{Detail, Detailed};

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

async fn list_bookmarks(cx: Rc<Context>, args: ListBookmarks) -> Result<BookmarkList> {
    let requested = args.paging.page(MAX_LIMIT);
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
    Ok(BookmarkList {
        num_bookmarks: all.len(),
        page: requested.info(all.len()),
        bookmarks: args.detail.show_all(requested.of(&all), |bookmark| {
            BookmarkView::new(
                bookmark,
                books
                    .iter()
                    .find(|book| book.id == bookmark.library_item_id),
            )
        }),
    })
}
