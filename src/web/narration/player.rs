//! An audiobook's page: its status, a player and its chapters.

use askama::Template;
use http::{Response, StatusCode};

use super::audiobook_view::AudiobookView;
use super::context::PageContext;
use super::format;
use crate::error::Result;
use crate::narration::{AudiobookChapter, Document, Job, Recording, Status, Track};
use crate::ports::Body;
use crate::web::{cookie, page};

#[derive(Template)]
#[template(path = "narration/player.html")]
struct PlayerPage<'a> {
    cx: &'a PageContext<'a>,
    document: Document,
    audiobook: AudiobookView,
    chapters: &'a [(AudiobookChapter, Option<Cue>)],
    /// Where the player starts, if anything can be played yet.
    cued: Option<&'a Cue>,
    is_autoplay: bool,
    is_downloading: bool,
}

/// Where a chapter can be heard.
struct Cue {
    position: usize,
    /// Its start in the whole file, in milliseconds, once that exists.
    start: Option<u64>,
    /// True if a browser can seek to `start`. At a variable bit rate it can miss by 1/256 of the
    /// file, which is minutes in a long book, so the script plays each chapter's own file instead.
    is_exact: bool,
}

impl PlayerPage<'_> {
    /// Returns the address at which the player starts. Without a script, only the whole file plays
    /// on from one chapter to the next.
    fn source(&self, cue: &Cue) -> String {
        let file = format!("/audiobooks/{}/audio.mp3", self.audiobook.job.id);
        match cue.start {
            None => format!("{file}?chapter={}", cue.position),
            Some(0) => file,
            Some(start) => format!("{file}#t={}", format::seconds(start)),
        }
    }
}

pub(super) async fn show(cx: &PageContext<'_>, id: &str) -> Result<Response<Body>> {
    let (job, document) = cx.audiobook(id).await?;
    let chapters = &chapters(cx, &job).await?;
    let is_asked = |chapter: &AudiobookChapter| Some(chapter.position) == cx.chapter();
    let asked = chapters.iter().find(|(chapter, _)| is_asked(chapter));
    let asked = asked.and_then(|(_, cue)| cue.as_ref());
    let is_downloading = cookie::DOWNLOAD.read(cx.auth, &cx.head) == Some(&job.id);
    let page = PlayerPage {
        cx,
        document,
        audiobook: AudiobookView::new(job),
        chapters,
        cued: asked.or(chapters.iter().find_map(|(_, cue)| cue.as_ref())),
        is_autoplay: asked.is_some(),
        is_downloading,
    };
    let response = page::show_with_scripts(StatusCode::OK, &page);
    Ok(match is_downloading {
        true => cookie::DOWNLOAD.clear(cx.auth, response),
        false => response,
    })
}

async fn chapters(cx: &PageContext<'_>, job: &Job) -> Result<Vec<(AudiobookChapter, Option<Cue>)>> {
    let mut tracks = Vec::new();
    if job.status == Status::Ready {
        let (_, book) = cx.narrator.visible_audiobook(&cx.abs, &job.id).await?;
        tracks = book.tracks;
    }
    let spans = Track::spans(&tracks);
    let recordings = tracks.iter().flat_map(|track| &track.recordings);
    let is_exact = Recording::constant_bit_rate(recordings).is_some();
    let with_cue = |(index, chapter): (usize, AudiobookChapter)| {
        let cue = chapter.is_playable.then_some(Cue {
            position: chapter.position,
            start: spans.get(index).map(|span| span.start),
            is_exact,
        });
        (chapter, cue)
    };
    let chapters = cx.narrator.audiobooks().chapters(job).await?;
    Ok(chapters.into_iter().enumerate().map(with_cue).collect())
}

/// Goes to the audiobook's page, which starts the download if it is ready. The request for that is
/// in a cookie and not in the address, so that going back or reloading does not download it again.
pub(super) async fn download(cx: &PageContext<'_>, id: &str) -> Result<Response<Body>> {
    let (job, _) = cx.audiobook(id).await?;
    let response = redirect(cx, &job.id);
    Ok(match job.status {
        Status::Ready => cookie::DOWNLOAD.set(cx.auth, &job.id, response),
        _ => response,
    })
}

/// Goes to the audiobook's page, and to the chapter if the request names one.
pub(super) fn redirect(cx: &PageContext, id: &str) -> Response<Body> {
    let query = cx.chapter().map(|position| format!("?chapter={position}"));
    let query = query.unwrap_or_default();
    page::see_other(&format!("/audiobooks/{id}/listen{query}"))
}
