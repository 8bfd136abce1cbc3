//! Copies a source item's restrictions to its narration, so that both are hidden from the same
//! users.

use serde::{Deserialize, Serialize};

use super::user_documents::Document;
use crate::abs::records::{Item, User};
use crate::abs::{Client, Id};
use crate::error::{Code, Error, Result};

/// The explicit flag and tags, by which Audiobookshelf hides an item from some users.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Restrictions {
    pub explicit: bool,
    pub tags: Vec<String>,
}

impl Restrictions {
    /// Returns what a narration of `document` must carry if `uploader` adds it to `library` now.
    /// Fails if that is unknown, if the library would ignore it, or if it would hide the book from
    /// `uploader`.
    pub(super) async fn for_upload(
        abs: &Client,
        uploader: &User,
        document: &Document,
        library: &Id,
    ) -> Result<Self> {
        let restrictions = match document.source_item() {
            Some(source) => Self::of_item(abs, &source).await?,
            None => Self::default(),
        };
        if !uploader.can_see(&restrictions.item_in(library)) {
            return Err(Error::new(
                Code::Forbidden,
                "This user would not be able to see their own upload, because Audiobookshelf shows \
                 them only books with certain tags and this one would have none of them. An \
                 administrator can change that under Settings → Users.",
            ));
        }
        if restrictions != Self::default() && !abs.reads_metadata_files(library).await? {
            return Err(Error::new(
                Code::NotConfigured,
                "The library ignores metadata.json, so the book would lose its source's tags and \
                 explicit flag. An administrator can switch on \"Audiobookshelf metadata file\" in \
                 the library's Scanner settings.",
            ));
        }
        Ok(restrictions)
    }

    async fn of_item(abs: &Client, id: &Id) -> Result<Self> {
        match abs.item(id).await {
            Ok(item) => Ok(Self {
                explicit: item.media.metadata.explicit,
                tags: item.media.tags,
            }),
            Err(error) if matches!(error.code, Code::NotFound | Code::Forbidden) => {
                let message = format!(
                    "The document's source, library item {id}, has been deleted or is hidden from \
                     this user. Its tags and explicit flag cannot be copied, so the narration is \
                     not added to the library."
                );
                Err(Error::new(Code::Forbidden, message))
            }
            Err(error) => Err(error),
        }
    }

    /// Returns the item that the upload would become, as far as access to it goes.
    fn item_in(&self, library: &Id) -> Item {
        let mut item = Item {
            library_id: library.clone(),
            ..Item::default()
        };
        item.media.metadata.explicit = self.explicit;
        item.media.tags.clone_from(&self.tags);
        item
    }
}
