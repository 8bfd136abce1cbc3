//! A document's page: its audiobooks and its chapters.

use askama::Template;
use futures_util::future::try_join_all;
use http::{Response, StatusCode};

use super::audiobook_view::AudiobookView;
use super::context::PageContext;
use super::paging::Paging;
use super::{format, player};
use crate::error::Result;
use crate::narration::{Chapter, Document};
use crate::ports::Body;
use crate::web::page;

#[derive(Template)]
#[template(path = "narration/document.html")]
struct DocumentPage<'a> {
    cx: &'a PageContext<'a>,
    document: &'a Document,
    chapters: Vec<Chapter>,
    /// One page of the document's audiobooks, newest first.
    audiobooks: Vec<AudiobookView>,
    paging: Paging,
}

impl DocumentPage<'_> {
    fn is_live(&self) -> bool {
        let mut audiobooks = self.audiobooks.iter();
        audiobooks.any(|audiobook| audiobook.job.is_speaking())
    }
}

pub(super) async fn show(cx: &PageContext<'_>, id: &str) -> Result<Response<Body>> {
    let document = &cx.narrator.documents().visible(&cx.abs, id).await?;
    let ids = Vec::from_iter(document.audiobooks.iter().rev().map(|(id, _)| id));
    // Releases up to 0.3.0 had the player here, and linked to it with `?audiobook=`.
    let named = cx.fields.get("audiobook");
    if let Some(id) = ids.iter().find(|id| named == Some(id.as_str())) {
        return Ok(player::redirect(cx, id));
    }
    let (paging, ids) = Paging::of(&ids, &cx.fields);
    let jobs = try_join_all(ids.iter().map(|id| cx.listed_audiobook(id))).await?;
    let page = DocumentPage {
        cx,
        document,
        chapters: cx.narrator.documents().chapters(document).await?,
        audiobooks: jobs.into_iter().flatten().map(AudiobookView::new).collect(),
        paging,
    };
    Ok(page::show_with_scripts(StatusCode::OK, &page))
}
