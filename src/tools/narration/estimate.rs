//! What an audiobook will take, said before any speech is paid for.

use schemars::JsonSchema;
use serde::Serialize;
use serde_with::skip_serializing_none;

use crate::error::Result;
use crate::narration::{Job, Narrator, VoiceChoice, choose_voice, ordinary_milliseconds};
use crate::text::Text;
use crate::tools::context::Context;

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Estimate {
    pub duration_seconds: Option<u64>,
    /// At the operator's price.
    pub cost: Option<String>,
    /// What the user may still have spoken in these 24 hours.
    pub allowance_characters_left: u64,
}

impl Estimate {
    /// Estimates a whole job, whose speech may have begun.
    pub(super) async fn of_job(cx: &Context, narrator: &Narrator, job: &Job) -> Result<Self> {
        Ok(Self {
            duration_seconds: job.estimated_milliseconds().map(seconds),
            cost: cost(
                cx,
                job,
                job.characters.saturating_sub(job.characters_reused()),
            ),
            allowance_characters_left: narrator.user.usage().await?.characters_left(),
        })
    }

    /// Estimates a text of `characters` in the user's default voice.
    pub(super) async fn of_text(
        cx: &Context,
        narrator: &Narrator,
        text: &Text,
        characters: u64,
    ) -> Result<Self> {
        let saved = narrator.user.load().await?.preferences;
        let (provider, model, _) =
            choose_voice(&cx.config.narration, &VoiceChoice::default(), &saved)?;
        let paragraphs = text.chapters.iter().flat_map(|chapter| &chapter.paragraphs);
        let lengths = paragraphs.map(|paragraph| ordinary_milliseconds(&paragraph.text));
        Ok(Self {
            duration_seconds: Some(seconds(lengths.sum())),
            cost: provider.cost(model, characters),
            allowance_characters_left: narrator.user.usage().await?.characters_left(),
        })
    }
}

/// Returns what `characters` of the job cost, if the operator has set a price.
pub(super) fn cost(cx: &Context, job: &Job, characters: u64) -> Option<String> {
    let provider = cx.config.narration.provider(&job.speaker.provider)?;
    provider.cost(&job.speaker.model, characters)
}

pub(super) fn seconds(milliseconds: u64) -> u64 {
    (milliseconds + 500) / 1000
}
