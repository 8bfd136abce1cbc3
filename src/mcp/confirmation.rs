//! The one place that decides whether a guarded tool may go ahead.
//!
//! Every question has a random ticket. The store holds only a digest of the ticket, the caller, the
//! tool, its arguments and what it proposed, so a ticket confirms only that call, and only once.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::elicitation::{Answer, Dialog};
use super::jsonrpc::Request;
use super::peer::Peer;
use super::server::Server;
use crate::error::{Code, Error, Result};
use crate::ports::{Key, StoreError};
use crate::storage::Record;
use crate::strings::digest;
use crate::tools::{Proposal, Tool};

pub const CONFIRMATION_LIFETIME: Duration = Duration::from_secs(5 * 60);

pub(super) enum Decision {
    Proceed,
    Ask(Dialog),
    /// The client has no dialogs, so the model must ask and repeat the call with a token.
    Repeat(TokenPrompt),
}

/// The tool result that hands out a `confirm_token`.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct TokenPrompt {
    confirmation_required: bool,
    question: String,
    #[serde(rename = "confirm_token")]
    confirm_token: String,
    expires_in_seconds: u64,
    message: &'static str,
}

#[derive(Serialize, Deserialize)]
struct PendingConfirmation {}

impl Record for PendingConfirmation {
    const FORMAT: u32 = 1;
}

pub(super) struct Confirmation<'a> {
    server: &'a Server,
    partition: String,
    question: &'a str,
    uses_dialog: bool,
    binding: String,
}

impl<'a> Confirmation<'a> {
    pub(super) fn new(
        server: &'a Server,
        peer: &Peer,
        tool: &Tool,
        arguments: &Map<String, Value>,
        proposal: &'a Proposal,
    ) -> Self {
        let uses_dialog = peer.client.shows_dialogs && server.config.elicitation;
        let channel = if uses_dialog { "dialog" } else { "token" };
        let arguments = serde_json::to_string(arguments).unwrap_or_default();
        Self {
            server,
            partition: peer.caller.partition(),
            question: &proposal.question,
            uses_dialog,
            binding: digest(&[
                &peer.caller.id,
                channel,
                tool.name,
                &arguments,
                &proposal.question,
                &proposal.target,
            ]),
        }
    }

    pub(super) async fn decide(&self, request: &Request, token: Option<&str>) -> Result<Decision> {
        if self.uses_dialog {
            self.by_dialog(request).await
        } else {
            self.by_token(token).await
        }
    }

    async fn by_dialog(&self, request: &Request) -> Result<Decision> {
        if let Some((ticket, answer)) = Dialog::answer_in(request) {
            let was_asked = self.redeem(ticket).await?;
            require_yes(answer)?;
            // After a yes to an expired or different question, the current question is asked.
            if was_asked {
                return Ok(Decision::Proceed);
            }
        }
        Ok(Decision::Ask(Dialog::new(
            self.issue().await?,
            self.question,
        )))
    }

    async fn by_token(&self, token: Option<&str>) -> Result<Decision> {
        let Some(token) = token else {
            return Ok(Decision::Repeat(TokenPrompt {
                confirmation_required: true,
                question: self.question.to_owned(),
                confirm_token: self.issue().await?,
                expires_in_seconds: CONFIRMATION_LIFETIME.as_secs(),
                message: "Nothing has been changed. Put the question to the user. Only if they agree, repeat this \
                    call with the same arguments and this confirm_token. The token works once. It proves only that \
                    the call was made twice, not that a human approved it.",
            }));
        };
        if self.redeem(token).await? {
            return Ok(Decision::Proceed);
        }
        Err(Error::new(
            Code::InvalidConfirmation,
            "Nothing was changed. This confirm_token is used, expired or for other arguments, or what it was \
             for has changed since. Call again without it to get a new one.",
        ))
    }

    async fn issue(&self) -> Result<String> {
        let ports = &self.server.ports;
        let ticket = ports.random.id();
        let expires = ports.clock.after(CONFIRMATION_LIFETIME);
        let stored = ports
            .store
            .insert_record(&self.key(&ticket), &PendingConfirmation {}, Some(expires))
            .await;
        stored.map_err(cannot_confirm)?;
        Ok(ticket)
    }

    async fn redeem(&self, ticket: &str) -> Result<bool> {
        let taken = self
            .server
            .ports
            .store
            .take_record::<PendingConfirmation>(&self.key(ticket))
            .await;
        Ok(taken.map_err(cannot_confirm)?.is_some())
    }

    fn key(&self, ticket: &str) -> Key {
        Key::new(
            &self.partition,
            format!("confirmation-{}", digest(&[&self.binding, ticket])),
        )
    }
}

pub(super) fn require_yes(answer: Answer) -> Result<()> {
    let message = match answer {
        Answer::Yes => return Ok(()),
        Answer::No => {
            "The user declined, so nothing was changed. Do not try again unless they ask."
        }
        Answer::None => "The user did not confirm, so nothing was changed.",
    };
    Err(Error::new(Code::Declined, message))
}

fn cannot_confirm(error: StoreError) -> Error {
    Error::new(
        Code::StateUnavailable,
        format!("Nothing was changed: this needs a confirmation, which has to be stored. {error}"),
    )
}
