use std::rc::Rc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use crate::auth::Scope;
use crate::error::Result;
use crate::narration;
use crate::narration::VoiceChoice;
use crate::tools::args::{NoArguments, PageInfo, Paging};
use crate::tools::context::Context;
use crate::tools::tool::Tool;

pub(super) fn tools() -> Vec<Tool> {
    vec![
        Tool::named(
            "list_providers",
            "List speech providers",
            "Lists the speech providers and their models, and what create_audiobook uses when \
             it names none.",
        )
        .reads(list_providers)
        .needs(Scope::DocumentsRead),
        Tool::named(
            "list_voices",
            "List voices",
            "Lists the voices of one speech provider and model, custom ones included.",
        )
        .reads(list_voices)
        .needs(Scope::DocumentsRead)
        .paged(&["voices"])
        .open_world(),
    ]
}

#[derive(Serialize, JsonSchema)]
struct Providers {
    providers: Vec<ProviderView>,
    default: Defaults,
}

#[derive(Serialize, JsonSchema)]
struct ProviderView {
    provider: String,
    models: Vec<String>,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
struct Defaults {
    provider: String,
    model: String,
    voice: Option<String>,
}

async fn list_providers(cx: Rc<Context>, _: NoArguments) -> Result<Providers> {
    let narrator = cx.narrator().await?;
    let saved = narrator.user.load().await?.preferences;
    let (provider, model, voice) =
        narration::choose_voice(&cx.config.narration, &VoiceChoice::default(), &saved)?;
    let providers = cx
        .config
        .narration
        .providers
        .iter()
        .map(|provider| ProviderView {
            provider: provider.name.clone(),
            models: provider.models.clone(),
        });
    Ok(Providers {
        providers: providers.collect(),
        default: Defaults {
            provider: provider.name.clone(),
            model: model.into(),
            voice,
        },
    })
}

#[derive(Deserialize, JsonSchema)]
struct ListVoices {
    provider: Option<String>,
    model: Option<String>,
    #[serde(flatten)]
    paging: Paging,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Voices {
    provider: String,
    model: String,
    /// False if the provider gave none, and these are the operator's.
    is_from_provider: bool,
    /// Why the provider could not be asked.
    failure: Option<String>,
    #[serde(flatten)]
    page: PageInfo,
    voices: Vec<String>,
}

async fn list_voices(cx: Rc<Context>, args: ListVoices) -> Result<Voices> {
    let narrator = cx.narrator().await?;
    let named = VoiceChoice {
        provider: args.provider,
        model: args.model,
        voice: None,
    };
    let (provider, model, _) = narration::choose_voice(
        &cx.config.narration,
        &named,
        &narrator.user.load().await?.preferences,
    )?;
    let (offered, failure) = match narration::voices(&cx.ports, provider, model).await {
        Ok(offered) => (offered, None),
        Err(error) => (None, Some(error.message)),
    };
    let voices = offered.as_ref().unwrap_or(&provider.voices);
    let requested = args.paging.page_or_all();
    Ok(Voices {
        provider: provider.name.clone(),
        model: model.into(),
        is_from_provider: offered.is_some(),
        failure,
        page: requested.info(voices.len()),
        voices: requested.of(voices).into(),
    })
}
