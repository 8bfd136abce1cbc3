use std::rc::Rc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::estimate::{Estimate, cost, seconds};
use crate::abs::Id;
use crate::auth::Scope;
use crate::error::{Code, Error, Result};
use crate::narration::{
    AudiobookRequest, ChapterChoice, Job, MAX_UNCONFIRMED_CHARACTERS, Narrator, SpeechOptions,
    Status, UploadStatus, VoiceChoice,
};
use crate::strings::count;
use crate::tools::context::Context;
use crate::tools::tool::{Plan, Proposal, Tool};

const OVERDUE: &str = "The files were sent, but Audiobookshelf does not show the whole book to this user. \
    Scan the library there, or repeat create_audiobook with add_to_library to send them again.";
const SECOND_COPY: &str = "The library already has an earlier upload of this audiobook, so this is a \
    second copy. Either can be deleted in Audiobookshelf.";

pub(super) fn tools() -> Vec<Tool> {
    vec![
        Tool::named(
            "create_audiobook",
            "Create an audiobook",
            "Starts to narrate a document or some chapters, and returns at once: follow it with \
             get_audiobook. Speech can cost money. The same request gives the same audiobook, \
             and resumes a failed one.",
        )
        .spends(create_audiobook)
        .needs(Scope::AudioGenerate)
        .may_need(&[Scope::LibraryWrite])
        .open_world(),
        Tool::named(
            "get_audiobook",
            "Get an audiobook's status",
            "Reports an audiobook's progress and time left, why it failed, and once it is ready \
             where to get it.",
        )
        .reads(get_audiobook)
        .needs(Scope::DocumentsRead),
        Tool::named(
            "delete_audiobook",
            "Delete an audiobook",
            "Cancels or deletes one audiobook. Its document, and any copy in Audiobookshelf, are \
             kept. Asks the user first.",
        )
        .guards(delete_audiobook)
        .needs(Scope::DocumentsWrite),
    ]
}

#[derive(Deserialize, JsonSchema)]
struct CreateAudiobook {
    document_id: Id,
    /// By the book's own numbers or titles, such as "3-5" or "Prologue-2, 7".
    #[schemars(length(max = 200))]
    chapters: Option<String>,
    /// Or one chapter by its position, from 1.
    #[schemars(range(min = 1, max = 100_000))]
    chapter: Option<usize>,
    provider: Option<String>,
    model: Option<String>,
    #[schemars(length(max = 200))]
    voice: Option<String>,
    #[schemars(range(min = 0.25, max = 4))]
    speed: Option<f64>,
    /// How to read, such as "calmly". Only some models follow it.
    instructions: Option<String>,
    #[schemars(length(max = 100))]
    pronunciations: Option<Vec<Pronunciation>>,
    /// Also upload it to Audiobookshelf, where everyone who shares the library can see it. It can be asked for later, at no cost.
    add_to_library: Option<bool>,
}

#[derive(Deserialize, JsonSchema)]
struct Pronunciation {
    #[schemars(length(max = 100))]
    word: String,
    /// What to say instead, in ordinary spelling.
    #[schemars(length(max = 100))]
    say: String,
}

impl CreateAudiobook {
    fn request(&self) -> Result<AudiobookRequest<'_>> {
        let pronunciations = self.pronunciations.iter().flatten();
        let pronunciations = pronunciations.map(|entry| (entry.word.clone(), entry.say.clone()));
        Ok(AudiobookRequest {
            document: &self.document_id,
            chapters: match (&self.chapters, self.chapter) {
                (None, None) => ChapterChoice::All,
                (Some(typed), None) => ChapterChoice::Named(typed),
                (None, Some(position)) => ChapterChoice::Position(position),
                _ => return Err(Error::invalid("Give chapters or chapter, not both.")),
            },
            voice: VoiceChoice {
                provider: self.provider.clone(),
                model: self.model.clone(),
                voice: self.voice.clone(),
            },
            options: SpeechOptions::new(self.speed, self.instructions.as_deref(), pronunciations)?,
        })
    }
}

