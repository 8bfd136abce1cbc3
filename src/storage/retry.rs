//! Optimistic concurrency on the store.

use crate::ports::StoreError;

/// Repeats a read and a conditional write while `attempt` returns `None`, which means a conflict.
pub async fn retry_on_conflict<T, E: From<StoreError>>(
    attempt: impl AsyncFn() -> Result<Option<T>, E>,
) -> Result<T, E> {
    const MAX_CONFLICTS: usize = 100;
    for _ in 0..MAX_CONFLICTS {
        if let Some(outcome) = attempt().await? {
            return Ok(outcome);
        }
    }
    Err(StoreError::Failed("a record keeps changing".into()).into())
}
