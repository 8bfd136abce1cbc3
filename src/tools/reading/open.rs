//! Opening the book that a tool's arguments name.

use crate::abs::Id;
use crate::error::{Error, Result};
use crate::library::NameMatch;
use crate::library::progress::last_heard::{last_heard, last_read};
use crate::reading::{Reader, Spoilers};
use crate::tools::args::Reference;
use crate::tools::context::Context;

impl Context {
    pub fn reader(&self) -> Reader<'_> {
        let report = &*self.report_progress;
        Reader::new(&self.abs, &self.ports, &self.config, self.indexer(), report)
    }

    /// Returns the ids of the book or episode named, or else of the one heard last. For a user who
    /// has heard nothing, it is the ebook read last.
    pub(in crate::tools) async fn named_or_last_heard(
        &self,
        item: Option<&Reference>,
        episode: Option<&Reference>,
        name_match: NameMatch,
    ) -> Result<(Id, Option<Id>)> {
        if let Some(reference) = item {
            let item = self.audio_item_id(reference, name_match).await?;
            // Within one show, words that only one title has are enough, and the result names it.
            let episode = self.episode_id(&item, episode, NameMatch::Partial).await?;
            return Ok((item, episode));
        }
        if episode.is_some() {
            return Err(Error::invalid(
                "episode_id needs its podcast's library_item_id.",
            ));
        }
        let user = self.abs.me().await?;
        let record = last_heard(&self.abs, user.media_progress.iter()).await?;
        let record = record
            .or_else(|| last_read(&user).filter(|_| name_match == NameMatch::Partial))
            .ok_or_else(|| Error::invalid("Nothing has been heard yet. Give library_item_id."))?;
        Ok((record.library_item_id.clone(), record.episode_id.clone()))
    }
}

pub(super) fn spoilers(allow_spoilers: bool) -> Spoilers {
    match allow_spoilers {
        true => Spoilers::Allowed,
        false => Spoilers::Withheld,
    }
}
