//! The index, as tools open it.

use futures_util::try_join;

use super::{Context, Holding, Reference};
use crate::abs::Id;
use crate::catalog::{Catalog, Indexer};
use crate::error::{Error, Result};

impl Context {
    pub fn indexer(&self) -> Indexer<'_> {
        Indexer::new(
            &self.abs,
            &self.ports,
            &*self.report_progress,
            &self.indexing,
        )
    }

    /// The index of the library named, or else of all that fit.
    pub async fn catalog(&self, library: Option<&Reference>, holding: Holding) -> Result<Catalog> {
        let library = self.optional_library_id(library).await?;
        self.catalog_of(library.as_ref(), holding).await
    }

    pub(super) async fn catalog_of(
        &self,
        library: Option<&Id>,
        holding: Holding,
    ) -> Result<Catalog> {
        let (user, libraries) = try_join!(self.abs.me(), self.library_ids(library, holding))?;
        let catalog = self.indexer().catalog(user, &libraries).await?;
        let is_podcasts = catalog.indexes.first().map(|index| index.is_podcasts);
        let (has, needed) = match (holding, is_podcasts) {
            (Holding::Books, Some(true)) => ("podcasts", "book"),
            (Holding::Podcasts, Some(false)) => ("books", "podcast"),
            _ => return Ok(catalog),
        };
        Err(Error::invalid(format!(
            "This library holds {has}. Name a {needed} library, or leave library_id out."
        )))
    }
}
