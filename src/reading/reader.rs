//! What one call needs in order to open books.

use std::cell::OnceCell;
use std::ops::Range;
use std::rc::Rc;

use crate::abs::records::MediaKind;
use crate::abs::{Client, Id};
use crate::config::Config;
use crate::error::{Code, Error, Result};
use crate::library::lookup::libraries;
use crate::library::{Catalog, Indexer};
use crate::ports::Ports;
use crate::transcription::{HOW_TO_ENABLE, Recording, Transcriber, Transcript};

/// Opens books for one user, in one call.
pub struct Reader<'a> {
    pub(super) abs: &'a Client,
    pub(super) ports: &'a Ports,
    pub(super) config: &'a Rc<Config>,
    indexer: Indexer<'a>,
    report_progress: &'a dyn Fn(u64, u64, &str),
    catalog: OnceCell<Catalog>,
}

impl<'a> Reader<'a> {
    pub fn new(
        abs: &'a Client,
        ports: &'a Ports,
        config: &'a Rc<Config>,
        indexer: Indexer<'a>,
        report_progress: &'a dyn Fn(u64, u64, &str),
    ) -> Self {
        Self {
            abs,
            ports,
            config,
            indexer,
            report_progress,
            catalog: OnceCell::new(),
        }
    }

    /// The index of every book library, which is opened only if it is needed.
    pub(super) async fn catalog(&self) -> Result<&Catalog> {
        if let Some(catalog) = self.catalog.get() {
            return Ok(catalog);
        }
        let catalog = libraries::catalog(&self.indexer, None, MediaKind::Books).await?;
        Ok(self.catalog.get_or_init(|| catalog))
    }

    pub(super) async fn user_id(&self) -> Result<&Id> {
        self.abs.active_user_id().await
    }

    pub(super) fn can_transcribe(&self) -> bool {
        self.config.transcription.is_some()
    }

    /// Transcribes `stretch`, and nothing after the time `limit`.
    pub(super) async fn transcribe(
        &self,
        recording: &Recording,
        stretch: Range<f64>,
        limit: f64,
    ) -> Result<Transcript> {
        let settings = self.config.transcription.as_ref();
        let transcriber = Transcriber {
            abs: self.abs,
            ports: self.ports,
            settings: settings.ok_or_else(|| Error::new(Code::NotConfigured, HOW_TO_ENABLE))?,
            user: self.user_id().await?,
            report_progress: self.report_progress,
        };
        transcriber.transcribe(recording, stretch, limit).await
    }
}
