//! A request for an audiobook, and the job that it stands for.

use super::documents::Chapter;
use super::job::parts;
use super::job::record::{Job, Status};
use super::options::SpeechOptions;
use super::pace;
use super::provider::VoiceSettings;
use super::selection::{ChapterChoice, Selection, table_of_contents};
use super::split::MAX_PART_BYTES;
use super::user_documents::{Document, no_document};
use super::user_store::UserStore;
use super::voice::VoiceChoice;
use crate::error::{Error, Result};
use crate::strings::digest;

/// Pronunciations may make a part this long, which OpenAI still takes.
const MAX_PRONOUNCED_BYTES: usize = MAX_PART_BYTES * 2;

/// What a user asks to have spoken, and how.
#[derive(Default)]
pub struct AudiobookRequest<'a> {
    pub document: &'a str,
    pub chapters: ChapterChoice<'a>,
    pub voice: VoiceChoice,
    pub options: SpeechOptions,
}

impl AudiobookRequest<'_> {
    /// Returns the job as it would start, without its sizes. Equal requests give equal ids.
    pub(super) fn job(
        &self,
        owner: &str,
        document: &Document,
        all: &[Chapter],
        speaker: VoiceSettings,
    ) -> Result<Job> {
        self.options.check_model(&speaker.model)?;
        let contents = table_of_contents(&document.title, all);
        let Selection { offsets, name } = Selection::new(self.chapters, contents)?;
        let chosen = Vec::from_iter(offsets.iter().map(|offset| &all[*offset].parts));
        let (first, last) = chosen.first().zip(chosen.last()).ok_or_else(no_document)?;
        let parts = first.start..last.end;
        let gaps = chosen.windows(2).map(|pair| pair[0].end..pair[1].start);
        let skipped = Vec::from_iter(gaps.filter(|gap| !gap.is_empty()));

        let range = format!("{parts:?}");
        let mut identity = vec![
            &*document.id,
            &range,
            &speaker.provider,
            &speaker.model,
            &speaker.voice,
        ];
        // A request that earlier releases could make must keep the id that they gave it.
        let further = serde_json::json!([skipped, self.options]).to_string();
        if !skipped.is_empty() || self.options != SpeechOptions::default() {
            identity.push(&further);
        }
        let is_one_of_several = offsets.len() == 1 && all.len() > 1;
        Ok(Job {
            id: digest(&identity)[..32].into(),
            owner: owner.into(),
            document: document.id.clone(),
            chapter: offsets
                .first()
                .filter(|_| is_one_of_several)
                .map(|offset| offset + 1),
            scope: name,
            speaker,
            options: self.options.clone(),
            characters: 0,
            text_bytes: 0,
            parts,
            skipped,
            reuse: Default::default(),
            planned_milliseconds: None,
            provider_speed: Default::default(),
            needs_wav: false,
            status: Status::Queued,
            spoken: Default::default(),
            attempts: Default::default(),
            failure: None,
            delivery: None,
            is_deleted: false,
            credential: None,
            is_confirmed: false,
        })
    }
}

/// Sets a new job's sizes from the words that will go to the provider.
pub(super) async fn measure(user: &UserStore, job: &mut Job) -> Result<()> {
    let parts = parts::all_spoken_words(user, job).await?;
    if parts.iter().any(|part| part.len() > MAX_PRONOUNCED_BYTES) {
        return Err(Error::invalid(
            "The pronunciations make a passage more than twice as long, which is too long for one \
             request. Shorten them.",
        ));
    }
    job.characters = parts.iter().map(|part| part.chars().count() as u64).sum();
    job.text_bytes = parts.iter().map(|part| part.len() as u64).sum();
    let ordinary: u64 = parts
        .iter()
        .map(|part| pace::ordinary_milliseconds(part))
        .sum();
    job.planned_milliseconds = Some((ordinary as f64 / job.options.speed_factor()) as u64);
    Ok(())
}
