use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

use jiff::tz::TimeZone;

use crate::abs::{Client, Id, Image};
use crate::auth::{Caller, Scope};
use crate::config::Config;
use crate::error::{Code, Error, Result};
use crate::library::IndexBudget;
use crate::ports::Ports;
use crate::strings::digest;

/// Tells the client how far a long call has got: units done, units in all, and a message.
pub type ReportProgress = Box<dyn Fn(u64, u64, &str)>;

/// The ids that a call has found for lists of titles.
pub type ResolvedTitles = RefCell<HashMap<String, Vec<Result<Id>>>>;

/// The Audiobookshelf client, the settings and the caller of one tool call.
pub struct Context {
    pub abs: Client,
    pub config: Rc<Config>,
    pub ports: Ports,
    pub caller: Rc<Caller>,
    pub report_progress: ReportProgress,
    pub(super) indexing: IndexBudget,
    /// The attempts of one write share these titles.
    pub resolved_titles: Rc<ResolvedTitles>,
    image: Cell<Option<Image>>,
}

impl Context {
    pub fn new(
        config: Rc<Config>,
        ports: Ports,
        caller: Rc<Caller>,
        report_progress: ReportProgress,
    ) -> Result<Self> {
        let ports = crate::outbound::for_one_call(ports);
        let missing = match (&config.upstream, &caller.credential) {
            (Some(upstream), Some(credential)) => {
                let abs = Client::new(ports.clone(), upstream.clone(), credential.clone());
                return Ok(Self {
                    abs,
                    config,
                    ports,
                    caller,
                    report_progress,
                    indexing: IndexBudget::default(),
                    resolved_titles: Rc::default(),
                    image: Cell::default(),
                });
            }
            (None, None) => "AUDIOBOOKSHELF_URL and AUDIOBOOKSHELF_API_KEY are",
            (None, _) => "AUDIOBOOKSHELF_URL is",
            (_, None) => "AUDIOBOOKSHELF_API_KEY is",
        };
        Err(Error::new(
            Code::NotConfigured,
            format!(
                "This server is not set up: {missing} missing. Set AUDIOBOOKSHELF_URL to \
                 Audiobookshelf's address, such as https://abs.example.com, and \
                 AUDIOBOOKSHELF_API_KEY to a key that an administrator makes there under \
                 Settings → API Keys. Then restart this server."
            ),
        ))
    }

    /// Fails unless the caller has `scope`.
    /// Call it before any change or progress report, so that the client can be challenged for the
    /// scope and repeat the call.
    pub fn require(&self, scope: Scope) -> Result<()> {
        self.caller.require(scope)
    }

    /// The caller's id in Audiobookshelf. The first use in a call checks that the user is still active.
    pub async fn user_id(&self) -> Result<&Id> {
        self.abs.active_user_id().await
    }

    /// Returns the work on the index that should follow this call, if there is any.
    pub fn index_upkeep(&self) -> Option<impl Future<Output = ()> + use<>> {
        self.indexing.upkeep(&self.abs, &self.ports)
    }

    /// Runs `resolve` unless this call has already looked up `titles`. A write that has to start
    /// again therefore never reads the index while it holds the write lock.
    pub async fn resolve_once(
        &self,
        titles: &[&str],
        library: Option<&Id>,
        resolve: impl Future<Output = Result<Vec<Result<Id>>>>,
    ) -> Result<Vec<Result<Id>>> {
        let key = digest(&[&[library.map_or("", |id| id)], titles].concat());
        if let Some(ids) = self.resolved_titles.borrow().get(&key) {
            return Ok(ids.clone());
        }
        let ids = resolve.await?;
        self.resolved_titles.borrow_mut().insert(key, ids.clone());
        Ok(ids)
    }

    /// The time zone for dates and statistics.
    pub fn time_zone(&self) -> TimeZone {
        self.config.local_zone()
    }

    /// Sends `image` with the call's result.
    pub fn attach_image(&self, image: Image) {
        self.image.set(Some(image));
    }

    pub fn take_image(&self) -> Option<Image> {
        self.image.take()
    }

    /// The item's page in Audiobookshelf.
    pub fn web_url(&self, item: &Id) -> String {
        self.web_page("item", item)
    }

    /// The page in Audiobookshelf of an `item`, a `collection` or a `playlist`.
    pub fn web_page(&self, kind: &str, id: &Id) -> String {
        let base = self.abs.upstream().public_url.as_str();
        format!("{}/{kind}/{id}", base.trim_end_matches('/'))
    }
}
