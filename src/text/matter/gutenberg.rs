//! Finds Project Gutenberg's header and licence.

use super::shapes::MAX_PAGE_BYTES;
use crate::text::model::{Matter, Section};

/// Marks what Project Gutenberg puts before and after a book.
pub(in crate::text) fn mark_gutenberg(sections: &mut [Section]) {
    let mut paragraphs: Vec<_> = sections
        .iter_mut()
        .flat_map(|s| &mut s.paragraphs)
        .collect();
    let mut licence_from = Some(0);
    let mut has_end = false;
    for index in 0..paragraphs.len() {
        let text = &paragraphs[index].text;
        if text.len() > MAX_PAGE_BYTES
            || !(text.contains("***") || text.contains("END*") || text.starts_with("End of "))
        {
            continue;
        }
        let text = text.to_lowercase().replace("*** ", "***");
        let is_gutenberg = text.contains("project gutenberg");
        if (is_gutenberg && text.contains("***start of th"))
            || text.contains("*end*the small print")
        {
            let credit = paragraphs.get(index + 1).filter(|next| {
                let openings = [
                    "Produced by",
                    "E-text prepared by",
                    "Transcribed from",
                    "This etext was",
                ];
                openings
                    .iter()
                    .any(|opening| next.text.starts_with(opening))
            });
            let end = index + usize::from(credit.is_some());
            for paragraph in &mut paragraphs[licence_from.take().unwrap_or(index)..=end] {
                paragraph.matter = Some(Matter::Licence);
            }
            has_end = false;
        } else if is_gutenberg
            && !has_end
            && (text.contains("***end of th") || text.starts_with("end of "))
        {
            (licence_from, has_end) = (Some(index), true);
        }
    }
    if let Some(from) = licence_from.filter(|_| has_end) {
        for paragraph in &mut paragraphs[from..] {
            paragraph.matter = Some(Matter::Licence);
        }
    }
}
