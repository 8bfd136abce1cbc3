//! Checks an index after a call that used it has been answered, so that the next call need not wait.

use super::indexer::{IndexBudget, Indexer};
use crate::abs::Client;
use crate::error::Result;
use crate::ports::Ports;

impl IndexBudget {
    /// Returns the check of what this call found close to expiring, if it found anything.
    pub fn upkeep(&self, abs: &Client, ports: &Ports) -> Option<impl Future<Output = ()> + use<>> {
        let (libraries, shows) = (self.libraries_to_check.take(), self.shows_to_check.take());
        if libraries.is_empty() {
            return None;
        }
        let (abs, ports) = (abs.clone(), ports.clone());
        let check = async move || -> Result<()> {
            let budget = Self::for_upkeep();
            let indexer = Indexer::new(&abs, &ports, &|_, _, _| {}, &budget);
            let libraries = Vec::from_iter(libraries);
            let catalog = indexer.catalog(abs.me().await?, &libraries).await?;
            if !shows.is_empty() {
                let is_wanted = |show: &str| shows.contains(show);
                catalog.episodes(&indexer, is_wanted).await?;
            }
            Ok(())
        };
        // After a failure, the call that finds the index expired checks it, and reports the cause.
        Some(async { drop(check().await) })
    }
}
