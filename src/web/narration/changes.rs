//! Deleting, cancelling and retrying, and the pages that ask first.

use askama::Template;
use http::{Response, StatusCode};

use super::audiobook_view::AudiobookView;
use super::context::PageContext;
use super::{format, player};
use crate::auth::CredentialRef;
use crate::error::Result;
use crate::narration::Job;
use crate::oauth;
use crate::ports::Body;
use crate::web::page;
use crate::web::paths::DOCUMENTS;

/// A question whose form is posted to the page's own address.
#[derive(Template)]
#[template(path = "narration/confirm.html")]
struct Confirmation<'a> {
    cx: &'a PageContext<'a>,
    question: &'a str,
    /// The document's title, unless its source is hidden.
    title: Option<&'a str>,
    audiobook: Option<AudiobookView>,
    consequence: &'a str,
    /// The label of the button that agrees.
    action: &'a str,
    back: &'a str,
}

pub(super) async fn ask_delete_document(cx: &PageContext<'_>, id: &str) -> Result<Response<Body>> {
    let record = cx.narrator.user.load().await?;
    let document = record.document(id)?;
    let audio = match document.audiobooks.len() {
        0 => String::new(),
        1 => " and its audiobook".into(),
        number => format!(" and its {number} audiobooks"),
    };
    let consequence = format!(
        "This deletes its text{audio} from this server for good, and frees {}. Nothing in \
         Audiobookshelf is deleted.",
        format::file_size(document.bytes())
    );
    let is_hidden = cx.is_hidden(document).await?;
    let page = Confirmation {
        cx,
        question: "Delete this document?",
        title: (!is_hidden).then_some(&document.title),
        audiobook: None,
        consequence: &consequence,
        action: "Delete document",
        back: DOCUMENTS,
    };
    Ok(page::show(StatusCode::OK, &page))
}

pub(super) async fn delete_document(cx: &PageContext<'_>, id: &str) -> Result<Response<Body>> {
    cx.require_can_change()?;
    let record = cx.narrator.user.load().await?;
    let document = record.document(id)?;
    cx.narrator.documents().delete(&document.id).await?;
    Ok(page::see_other(&format!("{DOCUMENTS}?deleted=1")))
}

pub(super) async fn ask_delete_audiobook(cx: &PageContext<'_>, id: &str) -> Result<Response<Body>> {
    let (job, document) = cx.audiobook(id).await?;
    let (question, consequence, action) = if job.is_speaking() {
        (
            "Cancel this audiobook?",
            "This stops the narration, and deletes what has been spoken so far. The document is \
             kept.",
            "Stop and delete",
        )
    } else {
        (
            "Delete this audiobook?",
            "This deletes its audio from this server for good. The document is kept, and so is any \
             copy in Audiobookshelf.",
            "Delete audiobook",
        )
    };
    let page = Confirmation {
        cx,
        question,
        title: Some(&document.title),
        audiobook: Some(AudiobookView::new(job)),
        consequence,
        action,
        back: &format!("{DOCUMENTS}/{}", document.id),
    };
    Ok(page::show(StatusCode::OK, &page))
}

pub(super) async fn delete_audiobook(cx: &PageContext<'_>, id: &str) -> Result<Response<Body>> {
    cx.require_can_change()?;
    let audiobooks = cx.narrator.audiobooks();
    let job = audiobooks.get(id).await?;
    audiobooks.delete(&job.id).await?;
    let document = job.document;
    Ok(page::see_other(&format!(
        "{DOCUMENTS}/{document}?deleted=1"
    )))
}

pub(super) async fn retry(cx: &PageContext<'_>, id: &str) -> Result<Response<Body>> {
    cx.require_can_change()?;
    let (job, _) = cx.audiobook(id).await?;
    // A browser's sign-in ends within hours, so it is used only if the job's own has ended.
    let credential = working_credential(cx, &job).await;
    let credential = credential.unwrap_or_else(|| cx.user.browser.credential_ref());
    cx.narrator.audiobooks().retry(&job.id, &credential).await?;
    Ok(player::redirect(cx, &job.id))
}

async fn working_credential(cx: &PageContext<'_>, job: &Job) -> Option<CredentialRef> {
    let reference = job.credential.clone()?;
    let credential = oauth::credential(cx.auth.config, cx.auth.ports, &reference)?;
    credential.token().await.ok().map(|_| reference)
}
