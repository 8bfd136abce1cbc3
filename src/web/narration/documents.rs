//! The list of a user's documents, with their storage and allowance.

use askama::Template;
use futures_util::{StreamExt, TryStreamExt, stream};
use http::{Response, StatusCode};

use super::audiobook_view::AudiobookView;
use super::context::PageContext;
use super::format;
use super::paging::Paging;
use crate::abs::PARALLEL_REQUESTS;
use crate::error::Result;
use crate::narration::{Document, DocumentQuery, Usage, UserDocuments};
use crate::ports::Body;
use crate::strings::count;
use crate::web::page;

#[derive(Template)]
#[template(path = "narration/documents.html")]
struct DocumentsPage<'a> {
    cx: &'a PageContext<'a>,
    search: &'a str,
    rows: Vec<Row<'a>>,
    paging: Paging,
    total: usize,
    usage: Usage,
}

struct Row<'a> {
    document: &'a Document,
    is_hidden: bool,
    /// The audiobook that is being made, or else the newest.
    audiobook: Option<AudiobookView>,
}

impl DocumentsPage<'_> {
    fn is_live(&self) -> bool {
        let mut audiobooks = self.rows.iter().flat_map(|row| &row.audiobook);
        audiobooks.any(|audiobook| audiobook.job.is_speaking())
    }

    fn total(&self) -> String {
        count(self.total, "document", "documents")
    }
}

pub(super) async fn show(cx: &PageContext<'_>) -> Result<Response<Body>> {
    let record = &cx.narrator.user.load().await?;
    let search = cx.fields.get("q").unwrap_or_default().trim();
    let query = DocumentQuery::new(search);
    let matches = |document: &&Document| query.matches(document, false);
    let found = Vec::from_iter(record.documents().filter(matches));
    let (paging, documents) = Paging::of(&found, &cx.fields);
    let rows = stream::iter(documents).map(|document| row(cx, record, document));
    let mut rows: Vec<_> = rows.buffered(PARALLEL_REQUESTS).try_collect().await?;
    rows.retain(|row| query.matches(row.document, row.is_hidden));
    let page = DocumentsPage {
        cx,
        search,
        rows,
        paging,
        total: record.documents().count(),
        usage: cx.narrator.user.usage().await?,
    };
    Ok(page::show_with_scripts(StatusCode::OK, &page))
}

async fn row<'a>(
    cx: &PageContext<'_>,
    record: &UserDocuments,
    document: &'a Document,
) -> Result<Row<'a>> {
    let is_hidden = cx.is_hidden(document).await?;
    let ids = || document.audiobooks.iter().rev().map(|(id, _)| id);
    let job = match ids().find(|id| record.is_being_made(id)).or(ids().next()) {
        Some(id) if !is_hidden => cx.listed_audiobook(id).await?,
        _ => None,
    };
    Ok(Row {
        document,
        is_hidden,
        audiobook: job.map(AudiobookView::new),
    })
}
