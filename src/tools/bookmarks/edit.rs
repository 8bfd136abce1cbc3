//! Creating, renaming and deleting bookmarks.

use std::rc::Rc;

use futures_util::try_join;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::view::BookmarkView;
use crate::abs::Id;
use crate::abs::records::{Item, User};
use crate::error::{Error, Result};
use crate::library::NameMatch;
use crate::library::bookmarks::{current_position, find_bookmark};
use crate::library::progress::last_heard::last_heard;
use crate::tools::args::{Position, Reference};
use crate::tools::context::Context;
use crate::tools::presets::Preset;
use crate::tools::tool::{Access, Plan, Proposal, Tool};
use crate::tools::views::{ChapterMention, created};

pub(super) fn tools() -> Vec<Tool> {
    vec![
        Tool::named(
            "create_bookmark",
            "Add a bookmark",
            "Adds a bookmark, by default at the current position in the book heard last. It never replaces one.",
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
struct CreateBookmark {
    library_item_id: Option<Reference>,
    time: Option<Position>,
    title: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
struct RenameBookmark {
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
    note: Option<&'static str>,
}

async fn create_bookmark(cx: Rc<Context>, args: CreateBookmark) -> Result<SavedBookmark> {
    let ((book, user), note) = match &args.library_item_id {
        Some(reference) => (book_and_user(&cx, reference).await?, None),
        None => {
            let user = cx.abs.me().await?;
            let (id, note) = book_heard_last(&cx, &user).await?;
            ((cx.abs.item(id).await?, user), note)
        }
    };
    if book.is_podcast() {
        return Err(Error::invalid(
            "This item is a podcast. Only books have bookmarks.",
        ));
    }
    let time = match args.time {
        Some(time) => time,
        None => Position(current_position(&user, &book)?),
    };
    let time = time.within(book.audio_length())?;
    let title = args.title.unwrap_or_else(|| default_title(&book, time));
    let stored = cx.abs.create_bookmark(&user, &book.id, time, title).await?;
    Ok(SavedBookmark {
        bookmark: BookmarkView::new(&stored, Some(&book)),
        previous_title: None,
        note,
    })
}

/// The book heard last, with a note if an episode has been heard since.
async fn book_heard_last<'a>(
    cx: &Context,
    user: &'a User,
) -> Result<(&'a Id, Option<&'static str>)> {
    let records = user.media_progress.iter();
    let (mut record, mut note) = (last_heard(&cx.abs, records.clone()).await?, None);
    if record.is_some_and(|record| record.episode_id.is_some()) {
        record = last_heard(&cx.abs, records.filter(|one| one.episode_id.is_none())).await?;
        note = Some(
            "An episode was heard last, but only books have bookmarks. This is in the book heard last.",
        );
    }
    let none = || {
        Error::invalid(
            "No book has been heard yet, and only books have bookmarks. Give library_item_id.",
        )
    };
    Ok((&record.ok_or_else(none)?.library_item_id, note))
}

/// The chapter's title and the time, as in "Loomings (0:12:03)".
fn default_title(book: &Item, time: f64) -> String {
    let chapter = ChapterMention::at(&book.media.chapters, time).and_then(|chapter| chapter.title);
    format!(
        "{} ({})",
        chapter.as_deref().unwrap_or("Bookmark"),
        Position(time)
    )
}

async fn update_bookmark(cx: Rc<Context>, args: RenameBookmark) -> Result<SavedBookmark> {
    let (book, user) = book_and_user(&cx, &args.library_item_id).await?;
    let previous = find_bookmark(&user, &book.id, args.time.0)?;
    let stored = cx
        .abs
        .rename_bookmark(&book.id, previous.time, args.title)
        .await?;
    Ok(SavedBookmark {
        bookmark: BookmarkView::new(&stored, Some(&book)),
        previous_title: previous.title.clone(),
        note: None,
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
