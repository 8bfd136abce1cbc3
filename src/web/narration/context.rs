//! What every narration page knows about its request.

use http::request::Parts;
use http::{Method, Response, StatusCode};

use crate::abs::Client;
use crate::error::{Code, Error, Result};
use crate::narration::{Document, Job, Narrator};
use crate::oauth::{AuthorizationServer, Params};
use crate::ports::Body;
use crate::web::page::{self, Notice};
use crate::web::paths::DOCUMENTS;
use crate::web::user::{self, SignedInUser};

pub(super) struct PageContext<'a> {
    pub auth: &'a AuthorizationServer<'a>,
    pub head: Parts,
    pub user: SignedInUser,
    /// The posted form, or else the query.
    pub fields: Params,
    pub narrator: Narrator,
    pub abs: Client,
}

impl<'a> PageContext<'a> {
    pub(super) fn new(
        auth: &'a AuthorizationServer<'a>,
        head: Parts,
        user: SignedInUser,
        fields: Params,
    ) -> Self {
        let (config, ports) = (auth.config.clone(), auth.ports.clone());
        Self {
            narrator: Narrator::new(config, ports, &user.browser.user_id),
            abs: auth.browsers().abs_client(&user.browser),
            auth,
            head,
            user,
            fields,
        }
    }

    pub(super) fn has(&self, field: &str) -> bool {
        self.fields.get(field).is_some()
    }

    /// Returns the position of the chapter that the request names, from 1 in the document.
    pub(super) fn chapter(&self) -> Option<usize> {
        self.fields.get("chapter")?.parse().ok()
    }

    pub(super) fn can_change(&self) -> bool {
        !self.auth.config.read_only
    }

    pub(super) fn require_can_change(&self) -> Result<()> {
        let refusal = || Error::new(Code::NotConfigured, "This server is read-only.");
        self.can_change().then_some(()).ok_or_else(refusal)
    }

    /// Returns an audiobook and its document, or fails if the document's source is hidden.
    pub(super) async fn audiobook(&self, id: &str) -> Result<(Job, Document)> {
        let job = self.narrator.audiobooks().get(id).await?;
        let documents = self.narrator.documents();
        let document = documents.visible(&self.abs, &job.document).await?;
        Ok((job, document))
    }

    /// Returns an audiobook that a document lists. It is listed a moment before it is there.
    pub(super) async fn listed_audiobook(&self, id: &str) -> Result<Option<Job>> {
        match self.narrator.audiobooks().get(id).await {
            Err(error) if error.code == Code::NotFound => Ok(None),
            job => job.map(Some),
        }
    }

    pub(super) async fn is_hidden(&self, document: &Document) -> Result<bool> {
        match document.check_visible(&self.abs).await {
            Err(error) if error.code == Code::Forbidden => Ok(true),
            outcome => outcome.map(|()| false),
        }
    }

    pub(super) fn date_added(&self, document: &Document) -> String {
        let local = self.auth.config.local_zone().to_datetime(document.added);
        local.strftime("%-d %b %Y").to_string()
    }

    pub(super) fn error_page(&self, error: &Error) -> Response<Body> {
        let (status, title, text) = match error.code {
            // Another user's address gets the same answer as one that leads nowhere.
            Code::NotFound if self.head.method != Method::POST => {
                return user::sign_in_first(&self.head, Some(&self.user));
            }
            Code::NotFound => (
                StatusCode::NOT_FOUND,
                "Not found",
                "Nothing was changed. It may have been deleted already.",
            ),
            Code::Forbidden => (
                StatusCode::FORBIDDEN,
                "This book is hidden",
                "Audiobookshelf no longer shows you the book that this document was made from. You \
                 can still delete the document.",
            ),
            Code::InvalidArgument
            | Code::Conflict
            | Code::TooLarge
            | Code::RateLimited
            | Code::NotConfigured => (
                StatusCode::CONFLICT,
                "That is not possible now",
                &*error.message,
            ),
            // The cause can name the operator's settings and addresses.
            Code::Unreachable | Code::Timeout | Code::UpstreamError | Code::UnexpectedResponse => (
                StatusCode::SERVICE_UNAVAILABLE,
                "Audiobookshelf could not be asked",
                "Your access to this document could not be checked. Try again later.",
            ),
            _ => (
                StatusCode::SERVICE_UNAVAILABLE,
                "This server has a problem",
                &*error.message,
            ),
        };
        let link = Some(("Go to your documents", DOCUMENTS));
        page::show(status, &Notice { title, text, link })
    }
}