#[derive(Deserialize, JsonSchema)]
struct OneAudiobook {
    audiobook_id: Id,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Audiobook {
    audiobook_id: String,
    document_id: String,
    chapter: Option<usize>,
    /// What it covers, unless that is the whole document.
    chapters: Option<String>,
    status: Status,
    characters: u64,
    characters_done: u64,
    /// Copied from other audiobooks, at no cost.
    characters_reused: Option<u64>,
    percent: u64,
    num_chapters: usize,
    /// These can be played at webUrl already.
    chapters_ready: usize,
    /// Until the speech is finished.
    seconds_left: Option<u64>,
    estimate: Option<Estimate>,
    provider: String,
    model: String,
    voice: String,
    speed: Option<f64>,
    /// What it is waiting out.
    retrying: Option<String>,
    failure: Option<String>,
    duration_seconds: Option<u64>,
    library_status: Option<UploadStatus>,
    library_failure: Option<String>,
    library_warning: Option<&'static str>,
    library_item_id: Option<Id>,
    web_url: Option<String>,
    web_download_url: Option<String>,
    export_command: Option<String>,
}

impl Audiobook {
    async fn new(cx: &Context, narrator: &Narrator, job: Job) -> Result<Self> {
        let is_ready = job.status == Status::Ready;
        let chapters = narrator.audiobooks().chapters(&job).await?;
        let estimate = match is_ready {
            true => None,
            false => Some(Estimate::of_job(cx, narrator, &job).await?),
        };
        let base_url = cx.config.base_url();
        let has_failed = job.status == Status::Failed;
        let can_export = base_url.is_none() && cx.ports.has_command_line && !has_failed;
        let advice = match job.delivery {
            Some(_) => {
                "Repeating create_audiobook with add_to_library resumes it. Without add_to_library, it is not added to the library."
            }
            None => "Repeating create_audiobook resumes it.",
        };
        let resume = |cause| format!("{cause} {advice}");
        // A failed job's upload is not waiting, since only another request brings it back.
        let delivery = job.delivery.as_ref().filter(|_| !has_failed);
        let overdue = delivery.filter(|delivery| delivery.is_overdue(cx.ports.clock.now()));
        let library_failure = delivery
            .and_then(|delivery| delivery.failure.clone())
            .map(resume);
        Ok(Self {
            percent: job.percent(),
            characters_reused: Some(job.characters_reused()).filter(|reused| *reused > 0),
            chapters: job.scope(),
            num_chapters: chapters.len(),
            chapters_ready: chapters
                .iter()
                .filter(|chapter| chapter.is_playable)
                .count(),
            seconds_left: job.time_left().map(|left| left.as_secs()),
            estimate,
            voice: job.speaker.voice_name().into(),
            speed: job.options.speed,
            duration_seconds: is_ready.then(|| seconds(job.milliseconds())),
            library_status: delivery.map(|delivery| delivery.stage),
            library_failure: library_failure.or(overdue.map(|_| OVERDUE.into())),
            library_warning: delivery
                .and_then(|delivery| delivery.is_second_copy.then_some(SECOND_COPY)),
            library_item_id: delivery.and_then(|delivery| delivery.item.clone()),
            web_url: base_url
                .as_ref()
                .map(|base| format!("{base}/audiobooks/{}/listen", job.id)),
            web_download_url: base_url
                .filter(|_| is_ready)
                .map(|base| format!("{base}/audiobooks/{}", job.id)),
            export_command: can_export.then(|| format!("audiobookshelf-mcp export {}", job.id)),
            audiobook_id: job.id,
            document_id: job.document,
            chapter: job.chapter,
            status: job.status,
            characters: job.characters,
            characters_done: job.spoken.characters,
            provider: job.speaker.provider,
            model: job.speaker.model,
            retrying: job.attempts.setback,
            failure: job.failure.map(resume),
        })
    }
}

async fn create_audiobook(cx: Rc<Context>, args: CreateAudiobook) -> Result<Plan<Audiobook>> {
    let add_to_library = args.add_to_library == Some(true);
    if add_to_library {
        cx.require(Scope::LibraryWrite)?;
    }
    let narrator = cx.narrator().await?;
    let document = narrator
        .documents()
        .visible(&cx.abs, &args.document_id)
        .await?;
    let plan = narrator.audiobooks().plan(&args.request()?).await?;
    let job = &plan.job;
    let delivery = match add_to_library {
        true => {
            narrator
                .uploads()
                .prepare(&cx.abs, &cx.caller.credential_ref, job)
                .await?
        }
        false => None,
    };
    if plan.is_new
        && !add_to_library
        && cx.config.base_url().is_none()
        && !cx.ports.has_command_line
    {
        return Err(Error::new(
            Code::NotConfigured,
            "There would be no way to get the audio, so none was made. The operator must set BASE_URL \
             for downloads, or NARRATION_LIBRARY for calls with add_to_library.",
        ));
    }
    let mut proposal = None;
    if plan.needs_confirmation {
        let estimate = Estimate::of_job(&cx, &narrator, job).await?;
        let mut question = question(&cx, job, &estimate, add_to_library);
        if delivery
            .as_ref()
            .is_some_and(|delivery| delivery.is_second_copy)
        {
            question += &format!(" {SECOND_COPY}");
        }
        proposal = Some(Proposal {
            question: question + &cx.document_links(&document),
            target: job.id.clone(),
        });
    }
    Ok(Plan::new(proposal, async move {
        let job = narrator
            .audiobooks()
            .start(plan, &cx.caller.credential_ref, delivery)
            .await?;
        Audiobook::new(&cx, &narrator, job).await
    }))
}

fn question(cx: &Context, job: &Job, estimate: &Estimate, add_to_library: bool) -> String {
    let mut question = format!(
        "Have {} speak {} characters of {}, with the model {}?",
        job.speaker.provider,
        job.characters_left(),
        subject(job),
        job.speaker.model,
    );
    if job.characters_reused() > 0 {
        question += &format!(
            " Another {} characters are narrated already, and are copied at no cost.",
            job.characters_reused()
        );
    }
    if let Some(seconds) = estimate.duration_seconds {
        question += &format!(" The audiobook will be about {} long.", length(seconds));
    }
    question += &match cost(cx, job, job.characters_left()) {
        Some(cost) => format!(" The speech will cost about {cost}."),
        None => " The provider may charge for each character.".into(),
    };
    let left = estimate.allowance_characters_left;
    question += &format!(" Your allowance for 24 hours has {left} characters left.");
    if job.characters_left() <= MAX_UNCONFIRMED_CHARACTERS {
        question += &format!(
            " With the other audiobooks of the last 24 hours, that is more than \
             {MAX_UNCONFIRMED_CHARACTERS} characters."
        );
    }
    if add_to_library {
        question += " Everyone who shares the library will see the book.";
    }
    question
}

fn subject(job: &Job) -> String {
    let scope = job.scope().map(|scope| format!("{scope} of "));
    format!("{}document {}", scope.unwrap_or_default(), job.document)
}

/// Describes an audiobook without its progress, which changes while the user thinks.
fn description(cx: &Context, job: &Job) -> String {
    let mut description = format!("{} characters of {}", job.characters, subject(job));
    if job.status == Status::Ready {
        description += &format!(", {} long", length(seconds(job.milliseconds())));
    }
    // A voice that the operator has not listed is text that a caller or a provider chose.
    let provider = cx.config.narration.provider(&job.speaker.provider);
    if provider.is_some_and(|provider| provider.voices.contains(&job.speaker.voice)) {
        description += &format!(", in the voice {}", job.speaker.voice);
    }
    description
}

fn length(seconds: u64) -> String {
    match seconds.div_ceil(60) {
        minutes @ ..60 => count(minutes as usize, "minute", "minutes"),
        minutes => format!("{:.1} hours", minutes as f64 / 60.0),
    }
}

async fn get_audiobook(cx: Rc<Context>, args: OneAudiobook) -> Result<Audiobook> {
    let narrator = cx.narrator().await?;
    let job = narrator.audiobooks().get(&args.audiobook_id).await?;
    narrator.documents().visible(&cx.abs, &job.document).await?;
    // The download is there whatever the library does.
    match narrator.uploads().refresh(&cx.abs, job.clone()).await {
        Ok(job) => Audiobook::new(&cx, &narrator, job).await,
        Err(error) => Ok(Audiobook {
            library_failure: Some(error.message),
            ..Audiobook::new(&cx, &narrator, job).await?
        }),
    }
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Deleted {
    deleted: bool,
    audiobook_id: String,
    document_id: String,
    /// The copy that stays in Audiobookshelf.
    library_item_id: Option<Id>,
}

async fn delete_audiobook(cx: Rc<Context>, args: OneAudiobook) -> Result<Plan<Deleted>> {
    let narrator = cx.narrator().await?;
    let job = narrator.audiobooks().get(&args.audiobook_id).await?;
    let document = narrator.user.load().await?.document(&job.document)?.clone();
    let proposal = Proposal {
        question: format!(
            "Delete audiobook {} ({}), and stop it if it is being made? Making it \
             again can take new speech. The document is kept, and nothing in Audiobookshelf is deleted.{}",
            job.id,
            description(&cx, &job),
            cx.document_links(&document)
        ),
        target: job.id.clone(),
    };
    Ok(Plan::new(Some(proposal), async move {
        narrator.audiobooks().delete(&job.id).await?;
        Ok(Deleted {
            deleted: true,
            audiobook_id: job.id,
            document_id: job.document,
            library_item_id: job.delivery.and_then(|delivery| delivery.item),
        })
    }))
}
