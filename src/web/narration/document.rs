//! A document's page: its audiobooks, a player and its chapters. It needs no script.

use askama::Template;
use http::request::Parts;
use http::{Response, StatusCode};

use super::shared::clock_time;
use crate::abs::Client;
use crate::error::{Code, Result};
use crate::narration::{Chapter, Document, Job, Narrator, Status, Track};
use crate::ports::Body;
use crate::web::{page, request};

const MAX_AUDIOBOOKS_SHOWN: usize = 20;

#[derive(Template)]
#[template(path = "document.html")]
struct DocumentPage<'a> {
    document: &'a Document,
    chapters: Vec<Chapter>,
    /// The document's audiobooks, newest first.
    jobs: Vec<Job>,
    player: Option<Player>,
}

/// The audiobook that the address names, or else the newest, if it is ready.
struct Player {
    job: Job,
    /// When each of its chapters starts, in milliseconds.
    starts: Vec<u64>,
    /// The chapter that the address asks to hear.
    playing: Option<usize>,
}

impl Player {
    /// Returns when a chapter starts. `chapter` counts from 1 in the document.
    fn start_of(&self, chapter: usize) -> Option<u64> {
        let first = self.job.chapter.unwrap_or(1);
        self.starts.get(chapter.checked_sub(first)?).copied()
    }

    fn fragment(&self) -> Option<String> {
        let start = self.start_of(self.playing?)?;
        Some(format!("#t={}.{:03}", start / 1000, start % 1000))
    }
}

impl DocumentPage<'_> {
    /// Returns true if the page should refresh itself. A page with a player never does, because a
    /// reload would stop it.
    fn should_reload(&self) -> bool {
        self.player.is_none() && self.jobs.iter().any(Job::is_speaking)
    }

    /// Returns the audiobook that has a chapter, and when it starts there.
    fn cue(&self, chapter: &usize) -> Option<(&str, String)> {
        let player = self.player.as_ref()?;
        Some((&player.job.id, clock_time(player.start_of(*chapter)?)))
    }

    fn duration(&self, job: &Job) -> String {
        clock_time(job.milliseconds())
    }
}

pub(super) async fn page(
    narrator: &Narrator,
    abs: &Client,
    head: &Parts,
    id: &str,
) -> Result<Response<Body>> {
    let document = &narrator.documents().visible(abs, id).await?;
    let mut jobs = Vec::new();
    for (id, _) in document.audiobooks.iter().rev().take(MAX_AUDIOBOOKS_SHOWN) {
        match narrator.audiobooks().get(id).await {
            // It is listed a moment before it is there.
            Err(error) if error.code == Code::NotFound => {}
            job => jobs.push(job?),
        }
    }
    let query = request::query(head);
    let chosen = jobs
        .iter()
        .find(|job| query.get("audiobook").is_none_or(|id| id == job.id));
    let mut player = None;
    if let Some(job) = chosen.filter(|job| job.status == Status::Ready) {
        let (job, book) = narrator.visible_audiobook(abs, &job.id).await?;
        player = Some(Player {
            job,
            starts: Track::spans(&book.tracks)
                .iter()
                .map(|span| span.start)
                .collect(),
            playing: query.get("chapter").and_then(|number| number.parse().ok()),
        });
    }
    let chapters = narrator.documents().chapters(document).await?;
    Ok(page::show(
        StatusCode::OK,
        &DocumentPage {
            document,
            chapters,
            jobs,
            player,
        },
    ))
}
