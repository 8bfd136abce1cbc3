//! Writing bookmarks. A bookmark is identified by its item and its exact time.
//!
//! Bookmarks are read from the user's record, because the routes that list them are newer than 2.26.
//! Before 2.33, the routes here do not check access to the item, so a caller must read it first.

use http::Method;
use serde_json::{Value, json};

use crate::abs::client::Client;
use crate::abs::id::Id;
use crate::abs::records::{Bookmark, User};
use crate::abs::route::Route;
use crate::error::{Code, Error, Result};

impl Client {
    /// Adds a bookmark. Fails if `user` has one at that time, which Audiobookshelf would rename.
    pub async fn create_bookmark(
        &self,
        user: &User,
        book: &Id,
        time: f64,
        title: String,
    ) -> Result<Bookmark> {
        if user
            .bookmarks_in(book)
            .any(|bookmark| bookmark.time == time)
        {
            let message = format!(
                "There is already a bookmark at {time} seconds. update_bookmark renames it."
            );
            return Err(Error::new(Code::Conflict, message));
        }
        self.save_bookmark(Method::POST, book, time, title).await
    }

    pub async fn rename_bookmark(&self, book: &Id, time: f64, title: String) -> Result<Bookmark> {
        self.save_bookmark(Method::PATCH, book, time, title).await
    }

    pub async fn delete_bookmark(&self, book: &Id, time: f64) -> Result<()> {
        let route = Route::delete(format!("/api/me/item/{book}/bookmark/{time}"));
        self.write_without_result(route.about("bookmark in library item", book))
            .await
    }

    async fn save_bookmark(
        &self,
        method: Method,
        book: &Id,
        time: f64,
        title: String,
    ) -> Result<Bookmark> {
        let route = Route::new(method, format!("/api/me/item/{book}/bookmark"))
            .with_body(json!({"time": json_number(time), "title": title}))
            .about("library item", book);
        let sent = Bookmark {
            library_item_id: book.clone(),
            time,
            title: Some(title),
            created_at: None,
        };
        Ok(self.write(route).await?.unwrap_or(sent))
    }
}

/// Writes a whole number without `.0`, as Audiobookshelf's own apps do.
fn json_number(number: f64) -> Value {
    let whole = number as i64;
    if whole as f64 == number {
        whole.into()
    } else {
        number.into()
    }
}
