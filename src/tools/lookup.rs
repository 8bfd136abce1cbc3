//! Turns the ids and names in a tool's arguments into ids and indexes, through `library::lookup`.

use std::collections::{HashMap, HashSet};

pub(super) use crate::abs::records::MediaKind;
use crate::abs::records::{Item, User};
use crate::abs::{Id, ShowSizes};
use crate::error::{Candidate, Result};
use crate::library::lookup::{candidates, episodes, items, libraries, visibility};
use crate::library::{Book, Catalog, Indexer, Medium, NameMatch};
use crate::tools::args::Reference;
use crate::tools::context::Context;

/// Returns the id of the one library, collection or playlist that `reference` names.
pub(super) fn pick(
    noun: &str,
    reference: &Reference,
    candidates: &[Candidate],
    name_match: NameMatch,
) -> Result<Id> {
    candidates::pick(noun, reference.text(), candidates, name_match)
}

/// Returns the one of `books` that `reference` names. Of several editions of a work, any will do.
pub(super) fn pick_book<'a>(
    noun: &str,
    reference: &Reference,
    books: &[Book<'a>],
) -> Result<Book<'a>> {
    items::pick_book(noun, reference.text(), books)
}

impl Context {
    pub fn indexer(&self) -> Indexer<'_> {
        Indexer::new(
            &self.abs,
            &self.ports,
            &*self.report_progress,
            &self.indexing,
        )
    }

    /// Returns the library named, or else the only one of `media_kind`.
    pub async fn library_id(
        &self,
        reference: Option<&Reference>,
        media_kind: MediaKind,
        name_match: NameMatch,
    ) -> Result<Id> {
        let typed = reference.map(Reference::text);
        libraries::library_id(&self.abs, typed, media_kind, name_match).await
    }

    /// Returns `library`, or else every library of `media_kind`.
    pub async fn library_ids(
        &self,
        library: Option<&Id>,
        media_kind: MediaKind,
    ) -> Result<Vec<Id>> {
        libraries::library_ids(&self.abs, library, media_kind).await
    }

    /// Returns the library named, for a tool on which a library only narrows the answer.
    pub async fn optional_library_id(&self, reference: Option<&Reference>) -> Result<Option<Id>> {
        match reference {
            None => Ok(None),
            named => self
                .library_id(named, MediaKind::Anything, NameMatch::Partial)
                .await
                .map(Some),
        }
    }

    /// Opens the index of the library named, or else of every library of `media_kind`.
    pub async fn catalog(
        &self,
        library: Option<&Reference>,
        media_kind: MediaKind,
    ) -> Result<Catalog> {
        let library = self.optional_library_id(library).await?;
        libraries::catalog(&self.indexer(), library.as_ref(), media_kind).await
    }

    /// Returns each library's name if `catalog` has several book libraries, and otherwise none.
    pub async fn library_names(&self, catalog: &Catalog) -> Result<HashMap<Id, String>> {
        libraries::library_names(&self.abs, catalog).await
    }

    /// Counts the episodes of each podcast in `library`.
    pub async fn show_sizes(&self, library: &Id) -> Result<ShowSizes> {
        libraries::show_sizes(&self.indexer(), library).await
    }

    /// Reads the items that exist and that `user` may see, expanded and in no order.
    pub async fn visible_items(&self, user: &User, ids: &[Id]) -> Result<Vec<Item>> {
        visibility::visible_items(&self.indexer(), user, ids).await
    }

    /// Returns the items that `user` may no longer see.
    pub async fn hidden_items<'a>(
        &self,
        user: &User,
        ids: impl IntoIterator<Item = &'a Id>,
    ) -> Result<HashSet<&'a Id>> {
        visibility::hidden_items(&self.indexer(), user, ids).await
    }

    /// Returns the `ids` that are in the index of a library of `media_kind`.
    pub async fn indexed<'a>(
        &self,
        user: &User,
        ids: &HashSet<&'a str>,
        media_kind: MediaKind,
    ) -> Result<HashSet<&'a str>> {
        visibility::indexed(&self.indexer(), user, ids, media_kind).await
    }

    pub async fn item_id(&self, reference: &Reference, name_match: NameMatch) -> Result<Id> {
        let mut ids = self.item_ids(&[reference], None, name_match).await?;
        Ok(ids.pop().unwrap_or_default())
    }

    /// Works like [`Self::item_id`], but prefers a recording, and the edition or part in progress.
    pub async fn audio_item_id(&self, reference: &Reference, name_match: NameMatch) -> Result<Id> {
        let mut ids = self
            .resolve_items(&[reference], None, name_match, Medium::Playing)
            .await?;
        ids.remove(0)
    }

    /// Returns an id for each reference, in order. Names are looked up in `library`, or else in all.
    pub async fn item_ids(
        &self,
        references: &[&Reference],
        library: Option<&Id>,
        name_match: NameMatch,
    ) -> Result<Vec<Id>> {
        self.each_item_id(references, library, name_match)
            .await?
            .into_iter()
            .collect()
    }

    /// Works like [`Self::item_ids`], but a name that fails leaves the others usable.
    pub async fn each_item_id(
        &self,
        references: &[&Reference],
        library: Option<&Id>,
        name_match: NameMatch,
    ) -> Result<Vec<Result<Id>>> {
        self.resolve_items(references, library, name_match, Medium::Any)
            .await
    }

    /// Works like [`Self::each_item_id`], but prefers a recording to its ebook.
    pub async fn each_audio_item_id(
        &self,
        references: &[&Reference],
        library: Option<&Id>,
        name_match: NameMatch,
    ) -> Result<Vec<Result<Id>>> {
        self.resolve_items(references, library, name_match, Medium::Audio)
            .await
    }

    /// Returns the id of the episode of `podcast` that `reference` names, if there is a reference.
    pub async fn episode_id(
        &self,
        podcast: &Id,
        reference: Option<&Reference>,
        name_match: NameMatch,
    ) -> Result<Option<Id>> {
        let mut ids = self
            .each_episode_id(&[(podcast, reference)], name_match)
            .await;
        ids.remove(0)
    }

    /// Works like [`Self::episode_id`] for many entries, and reads each podcast at most once.
    pub async fn each_episode_id(
        &self,
        entries: &[(&Id, Option<&Reference>)],
        name_match: NameMatch,
    ) -> Vec<Result<Option<Id>>> {
        let titles = entries.iter().filter_map(|(podcast, reference)| {
            let title = reference.filter(|reference| reference.as_id().is_none())?;
            Some((*podcast, title.text()))
        });
        let titles = Vec::from_iter(titles);
        let mut named = episodes::ids_of_titles(&self.abs, &titles, name_match)
            .await
            .into_iter();
        let mut resolve =
            |reference: &Reference| reference.as_id().map(Ok).or_else(|| named.next());
        let ids = entries
            .iter()
            .map(|(_, reference)| reference.and_then(&mut resolve).transpose());
        ids.collect()
    }

    async fn resolve_items(
        &self,
        references: &[&Reference],
        library: Option<&Id>,
        name_match: NameMatch,
        medium: Medium,
    ) -> Result<Vec<Result<Id>>> {
        let names = references
            .iter()
            .filter(|reference| reference.as_id().is_none());
        let names: Vec<_> = names.map(|name| name.text()).collect();
        let mut named = if names.is_empty() {
            Vec::new().into_iter()
        } else {
            let indexer = self.indexer();
            let ids = items::ids_of_titles(&indexer, &names, library, name_match, medium);
            self.resolve_once(&names, library, ids).await?.into_iter()
        };
        let resolve = |reference: &&Reference| reference.as_id().map(Ok).or_else(|| named.next());
        Ok(references.iter().filter_map(resolve).collect())
    }
}
