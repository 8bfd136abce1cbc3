//! Recognizes library items that have an ebook.

use crate::abs::records::Item;

pub(super) fn has_ebook(item: &Item) -> bool {
    item.media.ebook_format.is_some() || item.media.ebook_file.is_some()
}

pub(super) fn is_ebook_only(item: &Item) -> bool {
    item.audio_length().is_none() && has_ebook(item)
}
