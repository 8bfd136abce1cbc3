use std::rc::Rc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use crate::abs::Id;
use crate::auth::Scope;
use crate::error::{Code, Error, Result};
use crate::narration::{Job, MAX_UNCONFIRMED_CHARACTERS, Status, UploadStatus, VoiceChoice};
use crate::strings::count;
use crate::tools::context::Context;
use crate::tools::tool::{Plan, Proposal, Tool};

const OVERDUE: &str = "The files were sent, but Audiobookshelf does not show the whole book to this user. \
    Scan the library there, or repeat create_audiobook with add_to_library to send them again.";

pub(super) fn tools() -> Vec<Tool> {
    vec![
        Tool::named(
            "create_audiobook",
            "Create an audiobook",
            "Starts to narrate a document or one chapter, and returns at once: follow it with \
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
            "Reports an audiobook's status and progress, why it failed, and once it is ready \
             where to get it.",
        )
        .reads(get_audiobook)
        .needs(Scope::DocumentsRead),
    ]
}

#[derive(Deserialize, JsonSchema)]
struct CreateAudiobook {
    document_id: Id,
    /// Only this chapter, counted from 1.
    #[schemars(range(min = 1, max = 100_000))]
    chapter: Option<usize>,
    provider: Option<String>,
    model: Option<String>,
    #[schemars(length(max = 200))]
    voice: Option<String>,
    /// Also upload it to Audiobookshelf, where everyone who shares the library can see it. It can be asked for later, at no cost.
    add_to_library: Option<bool>,
}

#[derive(Deserialize, JsonSchema)]
struct GetAudiobook {
    audiobook_id: Id,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Audiobook {
    audiobook_id: String,
    document_id: String,
    chapter: Option<usize>,
    status: Status,
    characters: u64,
    characters_done: u64,
    percent: u64,
    provider: String,
    model: String,
    voice: String,
    /// What it is waiting out.
    retrying: Option<String>,
    failure: Option<String>,
    duration_seconds: Option<u64>,
    library_status: Option<UploadStatus>,
    library_failure: Option<String>,
    library_item_id: Option<Id>,
    web_url: Option<String>,
    web_download_url: Option<String>,
    export_command: Option<String>,
}

impl Audiobook {
    fn new(cx: &Context, job: Job) -> Self {
        let is_ready = job.status == Status::Ready;
        let base_url = cx.config.base_url();
        let can_export = base_url.is_none() && cx.ports.has_command_line;
        let resume = |cause| format!("{cause} Repeating create_audiobook resumes it.");
        let delivery = job.delivery.as_ref();
        let overdue = delivery.filter(|delivery| delivery.is_overdue(cx.ports.clock.now()));
        let library_failure = delivery
            .and_then(|delivery| delivery.failure.clone())
            .map(resume);
        Self {
            percent: job.percent(),
            duration_seconds: is_ready.then(|| (job.milliseconds() + 500) / 1000),
            library_status: delivery.map(|delivery| delivery.stage),
            library_failure: library_failure.or(overdue.map(|_| OVERDUE.into())),
            library_item_id: delivery.and_then(|delivery| delivery.item.clone()),
            web_url: cx.document_url(&job.document),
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
            voice: job.speaker.voice,
            retrying: job.attempts.setback,
            failure: job.failure.map(resume),
        }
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
    let named = VoiceChoice {
        provider: args.provider,
        model: args.model,
        voice: args.voice,
    };
    let plan = narrator
        .audiobooks()
        .plan(&args.document_id, args.chapter, &named)
        .await?;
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
        let milliseconds = narrator.audiobooks().estimated_milliseconds(job).await?;
        proposal = Some(Proposal {
            question: question(job, milliseconds, add_to_library) + &cx.document_links(&document),
            target: job.id.clone(),
        });
    }
    Ok(Plan::new(proposal, async move {
        let job = narrator
            .audiobooks()
            .start(plan, &cx.caller.credential_ref, delivery)
            .await?;
        Ok(Audiobook::new(&cx, job))
    }))
}

fn question(job: &Job, milliseconds: u64, add_to_library: bool) -> String {
    let chapter = job.chapter.map(|number| format!("chapter {number} of "));
    let length = match milliseconds.div_ceil(60_000) {
        minutes @ ..60 => count(minutes as usize, "minute", "minutes"),
        minutes => format!("{:.1} hours", minutes as f64 / 60.0),
    };
    let mut question = format!(
        "Have {} speak {} characters of {}document {}, with the model {}? The audiobook will be \
         about {length} long. The provider may charge for each character.",
        job.speaker.provider,
        job.characters_left(),
        chapter.unwrap_or_default(),
        job.document,
        job.speaker.model,
    );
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

async fn get_audiobook(cx: Rc<Context>, args: GetAudiobook) -> Result<Audiobook> {
    let narrator = cx.narrator().await?;
    let job = narrator.audiobooks().get(&args.audiobook_id).await?;
    narrator.documents().visible(&cx.abs, &job.document).await?;
    // The download is there whatever the library does.
    Ok(
        match narrator.uploads().refresh(&cx.abs, job.clone()).await {
            Ok(job) => Audiobook::new(&cx, job),
            Err(error) => Audiobook {
                library_failure: Some(error.message),
                ..Audiobook::new(&cx, job)
            },
        },
    )
}
