use std::rc::Rc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use crate::error::Result;
use crate::narration;
use crate::narration::Choice;
use crate::tools::args::{NoArguments, PageInfo, Paging};
use crate::tools::context::Context;

#[derive(Serialize, JsonSchema)]
pub struct Providers {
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

pub async fn list_providers(cx: Rc<Context>, _: NoArguments) -> Result<Providers> {
    let narrator = cx.narrator().await?;
    let saved = narrator.shelf().await?.preferences;
    let (provider, model, voice) = narrator.choose(&Choice::default(), &saved)?;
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
pub struct ListVoices {
    provider: Option<String>,
    model: Option<String>,
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Voices {
    provider: String,
    model: String,
    /// False if the provider gave none, and these are the operator's.
    is_from_provider: bool,
    #[serde(flatten)]
    page: PageInfo,
    voices: Vec<String>,
}

pub async fn list_voices(cx: Rc<Context>, args: ListVoices) -> Result<Voices> {
    let narrator = cx.narrator().await?;
    let named = Choice {
        provider: args.provider,
        model: args.model,
        voice: None,
    };
    let (provider, model, _) = narrator.choose(&named, &narrator.shelf().await?.preferences)?;
    let offered = narration::voices(&cx.ports, provider, model).await;
    let voices = offered.as_ref().unwrap_or(&provider.voices);
    let window = args.paging.window_or_all();
    Ok(Voices {
        provider: provider.name.clone(),
        model: model.into(),
        is_from_provider: offered.is_some(),
        page: window.info(voices.len()),
        voices: window.of(voices).into(),
    })
}
