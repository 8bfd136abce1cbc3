//! Creating, renaming and deleting bookmarks.

use std::rc::Rc;

use futures_util::try_join;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::view::BookmarkView;
use crate::abs::records::{Item, User};
use crate::error::{Error, Result};
use crate::library::NameMatch;
use crate::library::bookmarks::find_bookmark;
use crate::tools::args::{Position, Reference};
use crate::tools::context::Context;
use crate::tools::presets::Preset;
use crate::tools::tool::{Access, Plan, Proposal, Tool};
use crate::tools::views::created;

pub(super) fn tools() -> Vec<Tool> {
    vec![
        Tool::named(
            "create_bookmark",
            "Add a bookmark",
            "Adds a titled bookmark at a time in a book. It never replaces one.",
        )
        .writes(Access::Add, create_bookmark)
        .in_presets(&[Preset::Classic]),
        Tool::named(
            "update_bookmark",
            "Rename a bookmark",
            "Changes the title of the bookmark at a time.",
        )
        .writes(Access::Overwrite, update_bookmark)
        .in_presets(&[Preset::Classic]),
        Tool::named(
            "delete_bookmark",
            "Delete a bookmark",
            "Deletes the bookmark at a time. Asks the user first.",
        )
        .guards(delete_bookmark)
        .in_presets(&[Preset::Classic]),
    ]
}

#[derive(Deserialize, JsonSchema)]
struct WriteBookmark {
    library_item_id: Reference,
    time: Position,
    title: String,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct SavedBookmark {
    #[serde(flatten)]
    bookmark: BookmarkView,
    previous_title: Option<String>,
}

async fn create_bookmark(cx: Rc<Context>, args: WriteBookmark) -> Result<SavedBookmark> {
    let (book, user) = book_and_user(&cx, &args.library_item_id).await?;
    if book.is_podcast() {
        return Err(Error::invalid(
            "This item is a podcast. Only books have bookmarks.",
        ));
    }
    let time = args.time.within(book.audio_length())?;
    let stored = cx
        .abs
        .create_bookmark(&user, &book.id, time, args.title)
        .await?;
    Ok(SavedBookmark {
        bookmark: BookmarkView::new(&stored, Some(&book)),
        previous_title: None,
    })
}

async fn update_bookmark(cx: Rc<Context>, args: WriteBookmark) -> Result<SavedBookmark> {
    let (book, user) = book_and_user(&cx, &args.library_item_id).await?;
    let previous = find_bookmark(&user, &book.id, args.time.0)?;
    let stored = cx
        .abs
        .rename_bookmark(&book.id, previous.time, args.title)
        .await?;
    Ok(SavedBookmark {
        bookmark: BookmarkView::new(&stored, Some(&book)),
        previous_title: previous.title.clone(),
    })
}

#[derive(Deserialize, JsonSchema)]
struct DeleteBookmark {
    library_item_id: Reference,
    time: Position,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct DeletedBookmark {
    deleted: bool,
    #[serde(flatten)]
    bookmark: BookmarkView,
}

async fn delete_bookmark(cx: Rc<Context>, args: DeleteBookmark) -> Result<Plan<DeletedBookmark>> {
    let (book, user) = book_and_user(&cx, &args.library_item_id).await?;
    let found = find_bookmark(&user, &book.id, args.time.0)?;
    let (id, time) = (&book.id, found.time);
    let proposal = Proposal {
        question: format!(
            "Delete the bookmark at {}{} in <{}>?{}",
            Position(time),
            book.audio_length()
                .map(|length| format!(" of {}", Position(length)))
                .unwrap_or_default(),
            cx.web_url(id),
            created(&cx, found.created_at),
        ),
        target: format!("{id} {time}"),
    };
    let bookmark = BookmarkView::new(found, Some(&book));
    Ok(Plan::new(Some(proposal), async move {
        cx.abs.delete_bookmark(&book.id, time).await?;
        Ok(DeletedBookmark {
            deleted: true,
            bookmark,
        })
    }))
}

/// Reads the book and the user. Reading the book also checks that the user may see it.
async fn book_and_user(cx: &Context, reference: &Reference) -> Result<(Item, User)> {
    let id = cx.audio_item_id(reference, NameMatch::Exact).await?;
    let (book, user) = try_join!(cx.abs.item(&id), cx.abs.me())?;
    Ok((book, user))
}
