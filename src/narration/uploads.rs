//! Checks that an audiobook can be added to the library, and finds its item after the upload.

use std::time::Duration;

use super::audiobooks::Audiobooks;
use super::delivery::{Delivery, UploadStatus};
use super::job::record::{Job, Status};
use super::narrated_item::directory_name;
use super::restrictions::Restrictions;
use super::user_store::UserStore;
use crate::abs::records::{Item, User};
use crate::abs::{Client, Id, Page};
use crate::auth::CredentialRef;
use crate::error::{Code, Error, Result};
use crate::library::fold;

/// The search covers items added this long before the upload ended, to allow for a slow upload and
/// for Audiobookshelf's clock.
const LOOK_BACK: Duration = Duration::from_secs(24 * 60 * 60);
const ITEMS_PER_PAGE: usize = 100;
const MAX_PAGES: usize = 30;

/// One user's uploads to the library.
pub struct Uploads<'a> {
    pub(super) user: &'a UserStore,
}

impl Uploads<'_> {
    /// Checks that this user can upload. Returns `None` if the book is already in the library or on
    /// its way.
    pub async fn prepare(
        &self,
        abs: &Client,
        credential: &CredentialRef,
        job: &Job,
    ) -> Result<Option<Delivery>> {
        let user = abs.me().await?;
        let new = self.new_delivery(abs, &user, credential).await?;
        let Some(mut delivery) = self.unless_delivered(abs, job, new).await? else {
            return Ok(None);
        };
        let record = self.user.load().await?;
        let document = record.document(&job.document)?;
        if delivery.directory.is_none() {
            let chapters = Audiobooks { user: self.user }.chapters(job).await?;
            let titles = Vec::from_iter(chapters.iter().map(|chapter| &*chapter.title));
            let name = directory_name(&job.title(&document.title, &titles), &job.id, 1);
            delivery.is_second_copy = abs.path_exists(&delivery.folder_path, &name).await?;
        }
        match Restrictions::for_upload(abs, &user, document, &delivery.library).await {
            Ok(_) => Ok(Some(delivery)),
            Err(error) if matches!(error.code, Code::Forbidden | Code::NotConfigured) => {
                Err(cannot_upload(error.code, &error.message))
            }
            Err(error) => Err(error),
        }
    }

    async fn unless_delivered(
        &self,
        abs: &Client,
        job: &Job,
        new: Delivery,
    ) -> Result<Option<Delivery>> {
        let Some(old) = self.refresh(abs, job.clone()).await?.delivery else {
            return Ok(Some(new));
        };
        if let Some(item) = &old.item {
            return match abs.item(item).await {
                Err(error) if error.code == Code::NotFound => Ok(Some(new)),
                found => found.map(|_| None),
            };
        }
        let should_repeat = job.status == Status::Failed
            || old.stage == UploadStatus::Failed
            || old.is_overdue(new.changed);
        let directory = old.directory.filter(|_| old.folder == new.folder);
        Ok(should_repeat.then_some(Delivery {
            directory,
            is_second_copy: old.is_second_copy,
            ..new
        }))
    }

    async fn new_delivery(
        &self,
        abs: &Client,
        user: &User,
        credential: &CredentialRef,
    ) -> Result<Delivery> {
        let unset =
            "The operator has not set NARRATION_LIBRARY, so nothing can be added to a library.";
        let named = self.user.config.narration.library.as_deref();
        let named = named.ok_or_else(|| cannot_upload(Code::NotConfigured, unset))?;
        if !user.may("upload") {
            let cause = "This user lacks Audiobookshelf's upload permission, which an administrator gives under Settings → Users.";
            return Err(cannot_upload(Code::Forbidden, cause));
        }
        let place = upload_folder(abs, named).await;
        let (library, folder, folder_path) = place.map_err(|error| match error.code {
            Code::NotConfigured => cannot_upload(error.code, &error.message),
            _ => error,
        })?;
        Ok(Delivery {
            credential: credential.clone(),
            setting: named.into(),
            library,
            folder,
            folder_path,
            directory: None,
            sent: 0,
            tracks: 0,
            restrictions: Restrictions::default(),
            changed: self.user.ports.clock.now(),
            stage: UploadStatus::Waiting,
            failure: None,
            item: None,
            is_second_copy: false,
        })
    }

    /// Marks the upload as added once the library has its item. An upload answers 200 even if
    /// saving fails, so only an item with every track counts.
    pub async fn refresh(&self, abs: &Client, job: Job) -> Result<Job> {
        let Some(sent) = job
            .delivery
            .as_ref()
            .filter(|delivery| delivery.stage == UploadStatus::Scanning)
        else {
            return Ok(job);
        };
        let item = find_item(abs, sent).await?;
        let Some(item) = item.filter(|item| item.media.num_tracks == Some(sent.tracks as u64))
        else {
            return Ok(job);
        };
        let added = Delivery {
            stage: UploadStatus::Added,
            item: Some(item.id),
            ..sent.clone()
        };
        let changed = Job::change(&self.user.ports, &job.id, |job| {
            job.delivery = Some(added.clone())
        })
        .await?;
        Ok(changed.unwrap_or(job))
    }
}

