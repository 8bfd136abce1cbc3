//! The optional Workers VPC binding, which reaches an Audiobookshelf that has no public name.

use http::Uri;
use url::{Origin, Url};
use worker::Env;
use worker::js_sys::Reflect;
use worker::wasm_bindgen::JsCast;
use worker::worker_sys::Fetcher;

use crate::config::unquote;

pub(super) const BINDING: &str = "AUDIOBOOKSHELF_VPC";

pub(super) struct Vpc {
    fetcher: Fetcher,
    audiobookshelf: Origin,
}

impl Vpc {
    pub(super) fn of(env: &Env) -> Option<Self> {
        let entry = |name: &str| Reflect::get(env, &name.into()).ok();
        let fetcher = entry(BINDING).filter(|binding| binding.is_object())?;
        let url = Url::parse(unquote(&entry("AUDIOBOOKSHELF_URL")?.as_string()?)).ok()?;
        Some(Self {
            fetcher: fetcher.unchecked_into(),
            audiobookshelf: url.origin(),
        })
    }

    /// Only requests to Audiobookshelf use the binding, and an untrusted URL may never point there.
    pub(super) fn fetcher_for(&self, uri: &Uri) -> Option<&Fetcher> {
        let url = Url::parse(&uri.to_string()).ok()?;
        (url.origin() == self.audiobookshelf).then_some(&self.fetcher)
    }
}
