use std::collections::HashSet;
use std::rc::Rc;

use http::header::CONTENT_TYPE;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;
use url::Url;

use super::estimate::Estimate;
use crate::abs::Id;
use crate::auth::Scope;
use crate::error::{Code, Error, Result};
use crate::library::NameMatch;
use crate::narration::{Chapter, Document, DocumentQuery, Narrator, table_of_contents};
use crate::outbound::untrusted::Fetch;
use crate::outbound::{header_text, untrusted};
use crate::strings::{clip, count};
use crate::text;
use crate::text::{Matter, Text};
use crate::tools::args::{PageInfo, Paging, Reference};
use crate::tools::context::Context;
use crate::tools::tool::{Access, Plan, Proposal, Tool};
use crate::tools::views::{Iso, non_empty};

/// A result that returns a document's text needs this much for its other fields.
const OTHER_FIELDS_BYTES: usize = 2000;
/// Only an ebook may be larger.
const MAX_PAGE_BYTES: usize = 5 * 1024 * 1024;
const PAGE: Fetch = Fetch {
    accept: "text/html, application/xhtml+xml, text/markdown;q=0.9, text/plain;q=0.8, application/pdf;q=0.7, application/epub+zip;q=0.7",
    max_bytes: 25 * 1024 * 1024,
    max_redirects: 5,
};

pub(super) fn tools() -> Vec<Tool> {
    vec![
        Tool::named(
            "list_documents",
            "List documents",
            "Lists or searches the user's documents for narration, newest first, with the ids \
             of their audiobooks. A single match comes with its chapters.",
        )
        .reads(list_documents)
        .needs(Scope::DocumentsRead)
        .paged(&["documents"]),
        Tool::named(
            "add_document",
            "Add a document",
            "Adds a text, a web page, or an EPUB or PDF as a private document, and \
             returns its chapters and length. Give one of text, url and library_item_id. It \
             makes no speech: create_audiobook does.",
        )
        .writes(Access::Add, add_document)
        .needs(Scope::DocumentsWrite)
        .may_need(&[Scope::LibraryRead])
        .open_world(),
        Tool::named(
            "delete_document",
            "Delete a document",
            "Deletes a document and its audiobooks, and stops any that are being made. Nothing \
             in Audiobookshelf is deleted. Asks the user first.",
        )
        .guards(delete_document)
        .needs(Scope::DocumentsWrite),
    ]
}

#[derive(Deserialize, JsonSchema)]
struct AddDocument {
    /// In place of the source's own.
    title: Option<String>,
    /// Plain text or Markdown, up to 2 MB. Headings become chapters.
    // Twice the limit, which applies once line ends and Unicode forms have been made uniform.
    #[schemars(length(max = text::MAX_TEXT_BYTES * 2))]
    text: Option<String>,
    /// A public web page, EPUB or PDF.
    #[schemars(length(max = 4000))]
    url: Option<String>,
    /// An item that has an EPUB or PDF.
    library_item_id: Option<Reference>,
    /// Also speak what leftOut lists, such as contents, copyright and notes.
    #[serde(default)]
    keep_front_and_back_matter: bool,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct DocumentView {
    document_id: String,
    title: Option<String>,
    author: Option<String>,
    /// The user may no longer see its library item, so it can only be deleted.
    source_hidden: Option<bool>,
    origin: Option<String>,
    added_at: Iso,
    characters: u64,
    num_chapters: usize,
    audiobook_ids: Option<Vec<String>>,
    web_url: Option<String>,
    /// For the whole document, in the default voice.
    estimate: Option<Estimate>,
    left_out: Option<Vec<LeftOut>>,
    note: Option<&'static str>,
    chapters: Option<Vec<ChapterView>>,
}

/// Front or back matter that will not be spoken.
#[derive(Serialize, JsonSchema)]
struct LeftOut {
    kind: &'static str,
    characters: usize,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
struct ChapterView {
    /// Its position, for create_audiobook's chapter.
    chapter: usize,
    /// The book's own number, for create_audiobook's chapters.
    number: Option<u32>,
    title: String,
    characters: u64,
}

impl ChapterView {
    fn list(title: &str, chapters: &[Chapter]) -> Vec<Self> {
        let contents = table_of_contents(title, chapters);
        let view = |(offset, chapter): (usize, &Chapter)| Self {
            chapter: offset + 1,
            number: contents.number(offset),
            title: chapter.title.clone(),
            characters: chapter.characters,
        };
        chapters.iter().enumerate().map(view).collect()
    }
}

impl DocumentView {
    fn new(cx: &Context, document: Document, chapters: Option<Vec<Chapter>>) -> Self {
        let chapters = chapters.map(|chapters| ChapterView::list(&document.title, &chapters));
        let audiobooks: Vec<_> = document.audiobooks.into_iter().map(|(id, _)| id).collect();
        Self {
            web_url: cx.document_url(&document.id),
            document_id: document.id,
            title: Some(document.title),
            source_hidden: None,
            author: document.author,
            origin: document.origin,
            added_at: Iso(document.added),
            characters: document.characters,
            num_chapters: document.chapters,
            audiobook_ids: non_empty(audiobooks),
            estimate: None,
            left_out: None,
            note: None,
            chapters,
        }
    }

