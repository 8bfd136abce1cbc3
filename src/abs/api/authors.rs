//! Authors and narrators. Audiobookshelf keeps a separate author for each library and spelling.

use crate::abs::client::Client;
use crate::abs::id::Id;
use crate::abs::lenient::Sourced;
use crate::abs::page::Page;
use crate::abs::records::{Author, Listing, Named};
use crate::abs::route::Route;
use crate::error::Result;

impl Client {
    /// Reads an author with their books. The route does not check which books the user may see.
    pub async fn author_with_books(&self, id: &Id) -> Result<Sourced<Author>> {
        let route = Route::get(format!("/api/authors/{id}")).about("author", id);
        self.read(route.query("include", "items")).await
    }

    /// Reads a page of the authors whom the user may see, by name, and the number on all pages.
    pub async fn list_authors(
        &self,
        library: &Id,
        page: Page,
    ) -> Result<(Vec<Sourced<Author>>, usize)> {
        let route = authors_by_name(library);
        if !self.me().await?.is_restricted() {
            return self.read(route.page(page)).await.map(Listing::into_page);
        }
        // A restricted administrator is also sent the authors whose books are all hidden.
        let listing: Listing<Sourced<Author>> = self.read_revalidated(route, None).await?;
        let mut authors = listing.into_entries();
        authors.retain(|author| author.num_books != Some(0));
        let total = authors.len();
        page.retain(&mut authors);
        Ok((authors, total))
    }

    /// Returns the fingerprint of the authors whom the user may see, with their numbers of books.
    pub async fn authors_fingerprint(&self, library: &Id, known: Option<&str>) -> Result<String> {
        let route = authors_by_name(library).with_all_members();
        self.fingerprint(route, known).await
    }

    /// Reads the names of a library's narrators. Unlike filter data, the list shows an edit at once.
    /// Do not show it to a restricted user, whose names must come from the index.
    pub async fn narrators(&self, library: &Id) -> Result<Vec<String>> {
        let route = Route::library(library, "/narrators");
        let listing: Listing<Named> = self.read_revalidated(route, None).await?;
        let narrators = listing.into_entries().into_iter();
        Ok(narrators.map(|narrator| narrator.name).collect())
    }
}

fn authors_by_name(library: &Id) -> Route {
    Route::library(library, "/authors").query("sort", "name")
}
