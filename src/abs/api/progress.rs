//! Reading, writing and deleting progress records.
//!
//! Audiobookshelf derives neither the percentage from the position nor the reverse, and it drops
//! the percentage beside `isFinished`. It resets the position when told to reopen. After each
//! request it finishes or reopens the record by the `markAsFinishedTimeRemaining` of that request,
//! so each request carries a value that leaves the intended state alone.

use jiff::Timestamp;
use serde_json::{Value, json};

use crate::abs::client::Client;
use crate::abs::id::Id;
use crate::abs::lenient::Sourced;
use crate::abs::records::{FinishRule, Progress, ProgressState, User};
use crate::abs::route::Route;
use crate::error::{Code, Error, Result};

/// No book has this many seconds left, so a finished record stays finished when it moves.
const STAY_FINISHED: u32 = u32::MAX;
const STAY_OPEN: u32 = 0;
/// With this, a record stays open even if its position is past its end.
const STAY_OPEN_PAST_END: i32 = i32::MIN;
/// How far a reopening first moves a record whose position is to stay as it is.
const NUDGE_SECONDS: f64 = 0.001;

/// A change to a progress record. A field that is `None` stays as it is.
#[derive(Default, PartialEq)]
pub struct ProgressUpdate {
    pub position: Option<f64>,
    pub is_finished: Option<bool>,
    pub finished_at: Option<Timestamp>,
    /// Audiobookshelf accepts a start date only for a new record.
    pub started_at: Option<Timestamp>,
    pub is_hidden: Option<bool>,
    pub ebook_progress: Option<f64>,
    pub ebook_location: Option<String>,
}

/// The book or episode that an update is for. The user must be known to have access to it.
#[derive(Clone, Copy)]
pub struct ProgressTarget<'a> {
    pub item: &'a Id,
    pub episode: Option<&'a Id>,
    /// The length of the audio, in seconds.
    pub length: Option<f64>,
    /// The record before the update, if there is one.
    pub stored: Option<&'a Progress>,
}

impl<'a> ProgressTarget<'a> {
    pub fn of_record(record: &'a Progress) -> Self {
        Self {
            item: &record.library_item_id,
            episode: record.episode_id.as_ref(),
            length: None,
            stored: Some(record),
        }
    }

    /// The id of the episode, or else of the book.
    pub fn media_id(&self) -> &'a Id {
        self.episode.unwrap_or(self.item)
    }

    fn batch_entries(&self, mut bodies: Vec<Value>) -> Vec<Value> {
        for body in &mut bodies {
            body["libraryItemId"] = json!(self.item);
            if let Some(episode) = self.episode {
                body["episodeId"] = json!(episode);
            }
        }
        bodies
    }
}

impl Client {
    /// The user's record for a book or episode, or `None` if it has not been started.
    ///
    /// For a podcast without `episode`, Audiobookshelf answers with an arbitrary episode's record.
    pub async fn progress(
        &self,
        item: &Id,
        episode: Option<&Id>,
    ) -> Result<Option<Sourced<Progress>>> {
        match self.read(Route::get(progress_path(item, episode))).await {
            Err(error) if error.code == Code::NotFound => Ok(None),
            outcome => outcome.map(Some),
        }
    }

    /// Writes `update`, which can take two requests.
    pub async fn update_progress(
        &self,
        target: &ProgressTarget<'_>,
        update: &ProgressUpdate,
    ) -> Result<()> {
        let path = progress_path(target.item, target.episode);
        let bodies = update.request_bodies(target.stored, target.length);
        for (num_sent, body) in bodies.into_iter().enumerate() {
            let route = Route::patch(&path, body).about("library item", target.item);
            match self.write_without_result(route).await {
                Err(error) if num_sent > 0 => {
                    let message = format!(
                        "Only part of the change is known to be made: read the progress before \
                         trying again. {error}"
                    );
                    return Err(Error::new(Code::OutcomeUnknown, message));
                }
                outcome => outcome?,
            }
        }
        Ok(())
    }

