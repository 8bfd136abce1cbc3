use async_trait::async_trait;

use super::store::StoreError;

/// The scheduler runs background tasks in steps. A task is named after the partition that holds
/// its state.
#[async_trait(?Send)]
pub trait Scheduler {
    /// Queues `task`, whose steps then run until it is finished. The request is
    /// durable, and repeating it does no harm.
    async fn wake(&self, task: &str) -> Result<(), StoreError>;
}