/// Returns the id of the book library `named`, and the id and the path of its first folder.
pub(super) async fn upload_folder(abs: &Client, named: &str) -> Result<(Id, Id, String)> {
    let mut libraries = abs.libraries().await?;
    libraries.retain(|library| {
        !library.is_podcasts()
            && (library.id.eq_ignore_ascii_case(named) || fold(&library.name) == fold(named))
    });
    let place = match libraries.as_slice() {
        [library] => library.folders.iter().find_map(|folder| {
            Some((
                library.id.clone(),
                folder.id.clone(),
                folder.full_path.clone()?,
            ))
        }),
        _ => None,
    };
    let unknown = "NARRATION_LIBRARY is not the name or id of exactly one book library that this user can open.";
    place.ok_or_else(|| Error::new(Code::NotConfigured, unknown))
}

fn cannot_upload(code: Code, cause: &str) -> Error {
    let message = format!("{cause} Without add_to_library, the audiobook is made as a download.");
    Error::new(code, message)
}

async fn find_item(abs: &Client, delivery: &Delivery) -> Result<Option<Item>> {
    let directory = fold(delivery.directory.as_deref().unwrap_or_default());
    let is_recent = |item: &Item| {
        item.added_at
            .is_some_and(|added| added > delivery.changed - LOOK_BACK)
    };
    for page in 0..MAX_PAGES {
        let limit = ITEMS_PER_PAGE;
        let items = abs
            .newest_items(&delivery.library, Page { page, limit })
            .await?;
        let has_more = items.get(ITEMS_PER_PAGE - 1).is_some_and(is_recent);
        let found = items
            .into_iter()
            .find(|item| fold(&item.rel_path) == directory);
        if found.is_some() || !has_more {
            return Ok(found);
        }
    }
    Ok(None)
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;
    use std::rc::Rc;

    use futures_executor::block_on;
    use http::Response;
    use serde_json::json;

    use super::*;
    use crate::auth::ApiKey;
    use crate::config::Secret;
    use crate::config::tests::read;
    use crate::testing::TestPorts;

    fn sent() -> Delivery {
        let delivery = json!({
            "credential": "operator", "setting": "", "library": "l", "folder": "f", "folder_path": "",
            "directory": "Tale", "sent": 1, "tracks": 1, "changed": "2026-01-01T00:00:00Z", "stage": "scanning",
        });
        serde_json::from_value(delivery).unwrap()
    }

    #[test]
    fn an_upload_is_overdue_after_ten_minutes() {
        let after = |seconds| sent().is_overdue(sent().changed + Duration::from_secs(seconds));
        assert_eq!([600, 601].map(after), [false, true]);
    }

    #[test]
    fn an_upload_is_looked_for_among_the_newest_3000_items() {
        let is_found_at = |place: usize| {
            let given = Cell::new(0);
            let test = TestPorts::new(move |_| {
                let item = |_| {
                    given.update(|count| count + 1);
                    let path = if given.get() == place {
                        "Tale"
                    } else {
                        "Other"
                    };
                    json!({
                        "id": "i", "libraryId": "l", "mediaType": "book", "media": {},
                        "relPath": path, "addedAt": sent().changed.as_millisecond(),
                    })
                };
                let page = json!({"total": 4000, "results": Vec::from_iter((0..100).map(item))});
                Ok(Response::new(page.to_string().into()))
            });
            let config = read(&[("AUDIOBOOKSHELF_URL", "https://abs.example")]).unwrap();
            let key = Rc::new(ApiKey(Secret::new("key")));
            let abs = Client::new(test.ports, config.upstream.unwrap(), key);
            block_on(find_item(&abs, &sent())).unwrap().is_some()
        };
        assert_eq!([3000, 3001].map(is_found_at), [true, false]);
    }
}
