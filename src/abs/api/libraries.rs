//! Libraries, and their filter data, totals and home page.

use crate::abs::client::Client;
use crate::abs::id::Id;
use crate::abs::lenient::Sourced;
use crate::abs::records::{FilterData, Library, LibraryStats, Listing, Shelf};
use crate::abs::route::Route;
use crate::error::Result;

impl Client {
    /// Returns the user's libraries. Several steps of one call need them, so a client reads them once.
    pub async fn libraries(&self) -> Result<Vec<Sourced<Library>>> {
        if let Some(known) = self.libraries.get() {
            return Ok(known.clone());
        }
        let listing: Listing<_> = self.read(Route::get("/api/libraries")).await?;
        Ok(self
            .libraries
            .get_or_init(|| listing.into_entries())
            .clone())
    }

    pub async fn library(&self, id: &Id) -> Result<Sourced<Library>> {
        self.read(Route::library(id, "")).await
    }

    /// Reads a library's filter values. They include those of items that the user may not see, and
    /// lag up to half an hour behind edits. `/api/tags` and `/api/genres` are for administrators.
    pub async fn filter_data(&self, library: &Id) -> Result<FilterData> {
        let route = Route::library(library, "/filterdata");
        self.read_revalidated(route, None).await
    }

    /// Reads a library's totals. They include items that the user may not see.
    pub async fn library_stats(&self, library: &Id) -> Result<LibraryStats> {
        self.read(Route::library(library, "/stats")).await
    }

    /// Reads the shelves of the home page, with up to `limit` entries each. The route has no pages.
    /// In a podcast library, a high `limit` must be checked against [`crate::abs::ShowSizes`].
    pub async fn home_shelves(&self, library: &Id, limit: usize) -> Result<Vec<Shelf>> {
        let route = Route::library(library, "/personalized").query("limit", limit);
        self.read(route.fresh()).await
    }
}
