//! Series. Audiobookshelf keeps a separate record for each library and each spelling of a name.

use crate::abs::client::Client;
use crate::abs::id::Id;
use crate::abs::lenient::Sourced;
use crate::abs::page::Page;
use crate::abs::records::{Item, Listing, Series, User};
use crate::abs::route::Route;
use crate::error::Result;

/// The keys by which Audiobookshelf can sort series.
pub const SERIES_SORTS: &[&str] = &[
    "name",
    "numBooks",
    "totalDuration",
    "addedAt",
    "lastBookAdded",
    "lastBookUpdated",
    "random",
];

impl Client {
    /// Reads a series. The record has no books.
    pub async fn series(&self, id: &Id) -> Result<Sourced<Series>> {
        self.read(Route::get(format!("/api/series/{id}")).about("series", id))
            .await
    }

    /// Hides a series from the user's Continue Series shelf, or shows it again. Audiobookshelf does
    /// not check that the user can see the series.
    pub async fn set_series_hidden(&self, id: &Id, is_hidden: bool) -> Result<()> {
        let action = if is_hidden { "remove-from" } else { "readd-to" };
        // This GET is a write, so no proxy may answer it from a cache.
        let route = Route::get(format!("/api/me/series/{id}/{action}-continue-listening")).fresh();
        // The reply holds the user's token, which `User` does not read.
        self.write::<User>(route.about("series", id).with_all_members())
            .await?;
        Ok(())
    }

    /// Reads the books of a series, minified.
    pub async fn series_books(&self, library: &Id, series: &Id) -> Result<Vec<Sourced<Item>>> {
        let route = Route::library(library, "/items")
            .query("minified", 1)
            .filter("series", Some(series))
            .query("sort", "sequence");
        self.read(route).await.map(Listing::into_entries)
    }

    /// Reads a page of series with their books, and the number on all pages. `sort` is one of
    /// [`SERIES_SORTS`].
    pub async fn list_series(
        &self,
        library: &Id,
        page: Page,
        sort: &str,
        descending: bool,
    ) -> Result<(Vec<Sourced<Series>>, usize)> {
        let route = Route::library(library, "/series").page(page);
        let route = route
            .query("sort", sort)
            .query("desc", u8::from(descending));
        self.read(route).await.map(Listing::into_page)
    }
}
