//! Reads and updates one user's [`UserDocuments`], and migrates those of earlier releases.

use std::cell::RefCell;
use std::ops::ControlFlow;
use std::rc::Rc;

use super::job::record::Job;
use super::migration;
use super::user_documents::{Usage, UserDocuments, key};
use super::voice::VoiceChoice;
use crate::config::Config;
use crate::error::{Error, Result};
use crate::ports::Ports;
use crate::strings::digest;

/// Access to one user's stored record.
#[derive(Clone)]
pub struct UserStore {
    pub(super) config: Rc<Config>,
    pub(super) ports: Ports,
    pub(super) owner: String,
    /// An earlier release may have left a record under these keys that has not been migrated yet.
    pub(super) legacy_owners: RefCell<Vec<String>>,
}

impl UserStore {
    pub(super) fn new(config: Rc<Config>, ports: Ports, user_id: &str) -> Self {
        Self {
            owner: digest(&["user", user_id]),
            legacy_owners: migration::legacy_owners(&config, user_id).into(),
            config,
            ports,
        }
    }

    pub async fn load(&self) -> Result<UserDocuments> {
        // On a full or read-only disk nothing can be moved, and the documents must still be listed.
        let _ = self.migrate().await;
        let mut record = self.read(&self.owner).await?;
        if let Some(owner) = record.moved_to {
            migration::move_record(&self.ports, &self.owner, &owner).await?;
            record = self.read(&owner).await?;
        }
        let unmoved = self.legacy_owners.borrow().clone();
        for owner in unmoved {
            if let Some(old) = migration::unmoved_record(&self.ports, &owner).await? {
                record.import(&owner, &old);
            }
        }
        Ok(record)
    }

    /// Applies `change` to the user's record. A change that fails is not stored.
    pub(super) async fn update<T>(
        &self,
        change: impl Fn(&mut UserDocuments) -> Result<T>,
    ) -> Result<T> {
        self.migrate().await?;
        let store = &self.ports.store;
        let change = |record: &mut Option<UserDocuments>| change(record.get_or_insert_default());
        // A job from an earlier release names the old record, which can be moved at any moment.
        let unless_moved = |record: &mut Option<UserDocuments>| match record
            .as_ref()
            .and_then(|record| record.moved_to.clone())
        {
            Some(owner) => Ok(ControlFlow::Continue(owner)),
            None => change(record).map(ControlFlow::Break),
        };
        match store.change_record(&key(&self.owner), unless_moved).await? {
            ControlFlow::Break(outcome) => Ok(outcome),
            ControlFlow::Continue(owner) => {
                migration::move_record(&self.ports, &self.owner, &owner).await?;
                store.change_record(&key(&owner), change).await
            }
        }
    }

    pub async fn save_preferences(&self, preferences: &VoiceChoice) -> Result<()> {
        self.update(|record| {
            record.preferences = preferences.clone();
            Ok(())
        })
        .await
    }

    pub async fn usage(&self) -> Result<Usage> {
        let record = self.load().await?;
        Ok(record.usage(&self.config.narration, self.ports.clock.now()))
    }

    /// Frees a deleted audiobook's storage and unused characters. Repeating it changes nothing.
    pub(super) async fn forget_audiobook(&self, job: &Job) -> Result<()> {
        self.update(|record| {
            record.remove_audiobook(&job.id, job.characters_never_sent());
            Ok(())
        })
        .await
    }

    async fn read(&self, owner: &str) -> Result<UserDocuments> {
        let stored = self.ports.store.get_record(&key(owner)).await?;
        Ok(stored.map(|stored| stored.record).unwrap_or_default())
    }

    async fn migrate(&self) -> Result<()> {
        let owners = self.legacy_owners.borrow().clone();
        let searched = Some(digest(&[&owners.concat()]));
        if !owners.is_empty() && self.read(&self.owner).await?.searched != searched {
            for owner in owners {
                migration::move_record(&self.ports, &owner, &self.owner).await?;
            }
            let note = |record: &mut Option<UserDocuments>| {
                if let Some(record) = record {
                    record.searched.clone_from(&searched);
                }
                Ok::<_, Error>(())
            };
            self.ports
                .store
                .change_record(&key(&self.owner), note)
                .await?;
        }
        self.legacy_owners.take();
        Ok(())
    }
}
