//! Named positions in a book. A bookmark's key is its item and its exact time.

use std::rc::Rc;

use futures_util::try_join;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use serde_with::skip_serializing_none;

use super::views::{ChapterMention, created};
use crate::abs::lenient::Sourced;
use crate::abs::records::{Bookmark, Item, User};
use crate::abs::{Id, Route};
use crate::error::{Code, Error, Result};
use crate::library::NameMatch;
use crate::tools::args::{MAX_LIMIT, PageInfo, Paging, Position, Reference};
use crate::tools::context::Context;
use crate::tools::tool::{Access, Plan, Proposal, Tool};
use crate::tools::views::{Decimal, Detail, Detailed, Iso};

/// A time typed as `1:02:03` has lost its fraction of a second.
const SAME_SECOND: f64 = 1.0;

pub fn tools() -> Vec<Tool> {
    vec![
        Tool::named(
            "list_bookmarks",
            "List bookmarks",
            "The user's bookmarks, in all books or in one, each with its book and chapter.",
        )
        .reads(list_bookmarks)
        .paged(&["bookmarks"]),
        Tool::named(
            "create_bookmark",
            "Add a bookmark",
            "Adds a titled bookmark at a time in a book. It never replaces one.",
        )
        .writes(Access::Add, create_bookmark),
        Tool::named(
            "update_bookmark",
            "Rename a bookmark",
            "Changes the title of the bookmark at a time.",
        )
        .writes(Access::Overwrite, update_bookmark),
        Tool::named(
            "delete_bookmark",
            "Delete a bookmark",
            "Deletes the bookmark at a time. Asks the user first.",
        )
        .guards(delete_bookmark),
    ]
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct BookmarkView {
    library_item_id: Id,
    time_seconds: Decimal,
    title: Option<String>,
    book_title: Option<String>,
    chapter: Option<ChapterMention>,
    created_at: Option<Iso>,
}

impl BookmarkView {
    fn new(bookmark: &Bookmark, book: Option<&Item>) -> Self {
        Self {
            library_item_id: bookmark.library_item_id.clone(),
            time_seconds: Decimal::exact(bookmark.time),
            title: bookmark.title.clone(),
            book_title: book.and_then(|book| book.media.metadata.title.clone()),
            chapter: book.and_then(|book| ChapterMention::at(&book.media.chapters, bookmark.time)),
            created_at: bookmark.created_at.map(Iso),
        }
    }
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
struct Bookmarks {
    num_bookmarks: usize,
    #[serde(flatten)]
    page: PageInfo,
    bookmarks: Vec<Detailed<BookmarkView>>,
}

async fn list_bookmarks(cx: Rc<Context>, args: ListBookmarks) -> Result<Bookmarks> {
    let window = args.paging.window(MAX_LIMIT);
    // From the user record: the bookmark routes are newer than 2.26.
    let (all, books) = match &args.library_item_id {
        Some(reference) => {
            let (book, user) = load(&cx, reference, NameMatch::Partial).await?;
            let mut all = user.bookmarks;
            all.retain(|bookmark| bookmark.library_item_id == book.id);
            sort(&mut all);
            (all, vec![book])
        }
        None => {
            let mut user = cx.abs.me().await?;
            sort(&mut user.bookmarks);
            let ids: Vec<_> = window
                .of(&user.bookmarks)
                .iter()
                .map(|bookmark| bookmark.library_item_id.clone())
                .collect();
            let books = cx.visible_items(&user, &ids).await?;
            (user.bookmarks, books)
        }
    };
    Ok(Bookmarks {
        num_bookmarks: all.len(),
        page: window.info(all.len()),
        bookmarks: args.detail.show_all(window.of(&all), |bookmark| {
            BookmarkView::new(
                bookmark,
                books
                    .iter()
                    .find(|book| book.id == bookmark.library_item_id),
            )
        }),
    })
}

fn sort(bookmarks: &mut [Sourced<Bookmark>]) {
    bookmarks.sort_by(|a, b| {
        a.library_item_id
            .cmp(&b.library_item_id)
            .then(a.time.total_cmp(&b.time))
    });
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
struct Written {
    #[serde(flatten)]
    bookmark: BookmarkView,
    previous_title: Option<String>,
}

async fn create_bookmark(cx: Rc<Context>, args: WriteBookmark) -> Result<Written> {
    let (book, user) = load(&cx, &args.library_item_id, NameMatch::Exact).await?;
    if book.is_podcast() {
        return Err(Error::invalid(
            "This item is a podcast. Only books have bookmarks.",
        ));
    }
    let time = args.time.within(book.audio_length())?;
    // Audiobookshelf would rename it.
    if in_book(&user, &book).any(|bookmark| bookmark.time == time) {
        let message =
            format!("There is already a bookmark at {time} seconds. update_bookmark renames it.");
        return Err(Error::new(Code::Conflict, message));
    }
    let bookmark = save(&cx, http::Method::POST, &book, time, args.title).await?;
    Ok(Written {
        bookmark,
        previous_title: None,
    })
}

async fn update_bookmark(cx: Rc<Context>, args: WriteBookmark) -> Result<Written> {
    let (book, user) = load(&cx, &args.library_item_id, NameMatch::Exact).await?;
    let previous = find(&user, &book, args.time)?;
    let bookmark = save(&cx, http::Method::PATCH, &book, previous.time, args.title).await?;
    Ok(Written {
        bookmark,
        previous_title: previous.title.clone(),
    })
}

async fn save(
    cx: &Context,
    method: http::Method,
    book: &Item,
    time: f64,
    title: String,
) -> Result<BookmarkView> {
    let body = json!({"time": Decimal::exact(time), "title": title});
    let route = Route::new(method, format!("/api/me/item/{}/bookmark", book.id))
        .with_body(body)
        .about("library item", &book.id);
    let sent = Bookmark {
        library_item_id: book.id.clone(),
        time,
        title: Some(title),
        created_at: None,
    };
    let stored = cx.abs.write(route).await?.unwrap_or(sent);
    Ok(BookmarkView::new(&stored, Some(book)))
}

#[derive(Deserialize, JsonSchema)]
struct DeleteBookmark {
    library_item_id: Reference,
    time: Position,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Deleted {
    deleted: bool,
    #[serde(flatten)]
    bookmark: BookmarkView,
}

async fn delete_bookmark(cx: Rc<Context>, args: DeleteBookmark) -> Result<Plan<Deleted>> {
    let (book, user) = load(&cx, &args.library_item_id, NameMatch::Exact).await?;
    let found = find(&user, &book, args.time)?;
    let (id, time) = (&book.id, found.time);
    let path = format!("/api/me/item/{id}/bookmark/{time}");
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
        target: path.clone(),
    };
    let route = Route::delete(path).about("bookmark in library item", id);
    let bookmark = BookmarkView::new(found, Some(&book));
    Ok(Plan::new(Some(proposal), async move {
        cx.abs.write_without_result(route).await?;
        Ok(Deleted {
            deleted: true,
            bookmark,
        })
    }))
}

/// Reading the item also checks access to it, which the bookmark routes skip before 2.33.
async fn load(cx: &Context, reference: &Reference, name_match: NameMatch) -> Result<(Item, User)> {
    let id = cx.audio_item_id(reference, name_match).await?;
    let (book, user) = try_join!(cx.abs.item(&id), cx.abs.me())?;
    Ok((book, user))
}

fn in_book<'a>(user: &'a User, book: &Item) -> impl Iterator<Item = &'a Bookmark> {
    user.bookmarks
        .iter()
        .map(|bookmark| &bookmark.record)
        .filter(|bookmark| bookmark.library_item_id == book.id)
}

/// The bookmark at exactly `time`, or for a whole second, the only one within that second.
fn find<'a>(user: &'a User, book: &Item, Position(time): Position) -> Result<&'a Bookmark> {
    if let Some(exact) = in_book(user, book).find(|bookmark| bookmark.time == time) {
        return Ok(exact);
    }
    let mut near = in_book(user, book).filter(|bookmark| {
        time.fract() == 0.0 && (time..time + SAME_SECOND).contains(&bookmark.time)
    });
    if let (Some(only), None) = (near.next(), near.next()) {
        return Ok(only);
    }
    let mut times: Vec<_> = in_book(user, book).map(|bookmark| bookmark.time).collect();
    times.sort_by(|a, b| (a - time).abs().total_cmp(&(b - time).abs()));
    times.truncate(10);
    Err(Error::not_found(format!(
        "This book has no bookmark at exactly {time} seconds. The nearest are at: {times:?}."
    )))
}
