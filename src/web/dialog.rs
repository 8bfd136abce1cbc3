//! Elicitation dialogs for clients of revisions before 2026-07-28. The question is sent on the
//! call's event stream. The answer arrives in another POST, perhaps at another instance, and is
//! passed back through the store.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::auth::Caller;
use crate::mcp::{Answer, CONFIRMATION_LIFETIME, Dialog, Outbox};
use crate::ports::{Key, Ports, StoreError};
use crate::storage::{Record, Stored};
use crate::strings::digest;

const FIRST_POLL_INTERVAL: Duration = Duration::from_millis(20);
/// At this interval, five minutes of polling stay within a Worker's limit on requests to a Durable
/// Object.
const MAX_POLL_INTERVAL: Duration = Duration::from_millis(750);

#[derive(Serialize, Deserialize)]
struct PendingDialog {
    /// The nonce distinguishes this question from an earlier one in the same call.
    nonce: String,
    answer: Option<Answer>,
}

impl Record for PendingDialog {
    const FORMAT: u32 = 1;
}

/// One caller's dialogs. They are stored in that caller's partition, so no other caller can answer
/// them.
pub(super) struct Dialogs {
    ports: Ports,
    partition: String,
    session_id: String,
}

impl Dialogs {
    pub(super) fn new(ports: Ports, caller: &Caller, session_id: &str) -> Self {
        Self {
            ports,
            partition: caller.partition(),
            session_id: session_id.to_owned(),
        }
    }

    /// Shows `dialog` for the request `call_id`, and waits for the answer. Any failure counts as no
    /// answer.
    pub(super) async fn ask(&self, call_id: &Value, dialog: &Dialog, outbox: &Outbox) -> Answer {
        let (call, nonce) = (self.call_digest(call_id), self.ports.random.id());
        let (key, store, clock) = (self.key(&call), &self.ports.store, &self.ports.clock);
        let record = PendingDialog {
            nonce: nonce.clone(),
            answer: None,
        };
        let expires = Some(clock.after(CONFIRMATION_LIFETIME));
        // A client that lost the stream may send the same request again.
        let _ = store.remove_record::<PendingDialog>(&key).await;
        if !matches!(
            store.insert_record(&key, &record, expires).await,
            Ok(Some(_))
        ) {
            return Answer::None;
        }
        let id = format!("{call}.{nonce}");
        let _ = outbox.unbounded_send(dialog.as_request(&id));

        let mut pause = FIRST_POLL_INTERVAL;
        loop {
            clock.sleep(pause).await;
            pause = pause.mul_f32(1.5).min(MAX_POLL_INTERVAL);
            match self.load(&key, &nonce).await {
                Ok(Some(Stored {
                    record: PendingDialog { answer: None, .. },
                    ..
                })) => {}
                Ok(Some(Stored {
                    record:
                        PendingDialog {
                            answer: Some(answer),
                            ..
                        },
                    ..
                })) => {
                    let _ = store.take(&key).await;
                    return answer;
                }
                // The dialog has expired or was cancelled.
                Ok(None) | Err(_) => {
                    if Some(clock.now()) >= expires {
                        let _ = outbox.unbounded_send(Dialog::expiry_notice(&id));
                    }
                    return Answer::None;
                }
            }
        }
    }

    /// Takes the client's reply to our request `id`. Only the first reply counts.
    pub(super) async fn answer(
        &self,
        id: &Value,
        result: Option<&Value>,
    ) -> Result<(), StoreError> {
        let parts = id.as_str().and_then(|id| id.split_once('.'));
        let Some((call, nonce)) = parts.filter(|(call, _)| is_digest(call)) else {
            return Ok(());
        };
        let key = self.key(call);
        if let Some(Stored {
            mut record,
            revision,
        }) = self.load(&key, nonce).await?
            && record.answer.is_none()
        {
            record.answer = Some(Answer::of(result));
            let expires = Some(self.ports.clock.after(CONFIRMATION_LIFETIME));
            self.ports
                .store
                .write_record(&key, Some(&revision), &record, expires)
                .await?;
        }
        Ok(())
    }

    /// Closes the dialog of a request that the client has cancelled, so that a later yes does
    /// nothing.
    pub(super) async fn cancel(&self, call_id: &Value) -> Result<(), StoreError> {
        match self
            .ports
            .store
            .remove_record::<PendingDialog>(&self.key(&self.call_digest(call_id)))
            .await
        {
            Ok(()) | Err(StoreError::Missing(_)) => Ok(()),
            Err(error) => Err(error),
        }
    }

    async fn load(
        &self,
        key: &Key,
        nonce: &str,
    ) -> Result<Option<Stored<PendingDialog>>, StoreError> {
        let stored = self.ports.store.get_record::<PendingDialog>(key).await?;
        Ok(stored.filter(|stored| stored.record.nonce == nonce))
    }

    fn call_digest(&self, call_id: &Value) -> String {
        digest(&[&self.session_id, &call_id.to_string()])
    }

    fn key(&self, call: &str) -> Key {
        Key::new(&self.partition, format!("dialog-{call}"))
    }
}

fn is_digest(text: &str) -> bool {
    text.len() == 64
        && text
            .bytes()
            .all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
}