    fn hidden(cx: &Context, document: Document) -> Self {
        Self {
            title: None,
            author: None,
            source_hidden: Some(true),
            web_url: None,
            ..Self::new(cx, document, None)
        }
    }
}

async fn add_document(cx: Rc<Context>, args: AddDocument) -> Result<DocumentView> {
    let (mut text, origin) = match (args.text, args.url, args.library_item_id) {
        (Some(text), None, None) => (text::from_markdown(&text)?, None),
        (None, Some(url), None) => web_page(&cx, &url).await?,
        (None, None, Some(item)) => ebook(&cx, &item).await?,
        // Blank arguments have been dropped by now.
        (None, None, None) => {
            return Err(Error::invalid(
                "The text is empty or missing. Give one of text, url and library_item_id.",
            ));
        }
        _ => {
            return Err(Error::invalid(
                "Give exactly one of text, url and library_item_id.",
            ));
        }
    };
    let narrator = cx.narrator().await?;
    let (documents, title, origin) = (
        narrator.documents(),
        args.title.as_deref(),
        origin.as_deref(),
    );
    let (earlier, mut left_out) = match args.keep_front_and_back_matter {
        true => (None, Vec::new()),
        false => (
            documents.made_earlier(title, &text, origin).await?,
            text.leave_out_matter(),
        ),
    };
    let note = earlier.is_some().then_some(
        "An earlier release added this document, so it keeps that release's words and \
         audiobooks. To have it read by today's rules, add it with another title.",
    );
    left_out.retain(|_| earlier.is_none());
    let (document, chapters) = match earlier {
        Some(earlier) => earlier,
        None => documents.add(title, &text, origin).await?,
    };
    let view = |(kind, characters): (Matter, usize)| LeftOut {
        kind: kind.name(),
        characters,
    };
    Ok(DocumentView {
        estimate: Some(Estimate::of_text(&cx, &narrator, &text, document.characters).await?),
        left_out: non_empty(left_out.into_iter().map(view)),
        note,
        ..DocumentView::new(&cx, document, Some(chapters))
    })
}

async fn web_page(cx: &Context, typed: &str) -> Result<(Text, Option<String>)> {
    let typed = typed.trim_matches(['<', '>']);
    let scheme = if typed.contains("://") {
        ""
    } else {
        "https://"
    };
    let url = Url::parse(&format!("{scheme}{typed}")).map_err(|_| {
        Error::invalid("url must be a web address, such as https://example.com/article.")
    })?;
    let page = untrusted::get(&cx.config, &cx.ports, &url, PAGE).await?;
    let media_type = header_text(&page.headers, CONTENT_TYPE);
    let text = if text::is_ebook(&page.body) {
        text::from_ebook(page.body)?
    } else if page.body.len() > MAX_PAGE_BYTES {
        let message = format!(
            "The page is over the limit of {} KB.",
            MAX_PAGE_BYTES / 1024
        );
        return Err(Error::new(Code::TooLarge, message));
    } else {
        text::from_page(&page.body, media_type.unwrap_or_default())?
    };
    // A query can hold a token that was never meant to be shown again.
    Ok((text, Some(url[..url::Position::AfterPath].into())))
}

async fn ebook(cx: &Context, item: &Reference) -> Result<(Text, Option<String>)> {
    cx.require(Scope::LibraryRead)?;
    let id = cx.item_id(item, NameMatch::Partial).await?;
    let item = cx.abs.item(&id).await?;
    let format = item
        .media
        .ebook_file
        .as_ref()
        .and_then(|file| file.ebook_format.as_deref());
    match format.map(str::to_uppercase).as_deref() {
        Some("EPUB" | "PDF") => {}
        Some(other) => {
            let other = clip(other, 10);
            return Err(Error::invalid(format!(
                "The ebook of library item {id} is a {other}, and only an EPUB or a PDF can be narrated."
            )));
        }
        None => return Err(Error::invalid(format!("Library item {id} has no ebook."))),
    }
    let mut text = text::from_ebook(cx.abs.ebook(&id).await?)?;
    // The library's own record may have been corrected, and the file's not.
    let known = |name: &str| Some(text::clean(name)).filter(|name| !name.is_empty());
    let author = item
        .media
        .metadata
        .authors
        .first()
        .and_then(|author| known(&author.name));
    text.metadata.title = known(item.title()).or(text.metadata.title);
    if let Some(author) = author {
        text.metadata.authors = vec![author];
    }
    Ok((text, Some(id.to_string())))
}

#[derive(Deserialize, JsonSchema)]
struct ListDocuments {
    /// Words of the title, author or address, or a document's id.
    q: Option<String>,
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Serialize, JsonSchema)]
struct Documents {
    #[serde(flatten)]
    page: PageInfo,
    documents: Vec<DocumentView>,
}

async fn list_documents(cx: Rc<Context>, args: ListDocuments) -> Result<Documents> {
    let narrator = cx.narrator().await?;
    let record = narrator.user.load().await?;
    let sources = Vec::from_iter(record.documents().filter_map(Document::source_item));
    let hidden = match sources.is_empty() {
        true => HashSet::new(),
        false => cx.hidden_items(&cx.abs.me().await?, &sources).await?,
    };
    let is_hidden = |document: &Document| {
        document
            .source_item()
            .is_some_and(|item| hidden.contains(&item))
    };
    let search = args.q.unwrap_or_default();
    let query = DocumentQuery::new(&search);
    let matches = |document: &&Document| query.matches(document, is_hidden(document));
    let found: Vec<_> = record.documents().filter(matches).collect();
    let mut chapters = match found.as_slice() {
        [only] if !search.is_empty() => match narrator.documents().chapters(only).await {
            // One whose deletion was interrupted has none left, and must still be listed.
            Err(error) if error.code == Code::NotFound => None,
            chapters => Some(chapters?),
        },
        _ => None,
    };
    let requested = args.paging.page(25);
    let view = |&document: &&Document| match is_hidden(document) {
        true => DocumentView::hidden(&cx, document.clone()),
        false => DocumentView::new(&cx, document.clone(), chapters.take()),
    };
    Ok(Documents {
        page: requested.info(found.len()),
        documents: requested.of(&found).iter().map(view).collect(),
    })
}

#[derive(Deserialize, JsonSchema)]
struct DeleteDocument {
    document_id: Id,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Deleted {
    deleted: bool,
    document_id: String,
    title: Option<String>,
    /// The address or library item from which add_document can make it again.
    origin: Option<String>,
    num_audiobooks: usize,
    /// The words of a document that was added as text, if they fit.
    text: Option<String>,
}

async fn delete_document(cx: Rc<Context>, args: DeleteDocument) -> Result<Plan<Deleted>> {
    let narrator = cx.narrator().await?;
    let document = narrator
        .user
        .load()
        .await?
        .document(&args.document_id)?
        .clone();
    let is_visible = document.check_visible(&cx.abs).await.is_ok();
    let text = pasted_text(&cx, &narrator, &document).await?;
    let (id, num_audiobooks) = (&document.id, document.audiobooks.len());
    let warning = match (&document.origin, &text) {
        (Some(_), _) => "",
        (None, Some(_)) => " It was added as text, and the result will have its words.",
        (None, None) => " It was added as text. This is the only copy, and it will be lost.",
    };
    let proposal = Proposal {
        question: format!(
            "Delete document {id} ({} characters, added on {}) and its {}?{warning} \
             Nothing in Audiobookshelf is deleted.{}",
            document.characters,
            cx.time_zone().to_datetime(document.added).date(),
            count(num_audiobooks, "audiobook", "audiobooks"),
            cx.document_links(&document)
        ),
        target: format!("{id} {num_audiobooks}"),
    };
    Ok(Plan::new(Some(proposal), async move {
        narrator.documents().delete(&document.id).await?;
        Ok(Deleted {
            deleted: true,
            document_id: document.id,
            title: is_visible.then_some(document.title),
            origin: document.origin,
            num_audiobooks,
            text,
        })
    }))
}

/// Returns the words of a document that has no source, if the caller may read them and they fit a
/// result.
async fn pasted_text(
    cx: &Context,
    narrator: &Narrator,
    document: &Document,
) -> Result<Option<String>> {
    if document.origin.is_some() || cx.require(Scope::DocumentsRead).is_err() {
        return Ok(None);
    }
    let max_bytes = cx.config.max_result_bytes - OTHER_FIELDS_BYTES;
    let fits = |text: &String| serde_json::json!(text).to_string().len() <= max_bytes;
    match narrator.documents().text(document, max_bytes).await {
        // An interrupted deletion has removed the words already.
        Err(error) if error.code == Code::NotFound => Ok(None),
        text => Ok(text?.filter(fits)),
    }
}
