//! Recognizes PDF files, whose text cannot be extracted.

use crate::error::{Error, Result};

pub(super) fn refuse_pdf(bytes: &[u8]) -> Result<()> {
    if bytes.starts_with(b"%PDF-") {
        return Err(Error::invalid(
            "This is a PDF, which cannot be narrated. Pass its words as text, or use an EPUB.",
        ));
    }
    Ok(())
}
