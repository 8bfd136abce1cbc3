//! Gives a progress change the token that undoes it.

use std::time::Duration;

use crate::abs::api::progress::ProgressTarget;
use crate::abs::lenient::Sourced;
use crate::abs::records::{Progress, User};
use crate::error::{Code, Result};
use crate::library::progress::undo;
use crate::ports::StoreError;
use crate::tools::context::Context;

/// A server that has just failed a write may not answer at all, and the error must not wait for it.
const READ_AFTER_FAILURE: Duration = Duration::from_secs(2);

/// Both fields are `None` if nothing changed, or if the server keeps no state.
#[derive(Default)]
pub(super) struct Undo {
    pub token: Option<String>,
    /// Why a change that should have a token has none.
    pub note: Option<String>,
}

impl Undo {
    /// `user` was read after `targets` were changed.
    pub(super) async fn save(cx: &Context, user: &User, targets: &[ProgressTarget<'_>]) -> Self {
        match undo::save(&cx.ports, user, targets).await {
            Ok(token) => Self { token, note: None },
            Err(StoreError::Missing(_)) => Self::default(),
            Err(error) => Self::failed(&error.to_string()),
        }
    }

    /// `stored` is the record of `target` after the change, if it could be read. It saves reading
    /// the user, who has just changed and so would be sent with all their progress.
    pub(super) async fn save_one(
        cx: &Context,
        target: ProgressTarget<'_>,
        stored: Option<&Sourced<Progress>>,
    ) -> Self {
        let user = match stored.and_then(|stored| Some((stored.user_id()?, stored))) {
            Some((id, stored)) => Ok(User {
                id,
                media_progress: vec![stored.record.clone()],
                ..User::default()
            }),
            None => cx.abs.me().await,
        };
        match user {
            Ok(user) => Self::save(cx, &user, &[target]).await,
            Err(error) => Self::failed(&error.message),
        }
    }

    fn failed(cause: &str) -> Self {
        Self {
            token: None,
            note: Some(format!(
                "The change was saved, but has no undoToken. {cause}"
            )),
        }
    }
}

/// Passes `written` on. If its outcome is unknown, the error gets a token for whatever was saved.
pub(super) async fn with_undo_token<T>(
    cx: &Context,
    targets: &[ProgressTarget<'_>],
    mut written: Result<T>,
) -> Result<T> {
    if let Err(error) = &mut written
        && error.code == Code::OutcomeUnknown
        && let Ok(Ok(user)) = cx
            .ports
            .clock
            .timeout(READ_AFTER_FAILURE, cx.abs.me())
            .await
    {
        error.undo_token = Undo::save(cx, &user, targets).await.token.map(Box::from);
    }
    written
}
