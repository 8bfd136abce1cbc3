//! Recognizes library items that have an ebook and no audio.

use crate::abs::records::Item;

pub(super) fn is_ebook_only(item: &Item) -> bool {
    let media = &item.media;
    item.audio_length().is_none() && (media.ebook_format.is_some() || media.ebook_file.is_some())
}
