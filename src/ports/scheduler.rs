use async_trait::async_trait;

use super::StoreError;

/// Gets background work done. A task is the partition that holds its state, and each runtime has
/// its own way to run a task's steps.
#[async_trait(?Send)]
pub trait Scheduler {
    /// Has steps of `task` run, soon and until one says that nothing is left. The request is
    /// durable, and repeating it does no harm.
    async fn wake(&self, task: &str) -> Result<(), StoreError>;
}