    /// Writes many updates in one request. The route answers OK whatever became of each entry, so
    /// only [`Self::read_progress_back`] shows what was saved.
    ///
    /// The route checks neither that the user may see an item nor that an episode belongs to it.
    pub async fn update_progress_batch(
        &self,
        updates: &[(ProgressTarget<'_>, ProgressUpdate)],
    ) -> Result<()> {
        let entries = updates.iter().flat_map(|(target, update)| {
            target.batch_entries(update.request_bodies(target.stored, target.length))
        });
        self.write_progress_batch(entries.collect()).await
    }

    /// Puts each record into exactly the state beside it, in one request like
    /// [`Self::update_progress_batch`].
    pub async fn restore_progress_batch(
        &self,
        states: &[(ProgressTarget<'_>, ProgressState)],
    ) -> Result<()> {
        let entries = states.iter().flat_map(|(target, state)| {
            target.batch_entries(restoring_bodies(state, target.stored))
        });
        self.write_progress_batch(entries.collect()).await
    }

    async fn write_progress_batch(&self, entries: Value) -> Result<()> {
        let route = Route::patch("/api/me/progress/batch/update", entries);
        self.write_without_result(route).await
    }

    /// Reads the user after a batch, to see what was saved.
    pub async fn read_progress_back(&self) -> Result<User> {
        self.me().await.map_err(|error| {
            let message = format!(
                "The changes were sent, but could not be read back. It is safe to repeat this \
                 call. {error}"
            );
            Error::new(Code::OutcomeUnknown, message)
        })
    }

    /// Deletes a record, which must come from the user's own list. Before 2.33, Audiobookshelf
    /// deletes anyone's record, and answers 200 for one that does not exist.
    pub async fn delete_progress(&self, record: &Progress) -> Result<()> {
        let route = Route::delete(format!("/api/me/progress/{}", record.id));
        self.write_without_result(route.about("progress record", &record.id))
            .await
    }

    /// The rule by which the library that holds `item` counts a position as finished. `library` is
    /// `None` for a podcast, because an episode does not name its library.
    pub async fn finish_rule(&self, item: &Id, library: Option<&Id>) -> Result<FinishRule> {
        let mut libraries = self.libraries().await?;
        libraries.retain(|one| library.map_or(one.is_podcasts(), |id| one.id == *id));
        // The whole show is read only if podcast libraries differ in their rules.
        if libraries
            .windows(2)
            .any(|pair| pair[0].settings != pair[1].settings)
        {
            let library = self.item(item).await?.library_id;
            libraries.retain(|one| one.id == library);
        }
        Ok(libraries
            .first()
            .map(|one| one.settings)
            .unwrap_or_default())
    }
}

fn progress_path(item: &Id, episode: Option<&Id>) -> String {
    match episode {
        Some(episode) => format!("/api/me/progress/{item}/{episode}"),
        None => format!("/api/me/progress/{item}"),
    }
}

impl ProgressUpdate {
    fn request_bodies(&self, stored: Option<&Progress>, length: Option<f64>) -> Vec<Value> {
        let was_finished = stored.is_some_and(|stored| stored.is_finished);
        let is_finished = self.is_finished.unwrap_or(was_finished);
        let reopens = was_finished && !is_finished;
        let starts_over = reopens && self.position.is_none_or(|position| position == 0.0);

        let mut request = json!({});
        let mut set = |name: &str, value: Option<Value>| {
            if let Some(value) = value {
                request[name] = value;
            }
        };
        let milliseconds = |moment: Timestamp| Value::from(moment.as_millisecond());
        if starts_over {
            set("isFinished", Some(false.into()));
            set("ebookProgress", Some(0.into()));
            set("ebookLocation", Some(Value::Null));
        }
        if self.is_finished == Some(true) {
            set("isFinished", Some(true.into()));
            set("finishedAt", self.finished_at.map(milliseconds));
        }
        if self.position.is_some() || self.is_finished == Some(true) {
            set("duration", length.map(Value::from));
        }
        if let (Some(position), Some(length)) = (self.position, length) {
            set("currentTime", Some(position.into()));
            set(
                "progress",
                Some(accepted_fraction(position / length, stored).into()),
            );
        }
        // Without a start date, a new record that was finished in the past would start after that.
        let finished_unrecorded = self.finished_at.filter(|_| stored.is_none());
        let started_at = self.started_at.or(finished_unrecorded);
        set("createdAt", started_at.map(milliseconds));
        set("hideFromContinueListening", self.is_hidden.map(Value::from));
        set("ebookProgress", self.ebook_progress.map(Value::from));
        set(
            "ebookLocation",
            self.ebook_location.clone().map(Value::from),
        );
        if request == json!({}) {
            return Vec::new();
        }
        let threshold = if is_finished {
            STAY_FINISHED
        } else {
            STAY_OPEN
        };
        request["markAsFinishedTimeRemaining"] = threshold.into();

        // Only a move reopens without losing the position, so an unchanged position moves and returns.
        match (self.position, stored) {
            (Some(position), Some(stored))
                if reopens && !starts_over && position == stored.current_time =>
            {
                let mut nudge = request.clone();
                nudge["currentTime"] = (position - NUDGE_SECONDS).max(0.0).into();
                vec![nudge, request]
            }
            _ => vec![request],
        }
    }
}

/// The requests that turn `stored` into `wanted`, whatever either holds.
fn restoring_bodies(wanted: &ProgressState, stored: Option<&Progress>) -> Vec<Value> {
    let milliseconds = |moment: Option<Timestamp>| json!(moment.map(Timestamp::as_millisecond));
    let mut last = json!({
        "duration": wanted.duration,
        "currentTime": wanted.position,
        "hideFromContinueListening": wanted.is_hidden,
        "ebookProgress": wanted.ebook_progress,
        "ebookLocation": wanted.ebook_location,
        "finishedAt": milliseconds(wanted.finished_at),
        "markAsFinishedTimeRemaining": STAY_OPEN_PAST_END,
    });
    // Reopening sets the position and the fraction to 0, so one request is enough to empty a record.
    if stored.is_some_and(|stored| stored.is_finished) && *wanted == wanted.emptied() {
        last["isFinished"] = false.into();
        return vec![last];
    }
    // Without a duration, nothing finishes by itself, and the only fraction that is dropped is 0.
    // A negative one is saved as 0.
    let mut bodies = vec![json!({"isFinished": false, "duration": 0})];
    let is_zero = wanted.fraction == 0.0;
    last["progress"] = if is_zero { -1.0 } else { wanted.fraction }.into();
    if stored.is_none() {
        bodies[0]["createdAt"] = milliseconds(wanted.started_at);
    }
    // A move would reopen the record, so it comes before the finish.
    if wanted.is_finished {
        bodies.push(json!({"currentTime": wanted.position}));
        bodies.push(json!({"isFinished": true}));
    }
    bodies.push(last);
    bodies
}

/// The nearest fraction to `wanted` that will be saved. Audiobookshelf drops one that equals the
/// stored position divided by the duration, even if the stored fraction is stale.
fn accepted_fraction(wanted: f64, stored: Option<&Progress>) -> f64 {
    let would_be_dropped = stored.is_some_and(|stored| {
        stored.current_time / stored.duration == wanted && stored.progress != wanted
    });
    if would_be_dropped {
        wanted.next_up()
    } else {
        wanted
    }
}
